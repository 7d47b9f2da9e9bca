"""A whole fit as plain text, for the terminal."""

from ahb.diagnostics.balance import step_gaps
from ahb.fit.fit import Fit
from ahb.fit.unit import NO_MATCHES
from ahb.wording import sentences
from ahb.wording.account import account_sum, mending_sentence
from ahb.wording.checks import worded_findings
from ahb.wording.counting import counting_note
from ahb.wording.survival import survival_sentences
from ahb.wording.text import sum_lines


def summary(fit: Fit) -> str:
    show, worst = fit.amounts, step_gaps(fit).max()
    steps = [
        f"  {sentences.STEP_LABELS[step]:<10}{show(effect.estimate):>14}  "
        f"(SE {show(effect.se)}, worst SMD {worst[step]:.2f})"
        + ("  <- reported" if effect is fit.effect else "")
        for step, effect in fit.steps.items()
    ]
    lines = [
        *(f"{finding.label}: {finding.text}" for finding in worded_findings(fit)),
        sentences.headline_sentence(fit),
        sentences.risks_sentence(fit),
        sentences.row_counts(fit),
        *survival_sentences(fit),
        "How we got the number:",
        *sum_lines(account_sum(fit), 36),
        counting_note(fit),
        mending_sentence(fit),
        *steps,
        f"Solver {fit.settings.solver}: {sentences.proof_sentence(fit)}",
        None if fit.has_matches else NO_MATCHES,
    ]
    return "\n".join(line for line in lines if line)
