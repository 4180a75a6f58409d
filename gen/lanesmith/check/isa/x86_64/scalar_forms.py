"""The encodings on general and mask registers, after Intel's manual. See `forms.py`."""

CONDITIONS = (
    "o",
    "no",
    "b",
    "ae",
    "e",
    "ne",
    "be",
    "a",
    "s",
    "ns",
    "p",
    "np",
    "l",
    "ge",
    "le",
    "g",
)

_ARITHMETIC = "add or adc sbb and sub xor cmp"
_SHIFTS = "rol ror - - shl shr - sar"
_PAIRS = ("Eb Gb", "Ev Gv", "Gb Eb", "Gv Ev", "Ab Sb", "Av Sz")
_MASK_SIZES = (("b", "V", "66"), ("w", "V", ""), ("d", "V1", "66"), ("q", "V1", ""))


def _conditional(stem: str) -> str:
    return " ".join(stem + each for each in CONDITIONS)


_REGULAR = "\n".join(
    f"{name} | S | {8 * number + offset:X} | {operands}"
    for number, name in enumerate(_ARITHMETIC.split())
    for offset, operands in enumerate(_PAIRS)
)
_SETS = "\n".join(f"set{name} | S | 0F {0x90 + n:X}/0 | Eb" for n, name in enumerate(CONDITIONS))
_MASKS = "\n".join(
    f"""\
kmov{size} | {encoding} | {prefix} 0F 90 | K{size} Q{size}
kmov{size} | {encoding} | {prefix} 0F 91 | M{size} K{size}
knot{size} | {encoding} | {prefix} 0F 44 | K{size} P{size}
kortest{size} ktest{size} | {encoding} | {prefix} 0F 98 | K{size} P{size}
kand{size} kandn{size} - - kor{size} kxnor{size} kxor{size} - - kadd{size} \
| {encoding} | {prefix} 0F 41 | K{size} N{size} P{size} | | y"""
    for size, encoding, prefix in _MASK_SIZES
)

