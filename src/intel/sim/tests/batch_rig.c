/* The ioctls that a driver makes to get a batch run. */
#include "intel/sim/tests/batch_rig.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define PIPELINE_COMPUTE 2

static void
record_report(void *data, const char *message)
{
   struct gpu *gpu = data;
   gpu->reports++;
   snprintf(gpu->report, sizeof(gpu->report), "%s", message);
}

void
gpu_new_context(struct gpu *gpu)
{
   struct drm_i915_gem_context_create create = {0};

   assert_ioctl(gpu, I915_GEM_CONTEXT_CREATE, &create);
   gpu->context = create.ctx_id;
   gpu->next = gpu->memory;
   gpu->reports = 0;
}

int
gpu_create(void **state, const struct gen_device *device,
           const struct sim_options *sim)
{
   struct gpu *gpu = *state = calloc(1, sizeof(*gpu));
   struct i915_options options = {*sim, record_report, gpu};
   struct drm_i915_gem_create create = {.size = GPU_BYTES};

   gpu->device = device;
   gpu->i915 = i915_create(device, &options);
   assert_ioctl(gpu, I915_GEM_CREATE, &create);
   gpu->buffer = create.handle;

   struct drm_i915_gem_mmap map = {.handle = gpu->buffer, .size = GPU_BYTES};
   assert_ioctl(gpu, I915_GEM_MMAP, &map);
   gpu->memory = (uint32_t *)(uintptr_t)map.addr_ptr;
   gpu->data = gpu->memory + GPU_DATA / 4;
   gpu_new_context(gpu);
   return 0;
}

int
gpu_create_skl(void **state)
{
   return gpu_create(state, &gen_device_skl, &(struct sim_options){0});
}

int
gpu_create_tgl(void **state)
{
   return gpu_create(state, &gen_device_tgl, &(struct sim_options){0});
}

int
gpu_destroy(void **state)
{
   struct gpu *gpu = *state;

   munmap(gpu->memory, GPU_BYTES);
   i915_destroy(gpu->i915);
   free(gpu);
   return 0;
}

void
gpu_begin_compute(struct gpu *gpu)
{
   emit(gpu, pipeline_select, .mask = 3);
   emit(gpu, base_addresses, .set_surface = true, .surface = GPU_BASE,
        .set_dynamic = true, .dynamic = GPU_BASE, .set_dynamic_size = true,
        .dynamic_size = GPU_BYTES, .set_instruction = true,
        .instruction = GPU_BASE, .set_instruction_size = true,
        .instruction_size = GPU_BYTES);
   emit(gpu, pipe_control, .invalidate_state = true);
   emit(gpu, pipeline_select, .mask = 3, .pipeline = PIPELINE_COMPUTE);
}

void
gpu_save_seed(const struct gpu *gpu)
{
   static unsigned count;
   const char *folder = getenv("TARN_FUZZ_SEEDS");
   uint32_t options = gpu->device->ver == 9;
   char path[PATH_MAX];

   if (!folder)
      return;
   snprintf(path, sizeof(path), "%s/%s-%u", folder,
            program_invocation_short_name, count++);
   FILE *file = fopen(path, "wb");
   assert_non_null(file);
   assert_true(fwrite(&options, sizeof(options), 1, file));
   assert_true(fwrite(gpu->memory, GPU_BYTES, 1, file));
   assert_int_equal(fclose(file), 0);
}

int
gpu_submit(struct gpu *gpu, uint32_t offset, const void *extension)
{
   struct drm_i915_gem_exec_object2 object = {
      .handle = gpu->buffer,
      .offset = GPU_BASE,
      .flags = EXEC_OBJECT_PINNED | EXEC_OBJECT_SUPPORTS_48B_ADDRESS,
   };
   struct drm_i915_gem_execbuffer2 request = {
      .buffers_ptr = (uintptr_t)&object,
      .buffer_count = 1,
      .batch_start_offset = offset,
      .cliprects_ptr = (uintptr_t)extension,
      .flags = I915_EXEC_USE_EXTENSIONS,
      .rsvd1 = gpu->context,
   };

   emit(gpu, batch_end, 0);
   gpu_save_seed(gpu);
   return gpu_ioctl(gpu, I915_GEM_EXECBUFFER2, &request);
}

void
gpu_wait(struct gpu *gpu)
{
   struct drm_i915_gem_wait wait = {.bo_handle = gpu->buffer, .timeout_ns = -1};

   assert_ioctl(gpu, I915_GEM_WAIT, &wait);
   gpu->next = gpu->memory;
}

void
gpu_abandon(struct gpu *gpu, unsigned index)
{
   assert_int_equal(gpu_submit(gpu, 0, NULL), 0);
   do
      usleep(10000);
   while (!__atomic_load_n(&gpu->data[index], __ATOMIC_ACQUIRE));
   assert_ioctl(gpu, I915_GEM_CONTEXT_DESTROY,
                &(struct drm_i915_gem_context_destroy){gpu->context, 0});
   gpu_wait(gpu);
   assert_int_equal(gpu->reports, 0);
}

void
gpu_run(struct gpu *gpu)
{
   assert_int_equal(gpu_submit(gpu, 0, NULL), 0);
   gpu_wait(gpu);
   if (gpu->reports)
      fail_msg("%s", gpu->report);
}

void
gpu_expect_fault(struct gpu *gpu, const char *part)
{
   assert_int_equal(gpu_submit(gpu, 0, NULL), 0);
   gpu_wait(gpu);
   if (gpu->reports != 1 || !strstr(gpu->report, part)) {
      fail_msg("expected \"%s\", and got %u faults: %s", part, gpu->reports,
               gpu->report);
   }
   gpu_new_context(gpu);
}
