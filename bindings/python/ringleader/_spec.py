"""What a teacher writes: an assignment's goal, its claims, and its trials."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from random import Random


class Trial:
    """One command that a submission must pass, as in `Trial("small rings", "check", nodes=4)`.

    The command is `"run"`, `"check"` or `"search"`, and the keywords are those of that function.
    """

    def __init__(self, name: str, command: str, /, **flags: object) -> None:
        if command not in ("run", "check", "search"):
            raise ValueError(f'a trial is a "run", a "check" or a "search", and not {command!r}')
        self.name = name
        self.command = command
        self.flags = flags


class Spec:
    """The base of a specification, which judges a submission and takes no step of its own.

    Like a protocol, it has a `GOAL` and a `TOPOLOGY`, and may have `FEATURES`, `OPTIONS` and
    `INVARIANTS`. These take the place of the submission's. Its claims see records and no states.
    """

    @staticmethod
    def trials(random: "Random") -> list[Trial]:
        """What `mark` tries, in order. Take sizes from `random`, so that nobody can know them."""
        return []
