"""Buffers and streams as callers really handle them."""

import gzip
import hashlib
import io
import os
import tarfile

import pytest

from lanesmith_sphincs import InvalidSignature, sha256_many, verify_batch
from lanesmith_sphincs._streams import WHOLE_BYTES
from signing.command import key_of

KEY = key_of()
PUBLIC, SIGNATURE = KEY.public_key(), KEY.sign(b"good")


def refilled(*contents):
    buffer = bytearray(4)
    for each in contents:
        buffer[:] = each
        yield buffer


def test_an_iterator_may_reuse_its_buffer():
    messages = (b"evil", b"good")
    assert sha256_many(refilled(*messages)) == [hashlib.sha256(m).digest() for m in messages]
    with pytest.raises(InvalidSignature) as caught:
        verify_batch((PUBLIC, SIGNATURE, message) for message in refilled(*messages))
    assert caught.value.indices == (0,)


@pytest.mark.parametrize("size", [10, len(SIGNATURE)])
@pytest.mark.parametrize("verify", [PUBLIC.verify, lambda *item: verify_batch([(PUBLIC, *item)])])
def test_a_rejection_lets_go_of_the_buffers(verify, size):
    buffers = [bytearray(size), bytearray(5), bytearray(5)]
    with pytest.raises(InvalidSignature) as caught:
        verify(*buffers)
    for buffer in buffers:
        buffer.clear()  # A BufferError if it is still borrowed.
    assert caught.traceback


def test_gzip_over_a_pipe_is_spooled():
    message = bytes(WHOLE_BYTES + 1)
    reader, writer = os.pipe()
    with os.fdopen(writer, "wb") as file:
        file.write(gzip.compress(message))
    with os.fdopen(reader, "rb") as pipe, gzip.open(pipe) as stream:
        PUBLIC.verify(KEY.sign_file(stream), message)


def test_a_member_of_a_tar_stream():
    archive, member = io.BytesIO(), tarfile.TarInfo("member")
    member.size = 4
    with tarfile.open(fileobj=archive, mode="w") as tar:
        tar.addfile(member, io.BytesIO(b"good"))
    archive.seek(0)
    with tarfile.open(fileobj=archive, mode="r|") as tar:
        PUBLIC.verify(KEY.sign_file(tar.extractfile(tar.next())), b"good")
