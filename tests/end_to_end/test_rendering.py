"""Pictures against the camera's definition, written out again with SciPy."""

import json

import numpy as np
import pytest
from astropy.io import fits
from astropy.wcs import WCS
from cubes import cloud, gaussian_noise, header, with_blanks, write
from programs import ON_EMULATED_GPU, answer, error, picture, written_fits
from scipy.ndimage import map_coordinates

SHAPE = (44, 36, 30)
SCENE = cloud(SHAPE, (14, 12, 12), 3.5) + 0.6 * cloud(SHAPE, (29, 23, 18), 3)
POINTS = [(0.04, [0, 0.2, 1], 0), (0.3, [0, 1, 0.2], 0.1), (0.9, [1, 0.1, 0], 0.3)]
VIEWS = [
    (35, 20, 2, 1),
    (250, -30, 1.7, 1),
    (100, 70, 2, 1),
    (20, 10, 1.2, 2.5),
    (60, 35, 3, 0.4),
    (80, 45, 5, 0.2),
    (160, 15, 9, 1),
]


def function_file(folder, points=POINTS):
    rows = [dict(zip(("value", "color", "opacity"), point, strict=True)) for point in points]
    (folder / "tf.json").write_text(json.dumps({"points": rows}))
    return ("--mode=tf", "--tf", folder / "tf.json")


def ray_samples(azimuth, elevation, scale, z_scale, step):
    """[depth, py, px] for 90x70 pixels, looking at (16, 14, 13)."""
    (sa, se), (ca, ce) = (turn(np.radians([azimuth, elevation])) for turn in (np.sin, np.cos))
    basis = np.array([[sa * ce, -se, ca * ce], [sa * se, ce, ca * se], [ca, 0, -sa]])
    across = [(np.arange(n) + 0.5 - n / 2) / scale for n in (70, 90)]
    grid = np.stack(np.meshgrid(np.arange(-60, 60, step), *across, indexing="ij"), axis=-1)
    points = grid @ basis / [1, 1, z_scale] + [16, 14, 13]
    return map_coordinates(SCENE, np.moveaxis(points, -1, 0)[::-1], order=1)


def camera(azimuth, elevation, scale, z_scale):
    angles = (f"--azimuth={azimuth}", f"--elevation={elevation}", "--center=16,14,13")
    return (*angles, f"--scale={scale}", f"--z-scale={z_scale}", "--size=90x70")


@pytest.mark.parametrize("view", VIEWS, ids=str)
def test_both_modes_match_the_definition(tmp_path, view):
    cube = (write(tmp_path / "c.fits", SCENE), *camera(*view), "--clients=5")
    step = 0.2 * min(1, view[3] * 2)
    samples = ray_samples(*view, step)
    maxima = written_fits(tmp_path / "o.fits", "render", *cube)[0].data
    assert abs(np.nan_to_num(maxima) - samples.max(axis=0)).max() < 0.04

    values, colours, opacities = map(np.array, zip(*POINTS, strict=True))
    passed = (1 - np.interp(samples, values, opacities)) ** step
    weights = np.cumprod(passed, axis=0) / passed * (1 - passed)
    wanted = [(weights * np.interp(samples, values, one)).sum(axis=0) for one in colours.T]
    got = picture(tmp_path / "o.png", *cube, *function_file(tmp_path))
    errors = abs(got - 255 * np.stack(wanted, axis=-1))
    # Pixels are interpolated between rays, which blurs a colour edge only a few pixels wide.
    assert errors.max() < 3 + 6 / (view[2] * min(1, view[3]))
    assert errors[got > 5].mean() < 1.5


@pytest.mark.parametrize(
    ("angle", "arrange"),
    [
        ("--azimuth=0", lambda v: v),
        ("--azimuth=180", lambda v: v[:, :, ::-1]),
        ("--azimuth=-90", lambda v: v.transpose(2, 1, 0)),
        ("--elevation=-90", lambda v: v.transpose(1, 0, 2)[:, ::-1]),
    ],
)
def test_views_along_axes_are_exact(tmp_path, angle, arrange):
    voxels = with_blanks(gaussian_noise(41, 38, 35))
    voxels[:, 5, 5] = np.nan
    wanted = np.fmax.reduce(arrange(voxels[2:, 1:37, 3:]), axis=0)
    view = (angle, "--scale=1", "--z-scale=1", "--size={1}x{0}".format(*wanted.shape))
    cube = (write(tmp_path / "c.fits", voxels), "--box=3:,1:37,2:", "--clients=6")
    got = written_fits(tmp_path / "o.fits", "render", *cube, *view)[0].data
    np.testing.assert_array_equal(got, wanted)


