"""DS9 and CRTF regions, against astropy's regions package and against geometry on the sphere."""

import socket
from urllib.parse import parse_qs, urlsplit

import astropy.units as u
import numpy as np
import pytest
import regions
from astropy.coordinates import SkyCoord
from astropy.io import fits
from astropy.wcs import WCS
from cubes import REST_HZ, finite, gaussian_noise, header, with_blanks, write
from programs import ON_EMULATED_GPU, answer, error, run, running_service, written_fits
from recording import Protocol, current_schema, framed, messages_from

NX, NY, NZ = 47, 41, 12
Z, Y, X = np.indices((NZ, NY, NX))
VOXELS = with_blanks(gaussian_noise(NX, NY, NZ))
TURNED = header(PC1_1=0.8, PC1_2=-0.6, PC2_1=0.6, PC2_2=0.8)
SKY = WCS(TURNED).celestial
DISC = (X - 20) ** 2 + (Y - 17) ** 2 <= 110
DISC_TEXT = "image; circle(21,18,10.5)"
STREAMED = ("--storage=streamed", "--memory-limit=1MB")


@pytest.fixture
def cube(tmp_path):
    return write(tmp_path / "c.fits", VOXELS)


def selected(folder, region, cards=None, shape=(NZ, NY, NX), options=()):
    """The voxels that export keeps of a cube in which each value is its own offset."""
    offsets = np.arange(np.prod(shape), dtype=np.float32).reshape(shape)
    path, out = write(folder / "offsets.fits", offsets, cards), folder / "part.fits"
    answer("export", path, f"--region={region}", "-o", out, "--overwrite", *options)
    part = fits.getdata(out)
    kept = np.isin(offsets, part)
    bounds = tuple(slice(places.min(), places.max() + 1) for places in kept.nonzero())
    np.testing.assert_array_equal(part.squeeze(), np.where(kept, offsets, np.nan)[bounds].squeeze())
    return kept


def check_against(kept, inside_at):
    """`inside_at(dx, dy)` is the reference. Only centres at its very edge may go either way."""
    shifted = np.array([inside_at(dx, dy) for dx in (-0.01, 0.01) for dy in (-0.01, 0.01)])
    sure = shifted.all(axis=0) | ~shifted.any(axis=0)
    assert shifted[0].sum() > 10 * (~sure).sum()
    assert (kept == shifted[0])[..., sure].all()


def shapes_at(frame):
    def at(x, y):
        return SKY.pixel_to_world(x, y).transform_to(frame)

    arcsec, turn = u.arcsec, 35 * u.deg
    hole = {"include": False}
    return [
        regions.EllipseSkyRegion(at(14.2, 12.7), 170 * arcsec, 80 * arcsec, turn),
        regions.RectangleSkyRegion(at(33.4, 28.1), 150 * arcsec, 60 * arcsec, -2 * turn),
        regions.CircleSkyRegion(at(16.3, 13.2), 25 * arcsec, meta=hole),
        regions.CircleAnnulusSkyRegion(at(30.3, 24.6), 30 * arcsec, 58 * arcsec),
        regions.PolygonSkyRegion(at([-4.2, 20.3, 6.1, 12.8], [22.4, 30.7, 31.3, 48.2])),
        regions.PointSkyRegion(at(40, 4)),
    ]


def painted_by(shapes):
    def inside_at(dx, dy):
        inside = np.zeros((NY, NX), dtype=bool)
        for shape in shapes:
            plain = shape.copy(meta={})
            plain = plain.to_pixel(SKY) if isinstance(plain, regions.SkyRegion) else plain
            covered = plain.contains(regions.PixCoord(X[0] + dx, Y[0] + dy))
            inside[covered] = shape.meta.get("include", True)
        return inside

    return inside_at


@pytest.mark.parametrize("form", ["ds9", "crtf"])
@pytest.mark.parametrize("frame", ["icrs", "fk5", "fk4", "galactic", "image"])
def test_what_astropy_writes(tmp_path, form, frame):
    shapes = shapes_at("icrs" if frame == "image" else frame)
    if frame == "image":
        shapes = [shape.to_pixel(SKY) for shape in shapes]
    options = {"coordsys": frame, "fmt": ".8f"} if form == "crtf" else {}
    # Writing CRTF takes `include` out of the shapes that it is given.
    copies = regions.Regions([shape.copy() for shape in shapes])
    (tmp_path / "r").write_text(copies.serialize(form, **options))
    check_against(selected(tmp_path, tmp_path / "r", TURNED), painted_by(shapes))


