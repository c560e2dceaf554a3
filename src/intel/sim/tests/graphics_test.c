/* Vertex and fragment threads: what their payloads hold, and where their last
 * messages end up.
 */
#include "intel/sim/tests/rig.h"

/* b1 is x / 16 and b2 is y / 32, before perspective. */
static const struct sim_primitive triangle = {
   .vertices = {{0, 0, 0, 1}, {16, 0, 1, 1}, {0, 32, 0, 1}},
   .back_facing = true,
   .layer = 3,
   .planes = (const struct sim_plane[]){{16, 320, 0, 1000}},
   .plane_count = 1,
};

static const struct sim_quad quads[] = {
   {2, 4, .coverage = {1, 0, 1, 1}}, {6, 0, .coverage = {1, 1, 1, 1}},
   {0, 0, .coverage = {1, 1, 1, 1}}, {0, 2, .coverage = {1, 1, 1, 1}},
   {8, 8, .coverage = {0, 1, 0, 0}},
};

struct shaded {
   bool succeeded;
   struct error error;
   struct sim_pixel pixels[32];
};

static struct shaded
shade(const struct gen_device *device, struct sim_fragment_state state,
      const struct sim_quad *list, unsigned count, const char *text)
{
   struct sim_kernel *kernel = assemble_kernel(device, text, true);
   struct sim *sim = sim_create(device, NULL);
   struct shaded s;

   for (uint8_t i = 0; i < 2; i++) {
      struct sim_surface target = {SIM_SURFACE_RENDER_TARGET, .target = i};
      assert_true(sim_bind_surface(sim, i, &target, &s.error));
   }
   state.kernel = kernel;
   s.succeeded =
      sim_run_fragment(sim, &state, &triangle, list, count, s.pixels, &s.error);
   sim_destroy(sim);
   sim_kernel_destroy(kernel);
   return s;
}

static void
assert_channel(const struct sim_pixel *pixel, unsigned channel, float value)
{
   assert_int_equal(pixel->color[0].value[channel], float_to_bits(value));
   assert_int_equal(pixel->color[0].poison[channel], 0);
}

static void
interpolates_with_pln(UNUSED void **state)
{
   struct shaded s =
      shade(&gen_device_skl,
            (struct sim_fragment_state){.simd = 16,
                                        .barycentrics = 1,
                                        .uses_depth = true,
                                        .vector_mask = true},
            quads, 4,
            "pln (16|M0) r112.0<1>:f r8.0<0;1,0>:f r2.0<8;8,1>:f\n"
            "mov (16|M0) r114.0<1>:f r6.0<8;8,1>:f\n"
            "mov (16|M0) r116.0<1>:ud r0.0<0;1,0>:ud\n"
            "sendc (16|M0) null r112 0x25 0x10031000 {EOT}");

   assert_no_error(s.succeeded, s.error);
   assert_channel(&s.pixels[0], 0, 1000 + 2.5f + 45);
   assert_channel(&s.pixels[15], 0, 1000 + 1.5f + 35);
   assert_channel(&s.pixels[5], 1, 7.5f / 16);
   assert_int_equal(s.pixels[0].color[0].value[2], 0x38004);
   assert_int_equal(s.pixels[0].color[0].poison[3], UINT32_MAX);
   assert_false(s.pixels[1].written);
}

static void
simd32_has_a_second_half(UNUSED void **state)
{
   struct shaded s =
      shade(&gen_device_tgl,
            (struct sim_fragment_state){
               .simd = 32, .barycentrics = 1, .uses_w = true},
            quads, 5,
            "mov (16|M16) r112.0<1>:f r9.0<8;8,1>:f\n"
            "mov (16|M16) r114.0<1>:ud r2.2<0;1,0>:ud\n"
            "mov (16|M16) r116.0<1>:ud r2.7<0;1,0>:ud\n"
            "mov (16|M16) r118.0<1>:ud r1.1<0;1,0>:ud\n"
            "sendc.rc (16|M16) null r112 null 0x0 0x10031800 {EOT}");
   const uint32_t expected[] = {float_to_bits(9.5f / 16), 0x00080008,
                                0x00020002, 0x38004};

   assert_no_error(s.succeeded, s.error);
   assert_memory_equal(s.pixels[17].color[0].value, expected, sizeof(expected));
   assert_false(s.pixels[0].written || s.pixels[16].written);
}

static void
perspective_divides_by_w(UNUSED void **state)
{
   struct sim_primitive leaning = triangle;
   leaning.vertices[1].w = 3;

   struct sim_point point = sim_interpolate(&leaning, 8, 0);
   assert_true(point.linear[0] == 0.5f && point.perspective[0] == 0.25f);
   assert_true(point.w == 1.5f && point.depth == 0.5f);
}

