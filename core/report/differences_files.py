"""The result files of sites, regions and genes."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats, Integers
from core.differences.method import DifferentialMethylation
from core.differences.site_testing import SiteTesting
from core.report import verdict_notes
from core.report.participants import SAMPLE_FILES, sample_tables
from core.report.tracks import bed_bytes
from core.saved_models.coefficients import coefficient_table
from core.saved_models.model import Model
from core.study.study import cohort_id

FILE_NAMES = (
    "differences.csv",
    "differences.parquet",
    "regions.csv",
    "regions.bed",
    "contrasts.csv",
    "gains_and_losses.csv",
    *SAMPLE_FILES,
)


def result_tables(method: DifferentialMethylation) -> dict[str, pd.DataFrame]:
    """The tables of Differences, by the stem of each file."""
    found = {"differences": whole_site_table(method), "regions": method.region_table}
    if method.contrasts:
        found["contrasts"] = method.contrast_table(method.contrasts.sites)
    if len(method.features):
        found["features"] = method.feature_table
    if method.site_classes is not None:
        found["gains_and_losses"] = method.site_classes
    if method.site_genes:
        found["genes"] = method.gene_table
    return found | enrichment_tables(method) | sample_tables(method)


def whole_site_table(method: DifferentialMethylation) -> pd.DataFrame:
    """The table of differences.csv: every site, with its tests without hidden factors and in other cohorts."""
    table = method.site_table()
    if method.without_hidden:
        table["p_without_hidden_factors"] = method.without_hidden.p[table.index]
    return table.assign(**replication_columns(method, table.index.to_numpy()))


def replication_columns(method: DifferentialMethylation, rows: Integers) -> dict[str, Floats]:
    """By name, each test cohort's difference and p-value at these rows, and the pooled ones."""
    found: dict[str, Floats] = {}
    for number, tests in enumerate(method.replication, 1):
        found |= {f"{cohort_id(number)}_{name}": getattr(tests, name)[rows] for name in ("difference", "p")}
    if found:
        found |= {
            f"pooled_{name}": own.to_numpy() for name, own in method.pooled(rows).filter(["difference", "p"]).items()
        }
    return found


def enrichment_tables(method: SiteTesting) -> dict[str, pd.DataFrame]:
    """The table of enrichment.csv under its stem; nothing without genes and gene sets."""
    if not (method.site_genes and method.genes.sets):
        return {}
    tables = [method.enrichment(genes).assign(genes_from=name) for name, genes in method.gene_lists.items()]
    return {"enrichment": pd.concat(tables, ignore_index=True)}


def assay_sites(method: DifferentialMethylation, model: Model) -> pd.DataFrame:
    """A model's coefficients, with what it takes to design the assay: each site's place, gene and levels."""
    table = coefficient_table(model)
    rows = method.measured.sites.rows_of_column(table["site"])
    known = method.site_table(rows[rows >= 0]).set_axis(table.index[rows >= 0])
    return table.join(known.filter(["chrom", "pos", "gene", "feature", "distance", "case_mean", "control_mean"]))


def genome_files(method: SiteTesting) -> dict[str, bytes]:
    """The significant regions as a BED file, under its name."""
    return {"regions.bed": bed_bytes(method.regions.table, "region")}


def summary(method: DifferentialMethylation) -> dict[str, object]:
    """The contents of summary.json for Differences."""
    found: dict[str, Any] = sites_summary(method) | method.study.training.outcome.summary()
    found["thresholds"] = asdict(method.thresholds)
    if method.wants_hidden_factors:
        found["hidden_factors"] = {"number": method.hidden_factors.shape[1]}
    if without := method.without_hidden:
        found["hidden_factors"] |= {
            "verdict_without": without.verdict.call,
            "significant_without": without.summary.n_significant,
            "lambda_without": without.summary.inflation,
        }
    if method.contrasts:
        found["contrasts"] = method.contrasts.counts.filter(["contrast", "tested", "significant"]).to_dict("records")
    if method.study.tests:
        found["replication"] = [_replication_summary(method, number) for number in range(1, len(method.study.cohorts))]
    return found


def _replication_summary(method: DifferentialMethylation, number: int) -> dict[str, object]:
    tests = method.cohort_tests[number]
    sites = method.replicated(number)
    return {
        "cohort": cohort_id(number),
        "people": tests.n_people,
        "adjusted_for": list(tests.adjusted_for),
        "why_not_tested": tests.why_not or None,
        "sites": len(sites),
        "same_direction": int(sites["agrees"].sum()),
        "replicated": int(sites["replicates"].sum()),
    }


def sites_summary(method: SiteTesting) -> dict[str, Any]:
    """The entries of summary.json on the verdict, the sites and the regions."""
    found = method.site_summary
    inflation, crude_inflation = (
        each if np.isfinite(each) else None for each in (found.inflation, found.crude_inflation)
    )
    evidence = method.site_verdict.adjusted
    return verdict_notes.verdict_summary(method) | {
        "evidence": asdict(evidence) | {"p": evidence.p},
        "sites": {
            "all": len(method.measured),
            "tested": found.n_tested,
            "significant": found.n_significant,
            "significant_crude": found.n_crude,
        },
        "lambda": inflation,
        "crude_lambda": crude_inflation,
        "regions": {"tested": method.regions.n_tested, "significant": len(method.regions.table)},
        "left_out": method.study.training.left_out,
    }
