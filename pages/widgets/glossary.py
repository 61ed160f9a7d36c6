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
    "study/differences": "q-value, Inflation (λ), Crude, Covariate, Level, Region, Hazard ratio, Verdict",
    "predict/ranking": "MS-SPCA, CpG, q-value",
    "predict/grid": "Balanced accuracy, Fold, Principal component (PC)",
    "predict/selection": "Eval1, EV1dist, Selected score, Final score, AUC, Fold, MAD",
    "predict/performance": f"Nested cross-validation, {OF_A_SCORE}, Final score, Selected score, EVORA",
    "predict/outcomes": "Nested cross-validation, Held out, Balanced accuracy, C-index, Hazard ratio, Verdict",
    "predict/checks": "Calibration, Sensitivity, Specificity, AUC, Permutation test",
    "predict/cohorts": "AUC, Selected score, EVORA",
    "detect/fits": "DMP, Divergence, Reference, ECDF, AIC",
    "detect/cutoff": "DMP, Divergence, Cutoff, Sensitivity, Specificity, TV",
    "detect/dmps": "DMP, Shared site, q-value, Inflation (λ)",
    "detect/performance": f"{OF_A_SCORE}, DMP",
    "detect/regions": "Region, DMP, q-value",
    "detect/rivals": "DMP, Cutoff, Balanced accuracy",
    "share/reviewer": "AUC, Calibration, Sensitivity, Specificity, MAD",
}


@cache
def meanings() -> dict[str, str]:
    return dict(re.findall(r"(?m)^\| (.+?) \| (.+) \|$", GLOSSARY.read_text("utf-8")))


def explain(page: str) -> None:
    if page in WORDS:
        with st.popover("Words on this page", type="tertiary", icon=":material/help:"):
            st.markdown("\n\n".join(f"**{word}.** {meanings()[word]}." for word in WORDS[page].split(", ")))
