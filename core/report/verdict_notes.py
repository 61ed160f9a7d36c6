"""The verdict and its reason, in plain words. Every page, the report and the command say the same."""

from collections.abc import Sequence
from typing import cast

from core.differences.settings import Thresholds
from core.differences.shuffles import MARGIN_AMONG_FEW, SiteVerdict
from core.differences.site_testing import SiteTesting
from core.method import Method
from core.msspca.method import MsSpca
from core.phrases import counted, joined, listed, quoted
from core.prediction.method import RidgePrediction
from core.report import sheet_notes, study_notes
from core.scoring import ScoringMethod
from core.validation.verdict import Verdict

WHAT_WOULD_SETTLE = {
    "too small": "The study is too small for anything but an overwhelming difference to pass. More people would "
    "settle it: 4 in each group, or 6 pairs, at the very least.",
    "disagree": "The kinds of evidence disagree. More people, or a second cohort, would settle it.",
    "leftover": "Adjusting removes most of the difference, and no site stays significant. A faint difference is left "
    "over many sites, but that may be cell mix too, since cell fractions are only estimates. Sorted cells, or groups "
    "matched for cell mix, would settle it.",
    "chosen here": "These CpGs were chosen on these same samples. Such CpGs separate the groups even on noise, so no "
    "accuracy or p-value from these samples means anything. Load the whole matrix: its small assays choose their CpGs "
    "inside each fold. Or test on other people.",
    "unasked": "This looks like a list of top hits: there are very few CpGs, or nearly all of them differ. If they "
    "were chosen on these same samples, they would separate the groups even on noise. Say where they "
    "were chosen, on the Data page or with --sites-chosen.",
    "made here": "The outcome was made from these same methylation data, so its groups differ even on noise. No site "
    "gets a p-value, and no score a claim. The largest differences are markers to confirm in other people.",
    "borderline": "The evidence falls just short. More people, or a second cohort, would settle it.",
}


def headline(method: Method) -> str:
    """The verdict, followed by its reason."""
    if method.verdict.caveat == "made here":
        note = WHAT_WOULD_SETTLE["made here"]
    elif isinstance(method, RidgePrediction):
        note = of_ridge(method, 0)
    else:
        note = of_sites(method) if isinstance(method, SiteTesting) else of_score(cast(MsSpca, method), 0)
    return f"Verdict: {method.verdict.call}. {note}"


def of_sites(method: SiteTesting) -> str:
    """What the verdict on the sites allows to be claimed, with any caveats."""
    verdict = method.verdict
    training = method.study.training
    wording = training.outcome.wording
    if verdict.call == "too few samples":
        return f"There are too few people to say: {training.outcome.people_needed(training.people)}"
    if verdict.caveat == "cell mix":
        return (
            f"{wording.claim}, but in the pattern of the cell mix. Cell fractions are only estimates, so adjusting for "
            "them leaves some of it behind, even at significant sites. A true difference cannot be told from it in "
            "this study."
        )
    if verdict.call == "confounded":
        n_left = method.site_summary.n_significant
        left = f" Though {counted(n_left, 'site stays', 'sites stay')} significant, permuted labels do nearly as well."
        return _confounded(verdict, wording.claim) + (left if n_left else "")
    if verdict.caveat == "too small" and (n_found := method.site_summary.n_significant):
        return " ".join([_candidates(n_found), *caveats(method, 0)])
    if verdict.call == "inconclusive":
        return WHAT_WOULD_SETTLE[verdict.caveat]
    if verdict.call == "no signal":
        size = method.site_summary.least_detectable
        least = wording.least.format(size=f"{size:.2g}")
        missed = f"{least} at a typical site" if size > 0 else "A small difference"
        return f"{wording.claim} no more than chance allows. {missed} could have been missed."
    claim = f"{wording.claim} by more than natural variation{_allowing(method.adjusted_for)}"
    notes = [f"{claim}." if method.site_summary.n_significant else f"{claim}, but no single site is significant."]
    if not method.site_verdict.verdict.is_signal:
        notes.append(f"Samples of {quoted(method.groups.case)} carry more large changes, though not at the same sites.")
    elif not method.site_summary.n_significant and method.thresholds == Thresholds():
        notes.append("The difference is spread thinly over many sites.")
    return " ".join([*notes, *caveats(method, 0)])


def _candidates(n_found: int) -> str:
    return (
        f"The table has {counted(n_found, 'significant site')}, but the study is too small to check p-values by "
        "permutation: they rest on the model alone. If each sample is a separate culture, animal or person, report the "
        "sites as candidates, and confirm them in new samples. 4 in each group, or 6 pairs, would allow the check."
    )


