"""regrid, against NumPy, SciPy and astropy's coordinates."""

import astropy.units as u
import numpy as np
import pytest
from astropy.io import fits
from astropy.wcs import WCS
from cubes import REST_HZ, gaussian_noise, header, with_beams, with_blanks, write
from programs import SERVICES, answer, error, made_on, running_service, written_fits
from scipy.ndimage import map_coordinates

LIGHT = 299792458.0
pytestmark = pytest.mark.filterwarnings("ignore:Mean of empty slice", "ignore:invalid value")


def galactic_header(size, degrees=0.0, **cards):
    """Pixels of `size` old ones, with pixel 0 at the old pixel (20, -10)."""
    corner = WCS(header()).celestial.pixel_to_world(20, -10).galactic
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    sky = {
        "CTYPE1": "GLON-TAN",
        "CTYPE2": "GLAT-TAN",
        "RADESYS": None,
        "CRPIX1": 1.0,
        "CRPIX2": 1.0,
    }
    sky |= {
        "CRVAL1": corner.l.deg,
        "CRVAL2": corner.b.deg,
        "CDELT1": -0.002 * size,
        "CDELT2": 0.002 * size,
    }
    return header(**sky, PC1_1=cos, PC1_2=-sin, PC2_1=sin, PC2_2=cos, **cards)


def old_places(old, new, shape):
    sky = WCS(new).celestial.pixel_to_world(*np.indices(shape)[::-1])
    return WCS(old).celestial.world_to_pixel(sky)[::-1]


def interpolated(voxels, places):
    """Linear, without blanks; blank outside, and where the nearest voxel is."""
    seen = 1.0 * np.isfinite(voxels)
    sums, weights, nearest = (
        map_coordinates(values.astype(float), places, order=order, mode="grid-constant")
        for values, order in ((np.nan_to_num(voxels), 1), (seen, 1), (seen, 0))
    )
    return sums / np.where(nearest > 0, weights, np.nan)


def flux_of(cube):
    return answer("spectrum", cube, "--box=:,:,:")["flux_jy_kms"]


@pytest.mark.parametrize("kind", SERVICES)
def test_bins(tmp_path, kind):
    voxels = with_blanks(gaussian_noise(100, 80, 90))
    voxels[:9, :9, :9] = np.nan
    cube = write(tmp_path / "c.fits", voxels)
    hdus = made_on(kind, tmp_path / "o.fits", "regrid", cube, "--bin=3,2,7", "--box=2:,1:,3:")
    blocks = voxels[3:87, 1:79, 2:98].astype(float).reshape(12, 7, 39, 2, 32, 3)
    np.testing.assert_allclose(hdus[0].data, np.nanmean(blocks, axis=(1, 3, 5)), atol=3e-7)
    world = WCS(hdus[0].header).wcs_pix2world([[0, 0, 0], [5, 6, 7]], 0)
    np.testing.assert_allclose(WCS(header()).wcs_world2pix(world, 0), [[3, 1.5, 6], [18, 13.5, 55]])


