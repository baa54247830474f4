"""The progress bar of a long request, in a terminal or a notebook."""

import html
import sys
import time
from typing import Any

_QUIET_S = 0.5
_REDRAW_S = 0.1
_CELLS = 30
_WAITING = "waiting for clients"

_is_wanted = True


def show_progress(wanted: bool) -> None:
    """Turn progress bars on or off. They are on at first, in a terminal or a notebook.

    Examples
    --------
    >>> teravox.show_progress(False)
    """
    global _is_wanted
    _is_wanted = wanted


class ProgressBar:
    """Appears once a request has taken half a second, and leaves nothing behind."""

    def __init__(self) -> None:
        self._next_drawing = time.monotonic() + _QUIET_S
        self._display: Any = None
        self._is_on_terminal = False
        self._has_told = False

    def show(self, activity: str, fraction: float) -> None:
        if not _is_wanted or time.monotonic() < self._next_drawing:
            return
        self._next_drawing = time.monotonic() + _REDRAW_S
        if _is_in_notebook():
            self._show_html(f'<progress value="{fraction:.3f}"></progress> {html.escape(activity)}')
        elif sys.stderr is not None and sys.stderr.isatty():
            bar = "#" * round(_CELLS * fraction)
            print(f"\r[{bar:<{_CELLS}}] {fraction:4.0%} {activity}\x1b[K", end="", file=sys.stderr)
            sys.stderr.flush()
            self._is_on_terminal = True
        elif sys.stderr is not None and activity == _WAITING and not self._has_told:
            # A log has no bar, but should show why nothing happens.
            print(f"teravox: the service is {_WAITING}", file=sys.stderr, flush=True)
            self._has_told = True

    def close(self) -> None:
        if self._display is not None:
            self._show_html("")
        if self._is_on_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def _show_html(self, text: str) -> None:
        if self._display is None:
            display = sys.modules["IPython.display"].display
            self._display = display({"text/html": text}, raw=True, display_id=True)
        else:
            self._display.update({"text/html": text}, raw=True)


def _is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")
