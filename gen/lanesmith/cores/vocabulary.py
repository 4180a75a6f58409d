"""The names that a core file may use. Files in the wild depend on them: add, never rename."""

TARGETS = ("aarch64",)

INSTRUCTION_CLASSES = (
    "vector_alu",
    "vector_permute",
    "vector_shift",
    "vector_shift_accumulate",
    "vector_shift_insert",
    "vector_shift_complex",
    "vector_select",
    "vector_multiply",
    "vector_multiply_lane",
    "vector_multiply_long",
    "vector_reduce",
    "vector_transfer",
    "vector_crypto",
    "vector_load",
    "vector_store",
    "float_alu",
    "float_multiply",
    "float_divide",
    "scalar_alu",
    "scalar_complex",
    "scalar_multiply",
    "scalar_divide",
    "scalar_load",
    "scalar_store",
    "branch",
)

STAND_INS = ("urshr", "uaba", "trn1", "sri", "bsl")
