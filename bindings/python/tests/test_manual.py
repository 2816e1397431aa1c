"""The pages on Python and Java, followed from top to bottom.

Each block of code is saved under the file's name that comes last before it. Each command that
follows `$` is run, and must print the lines that are shown below it.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("page", ["python.md", "java.md"])
def test_the_commands_print_what_is_shown(page, tmp_path):
    shutil.copy(ROOT / "bindings/java/Ringleader.java", tmp_path)
    environment, commands_run = dict(os.environ), 0
    parts = re.split(r"```(\w+)\n(.*?)```", (ROOT / "docs" / page).read_text(), flags=re.DOTALL)
    for prose, language, block in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
        if language in ("python", "java"):
            (tmp_path / re.findall(r"`(\w+\.(?:py|java))`", prose)[-1]).write_text(block)
        for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, flags=re.MULTILINE):
            if command.startswith("export "):
                environment.update([command.removeprefix("export ").split("=")])
                continue
            done = subprocess.run(
                command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            is_failure = "verdict" in shown and "verdict   ok" not in shown
            assert done.returncode == is_failure, done
            assert set(shown.splitlines()) <= set(done.stdout.splitlines()), done
            commands_run += 1
    assert commands_run >= 3
