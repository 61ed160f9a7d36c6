"""The figures of sites and regions."""

import numpy as np
import pandas as pd

from core.adjustment.terms import Covariate
from core.differences.intervals import LEVEL
from core.differences.locus import intervals
from core.differences.method import DifferentialMethylation
from core.differences.site_testing import SiteTesting
from core.figures import levels, sites, style
from core.figures.contents import with_caption, with_note, with_omission
from core.figures.heat_maps import heat_map_figure, ward_tree
from core.figures.maps import Colouring
from core.figures.style import Figure
from core.figures.survival import kaplan_meier_figure
from core.outcomes.outcome import Wording
from core.report.catalogue import Catalogue
from core.sheet.column_types import for_printing

SITES_IN_HEAT_MAP = 20
MOST_BARS = 3
NOT_TESTED = "No site has a p-value. The verdict says why."
SITE_MARGIN = 2000

DIFFERENCES = Catalogue()


def wording_of(method: DifferentialMethylation) -> Wording:
    """The outcome's words, with the groups' names marked so that the user can rename them."""
    return style.with_marked_names(method.study.training).wording


def _people(method: SiteTesting) -> levels.People:
    return levels.People.of(method.terms, method.individual_names, method.groups, method.measured.are_betas)


def _tested(method: DifferentialMethylation) -> pd.DataFrame:
    return method.overview.sites.dropna(subset="p")


def _has_tests(method: DifferentialMethylation) -> bool:
    return bool(method.site_summary.n_tested)


def is_adjusted(method: DifferentialMethylation) -> bool:
    """Whether sites were tested with covariates or pairs, so that crude p-values exist beside theirs."""
    return _has_tests(method) and method.site_tests.unadjusted_p is not None


@DIFFERENCES.add(
    "sites_volcano",
    "Volcano",
    "Each dot is a site: the higher, the stronger the evidence. Coloured dots are significant: their q is the share of "
    "them that may be false.",
    _has_tests,
    NOT_TESTED,
    is_main=True,
)
def volcano(method: DifferentialMethylation) -> Figure:
    """Each site's p-value against its difference."""
    return sites.volcano_figure(_tested(method), method.site_summary, wording_of(method))


@DIFFERENCES.add(
    "sites_qq",
    "QQ plot",
    "Noise follows the dashed line. λ near 1 means that most sites do; far above 1, that something touches most of "
    "them, whether the phenotype or a confounder.",
    _has_tests,
)
def qq(method: DifferentialMethylation) -> Figure:
    """The observed p-values against those of noise."""
    return sites.qq_figure(method.overview.qq, method.site_summary, is_adjusted(method))


@DIFFERENCES.add(
    "sites_manhattan",
    "Manhattan plot",
    "Each dot is a site. A tower of neighbours is more convincing than a lone dot.",
    lambda method: _has_tests(method) and method.placement,
    is_main=True,
)
def manhattan(method: DifferentialMethylation) -> Figure:
    """Each site's p-value along the genome."""
    assert method.placement
    genome = method.placement.sites.chromosomes, method.overview.chromosome_ends
    return sites.manhattan_figure(_tested(method), method.site_summary, wording_of(method), *genome)


@DIFFERENCES.add(
    "sites_crude_adjusted",
    "Crude against adjusted",
    "Crude means with no covariates or pairs. Dots below the dashed line owed their evidence to a covariate; those "
    "above it gained from the adjustment.",
    is_adjusted,
)
def adjustment(method: DifferentialMethylation) -> Figure:
    """Each site's adjusted p-value against its crude one."""
    return sites.adjustment_figure(_tested(method), method.site_summary, wording_of(method))


