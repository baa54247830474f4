"""Replies as dicts with the fields of the command line's ``--json``. A blank is NaN."""

from collections.abc import Callable
from typing import Any

from teravox.connection import Answer
from teravox.messages import text_of

Report = dict[str, Any]


def report_of(answer: Answer) -> Report:
    """Return a reply's fields under their public names, with those that every reply has."""
    reply, envelope = answer
    report = _fields(reply)
    for name in ("frame", "velocity_frame"):
        if frame := report.pop(name, None):
            report.update(spectral_type=frame["type"] or None, specsys=frame["specsys"] or None)
            if frame["other_type"]:
                report.update(axis_type=frame["other_type"], axis_unit=frame["unit"])
    report.update(seconds=envelope.seconds, backend=envelope.backend)
    _EDITS.get(reply.DESCRIPTOR.name, dict)(report)
    report.update(clients=envelope.clients, warnings=[*map(text_of, envelope.warnings)])
    if envelope.storage:
        report.update(storage=envelope.storage, bytes_read=envelope.bytes_read)
    return report


def _fields(message: Any) -> Report:
    fields: Report = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if hasattr(value, "extend"):
            is_plain = field.type not in (field.TYPE_MESSAGE, field.TYPE_BYTES)
            fields[field.name] = list(value if is_plain else map(_plain, value))
        elif (field.containing_oneof or field.message_type) and not message.HasField(field.name):
            fields[field.name] = None
        elif field.name not in ("sources", "fits_cards", "fits_extensions"):
            fields[field.name] = _plain(value)
    return fields


def _plain(value: Any) -> Any:
    if hasattr(value, "DESCRIPTOR"):
        return _fields(value)
    return text_of(value) if isinstance(value, bytes) else value


def _rename(report: Report, **old_names: str) -> None:
    report.update({new: report.pop(old) for new, old in old_names.items()})


def _none_if_empty(report: Report, *names: str) -> None:
    report.update({name: report[name] or None for name in names})


def _drop_if_empty(report: Report, *names: str) -> None:
    for name in names:
        if report[name] in (None, [], ""):
            del report[name]


def _in_threes(values: list[Any]) -> list[list[Any]]:
    return [values[first : first + 3] for first in range(0, len(values), 3)]


def _info(report: Report) -> None:
    _rename(report, rest_freq="rest_frequency_hz")
    _none_if_empty(report, "object", "spectral_type", "specsys", "sky_frame", "format", "times")
    report["files"] = report["files"] or None
    _drop_if_empty(report, "world", "voxel", "files", "dataset")
    if beam := report["beam"]:
        _rename(beam, major="major_arcsec", minor="minor_arcsec", pa="position_angle_deg")


def _stats(report: Report) -> None:
    report.update(report.pop("all"))
    for channel, summary in enumerate(report["channels"], report.pop("first_channel")):
        summary["channel"] = channel
    for step, time in enumerate(report.pop("times")):
        report["steps"][step].update(step=step, time=time)
    _drop_if_empty(report, "channels", "steps")


def _median(report: Report) -> None:
    if report["mad"] is not None:
        report["mad_std"] = 1.4826 * report["mad"]
    _drop_if_empty(report, "mad", "percentiles")


def _spectrum(report: Report) -> None:
    report["points"] = _in_threes(report["points"])
    lists = ("pixel", "points", "sum", "count", "errors", "flux_jy", "flux_jy_errors")
    _drop_if_empty(report, *lists, "flux_jy_kms", "flux_jy_kms_error", "flux_velocity_type")


def _smooth(report: Report) -> None:
    report["beam"] = dict(zip(("major", "minor", "pa"), report["beam"], strict=False)) or None


def _query(report: Report) -> None:
    places = _in_threes(report.pop("places"))
    report["voxels"] = [
        [*at, value] for at, value in zip(places, report.pop("values"), strict=True)
    ]


def _trace(report: Report) -> None:
    stops = [("duration", "edge", "blank", "still")[code] for code in report.pop("stopped")]
    columns = (_in_threes(report.pop("ends")), report.pop("times"), report.pop("points"), stops)
    names = ("end", "time", "points", "stopped")
    report["lines"] = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _pv(report: Report) -> None:
    degrees = report.pop("length_deg")
    report["length_arcsec"] = None if degrees is None else 3600 * degrees


def _find(report: Report) -> None:
    _none_if_empty(report, "sky_frame")
    del report["box"]
    if report["settings"]:
        _rename(report["settings"], min_size="least_size", reliability="least_reliability")


def _xmatch(report: Report) -> None:
    for letter in "ab":
        side = report.pop(letter)
        _none_if_empty(side, "velocity", "convention")
        counts = {f"{name}_{letter}": side.pop(name) for name in ("rows", "skipped", "format")}
        report.update(counts, **{f"columns_{letter}": side})


def _status(report: Report) -> None:
    _rename(report, devices="clients")
    report["memory"] = {
        "used": report.pop("memory_used"),
        "limit": report.pop("memory_limit") or None,
    }
    del report["machine"]
    for user in report["users"]:
        _rename(user, guest="is_guest")
        _none_if_empty(user, "shared_view")


_EDITS: dict[str, Callable[[Report], object]] = {
    "CrossMatchReply": _xmatch,
    "ExportReply": lambda report: _rename(report, output="service_path"),
    "FindReply": _find,
    "InfoReply": _info,
    "MedianReply": _median,
    "NoiseReply": lambda report: report.pop("client_boxes"),
    "PvReply": _pv,
    "QueryReply": _query,
    "SmoothReply": _smooth,
    "SpectrumReply": _spectrum,
    "StatsReply": _stats,
    "StatusReply": _status,
    "TraceReply": _trace,
}
