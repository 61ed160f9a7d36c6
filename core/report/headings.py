"""Result tables as people read them. A column has one title and format, on the pages and in the report."""

from typing import Any

import pandas as pd

from core.figures.ranking import TEST_NAMES
from core.outcomes.two_groups import Groups
from core.study.sample_names import NAME_COLUMN

NOT_SHARES = (
    "Kappa",
    "F1",
    "AUC",
    "Brier",
    "Calibration",
    "Odds",
    "Correlation",
    "C-index",
    "Hazard",
    "Balanced accuracy",
    "Mean absolute",
    "Mean error",
)
TITLES = {
    "cohort": "Cohort",
    "column": "Column",
    "score_name": "Score",
    "gives": "It gives",
    "sample": "Sample",
    NAME_COLUMN: "Name",
    "call": "Called",
    "group": "Truly",
    "sites_covered": "Sites covered",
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
    "sites_up": "Sites up",
    "sites_down": "Sites down",
    "significant_sites": "Significant sites",
    "regions": "Regions",
    "direction": "Direction",
    "case_gains": "Of those, gains",
    "bartlett_one_sample": "Rests on one sample",
    "gene": "Gene",
    "chrom": "Chr.",
    "pos": "Position",
    "start": "Start",
    "end": "End",
    "sites": "Sites",
    "shared_sites": "Shared sites",
    "cases_with_dmp": "{case} with a DMP",
    "controls_with_dmp": "{control} with a DMP",
    "case_dmps": "DMPs in {case}",
    "control_dmps": "DMPs in {control}",
    "family": "Family",
    "best": "Used",
    "status": "Status",
    "set": "Gene set",
    "listed": "Names",
    "measured": "Measured",
    "not_tested": "Why it was not tested",
    "file": "File",
    "hits": "Genes hit",
    "genes": "Which",
    "genes_from": "Genes of",
    "indicator": "Indicator",
    "subgroup": "Subgroup",
    "note": "Note",
    "classifier": "Classifier",
    "size": "Size",
    "cpgs": "CpGs",
    "scored": "Samples scored",
    "makes_calls": "Makes calls",
    "mean_test": "Test of the mean",
    "variance_test": "Test of the variance",
    "n_cpgs": "CpGs",
    "shortlisted": "Shortlisted",
    "topic": "Item",
    "who": "Who gives it",
    "where": "Where",
    "training": "Trained on",
    "test": "Test",
    "samples": "Samples",
    "first": "Cohort",
    "second": "Other cohort",
    "top": "Top CpGs",
    "shared": "Shared",
    "significant": "Significant",
    "likeliest": "Likeliest group",
    "risk_group": "Risk group",
    "event": "Event",
    "contrast": "Contrast",
    "tested": "Tested",
    "kind": "Kind",
    "name": "Name",
    "by": "By",
    "class": "Class",
    "n": "People",
    "agrees": "Same way",
    "replicates": "Replicates",
}
NUMBERS = {
    "shuffled_median": ("Permuted labels: usually", "%d"),
    "shuffled_highest": ("Permuted labels: at most", "%d"),
    "detected": ("Probes detected", "percent"),
    "conversion": ("Conversion rate", "%.3f"),
    "methylated_control": ("Methylated control", "%.3f"),
    "intensity": ("Intensity", "%.0f"),
    "score": ("Score", "%.2f"),
    "selected_score": ("Selected score", "%.2f"),
    "probability": ("Probability of {case}", "percent"),
    **{name: (name.capitalize(), "%.4g") for name in ("weight", "median", "mean", "intercept")},
    "mad": ("MAD", "%.4g"),
    "control_level": ("Control level", "%.4g"),
    "case_level": ("Case level", "%.4g"),
    "value": ("Value", "%.2f"),
    "tv": ("Change in level", "%.2f"),
    "hdiv": ("Divergence", "%.3g"),
    "w_mean": ("Weight of the mean", "%.2f"),
    "w_variance": ("Weight of the variance", "%.2f"),
    "w_age": ("Weight of age", "%.2f"),
    "cv_accuracy": ("Balanced accuracy", "%.3f"),
    "evora_auc": ("AUC of EVORA", "%.2f"),
    "difference": ("Difference", "%.3g"),
    "case_mean": ("Mean, {case}", "%.3f"),
    "control_mean": ("Mean, {control}", "%.3f"),
    "low": ("95% CI from", "%.3g"),
    "high": ("95% CI to", "%.3g"),
    "predicted": ("Predicted", "%.4g"),
    **{name: (name, "%.4g") for name in ("95% interval from", "95% interval to")},
    "true": ("True", "%.4g"),
    "time": ("Time", "%.5g"),
    "survival": ("Free of the event", "percent"),
    "survival_time": ("By the time", "%.5g"),
    "balanced_accuracy": ("Balanced accuracy", "%.2f"),
    "r": ("Correlation", "%.2f"),
    "c_index": ("C-index", "%.2f"),
    "hazard_ratio": ("Hazard ratio", "%.3g"),
    "hazard_ratio_low": ("95% CI from", "%.3g"),
    "hazard_ratio_high": ("95% CI to", "%.3g"),
    "test_difference": ("In the test cohort", "%.3g"),
    "test_p": ("p there", "%.1e"),
    "pooled_p": ("Pooled p", "%.1e"),
    "crude_p": ("Crude p", "%.1e"),
    "p": ("p", "%.1e"),
    "q": ("q", "%.1e"),
    "t_p": ("t-test p", "%.1e"),
    **{f"{test}_q": (f"{name} q", "%.2g") for test, name in TEST_NAMES.items()},
    "eval1": ("Eval1", "%.3f"),
    "ev1dist": ("EV1dist", "%.3f"),
    "auc": ("AUC", "%.2f"),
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
    "strength": ("Strength", "%.2f"),
    "coverage": ("Weight measured", "percent"),
    "aic": ("AIC", "%.0f"),
    "share_beyond": ("Sites beyond", "percent"),
}
OPPOSES_MEANS_NOTE = "† The adjusted difference has the other sign than the means as measured."


