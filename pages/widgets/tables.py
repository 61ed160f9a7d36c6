"""Result tables on the page. A column has the same title and format wherever it appears."""

from typing import Any

import pandas as pd
import streamlit as st

from core.figures.ranking import TEST_NAMES
from core.phrases import quoted
from core.report.score_notes import with_group_names
from core.study.samples import Groups

ROWS_SHOWN = 1000
TITLES: dict[str, str | None] = {
    **dict.fromkeys(["cohort", "row", "strand"]),
    "sample": "Sample",
    "call": "Called",
    "group": "Truly",
    "sites_covered": "Signature sites covered",
    "reason": "Why it cannot tell",
    "rank": "Rank",
    "model": "Model",
    "cpg": "CpG",
    "site": "Site",
    "feature": "Where",
    "island": "CpG island",
    "person": "Person",
    "concern": "Concern",
    "stated_sex": "Stated sex",
    "predicted_sex": "Sex by the data",
    "array": "Array",
    "distance": "Bases from the gene",
    "sites_up": "Sites that gain",
    "sites_down": "Sites that lose",
    "regions": "Regions",
    "direction": "Direction",
    "case_gains": "Of those, gains",
    "bartlett_one_sample": "Bartlett rests on one sample",
    "gene": "Gene",
    "chrom": "Chromosome",
    "pos": "Position",
    "start": "Start",
    "end": "End",
    "sites": "Sites",
    "shared_sites": "Shared sites",
    "cases_with_dmp": "Cases with a DMP",
    "controls_with_dmp": "Controls with a DMP",
    "case_dmps": "DMPs in cases",
    "control_dmps": "DMPs in controls",
    "family": "Family",
    "best": "Used",
    "status": "Status",
    "set": "Gene set",
    "listed": "Names in the set",
    "measured": "Matched to measured genes",
    "not_tested": "Why it was not tested",
    "file": "File",
    "hits": "Genes hit",
    "genes": "Which",
}
NUMBERS = {
    "detected": ("Probes detected", "percent"),
    "intensity": ("Intensity", "%.0f"),
    "score": ("Score", "%.2f"),
    **{
        name: (name, "%.4g") for name in ("weight", "median", "mad", "mean", "intercept", "control_level", "case_level")
    },
    "difference": ("Difference", "%.3g"),
    "case_mean": ("Cases", "%.3f"),
    "control_mean": ("Controls", "%.3f"),
    "low": ("95% from", "%.3g"),
    "high": ("to", "%.3g"),
    "crude_p": ("Crude p", "%.1e"),
    "p": ("p", "%.1e"),
    "q": ("q", "%.1e"),
    "t_p": ("t-test p", "%.1e"),
    **{f"{test}_q": (f"{name} q", "%.2g") for test, name in TEST_NAMES.items()},
    "eval1": ("Eval1", "%.3f"),
    "ev1dist": ("EV1dist", "%.3f"),
    "auc": ("AUC", "%.3f"),
    "share_of_models": ("Share of chosen models", "percent"),
    "expected": ("Expected", "%.1f"),
    "log2_ratio": ("log₂ ratio", "%.1f"),
    "shape": ("Shape", "%.3g"),
    "scale": ("Scale", "%.3g"),
    "mu": ("Shift", "%.3g"),
    "psi": ("ψ", "%.3g"),
    "meanlog": ("Mean of log", "%.3g"),
    "sdlog": ("SD of log", "%.3g"),
    "critical": ("Critical value", "%.3g"),
    "aic": ("AIC", "%.0f"),
    "share_beyond": ("Sites beyond", "percent"),
}


def show(table: pd.DataFrame, probability_of: str = "", **options: Any) -> Any:
    numbers = {name: st.column_config.NumberColumn(title, format=form) for name, (title, form) in NUMBERS.items()}
    numbers["probability"] = st.column_config.NumberColumn(f"Probability of {quoted(probability_of)}", format="percent")
    columns = {name: config for name, config in (TITLES | numbers).items() if name in table}
    # A categorical would send the browser all of a genome's gene names.
    shown = table.astype(dict.fromkeys(table.select_dtypes("category"), str))
    return st.dataframe(shown, column_config=columns, hide_index=True, placeholder="", **options)


def show_scores(scores: pd.DataFrame, groups: Groups) -> None:
    """In the user's names for the groups."""
    named = with_group_names(scores, groups)
    shown = scores.assign(**{name: named[f"{name}_name"] for name in ("call", "group") if name in scores})
    show(shown, probability_of=groups.case)


def pick_row(best_first: pd.DataFrame, n_rows: int) -> int:
    """The place of the ticked row, or of the first. `n_rows` is the length of the whole table."""
    shown = best_first.head(ROWS_SHOWN)
    event = show(shown, height=250, on_select="rerun", selection_mode="single-row")
    st.caption(f"The first {len(shown):,} of {n_rows:,}. Tick a row to draw it.")
    return int(next(iter(event.selection.rows), 0))
