"""Figures and movies, read by their words and colours and compared with astropy's coordinates."""

import io
import re
import shutil
import subprocess
import unicodedata
from xml.etree import ElementTree

import numpy as np
import pytest
from astropy.wcs import WCS
from cubes import cloud, gaussian_noise, header, write
from PIL import Image, ImageSequence
from programs import BUILD, TERAVOX, answer, error, picture, running_service
from scipy import ndimage

needs_qt = pytest.mark.skipif(not (BUILD / "bin/teravox-viewer").exists(), reason="no Qt")
NX, NY, NZ = 60, 40, 12
DPI = 200
ARC_SIGNS = "°\N{PRIME}\N{DOUBLE PRIME}"
GREYS = ("--colormap", "gray", "--range", "0,255")
VELOCITIES = {"CTYPE3": "VRAD", "CUNIT3": "m/s", "CRVAL3": 1.2e6, "CDELT3": 1e4, "CRPIX3": 1.0}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("figures")


@pytest.fixture(scope="module")
def draw(folder):
    """Runs a command on one service, and returns its answer."""
    with running_service(folder, "--clients=3") as service:
        yield lambda name, *words: answer(
            *words, "-o", folder / name, "--overwrite", *service.flags
        )


@pytest.fixture(scope="module")
def cube(folder):
    voxels = 0.01 * gaussian_noise(NX, NY, NZ) + cloud((NX, NY, NZ), (20, 25, 8), 3)
    return write(folder / "cube.fits", voxels, header(OBJECT="<i>A&B</i>", **VELOCITIES))


def sky(**cards):
    return header("ra", "dec", BMAJ=None, **cards)


