/* The pipeline: every pass from SPIR-V to bytes, in order. */
#include "intel/compiler/gen_compile.h"

#include <spirv/unified1/spirv.h>

#include "compiler/nir/nir_passes.h"
#include "compiler/nir/opt/nir_known_bits.h"
#include "intel/compiler/gen_generate.h"
#include "intel/compiler/gen_limits.h"
#include "intel/compiler/lower/gen_link.h"
#include "intel/compiler/lower/gen_lower.h"
#include "util/bitset.h"

#define SPIRV_1_6 0x10600
#define KEPT_ARENA_BYTES ((size_t)24 << 20)

const struct gen_debug_option gen_debug_options[] = {
   {"validate", "check the IR after each pass, the allocation and the code",
    GEN_DEBUG_VALIDATE},
   {"nir", "print NIR after each pass", GEN_DEBUG_PRINT_NIR},
   {"mir", "print the machine IR after each pass", GEN_DEBUG_PRINT_MIR},
   {"code", "print each kernel's bytes in hexadecimal", GEN_DEBUG_PRINT_CODE},
   {"time", "print the CPU time of each phase", GEN_DEBUG_PRINT_TIME},
   {"spill", "allocate from so few registers that most values spill",
    GEN_DEBUG_SPILL},
   {"noschedule", "keep instructions in the order they were selected",
    GEN_DEBUG_NO_SCHEDULE},
   {"nocompact", "encode every instruction in 16 bytes", GEN_DEBUG_NO_COMPACT},
   {"bindless", "keep all descriptors out of the binding table",
    GEN_DEBUG_BINDLESS},
   {"errors", "print why a call to the Vulkan driver fails",
    GEN_DEBUG_PRINT_ERRORS},
   {NULL, NULL, 0},
};

uint32_t
gen_parse_debug_flags(const char *list, const char **unknown)
{
   uint32_t flags = 0;

   while (list && *(list += strspn(list, GEN_DEBUG_SEPARATORS))) {
      size_t length = strcspn(list, GEN_DEBUG_SEPARATORS);
      const struct gen_debug_option *o = gen_debug_options;
      while (o->name &&
             (strlen(o->name) != length || memcmp(list, o->name, length) != 0))
         o++;
      if (!o->name && unknown) {
         *unknown = list;
         unknown = NULL;
      }
      flags |= o->flag;
      list += length;
   }
   return flags;
}

struct compile {
   const struct gen_compile_request *request;
   struct gen_kernel *kernels;
   uint32_t *stage; /* The one being worked on. */

   /* The results', the shaders', and one that each pass starts afresh. */
   arena *results, work, scratch;
   struct nir_pass_runner runners[GEN_MAX_STAGES];
   struct gen_timer *timer; /* Or NULL. */
};

/* On both generations the driver may report
 *
 *  - in VkPhysicalDeviceFloatControlsProperties, all fifteen booleans, with
 *    denormBehaviorIndependence ALL and roundingModeIndependence NONE;
 *  - atomics on 64-bit integers and floats in buffers, but not in workgroup
 *    memory or images; on 16- and 32-bit floats in buffers and workgroup
 * memory, and on 32-bit floats in images.
 *
 * With has_dp4a, the dot products of packed bytes that do not saturate are
 * accelerated.
 */
void
gen_supported_capabilities(UNUSED const struct gen_device *device,
                           struct spirv_supported_capabilities *supported)
{
   spirv_all_capabilities(supported);
   /* The data port has no message for one sample of an image. */
   bitset_clear(supported->bits, SpvCapabilityStorageImageMultisample);
}