static void
samples_have_their_own_places(UNUSED void **state)
{
   const struct sim_quad quad = {0, 0, {0x6, 0x1, 0xf, 0xf}, .sample = 1};
   struct shaded s =
      shade(&gen_device_tgl,
            (struct sim_fragment_state){.simd = 8,
                                        .barycentrics = 1 << SIM_LINEAR_SAMPLE,
                                        .uses_sample_offsets = true,
                                        .uses_input_coverage = true,
                                        .per_sample = true,
                                        .samples = 4},
            &quad, 1,
            "mov (8|M0) r112.0<1>:f r2.0<8;8,1>:f\n"
            "mov (8|M0) r113.0<1>:ud r4.0<8;8,1>:uw\n"
            "mov (8|M0) r114.0<1>:ud r5.0<8;8,1>:ud\n"
            "mov (8|M0) r115.0<1>:ud r1.0<0;1,0>:ud\n"
            "sendc.rc (8|M0) null r112 null 0x0 0x08031400 {EOT}");
   const uint32_t expected[] = {float_to_bits(0.875f / 16), 0x060e, 0x6, 1};

   assert_no_error(s.succeeded, s.error);
   assert_memory_equal(s.pixels[0].color[0].value, expected, sizeof(expected));
   assert_int_equal(s.pixels[0].coverage, 0x2);
   assert_false(s.pixels[1].written);
}

static void
interpolator_takes_offsets(UNUSED void **state)
{
   struct shaded s =
      shade(&gen_device_tgl, (struct sim_fragment_state){.simd = 8}, quads, 1,
            "send.pixi (8|M0) r112 r0 null 0x0 0x0220404C\n"
            "sendc.rc (8|M0) null r112 null 0x0 0x08031400 {EOT}");

   assert_no_error(s.succeeded, s.error);
   assert_channel(&s.pixels[0], 0, 2.25f / 16);
   assert_channel(&s.pixels[0], 1, 4.75f / 32);
}

static void
write_has_every_part_in_order(UNUSED void **state)
{
   struct shaded s =
      shade(&gen_device_tgl,
            (struct sim_fragment_state){.simd = 8,
                                        .writes_depth = true,
                                        .writes_stencil = true,
                                        .writes_sample_mask = true},
            quads, 2,
            "mov (8|M0) r112.0<1>:ud 5:ud\n"
            "mov (8|M0) r113.0<1>:uw 0x11110111:uv\n"
            "mov (8|M0) r114.0<1>:ud 6:ud\n"
            "mov (8|M0) r118.0<1>:ud 7:ud\n"
            "mov (8|M0) r122.0<1>:f 0.5:f\n"
            "(W) mov (1|M0) r123.0<1>:ud 0x44332211:ud\n"
            "sendc.rc (8|M0) null r112 null 0x9000 0x18031201 {EOT}");
   const struct sim_pixel *pixel = &s.pixels[2];

   assert_no_error(s.succeeded, s.error);
   assert_true(pixel->targets == 2 && pixel->blend_index[1] == 1);
   assert_true(pixel->source0_alpha == 5 && pixel->color[1].value[0] == 6);
   assert_true(pixel->second_color.value[0] == 7 && pixel->depth == 0.5f);
   assert_int_equal(pixel->stencil, 0x33);
   assert_true(pixel->coverage == 1 && s.pixels[3].coverage == 0);
}

static void
predicate_drops_pixels_but_not_the_end(UNUSED void **state)
{
   const struct sim_fragment_state simd8 = {.simd = 8, .vector_mask = true};
   struct shaded s = shade(&gen_device_tgl, simd8, quads, 1,
                           "(W) mov (1|M0) f1.0<1>:uw 6:uw\n"
                           "(f1.0) sendc.rc (8|M0) null r112 null 0x100000 "
                           "0x08031400 {EOT}");

   assert_no_error(s.succeeded, s.error);
   assert_false(s.pixels[0].written || s.pixels[1].written);
   assert_true(s.pixels[2].written && !s.pixels[2].targets);

   s = shade(&gen_device_tgl, simd8, quads, 1,
             "(W) mov (1|M0) f1.0<1>:uw 0:uw\n"
             "(f1.0) sendc.rc (8|M0) null r112 null 0x0 0x08031400 {EOT}");
   assert_no_error(s.succeeded, s.error);
   assert_false(s.pixels[2].written);
}

#define WRITE_WITH_HEADER(change)                                              \
   shade(&gen_device_skl, (struct sim_fragment_state){.simd = 8}, quads, 1,    \
         "(W) mov (16|M0) r112.0<1>:ud r0.0<8;8,1>:ud\n"                       \
         "(W) mov (1|M0) " change "\n"                                         \
         "sendc (8|M0) null r112 0x25 0x0C0B1400 {EOT}")

