"""Change over time and contrasts against limma, and survival against coxph, on public studies. It needs R.

python -m benchmarks.agreement SHARED

No public study here has visits, so a liver patient's normal tissue stands for the baseline, and the tumour for a later
visit.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import methylsift
from core.scratch import scratch_folder

SCRIPT = Path(__file__).resolve().parents[1] / "tests" / "data" / "r" / "designs.R"


def from_r(analysis: str, betas: pd.DataFrame, sheet: pd.DataFrame, formula: str) -> pd.DataFrame:
    with scratch_folder() as folder:
        betas.T.to_csv(folder / "betas.csv")
        sheet.to_csv(folder / "sheet.csv")
        subprocess.run(
            ["Rscript", SCRIPT, analysis, "betas.csv", "sheet.csv", formula, "r.csv"], cwd=folder, check=True
        )
        return pd.read_csv(folder / "r.csv")


def report(name: str, ours: pd.DataFrame, theirs: pd.DataFrame) -> None:
    both = ours.merge(theirs, on=list(theirs.columns.intersection(["contrast", "site"])), suffixes=("", "_r"))
    errors = {
        column: np.abs(
            np.log(both[column] / both[f"{column}_r"])
            if column in ("p", "hazard_ratio")
            else both[column] - both[f"{column}_r"]
        )
        for column in theirs.select_dtypes("number").columns.intersection(list(ours.columns))
    }
    largest = ", ".join(f"{column} {error.max():.1e}" for column, error in errors.items())
    print(
        f"{name}: {len(both):,} of R's {len(theirs):,} tests. Largest errors (p and ratios relative): {largest}",
        flush=True,
    )


def main(shared: Path) -> None:
    def study(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        sheet = pd.read_csv(shared / "data" / name / "samples.csv", index_col=0, dtype={"batch": str})
        sheet.index = sheet.index.str.removesuffix(".AVG_Beta")
        return methylsift.read(shared / "data" / name / "betas.csv.gz").loc[sheet.index], sheet

    for name in ("survival_bladder", "survival_glioma", "survival_lung"):
        betas, sheet = study(f"outcomes/{name}")
        sheet = sheet.dropna(subset=["age", "time"])
        found = methylsift.differences(sheet, betas, phenotype="time", event="event", adjust=["age", "sex"])
        report(name, found.sites, from_r("survival", betas, sheet, "age + sex"))
        sheet = sheet[sheet.groupby("batch")["time"].transform("size") > 1]
        found = methylsift.differences(sheet, betas, phenotype="time", event="event", adjust=["age", "batch"])
        report(f"{name}, in strata", found.sites, from_r("survival", betas, sheet, "age + strata(batch)"))

    for name, covariates in (("classes_skin", ["age", "sex"]), ("classes_liver", []), ("classes_brain_tumours", [])):
        betas, sheet = study(f"outcomes/{name}")
        sheet = sheet.rename(columns={"phenotype": "group"}).assign(subject=sheet.index)
        found = methylsift.differences(sheet, betas, phenotype="group", adjust=covariates or "none")
        report(
            name, found.tables["contrasts"], from_r("contrasts", betas, sheet, " + ".join(["0 + group", *covariates]))
        )

    betas, sheet = study("arrays/liver_hcc")
    sheet = sheet.rename(columns={"patient": "subject", "phenotype": "visit", "sex": "group"}).dropna()
    sheet = sheet[sheet.duplicated("subject", keep=False)].replace({"normal": "pre", "tumour": "post"})
    found = methylsift.differences(sheet, betas, visit="visit", phenotype="none")
    report("liver_hcc, everyone's change", found.sites, from_r("change", betas, sheet, "1"))
    found = methylsift.differences(sheet, betas, visit="visit", phenotype="group", case="M")
    report("liver_hcc, change by sex, with age", found.sites, from_r("change", betas, sheet, "age + group"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
