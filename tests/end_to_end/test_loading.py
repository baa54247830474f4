"""Every way of storing a cube gives the same voxels, and a broken file gives one clear message."""

import gzip
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from cubes import finite, gaussian_noise, header, with_blanks, write
from programs import ON_EMULATED_GPU, answer, error, running_service, written_fits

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


@pytest.mark.parametrize("name", ["!a[1](b) é.fits", "-", "mem:c.gz", "a\nb", "\udcff.FTS", "c+1"])
def test_a_name_is_only_a_name(tmp_path, name):
    write(tmp_path / "c.fits", VOXELS).rename(tmp_path / name)
    assert answer("stats", name, cwd=tmp_path)["count"] == finite(VOXELS).size


def test_a_missing_file_is_not_taken_for_its_gzipped_twin(tmp_path):
    (tmp_path / "d.fits.gz").write_bytes(b"")
    assert "No such file" in error(1, "info", tmp_path / "d.fits")


def set_card(raw, key, value):
    at = raw.index(f"{key:8}=".encode())
    return raw[:at] + f"{key:8}= {value:>20}".ljust(80).encode() + raw[at + 80 :]


def with_cards(raw, cards):
    """Puts raw cards before the coordinates of a file whose header is one block."""
    at = raw.index(b"CTYPE1  ")
    head = (raw[:at] + b"".join(card.ljust(80) for card in cards) + raw[at:2880]).rstrip()
    return head + b" " * (-len(head) % 2880) + raw[2880:]


STRAY = [
    b"OBSERVER= 'Ren\xe9e'",
    b"COMMENT \0\1\xff\n",
    b"ORIGIN  =\t'a",
    b"\0" * 80,
    b"b@d key = 1",
]
UNPADDED = 2880 + VOXELS.nbytes
BLEMISHES = {
    "no_final_padding": lambda raw: raw[:UNPADDED],
    "no_final_padding_in_gzip": lambda raw: gzip.compress(raw[:UNPADDED]),
    "gzip_in_several_members": lambda raw: gzip.compress(raw[:5000]) + gzip.compress(raw[5000:]),
    "rubbish_at_the_end": lambda raw: raw + b"<html>",
    "stray_bytes": lambda raw: with_cards(raw, STRAY),
    "stray_bytes_in_gzip": lambda raw: gzip.compress(with_cards(raw, STRAY)),
    "zeros_after_end": lambda raw: raw[:2880].rstrip().ljust(2880, b"\0") + raw[2880:],
    "long_history": lambda raw: with_cards(raw, [b"HISTORY a step"] * 30_000),
    "many_keys": lambda raw: with_cards(raw, [b"K%07d= 1" % key for key in range(30_000)]),
}


@pytest.mark.parametrize("name", BLEMISHES)
def test_blemishes_change_nothing(tmp_path, name):
    path = write(tmp_path / "c.fits", VOXELS)
    clean = answer("info", path, "--at=9,8,7")
    path.write_bytes(BLEMISHES[name](path.read_bytes()))
    assert_holds(VOXELS, path)
    got = answer("info", path, "--at=9,8,7")
    assert [got[key] for key in ("world", "beam", "warnings")] == [
        clean["world"],
        clean["beam"],
        [],
    ]


def test_compressed_tiles_without_final_padding(tmp_path):
    fits.HDUList(FILES["int16"]).writeto(tmp_path / "c.fits")
    subprocess.run(["fpack", tmp_path / "c.fits"], check=True)
    path = tmp_path / "c.fits.fz"
    with fits.open(path, disable_image_compression=True) as hdus:
        end = hdus[1].fileinfo()["datLoc"] + hdus[1].size
    assert end % 2880 != 0
    path.write_bytes(path.read_bytes()[:end])
    assert_holds(VOXELS, path)
    path.write_bytes(path.read_bytes()[:-1])
    assert f"{end} bytes, and it has {end - 1}" in error(1, "stats", path)


