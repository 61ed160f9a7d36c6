"""Figures of predictions of several groups, a number or survival."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import pandas as pd

from core.figures import style
from core.figures.contents import captioned
from core.figures.style import Figure
from core.metrics.measures import Measure

MOST_SAMPLES_NAMED = 40


@captioned(lambda counts: "Each group's people by their likeliest group, with its recall. Shades are shares of a row.")
def confusion_figure(counts: pd.DataFrame) -> Figure:
    """A shaded table of the true groups (rows) against the likeliest ones."""
    shares = counts.div(counts.sum(axis=1), axis=0)
    recalls = shares.stack().to_dict()
    names = [
        f"{name} ({recalls[name, name]:.0%})" if name in counts.columns else f"{name} (not in training)"
        for name in counts.index
    ]
    figure = style.new_figure("Likeliest group", "True group (recall)", height=min(170 + 34 * max(len(counts), 6), 460))
    texts = counts.astype(str).mask(counts == 0, "").set_axis(names)
    style.add_shaded_table(figure, 100 * shares.set_axis(names), texts, (0, 100), "Share of the group (%)")
    return figure


@captioned(lambda probabilities, truth: f"Each of {len(probabilities):,} samples' probability of each group.")
def probabilities_figure(probabilities: pd.DataFrame, truth: "pd.Series[str] | None") -> Figure:
    """A heat map of groups × samples. With their true groups, the samples are sorted by those."""
    order = pd.DataFrame(
        {"best": probabilities.fillna(0).to_numpy().argmax(axis=1), "p": -probabilities.max(axis=1).to_numpy()}
    )
    order = order.assign(true="" if truth is None else truth.to_numpy()).sort_values(["true", "best", "p"])
    shown = probabilities.iloc[order.index]
    has_truth = order["true"].any()
    figure = style.new_figure(
        "Samples, by their true group" if has_truth else "Samples",
        "Probability of",
        height=190 + 26 * max(shown.shape[1], 4),
    )
    figure.add_heatmap(
        z=100 * shown.to_numpy().T,
        x=np.arange(len(shown)),
        y=np.arange(shown.shape[1]),
        text=[list(map(style.plain, shown.index))] * shown.shape[1],
        hovertemplate="%{text}: %{z:.0f}%<extra></extra>",
        colorscale=[[0, "#F3F7FB"], [1, style.INDIGO]],
        zmin=0,
        zmax=100,
        colorbar={"title": {"text": "Probability (%)", "side": "right"}},
    )
    places = pd.Series(np.arange(len(shown)), shown.index)
    ticks = places[: len(shown) if len(shown) <= MOST_SAMPLES_NAMED else 0].astype(float)
    if has_truth:
        by_group = places.groupby(order["true"].replace("", "no label").to_numpy(), sort=False)
        ticks = by_group.mean()
        for edge in by_group.max()[:-1] + 0.5:
            style.add_line(figure, [edge, edge], [-0.5, shown.shape[1] - 0.5], "", style.GREY, width=1)
    figure.update_xaxes(
        tickvals=list(ticks), ticktext=list(map(style.plain, ticks.index)), ticks="", range=[-0.5, len(shown) - 0.5]
    )
    rows = {"tickvals": list(range(shown.shape[1])), "ticktext": list(map(style.plain, shown.columns))}
    return figure.update_yaxes(**rows, ticks="", range=[shown.shape[1] - 0.5, -0.5])


@captioned(
    lambda means, are_betas: (
        "Each group's marker CpGs, with every group's mean level. They were chosen on these samples, for differing."
    )
)
def markers_figure(means: pd.DataFrame, are_betas: bool) -> Figure:
    """A heat map of markers × groups."""
    figure = style.new_figure("", "", height=170 + 15 * len(means))
    title = "Mean methylation level" if are_betas else "Mean value"
    options = {"colorscale": style.SCALE, "colorbar": {"title": {"text": title, "side": "right"}}}
    style.add_heat_map(figure, means.to_numpy(), list(means.columns), list(means.index), **options)
    return figure.update_yaxes(tickfont_size=10, dtick=1)


@captioned(
    lambda table, column: (
        f"Predicted against true {column} in {len(table):,} samples. The band has the mean width of the "
        "95% prediction intervals."
    )
)
def predicted_figure(table: pd.DataFrame, column: str) -> Figure:
    """Each sample's prediction against its true value, over the band of the prediction intervals."""
    figure = style.new_figure(f"True {column}", f"Predicted {column}")
    ends = np.array([table["true"].min(), table["true"].max()])
    margin = (table["high"] - table["score"]).mean()
    style.add_band(figure, ends, ends - margin, ends + margin, "95% prediction interval", style.PALE)
    style.add_guide(figure, ends, ends, "exact")
    size = 6 if len(table) > style.MOST_LARGE_DOTS else 8
    style.add_points(
        figure, table["true"], table["score"], "", style.INDIGO, labels=table["sample"], size=size, opacity=0.6
    )
    return figure


