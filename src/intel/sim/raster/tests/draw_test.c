/* Draws through the command streamer: vertex fetch, setup and interpolation. */
#include <stdlib.h>

#include "intel/sim/raster/assemble.h"
#include "intel/sim/raster/tests/scene.h"
#include "intel/sim/streamer/streamer.h"

#define DAMAGE_TRIALS 1000

/* The centre of a pixel, in clip space. */
#define AT(x, y)                                                               \
   {                                                                           \
      ((x) + 0.5f) / 8 - 1, ((y) + 0.5f) / 8 - 1, 0, 1                         \
   }
#define RED(byte)                                                              \
   {                                                                           \
      (byte) / 255.0f                                                          \
   }

static const struct vertex corners[4] = {
   {{-1, -1, 0, 1}, RED(1)},
   {{1, -1, 0, 1}, RED(2)},
   {{-1, 1, 0, 1}, RED(3)},
   {{1, 1, 0, 1}, RED(4)},
};

static struct scene
begin(void **state, enum topology topology)
{
   struct scene scene = scene_begin(*state);
   scene_add_pixel_shader(&scene, 8, false);
   scene.vf_topology.topology = topology;
   scene.sf.fixed_point_width = true;
   scene.sf.point_width = 1;
   return scene;
}

/* Red and green are the barycentrics of a triangle that reaches behind the eye.
 * On it x + w is 12 red, y + w is 6 green, and w is 1 + 2 red - 2 green.
 */
static void
assert_perspective(struct scene *scene)
{
   const struct vertex vertices[3] = {
      {{-1, -1, 0, 1}, {0, 0, 0, 1}},
      {{9, -3, 0, 3}, {1, 0, 0, 1}},
      {{1, 7, 0, -1}, {0, 1, 0, 1}},
   };
   unsigned width = scene->target.width, height = scene->target.height;

   scene_draw(scene, vertices, 3);
   for (unsigned i = 0; i < width * height; i++) {
      unsigned column = i % width, row = i / width;
      double u = (column + 0.5) / width, v = (row + 0.5) / height;
      double w = 1 / (1 - u / 3 + 2 * v / 3);
      uint32_t pixel = scene_pixel(scene, column, row);

      assert_true(fabs((pixel & 0xff) - 255 * u * w / 6) < 0.6);
      assert_true(fabs((pixel >> 8 & 0xff) - 255 * v * w / 3) < 0.6);
      assert_int_equal(pixel >> 24, 0xff);
   }
}

static void
clipped_triangles_interpolate_at_every_width(void **state)
{
   for (unsigned widths = 1; widths < 8; widths++) {
      struct scene scene = scene_begin(*state);
      scene.target.width = 80;
      scene.target.height = 70;
      scene.target.row_pitch = 4 * 80;
      memset(scene_sample(&scene, 0, 0, 0), 0, 4 * 80 * 70);

      foreach_bit(i, widths)
         scene_add_pixel_shader(&scene, 8 << i, false);
      assert_perspective(&scene);
   }
}

static void
strips_keep_their_winding_and_provoking_vertex(void **state)
{
   struct scene scene = begin(state, TOPOLOGY_TRIANGLE_STRIP);

   scene.sbe.flat = 1;
   scene.sf.triangle_provoking = 2;
   scene.raster.cull = 3;
   scene.raster.front_is_ccw = true;
   scene_draw(&scene, corners, 4);
   assert_int_equal(scene_count_drawn(&scene), 0);

   scene.raster.front_is_ccw = false;
   scene_draw(&scene, corners, 4);
   assert_int_equal(scene_count_drawn(&scene), 256);
   assert_int_equal(scene_pixel(&scene, 0, 0), 3);
   assert_int_equal(scene_pixel(&scene, 15, 15), 4);
}

static void
rectangles_are_drawn_within_the_scissor(void **state)
{
   struct scene scene = begin(state, TOPOLOGY_RECTANGLES);
   const struct vertex vertices[3] = {
      {{9, 7, 0, 1}, RED(5)}, {{3, 7, 0, 1}, RED(5)}, {{3, 2, 0, 1}, RED(5)}};

   scene.clip = (struct gen_clip){.no_divide = true};
   scene.sf.transform = false;
   scene.raster.scissor = true;
   scene.scissor = (struct gen_scissor){{0, 0}, {7, 15}};
   scene_draw(&scene, vertices, 3);
   assert_int_equal(scene_count_drawn(&scene), 5 * 5);
   assert_int_equal(scene_pixel(&scene, 7, 2), 5);
}

