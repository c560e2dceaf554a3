/* Buffers, contexts and sync objects. A batch that polls memory stands in for
 * slow work, so that no test depends on timing.
 */
#include <errno.h>
#include <sys/mman.h>

#include "intel/sim/tests/batch_rig.h"

#define SEMAPHORE_EQUAL 4
#define GATE 100 /* The word of data that a held batch polls. */
#define PATIENT DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT

static void
emit_gate(struct gpu *gpu, uint32_t value)
{
   emit(gpu, semaphore_wait, .polls = true, .compare = SEMAPHORE_EQUAL,
        .address = DATA(GATE), .value = value);
}

static void
open_gate(struct gpu *gpu, uint32_t value)
{
   __atomic_store_n(&gpu->data[GATE], value, __ATOMIC_RELEASE);
}

static uint32_t
create_syncobj(struct gpu *gpu, uint32_t flags)
{
   struct drm_syncobj_create create = {.flags = flags};
   assert_ioctl(gpu, SYNCOBJ_CREATE, &create);
   return create.handle;
}

static int
wait_for(struct gpu *gpu, uint32_t handle, uint64_t point, uint32_t flags,
         int64_t deadline)
{
   struct drm_syncobj_timeline_wait wait = {
      .handles = (uintptr_t)&handle,
      .points = (uintptr_t)&point,
      .count_handles = 1,
      .flags = flags,
      .timeout_nsec = deadline,
   };
   return gpu_ioctl(gpu, SYNCOBJ_TIMELINE_WAIT, &wait);
}

static uint64_t
reached_point(struct gpu *gpu, uint32_t handle)
{
   uint64_t point = UINT64_MAX;
   struct drm_syncobj_timeline_array query = {(uintptr_t)&handle,
                                              (uintptr_t)&point, 1, 0};
   assert_ioctl(gpu, SYNCOBJ_QUERY, &query);
   return point;
}

static int
submit_with(struct gpu *gpu, uint32_t offset, uint32_t handle, uint64_t point,
            uint32_t flags)
{
   struct drm_i915_gem_exec_fence fence = {handle, flags};
   struct drm_i915_gem_execbuffer_ext_timeline_fences extension = {
      .fence_count = 1,
      .handles_ptr = (uintptr_t)&fence,
      .values_ptr = (uintptr_t)&point,
   };
   return gpu_submit(gpu, offset, &extension);
}

static void
mappings_share_memory_and_outlive_the_buffer(void **state)
{
   struct gpu *gpu = *state;
   struct drm_i915_gem_mmap map = {
      .handle = gpu->buffer, .offset = GPU_DATA, .size = 4096};

   assert_ioctl(gpu, I915_GEM_MMAP, &map);
   assert_ioctl(gpu, GEM_CLOSE, &(struct drm_gem_close){gpu->buffer, 0});
   uint32_t *view = (uint32_t *)(uintptr_t)map.addr_ptr;
   view[1] = 77;
   munmap(view, map.size);
   assert_int_equal(gpu->data[1], 77);
   assert_int_equal(gpu_ioctl(gpu, I915_GEM_MMAP, &map), -ENOENT);
}

static void
runs_from_user_memory(void **state)
{
   struct gpu *gpu = *state;
   struct drm_i915_gem_userptr user = {.user_ptr = (uintptr_t)gpu->memory,
                                       .user_size = GPU_BYTES};

   assert_ioctl(gpu, I915_GEM_USERPTR, &user);
   gpu->buffer = user.handle;
   emit(gpu, store_data, .address = DATA(0), .value = 5);
   gpu_run(gpu);
   assert_int_equal(gpu->data[0], 5);

   user.user_ptr += 4;
   assert_int_equal(gpu_ioctl(gpu, I915_GEM_USERPTR, &user), -EINVAL);
}

