"""Streamed cubes, fast frames and the summary cache, against NumPy and against resident cubes."""

import gzip
import os
import resource

import numpy as np
import pytest
from astropy.io import fits
from programs import (
    EMULATED_SERVER,
    answer,
    error,
    picture,
    running_service,
    written_fits,
)
from scipy.ndimage import gaussian_filter, uniform_filter1d

STREAMED = ("--storage=streamed", "--memory-limit=1MB")


def sources_in_noise(shape, seed=1, beam=0):
    rng = np.random.default_rng(seed)
    voxels = rng.standard_normal(shape, dtype=np.float32)
    if beam:
        voxels = gaussian_filter(voxels, (0, beam, beam))
        voxels /= voxels.std()
    offsets = np.indices((13, 13, 13)) - 6
    source = np.exp(-(offsets**2).sum(axis=0) / 8)
    for _ in range(voxels.size // 300_000):
        corner = [rng.integers(length - 13) for length in shape]
        voxels[tuple(slice(at, at + 13) for at in corner)] += rng.uniform(8, 40) * source
    return voxels


@pytest.fixture(scope="module")
def cube(tmp_path_factory):
    voxels = sources_in_noise((90, 150, 170))
    voxels[:, :9, :20] = voxels[40] = np.nan
    path = tmp_path_factory.mktemp("streaming") / "cube.fits"
    fits.writeto(path, voxels)
    return path, voxels


@pytest.mark.parametrize("clients", [1, 3, 40])
def test_statistics_take_one_pass_and_a_median_another(cube, clients):
    path, voxels = cube
    with running_service(path.parent, *STREAMED, f"--clients={clients}") as service:
        stats = answer("stats", path, "--per-channel", *service.flags)
        again = answer("stats", path, *service.flags)
        median = answer("median", path, *service.flags)
        assert [one["storage"] for one in answer("status", *service.flags)["cubes"]] == ["streamed"]
    counts = np.isfinite(voxels).sum(axis=(1, 2))
    assert [channel["count"] for channel in stats["channels"]] == counts.tolist()
    assert again["std"] == pytest.approx(np.nanstd(voxels.astype(float)), rel=1e-12)
    assert median["median"] == np.nanmedian(voxels.astype(float))
    assert (again["bytes_read"], median["bytes_read"]) == (0, voxels.nbytes)
    assert voxels.nbytes <= stats["bytes_read"] <= (1 if clients == 1 else 2) * voxels.nbytes


def test_a_pixels_spectrum_reads_only_its_voxels(cube):
    path, voxels = cube
    spectrum = answer("spectrum", path, "--at=30,40", *STREAMED)
    assert spectrum["values"][:40] == pytest.approx(voxels[:40, 40, 30].tolist())
    assert (spectrum["storage"], spectrum["bytes_read"]) == ("streamed", 4 * len(voxels))


def test_candidates_overflow_to_scratch(tmp_path):
    """A ramp puts all the values near its median on a few clients."""
    voxels = np.arange(200 * 300 * 400, dtype=np.float32).reshape(200, 300, 400) // 7
    fits.writeto(tmp_path / "ramp.fits", voxels)
    got = answer("median", tmp_path / "ramp.fits", "--mad", *STREAMED, "--threads=1", "--clients=2")
    assert got["median"] == np.median(voxels.astype(float))
    assert got["mad"] == np.median(abs(voxels - got["median"]).astype(float))


@pytest.mark.parametrize("layout", ["gzip", "spectra first"])
def test_a_file_that_allows_no_seeking_is_copied_to_scratch(cube, tmp_path, layout):
    path, voxels = cube
    other = tmp_path / "other.fits"
    if layout == "gzip":
        other.write_bytes(gzip.compress(path.read_bytes(), 1))
    else:
        cards = {"CTYPE1": "FREQ", "CTYPE2": "RA---SIN", "CTYPE3": "DEC--SIN"}
        cards |= {"CRVAL1": 1e9, "CDELT2": -1e-3, "CDELT3": 1e-3}
        fits.writeto(other, voxels.transpose(1, 2, 0), fits.Header(cards))
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    options = (*STREAMED, "--clients=2", "--scratch", scratch)
    got = written_fits(tmp_path / "out.fits", "export", other, *options)[0].data
    np.testing.assert_array_equal(got, voxels)
    assert not list(scratch.iterdir())


def test_masks_and_derived_cubes_stream(cube, tmp_path):
    path, voxels = cube
    mask = np.zeros(voxels.shape, np.int16)
    mask[10:30, 20:140, 5:160] = 1
    fits.writeto(path.parent / "mask.fits", mask, overwrite=True)
    with running_service(path.parent, *STREAMED, "--clients=3") as service:
        answer("smooth", path, "--width-z=5", "--as=soft", *service.flags)
        masked = ("@soft", "--mask=mask.fits", *service.flags)
        stats = answer("stats", *masked)
        got = written_fits(tmp_path / "out.fits", "export", *masked)[0].data
    wanted = uniform_filter1d(voxels[:35], 5, axis=0)[10:30, 20:140, 5:160]
    np.testing.assert_allclose(got[10:30, 20:140, 5:160], wanted, atol=1e-5)
    assert np.isfinite(got).sum() == stats["count"] == mask.sum()


@pytest.mark.parametrize("view", [(0, 0), (100, 10), (215, -60)])
@pytest.mark.parametrize("zoom", [(), ("--scale=4", "--center=30,100,20")])
def test_frames_are_those_of_a_resident_cube(cube, tmp_path, view, zoom):
    words = (
        cube[0],
        "--mode=tf",
        "--size=120x90",
        f"--azimuth={view[0]}",
        f"--elevation={view[1]}",
    )
    words += (*zoom, "--range=0,8")
    resident = picture(tmp_path / "a.png", *words)
    assert resident.max() > 50
    assert abs(picture(tmp_path / "b.png", *words, *STREAMED, "--clients=2") - resident).max() <= 2


def test_a_full_scratch_disk_is_named(cube):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    path, _ = cube
    with running_service(path.parent, *STREAMED, preexec_fn=limit_files) as service:
        assert "--scratch" in error(1, "smooth", path, "--width-z=3", "--as=soft", *service.flags)
        assert answer("stats", path, *service.flags)["count"] > 0
    assert "--scratch" in error(1, "stats", path, "--scratch", path.parent / "missing")


def test_a_rewritten_file_is_read_again(tmp_path):
    path = tmp_path / "cube.fits"
    fits.writeto(path, np.ones((20, 30, 40), np.float32))
    with running_service(tmp_path, *STREAMED, "--summary-cache", tmp_path / "cache") as service:
        assert answer("stats", path, *service.flags)["mean"] == 1
        before = path.stat()
        with fits.open(path, mode="update") as hdus:
            hdus[0].data += 1
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert answer("stats", path, *service.flags)["mean"] == 2


@pytest.mark.parametrize("storage", ["auto", "streamed"])
def test_the_second_opening_reads_nothing(cube, tmp_path, storage):
    path, voxels = cube
    words = ("stats", path, f"--storage={storage}", "--clients=2", "--summary-cache", tmp_path)
    first, second = answer(*words), answer(*words)
    assert first["bytes_read"] >= voxels.nbytes
    assert second["bytes_read"] == 0
    assert second["mean"] == pytest.approx(np.nanmean(voxels, dtype=float), rel=1e-9)
    for entry in tmp_path.iterdir():
        damaged = bytearray(entry.read_bytes())
        damaged[len(damaged) // 2] ^= 1
        entry.write_bytes(damaged)
    third = answer(*words)
    assert third["bytes_read"] >= voxels.nbytes
    assert third["mean"] == second["mean"]


def test_a_cube_too_large_for_a_card_lies_in_its_host(tmp_path):
    voxels = sources_in_noise((64, 256, 256))
    fits.writeto(tmp_path / "cube.fits", voxels)
    env = os.environ | {"TERAVOX_EMULATED_CARDS": "1", "TERAVOX_EMULATED_MEMORY": "16000000"}
    with running_service(tmp_path, "--backend=cuda", program=EMULATED_SERVER, env=env) as service:
        first = answer("stats", "cube.fits", *service.flags)
        median = answer("median", "cube.fits", *service.flags)
    assert (first["storage"], first["bytes_read"]) == ("streamed", voxels.nbytes)
    assert (median["median"], median["bytes_read"]) == (np.median(voxels.astype(float)), 0)


@pytest.mark.parametrize(("beam", "clients"), [(0, 1), (1.5, 3)])
def test_fast_frames_look_like_exact_ones(tmp_path, beam, clients):
    fits.writeto(tmp_path / "cube.fits", sources_in_noise((260, 260, 260), beam=beam))
    options = ("--storage=streamed", "--memory-limit=12MB", f"--clients={clients}")
    with running_service(tmp_path, *options) as service:
        for look in ("--mode=mip", "--mode=tf", "--sigma-clip=4"):
            for view in ((), ("--azimuth=115", "--elevation=20")):
                words = ("cube.fits", look, "--size=150x150", *view, *service.flags)
                exact = picture(tmp_path / "a.png", *words)
                fast = picture(tmp_path / "b.png", *words, "--quality=fast")
                assert 0.8 < fast.mean() / exact.mean() < 1.25, (look, view)
                assert np.corrcoef(fast.ravel(), exact.ravel())[0, 1] > 0.7, (look, view)
        drawn = answer("render", *words, "--quality=fast", "--orbit=1")
        assert (drawn["quality"], drawn["bytes_read"]) == ("fast", 0)
        values = answer("render", *words, "--quality=fast", "-o", tmp_path / "values.fits")
        assert values["quality"] == "exact"


def test_a_large_cube_gives_a_rough_picture_first(tmp_path):
    path = tmp_path / "zeros.fits"
    header = fits.PrimaryHDU(np.zeros((1, 1, 1), np.float32)).header
    header.update(NAXIS1=720, NAXIS2=720, NAXIS3=200)
    header.tofile(path)
    size = 4 * 720 * 720 * 200
    os.truncate(path, 2880 + size)
    words = ("render", path, "--quality=fast", "--orbit=1", "--size=99x99")
    with running_service(tmp_path, "--memory-limit=100MB") as service:
        rough = answer(*words, *service.flags)
        rest = answer("stats", path, *service.flags)
        sharp = answer(*words, *service.flags)
    assert rough["bytes_read"] / size == pytest.approx(rough["rough_fraction"], abs=0.01)
    assert rough["rough_fraction"] < 0.3
    assert "rough picture" in rough["warnings"][0]
    assert rest["bytes_read"] / size == pytest.approx(1 - rough["rough_fraction"], abs=0.01)
    assert "rough_fraction" not in sharp