@captioned(lambda ratios: "Hazard ratios with 95% intervals. Those below the crude ones come from one Cox model.")
def hazard_ratios_figure(ratios: pd.DataFrame) -> Figure:
    """A forest plot. `ratios` has value, low and high, indexed by name."""
    figure = style.new_figure("Hazard ratio", "", height=130 + 36 * len(ratios))
    style.add_guide(figure, [1, 1], [-0.5, len(ratios) - 0.5])
    style.add_intervals(figure, list(ratios.index), ratios, style.INDIGO)
    return style.log_x(figure, min(ratios["low"].min(), 1), max(ratios["high"].max(), 1))


@captioned(
    lambda thirds, time: (
        f"Calibration at the time {time:g}: Kaplan-Meier survival with its 95% interval against the mean prediction, "
        "in thirds of the predictions."
    )
)
def survival_calibration_figure(thirds: pd.DataFrame, time: float) -> Figure:
    """Observed against predicted survival. `thirds` has predicted, value, low and high."""
    figure = style.new_figure(f"Predicted free of the event at {time:g} (%)", "Observed (%)")
    shares = 100 * thirds
    ends = [shares.min().min(), shares.max().max()]
    style.add_guide(figure, ends, ends, "exact")
    limits = np.column_stack([shares["low"], shares["high"], np.full(len(shares), np.nan)]).ravel()
    style.add_line(figure, np.repeat(shares["predicted"], 3), limits, "", style.INDIGO)
    style.add_points(figure, shares["predicted"], shares["value"], "", style.INDIGO, size=10, opacity=1)
    return figure


@captioned(lambda measures, title: f"Each method's {title} on the same people, with its 95% interval.")
def methods_figure(measures: Mapping[str, Measure], title: str) -> Figure:
    """Each method's metric, beside that of guessing."""
    figure = style.new_figure(title[0].upper() + title[1:], "", height=130 + 40 * len(measures))
    chance = next(iter(measures.values())).chance
    style.add_guide(figure, [chance, chance], [-0.5, len(measures) - 0.5], "guessing")
    style.add_intervals(figure, list(measures), pd.DataFrame(map(vars, measures.values())), style.INDIGO)
    return figure


@captioned(
    lambda by_cohort, title: (
        f"The {title} by number of CpGs, which were chosen inside each fold. The band is a 95% interval."
    )
)
def assay_sizes_figure(by_cohort: Sequence[tuple[str, Mapping[int, Measure]]], title: str) -> Figure:
    """Each cohort's metric against the size of the assay."""
    figure = style.new_figure("Number of CpGs", f"Held-out {title}", height=340)
    sizes = list(by_cohort[0][1])
    for (name, measures), colour in zip(by_cohort, cycle(style.PALETTE)):
        curve = pd.DataFrame(map(vars, measures.values()), list(measures))
        if not figure.data:
            style.add_band(
                figure, curve.index.to_numpy(), curve["low"].to_numpy(), curve["high"].to_numpy(), "", colour
            )
            style.add_guide(figure, sizes, curve["chance"], "guessing")
        style.add_line(figure, curve.index, curve["value"], name, colour)
        style.add_points(figure, curve.index, curve["value"], "", colour)
    return style.log_x(figure, min(sizes), max(sizes))


@captioned(lambda scores, title: f"{title} of each new sample.")
def new_values_figure(scores: pd.DataFrame, title: str) -> Figure:
    """Each new sample's score, with its prediction interval if it has one."""
    rows = scores.reindex(columns=["score", "low", "high"]).rename(columns={"score": "value"})
    figure = style.new_figure(title, "", height=130 + 22 * min(len(rows), MOST_SAMPLES_NAMED))
    style.add_intervals(figure, list(scores["sample"]), rows, style.INDIGO)
    return figure if len(rows) <= MOST_SAMPLES_NAMED else figure.update_yaxes(tickvals=[], ticktext=[])
