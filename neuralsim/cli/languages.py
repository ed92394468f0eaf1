"""The command for the experiment on formal languages."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from neuralsim.errors import SettingError

OUT = Path("neuralsim-languages")


def languages(
    names: Annotated[
        list[str] | None,
        Argument(
            metavar="[LANGUAGE]...",
            help="Any of anbncn, anbn, '(ab)*', 'a*b*', tomita1 to tomita7, dyck1 and reber. "
            "By default, the first four.",
        ),
    ] = None,
    regex: Annotated[
        str | None, Option(metavar="PATTERN", help="A language of your own, matched in full.")
    ] = None,
    alphabet: Annotated[
        str | None, Option(metavar="SYMBOLS", help="For --regex. By default, its characters.")
    ] = None,
    strings: Annotated[
        int, Option(min=2, max=100_000, help="Training strings for the test on unseen ones.")
    ] = 16,
    seeds: Annotated[int, Option(min=1, help="How many times each method runs.")] = 30,
    sweep: Annotated[
        bool, Option("--sweep", help="Also vary RCE's rate, radius and order.")
    ] = False,
    recognizer: Annotated[
        int, Option(min=0, metavar="SEEDS", help="Also learn and draw a recognizer, this often.")
    ] = 0,
    jobs: Annotated[int, Option(min=1, help="How many processes share the runs.")] = 1,
    out: Annotated[Path, Option(metavar="FOLDER", help="Where the pictures go.")] = OUT,
) -> None:
    """Sort strings into members of a language and near misses, by back-propagation and RCE."""
    from neuralsim.experiments.languages import STUDIED, from_regex, get_language, reports, study

    if alphabet is not None and regex is None:
        raise SettingError("--alphabet goes with --regex; a built-in language has its own")
    own = [] if regex is None else [from_regex(regex, alphabet)]
    chosen = [*map(get_language, dict.fromkeys(names or ([] if own else STUDIED))), *own]
    for language in chosen:
        empty = "belongs" if language.has_empty_string else "does not belong"
        print(f"{language.name}: {language.description}; the empty string {empty}", flush=True)

    unseen = study.on_unseen(chosen, seeds, jobs, strings)
    reconstructed = study.reconstruction(chosen, seeds, jobs)
    _section(
        "Right answers by the study's protocol: 16 training and 16 test strings of up to 12\n"
        'symbols. "Members seen" are the test members that were also trained on.',
        reports.study_table(reconstructed, unseen),
    )
    _section(
        f"On 200 unseen strings of up to 35 symbols, after training on {strings:,}. Guessing gets "
        f"50% right.\nMeans over the seeds ({seeds}), with 95% intervals.",
        unseen.markdown(".0%"),
    )
    _section("RCE in front of the parser, on the same strings.", reports.filter_table(unseen))
    out.mkdir(parents=True, exist_ok=True)
    reports.plot_answers(unseen, out / "unseen.png")
    if sweep:
        settings = study.rce_settings(chosen, seeds, jobs, strings)
        _section("RCE's settings, averaged over the languages.", settings.markdown(".0%"))
    if recognizer:
        _section(
            "Recognizers learned from 600 strings of up to 12 symbols, and tested up to 1,000.",
            reports.reach_table(study.reach(chosen, recognizer, jobs)),
        )
        reports.draw_recognizers(chosen, out)
    print(f"\nWrote the pictures to {out}")


def _section(title: str, table: str) -> None:
    print(f"\n{title}\n\n{table}", flush=True)
