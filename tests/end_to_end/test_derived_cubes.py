"""smooth, export, derived cubes and masks."""

import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from astropy.wcs import WCS
from cubes import cloud, finite, gaussian_noise, header, with_beams, with_blanks, write
from programs import (
    ON_EMULATED_GPU,
    TERAVOX,
    answer,
    error,
    running_service,
    wait_until,
    written_fits,
)
from scipy.ndimage import gaussian_filter, uniform_filter1d

VOXELS = with_blanks(gaussian_noise(41, 35, 39))
LABELS = np.zeros(VOXELS.shape, np.int32)
LABELS[3:20, 5:12, 30:] = 1
LABELS[25:, 20:, 2:9] = 7
LABELS[10, 30, 20] = -2


@pytest.fixture
def cube(tmp_path):
    return write(tmp_path / "c.fits", VOXELS, header(BUNIT="K"))


def smoothed(voxels, fwhm, width):
    def blur(values):
        sigma = fwhm / np.sqrt(8 * np.log(2))
        sky = gaussian_filter(values.astype(float), (0, sigma, sigma), mode="constant")
        return uniform_filter1d(sky, width, axis=0, mode="constant")

    valid = np.isfinite(voxels)
    return blur(np.nan_to_num(voxels)) / np.where(valid, blur(valid), np.nan)


@pytest.mark.parametrize(("fwhm", "width"), [(3, 7), (2.5, 1), (0, 5), (30, 61)])
def test_smoothing_is_the_same_for_any_partition(tmp_path, cube, fwhm, width):
    words = ("smooth", cube, "--fwhm-xy", fwhm, "--width-z", width, "--box", "2:,:,1:")
    one = written_fits(tmp_path / "s.fits", *words)[0].data
    np.testing.assert_allclose(one, smoothed(VOXELS[1:, :, 2:], fwhm, width), atol=1e-6)
    many = written_fits(tmp_path / "s.fits", *words, "--clients", 37)[0].data
    assert np.array_equal(one, many, equal_nan=True)
    gpu = written_fits(tmp_path / "s.fits", *words, "--clients", 3, env=ON_EMULATED_GPU)[0].data
    np.testing.assert_allclose(gpu, one, atol=1e-6)


def test_smoothing_in_several_rounds(tmp_path):
    voxels = gaussian_noise(330, 330, 320)
    words = ("smooth", write(tmp_path / "c.fits", voxels, header(BUNIT="K")), "--clients", 2)
    got = written_fits(tmp_path / "s.fits", *words, "--fwhm-xy", 2, "--width-z", 3)[0].data
    np.testing.assert_allclose(
        got[:, :, :6], smoothed(voxels[:, :, :10], 2, 3)[:, :, :6], atol=1e-6
    )


def test_the_new_beam_is_what_a_point_source_becomes(tmp_path):
    cards = header(CDELT1=-0.001, CDELT2=0.0015, CRPIX1=31.0, CRPIX2=31.0)
    y, x = np.mgrid[:61, :61] - 30
    east, north = -0.001 * x, 0.0015 * y

    def point_source(beam):
        angle = np.radians(beam["BPA"])
        along = (east * np.sin(angle) + north * np.cos(angle)) / beam["BMAJ"]
        across = (east * np.cos(angle) - north * np.sin(angle)) / beam["BMIN"]
        return 0.5 ** (4 * (along**2 + across**2))

    cube = write(tmp_path / "c.fits", point_source(cards)[None], cards)
    for fwhm in (5, "20arcsec"):
        hdu = written_fits(tmp_path / "s.fits", "smooth", cube, "--fwhm-xy", fwhm)[0]
        np.testing.assert_allclose(hdu.data[0], point_source(hdu.header), atol=3e-4)
    assert hdu.header["BMIN"] == pytest.approx(np.hypot(0.006, 20 / 3600))


