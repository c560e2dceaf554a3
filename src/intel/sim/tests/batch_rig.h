/* Builds batches by hand and submits them through the i915 interface. One
 * buffer holds the batch and all that it touches.
 */
#pragma once

#include <i915_drm.h>

#include "intel/genxml/gen_streamer.h"
#include "intel/sim/i915/i915.h"
#include "intel/sim/tests/rig.h"

/* In the upper half of the address space, where addresses are sign-extended. */
#define GPU_BASE 0xffff800000100000u
#define GPU_BYTES 0x10000u
#define GPU_DATA 0x8000u

/* The address of gpu->data[index]. */
#define DATA(index) (GPU_BASE + GPU_DATA + 4 * (uint64_t)(index))

#define GPR(index) (0x2600 + 8 * (index))

struct gpu {
   const struct gen_device *device;
   struct i915 *i915;
   uint32_t context, buffer;
   uint32_t *memory, *data;
   uint32_t *next; /* Where the next packet goes. */
   unsigned reports;
   char report[1024];
};

#define emit(gpu, name, ...)                                                   \
   ((gpu)->next = gen_pack_##name((gpu)->device->ver, (gpu)->next,             \
                                  &(struct gen_##name){__VA_ARGS__}))

#define emit_dwords(gpu, ...)                                                  \
   ((gpu)->next = mempcpy((gpu)->next, (uint32_t[]){__VA_ARGS__},              \
                          sizeof((uint32_t[]){__VA_ARGS__})))

#define gpu_ioctl(gpu, name, ...)                                              \
   i915_ioctl((gpu)->i915, DRM_IOCTL_##name, __VA_ARGS__)

#define assert_ioctl(gpu, name, ...)                                           \
   assert_int_equal(gpu_ioctl(gpu, name, __VA_ARGS__), 0)

int gpu_create(void **state, const struct gen_device *device,
               const struct sim_options *sim);
int gpu_create_skl(void **state);
int gpu_create_tgl(void **state);
int gpu_destroy(void **state);

#define GPU_TEST_ON(platform, test)                                            \
   {                                                                           \
#test " on " #platform, test, gpu_create_##platform, gpu_destroy, NULL   \
   }
#define GPU_TEST(test) GPU_TEST_ON(skl, test), GPU_TEST_ON(tgl, test)

/* Leaves the old context running, and starts the next batch afresh. */
void gpu_new_context(struct gpu *gpu);

/* Makes the buffer every base address, and selects the compute pipeline. */
void gpu_begin_compute(struct gpu *gpu);

/* If TARN_FUZZ_SEEDS names a folder, saves the buffer there for the fuzzer. */
void gpu_save_seed(const struct gpu *gpu);

/* Ends the batch, and returns the ioctl's result. `extension` may be NULL. */
int gpu_submit(struct gpu *gpu, uint32_t offset, const void *extension);
void gpu_wait(struct gpu *gpu);

/* Submits the batch, and destroys its context once gpu->data[index] is set. */
void gpu_abandon(struct gpu *gpu, unsigned index);

/* Both submit the batch, wait for it and start the next. The second expects a
 * fault with this in its message, and then takes a new context.
 */
void gpu_run(struct gpu *gpu);
void gpu_expect_fault(struct gpu *gpu, const char *part);
