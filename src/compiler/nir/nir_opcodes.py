"""The ALU opcodes. A row gives an opcode's enum, builder, name and folding.

Types are "float", "int", "uint" or "bool", with a size where it is fixed.
Unsized types of one opcode share their size, except that the result of a
conversion has its own. `value` is a C expression of the sources a, b, c and d,
and of `bits`, the size of the unsized sources. Integers arrive extended to 64
bits as their type says, and the result is cut to size. Floats arrive as double
if any of the operation's has 64 bits, and otherwise as float, so a 16-bit result
is the 32-bit one rounded again.

The values are the hardware's wherever SPIR-V leaves them open, so that folding
never changes a result.
"""
from dataclasses import dataclass


@dataclass(frozen=True)
class Opcode:
    name: str
    result: str
    srcs: tuple[str, ...]
    value: str
    commutative: bool = False  # In its first two sources.
    associative: bool = False
    conversion: bool = False
    lowered: bool = False  # nir_lower_alu rewrites it; back ends never see it.
    keeps_bits: bool = False  # Its floats arrive as bits, and it gives bits.


OPCODES: list[Opcode] = []


def op(name: str, result: str, srcs: str, value: str, *properties: str) -> None:
    OPCODES.append(Opcode(name, result, tuple(srcs.split()), value,
                          **dict.fromkeys(properties, True)))


C = "commutative"
A = "associative"

op("fneg", "float", "float", "a ^ 1ull << (bits - 1)", "keeps_bits")
op("fabs", "float", "float", "a & bit_mask(bits - 1)", "keeps_bits")
op("fsat", "float", "float", "a > 0 ? MIN2(a, 1) : 0")
op("fsign", "float", "float", "a > 0 ? 1 : a < 0 ? -1 : 0", "lowered")
op("ffloor", "float", "float", "floor(a)")
op("fceil", "float", "float", "ceil(a)", "lowered")
op("ftrunc", "float", "float", "trunc(a)")
op("fround_even", "float", "float", "roundeven(a)")
op("ffract", "float", "float", "a - floor(a)")
op("frcp", "float", "float", "1 / a")
op("frsq", "float", "float", "1 / sqrt(a)")
op("fsqrt", "float", "float", "sqrt(a)")
op("fexp2", "float", "float", "exp2(a)")
op("flog2", "float", "float", "log2(a)")
op("fsin", "float", "float", "sin(a)")
op("fcos", "float", "float", "cos(a)")
op("fpow", "float", "float float", "exp2(log2(a) * b)")
op("fadd", "float", "float float", "a + b", C, A)
op("fmul", "float", "float float", "a * b", C, A)
op("fdiv", "float64", "float64 float64", "a / b")  # Narrower floats multiply by frcp.
op("ffma", "float", "float float float", "fma(a, b, c)", C)
op("fmin", "float", "float float", "min_number(a, b)", C, A)
op("fmax", "float", "float float", "max_number(a, b)", C, A)

op("flt", "bool", "float float", "a < b")
op("fge", "bool", "float float", "a >= b")
op("feq", "bool", "float float", "a == b", C)
op("fneu", "bool", "float float", "a != b", C)
op("ilt", "bool", "int int", "a < b")
op("ige", "bool", "int int", "a >= b")
op("ult", "bool", "uint uint", "a < b")
op("uge", "bool", "uint uint", "a >= b")
op("ieq", "bool", "uint uint", "a == b", C)
op("ine", "bool", "uint uint", "a != b", C)

# These five, ieq and ine also take booleans.
op("inot", "uint", "uint", "~a")
op("iand", "uint", "uint uint", "a & b", C, A)
op("ior", "uint", "uint uint", "a | b", C, A)
op("ixor", "uint", "uint uint", "a ^ b", C, A)
op("bcsel", "uint", "bool uint uint", "a ? b : c")

