"""Figures of people's levels: at one site, and along a locus."""

import re
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from core.adjustment.terms import Terms
from core.arrays import Floats, Integers, evenly_spaced
from core.differences.locus import LocusLevels
from core.figures import style
from core.figures.contents import captioned, with_omission
from core.figures.genome import add_genes
from core.figures.style import ColouredGroups, Figure
from core.outcomes.outcome import Outcome
from core.outcomes.two_groups import Groups
from core.phrases import counted, how_many

MOST_POINTS_AT_LOCUS = 4000
MOST_GENES = 4
ISLAND_COLOURS = {"island": style.OLIVE, "shore": style.SKY}


@dataclass(frozen=True)
class People:
    """The individuals of a test, as figures show them."""

    names: list[str]
    groups: ColouredGroups
    """For a trait, those below and above its median. See `Outcome.sides`."""
    blocks: Integers
    """Equal, and above 0, for a pair."""
    trait: "pd.Series[float] | None"
    are_betas: bool

    @classmethod
    def of(cls, terms: Terms, names: list[str], groups: Groups, are_betas: bool) -> "People":
        """The individuals of these terms, coloured by role, by group or by the halves of a trait."""
        outcome = terms.individuals.outcome
        trait = None if outcome.names else pd.Series(outcome.values, name=outcome.column)
        return cls(names, sides_of(outcome, groups), terms.blocks, trait, are_betas)

    @property
    def level_title(self) -> str:
        """The title of an axis of their levels."""
        return level_title(self.are_betas)


def level_title(are_betas: bool) -> str:
    """The title of an axis of levels. They run from 0 to 1, as in the tables."""
    return "Methylation level" if are_betas else "Value"


def sides_of(outcome: Outcome, groups: Groups) -> ColouredGroups:
    """An outcome's rows, coloured by role, by group or by the halves of a trait."""
    if any(outcome.roles):
        return style.coloured_groups(groups, outcome.roles)
    colours = style.MANY if outcome.names else (style.SKY, style.WINE, style.PALE)
    return [(name, colour, members) for (name, members), colour in zip(outcome.sides().items(), cycle(colours))]


def site_name(site: "pd.Series[Any]") -> str:
    """A site's id, followed by the gene that it lies in, if any."""
    gene = re.split("[;/]", site["gene"])[0] if pd.notna(distance := site.get("distance")) and distance == 0 else ""
    return f"{site['site']} {gene}".strip()


@captioned(
    lambda levels, people, site: (
        f"Methylation at {site['site']} in {np.isfinite(levels).sum()} samples, with any replicates averaged"
        + (f" (p = {site['p']:.2g}, q = {site['q']:.2g})." if site["p"] > 0 else ".")
    )
)
def site_figure(levels: Floats, people: People, site: "pd.Series[Any]") -> Figure:
    """One site's levels by group, with pairs joined; or for a trait, against it."""
    title = people.level_title
    name = site_name(site)
    if people.trait is not None:
        figure = style.new_figure(f"{people.trait.name}; at {name}", title, height=340)
        style.add_points(figure, people.trait, levels, "", style.GREEN, labels=people.names, series="samples")
        return figure
    figure = style.new_figure(name, title, height=340)
    x = style.strip_places(levels, people.groups)
    pairs = [np.append(np.flatnonzero(people.blocks == block), -1) for block in range(1, people.blocks.max() + 1)]
    if pairs:
        across, up = (np.append(values, np.nan)[np.concatenate(pairs)] for values in (x, levels))
        style.add_line(figure, across, up, "one person", style.GREY, width=1, opacity=0.4)
    style.add_strips(figure, levels, people.names, people.groups)
    return figure


@captioned(
    lambda locus, people: (
        f"Methylation at {counted(len(locus.sites), 'site')} in "
        f"{locus.chromosome}:{locus.start:,}–{locus.end:,}. Dots are samples, and "
        "lines the groups' means."
        + (
            f" {how_many(locus.sites['significant'].sum(), 'site', 'is', 'are')} significant."
            if "q" in locus.sites
            else ""
        )
    )
)
def locus_levels_figure(locus: LocusLevels, people: People) -> Figure:
    """Each person's levels along a stretch, with the groups' means, the significant sites and the genes."""
    title = people.level_title
    genes = locus.genes.head(MOST_GENES)
    figure = style.new_figure(f"Position on {locus.chromosome}", title, height=330 + 18 * len(genes))
    levels = pd.DataFrame(locus.levels, locus.sites.index)
    low, high = (0.0, 1.0) if people.are_betas or levels.empty else map(float, np.nanquantile(locus.levels, [0, 1]))
    step = (high - low) / 9
    for name, colour, members in people.groups:
        own = levels.loc[:, members].stack().dropna()
        own = own.iloc[evenly_spaced(len(own), MOST_POINTS_AT_LOCUS // len(people.groups))]
        rows = own.index.get_level_values(0)
        labels = [people.names[each] for each in own.index.get_level_values(1)]
        style.add_points(
            figure,
            locus.sites["pos"][rows],
            own,
            "",
            colour,
            labels=labels,
            ids=rows,
            size=5,
            opacity=0.4,
            series=f"samples of {name}",
        )
        means = levels.loc[:, members].mean(axis=1).dropna()
        style.add_line(figure, locus.sites["pos"][means.index], means, name, colour)
    if "q" in locus.sites and len(hits := locus.sites[locus.sites["significant"]]):
        top = np.full(len(hits), high + step / 2)
        style.add_points(figure, hits["pos"], top, "significant", style.GREY, ids=hits.index, symbol="diamond", size=6)
    tracks = _add_islands(figure, locus.sites, low - step)
    rows_of_tracks = low - step * np.arange(1, len(tracks) + len(genes) + 1)
    tracks += add_genes(figure, genes, locus.exons, rows_of_tracks[len(tracks) :])
    ticks = np.linspace(low, high, 5).round(2)
    figure.update_yaxes(
        tickvals=[*rows_of_tracks[::-1], *ticks],
        ticktext=[
            *map(style.plain, tracks[::-1]),
            *(f"{tick:g}" for tick in ticks),
        ],
        range=[low - step * (len(tracks) + 0.5), high + step],
    )
    figure.update_xaxes(range=[locus.start, locus.end], tickformat=",", nticks=5)
    return with_omission(figure, len(genes), len(locus.genes), "genes here")


def _add_islands(figure: Figure, sites: pd.DataFrame, height: float) -> list[str]:
    """Mark the sites that lie in a CpG island or its shore. Returns the track's name, if there are any."""
    names = []
    for kind, colour in ISLAND_COLOURS.items():
        if len(own := sites["pos"][sites["island"].str.casefold().str.endswith(kind)]):
            style.add_points(figure, own, np.full(len(own), height), kind, colour, symbol="square", opacity=1)
            names = ["CpG islands"]
    return names
