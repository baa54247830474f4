"""Every way of storing a cube gives the same voxels, and a broken file gives one clear message."""

import gzip
import resource
import subprocess

import numpy as np
import pytest
from astropy.io import fits
from cubes import finite, gaussian_noise, header, with_blanks, write
from programs import ON_EMULATED_GPU, answer, error, written_fits

VOXELS = with_blanks(np.round(gaussian_noise(23, 17, 11) * 12) / 2)


def assert_holds(voxels, path, *options, env=None):
    """Reads each channel back as a picture, and the whole through its statistics."""
    nz, ny, nx = voxels.shape
    assert answer("info", path, *options, env=env)["shape"] == [nx, ny, nz]
    stats = answer("stats", path, *options, "--per-channel", "--clients", 5, env=env)
    means = [finite(plane).mean() for plane in voxels]
    assert [channel["mean"] for channel in stats["channels"]] == pytest.approx(means, rel=1e-12)
    view = (f"--size={nx}x{ny}", "--scale=1", f"--box=:,:,{nz - 1}:", "--clients=3")
    plane = written_fits(path.with_name("plane.fits"), "render", path, *options, *view, env=env)
    np.testing.assert_array_equal(plane[0].data, voxels[-1])


def integers(kind, blank):
    hdu = fits.PrimaryHDU(np.nan_to_num(VOXELS * 2 + 100, nan=-1).astype(kind), header())
    hdu.data[np.isnan(VOXELS)] = blank
    hdu.header.update(BSCALE=0.5, BZERO=-50.0, BLANK=blank)
    return [hdu]


def ordered(*axes):
    planes = np.stack([VOXELS, -VOXELS])
    order = [("stokes", "freq", "dec", "ra").index(axis) for axis in reversed(axes)]
    return [fits.PrimaryHDU(planes.transpose(order), header(*axes))]


FILES = {
    "uint8": integers("u1", 255),
    "int16": integers("i2", -32768),
    "int32": integers("i4", 2**31 - 1),
    "int64": integers("i8", -(2**63) + 1),
    "float32": [fits.PrimaryHDU(np.where(np.isnan(VOXELS), np.float32("-inf"), VOXELS), header())],
    "float64": [fits.PrimaryHDU(VOXELS.astype("f8"), header())],
    "stokes_last": ordered("ra", "dec", "freq", "stokes"),
    "stokes_third": ordered("ra", "dec", "stokes", "freq"),
    "stokes_first": ordered("stokes", "ra", "dec", "freq"),
    "spectral_first": ordered("freq", "ra", "dec", "stokes"),
    "spectral_second": ordered("ra", "freq", "dec", "stokes"),
    "extension": [
        fits.PrimaryHDU(np.ones((50, 50))),
        fits.BinTableHDU.from_columns([fits.Column("A", "E", array=[1, 2])]),
        fits.ImageHDU(VOXELS, header()),
    ],
}


@pytest.mark.parametrize("packing", ["plain", "gzip"])
@pytest.mark.parametrize("name", FILES)
def test_storage(tmp_path, name, packing):
    path = tmp_path / "c.fits"
    fits.HDUList(FILES[name]).writeto(path)
    if packing == "gzip":
        path.write_bytes(gzip.compress(path.read_bytes()))
    assert_holds(VOXELS, path)


@pytest.mark.parametrize(
    ("name", "method"),
    [("int16", "-r"), ("int32", "-g -t 8,5,3"), ("uint8", "-h"), ("float32", "-g2 -q 0")],
)
def test_tile_compression(tmp_path, name, method):
    fits.HDUList(FILES[name]).writeto(tmp_path / "c.fits")
    subprocess.run(["fpack", *method.split(), tmp_path / "c.fits"], check=True)
    assert_holds(VOXELS, tmp_path / "c.fits.fz")
    plain, packed = (
        answer("info", tmp_path / one, "--at=9,8,7") for one in ("c.fits", "c.fits.fz")
    )
    assert (packed["world"], packed["beam"]) == (plain["world"], plain["beam"])


def test_quantised_tiles_keep_their_blanks(tmp_path):
    subprocess.run(["fpack", write(tmp_path / "c.fits", VOXELS)], check=True)
    subprocess.run(["funpack", "-O", tmp_path / "back.fits", tmp_path / "c.fits.fz"], check=True)
    restored = fits.getdata(tmp_path / "back.fits")
    assert np.array_equal(np.isnan(restored), np.isnan(VOXELS))
    assert_holds(restored, tmp_path / "c.fits.fz")
    # Clients that start together must not race for CFITSIO's dither table.
    for _ in range(40):
        got = answer("stats", tmp_path / "c.fits.fz", "--clients=6")
        assert got["mean"] == pytest.approx(finite(restored).mean(), rel=1e-12)


@pytest.mark.parametrize("name", ["int16", "spectral_first"])
def test_loading_to_a_gpu(tmp_path, name):
    fits.HDUList(FILES[name]).writeto(tmp_path / "c.fits")
    assert_holds(VOXELS, tmp_path / "c.fits", "--backend=cuda", env=ON_EMULATED_GPU)


def test_unsigned_integers_and_images(tmp_path):
    image = np.random.default_rng(1).integers(0, 65536, (9, 14)).astype("u2")
    assert_holds(image[None].astype("f4"), write(tmp_path / "c.fits", image, fits.Header()))


