"""However a sheet is written, no guess about it changes a result unseen."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import methylsift
from tests.support import DATA, array_files, command, simulated, summary_in, write_cohort

FAULTS = DATA / "faults"
BETAS = pd.read_csv(FAULTS / "confounded.csv.gz", index_col=0).T
CLEAN = pd.read_csv(FAULTS / "covariate_clean.csv", index_col=0)
AMOUNTS = CLEAN["pack_years"]
TEXT = AMOUNTS.astype(str)


def differences(folder, matrix, sheet, *options):
    code, printed, error = command("differences", FAULTS / matrix, FAULTS / sheet, *options, "--out", folder)
    return error if code else summary_in(folder) | {"printed": printed}


@pytest.mark.parametrize(
    ("sheet", "options", "named"),
    [
        ("clean", [], ""),
        ("text", [], "“>40” (S1) as 40"),
        ("units", ["--adjust", "bmi"], ""),
        ("name", ["--adjust", "donor_weight"], ""),
        ("code", [], "“888.0” (S1) lay far from all other values"),
    ],
)
def test_an_untidy_covariate_still_confounds(tmp_path, sheet, options, named):
    found = differences(tmp_path, "confounded.csv.gz", f"covariate_{sheet}.csv", "--case", "case", *options)
    assert (found["verdict"], len(found["adjusted_for"])) == ("confounded", 1)
    assert named in " ".join(found["cautions"])
    assert named in found["printed"]
    assert named in (tmp_path / "report.html").read_text("utf-8").replace("&gt;", ">")


def with_cells(*cells):
    return TEXT.mask(np.arange(len(TEXT)) < len(cells), pd.Series(cells, TEXT.index[: len(cells)]))


UNTIDY = {
    "not done": with_cells("n.d.", "#DIV/0!", "see notes"),
    "slips": with_cells("306", "-1", "9999"),
    "bounds": TEXT.mask(AMOUNTS > 40, ">40"),
    "commas": TEXT.str.replace(".", ","),
    "percents": TEXT + " %",
    "two units": (TEXT + " kg").mask(AMOUNTS > 35, (AMOUNTS / 0.45359237).round(1).astype(str) + " lb"),
    "thousands": (30 * AMOUNTS).map("{:,.0f}".format),
    "keys": "value: " + TEXT,
    "whole": AMOUNTS.round().astype(int),
    "dates": (pd.Timestamp("2020-01-01") + pd.to_timedelta((10 * AMOUNTS).round(), "D")).astype(str),
}


@pytest.mark.parametrize("way", UNTIDY)
def test_other_ways_to_write_it_confound_too(way):
    found = methylsift.differences(
        CLEAN[["group"]].assign(lab_value=UNTIDY[way]), BETAS, case="case", adjust="lab_value"
    )
    assert (found.verdict, found.summary["adjusted_for"]) == ("confounded", ["lab_value"])


def test_a_covariate_whose_levels_were_pooled_away_is_not_said_to_be_allowed_for(tmp_path):
    options = "--case", "case", "--type", "pack_years=category"
    found = differences(tmp_path, "confounded.csv.gz", "covariate_clean.csv", *options)
    assert (found["adjusted_for"], list(found["not_adjusted_for"])) == ([], ["pack_years"])
    assert "“pack_years” could not be adjusted for" in found["reason"]


def test_much_text_among_numbers_is_asked_about():
    sheet = CLEAN.assign(pack_years=TEXT.mask(AMOUNTS.quantile(0.3) > AMOUNTS, "never"))
    with pytest.raises(methylsift.InputError, match=r"“pack_years”.*“never”.*--type pack_years=number"):
        methylsift.differences(sheet, BETAS, case="case")
    found = methylsift.differences(sheet, BETAS, case="case", types={"pack_years": "number"})
    assert "samples) could not be read as a number" in " ".join(found.summary["cautions"])


def test_a_code_in_a_trait_leaves_that_sample_out_unless_it_is_confirmed(tmp_path):
    found = differences(tmp_path, "confounded.csv.gz", "trait_code.csv", "--phenotype", "bmi")
    assert (list(found["left_out"]), found["sites"]["significant"] >= 40) == (["S1"], True)
    kept = differences(tmp_path, "confounded.csv.gz", "trait_code.csv", "--phenotype", "bmi", "--keep-extremes", "bmi")
    assert (kept["left_out"], kept["sites"]["significant"] < 20) == ({}, True)
    assert "was kept as you confirmed" in " ".join(kept["cautions"])


def test_a_skewed_confounder_is_still_allowed_for():
    verdicts = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        is_case = np.arange(60) < 30
        amounts = (rng.lognormal(2 + is_case, 0.9) * (rng.random(60) < 0.5 + 0.4 * is_case)).round(1)
        logits = rng.normal(0, 0.3, (60, 300)) + np.outer(amounts / 60, np.arange(300) < 40)
        sheet = CLEAN.assign(group=np.where(is_case, "case", "control"), pack_years=amounts)
        found = methylsift.differences(sheet, pd.DataFrame(special.expit(logits), sheet.index), case="case")
        assert found.summary["adjusted_for"] == ["pack_years"]
        verdicts.append(found.verdict)
    assert verdicts.count("signal") <= stats.binom.ppf(0.995, 20, 0.05)


@pytest.mark.parametrize("analysis", ["differences", "predict"])
def test_visits_are_not_averaged_unasked(tmp_path, analysis):
    arguments = analysis, FAULTS / "trial.csv.gz", FAULTS / "trial_samples.csv", "--case", "drug", "--out", tmp_path
    code, _, error = command(*arguments)
    assert (code, "column “visit” (“pre” and “post”)" in error, "--visit none" in error) == (2, True, True)
    assert ("does not follow people over time" in command(*arguments, "--visit", "visit")[2]) == (analysis == "predict")
    if analysis == "differences":
        assert command(*arguments, "--visit", "none")[0] == 0


def test_whatever_tells_a_persons_samples_apart_is_asked_about_but_for_their_batch():
    betas = pd.read_csv(FAULTS / "trial.csv.gz", index_col=0).T
    sheet = pd.read_csv(FAULTS / "trial_samples.csv", index_col=0)
    is_later = sheet.pop("visit") == "post"
    for column, cells in {"week": 12 * is_later, "age": 40.0 + is_later, "on_drug": is_later}.items():
        with pytest.raises(methylsift.InputError, match=f"column “{column}”"):
            methylsift.differences(sheet.assign(**{column: cells}), betas, case="drug")
    names = sheet["subject"] + np.where(is_later, "_after", "_before")
    with pytest.raises(methylsift.InputError, match="their names"):
        methylsift.differences(sheet.set_axis(names.rename("sample")), betas.set_axis(names), case="drug")
    replicates = sheet.assign(plate=is_later, replicate=1 + is_later)
    assert methylsift.differences(replicates, betas, case="drug").summary["adjusted_for"] == []


def test_a_censored_time_is_not_tested_as_a_number_unasked(tmp_path):
    files = "survival.csv.gz", "survival_samples.csv"
    assert "its event in “os_event”" in differences(tmp_path, *files, "--phenotype", "os_months")
    assert differences(tmp_path, *files, "--phenotype", "os_months", "--event", "none")["compares"] == "trait"
    betas = pd.read_csv(FAULTS / files[0], index_col=0).T
    times, events = (cells for _, cells in pd.read_csv(FAULTS / files[1], index_col=0).items())
    for time, event in (("days_to_death", "vital_status"), ("futime", "fustat"), ("OS.time", "OS"), ("pfs", "x")):
        sheet = pd.DataFrame({time: times, event: events.map({0: "Alive", 1: "Dead"}) if event == "x" else events})
        with pytest.raises(methylsift.InputError, match="censored"):
            methylsift.differences(sheet, betas, phenotype=time)
    assert methylsift.differences(pd.DataFrame({"age_years": times, "dead": events}), betas, phenotype="age_years")


@pytest.mark.parametrize("analysis", ["differences", "predict"])
def test_the_best_cpgs_of_noise_get_no_claim(tmp_path, analysis):
    files = FAULTS / "top_of_noise.csv.gz", FAULTS / "top_of_noise_samples.csv"
    assert command(analysis, *files, "--case", "case", "--out", tmp_path)[0] == 0
    assert (summary_in(tmp_path)["verdict"], "--sites-chosen" in summary_in(tmp_path)["reason"]) == (
        "inconclusive",
        True,
    )


@pytest.mark.parametrize(("n_kept", "is_paired"), [(101, False), (3000, False), (500, True)])
def test_picked_cpgs_are_noticed_at_any_size_and_by_any_test(n_kept, is_paired):
    rng = np.random.default_rng(0)
    sheet = pd.DataFrame({"group": ["case"] * 12 + ["control"] * 12}, [f"s{n:02d}" for n in range(24)])
    logits = rng.normal(0, 0.2, (24, 20_000))
    if is_paired:
        sheet["patient"] = [*range(12)] * 2
        logits += np.tile(rng.normal(0, 1, (12, 20_000)), (2, 1))
    p = (stats.ttest_rel if is_paired else stats.ttest_ind)(logits[:12], logits[12:]).pvalue
    best = pd.DataFrame(special.expit(logits[:, np.argsort(p)[:n_kept]]), sheet.index)
    assert "Say where they were chosen" in methylsift.differences(sheet, best, case="case").summary["reason"]
    assert methylsift.differences(sheet, best, case="case", sites_chosen="elsewhere").verdict == "signal"


def test_a_table_with_row_numbers_is_not_joined_to_the_sheet():
    sheet = CLEAN.reset_index()
    for rows in (sheet, sheet.sort_values("pack_years"), sheet.assign(sample=range(1, 61))):
        with pytest.raises(methylsift.InputError, match="row numbers"):
            methylsift.differences(rows, BETAS.reset_index(drop=True), case="case")


def test_an_unticked_confounder_stands_beside_the_verdict(tmp_path):
    for options in (["covariate_name.csv"], ["covariate_clean.csv", "--adjust", "none"]):
        found = differences(tmp_path, "confounded.csv.gz", *options, "--case", "case")
        (caution,) = (each for each in found["cautions"] if "and with the methylation" in each)
        assert (found["verdict"], caution in found["reason"]) == ("signal", True)
        assert caution in (tmp_path / "report.html").read_text("utf-8").partition("<h2>Results")[0]


def test_a_column_that_only_differs_between_the_groups_seldom_does():
    named = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        is_case = (CLEAN["group"] == "case").to_numpy()
        logits = rng.normal(0, 0.3, (60, 300)) + np.outer(is_case, np.arange(300) < 40)
        sheet = CLEAN[["group"]].assign(crp=rng.normal(5 + 2 * is_case).round(1), diagnosis=np.where(is_case, "x", "y"))
        found = methylsift.differences(sheet, pd.DataFrame(special.expit(logits), sheet.index), case="case")
        named += "may be the cause" in found.summary["reason"]
    assert named <= stats.binom.ppf(0.995, 20, 0.05)


def test_blood_without_cell_fractions_is_cautioned_and_liver_is_not(shared, downloads):
    def summary(study, case):
        matrix, sheet = array_files(shared, study)  # in memory, so that no folder's name gives the tissue away
        return methylsift.differences(
            pd.read_csv(sheet), methylsift.read(matrix), case=case, annotation="blood"
        ).summary

    blood = summary("blood_ra_100", "RA")
    assert "cell mix could not be estimated" in blood["reason"]
    assert "cell mix could not be estimated" in " ".join(blood["cautions"])
    assert "cell mix" not in str(summary("liver_hcc", "tumour"))
    by_name = methylsift.differences(*array_files(shared, "blood_ra_100")[::-1], case="RA", annotation="none")
    assert "cell mix could not be estimated" in by_name.summary["reason"]


@pytest.mark.parametrize(
    ("tissue", "is_named"), [("whole blood", True), ("CD4 cells of blood", False), ("skin", False)]
)
def test_the_sheet_can_say_that_it_is_blood(tissue, is_named):
    found = methylsift.differences(CLEAN.assign(source=tissue), BETAS, case="case", adjust="none")
    assert ("cell mix" in found.summary["reason"]) == is_named


def test_the_covariate_that_took_the_effect_is_blamed_first(shared):
    matrix, sheet = array_files(shared, "blood_ra_100")
    fractions = pd.read_csv(array_files(shared, "blood_ra_658")[1]).drop(
        columns=["phenotype", "age", "sex", "smoking", "chip"]
    )
    found = methylsift.differences(pd.read_csv(sheet).merge(fractions, how="left"), matrix, case="RA")
    assert (found.verdict, "The cause may be the cell mix" in found.summary["reason"]) == ("confounded", True)


def test_a_run_with_every_answer_replays_from_its_settings(tmp_path):
    betas, sheet = simulated()
    files = write_cohort(tmp_path, "a", betas, sheet.assign(age=[888, *sheet["age"][1:]], kit=list(range(1, 7)) * 4))
    answers = "--type", "kit=number", "--keep-extremes", "age", "--adjust", "kit", "--adjust", "age"
    assert command("differences", *files, "--case", "case", *answers, "--out", tmp_path / "a")[0] == 0
    assert (
        command("differences", *files, "--settings", tmp_path / "a" / "settings.toml", "--out", tmp_path / "b")[0] == 0
    )
    assert summary_in(tmp_path / "a")["column_types"]["kit"] == "number"
    assert summary_in(tmp_path / "a") == summary_in(tmp_path / "b")
    assert "COLUMN=number" in command("differences", *files, "--type", "kit", "--out", tmp_path / "c")[2]


IS_CASE = CLEAN["group"] == "case"
AGES = (1.5 * AMOUNTS).round()
PLACE = np.arange(60)


def summary_with(**cells):
    return methylsift.differences(CLEAN[["group"]].assign(**cells), BETAS, case="case").summary


@pytest.mark.parametrize(
    "cells",
    [
        {"age": AGES.mask(IS_CASE & (PLACE % 10 == 0), 0)},
        {"age": AGES.mask(~IS_CASE & (PLACE % 10 == 0), 99)},
        {"age": AGES.mask(PLACE < 4, 124)},
        {"smoking": np.array([3, 1, 5, 2, 9, 4])[pd.qcut(AMOUNTS, 6, labels=False)]},
        {"scan_date": pd.to_datetime(UNTIDY["dates"]).dt.strftime("%d-%b-%y")},
        {"scan_date": UNTIDY["dates"].mask(IS_CASE & (PLACE % 10 == 0), "1900-01-01")},
    ],
)
def test_several_codes_do_not_hide_each_other(cells):
    assert summary_with(**cells)["verdict"] == "confounded"


@pytest.mark.parametrize(
    ("ages", "cause"), [(AGES.mask(PLACE < 8, 365 * AGES), "two units"), (TEXT.mask(IS_CASE, ">35"), "only a limit")]
)
def test_a_column_that_is_not_on_one_scale_is_asked_about(ages, cause):
    with pytest.raises(methylsift.InputError, match=cause):
        summary_with(age=ages)


@pytest.mark.parametrize(
    "cells",
    [
        {"pack_years": (AMOUNTS - 34).clip(lower=0)},
        {"bmi": TEXT.mask(AMOUNTS > 38, "obese")},
        {"tissue": np.where(IS_CASE, "liver", "colon")},
    ],
)
def test_a_signal_names_what_is_not_wholly_allowed_for(cells):
    found = summary_with(**cells)
    assert found["verdict"] == "signal"
    assert f"“{next(iter(cells))}”" in found["reason"].partition(". ")[2]


def test_a_small_study_names_a_column_that_nearly_separates_its_groups():
    sheet = pd.concat(
        [CLEAN[IS_CASE].nlargest(12, "pack_years")[::2], CLEAN[~IS_CASE].nsmallest(12, "pack_years")[::2]]
    )
    found = methylsift.differences(sheet.rename(columns={"pack_years": "bmi"}), BETAS.loc[sheet.index], case="case")
    assert "Not adjusted for: “bmi”" in found.summary["reason"]


def test_visits_are_noticed_in_any_words():
    betas = pd.read_csv(FAULTS / "trial.csv.gz", index_col=0).T
    sheet = pd.read_csv(FAULTS / "trial_samples.csv", index_col=0)
    is_later = sheet.pop("visit") == "post"

    def run(first, second, **cells):
        names = sheet["subject"] + np.where(is_later, second, first)
        named = sheet.assign(**cells).set_axis(names.rename("sample"))
        return methylsift.differences(named, betas.set_axis(names), case="drug")

    for endings in (("_T0", "_T1"), ("-BL", "-EOT"), ("_0h", "_24h"), ("_2010", "_2015"), ("_vor", "_nach")):
        with pytest.raises(methylsift.InputError, match="their names"):
            run(*endings)
    for column, labels in {"treated": ("yes", ""), "batch": ("post", "pre"), "site": ("skin", "gut")}.items():
        with pytest.raises(methylsift.InputError, match=column):
            run("_a", "_b", **{column: np.where(is_later, *labels)})
    assert run("_rep1", "_rep2", dna_conc=np.arange(len(sheet)) / 7).verdict


def test_censoring_is_noticed_in_any_words():
    betas = pd.read_csv(FAULTS / "survival.csv.gz", index_col=0).T
    times, events = (cells for _, cells in pd.read_csv(FAULTS / "survival_samples.csv", index_col=0).items())
    for cells in (
        {"AVAL": times, "CNSR": 1 - events},
        {"time_to_diabetes": times, "diabetes": events},
        {"os_months": times, "death": np.where(events, "x", "")},
        {"os_months": times.astype(str) + np.where(events, "", "+")},
    ):
        with pytest.raises(methylsift.InputError, match="censored"):
            methylsift.differences(pd.DataFrame(cells), betas, phenotype=next(iter(cells)))


def test_row_numbers_are_refused_even_without_the_first_row():
    with pytest.raises(methylsift.InputError, match="row numbers"):
        methylsift.differences(
            CLEAN.reset_index().assign(sample=PLACE + 1), BETAS.reset_index(drop=True)[1:], case="case"
        )


def test_a_remark_about_one_person_is_in_no_legend(tmp_path):
    smoking = np.where(PLACE == 0, "quit after her son died", np.where(AMOUNTS > 34, "current", "never"))
    CLEAN[["group"]].assign(smoking=smoking).to_csv(tmp_path / "sheet.csv")
    differences(tmp_path / "out", "confounded.csv.gz", tmp_path / "sheet.csv", "--case", "case")
    report = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert ("never" in report, "son died" in report) == (True, False)
