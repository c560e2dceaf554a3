"""The rewrite rules. docs/ir.md explains how to write one.

They aim at Gen, where negating a source, taking its absolute value or inverting
its bits is free, as are saturating a result and comparing it with zero, and
where multiplying two 32-bit integers takes several instructions. 64-bit values
get few rules, because they come back as halves, and so do 8- and 16-bit ones,
which come back as words.
"""
from nir_rule_language import LATE_RULES, RULES, inexact, rule

__all__ = ["LATE_RULES", "RULES"]

LOGIC = (1, 32)
INTEGER = (32, 64)
FLOAT = (16, 32, 64)
EVERY = (1, 8, 16, 32, 64)

FLOAT_COMPARISONS = ("flt", "fge", "feq", "fneu")
INTEGER_COMPARISONS = ("ilt", "ige", "ult", "uge", "ieq", "ine")


def power_of_two(k: str) -> str:
    return f"ieq(bit_count({k}), 1)"


def ordinary(k: str) -> str:
    """Whether a folded float has neither overflowed nor vanished."""
    return f"iand(flt(0.0, fabs({k})), flt(fabs({k}), 1e38))"


# Selection.
rule("bcsel(c, a, undef)", "a", sizes=EVERY)
rule("bcsel(c, undef, a)", "a", sizes=EVERY)
rule("bcsel(True, a, b)", "a", sizes=EVERY)
rule("bcsel(False, a, b)", "b", sizes=EVERY)
rule("bcsel(c, a, a)", "a", sizes=EVERY)
rule("bcsel(inot(c), a, b)", "bcsel(c, b, a)", sizes=EVERY)
rule("bcsel(c, bcsel(c, a, x), b)", "bcsel(c, a, b)", sizes=LOGIC)
rule("bcsel(c, a, bcsel(c, x, b))", "bcsel(c, a, b)", sizes=LOGIC)
rule("bcsel(c, True, b)", "ior(c, b)")
rule("bcsel(c, False, b)", "iand(inot(c), b)")
rule("bcsel(c, a, False)", "iand(c, a)")
rule("bcsel(c, a, True)", "ior(inot(c), a)")
rule("bcsel(c, c, b)", "ior(c, b)")
rule("bcsel(c, a, c)", "iand(c, a)")
for convert, one in (("b2f", "1.0"), ("b2i", "1")):
    rule(f"bcsel(c, {one}, 0)", f"{convert}(c)")
    rule(f"bcsel(c, 0, {one})", f"{convert}(inot(c))")
rule("bcsel(ieq(a, b), a, b)", "b")
rule("bcsel(ine(a, b), a, b)", "a")
for sign in "iu":
    rule(f"bcsel({sign}lt(a, b), a, b)", f"{sign}min(a, b)")
    rule(f"bcsel({sign}lt(a, b), b, a)", f"{sign}max(a, b)")
    rule(f"bcsel({sign}ge(a, b), a, b)", f"{sign}max(a, b)")
    rule(f"bcsel({sign}ge(a, b), b, a)", f"{sign}min(a, b)")
rule("bcsel(ilt(a, 0), ineg(a), a)", "iabs(a)")
rule("bcsel(ige(a, 0), a, ineg(a))", "iabs(a)")
inexact("bcsel(flt(a, 0.0), fneg(a), a)", "fabs(a)")
# Shaders use these to get rid of NaN, so only the forms that still do.
inexact("bcsel(flt(a, K), a, K)", "fmin(a, K)")
inexact("bcsel(fge(K, a), a, K)", "fmin(a, K)")
inexact("bcsel(flt(K, a), a, K)", "fmax(a, K)")
inexact("bcsel(fge(a, K), a, K)", "fmax(a, K)")

