"""What MS-SPCA's results mean, in plain words. The pages, the report and the command say the same."""

import numpy as np
import pandas as pd

from core.figures.ranking import TEST_NAMES
from core.metrics.performance import is_above_chance
from core.metrics.qvalues import SIGNIFICANT_Q
from core.msspca.comparison import COMPARATORS, Comparison
from core.msspca.cpg_tests import DIRECTIONS
from core.msspca.method import MsSpca
from core.msspca.ranking import Ranking
from core.msspca.selection import FEWEST_FOR_SELECTION, MODELS_COMBINED
from core.msspca.shuffled_counts import SHUFFLES
from core.msspca.validation import Selection
from core.phrases import counted, joined, quoted
from core.preprocessing.preparation import MOST_MISSING
from core.report import score_notes, study_notes, verdict_notes

HOW_MODELS_ARE_CHOSEN = (
    "A model is a pattern over some CpGs, learned in training. Eval1 is the share of the new samples' variation, at "
    "those CpGs, that their own main pattern explains. EV1dist is how far that pattern is from the learned one. A "
    "model fits if Eval1 is high and EV1dist is low."
)
LOPSIDED_CALLS = 0.15
"""How far balanced accuracy may trail the AUC before the cutoff is called into question."""


def findings(method: MsSpca) -> list[str]:
    """MS-SPCA's results as paragraphs, the verdict first."""
    notes = [verdict_notes.headline(method)]
    for number, comparisons in enumerate(method.comparisons):
        said = claim(method, number) if number else measured(method, 0)
        notes += score_notes.cohort_cautions(method, number)
        notes.append(" ".join(filter(None, [said, poor_cutoff_note(method, number), comparators_note(comparisons)])))
    if method.settings.permutations:
        notes.append(permutation_note(method))
    return notes


def details(method: MsSpca) -> list[str]:
    """What a paper's supplement would say of the score."""
    of_score = [
        verdict_notes.score_adjustment_note(method),
        make_up_note(method),
        score_notes.cutoff_note(method.model),
    ]
    return [*of_score, score_notes.assays_note(method), cpg_note(method)]


def claim(method: MsSpca, number: int) -> str:
    """A cohort's performance, and what may be claimed from it."""
    if not method.predictions[number].performance:
        return measured(method, number)
    return f"{measured(method, number)} {verdict_notes.of_score(method, number)}"


def measured(method: MsSpca, number: int) -> str:
    """A cohort's AUC in words, with any caution on its calls; or why it cannot be measured."""
    outcome = method.predictions[number]
    if not outcome.performance:
        return study_notes.unmeasured_note(outcome)
    notes = [
        study_notes.measured_note(
            method.study.cohorts[number], outcome, "In" if number else "In nested cross-validation on"
        ),
        score_notes.unscored_note(outcome),
    ]
    if not outcome.makes_calls:
        notes.append(f"Every call is “cannot tell”, since {outcome.scores['reason'].mode()[0]}.")
    if number == 0 and method.covariate_aucs:
        notes.append(verdict_notes.covariates_note(*method.covariate_aucs))
    return " ".join(filter(None, notes))


def poor_cutoff_note(method: MsSpca, number: int) -> str:
    """A caution if a cohort's calls are much worse than its AUC allows. Else empty."""
    outcome = method.predictions[number]
    if not (outcome.performance and outcome.makes_calls and method.verdict_of(number).is_signal):
        return ""
    values = outcome.performance.indicators.set_index("indicator")["value"]
    if values["Balanced accuracy"] >= outcome.performance.roc.auc - LOPSIDED_CALLS:
        return ""
    return (
        f"The cutoff suits these people badly: sensitivity is {values['Sensitivity']:.0%}, and specificity "
        f"{values['Specificity']:.0%}."
    )


def make_up_note(method: MsSpca) -> str:
    """The shares of the vote and of the ridge in the final score."""
    blend = method.final.blend
    shares = [each.ridge_share for each in method.held_out.blends]
    return (
        f"The final score has two parts: the vote, or mean, of the shortlisted models ({1 - blend.ridge_share:.0%}), "
        f"and further components from a ridge regression on {counted(blend.ridge_cpgs, 'CpG')} "
        f"({blend.ridge_share:.0%}; {min(shares):.0%} to {max(shares):.0%} in the held-out folds). A person's score "
        "does not depend on who else is tested."
    )


