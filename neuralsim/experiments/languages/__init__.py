"""Formal languages: exact tests, samplers, the fixed-length study and a learned recognizer."""

from neuralsim.experiments.languages.catalogue import LANGUAGES, STUDIED, get_language
from neuralsim.experiments.languages.classifiers import train_classifier
from neuralsim.experiments.languages.expressions import from_regex
from neuralsim.experiments.languages.functions import from_function
from neuralsim.experiments.languages.language import Language
from neuralsim.experiments.languages.prefilter import FilterReport, PreFilter

__all__ = [
    "LANGUAGES",
    "STUDIED",
    "FilterReport",
    "Language",
    "PreFilter",
    "from_function",
    "from_regex",
    "get_language",
    "train_classifier",
]