def test_annuli_of_ellipses_and_boxes_on_the_ecliptic(tmp_path):
    a, b = (SKY.pixel_to_world(*xy).barycentricmeanecliptic for xy in ((13.3, 14.1), (30.2, 25.4)))
    sizes = np.array([50, 160, 30, 110]) * u.arcsec
    shapes = [
        regions.EllipseAnnulusSkyRegion(a, *sizes, 20 * u.deg),
        regions.RectangleAnnulusSkyRegion(b, *sizes, 70 * u.deg),
    ]
    text = (
        f'ecliptic; ellipse({a.lon.deg},{a.lat.deg},25",15",50",30",80",55",20);'
        f'box({b.lon.deg},{b.lat.deg},50",30",160",110",70)'
    )
    check_against(selected(tmp_path, text, TURNED), painted_by(shapes))


# The centre is that of pixel 6,3, and the radius is 5.5 pixels.
SPELLINGS = [
    "circle(7,4,5.5)",
    "PHYSICAL;Circle 7 4 5.5",
    "image\n+circle( 7, 4 5.5 ) # text={a; -circle(7,4,2)} tag='x;y' It's mine",
    "image; # composite(1,1,0) || composite=1; circle(7,4,5.5) || # color=#0ff; text(3,3) {a;b}",
    "image; annulus(7,4,0,2,5.5); box point 3 3",
    "global include=0\nimage\ncircle(7,4,5.5) # include = 1",
    'image; circle(7,4,39.6")',
    "j2000; circle(0:00:04.8,-0:30:00,0.66')",
    "fk5; circle(0h0m4.8s,\u22120d30m,0.011d)",
    "icrs; circle(0.02,-0.5,5.5i)",
    "wcs; circle(0.000349066r,-0.5d,39.6\u201d)",
    "circle[[6pix,3pix],5.5pix]",
    "circle [[6 pix, 3 pix], 39.6 arcsec] font=Times New Roman, color=2ee6d6, labeloff=[1, 2]",
    "#CRTFv0\nglobal coord=GALACTIC\n+ circle[[00:00:04.8, -000.30.00.0], 0.66arcmin], coord=J2000",
    "symbol[[1pix,1pix], .]; circle[[000.01.12, -0.5deg], 39600mas] label='a;b' # note",
]


@pytest.mark.parametrize("text", SPELLINGS)
def test_spellings_of_one_circle(tmp_path, text):
    np.testing.assert_array_equal(selected(tmp_path, text), np.hypot(X - 6, Y - 3) < 5.5)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_files_of_other_systems(tmp_path, encoding, line_end):
    lines = ["#CRTFv0", "# Région", "circle[[0.02°, -0.5°], 0.011°]", ""]
    (tmp_path / "r é.crtf").write_bytes(line_end.join(lines).encode(encoding))
    kept = selected(tmp_path, tmp_path / "r é.crtf")
    np.testing.assert_array_equal(kept, np.hypot(X - 6, Y - 3) < 5.5)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("box[[3pix,4pix],[9pix,6pix]]", (X >= 3) & (X <= 9) & (Y >= 4) & (Y <= 6)),
        ("image; box(11,11,4,2,90)", (abs(X - 10) <= 1) & (abs(Y - 10) <= 2)),
        ("image; polygon(11,6,16,11,11,16,6,11)", abs(X - 10) + abs(Y - 10) <= 5),
        ("image; annulus(11,11,3,5)", np.isin((X - 10) ** 2 + (Y - 10) ** 2, range(10, 26))),
        ("image; -circle(21,18,10.5)", ~DISC),
    ],
)
def test_centres_on_an_edge_count(tmp_path, text, wanted):
    np.testing.assert_array_equal(selected(tmp_path, text), wanted)