def test_flux_is_conserved_with_a_beam_for_each_channel(tmp_path):
    source = write(tmp_path / "c.fits", cloud((61, 61, 41), (30, 30, 20), 3))
    majors = 30 + 15 * (np.arange(41) % 3)
    cube = with_beams(source, majors, 25)
    out = tmp_path / "s.fits"
    hdus = written_fits(out, "smooth", cube, "--fwhm-xy", 4, "--width-z", 5, "--box", ":,:,1:")
    assert hdus["BEAMS"].data["BMAJ"] == pytest.approx(np.hypot(majors[1:], 4 * 7.2))
    before, after = (answer("spectrum", path, "--box", ":,:,:") for path in (cube, out))
    assert after["flux_jy_kms"] == pytest.approx(before["flux_jy_kms"], rel=1e-5)


def test_a_derived_cube_works_like_its_file(tmp_path, cube):
    out = tmp_path / "o.fits"
    with running_service(tmp_path, ranks=4) as service:
        on = service.flags
        words = ("smooth", cube, "--fwhm-xy", 3, "--as", "soft", "--box", "4:,:,6:", *on)
        soft = written_fits(out, *words)[0].data
        assert answer("info", "@soft", *on)["first_voxel"] == [4, 0, 6]
        assert answer("median", "@soft", *on)["median"] == np.median(finite(soft))
        spectrum = answer("spectrum", "@soft", "--at", "9,5", "--rest-freq", 2e9, *on)["values"]
        assert np.array_equal(np.array(spectrum, "f4"), soft[:, 5, 5], equal_nan=True)
        seen = ("--size", "50x50", "--azimuth", 30, "--sigma-clip", 1)
        from_file = written_fits(tmp_path / "r.fits", "render", out, *seen)[0].data
        held = written_fits(tmp_path / "r.fits", "render", "@soft", *seen, *on)[0].data
        np.testing.assert_allclose(held, from_file, rtol=1e-5)

        again = ("smooth", "@soft", "--width-z", 3, "--as", "soft", *on)
        assert "--overwrite" in error(1, *again)
        answer(*again, "--overwrite")
        cube.unlink()
        hdu = written_fits(out, "export", "@soft", *on)[0]
        np.testing.assert_allclose(hdu.data, smoothed(soft, 0, 3), atol=1e-6)
        assert "".join(hdu.header["HISTORY"]).count("teravox smooth") == 2
        assert "@soft" in [held["name"] for held in answer("status", *on)["cubes"]]
        assert "it holds @soft" in error(1, "stats", "@hard", *on)
        answer("close", "@soft", *on)
        assert "no such derived cube" in error(1, "stats", "@soft", *on)


def test_a_derived_cube_that_would_not_fit_is_refused(tmp_path, cube):
    with running_service(tmp_path, "--memory-limit", "400kB", "--storage=resident") as service:
        assert "--memory-limit" in error(
            1, "smooth", cube, "--width-z", 3, "--as", "a", *service.flags
        )
        assert len(answer("status", *service.flags)["cubes"]) == 1


def test_export_keeps_a_tabulated_axis(tmp_path):
    waves = 5e-7 + 1e-10 * np.arange(39) ** 1.5
    cards = header(CTYPE3="WAVE-TAB", CUNIT3="m", CRPIX3=1.0, CRVAL3=1.0, CDELT3=1.0, RESTFRQ=None)
    cards.update(PS3_0="WCS-TAB", PS3_1="W")
    column = fits.Column("W", "39D", unit="m", dim="(1,39)", array=waves.reshape(1, 39, 1))
    table = fits.BinTableHDU.from_columns([column], name="WCS-TAB")
    fits.HDUList([fits.PrimaryHDU(VOXELS, cards), table]).writeto(tmp_path / "c.fits")
    out = tmp_path / "o.fits"
    hdus = written_fits(out, "export", tmp_path / "c.fits", "--box", ":,:,5:20")
    got = WCS(hdus[0].header, hdus).wcs_pix2world(0, 0, np.arange(15), 0)[2]
    assert got == pytest.approx(waves[5:20], rel=1e-12)
    assert answer("spectrum", out, "--at", "0,0")["spectral"] == pytest.approx(waves[5:20], 1e-12)


