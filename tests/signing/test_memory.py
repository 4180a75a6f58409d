import pytest

from signing import peak_memory


@pytest.mark.usefixtures("folder")
def test_a_file_larger_than_the_memory_limit_is_signed_within_it():
    assert max(peak_memory.peaks(128 << 20)) < peak_memory.LIMIT
