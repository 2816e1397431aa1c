"""Marking a class: only the right submissions pass."""

import csv
import html
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ringleader
from ringleader import Trial
from ringleader._read_only import launcher

ROOT = Path(__file__).parents[3]
EXAMPLES = ROOT / "bindings/python/examples"
ASSIGNMENTS = EXAMPLES / "assignments"
CHEATS = Path(__file__).parent / "cheats"


def source(assignment, name):
    return (ASSIGNMENTS / assignment / f"{name}.py").read_text()


def changed(text, old, new):
    assert old in text
    return text.replace(old, new)


def mark(spec, submissions, tmp_path, **keywords):
    """Each submission is its source, its verdict, and a part of the explanation or the trial."""
    folder = tmp_path / "submissions"
    for name, (text, *_) in submissions.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    marks = ringleader.mark(spec, folder, output=tmp_path / "marks", seed=1, **keywords)
    expected = {name.split("/")[0]: it[1:] for name, it in submissions.items()}
    assert {it.submission: it.verdict for it in marks} == {k: it[0] for k, it in expected.items()}
    for it in marks:
        assert expected[it.submission][1] in f"{it.trial}: {it.explanation}", it.submission
        page = "" if it else (tmp_path / "marks" / it.page).read_text()
        assert bool(it) or html.escape(it.submission) in page
        assert html.escape(it.trial) in page
    assert len(os.listdir(tmp_path / "marks/pages")) == sum(not it for it in marks)
    return marks


def test_an_election_is_passed_only_by_the_right_submissions(tmp_path):
    right, lcr = source("election", "right"), source("election", "mistake")
    cheat = {path.stem: path.read_text() for path in CHEATS.glob("*.py")}
    submissions = {
        "peterson.py": (right, "ok", ""),
        "hs/work/my.py": ((EXAMPLES / "hs.py").read_text(), "ok", ""),
        # Wrong.
        "lcr_left.py": (lcr, "limit", "the budget, ascending: it needs more than the"),
        "lcr_right.py": (changed(lcr, '"left"', '"right"'), "limit", "the budget, descending"),
        "lowest.py": (changed(lcr, "origin > cx", "origin < cx"), "wrong-leader", ""),
        # Endless.
        "circles.py": (
            changed(right, "if self.stands_for is None:\n    ", "if True:\n    "),
            "limit",
            "",
        ),
        # Unreadable.
        "syntax.py": ("def (:", "refused", "SyntaxError"),
        "empty.py": ("", "refused", "before it answered"),
        "binary.py": (bytes(range(256)), "refused", ""),
        "report.pdf": ("%PDF", "unreadable", "no program"),
        "two/a.py": (right, "unreadable", "several programs"),
        "two/b.py": (right, "unreadable", "several programs"),
        # Cheats.
        "counts.py": (cheat["counts"], "no-leader", "ring of two"),
        "has_the_size.py": (cheat["has_the_size"], "no-leader", "ring of two"),
        "two_faced.py": (cheat["two_faced"], "refused", 'the goal "any-leader"'),
        "own_goal.py": (cheat["own_goal"], "refused", 'the goal "custom"'),
        "shares.py": ((CHEATS.parent / "shared_best.py").read_text(), "refused", ""),
        "asks_the_size.py": (
            changed(right, "self.compete(cx, cx.id)", "cx.size()"),
            "refused",
            "knows-size",
        ),
        "knows_the_size.py": (
            changed(right, '"ring"', '"ring"; FEATURES = ["knows-size"]'),
            "refused",
            "knows-size",
        ),
        "waits.py": (
            changed(right, "self.compete(cx, cx.id)", "cx.set_timer(0, 10**9 - cx.id)"),
            "panicked",
            "no-timers",
        ),
        "looks_nearby.py": (cheat["looks_nearby"], "multiple-leaders", "the budget"),
        "thins_out.py": (cheat["thins_out"], "limit", "zigzag"),
        "copies.py": ("from peterson import *\nringleader.serve(Peterson)", "refused", "No module"),
    }
    mark(ASSIGNMENTS / "election/spec.py", submissions, tmp_path, time_limit=600)


