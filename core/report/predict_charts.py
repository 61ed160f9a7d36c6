"""MS-SPCA's figures. Those of optional analyses join the report once they have been run."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers, Mask
from core.figures import checks, cohorts, models, quality, ranking
from core.figures.contents import with_omission, with_subject
from core.figures.style import Figure
from core.metrics import calibration
from core.msspca.comparison import COMPARATORS
from core.msspca.cpg_tests import Test
from core.msspca.method import MsSpca
from core.msspca.settings import OUTER_FOLDS
from core.msspca.validation import Selection
from core.report import study_charts
from core.report.catalogue import Catalogue, Scope
from core.study.study import cohort_id
from core.validation.subgroups import MOST_SUBGROUPS

CPGS_IN_HEAT_MAP = 40
NEEDS_LABELS = "This needs labelled cases and controls."
NEEDS_PROBABILITIES = "This needs cases and controls with a probability. A sample that gets “cannot tell” has none."
PANEL_KINDS: dict[str, Callable[[Selection], Figure]] = {
    "Fit to the cohort (Figure 1)": lambda each: models.selection_figure(each.models, each.frozen),
    "AUC by rank (Figure 2)": lambda each: models.auc_by_rank_figure(each.models, each.frozen),
    "Make-up by rank (Figure 3)": lambda each: models.make_up_figure(each.models),
}


def selection_scopes(method: MsSpca) -> list[Scope]:
    """The scopes of the figures of selection: the test cohorts, or the outer folds when there are none."""
    if method.study.tests:
        return [Scope(cohort_id(place + 1), test.name, (place,)) for place, test in enumerate(method.study.tests)]
    return [Scope(f"fold{place + 1}", f"Fold {place + 1} of {OUTER_FOLDS}", (place,)) for place in range(OUTER_FOLDS)]


CHECKS = Catalogue(study_charts.cohort_scopes, r"train|test\d+")
TRAINING = Catalogue(lambda method: [Scope(subject=method.study.training.name)])
SELECTION = Catalogue(lambda method: selection_scopes(method)[: len(method.study.tests) or 1], r"test\d+|fold1")
COHORTS = Catalogue()
is_measured = study_charts.is_measured


def _labelled(method: MsSpca, number: int, column: str) -> tuple[Floats, Mask, Integers]:
    """The values, groups and people of the cases and controls that have a score, or a probability."""
    cohort = method.cohorts[number]
    values = method.predictions[number].scores[column].to_numpy()
    known = cohort.is_labelled & ~np.isnan(values)
    return values[known], cohort.outcome.groups[-1, known], cohort.people[known]


def has_probabilities(method: MsSpca, number: int) -> bool:
    """Whether a cohort has both cases and controls with a probability."""
    return "Brier score" in set(method.indicators[number]["indicator"])


@CHECKS.add(
    "{}_methods_roc",
    "Other methods, ROC",
    "All on the same samples, with their AUCs. SPCA is supervised PCA on the t-test alone; EVORA counts outlying CpGs; "
    "PAM is nearest shrunken centroids; the elastic net is a penalised logistic regression.",
    is_measured,
    NEEDS_LABELS,
)
def methods_roc(method: MsSpca, number: int) -> Figure:
    """The ROC curves of the final score and of every comparator."""
    theirs = {COMPARATORS[name]: each.roc for name, each in method.comparisons[number].items()}
    return checks.overlaid_roc_figure({"Final score": study_charts.performance_of(method, number).roc} | theirs)


@CHECKS.add(
    "{}_methods_differences",
    "Other methods, differences",
    "With paired 95% intervals. To the right of the line, the other method did better.",
    is_measured,
)
def methods_differences(method: MsSpca, number: int) -> Figure:
    """Each comparator's AUC minus the final score's, with its interval."""
    rows = [(COMPARATORS[name], each.gain, each.low, each.high) for name, each in method.comparisons[number].items()]
    return checks.differences_figure(pd.DataFrame(rows, columns=["method", "value", "low", "high"]))


@CHECKS.add(
    "{}_calibration",
    "Calibration",
    "On the diagonal, a probability of 80% means that 80% of such people are cases. Probabilities come from held-out "
    "training scores.",
    has_probabilities,
    NEEDS_PROBABILITIES,
)
def reliability(method: MsSpca, number: int) -> Figure:
    """The observed share of cases against the predicted probability."""
    return checks.calibration_figure(calibration.calibration_curve(*_labelled(method, number, "probability")))


@CHECKS.add(
    "{}_precision_recall",
    "Precision and recall",
    "The nearer the top right corner, the better. At this cohort's share of cases.",
    is_measured,
)
def precision_recall(method: MsSpca, number: int) -> Figure:
    """A cohort's precision against its recall, with the average precision."""
    scores, truth, _ = _labelled(method, number, "score")
    curve = calibration.precision_recall(scores, truth)
    return checks.precision_recall_figure(curve, truth.mean(), calibration.average_precision(curve))


