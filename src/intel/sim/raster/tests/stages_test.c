/* The stages after the vertex stage, from hand-built packets and kernels. */
#include <stdio.h>

#include "intel/sim/raster/assemble.h"
#include "intel/sim/raster/tessellator.h"
#include "intel/sim/raster/tests/scene.h"
#include "intel/sim/streamer/streamer.h"

#define POINTS 11
#define HULL_KERNEL SCENE_VERTEX_KERNEL
#define LATER_KERNEL SCENE_PIXEL_KERNELS
#define BUFFER_BYTES 256

/* Descriptors for one register of data. */
#define URB_WRITE(slot) (0x04080007 | (slot) << 4)
#define URB_READ(slot) (0x02180008 | (slot) << 4)

static char *
print_urb(const struct gpu *gpu, char *end, const char *operands, uint32_t desc,
          const char *options)
{
   bool gen9 = gpu->device->ver == 9;
   return end + sprintf(end, "%s (8|M0) %s %s 0x%x %s\n",
                        gen9 ? "send" : "send.urb", operands,
                        gen9 ? "0x6" : "null 0x0", desc, options);
}

/* The handles are in r112. */
static char *
print_write(const struct gpu *gpu, char *end, unsigned slot, const char *value,
            const char *options)
{
   end += sprintf(end, "mov (8|M0) r113.0<1>:ud %s\n", value);
   return print_urb(gpu, end, "null r112", URB_WRITE(slot), options);
}

static void
emit_stream_parts(struct gpu *gpu)
{
   emit(gpu, streamout, .enable = true, .no_rendering = true,
        .statistics = true, .stride = {4, 0, 8});
   for (unsigned i = 0; i < 3; i += 2) {
      emit(gpu, so_buffer, .index = i, .enable = true, .set_offset = true,
           .address = GPU_BASE + SCENE_SPARE + (uint64_t)i * BUFFER_BYTES,
           .dwords = 2 * (POINTS - 1));
   }
   emit_dwords(gpu, gen_command_header(GEN_CMD_SO_DECL_LIST, 5), 0x1040,
               0x01000100);
   emit(gpu, stream_part, .components = {0, 1, 0, 1}, .buffer = {0, 2, 0, 0});
}

static const struct gen_gs two_streams = {
   .enable = true,
   .statistics = true,
   .kernel = LATER_KERNEL,
   .dispatch = 3,
   .input_vertices = 1,
   .primitive_id = true,
   .vertex_handles = true,
   .grf_start = 4,
   .topology = TOPOLOGY_POINTS,
   .vertex_slots = 2,
   .control_size = 1,
   .control_is_stream = true,
};

/* The kernel sends a slot of its input to stream 1, and its id to stream 3. */
static struct scene
emit_geometry_draw(struct gpu *gpu, struct gen_gs gs, unsigned input_slot,
                   const char *count)
{
   struct scene scene = scene_begin(gpu);
   struct vertex vertices[POINTS];
   char text[2048], *end = text;

   end += sprintf(end, "(W) mov (8|M0) r112.0<1>:ud r1.0<8;8,1>:ud\n");
   end = print_urb(gpu, end, "r20 r3", URB_READ(input_slot), "");
   end = print_write(gpu, end, 0, count, "");
   end = print_write(gpu, end, 2, "0xD:ud", "");
   end = print_write(gpu, end, 4, "r20.0<8;8,1>:ud", "");
   print_write(gpu, end, 6, "r2.0<8;8,1>:ud", "{EOT}");
   assemble_bytes(gpu->device, text, gpu->memory + LATER_KERNEL / 4);

   for (unsigned i = 0; i < POINTS; i++)
      vertices[i] = (struct vertex){.color = {(float)i}};
   scene.vf_topology.topology = TOPOLOGY_POINTS;
   scene_emit(&scene, vertices, POINTS);
   emit_stream_parts(gpu);
   emit(gpu, urb_gs, .entries = 8, .entry_lines = 2, .start = 1);
   gpu->next = gen_pack_gs(gpu->device->ver, gpu->next, &gs);
   emit(gpu, primitive, .vertices = POINTS, .instances = 1);
   return scene;
}

