/* Each strict check must fire, and must let the correct neighbour of its case
 * pass. r20 and up start as poison.
 */
#include "intel/sim/tests/rig.h"

#define BELOW(n) "cmp (8|M0) (lt)f0.0 null<1>:ud r1.0<8;8,1>:ud " #n ":ud\n"
#define BRANCH_ON(reg)                                                         \
   "cmp (8|M0) (ne)f0.1 null<1>:ud " reg ".0<8;8,1>:ud 0:ud\n"                 \
   "(f0.1) if (8|M0) DONE DONE\n"                                              \
   "mov (8|M0) r10.0<1>:ud 1:ud\n"                                             \
   "DONE:\n endif (8|M0) AFTER\n"                                              \
   "AFTER:\n nop\n"
#define COPY(to, from, waits)                                                  \
   "mov (8|M0) " to ".0<1>:ud " from ".0<8;8,1>:ud " waits "\n"
#define LOAD(to, address, waits)                                               \
   "send.dc1 (8|M0) " to " " address " null 0x0 0x02106E01 " waits "\n"
#define STRAY_LOAD                                                             \
   BELOW(5) "(f0.0) " COPY("r20", "r2", "") LOAD("r10", "r20", "")
#define STRAY_BLOCK "(W) send.dcro (8|M0) r10 r20 null 0x0 0x02180201"
#define READ_SHARED "send.dc1 (8|M0) r10 r2 null 0x0 0x02106EFE\n"
#define FILLER COPY("r30", "r1", "")
#define THREE_FILLERS FILLER FILLER FILLER
#define SCRATCH_READ "(W) send.dc0 (8|M0) r4 r0 null 0x0 0x021C0000\n"
#define BARRIER "(W) send.gtwy (1|M0) null r0 null 0x0 0x02000004\n"
/* Each of two threads writes a word of its own and then another, and reads the
 * first word of the other thread.
 */
#define EXCHANGE_IN(index, fence)                                              \
   "(W) and (8|M0) r4.0<1>:ud sr0.2<0;1,0>:ud 4:ud {@1}\n"                     \
   "(W) xor (8|M0) r5.0<1>:ud r4.0<8;8,1>:ud 4:ud {@1}\n"                      \
   "(W) add (8|M0) r8.0<1>:ud r4.0<8;8,1>:ud 16:ud\n"                          \
   "send.dc1 (8|M0) null r4 r10 0x40 0x02026E" index " {@1,$0}\n"              \
   "send.dc1 (8|M0) null r8 r10 0x40 0x02026E" index " {$3}\n" fence BARRIER   \
   "(W) sync.bar null\n"                                                       \
   "send.dc1 (8|M0) r6 r5 null 0x0 0x02106E" index " {$2}"
#define EXCHANGE(fence) EXCHANGE_IN("FE", fence)
#define FENCE(index)                                                           \
   "(W) send.dc0 (1|M0) r7 r0 null 0x0 0x0219E0" index " {$1}\n"
#define EMPTY_BLOCK                                                            \
   BELOW(0)                                                                    \
   "(f0.0) if (8|M0) DONE DONE\n"                                              \
   "(W) mov (1|M0) r10.0<1>:ud 1:ud\n"                                         \
   "mov (8|M0) r10.0<1>:ud 2:ud\n"                                             \
   "DONE:\n endif (8|M0) AFTER\n"                                              \
   "AFTER:\n nop"
#define FORWARD_GOTO                                                           \
   BELOW(3)                                                                    \
   "(f0.0) goto (8|M0) DONE DONE\n" COPY("r10", "r1", "") "DONE:\n "           \
                                                          "nop"
#define MASKED_WAIT                                                            \
   "(W) mov (1|M0) f0.0<1>:uw 0:uw\n" LOAD("r4", "r2", "{$1}") "(f0.0) " COPY( \
      "r5", "r4", "{$1.dst}") COPY("r6", "r4", "")

