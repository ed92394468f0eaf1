"""Showing a list of fields."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from nicegui import ui

from neuralsim.workbench.fields import Field

BOX = "dense outlined stack-label bg-color=white"


class Form:
    """Keeps its controls while their shapes stay the same, so that typing is not disturbed.

    `act(function, *arguments)` carries out what a control asks for.
    """

    def __init__(self, act: Callable[..., Awaitable[object]]) -> None:
        self._act = act
        self._box = ui.element().classes("form")
        self._fields: Sequence[Field] = ()
        self._rows: list[tuple[ui.element, Callable[[Any], object]]] = []
        self._is_showing = False

    def show(self, fields: Sequence[Field], restore: bool = False) -> None:
        """With `restore`, what the user typed gives way to the fields' values."""
        earlier, self._fields, kept = self._fields, fields, 0
        self._is_showing = True  # NiceGUI reports these changes just as it does the user's.
        for old, new in zip(earlier, fields, strict=False):
            if old.shape != new.shape:
                break
            if restore or old.value != new.value:
                self._rows[kept][1](new.value)
            kept += 1
        while len(self._rows) > kept:
            self._rows.pop()[0].delete()
        for place in range(kept, len(fields)):
            with self._box, ui.element().classes("half" if fields[place].half else "") as row:
                self._rows.append((row, self._add(fields[place], place)))
        self._is_showing = False

    def _add(self, field: Field, place: int) -> Callable[[Any], object]:
        """Make the control, and return what sets its value."""

        def send(*value: Any) -> Awaitable[object] | None:
            return None if self._is_showing else self._act(self._fields[place].apply, *value)

        match field.kind:
            case "heading":
                ui.label(field.label).classes("heading")
            case "note" | "problem":
                return ui.label(field.value).classes(field.kind).set_text
            case "toggle":
                ui.label(field.label).classes("note")
                toggle = ui.toggle(list(field.options), value=field.value)
                toggle.props("spread no-caps dense unelevated").classes("pens")
                toggle.on_value_change(lambda event: send(event.value))
                return toggle.set_value
            case "button":
                control = ui.button(field.label, icon=field.icon or None, on_click=lambda: send())
                control.props("outline no-caps dense")
            case "flag":
                flag = ui.checkbox(field.label, value=field.value).props("dense")
                flag.on_value_change(lambda event: send(event.value))
                return flag.set_value
            case "choice":
                options = list(field.options)
                select = ui.select(options, label=field.label, value=field.value)
                select.props(f"{BOX} options-dense transition-duration=0")
                select.on_value_change(lambda event: send(event.value))
                return select.set_value
            case "signal":
                return _signal(field, send)
            case _:
                return _entry(field, send).set_value
        return lambda _: None


def _entry(field: Field, send: Callable[[str], object]) -> ui.input:
    """Text that counts once it is finished, by Enter or by leaving it."""
    entry = (ui.textarea if field.kind == "lines" else ui.input)(field.label, value=field.value)
    entry.props(f"{BOX} spellcheck=false autocomplete=off rows=7")
    return entry.on("change", lambda _: send(entry.value))


def _signal(field: Field, send: Callable[[str], object]) -> Callable[[Any], object]:
    """A switch between 0 and 1, beside an entry for any other number."""
    with ui.element().classes("signal"):
        switch = ui.switch(value=field.value != "0").props("dense size=lg")
        switch.props["aria-label"] = field.label
        entry = _entry(field, send)
    switch.on_value_change(lambda event: send("1" if event.value else "0"))

    def show(value: str) -> None:
        switch.set_value(value != "0")
        entry.set_value(value)

    return show
