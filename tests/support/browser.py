"""Headless Chromium, driven through the DevTools protocol on a pair of pipes."""

import base64
import json
import os
import select
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count
from tempfile import TemporaryDirectory

from support.tools import run

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_OPTIONS = (
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
    "--disable-lcd-text",
)
# Chromium wants the protocol on descriptors 3 and 4.
_ON_3_AND_4 = 'exec "$@" 3<&0 4>&1 </dev/null >&2'
_TIMEOUT_SECONDS = 60
_PROBLEMS = ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")
_TWO_FRAMES = "new Promise((r) => requestAnimationFrame(() => requestAnimationFrame(r)))"
CONTROL = 2


class BrowserError(Exception):
    pass


def _starts(name):
    """Ubuntu's chromium-browser can be a stub that only asks for its snap."""
    return shutil.which(name) and run(name, "--version", status=None).returncode == 0


@contextmanager
def chromium():
    program = next(filter(_starts, _NAMES), None)
    if program is None:
        raise BrowserError("Chromium is missing; run: scripts/install-tools browser")
    # As root it refuses to start inside its sandbox.
    options = [*_OPTIONS, *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as profile,
        subprocess.Popen(
            ["sh", "-c", _ON_3_AND_4, "sh", program, *options, f"--user-data-dir={profile}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        ) as process,
    ):
        try:
            yield Browser(process)
        finally:
            process.terminate()


class Browser:
    def __init__(self, process):
        self.events = []
        self._process = process
        self._numbers = count(1)
        self._unread = b""

    def call(self, method, session=None, **parameters):
        number = next(self._numbers)
        message = {"id": number, "method": method, "params": parameters}
        if session:
            message["sessionId"] = session
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        while (answer := self._receive()).get("id") != number:
            self.events.append(answer)
        if "error" in answer:
            raise BrowserError(f"{method}: {answer['error']}")
        return answer["result"]

    def wait_for(self, method, session):
        while not any((e["method"], e.get("sessionId")) == (method, session) for e in self.events):
            self.events.append(self._receive())

    def _receive(self):
        output = self._process.stdout
        while b"\0" not in self._unread:
            answered, _, _ = select.select([output], [], [], _TIMEOUT_SECONDS)
            if not (data := answered and output.read(1 << 20)):
                raise BrowserError("Chromium stopped answering")
            self._unread += data
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)

    @contextmanager
    def open(self, path, width=1280, height=900, scheme="light"):
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        session = self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        page = Page(self, session)
        for domain in ("Page", "Runtime", "Log", "Network"):
            page.call(f"{domain}.enable")
        page.resize(width, height)
        page.prefer(scheme)
        page.call("Page.navigate", url=path.absolute().as_uri())
        self.wait_for("Page.loadEventFired", session)
        page.settle()
        try:
            yield page
        finally:
            self.call("Target.closeTarget", targetId=target)


class Page:
    def __init__(self, browser, session):
        self._browser = browser
        self._session = session

    def call(self, method, **parameters):
        return self._browser.call(method, self._session, **parameters)

    def evaluate(self, script):
        answer = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in answer:
            raise BrowserError(f"{script}: {answer['result'].get('description')}")
        return answer["result"].get("value")

    def settle(self):
        self.evaluate(_TWO_FRAMES)

    def of(self, selector, expression):
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).{expression}")

    def box(self, selector):
        return self.of(selector, "getBoundingClientRect().toJSON()")

    def resize(self, width, height):
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def prefer(self, scheme):
        feature = {"name": "prefers-color-scheme", "value": scheme}
        self.call("Emulation.setEmulatedMedia", features=[feature])

    def mouse(self, kind, x, y, **details):
        self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **details)
        self.settle()

    def click(self, selector):
        self.of(selector, "scrollIntoView({block: 'nearest'})")
        box = self.box(selector)
        middle = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        for kind in ("Pressed", "Released"):
            self.mouse(kind, *middle, button="left", clickCount=1)

    def press(self, *keys):
        for key in keys:
            for kind in ("keyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=kind, key=key)
            self.settle()

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    @property
    def problems(self):
        """Exceptions, and everything that reached the console."""
        return [event["params"] for event in self._events() if event["method"] in _PROBLEMS]

    @property
    def requests(self):
        sent = (e for e in self._events() if e["method"] == "Network.requestWillBeSent")
        return [event["params"]["request"]["url"] for event in sent]

    def _events(self):
        return [event for event in self._browser.events if event.get("sessionId") == self._session]
