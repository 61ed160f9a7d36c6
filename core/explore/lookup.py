"""Finding sites by part of a gene's name, a probe in any letter case, or a position."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.annotation.genes import has_name
from core.arrays import Integers
from core.differences.locus import INTERVAL, find_interval
from core.differences.on_genome import OnGenome
from core.errors import InputError
from core.phrases import quoted
from core.study.sites import SiteIds, Sites

POSITION = re.compile(r"(\w+)\s*[:\s]\s*([\d,]{1,14})")
MARGIN = 2000
MOST_GENES_OFFERED = 30


@dataclass(frozen=True)
class Found:
    """What the user's words stand for."""

    name: str
    rows: Integers
    """Of its measured sites."""
    interval: str
    """The stretch to draw, as in chr1:1000-2000. Empty where it has no position."""


def matching_genes(method: OnGenome, text: str) -> list[str]:
    """The genes whose names hold this text: an exact match first, then those that begin with it."""
    if not (genes := method.site_genes):
        return []
    names = pd.Series(pd.concat([genes.spans["name"], genes.sites_per_gene.index.to_series()]).unique(), dtype=str)
    wanted = text.strip().casefold()
    names = names[names.str.casefold().str.contains(wanted, regex=False)]
    ranks = pd.DataFrame({"exact": ~has_name(names, wanted), "start": ~names.str.casefold().str.startswith(wanted)})
    return list(ranks.assign(name=names).sort_values(["exact", "start", "name"])["name"][:MOST_GENES_OFFERED])


def look_up(method: OnGenome, text: str) -> Found:
    """The site, stretch or best gene that the text names. Raises InputError, which says why, if there is none."""
    text = text.strip()
    sites, placement = method.measured.sites, method.placement
    if len(rows := _rows_named(sites, text)):
        places = placement.table(rows).dropna().to_numpy() if placement else ()
        return Found(str(sites.ids(rows)[0]), rows, next((_around(*each) for each in places), ""))
    if placement and (INTERVAL.fullmatch(text) or POSITION.fullmatch(text)):
        point = POSITION.fullmatch(text)
        interval = _around(point[1], int("0" + point[2].replace(",", ""))) if point else text
        chromosome, start, end = find_interval(interval, None, placement.sites)
        inside = placement.between(chromosome, start, end)
        rows = placement.rows_at(np.arange(inside.start, inside.stop))
        return Found(f"{chromosome}:{start:,}–{end:,}", rows, interval)
    if method.site_genes and (genes := matching_genes(method, text)):
        is_placed = placement and (method.site_genes.spans["name"] == genes[0]).any()
        return Found(genes[0], method.site_genes.rows_in(genes[0]), genes[0] if is_placed else "")
    if len(_rows_named(method.study.training.unmasked.sites, text)):
        raise InputError(f"{quoted(text)} is masked.", "The Data page says which sites are left out.")
    lacking = "" if method.site_genes and placement else " Genes and positions need annotation, from the Data page."
    raise InputError(
        f"Nothing in the data is called {quoted(text)}.", f"Type a gene, a probe, or one like chr1:10497.{lacking}"
    )


def _rows_named(sites: Sites, text: str) -> Integers:
    spellings = [text, text.lower(), text[:2].lower() + text[2:].upper(), re.sub(r"[,\s]", "", text)]
    rows = sites.rows_of(SiteIds(np.array(spellings)))
    return rows[rows >= 0][:1]


def _around(chromosome: str, position: int) -> str:
    return f"{chromosome}:{max(position - MARGIN, 1)}-{position + MARGIN}"
