import numpy as np
import pytest


@pytest.fixture(scope="session")
def invented():
    """Words made of syllables. The first two languages differ only in the order of letters."""
    rng = np.random.default_rng(0)
    syllables = ["ka", "lo", "mi", "ste", "bru", "nda", "fje", "go"]
    forward = ["".join(rng.choice(syllables, rng.integers(3, 6))) for _ in range(1500)]
    other = ["".join(rng.choice(["zy", "xæ", "wø", "qu", "på"], 5)) for _ in range(500)]
    return {"forward": forward, "backward": [word[::-1] for word in forward], "other": other}
