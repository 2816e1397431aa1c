"""The files that marking leaves. What students wrote or named stays text in all of them."""

import csv
import hashlib
import html
import io
import os
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from pathlib import Path

_MOST_BYTES_IN_A_NAME = 200


@dataclass
class Mark:
    """One row of the sheet."""

    submission: str
    verdict: str
    trial: str = ""
    explanation: str = ""
    page: str = ""
    command: str = ""
    seconds: float = 0
    seed: int = 0


def printable(text: str) -> str:
    """Spells out control characters, and the bytes of a file's name that are no UTF-8."""
    return "".join(it if it.isprintable() else ascii(it)[1:-1] for it in text)


def page_name(submission: str) -> str:
    """Where a submission's page lies, from the folder of the sheet."""
    if not submission.isprintable() or len(submission.encode()) > _MOST_BYTES_IN_A_NAME:
        digest = hashlib.sha256(os.fsencode(submission)).hexdigest()
        submission = f"{printable(submission)[:40]}-{digest[:12]}"
    return f"pages/{submission}.html"


def plain_page(mark: Mark, printed: str) -> bytes:
    """For a failure that has no run to play."""
    name, verdict, trial, explanation, printed = map(
        html.escape, (mark.submission, mark.verdict, mark.trial, mark.explanation, printed)
    )
    return (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>{name}</title>\n'
        '<body style="font-family: sans-serif; max-width: 50em; margin: 2em auto">\n'
        f"<h1>{name}</h1>\n<p><b>{verdict}</b>: {explanation}</p>\n"
        + (f"<p>The trial was: {trial}.</p>\n" if trial else "")
        + (f'<pre style="white-space: pre-wrap">{printed}</pre>\n' if printed else "")
    ).encode()


def headed_page(mark: Mark, page: bytes) -> bytes:
    """The page that plays a failure, with the submission and the trial above its own heading."""
    name, trial, explanation = map(html.escape, (mark.submission, mark.trial, mark.explanation))
    line = f'<p><b>{name}</b> fails the trial "{trial}": {explanation}</p>'
    return page.replace(b"<header>", b"<header>" + line.encode(), 1)


def table(marks: Iterable[Mark]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(field.name for field in fields(Mark))
    writer.writerows(map(_cell, astuple(mark)) for mark in marks)
    return text.getvalue().encode()


def _cell(value: object) -> object:
    """A spreadsheet would take a name such as `=1+1.py` for a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def save(path: Path, contents: bytes) -> None:
    """The old file stays until the new one is whole."""
    draft = path.with_name(f".{path.name}.part")
    draft.write_bytes(contents)
    draft.replace(path)