op("ineg", "uint", "uint", "-a")
op("iabs", "uint", "int", "a < 0 ? -(uint64_t)a : (uint64_t)a")
op("iadd", "uint", "uint uint", "a + b", C, A)
op("imul", "uint", "uint uint", "a * b", C, A)
op("imul_high", "int", "int int", "(int64_t)((__int128)a * b >> bits)", C)
op("umul_high", "uint", "uint uint", "(uint64_t)((unsigned __int128)a * b >> bits)", C)
op("udiv", "uint", "uint uint", "b ? a / b : UINT64_MAX")
op("umod", "uint", "uint uint", "b ? a % b : UINT64_MAX")
op("idiv", "int", "int int", "b ? (int64_t)((__int128)a / b) : -1")
op("irem", "int", "int int", "b ? (int64_t)((__int128)a % b) : -1")
op("imod", "int", "int int", "b ? floor_modulo(a, b) : -1", "lowered")
op("imin", "int", "int int", "MIN2(a, b)", C, A)
op("imax", "int", "int int", "MAX2(a, b)", C, A)
op("umin", "uint", "uint uint", "MIN2(a, b)", C, A)
op("umax", "uint", "uint uint", "MAX2(a, b)", C, A)
op("ishl", "uint", "uint uint32", "a << (b & (bits - 1))")
op("ishr", "int", "int uint32", "a >> (b & (bits - 1))")
op("ushr", "uint", "uint uint32", "a >> (b & (bits - 1))")

op("bit_count", "uint32", "uint32", "bit_count(a)")
op("bit_reverse", "uint32", "uint32", "reverse_bits(a)")
op("find_lsb", "int32", "uint32", "a ? __builtin_ctzll(a) : -1")
op("uclz", "uint32", "uint32", "32 - last_bit(a)")
op("ufind_msb", "int32", "uint32", "(int)last_bit(a) - 1", "lowered")
op("ifind_msb", "int32", "int32", "(int)last_bit(a < 0 ? ~a : a) - 1", "lowered")

# (value, offset, count). The hardware reads five bits of offset and count;
# SPIR-V's forms also allow a count of 32.
op("ubfe", "uint32", "uint32 uint32 uint32", "a >> (b & 31) & bit_mask(c & 31)")
op("ibfe", "int32", "int32 uint32 uint32", "c & 31 ? sign_extend(a >> (b & 31), c & 31) : 0")
op("ubitfield_extract", "uint32", "uint32 uint32 uint32",
   "c > 31 ? a : a >> (b & 31) & bit_mask(c)", "lowered")
op("ibitfield_extract", "int32", "int32 uint32 uint32",
   "c > 31 ? a : c ? sign_extend(a >> (b & 31), c) : 0", "lowered")
# (base, insert, offset, count)
op("bitfield_insert", "uint32", "uint32 uint32 uint32 uint32",
   "d > 31 ? b : (a & ~(bit_mask(d) << (c & 31))) | (b & bit_mask(d)) << (c & 31)", "lowered")

# c plus the dot product of four bytes. In sudot_4x8 only a's are signed.
for name, signs in (("sdot", "true, true"), ("udot", "false, false"), ("sudot", "true, false")):
    op(f"{name}_4x8", "uint32", "uint32 uint32 uint32", f"c + dot_bytes(a, b, {signs})")

op("b2f", "float", "bool", "a", "conversion")
op("b2i", "uint", "bool", "a", "conversion")
op("i2f", "float", "int", "a", "conversion")
op("u2f", "float", "uint", "a", "conversion")
op("f2i", "int", "float", "saturate_to_int(a, MAX2(result_bits, 32))", "conversion")
op("f2u", "uint", "float", "saturate_to_uint(a, MAX2(result_bits, 32))", "conversion")
op("f2f", "float", "float", "a", "conversion")
# These round as they say, whatever the shader's mode.
op("f2half_rte", "float16", "float", "nir_from_half(nir_to_half(a, 0))")
op("f2half_rtz", "float16", "float", "nir_from_half(nir_to_half(a, FLOAT_ROUND_TO_ZERO))")
op("i2i", "int", "int", "a", "conversion")
op("u2u", "uint", "uint", "a", "conversion")

op("pack_half", "uint32", "float32 float32",
   "nir_to_half(a, mode) | (uint32_t)nir_to_half(b, mode) << 16")
op("unpack_half_low", "float32", "uint32", "nir_from_half(a & 0xffff)")
op("unpack_half_high", "float32", "uint32", "nir_from_half(a >> 16)")
op("pack_64", "uint64", "uint32 uint32", "a | b << 32")
op("unpack_64_low", "uint32", "uint64", "a")
op("unpack_64_high", "uint32", "uint64", "a >> 32")
