"""An analysis of a study in memory, from the arguments that `explore`, `differences` and `detect` share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from core.annotation.genes import GeneModels, Genes
from core.errors import InputError
from core.io.arrays.bundles import is_raw
from core.io.probe_table import read_probe_genes
from core.io.site_lists import read_cell_table, read_mask_list
from core.io.source import SourceFile
from core.method import Method
from core.phrases import numbered
from core.pipelines.annotation import Downloaded, combine, gather, names_for
from core.pipelines.batch import check_test_labels
from core.pipelines.gene_files import checked_features, read_gene_files, split_features
from core.pipelines.places import files_at, source_at
from core.pipelines.plan import MethodKind
from core.pipelines.score_files import by_name, read_scores
from core.pipelines.settings_file import overridden, settings_for
from core.pipelines.site_files import packed_manifest, without_our_places
from core.pipelines.snapshot import method_class
from core.report.story import CHAPTERS, findings_of
from core.study.assembly import assemble_study
from core.study.study import LoadedCohort
from methylsift.tables import Place, Table, as_labels, load_cohort, path_of


@dataclass(frozen=True)
class AnalysisResults:
    """What the command writes, in memory."""

    summary: dict[str, Any]
    """As summary.json."""
    findings: list[str]
    """In words, with every sample that was left out and every caution."""
    tables: dict[str, pd.DataFrame] = field(repr=False)
    """By the stem of each result file."""


@dataclass(frozen=True)
class JudgedResults(AnalysisResults):
    """The results of an analysis of an outcome."""

    @property
    def verdict(self) -> str:
        """One of “signal”, “confounded”, “inconclusive”, “no signal” and “too few samples”."""
        return str(self.summary["verdict"])


def results_of(method: Method) -> tuple[dict[str, Any], list[str], dict[str, pd.DataFrame]]:
    """The fields of `AnalysisResults`, from the functions that write the command's files."""
    chapter = CHAPTERS[method.chapter]
    tables = {name: table.reset_index(drop=True) for name, table in chapter.tables(method).items()}
    return chapter.summary(method), list(filter(None, findings_of([method]))), tables


def analysis_of(
    kind: MethodKind,
    sheet: Table | None,
    data: Table | None,
    *,
    case: object = None,
    control: str | Sequence[object] | None = None,
    genes: Place | Sequence[Place] = (),
    gene_sets: Mapping[str, Sequence[str]] | None = None,
    mask_list: Place | None = None,
    cell_table: Place | None = None,
    settings: Mapping[str, Any] | None = None,
    test: Sequence[Table | tuple[Table | None, Table]] = (),
    features: Place | Sequence[Place] = (),
    scores: Place | Sequence[Place] = (),
    **options: Any,
) -> Method:
    """The method on its study. `options` are named as the settings that they override."""
    if not isinstance(test, list) and len(test):
        raise InputError("`test` must be a list of cohorts.", "Write test=[sheet], or test=[(sheet, data)].")
    pairs = [(sheet, data), *(each if isinstance(each, tuple | list) else (each, None) for each in test)]
    loaded = [load_cohort(f"Test {number}" if number else "Training", *pair) for number, pair in enumerate(pairs)]
    options["case"] = None if case is None else as_labels(case)[0]
    options["controls"] = None if control is None else as_labels(control)
    kinds, feature_files = split_features([features] if isinstance(features, str | PathLike) else features)
    options["features"] = kinds if features else None
    if options.get("baseline") is not None:
        options["baseline"] = as_labels(options["baseline"])[0]
    given = overridden(settings or {}, options, "", needs_case=kind == "detect")
    chosen = settings_for(loaded[0].sheet, given, needs_outcome=kind != "explore")
    names = names_for(loaded[0], chosen.annotation)
    downloaded = gather(loaded[0], names)
    packed = _packed_genes(loaded[0], sheet if data is None else data, names)
    own = _own_genes([genes] if isinstance(genes, str | PathLike) else genes, packed, loaded[0], kind, downloaded)
    masks = read_mask_list(_file(mask_list)) if _is_given(mask_list) else None
    cells = read_cell_table(_file(cell_table)) if _is_given(cell_table) else None
    tables = read_scores([scores] if isinstance(scores, str | PathLike) else scores, loaded[0])
    all_genes, of_sites = combine(downloaded, own, masks, cells, names, by_name(table for table, _ in tables))
    if gene_sets and not all_genes.are_known:
        raise InputError("Gene sets need the sites' genes.", "Give `genes` too.")
    study = assemble_study(loaded, chosen.design, of_sites)
    check_test_labels(study)
    sets = {name: tuple(members) for name, members in (gene_sets or {}).items()}
    spans: dict[str, pd.DataFrame] = {}
    for file in feature_files:
        spans[numbered(file.name, spans)] = checked_features(file, loaded[0], all_genes)
    method = method_class(kind, chosen.design)(
        study, replace(chosen, annotation=names), replace(all_genes, sets=sets, features=spans)
    )
    method.check_options()
    return method


def _packed_genes(training: LoadedCohort, place: Table | None, names: Sequence[str]) -> Genes:
    """The genes of a manifest that lies among IDAT files. `place` holds those files, or is a sheet that names them."""
    if not training.scan:
        return Genes()
    path = path_of(place, "The data")
    is_sheet = not (is_raw(path) or Path(path).is_dir())
    with packed_manifest(training, source_at(None, path).files if is_sheet else files_at(path), names) as manifest:
        return Genes(of_probes=without_our_places(read_probe_genes(manifest), names)) if manifest else Genes()


def _own_genes(
    places: Sequence[Place], own: Genes, training: LoadedCohort, kind: MethodKind, downloaded: Downloaded
) -> Genes:
    def known() -> Genes:
        return combine(downloaded, own, None, None, ())[0]

    def add(_: SourceFile, read: pd.DataFrame | GeneModels) -> Genes:
        nonlocal own
        own = replace(own, annotation=read) if isinstance(read, GeneModels) else replace(own, of_probes=read)
        return known()

    read_gene_files(list(map(_file, places)), training, kind, known(), add)
    return own


def _is_given(place: object) -> bool:
    """Whether the argument was given. A table or an array has no truth value."""
    return not (place is None or (isinstance(place, str) and not place))


def _file(place: object) -> SourceFile:
    return SourceFile.at(path_of(place, "A file of genes, masks or cell types"))
