"""Figures for comparators, calibration, cohorts and saved models."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from plotly.subplots import make_subplots

from core.arrays import Floats
from core.data.arrays.cohort import Cohort
from core.data.samples import Groups
from core.evaluation.roc import Roc
from core.figures import style
from core.figures.contents import caption_of, captioned
from core.figures.style import Figure
from core.scoring.model import Card

PANEL_COLUMNS = 3


@captioned(
    lambda curves: (
        f"ROC curves of {len(curves)} methods on the same held-out samples; AUCs run from "
        f"{min(roc.auc for roc in curves.values()):.2f} to {max(roc.auc for roc in curves.values()):.2f}."
    )
)
def overlaid_roc_figure(curves: Mapping[str, Roc]) -> Figure:
    """The first curve is the one to beat."""
    figure = style.new_figure("False-positive rate (1 − specificity)", "Sensitivity")
    style.add_guide(figure, [0, 1], [0, 1])
    for place, ((name, roc), colour) in enumerate(
        zip(curves.items(), (*style.PALETTE[:-1], style.GREY, style.PALE), strict=False)
    ):
        style.add_line(
            figure, roc.false_positive_rate, roc.sensitivity, f"{name} {roc.auc:.2f}", colour, width=1.5 if place else 4
        )
    legend = {"orientation": "v", "x": 1, "xanchor": "right", "y": 0.02, "yanchor": "bottom"}
    return figure.update_layout(legend=legend).update_xaxes(range=[-0.02, 1.02]).update_yaxes(range=[-0.02, 1.02])


@captioned(lambda table: f"AUC of {len(table)} methods minus that of MS-SPCA, with paired 95% intervals.")
def differences_figure(table: pd.DataFrame) -> Figure:
    return _forest(list(table["method"]), table, "AUC minus that of MS-SPCA", 0)


@captioned(lambda table: f"AUC in {len(table)} subgroups, with 95% intervals.")
def subgroups_figure(table: pd.DataFrame) -> Figure:
    return _forest(list(table["subgroup"]), table, "AUC", 0.5)


def _forest(names: list[str], table: pd.DataFrame, x_title: str, neutral: float) -> Figure:
    figure = style.new_figure(x_title, "", height=140 + 40 * len(table))
    style.add_guide(figure, [neutral] * 2, [-0.5, len(table) - 0.5])
    style.add_intervals(figure, names, table, style.GREEN)
    return figure


@captioned(
    lambda curve: (
        f"Observed share of cases against calibrated probability in {len(curve)} groups of samples, with exact 95% "
        "intervals."
    )
)
def calibration_figure(curve: pd.DataFrame) -> Figure:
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
    figure = style.new_figure("Recall (sensitivity)", "Precision (positive predictive value)")
    style.add_guide(figure, [0, 1], [prevalence] * 2, "guessing")
    recall, precision = np.append(0, curve["recall"]), np.append(curve["precision"].iloc[0], curve["precision"])
    style.add_line(figure, recall, precision, f"average precision {average:.2f}", style.GREEN, shape="vh")
    return figure.update_yaxes(range=[0, 1.02])


@captioned(
    lambda curve: (
        "Decision curve. Acting on the model beats acting on everyone or nobody at "
        f"{(curve['model'] > curve['everyone'].clip(0)).mean():.0%} of thresholds."
    )
)
def decision_figure(curve: pd.DataFrame) -> Figure:
    figure = style.new_figure("Probability at which one would act", "Net benefit")
    style.add_guide(figure, [0, 1], [0, 0], "act on nobody")
    style.add_line(figure, curve["threshold"], curve["everyone"], "act on everyone", style.ORANGE)
    style.add_line(figure, curve["threshold"], curve["model"], "act on the model", style.GREEN)
    return figure.update_yaxes(range=[-0.1, curve["everyone"].max() + 0.05])


@captioned(
    lambda shuffled, observed: (
        f"Nested AUC with the true labels ({observed:.2f}) and in {len(shuffled)} shuffles (mean "
        f"{shuffled.mean():.2f})."
    )
)
def permutation_figure(shuffled: Floats, observed: float) -> Figure:
    figure = style.new_figure("Nested AUC", "Shuffles", height=320)
    counts, edges = np.histogram(shuffled, 25, (0, 1))
    figure.add_bar(x=(edges[:-1] + edges[1:]) / 2, y=counts, marker_color=style.PALE, name="shuffled labels")
    style.add_line(figure, [observed] * 2, [0, counts.max()], "true labels", style.GREEN, width=3)
    return figure


@captioned(
    lambda table, names: (
        f"AUC of MS-SPCA / EVORA in {len(table)} pairings of training and test cohorts that share nobody."
    )
)
def cohort_table_figure(table: pd.DataFrame, names: Sequence[str]) -> Figure:
    """Table 6 of Wilhelm 2014."""
    texts = table.assign(text=[f"{row.auc:.2f} / {row.evora_auc:.2f}" for row in table.itertuples()])
    rows, columns = ([name for name in names if name in set(table[side])] for side in ("training", "test"))
    areas, labels = (
        texts.pivot(index="training", columns="test", values=name).reindex(index=rows, columns=columns)
        for name in ("auc", "text")
    )
    figure = style.new_figure("Tested on", "Trained on", height=190 + 46 * len(rows))
    style.add_shaded_table(figure, areas, labels.fillna(""), (0.5, 1), "AUC of MS-SPCA")
    return figure


@captioned(
    lambda overlaps, test_names: (
        f"CpGs shared among the top {overlaps['top'].max()} of two cohorts. A star marks hypergeometric p < 0.01."
    )
)
def overlap_figure(overlaps: pd.DataFrame, test_names: Mapping[str, str]) -> Figure:
    """Table 3 of Wilhelm 2014, for one direction."""
    named = overlaps.assign(
        pair=overlaps["first"] + " and " + overlaps["second"], test=overlaps["test"].map(test_names)
    )
    return counts_with_p_figure(named, "pair", "test", "shared")


@captioned(
    lambda table, *_: (
        f"Overlaps, shaded by p-value; a star marks the {(table['p'] < 0.01).sum()} of {len(table)} with p < 0.01."
    )
)
def counts_with_p_figure(table: pd.DataFrame, rows: str, columns: str, counts: str) -> Figure:
    """Counts, shaded by their p-values; a star marks p < 0.01."""
    texts = table.assign(
        text=table[counts].astype(str) + np.where(table["p"] < 0.01, "*", ""), shade=style.minus_log10(table["p"])
    )
    order = {"index": table[rows].unique(), "columns": table[columns].unique()}
    shades, labels = (
        texts.pivot(index=rows, columns=columns, values=name).reindex(**order) for name in ("shade", "text")
    )
    figure = style.new_figure("", "", height=150 + 40 * len(shades))
    style.add_shaded_table(figure, shades, labels.fillna(""), (0, 10), "−log₁₀ p")
    return figure


@captioned(lambda figures: " ".join(f"{name}: {caption_of(draw())}" for name, draw in figures.items()))
def panels(figures: Mapping[str, Callable[[], Figure]]) -> Figure:
    """Figures of one kind side by side, with one legend."""
    drawn = [draw() for draw in figures.values()]
    n_columns = min(len(drawn), PANEL_COLUMNS)
    n_rows, first = -(-len(drawn) // n_columns), drawn[0].layout
    grid = make_subplots(
        n_rows,
        n_columns,
        subplot_titles=list(map(style.plain, figures)),
        x_title=first.xaxis.title.text,
        y_title=first.yaxis.title.text,
    )
    seen = set()
    for place, figure in enumerate(drawn):
        where = {"row": place // n_columns + 1, "col": place % n_columns + 1}
        for trace in figure.data:
            grid.add_trace(
                trace.update(legendgroup=trace.name, showlegend=bool(trace.name) and trace.name not in seen), **where
            )
            seen.add(trace.name)
        grid.update_xaxes(figure.layout.xaxis.update(title=None), **where).update_yaxes(
            figure.layout.yaxis.update(title=None), **where
        )
    return grid.update_annotations(font_size=13).update_layout(
        template=style.TEMPLATE,
        meta={"has_panels": True},
        height=90 + 300 * n_rows,
        margin={"l": 80, "r": 10, "t": 36, "b": 70},
    )


@captioned(
    lambda cohort, groups, cpgs: (
        f"The {len(cpgs)} CpGs most shared by the chosen models, standardised over {len(cohort.samples)} training "
        "samples."
    )
)
def cpg_heat_map(cohort: Cohort, groups: Groups, cpgs: pd.DataFrame) -> Figure:
    """Each CpG standardised over the samples, with the controls on the left."""
    order = np.argsort(cohort.is_case, kind="stable")
    values = cohort.values[cpgs["row"].to_numpy()][:, order]
    z = (values - np.nanmean(values, axis=1, keepdims=True)) / np.nanstd(values, axis=1, keepdims=True)
    names = list((cpgs["cpg"] + " " + cpgs.get("gene", "")).str.strip())
    figure, n_controls = style.new_figure("", "", height=130 + 15 * len(cpgs)), int(cohort.is_control.sum())
    figure.add_heatmap(
        z=z,
        y=list(map(style.plain, names)),
        text=[[style.plain(cohort.samples[index]) for index in order]] * len(z),
        hovertemplate="%{y} in %{text}: %{z:.1f}<extra></extra>",
        colorscale="PRGn_r",
        zmin=-3,
        zmax=3,
        colorbar={"title": {"text": "SDs from the CpG's mean", "side": "right"}},
    )
    ticks = {
        "tickvals": [n_controls / 2, (n_controls + len(order)) / 2],
        "ticktext": [style.plain(groups.control), style.plain(groups.case)],
    }
    figure.update_xaxes(**ticks, ticks="", minor={"tickvals": [n_controls - 0.5], "ticks": "outside", "ticklen": 18})
    return figure.update_yaxes(type="category", autorange="reversed", ticks="", dtick=1, tickfont_size=10)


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
    groups = [
        (card.groups.control, style.CONTROL, kind == 0),
        (card.groups.case, style.CASE, kind == 1),
        ("new", style.GREEN, kind == 2),
    ]
    figure = style.new_figure("", "Score")
    style.add_strips(figure, values, names, groups)
    style.add_guide(figure, [-0.6, 2.6], [card.cutoff] * 2, "cutoff")
    return figure.update_layout(showlegend=True)