@pytest.mark.parametrize("size", ["120x100", "17x15"])
@pytest.mark.parametrize("compositor", ["server", "direct-send"])
def test_no_seams(tmp_path, compositor, size):
    cube = write(tmp_path / "c.fits", SCENE + 0.1 * gaussian_noise(*SHAPE))
    view = (cube, "--azimuth=235", "--elevation=-25", "--size", size, *function_file(tmp_path))
    alone = picture(tmp_path / "o.png", *view, "--clients=1")
    assert alone.max() > 100
    for clients in (2, 7, 96):
        shared = ("--clients", clients, "--compositor", compositor, "--encoding=zstd")
        assert abs(picture(tmp_path / "o.png", *view, *shared) - alone).max() <= 1
    on_gpus = ("--clients=3", "--backend=cuda", "--compositor", compositor)
    assert abs(picture(tmp_path / "o.png", *view, *on_gpus, env=ON_EMULATED_GPU) - alone).max() <= 1


def test_zoomed_out_a_pixel_is_the_maximum_or_mean_of_its_rays(tmp_path):
    # Wide enough to be rendered in several strips, which cut through cells.
    voxels = np.random.default_rng(2).random((1, 1400, 1750), dtype=np.float32)
    blocks = voxels.reshape(200, 7, 250, 7)
    view = (write(tmp_path / "c.fits", voxels), "--size=250x200", f"--scale={1 / 7}")
    got = written_fits(tmp_path / "o.fits", "render", *view)[0].data
    np.testing.assert_array_equal(got, blocks.max(axis=(1, 3)))
    grey = function_file(tmp_path, [(0, [0, 0, 0], 1), (1, [1, 1, 1], 1)])
    levels = picture(tmp_path / "o.png", *view, *grey)[..., 0]
    assert abs(levels - 255 * blocks.mean(axis=(1, 3))).max() < 0.55


@pytest.mark.parametrize("shape", [(150, 150, 150), (24, 24, 900), (400, 400, 9)], ids=str)
def test_no_source_falls_between_the_rays(tmp_path, shape):
    random = np.random.default_rng(3)
    for _ in range(6):
        voxels = np.zeros(shape[::-1], np.float32)
        voxels[
            tuple(slice(at, at + 2) for at in random.integers(0, np.array(voxels.shape) - 1))
        ] = 8
        angles = (f"--azimuth={random.uniform(0, 360)}", f"--elevation={random.uniform(-90, 90)}")
        cube = (write(tmp_path / "c.fits", voxels), "--size=70x60", "--clients=2")
        got = written_fits(tmp_path / "o.fits", "render", *cube, *angles)[0].data
        assert np.nanmax(got) >= 4, angles


@pytest.mark.parametrize("mode", ["mip", "tf"])
@pytest.mark.parametrize("kind", ["faint", "bright", "offset", "zero_padded", "mask"])
def test_the_first_picture_shows_the_source(tmp_path, kind, mode):
    source, noise = cloud((64, 64, 64), (32, 32, 32), 3), gaussian_noise(64, 64, 64)
    padded = (noise + 12 * source) * (cloud((64, 64, 64), (32, 32, 32), 20) > 0.4)
    voxels = {
        "faint": 1e-6 * (noise + 6 * source),
        "bright": noise + 5000 * source,
        "offset": 300 + noise + 12 * source,
        "zero_padded": padded,
        "mask": source > 0.3,
    }[kind]
    cube = write(tmp_path / "c.fits", voxels.astype(np.float32))
    got = picture(tmp_path / "o.png", cube, "--mode", mode, "--size=64x64", "--scale=1").sum(axis=2)
    assert got[30:35, 30:35].mean() > 300
    assert got[14:22, 22:42].mean() < 130


@pytest.mark.parametrize(
    ("stretch", "curve"),
    [
        ("linear", lambda t: t),
        ("sqrt", np.sqrt),
        ("log", lambda t: np.log(1000 * t + 1) / np.log(1001)),
        ("asinh", lambda t: np.arcsinh(10 * t) / np.arcsinh(10)),
    ],
)
def test_stretches(tmp_path, stretch, curve):
    ramp = np.linspace(1, 7, 300, dtype=np.float32)
    cube = (write(tmp_path / "c.fits", ramp[None, None]), "--size=300x1", "--scale=1")
    look = ("--range=2,6", "--colormap=gray", "--stretch", stretch)
    got = picture(tmp_path / "o.png", *cube, *look)[0, :, 0]
    assert abs(got - 255 * curve(np.clip((ramp - 2) / 4, 0, 1))).max() < 0.75