# Logic. At any size -1 is all ones.
rule("inot(inot(a))", "a", sizes=EVERY)
for op, dual, neutral, absorbing in (("iand", "ior", -1, 0), ("ior", "iand", 0, -1)):
    rule(f"{op}(a, {neutral})", "a", sizes=EVERY)
    rule(f"{op}(a, {absorbing})", f"{absorbing}", sizes=EVERY)
    rule(f"{op}(a, a)", "a", sizes=EVERY)
    rule(f"{op}(a, inot(a))", f"{absorbing}", sizes=LOGIC)
    rule(f"{op}({op}(a, b), a)", f"{op}(a, b)", sizes=LOGIC)
    rule(f"{op}({dual}(a, b), a)", "a", sizes=LOGIC)
    rule(f"{op}({dual}(inot(a), b), a)", f"{op}(a, b)", sizes=(1,))
    rule(f"inot({op}(inot(a), inot(b)))", f"{dual}(a, b)", sizes=LOGIC)
    rule(f"{op}(b2i(a), b2i(b))", f"b2i({op}(a, b))")
rule("ixor(a, 0)", "a", sizes=EVERY)
rule("ixor(a, -1)", "inot(a)", sizes=LOGIC)
rule("ixor(a, a)", "0", sizes=EVERY)
rule("ixor(ixor(a, b), a)", "b", sizes=LOGIC)
rule("iand(b2i(a), K)", "bcsel(a, iand(K, 1), 0)")
rule("iand(ior(a, K), L)", "iand(a, L)", "ieq(iand(K, L), 0)")
for op in ("ishl", "ushr"):
    rule(f"iand({op}(a, K), L)", f"{op}(a, K)", f"ieq(iand({op}(-1, K), inot(L)), 0)")
    rule(f"iand({op}(a, K), L)", "0", f"ieq(iand({op}(-1, K), L), 0)")

# Integer arithmetic. Constants move outwards, so that an address ends as
# iadd(x, K) and neighbouring accesses share their x.
for op in ("iadd", "imul", "iand", "ior", "ixor", "imin", "imax", "umin", "umax"):
    rule(f"{op}({op}(a, K), L)", f"{op}(a, {op}(K, L))")
rule("iadd(iadd(a, K), L)", "iadd(a, iadd(K, L))", sizes=(64,))
rule("iadd(a, 0)", "a", sizes=INTEGER)
rule("iadd(a, ineg(a))", "0", sizes=INTEGER)
rule("iadd(iadd(a, b), ineg(a))", "b")
rule("iadd(iadd(b, ineg(a)), a)", "b")
rule("iadd(ineg(iadd(a, b)), a)", "ineg(b)")
rule("iadd(ineg(iadd(a, K)), L)", "iadd(ineg(a), iadd(L, ineg(K)))")
rule("iadd(iadd(a, K), b)", "iadd(iadd(a, b), K)")
rule("iadd(imul(a, K), imul(a, L))", "imul(a, iadd(K, L))")
rule("iadd(imul(a, K), a)", "imul(a, iadd(K, 1))")
rule("ineg(ineg(a))", "a", sizes=INTEGER)
rule("iabs(ineg(a))", "iabs(a)")
rule("iabs(iabs(a))", "iabs(a)")

rule("imul(a, 0)", "0", sizes=INTEGER)
rule("imul(a, 1)", "a", sizes=INTEGER)
rule("imul(a, K)", "ishl(a, find_lsb(K))", power_of_two("K"))
rule("imul(a, K)", "ishl(ineg(a), find_lsb(K))", power_of_two("ineg(K)"))
rule("imul(ineg(a), K)", "imul(a, ineg(K))")
rule("imul(ishl(a, K), L)", "imul(a, ishl(L, K))")
rule("imul(iadd(a, K), L)", "iadd(imul(a, L), imul(K, L))")
rule("imul(b2i(c), a)", "bcsel(c, a, 0)")
rule("ishl(imul(a, K), L)", "imul(a, ishl(K, L))")
rule("ishl(iadd(a, K), L)", "iadd(ishl(a, L), ishl(K, L))")
rule("umul_high(a, K)", "0", "ult(K, 2)")
rule("imul_high(a, 0)", "0")

