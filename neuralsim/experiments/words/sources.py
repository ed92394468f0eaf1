"""Where words come from: users' files, and the dictionaries that simplemma ships."""

from neuralsim.drawing.files import PathLike
from neuralsim.errors import MissingExtraError
from neuralsim.formats.text_files import read_text

MOST_BYTES = 200_000_000
#: What a spreadsheet puts around the cells of a lone column.
SPREADSHEET_MARKS = '",; '
DEFAULT_LANGUAGES = {"English": "en", "Norwegian": "nb"}


def read_words(path: PathLike, encoding: str = "utf-8") -> list[str]:
    """The words of a file that has one a line, without the space or quotes around them."""
    text = read_text(path, encoding, MOST_BYTES)
    words = (line.strip().strip(SPREADSHEET_MARKS) for line in text.splitlines())
    return list(filter(None, words))


def default_words() -> dict[str, list[str]]:
    """English and Norwegian (Bokmål) word forms. Nothing is downloaded."""
    try:
        from simplemma.strategies.dictionaries import DefaultDictionaryFactory
    except ImportError:
        raise MissingExtraError(
            "the built-in word lists need the package simplemma", extra="words"
        ) from None
    dictionary = DefaultDictionaryFactory(cache_max_size=0).get_dictionary
    return {name: list(dictionary(code)) for name, code in DEFAULT_LANGUAGES.items()}
