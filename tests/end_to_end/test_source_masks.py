"""Masks with two thresholds, given masks, linking across gaps and cutouts, against SciPy."""

import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.io import fits
from astropy.table import Table
from cubes import cloud, gaussian_noise, header, with_blanks, write
from programs import SERVICES, answer, error, made_on, running_service
from scipy import ndimage, sparse, spatial

UNSMOOTHED = ("--fwhms=0", "--boxcars=0")


def in_order_of_first_voxels(labels):
    values, firsts = np.unique(labels, return_index=True)
    numbers = np.zeros(values.max() + 1, int)
    numbers[values[1:][np.argsort(firsts[1:])]] = np.arange(1, len(values))
    return numbers[labels]


def found_on(kind, *words):
    options, env = SERVICES[kind]
    return answer("find", *words, *options, env=env)


@pytest.mark.parametrize("kind", SERVICES)
def test_mask_is_scipys_hysteresis(tmp_path, kind):
    voxels = with_blanks(np.round(4 * gaussian_noise(130, 30, 44)) / 8)
    cube = write(tmp_path / "c.fits", voxels)
    words = ("mask", cube, "--high=2.5", "--low=0.75", "--sigma=0.5")
    image = made_on(kind, tmp_path / "m.fits", *words)[0]
    labels = ndimage.label(voxels >= 0.375)[0]
    labels *= np.isin(labels, labels[voxels >= 1.25])
    assert image.header["BITPIX"] == 32
    assert labels.max() > 300
    assert np.array_equal(image.data, in_order_of_first_voxels(labels))


def test_a_kept_mask_equals_a_written_one(tmp_path):
    voxels = gaussian_noise(150, 120, 70) * np.linspace(1, 5, 70, dtype=np.float32)[:, None, None]
    words = ("mask", write(tmp_path / "c.fits", voxels), "--box=3:140,5:,2:")
    with running_service(tmp_path, "--clients=3") as service:
        count = answer(*words, "-o", tmp_path / "sent.fits", *service.flags)["count"]
        answer(*words, "--as=m", "-o", tmp_path / "kept.fits", *service.flags)
    sent = fits.getdata(tmp_path / "sent.fits")
    assert np.array_equal(sent, fits.getdata(tmp_path / "kept.fits"))
    # Noise passes 4 sigma in 34 of these voxels on average, in quiet and noisy channels alike.
    assert 15 < count == sent.max() < 60
    assert min(sent[:30].max(), sent[-30:].max()) > 0


@pytest.mark.parametrize(
    ("radii", "clients"), [((1, 1, 1), 5), ((4, 1, 2), 12), ((2, 5, 3), 7), ((6, 6, 9), 30)]
)
def test_merging_links_within_an_ellipsoid(tmp_path, radii, clients):
    voxels = gaussian_noise(140, 36, 40).clip(-3, 3)
    chosen = np.random.default_rng(3).random(voxels.shape) < 0.2 / np.prod(radii) ** 0.9 / 3
    voxels[chosen] = 50
    words = ("find", write(tmp_path / "c.fits", voxels), *UNSMOOTHED, "--min-size=1,1,1")
    words += ("--merge", ",".join(map(str, radii)), "--mask-out", tmp_path / "m.fits")
    answer(*words, f"--clients={clients}")
    tree = spatial.cKDTree(np.argwhere(chosen) / radii[::-1])
    pairs = tree.query_pairs(1 + 1e-9, output_type="ndarray")
    graph = sparse.coo_matrix((np.ones(len(pairs)), pairs.T), shape=(tree.n, tree.n))
    wanted = np.zeros(voxels.shape, int)
    wanted[chosen] = 1 + sparse.csgraph.connected_components(graph, directed=False)[1]
    assert wanted.max() < 0.95 * tree.n
    assert np.array_equal(fits.getdata(tmp_path / "m.fits"), in_order_of_first_voxels(wanted))


def disc(shape, centre, angle):
    z, y, x = np.indices(shape[::-1]) - np.reshape(centre[::-1], (3, 1, 1, 1))
    sin, cos = np.sin(np.radians(angle)), np.cos(np.radians(angle))
    along, across = y * cos - x * sin, y * sin + x * cos
    return np.exp(-((along / 4) ** 2 + (across / 2) ** 2 + ((z - 0.7 * along) / 1.5) ** 2) / 2)


