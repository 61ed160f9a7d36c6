from functools import cache, partial

import numpy as np
import pandas as pd
import pytest

import methylsift
from benchmarks.designs import ANALYSES
from tests.support import against_r, assert_as_in_r, command, designed, summary_in, write_designed

SHEET, BETAS = designed(n_people=60, share_with_event=0.6, effect=1, n_sites=200, seed=1)
DATES = (pd.Timestamp("2012-01-01") + pd.to_timedelta(SHEET["time"], "D")).dt.strftime("%Y-%m-%d")
survival = partial(methylsift.differences, data=BETAS, phenotype="time", event="event")


@cache
def of_clean_sheet():
    return survival(SHEET).sites


def test_every_site_is_as_in_coxph_with_ties_gaps_and_strata():
    sheet, betas, expected = against_r("survival")
    sites = survival(sheet, data=betas).sites
    assert_as_in_r(sites, expected, "hazard_ratio")
    assert ((sites["hazard_ratio_low"] > 1) | (sites["hazard_ratio_high"] < 1)).equals(sites["p"] < 0.05)
    assert sites.set_index("site")["n"].to_dict() == betas.count().to_dict()


@pytest.mark.parametrize(
    ("labels", "case"),
    [
        (("Alive", "Dead"), None),
        (("FALSE", "TRUE"), None),
        (("0:LIVING", "1:DECEASED"), None),
        ((1, 2), 2),
        ((1, 0), 0),
    ],
)
def test_events_as_people_write_them_give_the_same_table(labels, case):
    sheet = SHEET.assign(event=np.array(labels)[SHEET["event"]])
    pd.testing.assert_frame_equal(survival(sheet, case=case).sites, of_clean_sheet())


@pytest.mark.parametrize("time", ["days_to_death", "days_to_last_follow_up"])
def test_times_in_two_columns_are_joined_and_shown(time):
    is_dead = SHEET["event"] == 1
    sheet = SHEET.drop(columns="time").assign(
        days_to_death=SHEET["time"].where(is_dead),
        days_to_last_follow_up=SHEET["time"].mask(is_dead, SHEET["time"] // 2),
    )
    found = survival(sheet, phenotype=time)
    pd.testing.assert_frame_equal(found.sites, of_clean_sheet())
    assert {found.summary["phenotype"], found.summary["other_time"]} == {"days_to_death", "days_to_last_follow_up"}


def test_a_second_column_of_times_may_have_another_unit_and_zero_may_mean_none():
    sheet = SHEET.drop(columns="time").assign(
        weeks_to_death=SHEET["time"] * SHEET["event"] / 7, days_to_last_follow_up=SHEET["time"]
    )
    found = survival(sheet, phenotype="weeks_to_death").sites
    np.testing.assert_allclose(found["hazard_ratio"], of_clean_sheet()["hazard_ratio"], rtol=0.01)


@pytest.mark.parametrize(
    "changes",
    [
        {"last_followup_date": DATES},
        {"exit_date": DATES},
        {"date": DATES},
        {"age_death": SHEET["age"] + SHEET["time"] / 365},
        {"age_at_menopause": SHEET["age"][::-1].to_numpy()},
    ],
)
def test_the_age_at_sampling_is_adjusted_for_and_nothing_that_tells_the_time(changes):
    sheet = SHEET.rename(columns={"age": "age_at_initial_pathologic_diagnosis"}).assign(**changes)
    pd.testing.assert_frame_equal(survival(sheet).sites, of_clean_sheet())


def test_an_age_at_death_is_no_covariate_even_as_the_only_age_but_a_date_of_scanning_is():
    sheet = SHEET.drop(columns="age").assign(age_at_death=SHEET["age"] + SHEET["time"] / 365, scan_date=DATES)
    assert survival(sheet).summary["adjusted_for"] == ["plate", "scan_date"]


@pytest.mark.parametrize("name", ["age_at_start_of_follow_up", "age_last_birthday"])
def test_an_age_at_the_start_and_a_date_of_the_lab_stay_covariates(name):
    sheet = SHEET.rename(columns={"age": name}).assign(EPIC_date=DATES[::-1].to_numpy())
    assert survival(sheet).summary["adjusted_for"] == [name, "plate", "EPIC_date"]


def test_a_heading_may_explain_its_codes():
    usual, turned = "Dead (1=yes, 0=no)", "Dead (0=yes, 1=no)"
    pd.testing.assert_frame_equal(survival(SHEET.rename(columns={"event": usual}), event=usual).sites, of_clean_sheet())
    with pytest.raises(methylsift.InputError, match="either way"):
        survival(SHEET.rename(columns={"event": turned}), event=turned)


def test_censored_times_may_be_marked_with_a_plus():
    sheet = SHEET.assign(time=SHEET["time"].astype(str) + np.where(SHEET["event"], "", "+")).drop(columns="event")
    pd.testing.assert_frame_equal(survival(sheet, event="time", types={"time": "number"}).sites, of_clean_sheet())


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"time": [-1, *SHEET["time"][1:]]}, {}, "negative for “S1_0000”"),
        ({"event": np.arange(60) % 3}, {}, "has 3 values"),
        ({"event": SHEET["event"] + 1}, {}, "“1” and “2”, which could be read either way"),
        ({"censored": SHEET["event"]}, {"event": "censored"}, "could be read either way"),
        ({"survival": SHEET["event"]}, {"event": "survival"}, "could be read either way"),
        ({"in_remission": np.where(SHEET["event"], "no", "yes")}, {"event": "in_remission"}, "read either way"),
        ({"event": np.where(SHEET["event"], "dead", "")}, {}, "holds only “dead”, and is blank for 24 samples"),
        ({"time": SHEET["time"] * SHEET["event"]}, {}, "no time for 24 of the 24 people without the event"),
        ({"time": DATES}, {}, "holds dates"),
        ({"time": DATES.str[:4]}, {}, "holds dates"),
        ({"end_date": SHEET["time"] + 43_000}, {"phenotype": "end_date"}, "holds dates"),
        ({"event": 1 * (np.arange(60) < 6)}, {}, "only 6 events"),
        ({"time": SHEET["time"].where(SHEET["event"] == 1)}, {}, "no time for 24 of the 24 people without the event"),
        ({"patient": np.arange(60) // 2}, {}, "one person's samples, but differ in their time"),
        ({}, {"phenotype": None}, "needs the time of follow-up"),
        ({}, {"event": None}, "looks like a time of follow-up"),
    ],
)
def test_what_cannot_be_analysed_is_refused_with_its_cause(changes, options, message):
    with pytest.raises(methylsift.InputError, match=message):
        survival(SHEET.assign(**changes), **options)


