"""The Java helper, through the Python package. CLASSPATH must have Gson and the classes."""

import os
import shutil
from pathlib import Path
from shlex import quote

import pytest

import ringleader

SLOW_START = {"step_limit": 60}


@pytest.mark.parametrize("engine", ["lockstep", "sim"])
def test_hs_gives_the_built_in_counts(engine):
    own = ringleader.run(exec="java MyHs", nodes=40, engine=engine, **SLOW_START)
    built_in = ringleader.run("hs", nodes=40, engine=engine)
    for field in ("verdict", "leader", "sent", "rounds", "phases"):
        assert own[field] == built_in[field]


def test_hs_gives_the_built_in_textbook_cost():
    own, built_in = ringleader.compare("hs", exec="java MyHs", nodes=5, **SLOW_START)
    assert own.formula_value == built_in.formula_value == 165


def test_hs_runs_from_its_source_and_has_as_many_states_as_in_rust():
    source = quote(str(Path(__file__).parents[1] / "examples" / "MyHs.java"))
    own = ringleader.check(exec=f"java {source}", nodes=4, **SLOW_START)
    assert (own.verdict, own.states) == ("ok", ringleader.check("hs", nodes=4).states)


def test_a_planted_bug_is_shrunk_replayed_and_drawn(tmp_path):
    program = {"exec": "java Trials careless", **SLOW_START}
    trace, page = tmp_path / "bug.jsonl", tmp_path / "bug.html"
    found = ringleader.search(nodes=8, seeds=5, trace=trace, html=page, **program)
    replayed = ringleader.replay(trace, **program)
    assert (found.verdict, replayed.verdict, replayed.nodes) == ("no-leader", "no-leader", 3)
    assert "hopsLeft" in trace.read_text()
    assert "<canvas" in page.read_text()


def test_a_lock_with_an_option():
    program, visits = {"exec": "java Trials central", **SLOW_START}, {"nodes": 4, "entries": 2}
    own, built_in = ringleader.run(**program, **visits), ringleader.run("central", **visits)
    assert (own.verdict, own.messages, own.rounds) == ("ok", built_in.messages, built_in.rounds)
    assert ringleader.check(generous=True, nodes=3, **program).verdict == "overlap"


def test_values_storage_invariants_printing_and_exceptions(capsys):
    program = {"exec": "java Trials keeper", **SLOW_START}
    report = ringleader.run(links="1-2:2.5", crash="2@3", recover="2@4", **program)
    assert (report.verdict, report.results) == ("ok", {"lives": "2"})
    assert "life 2" in capsys.readouterr().err

    failed = ringleader.run(links="1-2:2.5", divisor=0, **program)
    assert "ArithmeticException: / by zero, at Trials.java:" in failed.explanation
    with pytest.raises(ringleader.Error, match="it takes two"):
        ringleader.run(nodes=3, **program)


def test_a_failure_in_show_is_shown_and_changes_no_verdict(tmp_path):
    program = {"exec": "java Trials keeper", **SLOW_START}
    assert ringleader.run(links="1-2:2.5", trace=tmp_path / "run.jsonl", **program)
    assert "IllegalStateException: too shy" in (tmp_path / "run.jsonl").read_text()


def test_a_class_without_a_timeout_handler_refuses_a_timeout():
    with pytest.raises(ringleader.Error, match="takes no timeout"):
        ringleader.run(exec="java MyHs", nodes=2, timeout=5, **SLOW_START)


def test_generated_states_and_messages_come_back_unchanged():
    report = ringleader.run(exec="java States generated", nodes=600, engine="sim", **SLOW_START)
    assert (report.verdict, report.delivered) == ("ok", {"parcel": 600}), report


@pytest.mark.parametrize(
    ("trial", "cause"),
    [
        ("lock", "ReentrantLock"),
        ("lambda", "a lambda"),
        ("subclass", "a subclass of java.util.ArrayList"),
        ("view", "copy it into a new collection"),
        ("constructor", "would come back changed"),
        ("moved-key", "hashCode has changed"),
    ],
)
def test_what_cannot_be_copied_is_refused_with_the_name_of_its_field(trial, cause):
    report = ringleader.run(exec=f"java States {trial}", nodes=1, **SLOW_START)
    assert report.verdict == "panicked"
    assert "message.contents.other cannot be copied" in report.explanation
    assert cause in report.explanation