@DIFFERENCES.add(
    "sites_heat_map",
    "Heat map",
    "A column is a sample, and a row a site. The strips above show the phenotype and the covariates.",
    lambda method: len(_tested(method)) > 1,
    NOT_TESTED,
    is_main=True,
    is_finding=True,
)
def heat_map(method: DifferentialMethylation) -> Figure:
    """The best sites' levels, clustered, under strips for the phenotype and up to three covariates."""
    best = _tested(method).head(SITES_IN_HEAT_MAP)
    found = method.levels_at(best.index.to_numpy())
    variables = method.study.training.variables.loc[method.individual_names]

    def strongest_first(covariate: Covariate) -> tuple[float, float]:
        """The p-values come from shuffles, so the smallest tie."""
        closeness = pd.DataFrame(covariate.columns).corrwith(
            pd.Series(method.terms.individuals.outcome.values, dtype=float)
        )
        return covariate.p, -closeness.abs().max()

    people = _people(method)
    strips: dict[str, Colouring] = {
        str(method.study.training.phenotype): people.groups if people.trait is None else people.trait
    }
    strongest = sorted(method.terms.covariates, key=strongest_first)[:MOST_BARS]
    strips |= {each.name: for_printing(variables[each.name], method.terms.individuals.people) for each in strongest}
    centred = np.nan_to_num(found - np.nanmean(found, axis=1, keepdims=True))
    scaled = centred / np.maximum(centred.std(axis=1, keepdims=True), 1e-12)  # so that all sites count alike
    table = pd.DataFrame(found, [levels.site_name(site) for _, site in best.iterrows()], people.names)
    figure = with_caption(
        heat_map_figure(table, (ward_tree(scaled), ward_tree(scaled.T)), strips, people.level_title, list(best.index)),
        f"The {len(best)} best sites in {len(people.names)} samples, both clustered by Ward's method. The sites were "
        "chosen for differing, so the clusters are no validation.",
    )
    reason = "They are those that differ most with the phenotype."
    return with_omission(figure, len(strongest), len(method.terms.covariates), "covariates as strips", reason)


@DIFFERENCES.add(
    "sites_best",
    "The best site",
    "Levels as they were measured, with no adjustment. Any bars are medians, and lines join one person's samples.",
    lambda method, *row: not method.hazard_test and (row or len(method.overview.sites)),
    is_finding=True,
)
def site(method: DifferentialMethylation, row: int | None = None) -> Figure:
    """Each individual's level at a site: by default, the one with the smallest p."""
    rows = np.array([method.overview.sites.index[0] if row is None else row])
    return levels.site_figure(method.levels_at(rows)[0], _people(method), method.site_table(rows).iloc[0])


@DIFFERENCES.add(
    "sites_survival",
    "Survival by the best site",
    "Kaplan-Meier curves with 95% bands; crosses are censored times. They are not adjusted, and a site that was picked "
    "for its p-value parts them more than it would in new people.",
    lambda method, *row: method.hazard_test and (row or _has_tests(method)),
    is_main=True,
    is_finding=True,
)
def survival(method: DifferentialMethylation, row: int | None = None, n_groups: int = 2) -> Figure:
    """Survival in the halves or thirds of a site's levels: by default, of the site with the smallest p."""
    assert method.hazard_test
    rows = np.array([method.overview.sites.index[0] if row is None else row])
    found = method.levels_at(rows)[0]
    named = method.site_table(rows).iloc[0]
    outcome = method.hazard_test.outcome
    figure = kaplan_meier_figure(outcome.curves_by(found, n_groups), f"{outcome.column}; by {levels.site_name(named)}")
    caption = f"Survival by methylation at {named['site']}, cut at its {'median' if n_groups == 2 else 'thirds'}."
    figure = with_caption(figure, caption)
    if np.isnan(named["p"]):
        return figure
    steady = method.hazard_test.changes_over_time(found)
    return with_note(
        figure,
        f"The hazard ratio for one SD is {named['hazard_ratio']:.2f} (95% interval {named['hazard_ratio_low']:.2f} to "
        f"{named['hazard_ratio_high']:.2f}; p = {named['p']:.2g}, q = {named['q']:.2g}). "
        + ("It changes over time, so read it as an average" if steady < LEVEL else "No change in it over time shows")
        + f" (test of proportional hazards, p = {steady:.2g}).",
    )


@DIFFERENCES.add(
    "locus_levels",
    "The best DMR",
    "Levels as they were measured, over any genes. Lines are the groups' means.",
    lambda method, *wanted: method.placement and (wanted or len(method.regions.table)),
    is_main=True,
    is_finding=True,
)
def locus(method: SiteTesting, wanted: str | None = None) -> Figure:
    """Each individual's levels at a locus: by default, the best region."""
    found = method.locus_levels(intervals(method.regions.table.head(1))[0] if wanted is None else wanted)
    return levels.locus_levels_figure(found, _people(method))


def around(method: DifferentialMethylation, row: int) -> str | None:
    """The interval around a site, if it has a position."""
    for chromosome, position in method.site_table(np.array([row]))[["chrom", "pos"]].dropna().to_numpy():
        return f"{chromosome}:{max(position - SITE_MARGIN, 1)}-{position + SITE_MARGIN}"
    return None
