"""The cube that most of these tests share: two clouds in noise, with a few blanks."""

import numpy as np
from cubes import cloud, gaussian_noise

SHAPE = (44, 40, 32)
CLOUDS = ((12, 14, 9), (30, 26, 21))
VOXELS = (
    0.02 * gaussian_noise(*SHAPE) + cloud(SHAPE, CLOUDS[0], 2.5) + cloud(SHAPE, CLOUDS[1], 3) / 2
)
VOXELS[:, :2, :3] = VOXELS[17, 33, 5:9] = np.nan
