"""Starts a submission that can write no file, so that its processes cannot share one.

This is a script, and its arguments are the submission's command. It uses Linux's Landlock, which
needs no privileges.
"""

import ctypes
import os
import struct
import sys

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_NO_NEW_PRIVILEGES = 38
_WRITE, _TRUNCATE = 1 << 1, 1 << 14
_REMOVE_OR_MAKE = sum(1 << bit for bit in range(4, 13))


def launcher() -> list[str]:
    """The words that go before a command. There are none on a system without Landlock."""
    return [sys.executable, "-I", "-S", __file__] if _version() else []


def _call(function: str, *arguments: int | bytes) -> int:
    words = [ctypes.c_long(it) if isinstance(it, int) else it for it in arguments]
    result: int = ctypes.CDLL(None, use_errno=True)[function](*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _version() -> int:
    try:
        return (
            _call("syscall", _CREATE_RULESET, 0, 0, _ASK_VERSION) if sys.platform == "linux" else 0
        )
    except OSError:
        return 0


def _forbid_writing() -> None:
    forbidden = _WRITE | _REMOVE_OR_MAKE | (_TRUNCATE if _version() >= 3 else 0)
    rules = _call("syscall", _CREATE_RULESET, struct.pack("=Q", forbidden), 8, 0)
    exception = struct.pack("=Qi", _WRITE, os.open(os.devnull, os.O_RDONLY))
    _call("syscall", _ADD_RULE, rules, _PATH_BENEATH, exception, 0)
    _call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    _call("syscall", _RESTRICT_SELF, rules, 0)


if __name__ == "__main__":
    _forbid_writing()
    try:
        os.execvp(sys.argv[1], sys.argv[1:])
    except OSError as error:
        sys.exit(f"{sys.argv[1]} cannot be started: {error.strerror}")