@CHECKS.add(
    "{}_decision",
    "Decision curve",
    "The model is worth using where its line lies above both others.",
    has_probabilities,
    NEEDS_PROBABILITIES,
)
def decision(method: MsSpca, number: int) -> Figure:
    """The net benefit of acting on the model, at each threshold of probability."""
    return checks.decision_figure(calibration.net_benefit(*_labelled(method, number, "probability")[:2]))


@CHECKS.add(
    "{}_subgroups",
    "Subgroups",
    "With 95% intervals. Small subgroups differ a good deal by chance.",
    lambda method, number, *column: len(method.subgroups(number, *column)[0]),
    "No subgroup has at least 2 cases and 2 controls.",
)
def subgroups(method: MsSpca, number: int, column: str = "") -> Figure:
    """The AUC within each level of a column: by default, the first covariate."""
    table, n_all = method.subgroups(number, column)
    reason = f"A subgroup needs 2 people of each group, and only the {MOST_SUBGROUPS} largest are tried."
    return with_omission(checks.subgroups_figure(table), len(table), n_all, "subgroups", reason)


@TRAINING.add(
    "train_permutations",
    "Permutation test",
    "The true AUC should lie well to the right of the permuted ones.",
    lambda method: method.settings.permutations,
)
def permutations(method: MsSpca) -> Figure:
    """A histogram of the AUCs under permutation, with the true one marked."""
    return checks.permutation_figure(method.null_aucs, study_charts.performance_of(method, 0).roc.auc)


@TRAINING.add(
    "quality_covariates_adjusted",
    "Components and covariates, without surrogate variables",
    "After. Batches should fade. Phenotype and age are protected, so their gain is no evidence.",
    lambda method, number=0: method.is_done(MsSpca.adjusted) and len(method.adjusted.qualities[number].associations),
)
def adjusted_covariates(method: MsSpca, number: int = 0) -> Figure:
    """What each column explains of the components, once surrogate variables are removed."""
    found = method.adjusted.qualities[number]
    return quality.associations_figure(found.associations, found.components.variance_shares)


@TRAINING.add(
    "cpgs_volcano",
    "Volcano of the CpG ranking",
    "Each dot is a CpG: the higher, the stronger the evidence. Coloured dots have q < 0.05. The crowded "
    "bottom is thinned.",
    lambda method, *_: method.has_p_values,
    is_reportable=False,
)
def volcano(method: MsSpca, test: Test = "t") -> Figure:
    """Each CpG's p-value in one test, against its effect."""
    by_chance = int(method.ranking.shuffled.highest[test]["all"])
    return ranking.volcano_figure(method.ranking.table, test, method.groups, by_chance)


@TRAINING.add(
    "cpgs_p_values",
    "P-values",
    "Noise gives a flat histogram. A peak on the left means that some CpGs really differ.",
    lambda method, *_: method.has_p_values,
    is_reportable=False,
)
def p_values(method: MsSpca, test: Test = "t") -> Figure:
    """A histogram of one test's p-values."""
    return ranking.p_value_figure(method.ranking.table[f"{test}_p"].to_numpy(), ranking.TEST_NAMES[test])


