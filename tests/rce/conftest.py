import numpy as np
import pytest

import neuralsim as ns


@pytest.fixture
def blobs():
    """Three overlapping classes in three dimensions."""
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=150)
    return rng.normal(size=(150, 3)) + 1.5 * np.eye(3)[classes], np.array(list("abc"))[classes]


@pytest.fixture
def pair():
    """A trainer whose network has p0 ('a') at (0, 0) and p1 ('b') at (4, 0), with radius 3."""
    trainer = ns.RCENetworkTrainer(ns.RCENetwork(["x", "y"], max_radius=3))
    trainer.train([[0, 0], [4, 0]], ["a", "b"])
    return trainer


@pytest.fixture
def spheres():
    return lambda net: [(p.center.tolist(), p.radius, p.label) for p in net.prototypes]
