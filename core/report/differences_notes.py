"""What the sites, regions and genes show, in plain words."""

from core.differences.method import NO_LABELS, DifferentialMethylation
from core.differences.site_testing import SiteTesting
from core.phrases import counted, how_many, joined, listed, quoted
from core.report import verdict_notes
from core.sheet import columns


def findings(method: DifferentialMethylation) -> list[str]:
    """The results of Differences as paragraphs, the verdict first."""
    notes = [
        verdict_notes.headline(method),
        sites_note(method),
        regions_note(method),
        genes_note(method),
        hidden_factors_note(method),
        contrasts_note(method),
        features_note(method),
        *(replication_note(method, number) for number in range(1, len(method.study.cohorts))),
    ]
    return list(filter(None, notes))


def details(method: DifferentialMethylation) -> list[str]:
    """What the tests adjust for, and the evidence of the verdict."""
    return [verdict_notes.adjustment_note(method), verdict_notes.shuffles_note(method.site_verdict)]


def sites_note(method: SiteTesting) -> str:
    """How many sites are significant, with and without adjustment; or why none was tested."""
    found = method.site_summary
    if method.study.training.outcome_is_made:
        return "Sites are listed by the size of their difference."
    if not method.can_be_judged:
        return "With so few people, no site is tested for a difference between the groups."
    if method.terms.aliased:
        crude = f"Without adjustment, {_count(found.n_crude)} would reach q < {method.thresholds.q:g}."
        return f"No site can get an adjusted p-value. {crude}"
    if not found.n_tested:
        return "No site could be tested: that takes values from at least 2 people in each group."
    notes = [
        f"{how_many(found.n_significant, 'site', 'reaches', 'reach')} {method.significance}, of {found.n_tested:,} "
        f"tested (inflation λ = {found.inflation:.2f})."
    ]
    if found.n_significant and not method.verdict.backs_sites:
        notes.append(_no_finding(method))
    elif found.n_significant and method.has_direction:
        notes.append(_directions_note(method))
    if found.n_by_q > found.n_significant:
        notes.append(f"Another {found.n_by_q - found.n_significant:,} pass q, but change too little.")
    if method.site_tests.unadjusted_p is not None:
        by_q = " pass q" if method.thresholds.min_difference else ""
        notes.append(f"Without adjustment, {_count(found.n_crude)} would{by_q} (λ = {found.crude_inflation:.2f}).")
    if method.sets_references_aside:
        notes.append(
            "The reference samples differ from the controls, as another batch would, and so were left out of this test."
        )
    elif method.study.training.is_reference.any():
        notes.append("The reference samples count as controls here.")
    return " ".join(notes)


def _no_finding(method: SiteTesting) -> str:
    return f"With the verdict “{method.verdict.call}”, that is no finding."


def _count(number: int) -> str:
    return f"{number:,}" if number else "none"


def _directions_note(method: SiteTesting) -> str:
    gains = method.site_summary.n_gains
    up, down = _count(gains), _count(method.site_summary.n_significant - gains)
    return method.study.training.outcome.wording.directions.replace("{up}", up).replace("{down}", down)


def regions_note(method: SiteTesting) -> str:
    """How many regions are significant. Empty if no cluster was tested."""
    found = method.regions
    if not found.n_tested:
        return ""
    note = (
        f"In {counted(found.n_tested, 'cluster')} of neighbouring sites, "
        f"{how_many(len(found.table), 'DMR', 'reaches', 'reach').replace('No ', 'no ')} {method.significance}."
    )
    if len(found.table) and not method.verdict.backs_sites:
        note += f" {_no_finding(method)}"
    return note


def genes_note(method: SiteTesting) -> str:
    """How many genes the findings touch, and the first three. Empty unless there are some, which the verdict backs."""
    if not method.site_genes or method.gene_table.empty or not method.verdict.backs_sites:
        return ""
    table = method.gene_table
    return f"The significant sites and DMRs touch {counted(len(table), 'gene')}, led by {listed(table['gene'][:3])}."