@pytest.mark.parametrize("order", [("ra", "dec", "freq"), ("freq", "ra", "dec")])
def test_a_narrow_box_of_a_wide_cube(tmp_path, order):
    voxels = gaussian_noise(3000, 40, 40)
    stored = voxels if order[0] == "ra" else voxels.transpose(1, 2, 0)
    cube = write(tmp_path / "c.fits", stored, header(*order))
    for box, part in [("70:73,5:,:9", voxels[:9, 5:, 70:73]), (":,:,:", voxels)]:
        got = answer("stats", cube, "--box", box, "--clients", 2)
        assert got["mean"] == pytest.approx(finite(part).mean(), rel=1e-10)


def test_choosing_the_hdu_and_stokes_plane(tmp_path):
    path = tmp_path / "c.fits"
    second = fits.ImageHDU(VOXELS + 1, header(), "MODEL")
    fits.HDUList([*FILES["stokes_third"], second]).writeto(path)
    for options, voxels in [("--stokes=q", -VOXELS), ("--stokes=1", -VOXELS)]:
        assert_holds(voxels, path, options)
    for options in ("--hdu=1", "--hdu=model"):
        assert_holds(VOXELS + 1, path, options)
    assert "I, Q" in error(1, "stats", path, "--stokes=V")
    assert "no Stokes axis" in error(1, "stats", path, "--hdu=1", "--stokes=Q")
    assert "1 (MODEL)" in error(1, "stats", path, "--hdu=2")


def test_planes_left_out_are_a_warning(tmp_path):
    cube = write(tmp_path / "c.fits", np.stack([VOXELS] * 3), fits.Header())
    assert answer("stats", cube)["warnings"] == ["axis 4 has 3 planes, and only the first is used"]


def test_more_clients_than_voxels(tmp_path):
    voxels = np.float32([[[1, 2], [3, 9]]])
    cube = (write(tmp_path / "c.fits", voxels), "--clients", 96)
    assert answer("median", *cube)["median"] == 2.5
    got = written_fits(tmp_path / "o.fits", "render", *cube, "--size=2x2", "--scale=1")
    assert np.array_equal(got[0].data, voxels[0])


def test_a_name_is_only_a_name(tmp_path):
    write(tmp_path / "c.fits", VOXELS).rename(tmp_path / "!a[1](b) é.fits")
    assert answer("info", "!a[1](b) é.fits", cwd=tmp_path)["shape"] == [23, 17, 11]
    (tmp_path / "d.fits.gz").write_bytes(b"")
    assert "No such file" in error(1, "info", tmp_path / "d.fits")


def set_card(raw, key, value):
    at = raw.index(f"{key:8}=".encode())
    return raw[:at] + f"{key:8}= {value:>20}".ljust(80).encode() + raw[at + 80 :]


def with_wrong_checksum(raw):
    packed = bytearray(gzip.compress(raw, 0))
    packed[-4000] ^= 1
    return packed


DAMAGE = {
    "empty": (lambda raw: b"", "empty"),
    "web_page": (lambda raw: b"<!DOCTYPE html>" * 999, "not a FITS file"),
    "bzip2": (lambda raw: b"BZh91AY&SY" * 9, "decompress"),
    "half_a_header": (lambda raw: raw[:1000], "cut short"),
    "half_the_data": (lambda raw: raw[:9000], "20084 bytes, and it has 9000"),
    "cut_gzip": (lambda raw: gzip.compress(raw)[:-700], "truncated"),
    "gzip_of_a_cut_file": (lambda raw: gzip.compress(raw[:8640]), "8640 once inflated"),
    "flipped_bit_in_gzip": (with_wrong_checksum, "damaged"),
    "claims_terabytes": (lambda raw: set_card(raw, "NAXIS3", 10**10), "truncated"),
    "claims_too_much": (lambda raw: set_card(raw, "NAXIS3", 10**18), "impossibly large"),
    "odd_bitpix": (lambda raw: set_card(raw, "BITPIX", 24), "BITPIX"),
    "text_scale": (lambda raw: raw.replace(b"BUNIT   =", b"BSCALE  ="), "BSCALE"),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_broken_files(tmp_path, name):
    damage, cause = DAMAGE[name]
    path = write(tmp_path / "broken.fits", VOXELS)
    path.write_bytes(damage(path.read_bytes()))
    message = error(1, "stats", path, "--clients", 2)
    assert "broken.fits" in message
    assert cause in message


def sparse_cube(path, side):
    cards = fits.Header({"SIMPLE": True, "BITPIX": -32, "NAXIS": 3})
    cards.update(NAXIS1=side, NAXIS2=side, NAXIS3=side)
    with path.open("wb") as file:
        file.write(cards.tostring().encode())
        file.truncate(2880 + 4 * side**3)
    return path


def test_a_cube_beyond_memory_is_refused_but_a_box_of_it_loads(tmp_path):
    cube = sparse_cube(tmp_path / "vast.fits", 12_000)
    message = error(1, "stats", cube)
    for words in ("vast.fits", "7.78 TB", "more clients", "--box"):
        assert words in message
    assert answer("stats", cube, "--box", "11990:,11990:,11990:")["count"] == 1000


def test_a_cube_beyond_the_gpu_is_refused(tmp_path):
    cube = sparse_cube(tmp_path / "c.fits", 700)
    assert "on GPU 0" in error(1, "stats", cube, "--backend=cuda", env=ON_EMULATED_GPU)


def test_a_failed_allocation_is_a_message(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    cube = sparse_cube(tmp_path / "c.fits", 700)
    assert "--box" in error(1, "stats", cube, "--backend=cpu", "--threads=1", preexec_fn=limit)
