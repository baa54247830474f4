"""CASA, MIRIAD, HDF5 and patterns of images, against their FITS twins and against casacore."""

import os
import re
import shutil
from functools import partial

import h5py
import numpy as np
import pytest
from astropy.io import fits
from casacore import images, tables
from cubes import REST_HZ, gaussian_noise, header, with_blanks, write
from other_formats import as_casa, as_channel_images, as_hdf5, as_miriad
from programs import SERVICES, answer, error, made_on, running_service, written_fits

VOXELS = with_blanks(gaussian_noise(150, 70, 21))
WRITERS = {
    "casa": as_casa,
    "casa in odd tiles": partial(as_casa, tile=(33, 7, 4)),
    "miriad": as_miriad,
    "hdf5 after a user block": partial(as_hdf5, user_block=1024),
    "hdf5 in chunks": partial(as_hdf5, chunks=(4, 32, 64)),
    "hdf5 in deflated chunks": partial(
        as_hdf5, chunks=(4, 32, 64), compression="gzip", dtype=">f8"
    ),
    "hdf5 in deflated planes": partial(as_hdf5, chunks=(1, 70, 150), compression="gzip"),
    "fits for each channel": as_channel_images,
}


@pytest.fixture
def twin(tmp_path):
    return write(tmp_path / "twin.fits", VOXELS, header(RADESYS="FK5", EQUINOX=2000.0))


def assert_same_coordinates(path, twin, *flags):
    got, wanted = (answer("info", one, "--at=3,60,17", *flags) for one in (path, twin))
    assert got["world"] == pytest.approx(wanted["world"], rel=1e-10)
    for field in ("shape", "spectral_type", "specsys", "sky_frame"):
        assert got[field] == wanted[field], field


@pytest.mark.parametrize("name", WRITERS)
def test_every_service_reads_the_voxels_of_the_twin(tmp_path, twin, name):
    path = WRITERS[name](twin, tmp_path / "image")
    assert answer("info", path)["format"] == name.split()[0]
    assert_same_coordinates(path, twin)
    for kind in SERVICES.keys() - {"emulated"}:
        np.testing.assert_array_equal(
            made_on(kind, tmp_path / "out.fits", "export", path)[0].data, VOXELS
        )
    part = made_on("streamed", tmp_path / "out.fits", "export", path, "--box=31:101,5:40,3:")
    np.testing.assert_array_equal(part[0].data, VOXELS[3:, 5:40, 31:101])
    spectrum = answer("spectrum", path, "--at=149,69", "--storage=streamed")
    np.testing.assert_array_equal(np.array(spectrum["values"], np.float32), VOXELS[:, 69, 149])
    if name != "hdf5 in deflated chunks":
        assert spectrum["bytes_read"] < VOXELS.nbytes / 100


@pytest.mark.parametrize("writer", [as_casa, as_miriad, partial(as_hdf5, chunks=(9, 8, 2, 5))])
def test_axes_in_another_order(tmp_path, writer):
    planes = np.stack([VOXELS, -VOXELS])
    cards = header("freq", "stokes", "ra", "dec", RADESYS="FK5", EQUINOX=2000.0)
    twin = write(tmp_path / "twin.fits", planes.transpose(2, 3, 0, 1), cards)
    path = writer(twin, tmp_path / "image")
    assert_same_coordinates(path, twin, "--stokes=Q")
    got = made_on("three", tmp_path / "out.fits", "export", path, "--stokes=Q")
    np.testing.assert_array_equal(got[0].data, -VOXELS)


@pytest.mark.parametrize(
    "cards",
    [
        {"CTYPE3": "VRAD", "CUNIT3": "m/s", "CRVAL3": 9e5, "CDELT3": -4e3},
        {"CTYPE3": "VOPT", "CUNIT3": "m/s", "CRVAL3": 9e6, "CDELT3": 4e4},
        {"CTYPE1": "GLON-CAR", "CTYPE2": "GLAT-CAR", "CRVAL2": 0.0, "RADESYS": None},
        {
            "CTYPE1": "RA---NCP",
            "CTYPE2": "DEC--NCP",
            "CRVAL2": 50.0,
            "RADESYS": "FK4",
            "EQUINOX": 1950.0,
        },
        {"PC1_1": 0.6, "PC1_2": -0.8, "PC2_1": 0.8, "PC2_2": 0.6, "SPECSYS": "BARYCENT"},
    ],
)
def test_casa_coordinates_are_those_of_casacore(tmp_path, cards):
    twin = write(tmp_path / "twin.fits", VOXELS, header(**cards))
    path = as_casa(twin, tmp_path / "image")
    hertz, latitude, longitude = images.image(str(path)).toworld((17, 60, 3))
    got = answer("info", path, "--at=3,60,17")
    units = images.image(str(path)).coordinates().dict()["direction0"]["units"]
    degrees = {"rad": 180 / np.pi, "'": 1 / 60}[units[0]]
    assert got["world"][:2] == pytest.approx(
        [longitude * degrees % 360, latitude * degrees], abs=1e-9
    )
    assert answer("spectrum", path, "--at=3,60", "--spectral=freq")["spectral"][
        17
    ] == pytest.approx(hertz, rel=1e-11)
    wanted = answer("info", twin)
    assert [got[key] for key in ("sky_frame", "specsys")] == [
        wanted[key] for key in ("sky_frame", "specsys")
    ]


