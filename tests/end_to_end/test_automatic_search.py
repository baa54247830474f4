"""find --auto, on sources of known flux in noise of known level."""

from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from cubes import cloud, gaussian_noise, header, write
from programs import SERVICES, answer, error, run, running_service
from scipy import ndimage

BEAM = {"BMAJ": 0.006, "BMIN": 0.006}


def beam_noise(shape, seed, hanning=False):
    width = 3 / np.sqrt(16 * np.log(2))
    voxels = ndimage.gaussian_filter(gaussian_noise(*shape, seed), (0, width, width), mode="wrap")
    if hanning:
        voxels = ndimage.convolve1d(voxels, [0.25, 0.5, 0.25], axis=0, mode="wrap")
    return voxels / voxels.std()


def survey(counts, peak, seed, hanning=False):
    """Returns noise, a grid of sources 24 voxels apart, and their places."""
    places = 12 + 24 * np.indices(counts).reshape(3, -1).T
    model = np.tile(peak * cloud((24, 24, 24), (12, 12, 12), 2), counts[::-1])
    return beam_noise(tuple(24 * count for count in counts), seed, hanning), model, places


def rough(voxels):
    """The noise triples across the field, and some channels are noisy, blank or flat."""
    levels = np.linspace(1, 2, len(voxels))
    levels[[2, 23, 24]] *= [6, np.nan, 0]
    voxels = voxels * levels[:, None, None] * np.linspace(1, 3, voxels.shape[2])
    voxels[:, :3, :30] = np.nan
    return voxels.astype(np.float32)


def hits(sources, places):
    centres = np.array([[source[axis] for axis in "xyz"] for source in sources])
    return np.linalg.norm(centres[:, None] - places, axis=2) < 4


def test_faint_sources_are_found_with_unbiased_fluxes(tmp_path):
    noise, model, places = survey((8, 7, 4), 4, seed=1)
    cube = write(tmp_path / "c.fits", rough(noise + model), header(**BEAM))
    got = answer("find", cube, "--auto")
    near = hits(got["sources"], places)
    assert near.any(axis=0).mean() > 0.98
    assert near.any(axis=1).mean() > 0.96
    assert near.sum(axis=0).max() == 1
    truths = np.nansum(rough(model).reshape(4, 24, 7, 24, 8, 24), axis=(1, 3, 5)).T.ravel()
    fluxes = np.array([source["f_sum"] for source in got["sources"]])
    rows, columns = np.nonzero(near)
    assert np.median(fluxes[rows] / truths[columns]) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("seed", range(4))
def test_noise_alone_gives_next_to_nothing(tmp_path, seed):
    voxels = rough(beam_noise((110, 100, 90), seed, hanning=seed % 2))
    got = answer("find", write(tmp_path / "c.fits", voxels, header(**BEAM)), "--auto")
    assert len(got["sources"]) <= 1
    assert got["negative"] > 20


def test_reliability_is_the_share_of_real_detections(tmp_path):
    noise, model, places = survey((9, 8, 5), 1.9, seed=2)
    cube = write(tmp_path / "c.fits", noise + model, header(**BEAM))
    sources = answer("find", cube, "--auto", "--reliability=0", "--no-dilate")["sources"]
    real = hits(sources, places).any(axis=1)
    reliability = np.array([source["rel"] for source in sources])
    for low, high in ((0, 0.3), (0.3, 0.8), (0.8, 1)):
        some = (low <= reliability) & (reliability <= high)
        assert some.sum() > 30
        assert real[some].mean() == pytest.approx(reliability[some].mean(), abs=0.15)


def test_every_service_gives_the_same_catalogue(tmp_path):
    noise, model, _ = survey((5, 2, 2), 5, seed=3)
    words = ("find", write(tmp_path / "c.fits", rough(noise + model), header(**BEAM)), "--auto")
    words += ("--box=1:,:47,1:", "--mask-out", tmp_path / "m.fits", "--overwrite")
    first = answer(*words, "--clients=1")["sources"]
    mask = fits.getdata(tmp_path / "m.fits", memmap=False)
    assert len(first) >= 20
    for options, env in [*list(SERVICES.values())[1:], (("--clients=17",), None)]:
        sources = answer(*words, *options, env=env)["sources"]
        assert np.array_equal(fits.getdata(tmp_path / "m.fits", memmap=False), mask)
        for source, wanted in zip(sources, first, strict=True):
            assert source == pytest.approx(wanted, rel=1e-5)


@pytest.mark.parametrize("hanning", [False, True])
def test_errors_are_the_scatter_of_the_sums(tmp_path, hanning):
    noise, model, _ = survey((10, 10, 4), 1, seed=4, hanning=hanning)
    labels = ndimage.label(model > 1e-4)[0].astype(np.int32)
    cube = write(tmp_path / "c.fits", noise, header(**BEAM))
    words = ("find", cube, "--mask", write(tmp_path / "m.fits", labels, header(**BEAM)))
    got = answer(*words, "--auto")
    assert got["channel_correlation"] == pytest.approx([2 / 3, 1 / 6] * hanning, abs=0.03)
    # The errors count every pixel's whole beam, though at the edge some of it lies outside.
    assert 0.8 < np.std([source["snr"] for source in got["sources"]]) < 1.05
    assert ("channels are correlated" in run(*words).stderr) == hanning


def test_a_bright_source_survives_a_brighter_absorber(tmp_path):
    shape = (80, 60, 50)
    voxels = beam_noise(shape, 5) + 40 * cloud(shape, (20, 30, 25), 2)
    voxels -= 40.2 * cloud(shape, (60, 30, 25), 2)
    got = answer("find", write(tmp_path / "c.fits", voxels, header(**BEAM)), "--auto")
    assert [round(source["x"]) for source in got["sources"]] == [20]


def test_an_image_and_a_tiny_cube(tmp_path):
    image = beam_noise((200, 160, 1), 6) + 12 * cloud((200, 160, 1), (50, 90, 0), 1.3)
    cube = write(tmp_path / "c.fits", image[0], header("ra", "dec", **BEAM))
    got = answer("find", cube, "--auto", "--cutouts", tmp_path / "cutouts")
    assert [(round(one["x"]), round(one["y"])) for one in got["sources"]] == [(50, 90)]
    assert got["settings"]["boxcars"] == [1]
    assert sorted(path.name for path in (tmp_path / "cutouts").iterdir()) == [
        "1_cube.fits",
        "1_mask.fits",
    ]
    tiny = gaussian_noise(24, 20, 20) + 9 * cloud((24, 20, 20), (9, 9, 9), 1.5)
    assert "too few negative" in run("find", write(cube, tiny), "--auto").stderr
    assert "no noise" in error(1, "find", write(cube, 0 * tiny), "--auto")
    assert "continuum" in error(1, "find", write(cube, 50 + tiny), "--auto")


@pytest.mark.parametrize("search", [("--auto",), ("--fwhms=0,3", "--boxcars=0,7")])
def test_no_second_copy_is_held(tmp_path, search):
    cube = tmp_path / "c.fits"
    answer("make-cube", "--shape=640,640,400", "-o", cube)
    with running_service(tmp_path, "--clients=1", "--backend=cpu") as service:
        assert answer("find", cube, *search, *service.flags)["sources"]
        status = Path(f"/proc/{service.pid}/status").read_text()
    size = cube.stat().st_size
    cube.unlink()
    assert size < 1024 * int(status.split("VmHWM:")[1].split()[0]) < 1.25 * size
