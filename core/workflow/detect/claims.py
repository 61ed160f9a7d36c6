"""What the results mean, in plain words. The pages and the command say the same."""

import numpy as np
import pandas as pd

from core.detection.dmps import background_share
from core.detection.potential import Potential
from core.detection.verdict import FEWEST_PEOPLE, Verdict, has_enough_people, rates_can_tell
from core.evaluation.indicators import exact_interval
from core.evaluation.qvalues import SIGNIFICANT_Q
from core.io.counts.reader import SampleCounts, describe_layouts
from core.io.matrices.reader import Matrix
from core.phrases import counted, joined, listed, quoted
from core.quality.depth import CountQuality
from core.study.columns import group_sizes
from core.study.roles import Roles
from core.workflow.claims import auc_with_interval, batch_caveat
from core.workflow.detect.steps import DetectAnalysis, People, SiteSummary

UNEQUAL_DEPTH = 1.25


def roles_note(roles: Roles) -> str:
    parts = [
        f"{counted(int(roles.is_case.sum()), 'case')} ({quoted(roles.groups.case)})",
        f"{counted(int(roles.is_control.sum()), 'control')} ({quoted(roles.groups.control)})",
    ]
    if roles.is_reference.any():
        pool = counted(int(roles.is_reference.sum()), "reference sample")
        return f"{joined(parts)}, each compared with the pool of {pool}."
    return f"{joined(parts)}. With no reference, each sample is compared with the pool of other people's controls."


def pooled_controls_warning(roles: Roles) -> str | None:
    """A misspelt label would otherwise become a control unnoticed."""
    sizes = group_sizes(roles.sheet[roles.phenotype or ""][roles.is_control])
    groups = joined([f"{quoted(label)} ({size})" for label, size in sizes.items()])
    return f"Several groups count as controls: {groups}. Check that none is a misspelling." if len(sizes) > 1 else None


def support_note(roles: Roles) -> str:
    """What this many people can show, before anything is computed."""
    n_cases, n_controls = roles.n_people(roles.is_case), roles.n_people(roles.is_control)
    if not has_enough_people(roles):
        return f"Too few people for a verdict: {_people_needed(roles)} You can still look at each sample's DMPs."
    evidence = "shared sites and DMP rates" if rates_can_tell(n_cases, n_controls) else "shared sites alone"
    return (
        f"That is enough for a verdict, from {evidence}. Even if every case is then called rightly, the "
        f"sensitivity will be known only to lie between {exact_interval(n_cases, n_cases)[0]:.0%} and 100%."
    )


def file_notes(analysis: DetectAnalysis) -> list[str]:
    """How the files were understood."""
    data, samples = analysis.project.data, analysis.plan.samples
    if analysis.plan.has_matrix:
        return list(data.load(samples[0].file.key, Matrix).notes)
    return describe_layouts(data.open_each({each.sample: each.file.key for each in samples}, SampleCounts))


def empty_samples_warning(quality: CountQuality) -> str | None:
    usable = quality.samples["usable_sites"]
    empty = usable[quality.samples["nearly_empty"]]
    if empty.empty:
        return None
    return (
        f"Nearly empty: {listed(empty.index)}, with {'at most ' * (len(empty) > 1)}"
        f"{counted(int(empty.max()), 'usable site')} where a typical sample has {usable.median():,.0f}. "
        "Such a sample adds noise, and is best left out."
    )


def depth_note(quality: CountQuality) -> str:
    typical = quality.samples.median(numeric_only=True)
    sites, depth = typical["usable_sites"], typical["median_depth"]
    if quality.are_levels:
        return f"A typical sample has values at {sites:,.0f} CpGs."
    note = f"A typical sample has {sites:,.0f} usable sites at a median depth of {depth:.0f} reads."
    if not has_unequal_depth(quality):
        return f"{note} Cases and controls are about equally deep."
    return (
        f"{note} Cases have {quality.depth_ratio:.2f} times the depth of controls. Divergence grows with depth, "
        "so their DMP counts are not comparable. The verdict and the shared sites allow for this."
    )


def has_unequal_depth(quality: CountQuality) -> bool:
    return not 1 / UNEQUAL_DEPTH <= quality.depth_ratio <= UNEQUAL_DEPTH


def fits_note(potential: Potential, alpha: float) -> str:
    n_potential = np.median([len(tail) for tail in potential.tails])
    return (
        f"A site is a potential DMP if it lies in the top {100 * alpha:.3g}% of the curve fitted to its sample, and "
        f"its level moved by more than {potential.tv_cut:.2f}. A typical sample has {n_potential:,.0f}. Healthy "
        "samples have them too, so they are not yet a finding."
    )


