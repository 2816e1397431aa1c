"""Each keyword has its plain meaning, or is refused."""

from pathlib import Path

import pytest

import ringleader
from ringleader._flags import words


@pytest.mark.parametrize(
    ("name", "value", "texts"),
    [
        ("crash", {1: 50, 2: 0}, ["1@50,2@0"]),
        ("crash", [(1, 50)], ["1@50"]),
        ("crash", [1, "2@5"], ["1,2@5"]),
        ("crash", [], []),
        ("ids", range(1, 4), ["1,2,3"]),
        ("ids", (3, 1), ["3,1"]),
        ("initiators", {9, 1}, ["1,9"]),
        ("links", {(1, 2): 10, (2, 3): 0.5}, ["1-2:10,2-3:0.5"]),
        ("links", {(1, 2): {"weight": 3}, (2, 3): {}}, ["1-2:3,2-3"]),
        ("links", {1: [2, 3], 2: {3: 4}}, ["1-2,1-3,2-3:4"]),
        ("links", [[1, 2], (2, 3, 4)], ["1-2,2-3:4"]),
        ("loss", [0, 0.1], ["0,0.1"]),
        ("delay", [1, "1..5"], ["1,1..5"]),
        ("pause", {1: range(20, 80), 2: (5, 9), 3: "7.."}, ["1@20..80", "2@5..9", "3@7.."]),
        ("cut", (1, 2), ["1-2"]),
        ("cut", [(1, 2), "2-3@5.."], ["1-2", "2-3@5.."]),
        ("cut", {(1, 2): range(5, 9)}, ["1-2@5..9"]),
        ("partition", [[1, 2], {3}], ["1,2/3"]),
        ("drift", {1: 0.5, 2: [0.4, 0.8]}, ["1=0.5", "2=0.4,0.8"]),
        ("link_loss", {(1, 2): 0.3}, ["1-2=0.3"]),
        ("crash", {"leader": "15s"}, ["leader@15s"]),
        ("pause", {"leader": ("1s", "2.5s")}, ["leader@1s..2.5s"]),
        ("cut", ("leader", 2), ["leader-2"]),
        ("cut", ("1-2", "2-3"), ["1-2", "2-3"]),
        ("id_range", range(10, 100), ["10..99"]),
        ("id_range", (10, 99), ["10..99"]),
        ("chaos", ["crash", "cut"], ["crash,cut"]),
        ("trace", Path("a b.jsonl"), ["a b.jsonl"]),
    ],
)
def test_a_form_has_its_plain_meaning(name, value, texts):
    assert words(name, value) == [f"--{name.replace('_', '-')}={text}" for text in texts]


@pytest.mark.parametrize(
    "flags",
    [
        {"crash": (1, 2)},
        {"crash": ("leader", 100)},
        {"delay": ("10ms", "50ms")},
        {"id_range": [10, 99]},
        {"crash": {1: None}},
        {"delay": (1, 5)},
        {"initiators": []},
        {"pause": {1: 20}},
        {"cut": [(1, 2, 30)]},
        {"ids": {1: 2}},
        {"ids": [True, 2]},
        {"link_delay": {(1, 2): (5, 9)}},
    ],
)
def test_a_form_without_one_is_refused(flags):
    with pytest.raises(ringleader.Error, match=f"{next(iter(flags))}=.* no plain meaning"):
        ringleader.run("bully", **flags)


def test_the_forms_reach_the_run():
    assert ringleader.run("lcr", ids=[1, 2, 3], crash={1: 50}).messages > 6
    assert ringleader.run("ghs", links={(1, 2): 10, (2, 3): 1, (1, 3): 2}).tree_weight == 3
    assert [row.x_value for row in ringleader.compare("hs", nodes=3, loss=[0, 0.1])] == [0, 0.1]


def test_the_leader_is_struck_at_a_time():
    report = ringleader.run("raft", nodes=3, round="100ms", crash={"leader": "10s"}, run_for="30s")
    in_rounds = ringleader.run("raft", nodes=3, crash="leader@100", run_for=300)
    assert len(report.outages) == 1
    assert (report.outages, report.messages) == (in_rounds.outages, in_rounds.messages)
    assert isinstance(report.notes, list)


def test_a_store_has_the_clients_that_are_asked_for():
    history = ringleader.run("abd", nodes=3, clients=2, operations=20, keys=2).history
    assert len(history) == 40
    assert [len({it[name] for it in history}) for name in ("client", "key")] == [2, 2]


def test_the_switches_of_a_search_and_a_check():
    assert ringleader.search("lcr", nodes=5, loss=1, seeds=1, no_shrink=True).nodes == 5
    report = ringleader.search("raft", nodes=3, chaos=True, lasting=True, safety_only=True, seeds=5)
    assert report.verdict == "ok" and report.reached
    once, twice = (ringleader.check("lcr", nodes=3, max_duplicates=it) for it in (0, 1))
    assert (once.explanation, once.states) != (twice.explanation, twice.states)


def test_a_time_limit_gives_a_report():
    report = ringleader.run("raft", nodes=3, run_for=10**12, engine="sim", time_limit=0.1)
    assert (report.verdict, report.limit) == ("limit", "time")


def test_no_output_replaces_the_source_of_the_class(tmp_path, monkeypatch):
    source = tmp_path / "copy_of_hs.py"
    source.write_text((Path(__file__).parents[1] / "examples/hs.py").read_text())
    monkeypatch.syspath_prepend(tmp_path)
    from copy_of_hs import Hs

    with pytest.raises(ringleader.Error, match="is the source of Hs"):
        ringleader.run(Hs, nodes=2, trace=source)
