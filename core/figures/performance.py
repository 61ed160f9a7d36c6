"""Figures of held-out performance."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
import pandas as pd

from core.figures import style
from core.figures.contents import captioned
from core.figures.style import Figure
from core.metrics.indicators import Confusion
from core.metrics.roc import BAND_POINTS, Roc
from core.outcomes.two_groups import Groups
from core.phrases import counted
from core.saved_models.model import Card
from core.validation.assays import Assay

FARTHEST_CUTOFF = 8
"""That of a useless score lies far from every sample, and is not drawn."""


@captioned(
    lambda roc, selected=None, remark="": (
        f"ROC curve of held-out scores with its 95% band; AUC {roc.auc:.2f} (95% interval {roc.low:.2f} to "
        f"{roc.high:.2f}, {roc.interval_method})."
        + (f" {remark}" if remark else "")
        + (f" For comparison, the selected score of Wilhelm 2014 has {selected.auc:.2f}." if selected else "")
    )
)
def roc_figure(roc: Roc, selected: Roc | None = None, remark: str = "") -> Figure:
    """A ROC curve with its band, and any curve of the paper's selected score.

    `remark` follows the AUC in the caption.
    """
    figure = style.new_figure("False-positive rate (1 − specificity)", "Sensitivity")
    style.add_guide(figure, [0, 1], [0, 1])
    style.add_band(figure, BAND_POINTS, roc.band[0], roc.band[1], "", style.CURVE)
    name = f"AUC {roc.auc:.2f} ({roc.low:.2f}–{roc.high:.2f})"
    style.add_line(figure, roc.false_positive_rate, roc.sensitivity, name, style.CURVE, width=3)
    if selected:
        name = f"Wilhelm's selected score, {selected.auc:.2f}"
        style.add_line(figure, selected.false_positive_rate, selected.sensitivity, name, style.SECOND_CURVE, width=1.5)
    figure.update_xaxes(range=[-0.02, 1.02], constrain="domain", dtick=0.2)
    figure.update_yaxes(range=[-0.02, 1.02], constrain="domain", dtick=0.2, scaleanchor="x")
    figure.update_layout(showlegend=True, legend={"x": 0.5, "xanchor": "center"})
    return figure


@captioned(
    lambda scores, groups, cutoff, y_title: (
        f"Held-out scores of {counted(scores['score'].count(), 'sample')}. Bars are medians. "
        + _cutoff_words(scores, cutoff)
    )
)
def scores_figure(scores: pd.DataFrame, groups: Groups, cutoff: float | None, y_title: str) -> Figure:
    """The scores in a strip for each group, with the cutoff if calls are made."""
    figure = style.new_figure("", y_title)
    coloured = style.coloured_groups(groups, scores["group"])
    style.add_strips(figure, scores["score"].to_numpy(), list(scores["sample"]), coloured)
    if _has_calls(scores):
        _add_cutoff(figure, len(coloured), cutoff, f"above this line: called {groups.case}")
    return figure


def _has_calls(scores: pd.DataFrame) -> bool:
    return "call" not in scores or bool(scores["call"].ne("cannot tell").any())


def _cutoff_words(scores: pd.DataFrame, cutoff: float | None) -> str:
    if not _has_calls(scores):
        return "No calls are made."
    return "Each fold had its own cutoff." if cutoff is None else f"The cutoff is {cutoff:.3g}."


def _add_cutoff(figure: Figure, n_groups: int, cutoff: float | None, name: str) -> None:
    if cutoff is not None and abs(cutoff) < FARTHEST_CUTOFF:
        style.add_guide(figure, [-0.6, n_groups - 0.4], [cutoff] * 2, name)
        figure.update_layout(showlegend=True)


@captioned(
    lambda confusion, groups: (
        f"Calls against truth: {confusion.true_positives + confusion.true_negatives} of "
        f"{sum(vars(confusion).values())} samples are called rightly."
    )
)
def confusion_figure(confusion: Confusion, groups: Groups) -> Figure:
    """The confusion matrix as a shaded table, with the truth in rows."""
    figure = style.new_figure("Called", "Truly", height=290)
    counts = [
        [confusion.true_positives, confusion.false_negatives],
        [confusion.false_positives, confusion.true_negatives],
    ]
    names = [groups.case, groups.control]
    style.add_heat_map(
        figure,
        counts,
        names,
        names,
        texttemplate="%{z}",
        textfont={"size": 20, "color": "black"},
        hoverinfo="skip",
        colorscale=style.SHADES,
        zmin=0,
        showscale=False,
        xgap=3,
        ygap=3,
    )
    return figure


@captioned(
    lambda card, scores: (
        f"Scores of {counted(scores['score'].count(), 'new sample')} beside the held-out scores of the training "
        "samples; bars are medians."
    )
)
def new_scores_figure(card: Card, scores: pd.DataFrame) -> Figure:
    """New samples beside the held-out training samples."""
    known = [card.validation.control_scores, card.validation.case_scores]
    values = np.concatenate([*known, scores["score"]])
    kind = np.repeat([0, 1, 2], [*map(len, known), len(scores)])
    names = ["training sample"] * int(np.sum(kind < 2)) + list(scores["sample"])
    training = style.coloured_groups(card.groups, np.array(["control", "case", ""])[kind])
    groups = [*training[:-1], ("new", style.GREEN, kind == 2)]  # in place of the grey group with no label
    figure = style.new_figure("", "Score")
    style.add_strips(figure, values, names, groups)
    if card.validation.beats_chance:
        _add_cutoff(figure, 3, card.cutoff, "cutoff")
    return figure


@captioned(
    lambda assays, unit, names: (
        f"AUC by number of {unit}s, which were chosen inside each fold. The band is the 95% interval of the "
        "cross-validated AUC."
    )
)
def assay_figure(assays: Sequence[Assay], unit: str, names: Sequence[str]) -> Figure:
    """The AUC against the size of the assay, with a line for each cohort in `names`."""
    figure = style.new_figure(f"Number of {unit}s", "Held-out AUC", height=340)
    for number, (name, colour) in enumerate(zip(names, cycle(style.PALETTE), strict=False)):
        measured = [vars(area) | {"size": each.size} for each in assays if (area := each.areas[number])]
        if not measured:
            continue
        curve = pd.DataFrame(measured)
        if number == 0:
            style.add_band(
                figure, curve["size"].to_numpy(), curve["low"].to_numpy(), curve["high"].to_numpy(), "", colour
            )
        style.add_line(figure, curve["size"], curve["auc"], name if names[1:] else "", colour)
        labels = [f"{counted(count, 'sample')} scored" for count in curve["scored"]]
        style.add_points(figure, curve["size"], curve["auc"], "", colour, labels=labels)
    sizes = [each.size for each in assays]
    style.add_guide(figure, [sizes[0], sizes[-1]], [0.5, 0.5])
    return figure.update_xaxes(type="log", tickvals=sizes, ticktext=list(map(str, sizes))).update_yaxes(range=[0, 1.03])
