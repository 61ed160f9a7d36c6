"""Run as a module, this compiles the inner loops into Numba's cache."""

import numpy as np

from core.msspca.components import first_components

if __name__ == "__main__":
    first_components(np.eye(2), np.array([2]))  # the slowest comes before the slow imports

    from core.msspca.cpg_tests import gather_evidence
    from core.msspca.training import prepare_training

    is_case = np.arange(10) < 5
    gather_evidence(training := prepare_training(np.eye(10), is_case, is_case * np.nan), training.everyone)
