"""What signal detection's results mean, in plain words. The pages, the report and the command say the same."""

import numpy as np

from core.detection.dmps import background_share
from core.detection.gene_tests import GeneTests
from core.detection.method import SignalDetection
from core.detection.potential import PotentialDmps
from core.detection.verdict import rates_can_tell
from core.differences.site_testing import has_enough_people
from core.metrics.indicators import exact_interval
from core.metrics.qvalues import SIGNIFICANT_Q
from core.outcomes.two_groups import Groups
from core.phrases import counted, how_many, listed, quoted
from core.report import differences_notes, score_notes, study_notes, verdict_notes
from core.study.samples import Samples

WHAT_A_DMP_IS = (
    "A DMP (differentially methylated position) belongs to one person: it is a site where that person lies unusually "
    "far from the reference. Healthy people have some too. What minfi calls a DMP, a site that differs between the "
    "groups, is here a shared site."
)


def findings(method: SignalDetection) -> list[str]:
    """Signal detection's results as paragraphs, the verdict first."""
    notes = [
        verdict_notes.headline(method),
        *(
            note
            for number in range(len(method.predictions))
            for note in (*score_notes.cohort_cautions(method, number), people_note(method, number))
        ),
        differences_notes.sites_note(method),
        differences_notes.regions_note(method),
        f"{WHAT_A_DMP_IS} {dmps_note(method)}",
        genes_note(method.gene_tests, method.groups) if method.study.has_reads and method.gene_tests else "",
    ]
    return list(filter(None, notes))


def details(method: SignalDetection) -> list[str]:
    """What the verdict adjusts for and rests on, the covariates alone, and the small assays."""
    of_scores = [verdict_notes.covariates_note(method.covariates_auc), score_notes.assays_note(method)]
    return [verdict_notes.adjustment_note(method), evidence_note(method), *of_scores]


def reference_note(roles: Samples) -> str:
    """A sentence on what each sample is compared with."""
    if roles.is_reference.any():
        return f"Each sample is compared with the pool of {counted(int(roles.is_reference.sum()), 'reference sample')}."
    return "With no reference, each sample is compared with the pool of other people's controls."


def support_note(roles: Samples) -> str:
    """What this many people can show, before anything is computed."""
    n_controls, n_cases = map(roles.n_people, roles.outcome.groups)
    if not has_enough_people(roles):
        return (
            f"Too few people for a verdict: {roles.outcome.people_needed(roles.people)} You can still look at each "
            "sample's DMPs."
        )
    evidence = "" if rates_can_tell(n_cases, n_controls) else ", if the cases change at the same sites"
    return (
        f"That is enough for a verdict{evidence}. Even if every case is then called rightly, the "
        f"sensitivity will be known only to lie between {exact_interval(n_cases, n_cases)[0]:.0%} and 100%."
    )


def fits_note(potential: PotentialDmps, alpha: float) -> str:
    """A sentence on what makes a potential DMP, and how many a typical sample has."""
    n_potential = np.median([len(tail) for tail in potential.tails])
    return (
        f"A site is a potential DMP if it lies in the top {100 * alpha:.3g}% of the curve fitted to its sample, and "
        f"its level moved by more than {potential.tv_cut:.2f}. A typical sample has {n_potential:,.0f}."
    )


def dmps_note(method: SignalDetection) -> str:
    """Each group's mean number of DMPs, and how many of the cases' are background."""
    counts = method.dmp_counts
    by_hand = method.settings.cutoff
    case, control = quoted(method.groups.case), quoted(method.groups.control)
    means = counts.groupby("group")["dmps"].mean()
    opening = "A" if by_hand is None else f"At the cutoff of {by_hand:.3g}, set by hand, a"
    note = (
        f"{opening} sample of {case} has {counted(round(means['case']), 'DMP')} on average, and one of {control} has "
        f"{means['control']:,.0f}."
    )
    if not means["case"]:
        return note
    if method.verdict.call == "signal":
        return f"{note} So about {background_share(counts):.0%} of the DMPs in {case} are background."
    return (
        f"{note} The verdict is “{method.verdict.call}”, so treat these lists as background: the method "
        "finds DMPs in any data."
    )


