"""NIST's SLH-DSA vectors and the SPHINCS+ 3.1 known answers."""

import hashlib

from support import vectors
from support.library import FIPS, SPHINCS, Code


def acvp_cases(file, **wanted):
    wanted["parameterSet"] = FIPS
    cases = [case for case in vectors.load(file)["cases"] if wanted.items() <= case.items()]
    assert cases
    return cases


def unhex(case, *keys):
    return [bytes.fromhex(case[key]) for key in keys]


def test_acvp_keygen(lib):
    for case in acvp_cases("acvp_keygen.json"):
        seed = b"".join(unhex(case, "skSeed", "skPrf", "pkSeed"))
        assert lib.keygen(FIPS, seed) == (Code.OK, *unhex(case, "pk", "sk")), case["tcId"]


def test_acvp_siggen(lib):
    for case in acvp_cases("acvp_siggen.json", interface="pure"):
        msg, sk, context = unhex(case, "message", "sk", "context")
        if case["deterministic"]:
            mode = {"deterministic": 1}
        else:
            mode = {"randomness": bytes.fromhex(case["additionalRandomness"])}
        code, sig = lib.sign(FIPS, msg, sk, context=context, **mode)
        assert code == Code.OK
        assert len(sig) == case["signatureLength"]
        assert hashlib.sha256(sig).hexdigest() == case["signatureSha256"], case["tcId"]
        assert lib.verify(FIPS, sig, msg, sk[32:], context=context) == Code.OK


def test_acvp_sigver(lib):
    for case in acvp_cases("acvp_sigver.json", interface="pure"):
        sig, msg, pk, context = unhex(case, "signature", "message", "pk", "context")
        code = lib.verify(FIPS, sig, msg, pk, context=context)
        assert code == (Code.OK if case["valid"] else Code.BAD_SIGNATURE), case["tcId"]


def known_answer(lib, entry):
    """One entry of the response file that NIST's generator writes."""
    seed, msg = unhex(entry, "seed", "msg")
    made, pk, sk = lib.keygen(SPHINCS, bytes.fromhex(entry["keySeed"]["16"]))
    done, sig = lib.sign(SPHINCS, msg, sk, randomness=bytes.fromhex(entry["optRand"]["16"]))
    assert made == done == lib.verify(SPHINCS, sig, msg, pk) == Code.OK
    fields = {"count": entry["count"], "seed": seed, "mlen": len(msg), "msg": msg}
    fields |= {"pk": pk, "sk": sk, "smlen": len(sig + msg), "sm": sig + msg}
    return "".join(
        f"{name} = {value.hex().upper() if isinstance(value, bytes) else value}\n"
        for name, value in fields.items()
    )


def published_digest(kind):
    return vectors.load("kat_digests.json")["round3.1"][SPHINCS][kind]


def test_first_sphincs_known_answer(lib):
    text = known_answer(lib, vectors.load("kat_inputs.json")["entries"][0])
    assert hashlib.sha256(text.encode()).hexdigest() == published_digest("firstEntrySha256")


def test_all_sphincs_known_answers_on_the_host(builds):
    host = builds["host"].load(None)
    entries = vectors.load("kat_inputs.json")["entries"]
    text = "# SPHINCS+\n\n" + "".join(known_answer(host, entry) + "\n" for entry in entries)
    assert hashlib.sha256(text.encode()).hexdigest() == published_digest("rspSha256")