static void
each_stream_fills_its_own_buffers(void **state)
{
   struct scene scene = emit_geometry_draw(*state, two_streams, 2, "2:ud");
   const uint32_t *ids = scene.gpu->memory + SCENE_SPARE / 4;
   const uint32_t *reds = ids + 2 * BUFFER_BYTES / 4;

   gpu_run(scene.gpu);
   for (unsigned i = 0; i < POINTS; i++) {
      assert_int_equal(ids[i], i);
      assert_int_equal(reds[2 * i], i < POINTS - 1 ? float_to_bits(i) : 0);
   }
   assert_int_equal(scene_register(&scene, REG_STREAM_NEEDED), 0);
   assert_int_equal(scene_register(&scene, REG_STREAM_NEEDED + 8), POINTS);
   assert_int_equal(scene_register(&scene, REG_STREAM_WRITTEN + 8), POINTS - 1);
   assert_int_equal(scene_register(&scene, REG_STREAM_WRITTEN + 24), POINTS);
   assert_int_equal(scene_register(&scene, REG_GS_INVOCATIONS), POINTS);
   assert_int_equal(scene_register(&scene, REG_GS_PRIMITIVES), 2 * POINTS);
}

static void
a_read_past_an_input_is_undefined(void **state)
{
   struct scene scene = emit_geometry_draw(*state, two_streams, 4, "2:ud");

   gpu_run(scene.gpu);
   assert_int_equal(scene.gpu->memory[(SCENE_SPARE + 2 * BUFFER_BYTES) / 4],
                    SIM_POISON);
}

static void
stream_output_chooses_what_is_drawn(void **state)
{
   struct scene scene = emit_geometry_draw(*state, two_streams, 2, "2:ud");

   emit(scene.gpu, streamout, .enable = true, .render_stream = 3);
   emit(scene.gpu, primitive, .vertices = 3, .instances = 1);
   assert_int_equal(scene_register(&scene, REG_CLIP_INVOCATIONS), 3);

   emit(scene.gpu, streamout, .render_stream = 3);
   emit(scene.gpu, primitive, .vertices = 5, .instances = 1);
   assert_int_equal(scene_register(&scene, REG_CLIP_INVOCATIONS), 3 + 2 * 5);
}

#define assert_geometry_refused(gpu, part, field, value)                       \
   do {                                                                        \
      struct gen_gs gs = two_streams;                                          \
      gs.field = (value);                                                      \
      emit_geometry_draw(gpu, gs, 2, "2:ud");                                  \
      gpu_expect_fault(gpu, part);                                             \
   } while (0)

static void
geometry_mistakes_fault(void **state)
{
   struct gpu *gpu = *state;

   emit_geometry_draw(gpu, two_streams, 2, "3:ud");
   gpu_expect_fault(gpu, "3 output vertices overflow a URB entry of 8 slots");
   emit_geometry_draw(gpu, two_streams, 2, "r30.0<8;8,1>:ud");
   gpu_expect_fault(gpu, "poison in a geometry thread's vertex count");

   assert_geometry_refused(gpu, "expects 3 vertices", input_vertices, 3);
   assert_geometry_refused(gpu, "stage reads past the 4 slots", read_length, 3);
   assert_geometry_refused(gpu, "the payload reaches r3", grf_start, 3);
   assert_geometry_refused(gpu, "poison in a URB handle", vertex_handles, 0);
   assert_geometry_refused(gpu, "only points", topology, TOPOLOGY_LINE_STRIP);
   assert_geometry_refused(gpu, "cannot have 3 slots", vertex_slots, 3);
}

/* Two instances meet at a barrier, read eight control points of the two that
 * there are, and leave the patch to be discarded.
 */
