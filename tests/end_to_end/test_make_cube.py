"""make-cube, and what all output files have in common."""

import resource
import signal

import numpy as np
import pytest
from astropy.wcs import WCS
from cubes import gaussian_noise, header, with_blanks, write
from programs import error, written_fits


def test_a_survey_is_seeded_and_has_noise_and_galaxies(tmp_path):
    def survey(seed):
        return written_fits(tmp_path / "c.fits", "make-cube", "--shape=90,80,70", "--seed", seed)[0]

    first = survey(5)
    assert first.data.shape == (70, 80, 90)
    assert np.sqrt(np.mean(first.data[first.data < 0] ** 2)) == pytest.approx(1e-3, rel=0.01)
    assert (first.data > 6e-3).sum() > 100
    assert WCS(first.header).world_axis_physical_types == ["pos.eq.ra", "pos.eq.dec", "em.freq"]
    assert np.array_equal(survey(5).data, first.data)
    assert not np.array_equal(survey(6).data, first.data)


def test_tiling(tmp_path):
    voxels, cards = with_blanks(gaussian_noise(7, 5, 4)), header(CROTA2=10.0)
    options = ("--replicate", write(tmp_path / "in.fits", voxels, cards), "--times=3,2,4")
    got = written_fits(tmp_path / "c.fits", "make-cube", *options)[0]
    np.testing.assert_array_equal(got.data, np.tile(voxels, (4, 2, 3)))
    corner = [[20, 9, 15]]
    assert np.allclose(
        WCS(got.header).wcs_pix2world(corner, 0), WCS(cards).wcs_pix2world(corner, 0), 1e-13
    )


def test_a_failed_write_loses_nothing(tmp_path):
    def small_files_only():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    path = tmp_path / "c.fits"
    path.write_text("precious")
    words = ("make-cube", "--shape=50,50,50", "-o", path)
    assert "--overwrite" in error(1, *words)
    options = {"preexec_fn": small_files_only, "restore_signals": False}
    assert "cannot write" in error(1, *words, "--overwrite", **options)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


def test_a_cube_larger_than_the_disk_is_refused_at_once(tmp_path):
    shape = "--shape=1000000,1000000,1000000"
    assert "needs 4 EB" in error(1, "make-cube", shape, "-o", tmp_path / "c.fits")
