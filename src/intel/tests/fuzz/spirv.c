/* Fuzzes the whole compiler, from SPIR-V to machine code, with every validator
 * on.
 */
#include "compiler/spirv/spirv_source.h"
#include "intel/compiler/gen_compile.h"
#include "intel/tests/fuzz/fuzz.h"
#include "intel/tests/fuzz/spirv_input.h"

static uint32_t
take_bits(uint32_t *bits, unsigned count)
{
   uint32_t taken = *bits & bit_mask(count);
   *bits >>= count;
   return taken;
}

static const struct gen_pipeline_layout *
choose_layout(uint32_t *bits)
{
   static const struct gen_binding_layout bindings[] = {
      {0, 0, 1, 0, false},   {0, 1, 2, 1, true},    {0, 2, 300, 3, false},
      {0, 3, 0, 303, false}, {0, 4, 4, 303, false}, {1, 0, 1, 0, false},
   };
   static const struct gen_pipeline_layout layout = {bindings,
                                                     ARRAY_SIZE(bindings)};

   return take_bits(bits, 2) == 3 ? &layout : NULL;
}

static struct gen_stage_request
choose_stage_options(uint32_t *bits)
{
   static const struct spirv_specialization constants[] = {
      {0, .bits = 0},         {1, .bits = UINT64_MAX},
      {2, .bits = INT32_MAX}, {0, .bits = 3},
      {1, .bits = 1 << 16},   {2, SPIRV_SPEC_TEXT, .text = "-1"},
      {0, .bits = 1u << 31},  {1, .bits = 0},
   };
   struct gen_stage_request stage = {.simd_is_wish = true};
   uint32_t width = take_bits(bits, 2), first = take_bits(bits, 3);

   stage.simd = width ? 4 << width : 0;
   stage.required_subgroup_size = take_bits(bits, 2) == 3 ? stage.simd : 0;
   stage.varying_subgroup_size = take_bits(bits, 1);
   stage.options.entry_point = take_bits(bits, 2);
   stage.options.kill_terminates = take_bits(bits, 1);
   stage.options.specializations = constants + (first ? first - 1 : 0);
   stage.options.num_specializations = first ? 2 : 0;
   return stage;
}

static struct gen_compile_request
choose_options(uint32_t bits)
{
   struct gen_compile_request r = {.debug = GEN_DEBUG_VALIDATE};

   r.device = take_bits(&bits, 1) ? &gen_device_skl : &gen_device_tgl;
   r.robust_buffers = take_bits(&bits, 1);
   r.alpha_to_coverage = take_bits(&bits, 1);
   r.sample_shading = take_bits(&bits, 1);
   r.multiview = r.dispatch_base = take_bits(&bits, 1);
   r.samples = take_bits(&bits, 1) ? 4 : 1;
   r.patch_control_points = take_bits(&bits, 5);
   r.source_map = r.ir_text = take_bits(&bits, 2) == 3;
   r.check = r.check_bounds = r.check_races = take_bits(&bits, 2) == 3;
   r.debug |= take_bits(&bits, 2) == 3 ? GEN_DEBUG_SPILL : 0;
   r.debug |= take_bits(&bits, 1) ? GEN_DEBUG_BINDLESS : 0;
   r.layout = choose_layout(&bits);
   r.stages[0] = choose_stage_options(&bits);
   for (unsigned i = 1; i < GEN_MAX_STAGES; i++)
      r.stages[i] = r.stages[0];
   return r;
}

static void
add_stage(struct gen_compile_request *request, const void *data, size_t size,
          arena *a)
{
   struct gen_stage_request *stage = &request->stages[request->num_stages++];
   struct spirv_supported_capabilities supported;

   gen_supported_capabilities(request->device, &supported);
   stage->module = spirv_parse(arena_copy(a, data, size), size, &supported, a);
   stage->options.entry_point %=
      MAX2(spirv_entry_point_count(stage->module), 1);
   if (request->source_map)
      spirv_read_source(stage->module, a);
}

static bool
compile(const uint8_t *data, size_t size, arena *a)
{
   if (setjmp(a->exit->jump))
      return false;

   const uint32_t *words = arena_copy(a, data, size);
   size_t count = size / 4, at = 0, end;
   struct gen_compile_request request =
      choose_options(count > OPTIONS_WORD ? words[OPTIONS_WORD] : 0);

   while ((end = module_end(words, at, count)) < count &&
          request.num_stages < GEN_MAX_STAGES - 1) {
      add_stage(&request, words + at, 4 * (end - at), a);
      at = end;
   }
   add_stage(&request, words + at, size - 4 * at, a);

   struct gen_kernel kernels[GEN_MAX_STAGES];
   uint32_t failed_stage;
   memset(kernels, 0, sizeof(kernels));
   return gen_compile(&request, a, kernels, a->exit->error, &failed_stage);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   struct error error = {0};
   struct error_exit exit = {.error = &error};
   arena a;

   arena_init(&a, &exit);
   if (compile(data, size, &a)) {
      fuzz_accepted++;
   } else {
      fuzz_check_refusal(&error);
      fuzz_require(error.place <= size / 4, "outside the module: %s",
                   error.message);
   }
   arena_finish(&a);
   return 0;
}