@TRAINING.add(
    "cpgs_shared",
    "CpGs that the chosen models share",
    "The most shared CpGs in the training samples. They were picked for differing there, so this is no validation.",
)
def shared_cpgs(method: MsSpca) -> Figure:
    """A heat map of the CpGs that most of the chosen models use."""
    return ranking.cpg_heat_map(method.training, method.groups, method.shared_cpgs.head(CPGS_IN_HEAT_MAP))


def _row_of(method: MsSpca, cpg: str) -> int:
    """By default, of the CpG with the smallest p in the t-test."""
    table = method.ranking.table
    return int(np.searchsorted(method.training.cpgs, cpg or table["cpg"].iloc[int(table["t_p"].argmin())]))


@TRAINING.add("cpgs_best", "The best CpG", "Training samples; the bar is the median.", is_reportable=False)
def cpg_by_group(method: MsSpca, cpg: str = "") -> Figure:
    """One CpG's levels by group: by default, the CpG with the smallest p in the t-test."""
    return ranking.cpg_by_group_figure(method.training, method.groups, _row_of(method, cpg))


@TRAINING.add(
    "cpgs_best_by_age",
    "The best CpG by age",
    "Those whose age is known.",
    lambda method, *_: "age" in method.ranking.evidence,
    is_reportable=False,
)
def cpg_by_age(method: MsSpca, cpg: str = "") -> Figure:
    """One CpG's levels against age: by default, the CpG with the smallest p in the t-test."""
    return ranking.cpg_by_age_figure(method.training, method.groups, _row_of(method, cpg))


@TRAINING.add(
    "cpgs_gene_set",
    "A gene set, by test",
    "Genes of the set among those of the top CpGs (Tables 4 and 5 of Wilhelm 2014). A star marks p < 0.01.",
    lambda method, *_: method.genes.name_probes and method.genes.sets,
)
def gene_set(method: MsSpca, name: str = "") -> Figure:
    """A gene set's hits among the top CpGs of each test and direction: by default, the first set that was loaded."""
    name = name or next(iter(method.genes.sets))
    by_list = pd.concat(
        method.enrichment(cpgs, {name: method.genes.sets[name]}).assign(
            test=ranking.TEST_NAMES[test], direction=direction
        )
        for (test, direction), cpgs in method.ranking.top_cpgs().items()
    )
    return with_subject(cohorts.counts_with_p_figure(by_list, "direction", "test", "hits"), name)


@TRAINING.add(
    "grid_accuracy",
    "Grid by order and size",
    "Each cell is a model, and each column one way to order the CpGs. Yellow is more accurate: balanced accuracy is "
    "the mean of the two groups' shares called rightly. A broad bright area convinces more than a few bright cells.",
    is_reportable=False,
)
def grid(method: MsSpca) -> Figure:
    """A heat map of every model's accuracy."""
    return models.grid_figure(method.models)


@TRAINING.add(
    "grid_weights",
    "Weight triangle",
    "Each circle is a mix of the three kinds of evidence, averaged over its models. The nearer a corner, the more "
    "that kind weighs.",
    is_reportable=False,
)
def triangle(method: MsSpca) -> Figure:
    """The models' mean accuracy at each mix of weights."""
    return models.triangle_figure(method.models)


@TRAINING.add(
    "grid_threshold",
    "Shortlist threshold",
    "Models on or to the right of the dashed line are shortlisted.",
    is_reportable=False,
)
def threshold(method: MsSpca) -> Figure:
    """How many models reach each accuracy, with the shortlist's threshold."""
    return models.threshold_figure(method.models, method.threshold)


def _can_rank(method: MsSpca, place: int) -> bool:
    return method.selections[place].n_samples >= 3