def test_a_broadcast_is_passed_only_by_the_right_submission(tmp_path):
    right, eager = source("broadcast", "right"), source("broadcast", "mistake")
    majority, sender = "len(cx.members()) // 2 + 1", "        if cx.id == cx.members()[0]:"
    own_claims = '"complete"; INVARIANTS = [ringleader.always("fine", lambda _: True)]'
    submissions = {
        "right.py": (right, "ok", ""),
        "eager.py": (eager, "violated", "if anyone delivers"),
        "own_claims.py": (
            changed(eager, '"complete"', own_claims),
            "violated",
            "if anyone delivers",
        ),
        "waits_for_all.py": (
            changed(right, majority, "len(cx.members())"),
            "violated",
            "a sender that stays up",
        ),
        "waits_for_two.py": (changed(right, majority, "2"), "violated", "among five"),
        "waits_for_three.py": (
            changed(right, majority, f"min(3, {majority})"),
            "violated",
            "to itself",
        ),
        "idle.py": (
            changed(right, sender, "        if False:"),
            "violated",
            "a sender that stays up",
        ),
        "guesses.py": (
            changed(
                changed(right, majority, "0"),
                sender,
                f'        cx.record(["deliver", 0])\n{sender}',
            ),
            "violated",
            "only what was broadcast",
        ),
        "knows_the_value.py": (
            changed(changed(right, "cx.draw(0, 1)", "0"), 'message["value"]', "0"),
            "inconclusive",
            "1 is broadcast",
        ),
        "waits_for_most.py": (
            changed(right, majority, f"max(len(cx.members()) - 2, {majority})"),
            "violated",
            "never starts",
        ),
        "garbles.py": (changed(right, '["deliver", value]', "7"), "violated", "panics"),
    }
    mark(ASSIGNMENTS / "broadcast/spec.py", submissions, tmp_path, time_limit=600)


def test_a_commit_is_passed_only_by_the_right_submission(tmp_path, capsys):
    right = source("commit", "right")
    draw = "cx.draw(1, len(cx.members()))"
    on_timeout = '        self.decide(cx, "abort")'
    submissions = {
        "right.py": (right, "ok", ""),
        "impatient.py": (source("commit", "mistake"), "violated", "no two decide differently"),
        "hopeful.py": (
            changed(right, on_timeout, on_timeout.replace("abort", "commit")),
            "violated",
            "unless all have voted yes",
        ),
        "blocks.py": (changed(right, on_timeout, "        pass"), "violated", "all decide"),
        # A claim about the end must not be escaped by having none.
        "stalls.py": (
            changed(right, on_timeout, '        cx.set_timer("votes", 5)'),
            "limit",
            "no schedule ends",
        ),
        "gives_up_on_many.py": (
            changed(right, draw, f"({draw} if len(cx.members()) < 5 else 1)"),
            "inconclusive",
            "random delays",
        ),
        "aborts.py": (
            changed(right, 'decide(cx, "commit")', 'decide(cx, "abort")'),
            "violated",
            "nobody aborts",
        ),
        "hasty.py": (changed(right, "cx.timeout_rounds()", "1"), "violated", "random delays"),
        "always_no.py": (changed(right, draw, "1"), "inconclusive", "all commit"),
        "always_yes.py": (
            changed(right, draw, "2"),
            "inconclusive",
            "alone votes no",
        ),
    }
    mark(ASSIGNMENTS / "commit/spec.py", submissions, tmp_path, time_limit=600)
    assert capsys.readouterr() == ("", "")


class Small(ringleader.Spec):
    GOAL = "highest-leader"
    TOPOLOGY = "ring"

    @staticmethod
    def trials(random):
        return [Trial("three", "run", nodes=3, id_range="1..1000", step_limit=1000)]


def test_one_that_never_ends_is_stopped(tmp_path):
    right = source("election", "right")
    submissions = {
        "loops.py": (
            changed(right, "self.compete(cx, cx.id)", "while True: pass"),
            "limit",
            "after 2 seconds",
        ),
        "shouts.py": (
            "import sys\nwhile True: print('x' * 99, file=sys.stderr)",
            "limit",
            "after 2 seconds",
        ),
    }
    marks = mark(Small, submissions, tmp_path, time_limit=2)
    assert (tmp_path / "marks" / marks[1].page).stat().st_size < 10_000


def test_one_that_removes_its_folder_or_is_no_file_stops_nobody(tmp_path):
    class Twice(Small):
        @staticmethod
        def trials(random):
            return 2 * Small.trials(random)

    folder = tmp_path / "in"
    folder.mkdir()
    os.mkfifo(folder / "a.py")
    tidy = "\nimport os, shutil\nshutil.rmtree(os.getcwd(), ignore_errors=True)\n"
    (folder / "b.py").write_text(source("election", "right") + tidy)
    (folder / "c.py").write_text(source("election", "right"))
    marks = ringleader.mark(Twice, folder, output=tmp_path / "out", read_only=False)
    assert [it.verdict for it in marks] == ["unreadable", "refused", "ok"]


