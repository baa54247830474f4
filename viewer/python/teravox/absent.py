"""What spectral-cube has and Teravox lacks, with what to use instead."""

from collections.abc import Mapping
from typing import Any

from teravox.errors import AbsentError, UnsupportedError

_OWN_CODE = "Python cannot run on the clients, so fetch a part with filled_data[...]"
_REGIONS = "give region= to stats, spectrum, moment or export"
_OTHER_PROGRAMS = "write the cube, and open the file there"
_BAD_BEAMS = "choose channels by `beams`, and use mask_channels"

CUBE_REMEDIES = {
    name: remedy
    for remedy, names in {
        _OWN_CODE: "apply_function apply_function_parallel_spatial apply_numpy_function chunked "
        "apply_function_parallel_spectral flattened flattened_world rechunk world_spines base "
        "sigma_clip_spectrally spatial_filter spectral_filter use_dask_scheduler",
        _REGIONS: "subcube_from_crtfregion subcube_from_ds9region subcube_from_regions",
        _OTHER_PROGRAMS: "to_ds9 to_glue to_yt find_lines",
        _BAD_BEAMS: "average_beams goodbeams_mask identify_bad_beams mask_out_bad_beams "
        "unmasked_beams with_beams",
        "use smooth(fwhm_xy=...) or convolve_to": "spatial_smooth spatial_smooth_median",
        "use spectral_smooth": "spectral_smooth_median",
        "use filled(value)": "with_fill_value",
        "use pv": "to_pvextractor",
        "use plot(channels=...)": "plot_channel_maps",
        "use to(u.K)": "jtok_factors",
        "use stats": "statistics",
        "use unitless_filled_data": "unitless",
        "convolve_to and smooth keep track of the beam": "check_jybeam_smoothing",
    }.items()
    for name in names.split()
}

# These only steer how spectral-cube works, and have no bearing on a result.
_HINTS = frozenset(
    "allow_huge how iterate_rays num_cores parallel progressbar save_to_tmp_dir update_function "
    "use_dask use_memmap memmap memmap_dir verbose".split()
)


def absent_error(kind: str, name: str, remedy: str) -> AbsentError:
    return AbsentError(f"spectral-cube has {name}, but Teravox's {kind} does not; {remedy}")


def hints_among(given: Mapping[str, Any]) -> frozenset[str]:
    return _HINTS & frozenset(given)


def accept_hints(method: str, given: Mapping[str, Any], /, **usual: Any) -> None:
    """Refuse any of spectral-cube's keywords that would change a result. `usual` ones do not."""
    for name, value in given.items():
        if name not in _HINTS and (name not in usual or value != usual[name]):
            raise UnsupportedError(f"Teravox's {method} does not take {name}={value!r}", name)