def test_many_shapes_are_applied_in_order(tmp_path):
    random, wanted, lines = np.random.default_rng(5), np.zeros(Z.shape, dtype=bool), []
    for index in range(300):
        x, y, radius = random.uniform([-5, -5, 1], [50, 45, 9])
        low, high = np.sort(random.integers(-2, NZ + 2, 2))
        adds = index == 0 or random.random() < 0.5
        wanted[(np.hypot(X - x, Y - y) < radius) & (low <= Z) & (high >= Z)] = adds
        sign = "+" if adds else "-"
        lines.append(f"{sign}circle[[{x}pix,{y}pix],{radius}pix] range=[{low}chan,{high}chan]")
    np.testing.assert_array_equal(selected(tmp_path, "\n".join(lines)), wanted)


def whole_sky(projection):
    axes = {"CTYPE1": f"GLON-{projection}", "CTYPE2": f"GLAT-{projection}", "RADESYS": None}
    axes |= {"CRVAL1": 0.0, "CRVAL2": 0.0, "CRPIX1": 90.5, "CRPIX2": 45.5}
    return header("ra", "dec", CDELT1=-2.0, CDELT2=2.0, **axes)


@pytest.mark.parametrize("projection", ["CAR", "AIT", "SIN"])
@pytest.mark.parametrize("circle", [(178, 20, 110), (40, 80, 33), (83, -3, 17), (5, 5, 4.2)])
def test_circles_across_seams_poles_and_limbs(tmp_path, projection, circle):
    cards, (y, x) = whole_sky(projection), np.indices((90, 180))
    centre = SkyCoord(*circle[:2], unit="deg", frame="galactic")
    kept = selected(
        tmp_path,
        f"fk5; circle({centre.fk5.ra.deg},{centre.fk5.dec.deg},{circle[2]})",
        cards,
        x.shape,
    )
    wanted = WCS(cards).pixel_to_world(x, y).separation(centre).deg < circle[2]
    np.testing.assert_array_equal(kept, wanted)


def test_long_shapes_on_the_whole_sky(tmp_path):
    cards, (y, x) = whole_sky("CAR"), np.indices((90, 180))
    places = WCS(cards).pixel_to_world(x, y)
    kept = selected(tmp_path, "galactic; box(170,0,100,20,0)", cards, x.shape)
    np.testing.assert_array_equal(kept, (abs(places.l.deg - 170) < 50) & (abs(places.b.deg) < 10))

    centre = SkyCoord(170, 40, unit="deg", frame="galactic")
    turn = centre.position_angle(places).rad - np.radians(25)
    size = centre.separation(places).deg * np.hypot(np.cos(turn) / 60, np.sin(turn) / 15)
    text = "ellipse[[170deg,40deg],[60deg,15deg],25deg] coord=GALACTIC"
    np.testing.assert_array_equal(selected(tmp_path, text, cards, x.shape), size < 1)

    seam = "galactic; polygon(175,0,185,0,185,9)"
    assert "crosses the border" in error(1, "stats", tmp_path / "offsets.fits", "--region", seam)


def test_shapes_that_a_wide_field_bends_a_little(tmp_path):
    cards = header("ra", "dec", CDELT1=-0.1, CDELT2=0.1, CRPIX1=-150.0, CRPIX2=-100.0)
    y, x = np.indices((200, 200))
    places = WCS(cards).pixel_to_world(x, y)
    centres = WCS(cards).pixel_to_world([40.3, 150.2, 100.6], [50.1, 60.7, 150.4])
    text = ";".join(f"annulus({one.ra.deg},{one.dec.deg},1.5,4)" for one in centres)
    apart = places[..., None].separation(centres).deg
    wanted = ((apart > 1.5) & (apart < 4)).any(axis=-1)
    np.testing.assert_array_equal(selected(tmp_path, "icrs;" + text, cards, x.shape), wanted)


def test_oblong_mirrored_pixels_and_far_shapes(tmp_path):
    cards = header(CDELT1=0.001, CRPIX1=22.0, CRPIX2=19.0)
    places, centre = WCS(cards).celestial.pixel_to_world(X, Y), SkyCoord(0.02, -0.5, unit="deg")
    turn = centre.position_angle(places).rad - np.radians(30 - 90)
    size = centre.separation(places).arcsec * np.hypot(np.cos(turn) / 70, np.sin(turn) / 31)
    text = 'icrs; ellipse(0.02,-0.5,70",31",30); circle(180,0.5,1); polygon(180,0,181,0,181,1)'
    np.testing.assert_array_equal(selected(tmp_path, text, cards), size < 1)