def of_score(method: ScoringMethod, number: int) -> str:
    """What one cohort's held-out scores allow to be claimed."""
    evidence = method.score_evidence[number]
    verdict = evidence.verdict
    performance = method.predictions[number].performance
    refusal = "Do not claim that the score predicts the phenotype here."
    if not performance:
        return "Too few labelled people have a score to judge it."
    if verdict.call == "confounded":
        follows = f" The score tracks {quoted(evidence.follows)} (r = {evidence.follows_r:.2f})."
        follows = follows if evidence.follows else ""
        return f"{_confounded(verdict, 'The scores of the groups differ')}{follows} {refusal}"
    if performance.is_of_minority:
        return f"Most of the people could not be scored. {refusal}"
    if performance.roc.high < 0.5:
        return f"The controls score higher than the cases: check that the labels are not swapped. {refusal}"
    if verdict.call == "inconclusive":
        return f"{WHAT_WOULD_SETTLE[verdict.caveat]} {refusal}"
    if verdict.call == "no signal":
        highest = performance.roc.high
        missed = f" A true AUC of up to {highest:.2f} could have been missed." if highest > 0.5 else ""
        return f"The score does no better than chance could with this many people.{missed} {refusal}"
    where = "in people it was not trained on" if number else "in held-out people"
    names = evidence.allowed_for
    notes = [f"The score separates the groups better than chance {where}{_allowing(names)}."]
    if not number and not method.study.tests:
        notes.append("Whether it holds elsewhere only a test cohort can show.")
    if number and not method.verdict.is_signal:
        notes = [f"Here the score separates the groups{_allowing(names)}. But {method.verdict.reason}: report both."]
    return " ".join([*notes, *caveats(method, number)])


def of_ridge(method: RidgePrediction, number: int) -> str:
    """What one cohort's predictions of groups, a number or survival allow to be claimed."""
    found = method.predictions[number]
    verdict = method.verdict_of(number)
    column = quoted(method.study.training.phenotype)
    subject = "survival" if method.horizon is not None else column
    refusal = f"Do not claim that the model predicts {subject} here."
    if not (measure := found.measure):
        return "Too few labelled people have a score to judge it."
    if verdict.call == "confounded":
        return " ".join([_confounded(verdict, f"The predictions go with {subject}"), *group_cautions(method), refusal])
    if measure.is_of_minority:
        return f"Most of the people could not be scored. {refusal}"
    if verdict.call == "inconclusive":
        return f"{WHAT_WOULD_SETTLE['borderline' if verdict.caveat == 'too small' else verdict.caveat]} {refusal}"
    if verdict.call == "no signal":
        missed = f"A true {method.task.metric_title} of up to {measure.high:.2f} could have been missed."
        return f"The model does no better than chance could with this many people. {missed} {refusal}"
    allowing = _allowing(found.evidence.allowed_for)
    where = "in people it was not trained on" if number else "in held-out people"
    notes = [f"The model predicts {subject} better than chance {where}{allowing}."]
    if not number and not method.study.tests:
        notes.append("Whether it holds elsewhere only a test cohort can show.")
    if number and not method.verdict.is_signal:
        notes = [f"Here the model predicts {subject}{allowing}. But {method.verdict.reason}: report both."]
    return " ".join([*notes, *caveats(method, number)])


def group_cautions(method: Method) -> list[str]:
    """Cautions on the groups that a covariate gives exactly, and on those that come from one batch alone."""
    training = method.study.training
    notes = []
    if exact := method.confounded_groups:
        result = "The model may know only the batch, so it makes no such call."
        notes.append(
            f"Confounded: {listed(exact, 12)} cannot be told from the covariates, as when a group has batches of its "
            f"own. {result if isinstance(method, RidgePrediction) else 'The verdict is of the other groups alone.'}"
        )
    for name, role in training.column_roles.items():
        if (
            role == "batch"
            and name in training.variables
            and name != training.phenotype
            and training.variables[name].nunique() > 1
        ):
            batches = training.variables[name]
            sides = training.outcome.sides() if training.outcome.names else {}
            if alone := [
                group for group, members in sides.items() if batches[members].nunique() == 1 and group not in exact
            ]:
                notes.append(
                    f"Confounded with {quoted(name)}: all samples of {listed(alone, 12)} have one value there."
                )
    return notes


