"""The instruction sets that can be analysed, by the `target` of a core file."""

from collections.abc import Mapping

from lanesmith.cores import Core
from lanesmith.isa.aarch64.decoder import AArch64Decoder
from lanesmith.isa.aarch64.guest import AARCH64_GUEST
from lanesmith.isa.decoder import Decoder
from lanesmith.isa.guest import Guest
from lanesmith.isa.x86_64.decoder import X86Decoder

DECODERS: Mapping[str, Decoder] = {"aarch64": AArch64Decoder(), "x86_64": X86Decoder()}
GUESTS: Mapping[str, Guest] = {"aarch64": AARCH64_GUEST}


def decoder_for(core: Core) -> Decoder:
    return DECODERS[core.target]


def guest_for(core: Core) -> Guest:
    return GUESTS[core.target]