def edit_keywords(path, name, change):
    with tables.table(str(path), readonly=False, ack=False) as table:
        record = table.getkeyword(name)
        change(record)
        table.putkeyword(name, record)


def test_casa_stokes_planes_need_not_be_even(tmp_path):
    planes = np.stack([VOXELS, 2 * VOXELS, 3 * VOXELS])
    path = as_casa(
        write(tmp_path / "twin.fits", planes, header("ra", "dec", "freq", "stokes")),
        tmp_path / "image",
    )
    edit_keywords(path, "coords", lambda record: record["stokes1"].update(stokes=["I", "Q", "V"]))
    assert answer("stats", path, "--stokes=V")["max"] == np.nanmax(3 * VOXELS)
    assert "I, Q, V" in error(1, "stats", path, "--stokes=U")


def test_casa_channels_need_not_be_even(tmp_path, twin):
    path, hertz = as_casa(twin, tmp_path / "image"), 1.4e9 + 1e4 * np.arange(21) ** 1.5

    def tabulate(record):
        spectral = next(value for key, value in record.items() if key.startswith("spectral"))
        del spectral["wcs"]
        spectral["tabular"] = {
            "units": ["Hz"],
            "pixelvalues": np.arange(21.0),
            "worldvalues": hertz,
        }

    edit_keywords(path, "coords", tabulate)
    written_fits(tmp_path / "out.fits", "export", path)
    for cube in (path, tmp_path / "out.fits"):
        assert answer("spectrum", cube, "--at=1,1")["spectral"] == pytest.approx(hertz, rel=1e-12)


def test_folders_that_are_no_image_say_why(tmp_path):
    tables.table(
        str(tmp_path / "set.ms"), tables.maketabdesc([tables.makescacoldesc("a", 0)]), ack=False
    ).close()
    assert "measurement set" in error(1, "info", tmp_path / "set.ms")
    images.image(str(tmp_path / "complex"), values=np.ones((3, 4, 5), np.complex64))
    assert "not real numbers" in error(1, "info", tmp_path / "complex")
    assert "not a CASA or MIRIAD image" in error(1, "info", tmp_path)


def test_miriad_axes(tmp_path):
    cards = header(
        CTYPE3="VOPT-F2W", CUNIT3="m/s", CRVAL3=9e6, CDELT3=4e4, SPECSYS="BARYCENT", CROTA2=20.0
    )
    cards.update(RADESYS="FK5", EQUINOX=2000.0)
    twin = write(tmp_path / "twin.fits", VOXELS, cards)
    path = as_miriad(
        twin, tmp_path / "image", ctype3="FELO-HEL", specsys=None, llrot=np.radians(20)
    )
    assert_same_coordinates(path, twin)
    assert answer("info", path)["warnings"] == []
    scaled = as_miriad(twin, tmp_path / "scaled", cellscal=None)
    # The last channel is 19 from the reference, and the far corner is 143 by 66 pixels from it.
    pixels = 19 * 4e4 / (299792458 + 9e6) * np.hypot(143, 66)
    assert f"off by {pixels:.2g} pixels" in answer("info", scaled)["warnings"][0]


@pytest.mark.parametrize("dtype", ["i1", "u1", ">u2", "<i2", "<u4", ">i8", "<f2", "<f8"])
def test_every_type_of_hdf5(tmp_path, dtype):
    values = (np.arange(60).reshape(3, 4, 5) * 2 - (0 if "u" in dtype else 50)).astype(dtype)
    with h5py.File(tmp_path / "run.h5", "w") as file:
        file["run/first"], file["run/second"], file["ages"] = values[::-1], values, [1, 2]
        file["run/second"].attrs["units"] = "K"
    assert "/run/first, /run/second" in answer("info", tmp_path / "run.h5")["warnings"][0]
    for hdu in ("run/second", "1"):
        got = written_fits(tmp_path / "out.fits", "export", tmp_path / "run.h5", "--hdu", hdu)[0]
        np.testing.assert_array_equal(got.data, values)
        assert got.header["BUNIT"] == "K"


