from lanesmith.api import kernel, loop, rotl


@kernel("uint32_t *out", "const uint32_t *in // 4 * count words", "size_t count")
def scramble(out, source, count):
    """Multiplies and rotates each word."""
    for i in loop(count):
        out[i] = rotl(source[i] * 0x9E3779B1, 13)
