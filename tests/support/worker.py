"""The AArch64 end of support.aarch64: answers calls until its connection closes."""

import contextlib
import faulthandler
import importlib
import resource
import sys
import traceback
from multiprocessing.connection import Connection
from pathlib import Path


def answer(request):
    from support import wire

    try:
        module, name, arguments = wire.decode(request)
        result = getattr(importlib.import_module(module), name)(*arguments)
        return wire.encode((result, None, None))
    except Exception as error:  # noqa: BLE001 - raised again at the other end
        trace = traceback.format_exc()
        try:
            reply = wire.encode((None, error, trace))
            wire.decode(reply)
        except Exception:  # noqa: BLE001 - not every exception survives pickling
            reply = wire.encode((None, RuntimeError(repr(error)), trace))
        return reply


def main():
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    faulthandler.enable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with Connection(int(sys.argv[1])) as connection, contextlib.suppress(EOFError):
        while True:
            connection.send_bytes(answer(connection.recv_bytes()))


if __name__ == "__main__":
    main()
