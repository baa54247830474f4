"""Each command's keywords. scripts/python_keywords.py writes this file."""

from typing import Annotated, Any, TypedDict

# fmt: off


class CubeOptions(TypedDict, total=False):
    box: Annotated[Any, "Work on this part. Ends are left out, bounds may be, and lo~hi "
                        "takes world units"]
    rest_freq: Annotated[Any, "Overrides the header's rest frequency. It may have a unit, "
                              "or be a wavelength"]
    native_velocity: Annotated[Any, "Overrides the convention of the header's velocities"]
    beam: Annotated[Any, "Overrides the header's beam, as in 30arcsec,20arcsec,45deg"]
    unit: Annotated[Any, "Overrides the unit of the values"]
    spectral_unit: Annotated[Any, "Overrides the unit of the header's third axis"]
    sky_frame: Annotated[Any, "The frame of the positions that you type (default: the "
                              "cube's)"]
    no_cache: Annotated[Any, "Compute from the voxels again, ignoring remembered results"]


class MaskedCubeOptions(CubeOptions, total=False):
    mask: Annotated[Any, "Only voxels where this cube or image is not 0"]
    mask_by: Annotated[Any, "Line the mask up by its coordinates (default), or by position"
                            " in the array"]
    source: Annotated[Any, "Only voxels where the mask equals ID"]


class OpenOptions(CubeOptions, total=False):
    hdu: Annotated[Any, "Or an HDF5 dataset's path. Default: the first image with 3 or "
                        "more axes, else the first image"]
    stokes: Annotated[Any, "Default: the first plane"]
    time: Annotated[Any, "The step of a series, from 0 (default)"]


class CalcOptions(CubeOptions, total=False):
    out_unit: Annotated[Any, "The unit of the result (default: the first input's)"]
    on_demand: Annotated[Any, "Keep no voxels, and work each out from the inputs whenever "
                              "it is read"]
    as_: Annotated[Any, "Keep the result in the service, as @NAME"]
    overwrite: Annotated[Any, "Replace a cube or a file of that name"]


class ContsubOptions(CubeOptions, total=False):
    order: Annotated[Any, "Of the polynomial, from 0 to 5 (default 1)"]
    exclude: Annotated[Any, "The channels to leave out of the fit, as in --box (default: "
                            "each spectrum's own lines)"]
    as_: Annotated[Any, "Keep the result in the service, as @NAME"]
    overwrite: Annotated[Any, "Replace a cube or a file of that name"]


class ConvertOptions(CubeOptions, total=False):
    to: Annotated[Any, "The new unit"]
    as_: Annotated[Any, "Keep the result in the service, as @NAME"]
    overwrite: Annotated[Any, "Replace a cube or a file of that name"]


class ExportOptions(MaskedCubeOptions, total=False):
    on_service: Annotated[Any, "In place of -o, have the clients write this file in "
                               "parallel, under the service's --output-root"]
    region: Annotated[Any, "Only voxels inside this DS9 or CRTF region, as in 'icrs; "
                           "circle(187.5,-0.5,0.01)'"]
    overwrite: Annotated[Any, "Replace a cube or a file of that name"]


class FindOptions(MaskedCubeOptions, total=False):
    auto: Annotated[Any, "The recommended search. It chooses its own defaults for the "
                         "options below"]
    threshold: Annotated[Any, "Detect beyond this many times the noise (default 5)"]
    fwhms: Annotated[Any, "The Gaussians on the sky, in pixels or as angles (default "
                          "0,3,6)"]
    boxcars: Annotated[Any, "The odd widths along z, in channels or spectral units "
                            "(default 0,3,7,15)"]
    replace: Annotated[Any, "The size that bright voxels take before they are smoothed "
                            "further (default 2)"]
    merge: Annotated[Any, "Link voxels up to this far apart (default 1,1,1)"]
    min_size: Annotated[Any, "Drop detections under this many voxels along any axis "
                             "(default 5,5,5)"]
    reliability: Annotated[Any, "Keep the sources that are at least this reliable, from 0 "
                                "to 1 (default 0)"]
    dilate: Annotated[Any, "Grow each mask until a layer adds no significant flux"]
    exclude: Annotated[Any, "Ignore these channels, given as in --box"]
    cell: Annotated[Any, "Measure the local noise over this many voxels (default 30,30,30)"]
    estimator: Annotated[Any, "Median and 1.4826 x MAD (default), or mean and standard "
                              "deviation"]
    as_: Annotated[Any, "Keep the mask of the sources in the service, as @NAME"]
    overwrite: Annotated[Any, "Replace a cube or a file of that name"]


