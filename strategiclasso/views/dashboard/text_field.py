"""A text field that hands over what was typed before any later click."""

from collections.abc import Callable
from typing import Any

import reacton.ipyvue
import solara


@solara.component
def TextField(label: str, value: str, on_value: Callable[[str], None], error: str = "") -> None:
    """Calls `on_value` at Enter, or when the field is left.

    Solara's own field reads the widget's state, which lags behind fast typing on a busy server, so
    that Play could start with the old value. The `change` event carries the text itself.
    """
    field = solara.v.TextField(label=label, v_model=value, error_messages=[error] * bool(error))

    def changed(*widget_event_text: Any) -> None:
        on_value(widget_event_text[-1] or "")

    reacton.ipyvue.use_event(field, "change", changed)