@SELECTION.add(
    "{}_selection",
    "Fit to the cohort",
    "Each dot is a model (Figure 1 of Wilhelm 2014), and the best lie at the lower right. Any colours come from the "
    "labels afterwards, and play no part in the choice.",
    _can_rank,
    "Ranking the models takes at least three samples.",
)
def selection(method: MsSpca, place: int) -> Figure:
    """Each shortlisted model's EV1dist against its Eval1, in one test cohort or fold."""
    return models.selection_figure(method.selections[place].models, method.selections[place].frozen)


@SELECTION.add(
    "{}_make_up",
    "Make-up by rank",
    "Figure 3 of Wilhelm 2014: which evidence the models rely on, and how large they are. The left end describes the "
    "first models, the right end the whole shortlist.",
    _can_rank,
    "Ranking the models takes at least three samples.",
)
def make_up(method: MsSpca, place: int) -> Figure:
    """The mean weights and size of the models up to each rank."""
    return models.make_up_figure(method.selections[place].models)


@SELECTION.add(
    "{}_auc_by_rank",
    "AUC by rank",
    "Figure 2 of Wilhelm 2014. If the ranking works, the best dots are on the left. The diamond is the paper's "
    "selected score. The AUC to report is that of the final score, on Performance.",
    lambda method, place: _can_rank(method, place) and method.selections[place].models["auc"].notna().any(),
    "An AUC needs labelled cases and controls. The choice of models does not.",
    is_reportable=False,
)
def auc_by_rank(method: MsSpca, place: int) -> Figure:
    """Each model's AUC by its rank, and that of the mean score up to that rank."""
    return models.auc_by_rank_figure(method.selections[place].models, method.selections[place].frozen)


def _has_pairings(method: MsSpca, *_: object) -> bool:
    return method.is_done(MsSpca.cohort_comparison) and bool(method.cohort_comparison.pairings)


@COHORTS.add(
    "cohorts_auc",
    "Cohort against cohort, AUCs",
    "The selected score, not the final one, with EVORA in brackets (Table 6 of Wilhelm 2014). A cell is empty where "
    "the two share their people. Training needs 5 people in each group.",
    _has_pairings,
)
def cohort_aucs(method: MsSpca) -> Figure:
    """A shaded table of the AUC for each pair of training and test cohort."""
    found = method.cohort_comparison
    return cohorts.cohort_table_figure(found.auc_table(method.study), found.names(method.study))


@COHORTS.add(
    "cohorts_panels",
    "Cohort against cohort, selection",
    "One panel for each test cohort; Model selection explains how to read them.",
    _has_pairings,
)
def cohort_panels(method: MsSpca, trainer: str = "", kind: str = next(iter(PANEL_KINDS))) -> Figure:
    """A figure of selection for each cohort that one `trainer` was tested on: by default, the first trainer."""
    found = method.cohort_comparison
    names = found.names(method.study)
    trained = names.index(trainer) if trainer else found.pairings[0].training
    row = {
        names[each.test]: partial(PANEL_KINDS[kind], each.selection)
        for each in found.pairings
        if each.training == trained
    }
    return with_subject(cohorts.panels(row), f"Trained on {names[trained]}")


@COHORTS.add(
    "cohorts_overlap",
    "Overlap of top CpGs",
    "CpGs that two cohorts' top lists share (Table 3 of Wilhelm 2014). A star marks hypergeometric p < 0.01, which "
    "treats CpGs as independent and so runs small: use it to compare cells.",
    lambda method, *_: _has_pairings(method) and len(method.cohort_comparison.overlaps),
    "This needs two cohorts that share nobody, with 5 people in each group.",
)
def cohort_overlap(method: MsSpca, direction: str = "all") -> Figure:
    """A shaded table of the top CpGs that cohorts share, in one direction."""
    table = method.cohort_comparison.overlap_table(method.study)
    return cohorts.overlap_figure(
        table[table["direction"] == direction], {str(k): v for k, v in ranking.TEST_NAMES.items()}
    )
