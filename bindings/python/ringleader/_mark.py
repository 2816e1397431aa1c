"""Marks a folder of submissions against a spec."""

import json
import os
import runpy
import secrets
import shlex
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from ._commands import Command, Error, Report, Rows, parcel_server, program
from ._flags import words
from ._marksheet import Mark, headed_page, page_name, plain_page, printable, save, table
from ._parcel import pack
from ._read_only import launcher
from ._spec import Spec, Trial
from ._submissions import LANGUAGES, Languages, UnreadableError, environment, is_handed_in, unpack

_MOST_BYTES_PRINTED = 8000
_MOST_CHARS_EXPLAINED = 1000


def mark(
    spec: type[Spec] | str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    output: str | os.PathLike[str] = "marks",
    time_limit: float = 300,
    seed: int | None = None,
    languages: Languages | None = None,
    read_only: bool = True,
) -> Rows:
    """Puts each file or folder in `folder` through the trials of a spec, on all cores.

    The spec is a subclass of `Spec`, or the Python file that has one. Each submission has
    `time_limit` seconds for all its trials. The result has a row for each, as has `marks.csv` in
    the folder `output`, where each failure also gets a page. Without a `seed` a new one is drawn,
    so that nobody can know the ids. `languages` adds endings, as in `{".js": ["node"]}`.
    Where Linux can see to it, a submission can write no file, unless `read_only` is false.
    """
    if not 0 < time_limit <= threading.TIMEOUT_MAX:
        raise Error(f"time_limit is a number of seconds above 0, and not {time_limit!r}")
    spec_file = None if isinstance(spec, type) else Path(spec).resolve()
    spec_class = spec if isinstance(spec, type) else _load(Path(spec))
    output = Path(output).resolve()
    submissions = _list(Path(folder), output, spec_file)
    seed = secrets.randbits(32) if seed is None else seed
    trials = _trials(spec_class, seed)
    (output / "pages").mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="ringleader-") as scratch:
        judge = parcel_server(pack(spec_class), Path(scratch, "spec.pickle"))
        known, prefix = {**LANGUAGES, **(languages or {})}, launcher() if read_only else []
        marker = _Marker(judge, trials, output, time_limit, seed, known, prefix)
        pool = ThreadPoolExecutor(_cores())
        try:
            marks = list(pool.map(marker.mark, submissions))
        finally:
            marker.is_cancelled.set()
            pool.shutdown(cancel_futures=True)
    save(output / "marks.csv", table(marks))
    return Rows(Report(asdict(it)) for it in marks)


def _for_the_student(found: dict[str, Any]) -> str:
    """The limits and the cases of a trial are the teacher's, so the student is to blame."""
    explanation: str = found["explanation"]
    if found["verdict"] == "limit" and found.get("limit") in ("messages", "rounds"):
        limit = explanation.partition(" at the limit of ")[2].partition(", which")[0]
        return f"it needs more than the {limit} that this trial allows" if limit else explanation
    if found["verdict"] == "inconclusive":
        return "it avoids part of the task: " + explanation.removeprefix("nothing failed, but ")
    return explanation


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _load(path: Path) -> type[Spec]:
    if not path.is_file():
        raise Error(f"there is no file {path}")
    # As for a script, the modules beside it can be imported.
    if (beside := str(path.resolve().parent)) not in sys.path:
        sys.path.append(beside)
    name = "ringleader_spec"
    classes = [
        it for it in runpy.run_path(str(path), run_name=name).values() if isinstance(it, type)
    ]
    specs = [it for it in classes if issubclass(it, Spec) and it.__module__ == name]
    if len(specs) != 1:
        raise Error(f"{path} must define one subclass of ringleader.Spec, and has {len(specs)}")
    return specs[0]


def _list(folder: Path, output: Path, spec_file: Path | None) -> list[Path]:
    if not folder.is_dir():
        raise Error(f"there is no folder {folder}")
    if output == folder.resolve():
        raise Error(f"{folder} has the submissions, so give another folder as the output")
    handed_in = filter(is_handed_in, sorted(folder.iterdir()))
    submissions = [it for it in handed_in if Path(os.path.realpath(it)) not in (output, spec_file)]
    if not submissions:
        raise Error(f"there is no submission in {folder}")
    return submissions


def _trials(spec: type[Spec], seed: int) -> list[Trial]:
    """Each has a seed of its own, and has been tried, so that no student fails for a wrong flag."""
    if not issubclass(spec, Spec):
        raise Error(f"{spec.__name__} is no spec; make it a subclass of ringleader.Spec")
    random = Random(seed)
    trials = [
        Trial(it.name, it.command, **{"seed": random.getrandbits(48), **it.flags})
        for it in spec.trials(random)
    ]
    if not trials:
        raise Error(f"{spec.__name__} has no trials, so nothing would be marked")

    class Failing:
        GOAL = getattr(spec, "GOAL", None)
        TOPOLOGY = getattr(spec, "TOPOLOGY", None)

        def start(self, *_: object) -> None:
            raise RuntimeError

        receive = start

    for trial in trials:
        if trial.command == "search" and trial.flags.get("seeds") is None:
            raise Error(
                f'give the trial "{trial.name}" a number of seeds, '
                "or a slow submission would be tried on fewer"
            )
        try:
            command = Command(trial.command, [Failing], [], {**trial.flags, "spec": spec})
            command.output(is_quiet=True, json=True, no_shrink=trial.command == "search")
        except Error as error:
            raise Error(f'the trial "{trial.name}" cannot be run: {error}') from None
    return trials


