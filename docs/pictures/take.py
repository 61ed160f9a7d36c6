"""The manual's screenshots, of simulated studies. From the top folder: python -m docs.pictures.take"""

import io
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image
from scipy.special import expit, logit

from core.simulation.arrays import simulate_array, simulate_cohort
from tests.browser.driver import Server, browsing

LAPTOP = {"width": 1280, "height": 720}
MILLISECONDS_TO_DRAW = 2000
N_CPGS = 3000
N_SNPS = 60
N_PAIRS = 8


def save_picture(user: Any, name: str, part: Any = None) -> None:
    user.page.mouse.move(0, 0)
    user.page.wait_for_timeout(MILLISECONDS_TO_DRAW)
    user.settle()
    picture = Image.open(io.BytesIO((part or user.page).screenshot())).convert("RGB")
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(Path(__file__).with_name(f"{name}.png"))


def open_demo(user: Any, name: str) -> None:
    user.go_to("Start")
    user.press(f"Demo of {name}")
    user.sees_whole_figure()


def take_demos(user: Any, url: str) -> None:
    user.page.goto(url)
    user.sees("Demo of a trial")
    save_picture(user, "start")
    open_demo(user, "subtypes")
    save_picture(user, "explore")
    open_demo(user, "arrays")
    save_picture(user, "performance")
    user.go_to("Differences")
    save_picture(user, "differences")
    user.go_to("Figures and report")
    user.open_tab("Panels")
    user.sees("(B) ")
    save_picture(user, "panels")
    open_demo(user, "sequencing")
    user.go_to("DMPs")
    save_picture(user, "dmps")


def with_bad_batch(rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The plate moves methylation, and the disease does not."""
    betas, sheet = simulate_cohort(simulate_array(N_CPGS, rng), "S", 24, 24, 0, rng)
    on_second = rng.random(len(sheet)) < np.where(sheet["phenotype"] == "case", 0.85, 0.15)
    shifted = (betas.apply(logit) + rng.normal(0, 0.3, (N_CPGS, 1)) * on_second).apply(expit)
    return shifted, sheet.drop(columns="batch").assign(plate=np.where(on_second, "plate 2", "plate 1"))


def with_swap(rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    betas, sheet = simulate_cohort(simulate_array(N_CPGS, rng), "S", N_PAIRS, N_PAIRS, 1, rng)
    person = sheet.groupby("phenotype").cumcount().to_numpy()
    truly = np.where((sheet["phenotype"] == "case") & np.isin(person, (2, 5)), 7 - person, person)
    genotypes = rng.binomial(2, 0.5, (N_SNPS, N_PAIRS))[:, truly]
    levels = 0.05 + 0.45 * genotypes + rng.normal(0, 0.01, genotypes.shape)
    snps = pd.DataFrame(levels, [f"rs{number}" for number in range(N_SNPS)], betas.columns)
    names = [f"P{number + 1}-{group}" for number, group in zip(person, sheet["phenotype"], strict=True)]
    sheet = sheet[["phenotype"]].assign(sample=names, patient=[f"P{number + 1}" for number in person])
    return pd.concat([betas, snps]).set_axis(names, axis=1), sheet


def open_quality(user: Any, url: str, folder: Path, betas: pd.DataFrame, sheet: pd.DataFrame) -> None:
    betas.to_csv(folder / "betas.csv", index_label="cpg")
    sheet.to_csv(folder / "samples.csv", index=False)
    user.page.goto(url)
    user.press("Start with my files")
    user.upload("Methylation data", folder / "betas.csv")
    user.upload("Sample sheet", folder / "samples.csv")
    user.type("Name for this cohort (optional)", "Simulated study")
    user.press("Load the files")
    user.choose("Which group is the case?", "case (")
    user.next_page("Quality")


def take_quality(user: Any, url: str, folder: Path) -> None:
    rng = np.random.default_rng(0)
    open_quality(user, url, folder, *with_bad_batch(rng))
    user.choose("Colour by", "plate")
    save_picture(user, "quality-batch")
    open_quality(user, url, folder, *with_swap(rng))
    user.open_tab("Identity")
    save_picture(user, "quality-swap", user.page.get_by_test_id("stPlotlyChart").last)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, Server(home) as server, browsing(viewport=LAPTOP) as visitor:
        take_demos(visitor, server.url)
        take_quality(visitor, server.url, Path(home))
