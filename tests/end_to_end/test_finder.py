"""The source finder, against the same method in SciPy."""

import numpy as np
import pytest
from astropy.io import fits
from astropy.table import Table
from astropy.wcs import WCS
from cubes import REST_HZ, cloud, gaussian_noise, header, write
from programs import ON_EMULATED_GPU, answer, error, run, running_service, written_fits
from scipy import ndimage

SHAPE = (72, 60, 64)
PLACES = [(20, 15, 20), (50, 44, 31), (1, 40, 45), (40, 12, 62), (58, 20, 14)]
ONE_CELL = ("--cell", "72,60,64")


def field():
    voxels = gaussian_noise(*SHAPE) - 4 * cloud(SHAPE, (24, 44, 10), 2.5)
    for number, place in enumerate(PLACES):
        voxels += (3 + 4 * number) * cloud(SHAPE, place, 2.5)
    voxels[:, 18:23, 61:] = np.nan
    return voxels


def reference_mask(voxels, threshold):
    sigma = 1.4826 * np.nanmedian(abs(voxels - np.nanmedian(voxels)))
    scaled = np.nan_to_num(voxels.astype(float) / sigma)
    mask = np.zeros(voxels.shape, bool)
    for fwhm in (0, 3, 6):
        for width in (1, 3, 7, 15):
            data = np.where(mask, np.copysign(2, scaled), scaled)
            data = ndimage.gaussian_filter(
                data, np.array([0, fwhm, fwhm]) / 2.35482, mode="constant"
            )
            data = ndimage.uniform_filter1d(data, width, axis=0, mode="constant")
            data[np.isnan(voxels)] = np.nan
            mask |= abs(data) > threshold * 1.4826 * np.median(-data[data < 0])
    labels, _ = ndimage.label(mask)
    kept = np.zeros(voxels.shape, int)
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        if min(labels[box].shape) >= 5 and voxels[labels == label].sum() > 0:
            kept[labels == label] = kept.max() + 1
    return kept, sigma


def width_at(spectrum, fraction):
    """In the manner of SoFiA: inward from both ends."""
    level, edges = fraction * spectrum.max(), []
    for values in (spectrum, spectrum[::-1]):
        first = np.argmax(values >= level)
        edges.append(first and np.interp(level, values[first - 1 : first + 1], [first - 1, first]))
    return len(spectrum) - 1 - sum(edges)


def test_mask_and_measurements(tmp_path):
    voxels = field()
    cube = write(tmp_path / "c.fits", voxels)
    got = answer("find", cube, *ONE_CELL, "--mask-out", tmp_path / "m.fits", "--clients=3")
    mask = fits.getdata(tmp_path / "m.fits")
    # The noise comes from a histogram. That may matter less than 0.2% of the threshold does.
    wanted, sigma = reference_mask(voxels, 5)
    assert (mask != wanted).sum() < (reference_mask(voxels, 5.01)[0] != wanted).sum()
    assert (len(got["sources"]), got["negative"]) == (len(PLACES), 1)
    assert [source["flag"] for source in got["sources"]] == [4, 0, 0, 1, 2]

    beam, km_s = np.pi * 4 * 3 / (4 * np.log(2)), 5e4 / REST_HZ * 299792.458
    for source in got["sources"]:
        inside = mask == source["id"]
        values = np.where(inside, voxels, 0).astype(float)
        z, y, x = ndimage.center_of_mass(values.clip(0))
        ra, dec, freq = WCS(header()).pixel_to_world_values(x, y, z)
        box = ndimage.find_objects(inside.astype(int))[0]
        spectrum = values[box].sum(axis=(1, 2))
        noise = sigma * np.sqrt(inside.sum() * beam)
        expected = {
            "x": x,
            "y": y,
            "z": z,
            "ra": ra % 360,
            "dec": dec,
            "freq": freq,
            "n_pix": inside.sum(),
        }
        expected |= {"f_sum": values.sum(), "f_max": values.max(), "snr": values.sum() / noise}
        expected |= {
            "flux_jy_kms": values.sum() / beam * km_s,
            "err_flux_jy_kms": noise / beam * km_s,
        }
        expected |= {
            "v_rad": 299792458 * (1 - freq / REST_HZ),
            "v_opt": 299792458 * (REST_HZ / freq - 1),
        }
        expected |= {"w20": width_at(spectrum, 0.2), "w50_kms": km_s * width_at(spectrum, 0.5)}
        expected |= {"x_min": box[2].start, "y_max": box[1].stop - 1, "z_max": box[0].stop - 1}
        assert {key: source[key] for key in expected} == pytest.approx(expected, rel=1e-5)


