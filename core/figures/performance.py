"""Figures of held-out performance."""

import numpy as np
import pandas as pd

from core.evaluation.indicators import Confusion
from core.evaluation.roc import BAND_POINTS, Roc
from core.figures import style
from core.figures.contents import captioned
from core.figures.style import Figure
from core.saved_models.model import Card
from core.study.samples import Groups


@captioned(
    lambda roc: (
        f"ROC curve of held-out scores{' with its 95% band' * (roc.low < roc.high)}; AUC {roc.auc:.2f}"
        + (f" (95% interval {roc.low:.2f} to {roc.high:.2f}, {roc.interval_method})" if roc.low < roc.high else "")
        + "."
    )
)
def roc_figure(roc: Roc) -> Figure:
    figure = style.new_figure("False-positive rate (1 − specificity)", "Sensitivity")
    style.add_guide(figure, [0, 1], [0, 1])
    style.add_band(figure, BAND_POINTS, roc.band[0], roc.band[1], "", style.GREEN)
    interval = f" ({roc.low:.2f}–{roc.high:.2f})" if roc.low < roc.high else ""
    style.add_line(
        figure, roc.false_positive_rate, roc.sensitivity, f"AUC {roc.auc:.2f}{interval}", style.GREEN, width=3
    )
    figure.update_xaxes(range=[-0.02, 1.02], constrain="domain", dtick=0.2)
    figure.update_yaxes(range=[-0.02, 1.02], constrain="domain", dtick=0.2, scaleanchor="x")
    figure.update_layout(showlegend=True, legend={"x": 0.5, "xanchor": "center"})
    return figure


@captioned(
    lambda scores, groups, cutoff, y_title: (
        f"Held-out scores of {scores['score'].count()} samples. Bars are medians, and the dashed line is the cutoff "
        f"of {cutoff:g}."
    )
)
def scores_figure(scores: pd.DataFrame, groups: Groups, cutoff: float, y_title: str) -> Figure:
    figure = style.new_figure("", y_title)
    is_case, is_control = ((scores["group"] == group).to_numpy() for group in ("case", "control"))
    coloured = style.coloured_groups(groups, is_case, is_control)
    style.add_strips(figure, scores["score"].to_numpy(), list(scores["sample"]), coloured)
    style.add_guide(figure, [-0.6, len(coloured) - 0.4], [cutoff] * 2, f"above this line: called {groups.case}")
    figure.update_layout(showlegend=True)
    return figure


@captioned(
    lambda confusion, groups: (
        f"Calls against truth: {confusion.true_positives + confusion.true_negatives} of "
        f"{sum(vars(confusion).values())} samples are called rightly."
    )
)
def confusion_figure(confusion: Confusion, groups: Groups) -> Figure:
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
        f"Scores of {scores['score'].count()} new samples beside the held-out scores of the training samples; bars "
        "are medians."
    )
)
def new_scores_figure(card: Card, scores: pd.DataFrame) -> Figure:
    """New samples beside the held-out training samples."""
    known = [card.validation.control_scores, card.validation.case_scores]
    values = np.concatenate([*known, scores["score"]])
    kind = np.repeat([0, 1, 2], [*map(len, known), len(scores)])
    names = ["training sample"] * int(np.sum(kind < 2)) + list(scores["sample"])
    training = style.coloured_groups(card.groups, kind == 1, kind == 0)
    groups = [*training[:-1], ("new", style.GREEN, kind == 2)]  # in place of the grey group with no label
    figure = style.new_figure("", "Score")
    style.add_strips(figure, values, names, groups)
    style.add_guide(figure, [-0.6, 2.6], [card.cutoff] * 2, "cutoff")
    return figure.update_layout(showlegend=True)