static void
points_have_a_width_and_coordinates(void **state)
{
   struct scene scene = begin(state, TOPOLOGY_POINTS);

   scene.sf.point_width = 4;
   scene.sbe.sprite = 1;
   scene_draw(&scene, &(struct vertex){AT(3.5f, 3.5f), RED(0)}, 1);
   assert_int_equal(scene_count_drawn(&scene), 16);
   assert_int_equal(scene_pixel(&scene, 2, 5), 0xff00df20);
}

/* The line covers a quarter of one row, three quarters of the next, and half of
 * the pixels at its ends.
 */
static void
smooth_lines_scale_alpha_by_coverage(void **state)
{
   struct scene scene = begin(state, TOPOLOGY_LINES);
   const struct vertex ends[] = {{AT(2, 4.75f), {0, 0, 0, 0.8f}},
                                 {AT(9, 4.75f), {0, 0, 0, 0.8f}}};

   scene.raster.smooth_lines = true;
   scene.raster.multisample = false;
   scene_draw(&scene, ends, 2);
   assert_int_equal(scene_count_drawn(&scene), 2 * 8);
   assert_int_equal(scene_pixel(&scene, 5, 4) >> 24, 51);
   assert_int_equal(scene_pixel(&scene, 5, 5) >> 24, 153);
   assert_in_range(scene_pixel(&scene, 9, 5) >> 24, 76, 77);
}

static void
polygons_can_be_outlines(void **state)
{
   struct scene scene = begin(state, TOPOLOGY_TRIANGLES);
   const struct vertex vertices[3] = {
      {AT(1, 1), RED(10)}, {AT(9, 1), RED(90)}, {AT(1, 9), RED(10)}};

   scene.raster.multisample = false;
   scene.raster.front_fill = 2;
   scene_draw(&scene, vertices, 3);
   assert_int_equal(scene_count_drawn(&scene), 3);

   scene.raster.front_fill = 1;
   scene_draw(&scene, vertices, 3);
   assert_int_equal(scene_count_drawn(&scene), 24);
   assert_int_equal(scene_pixel(&scene, 4, 1), 40);
   assert_int_equal(scene_pixel(&scene, 6, 4), 60);
}

static void
indices_restart_and_are_counted(void **state)
{
   struct scene scene = begin(state, TOPOLOGY_TRIANGLE_STRIP);
   const uint16_t indices[] = {9, 1, 2, 3, 0xffff, 4, 1, 0xffff, 1, 2, 3};

   memcpy(scene.gpu->memory + SCENE_SPARE / 4, indices, sizeof(indices));
   scene_emit(&scene, corners, 4);
   emit(scene.gpu, vf, .restart = true, .restart_index = 0xffff);
   emit(scene.gpu, index_buffer, .log2_bytes = 1,
        .address = GPU_BASE + SCENE_SPARE, .size = sizeof(indices));
   emit(scene.gpu, primitive, .indexed = true, .vertices = 10,
        .first_vertex = 1, .base_vertex = -1, .instances = 3);
   gpu_run(scene.gpu);

   assert_int_equal(scene_count_drawn(&scene), 120);
   assert_int_equal(scene_register(&scene, REG_IA_VERTICES), 3 * 8);
   assert_int_equal(scene_register(&scene, REG_IA_PRIMITIVES), 3 * 2);
   assert_int_equal(scene_register(&scene, REG_CLIP_PRIMITIVES), 3 * 2);
   assert_int_equal(scene_register(&scene, REG_PS_INVOCATIONS), 3 * 2 * 120);
}

/* Streams out the colours, which then are the only thing that a draw writes. */
static const uint32_t *
capture_colors(struct scene *scene, unsigned room)
{
   struct gpu *gpu = scene->gpu;

   emit(gpu, streamout, .enable = true, .no_rendering = true,
        .statistics = true, .read_length = {2}, .stride = {16});
   emit(gpu, so_buffer, .enable = true, .set_offset = true,
        .address = GPU_BASE + SCENE_SPARE, .dwords = 4 * room);
   emit_dwords(gpu, gen_command_header(GEN_CMD_SO_DECL_LIST, 5), 1, 1);
   emit(gpu, stream_part, .components = {0xf}, .slot = {2});
   return gpu->memory + SCENE_SPARE / 4;
}

