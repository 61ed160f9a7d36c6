"""Figures of people's levels: at one site, at the best sites, and along a locus."""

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
from core.outcomes.two_groups import Groups
from core.phrases import counted, how_many

MOST_LEVELS_NAMED = 4
MOST_PEOPLE_NAMED = 40
MOST_POINTS_AT_LOCUS = 4000
MOST_GENES = 4
GREYS = [[0, "#F0F0F0"], [1, "#202020"]]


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
        if any(outcome.roles):
            return cls(names, style.coloured_groups(groups, outcome.roles), terms.blocks, None, are_betas)
        colours = style.PALETTE if outcome.names else (style.SKY, style.WINE, style.PALE)
        coloured = [(name, colour, members) for (name, members), colour in zip(outcome.sides().items(), cycle(colours))]
        trait = None if outcome.names else pd.Series(outcome.values, name=outcome.column)
        return cls(names, coloured, terms.blocks, trait, are_betas)

    @property
    def unit(self) -> tuple[int, str]:
        """The factor by which levels are multiplied for display, and the title of their axis."""
        return (100, "Methylation (%)") if self.are_betas else (1, "Value")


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
    scale, title = people.unit
    name = site_name(site)
    if people.trait is not None:
        figure = style.new_figure(f"{people.trait.name}; at {name}", title, height=340)
        style.add_points(figure, people.trait, scale * levels, "", style.GREEN, labels=people.names)
        return figure
    figure = style.new_figure(name, title, height=340)
    x = style.strip_places(scale * levels, people.groups)
    pairs = [np.append(np.flatnonzero(people.blocks == block), -1) for block in range(1, people.blocks.max() + 1)]
    if pairs:
        across, up = (np.append(values, np.nan)[np.concatenate(pairs)] for values in (x, scale * levels))
        style.add_line(figure, across, up, "one person", style.GREY, width=1, opacity=0.4)
    style.add_strips(figure, scale * levels, people.names, people.groups)
    return figure


@captioned(
    lambda levels, sites, people, *_: (
        f"The {len(sites)} best sites in {len(people.names)} samples, both clustered by average "
        "linkage. The sites were chosen for differing, so the clusters are no validation."
    )
)
def heat_map_figure(
    levels: Floats, sites: pd.DataFrame, people: People, orders: tuple[Integers, Integers], bars: pd.DataFrame
) -> Figure:
    """A heat map of sites × people in the given orders, under bars for the groups and covariates.

    `bars` has a column of numbers or of labels for each covariate to show.
    """
    rows, columns = orders
    scale, title = people.unit
    names = [site_name(site) for _, site in sites.iloc[rows].iterrows()]
    shown = [style.plain(people.names[column]) for column in columns]
    figure = style.new_figure("", "", height=190 + 15 * (len(rows) + bars.shape[1]))
    x = np.arange(len(columns))
    figure.add_heatmap(
        z=scale * levels[np.ix_(rows, columns)],
        x=x,
        y=np.arange(len(rows)),
        text=[shown] * len(rows),
        hovertemplate="%{text}: %{z:.3g}<extra></extra>",
        colorscale=style.SCALE,
        colorbar={"title": {"text": title, "side": "right"}},
    )
    colours = cycle(style.PALETTE[::-1])
    strips: list[ColouredGroups | Floats] = [people.groups]
    for name, cells in bars.items():
        if pd.api.types.is_numeric_dtype(cells):
            strips.append(cells.to_numpy(float))
        else:
            labels = sorted(set(cells))
            named = (f"{name}: {label}" if len(labels) <= MOST_LEVELS_NAMED else "" for label in labels)
            strips.append(
                [(text, next(colours), (cells == label).to_numpy()) for text, label in zip(named, labels, strict=True)]
            )
    places = -1.5 - np.arange(len(strips))
    for place, strip in zip(places, strips, strict=True):
        _add_bar(figure, place, strip, columns)
    # A heat map's cells cannot be clicked, so each row has a dot.
    edge = -0.5 - len(columns) / 60
    style.add_points(
        figure,
        np.full(len(rows), edge),
        np.arange(len(rows)),
        "",
        style.GREY,
        labels=names,
        ids=sites.index[rows],
        size=6,
    )
    figure.data[-1].meta = style.SCREEN_ONLY
    ticks = ["group" if people.trait is None else str(people.trait.name), *bars.columns, *names]
    figure.update_yaxes(
        tickvals=[*places[::-1], *range(len(rows))],
        ticktext=list(map(style.plain, [*ticks[: len(places)][::-1], *names])),
        range=[len(rows) - 0.5, places[-1] - 0.5],
        ticks="",
        showline=False,
        tickfont_size=10,
    )
    named_columns = len(columns) if len(columns) <= MOST_PEOPLE_NAMED else 0
    return figure.update_xaxes(
        tickvals=x[:named_columns],
        ticktext=shown[:named_columns],
        ticks="",
        showline=False,
        range=[2 * edge + 0.5, len(x) - 0.5],
    )