rule("udiv(a, K)", "ushr(a, find_lsb(K))", power_of_two("K"))
rule("umod(a, K)", "iand(a, iadd(K, -1))", power_of_two("K"))
rule("imod(a, K)", "iand(a, iadd(K, -1))", f"iand({power_of_two('K')}, ilt(0, K))")
rule("idiv(a, 1)", "a")
rule("idiv(a, -1)", "ineg(a)")
rule("irem(a, 1)", "0")

for op in ("imin", "imax", "umin", "umax"):
    rule(f"{op}(a, a)", "a")
    rule(f"{op}({op}(a, b), a)", f"{op}(a, b)")
rule("umin(a, 0)", "0")
rule("umin(a, -1)", "a")
rule("umax(a, 0)", "a")
rule("umin(iand(a, K), L)", "iand(a, K)", "uge(L, K)")
rule("imax(a, ineg(a))", "iabs(a)")

# Shifts, which read five bits of their count.
BOTH_COUNTS = "iadd(iand(K, 31), iand(L, 31))"
for op in ("ishl", "ishr", "ushr"):
    rule(f"{op}(a, 0)", "a", sizes=INTEGER)
    rule(f"{op}(0, a)", "0", sizes=INTEGER)
    rule(f"{op}(a, iand(b, K))", f"{op}(a, b)", "ieq(iand(K, 31), 31)")
    rule(f"{op}({op}(a, K), L)", f"{op}(a, {BOTH_COUNTS})", f"ult({BOTH_COUNTS}, 32)")
    rule(f"{op}({op}(a, K), L)", "ishr(a, 31)" if op == "ishr" else "0", f"uge({BOTH_COUNTS}, 32)")
rule("ushr(ishl(a, K), K)", "iand(a, ushr(-1, K))")
rule("ishl(ushr(a, K), K)", "iand(a, ishl(-1, K))")
rule("ishl(ishr(a, K), K)", "iand(a, ishl(-1, K))")
rule("ushr(iand(a, K), L)", "0", "ieq(ushr(K, L), 0)")
rule("ubfe(a, 0, K)", "iand(a, inot(ishl(-1, K)))")
for extract, shift in (("ubfe", "ushr"), ("ibfe", "ishr")):
    rule(f"{extract}(a, K, L)", f"{shift}(a, K)", f"uge({BOTH_COUNTS}, 32)")

# Sign extension, as of a 16-bit value, changes nothing in the bits that it keeps.
rule("iand(ibfe(a, 0, K), L)", "iand(a, L)", "ieq(ushr(L, K), 0)")
rule("ibfe(ibfe(a, 0, 16), K, 8)", "ibfe(a, K, 8)", "ult(K, 9)")

# Comparisons. Of the float ones, only equality has an inverse.
for op, inverse in (("ilt", "ige"), ("ult", "uge"), ("ieq", "ine"), ("feq", "fneu")):
    rule(f"inot({op}(a, b))", f"{inverse}(a, b)")
    rule(f"inot({inverse}(a, b))", f"{op}(a, b)")
for op in INTEGER_COMPARISONS:
    rule(f"{op}(a, a)", str(op in ("ige", "uge", "ieq")), sizes=INTEGER)
rule("flt(a, a)", "False")
rule("ieq(a, b)", "ixor(a, inot(b))", sizes=(1,))
rule("ine(a, b)", "ixor(a, b)", sizes=(1,))
for op in ("ieq", "ine"):
    rule(f"{op}(iadd(a, K), iadd(a, L))", f"{op}(K, L)")
    rule(f"{op}(iadd(a, K), a)", f"{op}(K, 0)")
    rule(f"{op}(iadd(a, ineg(b)), 0)", f"{op}(a, b)")
    rule(f"{op}(ixor(a, b), 0)", f"{op}(a, b)")
    rule(f"{op}(b2i(a), b2i(b))", f"{op}(a, b)")
