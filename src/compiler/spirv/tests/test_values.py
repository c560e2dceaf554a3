"""Expanded instructions must give the values that Python computes.

Usage: test_values.py SPIRV2NIR

Each row is a GLSL expression and the same in Python. Integer results are
exact; float results have a relative and an absolute tolerance.
"""
import math
import random
import struct
import sys
import tempfile
from functools import reduce
from itertools import product
from operator import xor
from pathlib import Path

from spirv_testing import bits_float, build, float_bits, run

LANES = 256
SUBGROUP = 8
TIGHT = (2e-6, 0)
CANCELS = (2e-5, 2e-5)
INVERSE_TRIG = (6e-5, 0)  # A quarter of Vulkan's 4096 ULP.


def clamp(x, low, high):
    return min(max(x, low), high)


def signed(word, bits=32):
    return (word + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def refracted(cosine, eta):
    k = 1 - eta * eta * (1 - cosine * cosine)
    return 0 if k < 0 else eta * cosine - (eta * cosine + math.sqrt(k))


# x and y are from -1 to 1, with magnitudes of every order.
FLOAT_ROWS = [
    ("asin(x)", lambda x, y: math.asin(x), INVERSE_TRIG),
    ("acos(x)", lambda x, y: math.acos(x), INVERSE_TRIG),
    ("atan(x / y)", lambda x, y: math.atan(x / y), INVERSE_TRIG),
    ("atan(y, x)", lambda x, y: math.atan2(y, x), INVERSE_TRIG),
    ("tan(x)", lambda x, y: math.tan(x), TIGHT),
    ("sinh(4 * x)", lambda x, y: math.sinh(4 * x), CANCELS),
    ("cosh(4 * x)", lambda x, y: math.cosh(4 * x), TIGHT),
    ("tanh(128 * x)", lambda x, y: math.tanh(128 * x), CANCELS),
    ("asinh(64 * x)", lambda x, y: math.asinh(64 * x), CANCELS),
    ("acosh(3 + x)", lambda x, y: math.acosh(3 + x), TIGHT),
    ("atanh(x / 2)", lambda x, y: math.atanh(x / 2), CANCELS),
    ("exp(x) + log(3 + y)", lambda x, y: math.exp(x) + math.log(3 + y), TIGHT),
    ("degrees(x)", lambda x, y: math.degrees(x), TIGHT),
    ("radians(x)", lambda x, y: math.radians(x), TIGHT),
    ("mod(8 * x, -2)", lambda x, y: 8 * x % -2, CANCELS),
    ("mix(x, 3, y) + mix(2, 5, y)", lambda x, y: x + (3 - x) * y + 2 + 3 * y, CANCELS),
    ("mix(1e30, x, step(-2, y))", lambda x, y: x, TIGHT),
    ("smoothstep(-1, 1, x)", lambda x, y: ((x + 1) / 2) ** 2 * (2 - x), CANCELS),
    ("clamp(4 * x, 0, 1) + clamp(y, 0.5, 0.75)",
     lambda x, y: clamp(4 * x, 0, 1) + clamp(y, 0.5, 0.75), TIGHT),
    ("ldexp(x, 128) / 4", lambda x, y: math.ldexp(x, 126), TIGHT),
    ("frexp(x, e)", lambda x, y: math.frexp(x)[0], (0, 0)),
    ("(frexp(x, e), e)", lambda x, y: math.frexp(x)[1], (0, 0)),
    ("modf(8 * x, w)", lambda x, y: math.modf(8 * x)[0], (0, 0)),
    ("(modf(8 * x, w), w)", lambda x, y: math.modf(8 * x)[1], (0, 0)),
    ("distance(vec2(x, 0), vec2(0, y))", math.hypot, TIGHT),
    ("normalize(vec3(x, y, 1)).y", lambda x, y: y / math.hypot(x, y, 1), TIGHT),
    ("cross(vec3(x, 2, 3), vec3(5, 7, y)).y", lambda x, y: 15 - x * y, TIGHT),
    ("reflect(vec2(x, y), vec2(0.6, 0.8)).x", lambda x, y: x - 1.2 * (.6 * x + .8 * y), CANCELS),
    ("refract(vec2(y, x), vec2(0, 1), 1.5).y", lambda x, y: refracted(x, 1.5), CANCELS),
    ("faceforward(vec2(3), vec2(x, 0), vec2(y, 0)).x", lambda x, y: 3 if x * y < 0 else -3, TIGHT),
    ("determinant(mat3(x, 1, 2, 3, y, 4, 5, 6, 7))",
     lambda x, y: 7 * x * y - 24 * x - 10 * y + 35, CANCELS),
    ("(inverse(m) * (m * vec4(1, x, y, 2))).z", lambda x, y: y, CANCELS),
    ("(vec2(x, y) * transpose(mat2x3(1, 2, 3, 4, 5, 6))).z", lambda x, y: 3 * x + 6 * y, CANCELS),
    ("(outerProduct(vec2(x, 2), vec3(3, y, 5)) * mat2x3(m))[1].y",
     lambda x, y: 2 * (3 * 1 + y * 8 + 5 * y), CANCELS),
    ("unpackSnorm4x8(packSnorm4x8(vec4(y, 0, 2 * x, y))).z",
     lambda x, y: round(clamp(2 * x, -1, 1) * 127) / 127, TIGHT),
    ("unpackUnorm2x16(packUnorm2x16(vec2(y, x))).y",
     lambda x, y: round(clamp(x, 0, 1) * 65535) / 65535, (0, 1.6e-5)),
    ("unpackHalf2x16(packHalf2x16(vec2(y, x + 2))).y",
     lambda x, y: struct.unpack("e", struct.pack("e", x + 2))[0], (0, 0)),
    ("float(isnan(sqrt(x))) + 2 * float(isinf(y / 0.0))", lambda x, y: (x < 0) + 2, (0, 0)),
]

# a and b are any words, `lane` is the place in the subgroup and `s` its a's.
INTEGER_ROWS = [
    ("(uaddCarry(a, b, c), c)", lambda a, b, lane, s: a + b >> 32),
    ("(usubBorrow(a, b, c), c)", lambda a, b, lane, s: a < b),
    ("(imulExtended(int(a), int(b), e, f), e)", lambda a, b, lane, s: signed(a) * signed(b) >> 32),
    ("sign(int(a))", lambda a, b, lane, s: clamp(signed(a), -1, 1)),
    ("bitfieldExtract(int(a), 4, 8)", lambda a, b, lane, s: signed(a >> 4, 8)),
    ("bitfieldInsert(a, b, 8, 4)", lambda a, b, lane, s: a & ~0xf00 | (b & 15) << 8),
    ("uint(wide[b & 1] >> 30)", lambda a, b, lane, s: (a * b if b & 1 else signed(a)) >> 30),
    ("unpackUint2x32(packUint2x32(uvec2(a, b)) << 4).y", lambda a, b, lane, s: b << 4 | a >> 28),
    ("Words(address).word[i][1]", lambda a, b, lane, s: b),
    ("zeroed[i * 2 + 1]", lambda a, b, lane, s: 0),
    ("subgroupShuffleXor(a, 5)", lambda a, b, lane, s: s[lane ^ 5]),
    ("uvec2(subgroupShuffleUp(a, 1), 0)[int(lane == 0)]",
     lambda a, b, lane, s: s[lane - 1] if lane else 0),
    ("uvec2(subgroupShuffleDown(a, 2), 0)[int(lane > 5)]",
     lambda a, b, lane, s: s[lane + 2] if lane <= 5 else 0),
    ("subgroupQuadBroadcast(a, 2)", lambda a, b, lane, s: s[lane & 4 | 2]),
    ("subgroupQuadSwapVertical(a)", lambda a, b, lane, s: s[lane ^ 2]),
    ("subgroupClusteredXor(a, 4)", lambda a, b, lane, s: reduce(xor, s[lane & 4:][:4])),
    ("subgroupExclusiveAdd(a)", lambda a, b, lane, s: sum(s[:lane])),
    ("subgroupExclusiveAnd(bool(a & 1))", lambda a, b, lane, s: all(x & 1 for x in s[:lane])),
    ("subgroupAllEqual(uvec2(7, a % 16 / 15))",
     lambda a, b, lane, s: len({x % 16 // 15 for x in s}) == 1),
    ("subgroupBallotBitCount(uvec4(a))", lambda a, b, lane, s: bin(a & 255).count("1")),
    ("subgroupBallotInclusiveBitCount(subgroupBallot(bool(a & 1)))",
     lambda a, b, lane, s: sum(x & 1 for x in s[:lane + 1])),
    ("subgroupBallotFindMSB(uvec4(a | 1))", lambda a, b, lane, s: (a & 255 | 1).bit_length() - 1),
    ("subgroupInverseBallot(uvec4(0x96))", lambda a, b, lane, s: 0x96 >> lane & 1),
]

EXTENSIONS = ["GL_ARB_gpu_shader_int64", "GL_EXT_buffer_reference", "GL_EXT_null_initializer",
              "GL_EXT_spirv_intrinsics",
              *(f"GL_KHR_shader_subgroup_{name}" for name in
                "ballot vote shuffle shuffle_relative arithmetic clustered quad".split())]


def evaluate(tool, folder, expressions, inputs):
    """Gives the words of the expressions for each pair of input words."""
    width = 2 + len(expressions)
    source = "#version 450\n" + "".join(f"#extension {name} : require\n" for name in EXTENSIONS)
    source += f"""
        layout(local_size_x = {LANES}) in;
        layout(binding = 0) buffer Data {{ uint data[][{width}]; }};
        layout(buffer_reference) buffer Words {{ uint word[][{width}]; }};
        shared uint zeroed[{2 * LANES}] = {{}};
        spirv_instruction(set = "GLSL.std.450", id = 79) float nmin(float x, float y);
        spirv_instruction(set = "GLSL.std.450", id = 80) float nmax(float x, float y);
        spirv_instruction(set = "GLSL.std.450", id = 81) float nclamp(float x, float y, float z);
        void main() {{
            uint i = gl_LocalInvocationIndex, a = data[i][0], b = data[i][1], c;
            uint lane = gl_SubgroupInvocationID;
            float x = uintBitsToFloat(a), y = uintBitsToFloat(b), w;
            int e, f;
            uint64_t address = 0x1fffffff0ul;
            int64_t wide[2] = int64_t[](int64_t(int(a)), int64_t(uint64_t(a) * b));
            mat4 m = mat4(9, x, 2, 1, 1, 8, y, 2, 3, 1, 7, x, y, 2, 1, 6);
            {" ".join(f"data[i][{n}] = {text};" for n, text in enumerate(expressions, 2))}
        }}"""
    words = run(tool, build(source, "comp", Path(folder, "values.spv")),
                [word for pair in inputs for word in (*pair, *[0] * len(expressions))])
    return [words[lane * width + 2:][:len(expressions)] for lane in range(LANES)]


def wrong_floats(tool, folder, chance):
    def sample():
        return float_bits(chance.uniform(-1, 1) * 10 ** -chance.choice([0, 0, 0, 1, 3, 6]))

    inputs = [(sample(), sample()) for _ in range(LANES)]
    expressions = [f"floatBitsToUint(float({row[0]}))" for row in FLOAT_ROWS]
    for pair, words in zip(inputs, evaluate(tool, folder, expressions, inputs)):
        x, y = map(bits_float, pair)
        for (text, function, (relative, absolute)), word in zip(FLOAT_ROWS, words):
            got, wanted = bits_float(word), function(x, y)
            if not math.isclose(got, wanted, rel_tol=relative, abs_tol=absolute):
                yield f"{text} of {x}, {y} is {got}, not {wanted}"


def wrong_integers(tool, folder, chance):
    inputs = [(chance.getrandbits(32), chance.getrandbits(32)) for _ in range(LANES)]
    expressions = [f"uint({text})" for text, _ in INTEGER_ROWS]
    for i, words in enumerate(evaluate(tool, folder, expressions, inputs)):
        subgroup = [a for a, _ in inputs[i - i % SUBGROUP:][:SUBGROUP]]
        for (text, function), word in zip(INTEGER_ROWS, words):
            wanted = function(*inputs[i], i % SUBGROUP, subgroup) & 0xFFFFFFFF
            if word != wanted:
                yield f"{text} in invocation {i} is {word:#x}, not {wanted:#x}"


def number_min(a, b):
    return b if math.isnan(a) or b < a else a


def number_max(a, b):
    return b if math.isnan(a) or b > a else a


def wrong_nans(tool, folder):
    """NMin, NMax and NClamp drop a NaN, in every shape that a rewrite rule knows."""
    operands = ["x", "y", "-x", "0.0", "1.0", "2.0"]
    singles = [f"{op}({a}, {b})" for op in ("nmin", "nmax") for a in ("x", "abs(x)", "(x * x)")
               for b in operands]
    singles += [f"nclamp(x, {low}, 1.0)" for low in ("-1.0", "0.0", "0.5")]
    texts = singles + [f"{op}({inner}, {b})" for op in ("nmin", "nmax") for inner in singles
                       for b in ("x", "0.0", "1.0")]
    texts += [f"nclamp({inner}, 0.0, 1.0)" for inner in singles]
    meanings = {"nmin": number_min, "nmax": number_max,
                "nclamp": lambda x, low, high: number_min(number_max(x, low), high)}
    pairs = list(product([math.nan, -math.inf, -2, 0.25, 3], repeat=2))
    inputs = [tuple(map(float_bits, pairs[lane % len(pairs)])) for lane in range(LANES)]
    results = evaluate(tool, folder, [f"floatBitsToUint({text})" for text in texts], inputs)
    for (x, y), words in zip(pairs, results):
        for text, word in zip(texts, words):
            got, wanted = bits_float(word), eval(text, meanings, {"x": x, "y": y})
            if got != wanted and not (math.isnan(got) and math.isnan(wanted)):
                yield f"{text} of {x}, {y} is {got}, not {wanted}"


def main(tool):
    chance = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        wrong = [*wrong_floats(tool, folder, chance), *wrong_integers(tool, folder, chance),
                 *wrong_nans(tool, folder)]
    return "\n".join(wrong[:20]) or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
