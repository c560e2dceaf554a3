/* Data-port and sampler messages that Intel's kernels do not reach. They are
 * the same on both generations, so they are written for Gen12 alone.
 */
#include "intel/sim/tests/messages.h"

#define IMAGE_ADDRESS 0x200000u

/* Binding table indices. Texel n of the mipmapped image holds the float n. */
enum {
   MIPMAPPED = 2,
   LAYERED,
   BYTES
};

static void
bind_images(struct sim *sim)
{
   static float texels[16 + 4 + 1] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9, 10,
                                      11, 12, 13, 14, 15, 16, 17, 18, 19, 20};
   const struct sim_surface surfaces[] = {
      [MIPMAPPED] = {SIM_SURFACE_2D, SIM_FORMAT_R32_FLOAT, IMAGE_ADDRESS, 4, 4,
                     .levels = 3},
      [LAYERED] = {SIM_SURFACE_2D, SIM_FORMAT_R32_UINT, RIG_DATA_ADDRESS, 4, 2,
                   3, .array = true},
      [BYTES] = {SIM_SURFACE_BUFFER, SIM_FORMAT_RGBA8_UNORM, RIG_DATA_ADDRESS,
                 .width = 4},
   };
   const struct sim_sampler nearest = {.max_lod = 9,
                                       .compare = SIM_COMPARE_LESS};
   const struct sim_sampler linear = {SIM_FILTER_LINEAR,
                                      SIM_FILTER_LINEAR,
                                      SIM_FILTER_LINEAR,
                                      {SIM_WRAP_CLAMP, SIM_WRAP_CLAMP},
                                      .max_lod = 9};
   const struct sim_sampler level_0 = {0};
   const struct sim_sampler two_filters = {.min_filter = SIM_FILTER_LINEAR};
   struct error error;

   assert_true(sim_map(sim, IMAGE_ADDRESS, texels, sizeof(texels), &error));
   for (unsigned i = MIPMAPPED; i < ARRAY_SIZE(surfaces); i++)
      assert_true(sim_bind_surface(sim, i, &surfaces[i], &error));
   assert_true(sim_bind_sampler(sim, SIM_SAMPLER_AT(0), &nearest, &error));
   assert_true(sim_bind_sampler(sim, SIM_SAMPLER_AT(1), &linear, &error));
   assert_true(sim_bind_sampler(sim, SIM_SAMPLER_AT(4), &level_0, &error));
   assert_true(sim_bind_sampler(sim, SIM_SAMPLER_AT(5), &two_filters, &error));
   assert_true(sim_bind_sampler(sim, SIM_SAMPLER_AT(16), &linear, &error));
}

#define CASE(...)                                                              \
   {                                                                           \
      __VA_ARGS__, .platforms = GEN12, .bind = bind_images                     \
   }

