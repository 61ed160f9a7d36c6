"""Figures of the CpG ranking page."""

import numpy as np
import pandas as pd

from core.arrays import Floats, thinned
from core.figures import style
from core.figures.contents import captioned
from core.figures.style import Figure
from core.metrics.qvalues import SIGNIFICANT_Q
from core.msspca.contrast import Contrast
from core.msspca.cpg_tests import Test
from core.outcomes.two_groups import Groups
from core.phrases import how_many

TEST_NAMES: dict[Test, str] = {
    "t": "t-test",
    "mwu": "Mann–Whitney",
    "bartlett": "Bartlett",
    "levene": "Levene",
    "age": "Age correlation",
}


@captioned(
    lambda table, test, groups, by_chance=None: (
        f"{TEST_NAMES[test]} of {len(table):,} CpGs, {groups.case} against {groups.control}, with no covariates. "
        f"{how_many((table[f'{test}_q'] < SIGNIFICANT_Q).sum(), 'CpG', 'has', 'have')} q < {SIGNIFICANT_Q}"
        + ("" if by_chance is None else f"; permuted labels gave up to {by_chance:,}")
        + ". Crowded points are thinned."
    )
)
def volcano_figure(table: pd.DataFrame, test: Test, groups: Groups, by_chance: int | None = None) -> Figure:
    """Each CpG's p-value in one test, against its effect.

    `by_chance` is the most significant CpGs that shuffled labels gave.
    """
    contrast = f"{groups.case} − {groups.control}"
    if test == "age":
        column = "age_r"
        title = "Correlation with age"
        sides = ("rises with age", "falls with age")
    elif test in ("bartlett", "levene"):
        column = "variance_difference"
        title = f"Difference in variance ({contrast})"
        sides = (f"more variable in {groups.case}", f"less variable in {groups.case}")
    else:
        column = "difference"
        title = f"Difference in mean ({contrast})"
        sides = (f"higher in {groups.case}", f"lower in {groups.case}")
    figure = style.new_figure(title, f"−log₁₀ p ({TEST_NAMES[test]})")
    height = style.minus_log10(table[f"{test}_p"])
    width = np.abs(table[column].to_numpy())
    shown = table.assign(height=height).iloc[
        thinned(np.maximum(height / (height.max() or 1), width / (width.max() or 1)))
    ]
    hit = shown[f"{test}_q"] < SIGNIFICANT_Q
    fragile = shown["bartlett_one_sample"] & (test == "bartlett")
    for name, colour, symbol, members in (
        ("not significant", style.PALE, "circle", ~hit),
        ("rests on one sample", style.ORANGE, "x", fragile),
        (sides[0], style.PURPLE, "circle", hit & ~fragile & (shown[column] > 0)),
        (sides[1], style.GREEN, "circle", hit & ~fragile & (shown[column] <= 0)),
    ):
        if len(points := shown[members]):
            cpgs = points["cpg"]
            style.add_points(
                figure,
                points[column],
                points["height"],
                name,
                colour,
                labels=cpgs,
                ids=cpgs,
                size=6,
                symbol=symbol,
            )
    return figure


@captioned(lambda p, test_name: f"P-values ({test_name}) of {len(p):,} CpGs; {np.mean(p < 0.05):.1%} lie below 0.05.")
def p_value_figure(p: Floats, test_name: str) -> Figure:
    """A histogram of p-values, with a line at what noise would give."""
    figure = style.new_figure(f"p-value ({test_name})", "CpGs")
    counts, edges = np.histogram(p, bins=40, range=(0, 1))
    figure.add_bar(x=(edges[:-1] + edges[1:]) / 2, y=counts, marker_color=style.SKY, showlegend=False)
    style.add_guide(figure, [0, 1], [counts.mean()] * 2, "expected from noise")
    figure.update_layout(bargap=0.05)
    return figure


@captioned(
    lambda cohort, groups, row: (
        f"Methylation at {cohort.cpgs[row]} in {np.isfinite(cohort.values[row]).sum()} training samples; bars are "
        "medians."
    )
)
def cpg_by_group_figure(cohort: Contrast, groups: Groups, row: int) -> Figure:
    """The levels of the CpG at `row`, in a strip for each group."""
    figure = style.new_figure("", f"Methylation at {cohort.cpgs[row]}", height=340)
    coloured = style.coloured_groups(groups, cohort.roles)
    style.add_strips(figure, cohort.values[row], cohort.samples, coloured)
    return figure


@captioned(
    lambda cohort, groups, row: (
        f"Methylation at {cohort.cpgs[row]} by age, in the {np.isfinite(cohort.ages).sum()} training samples of "
        "known age."
    )
)
def cpg_by_age_figure(cohort: Contrast, groups: Groups, row: int) -> Figure:
    """The levels of the CpG at `row` against age, coloured by group."""
    figure = style.new_figure("Age", f"Methylation at {cohort.cpgs[row]}", height=340)
    for name, colour, members in style.coloured_groups(groups, cohort.roles):
        labels = cohort.sheet.index[members]
        style.add_points(figure, cohort.ages[members], cohort.values[row][members], name, colour, labels=labels)
    return figure


@captioned(
    lambda cohort, groups, cpgs: (
        f"The {len(cpgs)} CpGs most shared by the best-ranked models, standardised over {len(cohort.samples)} training "
        "samples."
    )
)
def cpg_heat_map(cohort: Contrast, groups: Groups, cpgs: pd.DataFrame) -> Figure:
    """Each CpG standardised over the samples, with the controls on the left."""
    order = np.argsort(cohort.outcome.values, kind="stable")
    values = cohort.values[cpgs["row"].to_numpy()][:, order]
    z = (values - np.nanmean(values, axis=1, keepdims=True)) / np.nanstd(values, axis=1, keepdims=True)
    first_genes = cpgs["gene"].str.split(";").str[0] if "gene" in cpgs else ""
    names = list((cpgs["cpg"] + " " + first_genes).str.strip())
    figure = style.new_figure("", "", height=130 + 15 * len(cpgs))
    n_controls = cohort.roles.count("control")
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
