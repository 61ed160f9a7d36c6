"""Signal detection's figures and story, for the report and the Figures page."""

from functools import partial

from core.detection.dmps import tail_densities
from core.detection.signature import CASE_LIKE_ABOVE, SIGNATURE_SITES
from core.detection.validation import held_out_groups
from core.figures import counts, detection, performance, quality
from core.figures import genome as genome_figures
from core.figures import rivals as rival_figures
from core.figures.style import Figure
from core.phrases import joined
from core.report.story import Makers, Story, about
from core.study.roles import REFERENCE
from core.workflow.claims import imbalance_warning, left_out_notes, replicate_notes
from core.workflow.detect import claims, genome, loci, results, rivals, steps
from core.workflow.detect.people import roles_of
from core.workflow.detect.steps import DetectAnalysis

CUTOFF_NAMES = {"youden": "Youden's index", "posterior": "a classifier's posterior", "mixture": "a gamma mixture"}
FIGURE_NAMES = (
    r"people_(scores|roc|confusion)|quality_(sites|sharing|levels|correlation|components|depth|depth_by_group)|"
    r"fit_(whole|tail)|dmps_(per_sample|shared_sites|cutoff|genome)|sites_classification|locus_best_(region|gene)|"
    r"genes|panel"
)


def figures(analysis: DetectAnalysis) -> Makers:
    """By file name. Those that these data cannot give are left out."""
    plan, potential, cutoff = analysis.plan, analysis.result(steps.POTENTIAL), steps.cutoff_of(analysis)
    roles, checked, people, measure = (
        roles_of(analysis),
        analysis.result(steps.QUALITY),
        analysis.result(steps.PEOPLE),
        plan.settings.divergence.measure,
    )
    groups, colours, first = roles.groups, counts.role_colours(roles), int(potential.is_case.argmax())
    view = analysis.result(steps.GENOME_VIEW)
    fit = partial(
        detection.fit_figure, analysis.result(steps.PROFILES)[potential.samples[first]], potential.fits[first], measure
    )
    found: Makers = {
        "people_scores": partial(
            performance.scores_figure, people.scores, groups, CASE_LIKE_ABOVE, "Score (0 control mean, 1 case mean)"
        )
    }
    if people.performance:
        found["people_roc"] = partial(performance.roc_figure, people.performance.roc)
    if people.performance and people.validated:
        found["people_confusion"] = partial(performance.confusion_figure, people.performance.confusion, groups)
    found |= {
        "quality_sites": partial(counts.per_sample_bars, checked.samples["usable_sites"], colours, "Usable sites"),
        "quality_sharing": partial(counts.sharing_figure, checked.sharing),
        "quality_levels": partial(
            quality.density_figure, checked.level_centres, checked.level_densities, colours, "Methylation level"
        ),
        "quality_correlation": partial(counts.correlation_figure, checked.correlations, roles.samples, colours),
        "quality_components": partial(
            quality.components_figure,
            checked.components,
            roles.sheet,
            colours,
            checked.samples["nearly_empty"].to_numpy(),
        ),
        **about("fit", potential.samples[first], {"whole": partial(fit, tail=False), "tail": partial(fit, tail=True)}),
        "dmps_per_sample": partial(detection.counts_figure, results.counts_table(analysis), groups),
        "dmps_shared_sites": partial(detection.shared_sites_figure, view, groups),
    }
    if (densities := tail_densities(potential)) and cutoff < float("inf"):
        found["dmps_cutoff"] = partial(detection.cutoff_figure, densities, cutoff, groups, measure)
    if len(indicators := analysis.result(steps.CLASSIFICATION).indicators):
        found["sites_classification"] = partial(detection.classification_figure, indicators, "Balanced accuracy")
    if not plan.has_matrix:
        found["quality_depth"] = partial(counts.depth_figure, checked.depths, checked.deep_enough, colours)
        found["quality_depth_by_group"] = partial(
            counts.by_group_figure, checked.samples["median_depth"], colours, "Median depth (reads)"
        )
        found["dmps_genome"] = partial(detection.genome_figure, view, groups)
        found |= _genome_figures(analysis)
    return found


def _genome_figures(analysis: DetectAnalysis) -> Makers:
    groups, measure = analysis.plan.roles.groups, detection.MEASURE_NAMES[analysis.plan.settings.divergence.measure]
    found: Makers = {}

    def locus(place: str) -> Figure:
        return genome_figures.locus_figure(loci.find_locus(analysis, place), groups, measure)

    if len(regions := analysis.result(loci.REGIONS)):
        found["locus_best_region"] = partial(locus, loci.intervals(regions.head(1))[0])
    if (genes := analysis.result(genome.GENES)) and len(genes.table):
        found["genes"] = partial(genome_figures.genes_figure, genes.table, groups)
        found["locus_best_gene"] = partial(locus, loci.intervals(genes.table.head(1))[0])
    if len(curve := analysis.result(loci.PANEL).curve):
        found["panel"] = partial(genome_figures.panel_figure, curve)
    if analysis.is_done(rivals.RIVALRY):
        rivalry = analysis.result(rivals.RIVALRY)
        found["rivals_counts"] = partial(rival_figures.rival_counts_figure, rivalry.counts, groups)
        if len(rivalry.indicators):
            found["rivals_classification"] = partial(
                rival_figures.rival_performance_figure, rivalry.indicators, "Balanced accuracy"
            )
    return found