static const struct compute_case cases[] = {
   CASE("reads past a buffer give zero",
        SEND("dc1", "r10 r2 null", "0x0 0x02106E01"), .a = {60, 64, -4u},
        .right_mask = 7, .result = {115, 0, 0}),
   CASE("writes past a buffer are dropped",
        SEND("dc1", "null r2 r3", "0x40 0x02026E01")
           SEND("dc1", "r10 r3 null", "0x3000 0x02106EFC"),
        .a = {64}, .right_mask = 1, .result = {116}),
   CASE("a read can leave out components",
        SEND("dc1", "r10 r2 null", "0x0 0x02106B01"), .a = {0, 56},
        .right_mask = 3, .result = {102, 0}),
   CASE("the header's pixel mask disables writes",
        HEADER("7", "2") "mov (8|M0) r5.0<1>:ud r2.0<8;8,1>:ud\n" SEND(
           "dc1", "null r4 r1", "0x40 0x040A6E01") READ_BUFFER,
        .a = {0, 4}, .right_mask = 3, .result = {100, 1}),
   CASE("an aligned block",
        HEADER("2", "3") SEND("dcro", "r10 r4 null", "0x0 0x02180201"),
        .result = {112, 113, 114, 115}),
   CASE("an unaligned block, to the high half",
        HEADER("2", "4") SEND("dc0", "r10 r4 null", "0x0 0x02184101"),
        .result = {0, 0, 0, 0, 101, 102, 103, 104}),
   CASE("a block through a 64-bit address",
        SEND("dc1", "r10 r2 null", "0x0 0x021D02FD"), .a = {16, 1},
        .result = {104, 105, 106, 107, 108, 109, 110, 111}),
   CASE("a block spill and a scattered fill",
        HEADER("2", "64") SEND("dc0", "null r4 r1", "0x40 0x020A02FD")
           HEADER("2", "256") SEND("dc0", "r10 r4 r2", "0x40 0x0218C2FD"),
        .a = {7, 3, 1}, .result = {7, 3, 1}),
   CASE("a byte load defines only its byte",
        SEND("dc0", "r10 r2 null", "0x0 0x02110001"), .a = {4}, .right_mask = 1,
        .result = {(SIM_POISON & ~0xffu) | 101}),
   CASE("bytes through 64-bit addresses",
        WIDE_ADDRESSES SEND("dc1", "null r4 r3", "0x40 0x040684FD") READ_BUFFER,
        .a = {1}, .b = {0x12345678}, .right_mask = 1, .result = {0x567864}),
   CASE("channels take turns at an atomic",
        SEND("dc1", "r10 r2 r1", "0x40 0x0210B701"),
        .result = {100, 100, 101, 103, 106, 110, 115, 121}),
   CASE("a float maximum",
        SEND("dc1", "null r2 r3", "0x40 0x0206D101") READ_BUFFER,
        .a = {0, 4, 8}, .b = {0x3f800000, 0xbf800000, 0x7fc00000},
        .right_mask = 7, .result = {0x3f800000, 101, 102}),
   CASE("a 16-bit atomic leaves the other half alone",
        WIDE_ADDRESSES SEND("dc1", "null r4 r3", "0x40 0x0404C7FD") READ_BUFFER,
        .a = {0, 6}, .b = {0x1ffff, 7}, .right_mask = 3,
        .result = {99, 0x70065}),
   CASE("a half-float minimum",
        WIDE_ADDRESSES SEND("dc1", "null r4 r3", "0x40 0x040782FD") READ_BUFFER,
        .a = {0, 4}, .b = {0xbc00, 0x3c00}, .right_mask = 3,
        .result = {0xbc00, 101}),
   CASE("a typed read of an array",
        SEND("dc1", "r10 r1 null", "0x0 0x06115E03"), .a = {0, 1, 1, 2},
        .b = {0, 0, 2}, .result = {100, 105, 122}),
   CASE("a typed atomic",
        SET("r4", "9") SEND("dc1", "null r1 r4", "0x40 0x06018703") READ_BUFFER,
        .result = {109, 110, 111, 112, 104, 105, 106, 107}),
   CASE("a typed write converts",
        SET("r4", "0x3f000000") SET("r5", "0x40000000") SET("r6", "0xbf800000")
           SET("r7", "0x3e000000") SEND("dc1", "null r2 r4", "0x100 0x02035004")
              READ_BUFFER,
        .a = {0, 4}, .right_mask = 3, .result = {0x2000ff80, 101}),

   CASE("nearest repeats", UV SAMPLE("r5 null", "0x0 0x04138002"),
        .a = {1, 7, 9, -1u}, .b = {1, 3, 1, -1u}, .result = {0, 14, 0, 30}),
   CASE("linear clamps", UV SAMPLE("r5 null", "0x0 0x04138102"),
        .a = {2, 2, 9, -1u}, .b = {1, 2, 1, 5}, .result = {1, 5, 6, 16}),
   CASE("a quad gives the level", UV SAMPLE("r5 null", "0x0 0x04120002"),
        .a = {1, 5, 1, 5, 1, 3, 1, 3}, .b = {1, 1, 5, 5, 1, 1, 3, 3},
        .result = {32, 34, 36, 38, 0, 2, 8, 10}),
   CASE("a neighbour's poison spoils the level",
        UV SEND("smpl", "r10 r5 null", "0x0 0x04120002"), .right_mask = 1,
        .result = {SIM_POISON}),
   CASE("but not if there is one level and one filter",
        UV SAMPLE("r5 null", "0x0 0x04120402"), .a = {3}, .b = {3},
        .right_mask = 1, .result = {10}),
   CASE("but if there are two filters",
        UV SEND("smpl", "r10 r5 null", "0x0 0x04120502"), .right_mask = 1,
        .result = {SIM_POISON}),
   CASE("a bias",
        UV SET("r4", "0x3f800000") SAMPLE("r4 null", "0x0 0x06121002"),
        .a = {1, 3, 1, 3}, .b = {1, 1, 3, 3}, .right_mask = 0xf,
        .result = {32, 32, 32, 32}),
   CASE("between two levels",
        UV SET("r4", "0x3fc00000") SAMPLE("r4 null", "0x0 0x06122102"),
        .a = {2}, .b = {2}, .right_mask = 1, .result = {36}),
   CASE("a minimum level",
        UV SET("r9", "0x40000000") SAMPLE("r5 null", "0x0 0x0A120002"),
        .right_mask = 0xf, .result = {40, 40, 40, 40}),
   CASE("gradients",
        SET("r4", "0") EIGHTHS("r5", "r2") SET("r6", "0") SET("r7", "0") SET(
           "r8", "0") EIGHTHS("r9", "r3") SAMPLE("r4 null", "0x0 0x0C124002"),
        .a = {2, 4, 0}, .b = {0, 0, 8}, .result = {0, 32, 40}),
   CASE("a comparison",
        UV SET("r4", "0x3fc00000") SAMPLE("r4 null", "0x0 0x06139002"),
        .a = {3, 5}, .result = {0, 2}),
   CASE("a fetch has its level third", SAMPLE("r1 null", "0x0 0x06127002"),
        .a = {1, 1, 0, 0}, .b = {0, 1, 1, 0}, .result = {8, 38, 0, 6}),
   CASE("offsets", HEADER("2", "0xf10") SAMPLE("r4 r2", "0x80 0x021BA002"),
        .a = {1, 3}, .b = {0, 2}, .result = {8, 28}),
   CASE("the header's sampler pointer",
        UV HEADER("3", "0x1100") SAMPLE("r4 null", "0x0 0x061B8002"), .a = {2},
        .b = {1}, .result = {1}),
   CASE("the header's channel mask",
        UV HEADER("2", "0x7000") SAMPLE("r4 null", "0x0 0x061B8002"),
        .right_mask = 1, .result = {2}),
   CASE("gather",
        UV HEADER("2", "0") SEND("smpl", "r20 r4 null", "0x0 0x064A8002")
           FIRST_CHANNEL_OF_EACH,
        .a = {2}, .b = {2}, .result = {0x40800000, 0x40a00000, 0x3f800000, 0}),
   CASE("the size of a level",
        SEND("smpl", "r20 r2 null", "0x0 0x0242A002") FIRST_CHANNEL_OF_EACH,
        .a = {1}, .result = {2, 2, 0, 3}),
   CASE("the unclamped level",
        UV SEND("smpl", "r20 r5 null", "0x0 0x04229002") TWICE("r21"),
        .a = {0, 1, 0, 0, 0, 32}, .result = {-2u, -2u, -2u, -2u, 8, 8, 8, 8}),
   CASE("a missing sampler", UV SAMPLE("r5 null", "0x0 0x04138202"),
        .fault = "no sampler state is at 0x1020"),
   CASE("an unknown message", SAMPLE("r1 null", "0x0 0x0612C002"),
        .fault = "sampler message type 12 is not modelled"),
};

int
main(void)
{
   return run_compute_cases(cases, ARRAY_SIZE(cases));
}
