"""What the results mean, in plain words. The pages and the command say the same."""

from core.evaluation.performance import FEWEST_PER_GROUP, Performance
from core.evaluation.qvalues import SIGNIFICANT_Q
from core.io.matching import LoadedCohort
from core.msspca.ranking import Ranking
from core.msspca.selection import FEWEST_FOR_SELECTION, MODELS_COMBINED
from core.phrases import counted, listed, quoted
from core.preprocessing.preparation import MOST_MISSING
from core.quality.samples import Quality
from core.study.assembly import unknown_labels
from core.study.contrast import Cohort, Study
from core.study.samples import Groups
from core.workflow.claims import auc_with_interval, batch_caveat, left_out_notes, replicate_notes
from core.workflow.predict.steps import Grid, Outcome, Selection

LOPSIDED_CALLS = 0.15
"""How far balanced accuracy may trail the AUC before the cutoff is called into question."""


def claim(outcome: Outcome, quality: Quality, groups: Groups) -> str:
    performance = outcome.performance
    if performance is None:
        return (
            f"{counted(len(outcome.scores), 'sample')} scored. Accuracy cannot be measured here without at "
            f"least {FEWEST_PER_GROUP} labelled people in each group; the nested cross-validation is the "
            "only guide to how far these scores can be trusted."
        )
    sentences = [_measured(outcome, performance, groups), _verdict(outcome, performance)]
    if performance.beats_chance:
        sentences += _caveats(performance, quality)
    return " ".join(sentences)


def score_kind(selection: Selection, asked_for_frozen: bool) -> str:
    if not selection.frozen:
        return (
            f"Selected score: the mean of the {counted(min(MODELS_COMBINED, len(selection.models)), 'model')} that fit "
            "these samples best, judged without their labels. A score therefore depends a little on who else is tested."
        )
    where = "a held-out fold" if selection.id.startswith("fold") else "this cohort"
    reason = "as you asked" if asked_for_frozen else f"because {where} has fewer than {FEWEST_FOR_SELECTION} samples"
    return f"Frozen score, {reason}: the mean of the whole shortlist. It does not depend on who else is tested."


def sample_notes(loaded: LoadedCohort, cohort: Cohort | None) -> list[str]:
    """Every sample that is in a file but not in the analysis, with the reason."""
    notes = left_out_notes(
        dict.fromkeys(loaded.only_in_matrix, "in the matrix but not the sheet")
        | dict.fromkeys(loaded.only_in_sheet, "in the sheet but not the matrix")
        | (cohort.left_out if cohort else {})
    )
    if cohort:
        notes += replicate_notes(cohort, cohort.named_people)
    if cohort and (unknown := unknown_labels(cohort)):
        notes.append(
            f"Samples labelled {listed(unknown)} are scored but not evaluated, since that is neither the case "
            "nor the control."
        )
    return notes


def cpg_note(study: Study, ranking: Ranking) -> str:
    source = "that all cohorts list" if study.tests else "in the matrix"
    n_used, n_listed = len(ranking.table), len(study.training.cpgs)
    if n_used == n_listed:
        return f"All {n_used:,} CpGs {source} are used."
    return (
        f"{n_used:,} of the {n_listed:,} CpGs {source} are used: {ranking.n_too_missing:,} are missing in over "
        f"{MOST_MISSING:.0%} of the training samples, and {ranking.n_constant:,} are constant."
    )


def outlier_note(quality: Quality) -> str:
    concerns = quality.samples["concern"]
    notes = [
        f"{counted(len(samples), 'possible outlier')} ({concern}): {listed(samples.index, 8)}."
        for concern, samples in concerns[concerns != ""].groupby(concerns)
    ]
    if not notes:
        return f"No sample stands out among these {len(concerns):,}."
    return " ".join([*notes, "Outliers stay in unless you exclude them; a tumour can be unusual and still sound."])


def ranking_note(ranking: Ranking) -> str:
    counts = ranking.significant_counts().iloc[0]
    note = (
        f"At q < {SIGNIFICANT_Q}, {counted(counts['t'], 'CpG differs', 'CpGs differ')} in mean (t-test) and "
        f"{counts['levene']:,} in variance (Levene)."
    )
    if fragile := int(ranking.table["bartlett_one_sample"].sum()):
        note += f" Bartlett's test finds {counts['bartlett']:,}, but {fragile:,} of those rest on one sample."
    if not counts["t"] and not counts["levene"]:
        note += " Many weak CpGs together may still predict, which the next steps test."
    return note


def grid_note(grid: Grid, n_shortlisted: int, threshold: float, asked: float | None) -> str:
    how = "leaving out one person at a time" if grid.leaves_one_out else f"in {grid.n_folds} folds"
    missed = f"None reaches your threshold of {asked:g}. " if asked and asked > threshold else ""
    return (
        f"{len(grid.models):,} models were cross-validated, {how}. {missed}The shortlist has the "
        f"{counted(n_shortlisted, 'model')} with a balanced accuracy of {threshold:g} or more. These accuracies only "
        "rank the models: the best of thousands looks good even on noise. The figure to report is on the "
        "Performance page."
    )


def _measured(outcome: Outcome, performance: Performance, groups: Groups) -> str:
    where = "In nested cross-validation on" if outcome.id == "train" else "In"
    people = counted(performance.n_people, "person", "people")
    if (n_samples := int(outcome.scores["group"].isin(("case", "control")).sum())) > performance.n_people:
        people = f"{n_samples:,} samples from {people}"
    contrast = f"{quoted(groups.case)} against {quoted(groups.control)} in column {quoted(outcome.phenotype)}"
    return f"{where} {quoted(outcome.name)} ({people}), the AUC for {contrast} is {auc_with_interval(performance.roc)}."


def _verdict(outcome: Outcome, performance: Performance) -> str:
    if not performance.beats_chance:
        reason = (
            "With this many people, chance alone can reach that"
            if performance.roc.low > 0.5
            else "That is no clear gain on guessing (0.5)"
        )
        return f"{reason}: do not claim that the score predicts the phenotype here."
    if outcome.id == "train":
        return (
            "You may claim that the score separates the groups better than chance within this cohort. Whether "
            "it holds elsewhere only a test cohort can show."
        )
    return "You may claim that the score separates the groups better than chance in people it was not trained on."


def _caveats(performance: Performance, quality: Quality) -> list[str]:
    caveats = batch_caveat(quality.imbalances)
    values = performance.indicators.set_index("indicator")["value"]
    if values["Balanced accuracy"] < performance.roc.auc - LOPSIDED_CALLS:
        caveats.append(
            f"The calls at the cutoff of 0 are weaker than the ranking (sensitivity {values['Sensitivity']:.0%}, "
            f"specificity {values['Specificity']:.0%})."
        )
    return caveats
