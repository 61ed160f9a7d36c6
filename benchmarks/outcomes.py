"""The predictors of several groups, a number and survival against R's glmnet, on the same folds.

python -m benchmarks.outcomes SHARED     the metrics on public studies, with our calibration
python -m benchmarks.outcomes speed FOLDER     whole commands against nested cv.glmnet, at 20,000 CpGs × 300
"""

import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measure import measure
from core.prediction.method import RidgePrediction
from core.scratch import scratch_folder
from core.simulation.designs import StudyDesign, simulate_design
from methylsift.studies import analysis_of

SURVIVAL = {"phenotype": "time", "event": "event"}
STUDIES: dict[str, dict[str, Any]] = {
    "outcomes/classes_brain_tumours": {},
    "outcomes/classes_liver": {},
    "outcomes/classes_skin": {},
    "ages/blood_656": {"phenotype": "age"},
    "arrays/blood_ra_658": {"phenotype": "age"},
    "arrays/blood_ra_100": {"phenotype": "age"},
    "outcomes/breast_er": {"phenotype": "age"},
    "outcomes/survival_bladder": SURVIVAL,
    "outcomes/survival_glioma": SURVIVAL,
    "outcomes/survival_lung": SURVIVAL,
}
FAMILIES = {"balanced_accuracy": "multinomial", "r": "gaussian", "c_index": "cox"}
GLMNET = """
suppressMessages({library(glmnet); library(survival)})
family <- commandArgs(TRUE)[1]
set.seed(0)
sheet <- read.csv("sheet.csv")
x <- matrix(readBin("x.bin", "double", file.size("x.bin") / 8), nrow(sheet))
y <- switch(family, multinomial = factor(sheet$y), gaussian = sheet$y, cox = Surv(sheet$y + 0.5, sheet$event))
weights <- if (family == "multinomial") 1 / as.vector(table(y)[y]) else rep(1, nrow(x))
learn <- function(rest) {
  inner <- integer(sum(rest))
  inner[order(if (family == "multinomial") y[rest] else rep(0, sum(rest)), runif(sum(rest)))] <- rep_len(1:5, sum(rest))
  suppressWarnings(cv.glmnet(x[rest, ], y[rest], weights[rest], family = family, alpha = 0.5, foldid = inner))
}
out <- matrix(0, nrow(x), max(nlevels(y), 1))
took <- system.time({
  for (fold in unique(sheet$fold)) {
    new <- sheet$fold == fold
    type <- if (family == "multinomial") "response" else "link"
    fit <- learn(!new)
    found <- predict(fit, x[new, ], s = "lambda.min", type = type)
    if (family == "cox") found <- found - mean(predict(fit, x[!new, ], s = "lambda.min"))
    out[new, ] <- found
  }
  if (length(commandArgs(TRUE)) > 1) learn(rep(TRUE, nrow(x)))
})
write.csv(out, "out.csv", row.names = FALSE)
cat(took[["elapsed"]])
"""


def ridge_of(sheet: Any, data: Any, **options: Any) -> RidgePrediction:
    method = analysis_of("predict", sheet, data, **options)
    assert isinstance(method, RidgePrediction)
    return method


def by_glmnet(method: RidgePrediction, *, with_final_fit: bool = False) -> tuple[float, float]:
    """The elastic net's metric on our outer folds, with 5 inner folds and equally weighted groups; and its seconds."""
    training = method.training
    levels = pd.DataFrame(training.values[:].T).dropna(axis=1, how="all")
    events = getattr(training.outcome, "events", 0)
    sheet = pd.DataFrame({"y": training.outcome.values, "event": 1 * events, "fold": np.argmax(method.folds, axis=0)})
    with scratch_folder() as folder:
        sheet.to_csv(folder / "sheet.csv")
        levels.fillna(levels.mean()).to_numpy(float).T.tofile(folder / "x.bin")
        arguments = [FAMILIES[method.task.metric], *(["final"] if with_final_fit else [])]
        seconds = float(subprocess.check_output(["Rscript", "-e", GLMNET, *arguments], cwd=folder, text=True))
        found = method.measure(0, pd.read_csv(folder / "out.csv").to_numpy(float))
    assert found
    return found.value, seconds


def accuracy(shared: Path) -> None:
    rows = []
    for name, options in STUDIES.items():
        folder = shared / "data" / name
        method = ridge_of(folder / "samples.csv", folder / "betas.csv.gz", **options)
        row = {
            "metric": method.task.metric,
            "study": name,
            "verdict": method.verdict.call,
            "glmnet": by_glmnet(method)[0],
        }
        row |= {key: each and each.value for key, each in method.comparators[0].items()}
        indicators = method.indicators[0].query("subgroup == ''").set_index("indicator")["value"]
        rows.append(
            row
            | dict(
                indicators.filter(regex="^(Accuracy$|Mean prob|Mean absolute error$|Share inside|Predicted|Observed)")
            )
        )
        print({key: round(each, 3) if isinstance(each, float) else each for key, each in rows[-1].items()}, flush=True)
    print(pd.DataFrame(rows).groupby("metric")[["score", "glmnet", "first_component"]].mean().round(3))


def speed(home: Path) -> None:
    designs: dict[str, tuple[StudyDesign, dict[str, Any]]] = {
        "a number": (StudyDesign(300, n_sites=20_000), {"phenotype": "age"}),
        "survival": (StudyDesign(300, share_with_event=0.5, effect=0.1, n_sites=20_000), SURVIVAL),
        "four groups": (StudyDesign(300, n_groups=4, effect=0.2, n_sites=20_000), {}),
    }
    home.mkdir(parents=True, exist_ok=True)
    for name, (design, options) in designs.items():
        study = simulate_design(design)
        files = home / "betas.csv", home / "samples.csv"
        study.betas.T.round(4).to_csv(files[0])
        study.sheet.to_csv(files[1])
        ours = measure(home, "predict", *files, *(word for key, each in options.items() for word in (f"--{key}", each)))
        theirs = by_glmnet(ridge_of(files[1], files[0], **options), with_final_fit=True)[1]
        print(
            f"{name}. All of predict: {ours} Nested cv.glmnet: {theirs:.1f} s. Ratio: {theirs / ours.seconds:.1f}",
            flush=True,
        )


if __name__ == "__main__":
    speed(Path(sys.argv[2]).resolve()) if sys.argv[1] == "speed" else accuracy(Path(sys.argv[1]))