def test_hdf5_that_lacks_values_says_so(tmp_path):
    path = tmp_path / "run.h5"
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset("unwritten", (3, 4, 5), "f4")
        file.create_dataset("partial", (3, 4, 5), "f4", chunks=(1, 4, 5), fillvalue=np.nan)[0] = 1
        file.create_dataset("squeezed", data=VOXELS, compression="lzf")
        file["circle"] = h5py.SoftLink("/circle")
    assert "no values were ever written" in error(1, "stats", path, "--hdu=unwritten")
    partly = answer("stats", path, "--hdu=partial")
    assert (partly["count"], partly["blank"]) == (20, 40)
    assert "never written" in partly["warnings"][0]
    assert "filter 32000" in error(
        1, "stats", path, "--hdu=squeezed", env={"HDF5_PLUGIN_PRELOAD": "::"}
    )
    assert "circle" in error(1, "stats", path, "--hdu=circle")


@pytest.mark.parametrize("service", ["--clients=1", "--clients=3", "--storage=streamed"])
def test_hdf5_with_a_few_chunks_unwritten_among_many(tmp_path, service):
    values = np.arange(40 * 300 * 520, dtype="f4").reshape(40, 300, 520)
    with h5py.File(tmp_path / "run.h5", "w") as file:
        dataset = file.create_dataset("a", values.shape, "f4", chunks=(16, 32, 64), fillvalue=-1)
        # Backwards, so that a chunk's number says nothing of its place in the file.
        for number, chunk in reversed(list(enumerate(dataset.iter_chunks()))):
            if number in (200, 269):
                values[chunk] = -1
            else:
                dataset[chunk] = values[chunk]
    got = written_fits(tmp_path / "out.fits", "export", tmp_path / "run.h5", service)[0]
    np.testing.assert_array_equal(got.data, values)


def test_a_casa_mask_that_hides_only_a_few_voxels(tmp_path):
    values = gaussian_noise(300, 20, 9)
    for hidden in [(0, 0, 0), (3, 6, 32), (4, 7, 33), (8, 19, 299)]:
        values[hidden] = np.nan
    path = as_casa(write(tmp_path / "twin.fits", values, header()), tmp_path / "a", tile=(33, 7, 4))
    np.testing.assert_array_equal(
        written_fits(tmp_path / "out.fits", "export", path)[0].data, values
    )


def test_hdf5_attributes_that_are_not_applied_are_named(tmp_path):
    with h5py.File(tmp_path / "run.h5", "w") as file:
        file["a"] = VOXELS
        file["a"].attrs.update(_FillValue=-9999, BSCALE=0.5, BZERO=0, missing_value=np.nan)
    warnings = " ".join(answer("info", tmp_path / "run.h5")["warnings"])
    assert re.findall(r"attribute (\w+)", warnings) == ["BSCALE", "_FillValue"]


def test_a_compressed_chunk_larger_than_one_read(tmp_path):
    values = np.add.outer(np.arange(30, dtype="f4"), np.arange(600 * 400, dtype="f4") % 7).reshape(
        30, 400, 600
    )
    with h5py.File(tmp_path / "run.h5", "w") as file:
        file.create_dataset(
            "a", data=values, chunks=(28, 390, 500), compression="gzip", compression_opts=1
        )
    got = written_fits(tmp_path / "out.fits", "export", tmp_path / "run.h5", "--clients=2")[0]
    np.testing.assert_array_equal(got.data, values)


def test_gaps_between_even_channels_are_named(tmp_path):
    for z in range(2):
        write(
            tmp_path / f"c{z}.fits", VOXELS[z : z + 1], header(CRVAL3=1.4e9 + 1e7 * z, CDELT3=1e5)
        )
    assert "100 times as far apart" in answer("info", tmp_path / "c*.fits")["warnings"][0]


