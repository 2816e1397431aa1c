"""Lines to and from ringleader."""

import json
import os
import sys
from typing import Any

_to_text = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode
_from_text = json.JSONDecoder().raw_decode


class Wire:
    """Takes standard input and output for itself. From then on, `print` goes to standard error."""

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout.flush()
        sys.stdout = sys.stderr

    def read(self) -> dict[str, Any]:
        """The next line, which is empty at the end."""
        line = self._input.readline().decode()
        return _from_text(line)[0] if line.endswith("\n") else {}

    def write(self, line: dict[str, Any]) -> None:
        # A state is in base 64, so it is quicker not to look through it for what must be escaped.
        state = line.pop("state") if len(line) > 1 and line.get("state") else None
        text = _to_text(line)
        if state:
            text = f'{text[:-1]},"state":"{state}"}}'
        self._output.write(text.encode() + b"\n")
        self._output.flush()

    def ask(self, question: str, **details: int) -> Any:
        self.write({"ask": question, **details})
        return self.read()["answer"]
