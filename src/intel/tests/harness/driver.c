/* Plays the driver: compiles a scene's shaders and runs them on the simulator,
 * knowing of the kernels only what gen_compile.h promises.
 */
#include "intel/tests/harness/driver.h"

#include "intel/isa/gen_isa.h"

#define GRF_WORDS (GEN_GRF_BYTES / 4)

const char *const size_mode_names[] = {"default", "varying", "required"};

uint32_t
sabotage_flag(const char *name)
{
   if (!strcmp(name, "terminate"))
      return GEN_DEBUG_BREAK_DEMOTE_AS_TERMINATE;
   return strcmp(name, "stores") ? 0 : GEN_DEBUG_BREAK_HELPER_STORES;
}

void
print_configuration(const struct configuration *config, FILE *out)
{
   fprintf(out, "-p %s --simd %u --size %s%s%s%s%s", config->device->name,
           config->simd, size_mode_names[config->size_mode],
           config->debug & GEN_DEBUG_BINDLESS ? " --bindless" : "",
           config->debug & GEN_DEBUG_SPILL ? " --spill" : "",
           config->sim.fused ? " --fused" : "",
           config->unlinked ? " --unlinked" : "");
}

void
driver_check(const struct driver *d, bool succeeded)
{
   if (!succeeded)
      longjmp(d->arena->exit->jump, 1);
}

static struct gen_stage_request
stage_request(const struct driver *d, enum shader_stage stage)
{
   const struct configuration *config = d->config;
   const struct module *module = &d->scene->modules[stage];
   struct spirv_supported_capabilities supported = {0};
   gen_supported_capabilities(config->device, &supported);

   struct gen_stage_request request = {
      .module = spirv_parse(module->words, module->size, &supported, d->arena),
      .varying_subgroup_size = config->size_mode == SIZE_VARYING,
   };
   if (stage == SHADER_VERTEX)
      return request;
   if (config->size_mode == SIZE_REQUIRED)
      request.required_subgroup_size = config->simd;
   else
      request.simd = config->simd;
   return request;
}

/* Compiles the stages from `first` to `last` as one pipeline. */
static void
compile(struct driver *d, enum shader_stage first, enum shader_stage last)
{
   struct gen_compile_request request = {
      .device = d->config->device,
      .layout = &d->layout,
      .samples = d->scene->samples,
      .debug = d->config->debug | GEN_DEBUG_VALIDATE,
      .log = stdout,
   };
   for (enum shader_stage stage = first; stage <= last; stage++)
      request.stages[request.num_stages++] = stage_request(d, stage);

   uint32_t failed_stage;
   driver_check(d, gen_compile(&request, d->arena, &d->kernels[first],
                               driver_error(d), &failed_stage));
}

static void
load(struct driver *d, enum shader_stage stage)
{
   const struct configuration *config = d->config;
   const struct gen_kernel *kernel = &d->kernels[stage];

   if (config->print_assembly) {
      printf("// %s, SIMD%u\n", shader_stage_name(stage), kernel->simd);
      driver_check(d,
                   gen_disassemble(config->device, kernel->code,
                                   kernel->code_size, stdout, driver_error(d)));
   }
   if (stage != SHADER_VERTEX && config->simd && kernel->simd != config->simd)
      error_raise(d->arena->exit, ERROR_INTERNAL, ERROR_NO_PLACE,
                  "the kernel is SIMD%u", kernel->simd);

   d->loaded[stage] = sim_kernel_create(config->device, kernel->code,
                                        kernel->code_size, driver_error(d));
   driver_check(d, d->loaded[stage]);
}

static void
build_pipeline(struct driver *d)
{
   const struct module *modules = d->scene->modules;
   bool link = modules[SHADER_VERTEX].size && !d->config->unlinked;

   driver_make_layout(d);
   if (link)
      compile(d, SHADER_VERTEX, SHADER_FRAGMENT);
   for (enum shader_stage stage = 0; stage < SCENE_STAGES; stage++) {
      if (!modules[stage].size)
         continue;
      if (!link)
         compile(d, stage, stage);
      load(d, stage);
   }
}

static void
dispatch(struct driver *d)
{
   const struct gen_kernel *kernel = &d->kernels[SHADER_COMPUTE];
   const uint32_t *size = kernel->info.workgroup_size;
   uint32_t invocations = size[0] * size[1] * size[2];
   uint32_t threads = DIV_ROUND_UP(invocations, kernel->simd);

   uint32_t *own = arena_alloc(d->arena, uint32_t, threads * GRF_WORDS);
   for (uint32_t i = 0; i < threads * GRF_WORDS; i++)
      own[i] = i % GRF_WORDS ? SIM_POISON : i / GRF_WORDS;

   struct sim_dispatch walker = {
      .kernel = d->loaded[SHADER_COMPUTE],
      .simd = kernel->simd,
      .threads = threads,
      .right_mask = bit_mask(invocations % kernel->simd),
      .cross_thread = driver_bind(d, kernel),
      .per_thread = {own, 1},
      .shared_bytes = kernel->info.shared_bytes,
      .scratch_bytes = kernel->scratch_bytes,
   };
   memcpy(walker.group_count, d->scene->groups, sizeof(walker.group_count));
   driver_check(d, sim_dispatch(d->sim, &walker, driver_error(d)));

   if (sim_get_stats(d->sim)->barriers && !kernel->uses_barrier)
      error_raise(d->arena->exit, ERROR_INTERNAL, ERROR_NO_PLACE,
                  "the kernel waits at a barrier, but uses_barrier is not set");
}

static bool
run(struct driver *d)
{
   if (setjmp(d->arena->exit->jump))
      return false;

   d->contents = scene_initial_contents(d->scene, d->arena);
   build_pipeline(d);
   if (d->config->compile_only)
      return true;
   driver_upload(d);
   if (scene_is_draw(d->scene))
      driver_draw(d);
   else
      dispatch(d);
   return true;
}

static void
add_stats(struct sim_stats *totals, const struct sim_stats *stats)
{
   totals->instructions += stats->instructions;
   totals->barriers += stats->barriers;
   totals->scratch_writes += stats->scratch_writes;
   totals->atomics += stats->atomics;
   totals->divergent_branches += stats->divergent_branches;
}

bool
run_on_simulator(const struct scene *scene, const struct configuration *config,
                 arena *a, struct contents *contents, struct sim_stats *totals,
                 struct error *error)
{
   /* Tarn's own code keeps to the published rules, even where it need not. */
   struct sim_options options = config->sim;
   options.cautious = true;

   struct driver d = {
      .scene = scene,
      .config = config,
      .arena = a,
      .sim = sim_create(config->device, &options),
   };
   if (!d.sim)
      return error_set(error, ERROR_MEMORY, ERROR_NO_PLACE, "out of memory");

   struct error_exit exit = {.error = error}, *outer = a->exit;
   a->exit = &exit;
   bool ran = run(&d);
   a->exit = outer;

   *contents = d.contents;
   if (totals)
      add_stats(totals, sim_get_stats(d.sim));
   for (unsigned stage = 0; stage < SCENE_STAGES; stage++) {
      if (d.loaded[stage])
         sim_kernel_destroy(d.loaded[stage]);
   }
   sim_destroy(d.sim);
   return ran;
}
