"""stats, histogram and median against NumPy in float64."""

import numpy as np
import pytest
from cubes import finite, gaussian_noise, with_blanks, write
from programs import ON_EMULATED_GPU, answer, error, run

NOISE = gaussian_noise(53, 47, 41)
VALUES = {
    "blanks": with_blanks(NOISE),
    "even_count": NOISE[:40],
    "mostly_zero": np.where(abs(NOISE) < 1.5, np.float32(0), NOISE),
    "both_signs_huge": np.sign(NOISE) * np.float32(3e38) - NOISE * np.float32(1e36),
    "subnormal": NOISE * np.float32(1e-42),
    "powers_of_two": np.exp2(np.round(NOISE * 25)),
    "neighbouring_floats": np.float32(1) + np.float32(2**-23) * (NOISE[:40] > 0),
    "ascending": np.sort(NOISE, axis=None).reshape(NOISE.shape),
    "three_valid": np.where(np.sort(NOISE, axis=None)[-4] < NOISE, NOISE, np.float32("nan")),
    "two_voxels": np.float32([[[1, 2]]]),
}
SERVICES = {
    "one": (("--clients", 1), None),
    "many": (("--clients", 11), None),
    "gpu": (("--clients", 2, "--backend", "cuda"), ON_EMULATED_GPU),
}


@pytest.mark.parametrize("service", SERVICES)
@pytest.mark.parametrize("name", VALUES)
def test_agrees_with_numpy(tmp_path, name, service):
    shape, env = SERVICES[service]
    cube, values = (write(tmp_path / "c.fits", VALUES[name]), *shape), finite(VALUES[name])

    stats = answer("stats", *cube, env=env)
    assert stats["backend"] == ("cuda" if env else "cpu")
    assert (stats["count"], stats["blank"]) == (values.size, VALUES[name].size - values.size)
    assert (stats["min"], stats["max"]) == (values.min(), values.max())
    assert stats["mean"] == pytest.approx(values.mean(), rel=1e-13, abs=1e-12 * values.std())
    assert stats["std"] == pytest.approx(values.std(), rel=1e-9, abs=0)

    counts, edges = np.histogram(values, 37)
    histogram = answer("histogram", *cube, "--bins", 37, env=env)
    assert (histogram["counts"], histogram["edges"]) == (counts.tolist(), edges.tolist())

    percents = [0, 0.01, 16, 50, 50.1, 84, 100]
    ranks = answer("median", *cube, "--mad", "--percentiles", str(percents)[1:-1], env=env)
    assert ranks["median"] == np.median(values)
    assert np.allclose(ranks["percentiles"], np.percentile(values, percents), 1e-15, 0)
    mad = np.median(abs(values - np.median(values)))
    assert ranks["mad"] == pytest.approx(mad, rel=1.2e-7, abs=2e-45)
    assert ranks["mad_std"] == 1.4826 * ranks["mad"]
    assert answer("median", *cube, "--method", "torben", env=env)["median"] == np.median(values)


@pytest.mark.parametrize("name", ["blanks", "mostly_zero"])
def test_the_median_takes_one_pass(tmp_path, name):
    assert answer("median", write(tmp_path / "c.fits", VALUES[name]))["passes"] == 1


def test_the_trace_is_torbens(tmp_path):
    values = finite(VALUES["blanks"])
    cube = write(tmp_path / "c.fits", VALUES["blanks"])
    got = answer("median", cube, "--method", "torben", "--trace", "--clients", 3)
    low, high = values.min(), values.max()
    for row in got["trace"]:
        guess = (low + high) / 2
        less, more = values[values < guess], values[values > guess]
        counts = {"less": less.size, "greater": more.size, "equal": (values == guess).sum()}
        assert row == {"guess": guess, "min": low, "max": high} | counts
        low, high = (low, less.max()) if less.size > more.size else (more.min(), high)
    assert max(less.size, more.size) <= (values.size + 1) // 2
    assert got["passes"] == len(got["trace"])


def test_channels_of_a_box(tmp_path):
    voxels = VALUES["blanks"].copy()
    voxels[12] = np.nan
    cube = (write(tmp_path / "c.fits", voxels), "--box", "2:50,:9,10:20", "--clients", 7)
    channels = answer("stats", *cube, "--per-channel")["channels"]
    assert [channel["channel"] for channel in channels] == list(range(10, 20))
    assert channels.pop(2)["mean"] is None
    for channel in channels:
        values = finite(voxels[channel["channel"], :9, 2:50])
        assert (channel["count"], channel["max"]) == (values.size, values.max())
        assert channel["std"] == pytest.approx(values.std(), rel=1e-12)


@pytest.mark.parametrize("bins", [1, 3, 1000, 300_000])
def test_values_on_the_edges_of_bins(tmp_path, bins):
    voxels = np.round(NOISE * 20) / np.float32(10)
    cube = write(tmp_path / "c.fits", voxels)
    got = answer("histogram", cube, "--bins", bins, "--range", "-1.5,1.5")
    assert got["counts"] == np.histogram(finite(voxels), bins, (-1.5, 1.5))[0].tolist()
    assert (got["below"], got["above"]) == ((voxels < -1.5).sum(), (voxels > 1.5).sum())


def test_a_blank_cube_has_no_statistics(tmp_path):
    cube = write(tmp_path / "c.fits", np.full((3, 4, 5), np.inf, np.float32))
    ranks = answer("median", cube, "--mad", "--percentiles", "5", "--method", "torben")
    assert (ranks["median"], ranks["mad"], ranks["percentiles"]) == (None, None, [None])
    assert answer("histogram", cube, "--bins", 2)["counts"] == [0, 0]
    assert "mean   blank" in run("stats", cube).stdout


def test_people_get_units(tmp_path):
    text = run("stats", write(tmp_path / "c.fits", NOISE)).stdout
    assert "count  102,131\n" in text
    assert f"max    {NOISE.max():.7g} Jy/beam\n" in text


@pytest.mark.parametrize(
    ("status", "words", "cause"),
    [
        (1, "stats --box 60:70,:,:", "0:53,0:47,0:41"),
        (1, "stats --box 5:5,:,:", "leaves out its end"),
        (2, "stats --box=-5:,:,:", "from 0"),
        (2, "stats --box 1:2,3:4", "three ranges"),
        (2, "stats --box 1deg:2deg,:,:", "lo~hi"),
        (2, "stats --clients 0", "--clients"),
        (2, "histogram --range 2,1", "lower first"),
        (2, "histogram --range nan,1", "finite"),
        (2, "median --percentiles 101", "0 to 100"),
        (2, "median --method sort", "select|torben"),
    ],
)
def test_bad_requests(tmp_path, status, words, cause):
    assert cause in error(status, *words.split(), write(tmp_path / "c.fits", NOISE))
