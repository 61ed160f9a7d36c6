"""The figures of Explore."""

from typing import Any

import numpy as np
import pandas as pd

from core.arrays import evenly_spaced
from core.differences.locus import locus_levels
from core.explore.lookup import Found
from core.explore.method import Exploration
from core.figures import levels, maps, style
from core.figures.contents import with_caption, with_omission
from core.figures.heat_maps import heat_map_figure, ward_tree
from core.figures.style import ColouredGroups, Figure
from core.figures.survival import kaplan_meier_figure
from core.outcomes.survival import Survival
from core.phrases import counted, rounded
from core.report.catalogue import Catalogue
from core.sheet.column_types import is_number

MOST_ROWS = 500
MOST_CELLS = 60_000
MOST_COLUMNS = 500
MOST_GROUPS_AT_LOCUS = 12

EXPLORE = Catalogue()
LOOKED_UP = Catalogue()
"""These are drawn only for what the user looks up."""


def as_drawn(method: Exploration, values: "pd.Series[Any] | None") -> maps.Colouring:
    """A colouring for a figure. Cases and controls keep the colours that they have everywhere."""
    cohort = method.study.training
    is_of_roles = values is not None and values.name == cohort.phenotype and any(cohort.roles)
    if values is None:
        return [("all samples", style.INDIGO, np.ones(len(cohort.people), bool))]
    return style.role_colours(cohort) if is_of_roles else values


def as_groups(method: Exploration) -> ColouredGroups:
    """The samples' colouring as groups. A number gives its halves, and too many groups give one."""
    values = as_drawn(method, method.colouring)
    if isinstance(values, list):
        return values
    if is_number(values):
        middle = rounded(values.median())
        halves = {f"{values.name} ≤ {middle}": False, f"{values.name} > {middle}": True}
        named = values.dropna().gt(values.median()).map({side: name for name, side in halves.items()})
        values = named.reindex(values.index).astype(pd.CategoricalDtype(list(halves)))
    groups = maps.groups_of(values)
    return (
        groups if len(groups) <= MOST_GROUPS_AT_LOCUS else [("all samples", style.INDIGO, np.ones(len(values), bool))]
    )


@EXPLORE.add(
    "explore_map",
    "Map",
    "Each dot is a sample, and near dots have similar methylation. On a t-SNE, only nearness means anything.",
    is_main=True,
)
def sample_map(method: Exploration) -> Figure:
    """The samples on the first two components or a t-SNE, coloured as the user chose."""
    cohort = method.study.training
    first, second = (f"PC{n} ({share:.0%} of variance)" for n, share in enumerate(method.components.shares[:2], 1))
    titles = ("t-SNE 1", "t-SNE 2") if method.uses_tsne else (first, second)
    colouring = method.colouring
    subject = (
        f"{'t-SNE' if method.uses_tsne else 'the principal components'} of the "
        f"{counted(len(method.variable_sites.rows), 'most variable site')}"
    )
    subject += "" if colouring is None else f", coloured by {colouring.name}"
    figure = maps.map_figure(method.coordinates, titles, cohort.sheet.index, as_drawn(method, colouring), subject)
    return style.with_names_on_hover(figure, cohort.sheet)


@EXPLORE.add(
    "explore_heat_map",
    "Heat map",
    "A column is a sample, and a row a site. Any data give a tree, so branches alone are no clusters.",
    is_main=True,
)
def heat_map(method: Exploration) -> Figure:
    """The most variable sites, clustered, under the chosen strips."""
    sites, samples = method.variable_sites, method.study.training.samples
    shown = evenly_spaced(len(samples), MOST_COLUMNS)
    top = slice(min(MOST_ROWS, MOST_CELLS // len(shown)))
    title = levels.level_title(method.measured.are_betas)
    table = pd.DataFrame(sites.levels[top], method.measured.sites.ids(sites.rows[top]), samples).iloc[:, shown]
    strips: dict[str, maps.Colouring] = {}
    for name in method.strips:
        own = as_drawn(method, method.colourings[name])
        strips[name] = [(*each[:2], each[2][shown]) for each in own] if isinstance(own, list) else own.iloc[shown]
    trees = ward_tree(sites.filled[top]), ward_tree(method.components.scores[shown])
    caption = (
        f"The {counted(len(table), 'most variable site')}, clustered by Ward's method. The samples are clustered on "
        f"the principal components of the {len(sites.rows):,} most variable. No label was used."
    )
    return with_omission(
        with_caption(heat_map_figure(table, trees, strips, title), caption), len(shown), len(samples), "samples"
    )


@EXPLORE.add(
    "explore_silhouettes",
    "How distinct",
    "A silhouette of 1 means clusters that lie far apart, and 0 that they touch. Data with no clusters give the band.",
    lambda method: len(method.clusters.silhouettes),
)
def silhouettes(method: Exploration) -> Figure:
    """The silhouette of each number of clusters, beside the null's."""
    return maps.silhouettes_figure(method.clusters.silhouettes, method.clusters.number)


@EXPLORE.add(
    "explore_survival",
    "Survival by cluster",
    "Kaplan-Meier curves with 95% bands, not adjusted. The clusters were found without the times.",
    lambda method: isinstance(method.study.training.outcome, Survival) and method.clusters.number > 1,
    is_main=True,
)
def survival(method: Exploration) -> Figure:
    """Each cluster's survival, with each person once."""
    outcome = method.study.training.outcome
    assert isinstance(outcome, Survival)
    is_first = ~pd.Series(method.study.training.people).duplicated().to_numpy()
    numbers = range(1, method.clusters.number + 1)
    curves = outcome.curves_of({f"cluster {each}": is_first & (method.clusters.labels == each) for each in numbers})
    p = method.cluster_columns.set_index("column")["p"].get(outcome.column, 1)
    caption = f"Survival in each cluster (log-rank scores, permutation p = {p:.2g})."
    return with_caption(kaplan_meier_figure(curves, str(outcome.column)), caption)


def _people(method: Exploration) -> levels.People:
    samples = method.study.training.samples
    return levels.People(samples, as_groups(method), np.zeros(len(samples), int), None, method.measured.are_betas)


@LOOKED_UP.add(
    "explore_locus",
    "Along the genome",
    "Each dot is a sample at a site, and lines are the groups' means.",
    lambda method, found: found.interval,
)
def locus(method: Exploration, found: Found) -> Figure:
    """Every sample's levels along a stretch."""
    assert method.placement
    measured = method.measured
    known = method.placement, method.gene_models, method.islands
    shown = locus_levels(found.interval, *known, lambda rows: measured.levels(measured.everyone, rows).T)
    return levels.locus_levels_figure(shown, _people(method))


@LOOKED_UP.add("explore_level", "Each sample", "Bars are medians.", lambda method, found: len(found.rows))
def level(method: Exploration, found: Found) -> Figure:
    """Every sample's level at a site, or its mean over several."""
    values = method.mean_level(found)
    mean = f"Mean of {len(found.rows):,} sites in " if len(found.rows) > 1 else "Level at "
    return maps.by_group_figure(values, as_groups(method), f"{mean}{values.name}")
