// void abi_probe(void *function, const uint64_t arguments[8], uint64_t before[20],
//                uint64_t after[20])
// Calls `function` with x19-x29 and d8-d15 set from `before`, and writes what it left in them to
// `after`. The last word of each array receives sp. Survives a function that clobbers any of them.

.macro callee_saved pair, single, base
    \pair   x19, x20, [\base]
    \pair   x21, x22, [\base, #16]
    \pair   x23, x24, [\base, #32]
    \pair   x25, x26, [\base, #48]
    \pair   x27, x28, [\base, #64]
    \single x29, [\base, #80]
    \pair   d8, d9, [\base, #88]
    \pair   d10, d11, [\base, #104]
    \pair   d12, d13, [\base, #120]
    \pair   d14, d15, [\base, #136]
.endm

.macro address_of_saved register
    adrp    \register, saved
    add     \register, \register, :lo12:saved
.endm

    .text
    .globl  abi_probe
    .type   abi_probe, %function
abi_probe:
    address_of_saved x9
    callee_saved stp, str, x9
    mov     x10, sp
    stp     x10, x30, [x9, #152]
    str     x3, [x9, #168]
    str     x10, [x2, #152]
    callee_saved ldp, ldr, x2

    mov     x16, x0
    mov     x9, x1
    ldp     x0, x1, [x9]
    ldp     x2, x3, [x9, #16]
    ldp     x4, x5, [x9, #32]
    ldp     x6, x7, [x9, #48]
    blr     x16

    address_of_saved x9
    ldr     x3, [x9, #168]
    callee_saved stp, str, x3
    mov     x10, sp
    str     x10, [x3, #152]
    callee_saved ldp, ldr, x9
    ldp     x10, x30, [x9, #152]
    mov     sp, x10
    ret

    // Not on the stack, which a faulty function may not give back.
    .bss
    .balign 8
saved:
    .skip   176

    .section .note.GNU-stack, "", %progbits