def two_discs():
    shape = (130, 40, 44)
    first, second = disc(shape, (43, 20, 21), 70), disc(shape, (88, 18, 24), 205)
    voxels = with_blanks((first + second + 0.03 * gaussian_noise(*shape)).astype(np.float32))
    return voxels, (900 * (first > 0.01) - 3 * (second > 0.01)).astype(np.int32)


def columns_by_numpy(voxels, labels, label):
    own = labels == label
    box = ndimage.find_objects(own.astype(int))[0]
    rms = 1.482602 * np.nanmedian(abs(voxels[box][labels[box] == 0]))
    values = np.where(own, np.nan_to_num(voxels), 0).astype(float)
    _, y, x = ndimage.center_of_mass(values.clip(0))
    flux = values.sum(axis=0).clip(0).ravel()
    offsets = np.indices(own.shape[1:]).reshape(2, -1) - [[y], [x]]
    variances, axes = np.linalg.eigh(offsets * flux @ offsets.T / flux.sum())
    bright = np.where(values > 3 * rms, values, 0)
    channels = np.flatnonzero(bright.any(axis=(1, 2)))
    track = np.array([(*ndimage.center_of_mass(bright[z]), z) for z in channels])
    spread = np.cov(track.T, aweights=bright[channels].sum(axis=(1, 2)) ** 2)
    heading = np.linalg.eigh(spread[:2, :2])[1][:, 1]
    heading *= np.sign(heading @ spread[:2, 2])
    return {
        "id": label,
        "n_pix": np.isfinite(voxels[own]).sum(),
        "f_sum": values.sum(),
        "rms": rms,
        "ell_maj": 2 * np.sqrt(variances[1]),
        "ell_min": 2 * np.sqrt(variances[0]),
        "ell_pa": np.degrees(np.arctan(-axes[1, 1] / axes[0, 1])),
        "kin_pa": np.degrees(np.arctan2(-heading[1], heading[0])) % 360,
        "rel": None,
    }


@pytest.mark.parametrize("kind", SERVICES)
def test_a_given_mask_is_measured_as_numpy_does(tmp_path, kind):
    voxels, labels = two_discs()
    cube, mask = write(tmp_path / "c.fits", voxels), write(tmp_path / "m.fits", labels)
    sources = found_on(kind, cube, "--mask", mask, "--mask-out", tmp_path / "o.fits")["sources"]
    assert np.array_equal(fits.getdata(tmp_path / "o.fits"), labels)
    for source, label, angle in zip(sources, (-3, 900), (205, 70), strict=True):
        wanted = columns_by_numpy(voxels, labels, label)
        assert {name: source[name] for name in wanted} == pytest.approx(wanted, rel=1e-5)
        assert source["kin_pa"] == pytest.approx(angle, abs=3)


def test_a_mask_of_one_plane_keeps_its_labels(tmp_path):
    voxels, labels = two_discs()
    plane = labels.max(axis=0) + labels.min(axis=0)
    mask = write(tmp_path / "m.fits", plane, header("ra", "dec"))
    sources = answer("find", write(tmp_path / "c.fits", voxels), "--mask", mask)["sources"]
    assert {source["id"]: source["f_sum"] for source in sources} == pytest.approx(
        {label: np.nansum(voxels[:, plane == label], dtype=float) for label in (-3, 900)}
    )


@pytest.mark.parametrize(
    ("cards", "letter"),
    [
        ({}, "J"),
        ({"CRVAL1": 0.072, "CRVAL2": 0.0}, "J"),
        ({"RADESYS": "FK4", "EQUINOX": 1950.0}, "B"),
        ({"CTYPE1": "ELON-SIN", "CTYPE2": "ELAT-SIN", "CRVAL1": 100.0}, "J"),
        ({"CTYPE1": "GLON-SIN", "CTYPE2": "GLAT-SIN"}, "G"),
    ],
)
def test_names_give_the_position(tmp_path, cards, letter):
    cube = write(tmp_path / "c.fits", two_discs()[0], header(**cards))
    sources = answer("find", cube, "--auto")["sources"]
    assert len(sources) == 2
    for source in sources:
        if letter == "G":
            place = f"{source['l'] % 360:08.4f}{source['b']:+08.4f}"
        else:
            sky = SkyCoord(source["ra"], source["dec"], unit="deg")
            place = sky.ra.to_string("hour", sep="", precision=2, pad=True)
            place += sky.dec.to_string(sep="", precision=1, pad=True, alwayssign=True)
        assert source["name"] == f"TVX {letter}{place}"