def hertz(channel):
    return 1.4e9 + 5e4 * (channel - 1)


def radio(channel, rest=REST_HZ):
    return 299792.458 * (1 - hertz(channel) / rest)


def optical(channel):
    return 299792.458 * (REST_HZ / hertz(channel) - 1)


IN_VELOCITY = {
    "CTYPE3": "VRAD",
    "CUNIT3": "km/s",
    "CRVAL3": radio(1),
    "CDELT3": radio(2) - radio(1),
}


@pytest.mark.parametrize("cards", [{}, IN_VELOCITY], ids=["frequency", "velocity"])
@pytest.mark.parametrize(
    ("settings", "first", "last"),
    [
        ("range=[3chan, 6chan]", 3, 6),
        (f"range=[{hertz(3.004) / 1e9}GHz, {hertz(5.996) / 1e6}MHz], frame=LSRK", 3, 6),
        (f"range=[{hertz(4.3)}Hz, {hertz(4.3)}Hz]", 4, 4),
        (f"range=[{radio(2.6)}km/s, {radio(99)}km/s]", 3, NZ),
        (f"range=[{optical(6.9)}km/s, {optical(2.1)}km/s], veltype=OPTICAL", 3, 6),
        (f"restfreq=1.41GHz, range=[{radio(2.5, 1.41e9)}km/s, {radio(6.5, 1.41e9)}km/s]", 3, 6),
        ("frame=BARY, corr=[Q]", 0, NZ),
    ],
)
def test_ranges(tmp_path, cards, settings, first, last):
    text = f"global {settings}\ncircle[[20pix,17pix],10.5pix]"
    kept = selected(tmp_path, text, header(**cards))
    np.testing.assert_array_equal(kept, DISC & (first <= Z) & (last >= Z))


def test_correlations_choose_shapes(tmp_path):
    cube = write(
        tmp_path / "c.fits", np.ones((2, 1, 9, 9), "f4"), header("ra", "dec", "freq", "stokes")
    )
    text = "box[[1pix,1pix],[4pix,4pix]] corr=[I, Q]; -box[[1pix,1pix],[2pix,2pix]] corr=[Q]"
    counts = [answer("stats", cube, "--region", text, "--stokes", s)["count"] for s in "IQ"]
    assert counts == [16, 12]
    only_q = "circle[[4pix,4pix],2pix] corr=[Q]"
    assert "corr= leaves out Stokes I" in error(1, "stats", cube, "--region", only_q)


@pytest.mark.parametrize(
    ("options", "env"),
    [
        (("--clients", 1), None),
        (("--clients", 7), None),
        (("--clients", 3, *STREAMED), None),
        (("--clients", 3), ON_EMULATED_GPU),
    ],
    ids=["one", "seven", "streamed", "emulated"],
)
@pytest.mark.parametrize("mask_planes", [0, 1, NZ])
def test_every_command_with_a_box_and_a_mask(tmp_path, cube, options, env, mask_planes):
    text = "circle[[20pix,17pix],10.5pix] range=[1chan,8chan]; box[[30pix,38pix],[44pix,39pix]]"
    inside = DISC & (Z >= 1) & (Z <= 8) | (X >= 30) & (X <= 44) & (Y >= 38) & (Y <= 39)
    inside &= (X >= 12) & (Z < 11)
    words = (cube, "--region", text, "--box", "12:,:,:11", *options)
    if mask_planes:
        labels = (gaussian_noise(NX, NY, mask_planes, seed=3) > -0.5).astype(np.int16)
        words += ("--mask", write(tmp_path / "m.fits", labels))
        inside &= labels != 0
    wanted = np.where(inside, VOXELS, np.nan)
    values, boxed = finite(wanted), wanted[:11, :, 12:]

    stats = answer("stats", *words, env=env)
    assert (stats["count"], stats["blank"]) == (values.size, inside.sum() - values.size)
    assert (stats["mean"], stats["max"]) == pytest.approx((values.mean(), values.max()))
    assert answer("median", *words, env=env)["median"] == pytest.approx(np.median(values))
    counts = answer("histogram", *words, "--bins", 6, "--range=-3,3", env=env)["counts"]
    assert counts == np.histogram(values, 6, (-3, 3))[0].tolist()
    sums = answer("spectrum", *words, env=env)["sum"]
    np.testing.assert_allclose(sums, np.nansum(boxed, axis=(1, 2), dtype=float), atol=1e-9)
    peaks = written_fits(tmp_path / "o.fits", "moment", *words, "--order", "peak", env=env)
    np.testing.assert_array_equal(peaks[0].data, np.fmax.reduce(boxed))
    part = written_fits(tmp_path / "o.fits", "export", *words, env=env)[0]
    np.testing.assert_array_equal(part.data, wanted[:11, 7:40, 12:45])
    assert (part.header["CRPIX1"], part.header["CRPIX2"]) == (7 - 12, 4 - 7)