static void
a_batch_waits_for_the_host(void **state)
{
   struct gpu *gpu = *state;
   uint32_t fence = create_syncobj(gpu, 0);
   struct drm_i915_gem_busy busy = {.handle = gpu->buffer};
   struct drm_i915_gem_wait wait = {.bo_handle = gpu->buffer,
                                    .timeout_ns = 1000000};

   assert_int_equal(wait_for(gpu, fence, 0, 0, 0), -EINVAL);
   assert_int_equal(wait_for(gpu, fence, 0, PATIENT, 0), -ETIME);
   emit_gate(gpu, 1);
   emit(gpu, store_data, .address = DATA(0), .value = 5);
   assert_int_equal(submit_with(gpu, 0, fence, 0, I915_EXEC_FENCE_SIGNAL), 0);

   assert_int_equal(gpu_ioctl(gpu, I915_GEM_WAIT, &wait), -ETIME);
   assert_ioctl(gpu, I915_GEM_BUSY, &busy);
   assert_true(busy.busy);
   assert_int_equal(wait_for(gpu, fence, 0, 0, 0), -ETIME);
   assert_int_equal(gpu->data[0], 0);

   open_gate(gpu, 1);
   assert_int_equal(wait_for(gpu, fence, 0, 0, INT64_MAX), 0);
   assert_int_equal(gpu->data[0], 5);
   assert_ioctl(gpu, I915_GEM_BUSY, &busy);
   assert_false(busy.busy);

   assert_ioctl(gpu, SYNCOBJ_RESET,
                &(struct drm_syncobj_array){(uintptr_t)&fence, 1, 0});
   assert_int_equal(wait_for(gpu, fence, 0, PATIENT, 0), -ETIME);
}

static void
timelines_advance_in_order(void **state)
{
   struct gpu *gpu = *state;
   uint32_t timeline = create_syncobj(gpu, 0), copy = create_syncobj(gpu, 0);
   uint64_t last = 30;

   emit_gate(gpu, 1);
   assert_int_equal(submit_with(gpu, 0, timeline, 10, I915_EXEC_FENCE_SIGNAL),
                    0);
   gpu->next = gpu->memory + 0x100;
   emit_gate(gpu, 2);
   assert_int_equal(
      submit_with(gpu, 0x400, timeline, 20, I915_EXEC_FENCE_SIGNAL), 0);
   assert_ioctl(gpu, SYNCOBJ_TIMELINE_SIGNAL,
                &(struct drm_syncobj_timeline_array){(uintptr_t)&timeline,
                                                     (uintptr_t)&last, 1, 0});
   assert_ioctl(gpu, SYNCOBJ_TRANSFER,
                &(struct drm_syncobj_transfer){
                   .src_handle = timeline, .src_point = 5, .dst_handle = copy});
   assert_int_equal(reached_point(gpu, timeline), 0);
   assert_int_equal(wait_for(gpu, copy, 0, 0, 0), -ETIME);

   open_gate(gpu, 1);
   assert_int_equal(wait_for(gpu, copy, 0, 0, INT64_MAX), 0);
   assert_int_equal(reached_point(gpu, timeline), 10);
   assert_int_equal(wait_for(gpu, timeline, 11, 0, 0), -ETIME);
   assert_int_equal(
      wait_for(gpu, timeline, 30, DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE, 0), 0);

   open_gate(gpu, 2);
   assert_int_equal(wait_for(gpu, timeline, 30, 0, INT64_MAX), 0);
   assert_int_equal(reached_point(gpu, timeline), 30);
   assert_int_equal(wait_for(gpu, timeline, 31, PATIENT, 0), -ETIME);
}

static void
waits_for_any_or_all(void **state)
{
   struct gpu *gpu = *state;
   uint32_t handles[] = {create_syncobj(gpu, 0),
                         create_syncobj(gpu, DRM_SYNCOBJ_CREATE_SIGNALED)};
   struct drm_syncobj_wait wait = {
      .handles = (uintptr_t)handles, .count_handles = 2, .flags = PATIENT};

   assert_ioctl(gpu, SYNCOBJ_WAIT, &wait);
   assert_int_equal(wait.first_signaled, 1);
   wait.flags |= DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL;
   assert_int_equal(gpu_ioctl(gpu, SYNCOBJ_WAIT, &wait), -ETIME);
   assert_ioctl(gpu, SYNCOBJ_SIGNAL,
                &(struct drm_syncobj_array){(uintptr_t)handles, 1, 0});
   assert_ioctl(gpu, SYNCOBJ_WAIT, &wait);
}

