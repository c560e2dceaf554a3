/* Arithmetic that Intel's kernels do not reach: edge values, rare opcodes,
 * regions, predicates and cr0.
 */
#include "intel/sim/tests/rig.h"

#define NEG 0x80000000u
#define ALL 0xffffffffu
#define HALF 0x3f000000u
#define ONE 0x3f800000u
#define TWO 0x40000000u
#define THREE 0x40400000u
#define FOUR 0x40800000u
#define FIVE 0x40a00000u
#define INF 0x7f800000u
#define QNAN 0x7fc00000u

#define UNARY(op, to, from) op " (8|M0) r10.0<1>:" to " r2.0<8;8,1>:" from "\n"
#define BINARY(op, modifier, type)                                             \
   op " (8|M0) " modifier " r10.0<1>:" type " r2.0<8;8,1>:" type               \
      " r3.0<8;8,1>:" type "\n"
#define TERNARY(op, type)                                                      \
   op " r10.0<1>:" type " r1.0<8;1>:" type " r2.0<8;1>:" type " r3.0<1>:" type
#define SET_CR0(bits) "(W) or (1|M0) cr0.0<1>:ud cr0.0<0;1,0>:ud " bits ":ud\n"
#define SET_FLAG(flag, bits) "(W) mov (1|M0) " flag "<1>:uw " bits ":uw\n"

static void
swizzle_and_mask(struct gen_inst *inst)
{
   inst->align16 = true;
   inst->dst.swizzle = 0x7;
   inst->src[0].vstride = inst->src[0].width = 4;
   inst->src[0].swizzle = GEN_SWIZZLE(2, 3, 2, 3);
}