def dmps_note(counts: pd.DataFrame, verdict: Verdict, cutoff_by_hand: float | None) -> str:
    means = counts.groupby("is_case")["dmps"].mean()
    opening = "A" if cutoff_by_hand is None else f"At the cutoff of {cutoff_by_hand:.3g}, set by hand, a"
    note = f"{opening} case has {means[True]:,.0f} DMPs on average, and a control {means[False]:,.0f}."
    if not means[True]:
        return note
    if verdict.call == "signal":
        return f"{note} By the controls' rate, about {background_share(counts):.0%} of a case's DMPs are background."
    reason = (
        "The groups do not differ beyond chance"
        if verdict.call == "no signal"
        else "There are too few people to test the groups"
    )
    return f"{note} {reason}, so treat these lists as background: the method finds DMPs in any data."


def rivals_note(counts: pd.DataFrame, verdict: Verdict, quality: CountQuality) -> str:
    means = counts.pivot_table(index="method", columns="is_case", values="dmps")
    notes = [
        f"Depending on the method, a control has {means[False].min():,.0f} to {means[False].max():,.0f} DMPs, all of "
        f"them natural variation, and a case has {means[True].min():,.0f} to {means[True].max():,.0f}."
    ]
    if verdict.call != "signal":
        notes.insert(0, f"The verdict is “{verdict.call}”, so no gap between the groups here is a finding.")
    if has_unequal_depth(quality):
        notes.append(
            f"Cases have {quality.depth_ratio:.2f} times the depth of controls. Every one of these tests finds more "
            "in deeper samples, so the groups' counts are not comparable."
        )
    return " ".join(notes)


def shared_sites_note(tests: SiteSummary, verdict: Verdict) -> str:
    if verdict.call == "too few samples":
        return "With so few people, no site is tested for a difference between the groups."
    if not tests.n_tested:
        return "No site could be tested: that takes reads from at least 2 cases and 2 others."
    note = (
        f"{tests.n_significant:,} of {tests.n_tested:,} tested sites differ between the groups at q < {SIGNIFICANT_Q}."
    )
    if tests.n_significant and verdict.call != "signal":
        note = (
            f"{tests.n_significant:,} of {tests.n_tested:,} tested sites reach q < {SIGNIFICANT_Q}, which is no more "
            "than chance or other splits of these people can give."
        )
    aside = (
        " The reference samples differ from the controls, as another batch would, and so were left out of this test."
    )
    return note + aside * tests.references_set_aside


def verdict_note(verdict: Verdict, roles: Roles, quality: CountQuality) -> str:
    if verdict.call == "too few samples":
        return f"Too few samples to say whether the groups differ: {_people_needed(roles)}"
    contrast = f"{quoted(roles.groups.case)} and {quoted(roles.groups.control)}"
    if verdict.call == "signal":
        how = "" if verdict.sites_agree else " Cases carry more large changes, though not at the same sites."
        return " ".join([f"{contrast} differ by more than natural variation.{how}", *batch_caveat(quality.imbalances)])
    return (
        f"{contrast} differ no more than chance allows. A difference too small for this many people is not ruled out."
    )


def evidence_note(verdict: Verdict) -> str:
    if verdict.call == "too few samples":
        return ""
    support = "support" if verdict.sites_agree else "do not support"
    sites = f"Shared sites {support} a signal: the best has q = {verdict.site_p:.2g}"
    if verdict.n_relabellings:
        sites += f", and of {verdict.n_relabellings} other splits of the people, {verdict.n_as_strong} did as well"
    rates = verdict.rates
    if not rates.libraries_alike:
        return (
            f"{sites}. Rates of large changes are not counted: that takes groups alike both in depth and in the "
            "number of sites covered."
        )
    return (
        f"{sites}. Rates of large changes {'support it' if verdict.rates_agree else 'do not'}: cases have "
        f"{min(rates.ratio, 1000):.1f} times as many as controls (p = {rates.p:.2g})."
    )


def people_note(people: People) -> str:
    if people.performance is None:
        return (
            "Too few people could be scored to validate the scores. That takes at least 2 cases and 3 controls (2 with "
            "a reference), potential DMPs that recur among the cases, and enough reads at those sites."
        )
    rows = people.performance.indicators.set_index("indicator")
    measured = (
        f"On {people.performance.n_people} held-out people the AUC is {auc_with_interval(people.performance.roc)}"
    )
    if not people.validated:
        return f"{measured}. That shows nothing beyond chance, so every call is “cannot tell”."
    sensitivity, specificity = (
        f"{row['value']:.0%} ({row['low']:.0%} to {row['high']:.0%})"
        for _, row in rows.loc[["Sensitivity", "Specificity"]].iterrows()
    )
    n_unscored = int(people.scores["score"].isna().sum())
    unscored = f" {counted(n_unscored, 'sample')} covered too little of the signature to be scored." * (n_unscored > 0)
    return (
        f"{measured}; sensitivity is {sensitivity} and specificity {specificity}.{unscored} "
        "Only another cohort can show that it holds elsewhere."
    )


def _people_needed(roles: Roles) -> str:
    return (
        f"it takes {FEWEST_PEOPLE} cases and {FEWEST_PEOPLE} controls (references that resemble the controls can make "
        f"up the third), and there are {roles.n_people(roles.is_case)} and {roles.n_people(roles.is_control)}."
    )