def score_kind(method: MsSpca, number: int, selection: Selection | None = None) -> str:
    """What the selected score is in a cohort: the best models' mean or, with the reason, the whole shortlist's."""
    selection = selection or method.selection_of(number)
    if not selection.frozen:
        return (
            f"Selected score: the mean of the {counted(min(MODELS_COMBINED, len(selection.models)), 'model')} that fit "
            "these samples best, judged without their labels. Unlike the final score, it depends on who is tested."
        )
    where = "this cohort" if number else "a held-out fold"
    reason = (
        "as you asked" if method.settings.frozen else f"because {where} has fewer than {FEWEST_FOR_SELECTION} samples"
    )
    return f"Here the selected score is the vote of the whole shortlist, {reason}."


def cpg_note(method: MsSpca) -> str:
    """How many CpGs are used and why the rest are not, with any samples that are too empty for this method."""
    ranking = method.ranking
    source = "that all cohorts list" if method.study.tests else "in the data"
    n_listed = len(method.training.cpgs)
    note = f"All {n_listed:,} CpGs {source} are used."
    if len(ranking.table) < n_listed:
        dropped = {
            f"missing in over {MOST_MISSING:.0%} of the training samples": ranking.n_too_missing,
            "constant": ranking.n_constant,
        }
        reasons = [f"{counted(count, 'is', 'are')} {reason}" for reason, count in dropped.items() if count]
        note = f"{len(ranking.table):,} of the {n_listed:,} CpGs {source} are used: {joined(reasons)}."
    pairs = zip(method.cohorts, method.study.cohorts, strict=True)
    further = {
        sample: why for ours, all_of in pairs for sample, why in ours.left_out.items() if sample not in all_of.left_out
    }
    return " ".join([note, *study_notes.left_out_notes(further)])


def ranking_note(ranking: Ranking) -> str:
    """The tests' counts of significant CpGs, and what it means if those are few."""
    counts = ranking.significant_counts().loc["all"]
    notes = [counts_note(ranking)]
    if (counts <= ranking.shuffled.highest.loc["all"]).all():
        notes.append("Many weak CpGs together may still predict, which the next steps test.")
    return " ".join(notes)


def counts_note(ranking: Ranking) -> str:
    """Each test's count of significant CpGs, beside that of shuffled labels."""
    counts = ranking.significant_counts().loc["all"]
    highest = ranking.shuffled.highest.loc["all"]
    each = [f"{TEST_NAMES[test]} {counts[test]:,} ({highest[test]:,})" for test in ranking.evidence]
    note = (
        f"CpGs at q < {SIGNIFICANT_Q} with no covariates, and in brackets the most that permuted labels gave: "
        f"{', '.join(each)}."
    )
    if by_chance := [TEST_NAMES[test] for test in ranking.evidence if 0 < counts[test] <= highest[test]]:
        note += f" Chance could explain what {joined(by_chance)} found."
    return note


def counts_table(ranking: Ranking) -> pd.DataFrame:
    """A row for each test: its significant CpGs in each direction, and what shuffled labels give."""
    sources = {
        "significant": ranking.significant_counts(),
        "shuffled_median": ranking.shuffled.median,
        "shuffled_highest": ranking.shuffled.highest,
    }
    rows = [
        {"test": test, "direction": side} | {name: table.loc[side, test] for name, table in sources.items()}
        for side in DIRECTIONS
        for test in ranking.evidence
    ]
    return pd.DataFrame(rows)


def shuffles_note(ranking: Ranking) -> str:
    """How the shuffled counts were made, and why those of the variance run high."""
    notes = [f"The people's labels, and ages, were permuted {SHUFFLES} times."]
    if ranking.shuffled.n_cpgs < len(ranking.table):
        notes.append(f"Their counts are scaled up from {ranking.shuffled.n_cpgs:,} evenly spaced CpGs.")
    notes.append("Bartlett's and Levene's tests find many CpGs by chance where most levels lie at 0 or 1.")
    if fragile := int(ranking.table["bartlett_one_sample"].sum()):
        notes.append(f"Bartlett's would lose {fragile:,} without each CpG's most extreme sample.")
    return " ".join(notes)