for op, holds, zero, not_zero in (("ult", True, "ieq", "ine"), ("uge", False, "ine", "ieq")):
    rule(f"{op}(a, 0)", str(not holds))
    rule(f"{op}(a, 1)", f"{zero}(a, 0)")
    rule(f"{op}(0, a)", f"{not_zero}(a, 0)")
    rule(f"{op}(iand(a, K), L)", str(holds), "ult(K, L)")
for op in FLOAT_COMPARISONS:
    rule(f"{op}(fneg(a), fneg(b))", f"{op}(b, a)")
# Comparing a choice of constants asks about the choice.
for op in FLOAT_COMPARISONS + INTEGER_COMPARISONS:
    converted = ("b2f(c)", "1.0", "0.0") if op in FLOAT_COMPARISONS else ("b2i(c)", "1", "0")
    for choice, yes, no in (converted, ("bcsel[32](c, K, L)", "K", "L")):
        rule(f"{op}({choice}, M)", f"bcsel(c, {op}({yes}, M), {op}({no}, M))")
        if op.endswith(("lt", "ge")):
            rule(f"{op}(M, {choice})", f"bcsel(c, {op}(M, {yes}), {op}(M, {no}))")
for op in ("fabs", "fneg"):
    rule(f"{op}(bcsel[32](c, K, L))", f"bcsel(c, {op}(K), {op}(L))")

# Signs.
rule("fneg(fneg(a))", "a", sizes=FLOAT)
rule("fabs(fneg(a))", "fabs(a)", sizes=FLOAT)
NEVER_NEGATIVE = ("fabs(a)", "fmul(a, a)", "fexp2(a)", "ffract(a)")
for value in (*NEVER_NEGATIVE, "fsat(a)", "b2f(a)", "u2f(a)"):
    rule(f"fabs({value})", value)
rule("fabs(fmax(a, K))", "fmax(a, K)", "iand(ige(K, 0), fge(K, 0.0))")
for op, addend in (("fmul", ""), ("ffma", ", c")):
    rule(f"{op}(fneg(a), fneg(b){addend})", f"{op}(a, b{addend})")
    rule(f"{op}(fneg(a), K{addend})", f"{op}(a, fneg(K){addend})")
    rule(f"{op}(fabs(a), fabs(a){addend})", f"{op}(a, a{addend})")

# Float arithmetic. Even a * 1 is inexact, because it flushes a denormal.
for zero in ("0.0", "-0.0"):
    inexact(f"fadd(a, {zero})", "a")
    inexact(f"fmul(a, {zero})", "0.0")
    inexact(f"ffma(a, {zero}, c)", "c")
    inexact(f"ffma(a, b, {zero})", "fmul(a, b)")
inexact("fmul(a, 1.0)", "a")
inexact("fmul(a, -1.0)", "fneg(a)")
rule("ffma(a, 1.0, c)", "fadd(a, c)")
rule("ffma(a, -1.0, c)", "fadd(fneg(a), c)")
inexact("ffma(K, L, c)", "fadd(c, fmul(K, L))", ordinary("fmul(K, L)"))
inexact("fadd(a, fneg(a))", "0.0")
inexact("fadd(fadd(b, fneg(a)), a)", "b")
inexact("fadd(fadd(a, K), L)", "fadd(a, fadd(K, L))", "flt(fabs(fadd(K, L)), 1e38)")
inexact("fadd(fneg(fadd(a, K)), L)", "fadd(fneg(a), fadd(L, fneg(K)))",
        "flt(fabs(fadd(L, fneg(K))), 1e38)")
inexact("fmul(fmul(a, K), L)", "fmul(a, fmul(K, L))", ordinary("fmul(K, L)"))
inexact("fadd(fmul(a, K), fmul(a, L))", "fmul(a, fadd(K, L))", ordinary("fadd(K, L)"))
inexact("fadd(fmul(a, K), a)", "fmul(a, fadd(K, 1.0))")

