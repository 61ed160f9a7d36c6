"""Sites and regions from Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from methylsift.studies import JudgedResults, analysis_of, results_of
from methylsift.tables import Place, Table


@dataclass(frozen=True)
class Differences(JudgedResults):
    """What `methylsift differences` writes, in memory. Its `tables` go by the stems of the files."""

    @property
    def sites(self) -> pd.DataFrame:
        """Every tested site, best first."""
        return self.tables["differences"]

    @property
    def regions(self) -> pd.DataFrame:
        """The significant regions, best first."""
        return self.tables["regions"]


def differences(
    sheet: Table,
    data: Table | None = None,
    *,
    case: object = None,
    control: str | Sequence[object] | None = None,
    phenotype: str | None = None,
    subject: str | None = None,
    adjust: str | Sequence[str] | None = None,
    types: Mapping[str, str] | None = None,
    keep_extremes: str | Sequence[str] | None = None,
    cell_line: bool | None = None,
    visit: str | None = None,
    baseline: object = None,
    event: str | None = None,
    other_time: str | None = None,
    compares: str | None = None,
    drop: Sequence[str] | None = None,
    merged: Sequence[tuple[str, str]] | None = None,
    q: float | None = None,
    min_difference: float | None = None,
    hidden_factors: bool | None = None,
    features: Place | Sequence[Place] = (),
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
) -> Differences:
    """Test every site and region, adjusting for covariates and pairs.

    Parameters
    ----------
    sheet
        A row for each sample, as a file or a table.
    data
        Levels with samples in rows, a matrix file, or a folder of files. Without it, the sheet names the files.
    case
        The label of the cases. Without it, several groups are tested all at once, and numbers as a trait.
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
    visit, baseline
        The column of visits and its first one, to test each person's change. "none" averages a person's samples.
    event
        The column of events, to test survival. `phenotype` is then the time, and `case` the label of an event unless
        that is 1, yes, true or dead. "none" tests a time as a number.
    other_time
        A second column of times, or "none". By default it is found, where the sheet is laid out as TCGA's are.
    compares
        "trait" takes a phenotype of few distinct numbers as a number.
    drop, merged
        Of several groups: a list of those to leave out, and a list of (group, the one that it joins).
    q, min_difference
        What counts as significant. Default: q below 0.05, and any difference.
    hidden_factors
        Whether to adjust for surrogate variables too.
    features
        "promoters", "tiles" or a BED file to test too, or a list of these.
    test
        Cohorts to replicate the sites in, each as (sheet, data) or as a sheet that names its files.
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
        For the permutations. Default: 0.
    settings
        Further settings, shaped like settings.toml.

    Examples
    --------
    >>> differences("samples.csv", "betas.csv", case="tumour", adjust=["age", "plate"]).sites.head()
    """
    # Here the local names are just the arguments.
    return Differences(*results_of(analysis_of("differences", **locals())))