def test_a_subclass_stays_one():
    assert ringleader.run(exec="java Demoted", nodes=2, **SLOW_START).verdict == "multiple-leaders"


def test_a_class_that_inherits_its_stable_storage_recovers_as_itself():
    faults = {"crash": {1: 2}, "recover": {1: 3}}
    assert ringleader.run(exec="java Trials heir", nodes=1, **faults, **SLOW_START).leader == 1


def test_a_message_shows_as_it_prints(tmp_path):
    trace = tmp_path / "run.jsonl"
    assert ringleader.run(exec="java States generated", nodes=9, trace=trace, **SLOW_START)
    assert "ballot: Pair[one=1, other=[BLUE, RED]]" in trace.read_text()
    assert ringleader.replay(trace, exec="java States generated", **SLOW_START)


@pytest.mark.parametrize("command", [ringleader.run, ringleader.check])
def test_a_shared_static_field_is_refused_by_name(command):
    source = quote(str(Path(__file__).with_name("States.java")))
    program = source if command is ringleader.run else "States"
    with pytest.raises(ringleader.Error, match="the static field Board.best, which is shared"):
        command(exec=f"java {program} static", nodes=3, **SLOW_START)


def test_an_id_that_would_be_negative_is_refused():
    assert ringleader.run(exec="java MyHs", ids=[1, 2**63 - 1], **SLOW_START).leader == 2**63 - 1
    with pytest.raises(ringleader.Error, match="too large for a long"):
        ringleader.run(exec="java MyHs", ids=[1, 2**63], **SLOW_START)


def test_a_spec_reads_the_records_of_a_process_that_has_crashed():
    programs = {"exec": "java Recording", "spec": "java Recording spec", **SLOW_START}
    assert ringleader.run(nodes=3, crash="1@0", **programs)
    report = ringleader.run(nodes=3, crash="1@5", **programs)
    assert report.explanation.startswith('the invariant "nobody dies with news" fails')


def test_a_claim_that_must_sometimes_hold():
    programs = {"exec": "java Recording", "spec": "java Recording spec", **SLOW_START}
    met, unmet = (ringleader.search(nodes=3, seeds=2, crash=it, **programs) for it in ([], [3]))
    assert (met.verdict, met.reached["3 has news"]) == ("ok", 2)
    assert (unmet.verdict, unmet.reached["3 has news"]) == ("inconclusive", 0)


def test_a_folder_that_has_a_copy_of_the_helper_is_marked(tmp_path, monkeypatch):
    class Election(ringleader.Spec):
        GOAL = "highest-leader"
        TOPOLOGY = "ring"

        @staticmethod
        def trials(random):
            return [ringleader.Trial("three", "run", nodes=3, **SLOW_START)]

    java, folder = Path(__file__).parents[1], tmp_path / "in/ada"
    folder.mkdir(parents=True)
    for source in ("Ringleader.java", "examples/MyHs.java"):
        shutil.copy(java / source, folder)
    # The manual's CLASSPATH is relative too.
    classes = [os.path.relpath(it, tmp_path) for it in os.environ["CLASSPATH"].split(os.pathsep)]
    monkeypatch.setenv("CLASSPATH", os.pathsep.join(classes))
    monkeypatch.chdir(tmp_path)
    (row,) = ringleader.mark(Election, "in")
    assert row.verdict == "ok"


def test_a_trace_from_the_helper_of_an_earlier_release_replays():
    assert ringleader.replay(
        Path(__file__).parent / "stored.jsonl", exec="java Stored", **SLOW_START
    )


def test_a_store():
    report = ringleader.run(exec="java Trials store", nodes=3, operations=30, **SLOW_START)
    assert report.verdict == "ok"
    outcomes = {(it["op"], it["outcome"]) for it in report.history}
    assert outcomes >= {("read", "ok"), ("write", "ok"), ("cas", "ok"), ("read", "refused")}
