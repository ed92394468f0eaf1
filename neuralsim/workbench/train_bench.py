"""The work of the Train view."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from neuralsim import checks
from neuralsim.errors import NeuralSimError, SettingError
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.rce.network import RCENetwork
from neuralsim.neurons.bases import DISTANCES
from neuralsim.training.rce.orders import ORDERS
from neuralsim.workbench import fields
from neuralsim.workbench.benches import Bench
from neuralsim.workbench.fields import Field
from neuralsim.workbench.learners import (
    METHODS,
    SPEEDS,
    Charts,
    Descent,
    Figures,
    Learner,
    Replay,
    Settings,
)
from neuralsim.workbench.sources import TABLE, Sources

MOST_LAYERS, WIDEST_LAYER, MOST_LEARNING_RATE = 5, 128, 10
DISTANCES_BY_NAME = {type(each).__name__.removesuffix("Distance"): each for each in DISTANCES}
# A radius that suits the square would leave most of a table unknown, and tables are often sorted.
_FOR_TABLES = Settings(hidden=(32,), max_radius=math.inf, order="shuffled")


@dataclass(frozen=True)
class TrainSnapshot:
    svg: str
    data: list[Field]
    method: list[Field]
    notes: list[Field]
    figures: Figures
    charts: Charts
    caption: str
    is_started: bool
    #: For RCE, the samples shown so far and in all.
    replay: tuple[int, int] | None


class TrainBench(Bench[TrainSnapshot]):
    def __init__(self) -> None:
        super().__init__()
        self.sources, self.speed = Sources(self._follow_data), "Normal"
        self._settings = {False: Settings(), True: _FOR_TABLES}
        self._learner: Learner | None = None

    @property
    def settings(self) -> Settings:
        return self._settings[self.sources.name == TABLE]

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self._settings[self.sources.name == TABLE] = settings

    @property
    def learner(self) -> Learner:
        if self._learner is None:
            self._learner = METHODS[self.settings.method](self.sources.data, self.settings)
        return self._learner

    def advance(self) -> None:
        if not self.learner.advance(self.speed):
            self.running = False

    def step(self) -> None:
        """One epoch, or for RCE one sample."""
        self.running = False
        self.learner.advance("Slow")

    def seek(self, position: int, is_relative: bool = False) -> None:
        self.running = False
        if isinstance(learner := self.learner, Replay):
            learner.seek(position + learner.position * is_relative)

    def reset(self) -> None:
        """Start again, from other random weights or from those in Wire."""
        self.running, self._learner = False, None
        self.settings = replace(self.settings, seed=self.settings.seed + 1)

    def use_wired(self, net: NeuralNetwork | None) -> None:
        """Train this network on whatever data is chosen, or with None go back to layers."""
        self.running, self._learner = False, None
        self._settings = {
            kind: replace(settings, method=Settings.method, wired=net)
            for kind, settings in self._settings.items()
        }

    def network(self) -> NeuralNetwork:
        return self.learner.network()

    def change(self, name: str, value: Any) -> None:
        settings = replace(self.settings, **{name: value})
        RCENetwork(rate=settings.rate, max_radius=settings.max_radius)  # It checks them.
        if checks.positive("the learning rate", settings.learning_rate) > MOST_LEARNING_RATE:
            raise SettingError(
                f"the learning rate can be at most {MOST_LEARNING_RATE}, not {value:g}"
            )
        self.settings = settings
        if name == "learning_rate" and self._learner is not None:
            self._learner.settings = settings
        else:
            self._start_again()

    def snapshot(self) -> TrainSnapshot:
        plane, problem = self.sources.plane(), ""
        learner = None
        try:
            learner = self.learner
        except NeuralSimError as error:
            problem = fields.sentence(str(error))
        replay = learner if isinstance(learner, Replay) else None
        # Also without points, or the picture would move under the first click.
        no_replay = (0, 1) if METHODS[self.settings.method] is Replay else None
        return TrainSnapshot(
            svg=plane.svg(learner) if plane else "<p>A picture needs two inputs.</p>",
            data=list(self.sources.fields()),
            method=[*self.sources.table.reading_fields(), *self._method_fields()],
            notes=[fields.note(note) for note in self._notes()],
            figures=learner.figures() if learner else [],
            charts=learner.charts() if learner else [],
            caption=problem or (learner.story() if learner else ""),
            is_started=bool(
                learner and 0 < learner.position < (replay.length if replay else math.inf)
            ),
            replay=(replay.position, replay.length) if replay else no_replay,
        )

    def _follow_data(self, is_new: bool) -> None:
        learner, data = self._learner, self.sources.data
        if is_new:
            self.running, self._learner = False, None
        elif isinstance(learner, Descent) and learner.data.labels == data.labels:
            learner.data = data
        else:
            self._start_again()

    def _start_again(self) -> None:
        """Spheres that were on show are grown again at once, so that the change can be seen."""
        earlier, self._learner = self._learner, None
        with suppress(NeuralSimError):
            if (
                isinstance(earlier, Replay)
                and isinstance(self.learner, Replay)
                and earlier.position
            ):
                is_done = earlier.position == earlier.length
                self.learner.seek(self.learner.length if is_done else earlier.position)

    def _method_fields(self) -> Iterator[Field]:
        settings = self.settings

        def setter(name: str) -> partial[None]:
            return partial(self.change, name)

        yield fields.heading("Network")
        yield fields.choice("Method", settings.method, list(METHODS), setter("method"))
        if METHODS[settings.method] is Descent and settings.wired is not None:
            yield fields.note("It trains the network from Wire.")
            yield fields.button("Use layers instead", "", partial(self.use_wired, None))
            yield fields.number("Learning rate", settings.learning_rate, setter("learning_rate"))
        elif METHODS[settings.method] is Descent:
            sizes = ", ".join(map(str, settings.hidden))
            yield Field(
                "text", "Hidden layers", sizes, lambda text: self.change("hidden", _sizes(text))
            )
            kinds = ("Tanh", "ReLU", "Sigmoid", "Linear")
            yield fields.choice("Activation", settings.activation, kinds, setter("activation"))
            yield fields.number("Learning rate", settings.learning_rate, setter("learning_rate"))
        else:
            yield fields.number("Rate", settings.rate, setter("rate"), half=True)
            yield fields.number("Radius", settings.max_radius, setter("max_radius"), half=True)
            yield fields.choice("Order", settings.order, list(ORDERS), setter("order"))
            name = next(name for name, each in DISTANCES_BY_NAME.items() if each == settings.basis)
            yield fields.choice(
                "Distance",
                name,
                list(DISTANCES_BY_NAME),
                lambda name: self.change("basis", DISTANCES_BY_NAME[name]),
            )
        yield fields.choice("Speed", self.speed, SPEEDS, partial(setattr, self, "speed"))

    def _notes(self) -> Iterator[str]:
        data = self.sources.data
        if data.transformer is not None:
            counts = len(data.training.values), len(data.held_out.values)
            yield f"{counts[0]:,} rows to train on, and {counts[1]:,} held out."
            if len(data.axes) > 2:
                yield "The regions are a slice: the other inputs stay as in the most typical row."
            yield from (f"Note: {note}." for note in data.notes)


def _sizes(text: str) -> tuple[int, ...]:
    words = re.findall(r"[^\s,;]+", text)
    if len(words) > MOST_LAYERS:
        raise SettingError(f"there can be up to {MOST_LAYERS} hidden layers, such as 8, 8")
    return tuple(fields.parsed_count("A layer's size", word, 1, WIDEST_LAYER) for word in words)