class FitOptions(MaskedCubeOptions, total=False):
    components: Annotated[Any, "The Gaussians in each spectrum (default 1)"]
    min_snr: Annotated[Any, "Fit only spectra whose peak reaches T times the noise "
                            "(default 5)"]
    sigma: Annotated[Any, "The noise, in the cube's unit (default: measured for each "
                          "channel)"]
    axis_unit: Annotated[Any, "The unit of centres and widths (default: km/s for a "
                              "velocity, else the SI unit)"]
    spectral: Annotated[Any, "Frequency, radio or optical velocity, or vacuum wavelength "
                             "(default: as for moment)"]


class HistogramOptions(MaskedCubeOptions, total=False):
    bins: Annotated[Any, "Default 1024"]
    range: Annotated[Any, "The last bin includes HI (default: minimum to maximum)"]
    region: Annotated[Any, "Only voxels inside this DS9 or CRTF region, as in 'icrs; "
                           "circle(187.5,-0.5,0.01)'"]


class InfoOptions(CubeOptions, total=False):
    at: Annotated[Any, "Also give the world coordinates of this voxel"]
    world: Annotated[Any, "Also give the voxel here. Bare numbers are degrees and SI"]


class IsosurfaceOptions(CubeOptions, total=False):
    level: Annotated[Any, "The surface encloses the voxels above this value"]
    estimate: Annotated[Any, "Only predict the triangles"]
    max_triangles: Annotated[Any, "Refuse to write a larger mesh (default 20000000)"]


class MakeNoiseOptions(TypedDict, total=False):
    shape: Annotated[Any, "Default 256,256,256"]
    as_: Annotated[Any, "Keep the cube in the service, as @NAME (default: noise)"]
    overwrite: Annotated[Any, "Replace a cube or a file of that name"]


class MaskOptions(CubeOptions, total=False):
    high: Annotated[Any, "Each label holds a voxel at or above this many times the noise "
                         "(default 4)"]
    low: Annotated[Any, "It extends over the voxels at or above this many (default 2)"]
    sigma: Annotated[Any, "The noise, in the cube's unit (default: measured for each "
                          "channel)"]
    as_: Annotated[Any, "Keep the result in the service, as @NAME"]
    overwrite: Annotated[Any, "Replace a cube or a file of that name"]


class MedianOptions(MaskedCubeOptions, total=False):
    method: Annotated[Any, "Both are exact. select (default) takes about one pass"]
    mad: Annotated[Any, "Also the median absolute deviation"]
    percentiles: Annotated[Any, "Also these, from 0 to 100"]
    region: Annotated[Any, "Only voxels inside this DS9 or CRTF region, as in 'icrs; "
                           "circle(187.5,-0.5,0.01)'"]


class MomentOptions(MaskedCubeOptions, total=False):
    order: Annotated[Any, "The integral (default), the weighted mean, the dispersion, the "
                          "greatest value, or the spectral value at which that lies"]
    above: Annotated[Any, "Only voxels greater than V"]
    sigma_clip: Annotated[Any, "Only voxels of at least T times the local noise"]
    cell: Annotated[Any, "Measure the local noise over this many voxels (default 30,30,30)"]
    estimator: Annotated[Any, "Median and 1.4826 x MAD (default), or mean and standard "
                              "deviation"]
    axis_unit: Annotated[Any, "The unit of the axis in the map (default: km/s for a "
                              "velocity, else the SI unit)"]
    spectral: Annotated[Any, "Frequency, radio or optical velocity, or vacuum wavelength "
                             "(default: vrad for a frequency with a rest frequency, else "
                             "the cube's own)"]
    errors: Annotated[Any, "Add the map's errors, as the extension ERROR"]
    sigma: Annotated[Any, "The noise of every voxel (default: measured for each channel)"]
    variance: Annotated[Any, "Take each voxel's variance from this HDU of the cube's file"]
    region: Annotated[Any, "Only voxels inside this DS9 or CRTF region, as in 'icrs; "
                           "circle(187.5,-0.5,0.01)'"]


class NoiseOptions(CubeOptions, total=False):
    cell: Annotated[Any, "Measure the local noise over this many voxels (default 30,30,30)"]
    estimator: Annotated[Any, "Median and 1.4826 x MAD (default), or mean and standard "
                              "deviation"]


