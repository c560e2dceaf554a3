/* Surface and sampler state in GPU memory. It is written as plain dwords, so
 * that a wrong position in our descriptions cannot cancel out.
 */
#include "intel/sim/sim_private.h"
#include "intel/sim/tests/messages.h"

#define STATE_ADDRESS 0x300000u
#define TEXELS 0x400000u /* Dword n there is the float n. */

#define FLOAT_2D 0x23614000u /* R32_FLOAT, linear, aligned to 4 by 4. */
#define SIZE(width, height) (((height)-1) << 16 | ((width)-1))
#define RGBA 0x09770000u
#define AT(address) [7] = RGBA, address

static const uint32_t surfaces[][16] = {
   {0x87fc0000, 0, 31, AT(0x10000)}, /* The rig's result. */
   /* 1: a cube. Texel x, y of a face is 8 * face + 2 * y + x. */
   {0x6361403f, 1, SIZE(2, 2), 7, AT(TEXELS)},
   /* 2: level 1 of a Y-tiled image, as one, red, zero and alpha. */
   {FLOAT_2D | 0x3000, 0, SIZE(16, 16), 127, 0, 0x10, 0, 0x03070000, TEXELS},
   /* 3: four samples with a control surface. A slice starts at 8 times its
      number. */
   {FLOAT_2D, 1, SIZE(2, 2), 7, 0x10, 0, 5, AT(TEXELS)},
   /* 4: colour compression. */
   {FLOAT_2D | 0x3000, 0, SIZE(4, 4), 127, 0, 0, 5, AT(TEXELS)},
   /* 5: texel x, y is 4 * y + x. */
   {FLOAT_2D, 0, SIZE(4, 4), 15, AT(TEXELS)},
   /* 6: layers 1 and 2 of an array of those. */
   {FLOAT_2D | 1 << 28, 1, SIZE(4, 4), 1 << 21 | 15, 1 << 18, AT(TEXELS)},
   /* 7: a buffer of 130 floats, 8 bytes apart. */
   {0x83600000, 0, 1 << 16 | 1, 7, AT(TEXELS)},
   {0xe35c3000}, /* 8: null. */
   /* 9: tiles that start in the middle of a page. */
   {FLOAT_2D | 0x3000, 0, SIZE(4, 4), 127, AT(TEXELS + 64)},
   /* 10 and 11: buffers of R11G11B10_FLOAT and of R8G8B8A8_UNORM. */
   {0x834c0000, 0, 7, 3, AT(TEXELS)},
   {0x831c0000, 0, 7, 3, AT(TEXELS)},
   /* 12: an array of one layer, like 5. */
   {FLOAT_2D | 1 << 28, 1, SIZE(4, 4), 15, AT(TEXELS)},
};

#define LINEAR 0x10024000u
#define BORDER_OFFSET 0x80u

static const uint32_t samplers[][4] = {
   {LINEAR, 1},                        /* 0: seamless. */
   {0, 0, BORDER_OFFSET, 0x108},       /* 1: a border across, a mirror down. */
   {LINEAR, 0, 0, 0xc00200},           /* 2: the maximum. */
   {0, 4 << 1},                        /* 3: fails if texel <= reference. */
   {0, 0, 0, 0x400 | 5 << 6 | 2 << 3}, /* 4: unnormalised, mirrored once. */
   {0x10048000, 0, 0, 7 << 19 | 0x90}, /* 5: anisotropic, clamped. */
   [BORDER_OFFSET / 16] = {0x42480000 /* 50 */, 0x3f800000},
};

