"""The settings of the site classifiers, which two pages use."""

from core.figures.detection import CLASSIFIER_NAMES
from core.workflow.detect.steps import DetectAnalysis
from pages.widgets.settings import SEEDS, expert_settings, settings_form


def classifier_settings(analysis: DetectAnalysis) -> None:
    with expert_settings():
        form = settings_form(analysis, "sites")
        form.choice("classifier", "Classifier of sites", "On divergence, |TV| and position.", CLASSIFIER_NAMES)
        form.number("components", "Most principal components", "With all kept, PCA changes no classifier.", (1, 4))
        settings_form(analysis).number("seed", "Random seed", "For splits, folds and relabellings.", SEEDS)
        form.tick(
            "use_log_p",
            "Add log P, which reveals whose site it is",
            "Sanchez et al. use it. Together with the divergence it identifies the sample, and so gives high accuracy "
            "even when the groups do not differ.",
        )
