"""This machine's processor, and what each back end and core may use of it."""

import platform
from collections.abc import Iterable
from contextlib import suppress
from enum import Flag, auto
from functools import reduce
from operator import or_
from pathlib import Path
from typing import NamedTuple

from lanesmith.cores import Core
from lanesmith.errors import LanesmithError

TARGET = "x86_64"
HOST = "host"  # What --core takes for this machine's processor, whichever it is.


class Extensions(Flag):
    """Beyond AVX2."""

    NONE = 0
    SHA_NI = auto()
    AVX512 = auto()
    ALL = SHA_NI | AVX512


# What each back end of the library uses.
BACKENDS = {
    "avx2": Extensions.NONE,
    "sha-ni": Extensions.SHA_NI,
    "avx512": Extensions.AVX512,
    "avx512-sha-ni": Extensions.ALL,
    "avx512-paired": Extensions.ALL,
}

_TITLES = {Extensions.SHA_NI: "SHA-NI", Extensions.AVX512: "AVX-512"}
_IN_CORE_FILES = {Extensions.SHA_NI: "sha2", Extensions.AVX512: "avx512"}
_IN_CPUINFO = {Extensions.SHA_NI: "sha_ni", Extensions.AVX512: "avx512f"}


class Processor(NamedTuple):
    brand: str
    vendor: str
    family: int
    model: int
    flags: frozenset[str]

    @property
    def design(self) -> str | None:
        """A virtual machine's brand string seldom tells the generation."""
        if self.vendor == "AuthenticAMD" and self.family == 25:
            is_zen4 = 0x10 <= self.model < 0x20 or 0x60 <= self.model < 0xB0
            return "Zen 4" if is_zen4 else "Zen 3"
        if self.vendor == "AuthenticAMD" and self.family == 26 and self.model < 0x50:
            return "Zen 5"
        if (self.vendor, self.family, self.model) == ("GenuineIntel", 6, 85):
            return "Skylake-X"
        return None

    @property
    def core(self) -> str | None:
        """The built-in core that describes it, if one does."""
        return self.design and self.design.lower().replace(" ", "")

    @property
    def name(self) -> str:
        design = f"{self.design}, " if self.design else ""
        return f"{self.brand} ({design}family {self.family}, model {self.model})"

    @property
    def is_virtual(self) -> bool:
        return "hypervisor" in self.flags

    @property
    def extensions(self) -> Extensions:
        return _joined(each for each, flag in _IN_CPUINFO.items() if flag in self.flags)

    @property
    def extension_names(self) -> frozenset[str]:
        """As core files spell them."""
        return frozenset(name for each, name in _IN_CORE_FILES.items() if each in self.extensions)

    def withheld_by(self, backend: str | None) -> Extensions:
        """What this processor has, and the peers lose when they meet that back end."""
        return self.extensions & ~BACKENDS.get(backend or "", Extensions.ALL)


def is_host() -> bool:
    return (platform.system(), platform.machine()) == ("Linux", TARGET)


def this_processor() -> Processor:
    with suppress(OSError):
        return parse_cpuinfo(Path("/proc/cpuinfo").read_text(errors="replace"))
    return parse_cpuinfo("")


def parse_cpuinfo(text: str) -> Processor:
    lines = (line.partition(":") for line in text.partition("\n\n")[0].splitlines())
    fields = {key.strip(): " ".join(value.split()) for key, _, value in lines}
    family, model = (fields.get(key, "") for key in ("cpu family", "model"))
    return Processor(
        brand=fields.get("model name") or "an unknown processor",
        vendor=fields.get("vendor_id", ""),
        family=int(family) if family.isdecimal() else 0,
        model=int(model) if model.isdecimal() else 0,
        flags=frozenset(fields.get("flags", "").split()),
    )


def backend_for(core: Core, wanted: str | None) -> str:
    """`wanted`, or else the back end that uses all that the core has."""
    has = _joined(each for each, name in _IN_CORE_FILES.items() if name in core.extensions)
    if wanted is None and core.name == "zen5" and has == Extensions.ALL:
        return "avx512-paired"
    if wanted is None:
        return next(name for name, needs in BACKENDS.items() if needs == has)
    if missing := titles(BACKENDS.get(wanted, Extensions.NONE) & ~has):
        raise LanesmithError(
            f"the back end {wanted} needs {' and '.join(missing)}, which core {core.origin} lacks"
        )
    return wanted


def _joined(extensions: Iterable[Extensions]) -> Extensions:
    return reduce(or_, extensions, Extensions.NONE)


def titles(extensions: Extensions) -> list[str]:
    return [title for extension, title in _TITLES.items() if extension in extensions]
