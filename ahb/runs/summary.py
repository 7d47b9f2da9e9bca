"""What a list of runs says about each, and how two of them differ."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

from ahb.amounts import Amounts
from ahb.effects.estimate import Effect
from ahb.fit.relabelling import relabelled_roles
from ahb.pool import Pool, either
from ahb.roles import ROLE_SPECS, Roles, key_of_level
from ahb.runs.contents import same_data
from ahb.runs.run import Run
from ahb.settings import SPECS, Settings
from ahb.storage.manifest import Manifest, read_manifest
from ahb.wording.text import isolated
from ahb.wording.times import time_in

_MOST_NAMES = 4
_ARMS = "Treated against control"
_ROLES_TOLD_APART = ("treatment", "outcome", "event", "treated", "control", "covariates", "labels")


@dataclass(frozen=True)
class Summary:
    run: Run
    roles: Roles  # with the labels as they are now
    effect: Effect
    show: Amounts
    built_in_model: bool  # trained on the run's own table; otherwise the file lacks an input
    choices: dict[str, str]  # by field, in raw names, so that other labels are no other choice
    worded_choices: dict[str, str]  # the same in labels

    @property
    def question(self) -> tuple[str, ...]:
        """Runs that share it share an axis. A risk by another horizon is another outcome."""
        roles = self.roles
        return roles.treatment, roles.outcome, str(roles.event), str(roles.horizon)

    @property
    def outline(self) -> str:
        """For a run that is not told by its differences from another."""
        roles, count = self.roles, len(self.roles.covariates)
        parts = [self.worded_choices[_ARMS]] if roles.pools_levels else []
        parts += [self.choices["Estimand"], f"{count:,} covariate{'s' * (count > 1)}"]
        parts.append(f"{self.choices['Rows analysed']} rows")
        if roles.sample_weight is not None:
            parts.append(f"weighted by {isolated(roles.label(roles.sample_weight))}")
        return ", ".join(parts)

    @property
    def treatment(self) -> str:
        return isolated(self.roles.label(self.roles.treatment))

    @property
    def outcome(self) -> str:
        roles, name = self.roles, self.roles.outcome
        if roles.event is None:
            return isolated(roles.label(name))
        event = roles.level_label(name, roles.event) or roles.event
        by = f" by {time_in(roles.time_unit, roles.horizon)}" if roles.horizon else ""
        return f"the risk of {isolated(roles.label(name))} = {isolated(event)}{by}"


def summarise(run: Run) -> Summary:
    with run.result_file() as archive:
        return _summary(run, read_manifest(archive))


def differences(summary: Summary, first: Summary) -> list[str]:
    """How a run departs from the first of its kind."""
    changed = [
        f"{field}: {summary.worded_choices[field]}"
        for field, value in summary.choices.items()
        if value != first.choices.get(field)
    ]
    if not same_data(summary.run, first.run):
        changed.insert(0, "Other data")
    for word, these, those in (("Without", first, summary), ("With", summary, first)):
        only_here = (name for name in these.roles.covariates if name not in those.roles.covariates)
        if names := [isolated(these.roles.label(name)) for name in only_here]:
            more = f" and {len(names) - _MOST_NAMES:,} more" * (len(names) > _MOST_NAMES)
            changed.insert(0, f"{word} {', '.join(names[:_MOST_NAMES])}{more}")
    is_explained = changed or (summary.built_in_model and first.built_in_model)
    return changed if is_explained or summary.effect == first.effect else ["Other predictions"]


def setting_words(name: str, value: object, label: Callable[[str], str] = str) -> str:
    """`label` gives what a column is called."""
    is_lifted = value is None and getattr(Settings, name) is not None
    return (
        str(SPECS[name].empty) if is_lifted else value_words(_named(value, SPECS[name].kind, label))
    )


def value_words(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, dict):
        return ", ".join(f"{name} {width:.15g}" for name, width in value.items())
    if isinstance(value, tuple | list):
        return ", ".join(map(str, value)) or "none"
    return "none" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)


def _named(value: Any, kind: str, label: Callable[[str], str]) -> object:
    """An option's value, with its columns as `label` calls them."""
    if value and kind == "widths":
        return {label(name): width for name, width in value.items()}
    if value and kind in ("column", "columns"):
        return label(value) if kind == "column" else [label(name) for name in value]
    return value


def _summary(run: Run, manifest: Manifest) -> Summary:
    roles, effect = relabelled_roles(manifest.roles, run.relabelling), manifest.effect
    error = effect.se or abs(effect.estimate) / 100 or 1
    show = Amounts.for_error(error, manifest.binary, roles.outcome_unit)
    built_in = manifest.provenance.built_in_model and not manifest.provenance.separate_training
    rows = run.study_rows()
    raw, worded = (_choices(manifest, each, rows) for each in (replace(roles, labels={}), roles))
    return Summary(run, roles, effect, show, built_in, raw, worded)


def _arm_in_full(roles: Roles, treated: bool) -> str:
    """Two long pools may differ only in their last levels."""
    arm = roles.arm(treated)
    if not isinstance(arm, Pool) or roles.labels.get(key_of_level(roles.treatment, arm)):
        return roles.arm_words(treated)
    return either(roles.level_labels(roles.treatment, tuple(map(str, arm))), most=None)


def _choices(manifest: Manifest, roles: Roles, rows: int) -> dict[str, str]:
    settings, provenance = asdict(manifest.settings), manifest.provenance
    treated, control = (isolated(_arm_in_full(roles, arm)) for arm in (True, False))

    def label(column: str) -> str:
        return isolated(roles.label(column))

    return {
        _ARMS: f"{treated} against {control}",
        **{
            spec.label: setting_words(name, settings[name], label)
            for name, spec in SPECS.items()
            if spec.in_form
        },
        SPECS["outcome_model"].label: provenance.outcome_model,
        "Separate training table": value_words(provenance.separate_training),
        **{
            spec.label: value_words(_named(getattr(roles, name), spec.kind, label))
            for name, spec in ROLE_SPECS.items()
            if name not in _ROLES_TOLD_APART
        },
        "Rows analysed": f"{rows:,}",
        **{f"Version of {name}": version for name, version in provenance.versions.items()},
    }
