"""The Java helper, through the Python package. CLASSPATH must have Gson and the classes."""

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
