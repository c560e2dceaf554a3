/* Draws through the command streamer: tests, samples and blending. */
#include "intel/sim/raster/tests/scene.h"
#include "intel/sim/streamer/streamer.h"

/* The hardware's numbers. */
enum {
   ALWAYS = 0,
   LESS = 2,
   EQUAL = 3
};
enum {
   REPLACE = 2,
   INCREMENT = 3,
   DECREMENT_WRAP = 6
};
enum {
   ONE = 1,
   SOURCE_ALPHA = 3,
   ZERO = 17,
   ONE_MINUS_SOURCE_ALPHA = 19
};
enum {
   LOGIC_AND_REVERSE = 4
};

static const float red[4] = {1}, green[4] = {0, 1};

static struct scene
begin(void **state, bool kills)
{
   struct scene scene = scene_begin(*state);
   scene_add_pixel_shader(&scene, 16, kills);
   scene.ps_extra.kills = kills;
   return scene;
}

/* Both are of the first pixel, which is first in every tiling. */
static float
stored_depth(const struct scene *scene)
{
   return bits_to_float(scene->gpu->memory[SCENE_DEPTH / 4]);
}

static uint8_t
stored_stencil(const struct scene *scene)
{
   return scene->gpu->memory[SCENE_STENCIL / 4] & 0xff;
}

static void
the_nearer_fragment_wins(void **state)
{
   struct scene scene = begin(state, false);

   scene.wm_depth_stencil.depth_write = true;
   scene_fill(&scene, 0.5f, red);
   scene.wm_depth_stencil.depth_test = true;
   scene.wm_depth_stencil.depth_compare = LESS;
   scene_fill(&scene, 0.5f, green);
   assert_int_equal(scene_pixel(&scene, 9, 9), 0xff);
   assert_int_equal(scene_register(&scene, REG_PS_INVOCATIONS), 256);

   scene.raster.bias_solid = true;
   scene.raster.bias_constant = -4;
   scene_fill(&scene, 0.5f, green);
   assert_int_equal(scene_pixel(&scene, 9, 9), 0xff00);
   assert_true(stored_depth(&scene) == 0.5f - 0x1p-22f);
   assert_int_equal(scene_register(&scene, REG_DEPTH_COUNT), 2 * 256);
}

static void
a_kill_spares_depth_only_if_the_state_admits_it(void **state)
{
   struct scene scene = begin(state, true);

   scene.wm_depth_stencil.depth_write = true;
   scene_fill(&scene, 0.25f, green);
   assert_true(stored_depth(&scene) == 0);
   assert_int_equal(scene_register(&scene, REG_DEPTH_COUNT), 0);

   scene.wm.early_tests = 2;
   scene_fill(&scene, 0.5f, green);
   assert_true(stored_depth(&scene) == 0.5f);

   scene.wm.early_tests = 0;
   scene.ps_extra.kills = false;
   scene_fill(&scene, 0.75f, green);
   assert_true(stored_depth(&scene) == 0.75f);
   assert_int_equal(scene_count_drawn(&scene), 0);
}

static void
stencil_follows_the_outcome_and_the_face(void **state)
{
   struct scene scene = begin(state, false);
   struct gen_wm_depth_stencil *tests = &scene.wm_depth_stencil;

   *tests = (struct gen_wm_depth_stencil){
      .stencil_test = true,
      .stencil_write = true,
      .two_sided = true,
      .front_compare = EQUAL,
      .front_ops = {INCREMENT, DECREMENT_WRAP, REPLACE},
      .front_mask = 0x0f,
      .front_write = 0x3f,
      .front_reference = 0xf5,
      .back_compare = ALWAYS,
      .back_ops = {REPLACE},
      .back_write = 0xff,
      .back_reference = 0x99,
      .depth_compare = LESS,
   };
   scene_fill(&scene, 0, red);
   assert_int_equal(stored_stencil(&scene), 0x35);
   assert_int_equal(scene_count_drawn(&scene), 0);

   scene_fill(&scene, 0, red);
   assert_int_equal(stored_stencil(&scene), 0x36);
   assert_int_equal(scene_count_drawn(&scene), 256);

   tests->front_reference = 6;
   tests->depth_test = true;
   scene_fill(&scene, 0, red);
   assert_int_equal(stored_stencil(&scene), 0x35);

   tests->depth_test = false;
   scene.raster.front_is_ccw = true;
   scene_fill(&scene, 0, red);
   assert_int_equal(stored_stencil(&scene), 0x99);
}