@dataclass
class _Marker:
    judge: str
    trials: list[Trial]
    output: Path
    time_limit: float
    seed: int
    languages: Languages
    launcher: list[str]
    is_cancelled: threading.Event = field(default_factory=threading.Event)

    def mark(self, submission: Path) -> Mark:
        began = time.monotonic()
        mark = Mark(printable(submission.name), "ok", seed=self.seed)
        with TemporaryDirectory(prefix="ringleader-", ignore_cleanup_errors=True) as scratch:
            page = self._try(submission, mark, Path(scratch), began + self.time_limit)
        mark.seconds = round(time.monotonic() - began, 1)
        if self.is_cancelled.is_set():
            return mark
        if page is None:
            # An earlier marking may have left one.
            (self.output / page_name(submission.name)).unlink(missing_ok=True)
        else:
            mark.page = page_name(submission.name)
            save(self.output / mark.page, page)
        return mark

    def _try(self, submission: Path, mark: Mark, scratch: Path, deadline: float) -> bytes | None:
        """Fills in the mark. Returns the page of the first trial that fails, if one does."""
        try:
            command, place = unpack(submission, scratch / "copy", self.languages)
        except UnreadableError as error:
            mark.verdict, mark.explanation = "unreadable", printable(str(error))
            return plain_page(mark, "")
        page, report = scratch / "run.html", scratch / "report.json"
        for trial in self.trials:
            flags = [word for it in trial.flags.items() for word in words(*it)]
            line = [program(), trial.command, *flags, "--json", "--html", str(page)]
            line += ["--exec", shlex.join([*self.launcher, *command]), "--spec", self.judge]
            page.unlink(missing_ok=True)
            status, printed = None, ""
            try:
                status, printed = self._execute(line, place, report, deadline)
                verdict, explanation = self._verdict(status, report, printed)
            except (OSError, ValueError) as error:
                # As when a submission has removed its own folder. The rest of the class goes on.
                verdict, explanation = "refused", f"the trial could not be finished: {error}"
            if verdict != "ok":
                mark.verdict, mark.trial = verdict, trial.name
                mark.explanation = printable(explanation[:_MOST_CHARS_EXPLAINED])
                mark.command = shlex.join([trial.command, *flags])
                has_run = status == 1 and page.is_file()
                return (
                    headed_page(mark, page.read_bytes()) if has_run else plain_page(mark, printed)
                )
        mark.explanation = "it passes every trial"
        return None

    def _execute(
        self, line: list[str], place: Path, report: Path, deadline: float
    ) -> tuple[int | None, str]:
        """Returns the status, or `None` if time ran out, and the end of what was printed."""
        printed = bytearray()
        reading, writing = os.pipe()

        def listen() -> None:
            with open(reading, "rb", buffering=0) as pipe:
                while more := pipe.read(1 << 16):
                    printed[:] = (printed + more)[-_MOST_BYTES_PRINTED:]

        listener = threading.Thread(target=listen, daemon=True)
        listener.start()
        with report.open("wb") as stdout, open(writing, "wb") as stderr:
            process = subprocess.Popen(
                line,
                cwd=place,
                env=environment(),
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
            )
        while (status := process.poll()) is None and time.monotonic() < deadline:
            if self.is_cancelled.wait(0.02):
                break
        # However ringleader ends, the programs that it has started end with it.
        process.kill()
        process.wait()
        listener.join(timeout=1)
        # Errors quote the command, and the student knows nothing of its launcher.
        launcher = "".join(f"{shlex.quote(word)} " for word in self.launcher)
        return status, printed.decode(errors="replace").replace(launcher, "")

    def _verdict(self, status: int | None, report: Path, printed: str) -> tuple[str, str]:
        if status is None:
            return "limit", f"it had not finished after {self.time_limit:g} seconds"
        if status in (0, 1):
            found: dict[str, Any] = json.loads(report.read_bytes())
            return found["verdict"], _for_the_student(found)
        before, begins, reason = f"\n{printed}".rpartition("\nerror: ")
        if not begins:
            return "refused", f"ringleader ended with the status {status}"
        # The last line of a traceback says most.
        last_words = [f"It last printed: {it}" for it in before.strip().splitlines()[-1:]]
        return "refused", ". ".join([" ".join(reason.split()), *last_words])