static void
bind_state(struct sim *sim)
{
   static struct {
      uint32_t surfaces[ARRAY_SIZE(surfaces)][16];
      uint32_t samplers[ARRAY_SIZE(samplers)][4];
      uint32_t table[ARRAY_SIZE(surfaces)];
   } state;
   static float texels[1024];
   struct error error;

   memcpy(state.surfaces, surfaces, sizeof(surfaces));
   memcpy(state.samplers, samplers, sizeof(samplers));
   for (unsigned i = 0; i < ARRAY_SIZE(surfaces); i++)
      state.table[i] = i * sizeof(surfaces[0]);
   for (unsigned i = 0; i < ARRAY_SIZE(texels); i++)
      texels[i] = (float)i;
   assert_true(sim_map(sim, STATE_ADDRESS, &state, sizeof(state), &error));
   assert_true(sim_map(sim, TEXELS, texels, sizeof(texels), &error));

   uint64_t dynamic = STATE_ADDRESS + sizeof(surfaces);
   sim->state_in_memory = true;
   sim->bases[SIM_BASE_SURFACE] =
      (struct sim_range){STATE_ADDRESS, sizeof(surfaces)};
   sim->bases[SIM_BASE_BINDLESS_SURFACE] = sim->bases[SIM_BASE_SURFACE];
   sim->bases[SIM_BASE_DYNAMIC] = (struct sim_range){dynamic, sizeof(samplers)};
   sim->bases[SIM_BASE_BINDING_TABLE] =
      (struct sim_range){dynamic + sizeof(samplers), sizeof(state.table)};
}

#define CASE(...)                                                              \
   {                                                                           \
      __VA_ARGS__, .platforms = GEN12, .bind = bind_state                      \
   }
#define ONE "0x3f800000"

