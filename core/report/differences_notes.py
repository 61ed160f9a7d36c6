"""What the sites, regions and genes show, in plain words."""

from core.differences.method import Differences, SiteTesting
from core.evaluation.qvalues import SIGNIFICANT_Q
from core.phrases import counted, listed
from core.report import verdict_notes


def findings(method: Differences) -> list[str]:
    notes = [
        verdict_notes.headline(method),
        verdict_notes.adjustment_note(method),
        verdict_notes.shuffles_note(method.site_verdict),
        sites_note(method),
        regions_note(method),
        genes_note(method),
    ]
    return list(filter(None, notes))


def sites_note(method: SiteTesting) -> str:
    found = method.site_summary
    if not method.can_be_judged:
        return "With so few people, no site is tested for a difference between the groups."
    if method.terms.aliased:
        return f"No site can get an adjusted p-value. Crude, {found.n_crude:,} would reach q < {SIGNIFICANT_Q}."
    if not found.n_tested:
        return "No site could be tested: that takes values from at least 2 people in each group."
    notes = [
        f"{found.n_significant:,} of {found.n_tested:,} tested sites reach q < {SIGNIFICANT_Q} (λ = "
        f"{found.inflation:.2f})."
    ]
    if found.n_significant and not method.verdict.is_signal:
        notes.append("That is no more than chance or other splits of these people can give.")
    elif found.n_significant and method.terms.tested.shape[1] == 1:
        notes.append(
            f"Of those, {found.n_gains:,} gain methylation and {found.n_significant - found.n_gains:,} lose it."
        )
    if method.site_tests.unadjusted_p is not None:
        notes.append(f"With no covariates or pairs, {found.n_crude:,} would (λ = {found.crude_inflation:.2f}).")
    if method.sets_references_aside:
        notes.append(
            "The reference samples differ from the controls, as another batch would, and so were left out of this test."
        )
    elif method.study.training.is_reference.any():
        notes.append("The reference samples count as controls here.")
    return " ".join(notes)


def regions_note(method: SiteTesting) -> str:
    found = method.regions
    if not found.n_tested:
        return ""
    return (
        f"{len(found.table):,} of {found.n_tested:,} clusters of neighbouring sites hold a region at q < "
        f"{SIGNIFICANT_Q}."
    )


def genes_note(method: SiteTesting) -> str:
    if not method.site_genes or method.gene_table.empty:
        return ""
    table = method.gene_table
    return f"The significant sites and regions touch {counted(len(table), 'gene')}, led by {listed(table['gene'][:3])}."
