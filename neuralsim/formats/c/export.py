"""A network as one self-contained C99 file. docs/c.md describes what the file offers."""

import re

from neuralsim import checks
from neuralsim.errors import FormatError, LimitError, SettingError
from neuralsim.formats import fields
from neuralsim.formats.c import readout, scaling, syntax
from neuralsim.formats.c.wiring import CWiring
from neuralsim.formats.description import Description, describe
from neuralsim.networks.network import NeuralNetwork
from neuralsim.neurons import topology
from neuralsim.transformers.columns import Column
from neuralsim.transformers.table import TableTransformer

#: The signals are on the stack, and this many doubles take half of the usual 8 MB.
MOST_SIGNALS = 500_000

_OPENING = """\
/* A neural network, exported by neuralsim. C99; link with -lm. It uses no heap and no global
   state, and {stack:,} bytes of stack for its signals. Do not compile it with -ffast-math.

   Include this file in one source file, or compile it on its own. Other source files get the
   declarations by defining ^_DECLARATIONS_ONLY before they include it.{note} */

#ifndef ^_DECLARED
#define ^_DECLARED
#ifdef __cplusplus
extern "C" {{
#endif

#define ^_INPUTS {inputs}
#define ^_OUTPUTS {outputs}
typedef {real} @_real;
extern const char *const @_input_names[];
extern const char *const @_output_names[];"""

_NOTE = """

   THE INPUTS ARE NOT RAW ITEMS. In Python this network has the transformer {name},
   which this file does not hold. The inputs here are the numbers that
   net.transformer.transform(item) gives, in that order; the caller must compute them."""

_MIDDLE = """\
#ifdef __cplusplus
}}
#endif
#endif

#if !defined(^_DECLARATIONS_ONLY) && !defined(^_DEFINED)
#define ^_DEFINED

#include <math.h>
#include <stdint.h>
#include <string.h>"""

_FORWARD_DECLARATION = """\
/* The outputs for one sample. */
void @_forward(const @_real inputs[], @_real outputs[^_OUTPUTS]);"""

_FORWARD = """\
void @_forward(const @_real inputs[], @_real outputs[^_OUTPUTS])
{{
    @_real signals[{signals}];
    @_frame(signals, inputs, outputs);
}}"""

_STATE_DECLARATIONS = """\
/* What the delayed connections carry from one frame to the next. The caller owns it. */
typedef struct {{
    @_real previous[{remembered}];
}} @_state;
/* Puts the state at rest, as it must be before each sequence. */
void @_reset(@_state *state);
/* The outputs for the next frame of a sequence. */
void @_propagate(@_state *state, const @_real inputs[], @_real outputs[^_OUTPUTS]);"""

_STATE = """\
void @_reset(@_state *state)
{{
    for (long i = 0; i < {remembered}; i++) state->previous[i] = 0;
}}

void @_propagate(@_state *state, const @_real inputs[], @_real outputs[^_OUTPUTS])
{{
    @_real signals[{signals}];
    for (long i = 0; i < {remembered}; i++) signals[{neurons} + i] = state->previous[i];
    @_frame(signals, inputs, outputs);
    for (long i = 0; i < {remembered}; i++) state->previous[i] = signals[@_remembered[i]];
}}"""


def to_c(net: NeuralNetwork, prefix: str = "net") -> str:
    """The text of a C99 file that computes the network's frames. Its names start with `prefix`.

    Activations are translated from their Python source; one that cannot be is refused by name.
    """
    checks.instance("the network", net, NeuralNetwork)
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", checks.instance("prefix", prefix, str)):
        raise SettingError(
            f"prefix must be an ASCII letter and then letters, digits or _, not {prefix!r}"
        )
    _require_room(len(net.neurons))
    if len(topology.connections_on_unmarked_cycles(net._wiring)):
        raise topology.unmarked_cycle_error(net._wiring)
    with fields.about("cannot export to C"):
        _require_exportable(net)
        return (
            "\n\n".join(_parts(describe(net), syntax.Style(prefix, net.dtype == "float32"))) + "\n"
        )


def _require_exportable(net: NeuralNetwork) -> None:
    if not net.outputs:
        raise FormatError("the network has no outputs; add one with output=True, or train it")
    if net._wiring.clamps:
        raise FormatError("neurons are clamped; export it outside the `with net.clamped` block")
    net._wiring.numbers("the parameters", net.parameters())


def _require_room(signals: int) -> None:
    if signals > MOST_SIGNALS:
        raise LimitError(
            f"the limit is {MOST_SIGNALS:,} neurons, as C keeps the signals on the stack; "
            "one that feeds a delayed connection counts twice"
        )


def _parts(description: Description, style: syntax.Style) -> list[str]:
    wiring, columns = CWiring(description, style), _columns(description)
    _require_room(wiring.signal_count)
    sizes = {
        "signals": wiring.signal_count,
        "neurons": len(description.neurons),
        "remembered": len(wiring.remembered),
    }
    is_recurrent = len(wiring.remembered) > 0
    declarations = [
        style.fill(_STATE_DECLARATIONS if is_recurrent else _FORWARD_DECLARATION, **sizes)
    ]
    definitions = []
    for role in ("input", "output"):
        names = (description.neurons[place].name for place in description.places(role))
        definitions.append(style.strings(f"const char *const @_{role}_names", names))
    definitions += wiring.parts()
    if is_recurrent:
        remembered = map(str, wiring.remembered)
        definitions.append(style.array("static const @_index @_remembered", remembered, 16))
    definitions.append(style.fill(_STATE if is_recurrent else _FORWARD, **sizes))
    if readout.has_classes(description):
        declarations.append(readout.declarations(description, style))
        definitions += readout.definitions(description, style)
    if columns:
        declarations.append(scaling.declarations(columns, style))
        definitions += scaling.definitions(columns, style)
    opening = _opening(description, wiring.signal_count, style)
    return [opening, *declarations, style.fill(_MIDDLE), *definitions, "#endif"]


def _opening(description: Description, signals: int, style: syntax.Style) -> str:
    kind = type(description.transformer)
    is_left_out = description.transformer is not None and kind is not TableTransformer
    return style.fill(
        _OPENING,
        stack=signals * (4 if style.is_single else 8),
        note=_NOTE.format(name=syntax.string(kind.__name__)) if is_left_out else "",
        inputs=len(description.places("input")),
        outputs=len(description.places("output")),
        real="float" if style.is_single else "double",
    )


def _columns(description: Description) -> list[Column]:
    transformer, inputs = description.transformer, len(description.places("input"))
    if type(transformer) is not TableTransformer:
        return []
    if transformer.size != inputs:
        raise FormatError(
            f"its transformer gives {transformer.size} values, "
            f"but it has {checks.counted(inputs, 'input')}"
        )
    return transformer.columns