def title_of(column: str, groups: Groups | None = None) -> str:
    """A column's heading, with the user's names for the groups."""
    title = NUMBERS[column][0] if column in NUMBERS else TITLES.get(column, column)
    case, control = (groups.case, groups.control) if groups and groups.case else ("case", "control")
    return title.replace("{case}", case).replace("{control}", control) if title != column else column


def for_reading(table: pd.DataFrame) -> pd.DataFrame:
    """A result table arranged for people to read.

    It has the user's names for groups, the interval beside its difference or hazard ratio, a site's place in one
    column, and no empty column.
    """
    shown = table.drop(columns=["row", "strand", "probability_of"], errors="ignore")
    if NAME_COLUMN in shown:
        shown.insert(list(shown.columns).index("sample") + 1, NAME_COLUMN, shown.pop(NAME_COLUMN))
    for role in ("call", "group"):
        if f"{role}_name" in shown:
            shown[role] = shown.pop(f"{role}_name")
    if {"feature", "distance"} <= set(shown):
        distance = shown.pop("distance").astype(float)
        away = distance.map("{:,.0f} bases away".format)
        shown["feature"] = shown["feature"].astype(object).mask(distance > 0, away)
    if "difference" in shown:
        effect = ["hazard_ratio", "hazard_ratio_low", "hazard_ratio_high"]
        effect = [name for name in (effect if effect[0] in shown else ["difference", "low", "high"]) if name in shown]
        others = [name for name in shown if name not in (*effect, "low", "high") or name == "difference"]
        place = others.index("difference")
        shown = shown[[*others[:place], *effect, *others[place + 1 :]]]
    if "predicted" in shown:
        shown = shown.rename(columns={"low": "95% interval from", "high": "95% interval to"})
    if "kind" in shown and "feature" in shown:
        shown = shown.rename(columns={"feature": "name"})
    if "significant_sites" in shown and shown["sites_up"].notna().any():
        del shown["significant_sites"]
    if "opposes_means" in shown:
        shown["site"] = shown["site"].mask(shown.pop("opposes_means"), shown["site"] + " †")
    # A categorical would send the browser all of a genome's gene names.
    shown = shown.astype(dict.fromkeys(shown.select_dtypes("category"), object))
    return shown.loc[:, (shown.notna() & shown.ne("")).any()]


def indicators_in_words(indicators: pd.DataFrame) -> pd.DataFrame:
    """The indicators as text, under the headings Indicator, Value and 95% interval."""

    def worded(row: Any) -> tuple[str, str, str]:
        form = ".2f" if row.indicator.startswith(NOT_SHARES) else ".0%"
        name = ", ".join(filter(None, [row.indicator, getattr(row, "subgroup", "")]))
        if pd.isna(row.value):
            return name, "–", ""
        interval = f"{row.low:{form}} to {row.high:{form}}" if row.high - row.low > 1e-9 else ""
        return name, f"{row.value:{form}}", interval

    return pd.DataFrame(map(worded, indicators.itertuples()), columns=["Indicator", "Value", "95% interval"])


def indicator_notes(indicators: pd.DataFrame) -> list[str]:
    """Why a value is empty, or whom it leaves out: a sentence each, to go under the table."""
    noted = indicators.reindex(columns=["indicator", "note"]).dropna().drop_duplicates()
    return [f"{name}: {note}." for name, note in noted.to_numpy() if note]