static struct scene
emit_patch(struct gpu *gpu, unsigned barrier_threads, const char *handle)
{
   bool gen9 = gpu->device->ver == 9;
   struct scene scene = scene_begin(gpu);
   char text[2048], *end = text;

   end += sprintf(end,
                  "(W) and (1|M0) r20.2<1>:ud r0.2<0;1,0>:ud 0x%x:ud\n"
                  "(W) shl (1|M0) r20.2<1>:ud r20.2<0;1,0>:ud %u:ud\n"
                  "(W) or (1|M0) r20.2<1>:ud r20.2<0;1,0>:ud 0x%x:ud\n%s\n"
                  "(W) mov (8|M0) r112.0<1>:ud %s<0;1,0>:ud\n",
                  gen9 ? 0x1e000 : 0x7f000000, gen9 ? 11 : 0,
                  0x8000 | barrier_threads << (gen9 ? 9 : 8),
                  gen9 ? "(W) send (1|M0) null r20 0x3 0x02000004\n"
                         "(W) wait n0.0<0;1,0>:ud"
                       : "(W) send.gtwy (1|M0) null r20 null 0x0 0x02000004\n"
                         "(W) sync.bar null",
                  handle);
   end = print_urb(gpu, end, "r21 r1", URB_READ(1), "");
   print_write(gpu, end, 1, "0:ud", "{EOT}");
   assemble_bytes(gpu->device, text, gpu->memory + HULL_KERNEL / 4);

   scene.vf_topology.topology = TOPOLOGY_PATCHES + 1;
   scene_emit(&scene, (struct vertex[5]){0}, 5);
   emit(gpu, urb_hs, .entries = 8, .entry_lines = 1, .start = 1);
   emit(gpu, urb_ds, .entries = 40, .entry_lines = 1, .start = 2);
   emit(gpu, hs, .enable = true, .statistics = true, .kernel = HULL_KERNEL,
        .instances = 2, .max_threads = 4, .vertex_handles = true,
        .grf_start = 5);
   emit(gpu, te, .enable = true, .max_odd_factor = 63, .max_factor = 64);
   emit(gpu, ds, .enable = true, .statistics = true, .kernel = HULL_KERNEL,
        .dispatch = 1, .grf_start = 5);
   return scene;
}

static void
hull_instances_meet_and_can_discard(void **state)
{
   struct scene scene = emit_patch(*state, 2, "r0.0");

   emit(scene.gpu, primitive, .vertices = 5, .instances = 3);
   gpu_run(scene.gpu);
   assert_int_equal(scene_register(&scene, REG_HS_INVOCATIONS), 2 * 3);
   assert_int_equal(scene_register(&scene, REG_DS_INVOCATIONS), 0);
}

/* The points of one patch, whose header holds 2, 1, 1, 1, 3, 2, 2, 2. */
static uint64_t
count_points(struct gpu *gpu, enum tess_domain domain, unsigned header)
{
   const uint32_t write_eight = URB_WRITE(0) + (7 << 25);
   struct scene scene = emit_patch(gpu, 2, "r0.0");
   char text[1024], *end = text;

   end += sprintf(end, "(W) mov (8|M0) r112.0<1>:ud r0.0<0;1,0>:ud\n");
   for (unsigned i = 0; i < 8; i++)
      end +=
         sprintf(end, "mov (8|M0) r%u.0<1>:f %c.0:f\n", 113 + i, "21113222"[i]);
   print_urb(gpu, end, "null r112", write_eight, "{EOT}");
   assemble_bytes(gpu->device, text, gpu->memory + HULL_KERNEL / 4);

   end = text + sprintf(text, "mov (8|M0) r112.0<1>:ud r4.0<8;8,1>:ud\n");
   print_write(gpu, end, 1, "0:ud", "{EOT}");
   assemble_bytes(gpu->device, text, gpu->memory + LATER_KERNEL / 4);

   emit(gpu, te, .enable = true, .domain = domain, .header = header,
        .max_odd_factor = 63, .max_factor = 64);
   emit(gpu, ds, .enable = true, .statistics = true, .kernel = LATER_KERNEL,
        .dispatch = 1, .grf_start = 5);
   emit(gpu, streamout, .no_rendering = true);
   emit(gpu, load_register, .offset = REG_DS_INVOCATIONS);
   emit(gpu, primitive, .vertices = 2, .instances = 1);
   gpu_run(gpu);
   return scene_register(&scene, REG_DS_INVOCATIONS);
}

static void
gen12_has_three_patch_headers(void **state)
{
   assert_int_equal(count_points(*state, TESS_TRIANGLES, 0), 6 + 3);
   assert_int_equal(count_points(*state, TESS_TRIANGLES, 2), 4 + 1);
   assert_int_equal(count_points(*state, TESS_TRIANGLES, 3), 4 + 3);
   assert_int_equal(count_points(*state, TESS_QUADS, 2), 5 + 2);
   assert_int_equal(count_points(*state, TESS_ISOLINES, 2), 3);
}

static void
expect_patch_fault(struct gpu *gpu, const char *part)
{
   emit(gpu, primitive, .vertices = 2, .instances = 1);
   gpu_expect_fault(gpu, part);
}