def test_a_service_keeps_regions_apart(tmp_path, cube):
    (tmp_path / "out").mkdir()
    options = ("--clients", 3, "--output-root", tmp_path / "out")
    with running_service(tmp_path, *options) as service:
        for radius in (5.5, 10.5, 5.5, None):
            (tmp_path / "r.reg").write_text(f"image\ncircle(21,18,{radius})\n")
            region = ("--region", tmp_path / "r.reg") if radius else ()
            values = finite(VOXELS[np.hypot(X - 20, Y - 17) < (radius or 99)])
            assert answer("stats", cube, *region, *service.flags)["count"] == values.size
            median = answer("median", cube, *region, *service.flags)["median"]
            assert median == pytest.approx(np.median(values))
        answer("export", cube, "--region", DISC_TEXT, "--on-service", "p.fits", *service.flags)
    wanted = np.where(DISC, VOXELS, np.nan)[:, 7:28, 10:31]
    np.testing.assert_array_equal(fits.getdata(tmp_path / "out/p.fits"), wanted)


def test_the_service_checks_a_region_itself(tmp_path, cube):
    protocol = Protocol(current_schema())
    ask, reply = protocol.kind("CallerMessage"), protocol.kind("ServiceMessage")
    with running_service(tmp_path):
        url = urlsplit((tmp_path / "run.url").read_text().split()[0])
        token = parse_qs(url.query)["token"][0].encode()
        with socket.create_connection((url.hostname, url.port), timeout=60) as link:
            hello = ask(hello={"oldest_version": 1, "newest_version": 1, "token": token})
            link.sendall(framed(hello.SerializeToString()))
            answers = map(reply.FromString, messages_from(link))
            for name, text, cause in [
                ("StatsRequest", b"circle(1,2,\xff)", b"line 1, column 12"),
                ("StatsRequest", b" " * 8_000_001, b"at most 8 MB"),
                ("SliceRequest", DISC_TEXT.encode(), b"does not apply"),
                ("NoiseRequest", DISC_TEXT.encode(), b"does not apply"),
            ]:
                body = protocol.kind(name)(cube={"path": bytes(cube), "region": text})
                request = {"id": 1, "type": f"teravox.wire.{name}".encode()}
                request["body"] = body.SerializeToString()
                link.sendall(framed(ask(request=request).SerializeToString()))
                end = next(one for one in answers if one.WhichOneof("kind") in ("reply", "failure"))
                assert end.failure.field == b"region" and cause in end.failure.message


def test_a_small_region_reads_little_of_a_streamed_cube(cube):
    corners = "image; box(3,3,3,3,0); box(44,38,3,3,0)"
    result = answer("spectrum", cube, "--region", corners, *STREAMED)
    assert result["bytes_read"] == 2 * 9 * NZ * 4
    result = answer("median", cube, "--region", "image; box(3,3,3,3,0)", *STREAMED)
    assert result["bytes_read"] < VOXELS.nbytes / 20


