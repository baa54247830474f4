"""Masks line up by their coordinates, against NumPy's slices."""

import numpy as np
import pytest
from astropy.io import fits
from cubes import REST_HZ, gaussian_noise, header, write
from programs import ON_EMULATED_GPU, answer, error, picture, running_service, written_fits

VOXELS = gaussian_noise(21, 18, 12)
LABELS = (gaussian_noise(21, 18, 12, seed=3) > 0).astype(np.int16)
PART = np.s_[3:9, 2:11, 5:20]
ONLY_PART = np.zeros_like(LABELS)
ONLY_PART[PART] = LABELS[PART]
IN_VELOCITY = {"CTYPE3": "VRAD", "CUNIT3": "km/s", "CRVAL3": 299792.458 * (1 - 1.4e9 / REST_HZ)}
IN_VELOCITY["CDELT3"] = -299792.458 * 5e4 / REST_HZ
MASKS = {
    "part": (LABELS[PART], header(CRPIX1=2.0, CRPIX2=2.0, CRPIX3=-1.0), ONLY_PART),
    "padded": (np.pad(LABELS, 3), header(CRPIX1=10.0, CRPIX2=7.0, CRPIX3=5.0), LABELS),
    "mirrored": (
        LABELS[::-1, :, ::-1],
        header(CRPIX1=15.0, CDELT1=0.002, CRPIX3=11.0, CDELT3=-5e4),
        LABELS,
    ),
    "in_velocity": (LABELS, header(**IN_VELOCITY), LABELS),
    "in_fk5": (LABELS, header(RADESYS="FK5", EQUINOX=2000.0), LABELS),
    "image": (LABELS[4], header("ra", "dec"), LABELS[4]),
    "one_channel": (LABELS[4:5], header(CRVAL3=1e9), LABELS[4]),
    "bare": (LABELS, fits.Header(), LABELS),
    "bare_image": (LABELS[4], fits.Header(), LABELS[4]),
}


@pytest.fixture
def cube(tmp_path):
    return write(tmp_path / "c.fits", VOXELS)


@pytest.mark.parametrize("clients", [1, 5])
@pytest.mark.parametrize("name", MASKS)
def test_a_mask_on_the_grid(tmp_path, cube, name, clients):
    labels, cards, selected = MASKS[name]
    words = (cube, "--mask", write(tmp_path / "m.fits", labels, cards), "--clients", clients)
    wanted = np.where(selected, VOXELS, np.nan)
    result = answer("stats", *words, "--box=1:,:,2:")
    assert result["count"] == np.isfinite(wanted[2:, :, 1:]).sum()
    assert result["mean"] == pytest.approx(np.nanmean(wanted[2:, :, 1:], dtype=float))
    np.testing.assert_array_equal(
        written_fits(tmp_path / "o.fits", "export", *words)[0].data, wanted
    )


@pytest.mark.parametrize(
    ("cards", "cause"),
    [
        ({"CRPIX1": 7.5}, "sky"),
        ({"CDELT2": 0.00202}, "sky"),
        ({"RADESYS": "FK4", "EQUINOX": 1950.0}, "sky"),
        ({"CRPIX3": 2.3}, "band"),
        ({"CDELT3": 1e5}, "band"),
        ({"SPECSYS": "BARYCENT"}, "BARYCENT"),
    ],
)
def test_a_mask_on_another_grid(tmp_path, cube, cards, cause):
    words = ("stats", cube, "--mask", write(tmp_path / "m.fits", LABELS, header(**cards)))
    message = error(1, *words)
    assert cause in message and "--mask-by index" in message
    assert answer(*words, "--mask-by=index")["count"] == LABELS.sum()


def test_a_mask_may_share_the_fault_that_an_option_corrects(tmp_path):
    cards = header(**IN_VELOCITY | {"CUNIT3": "m/s"})
    words = (write(tmp_path / "c.fits", VOXELS, cards), "--spectral-unit=km/s")
    mask = write(tmp_path / "m.fits", LABELS, cards)
    assert answer("stats", *words, "--mask", mask)["count"] == LABELS.sum()


def test_a_mask_beside_the_cube_selects_nothing_and_says_so(tmp_path, cube):
    words = (cube, "--mask", write(tmp_path / "m.fits", LABELS, header(CRPIX1=90.0)))
    result = answer("stats", *words)
    assert result["count"] == 0 and "wholly outside" in result["warnings"][0]
    assert np.isnan(written_fits(tmp_path / "o.fits", "export", *words)[0].data).all()


@pytest.mark.parametrize("env", [None, ON_EMULATED_GPU], ids=["cpu", "emulated"])
def test_pictures_and_cuts_see_a_mask_as_blanks(tmp_path, cube, env):
    labels = LABELS * (1 + np.arange(21) % 2).astype(np.int16)
    write(tmp_path / "m.fits", labels[::-1], header(CRPIX3=11.0, CDELT3=-5e4))
    settings = {"program": env["TERAVOX_SERVER_PROGRAM"], "env": env} if env else {}
    with running_service(tmp_path, "--clients=3", **settings) as service:
        for source in (1, 2):
            blanked = write(tmp_path / f"{source}.fits", np.where(labels == source, VOXELS, np.nan))
            sides = [(cube, "--mask=m.fits", f"--source={source}"), (blanked,)]
            sides = [(*side, *service.flags) for side in sides]
            for words in (("slice", "--axis=x", "--index=7"), ("pv", "--from=1,2", "--to=19,9")):
                got, wanted = (written_fits(tmp_path / "o.fits", *words, *one) for one in sides)
                np.testing.assert_array_equal(got[0].data, wanted[0].data)
            view = ("--size=48", "--azimuth=30", "--mode=tf")
            got, wanted = (picture(tmp_path / "o.png", *one, *view) for one in sides)
            np.testing.assert_array_equal(got, wanted)