# Booleans as numbers.
rule("fmul(b2f(a), b2f(b))", "b2f(iand(a, b))")
rule("fmin(b2f(a), b2f(b))", "b2f(iand(a, b))")
rule("fmax(b2f(a), b2f(b))", "b2f(ior(a, b))")
rule("fsat(fadd(b2f(a), b2f(b)))", "b2f(ior(a, b))")
rule("fadd(fneg(b2f(a)), 1.0)", "b2f(inot(a))")
for sign in "iu":
    rule(f"{sign}2f(b2i(a))", "b2f(a)")
    rule(f"f2{sign}(b2f(a))", "b2i(a)")

# Clamps. Saturating takes NaN to 0; fmin and fmax take it to the other source.
for op in ("fmin", "fmax"):
    rule(f"{op}({op}(a, K), L)", f"{op}(a, {op}(K, L))")
    rule(f"{op}({op}(a, b), a)", f"{op}(a, b)")
    inexact(f"{op}(a, a)", "a")
inexact("fmax(a, fneg(a))", "fabs(a)")
rule("fmin(fmax(a, K), 1.0)", "fsat(fmax(a, K))", "iand(ige(K, 0), fge(K, 0.0))")
rule("fmax(fmin(a, K), 0.0)", "fsat(fmin(a, K))", "fge(1.0, K)")
rule("fsat(fmax(a, K))", "fsat(a)", "fge(0.0, K)")
inexact("fsat(fmin(a, K))", "fsat(a)", "fge(K, 1.0)")
for value in ("fsat(a)", "b2f(a)"):
    rule(f"fsat({value})", value)
    rule(f"fmax({value}, K)", value, "fge(0.0, K)")
    rule(f"fmin({value}, K)", value, "fge(K, 1.0)")
for value in NEVER_NEGATIVE:
    inexact(f"fmax({value}, 0.0)", value)
    inexact(f"fmin({value}, 1.0)", f"fsat({value})")

# Rounding.
ROUNDINGS = ("ffloor", "fceil", "ftrunc", "fround_even")
for value in (*ROUNDINGS, "i2f", "u2f", "b2f"):
    for op in ROUNDINGS:
        rule(f"{op}({value}(a))", f"{value}(a)")
rule("f2i(ftrunc(a))", "f2i(a)")
rule("f2u(ftrunc(a))", "f2u(a)")
rule("f2u(ffloor(a))", "f2u(a)")
inexact("i2f(f2i(a))", "ftrunc(a)")
inexact("fadd(a, fneg(ffloor(a)))", "ffract(a)")

# The math unit is slow, and Gen12 has no pow.
inexact("frcp(frcp(a))", "a")
inexact("frcp(fsqrt(a))", "frsq(a)")
inexact("frcp(frsq(a))", "fsqrt(a)")
inexact("frcp(fexp2(a))", "fexp2(fneg(a))")
inexact("fmul(a, frcp(a))", "1.0")
inexact("fmul(fsqrt(a), fsqrt(a))", "a")
inexact("fsqrt(fmul(a, a))", "fabs(a)")
inexact("fexp2(flog2(a))", "a")
inexact("flog2(fexp2(a))", "a")
SQUARE = "fmul(a, a)"
FOURTH = f"fmul({SQUARE}, {SQUARE})"
for exponent, power in ((-1.0, "frcp(a)"), (-0.5, "frsq(a)"), (0.0, "1.0"), (0.5, "fsqrt(a)"),
                        (1.0, "a"), (2.0, SQUARE), (3.0, f"fmul({SQUARE}, a)"), (4.0, FOURTH),
                        (5.0, f"fmul({FOURTH}, a)"), (8.0, f"fmul({FOURTH}, {FOURTH})")):
    inexact(f"fpow(a, {exponent})", power)
inexact("fpow(K, a)", "fexp2(fmul(a, flog2(K)))", "flt(0.0, K)")
inexact("fpow(fexp2(a), b)", "fexp2(fmul(a, b))")

