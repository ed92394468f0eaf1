"""The command for the experiment on words."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from neuralsim.errors import SettingError

if TYPE_CHECKING:
    from neuralsim.training.history import History

RATES_A_LINE = 10
OUT = Path("neuralsim-words")


def words(
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="[LIST]...",
            help="Two files or more, one a language, with one word a line. "
            "By default, built-in English and Norwegian.",
        ),
    ] = None,
    encoding: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="UTF-8 by default. Give it once, or once for each file."),
    ] = None,
    alphabet: Annotated[
        str | None, Option(metavar="LETTERS", help="By default, the letters that the lists use.")
    ] = None,
    skip_names: Annotated[
        bool | None,
        Option(
            "--skip-names/--keep-names",
            help="Leave out words with a capital. By default, if a long list has few.",
        ),
    ] = None,
    seeds: Annotated[int, Option(min=1, help="How many times each method runs.")] = 3,
    jobs: Annotated[int, Option(min=1, help="How many processes share the runs.")] = 1,
    out: Annotated[Path, Option(metavar="FOLDER", help="Where the pictures go.")] = OUT,
    save: Annotated[
        bool, Option("--save", help="Also train letter order on all words, and save it there.")
    ] = False,
) -> None:
    """Tell languages apart by one word: by its letters, and then by their order."""
    from neuralsim.experiments.words import methods, study
    from neuralsim.experiments.words.lists import WordLists
    from neuralsim.formats import saved

    lists = WordLists(_read(files or [], encoding or ["utf-8"]), alphabet, skip_names)
    out.mkdir(parents=True, exist_ok=True)
    print(*lists.notes, f"Alphabet: {lists.alphabet}", sep="\n")

    print(f"\nThe essay's protocol: how many are right in each {methods.WINDOW} words")
    history = methods.essay(lists, seed=0, callback=_print_rate).history
    history.plot_hits(out / "essay.png", methods.WINDOW)

    unseen = len(lists.split(0)[1].words)
    intervals = f"means of {seeds} seeds, with 95% intervals" if seeds > 1 else "one seed"
    print(f"\nEach method, tested on {unseen:,} unseen words; {intervals}\n", flush=True)
    result = study.compare(lists, seeds=seeds, n_jobs=jobs)
    print(result.markdown(study.FORMATS))
    study.plot_comparison(result, out / "methods.png")
    print(f"\nWrote {out / 'essay.png'} and {out / 'methods.png'}")
    if save:
        saved.save(methods.learn_words(lists, seed=0), out / "letter-order.json")
        print(f"Wrote {out / 'letter-order.json'}")


def _read(files: list[Path], encodings: list[str]) -> dict[str, list[str]] | None:
    """Each language is named after its file."""
    from neuralsim.experiments.words.sources import read_words

    if len(encodings) not in (1, len(files)):
        raise SettingError(
            f"--encoding is given {len(encodings)} times, for {len(files)} files; "
            "give it once, or once for each file"
        )
    if len(set(files)) < len(files):
        raise typer.BadParameter("a file is given twice; each language needs its own")
    has_twins = len({file.stem for file in files}) < len(files)
    names = [str(file) if has_twins else file.stem for file in files]
    lists = map(read_words, files, encodings * len(files))
    return dict(zip(names, lists, strict=True)) or None


def _print_rate(history: "History") -> None:
    from neuralsim.experiments.words.methods import WINDOW

    print(f"{history.hits[-WINDOW:].sum():4}", end="", flush=True)
    if history.samples % (RATES_A_LINE * WINDOW) == 0:
        print(f"   after {history.samples:,} words")