#define READ_AT(address, waits)                                                \
   "(W) mov (1|M0) a0.0<1>:uw " #address ":uw\n"                               \
   "mov (8|M0) r10.0<1>:ud r[a0.0,0]<8;8,1>:ud " waits
#define GATHER                                                                 \
   "mov (8|M0) a0.0<1>:uw 36:uw\n mov (8|M0) r10.0<1>:ud r[a0.0,0]<1,0>:ud"

#define CAUTIOUS .options.cautious = true
#define ON_GEN12 .platforms = GEN12
#define BY_HAND .platforms = GEN12, .own_waits = true
#define EIGHT(x)                                                               \
   {                                                                           \
      x, x, x, x, x, x, x, x                                                   \
   }

/* The first thread finds 100 and leaves `b`, and bit 0 picks the surface. */
#define OWN_SURFACE(options)                                                   \
   "send.dc1 (8|M0) r4 r2 null 0x0 0x02106E01\n"                               \
   "send.dc1 (8|M0) null r2 r3 0x40 0x02026E01\n"                              \
   "(W) and (1|M0) r4.0<1>:ud r4.0<0;1,0>:ud 1:ud\n"                           \
   "(W) or (1|M0) a0.0<1>:ud r4.0<0;1,0>:ud 0x02106E00:ud\n"                   \
   "mov (8|M0) r6.0<1>:ud 0:ud\n"                                              \
   "send.dc1 (8|M0) r5 r6 null 0x0 a0.0 " options

