"""The result files of signal detection."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from core.detection import dmps
from core.workflow.detect import claims, steps
from core.workflow.detect.steps import DetectAnalysis
from core.workflow.exports import csv_bytes, json_bytes, model_bytes, toml_bytes

FIT_COLUMNS = ["sample", "family", "shape", "scale", "mu", "psi", "meanlog", "sdlog", "aic", "critical", "best",
               "status", "share_beyond"]  # fmt: skip


def result_files(analysis: DetectAnalysis) -> dict[str, bytes]:
    model = analysis.result(steps.MODEL)
    return {
        **({"model.zip": model_bytes(model)} if model else {}),
        "fits.csv": csv_bytes(fits_table(analysis)),
        "dmps.csv": csv_bytes(dmps_table(analysis)),
        "sites.csv": csv_bytes(sites_table(analysis)),
        "scores.csv": csv_bytes(scores_table(analysis)),
        "site_classification.csv": csv_bytes(analysis.result(steps.CLASSIFICATION).indicators),
        "summary.json": json_bytes(summary(analysis)),
        "settings.toml": toml_bytes(analysis.plan.settings),
    }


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
    return dmps.dmp_table(analysis.result(steps.POTENTIAL), sites, steps.cutoff_of(analysis))


def sites_table(analysis: DetectAnalysis) -> pd.DataFrame:
    table = analysis.result(steps.SITE_TABLE).assign(gene="")
    return table[sorted(table.columns, key=lambda name: name == "cpg")]


def scores_table(analysis: DetectAnalysis) -> pd.DataFrame:
    scores = analysis.result(steps.PEOPLE).scores
    return scores.assign(cohort="train")[["cohort", *scores.columns]]


def summary(analysis: DetectAnalysis) -> dict[str, object]:
    roles, verdict, people = analysis.plan.roles, analysis.result(steps.VERDICT), analysis.result(steps.PEOPLE)
    cutoff, q = steps.cutoff_of(analysis), analysis.result(steps.SITE_TESTS).q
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
            "all": len(q),
            "tested": int(np.sum(~np.isnan(q))),
            "significant": int(np.sum(q < dmps.SIGNIFICANT_Q)),
        },
        "groups": vars(roles.groups),
        "roles": dict(zip(roles.samples, roles.names, strict=True)),
        "left_out": roles.left_out,
    }
