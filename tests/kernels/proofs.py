"""What `lanesmith check` must say of a built-in kernel's file."""

import json

from lanesmith.check.isa.aarch64 import claims as aarch64
from lanesmith.check.isa.x86_64 import claims as x86_64
from lanesmith.check.verdicts import CONGRUENCE, RANGES
from support.command import lanesmith


def assert_every_claim_is_proved(variant, source):
    (file,) = json.loads(lanesmith("check", "--json", source).stdout)["files"]
    (function,) = file["functions"]
    assert (file["kernel"], function["name"]) == (variant.kernel, variant.symbol)
    statuses = {check["name"]: check["status"] for check in (*function["checks"], *file["checks"])}
    # The file's recipe, not its header, says what it may use.
    names = x86_64 if variant.target == "x86_64" else aarch64
    extension = variant.extension.removeprefix("avx2")
    claims = {*names.CLAIMS} - {names.BASE} | {"+".join(filter(None, [names.BASE, extension]))}
    if not variant.kernel.startswith(("haetae_", "mldsa_")):
        claims -= {RANGES, CONGRUENCE}
    assert statuses == dict.fromkeys(claims, "proved")