SCALAR_FORMS = f"""
{_REGULAR}
{_ARITHMETIC}    | S | 80/0 | Eb Sb
{_ARITHMETIC}    | S | 81/0 | Ev Sz
{_ARITHMETIC}    | S | 83/0 | Ev Sb
test             | S | 84 | Eb Gb
test             | S | 85 | Ev Gv
test             | S | A8 | Ab Sb
test             | S | A9 | Av Sz
test             | S | F6/0 | Eb Sb
test             | S | F7/0 | Ev Sz
not neg          | S | F6/2 | Eb
not neg          | S | F7/2 | Ev
inc dec          | S | FE/0 | Eb
inc dec          | S | FF/0 | Ev
mul imul div idiv | S | F7/4 | dy ay Ey ay
imul             | S | 0F AF | Gv gv Ev
imul             | S | 69 | Gv Ev Sz
imul             | S | 6B | Gv Ev Sb
mulx             | V | F2 0F38 F6 | Gy By Ey dy
{_SHIFTS}        | S | C0/0 | Eb eb Ib
{_SHIFTS}        | S | C1/0 | Ev ev Ib
{_SHIFTS}        | S | D0/0 | Eb eb Ob
{_SHIFTS}        | S | D1/0 | Ev ev Ob
{_SHIFTS}        | S | D2/0 | Eb eb Cb
{_SHIFTS}        | S | D3/0 | Ev ev Cb
shld             | S | 0F A4 | Ey ey Gy Ib
shld             | S | 0F A5 | Ey ey Gy Cb
shrd             | S | 0F AC | Ey ey Gy Ib
shrd             | S | 0F AD | Ey ey Gy Cb
rorx             | V | F2 0F3A F0 | Gy Ey Ib
shlx             | V | 66 0F38 F7 | Gy Ey By
sarx             | V | F3 0F38 F7 | Gy Ey By
shrx             | V | F2 0F38 F7 | Gy Ey By
andn             | V | 0F38 F2 | Gy By Ey
blsr blsmsk blsi | V | 0F38 F3/1 | By Ey
bzhi - bextr     | V | 0F38 F5 | Gy Ey By
pdep             | V | F2 0F38 F5 | Gy By Ey
pext             | V | F3 0F38 F5 | Gy By Ey
bsf bsr          | S | 0F BC | Gy gq Ey
tzcnt lzcnt      | S | F3 0F BC | Gy Ey
popcnt           | S | F3 0F B8 | Gy Ey
bt               | S | 0F A3 | Ry Gy
bts              | S | 0F AB | Ry Gy
btr              | S | 0F B3 | Ry Gy
btc              | S | 0F BB | Ry Gy
bt bts btr btc   | S | 0F BA/4 | Ey Ib
mov              | S | 88 | Eb Gb
mov              | S | 89 | Ev Gv
mov              | S | 8A | Gb Eb
mov              | S | 8B | Gv Ev
mov              | S | B0 | Zb Sb
mov              | S | B8 | Zv Sv
mov              | S | C6/0 | Eb Sb
mov              | S | C7/0 | Ev Sz
movzb            | S | 0F B6 | Gv Eb
movzw            | S | 0F B7 | Gy Ew
movsb            | S | 0F BE | Gv Eb
movsw            | S | 0F BF | Gy Ew
movslq           | S1 | 63 | Gq Ed
cwtl             | S | 98 | ad aw
cltq             | S1 | 98 | aq ad
cltd             | S | 99 | dd ad
cqto             | S1 | 99 | dq aq
movbe            | S | 0F38 F0 | Gv Mv
movbe            | S | 0F38 F1 | Mv Gv
bswap            | S | 0F C8 | Zy zy
lea              | S | 8D | Gy My
xchg             | S | 87 | Rv Gv
xchg             | S | 90 | Zv Av
{_conditional("cmov")} | S | 0F 40 | Gv Ev
{_SETS}
push             | S | 50 | Zq
push             | S | FF/6 | Eq
push             | S | 68 | Sd
push             | S | 6A | Sb
pop              | S | 58 | Zq
leave            | S | C9
rep_stos         | S | F3 AA | ab
rep_stos         | S | F3 AB | ay
rep_movs         | S | F3 A4 | ab
rep_movs         | S | F3 A5 | ay
clc stc - - cld std | S | F8
prefetchnta prefetcht0 prefetcht1 prefetcht2 | S | 0F 18/0 | Mb
{_conditional("j")} | S | 70 | Jb
{_conditional("j")} | S | 0F 80 | Jd
call jmp         | S | E8 | Jd
jmp              | S | EB | Jb
call - jmp       | S | FF/2 | Eq
ret              | S | C3
ret              | S | F3 C3
{_MASKS}
kmovw            | V | 0F 92 | Kw Rd
kmovw            | V | 0F 93 | Gd Pw
kmovb            | V | 66 0F 92 | Kb Rd
kmovb            | V | 66 0F 93 | Gd Pb
kmovd            | V | F2 0F 92 | Kd Rd
kmovd            | V | F2 0F 93 | Gd Pd
kmovq            | V1 | F2 0F 92 | Kq Rq
kmovq            | V1 | F2 0F 93 | Gq Pq
kshiftrb - kshiftlb | V | 66 0F3A 30 | Kb Pb Ib
kshiftrw - kshiftlw | V1 | 66 0F3A 30 | Kw Pw Ib
kshiftrd - kshiftld | V | 66 0F3A 31 | Kd Pd Ib
kshiftrq - kshiftlq | V1 | 66 0F3A 31 | Kq Pq Ib
kunpckbw         | V | 66 0F 4B | Kw Nb Pb | | y
kunpckwd         | V | 0F 4B | Kd Nw Pw | | y
kunpckdq         | V1 | 0F 4B | Kq Nd Pd | | y
"""
