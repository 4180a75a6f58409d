"""Runs the programs that put each buffer where an access outside it shows."""

import hashlib

GUARDS = ["0", "end"]
MISALIGNED = [str(offset) for offset in range(1, 16)]
SIGNING = ["keygen", "sign", "prepared", "sign-stream"]
VERIFYING = ["verify", "verify-stream"]


def caller(build, signed_by):
    program = build.link("placed_calls")

    def call(name, calls, placements, status=0, **options):
        signed = signed_by(name)
        inputs = (signed.seed, signed.sk, signed.context, signed.msg, signed.sig)
        arguments = [name, *(data.hex() for data in inputs), ",".join(calls), *placements]
        process = build.run(program, *arguments, status=status, timeout=3600, **options)
        made = [f"{call} {placement}" for call in calls for placement in placements]
        assert process.stdout.splitlines() == (made if status == 0 else [])
        return process.stderr

    return call


def check_hashes(build, placements, **options):
    digests = [hashlib.sha256(bytes(range(length))).hexdigest() for length in range(131)]
    process = build.run(build.link("placed_hashes"), *placements, **options)
    assert process.stdout.split() == digests * len(placements)