def grid_note(method: MsSpca) -> str:
    """How the grid was cross-validated and shortlisted, with a warning not to report its accuracies."""
    grid = method.grid
    asked = method.settings.shortlist_accuracy
    how = "leaving out one person at a time" if grid.leaves_one_out else f"in {grid.n_folds} folds"
    missed = f"None reaches your threshold of {asked:g}. " if asked and asked > grid.models["cv_accuracy"].max() else ""
    return (
        f"{len(grid.models):,} models were cross-validated, {how}. {missed}The shortlist has the "
        f"{counted(int(method.models['shortlisted'].sum()), 'model')} with a balanced accuracy of "
        f"{method.threshold:g} or more. Do not report these: the best of so many looks good even on noise. The "
        "accuracy to report is on Performance."
    )


def permutation_note(method: MsSpca) -> str:
    """The permutation test's AUCs and p-value, in words."""
    shuffled = method.null_aucs
    floor = (
        ", the smallest that this many permutations can give" if method.permutation_p == 1 / (1 + len(shuffled)) else ""
    )
    if len(shuffled) < method.settings.permutations:
        floor = ". The test stopped early, since so many permutations had done as well"
    if method.permutation_p < 0.05 and not method.verdict.is_signal:
        floor += f". The verdict, “{method.verdict.call}”, rests on a stricter test that adjusts for the covariates"
    return (
        f"In the training cohort {quoted(method.study.training.name)}, with people's labels permuted and the whole "
        f"procedure redone {len(shuffled)} times, the nested AUC averaged {shuffled.mean():.2f} and reached "
        f"{shuffled.max():.2f} at most. For the true labels, p = {method.permutation_p:.3g}{floor}."
    )


def calibration_note(method: MsSpca, number: int) -> str:
    """A cohort's Brier score, calibration slope and intercept, with how to read each."""
    rows = method.indicators[number].drop_duplicates("indicator").set_index("indicator")
    numbers = rows.loc[["Brier score", "Calibration slope", "Calibration intercept"], ["value", "low", "high"]]
    brier, slope, intercept = (
        "not estimable from these people" if np.isnan(value) else f"{value:.2f} ({low:.2f} to {high:.2f})"
        for value, low, high in numbers.to_numpy(float)
    )
    cohort = method.cohorts[number]
    return (
        f"The Brier score is {brier}; 0 is perfect, and always answering with this cohort's share of cases gives "
        f"{np.nanvar(cohort.outcome.values):.2f}. The calibration slope is {slope}; under 1, the probabilities "
        f"are too sure. The intercept is {intercept}; above 0, they are too low. They assume the training cohort's "
        "share of cases."
    )


def clear_winners(comparisons: dict[str, Comparison]) -> list[str]:
    """The simpler methods that beat both the final score and chance."""
    simpler = {name: comparisons[name] for name in _simpler(comparisons)}
    return [name for name, each in simpler.items() if each.low > 0 and is_above_chance(each.roc.low)]


def comparators_note(comparisons: dict[str, Comparison]) -> str | None:
    """Whether any simpler method does better than the final score. None without comparisons."""
    if not comparisons:
        return None
    if winners := clear_winners(comparisons):
        listing = joined([f"{COMPARATORS[name]} (AUC {comparisons[name].roc.auc:.2f})" for name in winners])
        return (
            f"A simpler method wins here: {listing} did clearly better than the final score. Report that too, as the "
            "best of several methods tried."
        )
    best = max(_simpler(comparisons), key=lambda name: comparisons[name].gain)
    if comparisons[best].gain < 0.005:
        return "None of the simpler methods does better here."
    return (
        f"{COMPARATORS[best]} does better here (AUC {comparisons[best].roc.auc:.2f}), though by no more "
        "than chance could explain."
    )


def _simpler(comparisons: dict[str, Comparison]) -> list[str]:
    return [name for name in comparisons if name not in ("selected", "vote", "ridge", "covariates_and_score")]