static const struct compute_case cases[] = {
   {"poison is stored as a pattern",
    "add (8|M0) r10.0<1>:ud r20.0<8;8,1>:ud 1:ud", .result = EIGHT(SIM_POISON)},
   {"poison at a branch",
    "add (8|M0) r4.0<1>:f r20.0<8;8,1>:f 1.0:f\n" BRANCH_ON("r4"),
    .fault = "poison decides the branch of channels 0xff"},
   {"poison in one byte",
    "mov (8|M0) r20.0<2>:uw 1:uw\n mov (8|M0) r20.2<4>:ub 1:uw\n" BRANCH_ON(
       "r20"),
    .fault = "poison decides the branch"},
   {"a mask removes poison",
    "mov (8|M0) r20.0<2>:uw 1:uw\n"
    "and (8|M0) r4.0<1>:ud r20.0<8;8,1>:ud 0xffff:ud\n" BRANCH_ON("r4"),
    .result = EIGHT(1)},
   {"poison in disabled channels", COPY("r20", "r1", "") BRANCH_ON("r20"),
    .right_mask = 7, .result = {0, 1, 1}},
   {"sel leaves the other side's poison",
    BELOW(8) "(f0.0) sel (8|M0) r4.0<1>:ud r1.0<8;8,1>:ud "
             "r20.0<8;8,1>:ud\n" BRANCH_ON("r4"),
    .result = {0, 1, 1, 1, 1, 1, 1, 1}},
   {"sel passes the chosen side's poison",
    BELOW(7) "(f0.0) sel (8|M0) r4.0<1>:ud r1.0<8;8,1>:ud "
             "r20.0<8;8,1>:ud\n" BRANCH_ON("r4"),
    .fault = "branch of channels 0x80"},
   {"an unwritten flag poisons the result", "(f1.0) " COPY("r10", "r1", ""),
    .result = EIGHT(SIM_POISON)},
   {"poison in a register address",
    "mov (8|M0) r10.0<1>:ud r[a0.0,0]<8;8,1>:ud",
    .fault = "poison in the register address"},
   {"poison in a load's address poisons that channel", STRAY_LOAD,
    .a = EIGHT(8),
    .result = {102, 102, 102, 102, 102, SIM_POISON, SIM_POISON, SIM_POISON},
    ON_GEN12},
   {"which a branch then finds", STRAY_LOAD BRANCH_ON("r10"),
    .fault = "branch of channels 0xe0", ON_GEN12},
   {"the cautious fault at the load", STRAY_LOAD,
    .fault = "poison in an address", CAUTIOUS, ON_GEN12},
   {"poison in a block's address", STRAY_BLOCK, .result = EIGHT(SIM_POISON),
    ON_GEN12},
   {"the cautious fault at the block", STRAY_BLOCK,
    .fault = "poison in an address", CAUTIOUS, ON_GEN12},
   {"poison in a store's address",
    "send.dc1 (8|M0) null r20 r1 0x40 0x02026E01",
    .fault = "poison in an address", ON_GEN12},
   {"poison in an address without bounds",
    "send.dc1 (8|M0) r10 r20 null 0x0 0x04146EFF",
    .fault = "poison in an address", ON_GEN12},
   {"poison in a descriptor", "send.dc1 (8|M0) r10 r2 null 0x0 a0.0",
    .fault = "poison in the message descriptor", ON_GEN12},
   {"a message for no channel needs no descriptor",
    "(W) mov (1|M0) f0.0<1>:ud 0x0:ud\n"
    "(W&f0.0) send.dc1 (1|M0) r10 r2 null 0x0 a0.0 {$1}",
    ON_GEN12},
   {"poison in a message's predicate", "(f1.0) " LOAD("r10", "r2", ""),
    .fault = "poison decides which channels send", ON_GEN12},
   {"scratch space starts as poison", SCRATCH_READ BRANCH_ON("r4"),
    .fault = "poison decides the branch", ON_GEN12},
   {"a spill keeps poison and the channel enables",
    BELOW(7) "(f0.0) send.dc0 (8|M0) null r0 r1 0x40 0x020E0000\n" SCRATCH_READ
       BRANCH_ON("r4"),
    .fault = "branch of channels 0x80", ON_GEN12},

   {"a read needs a distance",
    COPY("r4", "r1", "") FILLER COPY("r5", "r4", "{@3}"),
    .fault =
       "read after write of r4 needs @2, for the instruction at offset 16, "
       "at offset 48: mov (8|M0) r5.0",
    BY_HAND},
   {"a shorter distance covers it",
    COPY("r4", "r1", "") FILLER COPY("r5", "r4", "{@1}"), BY_HAND},
   {"ten back still needs a wait",
    COPY("r4", "r1", "")
       THREE_FILLERS THREE_FILLERS THREE_FILLERS COPY("r5", "r4", ""),
    .fault = "needs @7", BY_HAND},
   {"eleven back needs none",
    COPY("r4", "r1", "")
       THREE_FILLERS THREE_FILLERS THREE_FILLERS FILLER COPY("r5", "r4", ""),
    BY_HAND},
   {"a message is not counted",
    COPY("r4", "r1", "") LOAD("r6", "r2", "{$1}") COPY("r5", "r4", "{@2}"),
    .fault = "needs @1", BY_HAND},
   {"a0 needs a distance",
    "(W) mov (1|M0) a0.0<1>:uw 32:uw\n mov (8|M0) r4.0<1>:ud "
    "r[a0.0,0]<8;8,1>:ud",
    .fault = "read after write of a0", CAUTIOUS, BY_HAND},
   {"a read past r127 is undefined", READ_AT(4096, ""),
    .result = EIGHT(SIM_POISON)},
   {"or a fault, to the cautious", READ_AT(4096, ""), .fault = "past r127",
    CAUTIOUS},
   {"so is an indirect read of a reply",
    LOAD("r4", "r2", "{$1}") READ_AT(128, "{@1}"), .result = EIGHT(SIM_POISON),
    BY_HAND},
   {"or a fault again", LOAD("r4", "r2", "{$1}") READ_AT(128, "{@1}"),
    .fault = "needs $1.dst", CAUTIOUS, BY_HAND},
   {"an indirect read beside a reply",
    LOAD("r4", "r2", "{$1}") READ_AT(96, "{@1}"), .b = EIGHT(5),
    .result = EIGHT(5), BY_HAND},
   {"a computed descriptor's reply needs its token",
    "(W) or (1|M0) a0.0<1>:ud r10.0<0;1,0>:ud 0x02106E01:ud {@1}\n"
    "send.dc1 (8|M0) r4 r2 null 0x0 a0.0 {@1,$1}\n" COPY("r5", "r4", ""),
    .fault = "needs $1.dst", BY_HAND},
   {"even if no constant gives its length",
    "(W) or (1|M0) a0.0<1>:ud r3.0<0;1,0>:ud 0x02006E01:ud {@1}\n"
    "send.dc1 (8|M0) r4 r2 null 0x0 a0.0 {@1,$1}\n" COPY("r5", "r4", ""),
    .b = {1 << 20}, .fault = "needs $1.dst", BY_HAND},
   {"a write past r127",
    "(W) mov (1|M0) a0.0<1>:uw 4096:uw\n mov (8|M0) r[a0.0,0]<1>:ud 0:ud",
    .fault = "past r127"},
   {"Gen12 needs the address of a disabled channel", GATHER, .right_mask = 3,
    .fault = "poison in the register address of channel 2", ON_GEN12},
   {"Gen9 does not", GATHER, .right_mask = 3, .result = {1, 1},
    .platforms = GEN9},
   {"a reply needs its token",
    LOAD("r4", "r2", "{$1}") COPY("r5", "r4", "{$1.src}"),
    .fault = "read after write of r4 needs $1.dst", BY_HAND},
   {"so does math",
    "math.inv (8|M0) r4.0<1>:f r2.0<8;8,1>:f {$2}\n" COPY("r5", "r4", "{@1}"),
    .fault = "needs $2.dst", BY_HAND},
   {"overwriting a reply", LOAD("r4", "r2", "{$1}") COPY("r4", "r1", ""),
    .fault = "write after write of r4 needs $1.dst", BY_HAND},
   {"overwriting a payload", LOAD("r4", "r2", "{$1}") COPY("r2", "r1", ""),
    .fault = "write after read of r2 needs $1.src", BY_HAND},
   {"waiting for the result frees the payload",
    LOAD("r4", "r2", "{$1}") COPY("r2", "r4", "{$1.dst}"), BY_HAND},
   {"a reply overtakes a write", COPY("r4", "r1", "") LOAD("r4", "r2", "{$1}"),
    .fault = "write after write of r4 needs @1", BY_HAND},
   {"a reply overtakes a read", COPY("r4", "r3", "") LOAD("r3", "r2", "{$1}"),
    .fault = "write after read of r3 needs @1", BY_HAND},
   {"a message without a token", LOAD("r4", "r2", ""), .fault = "token",
    BY_HAND},
   {"a wait without channels is dropped", MASKED_WAIT, .fault = "needs $1.dst",
    CAUTIOUS, BY_HAND},
   {"but only by the cautious", MASKED_WAIT, BY_HAND},
   {"the instruction after cr0",
    "(W) or (1|M0) cr0.0<1>:ud cr0.0<0;1,0>:ud 0x80:ud {@1}\n" FILLER,
    .fault = "cr0 or ce0 needs @1", BY_HAND},
   {"ce0 needs a wait", "(W) mov (1|M0) r4.0<1>:ud ce<0;1,0>:ud\n" FILLER,
    .fault = "cr0 or ce0 needs @1", CAUTIOUS, BY_HAND},
   {"but only for the cautious",
    "(W) mov (1|M0) r4.0<1>:ud ce<0;1,0>:ud\n" FILLER, BY_HAND},

   {"break and cont",
    "TOP:\n add (8|M0) r2.0<1>:ud r2.0<8;8,1>:ud 1:ud\n"
    "cmp (8|M0) (gt)f0.0 null<1>:ud r2.0<8;8,1>:ud r1.0<8;8,1>:ud\n"
    "(f0.0) break (8|M0) END END\n"
    "and (8|M0) (ne)f0.0 null<1>:ud r2.0<8;8,1>:ud 1:ud\n"
    "(f0.0) cont (8|M0) END END\n"
    "add (8|M0) r10.0<1>:ud r10.0<8;8,1>:ud r2.0<8;8,1>:ud\n"
    "END:\n while (8|M0) TOP",
    .result = {0, 0, 2, 2, 6, 6, 12, 12}},
   {"halt",
    BELOW(3) "(f0.0) halt (8|M0) LAST TARGET\n" COPY(
       "r10", "r1", "") "LAST:\n halt (8|M0) TARGET TARGET\n"
                        "TARGET:\n add (8|M0) r10.0<1>:ud r10.0<8;8,1>:ud 1:ud",
    .result = {1, 1, 1, 4, 5, 6, 7, 8}},
   {"a missing last halt",
    BELOW(3) "(f0.0) halt (8|M0) TARGET TARGET\n" FILLER "TARGET:\n nop",
    .fault = "the last halt is missing: channels 0xf8"},
   {"Gen9's goto keeps the true channels", FORWARD_GOTO, .result = {0, 1, 2},
    .platforms = GEN9},
   {"Gen12's takes them", FORWARD_GOTO, .result = {0, 0, 0, 3, 4, 5, 6, 7},
    ON_GEN12},
   {"parked channels at the end",
    BELOW(3) "(f0.0) goto (8|M0) LATE LATE\n" COPY(
       "r127", "r0",
       "") "(W) send.ts (8|M0) null r127 null 0x0 0x02000000 {EOT}\n"
           "LATE:\n nop",
    .fault = "channels 0x7 are parked", ON_GEN12},
   {"a jump over parked channels",
    BELOW(3) "(f0.0) goto (8|M0) NEAR NEAR\n (W) jmpi FAR\n NEAR:\n nop\n "
             "FAR:\n nop",
    .fault = "passes channels that are parked"},
   {"an endless thread", "TOP:\n " FILLER "while (8|M0) TOP",
    .options.instruction_limit = 10000, .fault = "endless thread"},
   {"an illegal region", "mov (8|M0) r10.0<1>:ud r1.0<8;8,4>:ud",
    .fault = "illegal instruction"},
   {"no end", FILLER, .own_end = true, .fault = "past the end of the kernel"},
   {"an empty block is skipped", .text = EMPTY_BLOCK},
   {"a fused EU enters it", EMPTY_BLOCK, .options.fused = true, .result = {1},
    ON_GEN12},
   {"a fused EU repeats a loop",
    "TOP:\n (W) add (1|M0) r10.0<1>:ud r10.0<0;1,0>:ud 1:ud\n" BELOW(
       0) "(f0.0) while (8|M0) TOP",
    .options.fused_loops = true, .result = {2}, ON_GEN12},
   {"fused threads share a descriptor", OWN_SURFACE(""), .b = EIGHT(1),
    .threads = 2, .options.fused_descriptors = true,
    .fault = "0x2106e00 and 0x2106e01", ON_GEN12},
   {"unless the send is serialised", OWN_SURFACE("{Serialize}"), .b = EIGHT(1),
    .threads = 2, .options.fused_descriptors = true, ON_GEN12},
   {"or they agree on it", OWN_SURFACE(""), .b = EIGHT(2), .threads = 2,
    .options.fused_descriptors = true, ON_GEN12},
   {"a perturbed reciprocal is one unit off, but not at zero or infinity",
    "math.inv (8|M0) r10.0<1>:f r2.0<8;8,1>:f",
    .a = {0x3f800000, 0x40000000, 0x7f800000}, .options.perturb_math = true,
    .result = {0x3f800001, 0x3effffff, 0, 0x7f800000, 0x7f800000, 0x7f800000,
               0x7f800000, 0x7f800000}},
   {"a perturbed cosine can pass 1", "math.cos (8|M0) r10.0<1>:f r2.0<8;8,1>:f",
    .options.perturb_math = true, .result = EIGHT(0x3f800800)},
   {"the first half overwrites the second's source",
    "(W) mov (16|M0) r4.0<1>:ud r3.0<8;8,1>:ud",
    .fault = "the first half overwrites"},

   {"an unmapped address",
    "(W) mov (16|M0) r4.0<1>:ud 0x40:ud\n"
    "send.dc1 (8|M0) r10 r4 null 0x0 0x04146EFF",
    .fault = "0x4000000040 is not mapped", ON_GEN12},
   {"an unbound surface", "send.dc1 (8|M0) r10 r2 null 0x0 0x02106E09",
    .fault = "index 9: no surface is bound", ON_GEN12},
   {"a misaligned address", LOAD("r10", "r1", ""),
    .fault = "0x1 is not a multiple of 4", ON_GEN12},
   {"past shared memory", READ_SHARED, .a = {RIG_SHARED_BYTES},
    .fault = "bytes of shared memory", ON_GEN12},
   {"shared memory starts as poison", READ_SHARED BRANCH_ON("r10"),
    .fault = "poison decides the branch", ON_GEN12},
   {"or as zeros, also past its end",
    READ_SHARED "add (8|M0) r10.0<1>:ud r10.0<8;8,1>:ud 3:ud",
    .a = {0, RIG_SHARED_BYTES - 4, RIG_SHARED_BYTES},
    .options.zero_shared = true, .result = EIGHT(3), ON_GEN12},
   {"where a write is still a fault",
    "send.dc1 (8|M0) null r2 r1 0x40 0x02026EFE", .a = {RIG_SHARED_BYTES},
    .options.zero_shared = true, .fault = "bytes of shared memory", ON_GEN12},
   {"past scratch space", "(W) send.dc0 (8|M0) r4 r0 null 0x0 0x021C0040",
    .fault = "bytes of scratch space", ON_GEN12},
   {"an unknown message", "send.dc1 (8|M0) r10 r2 null 0x0 0x02110001",
    .fault = "data port 1 message type 4 is not modelled", ON_GEN12},
   {"a wrong reply length", "send.dc1 (8|M0) r10 r2 null 0x0 0x02206E01",
    .fault = "needs 1 reply registers and has 2", ON_GEN12},
   {"a wait with no signal", "(W) sync.bar null", .fault = "has not signalled",
    ON_GEN12},
   {"a wrong barrier id", "(W) send.gtwy (1|M0) null r2 null 0x0 0x02000004",
    .fault = "barrier id", ON_GEN12},
   {"a fence before a barrier", EXCHANGE(FENCE("FE")), .threads = 2,
    .right_mask = 1, ON_GEN12},
   {"no fence before a barrier", EXCHANGE(""), .threads = 2, .right_mask = 1,
    .fault = "needs a fence", ON_GEN12},
   {"the wrong fence before a barrier", EXCHANGE(FENCE("00")), .threads = 2,
    .right_mask = 1, .fault = "needs a fence", ON_GEN12},
   {"a buffer does without a fence", EXCHANGE_IN("01", ""), .threads = 2,
    .right_mask = 1, ON_GEN12},
   {"except for the cautious", EXCHANGE_IN("01", FENCE("FE")), .threads = 2,
    .right_mask = 1, .fault = "to memory needs a fence", CAUTIOUS, ON_GEN12},
   {"who take the buffers' fence", EXCHANGE_IN("01", FENCE("00")), .threads = 2,
    .right_mask = 1, CAUTIOUS, ON_GEN12},
   {"a barrier that one thread skips",
    "(W) mov (1|M0) f0.0<1>:ud sr0.2<0;1,0>:ud\n"
    "(W&~f0.0.all8h) jmpi SKIP\n" BARRIER "(W) sync.bar null\n SKIP:\n nop",
    .threads = 2, .right_mask = 1, .fault = "only 1 of 2 threads", ON_GEN12},
};

int
main(void)
{
   return run_compute_cases(cases, ARRAY_SIZE(cases));
}