def test_the_clients_write_in_parallel_under_the_output_root(tmp_path, cube):
    root = tmp_path / "products"
    root.mkdir()
    (root / "up").symlink_to(tmp_path)
    with_beams(cube, np.linspace(30, 40, 39), 20)
    with running_service(tmp_path) as service:
        assert "--output-root" in error(1, "export", cube, "--on-service", "p.fits", *service.flags)
    with running_service(tmp_path, "--output-root", root, ranks=6) as service:
        for box in (":,:,:", "3:30,2:,5:9"):
            words = ("export", cube, "--box", box, *service.flags)
            streamed = written_fits(tmp_path / "o.fits", *words)
            answer(*words, "--on-service", "p.fits", "--overwrite")
            assert (
                subprocess.run(["fitsverify", "-q", root / "p.fits"], check=False).returncode == 0
            )
            with fits.open(root / "p.fits") as written:
                for hdus in (streamed, written):
                    del hdus[0].header["HISTORY"]
                assert fits.FITSDiff(streamed, written).identical
        assert np.array_equal(streamed[0].data, VOXELS[5:9, 2:, 3:30], equal_nan=True)
        assert "--overwrite" in error(1, *words, "--on-service", "p.fits")
        for outside in ("../p.fits", "up/p.fits", tmp_path / "p.fits"):
            assert "may write to" in error(1, *words, "--on-service", outside)
    assert sorted(path.name for path in root.iterdir()) == ["p.fits", "up"]


def test_export_to_a_stalled_caller_takes_bounded_memory(tmp_path):
    answer("make-cube", "--shape", "512,512,200", "-o", tmp_path / "big.fits")

    def field(process, file, name):
        return int(Path(f"/proc/{process.pid}/{file}").read_text().split(name)[1].split()[0])

    with running_service(tmp_path, "big.fits") as service:
        loaded_kb = field(service, "status", "VmHWM:")
        command = [TERAVOX, "export", "big.fits", "-o", tmp_path / "o.fits", *service.flags]
        with subprocess.Popen(command) as caller:
            wait_until(lambda: field(caller, "io", "wchar:") > 1e6)
            caller.send_signal(signal.SIGSTOP)
            time.sleep(1)
            assert answer("stats", "big.fits", *service.flags)["count"] == 512 * 512 * 200
            caller_kb = field(caller, "status", "VmHWM:")
            caller.kill()
        assert field(service, "status", "VmHWM:") - loaded_kb < 80_000
        assert caller_kb < 80_000
        answer("shutdown", *service.flags)
        assert service.wait(20) == 0


@pytest.mark.parametrize(("clients", "env"), [(1, {}), (5, {}), (2, ON_EMULATED_GPU)])
@pytest.mark.parametrize("source", [None, 7])
def test_every_masked_command(tmp_path, cube, clients, env, source):
    inside = source == LABELS if source else LABELS != 0
    masked = np.where(inside, VOXELS, np.nan).astype(float)
    values = finite(masked)
    on = (cube, "--mask", write(tmp_path / "m.fits", LABELS), "--clients", clients)
    on += ("--source", source) if source else ()

    for options in ((), ("--per-channel",)):
        stats = answer("stats", *on, *options, env=env)
        assert (stats["count"], stats["blank"]) == (len(values), inside.sum() - len(values))
        assert stats["std"] == pytest.approx(values.std())
    assert [c["count"] + c["blank"] for c in stats["channels"]] == list(inside.sum(axis=(1, 2)))
    assert answer("histogram", *on, "--bins", 9, env=env)["counts"] == list(
        np.histogram(values, 9)[0]
    )
    for method in ("select", "torben"):
        assert answer("median", *on, "--method", method, env=env)["median"] == np.median(values)
    assert answer("spectrum", *on, env=env)["sum"] == pytest.approx(np.nansum(masked, axis=(1, 2)))
    for place in (("--at", "5,25"), ("--from", "5,25,0", "--to", "5,25,38")):
        got = np.array(answer("spectrum", *on, *place, env=env)["values"], float)
        assert np.array_equal(got, masked[:, 25, 5], equal_nan=True)
    peaks = written_fits(tmp_path / "o.fits", "moment", *on, "--order", "peak", env=env)[0].data
    assert np.array_equal(peaks, np.fmax.reduce(masked), equal_nan=True)


