/* Runs a scene in the NIR interpreter, with the quads that the simulator gets.
 */
#include "compiler/nir/interp/nir_interp.h"
#include "compiler/nir/nir_passes.h"
#include "compiler/nir/opt/nir_known_bits.h"
#include "intel/compiler/gen_compile.h"
#include "intel/tests/harness/raster.h"
#include "intel/tests/harness/run.h"

struct job {
   const struct scene *scene;
   const struct interpretation *how;
   arena *arena;
   arena scratch, ir;
   struct contents contents;
   struct nir_interp_options options;
};

/* Every pass that does not need a back end. */
static nir_shader *
optimize(struct job *job, nir_shader *shader)
{
   struct nir_pass_runner r = {
      .shader = shader,
      .arena = &job->ir,
      .scratch = &job->scratch,
      .validate = true,
      .print = job->how->print ? stdout : NULL,
   };
   struct nir_system_value_options sizes = {job->options.subgroup_size};
   struct nir_known_bits known_bits = {.arena = &job->ir};
   const struct nir_lowering lowerings[] = {
      {nir_simplify_bits, &known_bits},
      {nir_lower_system_values, &sizes},
      {nir_lower_alu, NULL},
   };

   nir_optimize(&r);
   nir_opt_bits(&r);
   nir_lower_sizes(&r, false, true);
   NIR_PASS(&r, nir_lower, lowerings, ARRAY_SIZE(lowerings));
   NIR_PASS(&r, nir_opt_dce);
   NIR_PASS(&r, nir_opt_load_store);
   nir_move_values(&r);
   NIR_PASS(&r, nir_opt_late);
   return r.shader;
}

static void
translate(struct job *job, const struct module *module)
{
   const struct interpretation *how = job->how;
   struct spirv_supported_capabilities supported = {0};
   spirv_all_capabilities(&supported);
   nir_shader *shader = spirv_to_nir(
      spirv_parse(module->words, module->size, &supported, job->arena),
      &(struct spirv_to_nir_options){0}, &job->ir, &job->scratch);

   const uint32_t spirv_1_6 = 0x10600;
   if (how->size_mode == SIZE_REQUIRED)
      job->options.subgroup_size = how->simd;
   else if (how->size_mode == SIZE_DEFAULT &&
            shader->info.spirv_version < spirv_1_6)
      job->options.subgroup_size = GEN_DEFAULT_SUBGROUP_SIZE;

   job->options.shader = how->optimize ? optimize(job, shader) : shader;
}

static void
bind_buffers(struct job *job)
{
   const struct scene *scene = job->scene;
   struct nir_interp_buffer *buffers =
      arena_alloc(job->arena, struct nir_interp_buffer, scene->resources.count);
   job->options.buffers = buffers;
   scene_write_addresses(scene, job->contents, NULL);

   vec_foreach(&scene->resources, r) {
      unsigned number = resource_number(scene, r);
      if (r->kind == RESOURCE_PUSH) {
         job->options.push_constants = job->contents.words[number];
         job->options.push_bytes = r->count * 4;
      } else if (r->kind == RESOURCE_STORAGE || r->kind == RESOURCE_UNIFORM) {
         buffers[job->options.num_buffers++] = (struct nir_interp_buffer){
            .set = r->set,
            .binding = r->binding,
            .element = r->element,
            .address = resource_address(number),
            .data = job->contents.words[number],
            .size = r->count * 4,
         };
      }
   }
}

static bool
is_written(const struct scene *scene, const struct resource *target,
           const struct nir_interp_pixel *pixel)
{
   unsigned written = pixel->written[target->binding];
   if (scene->blends)
      written &= pixel->written[SLOT_SECOND_COLOR];
   return !(bit_mask(format_words(target->shape.format)) & ~written);
}

static void
merge_pixel(struct job *job, const struct triangle *triangle,
            const struct sim_quad *quad, unsigned p,
            const struct nir_interp_pixel *pixel)
{
   float depth = bits_to_float(pixel->outputs[SLOT_DEPTH][0]);
   unsigned samples = raster_test_depth(
      job->scene, job->contents, triangle, quad, p, pixel->live,
      pixel->written[SLOT_DEPTH] ? &depth : NULL);

   vec_foreach(&job->scene->resources, r) {
      if (r->kind != RESOURCE_COLOUR)
         continue;
      if (job->how->audit && samples && !is_written(job->scene, r, pixel))
         error_raise(job->arena->exit, ERROR_INVALID, ERROR_NO_PLACE,
                     "an output is not written");
      if (pixel->written[r->binding])
         raster_write_colour(job->scene, job->contents, r, quad, p, samples,
                             pixel->outputs[r->binding],
                             pixel->outputs[SLOT_SECOND_COLOR]);
   }
}

static bool
draw(struct job *job, struct error *error)
{
   struct triangle triangle = raster_default_triangle();
   struct quad_list list =
      raster_quads(job->scene, &triangle, false, job->arena);

   for (uint32_t i = 0; i < list.quads.count; i += job->how->simd / 4) {
      const struct sim_quad *quads = &list.quads.data[i];
      unsigned count = MIN2(4 * (list.quads.count - i), job->how->simd);
      struct nir_interp_pixel pixels[NIR_INTERP_MAX_WIDTH];
      for (unsigned p = 0; p < count; p++) {
         pixels[p] = (struct nir_interp_pixel){
            .x = quads[p / 4].x + p % 2,
            .y = quads[p / 4].y + p / 2 % 2,
            .depth = triangle.primitive.vertices[0].z,
            .front_facing = !triangle.primitive.back_facing,
            .live = quads[p / 4].coverage[p % 4],
         };
      }
      if (!nir_interp_shade(&job->options, pixels, count, error))
         return false;
      for (unsigned p = 0; p < count; p++)
         merge_pixel(job, &triangle, &quads[p / 4], p % 4, &pixels[p]);
   }
   return true;
}

static bool
run(struct job *job, struct error *error)
{
   if (setjmp(job->arena->exit->jump))
      return false;

   const struct scene *scene = job->scene;
   bool is_draw = scene_is_draw(scene);
   translate(job, &scene->modules[is_draw ? SHADER_FRAGMENT : SHADER_COMPUTE]);
   if (scene->modules[SHADER_VERTEX].size || scene->samples > 1 ||
       job->options.shader->info.early_fragment_tests)
      return error_set(error, ERROR_UNSUPPORTED, ERROR_NO_PLACE,
                       "the interpreter has no vertex stage, multisampling or "
                       "early tests");

   job->contents = scene_initial_contents(scene, job->arena);
   bind_buffers(job);
   if (job->how->audit)
      job->options.audit = nir_interp_audit_create(&job->options, job->arena);
   return is_draw ? draw(job, error)
                  : nir_interp_dispatch(&job->options, scene->groups, error);
}

bool
run_in_interpreter(const struct scene *scene, const struct interpretation *how,
                   arena *a, struct contents *contents, struct error *error)
{
   struct job job = {
      .scene = scene,
      .how = how,
      .arena = a,
      .options.width = how->simd,
      .options.undefined = how->optimize ? 0x4bad1dea : 0x3aced00d,
      .options.backwards = how->optimize,
      .options.executed = how->executed,
   };
   struct error_exit exit = {.error = error}, *outer = a->exit;
   a->exit = &exit;
   arena_init(&job.scratch, &exit);
   arena_init(&job.ir, &exit);

   bool ran = run(&job, error);

   arena_finish(&job.ir);
   arena_finish(&job.scratch);
   a->exit = outer;
   *contents = job.contents;
   return ran;
}