# Sizes and packing.
for op in ("i2i", "u2u"):
    rule(f"{op}(a)", "a", sizes=INTEGER)
    rule(f"{op}[32](pack_64(a, b))", "a")
    rule(f"unpack_64_low({op}(a))", "a")
    rule(f"u2u[32]({op}[64](a))", "a")
    rule(f"i2i[32]({op}[64](a))", "a")
rule("u2u(u2u[32](a))", "a", sizes=(8, 16))
rule("unpack_64_high(u2u(a))", "0")
rule("unpack_64_low(pack_64(a, b))", "a")
rule("unpack_64_high(pack_64(a, b))", "b")
rule("pack_64(unpack_64_low(a), unpack_64_high(a))", "a")
rule("unpack_half_low(iand(a, 0xffff))", "unpack_half_low(a)")
rule("unpack_half_low(ushr(a, 16))", "unpack_half_high(a)")
rule("iand(pack_half(a, 0.0), 0xffff)", "pack_half(a, 0.0)")
rule("ior(pack_half(a, 0.0), ishl(pack_half(b, 0.0), 16))", "pack_half(a, b)")
inexact("pack_half(unpack_half_low(a), unpack_half_high(a))", "a")

# Late rules, which pay only if nothing else uses the values marked once().
rule("fneg(once(fmul(a, b)))", "fmul(a, fneg(b))")
inexact("fneg(once(fadd(a, b)))", "fadd(fneg(a), fneg(b))")
inexact("fmul(once(b2f(c)), a)", "bcsel(c, a, 0.0)")
inexact("fmul(once(fexp2(a)), once(fexp2(b)))", "fexp2(fadd(a, b))")
inexact("fmul(once(fmul(once(fmul(a, K)), b)), L)", "fmul(fmul(a, b), fmul(K, L))",
        ordinary("fmul(K, L)"))
inexact("fmul(once(fadd(once(fmul(a, K)), L)), M)", "fadd(fmul(a, fmul(K, M)), fmul(L, M))",
        f"iand({ordinary('fmul(K, M)')}, {ordinary('fmul(L, M)')})")
inexact("fadd(once(fmul(once(fadd(a, K)), L)), M)", "fadd(fmul(a, L), ffma(K, L, M))",
        ordinary("fmul(K, L)"))
for op in ("fadd", "fmul", "iadd", "imul", "ishl"):
    rule(f"{op}(once(bcsel(c, K, L)), M)", f"bcsel(c, {op}(K, M), {op}(L, M))")
    rule(f"bcsel(c, once({op}(a, x)), once({op}(a, y)))", f"{op}(a, bcsel(c, x, y))")
for op in ("i2f", "u2f", "f2i", "f2u"):
    rule(f"{op}(once(bcsel(c, K, L)))", f"bcsel(c, {op}(K), {op}(L))")
rule("iand(once(ushr(a, K)), 0xff)", "ubfe(a, K, 8)", "ior(ieq(K, 8), ieq(K, 16))")
rule("iadd(once(ishl(a, K)), once(ishl(b, K)))", "ishl(iadd(a, b), K)")
for op in ("sdot_4x8", "udot_4x8", "sudot_4x8"):
    rule(f"iadd(once({op}(a, b, 0)), c)", f"{op}(a, b, c)")
rule("iadd(once(imul(a, x)), once(imul(a, y)))", "imul(a, iadd(x, y))")
rule("iand(once(ieq(a, 0)), once(ieq(b, 0)))", "ieq(ior(a, b), 0)")
rule("ior(once(ine(a, 0)), once(ine(b, 0)))", "ine(ior(a, b), 0)")
for op, left, right in (("flt", "fmin", "fmax"), ("fge", "fmax", "fmin")):
    rule(f"ior(once({op}(a, x)), once({op}(b, x)))", f"{op}({left}(a, b), x)")
    rule(f"ior(once({op}(x, a)), once({op}(x, b)))", f"{op}(x, {right}(a, b))")
