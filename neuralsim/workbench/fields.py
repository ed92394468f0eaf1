"""Controls as plain data, so that a bench can describe them without NiceGUI."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from neuralsim.errors import SettingError

Kind = Literal[
    "text",
    "number",
    "signal",
    "lines",
    "choice",
    "toggle",
    "flag",
    "button",
    "note",
    "problem",
    "heading",
]


@dataclass(frozen=True)
class Field:
    kind: Kind
    label: str
    value: Any = None
    #: Takes what was typed or chosen. A button's takes nothing.
    apply: Callable[..., object] | None = None
    options: tuple[str, ...] = ()
    icon: str | None = None
    #: Whether it shares its line with the next one.
    half: bool = False

    @property
    def shape(self) -> tuple[object, ...]:
        return self.kind, self.label, self.options, self.icon, self.half


def heading(label: str) -> Field:
    return Field("heading", label)


def note(text: str) -> Field:
    return Field("note", "", text)


def button(label: str, icon: str, apply: Callable[[], object], half: bool = False) -> Field:
    return Field("button", label, apply=apply, icon=icon, half=half)


def choice(
    label: str,
    value: str | None,
    options: Sequence[str],
    apply: Callable[[str], object],
    half: bool = False,
) -> Field:
    return Field("choice", label, value, apply, tuple(options), half=half)


def number(
    label: str,
    value: float,
    apply: Callable[[float], object],
    kind: Kind = "number",
    half: bool = False,
) -> Field:
    shown = f"{value + 0.0:.6g}"
    return Field(kind, label, shown, lambda text: apply(parsed_number(label, text)), half=half)


def sentence(message: str) -> str:
    """An error's message as the page shows it. One that starts with a file's name stays so."""
    is_word = message.partition(" ")[0].isalpha()
    start = message[:1].upper() if is_word else message[:1]
    return start + message[1:] + "." * message[-1:].isalnum()


def parsed_number(label: str, text: str) -> float:
    try:
        return float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        hint = ", with a decimal point and no commas" if "," in text else ""
        raise SettingError(
            f"{label} must be a number such as 0.5{hint}, not {text!r:.40}"
        ) from None


def parsed_count(label: str, text: str, least: int, most: int) -> int:
    count = parsed_number(label, text)
    if not (count.is_integer() and least <= count <= most):
        raise SettingError(
            f"{label} must be a whole number from {least} to {most:,}, not {text.strip():.40}"
        )
    return int(count)