def _add_bar(figure: Figure, place: float, strip: ColouredGroups | Floats, columns: Integers) -> None:
    scale: list[list[Any]] = GREYS
    if isinstance(strip, list):
        for name, colour, _ in strip:
            if name:
                style.add_points(figure, [np.nan], [np.nan], name, colour, symbol="square", opacity=1)
        scale = [[(number + edge) / len(strip), each[1]] for number, each in enumerate(strip) for edge in (0, 1)]
        values = (np.argmax([members for _, _, members in strip], axis=0) + 0.5) / len(strip)
    else:
        values = (strip - strip.min()) / (np.ptp(strip) or 1)
    figure.add_heatmap(
        z=[values[columns]],
        x=np.arange(len(columns)),
        y=[place],
        colorscale=scale,
        zmin=0,
        zmax=1,
        showscale=False,
        hoverinfo="skip",
    )


@captioned(
    lambda locus, people: (
        f"Methylation at {counted(len(locus.sites), 'site')} in "
        f"{locus.chromosome}:{locus.start:,}–{locus.end:,}. Dots are samples, and "
        f"lines the groups' means. {how_many(locus.sites['significant'].sum(), 'site', 'is', 'are')} significant."
    )
)
def locus_levels_figure(locus: LocusLevels, people: People) -> Figure:
    """Each person's levels along a stretch, with the groups' means, the significant sites and the genes."""
    scale, title = people.unit
    genes = locus.genes.head(MOST_GENES)
    figure = style.new_figure(f"Position on {locus.chromosome}", title, height=340 + 30 * len(genes))
    levels = pd.DataFrame(scale * locus.levels, locus.sites.index)
    low, high = (0.0, 100.0) if people.are_betas or levels.empty else map(float, np.nanquantile(locus.levels, [0, 1]))
    step = (high - low) / 9
    for name, colour, members in people.groups:
        own = levels.loc[:, members].stack().dropna()
        own = own.iloc[evenly_spaced(len(own), MOST_POINTS_AT_LOCUS // len(people.groups))]
        rows = own.index.get_level_values(0)
        labels = [people.names[each] for each in own.index.get_level_values(1)]
        style.add_points(
            figure, locus.sites["pos"][rows], own, "", colour, labels=labels, ids=rows, size=5, opacity=0.4
        )
        means = levels.loc[:, members].mean(axis=1).dropna()
        style.add_line(figure, locus.sites["pos"][means.index], means, name, colour)
    if len(hits := locus.sites[locus.sites["significant"]]):
        top = np.full(len(hits), high + step / 2)
        style.add_points(figure, hits["pos"], top, "significant", style.GREY, ids=hits.index, symbol="diamond", size=6)
    rows_of_genes = low - step * np.arange(1, len(genes) + 1)
    ticks = np.linspace(low, high, 5).round(0 if people.are_betas else 2)
    figure.update_yaxes(
        tickvals=[*rows_of_genes[::-1], *ticks],
        ticktext=[
            *map(style.plain, add_genes(figure, genes, locus.exons, rows_of_genes)[::-1]),
            *(f"{tick:g}" for tick in ticks),
        ],
        range=[low - step * (len(genes) + 0.5), high + step],
    )
    figure.update_xaxes(range=[locus.start, locus.end], tickformat=",", nticks=5)
    return with_omission(figure, len(genes), len(locus.genes), "genes here")