def _confounded(verdict: Verdict, what: str) -> str:
    confounders = joined(list(verdict.confounders))
    if verdict.caveat == "aliased":
        return (
            f"The phenotype goes exactly with {confounders}, so a true difference cannot be told from it in this "
            "study. That takes groups that overlap in it."
        )
    return (
        f"{what}, but not once the covariates are adjusted for. The cause may be {confounders}: a true difference "
        "cannot be told from it in this study."
    )


def _allowing(names: Sequence[str]) -> str:
    return f", adjusted for {listed(names, 6)}" if names else ""


def caveats(method: Method, number: int) -> list[str]:
    """Cautions to stand beside a cohort's claim: whatever could be its cause, and is not adjusted for."""
    outcome = method.study.training.outcome
    has_several = isinstance(method, RidgePrediction) or (outcome.contrasts and not outcome.needs_pairs)
    of_groups = group_cautions(method) if has_several and not number else []
    return [*of_groups, *sheet_notes.confounder_cautions(method.examinations[number])]


def is_clear(method: Method) -> bool:
    """Whether the verdict is “signal” with no caveat, and so may be shown in green."""
    return method.verdict.is_signal and not caveats(method, 0)


def score_adjustment_note(method: Method) -> str:
    """The note on adjustment, which for a score also says that the AUC itself is not adjusted."""
    if not (method.terms.names or method.terms.n_blocks):
        return adjustment_note(method)
    return f"The AUC is that of the score alone; only the verdict is adjusted. {adjustment_note(method)}"


def adjustment_note(method: Method) -> str:
    """What the tests adjust for, and what had to be left out."""
    terms = method.terms
    names = method.adjusted_for
    notes = [f"Adjusted for {listed(names, 20)}." if names else "No covariate is adjusted for."]
    if terms.n_blocks:
        notes.append(f"{counted(terms.n_blocks, 'person is', 'people are')} compared with themselves, as pairs.")
    by_reason: dict[str, list[str]] = {}
    for name, reason in terms.dropped.items():
        by_reason.setdefault(reason, []).append(name)
    notes += [f"Not adjusted for: {listed(names, 12)} ({reason})." for reason, names in by_reason.items()]
    notes += sheet_notes.cell_notes(method.study.training, method.study.design)
    if getattr(method.settings, "sva", False):
        notes.append(
            "Surrogate variables are removed from MS-SPCA's models and scores only. The CpG ranking, "
            "the tests of sites "
            "and regions, and signal detection do not use them."
        )
    return " ".join(notes)


def shuffles_note(found: SiteVerdict) -> str:
    """How many permutations matched the true labels, with the p-value. Empty if none was run."""
    evidence = found.adjusted
    if not evidence.n_relabellings:
        return ""
    crude = f" Without adjustment, p = {found.crude.p:.2g}." if found.crude else ""
    if evidence.has_few_shuffles:
        margin = "they do" if evidence.wins_by_margin else "they do not"
        crude += (
            f" So few cannot give a small p. The true labels must therefore have {MARGIN_AMONG_FEW} times the "
            f"strong sites of any other labelling: {margin}."
        )
    return (
        f"Of {counted(evidence.n_relabellings, 'permutation')} of the labels, {evidence.n_as_strong or 'none'} "
        f"gave as strong a difference over all sites (p = {evidence.p:.2g}).{crude}"
    )


def covariates_note(alone: float | None, with_score: float | None = None) -> str:
    """The covariates' held-out AUC, and theirs with the score if there is one. Empty with no AUC."""
    if alone is None:
        return ""
    if alone < 0.5:  # holding people out pushes a useless score below one half
        both = "" if with_score is None else f"; with the score, the held-out AUC is {with_score:.2f}"
        return f"The covariates alone do no better than guessing{both}."
    both = "" if with_score is None else f", and with the score {with_score:.2f}"
    return f"The covariates alone give a held-out AUC of {alone:.2f}{both}."


def verdict_summary(method: Method) -> dict[str, object]:
    """What every summary.json begins with."""
    cautions = [
        note
        for each in method.examinations
        for note in (
            *sheet_notes.confounder_cautions(each),
            *sheet_notes.cell_notes(each.cohort, method.study.design),
            *study_notes.quality_cautions(each),
            *study_notes.unknown_label_notes(each.cohort),
        )
    ]
    return {
        "verdict": method.verdict.call,
        "reason": headline(method).partition(". ")[2],
        "adjusted_for": method.adjusted_for,
        "not_adjusted_for": dict(method.terms.dropped)
        | {each.name: "it goes exactly with the phenotype" for each in method.terms.aliased},
        "pairs": method.terms.n_blocks,
        "cautions": [*dict.fromkeys(cautions), *method.study.notes],
        "column_types": {name: each.type for name, each in method.study.training.columns.items()},
    }
