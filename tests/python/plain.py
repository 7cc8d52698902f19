"""The judge of the client's answers, in float64."""

import numpy as np


def distances(rows, codebook, scale):
    return np.linalg.norm((rows[:, None] - codebook[None]) / scale, axis=2)
