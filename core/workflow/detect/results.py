"""The result files of signal detection."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from core.detection import dmps
from core.evaluation.qvalues import SIGNIFICANT_Q
from core.io.names import without_folders
from core.report.spreadsheets import csv_bytes
from core.report.tracks import bed_bytes, bedgraph_bytes
from core.workflow.detect import claims, genome, loci, steps
from core.workflow.detect.people import roles_of
from core.workflow.detect.plan import DetectPlan
from core.workflow.detect.steps import DetectAnalysis
from core.workflow.exports import json_bytes, model_bytes, toml_bytes
from core.workflow.scoring import with_group_names
from core.workflow.steps import Step

FIT_COLUMNS = ["sample", "family", "shape", "scale", "mu", "psi", "meanlog", "sdlog", "aic", "critical", "best",
               "status", "share_beyond"]  # fmt: skip
ALL_STEPS: tuple[Step[DetectPlan, Any], ...] = (
    steps.QUALITY,
    steps.VERDICT,
    steps.SITE_SUMMARY,
    steps.GENOME_VIEW,
    genome.GENES,
    loci.REGIONS,
    steps.MODEL,
    loci.PANEL,
    steps.CLASSIFICATION,
)


SHEET_AS_USED = "samples_as_used.csv"
FILE_NAMES = ("scores.csv", "sites.csv", "dmps.csv", "fits.csv", "regions.csv", "regions.bed", "panel.csv", "panel.bed",
              "shared_sites.bedGraph", "site_classification.csv", SHEET_AS_USED, "model.zip", "summary.json",
              "settings.toml", "report.html")  # fmt: skip


def result_tables(analysis: DetectAnalysis) -> dict[str, pd.DataFrame]:
    makers = {"scores": scores_table, "sites": sites_table, "dmps": dmps_table, "fits": fits_table}
    tables = {name: make(analysis) for name, make in makers.items()}
    if genes := analysis.result(genome.GENES):
        tables["genes"] = genes.table
    if not analysis.plan.has_matrix:
        tables |= {
            "regions": regions_table(analysis),
            "panel": analysis.result(loci.PANEL).curve.rename(columns={"value": "auc"}),
        }
    return tables | {"site_classification": analysis.result(steps.CLASSIFICATION).indicators}


def other_files(analysis: DetectAnalysis) -> dict[str, bytes]:
    model, plan = analysis.result(steps.MODEL), analysis.plan
    files = without_folders([each.file.originals[0].name for each in plan.samples])
    cells = plan.sheet.drop(columns=["sample", "file"], errors="ignore")
    sheet = pd.DataFrame({"file": files}, cells.index).join(cells).sort_index().reset_index(names="sample")
    return {
        **({"model.zip": model_bytes(model)} if model else {}),
        **({} if plan.has_matrix else genome_files(analysis)),
        SHEET_AS_USED: csv_bytes(sheet),  # groups may have been typed in the app
        "summary.json": json_bytes(summary(analysis)),
        "settings.toml": toml_bytes(plan.settings),
    }


def genome_files(analysis: DetectAnalysis) -> dict[str, bytes]:
    regions, shared, panel = regions_table(analysis), shared_sites_table(analysis), analysis.result(loci.PANEL)
    return {
        "regions.bed": bed_bytes(regions, "region"),
        "shared_sites.bedGraph": bedgraph_bytes(shared, "difference", "Shared sites: cases minus others"),
        "panel.bed": bed_bytes(panel.regions, "panel"),
    }


def signal_tracks(analysis: DetectAnalysis) -> bytes:
    """Each sample's DMPs as a bedGraph track of signed divergence."""
    table = dmps_table(analysis)
    signed = table.assign(signed=np.sign(table["tv"]) * table["hdiv"])
    return b"".join(bedgraph_bytes(rows, "signed", str(sample)) for sample, rows in signed.groupby("sample"))


def regions_table(analysis: DetectAnalysis) -> pd.DataFrame:
    """With the genes at each region's first site."""
    return genome.with_genes(analysis, analysis.result(loci.REGIONS))


def fits_table(analysis: DetectAnalysis) -> pd.DataFrame:
    profiles, used = analysis.result(steps.PROFILES), analysis.result(steps.POTENTIAL).fits
    rows = [
        vars(fit) | fit.parameters | {"sample": sample, "best": fit.family == chosen.family}
        for (sample, profile), chosen in zip(profiles.items(), used, strict=True)
        for fit in profile.fits
    ]
    return pd.DataFrame(rows, columns=FIT_COLUMNS)


def counts_table(analysis: DetectAnalysis) -> pd.DataFrame:
    return dmps.dmp_counts(analysis.result(steps.POTENTIAL), steps.cutoff_of(analysis))


def dmps_table(analysis: DetectAnalysis) -> pd.DataFrame:
    sites = steps.reads_of(analysis).counts.sites
    table = dmps.dmp_table(analysis.result(steps.POTENTIAL), sites, steps.cutoff_of(analysis))
    return genome.with_genes(analysis, table) if analysis.plan.annotation else table


def sites_table(analysis: DetectAnalysis) -> pd.DataFrame:
    table = genome.with_genes(analysis, analysis.result(steps.SITE_TABLE))
    return table[sorted(table.columns, key=lambda name: name == "cpg")]


def shared_sites_table(analysis: DetectAnalysis) -> pd.DataFrame:
    table = sites_table(analysis)
    return table[table["q"] < SIGNIFICANT_Q]


def scores_table(analysis: DetectAnalysis) -> pd.DataFrame:
    scores = analysis.result(steps.PEOPLE).scores
    return with_group_names(scores.assign(cohort="train")[["cohort", *scores.columns]], analysis.plan.roles.groups)


def summary(analysis: DetectAnalysis) -> dict[str, object]:
    roles, verdict, people = roles_of(analysis), analysis.result(steps.VERDICT), analysis.result(steps.PEOPLE)
    cutoff, tested = steps.cutoff_of(analysis), analysis.result(steps.SITE_SUMMARY)
    return {
        "verdict": verdict.call,
        "cutoff": cutoff if np.isfinite(cutoff) else None,
        "auc": {"held_out_people": people.performance.roc.auc if people.performance else None},
        "claim": f"{claims.verdict_note(verdict, roles, analysis.result(steps.QUALITY))} {claims.people_note(people)}",
        "evidence": {name: value for name, value in asdict(verdict).items() if name != "call"},
        "cutoffs": analysis.result(steps.CUTOFFS),
        "tv_cut": analysis.result(steps.POTENTIAL).tv_cut,
        "background_share": dmps.background_share(counts_table(analysis)),
        "sites": {
            "all": len(steps.reads_of(analysis)),
            "tested": tested.n_tested,
            "significant": tested.n_significant,
        },
        "groups": vars(roles.groups),
        "roles": dict(zip(roles.samples, roles.names, strict=True)),
        "left_out": roles.left_out,
    }
