"""The base class of trainers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from neuralsim import checks
from neuralsim.engine.program import FRAMES
from neuralsim.errors import SettingError
from neuralsim.networks.arrays import depth_of
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.samples import listed, numeric_samples
from neuralsim.training.history import History
from neuralsim.training.lesson import Lesson
from neuralsim.training.preparing import fitting, held_back, naming_unsplit_rows, naming_validation
from neuralsim.training.sampling import Patterns, SampleLoop, has_delays, rows_of
from neuralsim.training.session import Learner, Session
from neuralsim.training.stopping import Stopping


class Trainer(ABC):
    """A way to change a network by examples. A subclass writes `sample` and gets the rest.

    `balanced` draws each sample from a class that is itself drawn with equal chance. Without a
    `seed`, the network's governs the order.
    """

    _purpose: ClassVar[int] = FRAMES

    def __init__(
        self,
        net: NeuralNetwork,
        *,
        shuffle: bool = True,
        balanced: bool = False,
        seed: int | None = None,
    ) -> None:
        self.net: NeuralNetwork = checks.instance("net", net, NeuralNetwork)
        self.shuffle, self.balanced = shuffle, balanced
        self.seed = net.seed if seed is None else checks.whole("seed", seed, least=0)
        #: The history of the last `train`, also if it was interrupted.
        self.history = History()
        self._epochs_begun = 0
        self._sessions: list[Session] = []

    def __setattr__(self, name: str, value: Any) -> None:
        is_flag = name in ("shuffle", "balanced")
        super().__setattr__(name, checks.flag(name, value) if is_flag else value)

    @abstractmethod
    def sample(self, x: Any, desired: Any) -> Any:
        """Make one update. In an epoch, `x` is already transformed and `desired` is numbers."""

    def epoch(self, inputs: Any, targets: Any = None) -> float:
        """Make one pass, and return its mean loss."""
        left = self._sessions[-1].samples_left() if self._sessions else None
        return self._run(self._open(inputs, targets, Stopping(1, left, is_one_pass=True))).loss[0]

    def train(
        self,
        inputs: Any,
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
    ) -> History:
        """Go on until a goal is met or the budget of `epochs` or `max_samples` is spent.

        `validation` is a pair (inputs, targets), or a share of the rows to hold back. After
        `patience` epochs without a lower loss there, training stops and the best weights return.
        `callback(history)` runs after each epoch, or each `callback_every` samples, and stops
        the training by returning True.
        """
        stopping = Stopping(
            epochs, max_samples, until_loss, until_accuracy, patience, callback, callback_every
        )
        targets = None if targets is None else listed(targets, "targets")
        inputs = listed(inputs)
        rows, held = held_back(inputs, targets, validation, self.seed)
        check_all = partial(self._lesson, inputs, targets, self.net.labels)
        with naming_unsplit_rows(self.net, inputs, validation, check_all):
            session = self._open(*rows, stopping, held)
        self.history = session.history
        own_epoch = None if type(self).epoch is Trainer.epoch else partial(self.epoch, *rows)
        return self._run(session, progress, own_epoch)

    def _open(self, inputs: Any, targets: Any, stopping: Stopping, held: Any = None) -> Session:
        """Check everything, and only then give the network its labels."""
        inputs, validation = listed(inputs), None
        with fitting(self.net, inputs):
            lesson = self._lesson(inputs, targets, self.net.labels)
            if held is not None:
                with naming_validation():
                    validation = self._lesson(held[0], held[1], lesson.labels or self.net.labels)
            if isinstance(validation, Patterns):
                raise SettingError("validation needs targets, and a network with inputs")
            session = Session(self, lesson, stopping, validation)
            self._begin(session)
        self.net.labels = lesson.labels or self.net.labels
        return session

    def _run(self, session: Session, *options: Any) -> History:
        self._sessions.append(session)
        try:
            history = session.run(*options)
        finally:
            self._sessions.pop()
        if self._sessions and self._sessions[-1].delegated is not None:
            self._sessions[-1].delegated.append(history)
        return history

    def _lesson(self, inputs: Any, targets: Any, labels: Any) -> Lesson | Patterns:
        """A rule of one's own may need no frames, so vectors serve on any network."""
        net = self.net
        data = inputs if net.transformer is None else net.transformer.transform_many(inputs)
        if not net.inputs:
            return Patterns(rows_of(data), None if targets is None else rows_of(targets))
        samples = numeric_samples(net, data, has_delays(net) is not False and depth_of(data) > 2)
        if targets is None:
            return Patterns(samples.checked(), None)
        return Lesson(net, samples, targets, None, labels)

    def _begin(self, session: Session) -> None:
        """The last chance to refuse, and the first to change the network."""
        return

    def _batch_size(self, samples: int) -> int:
        return 1

    def _learner(self, session: Session) -> Learner:
        order = session.order.samples
        return SampleLoop(self.net, self.sample, session.lesson, order, session.hits)

    def _can_keep(self, learner: Learner) -> bool:
        """Whether a learner is still right after a callback, which may have changed anything."""
        return isinstance(learner, SampleLoop)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_sessions": []}
