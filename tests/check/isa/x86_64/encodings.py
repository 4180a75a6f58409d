"""Random encodings of the checker's forms, with any of their bits set that it lets through."""

from lanesmith.check.isa.x86_64.decode import decode
from lanesmith.check.isa.x86_64.forms import LEGACY, VEX
from lanesmith.check.isa.x86_64.instruction import GENERAL, RSP, Location, Register

_PREFIXES = (b"", b"\x66", b"\xf3", b"\xf2")
_ESCAPES = (b"", b"\x0f", b"\x0f\x38", b"\x0f\x3a")
_TRIES = 3000
_RSP = Register(GENERAL, RSP, 64)


def _start(form, random):
    """Up to the opcode."""

    def some(bits=1):
        return random.getrandbits(bits) if random.random() < 0.6 else 0

    encoding, prefix, escape, byte, w, length = form.opcode
    byte += random.randrange(8) * any(slot.place == "Z" for slot in form.slots)
    if encoding == LEGACY:
        rex = 0x40 | w << 3 | some(3)
        has_rex = rex != 0x40 or random.random() < 0.3
        return _PREFIXES[prefix] + bytes([rex] * has_rex) + _ESCAPES[escape] + bytes([byte])
    first, second = (~some(3) & 7) << 5 | escape, w << 7 | (~some(4) & 15) << 3 | prefix
    if encoding == VEX:
        second |= length // 256 << 2
        if first & 0x7F == 0x61 and not w and random.random() < 0.5:
            return bytes([0xC5, first & 0x80 | second, byte])
        return bytes([0xC4, first, second, byte])
    third = some() << 7 | length // 256 << 5 | some() << 4 | (some() ^ 1) << 3 | some(3)
    return bytes([0x62, first | (some() ^ 1) << 4, second | 4, third, byte])


def _is_usable(instruction):
    """A test must be able to aim its memory operand, and leaves rsp alone."""
    for each in instruction.operands:
        if isinstance(each, Register) and each[:2] == _RSP[:2]:
            return False
        if isinstance(each, Location) and each.base in (None, each.indexer, _RSP):
            return False
    return True


def encode(form, random, *, in_memory):
    """None if the form has no such operand."""
    places = {slot.place for slot in form.slots}
    if not places & set("EWQMX") if in_memory else places & set("MX"):
        return None
    for _ in range(_TRIES):
        mode = random.choice([0, 1, 1, 2]) if in_memory else 3
        reg = random.randrange(8) if form.digit is None else form.digit
        modrm = mode << 6 | reg << 3 | random.choice([4, *range(8)])
        small = [random.choice([random.randrange(256), random.randrange(34)]) for _ in range(14)]
        has_modrm = bool(places & set("EWQRUPMX"))
        code = _start(form, random) + bytes([modrm] * has_modrm + small)
        instruction = decode(code[:15])
        if instruction.form is form and _is_usable(instruction):
            return code[: instruction.size]
    raise AssertionError(f"the decoder accepts no encoding of {form}")
