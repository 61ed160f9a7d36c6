"""Downloaded annotation for a cohort: which suits it, and what it says about its sites."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from core.annotation.genes import GeneModels, Genes
from core.annotation.site_genes import GenesByPosition
from core.arrays import evenly_spaced
from core.errors import InputError
from core.io.annotation import read_annotation
from core.io.arrays import packages
from core.io.arrays.tables import probe_ids, probe_table
from core.io.site_lists import read_cell_table
from core.phrases import joined, listed
from core.progress import Announce, unannounced
from core.study.placement import place_sites
from core.study.published_scores import ScoreTable
from core.study.site_annotation import SiteAnnotation
from core.study.sites import is_among
from core.study.study import LoadedCohort

IDS_LOOKED_AT = 5000
LEAST_SHARE_LISTED = 0.97
CPGS_ON_ARRAY = {"HM27": 27_600, "MSA": 282_000, "MM285": 290_000, "HM450": 486_500, "EPIC": 868_000, "EPICv2": 940_000}
"""At most, and so in the order in which a matrix is tried."""
WITH_SUFFIXES = ("MSA", "MM285", "EPICv2")


@dataclass(frozen=True, eq=False)
class Downloaded:
    """The downloaded annotation that a cohort uses: its probes, a genome's genes and tables of cell types."""

    probes: pd.DataFrame | None = None
    """Of the training cohort's CpGs: see `probe_table`. With a genome, their genes too."""
    genome: GeneModels | None = None
    cell_tables: dict[str, pd.DataFrame] = field(default_factory=dict)


def _probes_of(loaded: LoadedCohort) -> "pd.Series[str]":
    """Some of them. Empty unless they are Illumina's."""
    ids = pd.Series(loaded.sites.ids(evenly_spaced(len(loaded.sites), IDS_LOOKED_AT)), dtype=str)
    return ids if ids.str.fullmatch(r"cg\d{8}").mean() > 0.5 else ids[:0]


def scanned_arrays(loaded: LoadedCohort) -> list[str]:
    """The arrays of the cohort's IDAT files that were read with our annotation, in a fixed order."""
    used = set(loaded.scan.checks["array"]) if loaded.scan else set()
    return [array for array in packages.ARRAYS if array in used]


def recognised_arrays(loaded: LoadedCohort) -> list[str]:
    """The cohort's arrays among those on this computer: the IDAT files', or else the smallest that lists its probes."""
    ids = _probes_of(loaded)
    if len(ids) and (arrays := scanned_arrays(loaded)):
        return list(filter(packages.is_here, arrays))
    possible = (name for name, most in CPGS_ON_ARRAY.items() if len(ids) and len(loaded.sites) <= most)
    for name in filter(packages.is_here, possible):
        if is_among(ids, probe_ids(name)).mean() >= LEAST_SHARE_LISTED:
            return [name]
    return []


def likely_array(loaded: LoadedCohort) -> str:
    """The array that a cohort is probably from; empty unless its probes are Illumina's.

    Before the annotation is here, it goes by the number of probes. A short list is most often of the 450K.
    """
    if _probes_of(loaded).empty:
        return ""
    if arrays := recognised_arrays(loaded):
        return arrays[0]
    had_suffixes = any("Design suffixes" in note for note in getattr(loaded.data, "notes", ()))
    sizes = {name: most for name, most in CPGS_ON_ARRAY.items() if (name in WITH_SUFFIXES) == had_suffixes}
    nearly_whole = (name for name, most in sizes.items() if 0.75 * most <= len(loaded.sites) <= most)
    large_enough = (name for name in ("HM450", "EPIC") if name in sizes and len(loaded.sites) <= sizes[name])
    return next(nearly_whole, next(large_enough, "EPICv2"))


def names_for(loaded: LoadedCohort, wanted: Sequence[str] | None) -> tuple[str, ...]:
    """The names of the downloads to use: those asked for or, by default, all here that suit the cohort's arrays."""
    if wanted is not None:
        return tuple(dict.fromkeys(map(packages.package_name, wanted)))
    arrays = recognised_arrays(loaded)
    names = [*arrays, *(name for array in arrays for name in packages.with_companions(array))]
    return tuple(filter(packages.is_here, dict.fromkeys(names)))


