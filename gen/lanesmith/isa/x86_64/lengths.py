"""The length of a VEX or EVEX instruction, so that one that capstone lacks is passed over whole."""

_PREFIX_BYTES = {0xC5: 2, 0xC4: 3, 0x62: 4}
_WITH_IMMEDIATE = (0x70, 0x71, 0x72, 0x73, 0xC2, 0xC4, 0xC5, 0xC6)  # In the first opcode map.


def undecoded_length(code: bytes) -> int:
    """1 for any other bytes."""
    start = _PREFIX_BYTES.get(code[0], len(code))
    if len(code) < start + 2:
        return 1
    opcode_map = 1 if code[0] == 0xC5 else code[1] & 7
    opcode, mode, register = code[start], code[start + 1] >> 6, code[start + 1] & 7
    length = start + 2
    if mode != 3 and register == 4 and length < len(code):
        register, length = code[length] & 7, length + 1
    length += (4 * (register == 5), 1, 4, 0)[mode]
    length += opcode_map == 3 or (opcode_map == 1 and opcode in _WITH_IMMEDIATE)
    return min(length, len(code))