@pytest.mark.parametrize(
    ("status", "text", "cause"),
    [
        (2, "image\r\n\r\n  circle(1,2,five)", "line 3, column 14: 'five' is not a number"),
        (2, "image; text(1,1) {é}; blob(1,2,3)", "line 1, column 23: 'blob' is not a frame"),
        (2, "image; circle(1,2)", "circle takes x, y and a radius"),
        (2, "image; circle(1,,2,3)", "column 17: expected a number"),
        (2, "image; circle(1,2,3", "expected ')'"),
        (2, "image; circle(1,2,3) & box(1,2,3,4)", "expected the end of the line"),
        (2, "image; circle(1,2,-3)", "must be above 0"),
        (2, "image; annulus(1,2,5,3)", "runs outward"),
        (2, 'image; ellipse(1,2,5,3",0)', "mixes pixels and angles"),
        (2, "image; panda(9,9,0,90,1,2,5,1)", "not supported"),
        (2, "detector; circle(1,2,3)", "not supported"),
        (2, 'circle(0.02,-0.5,30")', "no frame is named"),
        (2, "fk5; circle(-0.5,187,1)", "cannot be a latitude"),
        (2, "image; point(3,4)", "there is no shape"),
        (2, "circle[[6,3],5]", "needs a unit"),
        (2, "circle[[6pix,3pix],5pix] coord=AZEL", "'AZEL' is not J2000"),
        (2, "circle[[6pix,3pix],5pix] range=[1GHz,5km/s]", "of one kind"),
        (2, "ellipse[[6pix,3pix],[5pix,2pix]]", "ellipse takes"),
        (1, "no such (file).reg", "No such file"),
        (1, "/dev/zero", "at most 8 MB"),
        (1, "image; line(1,1,9,9)", "no shape has an area"),
        (1, "icrs; circle(40,0,1)", "the centre of no voxel"),
        (1, "galactic; circle(12h30m,0,1)", "only a right ascension is in hours"),
        (1, "circle[[6pix,3pix],5pix] range=[1GHz,2GHz], frame=BARY", "rest frames are not"),
    ],
)
def test_refusals(cube, status, text, cause):
    message = error(status, "stats", cube, "--region", text)
    assert cause in message and "--region" in message


def test_refusals_that_depend_on_the_header(tmp_path):
    for cards, text, cause in [
        (fits.Header(), "fk5; circle(1,2,3)", "no sky coordinates"),
        (header(LTV1=-30.0), "physical; circle(9,9,3)", "LTV and LTM"),
        (header(RESTFRQ=None), "circle[[6pix,3pix],5pix] range=[1km/s,9km/s]", "--rest-freq"),
    ]:
        assert cause in error(
            1, "stats", write(tmp_path / "c.fits", VOXELS, cards), "--region", text
        )


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (DISC_TEXT + " # background", "marked as background"),
        (DISC_TEXT + "; line(1,1,5,5)", "lines have no area"),
        ("image; -circle(21,18,2); circle(21,18,10.5)", "has no effect"),
        ("circle[[20pix,17pix],10.5pix] rnage=[1chan,2chan]", "'rnage' is not known"),
    ],
)
def test_what_is_ignored_gets_a_warning(cube, text, warning):
    done = run("stats", cube, "--region", text)
    assert warning in done.stderr and str(finite(VOXELS[DISC]).size) in done.stdout.replace(",", "")


def test_fine_pixels_get_a_warning_of_fk5_for_icrs(tmp_path):
    cube = write(tmp_path / "c.fits", VOXELS, header(CDELT1=-0.01 / 3600, CDELT2=0.01 / 3600))
    for frame, is_warned in (("fk5", True), ("icrs", False)):
        done = run("stats", cube, "--region", f'{frame}; circle(0.02,-0.5,0.1")')
        assert (done.returncode, "by up to 4 pixels" in done.stderr) == (0, is_warned)


def test_limits(tmp_path):
    cube = write(tmp_path / "c.fits", np.ones((1, 4000, 3), "f4"))
    for text, cause in [
        ("circle(1,1,1)\n" * 100_001, "line 100001, column 1: a region may have at most 100000"),
        ("polygon(" + "1,1," * 1_000_000 + "1,1)", "at most 1000000 vertices"),
        ("polygon(" + "1,1,2,4000," * 3000 + "1,1)", "too intricate"),
    ]:
        (tmp_path / "r.reg").write_text(text)
        assert cause in error(1, "stats", cube, "--region", tmp_path / "r.reg")
    (tmp_path / "r.reg").write_text("circle(2,9,1)\n-circle(2,9,0.5)\n" * 50_000)
    assert answer("stats", cube, "--region", tmp_path / "r.reg")["count"] == 4
