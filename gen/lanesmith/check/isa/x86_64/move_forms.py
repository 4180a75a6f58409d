"""The encodings that move and permute vectors, after Intel's manual.

`forms.py` has the notation. The first operand is only written, so an instruction that also
reads it names it again.
"""

MOVES = """
movdqa      | S V    | 66 0F 6F | Vx Wx | 64 | a
movdqa      | S V    | 66 0F 7F | Wx Vx | 64 | a
movdqu      | S V    | F3 0F 6F | Vx Wx | 64 | u
movdqu      | S V    | F3 0F 7F | Wx Vx | 64 | u
lddqu       | S V    | F2 0F F0 | Vx Mx | 64 | u
movdqa32    | E      | 66 0F 6F | Vx Wx | 32 | a
movdqa32    | E      | 66 0F 7F | Wx Vx | 32 | a
movdqa64    | E1     | 66 0F 6F | Vx Wx | 64 | a
movdqa64    | E1     | 66 0F 7F | Wx Vx | 64 | a
movdqu8     | E      | F2 0F 6F | Vx Wx | 8
movdqu8     | E      | F2 0F 7F | Wx Vx | 8
movdqu16    | E1     | F2 0F 6F | Vx Wx | 16
movdqu16    | E1     | F2 0F 7F | Wx Vx | 16
movdqu32    | E      | F3 0F 6F | Vx Wx | 32
movdqu32    | E      | F3 0F 7F | Wx Vx | 32
movdqu64    | E1     | F3 0F 6F | Vx Wx | 64
movdqu64    | E1     | F3 0F 7F | Wx Vx | 64
movaps      | S V E  | 0F 28    | Vx Wx | 32 | a
movaps      | S V E  | 0F 29    | Wx Vx | 32 | a
movapd      | S V E1 | 66 0F 28 | Vx Wx | 64 | a
movapd      | S V E1 | 66 0F 29 | Wx Vx | 64 | a
movups      | S V E  | 0F 10    | Vx Wx | 32 | u
movups      | S V E  | 0F 11    | Wx Vx | 32 | u
movupd      | S V E1 | 66 0F 10 | Vx Wx | 64 | u
movupd      | S V E1 | 66 0F 11 | Wx Vx | 64 | u
movd        | S V E  | 66 0F 6E | Vd Ed | 32 | n
movd        | S V E  | 66 0F 7E | Ed Vd | 32 | n
movq        | S1 V1 E1 | 66 0F 6E | Vq Eq | 64 | n
movq        | S1 V1 E1 | 66 0F 7E | Eq Vq | 64 | n
movq        | S V E1 | F3 0F 7E | Vq Wq | 64 | n
movq        | S V E1 | 66 0F D6 | Wq Vq | 64 | n
movss       | S V    | F3 0F 10 | Vd Md | 32
movss       | S V    | F3 0F 11 | Md Vd | 32
movss       | S V    | F3 0F 10 | Vo Ho Ud | 32
movss       | S V    | F3 0F 11 | Uo Ho Vd | 32
movsd       | S V    | F2 0F 10 | Vq Mq | 64
movsd       | S V    | F2 0F 11 | Mq Vq | 64
movsd       | S V    | F2 0F 10 | Vo Ho Uq | 64
movsd       | S V    | F2 0F 11 | Uo Ho Vq | 64
movlps      | S V    | 0F 12    | Vo Ho Mq | 64
movlps      | S V    | 0F 13    | Mq Vq | 64
movlpd      | S V    | 66 0F 12 | Vo Ho Mq | 64
movlpd      | S V    | 66 0F 13 | Mq Vq | 64
movhps      | S V    | 0F 16    | Vo Ho Mq | 64
movhps      | S V    | 0F 17    | Mq Vo | 64
movhpd      | S V    | 66 0F 16 | Vo Ho Mq | 64
movhpd      | S V    | 66 0F 17 | Mq Vo | 64
movhlps     | S V    | 0F 12    | Vo Ho Uo | 64
movlhps     | S V    | 0F 16    | Vo Ho Uq | 64
pinsrb      | S V E  | 66 0F3A 20 | Vo Ho Rd Ib | 8 | n
pinsrb      | S V E  | 66 0F3A 20 | Vo Ho Mb Ib | 8 | n
pinsrw      | S V E  | 66 0F C4   | Vo Ho Rd Ib | 16 | n
pinsrw      | S V E  | 66 0F C4   | Vo Ho Mw Ib | 16 | n
pinsrd      | S V E  | 66 0F3A 22 | Vo Ho Ed Ib | 32 | n
pinsrq      | S1 V1 E1 | 66 0F3A 22 | Vo Ho Eq Ib | 64 | n
pextrb      | S V E  | 66 0F3A 14 | Rd Vo Ib | 8 | n
pextrb      | S V E  | 66 0F3A 14 | Mb Vo Ib | 8 | n
pextrw      | S V E  | 66 0F C5   | Gd Uo Ib | 16 | n
pextrw      | S V E  | 66 0F3A 15 | Mw Vo Ib | 16 | n
pextrd extractps | S V E | 66 0F3A 16 | Ed Vo Ib | 32 | n
pextrq      | S1 V1 E1 | 66 0F3A 16 | Eq Vo Ib | 64 | n
pmaskmovd   | V      | 66 0F38 8C | Vx Hx Mx | 32
pmaskmovd   | V      | 66 0F38 8E | Mx Hx Vx | 32
pmaskmovq   | V1     | 66 0F38 8C | Vx Hx Mx | 64
pmaskmovq   | V1     | 66 0F38 8E | Mx Hx Vx | 64
pgatherdd   | V      | 66 0F38 90 | Vx Xx Hx | 32
pgatherdq   | V1     | 66 0F38 90 | Vx Xh Hx | 64
pgatherqd   | V      | 66 0F38 91 | Vh Xx Hh | 32
pgatherqq   | V1     | 66 0F38 91 | Vx Xx Hx | 64
pgatherdd   | E      | 66 0F38 90 | Vx Xx | 32
pgatherdq   | E1     | 66 0F38 90 | Vx Xh | 64
pgatherqd   | E      | 66 0F38 91 | Vh Xx | 32
pgatherqq   | E1     | 66 0F38 91 | Vx Xx | 64
pscatterdd  | E      | 66 0F38 A0 | Xx Vx | 32
pscatterdq  | E1     | 66 0F38 A0 | Xh Vx | 64
pscatterqd  | E      | 66 0F38 A1 | Xx Vh | 32
pscatterqq  | E1     | 66 0F38 A1 | Xx Vx | 64
zeroupper   | V      | 0F 77 | | 64
zeroall     | V      | 0F 77 | | 64 | y
"""