class PvOptions(MaskedCubeOptions, total=False):
    from_: Annotated[Any, "The start of the path on the sky"]
    to: Annotated[Any, "Its end"]
    center: Annotated[Any, "Or the middle of the path, where the offset is 0"]
    angle: Annotated[Any, "Its position angle, from north through east. Offsets rise "
                          "toward it"]
    length: Annotated[Any, "Its whole length, in pixels or as an angle"]
    region: Annotated[Any, "Or the line or polyline of this DS9 or CRTF region"]
    samples: Annotated[Any, "Along the path, both ends included (default: at most one "
                            "pixel apart)"]
    width: Annotated[Any, "Average across this width (default: one pixel)"]
    spectral: Annotated[Any, "Frequency, radio or optical velocity, or vacuum wavelength "
                             "(default: the cube's own)"]


class QueryOptions(CubeOptions, total=False):
    min: Annotated[Any, "The least value that counts"]
    max: Annotated[Any, "The greatest"]
    limit: Annotated[Any, "List the first N voxels (default 1000). All are counted"]


class RegridOptions(CubeOptions, total=False):
    bin: Annotated[Any, "Average blocks of this many voxels"]
    keep_remainder: Annotated[Any, "Make a last bin of what is left at the end of an axis"]
    stride: Annotated[Any, "Copy voxels that lie this far apart. A negative stride runs "
                           "backward"]
    channel_width: Annotated[Any, "Make even channels of this width, such as 10km/s"]
    channels: Annotated[Any, "Interpolate each spectrum at these places, such as "
                             "900km/s,910km/s"]
    spectral: Annotated[Any, "Frequency, radio or optical velocity, or vacuum wavelength "
                             "(default: by the unit of --channel-width or --channels)"]
    like: Annotated[Any, "Take the grid of this cube"]
    axes: Annotated[Any, "Which of its axes to take (default all)"]
    method: Annotated[Any, "Interpolate or average (default), take the nearest voxel, or "
                           "only interpolate"]
    as_: Annotated[Any, "Keep the result in the service, as @NAME"]
    overwrite: Annotated[Any, "Replace a cube or a file of that name"]


class RenderOptions(MaskedCubeOptions, total=False):
    range: Annotated[Any, "The values at the ends of the colour map (default: from the "
                          "noise)"]
    stretch: Annotated[Any, "Default: from the noise, or linear with --range"]
    colormap: Annotated[Any, "Default: inferno"]
    tf: Annotated[Any, "A transfer function, as JSON (default: from the noise)"]
    mode: Annotated[Any, "Maximum intensity (default), or emission and absorption"]
    quality: Annotated[Any, "A fast picture looks like the exact one, and may come from a "
                            "reduced copy"]
    preview: Annotated[Any, "Every K-th row and channel only: quick, but dimmer, and it "
                            "may miss a compact source"]
    compositor: Annotated[Any, "How the clients' sub-frames merge. The picture is the same"]
    sigma_clip: Annotated[Any, "Show (value - centre) / sigma of the local noise, and "
                               "nothing below T"]
    cell: Annotated[Any, "Measure the local noise over this many voxels (default 30,30,30)"]
    estimator: Annotated[Any, "Median and 1.4826 x MAD (default), or mean and standard "
                              "deviation"]
    azimuth: Annotated[Any, "Turn about y (default 0: x right, y up, channel 0 nearest)"]
    elevation: Annotated[Any, "Look from above (default 0)"]
    center: Annotated[Any, "The point looked at (default: the middle)"]
    size: Annotated[Any, "In pixels (default 1000x1000)"]
    scale: Annotated[Any, "Pixels per voxel (default: the diagonal fills the shorter side)"]
    z_scale: Annotated[Any, "Stretch z (default: to the length of the longer sky axis)"]


class SliceOptions(MaskedCubeOptions, total=False):
    axis: Annotated[Any, "The axis that is held fixed (default z, for a channel map)"]
    index: Annotated[Any, "The plane, or the world coordinate nearest to it"]


