"""Labels in C, and the choice of one from the outputs, as `classify` makes it."""

from neuralsim.errors import FormatError
from neuralsim.formats import kinds
from neuralsim.formats.c import syntax
from neuralsim.formats.description import Description
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.rce.network import RCENetwork
from neuralsim.networks.readout import midpoint, numbered_classes

_DECLARATIONS = """\
#define ^_CLASSES {count}
#define ^_UNKNOWN (-1)   /* {unknown} */
#define ^_AMBIGUOUS (-2) /* prototypes of several classes fired (RCE networks only) */
/* The class that the outputs stand for, from 0, or one of the two answers above. */
int @_class(const @_real outputs[^_OUTPUTS]);
/* The label of that answer, as UTF-8 text. */
const char *@_label(int answer);"""

_LARGEST = """\
int best = 0;
    for (int i = 0; i < ^_OUTPUTS; i++) {
        if (isnan(outputs[i])) return ^_UNKNOWN;
        if (outputs[i] > outputs[best]) best = i;
    }
    return best;"""

_LONE = "return isnan(outputs[0]) ? ^_UNKNOWN : (double)outputs[0] > {middle};"

_FIRING = """\
int answer = ^_UNKNOWN;
    for (int i = 0; i < ^_OUTPUTS; i++)
        if (outputs[i] > 0) answer = answer == ^_UNKNOWN ? i : ^_AMBIGUOUS;
    return answer;"""

_FUNCTIONS = """\
int @_class(const @_real outputs[^_OUTPUTS])
{{
    {rule}
}}

const char *@_label(int answer)
{{
    if (answer >= 0 && answer < ^_CLASSES) return @_labels[answer];
    return answer == ^_AMBIGUOUS ? "AMBIGUOUS" : "UNKNOWN";
}}"""


def has_classes(description: Description) -> bool:
    if description.kind.classify not in (NeuralNetwork.classify, RCENetwork.classify):
        return False  # A subclass has a rule of its own, which C would not follow.
    return bool(description.labels or _numbered(description))


def _numbered(description: Description) -> tuple[int, ...]:
    places = description.places("output")
    return numbered_classes([description.neurons[place].activation for place in places])


def declarations(description: Description, style: syntax.Style) -> str:
    unknown = (
        "no prototype fired" if kinds.is_rce(description.kind) else "an output is not a number"
    )
    return style.fill(_DECLARATIONS, count=len(_labels(description)), unknown=unknown)


def definitions(description: Description, style: syntax.Style) -> list[str]:
    outputs = description.places("output")
    if kinds.is_rce(description.kind):
        rule = style.expand(_FIRING)
    elif len(outputs) == 1:
        middle = midpoint(description.neurons[outputs[0]].activation)
        rule = style.fill(_LONE, middle=syntax.number(middle))
    else:
        rule = style.expand(_LARGEST)
    labels = style.strings("static const char *const @_labels", _labels(description))
    return [labels, style.fill(_FUNCTIONS, rule=rule)]


def _labels(description: Description) -> list[str]:
    outputs = len(description.places("output"))
    if kinds.is_rce(description.kind):  # It may have labels that have no output yet.
        count = max(outputs, len(description.labels or ()))
    else:
        count = max(outputs, 2)
    is_rce = kinds.is_rce(description.kind)
    labels = description.labels or (range(count) if is_rce else _numbered(description))
    if len(labels) != count:
        raise FormatError(f"its outputs stand for {count} classes, but it has {len(labels)} labels")
    return [str(label) for label in labels]
