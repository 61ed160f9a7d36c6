from functools import partial

import numpy as np
import pandas as pd
import pytest

import methylsift
from benchmarks.designs import ANALYSES
from core.outcomes.visits import usual_baseline
from tests.support import against_r, assert_as_in_r, command, designed, summary_in, write_designed

SHEET, BETAS = designed(n_people=16, n_visits=2, effect=1.5, seed=1)
change = partial(methylsift.differences, data=BETAS, visit="visit", case="case")


def test_every_site_is_as_in_limma_on_the_within_person_differences():
    sheet, betas, expected = against_r("visits")
    assert_as_in_r(change(sheet, data=betas).sites, expected)


def test_the_difference_is_that_of_the_groups_mean_changes():
    changes = BETAS.groupby([SHEET["group"], SHEET["visit"]]).mean().groupby("group").diff().dropna()
    expected = -changes.loc["case"].iloc[0] + changes.loc["control"].iloc[0]  # “week 0” sorts first
    found = change(SHEET, adjust="none").sites.set_index("site").query("significant")
    np.testing.assert_allclose(found["difference"], -expected[found.index], atol=1e-5)
    assert (len(found) > 5, set(found["n"])) == (True, {16})


def test_one_group_is_the_paired_test_of_its_visits():
    sheet = SHEET[SHEET["group"] == "case"]
    paired = methylsift.differences(sheet, BETAS, phenotype="visit", case="week 12").sites
    for found in (change(sheet, case=None), change(sheet.drop(columns="group"), case=None)):
        pd.testing.assert_frame_equal(found.sites[["site", "difference", "p"]], paired[["site", "difference", "p"]])
    contrasts = change(SHEET).tables["contrasts"].query("contrast == 'week 12 − week 0 in case'")
    np.testing.assert_allclose(contrasts["p"], paired["p"])


def test_an_age_that_grows_between_visits_does_not_confound_the_change():
    sheet = SHEET[SHEET["group"] == "case"]
    assert change(sheet.assign(age=sheet["age"] + (sheet["visit"] == "week 12")), case=None).verdict == "signal"


def test_a_plate_that_holds_one_visit_confounds_the_change_of_one_group():
    sheet = SHEET[SHEET["group"] == "case"]
    assert change(sheet.assign(plate=sheet["visit"].str[-1]), case=None).verdict == "confounded"


def test_a_covariate_that_moves_a_little_still_shapes_the_change():
    moves = np.random.default_rng(0).normal(0.5, 0.3, 80).round(1) * (np.arange(80) % 2)
    calls = []
    for seed in range(6):
        sheet, betas = designed(n_people=40, n_visits=2, confounder="age", seed=seed)
        sheet = sheet.assign(pack_years=sheet["age"] + moves).drop(columns="age")
        calls.append(change(sheet, data=betas).verdict)
    assert (calls.count("signal") <= 1, calls.count("confounded") >= 3) == (True, True)


def test_the_date_of_a_visit_is_no_batch():
    sheet = SHEET[SHEET["group"] == "case"]
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(16) + 84 * (np.arange(16) % 2), "D")
    found = change(sheet.assign(visit_date=dates.strftime("%Y-%m-%d")), case=None)
    pd.testing.assert_frame_equal(found.sites, change(sheet, case=None).sites)


def test_people_with_one_visit_are_named_and_change_nothing():
    found = change(SHEET.drop(index=["S1_0000", "S1_0003"]))
    assert found.summary["left_out"] == {
        "S1_0001": "its person has no baseline visit",
        "S1_0002": "its person has no later visit",
    }
    pd.testing.assert_frame_equal(found.sites, change(SHEET[4:]).sites)


def test_each_of_several_visits_is_tested_against_the_baseline_as_if_alone():
    sheet, betas = designed(n_people=16, n_visits=3, effect=1.5, seed=1)
    sheet = sheet.drop(index="S1_0002")
    found = change(sheet, data=betas)
    alone = change(sheet[sheet["visit"] != "week 12"], data=betas).sites
    np.testing.assert_allclose(
        found.tables["contrasts"].query("contrast == 'week 24 − week 0, case − control'")["p"], alone["p"]
    )
    assert (found.verdict, found.summary["visits"]) == ("signal", ["week 0", "week 12", "week 24"])