def output(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout


def pixels_of(path):
    if path.suffix == ".pdf":
        path = io.BytesIO(output("pdftoppm", "-r", DPI, path))
    return np.asarray(Image.open(path).convert("RGB"), dtype=int)


def words_of(path):
    """Each word of a PDF, with its middle in the pixels of pixels_of()."""
    page = ElementTree.fromstring(output("pdftotext", "-bbox", path, "-")).find(".//{*}page")

    def middle(node, axis):
        return (float(node.get(axis + "Min")) + float(node.get(axis + "Max"))) * DPI / 144

    return [
        (node.text.replace("\N{MINUS SIGN}", "-"), middle(node, "x"), middle(node, "y"))
        for node in page
    ]


def texts_of(path):
    return [node.text for node in ElementTree.parse(path).findall(".//{*}text")]


def patch_of(pixels, level):
    """The left, top, right and bottom of the largest patch of one grey."""
    patches, _ = ndimage.label((abs(pixels - level) <= 1).all(axis=-1))
    rows, columns = np.nonzero(patches == np.bincount(patches[patches > 0]).argmax())
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def to_image(pixels, level, shape=(NX, NY)):
    """Converts places in a figure to the pixels of the flat image that fills its frame."""
    left, top, right, bottom = patch_of(pixels, level)
    # The frame's line covers a pixel of the image on each side.
    left, top, right, bottom = left - 1, top - 1, right + 1, bottom + 1
    return lambda x, y: (
        (x - left) / (right - left) * shape[0] - 0.5,
        (bottom - y) / (bottom - top) * shape[1] - 0.5,
    )


def angles_of(labels, signs):
    """Reads sexagesimal labels. Each takes the fields that it lacks from the one before."""
    fields = {}
    for label in labels:
        fields |= {sign: text for text, sign in re.findall(rf"([-+\d.]+)([{signs}])", label)}
        size = sum(abs(float(fields.get(s, "0"))) / 60**n for n, s in enumerate(signs))
        yield -size if "-" in fields[signs[0]] else size


@needs_qt
@pytest.mark.parametrize(
    "cards",
    [
        {},  # This one lies across RA 0.
        {"CRVAL2": -0.02, "CROTA2": 25.0},
        {"CRVAL2": 80.0, "CRVAL1": 100.0, "CDELT1": -0.2, "CDELT2": 0.2, "CRPIX1": 30.0},
    ],
)
def test_sky_labels_lie_where_astropy_puts_them(folder, draw, cards):
    image = write(folder / f"sky{len(cards)}.fits", np.full((NY, NX), 100, "f4"), sky(**cards))
    draw("sky.pdf", "plot", image, *GREYS, "--figure-width", 120)
    place = to_image(pixels_of(folder / "sky.pdf"), 100)
    words, wcs = words_of(folder / "sky.pdf"), WCS(sky(**cards))
    below = sorted((x, text) for text, x, _ in words if re.search("[ʰᵐˢ]", text))
    beside = sorted((y, text) for text, _, y in words if re.search(f"[{ARC_SIGNS}]", text))
    assert min(len(below), len(beside)) >= 2
    pixel = abs(wcs.wcs.cdelt[1])
    for (x, _), hours in zip(below, angles_of([t for _, t in below], "ʰᵐˢ"), strict=True):
        ra, dec = wcs.pixel_to_world_values(place(x, 0)[0], -0.5)
        assert abs((ra - 15 * hours + 180) % 360 - 180) * np.cos(np.radians(dec)) < 0.7 * pixel
    for (y, _), degrees in zip(beside, angles_of([t for _, t in beside], ARC_SIGNS), strict=True):
        assert abs(wcs.pixel_to_world_values(-0.5, place(0, y)[1])[1] - degrees) < 0.7 * pixel


@needs_qt
def test_contours_and_outlines_lie_at_their_coordinates(folder, draw):
    wcs = WCS(sky())
    flat = write(folder / "flat.fits", np.full((NY, NX), 100, "f4"), sky())
    centre = wcs.pixel_to_world(20, 22)
    other = sky(CTYPE1="GLON-TAN", CTYPE2="GLAT-TAN", CDELT1=-0.001, CDELT2=0.001, CRPIX1=900.0)
    other.update(CRVAL1=centre.galactic.l.deg, CRVAL2=centre.galactic.b.deg, CRPIX2=40.0)
    distances = np.hypot(*(np.indices((80, 1500)) - np.reshape([39, 899], (2, 1, 1)))) / 2
    cone = write(folder / "cone.fits", -distances.astype("f4") + 50, other)
    ra, dec = wcs.pixel_to_world_values(45, 15)
    region = f"icrs; box({ra},{dec},0.032,0.016,0)"
    layers = ("--contours", cone, "--levels", 38, "--region", region)
    assert draw("layers.png", "plot", flat, *GREYS, *layers, "--dpi", DPI)["warnings"] == []
    pixels = pixels_of(folder / "layers.png")
    place = to_image(pixels, 100)
    x, y = place(*np.nonzero((pixels > 190).all(axis=-1))[::-1] + np.array([[0.5], [0.5]]))
    inside = (x > 0) & (x < NX - 1) & (y > 0) & (y < NY - 1)
    assert abs(np.hypot(x - 20, y - 22)[inside] - 12).max() < 0.3
    assert np.ptp(x[inside]) == pytest.approx(24, abs=0.5)
    x, y = place(
        *np.nonzero(pixels[..., 1] > pixels[..., 0] + 100)[::-1] + np.array([[0.5], [0.5]])
    )
    assert [x.min(), x.max(), y.min(), y.max()] == pytest.approx([37, 53, 11, 19], abs=0.35)


@needs_qt
@pytest.mark.parametrize("words", [("plot",), ("moment", "--order", "peak")])
def test_the_service_bins_a_large_image(folder, draw, words):
    values = np.full((401, 601), 100, "f4")
    values[120:240, 300:420] = np.tile([[0, 60], [np.nan, 120]], (60, 60))
    image = write(folder / f"large-{words[0]}.fits", values, sky())
    told = draw("large.pdf", words[0], image, *words[1:], *GREYS, "--dpi", 50)
    assert (told["shape"], told["bin"]) == ([601, 401], [4, 4])
    pixels = pixels_of(folder / "large.pdf")
    place = to_image(pixels, 100, (601, 401))
    left, top, right, bottom = patch_of(pixels, 60)
    assert [*place(left, bottom), *place(right, top)] == pytest.approx([300, 120, 420, 240], abs=3)


@needs_qt
def test_a_pv_diagram_has_the_same_axes_binned_or_read_from_its_file(folder, draw):
    voxels = np.zeros((400, 4, 300), "f4")
    voxels[90:150, :, 60:120] = 100
    cube = write(folder / "long.fits", voxels, header(**VELOCITIES | {"CDELT3": 2500.0}))
    slit = ("--center", "150,2", "--angle", 270, "--length", 280)
    draw("pv.fits", "pv", cube, *slit)
    assert draw("a.pdf", "pv", cube, *slit, *GREYS, "--dpi", 50)["bin"] == [2, 3]
    draw("b.pdf", "plot", folder / "pv.fits", *GREYS)
    for path in (folder / "a.pdf", folder / "b.pdf"):
        left, top, right, bottom = patch_of(pixels_of(path), 100)
        numbers = [(float(t), x, y) for t, x, y in words_of(path) if t[-1].isdigit()]
        lowest = max(y for _, _, y in numbers)
        offset = np.polyfit(
            *zip(*[(x, n) for n, x, y in numbers if y > lowest - 1], strict=True), 1
        )
        speed = np.polyfit(*zip(*[(y, n) for n, _, y in numbers if n > 1000], strict=True), 1)
        assert np.polyval(offset, [left, right]) / 0.12 == pytest.approx([-90.5, -30.5], abs=2)
        assert np.polyval(speed, [bottom, top]) == pytest.approx([1423.75, 1573.75], abs=6)


@needs_qt
@pytest.mark.parametrize(
    ("line", "texts"),
    [
        ("moment --order 1 --above 0.1 --grid --compass", "km/s|RA (ICRS)|N|E"),
        ("slice --axis x --index 20", "Dec (ICRS)|Radio velocity (km/s, LSRK)|Jy/beam"),
        ("spectrum --circle 20,25,5 --errors", "Flux (Jy)|1300"),
        ("histogram", "Value (Jy/beam)|10"),
        ("plot --channels 1215km/s~1265km/s:2", "1220 km/s|1240 km/s|1260 km/s"),
        ("render --azimuth 30 --elevation 20", "Radio velocity (km/s, LSRK)|Jy/beam"),
    ],
)
def test_each_kind_of_figure_keeps_its_text(folder, draw, cube, line, texts):
    command, *options = line.split()
    draw("text.svg", command, cube, *options)
    found = texts_of(folder / "text.svg")
    assert set(texts.split("|")) <= set(found)
    assert any(text.startswith("<i>A&B</i>") for text in found)


@needs_qt
def test_a_long_title_is_wrapped_and_stays_literal(folder, draw, cube):
    title = r"<b>Profile</b> of $x_1$ at 5% %1 \n é " * 4
    told = draw("title.pdf", "slice", cube, "--index", 3, "--title", title)
    assert told["figure_mm"][0] == pytest.approx(88)
    text = output("pdftotext", "-raw", folder / "title.pdf", "-").decode()
    assert "".join(title.split()) in "".join(unicodedata.normalize("NFC", text).split())


@pytest.mark.parametrize("mode", ["mip", "tf"])
def test_a_movie_holds_the_frames_of_the_orbit(folder, draw, cube, mode):
    view = ("--mode", mode, "--size", "301x241", "--elevation", 20, "--orbit", 3)
    for name in ("still%d.png", "m.gif", "m.mp4"):
        draw(name, "render", cube, *view)
    stills = np.array([pixels_of(folder / f"still{number}.png") for number in range(3)])
    with Image.open(folder / "m.gif") as movie:
        assert (movie.info["loop"], movie.info["duration"]) == (0, 50)
        frames = [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(movie)]
    assert abs(frames - stills).max() <= (2 if mode == "mip" else 16)
    raw = output("ffmpeg", "-i", folder / "m.mp4", "-f", "rawvideo", "-pix_fmt", "rgb24", "-")
    frames = np.frombuffer(raw, np.uint8).reshape(3, 242, 302, 3)[:, :241, :301]
    errors = abs(frames[:, None] - stills[None]).mean(axis=(2, 3, 4))
    assert list(errors.argmin(axis=1)) == [0, 1, 2]
    assert errors.diagonal().max() < 3


def test_a_gif_of_noise_is_exact(tmp_path):
    """Noise fills the table of codes many times."""
    view = (write(tmp_path / "c.fits", gaussian_noise(300, 300, 1)), "--size=300x300", "--scale=1")
    view += ("--colormap", "gray", "--range=-2,2")
    answer("render", *view, "--orbit", 1, "-o", tmp_path / "m.gif")
    assert (pixels_of(tmp_path / "m.gif")[::-1] == picture(tmp_path / "p.png", *view)).all()


@pytest.mark.parametrize(
    ("status", "line", "cause"),
    [
        (2, "plot cube.fits", "-o is needed"),
        (2, "plot cube.fits --levels 1 -o o.png", "needs --contours"),
        (2, "plot cube.fits --range 2,1 -o o.png", "the lower first"),
        (2, "plot cube.fits --channels 1:5:0 -o o.png", "--channels"),
        (2, "moment cube.fits --title A -o o.fits", "--title is for a figure"),
        (2, "render cube.fits -o o.gif", "needs --orbit"),
        (2, "render cube.fits --labels -o o.fits", "--labels needs a picture"),
        pytest.param(1, "plot cube.fits -o o.png", "12 channels", marks=needs_qt),
        pytest.param(1, "plot cube.fits --channels 50:99 -o o.png", "--channels", marks=needs_qt),
        pytest.param(2, "moment cube.fits --errors -o o.png", "--errors", marks=needs_qt),
    ],
)
def test_refusals(tmp_path, cube, status, line, cause):
    shutil.copy(cube, tmp_path)
    assert cause in error(status, *line.split(), cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["cube.fits"]


def test_a_missing_or_failing_program_is_named_and_leaves_no_file(tmp_path, cube):
    for name in ("teravox", "teravox-server"):
        shutil.copy(BUILD / "bin" / name, tmp_path)

    def refusal(*words):
        done = subprocess.run(
            [tmp_path / "teravox", *words],
            cwd=tmp_path,
            env={"PATH": str(tmp_path)},
            capture_output=True,
            text=True,
            check=False,
        )
        assert (done.returncode, list(tmp_path.glob("*o.*"))) == (1, [])
        return done.stderr

    assert "cannot draw figures" in refusal("moment", cube, "-o", "o.pdf")
    movie = ("render", cube, "--orbit=2", "-o", "o.mp4")
    assert "cannot start ffmpeg" in refusal(*movie)
    (tmp_path / "ffmpeg").write_text("#!/bin/sh\necho 'Unknown encoder' >&2\nexit 1\n")
    (tmp_path / "ffmpeg").chmod(0o755)
    assert "Unknown encoder" in refusal(*movie)
    assert "libQt" not in output("ldd", TERAVOX).decode()
