"""Track files in, as batches of fixes."""

from lachesis.io.files import Source
from lachesis.io.previewing import Preview, preview
from lachesis.io.questions import Answers, Choice, InputRequest, NeedsInput, Question
from lachesis.io.reading import Reading
from lachesis.io.report import FileReport, Report
from lachesis.io.rows.spellings import ROLES

__all__ = [
    "ROLES",
    "Answers",
    "Choice",
    "FileReport",
    "InputRequest",
    "NeedsInput",
    "Preview",
    "Question",
    "Reading",
    "Report",
    "Source",
    "preview",
]
