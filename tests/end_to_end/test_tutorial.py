"""Runs the commands of the processing tutorial, and checks what it says of their results."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from programs import BUILD

PAGE = Path(__file__).resolve().parents[2] / "docs/guide/processing-tutorial.md"


def test_the_tutorial_gives_the_numbers_that_it_promises(tmp_path):
    text = PAGE.read_text()
    script = "trap 'kill $! 2>/dev/null || true' EXIT\n" + "".join(text.split("```\n")[1::2])
    settings = {"PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}"}
    printed = subprocess.check_output(
        ["bash", "-ec", script], cwd=tmp_path, env=settings, text=True, timeout=120
    )
    flux, error = (
        float(re.search(rf"^{name} +(\S+) Jy", printed, re.MULTILINE)[1])
        for name in ("flux", "flux error")
    )
    assert f"{flux:.2f} ± {error:.2f}" in text

    # The survey never had the continuum.
    survey, cards = fits.getdata(tmp_path / "survey.fits", header=True)
    km_s = 299792.458 * (
        1 - (cards["CRVAL3"] + cards["CDELT3"] * np.arange(128)) / cards["RESTFRQ"]
    )
    y, x = np.indices((160, 160))
    disc = survey[(km_s > 1460) & (km_s < 1600)][:, np.hypot(x - 24, y - 113) <= 24]
    assert flux == pytest.approx(
        disc.sum() * (km_s[1] - km_s[0]) / (9 * np.pi / np.log(16)), abs=3 * error
    )

    field = fits.getdata(tmp_path / "velocity.fits")[85:140, :55]
    assert np.nanmedian(abs(field - fits.getdata(tmp_path / "fit.fits", "CENTER"))) < 0.5
    ridge = km_s[fits.getdata(tmp_path / "pv.fits").argmax(axis=0)]
    assert ridge[-10] - ridge[9] == pytest.approx(np.nanmax(field) - np.nanmin(field), rel=0.2)
    history = fits.getheader(tmp_path / "pv.fits")["HISTORY"]
    assert re.findall(r"teravox (\S+)", str(history)) == ["contsub", "smooth", "pv"]