def story(analysis: DetectAnalysis) -> Story:
    plan, checked, verdict = analysis.plan, analysis.result(steps.QUALITY), analysis.result(steps.VERDICT)
    roles, genes = roles_of(analysis), analysis.result(genome.GENES)
    findings = [
        f"Verdict: {verdict.call}. {claims.verdict_note(verdict, roles, checked)}",
        claims.evidence_note(verdict),
        claims.people_note(analysis.result(steps.PEOPLE)),
        claims.shared_sites_note(analysis.result(steps.SITE_SUMMARY), verdict),
        claims.dmps_note(results.counts_table(analysis), verdict, analysis.plan.settings.cutoff),
        genes and genome.genes_note(genes),
    ]
    flow = [
        claims.roles_note(roles),
        claims.pooled_controls_warning(roles),
        *left_out_notes(roles.left_out),
        *replicate_notes(roles, plan.roles.people),
        *claims.file_notes(analysis),
    ]
    checks = [
        claims.depth_note(checked),
        claims.empty_samples_warning(checked),
        *map(imbalance_warning, checked.imbalances),
    ]
    inputs = dict.fromkeys([*(each.file for each in plan.samples), plan.annotation])
    return Story(
        "Signal detection",
        [note for note in findings if note],
        [note for note in flow if note],
        [note for note in checks if note],
        _methods(analysis),
        [original for file in inputs if file for original in file.originals],
        [
            "detect",
            results.SHEET_AS_USED,
            *(["--matrix", "matrix/"] if plan.samples[0].file.originals[1:] else []),
            *(["--genes", plan.annotation.name] if plan.annotation else []),
        ],
    )


def _methods(analysis: DetectAnalysis) -> str:
    plan, potential = analysis.plan, analysis.result(steps.POTENTIAL)
    settings, roles = plan.settings, roles_of(analysis)
    filters, chosen = settings.filters, settings.divergence
    pool = (
        f"{roles.names.count(REFERENCE)} reference samples"
        if roles.is_reference.any()
        else "the other people's controls (a departure)"
    )
    reads = [
        f"Sites needed {filters.min_depth} reads on both sides (a departure)",
        f"{filters.min_methylated} methylated reads were required" * (filters.min_methylated > 0),
        f"each sample's deepest {100 * filters.top_depth_share:g}% were dropped",
        f"the context was {filters.context} where stated",
        f"strands were {'' if filters.pool_strands else 'not '}pooled",
        f"levels were {chosen.levels}.",
    ]
    method = settings.cutoff_method if analysis.result(steps.CUTOFFS)[settings.cutoff_method] else "youden"
    how = "hand" if settings.cutoff is not None else CUTOFF_NAMES[method]
    by_hand = f", or by hand for {len(settings.families)} of the samples" * bool(settings.families)
    others = "the controls" if analysis.result(steps.SITE_SUMMARY).references_set_aside else "everyone else"
    cutoff = steps.cutoff_of(analysis)
    log_p = "with" if settings.sites.use_log_p else "without (a departure)"
    sentences = [
        "We used signal detection (Sanchez et al. 2019, Int J Mol Sci 20:5343) in Methylsift.",
        f"Each sample was compared with the {chosen.pooling} of {pool}.",
        "Betas were compared without weights." if plan.has_matrix else joined(list(filter(None, reads))),
        f"The distribution of each sample's {detection.MEASURE_NAMES[chosen.measure]} was fitted by ordinary least "
        f"squares on the ECDF (a departure) and chosen by AIC, with the ECDF itself where the tail fitted poorly"
        f"{by_hand}.",
        f"Potential DMPs lay beyond the {1 - chosen.alpha:g} quantile with |TV| > {potential.tv_cut:.3g};",
        f"DMPs reached a cutoff of {cutoff:.3g}, set by {how}." if cutoff < float("inf") else "no case had any.",
        f"In addition to the paper, each site was tested in cases against {others} by a moderated quasi-binomial F "
        "test (after Smyth 2004) with Benjamini–Hochberg q-values.",
        "The verdict combined this, checked by relabelling people, with their rates of large changes, at 5% overall."
        * (analysis.result(steps.VERDICT).call != "too few samples"),
        f"People were scored on a signature of up to {SIGNATURE_SITES} sites, with every step redone in each of "
        f"{len(held_out_groups(roles, settings.seed))} folds."
        * bool(analysis.result(steps.PEOPLE).scores["score"].count()),
        f"Sites were classified {log_p} log P among the predictors."
        * bool(len(analysis.result(steps.CLASSIFICATION).indicators)),
        "Genes were tested by a one-sided quasi-Poisson model, corrected over all tested genes (a departure)."
        * bool(plan.annotation),
        f"The random seed was {settings.seed}.",
    ]
    return " ".join(filter(None, sentences))
