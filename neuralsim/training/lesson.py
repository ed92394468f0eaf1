"""A lesson: samples and their targets, checked and in the form that kernels take."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralsim.engine.lanes import buffer
from neuralsim.engine.plan import NO_LONGS
from neuralsim.errors import DataError, ShapeError, WiringError
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.readout import midpoint, off_and_on, require_outputs
from neuralsim.networks.samples import Samples
from neuralsim.neurons.functions import is_sigmoid
from neuralsim.neurons.tables import Flags, Floats
from neuralsim.training.losses import SQUARED, Loss, SquaredError, loss_for_labels
from neuralsim.training.scoring import BY_LARGEST, BY_SIDE, NO_JUDGE, Key
from neuralsim.training.targets import read_targets


class Lesson:
    def __init__(
        self,
        net: NeuralNetwork,
        samples: Samples,
        targets: Any,
        loss: Loss | None,
        labels: tuple[Any, ...] | None,
    ) -> None:
        require_outputs(net)
        if len(samples) == 0:
            raise ShapeError("there are no samples")
        self.net, self.samples = net, samples.checked()
        self.inputs, self.outputs = net.inputs, net.outputs
        given = read_targets(net, targets, samples, labels)
        self.labels, self.every_frame = given.labels, given.every_frame
        self.loss = loss or (loss_for_labels(self.outputs) if self.labels else SquaredError())
        self.formula = self.loss.formula(self.outputs)
        self.rows = NO_LONGS if given.classes is None else given.classes
        numbers = self._coded_labels() if given.numbers is None else given.numbers
        self.table = np.concatenate([numbers, np.full_like(numbers[:1], np.nan)])
        if given.numbers is not None:
            self._require_reachable(given.place)
        self._choose_judge()
        self._require_told_apart()

    def __len__(self) -> int:
        return len(self.samples)

    def desired(self, sample: int) -> Floats:
        """The numbers asked of one sample: a row, or a row for each frame. NaN is a gap."""
        at = np.arange(*self.samples.offsets[sample : sample + 2]) if self.every_frame else sample
        desired: Floats = self.table[self.rows[at] if len(self.rows) else at].copy()
        return desired

    @cached_property
    def classes(self) -> NDArray[np.int64]:
        """A number for each sample that tells its class from the others."""
        if self.judge == NO_JUDGE or self.every_frame:
            raise DataError(
                "balancing needs one class for each sample, but the targets are not that"
            )
        if len(self.rows):
            return self.rows
        return np.unique(self.table[:-1] > self.middles[1], axis=0, return_inverse=True)[1].ravel()

    def marked(self, hits: NDArray[Any], samples: Any = slice(None)) -> NDArray[Any]:
        """The hits of some samples, without those of which nothing is asked."""
        return hits if self._is_asked is None else hits[self._is_asked[samples]]

    @cached_property
    def _is_asked(self) -> Flags | None:
        is_gap = np.isnan(self.table)
        if not len(self.rows) and not is_gap[:-1, 0].any():
            return None
        is_asked: Any = ~is_gap.all(axis=1)
        is_asked = is_asked[self.rows] if len(self.rows) else is_asked[:-1]
        if self.every_frame:
            is_asked = np.logical_or.reduceat(is_asked, self.samples.offsets[:-1])
        return None if is_asked.all() else is_asked

    def key(self, width: int, dtype: np.dtype[Any], emphases: Floats | None = None) -> Key:
        if (self.net.inputs, self.net.outputs) != (self.inputs, self.outputs):
            raise WiringError("the network's inputs or outputs changed while it was being trained")
        activations: list[Any] = [output.activation for output in self.outputs]
        gains = [each.steepness if is_sigmoid(each) else 0 for each in activations]
        return Key(
            dtype,
            table=self.table.astype(dtype, copy=False),
            rows=self.rows,
            every_frame=self.every_frame,
            formula=self.formula,
            judge=self.judge,
            gains=np.array(gains, dtype),
            emphases=np.ones(len(gains), dtype) if emphases is None else emphases.astype(dtype),
            signal_middles=self.middles[0].astype(dtype),
            target_middles=self.middles[1].astype(dtype),
            lane_rows=np.zeros(width, np.int64),
            desired=buffer(len(gains) * width, dtype),
            mistakes=buffer(width, dtype),
        )

    def reaches(self) -> Floats:
        """The lowest and the highest target for each output."""
        bounds = [output.activation.bounds for output in self.outputs]
        return np.array(
            bounds if self.formula == SQUARED else [(0, 1)] * len(bounds), self.net.dtype
        )

    def _coded_labels(self) -> Floats:
        """A row of targets for each label."""
        count = len(self.outputs)
        off, on = np.array([off_and_on(output.activation) for output in self.outputs]).T
        if self.formula != SQUARED:
            off, on = np.zeros(count), np.ones(count)
        elif count > 1:
            off[[output.activation.bounds == (-np.inf, np.inf) for output in self.outputs]] = 0
        is_on = np.eye(count, dtype=bool) if count > 1 else np.array([[False], [True]])
        return np.array(off + is_on * (on - off), self.net.dtype)

    def _require_reachable(self, place: Any) -> None:
        lows, highs = self.reaches().T
        least, most = np.fmin.reduce(self.table, None), np.fmax.reduce(self.table, None)
        if lows.max() <= least and most <= highs.min():
            return
        for row, column in np.argwhere((self.table < lows) | (self.table > highs))[:1]:
            output = self.outputs[column]
            limit = output.activation if self.formula == SQUARED else self.loss
            raise DataError(
                f"the target of {place(row)} is {self.table[row, column]:g}, which the output "
                f"{output.name!r} cannot reach: {limit!r} goes from {lows[column]:g} to "
                f"{highs[column]:g}; scale the targets, or use a linear output and squared error"
            )

    def _require_told_apart(self) -> None:
        """Fitting 0 and 1 would leave both on one side of where `classify` parts the labels."""
        if self.net.labels and len(self.outputs) == 1 and self.judge == BY_SIDE:
            middle = midpoint(self.outputs[0].activation)
            if self.formula == SQUARED and middle <= np.nanmin(self.table) < np.nanmax(self.table):
                raise DataError(
                    f"the targets are the numbers 0 and 1, but the output's labels part at "
                    f"{middle:g}; give one label for each sample, in a flat list"
                )

    def _choose_judge(self) -> None:
        """Numbers count as classes if each is 0 or 1, or each is -1 or 1."""
        table = self.table[:-1]
        is_on, is_gap = table == 1, table != table
        off = next((low for low in (0, -1) if (is_on | is_gap | (table == low)).all()), None)
        targets = np.full(len(self.outputs), 0.5 if off is None else (off + 1) / 2)
        if self.labels:
            targets = (table.min(axis=0) + table.max(axis=0)) / 2
        signals = [midpoint(output.activation) for output in self.outputs]
        #: For each output, the signal and the target that part "off" from "on".
        self.middles = np.array([targets if self.formula == SQUARED else signals, targets])
        ons = is_on @ np.ones(len(self.outputs), np.float32)
        is_one_hot = len(self.outputs) > 1 and bool(
            self.labels or ((ons == 1) | is_gap[:, 0]).all()
        )
        self.judge = BY_LARGEST if is_one_hot else BY_SIDE
        if off is None and not self.labels:
            self.judge = NO_JUDGE