static void
translate(struct compile *c, uint32_t index)
{
   const struct gen_stage_request *stage = &c->request->stages[index];
   uint32_t debug = c->request->debug;
   struct nir_pass_runner *r = &c->runners[index];
   struct spirv_to_nir_options options = stage->options;

   options.multiview = c->request->multiview;
   options.dispatch_base = c->request->dispatch_base;
   options.check = c->request->check;
   options.check_bounds = c->request->check_bounds;
   options.locate_words |= c->request->source_map;
   arena_reset(&c->scratch);
   *r = (struct nir_pass_runner){
      .shader = spirv_to_nir(stage->module, &options, &c->work, &c->scratch),
      .arena = &c->work,
      .scratch = &c->scratch,
      .validate = debug & GEN_DEBUG_VALIDATE,
      .print = debug & GEN_DEBUG_PRINT_NIR ? c->request->log : NULL,
   };
   r->newest = r->shader;
   if (r->shader->info.stage == SHADER_FRAGMENT)
      r->shader->info.sample_shading |= c->request->sample_shading;
   nir_inspect(r, "spirv_to_nir");
   gen_check_declarations(c->request->device, r->shader, &c->scratch);
   gen_lap(c->timer, GEN_PHASE_TRANSLATE);
   nir_optimize(r);
   gen_check_scratch((uint64_t)r->shader->scratch_bytes * GEN_NARROWEST_SIMD,
                     c->work.exit);
   gen_lap(c->timer, GEN_PHASE_OPTIMIZE);
}

/* Probes are numbered through the whole pipeline. */
static void
insert_probes(struct compile *c, uint32_t index)
{
   const struct nir_probes *before =
      index ? c->kernels[index - 1].probes : NULL;
   struct nir_probes *probes = arena_zalloc(c->results, struct nir_probes, 1);
   const struct nir_probe_options options = {
      .first = before ? before->first + before->list.count : 0,
      .bounds = c->request->check_bounds,
      .races = c->request->check_races,
   };

   NIR_PASS(&c->runners[index], nir_insert_probes, &options, probes,
            c->results);
   c->kernels[index].probes = probes;
   c->kernels[index].fragment.has_side_effects |= probes->prints;
}

uint32_t
gen_subgroup_size(const struct gen_stage_request *stage,
                  const struct shader_info *info)
{
   if (stage->required_subgroup_size)
      return stage->required_subgroup_size;
   return stage->varying_subgroup_size || info->spirv_version >= SPIRV_1_6
             ? 0
             : stage->reported_subgroup_size ?: GEN_DEFAULT_SUBGROUP_SIZE;
}

static void
lower(struct compile *c, uint32_t index,
      const struct gen_pipeline_layout *layout)
{
   struct nir_pass_runner *r = &c->runners[index];
   struct gen_kernel *kernel = &c->kernels[index];
   struct gen_lowering state = {c->request, kernel, .arena = c->results};
   struct nir_system_value_options system_values = {
      gen_subgroup_size(&c->request->stages[index], &kernel->info)};
   struct nir_known_bits known_bits = {.arena = &c->scratch};
   const struct nir_lowering lowerings[] = {
      {nir_simplify_bits, &known_bits},
      {gen_lower_alu, &state},
      {gen_lower_buffers, &state},
      {gen_lower_textures, &state},
      {gen_lower_images, &state},
      {gen_lower_sample_inputs, &state},
      {nir_lower_system_values, &system_values},
   };

   nir_opt_bits(r);
   nir_lower_sizes(r, c->request->device->has_64bit_types,
                   c->request->robust_buffers);
   if (nir_may_merge_accesses(r->shader)) {
      if (c->request->robust_buffers)
         NIR_PASS(r, nir_opt_robust_load_store);
      else
         NIR_PASS(r, nir_opt_load_store);
   }

   gen_bindings_init(&state, r->shader, layout, &c->work);
   gen_choose_push_ranges(&state, r->shader, &c->scratch);
   NIR_PASS(r, nir_lower, lowerings, ARRAY_SIZE(lowerings));
   nir_move_values(r);
   NIR_PASS(r, nir_opt_late);

   kernel->surfaces = state.surfaces.data;
   kernel->num_surfaces = state.surfaces.count;
   kernel->samplers = state.samplers.data;
   kernel->num_samplers = state.samplers.count;
}

static const char *
keep_text(struct compile *c, const char *text)
{
   return text ? arena_copy(c->results, text, strlen(text) + 1) : NULL;
}

/* The shader's memory goes when the compile ends. */
static void
keep_results(struct compile *c, const nir_shader *nir,
             struct gen_kernel *kernel)
{
   kernel->info.entry = keep_text(c, nir->info.entry);
   kernel->info.feedback.captures = arena_copy(
      c->results, nir->info.feedback.captures,
      nir->info.feedback.num_captures * sizeof(struct shader_capture));
   kernel->constant_data_size = nir->constant_data.count * sizeof(uint32_t);
   kernel->constant_data = arena_copy(c->results, nir->constant_data.data,
                                      kernel->constant_data_size);
}

