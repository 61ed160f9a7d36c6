"""Figures that answer a reviewer: other methods, calibration, subgroups and shuffles."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.figures import style
from core.figures.contents import captioned
from core.figures.style import Figure
from core.metrics.roc import Roc
from core.phrases import counted


@captioned(
    lambda curves: (
        f"ROC curves of {len(curves)} methods on the same held-out samples; AUCs run from "
        f"{min(roc.auc for roc in curves.values()):.2f} to {max(roc.auc for roc in curves.values()):.2f}."
    )
)
def overlaid_roc_figure(curves: Mapping[str, Roc]) -> Figure:
    """Several methods' ROC curves on one plot. The first curve is the one to beat."""
    figure = style.new_figure("False-positive rate (1 − specificity)", "Sensitivity")
    style.add_guide(figure, [0, 1], [0, 1])
    for place, ((name, roc), colour) in enumerate(zip(curves.items(), cycle(style.PALETTE), strict=False)):
        line: Any = {"width": 1.5 if place else 4, "dash": "solid" if place < len(style.PALETTE) else "dot"}
        style.add_line(figure, roc.false_positive_rate, roc.sensitivity, f"{name} {roc.auc:.2f}", colour, **line)
    return figure.update_layout(height=540).update_xaxes(range=[-0.02, 1.02]).update_yaxes(range=[-0.02, 1.02])


@captioned(lambda table: f"AUC of {len(table)} methods minus that of the final score, with paired 95% intervals.")
def differences_figure(table: pd.DataFrame) -> Figure:
    """A forest plot of each method's AUC minus the final score's."""
    return _forest(list(table["method"]), table, "AUC minus that of the final score", 0)


@captioned(lambda table: f"AUC in {counted(len(table), 'subgroup')}, with 95% intervals.")
def subgroups_figure(table: pd.DataFrame) -> Figure:
    """A forest plot of the AUC in each subgroup."""
    return _forest(list(table["subgroup"]), table, "AUC", 0.5)


def _forest(names: list[str], table: pd.DataFrame, x_title: str, neutral: float) -> Figure:
    figure = style.new_figure(x_title, "", height=140 + 40 * len(table))
    style.add_guide(figure, [neutral] * 2, [-0.5, len(table) - 0.5])
    style.add_intervals(figure, names, table, style.GREEN)
    return figure


@captioned(
    lambda curve: (
        f"Observed share of cases against calibrated probability in {counted(len(curve), 'group')} of samples, with "
        "exact 95% intervals."
    )
)
def calibration_figure(curve: pd.DataFrame) -> Figure:
    """The observed share of cases against the predicted probability, with intervals."""
    figure = style.new_figure("Predicted probability", "Observed share of cases")
    style.add_guide(figure, [0, 1], [0, 1], "perfect calibration")
    ends = np.column_stack([curve["low"], curve["high"], np.full(len(curve), np.nan)]).ravel()
    style.add_line(figure, np.repeat(curve["predicted"], 3), ends, "", style.GREEN)
    style.add_points(
        figure, curve["predicted"], curve["observed"], "groups of samples, with 95% intervals", style.GREEN, size=10
    )
    return figure


@captioned(
    lambda curve, prevalence, average: (
        f"Precision against recall with {prevalence:.0%} cases; average precision {average:.2f}."
    )
)
def precision_recall_figure(curve: pd.DataFrame, prevalence: float, average: float) -> Figure:
    """The precision-recall curve, over a line at the prevalence."""
    figure = style.new_figure("Recall (sensitivity)", "Precision (positive predictive value)")
    style.add_guide(figure, [0, 1], [prevalence] * 2, "guessing")
    recall = np.append(0, curve["recall"])
    precision = np.append(curve["precision"].iloc[0], curve["precision"])
    style.add_line(figure, recall, precision, f"average precision {average:.2f}", style.GREEN, shape="vh")
    return figure.update_yaxes(range=[0, 1.02])


@captioned(
    lambda curve: (
        "Decision curve. Acting on the model beats acting on everyone or nobody at "
        f"{(curve['model'] > curve['everyone'].clip(0)).mean():.0%} of thresholds."
    )
)
def decision_figure(curve: pd.DataFrame) -> Figure:
    """The net benefit of acting on the model, on everyone and on nobody."""
    figure = style.new_figure("Probability at which one would act", "Net benefit")
    style.add_guide(figure, [0, 1], [0, 0], "act on nobody")
    style.add_line(figure, curve["threshold"], curve["everyone"], "act on everyone", style.ORANGE)
    style.add_line(figure, curve["threshold"], curve["model"], "act on the model", style.GREEN)
    return figure.update_yaxes(range=[-0.1, curve["everyone"].max() + 0.05])


@captioned(
    lambda shuffled, observed: (
        f"Nested AUC with the true labels ({observed:.2f}) and in {len(shuffled)} permutations (mean "
        f"{shuffled.mean():.2f})."
    )
)
def permutation_figure(shuffled: Floats, observed: float) -> Figure:
    """A histogram of the AUCs under permutation, with a line at the observed one."""
    figure = style.new_figure("Nested AUC", "Permutations", height=320)
    counts, edges = np.histogram(shuffled, 25, (0, 1))
    figure.add_bar(x=(edges[:-1] + edges[1:]) / 2, y=counts, marker_color=style.PALE, name="permuted labels")
    style.add_line(figure, [observed] * 2, [0, counts.max()], "true labels", style.GREEN, width=3)
    return figure