static void
stencil_clears_without_a_draw(void **state)
{
   struct scene scene = begin(state, false);

   emit(scene.gpu, wm_hz_op, .clear_stencil = true, .stencil_value = 7,
        .low = {8, 4}, .high = {24, 8}, .sample_mask = 0xffff);
   emit(scene.gpu, wm_hz_op, 0);
   scene.wm_depth_stencil =
      (struct gen_wm_depth_stencil){.stencil_test = true,
                                    .front_compare = EQUAL,
                                    .front_mask = 0xff,
                                    .front_reference = 7};
   scene_fill(&scene, 0, red);
   assert_int_equal(scene_count_drawn(&scene), 8 * 4);
   assert_int_equal(scene_pixel(&scene, 8, 4), 0xff);
}

/* Such a tile of bytes is half as wide as a Y tile. */
static void
stencil_can_be_one_standard_tile_wide(void **state)
{
   struct scene scene = begin(state, false);

   emit(scene.gpu, stencil_buffer, .type = 1, .writable = true,
        .address = GPU_BASE + SCENE_STENCIL, .standard_tiling = 1,
        .mip_tail = 15, .row_pitch = 64, .width = SCENE_SIZE,
        .height = SCENE_SIZE, .layers = 1);
   scene.wm_depth_stencil = (struct gen_wm_depth_stencil){
      .stencil_test = true,
      .stencil_write = true,
      .front_ops = {REPLACE},
      .front_write = 0xff,
      .front_reference = 7,
   };
   scene_fill(&scene, 0, red);
   assert_int_equal(scene.gpu->memory[SCENE_STENCIL / 4], 0x07070707);
}

static void
colours_blend_under_a_write_mask(void **state)
{
   struct scene scene = begin(state, false);

   scene_fill(&scene, 0, (float[]){1, 0, 1, 1});
   scene.blend.separate_alpha = true;
   scene.blend_entry = (struct gen_blend_entry){
      .enable = true,
      .keep_blue = true,
      .color_source = SOURCE_ALPHA,
      .color_destination = ONE_MINUS_SOURCE_ALPHA,
      .alpha_source = ONE,
      .alpha_destination = ZERO,
   };
   scene_fill(&scene, 0, (float[]){0, 7, 0, 0.2f});
   assert_int_equal(scene_pixel(&scene, 3, 3), 0x33ff33cc);

   scene.blend_entry = (struct gen_blend_entry){
      .logic = true, .logic_table = LOGIC_AND_REVERSE, .keep_alpha = true};
   scene_fill(&scene, 0, (float[]){1, 0.2f, 0, 1});
   assert_int_equal(scene_pixel(&scene, 3, 3), 0x33000033);
}

/* The edge runs down the middle of the first column. Red grows with x. */
static void
samples_are_covered_and_shaded_apart(void **state)
{
   struct scene scene = begin(state, false);
   const struct vertex vertices[3] = {
      {{-1 + 1 / 16.0f, -1, 0, 1}, {8 / 255.0f}},
      {{1, -1, 0, 1}, {256 / 255.0f}},
      {{-1 + 1 / 16.0f, 1, 0, 1}, {8 / 255.0f}}};
   const uint32_t per_pixel[4] = {0, 8, 0, 8}, per_sample[4] = {0, 14, 0, 10};

   scene_use_four_samples(&scene);
   scene_draw(&scene, vertices, 3);
   for (unsigned i = 0; i < 4; i++)
      assert_int_equal(*scene_sample(&scene, 0, 2, i), per_pixel[i]);

   scene.ps_extra.per_sample = true;
   scene.wm.barycentrics = 1 << SIM_PERSPECTIVE_SAMPLE;
   scene_draw(&scene, vertices, 3);
   for (unsigned i = 0; i < 4; i++)
      assert_int_equal(*scene_sample(&scene, 0, 2, i), per_sample[i]);
}

static void
alpha_and_the_sample_mask_remove_samples(void **state)
{
   struct scene scene = begin(state, false);

   scene_use_four_samples(&scene);
   scene.blend.alpha_to_coverage = scene.blend.alpha_to_one = true;
   emit(scene.gpu, sample_mask, .mask = 0xe);
   scene_fill(&scene, 0, (float[]){0, 0, 0, 0.75f});
   for (unsigned i = 0; i < 4; i++)
      assert_int_equal(*scene_sample(&scene, 5, 5, i),
                       i == 1 || i == 2 ? 0xff000000 : 0);
   assert_int_equal(scene_register(&scene, REG_DEPTH_COUNT), 2 * 256);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      GPU_TEST(the_nearer_fragment_wins),
      GPU_TEST(a_kill_spares_depth_only_if_the_state_admits_it),
      GPU_TEST(stencil_follows_the_outcome_and_the_face),
      GPU_TEST(stencil_clears_without_a_draw),
      GPU_TEST_ON(tgl, stencil_can_be_one_standard_tile_wide),
      GPU_TEST(colours_blend_under_a_write_mask),
      GPU_TEST(samples_are_covered_and_shaded_apart),
      GPU_TEST(alpha_and_the_sample_mask_remove_samples),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