PERMUTATIONS = """
pbroadcastb | V E    | 66 0F38 78 | Vx Wb | 8
pbroadcastw | V E    | 66 0F38 79 | Vx Ww | 16
pbroadcastd | V E    | 66 0F38 58 | Vx Wd | 32
pbroadcastq | V E1   | 66 0F38 59 | Vx Wq | 64
pbroadcastb | E      | 66 0F38 7A | Vx Rd | 8
pbroadcastw | E      | 66 0F38 7B | Vx Rd | 16
pbroadcastd | E      | 66 0F38 7C | Vx Rd | 32
pbroadcastq | E1     | 66 0F38 7C | Vx Rq | 64
broadcastss | V E    | 66 0F38 18 | Vx Wd | 32
broadcastsd | V E1   | 66 0F38 19 | Vx Wq | 64 | y
broadcastf128  | V   | 66 0F38 1A | Vx Mo | 64 | y
broadcasti128  | V   | 66 0F38 5A | Vx Mo | 64 | y
broadcasti32x4 | E   | 66 0F38 5A | Vx Mo | 32 | y
broadcasti64x2 | E1  | 66 0F38 5A | Vx Mo | 64 | y
broadcasti32x8 | E   | 66 0F38 5B | Vx Mm | 32 | z
broadcasti64x4 | E1  | 66 0F38 5B | Vx Mm | 64 | z
insertf128  | V      | 66 0F3A 18 | Vx Hx Wo Ib | 64 | y
inserti128  | V      | 66 0F3A 38 | Vx Hx Wo Ib | 64 | y
inserti32x4 | E      | 66 0F3A 38 | Vx Hx Wo Ib | 32 | y
inserti64x2 | E1     | 66 0F3A 38 | Vx Hx Wo Ib | 64 | y
inserti32x8 | E      | 66 0F3A 3A | Vx Hx Wm Ib | 32 | z
inserti64x4 | E1     | 66 0F3A 3A | Vx Hx Wm Ib | 64 | z
extractf128 | V      | 66 0F3A 19 | Wo Vx Ib | 64 | y
extracti128 | V      | 66 0F3A 39 | Wo Vx Ib | 64 | y
extracti32x4 | E     | 66 0F3A 39 | Wo Vx Ib | 32 | y
extracti64x2 | E1    | 66 0F3A 39 | Wo Vx Ib | 64 | y
extracti32x8 | E     | 66 0F3A 3B | Wm Vx Ib | 32 | z
extracti64x4 | E1    | 66 0F3A 3B | Wm Vx Ib | 64 | z
movddup     | S V E1 | F2 0F 12 | Vx Wq | 64 | x
movddup     | V E1   | F2 0F 12 | Vx Wx | 64 | y
movsldup - - - movshdup | S V E | F3 0F 12 | Vx Wx | 32
pshufb      | S V E  | 66 0F38 00 | Vx Hx Wx | 8
pshufd      | S V E  | 66 0F 70 | Vx Wx Ib | 32 | b
pshufhw     | S V E  | F3 0F 70 | Vx Wx Ib | 16
pshuflw     | S V E  | F2 0F 70 | Vx Wx Ib | 16
permilps    | V E    | 66 0F3A 04 | Vx Wx Ib | 32 | b
permilpd    | V E1   | 66 0F3A 05 | Vx Wx Ib | 64 | b
shufps      | S V E  | 0F C6    | Vx Hx Wx Ib | 32 | b
shufpd      | S V E1 | 66 0F C6 | Vx Hx Wx Ib | 64 | b
punpcklbw   | S V E  | 66 0F 60 | Vx Hx Wx | 8
punpcklwd   | S V E  | 66 0F 61 | Vx Hx Wx | 16
punpckldq   | S V E  | 66 0F 62 | Vx Hx Wx | 32 | b
punpckhbw   | S V E  | 66 0F 68 | Vx Hx Wx | 8
punpckhwd   | S V E  | 66 0F 69 | Vx Hx Wx | 16
punpckhdq   | S V E  | 66 0F 6A | Vx Hx Wx | 32 | b
punpcklqdq punpckhqdq | S V E1 | 66 0F 6C | Vx Hx Wx | 64 | b
unpcklps unpckhps | S V E  | 0F 14    | Vx Hx Wx | 32 | b
unpcklpd unpckhpd | S V E1 | 66 0F 14 | Vx Hx Wx | 64 | b
palignr     | S V E  | 66 0F3A 0F | Vx Hx Wx Ib | 8
alignd      | E      | 66 0F3A 03 | Vx Hx Wx Ib | 32 | b
alignq      | E1     | 66 0F3A 03 | Vx Hx Wx Ib | 64 | b
psrldq - - - pslldq | S V | 66 0F 73/3 | Hx Ux Ib | 8
psrldq - - - pslldq | E   | 66 0F 73/3 | Hx Wx Ib | 8 | n
pblendd     | V      | 66 0F3A 02 | Vx Hx Wx Ib | 32
blendps     | S V    | 66 0F3A 0C | Vx Hx Wx Ib | 32
blendpd     | S V    | 66 0F3A 0D | Vx Hx Wx Ib | 64
pblendw     | S V    | 66 0F3A 0E | Vx Hx Wx Ib | 16
permq permpd | V1 E1 | 66 0F3A 00 | Vx Wx Ib | 64 | yb
permd       | V E    | 66 0F38 36 | Vx Hx Wx | 32 | yb
permps      | V E    | 66 0F38 16 | Vx Hx Wx | 32 | yb
permq       | E1     | 66 0F38 36 | Vx Hx Wx | 64 | yb
permw       | E1     | 66 0F38 8D | Vx Hx Wx | 16
permb       | E      | 66 0F38 8D | Vx Hx Wx | 8 | +AVX-512 VBMI
permi2w     | E1     | 66 0F38 75 | Vx vx Hx Wx | 16
permi2d     | E      | 66 0F38 76 | Vx vx Hx Wx | 32 | b
permi2q     | E1     | 66 0F38 76 | Vx vx Hx Wx | 64 | b
permt2w     | E1     | 66 0F38 7D | Vx vx Hx Wx | 16
permt2d     | E      | 66 0F38 7E | Vx vx Hx Wx | 32 | b
permt2q     | E1     | 66 0F38 7E | Vx vx Hx Wx | 64 | b
perm2f128   | V      | 66 0F3A 06 | Vx Hx Wx Ib | 64 | y
perm2i128   | V      | 66 0F3A 46 | Vx Hx Wx Ib | 64 | y
shuff32x4   | E      | 66 0F3A 23 | Vx Hx Wx Ib | 32 | yb
shuff64x2   | E1     | 66 0F3A 23 | Vx Hx Wx Ib | 64 | yb
shufi32x4   | E      | 66 0F3A 43 | Vx Hx Wx Ib | 32 | yb
shufi64x2   | E1     | 66 0F3A 43 | Vx Hx Wx Ib | 64 | yb
"""
