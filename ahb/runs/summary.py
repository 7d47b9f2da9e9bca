"""What a list of runs says about each, and how two of them differ."""

from dataclasses import asdict, dataclass

from ahb.amounts import Amounts
from ahb.effects.estimate import Effect
from ahb.roles import ROLE_SPECS
from ahb.runs.contents import same_data
from ahb.runs.run import Run
from ahb.settings import SPECS, Settings
from ahb.storage.manifest import Manifest, read_manifest

_MOST_NAMES = 4
_ROLES_TOLD_APART = ("treatment", "outcome", "event", "treated", "control", "covariates", "labels")


@dataclass(frozen=True)
class Summary:
    run: Run
    question: tuple[str, str]  # the treatment and the outcome; runs that share them share an axis
    effect: Effect
    show: Amounts
    covariates: tuple[str, ...]
    built_in_model: bool  # trained on the run's own table; otherwise the file lacks an input
    choices: dict[str, str]  # by label


def summarise(run: Run) -> Summary:
    with run.result_file() as archive:
        return _summary(run, read_manifest(archive))


def differences(summary: Summary, first: Summary) -> list[str]:
    """How a run departs from the first of its kind."""
    changed = [
        f"{label}: {value}"
        for label, value in summary.choices.items()
        if value != first.choices.get(label)
    ]
    if not same_data(summary.run, first.run):
        changed.insert(0, "Other data")
    for word, these, those in (("Without", first, summary), ("With", summary, first)):
        if names := [name for name in these.covariates if name not in those.covariates]:
            more = f" and {len(names) - _MOST_NAMES:,} more" * (len(names) > _MOST_NAMES)
            changed.insert(0, f"{word} {', '.join(names[:_MOST_NAMES])}{more}")
    is_explained = changed or (summary.built_in_model and first.built_in_model)
    return changed if is_explained or summary.effect == first.effect else ["Other predictions"]


def setting_words(name: str, value: object) -> str:
    is_lifted = value is None and getattr(Settings, name) is not None
    return str(SPECS[name].empty) if is_lifted else value_words(value)


def value_words(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, dict):
        return ", ".join(f"{name} {width:.15g}" for name, width in value.items())
    if isinstance(value, tuple | list):
        return ", ".join(map(str, value)) or "none"
    return "none" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)


def _summary(run: Run, manifest: Manifest) -> Summary:
    roles, effect, provenance = manifest.roles, manifest.effect, manifest.provenance
    settings = asdict(manifest.settings)
    choices = {
        "Treated against control": f"{roles.treated} against {roles.control}",
        **{spec.label: setting_words(n, settings[n]) for n, spec in SPECS.items() if spec.in_form},
        SPECS["outcome_model"].label: provenance.outcome_model,
        "Separate training table": value_words(provenance.separate_training),
        **{
            spec.label: value_words(getattr(roles, name))
            for name, spec in ROLE_SPECS.items()
            if name not in _ROLES_TOLD_APART
        },
        "Rows analysed": f"{run.study_rows():,}",
        **{f"Version of {name}": version for name, version in provenance.versions.items()},
    }
    outcome = f"the risk of {roles.outcome} = {roles.event}" if manifest.binary else roles.outcome
    error = effect.se or abs(effect.estimate) / 100 or 1
    show = Amounts.for_error(error, manifest.binary, roles.outcome_unit)
    built_in = provenance.built_in_model and not provenance.separate_training
    question = roles.treatment, outcome
    return Summary(run, question, effect, show, roles.covariates, built_in, choices)