#define assert_patch_refused(gpu, part, ...)                                   \
   (emit_patch(gpu, 2, "r0.0"), emit(gpu, __VA_ARGS__),                        \
    expect_patch_fault(gpu, part))

static void
tessellation_mistakes_fault(void **state)
{
   struct gpu *gpu = *state;

   emit_patch(gpu, 3, "r0.0");
   expect_patch_fault(gpu, "does not count the 2 instances");
   emit_patch(gpu, 2, "r1.1");
   expect_patch_fault(gpu, "the URB entry of an earlier stage");

   assert_patch_refused(gpu, "needs a topology of patches", vf_topology, 4);
   assert_patch_refused(gpu, "vertex and hull stages overlap", urb_hs,
                        .entries = 8);
   assert_patch_refused(gpu, "in eights", urb_hs, .entries = 4, .start = 1);
   assert_patch_refused(gpu, "has 32 URB entries and needs 34", urb_ds,
                        .entries = 32, .start = 2);
   assert_patch_refused(gpu, "cannot have 33 lines", urb_ds, .entries = 40,
                        .entry_lines = 33, .start = 2);
   assert_patch_refused(gpu, "hull instances hang", hs, .enable = true,
                        .instances = 2);
   assert_patch_refused(gpu, "hull dispatch mode 1", hs, .enable = true,
                        .dispatch = 1);
   assert_patch_refused(gpu, "cannot be 0 and 0", te, .enable = true);
   assert_patch_refused(gpu, "does not suit", te, .enable = true,
                        .topology = 1);

   emit_dwords(gpu, gen_command_header(GEN_CMD_TE, 4), 1 << 19, 0, 0);
   gpu_expect_fault(gpu, "bit 19 of dword 1");
}

static int
create_cautious_gpu(void **state)
{
   return gpu_create(state, &gen_device_tgl,
                     &(struct sim_options){.cautious = true});
}

static void
a_cautious_gpu_refuses_reads_past_an_input(void **state)
{
   struct gpu *gpu = *state;

   emit_geometry_draw(gpu, two_streams, 4, "2:ud");
   gpu_expect_fault(gpu, "it reads past the 4 slots");
   assert_patch_refused(gpu, "domain stage reads past the 4 slots", ds,
                        .enable = true, .dispatch = 1, .read_length = 3);
}

/* The rows are those of the table in Vulkan's "Drawing Commands". */
static void
strips_know_their_neighbours(UNUSED void **state)
{
   static const struct {
      unsigned vertices, count;
      uint32_t triangles[3][6];
   } strips[] = {
      {5, 0, {{0}}},
      {7, 1, {{0, 1, 2, 5, 4, 3}}},
      {8, 2, {{0, 1, 2, 6, 4, 3}, {2, 5, 6, 7, 4, 0}}},
      {10, 3, {{0, 1, 2, 6, 4, 3}, {2, 5, 6, 8, 4, 0}, {4, 2, 6, 9, 8, 7}}},
   };
   struct assembler a = {.topology = TOPOLOGY_TRIANGLE_STRIP_ADJACENT,
                         .keeps_adjacency = true};

   for (unsigned s = 0; s < ARRAY_SIZE(strips); s++) {
      struct assembled made[4];
      unsigned count = 0;

      for (unsigned i = 0; i < strips[s].vertices; i++)
         count += assemble_vertex(&a, i, &made[count]);
      count += assemble_end(&a, &made[count]);

      assert_int_equal(count, strips[s].count);
      for (unsigned i = 0; i < count; i++) {
         assert_memory_equal(made[i].indices, strips[s].triangles[i],
                             sizeof(made[i].indices));
      }
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      GPU_TEST(each_stream_fills_its_own_buffers),
      GPU_TEST(stream_output_chooses_what_is_drawn),
      GPU_TEST(geometry_mistakes_fault),
      GPU_TEST(hull_instances_meet_and_can_discard),
      GPU_TEST(tessellation_mistakes_fault),
      GPU_TEST(a_read_past_an_input_is_undefined),
      GPU_TEST_ON(tgl, gen12_has_three_patch_headers),
      cmocka_unit_test_setup_teardown(
         a_cautious_gpu_refuses_reads_past_an_input, create_cautious_gpu,
         gpu_destroy),
      cmocka_unit_test(strips_know_their_neighbours),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
