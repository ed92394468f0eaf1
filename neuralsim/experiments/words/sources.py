"""Where words come from: users' files, and the dictionaries that simplemma ships."""

from neuralsim import checks
from neuralsim.drawing.files import PathLike, checked_path
from neuralsim.errors import FormatError, LimitError, MissingExtraError, SettingError

MOST_BYTES = 200_000_000
#: What a spreadsheet puts around the cells of a lone column.
SPREADSHEET_MARKS = '",; '
DEFAULT_LANGUAGES = {"English": "en", "Norwegian": "nb"}


def read_words(path: PathLike, encoding: str = "utf-8") -> list[str]:
    """The words of a file that has one a line, without the space or quotes around them."""
    checks.instance("encoding", encoding, str)
    with checked_path(path).open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise LimitError(f"{path} is over the limit of {MOST_BYTES / 1e6:g} MB for a word list")
    try:
        text = content.decode(encoding).removeprefix("\N{BYTE ORDER MARK}")
    except LookupError:
        raise SettingError(f"there is no encoding named {encoding!r}") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise FormatError(
            f"{path}: line {line} is not {encoding} text; save the list in UTF-8, or set the "
            "option encoding (such as latin-1 or utf-16)"
        ) from None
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
