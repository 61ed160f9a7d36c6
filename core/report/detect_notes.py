"""What signal detection's results mean, in plain words. The pages, the report and the command say the same."""

import numpy as np

from core.detection.dmps import background_share
from core.detection.genes import GeneTests
from core.detection.method import SignalDetection
from core.detection.potential import PotentialDmps
from core.detection.verdict import FEWEST_PEOPLE, Verdict, has_enough_people, rates_can_tell
from core.evaluation.indicators import exact_interval
from core.evaluation.qvalues import SIGNIFICANT_Q
from core.phrases import counted, listed, quoted
from core.report import study_notes
from core.study.samples import Samples


def findings(method: SignalDetection) -> list[str]:
    notes = [
        f"Verdict: {method.verdict.call}. {verdict_note(method)}",
        evidence_note(method.verdict),
        *(people_note(method, number) for number in range(len(method.outcomes))),
        shared_sites_note(method),
        dmps_note(method),
        genes_note(method.gene_tests) if method.study.has_reads and method.gene_tests else "",
    ]
    return list(filter(None, notes))


def reference_note(roles: Samples) -> str:
    if roles.is_reference.any():
        return f"Each sample is compared with the pool of {counted(int(roles.is_reference.sum()), 'reference sample')}."
    return "With no reference, each sample is compared with the pool of other people's controls."


def support_note(roles: Samples) -> str:
    """What this many people can show, before anything is computed."""
    n_cases = roles.n_people(roles.is_case)
    n_controls = roles.n_people(roles.is_control)
    if not has_enough_people(roles):
        return f"Too few people for a verdict: {_people_needed(roles)} You can still look at each sample's DMPs."
    evidence = "shared sites and DMP rates" if rates_can_tell(n_cases, n_controls) else "shared sites alone"
    return (
        f"That is enough for a verdict, from {evidence}. Even if every case is then called rightly, the "
        f"sensitivity will be known only to lie between {exact_interval(n_cases, n_cases)[0]:.0%} and 100%."
    )


def fits_note(potential: PotentialDmps, alpha: float) -> str:
    n_potential = np.median([len(tail) for tail in potential.tails])
    return (
        f"A site is a potential DMP if it lies in the top {100 * alpha:.3g}% of the curve fitted to its sample, and "
        f"its level moved by more than {potential.tv_cut:.2f}. A typical sample has {n_potential:,.0f}. Healthy "
        "samples have them too, so they are not yet a finding."
    )


def dmps_note(method: SignalDetection) -> str:
    counts = method.dmp_counts
    by_hand = method.settings.cutoff
    means = counts.groupby("is_case")["dmps"].mean()
    opening = "A" if by_hand is None else f"At the cutoff of {by_hand:.3g}, set by hand, a"
    note = f"{opening} case has {means[True]:,.0f} DMPs on average, and a control {means[False]:,.0f}."
    if not means[True]:
        return note
    if method.verdict.call == "signal":
        return f"{note} By the controls' rate, about {background_share(counts):.0%} of a case's DMPs are background."
    reason = "There are too few people to test the groups"
    if method.verdict.call == "no signal":
        reason = "The groups do not differ beyond chance"
    return f"{note} {reason}, so treat these lists as background: the method finds DMPs in any data."


def rivals_note(method: SignalDetection) -> str:
    means = method.rival_tests.counts.pivot_table(index="method", columns="is_case", values="dmps")
    notes = [
        f"Depending on the method, a control has {means[False].min():,.0f} to {means[False].max():,.0f} DMPs, all of "
        f"them natural variation, and a case has {means[True].min():,.0f} to {means[True].max():,.0f}."
    ]
    if method.verdict.call != "signal":
        notes.insert(0, f"The verdict is “{method.verdict.call}”, so no gap between the groups here is a finding.")
    if (quality := method.quality()).depth and quality.has_unequal_depth:
        notes.append(
            f"Cases have {quality.depth.ratio:.2f} times the depth of controls. Every one of these tests finds more "
            "in deeper samples, so the groups' counts are not comparable."
        )
    return " ".join(notes)


def shared_sites_note(method: SignalDetection) -> str:
    tests = method.site_summary
    if method.verdict.call == "too few samples":
        return "With so few people, no site is tested for a difference between the groups."
    if not tests.n_tested:
        return "No site could be tested: that takes values from at least 2 cases and 2 others."
    note = f"{tests.n_significant:,} of {tests.n_tested:,} tested sites "
    if tests.n_significant and method.verdict.call != "signal":
        note += f"reach q < {SIGNIFICANT_Q}, which is no more than chance or other splits of these people can give."
    else:
        note += f"differ between the groups at q < {SIGNIFICANT_Q}."
    if tests.references_set_aside:
        note += (
            " The reference samples differ from the controls, as another batch would, and so were left out "
            "of this test."
        )
    return note


