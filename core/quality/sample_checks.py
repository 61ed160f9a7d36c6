"""Who each sample is, and what is wrong with it: one row for each."""

import numpy as np
import pandas as pd

from core.arrays import Mask
from core.preprocessing.controls import LIMITS
from core.quality.clocks import of_other_age
from core.quality.conversion import conversion_of
from core.quality.samples import Quality
from core.sheet.columns import FEMALE, MALE
from core.study.cell_mix import LARGEST_ERROR
from core.study.fingerprints import ONE_PERSON, TWO_PEOPLE
from core.study.sample_names import with_sample_names
from core.study.sex import stated_sexes
from core.study.study import Cohort

LEAST_DETECTED = 0.9
"""Sound arrays can fail at 5% of their probes."""
SPIKE_IN_COLUMNS = ("conversion", "methylated_control")


def scan_checks(cohort: Cohort) -> pd.DataFrame:
    """What the IDAT files tell of each sample, a row each. It has no columns for other data."""
    return cohort.loaded.scan.checks.loc[cohort.samples] if cohort.loaded.scan else pd.DataFrame(index=cohort.samples)


def failed_controls(cohort: Cohort) -> pd.DataFrame:
    """Marks the control metrics that fall below their limits: samples × metrics, bisulfite conversion first."""
    return scan_checks(cohort).reindex(columns=list(LIMITS)).lt(pd.Series(LIMITS))


def poorly_detected(cohort: Cohort) -> Mask:
    """Marks the samples in which under 90% of the probes are detected."""
    return (scan_checks(cohort).reindex(columns=["detected"])["detected"] < LEAST_DETECTED).to_numpy()


def of_other_sex(cohort: Cohort) -> Mask:
    """Marks the samples whose predicted sex contradicts the sheet."""
    stated, predicted = stated_sexes(cohort.sheet), cohort.sexes["predicted_sex"]
    return ((stated != "") & predicted.isin([FEMALE, MALE]) & (stated != predicted)).to_numpy()


def identity_conflicts(cohort: Cohort) -> tuple[Mask, Mask]:
    """Two masks of samples × samples: one genotype that the sheet does not give one subject; one subject with two."""
    subjects = cohort.subjects.to_numpy(str)
    is_one_subject = (subjects[:, None] == subjects) & (subjects != "")
    others = ~np.eye(len(subjects), dtype=bool)
    return (cohort.agreement > ONE_PERSON) & ~is_one_subject & others, (
        cohort.agreement < TWO_PEOPLE
    ) & is_one_subject & others


def sample_checks(cohort: Cohort, quality: Quality) -> pd.DataFrame:
    """A row for each sample: its person, predicted sex and concerns, with the evidence for them."""
    is_named = (cohort.subjects != "").to_numpy()
    unexpected, broken = identity_conflicts(cohort)
    failed = failed_controls(cohort)
    mix = cohort.cell_mix
    conversion = conversion_of(cohort)
    concerns = {
        "bisulfite conversion failed": failed.filter(like="Bisulfite").any(axis=1),
        "its conversion is poor": conversion.is_poor,
        "its methylated control reads low": conversion.is_excessive,
        "a control probe failed": failed.filter(regex="^(?!Bisulfite)").any(axis=1),
        "few probes are detected": poorly_detected(cohort),
        "its sex is not as stated": of_other_sex(cohort),
        "its clock is far from its age": of_other_age(cohort),
        "its genotype is that of another subject": (unexpected & is_named).any(axis=1) & is_named,
        "its genotype differs from its subject's other samples": broken.any(axis=1),
        "its cell mix is unlike the rest": mix.errors[cohort.samples] > LARGEST_ERROR if mix and mix.fits else False,
    }
    found = pd.DataFrame(concerns, cohort.samples)
    listed = (
        [*found.columns[row], *filter(None, [other])]
        for row, other in zip(found.to_numpy(bool), quality.samples["concern"], strict=True)
    )
    table = pd.DataFrame(
        {
            "person": pd.factorize(cohort.people)[0] + 1,
            "predicted_sex": cohort.sexes["predicted_sex"],
            "concern": ["; ".join(each) for each in listed],
        },
        cohort.samples,
    )
    if mix and mix.fits:
        table = pd.concat([table, mix.fractions.loc[cohort.samples]], axis=1).assign(
            cell_sum=mix.fractions.sum(axis=1, min_count=1), cell_error=mix.errors
        )
    evidence = (
        scan_checks(cohort).drop(columns="y_minus_x", errors="ignore").join(cohort.sexes.drop(columns="predicted_sex"))
    )
    evidence = evidence.assign(conversion=conversion.rates, methylated_control=conversion.methylated_levels)
    table = table.assign(stated_sex=stated_sexes(cohort.sheet)).join(evidence.dropna(axis=1, how="all"))
    return with_sample_names(table.reset_index(names="sample"), cohort.sheet)
