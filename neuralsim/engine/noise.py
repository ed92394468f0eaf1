"""Random numbers that are a function of where they are used, so they need no state and no lock."""

import hashlib

import numpy as np

from neuralsim.engine.compiler import inline

# The constants of the SplitMix64 generator (Steele, Lea and Flood, 2014).
_STEP, _FIRST, _SECOND = map(
    np.uint64, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
)


def noise_key(*parts: object) -> int:
    return int.from_bytes(
        hashlib.blake2b(ascii(parts).encode(), digest_size=8).digest(), signed=True
    )


@inline
def mix(key: int, number: int) -> int:
    """A key for each `number` under a key."""
    bits = np.uint64(key) + np.uint64(number + 1) * _STEP
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@inline
def uniform(key: int, number: int) -> float:
    """From 0 up to, but not including, 1."""
    return (mix(key, number) & (2**53 - 1)) / 2.0**53
