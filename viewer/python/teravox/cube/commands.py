"""The commands that work on a cube, as methods whose keywords are their flags."""

import os
from collections.abc import Mapping
from typing import Any, Self, Unpack

import numpy as np
from astropy.table import Table
from numpy.typing import NDArray

from teravox import keywords, messages
from teravox.absent import accept_hints, hints_among
from teravox.cube.requests import Requests
from teravox.cube.statistics import Axes, axes_in
from teravox.documentation import with_options
from teravox.errors import UsageError, warn
from teravox.grid import Grid
from teravox.images import Image, ImageCollector, ImageWriter, output_file
from teravox.lines import LineCollector, seeds_in
from teravox.meshes import MeshCollector
from teravox.products import Map, require_fits
from teravox.reports import Report, report_of
from teravox.session import PathName
from teravox.tables import TableCollector, boxes_in


class Commands(Requests):
    """The commands of a `teravox.Cube`.

    They honour its slices, mask and spectral unit, and count voxels from its own first one. A dict
    has the fields of the command's ``--json``, and any other result has those as its `report`.
    """

    @with_options(keywords.InfoOptions)
    def info(self, **options: Unpack[keywords.InfoOptions]) -> Report:
        """Return what the header says."""
        return self._report("info", options)

    @with_options(keywords.StatsOptions)
    def stats(self, **options: Unpack[keywords.StatsOptions]) -> Report:
        """Return the count, extremes, mean, standard deviation and sum, from one pass.

        Examples
        --------
        >>> cube.stats(region="image; circle(20, 20, 6)")["mean"]
        """
        return self._report("stats", options)

    @with_options(keywords.HistogramOptions)
    def histogram(self, **options: Unpack[keywords.HistogramOptions]) -> Report:
        """Return the exact `counts` in even bins, and their `edges`."""
        return self._report("histogram", options)

    @with_options(keywords.MedianOptions)
    def median(self, axis: Axes = None, **options: Any) -> Any:
        """Return the exact median, of the cube or along any axes.

        The options are for a whole cube. With `mad` or `percentiles`, the result is a dict.
        """
        hints = hints_among(options)
        options = {name: value for name, value in options.items() if name not in hints}
        if not options:
            return self._median(axis)
        if len(axes_in(axis)) < 3:
            accept_hints("median along an axis", options)
        report = self._report("median", options)
        return report if {"mad", "percentiles"} & set(report) else report["median"] * self.unit

    @with_options(keywords.SpectrumOptions)
    def spectrum(self, **options: Unpack[keywords.SpectrumOptions]) -> Report:
        """Return the spectrum of a pixel, an aperture or the whole mask, with its flux.

        Examples
        --------
        >>> cube.spectrum(circle=(20, 20, 1 * u.arcmin), errors=True)["flux_jy_kms"]
        """
        return self._report("spectrum", options)

    @with_options(keywords.MomentOptions)
    def moment(self, order: int | str = 0, axis: int = 0, how: str = "auto", **options: Any) -> Map:
        """Return a moment map. As in spectral-cube, order 2 is a variance.

        `order` may also be "peak" or "peak-at". With that or any option, the map comes from the
        command, which leaves out the pixels whose weights add up to 0 or less.

        Examples
        --------
        >>> velocity = cube.moment(order=1, sigma_clip=4, errors=True)
        >>> velocity.error.unit
        """
        if not options and not isinstance(order, str):
            return self._moment(order, axis)
        if axes_in(axis) != (0,):
            raise UsageError("the options of moment are for axis 0")
        request = self._request("moment", {"order": order, **options})
        if not request.spectral_type and self._grid.spectral_type:
            request.spectral_type = self._grid.spectral_type
            request.axis_unit = request.axis_unit or f"{self._grid.spectral_unit:fits}".encode()
        images, report = self._images(request)
        moment, *errors = map(Map.from_image, images)
        moment.error = errors[0].quantity if errors else None
        if str(order) == "2":
            dispersion, moment = moment, moment**2
            moment.error = 2 * dispersion.quantity * dispersion.error if errors else None
        moment.report = report
        return moment

    @with_options(keywords.SliceOptions)
    def slice(self, **options: Unpack[keywords.SliceOptions]) -> Map:
        """Return one plane, by its number or its world coordinate."""
        return self._map("slice", options)

    @with_options(keywords.PvOptions)
    def pv(self, **options: Unpack[keywords.PvOptions]) -> Map:
        """Return the position-velocity diagram along a path on the sky.

        Examples
        --------
        >>> diagram = cube.pv(from_=(5, 20), to=(35, 24), width=3)
        """
        return self._map("pv", options)

    @with_options(keywords.NoiseOptions)
    def noise(self, **options: Unpack[keywords.NoiseOptions]) -> Report:
        """Measure the local noise. The field `maps` has its SIGMA, CENTER and COUNT."""
        return self._with_maps("noise", options, "SIGMA")

    @with_options(keywords.FitOptions)
    def fit(self, **options: Unpack[keywords.FitOptions]) -> Report:
        """Fit Gaussians to each spectrum. The field `maps` has AMPLITUDE, CENTER and the rest.

        Examples
        --------
        >>> cube.fit(min_snr=6)["maps"]["CENTER"]
        """
        return self._with_maps("fit", options, "AMPLITUDE")

    @with_options(keywords.ContsubOptions)
    def contsub(self, continuum: bool = False, **options: Unpack[keywords.ContsubOptions]) -> Self:
        """Return the cube less each spectrum's polynomial or, with `continuum`, the polynomials.

        Examples
        --------
        >>> line = cube.contsub(order=1, exclude=[(8, 24)])
        """
        request = self._request("contsub", options)
        request.gives_continuum = continuum
        return self._derived(request)

    @with_options(keywords.SmoothOptions)
    def smooth(self, **options: Unpack[keywords.SmoothOptions]) -> Self:
        """Return the cube smoothed on the sky or along its spectra, with its flux conserved."""
        return self._derived(self._request("smooth", options))

    @with_options(keywords.RegridOptions)
    def regrid(self, **options: Unpack[keywords.RegridOptions]) -> Self:
        """Return the cube binned, or on another grid. `like` takes a cube, a header or a path."""
        return self._derived(self._request("regrid", options))

    @with_options(keywords.ConvertOptions)
    def convert(self, **options: Unpack[keywords.ConvertOptions]) -> Self:
        """Return the cube in another unit of brightness, with each pixel's own solid angle."""
        return self._derived(self._request("convert", options))

    @with_options(keywords.MaskOptions)
    def make_mask(self, **options: Unpack[keywords.MaskOptions]) -> Self:
        """Return labels for the emission that passes a high level, out to a low one.

        Examples
        --------
        >>> total = cube.with_mask(cube.make_mask(high=4, low=2) > 0).moment0()
        """
        return self._derived(self._request("mask", options))

    @with_options(keywords.CalcOptions)
    def calc(self, expression: str, **inputs: Any) -> Self:
        """Evaluate an expression in which this cube is `a`. Other keywords name other inputs.

        Those are cubes or paths, and line up by their coordinates.

        Examples
        --------
        >>> cube.calc("where(b > 0.002, a, nan)", b=cube.smooth(fwhm_xy=4))
        """
        known = keywords.CalcOptions.__annotations__
        options = {name: inputs.pop(name) for name in list(inputs) if name in known}
        request = self._request("calc", {**options, "expression": expression, "inputs": "a=a"})
        own = next((name for name, value in inputs.items() if value is self), "a")
        if inputs.pop(own, self) is not self:
            raise UsageError("`a` is the cube itself; give the other input another name")
        request.name = own.encode()
        for name, value in inputs.items():
            request.others.add(name=name.encode(), cube=self._reference_to(value))
        return self._derived(request)

    @with_options(keywords.FindOptions)
    def find(
        self,
        labels: bool = False,
        mask_out: PathName | None = None,
        cutouts: PathName | None = None,
        **options: Unpack[keywords.FindOptions],
    ) -> Table:
        """Find and measure sources, and return their catalogue.

        With `labels`, the table's attribute of that name is a cube of the sources' ids. `mask_out`
        names a file for that cube, and `cutouts` a folder for each source's maps and spectrum.

        Examples
        --------
        >>> sources = cube.find(auto=True, labels=True)
        >>> cube.spectrum(mask=sources.labels, source=1)["flux_jy_kms"]
        """
        request = self._request("find", options)
        is_kept = labels or mask_out or cutouts or request.keep_as
        hold = self._session.keeper_of(request) if is_kept else None
        answer = self._session.call(request)
        collector = TableCollector()
        collector.add(answer.reply.sources)
        table = collector.table()
        table.report = report_of(answer)
        if hold is not None:
            table.labels = self._on(Grid.of(hold, messages.CubeRef(), self._grid.spectral_unit))
        if mask_out is not None:
            table.labels.write(mask_out, request.overwrite)
        if cutouts is not None:
            self.run("find", mask=table.labels, cutouts=cutouts, overwrite=request.overwrite)
        return table

    @with_options(keywords.QueryOptions)
    def query(self, boxes: Any = None, **options: Unpack[keywords.QueryOptions]) -> Report:
        """Count the voxels in a range of values, and list the first `voxels` as x, y, z and value.

        With a table of `boxes`, such as a catalogue, the field `boxes` has each one's totals.
        """
        request = self._request("query", options)
        table = None if boxes is None else boxes_in(boxes)
        if table is not None:
            request.boxes.extend(np.transpose([*table.columns.values()]).ravel().tolist())
        report = report_of(self._session.call(request))
        totals = {name: report.pop(name + "s") for name in ("count", "sum", "peak")}
        if table is None:
            return report | {name: values[0] for name, values in totals.items()}
        table.add_columns(list(totals.values()), names=list(totals))
        table["sum"].unit = table["peak"].unit = self.unit
        del report["voxels"]
        return report | {"boxes": table}

    @with_options(keywords.IsosurfaceOptions)
    def isosurface(
        self, mesh: bool = False, **options: Unpack[keywords.IsosurfaceOptions]
    ) -> Report:
        """Measure the surface at a level. With `mesh`, `points` and `faces` hold its triangles."""
        request = self._request("isosurface", options)
        if not mesh:
            return report_of(self._session.call(request))
        if request.work == request.ESTIMATE:
            raise UsageError("an estimate makes no mesh, so give only one of them")
        request.work, collector = request.SEND_MESH, MeshCollector()
        return report_of(self._session.call(request, on_part=collector.take)) | collector.arrays()

    @with_options(keywords.TraceOptions)
    def trace(
        self,
        vy: Any,
        vz: Any,
        seeds: Any,
        paths: bool = False,
        **options: Unpack[keywords.TraceOptions],
    ) -> Report:
        """Follow a flow from seeds. This cube is its velocity along x, in voxels per unit of time.

        `vy` and `vz` are cubes or paths. `seeds` has rows of x, y and z, or is a table. With
        `paths`, each of the `lines` has a `path`, whose rows are t, x, y and z.

        Examples
        --------
        >>> cube.trace(cube, cube, [(20, 20, 16)], duration=100)["lines"][0]["end"]
        """
        if any(isinstance(other, Requests) and other.shape != self.shape for other in (vy, vz)):
            raise UsageError("the three velocities must have one shape")
        request = self._request("trace", options)
        request.along_y.MergeFrom(self._reference_to(vy, is_placed=True))
        request.along_z.MergeFrom(self._reference_to(vz, is_placed=True))
        request.seeds.extend(seeds_in(seeds).ravel().tolist())
        request.send_points, collector = paths, LineCollector()
        answer = self._session.call(request, on_part=collector.take)
        report = report_of(answer)
        if paths:
            for line, path in zip(
                report["lines"], collector.paths(answer.reply.points), strict=True
            ):
                line["path"] = path
        return report

    @with_options(keywords.ExportOptions)
    def export(
        self, output: PathName | None = None, **options: Unpack[keywords.ExportOptions]
    ) -> Report:
        """Write the cube or a region of it, to `output` on this machine or else `on_service`."""
        request = self._request("export", options)
        if (output is None) == (not request.service_path):
            raise UsageError("give either output or on_service, to name the file to write")
        if output is None:
            return report_of(self._session.call(request))
        require_fits(output, None)
        with output_file(output, request.overwrite) as file:
            answer = self._session.call(request, on_part=ImageWriter(file).take)
        return report_of(answer) | {"output": os.fspath(output)}

    @with_options(keywords.RenderOptions)
    def render(
        self, orbit: int | None = None, **options: Unpack[keywords.RenderOptions]
    ) -> NDArray[np.uint8]:
        """Return a volume rendering as RGB, top row first. `orbit` stacks that many, around y.

        Examples
        --------
        >>> picture = cube.render(azimuth=30, elevation=20, size=(400, 300))
        """
        request = self._request("render", options)
        if request.display.transfer_function and request.mode != request.TRANSFER_FUNCTION:
            raise UsageError("tf does not go with mode='mip'")
        first, frames = request.camera.azimuth_deg, []
        for turn in np.linspace(0, 360, orbit or 1, endpoint=False):
            request.camera.azimuth_deg = first + turn
            frame = self._session.call(request).reply
            request.display.CopyFrom(frame.display)
            if frame.HasField("rough_fraction"):
                warn(f"this is a rough picture from {frame.rough_fraction:.0%} of the channels")
            frames.append(np.frombuffer(frame.pixels, np.uint8).reshape(frame.camera.height, -1, 3))
        pictures = np.stack([pixels[::-1] for pixels in frames])
        return pictures if orbit else pictures[0]

    def plot(self, output: PathName, **options: Any) -> Report:
        """Draw an image or channel maps, as ``teravox plot`` does. This needs a build with Qt.

        Examples
        --------
        >>> cube.plot("channels.pdf", channels=slice(8, 24, 2))
        """
        return self.run("plot", output=output, **options)

    def close(self) -> Report:
        """Free a file's or a named cube's memory. A file loads again if it is needed."""
        request = messages.CloseRequest(path=self._grid.stored.hold.path)
        return report_of(self._session.call(request))

    def _report(self, command: str, options: Mapping[str, Any]) -> Report:
        return report_of(self._session.call(self._request(command, options)))

    def _images(self, request: Any) -> tuple[list[Image], Report]:
        collector = ImageCollector()
        answer = self._session.call(request, on_part=collector.take)
        return collector.images, report_of(answer)

    def _map(self, command: str, options: Mapping[str, Any]) -> Map:
        images, report = self._images(self._request(command, options))
        image = Map.from_image(images[0])
        image.report = report
        return image

    def _with_maps(self, command: str, options: Mapping[str, Any], first_name: str) -> Report:
        images, report = self._images(self._request(command, options))
        maps = [Map.from_image(image) for image in images if image.values.ndim > 0]
        return report | {"maps": {one.header.get("EXTNAME", first_name): one for one in maps}}
