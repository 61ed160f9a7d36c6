"""What a simulation study shows, in plain words."""

import pandas as pd

from core.phrases import counted
from core.simulation.counts import SITES_PER_REGION, Simulation

WANTED_POWER = 0.8


def power_note(table: pd.DataFrame, design: Simulation) -> str:
    """A simulation's design, and how often its studies found a signal."""
    changed = f"{design.changed_share:.0%} of regions changed by {design.effect:g}"
    return (
        f"Design: {design.n_cases} cases, {design.n_controls} controls, {counted(design.n_reference, 'reference')}, "
        f"{design.depth:g} reads per site and {changed if design.changed_share else 'no true change'}. "
        f"{_outcome(table, design)} {fixed_parts(design)}"
    )


def fixed_parts(design: Simulation) -> str:
    """The parts of a design that no slider sets."""
    return (
        f"Each study has {design.n_sites:,} sites in regions of {SITES_PER_REGION}, with {design.missing_share:.0%} of "
        f"the values missing. A case carries {design.penetrance:.0%} of the changed regions, and people vary with a "
        f"beta-binomial correlation of {design.noise:g}."
    )


def curve_name(curve: pd.DataFrame) -> str:
    """A curve's design, for its legend."""
    own = curve.iloc[0]
    return f"{own['depth']:g} reads, change {own['effect']:g} in {own['changed_share']:.0%}"


def curve_note(curve: pd.DataFrame) -> str:
    """How many people a design needs."""
    enough = curve["per_group"][curve["power"] >= WANTED_POWER]
    needed = f"{enough.iloc[0]} people" if len(enough) else f"over {curve['per_group'].max()} people"
    return f"With {curve_name(curve)}, finding {WANTED_POWER:.0%} of the changed sites takes {needed} a group."


def _outcome(table: pd.DataFrame, design: Simulation) -> str:
    mean = table.mean(numeric_only=True)
    verdicts = f"{(table['verdict'] == 'signal').sum()} of {len(table)} simulated studies"
    if design.changed_share:
        return (
            f"The verdict is “signal” in {verdicts}. Shared sites find {mean['power']:.0%} of the changed sites, and "
            f"{mean['false_share']:.0%} of those found are false. One case's DMPs find {mean['dmp_power']:.0%}, with "
            f"{mean['dmp_false_share']:.0%} false."
        )
    return (
        f"Nothing differs between these groups, and the verdict is “signal” in {verdicts}. Yet a case has "
        f"{counted(round(mean['dmps_per_case']), 'DMP')}, and classifying sites as published reaches an accuracy of "
        "up to "
        f"{table['site_accuracy_with_log_p'].fillna(0).max():.0%}. The classifier learns whose site it is, and "
        "profits when one group has more rows; neither says anything about a new person."
    )