@pytest.mark.parametrize("kind", SERVICES)
def test_channels_are_even_in_the_type_of_their_width(tmp_path, kind):
    voxels = with_blanks(gaussian_noise(50, 40, 200))
    cube = write(tmp_path / "c.fits", voxels, header(CDELT3=1e6))
    words = ("--channel-width=500km/s", "--spectral=vopt")
    hdus = made_on(kind, tmp_path / "o.fits", "regrid", cube, *words)
    old = LIGHT * (REST_HZ / (1.4e9 + 1e6 * (np.arange(201) - 1.5)) - 1)
    new = old[0] - 5e5 * np.arange((old[0] - old[-1]) // 5e5 + 1)
    overlap = (np.minimum(new[:-1, None], old[:-1]) - np.maximum(new[1:, None], old[1:])).clip(0)
    sums, weights = (
        np.tensordot(overlap, one, 1) for one in (np.nan_to_num(voxels), np.isfinite(voxels))
    )
    np.testing.assert_allclose(hdus[0].data, sums / weights, atol=1e-6)
    assert (hdus[0].header["CTYPE3"], hdus[0].header["SPECSYS"]) == ("VOPT", "LSRK")
    middles = WCS(hdus[0].header).spectral.wcs_pix2world(np.arange(len(overlap)), 0)[0]
    np.testing.assert_allclose(middles, (new[1:] + new[:-1]) / 2, atol=1e-3)


@pytest.mark.parametrize("option", ["--bin=1,1,4", "--channel-width=125kHz"])
def test_flux_is_kept_where_each_channel_has_its_own_beam(tmp_path, option):
    cube = with_beams(
        write(tmp_path / "c.fits", 3 + gaussian_noise(9, 8, 20)), np.linspace(30, 60, 20), 20
    )
    result = answer("regrid", cube, option, "-o", tmp_path / "o.fits")
    assert any("--to-beam common" in warning for warning in result["warnings"])
    assert len(fits.getdata(tmp_path / "o.fits", "BEAMS")) == result["shape"][2]
    assert flux_of(tmp_path / "o.fits") == pytest.approx(flux_of(cube), rel=1e-6)


@pytest.mark.parametrize("kind", SERVICES)
def test_all_three_axes_are_interpolated(tmp_path, kind):
    voxels = with_blanks(gaussian_noise(120, 100, 40))
    cube = write(tmp_path / "c.fits", voxels)
    new = galactic_header(0.9, 75, CDELT3=-3.7e4, CRPIX3=45.3)
    other = write(tmp_path / "other.fits", np.zeros((50, 110, 140), np.uint8), new)
    got = made_on(kind, tmp_path / "o.fits", "regrid", cube, "--like", other)[0].data
    z = 1 - 0.74 * (np.arange(50) - 44.3)
    along_z = interpolated(voxels, np.meshgrid(z, np.arange(100), np.arange(120), indexing="ij"))
    places = np.array(old_places(header(), new, (110, 140)))
    wanted = np.array([interpolated(plane, places) for plane in along_z])
    is_clear = (abs(places % 1 - 0.5) > 0.005).all(axis=0)
    assert 0.15 < np.isfinite(wanted).mean() < 0.8
    np.testing.assert_allclose(got[:, is_clear], wanted[:, is_clear], atol=0.03)


@pytest.mark.parametrize("method", ["linear", "nearest"])
def test_a_cubes_own_grid_is_copied_exactly(tmp_path, method):
    voxels = with_blanks(gaussian_noise(70, 40, 9))
    cube = write(tmp_path / "c.fits", voxels)
    words = ("regrid", cube, "--like", cube, "--method", method)
    np.testing.assert_array_equal(written_fits(tmp_path / "o.fits", *words)[0].data, voxels)


@pytest.mark.parametrize("kind", SERVICES)
@pytest.mark.parametrize("axes", ["sky", "all"])
def test_a_box_lands_where_it_lies(tmp_path, kind, axes):
    voxels = with_blanks(gaussian_noise(150, 140, 9))
    cube = write(tmp_path / "c.fits", voxels)
    words = ("regrid", cube, "--box=100:130,70:,2:", "--like", cube, "--axes", axes)
    wanted = np.full(voxels.shape, np.nan)
    wanted[2:, 70:, 100:130] = voxels[2:, 70:, 100:130]
    got = made_on(kind, tmp_path / "o.fits", *words)[0].data
    np.testing.assert_array_equal(got, wanted[2 if axes == "sky" else 0 :])


def test_the_date_stays_that_of_the_cube(tmp_path):
    cube, other = (
        write(
            tmp_path / f"{year}.fits",
            gaussian_noise(9, 8, 3),
            header(**{"DATE-OBS": f"{year}-05-05"}),
        )
        for year in (2020, 2001)
    )
    cards = written_fits(tmp_path / "o.fits", "regrid", cube, "--like", other)[0].header
    assert (cards["DATE-OBS"], cards["MJD-OBS"]) == ("2020-05-05", 58974)


@pytest.mark.parametrize("unit", ["Jy/pixel", "Jy/beam"])
@pytest.mark.parametrize(("size", "degrees"), [(0.6, 75), (2.5, 40), (11, 75)])
def test_a_compact_source_keeps_its_flux(tmp_path, unit, size, degrees):
    y, x = np.indices((160, 160))
    sources = [np.exp(-((x - 70 - 1.7 * z) ** 2 + (y - 60 - 2.3 * z) ** 2) / 5) for z in range(9)]
    cube = write(tmp_path / "c.fits", np.float32(sources), header(BUNIT=unit))
    side = int(500 / size)
    new = galactic_header(size, degrees)
    new["CRPIX1"] = new["CRPIX2"] = side / 2
    other = write(tmp_path / "other.fits", np.zeros((1, side, side), np.uint8), new)
    answer("regrid", cube, "--like", other, "--axes=sky", "-o", tmp_path / "o.fits")
    before, after = (
        answer("spectrum", one, "--box=:,:,:")["flux_jy"] for one in (cube, tmp_path / "o.fits")
    )
    np.testing.assert_allclose(after, before, rtol=0.01)


def test_a_coarser_grid_that_fits_the_pixels_gives_their_bins(tmp_path):
    cube = write(tmp_path / "c.fits", gaussian_noise(60, 48, 12))
    binned = written_fits(tmp_path / "b.fits", "regrid", cube, "--bin=4,3,2")[0].data
    got = written_fits(
        tmp_path / "o.fits", "regrid", cube, "--like", tmp_path / "b.fits", "--clients=3"
    )
    np.testing.assert_allclose(got[0].data, binned, atol=2e-6)


def test_the_whole_sky_goes_across_its_seam_and_to_the_edge_of_a_projection(tmp_path):
    def whole_sky(kinds, step, nx, ny):
        cards = {"CTYPE1": kinds[0], "CTYPE2": kinds[1], "CRVAL1": 0.0, "CRVAL2": 0.0, "BUNIT": "K"}
        return header(
            "ra",
            "dec",
            **cards,
            CDELT1=-step,
            CDELT2=step,
            CRPIX1=(nx + 1) / 2,
            CRPIX2=(ny + 1) / 2,
        )

    def dipole(cards, shape):
        sky = WCS(cards).pixel_to_world(*np.indices(shape)[::-1]).icrs
        return sky.cartesian.x.value + 2 * sky.cartesian.y.value

    old = whole_sky(("RA---CAR", "DEC--CAR"), 0.5, 720, 360)
    new = whole_sky(("GLON-AIT", "GLAT-AIT"), 1.0, 330, 170)
    cube = write(tmp_path / "c.fits", dipole(old, (360, 720)).astype(np.float32), old)
    other = write(tmp_path / "other.fits", np.zeros((170, 330), np.uint8), new)
    got = written_fits(tmp_path / "o.fits", "regrid", cube, "--like", other, "--clients=3")[0].data
    np.testing.assert_allclose(got, dipole(new, (170, 330)), atol=0.03)


@pytest.mark.parametrize("own_type", ["VRAD", "FREQ"])
def test_two_lines_are_matched_by_velocity(tmp_path, own_type):
    voxels = gaussian_noise(5, 4, 30)
    own = {"CTYPE3": "VRAD", "CUNIT3": "km/s", "CRVAL3": 100.0, "CDELT3": 2.0}
    if own_type == "FREQ":
        own = {"CRVAL3": 230e9 * (1 - 1e5 / LIGHT), "CDELT3": -230e9 * 2e3 / LIGHT}
    cube = write(tmp_path / "c.fits", voxels, header(**own, RESTFRQ=230e9))
    others = {"CTYPE3": "VRAD", "CUNIT3": "m/s", "CRVAL3": 120e3, "CDELT3": -2e3, "RESTFRQ": 115e9}
    other = write(tmp_path / "other.fits", np.zeros((9, 4, 5), np.uint8), header(**others))
    hdus = written_fits(tmp_path / "o.fits", "regrid", cube, "--like", other)
    np.testing.assert_array_equal(hdus[0].data, voxels[12:3:-1])
    assert (hdus[0].header["CTYPE3"], hdus[0].header["RESTFRQ"]) == ("VRAD", 230e9)


def test_a_tabulated_axis_is_binned_and_taken(tmp_path):
    hertz = 1.4e9 + 5e4 * np.arange(20) + 1e3 * np.arange(20) ** 2
    cards = {"CTYPE3": "FREQ-TAB", "CRVAL3": 1.0, "CDELT3": 1.0, "CRPIX3": 1.0}
    table = write(
        tmp_path / "t.fits", gaussian_noise(5, 4, 20), header(**cards, PS3_0="T", PS3_1="F")
    )
    column = fits.Column("F", "20D", "Hz", dim="(1,20)", array=hertz.reshape(1, 20, 1))
    with fits.open(table, mode="append") as hdus:
        hdus.append(fits.BinTableHDU.from_columns([column], name="T"))
    ramp = np.broadcast_to(np.arange(60, dtype=np.float32)[:, None, None], (60, 4, 5))
    write(tmp_path / "c.fits", ramp)
    with running_service(tmp_path) as service:
        answer("regrid", "t.fits", "--bin=1,1,2", "--as=binned", *service.flags)
        answer("regrid", "c.fits", "--like=@binned", "--as=taken", *service.flags)
        spectrum = answer("spectrum", "@taken", "--at=1,1", *service.flags)
    middles = hertz.reshape(10, 2).mean(axis=1)
    np.testing.assert_allclose(spectrum["spectral"], middles)
    np.testing.assert_allclose(spectrum["values"], 1 + (middles - 1.4e9) / 5e4, atol=0.11)


def test_a_cube_like_an_image_keeps_its_channels_and_turns_its_beams(tmp_path):
    cube = with_beams(write(tmp_path / "c.fits", gaussian_noise(40, 30, 3)), [30, 40, 50], 20)
    flat = {f"{key}3": None for key in ("CTYPE", "CUNIT", "CRVAL", "CDELT", "CRPIX")}
    new = galactic_header(1, **flat)
    new["CRPIX1"] = new["CRPIX2"] = 50
    other = write(tmp_path / "other.fits", np.zeros((100, 100), np.uint8), new)
    hdus = written_fits(tmp_path / "o.fits", "regrid", cube, "--like", other, "--box=:,:,1:")
    centre = WCS(header()).celestial.pixel_to_world(20, 15)
    north = centre.galactic.position_angle(centre.directional_offset_by(0, 1 * u.arcsec).galactic)
    assert hdus[0].data.shape == (2, 100, 100)
    assert WCS(hdus[0].header).spectral.wcs_pix2world([0], 0)[0] == pytest.approx(1.4e9)
    assert hdus["BEAMS"].data["BMAJ"].tolist() == [40, 50]
    np.testing.assert_allclose(hdus["BEAMS"].data["BPA"] % 180, north.deg % 180, atol=0.01)


@pytest.mark.parametrize(
    ("words", "cards", "status", "cause"),
    [
        ([], {}, 2, "one of --bin"),
        (["--bin=2,2,2", "--channel-width=9km/s"], {}, 2, "one of --bin"),
        (["--bin=1,1,4"], {}, 1, "does not fit"),
        (["--bin=2,2,1", "--axes=sky"], {}, 2, "for --like"),
        (["--channel-width=2"], {}, 2, "needs a unit"),
        (["--channel-width=1GHz"], {}, 1, "1 to 4194304"),
        (["--channel-width=0.001Hz"], {}, 1, "1 to 4194304"),
        (["--like=other.fits"], {"CRVAL2": 40.0}, 1, "no part of the sky"),
        (["--like=other.fits"], {"CRVAL3": 2e9}, 1, "no channel of"),
        (["--like=other.fits"], {"SPECSYS": "BARYCENT"}, 1, "BARYCENT"),
        (["--like=other.fits"], {"CTYPE3": "TIME", "CUNIT3": "s"}, 1, "TIME"),
        (["--like=other.fits"], {"CTYPE1": "X", "CTYPE2": "Y"}, 1, "no sky coordinates"),
    ],
)
def test_a_bad_request_is_refused(tmp_path, words, cards, status, cause):
    write(tmp_path / "c.fits", gaussian_noise(9, 8, 3))
    write(tmp_path / "other.fits", gaussian_noise(9, 8, 3), header(**cards))
    assert cause in error(status, "regrid", "c.fits", *words, "-o", "o.fits", cwd=tmp_path)
