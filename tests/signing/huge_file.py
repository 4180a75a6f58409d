"""It is slow, so only `make test-huge-file` runs this."""

import pytest

from signing import peak_memory


@pytest.mark.usefixtures("folder")
def test_5_gib_is_signed_within_the_memory_limit():
    peaks = peak_memory.peaks(5 << 30)
    print(f"peak bytes, signing and verifying: {peaks}")
    assert max(peaks) < peak_memory.LIMIT
