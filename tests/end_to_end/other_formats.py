"""Writes a FITS file's twin in another format: with casacore, with h5py, or by hand for MIRIAD."""

import struct

import h5py
import numpy as np
from astropy.io import fits
from casacore import images

HIDDEN = 1e6


def as_casa(twin, path, tile=()):
    """Blanks become masked numbers. `tile` has x first."""
    source = images.image(str(twin))
    source.saveas(str(path), newtileshape=tuple(tile)[::-1])
    values = source.getdata()
    if np.isnan(values).any():
        images.image(str(path)).putdata(np.nan_to_num(values, nan=HIDDEN))
    return path


def as_hdf5(twin, path, dtype="<f4", user_block=0, **storage):
    voxels, cards = fits.getdata(twin, header=True)
    with h5py.File(path, "w", userblock_size=user_block) as file:
        file.create_dataset("0/DATA", data=voxels.astype(dtype), **storage)
        file["0"].attrs.update(cards)
    return path


def as_miriad(twin, path, **changes):
    """An item that is given as None is left out."""
    voxels, cards = fits.getdata(twin, header=True)
    items = {"naxis": voxels.ndim, "epoch": 2000.0, "cellscal": "CONSTANT"}
    items |= {key: cards[key] for key in ("bunit", "bpa", "specsys")}
    items |= {key: np.radians(cards[key]) for key in ("bmaj", "bmin")}
    items["restfreq"] = cards["RESTFRQ"] / 1e9
    for number in range(1, voxels.ndim + 1):
        size = {"deg": np.pi / 180, "Hz": 1e-9, "m/s": 1e-3}.get(cards.get(f"CUNIT{number}"), 1.0)
        for stem, factor in (
            ("naxis", 1),
            ("ctype", 1),
            ("crpix", 1),
            ("crval", size),
            ("cdelt", size),
        ):
            items[f"{stem}{number}"] = cards[f"{stem}{number}"] * factor
    path.mkdir()
    with (path / "header").open("wb") as header:
        for name, value in (items | changes).items():
            if isinstance(value, str):
                item = b"\0\0\0\1" + value.encode()
            elif value is not None:
                item = (
                    struct.pack(">2i", 2, value)
                    if isinstance(value, int)
                    else struct.pack(">qd", 5 << 32, value)
                )
            else:
                continue
            header.write(
                name.encode().ljust(15, b"\0")
                + bytes([len(item)])
                + item
                + b"?" * (-len(item) % 16)
            )
    np.append(np.array([4], ">i4").view(">f4"), np.nan_to_num(voxels, nan=HIDDEN)).astype(
        ">f4"
    ).tofile(path / "image")
    if np.isnan(voxels).any():
        bits = np.append(np.isfinite(voxels), np.zeros(-voxels.size % 31, bool)).reshape(-1, 31)
        words = np.packbits(np.pad(bits, ((0, 0), (0, 1))), bitorder="little").view("<i4")
        np.append(2, words).astype(">i4").tofile(path / "mask")
    return path


def as_channel_images(twin, folder, channels=None):
    """Returns the pattern of one FITS file for each channel."""
    voxels, cards = fits.getdata(twin, header=True)
    folder.mkdir(exist_ok=True)
    for channel in range(len(voxels)) if channels is None else channels:
        own = cards.copy()
        own["CRPIX3"] -= channel
        fits.writeto(folder / f"img-{channel:04}-image.fits", voxels[channel : channel + 1], own)
    return folder / "img-*-image.fits"
