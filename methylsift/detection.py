"""Signal detection from Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import pandas as pd

from core.detection.method import SignalDetection
from methylsift.models import SavedModel
from methylsift.studies import JudgedResults, analysis_of, results_of
from methylsift.tables import Place, Table


@dataclass(frozen=True)
class Detection(JudgedResults):
    """What `methylsift detect` writes, in memory. Its `tables` are scores, sites, dmps, fits and so on."""

    model: SavedModel | None
    """None when too few sites recur among the cases."""

    @property
    def scores(self) -> pd.DataFrame:
        """Each sample's score, from an analysis that never saw that person."""
        return self.tables["scores"]

    @property
    def sites(self) -> pd.DataFrame:
        """The sites that differ between the groups, or are somebody's DMP."""
        return self.tables["sites"]

    @property
    def dmps(self) -> pd.DataFrame:
        """Each sample's DMPs."""
        return self.tables["dmps"]


def detect(
    sheet: Table,
    data: Table | None = None,
    *,
    case: object,
    control: str | Sequence[object] | None = None,
    phenotype: str | None = None,
    subject: str | None = None,
    adjust: str | Sequence[str] | None = None,
    types: Mapping[str, str] | None = None,
    keep_extremes: str | Sequence[str] | None = None,
    cell_line: bool | None = None,
    visit: str | None = None,
    test: Sequence[Table | tuple[Table | None, Table]] = (),
    test_phenotypes: Sequence[str] | None = None,
    genes: Place | Sequence[Place] = (),
    gene_sets: Mapping[str, Sequence[str]] | None = None,
    scores: Place | Sequence[Place] = (),
    sites_chosen: str | None = None,
    clusters_made: str | None = None,
    masks: str | Sequence[str] | None = None,
    mask_list: Place | None = None,
    cell_table: Place | None = None,
    annotation: str | Sequence[str] | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Detection:
    """Find DMPs, say whether the groups differ, and score each person (Sanchez et al. 2019).

    Parameters
    ----------
    sheet
        A row for each sample, as a file or a table.
    data
        Levels with samples in rows, a matrix file, or a folder of files. Without it, the sheet names the files.
    case
        The label of the cases.
    control
        With over two groups, the label or labels of the controls.
    phenotype, subject
        Columns of the sheet, or "none". Found by name when left out.
    adjust
        The covariates, or "none". By default age, sex, smoking, batches and cell fractions.
    types
        By column, "number", "category" or "free text", in place of what its contents suggest.
    keep_extremes
        The columns whose extreme values are true. Otherwise those are named, and count as missing.
    cell_line
        Whether samples with one genotype are separate cultures. Needed where most samples share a few genotypes.
    visit
        "none" averages a person's samples, though a column tells them apart.
    test
        Test cohorts, in a list. Each is a sheet, or a pair of a sheet (or None) and its data.
    test_phenotypes
        For each test cohort, the column of its labels or "none", if it is not named as in training.
    genes
        A GTF, GFF3 or BED file, a probe table, or a list of both.
    gene_sets
        The genes of each set, for enrichment.
    scores
        Published scores by name, "all", or files of weights.
    sites_chosen
        "here" if the CpGs were picked on these samples, or "elsewhere". Needed for CpGs that look picked.
    clusters_made
        "here" if the phenotype was made by clustering these data, or "elsewhere". Needed if it is named like that.
    masks
        Any of "unreliable", "xy" and "snp", or "none". By default all, as far as they are known.
    mask_list, cell_table
        Files of your own sites to leave out, and of the betas of pure cell types.
    annotation
        Names as for `methylsift get`, or "none". By default, what is on this computer and suits the array.
    seed
        For folds and resampling. Default: 0.
    settings
        Further settings, shaped like settings.toml.

    Examples
    --------
    >>> detect("study/samples.csv", case="tumour").verdict
    'signal'
    """
    # Here the local names are just the arguments.
    method = cast(SignalDetection, analysis_of("detect", **locals()))
    return Detection(*results_of(method), SavedModel(method.model) if method.model else None)
