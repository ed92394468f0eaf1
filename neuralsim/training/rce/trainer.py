"""The trainer that grows an RCE network."""

from collections.abc import Callable
from functools import partial
from typing import Any

from neuralsim import checks
from neuralsim.errors import SettingError, TrainingError
from neuralsim.networks.rce.network import RCENetwork
from neuralsim.networks.rce.redundancy import remove_redundant
from neuralsim.networks.samples import listed
from neuralsim.neurons.tables import Floats
from neuralsim.training.history import History
from neuralsim.training.preparing import fitting, held_back, naming_unsplit_rows, naming_validation
from neuralsim.training.rce import course, reading
from neuralsim.training.rce.changes import Change, Conflict, logger
from neuralsim.training.rce.course import Course
from neuralsim.training.rce.growth import Growth, trainable_spheres
from neuralsim.training.rce.interrupts import uninterrupted
from neuralsim.training.rce.memory import Examples, Memory
from neuralsim.training.rce.orders import ORDERS
from neuralsim.training.rce.passes import Passes
from neuralsim.training.rce.trace import RCEHistory, Trace
from neuralsim.training.stopping import Stopping
from neuralsim.training.trainer import Trainer


class RCENetworkTrainer(Trainer):
    """For each sample, every firing prototype of another class shrinks, and if none of its own
    class fires, a new one is centred on it.

    The trainer remembers its samples. A pass takes the given ones and then the remembered ones, so
    that new prototypes cannot swallow what was learned. `order` is "given", "shuffled" (by `seed`,
    anew for each pass), "alternating" (the classes take turns) or "distant" (most distant first).
    """

    net: RCENetwork
    history: RCEHistory

    def __init__(self, net: RCENetwork, order: str = "given", *, seed: int | None = None) -> None:
        super().__init__(checks.instance("net", net, RCENetwork), shuffle=False, seed=seed)
        self.order = order
        self.history = RCEHistory(Trace(net))
        self._memory, self._knows_the_past = Memory(net), False
        self._growth: Growth | None = None
        self._course: Course | None = None

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("shuffle", "balanced") and value:
            raise SettingError(f"an RCE trainer has no {name}; set order to one of {ORDERS}")
        super().__setattr__(name, checks.one_of(name, value, ORDERS) if name == "order" else value)

    @property
    def trace(self) -> Trace:
        """What the last `train` or `epoch` added and shrank."""
        return self.history.trace

    @property
    def conflicts(self) -> list[Conflict]:
        """The samples that the last training had to leave inside another class."""
        return self.history.conflicts

    @property
    def remembered(self) -> tuple[Floats, list[Any]]:
        """Each distinct sample so far, as the inputs see it, and their labels."""
        examples = self._memory.everything()
        return examples.points, examples.labels(self.net)

    def remember(self, inputs: Any, targets: Any) -> None:
        """Take note of the samples that the network was grown from, without training."""
        inputs = listed(inputs)
        with fitting(self.net, inputs):
            given = reading.read(self.net, inputs, targets)
            self._memory.follow_inputs()
        self._knows_the_past = True
        self._accept(given)

    def sample(self, x: Any, desired: Any) -> list[Change]:
        """Apply the rule once, and return the changes. `desired` is a label, also in an epoch.

        The sample is remembered, but nothing is rechecked until the next `train` or `epoch`.
        """
        self._current_growth()
        given = reading.read(self.net, [x], [desired])
        self._admit(given)
        outer = self._course
        epoch, shown = (outer.history.epochs + 1, outer.history.samples) if outer else (1, 0)
        row = -1 if outer is None or outer.row is None else outer.row
        with uninterrupted():
            hits, changes = Passes(self, given.examples).learn(0, 1, epoch, shown)
            changes.rows[:] = row
            if outer:
                outer.history.trace._record(changes)
            if outer and outer.row is None:
                outer.count([row], hits, len(changes) > 0)
        changes.log()
        return list(changes)

    def epoch(self, inputs: Any = None, targets: Any = None) -> float:
        """Make one pass, and return the share of the samples that changed the network."""
        if self._course is not None:
            return self._course.show(self._passes(inputs, targets, None)[0])
        one_pass = Course(self._passes(inputs, targets, None)[0], Stopping(1), None)
        return self._follow(one_pass).loss[0]

    def train(
        self,
        inputs: Any = None,
        targets: Any = None,
        epochs: int | None = None,
        *,
        max_samples: int | None = None,
        until_loss: float | None = None,
        until_accuracy: float | None = None,
        validation: tuple[Any, Any] | float | None = None,
        patience: int | None = None,
        callback: Callable[[History], object] | None = None,
        callback_every: int | None = None,
        progress: bool | None = None,
    ) -> RCEHistory:
        """Make passes until one adds nothing and lowers no radius, which is a loss of 0.

        With no samples, the remembered ones are rechecked. The keywords are `Trainer.train`'s,
        except that `patience` only stops: no earlier network returns.
        """
        stopping = Stopping(
            epochs, max_samples, until_loss, until_accuracy, patience, callback, callback_every
        )
        course.check(stopping, validation, progress)
        rows, held = (inputs, targets), None
        if inputs is not None:
            targets = None if targets is None else listed(targets, "labels")
            inputs = listed(inputs)
            rows, held = held_back(inputs, targets, validation, self.seed)
        else:  # The remembered samples are learned, so none can be held back.
            held = held_back([], None, validation, self.seed)[1]
        check_all = partial(reading.read, self.net, inputs, targets)
        with naming_unsplit_rows(self.net, inputs, validation, check_all):
            passes, examined = self._passes(*rows, held)
        own_epoch = partial(self.epoch, *rows) if self._overrides("epoch") else None
        history = self._follow(Course(passes, stopping, examined), progress, own_epoch)
        if history.conflicts:
            logger.warning(
                "%s cannot be told from another class, so the answer there stays wrong or "
                "ambiguous: %s; see history.conflicts",
                checks.counted(len(history.conflicts), "sample"),
                history.conflicts[0],
            )
        return history

    def remove_redundant(self) -> list[str]:
        """Remove the prototypes that no answer for a remembered sample needs, and name them."""
        points = self._memory.everything().points
        if not self._knows_the_past or not len(points):
            raise TrainingError(
                "this trainer has not seen all that the network was grown from; "
                "pass those samples to trainer.remember(inputs, targets) first"
            )
        return remove_redundant(self.net, points)

    def _passes(self, inputs: Any, targets: Any, held: Any) -> tuple[Passes, Examples | None]:
        """Check everything, and only then give the network its inputs and outputs."""
        net = self.net
        trainable_spheres(net)
        if inputs is None and targets is None:
            examples = self._memory.everything()
            if not len(examples.points):
                raise TrainingError("the trainer remembers no samples; pass inputs and targets")
            if not self._knows_the_past:
                reading.require_bounded_growth(net, examples)
            return Passes(self, examples), held and reading.read(net, *held).examples
        inputs = listed(inputs)
        with fitting(net, inputs):
            given = reading.read(net, inputs, targets)
            with naming_validation():
                validation = held and reading.read(net, held[0], held[1], given).examples
            self._admit(given)
        return Passes(self, self._memory.after(given.examples)), validation

    def _admit(self, given: reading.Given) -> None:
        self._memory.follow_inputs()
        if not self._knows_the_past:
            self._knows_the_past = reading.holds_every_center(self.net, given.examples)
        if not self._knows_the_past:
            reading.require_bounded_growth(self.net, given.examples)
        self._accept(given)

    def _accept(self, given: reading.Given) -> None:
        with uninterrupted():
            given.shape(self.net)
        self._memory.add(given.examples)

    def _follow(
        self, course: Course, progress: bool | None = False, own_epoch: Any = None
    ) -> RCEHistory:
        outer, self._course, self.history = self._course, course, course.history
        try:
            return course.run(progress, own_epoch)
        finally:
            self._course = outer

    def _current_growth(self) -> Growth:
        if self._growth is None or not self._growth.is_current():
            self._growth = Growth(self.net)
        return self._growth

    def _overrides(self, method: str) -> bool:
        stock = getattr(RCENetworkTrainer, method)
        return getattr(getattr(self, method), "__func__", None) is not stock

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_growth": None, "_course": None}