def test_nothing_leads_outside_the_roots(tmp_path, twin):
    root = tmp_path / "root"
    root.mkdir()
    for folder in (tmp_path, root):
        as_hdf5(twin, folder / "other.h5")
    VOXELS.tofile(tmp_path / "raw")
    with h5py.File(root / "links.h5", "w") as file:
        file["near"] = h5py.ExternalLink("other.h5", "/0")
        file["far"] = h5py.ExternalLink("../other.h5", "/0")
        file["soft"] = h5py.SoftLink("/far/DATA")
        file.create_dataset(
            "raw", VOXELS.shape, "f4", external=[(tmp_path / "raw", 0, VOXELS.nbytes)]
        )
        layout = h5py.VirtualLayout(VOXELS.shape, "f4")
        layout[:] = h5py.VirtualSource(tmp_path / "other.h5", "0/DATA", VOXELS.shape)
        file.create_virtual_dataset("virtual", layout)
        # To learn the shape of this one, the library would wait for a writer to the pipe.
        os.mkfifo(tmp_path / "pipe")
        endless = h5py.VirtualLayout((1, 4, 5), "f4", maxshape=(None, 4, 5))
        source = h5py.VirtualSource(tmp_path / "pipe", "x", (1, 4, 5), maxshape=(None, 4, 5))
        endless[: h5py.h5s.UNLIMITED] = source[: h5py.h5s.UNLIMITED]
        file.create_virtual_dataset("endless", endless)
    image = as_casa(twin, root / "image")
    (image / "mask0").symlink_to((image / "mask0").rename(tmp_path / "mask"))
    with running_service(root) as service:
        near = answer("stats", "links.h5", "--hdu=near/DATA", *service.flags)
        assert (near["max"], near["unit"]) == (np.nanmax(VOXELS), "Jy/beam")
        for dataset, cause in {
            "far/DATA": "outside",
            "soft": "outside",
            "raw": "other files",
            "virtual": "virtual",
            "endless": "virtual",
        }.items():
            assert cause in error(1, "stats", "links.h5", "--hdu", dataset, *service.flags)
        assert "outside" in error(1, "stats", "image", *service.flags)
        for pattern in ("../*.fits", "../*.none", "*/../../tw*", "/*/*"):
            assert "outside" in error(1, "stats", pattern, *service.flags)


@pytest.mark.parametrize("name", ["casa", "miriad", "hdf5 in chunks", "fits for each channel"])
@pytest.mark.parametrize("storage", ["resident", "streamed"])
def test_what_has_changed_is_read_again(tmp_path, twin, name, storage):
    with running_service(tmp_path, "--clients=2", f"--storage={storage}") as service:
        for voxels in (VOXELS, VOXELS[:15] + 1):
            shutil.rmtree(tmp_path / "image", ignore_errors=True)
            path = WRITERS[name](write(twin, voxels), tmp_path / "image")
            assert answer("stats", path, *service.flags)["max"] == np.nanmax(voxels)
            assert len(answer("status", *service.flags)["cubes"]) == 1
        answer("close", path, *service.flags)
        assert answer("status", *service.flags)["cubes"] == []


def test_a_new_mask_is_noticed(tmp_path, twin):
    path = as_miriad(twin, tmp_path / "image")
    (path / "mask").rename(tmp_path / "mask")
    with running_service(tmp_path) as service:
        assert answer("stats", path, *service.flags)["blank"] == 0
        (tmp_path / "mask").rename(path / "mask")
        assert answer("stats", path, *service.flags)["blank"] == np.isnan(VOXELS).sum()


def test_the_mean_image_is_no_channel(tmp_path, twin):
    pattern = as_channel_images(twin, tmp_path / "run [1]")
    shutil.copy(pattern.with_name("img-0010-image.fits"), pattern.with_name("img-MFS-image.fits"))
    info = answer("info", pattern)
    assert (info["shape"][2], info["files"]) == (21, 21)
    assert "img-MFS-image.fits is left out" in info["warnings"][0]
    pattern.with_name("img-MFS-image.fits").rename(pattern.with_name("img-copy-image.fits"))
    assert "same frequency" in error(1, "info", pattern)


@pytest.mark.parametrize(
    ("cards", "cause"),
    [
        ({"BUNIT": "mJy/beam"}, "mJy/beam"),
        ({"SPECSYS": "TOPOCENT"}, "frame"),
        ({"CRPIX1": 8.0}, "shifted"),
    ],
)
def test_images_that_do_not_go_together(tmp_path, twin, cards, cause):
    pattern = as_channel_images(twin, tmp_path / "run")
    with fits.open(pattern.with_name("img-0007-image.fits"), mode="update") as hdus:
        hdus[0].header.update(cards)
    message = error(1, "stats", pattern)
    assert "img-0007" in message
    assert cause in message


def test_velocity_images_are_in_order_of_frequency(tmp_path):
    twin = write(
        tmp_path / "twin.fits", VOXELS, header(CTYPE3="VRAD", CUNIT3="m/s", CRVAL3=0.0, CDELT3=1e3)
    )
    pattern = as_channel_images(twin, tmp_path / "run", [0, 1, 5])
    got = answer("spectrum", pattern, "--at=0,0", "--spectral=freq")
    assert got["spectral"] == pytest.approx(
        REST_HZ * (1 - np.array([4e3, 0, -1e3]) / 299792458), rel=1e-12
    )
    assert "unevenly spaced" in got["warnings"][0]
    np.testing.assert_array_equal(np.array(got["values"], np.float32), VOXELS[[5, 1, 0], 0, 0])