static void
print_code(struct compile *c, const struct gen_kernel *kernel)
{
   char *text = arena_zalloc(&c->scratch, char, 2 * kernel->code_size + 1);
   for (size_t i = 0; i < kernel->code_size; i++)
      snprintf(text + 2 * i, 3, "%02x", kernel->code[i]);
   fprintf(c->request->log, "; code %s %u %s\n",
           shader_stage_name(kernel->info.stage), kernel->simd, text);
}

static void
compile_stages(struct compile *c)
{
   const struct gen_compile_request *request = c->request;
   const nir_shader *shaders[GEN_MAX_STAGES] = {0};
   uint32_t count = request->num_stages;

   if (count < 1 || count > GEN_MAX_STAGES)
      error_raise(c->work.exit, ERROR_INVALID, ERROR_NO_PLACE,
                  "a pipeline has 1 to %u shaders", GEN_MAX_STAGES);
   for (uint32_t i = 0; i < count; i++)
      translate(c, *c->stage = i);
   gen_link_stages(request, c->runners, c->kernels, c->stage);
   gen_lap(c->timer, GEN_PHASE_LINK);

   for (uint32_t i = 0; i < count; i++)
      shaders[i] = c->runners[i].shader;
   struct gen_pipeline_layout layout =
      request->layout ? *request->layout
                      : gen_default_layout(shaders, count, &c->work);

   for (uint32_t i = 0; i < count; i++) {
      struct gen_kernel *kernel = &c->kernels[i];
      *c->stage = i;
      kernel->info = c->runners[i].shader->info;
      kernel->fragment.per_sample =
         kernel->info.sample_shading && request->samples > 1;
      kernel->fragment.alpha_to_coverage = request->alpha_to_coverage;

      if (request->check)
         insert_probes(c, i);
      lower(c, i, &layout);
      gen_lap(c->timer, GEN_PHASE_LOWER);
      gen_generate(request, &request->stages[i], c->runners[i].shader, &c->work,
                   &c->scratch, c->results, c->timer, kernel);
      keep_results(c, c->runners[i].shader, kernel);
      if (request->debug & GEN_DEBUG_PRINT_CODE)
         print_code(c, kernel);
      gen_lap(c->timer, GEN_PHASE_ENCODE);
   }
}

static bool
try_to_compile(struct compile *c, struct error_exit *exit)
{
   if (setjmp(exit->jump))
      return false;
   compile_stages(c);
   return true;
}

static void
take_memory(struct compile *c, struct error_exit *exit)
{
   if (c->request->workspace) {
      c->work = c->request->workspace->work;
      c->scratch = c->request->workspace->scratch;
      c->work.exit = c->scratch.exit = exit;
   } else {
      arena_init(&c->work, exit);
      arena_init(&c->scratch, exit);
   }
}

static void
give_memory_back(struct compile *c)
{
   struct gen_workspace *workspace = c->request->workspace;

   arena_trim(&c->work, workspace ? KEPT_ARENA_BYTES : 0);
   arena_trim(&c->scratch, workspace ? KEPT_ARENA_BYTES : 0);
   if (workspace)
      *workspace = (struct gen_workspace){c->work, c->scratch};
}

bool
gen_compile(const struct gen_compile_request *request, arena *a,
            struct gen_kernel *kernels, struct error *error,
            uint32_t *failed_stage)
{
   struct error_exit exit = {.error = error}, *callers_exit = a->exit;
   struct compile c = {request, kernels, failed_stage, .results = a};
   struct gen_timer timer;

   if (request->debug & GEN_DEBUG_PRINT_TIME)
      gen_timer_start(c.timer = &timer);
   *failed_stage = 0;
   a->exit = &exit;
   take_memory(&c, &exit);

   bool succeeded = try_to_compile(&c, &exit);
   if (!succeeded && error->place == ERROR_NO_PLACE &&
       error->kind < ERROR_MEMORY && request->num_stages) {
      const struct gen_stage_request *stage = &request->stages[*failed_stage];
      error->place =
         spirv_entry_point_offset(stage->module, stage->options.entry_point);
   }

   give_memory_back(&c);
   if (c.timer && succeeded)
      gen_timer_print(c.timer, request->log);
   a->exit = callers_exit;
   return succeeded;
}