class SmoothOptions(CubeOptions, total=False):
    fwhm_xy: Annotated[Any, "The FWHM of a Gaussian on the sky. An angle works too"]
    width_z: Annotated[Any, "The odd width of a boxcar along z. A spectral width takes the"
                            " nearest"]
    hanning: Annotated[Any, "Weights of 1/4, 1/2 and 1/4 along z"]
    weights_z: Annotated[Any, "Convolve along z with this odd number of weights, divided "
                              "by their sum"]
    to_beam: Annotated[Any, "Give every channel this beam, or the smallest that encloses "
                            "them all"]
    pad_zeros: Annotated[Any, "Count voxels beyond the box as 0 (default: leave them out)"]
    as_: Annotated[Any, "Keep the result in the service, as @NAME"]
    overwrite: Annotated[Any, "Replace a cube or a file of that name"]


class SpectrumOptions(MaskedCubeOptions, total=False):
    at: Annotated[Any, "The spectrum of the nearest pixel"]
    circle: Annotated[Any, "The mean, sum and flux of the voxels whose centres lie within "
                           "R"]
    from_: Annotated[Any, "Trilinear samples along a line from here"]
    to: Annotated[Any, "to here, both ends included"]
    samples: Annotated[Any, "Along that line (default: at most one voxel apart)"]
    pick: Annotated[Any, "Samples along the line of sight of this pixel of a rendering, "
                         "near to far"]
    azimuth: Annotated[Any, "Turn about y (default 0: x right, y up, channel 0 nearest)"]
    elevation: Annotated[Any, "Look from above (default 0)"]
    center: Annotated[Any, "The point looked at (default: the middle)"]
    size: Annotated[Any, "In pixels (default 1000x1000)"]
    scale: Annotated[Any, "Pixels per voxel (default: the diagonal fills the shorter side)"]
    z_scale: Annotated[Any, "Stretch z (default: to the length of the longer sky axis)"]
    spectral: Annotated[Any, "Frequency, radio or optical velocity, or vacuum wavelength "
                             "(default: the cube's own)"]
    errors: Annotated[Any, "Add the errors of the values and the fluxes"]
    sigma: Annotated[Any, "The noise of every voxel (default: measured for each channel)"]
    variance: Annotated[Any, "Take each voxel's variance from this HDU of the cube's file"]
    region: Annotated[Any, "Only voxels inside this DS9 or CRTF region, as in 'icrs; "
                           "circle(187.5,-0.5,0.01)'"]


class StatsOptions(MaskedCubeOptions, total=False):
    per_channel: Annotated[Any, "Also for each channel"]
    per_time: Annotated[Any, "Also for each step of a series"]
    region: Annotated[Any, "Only voxels inside this DS9 or CRTF region, as in 'icrs; "
                           "circle(187.5,-0.5,0.01)'"]


class TraceOptions(CubeOptions, total=False):
    duration: Annotated[Any, "How long each line runs. A negative time goes backward"]
    dt: Annotated[Any, "A fixed step (default: each step moves less than a voxel)"]
    pathlines: Annotated[Any, "Follow three series as they change, from --time on. Time is"
                              " then in seconds"]
    max_points: Annotated[Any, "Refuse to write more (default 50000000)"]
    hdu_y: Annotated[Any, "The HDU or dataset of VY (default: that of --hdu)"]
    hdu_z: Annotated[Any, "The HDU or dataset of VZ (default: that of --hdu)"]


class XmatchOptions(TypedDict, total=False):
    radius: Annotated[Any, "Such as 5arcsec"]
    best: Annotated[Any, "Only the nearest match of each row of A"]
    unmatched: Annotated[Any, "Also write the rows of A that have no match"]
    velocity_tolerance: Annotated[Any, "Such as 300km/s, in A's convention. It applies "
                                       "where both rows have a velocity"]
    position_a: Annotated[Any, "The columns of the position"]
    frame_a: Annotated[Any, "Their frame"]
    ra_unit_a: Annotated[Any, "Default: degrees, and hours if sexagesimal"]
    velocity_a: Annotated[Any, "The column of the velocity"]
    velocity_unit_a: Annotated[Any, "Its unit"]
    convention_a: Annotated[Any, "Its convention"]
    columns_a: Annotated[Any, "For -o (default: id, name, position and velocity)"]
    position_b: Annotated[Any, "The columns of the position"]
    frame_b: Annotated[Any, "Their frame"]
    ra_unit_b: Annotated[Any, "Default: degrees, and hours if sexagesimal"]
    velocity_b: Annotated[Any, "The column of the velocity"]
    velocity_unit_b: Annotated[Any, "Its unit"]
    convention_b: Annotated[Any, "Its convention"]
    columns_b: Annotated[Any, "For -o (default: id, name, position and velocity)"]
