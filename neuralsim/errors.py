"""Every error is a NeuralSimError and the natural built-in too."""


class NeuralSimError(Exception):
    """The base of every error that neuralsim raises on purpose."""


class ArgumentTypeError(NeuralSimError, TypeError):
    """An argument is the wrong kind of object."""


class SettingError(NeuralSimError, ValueError):
    """A setting or attribute is given a value that it cannot have."""


class ReadOnlyError(NeuralSimError, AttributeError):
    """An assignment could have no effect."""


class WiringError(NeuralSimError, ValueError):
    """The neurons and connections do not allow what was asked."""


class CycleError(WiringError):
    """A loop has no delayed connection, so a frame has no order of evaluation."""


class UnknownNeuronError(NeuralSimError, KeyError):
    """The network has no such neuron."""

    __str__ = Exception.__str__  # KeyError would put the message in quotes.


class UnknownConnectionError(NeuralSimError, KeyError):
    """The network has no such connection."""

    __str__ = Exception.__str__


class DataError(NeuralSimError, ValueError):
    """An input or a target holds a value that cannot be used."""


class ShapeError(DataError):
    """Inputs or targets have the wrong number of rows, frames or values."""


class NotANumberError(NeuralSimError, FloatingPointError, ValueError):
    """An output became NaN."""


class TrainingError(NeuralSimError, ValueError):
    """This network cannot be trained in the way that was asked."""


class DivergenceError(TrainingError, FloatingPointError):
    """The loss or a weight stopped being finite."""


class FormatError(NeuralSimError, ValueError):
    """A file cannot be read, or a network cannot be written, in the format asked for."""


class LimitError(NeuralSimError, ValueError):
    """An input is past a documented limit."""


class MissingExtraError(NeuralSimError, ImportError):
    """A feature needs an optional dependency that is not installed."""

    def __init__(self, message: str, *, extra: str | None = None) -> None:
        hint = f'; in the neuralsim checkout, run: pip install ".[{extra}]"' if extra else ""
        super().__init__(message + hint)


class SlowActivationWarning(UserWarning):
    """An activation function is called as Python because it cannot be compiled."""
