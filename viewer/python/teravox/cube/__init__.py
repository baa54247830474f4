"""The cube. Each of the classes that it is built from has one group of its methods."""

import html
from importlib import import_module, util
from typing import TYPE_CHECKING, Any, Unpack

import astropy.units as u
import numpy as np
from astropy.io import fits
from astropy.wcs import WCS

from teravox import keywords
from teravox.absent import accept_hints
from teravox.cube.commands import Commands
from teravox.errors import Error
from teravox.headers import observation_in

if TYPE_CHECKING:
    from teravox.widget import CubeView


class Cube(Commands):
    """A cube on a Teravox service, with the names of spectral-cube's ``SpectralCube``.

    `teravox.open` and `teravox.from_array` give one. Its axes are spectral, y and x. It never
    changes, so threads may share it. Slices, masks and arithmetic give new cubes at once, and the
    service's clients work those out only when a result is asked for.

    Examples
    --------
    >>> line = cube.with_spectral_unit(u.km / u.s, velocity_convention="radio")
    >>> velocity = line.with_mask(line > 4 * line.mad_std()).moment1()
    """

    def __init__(
        self,
        data: Any,
        wcs: WCS,
        mask: Any = None,
        header: fits.Header | None = None,
        beam: Any = None,
        **hints: Any,
    ) -> None:
        """Upload an array, as `teravox.from_array` does. The arguments are spectral-cube's."""
        accept_hints("Cube", hints, allow_huge_operations=True, meta=None)
        cards = wcs.to_header(relax=True)
        if header is not None:
            cards.extend(observation_in(header.tostring()), unique=True)
            cards.update(
                {key: header[key] for key in ("BUNIT", "BMAJ", "BMIN", "BPA") if key in header}
            )
        cube = import_module("teravox").from_array(data, cards)
        cube = cube if beam is None else cube.with_beam(beam, raise_error_jybm=False)
        vars(self).update(vars(cube if mask is None else cube.with_mask(mask)))

    @staticmethod
    def read(
        filename: Any, format: str | None = None, use_dask: bool = False, **options: Any
    ) -> "Cube":
        """This is `teravox.open`, under spectral-cube's name. The file itself says its format."""
        cube: Cube = import_module("teravox").open(filename, **options)
        return cube

    def view(self, **options: Unpack[keywords.RenderOptions]) -> "CubeView":
        """Return the live 3D view for a notebook. It takes the options of `render`.

        Drag to turn it, use the wheel to zoom, and click on a source for its spectrum.
        """
        if util.find_spec("anywidget") is None:
            raise Error("the notebook's view needs anywidget; install the extra teravox[widget]")
        view: CubeView = import_module("teravox.widget").CubeView(self, options)
        return view

    def _facts(self) -> dict[str, str]:
        """Describe the cube from its header alone, so that showing it reads no voxel."""
        grid = self._grid
        nz, ny, nx = self.shape
        facts = {
            "Object": grid.description.reply.object,
            "Shape": f"{nz} channels of {ny} x {nx} pixels, {_size_text(4 * self.size)}",
            "Unit": str(self.unit) or "none",
        }
        if grid.sky.has_celestial:
            middle = grid.sky.all_pix2world((nx - 1) / 2, (ny - 1) / 2, 0)
            middle[grid.sky.wcs.lng] = middle[grid.sky.wcs.lng] % 360
            names = [name[:4].rstrip("-") for name in grid.sky.wcs.ctype]
            place = ", ".join(
                f"{n} {value:.5f} deg" for n, value in zip(names, middle, strict=True)
            )
            facts["Centre"] = f"{place} {grid.sky.wcs.radesys}".strip()
        if grid.spectral_type:
            first, last = self.spectral_axis[[0, -1]]
            frame = f"{grid.spectral_type} {grid.description.reply.frame.specsys}".strip()
            facts["Spectral axis"] = f"{first.value:.7g} to {last:.7g} ({frame})"
        if len(valid := grid.beams[grid.beams[:, 0] > 0]):
            major, minor, angle = np.median(valid, axis=0) * u.deg
            sides = f"{major.to_value(u.arcsec):.4g} x {minor.to(u.arcsec):.4g} at {angle:.1f}"
            facts["Beam"] = sides + (", the median of the channels'" if len(valid) > 1 else "")
        facts["Mask"] = "" if self._filled is self._unmasked else "yes"
        return {name: text for name, text in facts.items() if text}

    def __repr__(self) -> str:
        return "teravox.Cube" + "".join(
            f"\n  {name}: {text}" for name, text in self._facts().items()
        )

    def _repr_html_(self) -> str:
        cell = 'style="text-align: left"'
        rows = "".join(
            f"<tr><th {cell}>{name}</th><td {cell}>{html.escape(text)}</td></tr>"
            for name, text in self._facts().items()
        )
        return f"<table><caption {cell}>teravox.Cube</caption>{rows}</table>"


def _size_text(size: float) -> str:
    power = min(4, int(np.log10(size)) // 3)
    return f"{size / 1000**power:.3g} {('bytes', 'kB', 'MB', 'GB', 'TB')[power]}"