def _probes_on(arrays: Sequence[str]) -> pd.DataFrame:
    """The arrays' probes, each once. A CpG that is unreliable on any of them is so for the whole cohort."""
    if len(arrays) == 1:
        return probe_table(arrays[0])
    table = pd.concat([probe_table(array) for array in packages.ARRAYS if array in arrays], ignore_index=True)
    table["unreliable"] = table.groupby("cpg")["unreliable"].transform("any")
    placed_first = table.sort_values("pos", key=pd.Series.isna, kind="stable")
    return placed_first.drop_duplicates("cpg")


def gather(loaded: LoadedCohort, names: Sequence[str], announce: Announce = unannounced) -> Downloaded:
    """Read the named downloads for a cohort. Raises InputError if they do not suit it, or each other."""
    arrays, genomes = ([name for name in names if name in kind] for kind in (packages.ARRAYS, packages.GENOMES))
    if len({packages.ARRAYS[array].genome for array in arrays}) > 1 or genomes[1:]:
        raise InputError(
            f"{joined([*arrays, *genomes])} cannot be used together.",
            "Name one genome, and only arrays of its species.",
        )
    if arrays and genomes and (build := packages.ARRAYS[arrays[0]].genome) != genomes[0]:
        raise InputError(f"The positions of {arrays[0]} are in {build}, not {genomes[0]}.", f"Use {build}.")
    probes = genome = None
    if arrays:
        announce("Reading the array's annotation")
        table = _probes_on(arrays)
        ids = pd.Series(() if loaded.has_reads else loaded.sites.probes, dtype=str)
        probes = table[is_among(table["cpg"], ids)].assign(gene="")
        if len(probes) < len(loaded.sites) / 2:
            raise InputError(
                f"The annotation of {packages.ARRAYS[arrays[0]].title} lists only {len(probes):,} of the data's "
                f"{len(loaded.sites):,} sites, such as {listed(loaded.sites.ids(slice(2)))}.",
                "Choose the array that was used.",
            )
    if genomes:
        genome = read_annotation(packages.files_of(genomes[0])["genes"], announce(f"Reading the genes of {genomes[0]}"))
        if placement := place_sites(loaded.sites, probes):
            genes = GenesByPosition(genome, placement)  # it refuses a genome that shares no chromosome
            if probes is not None:
                pairs = genes.pairs(np.arange(len(loaded.sites)))
                of_cpgs = pairs["gene"].set_axis(pd.Index(loaded.sites.ids(pairs["row"].to_numpy(int)), dtype=str))
                probes = probes.drop(columns="gene").join(of_cpgs, on="cpg").fillna({"gene": ""})
    tissues = (name for name in packages.TISSUES if name in names)
    tables = {title: read_cell_table(file) for name in tissues for title, file in packages.files_of(name).items()}
    return Downloaded(None if probes is None else probes.reset_index(drop=True), genome, tables)


def combine(
    downloaded: Downloaded,
    own: Genes,
    mask_list: pd.DataFrame | None,
    cell_table: pd.DataFrame | None,
    names: Sequence[str],
    scores: tuple[ScoreTable, ...] = (),
) -> tuple[Genes, SiteAnnotation]:
    """Merge the downloaded annotation with the user's genes, mask list and cell types.

    The user's own files come first. Theirs may be of another genome build, so our genes then stay out.
    """
    probes = downloaded.probes if own.of_probes is None else own.of_probes
    if own.of_probes is not None and downloaded.probes is not None:
        lacking = [name for name in downloaded.probes.columns if name not in own.of_probes]
        probes = own.of_probes.merge(downloaded.probes[["cpg", *lacking]].drop_duplicates("cpg"), how="outer", on="cpg")
        if "chrom" not in lacking:  # a probe's chromosome is the same in any build
            ours = probes["cpg"].map(downloaded.probes.drop_duplicates("cpg").set_index("cpg")["chrom"])
            probes["chrom"] = probes["chrom"].fillna(ours)
        probes = probes.fillna(dict.fromkeys(probes.columns.intersection(["gene", "chrom", "feature", "island"]), ""))
    if own.annotation and own.of_probes is None and probes is not None:
        probes = probes.assign(gene="")
    annotation = (own.annotation and own.annotation.by_gene()) or (downloaded.genome if own.of_probes is None else None)
    tables = downloaded.cell_tables if cell_table is None else {"your own cell types": cell_table}
    return replace(own, annotation=annotation, of_probes=probes), SiteAnnotation(
        probes, mask_list, tables, "MM285" in names, scores
    )