def verdict_note(method: SignalDetection) -> str:
    verdict = method.verdict
    if verdict.call == "too few samples":
        return f"Too few samples to say whether the groups differ: {_people_needed(method.study.training)}"
    contrast = f"{quoted(method.groups.case)} and {quoted(method.groups.control)}"
    if verdict.call == "no signal":
        return (
            f"{contrast} differ no more than chance allows. A difference too small for this many people is "
            "not ruled out."
        )
    how = "" if verdict.sites_agree else " Cases carry more large changes, though not at the same sites."
    caveat = study_notes.batch_caveat(method.quality().imbalances)
    return " ".join([f"{contrast} differ by more than natural variation.{how}", *caveat])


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
            f"{sites}. Rates of large changes are not counted: that takes groups that were measured equally well, "
            "and at about as many sites."
        )
    return (
        f"{sites}. Rates of large changes {'support it' if verdict.rates_agree else 'do not'}: cases have "
        f"{min(rates.ratio, 1000):.1f} times as many as controls (p = {rates.p:.2g})."
    )


def claim(method: SignalDetection, number: int) -> str:
    return people_note(method, number) if number else f"{verdict_note(method)} {people_note(method, 0)}"


def people_note(method: SignalDetection, number: int) -> str:
    outcome = method.outcomes[number]
    if number:
        return _test_note(method, number)
    if outcome.performance is None:
        return (
            "Too few people could be scored to validate the scores. That takes at least 2 cases and 3 controls (2 with "
            "a reference), potential DMPs that recur among the cases, and values at enough of those sites."
        )
    area = study_notes.auc_with_interval(outcome.performance.roc)
    measured = f"On {outcome.performance.n_people} held-out people the AUC is {area}"
    if not outcome.makes_calls:
        return f"{measured}. That is not enough to rule out chance, so every call is “cannot tell”."
    rows = outcome.performance.indicators.set_index("indicator").loc[["Sensitivity", "Specificity"]]
    sensitivity, specificity = (f"{row.value:.0%} ({row.low:.0%} to {row.high:.0%})" for row in rows.itertuples())
    notes = [f"{measured}; sensitivity is {sensitivity} and specificity {specificity}."]
    if n_unscored := int(outcome.scores["score"].isna().sum()):
        notes.append(f"{counted(n_unscored, 'sample')} covered too little of the signature to be scored.")
    return " ".join([*notes, "Only another cohort can show that it holds elsewhere."])


def _test_note(method: SignalDetection, number: int) -> str:
    outcome = method.outcomes[number]
    cohort = method.study.cohorts[number]
    if performance := outcome.performance:
        notes = [study_notes.measured_note(cohort, outcome, "In")]
        if performance.beats_chance:
            notes += ["That is better than chance.", *study_notes.batch_caveat(method.quality(number).imbalances)]
        else:
            notes.append("With this many people, chance could explain that.")
    else:
        notes = [f"In {quoted(cohort.name)}, {study_notes.unmeasured_note(outcome)}"]
    reasons = outcome.scores["reason"].value_counts().drop("", errors="ignore")
    return " ".join([*notes, *(f"For {n}, the call is “cannot tell”: {reason}." for reason, n in reasons.items())])


def genes_note(genes: GeneTests) -> str:
    hits = genes.table["gene"][genes.table["q"] < SIGNIFICANT_Q]
    rows = genes.rows
    named = f": {listed(hits, 3)}" if len(hits) else ""
    return (
        f"{len(hits):,} of {len(genes.table):,} tested genes have more DMPs in cases at q < {SIGNIFICANT_Q}{named}. "
        f"{rows.share_on_known_chromosomes:.0%} of the sites lie on chromosomes that the annotation has, and "
        f"{rows.share_in_genes:.0%} inside genes."
    )


def _people_needed(roles: Samples) -> str:
    return (
        f"it takes {FEWEST_PEOPLE} cases and {FEWEST_PEOPLE} controls (references that resemble the controls can make "
        f"up the third), and there are {roles.n_people(roles.is_case)} and {roles.n_people(roles.is_control)}."
    )