@pytest.mark.parametrize(
    ("visits", "baseline"),
    [
        ("post|Pre", "Pre"),
        ("V10|V2", "V2"),
        ("6|0|12", "0"),
        ("12 months|1 month", "1 month"),
        ("BL|week 4", "BL"),
        ("day 7|day -7", "day -7"),
        ("D7|D-7|D28", "D-7"),
        ("visit-2|visit-1", "visit-1"),
        ("week-12|week-0", "week-0"),
        ("D-1|D-7", ""),
        ("02.2020|11.2019", ""),
        ("on|off", ""),
        ("day 7|week 2", ""),
    ],
)
def test_the_baseline_is_guessed_only_where_it_is_plain(visits, baseline):
    assert usual_baseline(pd.Series(visits.split("|"))) == baseline


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"visit": ["off", "on"] * 16}, {}, "Say which is the baseline"),
        ({}, {"baseline": "week 1"}, "has no “week 1”"),
        ({}, {"subject": "none"}, "Nobody has both the visit “week 0” and a later one"),
        ({"group": ["case", "control"] * 16}, {}, "one person's samples, but differ in “group”"),
        ({}, {"visit": None}, "--visit visit"),
    ],
)
def test_what_cannot_be_analysed_is_refused_with_its_cause(changes, options, message):
    with pytest.raises(methylsift.InputError, match=message):
        change(SHEET.assign(**changes), **options)


def test_a_drift_that_both_groups_share_is_no_signal():
    analysis = ANALYSES["change, 10 against 10, three visits"]
    assert sum(analysis.run(seed=seed, confounder="age", n_sites=200).verdict.is_signal for seed in range(12)) <= 2


def test_counts_find_the_sites_that_changed():
    method = ANALYSES["change, counts, 8 against 8"].run(seed=1, effect=2.5, n_sites=600)
    truth = (
        designed(n_people=16, n_visits=2, effect=9, n_sites=600, seed=1)[1]
        - designed(n_people=16, n_visits=2, n_sites=600, seed=1)[1]
    )
    is_changed = truth.abs().max().to_numpy() > 0
    assert (method.is_significant[is_changed].mean() > 0.5, method.is_significant[~is_changed].mean() < 0.01) == (
        True,
        True,
    )


def test_the_command_says_what_it_compared_and_predict_refuses(tmp_path):
    files = write_designed(tmp_path, n_people=16, n_visits=2, effect=1.5, seed=1)
    code, printed, _ = command(
        "differences", *files, "--case", "case", "--visit", "visit", "--figures", "png", "--out", tmp_path / "out"
    )
    assert (code, summary_in(tmp_path / "out")["baseline"]) == (0, "week 0")
    assert "compare “case” and “control” on each person's change from “week 0” to “week 12”" in printed
    assert (
        "does not follow people over time"
        in command("predict", *files, "--case", "case", "--visit", "visit", "--out", tmp_path)[2]
    )


def test_a_minus_sign_and_a_group_that_is_written_once_change_nothing():
    sheet = SHEET.assign(visit=["day -7", "day 7"] * 16, group=SHEET["group"].where(SHEET["visit"] == "week 0"))
    np.testing.assert_allclose(change(sheet).sites["p"], change(SHEET).sites["p"])


def test_a_test_cohort_is_compared_at_the_visits_that_both_have():
    sheet, betas = designed(n_people=16, n_visits=3, effect=1.5, truth=1, seed=2)
    with_all, with_two = (
        change(SHEET, test=[(each, betas)]).sites for each in (sheet, sheet[sheet["visit"] != "week 24"])
    )
    pd.testing.assert_frame_equal(with_all, with_two)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"visit": ["week -12", "week 0"] * 16}, "Its visits begin with “week -12”"),
        ({"visit": None}, "no column “visit”"),
    ],
)
def test_a_test_cohort_whose_visits_could_be_mistaken_is_refused(changes, message):
    sheet, betas = designed(n_people=16, n_visits=2, effect=1.5, truth=1, seed=2)
    with pytest.raises(methylsift.InputError, match=message):
        change(SHEET, test=[(sheet.assign(**changes).dropna(axis=1), betas)])
