"""`ahb predict`: a saved run and a file of new people in, a ranked list out."""

import argparse

from ahb.cli.options import options_given
from ahb.errors import InputError
from ahb.exports.people import check_list_path, save_people
from ahb.heterogeneity.analysis import find_heterogeneity
from ahb.prediction.cutoff import Cutoff
from ahb.prediction.files import read_people
from ahb.prediction.predict import score
from ahb.prediction.ranking import person_costs
from ahb.progress import progress_bar
from ahb.report.people_cards import list_card, person_card
from ahb.storage.file import load_file
from ahb.tables.reading import ReadOptions
from ahb.wording.checks import failed_text, worded_verdict
from ahb.wording.new_people import OTHER_MODELS, scored_lines
from ahb.wording.new_person import NewPerson
from ahb.wording.options import as_flags
from ahb.wording.ranking import ASK_BETTER, PeopleList


def run(arguments: argparse.Namespace) -> None:
    cutoff, options = options_given(arguments, Cutoff), options_given(arguments, ReadOptions)
    fit, annotations = load_file(arguments.saved)
    better = arguments.better or annotations.better
    if better is None and cutoff != Cutoff():
        raise InputError(ASK_BETTER)
    reading = read_people(fit, arguments.file, options, id_column=arguments.id_column)
    if output := arguments.output:
        check_list_path(output)
        if output.exists() and output.samefile(arguments.file):
            raise InputError(f'"{output}" is the file of new people. Save under another name.')
    people, id_column = reading.table, arguments.id_column or fit.study.roles.id_column
    person_costs(people, cutoff)
    with progress_bar(at_once=True) as progress:
        scored = score(fit, people, arguments.unknown_levels == "flag", progress)
        lines = scored_lines(fit, scored)
        found = annotations.heterogeneity or find_heterogeneity(fit, progress)
        failed = failed_text(worded_verdict(fit, annotations.placebos, annotations.stability))
    listed = PeopleList(
        fit,
        people,
        lines,
        found,
        better,
        cutoff,
        id_column if id_column in people else None,
        failed,
    )
    if output:
        save_people(listed, output)
    if len(people) == 1 and cutoff == Cutoff():
        person = NewPerson(fit, scored.x[0], lines.to_dict("records")[0], failed)
        print(person_card(person, listed.names(lines.index)[0], found, better).text)
    else:
        print(list_card(listed).text)
        if better is None:
            print(as_flags(f"They are in the file's order. {ASK_BETTER}"))
    for caution in (*reading.cautions, *[OTHER_MODELS] * (not scored.own_models)):
        print(f"Warning: {as_flags(caution)}")
    if output:
        print(f"Wrote {output}. It holds individual records.")