static void
contexts_wait_only_for_their_fences(void **state)
{
   struct gpu *gpu = *state;
   uint32_t first = create_syncobj(gpu, 0), third = create_syncobj(gpu, 0);

   emit_gate(gpu, 1);
   emit(gpu, store_data, .address = DATA(0), .value = 5);
   assert_int_equal(submit_with(gpu, 0, first, 0, I915_EXEC_FENCE_SIGNAL), 0);

   gpu_new_context(gpu);
   gpu->next = gpu->memory + 0x100;
   emit(gpu, copy_memory, .to = DATA(1), .from = DATA(0));
   assert_int_equal(submit_with(gpu, 0x400, first, 0, I915_EXEC_FENCE_WAIT), 0);

   gpu_new_context(gpu);
   gpu->next = gpu->memory + 0x200;
   assert_int_equal(submit_with(gpu, 0x800, third, 0, I915_EXEC_FENCE_SIGNAL),
                    0);
   assert_int_equal(wait_for(gpu, third, 0, 0, INT64_MAX), 0);

   open_gate(gpu, 1);
   gpu_wait(gpu);
   assert_int_equal(gpu->data[1], 5);
}

static void
a_fault_bans_its_context_alone(void **state)
{
   struct gpu *gpu = *state;
   uint32_t fence = create_syncobj(gpu, 0);
   struct drm_i915_reset_stats stats = {.ctx_id = gpu->context};

   emit_gate(gpu, 1);
   emit(gpu, store_data, .address = 0);
   assert_int_equal(gpu_submit(gpu, 0, NULL), 0);
   gpu->next = gpu->memory + 0x100;
   emit(gpu, store_data, .address = DATA(0), .value = 5);
   assert_int_equal(submit_with(gpu, 0x400, fence, 0, I915_EXEC_FENCE_SIGNAL),
                    0);
   assert_ioctl(gpu, I915_GET_RESET_STATS, &stats);
   assert_int_equal(stats.batch_active, 0);

   open_gate(gpu, 1);
   assert_int_equal(wait_for(gpu, fence, 0, 0, INT64_MAX), 0);
   assert_int_equal(gpu->data[0], 0);
   assert_ioctl(gpu, I915_GET_RESET_STATS, &stats);
   assert_int_equal(stats.batch_active, 1);
   assert_int_equal(gpu_submit(gpu, 0, NULL), -EIO);
   assert_int_equal(gpu->reports, 1);

   gpu_new_context(gpu);
   gpu_run(gpu);
}

static void
destroying_a_context_ends_its_wait(void **state)
{
   struct gpu *gpu = *state;

   emit_gate(gpu, 1);
   emit(gpu, store_data, .address = DATA(0), .value = 5);
   assert_int_equal(gpu_submit(gpu, 0, NULL), 0);
   assert_ioctl(gpu, I915_GEM_CONTEXT_DESTROY,
                &(struct drm_i915_gem_context_destroy){gpu->context, 0});
   gpu_wait(gpu);
   assert_int_equal(gpu->data[0] + gpu->reports, 0);
}

static void
refuses_bad_submissions(void **state)
{
   struct gpu *gpu = *state;
   const uint64_t pinned = EXEC_OBJECT_PINNED;
   const struct {
      uint32_t handle;
      uint64_t address, flags;
      const char *reason;
   } cases[] = {
      {99, 0x100000, pinned, "unknown buffer"},
      {gpu->buffer, 0x100000, 0, "relocations"},
      {gpu->buffer, 0x100000, pinned | 1 << 20, "unknown flag"},
      {gpu->buffer, 0x100010, pinned, "cannot be pinned"},
      {gpu->buffer, 0xfffff000, pinned, "cannot be pinned"},
      {gpu->buffer, 0x1000, pinned, "overlap"},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      struct drm_i915_gem_exec_object2 objects[] = {
         {cases[i].handle, .offset = cases[i].address, .flags = cases[i].flags},
         {gpu->buffer, .flags = pinned},
      };
      struct drm_i915_gem_execbuffer2 request = {
         .buffers_ptr = (uintptr_t)objects, .buffer_count = 2};
      assert_true(gpu_ioctl(gpu, I915_GEM_EXECBUFFER2, &request) < 0);
      assert_non_null(strstr(gpu->report, cases[i].reason));
   }

   assert_int_equal(gpu_submit(gpu, GPU_BYTES, NULL), -EINVAL);
   assert_int_equal(submit_with(gpu, 0, 99, 0, I915_EXEC_FENCE_SIGNAL),
                    -ENOENT);
   assert_int_equal(
      submit_with(gpu, 0, create_syncobj(gpu, 0), 0, I915_EXEC_FENCE_WAIT),
      -EINVAL);
   assert_int_equal(gpu_ioctl(gpu, GEM_FLINK, &(struct drm_gem_flink){0}),
                    -EINVAL);
}