def test_masks_that_are_shared_out_otherwise(tmp_path, cube):
    mask = write(tmp_path / "m.fits", LABELS, header(BUNIT=None))
    cut = write(tmp_path / "cut.fits", LABELS[8:, 3:, :35], fits.Header())
    with running_service(tmp_path, "--clients", 5) as service:
        on = service.flags
        for path, name in ((cube, "part"), (mask, "labels")):
            answer("smooth", path, "--width-z", 1, "--box", ":35,3:,8:", "--as", name, *on)
        wanted = finite(VOXELS[8:, 3:, :35][LABELS[8:, 3:, :35] != 0])
        for pair in ((cube, "@labels"), ("@part", mask), ("@part", cut), ("@part", "@labels")):
            got = answer("median", pair[0], "--mask", pair[1], *on)
            assert (got["count"], got["median"]) == (len(wanted), np.median(wanted))
        nothing = answer("histogram", cube, "--mask", "@labels", "--box", ":,:,:5", *on)
        assert sum(nothing["counts"]) == 0
        assert "leaves no voxel" in nothing["warnings"][0]
        assert "differ in shape" in error(1, "stats", cube, "--mask", cut, *on)
        assert "cube's shape" in error(1, "stats", cube, "--mask", cut, "--mask-by=index", *on)


@pytest.mark.parametrize(
    ("status", "words", "remedy"),
    [
        (1, "smooth --width-z 4 -o s.fits", "use 3 or 5"),
        (1, "smooth --width-z 5.5 -o s.fits", "use 5 or 7"),
        (2, "smooth --fwhm-xy -1 -o s.fits", "more than 0"),
        (2, "smooth -o s.fits", "--fwhm-xy"),
        (2, "smooth --width-z 3", "--as NAME"),
        (2, "smooth --width-z 3 --as soft", "--server"),
        (2, "smooth --width-z 3 --as a/b -o s.fits", "letters, digits"),
        (2, "stats --source 3", "needs a --mask"),
        (2, "export", "-o or --on-service"),
    ],
)
def test_refusals_say_what_would_work(tmp_path, cube, status, words, remedy):
    command, *options = words.split()
    assert remedy in error(status, command, cube, *options, cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["c.fits"]


def test_a_distorted_image_stays_an_image(tmp_path):
    sip = {"A_ORDER": 2, "B_ORDER": 2, "A_2_0": 1e-3, "B_0_2": -2e-3}
    cards = header("ra", "dec", CTYPE1="RA---TAN-SIP", CTYPE2="DEC--TAN-SIP", **sip)
    image = write(tmp_path / "c.fits", VOXELS[0], cards)
    got = written_fits(tmp_path / "o.fits", "export", image, "--box", "5:,8:,:")[0].header
    wanted = WCS(cards).all_pix2world([[35, 28]], 0)
    assert WCS(got).all_pix2world([[30, 20]], 0) == pytest.approx(wanted, abs=1e-10)
    assert "distortion" in answer("noise", image, "-o", tmp_path / "n.fits")["warnings"][0]


def test_an_export_says_what_was_assumed_and_which_plane_it_has(tmp_path):
    cards = header("ra", "dec", "freq", "stokes", CTYPE3="VELO-HEL", CUNIT3="m/s", CRVAL3=0.0)
    cube = write(tmp_path / "c.fits", np.stack([VOXELS, -VOXELS]), cards)
    got = answer("export", cube, "--stokes", "Q", "-o", tmp_path / "o.fits")
    assert "optical velocity is assumed" in got["warnings"][0]
    assert fits.getheader(tmp_path / "o.fits")["STOKES"] == "Q"