def rivals_note(method: SignalDetection) -> str:
    """The range of the methods' DMP counts, with cautions on the verdict and on unequal depth."""
    means = method.rival_tests.counts.pivot_table(index="method", columns="group", values="dmps")
    controls, cases = (f"{means[role].min():,.0f} to {means[role].max():,.0f}" for role in ("control", "case"))
    notes = [
        f"Depending on the method, the DMPs in a sample of {quoted(method.groups.control)} number {controls}, all of "
        f"them natural variation. In one of {quoted(method.groups.case)} they number {cases}."
    ]
    if method.verdict.call != "signal":
        notes.insert(0, f"The verdict is “{method.verdict.call}”, so no gap between the groups here is a finding.")
    if (quality := method.quality()).depth and quality.has_unequal_depth:
        notes.append(
            f"{study_notes.depth_ratio_note(quality.depth, method.groups)} Every one of these tests finds more in "
            "deeper samples, so the groups' counts are not comparable."
        )
    return " ".join(notes)


def evidence_note(method: SignalDetection) -> str:
    """The permutation test of the sites, and the rates of large changes. Empty with too few people."""
    sites = verdict_notes.shuffles_note(method.site_verdict)
    if method.verdict.call == "too few samples" or not (rates := method.rates):
        return ""
    if not rates.libraries_alike:
        return (
            f"{sites} Rates of large changes are not compared, since the groups differ by over a quarter in "
            "how well, or at how many sites, they were measured."
        )
    return (
        f"{sites} Large changes are {min(rates.ratio, 1000):.1f} times as common in {quoted(method.groups.case)} as in "
        f"{quoted(method.groups.control)} (p = {rates.p:.2g})."
    )


def claim(method: SignalDetection, number: int) -> str:
    """What may be claimed from a cohort: of its scores and, for the training cohort, of its sites."""
    return people_note(method, number) if number else f"{verdict_notes.of_sites(method)} {people_note(method, 0)}"


def people_note(method: SignalDetection, number: int) -> str:
    """How well a cohort's people were scored, or why that cannot be measured."""
    outcome = method.predictions[number]
    if number:
        return _test_note(method, number)
    if outcome.performance is None:
        return (
            "Too few people could be scored to validate the scores. That takes at least 2 cases and 3 controls (2 with "
            "a reference), potential DMPs that recur among the cases, and values at enough of those sites."
        )
    area = study_notes.auc_with_interval(outcome.performance.roc)
    notes = [
        f"On {outcome.performance.n_people} held-out people the AUC is {area}.",
        score_notes.unscored_note(outcome),
    ]
    if not outcome.makes_calls:
        notes.append(f"Every call is “cannot tell”, since {outcome.refusal}.")
        return " ".join(filter(None, notes))
    rows = outcome.performance.indicators.set_index("indicator").loc[["Sensitivity", "Specificity"]]
    sensitivity, specificity = (f"{row.value:.0%} ({row.low:.0%} to {row.high:.0%})" for row in rows.itertuples())
    notes.append(f"Sensitivity is {sensitivity} and specificity {specificity}.")
    if not method.study.tests:
        notes.append("Only another cohort can show that it holds elsewhere.")
    return " ".join(filter(None, notes))


def _test_note(method: SignalDetection, number: int) -> str:
    outcome = method.predictions[number]
    cohort = method.study.cohorts[number]
    if outcome.performance:
        measured = study_notes.measured_note(cohort, outcome, "In")
        notes = list(
            filter(None, [measured, score_notes.unscored_note(outcome), verdict_notes.of_score(method, number)])
        )
    else:
        notes = [f"In {quoted(cohort.name)}, {study_notes.unmeasured_note(outcome)}"]
    reasons = outcome.scores["reason"].value_counts().drop("", errors="ignore")
    return " ".join([*notes, *(f"For {n}, the call is “cannot tell”: {reason}." for reason, n in reasons.items())])


def genes_note(genes: GeneTests, groups: Groups) -> str:
    """How many genes have more DMPs in cases, and how much of the data the annotation covers."""
    hits = genes.table["gene"][genes.table["q"] < SIGNIFICANT_Q]
    rows = genes.rows
    named = f": {listed(hits, 3)}" if len(hits) else ""
    found = (
        f"{how_many(len(hits), 'gene', 'has', 'have')} more DMPs in {quoted(groups.case)} at q < {SIGNIFICANT_Q}, of "
        f"{len(genes.table):,} tested{named}."
    )
    return (
        f"{found if len(genes.table) else 'No gene could be tested.'} "
        f"{rows.share_on_known_chromosomes:.0%} of the sites lie on chromosomes that the annotation has, and "
        f"{rows.share_in_genes:.0%} inside genes."
    )