static void
header_gives_the_pixels(UNUSED void **state)
{
   struct shaded s = WRITE_WITH_HEADER("r113.14<1>:uw 4:uw");
   assert_no_error(s.succeeded, s.error);
   assert_true(!s.pixels[0].written && s.pixels[2].written);

   s = WRITE_WITH_HEADER("r113.14<1>:uw 2:uw");
   assert_fault(s.succeeded, &s.error, "pixels that are not covered");
   s = WRITE_WITH_HEADER("r113.2<1>:ud 0:ud");
   assert_fault(s.succeeded, &s.error, "position of another quad");
}

static void
last_write_must_say_so(UNUSED void **state)
{
   struct shaded s =
      shade(&gen_device_skl, (struct sim_fragment_state){.simd = 8}, quads, 1,
            "nop\n sendc (8|M0) null r112 0x25 0x08030400 {EOT}");

   assert_fault(s.succeeded, &s.error, "last-render-target");
   assert_int_equal(s.error.place, 16);
}

static void
vertices_reach_their_entries(UNUSED void **state)
{
   const uint32_t push[8] = {100}, inputs[8] = {1, 2, 3};
   struct sim *sim = sim_create(&gen_device_skl, NULL);
   struct sim_kernel *kernel =
      assemble_kernel(&gen_device_skl,
                      "mov (8|M0) r112.0<1>:ud r1.0<8;8,1>:ud\n"
                      "add (8|M0) r114.0<1>:ud r2.0<0;1,0>:ud r3.0<8;8,1>:ud\n"
                      "send (8|M0) null r112 0x26 0x06080027 {EOT}",
                      false);
   struct sim_vertex_thread thread = {kernel, 3, .push = {push, 1},
                                      .inputs = {inputs, 1}};
   struct sim_urb_entry entries[3];
   struct error error;

   assert_no_error(sim_run_vertex(sim, &thread, entries, &error), error);
   assert_true(entries[2].data[2][1] == 103 && !entries[2].poison[2][1]);
   assert_int_equal(entries[2].poison[2][0], UINT32_MAX);
   assert_int_equal(entries[2].data[1][1], SIM_POISON);

   thread.entry_slots = 2;
   assert_fault(sim_run_vertex(sim, &thread, entries, &error), &error,
                "past the 2 slots");
   thread.vertices = 9;
   assert_fault(sim_run_vertex(sim, &thread, entries, &error), &error,
                "cannot shade 9 vertices");
   sim_kernel_destroy(kernel);
   sim_destroy(sim);
}

/* The flag is defined in the channels of `defined` alone. */
static bool
branches_leniently(const char *defined, bool lenient, struct error *error)
{
   char text[512];
   snprintf(text, sizeof(text),
            "(W) mov (1|M0) f1.0<1>:uw %s:uw\n"
            "(f1.0) cmp (8|M0) (eq)f1.0 r20.0<1>:ud r0.0<0;1,0>:ud 0:ud\n"
            "cmp (8|M0) (eq)f0.0 null<1>:ud r20.0<8;8,1>:ud 0:ud\n"
            "(f0.0) if (8|M0) DONE DONE\n"
            "DONE:\n endif (8|M0) AFTER\n"
            "AFTER:\n sendc (8|M0) null r112 0x25 0x08031400 {EOT}",
            defined);

   struct sim *sim =
      sim_create(&gen_device_skl, &(struct sim_options){.cautious = !lenient});
   struct sim_kernel *kernel = assemble_kernel(&gen_device_skl, text, true);
   struct sim_fragment_state state = {kernel, 8, .vector_mask = true};
   struct sim_pixel pixels[4];

   bool succeeded =
      sim_bind_surface(sim, 0,
                       &(struct sim_surface){.type = SIM_SURFACE_RENDER_TARGET},
                       error) &&
      sim_run_fragment(sim, &state, &triangle, quads, 1, pixels, error);
   sim_destroy(sim);
   sim_kernel_destroy(kernel);
   return succeeded;
}

static void
only_helpers_may_branch_on_poison(UNUSED void **state)
{
   struct error error;

   assert_no_error(branches_leniently("0xd", true, &error), error);
   assert_fault(branches_leniently("0xd", false, &error), &error,
                "channels 0x2");
   assert_fault(branches_leniently("0x9", true, &error), &error,
                "channels 0x4");
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(interpolates_with_pln),
      cmocka_unit_test(simd32_has_a_second_half),
      cmocka_unit_test(perspective_divides_by_w),
      cmocka_unit_test(samples_have_their_own_places),
      cmocka_unit_test(interpolator_takes_offsets),
      cmocka_unit_test(write_has_every_part_in_order),
      cmocka_unit_test(predicate_drops_pixels_but_not_the_end),
      cmocka_unit_test(header_gives_the_pixels),
      cmocka_unit_test(last_write_must_say_so),
      cmocka_unit_test(only_helpers_may_branch_on_poison),
      cmocka_unit_test(vertices_reach_their_entries),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
