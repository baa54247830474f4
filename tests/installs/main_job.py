"""Runs a user's main job on an installed Teravox, and compares its numbers with NumPy's.

Usage: main_job.py [--command PROGRAM] [--server URL_FILE]
It writes cube.fits in the current folder. scripts/try_installs.sh runs it in each installation.
"""

import argparse
import subprocess

import numpy as np
import teravox
from astropy.io import fits
from astropy.stats import mad_std

parser = argparse.ArgumentParser()
parser.add_argument("--command", default="teravox")
parser.add_argument("--server")
options = parser.parse_args()

make = ["make-cube", "-o", "cube.fits", "--shape", "96,80,64", "--overwrite"]
subprocess.run([options.command, *make], check=True, stdout=subprocess.DEVNULL)
cube = teravox.open("cube.fits", server=options.server)
axis = cube.spectral_axis
slab = cube.spectral_slab(axis[8], axis[55])
noise = slab.mad_std()
line = slab.with_mask(slab > 4 * noise)

voxels = fits.getdata("cube.fits").squeeze()[8:56].astype(float)
np.testing.assert_allclose(noise.value, mad_std(voxels, ignore_nan=True), rtol=1e-6)
kept = np.where(voxels > 4 * noise.value, voxels, 0)
seen = kept.any(axis=0)
assert seen.sum() > 10, "the cube has too little signal to compare"
spectra, positions = kept[:, seen], axis[8:56]
width = abs(positions[1] - positions[0])

total = line.moment(order=0)
expected = spectra.sum(axis=0) * cube.unit * width
np.testing.assert_allclose(total.to_value(expected.unit)[seen], expected.value, rtol=1e-5)
centre = line.moment(order=1).to_value(axis.unit)
expected = positions.value @ spectra / spectra.sum(axis=0)
# The map is float32, so its error follows the axis's values.
np.testing.assert_allclose(centre[seen], expected, rtol=0, atol=2e-7 * abs(positions.value).max())
assert np.isnan(centre[~seen]).all()
print(f"The noise and the moments of {seen.sum()} pixels agree with NumPy.")