def hidden_factors_note(method: DifferentialMethylation) -> str:
    """How many hidden factors were adjusted for, and the result without them. Empty unless they were asked for."""
    if not method.wants_hidden_factors:
        return ""
    if not (without := method.without_hidden):
        return "No hidden factor was found that the study could bear, so none is adjusted for."
    found = without.summary
    return (
        f"{counted(method.hidden_factors.shape[1], 'hidden factor is', 'hidden factors are')} adjusted for. Without, "
        f"the verdict is “{without.verdict.call}”, and {how_many(found.n_significant, 'site', 'is', 'are').lower()} "
        f"significant (λ = {found.inflation:.2f}). Report both: hidden factors can make p-values too small in a small "
        "study, and can remove a true effect that touches many sites."
    )


def contrasts_note(method: DifferentialMethylation) -> str:
    """The contrasts with the most significant sites. Empty if there are no contrasts."""
    if not method.contrasts:
        return ""
    counts = method.ranked_contrasts
    counts = counts[counts["is_within"] == counts["is_within"].all()]
    which = counted(len(counts), "contrast")
    if method.study.training.outcome.within_groups():
        which += " within a group" if counts["is_within"].all() else " between the groups"
    best = counts[counts["significant"] > 0].head(3)
    leading = joined([f"{quoted(name)} ({count:,})" for name, count in best[["contrast", "significant"]].to_numpy()])
    note = (
        f"Of {which}, the most significant sites are in {leading}. Each has its own q-values, and the verdict is of "
        "the main test alone."
        if leading
        else f"None of the {which} has a significant site."
    )
    return f"{note} {contrast_caveats(method)}".strip()


def contrast_caveats(method: DifferentialMethylation) -> str:
    """Which contrasts could not be tested, and what one within a group cannot show."""
    assert method.contrasts
    untested = method.contrasts.counts.query("tested == 0")["contrast"]
    notes = []
    if len(untested):
        notes.append(
            f"{listed(untested, 2)} could not be tested: the covariates give those groups, as when they share no batch."
        )
    if method.ranked_contrasts["is_within"].any():
        notes.append("A change in one group and none in another does not show that the groups differ.")
    return " ".join(notes)


def features_note(method: DifferentialMethylation) -> str:
    """How many features of each kind are significant. Empty if none was tested."""
    table = method.feature_table
    counts = table.groupby("kind", observed=True, sort=False).agg(n=("significant", "sum"), tested=("p", "count"))
    names = {"promoter": "promoters", "tile": "tiles"}
    parts = [
        f"{n:,} of {tested:,} {names.get(kind) or f'features of {quoted(kind)}'}"
        for kind, n, tested in counts.itertuples(name=None)
    ]
    if not parts:
        return ""
    unsupported = f" {_no_finding(method)}" if table["significant"].any() and not method.verdict.backs_sites else ""
    return f"Tested as wholes, {joined(parts)} reach {method.significance}.{unsupported}"


def replication_note(method: DifferentialMethylation, number: int) -> str:
    """How the significant sites fare in a test cohort, which is numbered from 1."""
    name = f"the test cohort {quoted(method.study.cohorts[number].name)}"
    tests = method.cohort_tests[number]
    cohort = method.study.cohorts[number]
    if tests.why_not == NO_LABELS:
        wanted = method.study.training.outcome.columns
        lacking = [each for each in wanted if not columns.find_column(cohort.sheet, each)]
        cause = f"its labels in {listed(wanted)} are not those that are compared. Spell them as in the first sheet"
        cause = f"its sheet has no column {listed(lacking)}" if lacking else cause
        return f"The sites could not be tested again in {name}, since {cause}."
    if tests.why_not:
        return f"The sites could not be tested again in {name}, since {tests.why_not}."
    if not (n_significant := method.site_summary.n_significant):
        return f"There is no significant site to replicate in {name}."
    found = method.replicated(number)
    adjusted = f"adjusted for {listed(tests.adjusted_for, 6)}" if tests.adjusted_for else "with no covariates"
    opening = (
        f"In {name} ({counted(tests.n_people, 'person', 'people')}, {adjusted}), {len(found):,} of the "
        f"{counted(n_significant, 'significant site')} could be tested."
    )
    if found.empty:
        return opening
    passing = f"{found['replicates'].sum():,} reach q < {method.thresholds.q:g} there, corrected over these sites alone"
    if (own := cohort.outcome.comparison) != method.study.training.outcome.comparison:
        opening += f" There the analysis was to {own}."
    agreeing = f"{found['agrees'].sum():,} ({found['agrees'].mean():.0%}) change the same way, where chance gives half"
    return f"{opening} Of those, {agreeing}; and of these, {passing}."
