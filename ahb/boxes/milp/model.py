"""The published integer program in Pyomo, without big-M constraints.

Each face is an ordered chain of binaries, or *links*, one for each "the box reaches this stop".
"""

from typing import Any

import numpy as np
import pyomo.environ as pyo

from ahb.boxes.milp.program import Program


def make_model(program: Program) -> Any:
    """Its objective leaves out the fixed cost, and its variables are set to the start."""
    stops = np.setdiff1d(np.arange(len(program.face)), program.first).tolist()
    reached = {stop: int(stop <= program.start[program.face[stop]]) for stop in stops}
    model = pyo.ConcreteModel()
    model.link = pyo.Var(stops, domain=pyo.Binary, initialize=reached)
    model.rules = pyo.ConstraintList()
    for stop in stops:
        if stop - 1 in reached:
            model.rules.add(model.link[stop] <= model.link[stop - 1])
    _add_rows(model, program)
    _limit_widths(model, program)
    _limit_conditions(model, program)
    return model


def chosen_stops(model: Any, program: Program) -> np.ndarray:
    """Per face, the stop that the model's variables stand at."""
    stops = program.first.copy()
    for stop, link in model.link.items():
        stops[program.face[stop]] += round(link.value)
    return stops


def _add_rows(model: Any, program: Program) -> None:
    """The objective and the matches. A row is inside when all of its links are 1."""
    model.inside = pyo.VarList(bounds=(0, 1))
    costs, held = [], []
    rows = zip(program.needs.tolist(), program.cost.tolist(), program.matches.tolist(), strict=True)
    for needs, cost, matches in rows:
        links = [model.link[stop] for stop in needs if stop]
        if cost > program.slack:
            model.rules.add(sum(links) <= len(links) - 1)
            continue
        inside = links[0]
        if len(links) > 1:
            inside = model.inside.add()
            inside.value = min(link.value for link in links)
            if cost < 0 or matches:
                for link in links:
                    model.rules.add(inside <= link)
            if cost > 0:
                model.rules.add(sum(links) - inside <= len(links) - 1)
        costs.append(cost * inside)
        if matches:
            held.append(matches * inside)
    if program.lacking:
        model.rules.add(sum(held) >= program.lacking)
    model.objective = pyo.Objective(expr=sum(costs))


def _limit_widths(model: Any, program: Program) -> None:
    for stop, face in enumerate(program.face):
        opposite, too_far = program.faces.opposite[face], program.opposite_limit[stop] + 1
        if opposite > face and too_far <= program.last[opposite]:
            # A first stop has no link, since every box reaches it.
            links = [model.link[s] for s in (stop, too_far) if s in model.link]
            model.rules.add(sum(links) <= len(links) - 1)


def _limit_conditions(model: Any, program: Program) -> None:
    """A binary for each covariate, which must be 1 for any of its faces to stop short."""
    last_links = [
        (int(program.faces.counts_for[face]), model.link[program.last[face]])
        for face in np.flatnonzero(program.may_open & (program.last > program.first))
    ]
    if last_links:
        model.restricts = pyo.Var(sorted(dict(last_links)), domain=pyo.Binary, initialize=0)
        for k, link in last_links:
            model.rules.add(link + model.restricts[k] >= 1)
            model.restricts[k].value |= 1 - link.value
        room = program.max_conditions - len(program.spent)
        model.rules.add(sum(model.restricts.values()) <= room)