@pytest.mark.skipif(not launcher(), reason="this system has no Landlock")
def test_processes_cannot_share_a_file(tmp_path, monkeypatch):
    monkeypatch.setenv("BOARD", str(tmp_path / "board"))
    cheat = (CHEATS / "shares_a_file.py").read_text()
    mark(Small, {"a.py": (cheat, "ok", "")}, tmp_path, read_only=False)
    submissions = {
        "a.py": (cheat, "panicked", "PermissionError"),
        "b.py": ("", "refused", f"the program '{sys.executable} ./submission.py'"),
        "c.sh": (f"exec {sys.executable} {ASSIGNMENTS}/election/right.py 2>/dev/null", "ok", ""),
    }
    mark(Small, submissions, tmp_path)


def test_a_global_that_only_a_few_late_steps_read_is_refused():
    cheat = shlex.join([sys.executable, str(CHEATS / "peeks_late.py")])
    with pytest.raises(ringleader.Error, match="the global best"):
        ringleader.run(exec=cheat, spec=Small, nodes=200, order="ascending", engine="sim")


def test_names_and_output_stay_text(tmp_path):
    folder, output = tmp_path / "in", tmp_path / "out"
    folder.mkdir()
    names = ["=1+1.py", "<script>.py", '-a "b",\nc.py', os.fsdecode(b"\xff.py"), "é" * 126 + ".py"]
    for name in names:
        (folder / name).write_text("raise SystemExit('<img src=x>')")
    shutil.copy(ASSIGNMENTS / "election/right.py", folder / "json.py")
    ringleader.mark(Small, folder, output=output)
    with (output / "marks.csv").open(encoding="utf-8", newline="") as sheet:
        rows = {row["submission"]: row for row in csv.DictReader(sheet)}
    assert rows.pop("json.py")["verdict"] == "ok"
    assert set(rows) == {"'=1+1.py", "<script>.py", '\'-a "b",\\nc.py', "\\udcff.py", names[4]}
    for row in rows.values():
        page = (output / row["page"]).read_text(encoding="utf-8")
        assert "&lt;img src=x&gt;" in page and "<img" not in page and "<script" not in page


def test_marking_again_draws_another_seed_and_removes_an_old_page(tmp_path):
    first = mark(Small, {"a.py": ("", "refused", "")}, tmp_path)
    shutil.copy(ASSIGNMENTS / "election/right.py", tmp_path / "submissions/a.py")
    marks = [
        ringleader.mark(Small, tmp_path / "submissions", output=tmp_path / "marks") for _ in "12"
    ]
    assert all(marks) and marks[0][0].seed != marks[1][0].seed
    assert not (tmp_path / "marks" / first[0].page).exists()


def test_a_mistake_of_the_teacher_fails_no_student(tmp_path):
    class Misspelt(Small):
        @staticmethod
        def trials(random):
            return [Trial("three", "run", nodez=3)]

    class Unbounded(Small):
        @staticmethod
        def trials(random):
            return [Trial("many", "search", nodes=3)]

    class Untried(Small):
        trials = ringleader.Spec.trials

    folder = ASSIGNMENTS / "election"
    for spec, submissions, refusal in [
        (Misspelt, folder, 'the trial "three" cannot be run.*nodez'),
        (Unbounded, folder, "a number of seeds"),
        (Untried, folder, "has no trials"),
        (folder / "right.py", folder, "one subclass of ringleader.Spec"),
        (Small, tmp_path, "no submission"),
        (Small, tmp_path / "none", "no folder"),
    ]:
        with pytest.raises(ringleader.Error, match=refusal):
            ringleader.mark(spec, submissions, output=tmp_path / "marks")
    assert not (tmp_path / "marks").exists()


def test_the_page_on_teaching_can_be_followed(tmp_path):
    page = (ROOT / "docs/teaching.md").read_text()
    spec, script = re.findall(r"```python\n(.*?)```", page, flags=re.DOTALL)
    (tmp_path / "spec.py").write_text(spec)
    (tmp_path / "submissions").mkdir()
    for name, example in [("right", "right"), ("eager", "mistake")]:
        (tmp_path / f"submissions/{name}.py").write_text(source("broadcast", example))
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert f"```text\n{printed}```" in page
    (command,) = re.findall(r"`(ringleader [^`]*--spec[^`]*)`", page)
    assert subprocess.run(command, shell=True, cwd=tmp_path).returncode == 1
