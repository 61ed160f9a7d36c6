"""What the spike-ins say about conversion, in plain words."""

import pandas as pd

from core.phrases import counted, joined, listed, quoted
from core.quality.conversion import (
    LEAST_CONVERSION,
    LEAST_METHYLATED,
    conversion_of,
    goes_with_phenotype,
    group_medians,
)
from core.study.study import Cohort


def cautions(cohort: Cohort) -> list[str]:
    """Warnings on poor or excessive conversion, and on conversion that goes with the phenotype."""
    found = conversion_of(cohort)
    notes = []
    if found.is_poor.any():
        notes.append(
            f"Conversion is under {LEAST_CONVERSION:.0%} in {listed(cohort.sheet.index[found.is_poor], 8)}, and as low "
            f"as {found.rates.min():.1%}. Their levels will be too high, unless the {found.unmethylated_control} that "
            "you added was methylated."
        )
    if found.is_excessive.any():
        notes.append(
            f"The {found.methylated_control} control is under {LEAST_METHYLATED:.0%} methylated in "
            f"{listed(cohort.sheet.index[found.is_excessive], 8)}. Their levels will be too low, unless it was "
            "unmethylated when you added it."
        )
    measures = {"Conversion": found.rates, f"The level of {found.methylated_control}": found.methylated_levels}
    for name, values in measures.items():
        if goes_with_phenotype(cohort, values):
            notes.append(
                f"{name} {_how_it_differs(cohort, values)}. That shifts the levels of the whole genome, and can pass "
                "for biology. The tests adjust for it only if you add it to the sheet and adjust for it."
            )
    return notes


def _how_it_differs(cohort: Cohort, values: "pd.Series[float]") -> str:
    if not cohort.outcome.group_names:
        return f"goes with {quoted(cohort.phenotype)}"
    medians = [f"{median:.1%} in {quoted(group)}" for group, median in group_medians(cohort, values).items()]
    return f"differs between the groups: typically {joined(medians)}"


def findings(cohort: Cohort) -> list[str]:
    """A sentence on each spike-in's typical level and range."""
    found = conversion_of(cohort)
    notes = []
    if found.rates.notna().any():
        notes.append(f"By the {found.unmethylated_control} spike-in, conversion is {_spread(found.rates)}.")
    if found.methylated_levels.notna().any():
        notes.append(f"Methylation of the {found.methylated_control} spike-in is {_spread(found.methylated_levels)}.")
    return notes


def _spread(values: "pd.Series[float]") -> str:
    spread = f"{values.median():.1%} in a typical sample ({values.min():.1%} to {values.max():.1%})"
    if n_unknown := int(values.isna().sum()):
        return f"{spread}, and unknown in {counted(n_unknown, 'sample')} with too little of it"
    return spread
