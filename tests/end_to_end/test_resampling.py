"""Partial bins, strides, interpolation and padded filters, against NumPy, SciPy and astropy."""

import warnings

import numpy as np
import pytest
from astropy.convolution import convolve
from astropy.io import fits
from astropy.wcs import WCS
from cubes import REST_HZ, gaussian_noise, header, with_beams, with_blanks, write
from programs import SERVICES, answer, error, written_fits
from scipy.ndimage import map_coordinates
from test_beams import blob, covariance
from test_regrid import LIGHT, galactic_header, old_places
from wire_calls import Error, connection_to, messages, service_of_kind

pytestmark = pytest.mark.filterwarnings("ignore:Mean of empty slice", "ignore:invalid value")

VOXELS = with_blanks(gaussian_noise(53, 47, 61))
HERTZ = 1.4e9 + 5e4 * (np.arange(61) - 1)
TABLE = 1.4e9 + 5e4 * np.arange(61) + 1e3 * np.arange(61) ** 2
SKEWED = {"CDELT1": None, "CDELT2": None, "CDELT3": None, "CD3_3": 4e6, "CTYPE3": "FREQ-LOG"}
SKEWED |= {"CD1_1": -0.002, "CD1_2": 0.0007, "CD2_1": 0.0004, "CD2_2": 0.0015}


class Service:
    def __init__(self, url_file):
        self.url_file, self.folder = url_file, url_file.parent

    def made(self, *words):
        return written_fits(self.folder / "o.fits", *words, "--server", self.url_file)

    def regridded(self, path="c.fits", **fields):
        """For requests that no command makes."""
        request = messages.RegridRequest(keep_as=b"made", overwrite=True, **fields)
        request.cube.path = path.encode()
        with connection_to(self.url_file) as connection:
            connection.call(request)
        return self.made("export", "@made")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("cubes")
    write(path / "c.fits", VOXELS)
    write(path / "pixels.fits", VOXELS, header(BUNIT="Jy/pixel"))
    write(path / "skewed.fits", VOXELS, header(**SKEWED))
    with_beams(write(path / "beams.fits", VOXELS), np.arange(30, 91), 20)
    cards = {"CTYPE3": "FREQ-TAB", "CRVAL3": 1.0, "CDELT3": 1.0, "CRPIX3": 1.0}
    write(path / "table.fits", VOXELS, header(**cards, PS3_0="T", PS3_1="F"))
    column = fits.Column("F", "61D", "Hz", dim="(1,61)", array=TABLE.reshape(1, 61, 1))
    with fits.open(path / "table.fits", mode="append") as hdus:
        hdus.append(fits.BinTableHDU.from_columns([column], name="T"))
    return path


def serving(kind, folder, tmp_path_factory):
    root = tmp_path_factory.mktemp(kind)
    for cube in folder.iterdir():
        (root / cube.name).write_bytes(cube.read_bytes())
    with service_of_kind(kind, root) as url_file:
        yield Service(url_file)


@pytest.fixture(scope="module", params=SERVICES)
def service(request, folder, tmp_path_factory):
    yield from serving(request.param, folder, tmp_path_factory)


@pytest.fixture(scope="module")
def plain(folder, tmp_path_factory):
    yield from serving("one", folder, tmp_path_factory)


def channel_values(hdus):
    if hdus[0].header["CTYPE3"].endswith("-TAB"):
        return hdus["WCS-TAB"].data["COORDS"].ravel()
    return WCS(hdus[0].header).spectral.wcs_pix2world(np.arange(len(hdus[0].data)), 0)[0]


