"""Figures of the tests beside the main one: contrasts, gains and losses by class, and replication."""

import numpy as np
import pandas as pd

from core.arrays import thinned
from core.figures import style
from core.figures.contents import captioned
from core.figures.style import Figure
from core.outcomes.outcome import Wording


@captioned(lambda counts, significance: f"The number of sites with {significance} in each contrast.")
def contrasts_figure(counts: pd.DataFrame, significance: str) -> Figure:
    """Each contrast's significant sites, by their direction where they have one."""
    figure = style.new_figure("", "Significant sites")
    undirected = counts["significant"] - counts["sites_up"] - counts["sites_down"]
    style.add_bars(figure, list(counts["contrast"]), counts["sites_up"], "higher", style.PURPLE)
    style.add_bars(figure, list(counts["contrast"]), counts["sites_down"], "lower", style.GREEN)
    if undirected.any():
        style.add_bars(figure, list(counts["contrast"]), undirected, "differs", style.GREY)
    return figure


@captioned(
    lambda classes, wording: (
        "The share of each class's tested sites that is significant, by direction. Of all "
        f"{classes['tested'].iloc[0]:,} tested sites, {classes['sites_up'].iloc[0]:,} go up and "
        f"{classes['sites_down'].iloc[0]:,} down."
    )
)
def gains_and_losses_figure(classes: pd.DataFrame, wording: Wording) -> Figure:
    """For each class of site, the shares of its tested sites that go up and down."""
    figure = style.new_figure("", "Significant (% of the sites tested)")
    names = [f"{name} ({tested:,})" for name, tested in classes[["class", "tested"]].to_numpy()]
    style.add_bars(figure, names, 100 * classes["sites_up"] / classes["tested"], wording.up, style.PURPLE)
    style.add_bars(figure, names, 100 * classes["sites_down"] / classes["tested"], wording.down, style.GREEN)
    return figure


@captioned(
    lambda sites, cohorts, size: (
        f"Each significant site's {size} in two cohorts. {sites['replicates'].sum():,} of {len(sites):,} replicate."
    )
)
def replication_figure(sites: pd.DataFrame, cohorts: tuple[str, str], size: str) -> Figure:
    """The significant sites' differences in a test cohort against those in the training cohort."""
    across, up = (f"{size.capitalize()} in {name}" for name in cohorts)
    figure = style.new_figure(across, up)
    ends = np.array([min(sites[["training", "test"]].min().min(), 0), max(sites[["training", "test"]].max().max(), 0)])
    style.add_guide(figure, ends, ends, "equal")
    style.add_line(figure, [*ends, np.nan, 0, 0], [0, 0, np.nan, *ends], "", style.PALE, width=1)
    shown = sites.iloc[thinned(sites["training"].abs().to_numpy())]
    for name, colour, members in (
        ("opposite way", style.ORANGE, ~shown["agrees"]),
        ("same way", style.PALE, shown["agrees"] & ~shown["replicates"]),
        ("replicates", style.INDIGO, shown["replicates"]),
    ):
        if len(own := shown[members]):
            style.add_points(
                figure, own["training"], own["test"], name, colour, labels=own["site"], ids=own.index, size=6
            )
    return figure


@captioned(lambda cohorts, site, axis: f"Forest plot of {site}: each cohort's estimate, with its 95% interval.")
def forest_figure(cohorts: pd.DataFrame, site: str, axis: str) -> Figure:
    """One site's difference in each cohort. `cohorts` has difference, low, high and p, indexed by name."""
    figure = style.new_figure(f"{axis}; at {site}", "", height=130 + 40 * len(cohorts))
    style.add_guide(figure, [0, 0], [-0.5, len(cohorts) - 0.5])
    names = [f"{name} (p = {p:.2g})" for name, p in cohorts["p"].items()]
    style.add_intervals(figure, names, cohorts.rename(columns={"difference": "value"}), style.INDIGO)
    return figure