static void
instances_step_through_their_elements(void **state)
{
   struct scene scene = begin(state, TOPOLOGY_POINTS);
   const uint32_t *colors = capture_colors(&scene, 10);

   scene_emit(&scene, corners, 4);
   emit(scene.gpu, vf_instancing, .element = 2, .enable = true, .divisor = 2);
   emit(scene.gpu, vf_sgvs, .enable = {true, true}, .element = {2, 2},
        .component = {1, 2});
   emit(scene.gpu, primitive, .vertices = 2, .first_vertex = 1, .instances = 6,
        .first_instance = 2);
   gpu_run(scene.gpu);

   /* The last instances are past the end of the vertex buffer. */
   for (unsigned i = 0; i < 10; i++) {
      assert_int_equal(colors[4 * i],
                       i < 8 ? float_to_bits(corners[2 + i / 4].color[0]) : 0);
      assert_int_equal(colors[4 * i + 1], i % 2);
      assert_int_equal(colors[4 * i + 2], i / 2);
   }
   assert_int_equal(colors[4 * 10 + 2], 0);
   assert_int_equal(scene_count_drawn(&scene), 0);
   assert_int_equal(scene_register(&scene, REG_STREAM_WRITTEN), 10);
   assert_int_equal(scene_register(&scene, REG_STREAM_NEEDED), 12);
   assert_int_equal(scene_register(&scene, REG_STREAM_OFFSET), 160);
}

static void
packing_drops_components(void **state)
{
   struct scene scene = begin(state, TOPOLOGY_POINTS);
   const uint32_t *colors = capture_colors(&scene, 1);

   emit(scene.gpu, vf, .packing = true);
   emit(scene.gpu, vf_component_packing, .components = {0xf, 0xf, 0xa});
   scene_draw(&scene, &(struct vertex){.color = {1, 2, 3, 4}}, 1);
   assert_int_equal(colors[0], float_to_bits(2));
   assert_int_equal(colors[1], float_to_bits(4));
}

static void
vertex_threads_get_push_constants(void **state)
{
   struct scene scene = begin(state, TOPOLOGY_POINTS);
   struct vertex vertices[11];

   for (unsigned i = 0; i < ARRAY_SIZE(vertices); i++)
      vertices[i] = (struct vertex){AT(0, i), RED(1 + i)};
   scene_use_vertex_shader(&scene);
   scene.gpu->memory[SCENE_SPARE / 4] = float_to_bits(0.5f);
   emit(scene.gpu, push_constant_alloc_vs, .kilobytes = 2);
   emit(scene.gpu, constant_vs, .registers = {1}, .address = {SCENE_SPARE});
   emit(scene.gpu, binding_table_pointers_vs, 0);
   scene_draw(&scene, vertices, ARRAY_SIZE(vertices));

   for (unsigned i = 0; i < ARRAY_SIZE(vertices); i++)
      assert_int_equal(scene_pixel(&scene, 4, i), 1 + i);
   assert_int_equal(scene_register(&scene, REG_VS_INVOCATIONS), 11);
}

#define assert_refused(state, part, ...)                                       \
   do {                                                                        \
      struct scene scene = begin(state, TOPOLOGY_TRIANGLES);                   \
      scene.wm_depth_stencil.depth_write = true;                               \
      scene_emit(&scene, corners, 3);                                          \
      emit(scene.gpu, __VA_ARGS__);                                            \
      emit(scene.gpu, primitive, .vertices = 3, .instances = 1);               \
      gpu_expect_fault(scene.gpu, part);                                       \
   } while (0)

static void
bad_and_missing_features_fault_by_name(void **state)
{
   assert_refused(state, "geometry dispatch mode 0 is not modelled", gs,
                  .enable = true);
   assert_refused(state, "a patch without tessellation", vf_topology, 34);
   assert_refused(state, "only some of the three", te, .enable = true);
   assert_refused(state, "topology 7 is not modelled", vf_topology, 7);
   assert_refused(state, "hierarchical depth", wm_hz_op, .depth_operations = 8);
   assert_refused(state, "the URB has no entries", urb_vs, 0);
   assert_refused(state, "overflow a URB entry", vf_sgvs, .enable = {true},
                  .element = {4});
   assert_refused(state, "number of samples", multisample, .log2_samples = 1);
   assert_refused(state, "whole tiles", depth_buffer, .type = 1, .format = 1,
                  .writable = true, .row_pitch = 4);
   assert_refused(state, "depth buffer is not mapped", depth_buffer, .type = 1,
                  .format = 1, .writable = true, .row_pitch = 128);
   assert_refused(state, "no dispatch width", ps, 0);
   assert_refused(state, "blend state", blend_state_pointers,
                  .offset = GPU_BYTES);
}

/* With two positions, the colour's slot is the second. */
static void
replicas_need_more_than_one_position(void **state)
{
   struct scene scene = begin(state, TOPOLOGY_POINTS);
   const struct vertex point = {AT(1, 2), AT(12, 13)};

   scene.target.depth = 2;
   scene.target.array_pitch = SCENE_SIZE;
   emit(scene.gpu, primitive_replication, .positions = 1, .replicas = 1,
        .layer = {1});
   scene_draw(&scene, &point, 1);
   assert_int_not_equal(scene_pixel(&scene, 1, 2), 0);

   emit(scene.gpu, primitive_replication, .positions = 2, .replicas = 2,
        .layer = {0, 1});
   scene_draw(&scene, &point, 1);
   assert_int_equal(scene_count_drawn(&scene), 1);
   assert_int_not_equal(scene_pixel(&scene, 12, SCENE_SIZE + 13), 0);
}

