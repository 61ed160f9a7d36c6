"""Covariates, and the verdict where something else than the phenotype moves methylation."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import special

import methylsift
from benchmarks.confounders import CONFOUNDERS, TRUE_SHIFT, array_study, count_study, simulated_logits
from core.differences.method import DifferentialMethylation
from core.differences.settings import DifferencesSettings
from core.pipelines.plan import Plan
from core.pipelines.snapshot import Snapshot
from core.project.project import Project, list_projects
from core.sheet.column_types import type_columns, variables_of
from core.study.covariates import usual_covariates, with_chips, with_roles
from core.study.design import propose_design
from tests.pages_driver import open_page, read_every_view, text_of
from tests.support import array_files, command, finished, predict_project, simulated, source, summary_in, write_cohort


@pytest.mark.parametrize("study_with", [array_study, count_study])
def test_a_confounder_alone_is_named_and_a_true_signal_beside_it_is_found(study_with):
    def verdicts(shift, seeds):
        designs = ((name, seed) for name in CONFOUNDERS for seed in range(seeds))
        return [
            (name, DifferentialMethylation(study_with(name, shift, seed), DifferencesSettings()).verdict)
            for name, seed in designs
        ]

    alone = verdicts(0, 4)
    assert sum(verdict.is_signal for _, verdict in alone) <= 2
    assert sum(verdict.call == "confounded" and name in verdict.confounders[0] for name, verdict in alone) >= 12
    assert sum(verdict.is_signal for _, verdict in verdicts(TRUE_SHIFT, 2)) >= 7


def test_a_score_of_the_plate_is_confounded_and_its_model_says_so(tmp_path):
    logits, sheet = simulated_logits("plate", 30, 200, 0, np.random.default_rng(0))
    betas = pd.DataFrame(special.expit(logits), sheet.index).T.rename(index="sim{}".format)
    files = write_cohort(tmp_path, "betas", betas, sheet.reset_index(names="sample"))
    code, printed, _ = command("predict", *files, "--case", "case", "--out", tmp_path / "out")
    assert (code, summary_in(tmp_path / "out")["verdict"], "You may claim" in printed) == (0, "confounded", False)
    assert "The cause may be “plate”" in (tmp_path / "out" / "report.html").read_text("utf-8")
    scored = methylsift.load_model(tmp_path / "out" / "model.zip").score(betas.T)
    assert set(scored["call"] + scored["reason"]) == {
        "cannot tellin training, the phenotype could not be told from “plate”"
    }


def test_the_arthritis_score_is_the_cell_mix(shared, tmp_path):
    assert command("predict", *array_files(shared, "blood_ra_658"), "--case", "RA", "--out", tmp_path)[0] == 0
    summary = summary_in(tmp_path)
    assert summary["verdict"] == "confounded"
    assert "The cause may be the cell mix" in summary["reason"]
    assert "The score tracks “Neu” (r = 0.9" in summary["reason"]


def noise_study(per_group=8, shift=0.0, seed=0, **sheet):
    rng = np.random.default_rng(seed)
    is_case = np.arange(2 * per_group) < per_group
    logits = (
        rng.normal(0, 1, 6000)
        + rng.normal(0, 0.3, (len(is_case), 6000))
        + np.outer(is_case, shift * rng.normal(size=6000))
    )
    names = [f"s{n:02d}" for n in range(len(is_case))]
    return pd.DataFrame({"group": np.where(is_case, "case", "control"), **sheet}, names), pd.DataFrame(
        special.expit(logits), names
    )


def noise_results(n_studies, per_group=8, shift=0.0):
    return [methylsift.differences(*noise_study(per_group, shift, seed), case="case") for seed in range(n_studies)]


def test_thousands_of_small_shifts_are_a_signal_though_no_site_stands_out():
    """In about 60% of studies, and by chance in under 5%. Either rate crosses the bound about once in 1000 times."""
    found = noise_results(20, shift=0.04)
    assert sum(each.verdict == "signal" and each.summary["sites"]["significant"] == 0 for each in found) >= 6


def test_noise_alone_is_no_signal_and_says_what_could_have_been_missed():
    """Chance may make 5% of studies a signal, and leaves a few more inconclusive."""
    quiet = [each for each in noise_results(16) if each.verdict == "no signal"]
    assert len(quiet) >= 11
    assert all("could have been missed" in each.summary["reason"] for each in quiet)


def test_four_against_four_can_show_small_shifts_where_three_against_three_are_inconclusive():
    """The first holds in nearly every study, and the second in over 90%."""
    assert [each.verdict for each in noise_results(20, 4, 0.15)].count("signal") >= 16
    of_three = [each.verdict for each in noise_results(20, 3, 0.1)]
    assert of_three.count("inconclusive") >= 14
    assert "no signal" not in of_three


def test_a_batch_that_is_the_phenotype_leaves_no_adjusted_p():
    study = noise_study(shift=0.5, plate=np.arange(16) // 4)
    found = methylsift.differences(*study, case="case")
    assert (found.verdict, found.sites["p"].count(), found.sites["crude_p"].count()) == ("confounded", 0, 6000)
    unticked = methylsift.differences(*study, case="case", adjust="none")
    assert (unticked.verdict, "may be technical" in unticked.summary["reason"]) == ("signal", True)


def test_only_the_usual_columns_are_adjusted_for():
    numbers = list(np.arange(12) / 20)
    labels = list("ab") * 6
    usual = dict.fromkeys(["Gender", "smoking_status", "Sample_Plate", "Sentrix_ID"], labels)
    usual |= dict.fromkeys(["Age (years)", "CD8T", "B cells", "neutrophil_fraction"], numbers)
    others = dict.fromkeys(["stage", "treatment", "tumour site", "cell type"], labels)
    others |= dict.fromkeys(["bmi", "age at onset", "purity"], numbers) | {"Sentrix_Position": ["R01C01", "R02C01"] * 6}
    sheet = pd.DataFrame({"group": labels} | usual | others).astype(str)
    typed = with_roles(type_columns(sheet), sheet.index)
    assert usual_covariates(variables_of(sheet), typed, propose_design(sheet), "group") == list(usual)
    named = with_chips(pd.DataFrame(index=["200144450018_R04C01", "X200144450019_R07C01"]))
    assert list(named["chip"]) == ["200144450018", "200144450019"]


def test_gaps_constants_pairs_and_too_many_covariates():
    ages = [30, 41, 52, "", 35, 46, 57, 68]
    sheet, levels = noise_study(age=ages * 2, sex="F", person=[*"abcdefgh", *"abcdefxy"])
    summary = methylsift.differences(sheet, levels.iloc[:, :200], case="case").summary
    assert (summary["pairs"], summary["left_out"], list(summary["not_adjusted_for"])) == (6, {}, ["sex"])
    sheet, levels = noise_study(
        4,
        Neu=[9, 7, 8, 5, 6, 2, 3, 1],
        CD4T=[1, 5, 3, 7, 2, 6, 4, 4],
        NK=[3, 1, 4, 1, 1, 4, 2, 2],
        age=[5, 9, 2, 6, 6, 3, 8, 5],
    )
    summary = methylsift.differences(sheet, levels.iloc[:, :200], case="case").summary
    assert ("Neu" in summary["adjusted_for"], len(summary["adjusted_for"])) == (True, 2)
    assert set(summary["not_adjusted_for"].values()) == {"there are too few people"}


def test_tick_boxes_choose_the_covariates_and_offer_what_differs(tmp_path):
    betas, sheet = simulated()
    sheet["![x](y) bmi"] = 20 + 8 * (sheet["phenotype"] == "case") + np.arange(24) / 10
    project = predict_project(source(tmp_path, "train", betas, sheet))
    app = open_page(project, "data")
    assert [(box.label, box.value) for box in app.checkbox[:3]] == [
        ("`age`", True),
        ("`batch`", True),
        ("`![x](y) bmi` ≠", False),
    ]
    app.checkbox[1].uncheck().run()
    assert Snapshot.of(project).study.covariates_of(0) == ["age"]
    assert "Adjusted for “age”." in text_of(open_page(finished(project), "differences"))
    assert "The phenotype goes with “![x](y) bmi”" in text_of(open_page(project, "quality"))


@pytest.mark.parametrize("phenotype", ["batch", "age"])
def test_pages_and_figures_of_a_study_with_no_case(tmp_path, phenotype):
    files = write_cohort(tmp_path, "train", *simulated())
    code, _, error = command(
        "differences", *files, "--phenotype", phenotype, "--keep-project", "--out", tmp_path / "out"
    )
    assert code == 0, error
    project = Project.find(Plan, list_projects()[0].id)
    texts = read_every_view(project, "data", "differences")
    assert re.search(f"Ready to (test every site against|compare the 4 groups of) “{phenotype}”", texts["data"])
    assert "Say which group is the case" in text_of(open_page(project, "ranking"))
    assert "The case is not named" in command("differences", *files, "--out", tmp_path / "out")[2]


def test_a_small_group_that_is_merely_noisier_is_no_signal():
    is_case = np.arange(46) < 6
    sheet = pd.DataFrame({"group": np.where(is_case, "case", "control")}, [f"s{n:02d}" for n in range(46)])
    noise = (np.random.default_rng(seed).normal(0, 0.3, (46, 600)) * (1 + 0.6 * is_case[:, None]) for seed in range(20))
    tables = (pd.DataFrame(special.expit(each + np.linspace(-3, 3, 600)), sheet.index) for each in noise)
    assert sum(methylsift.differences(sheet, each, case="case").verdict == "signal" for each in tables) <= 2


def aged_study(seed):
    """Age moves a sixth of the sites, and goes with the group and the trait."""
    rng = np.random.default_rng(seed)
    is_case = np.arange(40) < 20
    ages = rng.normal(45 + 14 * is_case, 8).round()
    columns = {
        "group": np.where(is_case, "case", "control"),
        "age": ages,
        "bmi": (ages / 4 + rng.normal(0, 2, 40)).round(1),
    }
    sheet = pd.DataFrame(columns, [f"s{n:02d}" for n in range(40)])
    logits = (
        np.linspace(-3, 3, 600) + np.outer(ages - 50, (np.arange(600) % 6 == 0) / 30) + rng.normal(0, 0.3, (40, 600))
    )
    return sheet, pd.DataFrame(special.expit(logits), sheet.index)


def test_gaps_and_codes_in_a_covariate_do_not_hide_it():
    verdicts = []
    for sheet, betas in map(aged_study, range(8)):
        coded = sheet.assign(age=sheet["age"].mask(sheet.index == "s03", 999))
        gaps = sheet.assign(age=sheet["age"].mask(np.arange(40) % 5 == 0))
        verdicts += [
            methylsift.differences(coded, betas, case="case").verdict,
            methylsift.differences(gaps, betas, phenotype="bmi").verdict,
        ]
    assert verdicts.count("signal") <= 2
    summary = methylsift.differences(
        sheet.assign(age=sheet["age"].where(sheet["group"] == "case")), betas, case="case"
    ).summary
    assert (summary["adjusted_for"], "“age” could not be adjusted for" in summary["reason"]) == ([], True)
