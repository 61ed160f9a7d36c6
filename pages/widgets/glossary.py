"""The meanings of each page's words, from the manual's glossary."""

import re
from functools import cache
from pathlib import Path

import streamlit as st

GLOSSARY = Path(__file__).resolve().parents[2] / "docs" / "glossary.md"
OF_A_SCORE = "AUC, ROC curve, Held out, Call, Sensitivity, Specificity, Small assay, Verdict"
WORDS = {
    "study/data": "Phenotype, Cohort, Subject, Covariate, Confounder, Reference, Beta, IDAT",
    "study/quality": "Principal component (PC), Batch, Confounder, Depth, Surrogate variable",
    "study/explore": "Principal component (PC), t-SNE, Silhouette, Epigenetic clock, Batch",
    "study/differences": "q-value, Inflation (λ), Crude, Covariate, Level, DMR, Hazard ratio, Verdict",
    "predict/ranking": "MS-SPCA, CpG, q-value",
    "predict/grid": "Balanced accuracy, Fold, Principal component (PC)",
    "predict/selection": "Eval1, EV1dist, Selected score, Final score, AUC, Fold, MAD",
    "predict/performance": f"Nested cross-validation, {OF_A_SCORE}, Final score, Selected score, EVORA, Calibration",
    "predict/outcomes": "Nested cross-validation, Held out, Balanced accuracy, C-index, Hazard ratio, Verdict",
    "detect/fits": "DMP, Divergence, Reference, ECDF, AIC",
    "detect/cutoff": "DMP, Divergence, Cutoff, Sensitivity, Specificity, TV",
    "detect/dmps": "DMP, Shared site, DMR, q-value, Inflation (λ)",
    "detect/performance": f"{OF_A_SCORE}, DMP",
}


@cache
def meanings() -> dict[str, str]:
    return dict(re.findall(r"(?m)^\| (.+?) \| (.+) \|$", GLOSSARY.read_text("utf-8")))


def explain(page: str, purpose: str) -> None:
    """Draw a button that says what a page is for, and what its words mean."""
    with st.popover("About", type="tertiary", icon=":material/help:"):
        words = WORDS[page].split(", ") if page in WORDS else []
        st.markdown("\n\n".join([purpose, *(f"**{word}.** {meanings()[word]}." for word in words)]))
