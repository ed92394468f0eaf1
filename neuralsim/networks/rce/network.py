"""The Restricted Coulomb Energy network."""

import math
from collections.abc import Iterable
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from neuralsim import checks
from neuralsim.errors import SettingError, WiringError
from neuralsim.networks.labels import plain_label
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.rce import answering, building
from neuralsim.networks.rce.explanation import RCEExplanation, explain
from neuralsim.networks.rce.redundancy import remove_redundant
from neuralsim.networks.rce.regions import Regions, plot, regions
from neuralsim.networks.rce.report import RCEReport, report
from neuralsim.neurons.bases import Basis, EuclideanDistance
from neuralsim.neurons.rce import NeuronRCE, checked_center, checked_distance
from neuralsim.neurons.tables import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _checked_rate(name: str, rate: Any) -> float:
    if not 0 < checks.number(name, rate) <= 1:
        raise SettingError(f"{name} must be above 0 and at most 1, not {rate}")
    return float(rate)


#: The attributes that an RCENetwork has beyond a NeuralNetwork's, each with its check.
SETTINGS: dict[str, Any] = {
    "rate": _checked_rate,
    "max_radius": partial(checks.positive, infinite=True),
    "min_radius": checks.positive,
    "basis": lambda _, basis: checked_distance(basis),
}


class RCENetwork(NeuralNetwork):
    """Prototypes that fire inside spheres, and an OR output for each class.

    `inputs` is their number or their names; by default the first training makes them. A new
    prototype has the `basis` and the radius `max_radius`. One that fires for the wrong class
    shrinks to `rate` times the distance, but not below `min_radius`. The other keywords are
    `NeuralNetwork`'s.

    >>> import neuralsim as ns
    >>> net = ns.RCENetwork(max_radius=3)
    >>> _ = ns.RCENetworkTrainer(net).train([[0, 0], [4, 0]], ["left", "right"])
    >>> net.classify([[0, 1], [2, 0], [9, 9]])
    ['left', AMBIGUOUS, UNKNOWN]
    """

    def __init__(
        self,
        inputs: int | Iterable[str] | None = None,
        rate: float = 1.0,
        max_radius: float = math.inf,
        min_radius: float = 1e-12,
        basis: Basis = EuclideanDistance(),
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.rate, self.max_radius, self.min_radius = rate, max_radius, min_radius
        self.basis = basis
        if inputs is not None:
            self.add_inputs(inputs)
        building.add_classes(self, ())

    def __setattr__(self, name: str, value: Any) -> None:
        if name in SETTINGS:
            value = SETTINGS[name](name, value)
            settings = {"min_radius": 0, "max_radius": math.inf, **vars(self), name: value}
            least, most = settings["min_radius"], settings["max_radius"]
            if least > most:
                raise SettingError(f"min_radius ({least}) cannot be above max_radius ({most})")
        super().__setattr__(name, value)

    @property
    def prototypes(self) -> tuple[NeuronRCE, ...]:
        """In the order they were added."""
        return tuple(neuron for neuron in self.hidden if isinstance(neuron, NeuronRCE))

    def add_prototype(
        self, center: ArrayLike, label: Any, radius: float | None = None, name: str | None = None
    ) -> NeuronRCE:
        """Add a prototype and wire it. A new label gets an output."""
        if not self.inputs:
            raise WiringError("a prototype needs inputs; call net.add_inputs first")
        prototype = NeuronRCE(name, self.max_radius if radius is None else radius, self.basis)
        values, label = checked_center(self._wiring, center), plain_label(label)
        self._wiring.require_free(prototype.name)
        building.add_classes(self, [label])
        place = building.class_labels(self).index(label)
        building.add_prototypes(self, [prototype], values[None], [place])
        return prototype

    def classify(self, samples: Any, force: bool = False) -> list[Any]:
        """For each sample a label, `UNKNOWN` if nothing fires or `AMBIGUOUS` if several classes do.

        With `force`, those two give way to the likeliest of the `probabilities`.
        """
        rows, force = answering.rows_of(self, samples), checks.flag("force", force)
        return answering.answers_of(self, answering.answer_codes(self, rows, force))

    def probabilities(self, samples: Any) -> Floats:
        """Each label's share of the votes.

        A prototype with radius r gives exp(-2.5 d² / r²) / r² at distance d. A silent class gets
        at most half the votes of the best that fires.
        """
        return answering.vote_shares(self, answering.rows_of(self, samples))

    def explain(self, sample: Any) -> RCEExplanation:
        """The answer for one sample, and the prototypes behind it."""
        return explain(self, sample)

    def report(self, samples: Any, labels: Any, force: bool = False) -> RCEReport:
        """The share answered, the accuracy of those answers, and the confusion table."""
        return report(self, samples, labels, checks.flag("force", force))

    def remove_redundant(self, samples: Any) -> list[str]:
        """Remove prototypes that no answer for these samples needs, and return their names."""
        return remove_redundant(self, answering.rows_of(self, samples))

    def regions(self, samples: Any = None, **view: Any) -> Regions:
        """The answers over a plane through the inputs, and the spheres' outlines in it.

        The keywords are `dimensions`, `at`, `bounds` and `resolution`; see `regions.regions`.
        """
        return regions(self, None if samples is None else answering.rows_of(self, samples), **view)

    def plot(
        self,
        samples: Any = None,
        labels: Any = None,
        path: str | PathLike[str] | None = None,
        **view: Any,
    ) -> "Figure":
        """A picture of the `regions` and the samples, saved to `path` if one is given."""
        return plot(self, samples, labels, path, view)
