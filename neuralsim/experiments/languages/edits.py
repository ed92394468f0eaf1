"""Small random changes to a string, which turn members into near misses."""

from random import Random


def edited(string: str, alphabet: str, random: Random) -> str:
    """The string after one edit or, less often, two or three."""
    for _ in range(random.choice((1, 1, 1, 2, 2, 3))):
        string = (
            random.choice(EDITS)(string, alphabet, random)
            if string
            else _insert("", alphabet, random)
        )
    return string


def _insert(string: str, alphabet: str, random: Random) -> str:
    at = random.randint(0, len(string))
    return string[:at] + random.choice(alphabet) + string[at:]


def _delete(string: str, alphabet: str, random: Random) -> str:
    at = random.randrange(len(string))
    return string[:at] + string[at + 1 :]


def _replace(string: str, alphabet: str, random: Random) -> str:
    at = random.randrange(len(string))
    return string[:at] + random.choice(alphabet) + string[at + 1 :]


def _repeat(string: str, alphabet: str, random: Random) -> str:
    """Keeps the order of the symbols and spoils their counts."""
    at = random.randrange(len(string))
    return string[: at + random.choice((1, 1, 2))] + string[at:]


def _exchange(string: str, alphabet: str, random: Random) -> str:
    """Keeps the counts of the symbols and spoils their order."""
    symbols = list(string)
    first, second = random.randrange(len(string)), random.randrange(len(string))
    symbols[first], symbols[second] = symbols[second], symbols[first]
    return "".join(symbols)


EDITS = (_insert, _delete, _replace, _repeat, _exchange)