def test_dilation_takes_the_wings_but_no_blank_or_excluded_channel(tmp_path):
    shape = (60, 44, 44)
    model = 20 * (cloud(shape, (20, 22, 22), 2.5) + cloud(shape, (38, 22, 22), 2.5))
    voxels = gaussian_noise(*shape) + model
    voxels[:, 27, :] = np.nan
    words = (write(tmp_path / "c.fits", voxels), *UNSMOOTHED, "--threshold=8", "--exclude=27:29")
    masks = []
    for kind in SERVICES:
        got = found_on(kind, *words, "--dilate", "--mask-out", tmp_path / f"{kind}.fits")
        masks.append(fits.getdata(tmp_path / f"{kind}.fits"))
        assert np.array_equal(masks[0], masks[-1])
    assert not masks[0][27:].any()
    assert (masks[0][:, 26].any(), masks[0][:, 27].any(), masks[0][:, 28].any()) == (1, 0, 1)
    reachable = model[:27, np.arange(44) != 27].sum() / 2
    for core, whole in zip(found_on("one", *words)["sources"], got["sources"], strict=True):
        assert core["f_sum"] < 0.5 * reachable
        assert whole["f_sum"] == pytest.approx(reachable, rel=0.06)


def test_cutouts_are_what_the_other_commands_write(tmp_path):
    voxels, labels = two_discs()
    cube, mask = write(tmp_path / "c.fits", voxels), write(tmp_path / "m.fits", labels)
    folder = tmp_path / "new/cutouts"
    with running_service(tmp_path, "--clients=3") as service:
        words = ("find", cube, "--mask", mask, "--cutouts", folder, *service.flags)
        assert sum("the mean lies" in one for one in answer(*words)["warnings"]) <= 1
        assert "@" not in str(answer("status", *service.flags)["cubes"])
        assert "--overwrite" in error(1, *words)
    assert len(list(folder.iterdir())) == 14
    box = tuple(
        slice(max(0, part.start - 8), part.stop + 8)
        for part in ndimage.find_objects((labels == 900).astype(int))[0]
    )
    assert np.array_equal(fits.getdata(folder / "900_cube.fits"), voxels[box], equal_nan=True)
    assert np.array_equal(fits.getdata(folder / "900_mask.fits"), labels[box].clip(0))
    own = np.where(labels == 900, voxels, np.nan)[box].astype(float)
    width = 5e4 / header()["RESTFRQ"] * 299792.458
    assert np.nan_to_num(fits.getdata(folder / "900_mom0.fits")) == pytest.approx(
        np.nansum(own, axis=0) * width, abs=1e-4
    )
    flux = Table.read(folder / "900_spectrum.csv")["flux_Jy"]
    assert np.nansum(flux) == pytest.approx(np.nansum(own) / (12 * np.pi / np.log(16)))
    z, offset = np.nonzero(fits.getdata(folder / "900_pv.fits") > 0.4)
    assert np.polyfit(offset, z, 1)[0] == pytest.approx(0.7, abs=0.1)


def test_refusals(tmp_path):
    voxels, labels = two_discs()
    cube, out = write(tmp_path / "c.fits", voxels), ("-o", tmp_path / "o.fits")
    assert "--low must not be above" in error(2, "mask", cube, "--high=3", "--low=4", *out)
    assert "--sigma must be" in error(2, "mask", cube, "--sigma=0", *out)
    for labelled in (labels / np.float32(7), labels * 2**15):
        mask = write(tmp_path / "m.fits", labelled)
        assert "whole numbers below" in error(1, "find", cube, "--mask", mask)
    assert "--threshold is for a search" in error(2, "find", cube, "--mask", mask, "--threshold=3")
    assert "--merge takes" in error(2, "find", cube, "--merge=1,1,51")
    assert "from 0 to 1" in error(2, "find", cube, "--reliability=90")
    assert "leaves no channel" in error(1, "find", cube, "--exclude=0:20,20:44")
    assert "cannot make the folder" in error(1, "find", cube, "--cutouts", cube / "inside")
