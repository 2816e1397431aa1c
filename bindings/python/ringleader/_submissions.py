"""From what a student has handed in to the command that starts it."""

import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

Languages = Mapping[str, Sequence[str]]
"""For each ending of a file's name, the words that go before that name to run it."""

LANGUAGES: Languages = {".py": [sys.executable], ".java": ["java"], ".sh": ["sh"]}
# Students copy it beside their own file.
_JAVA_HELPER = "Ringleader.java"


class UnreadableError(Exception):
    """There is no program in what was handed in."""


def is_handed_in(path: Path) -> bool:
    """Editors, archivers and Python leave files of their own in a folder."""
    return not path.name.startswith(".") and path.name not in ("__pycache__", "__MACOSX")


def unpack(submission: Path, folder: Path, languages: Languages) -> tuple[list[str], Path]:
    """Copies a submission into a new folder. Returns its command, and where to run that.

    Alone there, it cannot import a classmate's file, and one called `json.py` harms nobody.
    """
    try:
        if submission.is_dir():
            shutil.copytree(submission, folder, symlinks=True)
            program = _main_file(folder, languages)
        elif not submission.is_file():
            raise UnreadableError("it is neither a file nor a folder")
        else:
            folder.mkdir()
            program = folder / f"submission{submission.suffix.lower()}"
            shutil.copy(submission, program)
    except OSError as error:
        raise UnreadableError(f"it cannot be read: {error.strerror or error}") from None
    words = languages.get(program.suffix.lower())
    if words is None and not os.access(program, os.X_OK):
        raise UnreadableError(f"it is no program: {_endings(languages)}")
    return [*(words or ()), f"./{program.name}"], program.parent


def environment() -> dict[str, str]:
    """The marker's own, with paths that still lead to the same place from a submission's folder."""
    paths = {
        name: os.pathsep.join(map(os.path.abspath, os.environ[name].split(os.pathsep)))
        for name in ("CLASSPATH", "PYTHONPATH")
        if os.environ.get(name)
    }
    return {**os.environ, **paths}


def _main_file(folder: Path, languages: Languages) -> Path:
    files = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in languages
        and path.name != _JAVA_HELPER
        and all(is_handed_in(Path(part)) for part in path.relative_to(folder).parts)
    ]
    if not files:
        raise UnreadableError(f"the folder has no program: {_endings(languages)}")
    mains = files if len(files) == 1 else [path for path in files if path.stem.lower() == "main"]
    if len(mains) != 1:
        raise UnreadableError("the folder has several programs; call the one to run main")
    return mains[0]


def _endings(languages: Languages) -> str:
    return f"a program's name ends in {' or '.join(languages)}"
