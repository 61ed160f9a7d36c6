"""The methods paragraph, written from the settings that were used."""

import math

from core.detection.method import SignalDetection
from core.detection.validation import held_out_groups
from core.differences import regions, site_genes
from core.differences.method import Differences, SiteTesting
from core.figures.detection import MEASURE_NAMES
from core.method import Method
from core.msspca.method import MsSpca
from core.msspca.selection import MODELS_COMBINED
from core.msspca.settings import INNER_FOLDS, OUTER_FOLDS
from core.msspca.validation import ENOUGH_RIVALS
from core.phrases import counted, joined
from core.preprocessing.preparation import MOST_MISSING
from core.report import check_notes
from core.report.score_notes import formula_note
from core.saved_models.signature import SIGNATURE_SITES
from core.study.measurements import Filters

CUTOFF_NAMES = {"youden": "Youden's index", "posterior": "a classifier's posterior", "mixture": "a gamma mixture"}


def of_prediction(method: MsSpca) -> str:
    settings = method.settings
    grid = method.grid
    table = method.models
    n_shortlisted = int(table["shortlisted"].sum())
    frozen = {method.selection_of(number).frozen for number in range(len(method.cohorts))}
    shortlist = "the best tenth, with all ties"
    if settings.shortlist_accuracy is not None:
        shortlist = f"those reaching {settings.shortlist_accuracy:g}, or else the best"
    folds = "leave-one-person-out" if grid.leaves_one_out else f"{grid.n_folds}-fold"
    age = " and age-correlation" if table["w_age"].any() else ""
    blend = method.final.blend
    aim = (
        "a probability of one half"
        if settings.calls_by == "probability"
        else f"a {settings.calls_by} of {settings.calls_share:.0%}"
    )
    return _paragraph(
        "We used model-selection supervised PCA (Wilhelm 2014, BMC Bioinformatics 15:193) in Methylsift.",
        *_preparation(method),
        method.study.has_reads and f"Levels were methylated over total reads. {_filters(settings.filters)}",
        f"CpGs that were constant or missing in over {MOST_MISSING:.0%} of training samples were dropped, and other "
        "gaps filled with the training mean.",
        settings.sva
        and "Surrogate variables (Leek and Storey 2008) were removed; unlike in the paper, they were estimated within "
        "each training fold and applied to other samples without labels (Parker et al. 2014).",
        "Values were COPA-scaled by the median and MAD. Departing from the paper, these were the training samples', "
        "the MAD was floored at its 5% quantile, and the result was clipped to ±5.",
        settings.scale_each_cohort
        and False in frozen
        and "For the selected score, each cohort was instead scaled by itself, as in the paper.",
        f"CpGs were ordered by weighted ranks of t or Mann–Whitney, Bartlett or Levene{age} tests.",
        f"The {len(table):,} models, whose grid is our reconstruction, were compared by balanced accuracy in {folds} "
        f"cross-validation, and {n_shortlisted:,} were shortlisted ({shortlist}).",
        False in frozen
        and f"The selected score is the mean of the {counted(min(MODELS_COMBINED, n_shortlisted), 'model')} "
        "ranked first "
        "by Eval1 − EV1dist on the unlabelled cohort.",
        True in frozen and "For a small cohort, or on request, the selected score is the mean of the whole shortlist.",
        f"The final score, which we report, blends the mean of the whole shortlist ({1 - blend.ridge_share:.0%}) with "
        f"a ridge regression on the {counted(blend.ridge_cpgs, 'CpG')} with the largest t ({blend.ridge_share:.0%}; "
        f"penalty {blend.penalty:.3g}). Inner cross-validation set the blend, and chose the "
        "heaviest penalty within half a standard error of the best AUC.",
        f"Probabilities come from Platt scaling of held-out training scores, on which the cutoff was set for {aim}.",
        formula_note(method.model),
        "EVORA, nearest shrunken centroids, an elastic net and plain supervised PCA were run on the same folds.",
        "Small assays took the CpGs with the largest moderated t in each fold, weighted by diagonal discriminant "
        "analysis; their intervals follow Newcombe (2006), with the variance doubled for cross-validation.",
        f"In a further departure, the training cohort was assessed by nested cross-validation ({OUTER_FOLDS} outer "
        f"and up to {INNER_FOLDS} inner folds, each person's samples together).",
        settings.permutations
        and f"The whole procedure was redone with up to {settings.permutations} shuffles of people's labels, stopping "
        f"once {ENOUGH_RIVALS} did as well as the true labels (Besag and Clifford 1991).",
        "The verdict rests on the one-sided partial correlation of the held-out score with the label, counting people, "
        "with the null variance doubled for cross-validation.",
        _adjustment(method),
        "AUC intervals follow DeLong et al. (1988), or a bootstrap of people where they repeat; q-values follow "
        "Storey and Tibshirani (2003), on each person's mean within a group.",
        f"The random seed was {settings.seed}.",
    )


