/* Makes seeds for the batch fuzzer out of compute shaders, whose code has more
 * variety than the simulator's tests: dispatch-seeds FILE.spv...
 *
 * Set 1 holds images, whose binding numbers say what shape they have. Every
 * other surface is the same raw buffer, and the push constants are zero.
 */
#include "compiler/spirv/tests/harness.h"
#include "intel/compiler/gen_compile.h"
#include "intel/genxml/gen_surface.h"
#include "intel/isl/isl.h"
#include "intel/sim/tests/batch_rig.h"
#include "intel/tests/fuzz/fuzz.h"

#define SURFACE_TYPE_BUFFER 4
#define TILE_Y 3
#define IMAGE_SET 1
#define MAX_THREADS 8
#define DWORDS_PER_GRF 8
#define SHARED_16_KIB 5

/* Offsets in the memory, which is every base address. */
enum {
   INTERFACE = 0x1000,
   SURFACE = 0x1040,
   IMAGE = 0x1080,
   SAMPLER = 0x10c0,
   BORDER = 0x1100,
   BINDING_TABLE = 0x1140,
   CONSTANTS = 0x1800,
   KERNEL = 0x2000,
};

/* The parts of an image's binding number. */
enum {
   TYPE_BITS = 3, /* 1D, 2D, 3D or cube, as in a surface's state. */
   IS_ARRAY = 4,
   HAS_SAMPLES = 8,
};

static void
write_image(struct gpu *gpu, uint32_t binding)
{
   unsigned type = binding & TYPE_BITS;
   unsigned depth = binding & IS_ARRAY || type == 2 ? 2 : 1;
   const struct gen_surface_state image = {
      .type = type,
      .array = (binding & IS_ARRAY) != 0,
      .format = ISL_FORMAT_R8G8B8A8_UNORM,
      .align_width = 1,
      .align_height = 1,
      .tile_mode = type ? TILE_Y : 0,
      .cube_faces = type == 3 ? 0x3f : 0,
      .array_pitch = 4,
      .width = 8,
      .height = type ? 8 : 1,
      .depth = depth,
      .view_layers = depth,
      .pitch = 128,
      .log2_samples = binding & HAS_SAMPLES ? 2 : 0,
      .last_level = binding & HAS_SAMPLES ? 0 : 2,
      .mip_tail = 15,
      .select_red = 4,
      .select_green = 5,
      .select_blue = 6,
      .select_alpha = 7,
      .address = GPU_BASE + GPU_DATA,
   };
   const struct gen_sampler_state sampler = {
      .min_filter = 2,
      .mag_filter = 1,
      .mip_filter = 3,
      .max_lod = 2,
      .border = BORDER,
   };

   gen_pack_surface_state(gpu->device->ver, gpu->memory + IMAGE / 4, &image);
   gen_pack_sampler_state(gpu->device->ver, gpu->memory + SAMPLER / 4,
                          &sampler);
}

static void
write_surfaces(struct gpu *gpu, const struct gen_kernel *kernel)
{
   const struct gen_surface_state buffer = {
      .type = SURFACE_TYPE_BUFFER,
      .format = ISL_FORMAT_RAW,
      .width = 128,
      .height = 128,
      .depth = 1,
      .pitch = 1,
      .address = GPU_BASE + GPU_DATA,
   };

   gen_pack_surface_state(gpu->device->ver, gpu->memory + SURFACE / 4, &buffer);
   for (uint32_t i = 0; i < kernel->num_surfaces; i++) {
      bool is_image = kernel->surfaces[i].set == IMAGE_SET;

      if (is_image)
         write_image(gpu, kernel->surfaces[i].binding);
      gpu->memory[BINDING_TABLE / 4 + i] = is_image ? IMAGE : SURFACE;
   }
   for (uint32_t i = 0; i < 256; i++)
      gpu->memory[GPU_DATA / 4 + i] = i * 5 % 23;
}

/* Returns how many registers of constants there are. */
static unsigned
write_interface(struct gpu *gpu, const struct gen_kernel *kernel,
                unsigned threads)
{
   unsigned pushed = 0;

   for (uint32_t i = 0; i < kernel->num_push_ranges; i++)
      pushed += kernel->push_ranges[i].length;
   for (unsigned i = 0; i < threads; i++)
      gpu->memory[CONSTANTS / 4 + DWORDS_PER_GRF * (pushed + i)] = i;

   gen_pack_interface(
      gpu->device->ver, gpu->memory + INTERFACE / 4,
      &(struct gen_interface){
         .kernel = KERNEL,
         .threads = threads,
         .samplers = SAMPLER,
         .binding_table = BINDING_TABLE,
         .barrier = true,
         .shared_size = kernel->info.shared_bytes ? SHARED_16_KIB : 0,
         .cross_thread_registers = pushed,
         .per_thread_registers = 1,
      });
   return pushed + threads;
}

static void
write_batch(struct gpu *gpu, const struct gen_kernel *kernel)
{
   const uint32_t *size = kernel->info.workgroup_size;
   unsigned threads = MIN2(
      DIV_ROUND_UP(size[0] * size[1] * size[2], kernel->simd), MAX_THREADS);
   unsigned registers = write_interface(gpu, kernel, threads);

   gpu_begin_compute(gpu);
   emit(gpu, compute_state, .max_threads = MAX_THREADS,
        .constant_registers = registers);
   emit(gpu, load_interfaces, .offset = INTERFACE, .size = 32);
   emit(gpu, load_constants, .offset = CONSTANTS, .size = 32 * registers);
   emit(gpu, walker, .simd = kernel->simd / 16, .threads = threads,
        .groups_x = 1, .groups_y = 1, .groups_z = 1, .right_mask = UINT32_MAX,
        .bottom_mask = UINT32_MAX);
   emit(gpu, batch_end, 0);
}

/* What does not compile, or does not fit, gives no seed. */
static void
make_seed(const struct gen_device *device, struct module_file file, arena *a)
{
   struct spirv_supported_capabilities supported;
   struct gen_compile_request request = {.device = device, .num_stages = 1};
   struct gen_kernel kernel = {0};
   uint32_t failed_stage;

   if (setjmp(a->exit->jump))
      return;
   gen_supported_capabilities(device, &supported);
   request.stages[0].module = spirv_parse(file.words, file.size, &supported, a);
   if (!gen_compile(&request, a, &kernel, a->exit->error, &failed_stage) ||
       kernel.info.stage != SHADER_COMPUTE ||
       kernel.code_size > GPU_DATA - KERNEL)
      return;

   struct gpu gpu = {.device = device};
   gpu.next = gpu.memory = arena_zeroed_bytes(a, GPU_BYTES);
   memcpy(gpu.memory + KERNEL / 4, kernel.code, kernel.code_size);
   write_surfaces(&gpu, &kernel);
   write_batch(&gpu, &kernel);
   gpu_save_seed(&gpu);
}

int
main(int argc, char **argv)
{
   struct error error;
   struct error_exit exit = {.error = &error};
   arena a;

   for (int i = 1; i < argc; i++) {
      struct module_file file = read_module_file(argv[i]);
      arena_init(&a, &exit);
      make_seed(&gen_device_skl, file, &a);
      make_seed(&gen_device_tgl, file, &a);
      arena_finish(&a);
      free(file.words);
   }
   return 0;
}
