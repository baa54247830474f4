"""Edits FITS headers whose coordinates are in the service's standard form."""

import re
import warnings
from collections.abc import Sequence
from typing import Any

import astropy.units as u
import numpy as np
from astropy.io import fits
from astropy.wcs import WCS, FITSFixedWarning

from teravox.errors import warn

_AXIS_KEY = re.compile(
    r"(?:C(?:TYPE|UNIT|RVAL|RPIX|DELT|NAME|RDER|SYER))(\d)|PC(\d)_(\d)|P[VS](\d)_\d+"
)
# Cards that describe the stored array, its coordinates or its beam. They are written anew.
_OUTDATED_KEY = re.compile(
    r"SIMPLE|XTENSION|BITPIX|NAXIS\d*|EXTEND|[PG]COUNT|BSCALE|BZERO|BLANK|EXTNAME|CHECKSUM|DATASUM"
    r"|DATAM(IN|AX)|BUNIT|BM(AJ|IN)|BPA|CASAMBM|BLOCKED|LONGSTRN|INHERIT"
    r"|TFIELDS|THEAP|T(TYPE|FORM|UNIT)\d+|Z(NAXIS|TILE|NAME|VAL)\d*|Z[PG]COUNT|Z(HECK|DATA)SUM"
    r"|Z(IMAGE|BITPIX|CMPTYPE|SIMPLE|TENSION|EXTEND|BLOCKED|QUANTIZ|DITHER0|BLANK|SCALE|ZERO)"
    r"|EPOCH|RADECSYS|RESTFREQ|VELREF|ALTR(VAL|PIX)|PROJP\d+|(PC|CD)\d{4,6}|[AB]P?_(ORDER|\d+_\d+)"
    r"|(C(TYPE|UNIT|RVAL|RPIX|DELT|ROTA|NAME|RDER|SYER)\d+|(PC|CD|PV|PS)\d+_\d+|WCS(AXES|NAME)"
    r"|L(ON|AT)POLE|RADESYS|EQUINOX|REST(FRQ|WAV)|SPECSYS)[A-Z]?"
)
_SKY_KEYS = ("LONPOLE", "LATPOLE", "RADESYS", "EQUINOX")


def observation_in(cards: str) -> fits.Header:
    """Return the cards of a header that stay true of any part or product of its cube."""
    records = (cards[start : start + 80] for start in range(0, len(cards), 80))
    kept, is_kept = [], True
    for record in records:
        key = record[:8].rstrip()
        if key != "CONTINUE":
            is_kept = key != "END" and not _OUTDATED_KEY.fullmatch(key)
        if is_kept:
            kept.append(record)
    return fits.Header.fromstring("".join(kept))


def with_axes(coordinates: fits.Header, axes: Sequence[int]) -> fits.Header:
    """Keep these axes, which count from 1, and number them anew."""
    header = fits.Header({"WCSAXES": len(axes)})
    has_sky = 1 in axes and 2 in axes
    for card in coordinates.cards:
        key = card.keyword
        if key == "WCSAXES" or (key in _SKY_KEYS and not has_sky):
            continue
        match = _AXIS_KEY.fullmatch(key)
        digits = [match.start(n) for n in range(1, 5) if match[n]] if match else []
        if all(int(key[digit]) in axes for digit in digits):
            for digit in digits:
                key = f"{key[:digit]}{axes.index(int(key[digit])) + 1}{key[digit + 1:]}"
            header[key] = card.value, card.comment
    return header


def complete_header(shape: Sequence[int], bitpix: int, *parts: fits.Header) -> fits.Header:
    """Return a primary header with the cards of the parts. The first to have a keyword wins."""
    header = fits.Header({"SIMPLE": True, "BITPIX": bitpix, "NAXIS": len(shape)})
    header.update({f"NAXIS{axis}": int(length) for axis, length in enumerate(shape[::-1], 1)})
    header["EXTEND"] = True
    for part in parts:
        for card in part.cards:
            if card.keyword in ("HISTORY", "COMMENT", "") or card.keyword not in header:
                header.append(fits.Card.fromstring(card.image), end=True)
    if any(card.image[80:].startswith("CONTINUE") for card in header.cards):
        header["LONGSTRN"] = "OGIP 1.0"
    return header


def wcs_of(header: fits.Header, extensions: Sequence[Any] = ()) -> WCS:
    """Return the coordinates of a header, which may refer to a table among the extensions."""
    coordinates = header.copy(strip=False)
    for key in ("HISTORY", "COMMENT"):
        coordinates.remove(key, ignore_missing=True, remove_all=True)
    with warnings.catch_warnings():
        # The cards are standard already, so these only tell of dates that were filled in.
        warnings.simplefilter("ignore", FITSFixedWarning)
        return WCS(coordinates, fobj=fits.HDUList([fits.PrimaryHDU(), *extensions]))


def lookup_table(values: Any, unit: u.UnitBase) -> fits.BinTableHDU:
    """Return the extension behind a tabulated spectral axis."""
    count = len(values)
    column = fits.Column(
        "COORDS", f"{count}D", unit_text(unit), dim=f"(1,{count})", array=np.array([values])
    )
    return fits.BinTableHDU.from_columns([column], name="WCS-TAB")


def unit_text(unit: u.UnitBase) -> str:
    """Return a unit as FITS spells it or, if it cannot, as astropy does."""
    divisors = [base for base, power in zip(unit.bases, unit.powers, strict=True) if power < 0]
    try:
        # Other programs know "Jy/beam", and not all of them know "beam-1 Jy".
        if len(divisors) == 1 < len(unit.bases) and min(unit.powers) == -1:
            return f"{unit * divisors[0]:fits}/{divisors[0]:fits}"
        return str(unit.to_string("fits"))
    except ValueError:
        return str(unit.to_string())


def unit_or_text(text: str) -> u.UnitBase:
    """Return a unit, which is only a label if astropy does not know it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", u.UnitsWarning)
        return u.Unit(text, parse_strict="silent")


def unit_named(text: str) -> u.UnitBase:
    """Return a unit to calculate with, which is none if astropy does not know it."""
    unit = unit_or_text(text)
    if not isinstance(unit, u.UnrecognizedUnit):
        return unit
    warn(f"astropy does not know the unit '{text}', so the values have none; give one with unit=")
    return u.dimensionless_unscaled
