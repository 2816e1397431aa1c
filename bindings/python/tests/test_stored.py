"""What an earlier release has recorded. Never write those traces again."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import ringleader

TRACE = Path(__file__).parent / "stored/values.jsonl"


def replay(tmp_path, old="", new=""):
    source = TRACE.with_suffix(".py").read_text()
    assert old in source
    (tmp_path / "values.py").write_text(source.replace(old, new))
    return ringleader.replay(TRACE, exec=shlex.join([sys.executable, str(tmp_path / "values.py")]))


def test_tuples_dicts_and_classes_replay_and_draw(tmp_path):
    assert replay(tmp_path).leader == 2
    subprocess.run(["ringleader", "view", TRACE, "--output", tmp_path / "run.html"], check=True)


@pytest.mark.parametrize(
    "change",
    [("cx.id), 1, [", "cx.id), 2, ["), ('cancel_timer(("wait", 2', 'cancel_timer(("wait", 1')],
)
def test_other_code_still_diverges(change, tmp_path):
    with pytest.raises(ringleader.Error, match="line"):
        replay(tmp_path, *change)