def test_a_large_cut_gzip_file_is_refused_without_being_inflated(tmp_path):
    packed = gzip.compress(sparse_cube(tmp_path / "c.fits", 300).read_bytes(), 1)
    # Inflating it would run into this damage, and give another message.
    (tmp_path / "c.fits").write_bytes(packed[:100_000] + b"\xff" * 100_000)
    assert "108002880 bytes, and its 200000 bytes" in error(1, "stats", tmp_path / "c.fits")


def test_a_million_channels(tmp_path):
    voxels = gaussian_noise(2, 2, 1_000_000)
    cube = (write(tmp_path / "c.fits", voxels, header(CDELT3=1.0)), "--clients", 3)
    spectrum = answer("spectrum", *cube, "--at", "1,0")
    assert np.array_equal(spectrum["values"], voxels[:, 0, 1])
    assert spectrum["spectral"][-1] == 1.4e9 + 999_998
    assert answer("median", *cube)["median"] == np.median(finite(voxels))
    got = written_fits(tmp_path / "o.fits", "render", *cube, "--size=2x2", "--scale=1")
    assert np.array_equal(got[0].data, voxels.max(axis=0))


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
    "cut_gzip": (lambda raw: gzip.compress(raw)[:-700], "truncated: its header calls for 20084"),
    "gzip_claims_terabytes": (
        lambda raw: gzip.compress(set_card(raw, "NAXIS3", 10**10)),
        "calls for 15640000002880 bytes",
    ),
    "negative_length": (lambda raw: set_card(raw, "NAXIS2", -17), "NAXIS"),
    "header_without_end": (lambda raw: raw[:2880].replace(b"END ", b"    ") * 99, "cut short"),
    "gzip_of_a_cut_file": (lambda raw: gzip.compress(raw[:8640]), "8640 once inflated"),
    "flipped_bit_in_gzip": (with_wrong_checksum, "damaged"),
    "claims_terabytes": (lambda raw: set_card(raw, "NAXIS3", 10**10), "truncated"),
    "claims_too_much": (lambda raw: set_card(raw, "NAXIS3", 10**18), "impossibly large"),
    "odd_bitpix": (lambda raw: set_card(raw, "BITPIX", 24), "BITPIX"),
    "text_scale": (lambda raw: raw.replace(b"BUNIT   =", b"BSCALE  ="), "BSCALE"),
}


def limit_memory():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


@pytest.mark.parametrize("name", DAMAGE)
def test_broken_files(tmp_path, name):
    damage, cause = DAMAGE[name]
    path = write(tmp_path / "broken.fits", VOXELS)
    path.write_bytes(damage(path.read_bytes()))
    message = error(1, "stats", path, "--clients=2", "--backend=cpu", preexec_fn=limit_memory)
    assert "broken.fits" in message
    assert cause in message


@pytest.mark.parametrize(
    ("key", "value"),
    [("ZTILE1", 0), ("ZTILE2", 0.5), ("ZTILE3", 10**10), ("ZNAXIS1", 0), ("ZVAL1", 0)],
)
def test_impossible_tiles_are_refused_with_their_card(tmp_path, key, value):
    good = tmp_path / "good.fits"
    fits.CompImageHDU(np.ones((4, 5, 6), "i2")).writeto(good)
    bad = tmp_path / "bad.fits"
    bad.write_bytes(set_card(good.read_bytes(), key, value))
    for choice in ([], ["--hdu=1"]):
        message = error(1, "stats", bad, *choice)
        assert "HDU 1 is damaged" in message
        assert key.rstrip("123") in message
    assert answer("stats", good)["sum"] == 120


def test_hcompress_tiles_must_have_the_size_that_the_header_gives(tmp_path):
    path = tmp_path / "tiles.fits"
    voxels = np.arange(3 * 22 * 28, dtype="i4").reshape(3, 22, 28)
    fits.writeto(tmp_path / "plain.fits", voxels)
    subprocess.run(["fpack", "-h", "-t", "16,8,1", "-O", path, tmp_path / "plain.fits"], check=True)
    assert answer("stats", path, "--clients=5")["sum"] == voxels.sum()
    assert answer("stats", path, "--box=17:,9:,1:")["sum"] == voxels[1:, 9:, 17:].sum()
    path.write_bytes(set_card(path.read_bytes(), "ZNAXIS1", 20))
    assert "tile 2 is damaged, or is not of the size" in error(1, "stats", path, "--clients=1")