def test_any_clients_and_backend_give_the_same_mask(tmp_path):
    voxels = field()[:40, :32, :40] * np.linspace(1, 4, 40, dtype=np.float32)
    words = (
        "find",
        write(tmp_path / "c.fits", voxels),
        "--cell=13,16,20",
        "--threshold=3",
        "--min-size=1,1,1",
    )
    words += ("--fwhms=0,4", "--boxcars=0,5", "--mask-out", tmp_path / "m.fits", "--overwrite")
    masks = []
    for clients, env in ((1, None), (13, None), (2, ON_EMULATED_GPU)):
        answer(*words, "--clients", clients, env=env)
        masks.append(fits.getdata(tmp_path / "m.fits", memmap=False))
        assert np.array_equal(masks[0], masks[-1])
    assert masks[0].max() > 50


def test_a_box_is_searched_as_its_export(tmp_path):
    voxels = field()
    alone = answer("find", write(tmp_path / "cut.fits", voxels[8:50, 5:58, 9:70]))["sources"]
    with running_service(tmp_path, "--clients=4") as service:
        boxed = answer(
            "find", write(tmp_path / "c.fits", voxels), "--box=9:70,5:58,8:50", *service.flags
        )
    assert [(one["n_pix"], one["x_min"] + 9) for one in alone] == [
        (one["n_pix"], one["x_min"]) for one in boxed["sources"]
    ]


def test_catalogues_and_the_kept_mask(tmp_path):
    cube = write(tmp_path / "c.fits", field())
    with running_service(tmp_path, ranks=3) as service:
        sources = answer("find", cube, "--as=found", *service.flags)["sources"]
        flux = answer("spectrum", cube, "--mask=@found", "--source=2", *service.flags)[
            "flux_jy_kms"
        ]
        assert flux == pytest.approx(sources[1]["flux_jy_kms"])
        assert "--overwrite" in error(1, "find", cube, "--as=found", *service.flags)
        written_fits(tmp_path / "s.fits", "find", cube, *service.flags)
        for name in ("s.csv", "s.vot"):
            answer("find", cube, "-o", tmp_path / name, *service.flags)
    for name in ("s.csv", "s.fits", "s.vot"):
        table = Table.read(tmp_path / name)
        assert [dict(zip(table.colnames, row, strict=True)) for row in table] == sources
        assert (
            answer(
                "xmatch",
                tmp_path / name,
                tmp_path / "s.csv",
                "--radius=1mas",
                "--velocity-tolerance=1m/s",
            )["pairs"]
            == 5
        )
        boxes = answer("query", cube, "--boxes", tmp_path / name)["boxes"]
        assert [box["peak"] for box in boxes] == [source["f_max"] for source in sources]


def test_other_frames_are_labelled(tmp_path):
    old = write(tmp_path / "old.fits", field(), header(RADESYS="FK4", EQUINOX=1950.0))
    answer("find", old, "-o", tmp_path / "old.csv")
    assert "FK4 1950" in (tmp_path / "old.csv").read_text()
    assert "FK4 1950" in run("find", old).stdout
    bare = answer("find", write(tmp_path / "bare.fits", field(), fits.Header()))["sources"][0]
    assert (bare["ra"], bare["flux_jy_kms"], bare["freq"], bare["w50"] > 0) == (
        None,
        None,
        None,
        True,
    )


def test_refusals(tmp_path):
    cube = write(tmp_path / "c.fits", gaussian_noise(256, 256, 160))
    assert "raise --threshold" in error(1, "find", cube, "--threshold=0.7")
    assert "--boxcars must be an odd" in error(1, "find", cube, "--boxcars=4")
    assert "continuum" in error(1, "find", write(cube, 50 + gaussian_noise(30, 30, 30)))
    assert "no noise" in error(1, "find", write(cube, np.zeros((30, 30, 30), np.float32)))
    assert (
        answer("find", write(cube, gaussian_noise(30, 30, 30)), "-o", tmp_path / "s.fits")[
            "sources"
        ]
        == []
    )
    assert len(Table.read(tmp_path / "s.fits")) == 0