def test_a_step_in_a_transfer_function(tmp_path):
    cube = write(tmp_path / "c.fits", np.float32([[[-1, 0, 1, 2, 3]]]))
    red = [1, 0, 0]
    points = [(2, red, 1), (2, [0, 1, 0], 1), (0, red, 0), (0, red, 1)]
    got = picture(
        tmp_path / "o.png", cube, "--size=5x1", "--scale=1", *function_file(tmp_path, points)
    )
    assert (got[0] / 255).tolist() == [[0, 0, 0], red, red, [0, 1, 0], [0, 1, 0]]


def test_a_face_on_projection_has_sky_coordinates(tmp_path):
    cards = header(CROTA2=20.0)
    view = ("--azimuth=180", "--scale=2", "--size=41x41", "--center=14,12,0")
    got = written_fits(
        tmp_path / "o.fits", "render", write(tmp_path / "c.fits", SCENE, cards), *view
    )
    wanted = WCS(cards).celestial.wcs_pix2world([[14 + 10, 12 - 5]], 0)
    assert np.allclose(WCS(got[0].header).wcs_pix2world([[0, 10]], 0), wanted, 0, 1e-10)
    assert got[0].header["BUNIT"] == "Jy/beam"
    assert "teravox render" in str(got[0].header["HISTORY"])


def test_an_orbit_keeps_its_frames_and_its_look(tmp_path):
    view = (write(tmp_path / "c.fits", SCENE), "--size=50x50")
    got = answer("render", *view, "--azimuth=10", "--orbit=4", "-o", tmp_path / "f%03d.fits")
    assert len(got["frame_ms"]) == 4
    single = written_fits(tmp_path / "o.fits", "render", *view, "--azimuth=280")[0].data
    np.testing.assert_array_equal(fits.getdata(tmp_path / "f003.fits"), single)

    (tmp_path / "f000.fits").unlink()
    assert "f001.fits" in error(1, "render", *view, "--orbit=4", "-o", tmp_path / "f%03d.fits")
    assert not (tmp_path / "f000.fits").exists()


def test_the_default_function_can_be_saved_and_used_again(tmp_path):
    view = (write(tmp_path / "c.fits", SCENE), "--size=50x50", "--mode=tf")
    (tmp_path / "tf.json").write_text(json.dumps(answer("render", *view, "--orbit=1")["tf"]))
    again = picture(tmp_path / "o.png", *view, "--tf", tmp_path / "tf.json")
    assert np.array_equal(again, picture(tmp_path / "o.png", *view))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_function_saved_on_windows(tmp_path, encoding):
    view = (write(tmp_path / "c.fits", SCENE), "--orbit=1", "--size=9x9", *function_file(tmp_path))
    plain = answer("render", *view)["tf"]
    view[-1].write_text(json.dumps(plain, indent=2), encoding, newline="\r\n")
    assert answer("render", *view)["tf"] == plain


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"points": [}', "line 1, column 13"),
        ("[1, 2]", "looks like"),
        ('{"points": []}', "has 0"),
        ('{"points": [{"value": 1, "color": [255, 0, 0], "opacity": 1}]}', "255"),
        ('{"points": [{"value": "1", "color": [1, 0, 0], "opacity": 1}]}', "without quotes"),
        ('{"points": [{"value": 1, "color": [1, 0], "opacity": 1}]}', "three numbers"),
        ('{"points": [{"value": 1, "color": [1, 0, 0]}]}', "opacity"),
        ('{"points": [{"value": 1, "value": 2}]}', "twice"),
    ],
)
def test_bad_functions(tmp_path, text, cause):
    (tmp_path / "bad.json").write_text(text)
    message = error(1, "render", "c.fits", "--tf", tmp_path / "bad.json", "--orbit=1")
    assert "bad.json" in message
    assert cause in message


@pytest.mark.parametrize(
    ("status", "words", "cause"),
    [
        (2, "", "-o is needed"),
        (2, "-o x.jpg", ".png or .fits"),
        (2, "-o x.fits --mode tf", ".png"),
        (2, "-o x.png --orbit 3", "%03d"),
        (1, "-o x.png --size 9000x9000", "8192x8192"),
        (1, "-o x.png --scale 0", "--scale"),
        (1, "-o x.png --z-scale=-1", "--z-scale"),
        (1, "-o x.png --azimuth 90 --scale 1e-8 --z-scale 1e-8", "voxels to a pixel"),
        (1, "-o x.png --azimuth 70 --elevation 45 --z-scale 1e-8", "too many rays"),
        (1, "-o missing/x.png", "No such file"),
    ],
)
def test_bad_requests_leave_nothing_behind(tmp_path, status, words, cause):
    cube = write(tmp_path / "c.fits", SCENE)
    assert cause in error(status, "render", cube, *words.split(), cwd=tmp_path)
    assert list(tmp_path.iterdir()) == [cube]