@pytest.mark.parametrize("method", ["-g1", "-g2"])
def test_a_gzip_tile_that_is_cut_short_is_refused(tmp_path, method):
    path = tmp_path / "tiles.fits"
    plain = write(tmp_path / "plain.fits", VOXELS)
    subprocess.run(["fpack", method, "-q", "0", "-O", path, plain], check=True)
    with fits.open(path, disable_image_compression=True) as hdus:
        length_at = hdus.fileinfo(1)["datLoc"] + 40 * hdus[1].header["NAXIS1"]
    raw = bytearray(path.read_bytes())
    raw[length_at : length_at + 4] = (20).to_bytes(4, "big")
    path.write_bytes(raw)
    assert "tile 41 is damaged" in error(1, "stats", path, "--clients=3")
    assert answer("stats", path, "--box=:,:,:2")["sum"] == finite(VOXELS[:2]).sum()


def sparse_cube(path, side):
    cards = fits.Header({"SIMPLE": True, "BITPIX": -32, "NAXIS": 3})
    cards.update(NAXIS1=side, NAXIS2=side, NAXIS3=side)
    with path.open("wb") as file:
        file.write(cards.tostring().encode())
        file.truncate(2880 + 4 * side**3)
    return path


def test_a_cube_beyond_memory_may_be_refused_but_a_box_of_it_loads(tmp_path):
    cube = sparse_cube(tmp_path / "vast.fits", 12_000)
    message = error(1, "stats", cube, "--storage=resident")
    for words in ("vast.fits", "7.78 TB", "more clients", "--box"):
        assert words in message
    assert answer("stats", cube, "--box", "11990:,11990:,11990:")["count"] == 1000


def free_bytes():
    fields = dict(line.split(":") for line in Path("/proc/meminfo").read_text().splitlines())
    return 1024 * int(fields["MemAvailable"].split()[0])


@pytest.mark.skipif(free_bytes() < 14e9, reason="needs 14 GB of free memory")
def test_more_voxels_on_one_client_than_31_bits_count(tmp_path):
    side = 1300
    cube = sparse_cube(tmp_path / "c.fits", side)
    with cube.open("r+b") as file:
        file.seek(-8, 2)
        file.write(np.array([np.nan, 7], ">f4").tobytes())
    with running_service(tmp_path, "--clients=1", "--backend=cpu") as service:
        on = (cube, *service.flags)
        stats = answer("stats", *on)
        assert (stats["count"], stats["blank"], stats["max"]) == (side**3 - 1, 1, 7)
        assert stats["mean"] == pytest.approx(7 / (side**3 - 1), rel=1e-9)
        assert answer("histogram", *on, "--bins=2")["counts"] == [side**3 - 2, 1]
        assert answer("median", *on, "--percentiles=50,100")["percentiles"] == [0, 7]
        assert answer("query", *on, "--min=1")["voxels"] == [[side - 1] * 3 + [7]]
        assert answer("spectrum", *on, "--at=1299,1299")["values"][-2:] == [0, 7]
        frame = written_fits(tmp_path / "o.fits", "render", *on, "--size=1300x1300", "--scale=1")
        assert (frame[0].data[-1, -1], frame[0].data.sum()) == (7, 7)


def test_a_cube_beyond_the_gpu_may_be_refused(tmp_path):
    cube = sparse_cube(tmp_path / "c.fits", 700)
    words = ("stats", cube, "--backend=cuda", "--clients=1", "--storage=resident")
    assert "on GPU 0" in error(1, *words, env=ON_EMULATED_GPU)


def test_a_failed_allocation_is_a_message(tmp_path):
    cube = sparse_cube(tmp_path / "c.fits", 700)
    assert "--box" in error(
        1, "stats", cube, "--backend=cpu", "--threads=1", preexec_fn=limit_memory
    )
