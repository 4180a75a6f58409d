"""What `lanesmith check` must say of a built-in kernel's file."""

import json

from lanesmith.check.isa.aarch64.claims import BASE, CLAIMS
from lanesmith.check.verdicts import CONGRUENCE, RANGES
from support.command import lanesmith


def assert_every_claim_is_proved(variant, source):
    (file,) = json.loads(lanesmith("check", "--json", source).stdout)["files"]
    (function,) = file["functions"]
    assert (file["kernel"], function["name"]) == (variant.kernel, variant.symbol)
    statuses = {check["name"]: check["status"] for check in (*function["checks"], *file["checks"])}
    # The file's name, not its header, says what it may use.
    extension = variant.extension
    claims = {*CLAIMS} - {BASE} | {f"{BASE}+{extension}" if extension else BASE}
    if not variant.kernel.startswith(("haetae_", "mldsa_")):
        claims -= {RANGES, CONGRUENCE}
    assert statuses == dict.fromkeys(claims, "proved")