static const struct gen_command commands[] = {GEN_3D_COMMANDS};

static uint32_t
described_bits(const struct gpu *gpu, const uint32_t *packet, unsigned dword)
{
   const struct gen_command *command = commands;
   bool gen12 = gpu->device->ver == 12;

   while (command->opcode != gen_command_opcode(*packet))
      command++;
   return command->known_bits[gen12] && dword < command->dwords[gen12]
             ? command->known_bits[gen12][dword]
             : UINT32_MAX;
}

/* Leaves headers and unknown bits alone, which would fault before the draw. */
static void
flip_bit_in_3d_state(struct gpu *gpu, unsigned *seed)
{
   uint32_t *target = gpu->memory + rand_r(seed) % (gpu->next - gpu->memory);
   uint32_t *packet = gpu->memory;

   while (packet + gen_command_length(*packet) <= target)
      packet += gen_command_length(*packet);
   if (target > packet && *packet >> 25 == GEN_CMD_VS >> 9)
      *target ^=
         1u << rand_r(seed) % 32 & described_bits(gpu, packet, target - packet);
}

/* Most of its worth is under the sanitizers. */
static void
damaged_state_draws_or_faults(void **state)
{
   static const uint8_t topologies[] = {TOPOLOGY_POINTS, TOPOLOGY_LINE_STRIP,
                                        TOPOLOGY_TRIANGLE_STRIP};
   struct scene whole = begin(state, TOPOLOGY_POINTS);
   struct gpu *gpu = whole.gpu;
   unsigned seed = 1, faults = 0;

   scene_use_vertex_shader(&whole);
   whole.wm_depth_stencil = (struct gen_wm_depth_stencil){
      .depth_write = true, .stencil_test = true, .stencil_write = true};
   for (unsigned trial = 0; trial < DAMAGE_TRIALS; trial++) {
      struct scene scene = whole;
      struct vertex vertices[ARRAY_SIZE(corners)];

      memcpy(vertices, corners, sizeof(vertices));
      vertices[trial % 4].position[trial / 4 % 4] =
         bits_to_float(2u * rand_r(&seed));
      scene.vf_topology.topology = topologies[trial % ARRAY_SIZE(topologies)];
      scene.vs.enable = trial % 5 == 0;

      gpu_new_context(gpu);
      scene_begin(gpu);
      if (trial % 7 == 0)
         capture_colors(&scene, 8);
      scene_emit(&scene, vertices, ARRAY_SIZE(vertices));
      for (unsigned i = 0; i < 16; i++)
         flip_bit_in_3d_state(gpu, &seed);
      emit(gpu, primitive, .vertices = ARRAY_SIZE(vertices), .instances = 1);

      assert_int_equal(gpu_submit(gpu, 0, NULL), 0);
      gpu_wait(gpu);
      assert_in_range(gpu->reports, 0, 1);
      faults += gpu->reports;
      assert_ioctl(
         gpu, I915_GEM_CONTEXT_DESTROY,
         &(struct drm_i915_gem_context_destroy){.ctx_id = gpu->context});
   }
   assert_in_range(faults, DAMAGE_TRIALS / 10, DAMAGE_TRIALS * 9 / 10);
}

static void
destroying_the_context_ends_a_draw(void **state)
{
   struct gpu *gpu = *state;
   struct scene scene = scene_begin(gpu);

   scene_emit(&scene, &(struct vertex){0}, 1);
   emit(gpu, store_data, .address = DATA(0), .value = 1);
   emit(gpu, primitive, .vertices = UINT32_MAX, .instances = UINT32_MAX);
   gpu_abandon(gpu, 0);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      GPU_TEST_ON(tgl, destroying_the_context_ends_a_draw),
      GPU_TEST(clipped_triangles_interpolate_at_every_width),
      GPU_TEST(strips_keep_their_winding_and_provoking_vertex),
      GPU_TEST(rectangles_are_drawn_within_the_scissor),
      GPU_TEST(points_have_a_width_and_coordinates),
      GPU_TEST(smooth_lines_scale_alpha_by_coverage),
      GPU_TEST(polygons_can_be_outlines),
      GPU_TEST(indices_restart_and_are_counted),
      GPU_TEST(instances_step_through_their_elements),
      GPU_TEST(packing_drops_components),
      GPU_TEST(vertex_threads_get_push_constants),
      GPU_TEST(bad_and_missing_features_fault_by_name),
      GPU_TEST_ON(tgl, replicas_need_more_than_one_position),
      GPU_TEST(damaged_state_draws_or_faults),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
