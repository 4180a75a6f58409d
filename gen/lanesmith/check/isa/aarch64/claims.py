"""The claims that name AArch64's registers and architecture versions."""

from lanesmith.check.verdicts import COMMON_CLAIMS, SAVED

X18, BASE = "x18", "armv8.0"

CLAIMS = {
    **COMMON_CLAIMS,
    SAVED: "returns with d8-d15, x19-x29 and sp unchanged",
    X18: "does not use x18",
    BASE: "uses only base ARMv8.0, and no closed system register",
}


def base_check(extension: str | None) -> str:
    """Its name says what was let in, so `armv8.0` always means the base alone."""
    return f"{BASE}+{extension}" if extension else BASE


def claim_of(check: str) -> str:
    name, _, extension = check.partition("+")
    allowed = f"ARMv8.0 and the {extension} extension" if extension else "ARMv8.0"
    return CLAIMS[name].replace("ARMv8.0", allowed)