static const struct compute_case cases[] = {
   CASE("a direction picks a face",
        UV SET("r7", "0x3f000000") SAMPLE("r5 null", "0x0 0x06138001"),
        .a = {8, -8u, 4, 4}, .b = {4, -4u, 8, -8u}, .right_mask = 0xf,
        .result = {0, 22, 38, 50}),
   CASE("a cube's edges and corners blend their faces",
        UV SET("r7", ONE) SAMPLE("r5 null", "0x0 0x06138001"), .a = {8, -4u, 8},
        .b = {4, -8u, 8}, .right_mask = 7,
        .result = {33 + 0, 34 + 24, 2 * (33 + 0 + 19) / 3}),
   CASE("a view's level in Y tiles, swizzled",
        SEND("smpl", "r20 r2 null", "0x0 0x0423A002") TWICE("r21"),
        .a = {0, 5, 8}, .b = {0, 2}, .right_mask = 7, .result = {128, 402, 0}),
   CASE("a swizzle's constants",
        SEND("smpl", "r20 r2 null", "0x0 0x0443A002") FIRST_CHANNEL_OF_EACH,
        .result = {0x3f800000, 0x42800000, 0, 0x3f800000}),
   CASE("a gather follows the swizzle",
        UV HEADER("2", "0x10000") "(W) mov (1|M0) r4.3<1>:ud 0:ud\n" SAMPLE(
           "r4 null", "0x0 0x061A8002"),
        .a = {1}, .b = {1}, .right_mask = 1, .result = {136}),
   CASE("the control value", SEND("smpl", "r10 r2 null", "0x0 0x0413D003"),
        .right_mask = 1, .result = {0xe4}),
   CASE("the control value picks the slice",
        SAMPLE("r1 null", "0x0 0x0413C003"), .a = {0xe4, 0xe4, 0, 0xe4, 0xe4},
        .right_mask = 0x1f, .result = {0, 16, 0, 48, 0}),
   CASE("the number of samples", SEND("smpl", "r10 r0 null", "0x0 0x0212B003"),
        .right_mask = 1, .result = {4}),
   CASE("a border and a mirror", UV SAMPLE("r5 null", "0x0 0x04138105"),
        .a = {-1u, 9, 3, 3}, .b = {1, 1, 11, -1u}, .right_mask = 0xf,
        .result = {100, 100, 18, 2}),
   CASE("a border has only the format's channels",
        UV SEND("smpl", "r20 r5 null", "0x0 0x04438105") FIRST_CHANNEL_OF_EACH,
        .a = {9}, .result = {0x42480000, 0, 0, 0x3f800000}),
   CASE("a maximum leaves out texels without weight",
        UV SAMPLE("r5 null", "0x0 0x04138205"), .a = {2, 2}, .b = {2, 1},
        .right_mask = 3, .result = {10, 2}),
   CASE("the shadow function says when to fail",
        UV SET("r4", ONE) SAMPLE("r4 null", "0x0 0x06139305"), .a = {1, 3, 5},
        .right_mask = 7, .result = {0, 0, 2}),
   CASE("unnormalised coordinates", UV SAMPLE("r5 null", "0x0 0x04138405"),
        .a = {20, -12u, -99u}, .b = {12}, .right_mask = 7,
        .result = {12, 2, 6}),
   CASE("anisotropy averages along the longer axis",
        SET("r4", "0") EIGHTHS("r5", "r2") SAMPLE("r4 null", "0x0 0x04124505"),
        .a = {0, 16}, .right_mask = 3, .result = {0, 1}),
   CASE("a view's layers", SAMPLE("r1 null", "0x0 0x0613A006"), .b = {0, 1, 2},
        .right_mask = 7, .result = {32, 66, 0}),
   CASE("an array of one layer needs no layer",
        UV SAMPLE("r5 null", "0x0 0x0613810C"), .a = {3}, .b = {3},
        .right_mask = 1, .result = {10}),
   CASE("a typed read of them, by handle",
        SEND("dc1", "r20 r1 null", "0x6000 0x06115EFC") TWICE("r20"),
        .b = {0, 1, 2}, .right_mask = 7, .result = {32, 66, 0}),
   CASE("a typed read of a packed format gives its bits",
        SEND("dc1", "r10 r1 null", "0x0 0x02115E0A"), .right_mask = 3,
        .result = {0, 0x3f800000}),
   CASE("poison in a coordinate poisons that channel's typed read",
        "(W) mov (1|M0) r20.1<1>:ud 1:ud\n" SEND("dc1", "r10 r20 null",
                                                 "0x0 0x02115E0A"),
        .right_mask = 3, .result = {SIM_POISON, 0x3f800000}),
   CASE("the cautious fault at it",
        SEND("dc1", "r10 r20 null", "0x0 0x02115E0A"), .options.cautious = true,
        .fault = "poison in a texel address"),
   CASE("Gen12 converts fractions",
        SEND("dc1", "r10 r1 null", "0x0 0x02115B0B"), .right_mask = 3,
        .result = {0, 0x3f008081}),
   {"Gen9 does not", "send (8|M0) r10 r1 0xC 0x02115E0B", .right_mask = 3,
    .result = {0, 0x3f800000}, .platforms = GEN9, .bind = bind_state},
   CASE("a buffer's size and stride", SAMPLE("r2 null", "0x0 0x0213A007"),
        .a = {1, 129, 130}, .result = {4, 516, 0}),
   CASE("an absent alpha is one, also out of bounds",
        SEND("smpl", "r20 r2 null", "0x0 0x0243A007") FIRST_CHANNEL_OF_EACH,
        .a = {130}, .result = {0, 0, 0, 0x3f800000}),
   CASE("a null surface",
        SEND("smpl", "r20 r2 null", "0x0 0x0242A008") FIRST_CHANNEL_OF_EACH),
   CASE("16-bit parameters and results",
        SEND("smpl", "r20 r2 null",
             "0x0 0x6213A005") "mov (4|M0) r10.0<1>:ud r20.0<4;4,1>:ud",
        .a = {0x20001, 0x40003}, .result = {0x40003c00, 0x4200}),

   CASE("compression", SAMPLE("r2 null", "0x0 0x0413A004"),
        .fault = "index 4: colour or depth compression is not modelled"),
   CASE("misplaced tiles", SAMPLE("r2 null", "0x0 0x0413A009"),
        .fault = "not a whole number of tiles"),
   CASE("filtering samples", UV SAMPLE("r5 null", "0x0 0x04138003"),
        .fault = "cannot read this surface that way"),
   CASE("r0's scratch size, left in a header, picks the bindless heap",
        UV HEADER("2", "0") SAMPLE("r4 null", "0x0 0x061B8005"),
        .fault = "no sampler state is at 0x0"),
   CASE("past the binding table", SAMPLE("r2 null", "0x0 0x0413A00D"),
        .fault = "the binding table is not in mapped memory"),
   CASE("past the bindless heap", SAMPLE("r2 null", "0xD000 0x0413A0FC"),
        .fault = "handle 0xd000: its state is not in mapped memory"),
};

int
main(void)
{
   return run_compute_cases(cases, ARRAY_SIZE(cases));
}
