"""The figures of published scores."""

from collections.abc import Iterator

import numpy as np

from core.figures import maps, predictions, style
from core.figures.levels import sides_of
from core.figures.style import ColouredGroups, Figure
from core.method import Method
from core.phrases import file_name_of
from core.report.catalogue import Catalogue, Scope
from core.scoring import Predictor
from core.study.study import Cohort


def _scopes(method: Method) -> Iterator[Scope]:
    for name in method.study.training.score_values:
        yield Scope(file_name_of(str(name)), str(name), (name,))


SCORES = Catalogue(_scopes, ".*")
COMPARATORS = Catalogue()


def _title(cohort: Cohort, name: str) -> str:
    score = cohort.scores[name]
    unit = ", ".join(filter(None, [score.table.unit, "" if score.is_absolute else "from the mean"]))
    return f"{name} ({unit})" if unit else name


@SCORES.add(
    "score_{}_age",
    "Against age",
    "A sample that lies far from the rest may have been swapped. Tumours and other tissues can lie anywhere.",
    lambda method, name: np.isfinite(method.study.training.ages + method.study.training.score_values[name]).sum() > 2,
)
def against_age(method: Method, name: str, colouring: "maps.Colouring | None" = None) -> Figure:
    """A score against the recorded age."""
    cohort = method.study.training
    score = cohort.scores[name]
    colouring = style.role_colours(cohort) if colouring is None else colouring
    is_exact = score.is_absolute and score.table.is_clock
    return maps.against_age_figure(cohort.score_values[name], cohort.ages, colouring, _title(cohort, name), is_exact)


@SCORES.add("score_{}_groups", "By group", "The values are not adjusted, and the test is.")
def by_group(method: Method, name: str, groups: ColouredGroups | None = None) -> Figure:
    """A score in each group."""
    cohort = method.study.training
    groups = groups or sides_of(cohort.outcome, cohort.groups)
    return maps.by_group_figure(cohort.score_values[name], groups, _title(cohort, name))


@COMPARATORS.add(
    "published_comparators",
    "Beside published scores",
    "Each score alone was calibrated on the training people, and is measured on held-out ones.",
    lambda method, number=0: (
        isinstance(method, Predictor) and method.published_comparators[number] and method.measure_of(number)
    ),
)
def comparators(method: Predictor, number: int = 0) -> Figure:
    """The model's metric in a cohort, beside that of each published score."""
    own = method.measure_of(number)
    assert own
    return predictions.methods_figure({"This model": own, **method.published_comparators[number]}, method.metric_title)