def binned(voxels, sizes):
    lacking = [(0, -length % size) for length, size in zip(voxels.shape, sizes, strict=True)]
    padded = np.pad(voxels.astype(float), lacking, constant_values=np.nan)
    blocks = [n for end, size in zip(padded.shape, sizes, strict=True) for n in (end // size, size)]
    return np.nanmean(padded.reshape(blocks), axis=(1, 3, 5))


@pytest.mark.parametrize("sizes", [(7, 4, 3), (100, 1, 1), (1, 50, 70)])
def test_the_remainder_makes_a_last_bin(service, sizes):
    bins = "--bin={2},{1},{0}".format(*sizes)
    hdus = service.made("regrid", "c.fits", bins, "--keep-remainder", "--box=2:51,1:46,3:60")
    np.testing.assert_allclose(hdus[0].data, binned(VOXELS[3:60, 1:46, 2:51], sizes), atol=3e-7)
    last = np.array(hdus[0].data.shape[::-1]) - 1
    place = WCS(header()).wcs_world2pix(WCS(hdus[0].header).wcs_pix2world([last], 0), 0)[0]
    np.testing.assert_allclose(place, np.add((2, 1, 3), (last + 0.5) * sizes[::-1] - 0.5))


def test_a_table_goes_on_to_the_middle_of_a_partial_bin(plain):
    hdus = plain.made("regrid", "table.fits", "--bin=1,1,29", "--keep-remainder")
    beyond = TABLE[60] + 12 * (TABLE[60] - TABLE[59])
    np.testing.assert_allclose(channel_values(hdus), [TABLE[14], TABLE[43], beyond], rtol=1e-12)


@pytest.mark.parametrize("cube", ["pixels.fits", "beams.fits"])
def test_bins_can_be_plain_means(plain, cube):
    words = ("regrid", cube, "--bin=2,3,4", "--keep-remainder", "--method=interpolate")
    np.testing.assert_allclose(plain.made(*words)[0].data, binned(VOXELS, (4, 3, 2)), atol=3e-7)


def test_plain_means_ask_nothing_about_the_unit(plain):
    words = ("regrid", "c.fits", "--bin=2,2,1", "--unit=Jy", "--as=means", "--overwrite")
    words += ("--server", plain.url_file)
    assert answer(*words)["warnings"]
    assert not answer(*words, "--method=interpolate")["warnings"]


@pytest.mark.parametrize("strides", [(2, -1, 3), (-1, 1, -1), (-7, -50, 1), (1, 2, -100)])
def test_strides_copy_voxels_with_their_coordinates(service, strides):
    words = ("--stride={},{},{}".format(*strides), "--box=1:,2:45,3:60")
    hdus = service.made("regrid", "skewed.fits", *words)
    view = tuple(slice(None, None, stride) for stride in strides[::-1])
    np.testing.assert_array_equal(hdus[0].data, VOXELS[3:60, 2:45, 1:][view])
    old = [one[3:60, 2:45, 1:][view] for one in np.indices(VOXELS.shape)]
    np.testing.assert_allclose(
        WCS(hdus[0].header).wcs_pix2world(*np.indices(hdus[0].data.shape)[::-1], 0),
        WCS(header(**SKEWED)).wcs_pix2world(*old[::-1], 0),
        rtol=1e-12,
        atol=1e-11,
    )
    assert hdus[0].header["BPA"] == 30


def test_channels_far_apart_are_taken_one_by_one(service):
    voxels = gaussian_noise(150, 140, 45)
    write(service.folder / "wide.fits", voxels)
    got = service.made("regrid", "wide.fits", "--stride=1,1,-40")[0].data
    np.testing.assert_array_equal(got, voxels[::-40])


@pytest.mark.parametrize("stride", [-3, 100])
def test_strides_keep_tables_and_beams(plain, stride):
    words = (f"--stride=-1,1,{stride}", "--box=:,:,2:")
    hdus = plain.made("regrid", "table.fits", *words)
    np.testing.assert_allclose(channel_values(hdus), TABLE[2:][::stride], rtol=1e-14)
    hdus = plain.made("regrid", "beams.fits", *words)
    majors = hdus["BEAMS"].data["BMAJ"] if stride < 0 else 3600 * hdus[0].header["BMAJ"]
    np.testing.assert_allclose(majors, np.arange(32, 91)[::stride])


def interpolated_spectra(old, new, voxels=VOXELS):
    order = np.argsort(old)
    return np.apply_along_axis(
        lambda one: np.interp(new, old[order], one[order], left=np.nan, right=np.nan), 0, voxels
    )


@pytest.mark.parametrize(
    ("places", "kind"),
    [
        (np.linspace(-1.7, 63.3, 90), "VOPT"),
        (np.linspace(55.2, 1.1, 4), "VOPT"),
        (np.array([0.5, 3.1, 3.3, 20.9, 59.7]), "VOPT-TAB"),
        (np.array([17.25]), "VOPT"),
        (np.array([70.0, 80.0]), "VOPT"),
    ],
)
def test_spectra_are_interpolated_in_the_given_type(service, places, kind):
    old = LIGHT * (1.5e9 / HERTZ - 1)
    new = old[0] + places * (old[-1] - old[0]) / 60
    listed = ",".join(f"{float(value)!r}m/s" for value in new)
    words = (f"--channels={listed}", "--spectral=vopt", "--rest-freq=1.5GHz", "--box=:,:,1:59")
    hdus = service.made("regrid", "c.fits", *words)
    wanted = interpolated_spectra(old[1:59], new, VOXELS[1:59])
    np.testing.assert_allclose(hdus[0].data, wanted, atol=5e-7)
    assert (hdus[0].header["CTYPE3"], hdus[0].header["RESTFRQ"]) == (kind, 1.5e9)
    np.testing.assert_allclose(channel_values(hdus), new, rtol=1e-12)


@pytest.mark.parametrize(
    ("cube", "places", "kind"),
    [
        ("c.fits", LIGHT - LIGHT / REST_HZ * HERTZ, "VRAD"),
        ("c.fits", HERTZ + 1e-5 * np.sign(np.arange(61) - 30), ""),
        ("table.fits", LIGHT / TABLE, "WAVE"),
    ],
)
def test_a_place_at_a_channels_middle_takes_it_alone(plain, cube, places, kind):
    hdus = plain.regridded(cube, channels={"places": places[::-1], "spectral_type": kind})
    np.testing.assert_array_equal(hdus[0].data, VOXELS[::-1])


def header_field(cards, shape):
    return {"shape": shape[::-1], "cards": cards.tostring(endcard=False, padding=False).encode()}


@pytest.mark.parametrize(("size", "width"), [(0.9, -0.74), (2.7, 3.3)])
def test_a_headers_grid_is_interpolated_whatever_its_size(service, size, width):
    shape = (17, int(70 / size), int(60 / size))
    new = galactic_header(size, 75, CDELT3=5e4 * width, CRPIX3=8.6 if width < 0 else 1.4)
    new["CRPIX1"] = new["CRPIX2"] = 20 / size
    fields = {"like_header": header_field(new, shape), "method": "INTERPOLATE"}
    got = service.regridded("pixels.fits", **fields)[0].data
    z = 1 + width * (np.arange(17) + 1 - new["CRPIX3"])
    places = np.array(np.broadcast_arrays(z[:, None, None], *old_places(header(), new, shape[1:])))
    wanted = map_coordinates(np.pad(VOXELS.astype(float), 1, "edge"), places + 1, order=1)
    middle = (np.reshape(VOXELS.shape, (3, 1, 1, 1)) - 1) / 2
    wanted[(abs(places - middle) > middle + 0.5).any(axis=0)] = np.nan
    assert 0.05 < np.isfinite(wanted).mean() < 0.6
    np.testing.assert_allclose(got, wanted, atol=2e-4)


def test_interpolation_reaches_the_very_edge(plain):
    shifted = header(CRPIX1=7.5, CRPIX2=4.5, CRPIX3=2.5)
    fields = {"like_header": header_field(shifted, (62, 48, 54)), "method": "INTERPOLATE"}
    blocks = np.lib.stride_tricks.sliding_window_view(np.pad(VOXELS, 1, "edge"), (2, 2, 2))
    got = plain.regridded(**fields)[0].data
    np.testing.assert_allclose(got, blocks.mean(axis=(3, 4, 5), dtype=float), atol=1e-6)
    same = plain.made("regrid", "c.fits", "--like=c.fits", "--method=interpolate")
    np.testing.assert_array_equal(same[0].data, VOXELS)


def convolved(voxels, kernel, pads=True):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        fill = 0 if pads else np.nan
        return convolve(voxels.astype(float), kernel, fill_value=fill, preserve_nan=True)


@pytest.mark.parametrize("pads", [False, True])
@pytest.mark.parametrize(
    "weights", [(1, 2, 7), (-1, 0, 9, 3, -0.5), (2, -2, 5), (3, 0, 1, 1, 1) * 31, (1, 0, 1)]
)
def test_any_weights_along_z(service, weights, pads):
    words = ("--weights-z=" + ",".join(map(str, weights)), *["--pad-zeros"] * pads)
    got = service.made("smooth", "c.fits", *words, "--box=:20,:9,2:")[0].data
    wanted = convolved(VOXELS[2:, :9, :20], np.reshape(weights, (-1, 1, 1)), pads)
    np.testing.assert_allclose(got, wanted, atol=2e-6)


@pytest.mark.parametrize(
    ("fwhm", "words", "along_z"),
    [(3, "--hanning", [1, 2, 1]), (2, "--width-z=5", [1] * 5), (12, "--width-z=21", [1] * 21)],
)
def test_filters_can_pad_with_zeros(service, fwhm, words, along_z):
    """The last is wider than the box."""
    options = (f"--fwhm-xy={fwhm}", words, "--pad-zeros", "--unit=K", "--box=3:17,2:14,1:8")
    sigma = fwhm / np.sqrt(8 * np.log(2))
    reach = int(4 * sigma + 0.5)
    line = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    wanted = convolved(VOXELS[1:8, 2:14, 3:17], np.einsum("z,y,x->zyx", along_z, line, line))
    got = service.made("smooth", "c.fits", *options)[0].data
    np.testing.assert_allclose(got, wanted, atol=5e-7)


def test_a_new_beam_can_pad_with_zeros(service):
    write(service.folder / "raised.fits", 5 + VOXELS[:2], header(BUNIT="K"))
    got = service.made("smooth", "raised.fits", "--to-beam=60arcsec,45arcsec,70deg", "--pad-zeros")
    kernel = blob(covariance(60, 45, 70) - covariance(28.8, 21.6, 30), 18)
    np.testing.assert_allclose(got[0].data, convolved(5 + VOXELS[:2], kernel[None]), atol=2e-3)


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("regrid c.fits --stride=1,0,1", 2, "not 0"),
        ("regrid c.fits --stride=1,2", 2, "three whole numbers"),
        ("regrid c.fits --stride=1,1,1 --keep-remainder", 2, "for --bin"),
        ("regrid c.fits --bin=2,2,2 --method=nearest", 2, "for --like"),
        ("regrid c.fits --bin=1,1,20000000 --keep-remainder", 1, "at the most"),
        ("regrid c.fits --channels=1GHz,3GHz,2GHz", 2, "all rise or all fall"),
        ("regrid c.fits --channels=1GHz,1GHz", 2, "all rise or all fall"),
        ("regrid c.fits --channels=1GHz,3km/s", 2, "of one kind"),
        ("regrid beams.fits --channels=1.4GHz", 1, "--to-beam common"),
        ("smooth c.fits --weights-z=1,1", 2, "odd number"),
        ("smooth c.fits --weights-z=1,-2,1", 2, "not near 0"),
        ("smooth c.fits --weights-z=1 --hanning", 2, "takes the place"),
        ("smooth c.fits --weights-z=1 --to-beam=common", 2, "no other width"),
        ("smooth c.fits --fwhm-xy=1e6 --pad-zeros", 1, "65535"),
    ],
)
def test_a_bad_command_is_refused(plain, line, status, cause):
    assert cause in error(status, *line.split(), "--as=never", "--server", plain.url_file)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"channels": {}}, "1 to 4194304"),
        ({"channels": {"places": [1e9, np.nan]}}, "finite"),
        ({"channels": {"places": [1e9], "spectral_type": "PITCH"}}, "not a spectral type"),
        ({"like_header": {"shape": [3, 3]}}, "along x, y and z"),
        ({"like_header": header_field(header(), (1, 10**5, 10**5))}, "may have up to"),
    ],
)
def test_a_bad_request_is_refused(plain, fields, cause):
    with pytest.raises(Error, match=cause):
        plain.regridded(**fields)