def test_events_and_not_people_limit_the_covariates():
    extra = {f"x{number}": np.random.default_rng(number).normal(size=60).round(2) for number in range(4)}
    found = survival(SHEET.assign(event=1 * (np.arange(60) % 4 == 0), **extra), adjust=list(extra)).summary
    assert (len(found["adjusted_for"]), set(found["not_adjusted_for"].values())) == (2, {"there are too few events"})


def test_a_confounder_gives_no_signal_and_a_true_effect_does():
    analysis = ANALYSES["survival, 100 people, 50 events"]
    calls = [analysis.run(seed=seed, confounder="age", n_sites=200).verdict.call for seed in range(12)]
    assert (calls.count("signal") <= 2, calls.count("confounded") >= 6) == (True, True)
    assert sum(analysis.run(seed=seed, effect=0.6).verdict.is_signal for seed in range(4)) >= 3


def test_the_command_writes_regions_and_curves_and_its_settings_replay_it(tmp_path):
    files = write_designed(tmp_path, n_people=60, share_with_event=0.6, effect=1, seed=1)
    options = ["--phenotype", "time", "--event", "event", "--figures", "png"]
    code, printed, _ = command("differences", *files, *options, "--out", out := tmp_path / "out")
    assert (code, summary_in(out)["verdict"], summary_in(out)["events"]) == (0, "signal", 36)
    assert "an event means that “event” is “1”" in printed
    assert pd.read_csv(out / "regions.csv")["hazard_ratio"].notna().any()
    assert "test of proportional hazards" in (out / "figures" / "captions.txt").read_text("utf-8")
    assert command("differences", *files, "--settings", out / "settings.toml", "--out", tmp_path / "again")[0] == 0
    assert (tmp_path / "again" / "differences.csv").read_bytes() == (out / "differences.csv").read_bytes()


def test_the_time_in_other_units_changes_nothing_and_is_no_confounder():
    found = survival(SHEET.assign(os_months=(SHEET["time"] / 30.4).round(2)))
    pd.testing.assert_frame_equal(found.sites, of_clean_sheet())
    assert "os_months" not in found.summary["reason"]
    assert survival(SHEET.assign(copy=SHEET["time"]), adjust="copy").verdict != "signal"


def test_the_gdcs_blanks_and_older_names_give_the_same_table():
    is_dead = SHEET["event"] == 1
    times = SHEET["time"].astype(str)
    sheet = SHEET.drop(columns="time").assign(
        death_days_to=times.where(is_dead, "'--"), last_contact_days_to=times.mask(is_dead, "[Not Available]")
    )
    pd.testing.assert_frame_equal(survival(sheet, phenotype="last_contact_days_to").sites, of_clean_sheet())


def test_times_of_death_do_not_replace_those_of_relapse():
    sheet = SHEET.rename(columns={"time": "followup_days", "event": "relapse"})
    sheet["days_to_death"] = (SHEET["time"] + 400).where(SHEET["event"] == 1)
    pd.testing.assert_frame_equal(survival(sheet, phenotype="followup_days", event="relapse").sites, of_clean_sheet())


def test_a_test_sheet_gets_the_same_checks():
    sheet, betas = designed(n_people=60, share_with_event=0.6, effect=1, n_sites=200, truth=1, seed=2)
    usual, worded = (
        survival(SHEET, test=[(each, betas)]).sites
        for each in (sheet, sheet.assign(event=np.where(sheet["event"], "Dead", "Alive")))
    )
    pd.testing.assert_frame_equal(worded, usual)
    for changes, message in (
        ({"event": sheet["event"] + 1}, "Write the events alike"),
        ({"time": -sheet["time"]}, "negative"),
    ):
        with pytest.raises(methylsift.InputError, match=message):
            survival(SHEET, test=[(sheet.assign(**changes), betas)])