static void
only_a_binary_fence_is_both_awaited_and_signalled(void **state)
{
   struct gpu *gpu = *state;
   const uint32_t both = I915_EXEC_FENCE_WAIT | I915_EXEC_FENCE_SIGNAL;
   uint32_t fence = create_syncobj(gpu, 0), timeline = create_syncobj(gpu, 0);

   assert_int_equal(submit_with(gpu, 0, timeline, 1, I915_EXEC_FENCE_SIGNAL),
                    0);
   gpu_wait(gpu);
   assert_int_equal(submit_with(gpu, 0, timeline, 1, both), -EINVAL);
   assert_int_equal(submit_with(gpu, 0, fence, 0, both), 0);
   assert_int_equal(wait_for(gpu, fence, 0, 0, INT64_MAX), 0);
}

#define assert_invalid(gpu, request, type, ...)                                \
   assert_int_equal(gpu_ioctl(gpu, request, &((struct type){__VA_ARGS__})),    \
                    -EINVAL)

static void
refuses_reserved_bits(void **state)
{
   struct gpu *gpu = *state;
   const uint32_t reserved = 1u << 30;
   uint32_t fence = create_syncobj(gpu, DRM_SYNCOBJ_CREATE_SIGNALED);
   struct drm_i915_gem_exec_object2 object = {gpu->buffer,
                                              .flags = EXEC_OBJECT_PINNED};

   assert_int_equal(submit_with(gpu, 0, fence, 0, reserved), -EINVAL);
   assert_int_equal(wait_for(gpu, fence, 0, reserved, 0), -EINVAL);
   assert_invalid(gpu, SYNCOBJ_CREATE, drm_syncobj_create, .flags = reserved);
   assert_invalid(gpu, SYNCOBJ_WAIT, drm_syncobj_wait,
                  .handles = (uintptr_t)&fence, .count_handles = 1,
                  .flags = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE);
   assert_invalid(gpu, I915_QUERY, drm_i915_query, .flags = reserved);
   assert_invalid(gpu, I915_GEM_VM_CREATE, drm_i915_gem_vm_control,
                  .flags = reserved);
   assert_invalid(gpu, I915_GEM_CONTEXT_CREATE_EXT,
                  drm_i915_gem_context_create_ext, .flags = reserved);
   assert_invalid(gpu, I915_GEM_EXECBUFFER2, drm_i915_gem_execbuffer2,
                  .buffers_ptr = (uintptr_t)&object, .buffer_count = 1,
                  .num_cliprects = 1);
}

static void
an_empty_engine_map_brings_back_the_default(void **state)
{
   struct gpu *gpu = *state;
   I915_DEFINE_CONTEXT_PARAM_ENGINES(map, 3) = {0};
   struct drm_i915_gem_context_param param = {
      gpu->context, sizeof(map), I915_CONTEXT_PARAM_ENGINES, (uintptr_t)&map};
   struct drm_i915_gem_exec_object2 object = {gpu->buffer,
                                              .flags = EXEC_OBJECT_PINNED};
   struct drm_i915_gem_execbuffer2 on_third = {
      (uintptr_t)&object, 1, .flags = 2, .rsvd1 = gpu->context};

   emit(gpu, batch_end, 0);
   assert_ioctl(gpu, I915_GEM_CONTEXT_SETPARAM, &param);
   assert_ioctl(gpu, I915_GEM_EXECBUFFER2, &on_third);
   param.size = 0;
   assert_ioctl(gpu, I915_GEM_CONTEXT_SETPARAM, &param);
   assert_int_equal(gpu_ioctl(gpu, I915_GEM_EXECBUFFER2, &on_third), -EINVAL);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      GPU_TEST_ON(tgl, mappings_share_memory_and_outlive_the_buffer),
      GPU_TEST_ON(tgl, runs_from_user_memory),
      GPU_TEST(a_batch_waits_for_the_host),
      GPU_TEST_ON(tgl, timelines_advance_in_order),
      GPU_TEST_ON(tgl, waits_for_any_or_all),
      GPU_TEST_ON(tgl, contexts_wait_only_for_their_fences),
      GPU_TEST_ON(tgl, a_fault_bans_its_context_alone),
      GPU_TEST_ON(tgl, destroying_a_context_ends_its_wait),
      GPU_TEST_ON(tgl, refuses_bad_submissions),
      GPU_TEST_ON(tgl, only_a_binary_fence_is_both_awaited_and_signalled),
      GPU_TEST_ON(tgl, refuses_reserved_bits),
      GPU_TEST_ON(tgl, an_empty_engine_map_brings_back_the_default),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