static const struct compute_case cases[] = {
   {"Align16", "mov (8|M0) r10.0<1>:ud r1.0<8;8,1>:ud",
    .edit = swizzle_and_mask, .result = {2, 3, 2, 0, 6, 7, 6, 0},
    .platforms = GEN9},
   {"line", "line (2|M0) r10.0<1>:f r2.0<0;1,0>:f r3.0<2;2,1>:f",
    .a = {TWO, QNAN, QNAN, ONE}, .b = {ONE, TWO}, .result = {THREE, FIVE},
    .platforms = GEN9},
   {"sad2",
    "sad2 (2|M0) r10.0<1>:uw r2.0<2;2,1>:ub r3.0<2;2,1>:ub\n"
    "and (1|M0) r10.0<1>:ud r10.0<0;1,0>:ud 0xffff:ud",
    .a = {0x0109}, .b = {0x0502}, .result = {11}, .platforms = GEN9},
   {"avg keeps the carry", BINARY("avg", "", "ud"), .a = {ALL, 1},
    .b = {ALL, 2}, .result = {ALL, 2}},
   {"a 64-bit sum saturates",
    "add (2|M0) (sat)r10.0<1>:q r2.0<2;2,1>:q r3.0<2;2,1>:q",
    .a = {0, NEG - 1, 0, NEG}, .b = {0, 1, ALL, ALL},
    .result = {ALL, NEG - 1, 0, NEG}, .platforms = GEN9},
   {"half arithmetic flushes denormals", BINARY("add", "", "hf"),
    .a = {0x3c000001}, .b = {0x40000001}, .result = {0x42000000}},
   {"overflow",
    "add (8|M0) (ov)f0.0 r4.0<1>:d r2.0<8;8,1>:d r3.0<8;8,1>:d\n"
    "(f0.0) mov (8|M0) r10.0<1>:ud 1:ud",
    .a = {ALL, NEG - 1}, .b = {1, 1}, .result = {0, 1}},
   {"arithmetic flushes denormals", BINARY("mul", "", "f"),
    .a = {1, NEG | 1, 0x00800000, 0x00400000}, .b = {ONE, ONE, HALF, FOUR},
    .result = {0, NEG, 0, 0}},
   {"cr0 retains denormals", SET_CR0("0x80") BINARY("mul", "", "f"),
    .a = {1, NEG | 1, 0x00800000, 0x00400000}, .b = {ONE, ONE, HALF, FOUR},
    .result = {1, NEG | 1, 0x00400000, 0x01000000}},
   {"a raw move keeps every bit", UNARY("mov", "f", "f"), .a = {1, INF | 1},
    .result = {1, INF | 1}},
   {"a predicated sel keeps every bit",
    SET_FLAG("f0.0", "5") BINARY("(f0.0) sel", "", "f"), .a = {1, 2, INF | 1},
    .b = {4, 5, 6}, .result = {1, 5, INF | 1}},
   {"arithmetic makes one NaN", BINARY("add", "", "f"), .a = {INF, ALL},
    .b = {NEG | INF, ONE}, .result = {QNAN, QNAN}},
   {"minimum", BINARY("sel", "(lt)f0.0", "f"), .a = {0, NEG, QNAN, TWO, 1, ONE},
    .b = {NEG, 0, ONE, QNAN, 2, TWO}, .result = {NEG, NEG, ONE, TWO, 0, ONE}},
   {"maximum", BINARY("sel", "(ge)f0.0", "f"), .a = {0, NEG, QNAN, TWO, ONE},
    .b = {NEG, 0, ONE, QNAN, TWO}, .result = {0, 0, ONE, TWO, TWO}},
   {"saturate", "mov (8|M0) (sat)r10.0<1>:f r2.0<8;8,1>:f",
    .a = {QNAN, NEG, TWO, HALF, NEG | ONE}, .result = {0, 0, ONE, HALF, 0}},
   {"only not-equal holds for NaN", BINARY("cmp", "(ne)f0.0", "f"),
    .a = {QNAN, NEG, ONE, 1}, .b = {QNAN, 0, TWO, 2}, .result = {ALL, 0, ALL}},
   {"cmpn holds if src1 is NaN", BINARY("cmpn", "(lt)f0.0", "f"),
    .a = {ONE, QNAN, ONE}, .b = {QNAN, ONE, TWO}, .result = {ALL, 0, ALL}},
   {"float to signed", UNARY("mov", "d", "f"),
    .a = {QNAN, INF, NEG | INF, 0xbfc00000, 0x4f000000},
    .result = {0, NEG - 1, NEG, ALL, NEG - 1}},
   {"float to unsigned", UNARY("mov", "ud", "f"),
    .a = {NEG | TWO, INF, 0x4f000000}, .result = {0, ALL, NEG}},
   {"float to half", "mov (8|M0) r10.0<2>:hf r2.0<8;8,1>:f",
    .a = {ONE, 0x477ff000, 0x33800000, 0x3f801000, 0x3f803000},
    .result = {0x3c00, 0x7c00, 1, 0x3c00, 0x3c02}},
   {"float to half towards zero",
    SET_CR0("0x30") "mov (8|M0) r10.0<2>:hf r2.0<8;8,1>:f",
    .a = {0x4f000000, INF, 0x3f803000, 0xbf803fff},
    .result = {0x7bff, 0x7c00, 0x3c01, 0xbc01}},
   {"addition rounds up", SET_CR0("0x10") BINARY("add", "", "f"),
    .a = {ONE, NEG | ONE}, .b = {0x10000000, 0x90000000},
    .result = {ONE + 1, NEG | ONE}},
   {"mad rounds once",
    "mad (8|M0) r10.0<1>:f r3.0<8;1>:f r2.0<8;1>:f r2.0<1>:f",
    .a = {0x3f800800}, .b = {0xbf801000}, .result = {0x33800000}},
   {"frc", UNARY("frc", "f", "f"), .a = {0xbfc00000, TWO}, .result = {HALF, 0}},
   {"doubles",
    "mov (4|M0) r4.0<1>:df r2.0<8;4,2>:f\n"
    "mul (4|M0) r10.0<1>:df r4.0<4;4,1>:df r4.0<4;4,1>:df",
    .a = {THREE, 0, ONE + 1}, .result = {0, 0x40220000, 0x40000040, 0x3ff00000},
    .platforms = GEN9},
   {"lrp", "lrp (8|M0) r10.0<1>:f r2.0<2;1>:f r3.0<2;1>:f r3.1<0>:f",
    .a = {HALF, ONE, ONE, ONE, ONE, ONE, ONE, ONE}, .b = {ONE, FIVE},
    .result = {THREE, FIVE}, .platforms = GEN9},
   {"pln",
    "mov (8|M0) r4.0<1>:f r3.0<8;8,1>:f\n mov (8|M0) r5.0<1>:f 1.0:f\n"
    "pln (8|M0) r10.0<1>:f r2.0<0;1,0>:f r4.0<8;8,1>:f",
    .a = {TWO, NEG | FOUR, QNAN, FOUR}, .b = {HALF, TWO}, .result = {ONE, FOUR},
    .platforms = GEN9},
   {"dp3", BINARY("dp3", "", "f"), .a = {ONE, TWO, ONE, FIVE},
    .b = {ONE, ONE, TWO, FIVE}, .result = {FIVE, FIVE, FIVE, FIVE},
    .platforms = GEN9},
   {"mac", "mov (8|M0) acc0.0<1>:f r2.0<8;8,1>:f\n" BINARY("mac", "", "f"),
    .a = {ONE, TWO}, .b = {TWO, HALF}, .result = {THREE, THREE}},
   {"division by zero", BINARY("math.iqot", "", "d"), .a = {7, NEG, -7u, 7},
    .b = {0, ALL, 2, 1, 1, 1, 1, 1}, .result = {ALL, NEG, -3u, 7}},
   {"shifts take five bits", BINARY("asr", "", "d"), .a = {NEG, 8},
    .b = {63, 33}, .result = {ALL, 4}},
   {"ror", BINARY("ror", "", "ud"), .a = {3, 5}, .b = {1, 32},
    .result = {NEG | 1, 5}, .platforms = GEN12},
   {"negation inverts in logic",
    "and (8|M0) r10.0<1>:ud r2.0<8;8,1>:ud ~r3.0<8;8,1>:ud", .a = {0xff},
    .b = {0x0f}, .result = {0xf0}},
   {"fbh", UNARY("fbh", "ud", "d"), .a = {ALL, 1, -2u, NEG},
    .result = {ALL, 31, 31, 1, ALL, ALL, ALL, ALL}},
   {"fbl", UNARY("fbl", "ud", "ud"), .a = {0, 1, 12, NEG, 1, 1, 1, 1},
    .result = {ALL, 0, 2, 31}},
   {"bfe", TERNARY("bfe (8|M0)", "d"), .a = {0, 0, 4, 4, 30},
    .b = {ALL, 1, 0x50, 0x40, NEG}, .result = {0, ALL, 1, -4u, -2u}},
   {"bfi1", BINARY("bfi1", "", "ud"), .a = {4, 31}, .b = {8, 4},
    .result = {0xf00, 0xfffffff0}},
   {"bfi2", TERNARY("bfi2 (8|M0)", "ud"), .a = {ALL, 0, 1, 0, 0, 0, 2},
    .b = {9, 9, 9, 0, 0, 0, 11}, .result = {9, 8, 11, 0, 0, 0, 13}},
   {"csel", "csel (8|M0) (gt)f0.0 r10.0<1>:f r1.0<8;1>:f r2.0<8;1>:f r3.0<1>:f",
    .a = {9, 9, 9}, .b = {QNAN, ONE, NEG | ONE}, .result = {9, 1, 9}},
   {"dp4a", TERNARY("dp4a (2|M0)", "d"), .a = {0x01020304, 0xff},
    .b = {0x01010101, 5}, .result = {10, -4u}, .platforms = GEN12},
   {"a condition sees the stored value",
    "add (8|M0) (eq)f0.0 r4.0<1>:ud r2.0<8;8,1>:ud r3.0<8;8,1>:ud\n"
    "(~f0.0) mov (8|M0) r10.0<1>:ud 1:ud",
    .a = {ALL, ALL}, .b = {1, 2}, .result = {0, 1}},
   {"regions", "mov (8|M0) r10.0<1>:ud r1.1<4;2,0>:ud\n",
    .result = {1, 1, 5, 5, 8, 8, 9, 9}, .a = {0, 8, 0, 0, 0, 9}},
   {"vector immediates",
    "mov (8|M0) r4.0<1>:w 0x0000f021:v\n mov (8|M0) r10.0<1>:d r4.0<8;8,1>:w\n"
    "mov (4|M0) r10.4<1>:f 0x80c03020:vf",
    .result = {1, 2, 0, ALL, HALF, ONE, NEG | TWO, NEG}},
   {"an address for each channel",
    "mov (8|M0) a0.0<1>:uw r2.0<16;8,2>:uw\n"
    "mov (8|M0) r10.0<1>:ud r[a0.0,32]<1,0>:ud",
    .a = {28, 4, 64}, .b = {77}, .result = {7, 1, 77}},
   {"groups reduce before the inversion",
    SET_FLAG("f0.0", "0x40") "(~f0.0.any4h) mov (8|M0) r10.0<1>:ud 1:ud",
    .result = {1, 1, 1, 1}},
   {"groups include disabled channels",
    SET_FLAG("f0.0", "0xf7") "(f0.0.all4h) mov (8|M0) r10.0<1>:ud 1:ud",
    .right_mask = 0x37, .result = {0, 0, 0, 0, 1, 1}},
   {"allv",
    SET_FLAG("f0.0", "3")
       SET_FLAG("f1.0", "6") "(f0.0.allv) mov (8|M0) r10.0<1>:ud 1:ud",
    .result = {0, 1}},
   {"the channel offset picks the flag bits",
    SET_FLAG("f1.1", "2") "(W&f1.0) mov (8|M16) r10.0<1>:ud 1:ud",
    .result = {0, 1}},
   {"ce0 ignores dispatch and sr0 does not",
    "(W) mov (1|M0) r10.0<1>:ud ce0.0<0;1,0>:ud\n"
    "(W) mov (1|M0) r10.1<1>:ud sr0.2<0;1,0>:ud\n",
    .right_mask = 7, .result = {ALL, 7}},
};

int
main(void)
{
   return run_compute_cases(cases, ARRAY_SIZE(cases));
}
