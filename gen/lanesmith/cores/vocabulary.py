"""The names that a core file may use. Files in the wild depend on them: add, never rename."""

INSTRUCTION_CLASSES = (
    "vector_alu",
    "vector_permute",
    "vector_lookup",
    "vector_shift",
    "vector_shift_accumulate",
    "vector_shift_insert",
    "vector_shift_complex",
    "vector_select",
    "vector_multiply",
    "vector_multiply_lane",
    "vector_multiply_long",
    "vector_multiply_round",
    "vector_dot",
    "vector_matrix",
    "vector_reduce",
    "vector_transfer",
    "vector_crypto",
    "vector_sha2_round",
    "vector_sha2_schedule",
    "vector_sha3",
    "vector_sha512_round",
    "vector_sha512_schedule",
    "vector_sm",
    "vector_load",
    "vector_store",
    "float_alu",
    "float_multiply",
    "float_multiply_add",
    "float_multiply_long",
    "float_complex",
    "float_bfloat",
    "float_divide",
    "scalar_alu",
    "scalar_complex",
    "scalar_shifted_logic",
    "scalar_short_shift",
    "scalar_multiply",
    "scalar_divide",
    "scalar_load",
    "scalar_store",
    "scalar_atomic",
    "scalar_authenticate",
    "branch",
)

# A core file that leaves out a class on the left prices it as the one on the right.
FALLBACKS = {
    "vector_lookup": "vector_permute",
    "scalar_shifted_logic": "scalar_complex",
    "scalar_short_shift": "scalar_complex",
    "vector_sha2_round": "vector_crypto",
    "vector_sha2_schedule": "vector_crypto",
    "vector_sha512_round": "vector_sha3",
    "vector_sha512_schedule": "vector_sha3",
    "float_multiply_add": "float_multiply",
}

# The extension that a class needs, by LLVM's name. A core without the class lacks the extension.
EXTENSIONS = {
    "vector_multiply_round": "rdm",
    "vector_dot": "dotprod",
    "vector_matrix": "i8mm",
    "vector_sha2_round": "sha2",
    "vector_sha2_schedule": "sha2",
    "vector_sha3": "sha3",
    "vector_sha512_round": "sha3",
    "vector_sha512_schedule": "sha3",
    "vector_sm": "sm4",
    "float_multiply_long": "fp16fml",
    "float_complex": "complxnum",
    "float_bfloat": "bf16",
    "scalar_atomic": "lse",
    "scalar_authenticate": "pauth",
}

# A class on the left shares its multiplier with the one on the right, so a result of either
# reaches the other's accumulator as early as its own.
FORWARDING = {
    "vector_multiply_lane": "vector_multiply",
    "vector_multiply_long": "vector_multiply",
    "vector_matrix": "vector_dot",
    "float_multiply_add": "float_multiply",
    "float_multiply_long": "float_multiply",
    "float_complex": "float_multiply",
    "float_bfloat": "float_multiply",
}

# What a core may do by renaming alone: copy a whole register, or clear one.
ELIMINATED = ("move", "zero")
