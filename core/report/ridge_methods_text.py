"""The methods of a predictor of several groups, a number or survival, for a manuscript."""

from core.metrics.people import CROSS_VALIDATED_VARIANCE
from core.phrases import counted, joined
from core.prediction.comparators import FOREST_CPGS, TREES
from core.prediction.learning import INNER_FOLDS
from core.prediction.method import OUTER_FOLDS, RidgePrediction
from core.prediction.ridge import PENALTIES, SIZES
from core.preprocessing.preparation import MOST_MISSING, Z_LIMIT
from core.report.methods_text import Paragraphs, adjustment, paragraph, preparation


def of_ridge(method: RidgePrediction) -> Paragraphs:
    """The paragraphs on the data, the model and its validation, by heading."""
    n_tests = len(method.study.tests)
    n_cpgs = len(method.learned.preparation.kept)
    sizes = joined([*(f"{size:,}" for size in SIZES if size < n_cpgs), "all"])
    model = paragraph(
        f"CpGs that were constant or missing in over {MOST_MISSING:.0%} of training samples were dropped, which left "
        f"{n_cpgs:,}. Other gaps were filled with the training mean, and each CpG was scaled by its median and median "
        f"absolute deviation, within ±{Z_LIMIT:g}.",
        f"As in supervised principal components (Bair and Tibshirani 2004), CpGs were ranked by their correlation with "
        f"{method.task.response_title}. Ridge regressions on {sizes} of the CpGs, each with {len(PENALTIES)} "
        f"penalties, were compared in {INNER_FOLDS} inner folds.",
        method.task.method_note,
        not method.verdict.is_signal and "No calls were made, as the model was not shown to work.",
    )
    validation = paragraph(
        f"Performance in the training cohort was estimated by nested cross-validation ({OUTER_FOLDS} outer folds), "
        "with each person's samples kept together and every step redone in each fold.",
        n_tests and f"The finished model was applied unchanged to {counted(n_tests, 'independent test cohort')}.",
        f"We give the {method.task.metric_title} with its 95% interval. The predictions' association with the outcome "
        "was tested by their one-sided partial correlation, counting people. For cross-validation, the variances of "
        f"both were multiplied by {CROSS_VALIDATED_VARIANCE}.",
        adjustment(method, "That test"),
        "The first principal component alone was run on the same folds, as a comparator.",
        "random_forest" in method.comparators[0]
        and f"So was a random forest of {TREES} trees on up to {FOREST_CPGS:,} leading CpGs.",
        "covariates" in method.comparators[0]
        and "So was a ridge regression on the covariates, with and without the score.",
        "Small assays took each fold's leading CpGs.",
    )
    return preparation(method) | {"Prediction model": model, "Validation of the prediction model": validation}