def of_detection(method: SignalDetection) -> str:
    settings = method.settings
    roles = method.study.training
    chosen = method.settings.divergence
    pool = (
        f"{roles.is_reference.sum()} reference samples"
        if roles.is_reference.any()
        else "the other people's controls (a departure)"
    )
    how = "hand"
    if settings.cutoff is None:
        how = CUTOFF_NAMES[settings.cutoff_method if method.cutoffs[settings.cutoff_method] else "youden"]
    by_hand = f", or by hand for {len(settings.families)} of the samples" if settings.families else ""
    log_p = "with" if settings.sites.use_log_p else "without (a departure)"
    return _paragraph(
        "We used signal detection (Sanchez et al. 2019, Int J Mol Sci 20:5343) in Methylsift.",
        *_preparation(method),
        f"Each sample was compared with the {chosen.pooling} of {pool}.",
        f"{_filters(settings.filters)} The least depth held for the reference too (a departure), and "
        f"levels were {chosen.levels}."
        if method.study.has_reads
        else "Betas were compared without weights.",
        method.study.has_reads
        and settings.filters.min_methylated
        and f"{settings.filters.min_methylated} methylated reads were required.",
        f"The distribution of each sample's {MEASURE_NAMES[chosen.measure]} was fitted by ordinary least "
        "squares on the "
        f"ECDF (a departure) and chosen by AIC, with the ECDF itself where the tail fitted poorly{by_hand}.",
        f"Potential DMPs lay beyond the {1 - chosen.alpha:g} quantile with |TV| > {method.potential.tv_cut:.3g};",
        f"DMPs reached a cutoff of {method.cutoff:.3g}, set by {how}."
        if method.cutoff < math.inf
        else "no case had any.",
        method.can_be_judged and "In addition to the paper, sites were tested between the groups.",
        *_site_tests(method),
        method.can_be_judged and "The people's rates of large changes counted as further evidence.",
        method.validation.scores["score"].count()
        and f"People were scored on a signature of up to {SIGNATURE_SITES} sites, with every step redone in each of "
        f"{len(held_out_groups(roles, settings.seed))} folds.",
        method.model and formula_note(method.model),
        method.assays and f"Small assays took the strongest {method.assay_unit}s of each fold's signature.",
        method.study.tests and "Test cohorts were scored on the signature learned from all training samples.",
        len(method.classification.indicators) and f"Sites were classified {log_p} log P among the predictors.",
        method.study.has_reads
        and method.gene_tests
        and "Genes were tested by a one-sided quasi-Poisson model, corrected over all tested genes (a departure).",
        f"The random seed was {settings.seed}.",
    )


def of_differences(method: Differences) -> str:
    return _paragraph(
        "We tested for differential methylation in Methylsift.",
        *_preparation(method),
        method.study.has_reads and _filters(method.settings.filters),
        *_site_tests(method),
        f"The random seed was {method.settings.seed}.",
    )


def _preparation(method: Method) -> list[object]:
    training = method.study.training
    mix = training.cell_mix
    return [
        training.loaded.scan
        and "IDAT files were normalised one sample at a time by the steps of sesame (Zhou et al. 2018): the colour of "
        "type I probes was inferred, dye bias was corrected by matching quantiles, and background by noob (Triche et "
        "al. 2013)"
        + (
            "; values with a pOOBAH detection p above 0.05 were masked."
            if training.loaded.reading.mask_undetected
            else "."
        ),
        check_notes.annotation_note(method.settings.annotation) or None,
        check_notes.masks_note(method.study) or None,
        len(training.snps.columns)
        and "Samples whose SNP probes agreed above 0.9 counted as one person (Heiss and Just 2018).",
        mix
        and mix.fits
        and f"Cell fractions were estimated for {mix.tissue} by non-negative least squares (Houseman et al. 2012).",
    ]


def _site_tests(method: SiteTesting) -> list[object]:
    if not method.can_be_judged:
        return []
    scale = "M-values" if method.measured.are_betas else "the transformed values"
    model = (
        "a quasi-binomial logistic model, weighting each person by depth and by their own overdispersion, with "
        "dispersions moderated after Smyth (2004)"
        if method.study.has_reads
        else f"a linear model of {scale} with empirical Bayes moderated variances (Smyth 2004)"
    )
    has_references = method.study.training.is_reference.any()
    return [
        f"Each person's replicates were joined, and each site was tested by {model}.",
        has_references
        and f"Reference samples {'were left out' if method.sets_references_aside else 'counted as controls'}.",
        _adjustment(method),
        "Q-values follow Benjamini and Hochberg (1995).",
        method.regions.n_tested
        and f"Sites within {regions.LARGEST_GAP} bases were clustered, people's means over windows "
        f"of up to {regions.SIZES[-1]} sites were "
        "tested in the same way, and each cluster's windows were combined by Simes's method before correction over "
        "clusters (Lun and Smyth 2014).",
        method.genes.annotation
        and f"Promoters reached from {site_genes.UPSTREAM} bases before a gene's start "
        f"to {site_genes.DOWNSTREAM} after it.",
        f"The verdict compared the sites' evidence with that under {method.site_verdict.adjusted.n_relabellings} "
        "shuffles of the people's labels.",
    ]


def _adjustment(method: Method) -> str | None:
    terms = method.terms
    allowed = [*terms.names, *(["each person's pair of samples"] if terms.n_blocks else [])]
    return f"The tests allowed for {joined(allowed)}." if allowed else None


def _filters(filters: Filters) -> str:
    return (
        f"Sites needed {filters.min_depth} reads, each sample's deepest "
        f"{100 * filters.top_depth_share:g}% were dropped, "
        f"the context was {filters.context} where stated, and strands were "
        f"{'' if filters.pool_strands else 'not '}pooled."
    )


def _paragraph(*sentences: object) -> str:
    """A sentence that does not apply is given as whatever false value says so."""
    return " ".join(sentence for sentence in sentences if isinstance(sentence, str))
