"""Run as a module, this compiles the inner loops into Numba's cache."""

import numpy as np

from core.msspca.grid import call_held_out
from core.msspca.training import prepare_training

if __name__ == "__main__":
    samples = np.arange(10)
    values = np.random.default_rng(0).random((10, len(samples)))
    call_held_out(prepare_training(values, samples % 2 == 0, samples * np.nan), samples == 0)
