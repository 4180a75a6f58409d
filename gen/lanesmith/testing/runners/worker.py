"""A second Python, for work whose crash or hang must not be this one's."""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryFile
from typing import Any, TypeVar

from lanesmith.errors import LanesmithError
from lanesmith.toolchain.commands import last_words

_Result = TypeVar("_Result")
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class _Worker:
    def __init__(self) -> None:
        self._messages = TemporaryFile("a+", errors="replace")  # noqa: SIM115 - see stop
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._messages,
        )

    def exchange(self, request: bytes) -> Any:
        process = self._process
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(request)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            status = process.wait()
        self._messages.seek(0)
        raise LanesmithError(f"the emulator failed: {last_words(self._messages.read(), status)}")

    def stop(self) -> None:
        self._process.kill()
        with suppress(BrokenPipeError), self._messages, self._process:
            pass


_idle: dict[int, list[_Worker]] = {}  # By process, since a fork must not share its parent's.


def isolated(function: Callable[..., _Result], *arguments: object) -> _Result:
    """`function(*arguments)`, in a process that lasts from call to call. All of it is pickled."""
    request = pickle.dumps((function, arguments))
    idle = _idle.setdefault(os.getpid(), [])
    try:
        worker = idle.pop()
    except IndexError:
        worker = _Worker()
    try:
        result: _Result
        result, failure = worker.exchange(request)
    except BaseException:
        worker.stop()  # After an interrupt too, or the next call would get this one's answer.
        raise
    idle.append(worker)
    if failure:
        raise failure
    return result


@atexit.register
def stop() -> None:
    for worker in _idle.pop(os.getpid(), []):
        worker.stop()


def serve() -> None:
    """The worker's end, which answers until its input closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The caller decides what an interrupt ends.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Nothing that is printed may pass for a reply.
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, arguments = pickle.load(sys.stdin.buffer)
        try:
            reply = pickle.dumps((function(*arguments), None))
        except LanesmithError as error:
            reply = pickle.dumps((None, LanesmithError(str(error))))
        except Exception:  # noqa: BLE001 - raised again at the other end
            reply = pickle.dumps((None, RuntimeError(f"in the worker:\n{traceback.format_exc()}")))
        replies.write(reply)
        replies.flush()
