/* What a draw does right here, and might not on hardware. */
#include <stdio.h>
#include <stdlib.h>

#include "intel/sim/raster/tests/scene.h"

#define MIDDLE_PIXEL (SCENE_TARGET + 4 * (8 * SCENE_SIZE + 8))
#define STENCIL_REPLACE 2

static const struct vertex whole_target[3] = {
   {{-1, -1, 0, 1}, {0}}, {{3, -1, 0, 1}, {0}}, {{-1, 3, 0, 1}, {0}}};

static void
emit_draw(struct gpu *gpu)
{
   struct scene scene = scene_begin(gpu);

   scene_add_pixel_shader(&scene, 8, false);
   scene.wm_depth_stencil = (struct gen_wm_depth_stencil){
      .depth_write = true,
      .stencil_test = true,
      .stencil_write = true,
      .front_ops = {STENCIL_REPLACE},
      .front_reference = 1,
      .front_write = 0xff,
   };
   gpu->memory[SCENE_STENCIL / 4] = 0;
   scene_emit(&scene, whole_target, 3);
   emit(gpu, primitive, .vertices = 3, .instances = 1);
}

static void
emit_read(struct gpu *gpu, uint32_t offset)
{
   emit(gpu, copy_memory, .to = GPU_BASE + SCENE_SPARE,
        .from = GPU_BASE + offset);
}

static void
every_attachment_needs_its_flush(void **state)
{
   static const struct {
      uint32_t offset;
      bool is_color;
   } reads[] = {
      {MIDDLE_PIXEL, true}, {SCENE_DEPTH + 100, false}, {SCENE_STENCIL, false}};
   struct gpu *gpu = *state;

   for (unsigned i = 0; i < 2 * ARRAY_SIZE(reads); i++) {
      bool flush_color = i % 2, is_color = reads[i / 2].is_color;

      emit_draw(gpu);
      emit(gpu, pipe_control, .stall = true, .stall_at_depth = true,
           .flush_render_targets = flush_color, .flush_depth = !flush_color);
      emit_read(gpu, reads[i / 2].offset);
      if (flush_color == is_color)
         gpu_run(gpu);
      else
         gpu_expect_fault(gpu, is_color ? "render cache" : "depth cache");
   }
}

static void
drawn_indices_need_an_invalidation(void **state)
{
   struct gpu *gpu = *state;

   for (unsigned invalidate = 0; invalidate < 2; invalidate++) {
      emit_draw(gpu);
      emit(gpu, pipe_control, .stall = true, .flush_render_targets = true);
      emit(gpu, pipe_control, 0);
      emit(gpu, pipe_control, .invalidate_vertices = invalidate);
      emit(gpu, index_buffer, .address = GPU_BASE + MIDDLE_PIXEL, .size = 4);
      emit(gpu, primitive, .indexed = true, .vertices = 3, .instances = 1);
      if (invalidate)
         gpu_run(gpu);
      else
         gpu_expect_fault(gpu, "an index needs an invalidation of the vertex");
   }
}

/* The index in the fence's descriptor is a bit of the first quad's x. */
static void
emit_draw_with_descriptor(struct gpu *gpu, unsigned bit, const char *options)
{
   char text[512];

   emit_draw(gpu);
   snprintf(text, sizeof(text),
            "(W) and (1|M0) r20.0<1>:ud r1.2<0;1,0>:ud %u:ud\n"
            "(W) or (1|M0) a0.0<1>:ud r20.0<0;1,0>:ud 0x0219E000:ud\n"
            "(W) send.dc0 (1|M0) r21 r0 null 0x0 a0.0 %s\n"
            "sendc.rc (8|M0) null r112 null 0x0 0x08031400 {EOT}\n",
            bit, options);
   assemble_bytes(gpu->device, text, gpu->memory + SCENE_PIXEL_KERNELS / 4);
}

static int
create_fused_gpu(void **state)
{
   struct sim_options options;
   struct error error;

   setenv("TARN_SIM", "fused,fused_desc", true);
   assert_fault(i915_read_environment(&options, &error), &error,
                "no flag 'fused_desc'");
   setenv("TARN_SIM", "reverse_threads, fused_descriptors,", true);
   assert_no_error(i915_read_environment(&options, &error), error);
   return gpu_create(state, &gen_device_tgl, &options);
}

static void
fused_pixel_threads_share_descriptors(void **state)
{
   struct gpu *gpu = *state;

   emit_draw_with_descriptor(gpu, 4, "");
   gpu_expect_fault(gpu, "the send is not serialised");
   emit_draw_with_descriptor(gpu, 4, "{Serialize}");
   gpu_run(gpu);
   emit_draw_with_descriptor(gpu, 1, "");
   gpu_run(gpu);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      GPU_TEST(every_attachment_needs_its_flush),
      GPU_TEST(drawn_indices_need_an_invalidation),
      cmocka_unit_test_setup_teardown(fused_pixel_threads_share_descriptors,
                                      create_fused_gpu, gpu_destroy),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
