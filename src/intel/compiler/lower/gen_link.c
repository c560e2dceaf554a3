/* Links a pipeline from its last stage to its first, so that what one no longer
 * reads is dropped from the one before. The reader of an entry decides what it
 * holds, unless that is the rasteriser.
 */
#include "intel/compiler/lower/gen_link.h"

#define MAX_ENTRY_BYTES 32768u
#define LEVEL_SLOTS 2
#define SLOT_BIT(slot) ((uint64_t)1 << (slot))

struct stage {
   struct nir_pass_runner *runner;
   struct gen_kernel *kernel;
   uint32_t index; /* In the request. */
   struct nir_entry_usage reads;
   struct gen_entry_layouts layouts;
};

struct linker {
   const struct gen_compile_request *request;
   struct stage stages[GEN_MAX_STAGES]; /* In the order of the pipeline. */
   uint32_t count;
   uint32_t *failed_stage;
};

static struct shader_info *
info_of(const struct stage *stage)
{
   return &stage->runner->shader->info;
}

static void
require(const struct linker *l, const struct stage *stage, bool condition,
        const char *problem)
{
   if (!condition) {
      *l->failed_stage = stage->index;
      error_raise(stage->runner->arena->exit, ERROR_INVALID, ERROR_NO_PLACE,
                  "%s", problem);
   }
}

static void
sort_stages(struct linker *l, struct nir_pass_runner *runners,
            struct gen_kernel *kernels)
{
   static const enum shader_stage order[] = {
      SHADER_VERTEX,   SHADER_TESS_CONTROL, SHADER_TESS_EVALUATION,
      SHADER_GEOMETRY, SHADER_FRAGMENT,     SHADER_COMPUTE,
   };

   for (size_t place = 0; place < ARRAY_SIZE(order); place++) {
      for (uint32_t i = 0; i < l->request->num_stages; i++) {
         if (runners[i].shader->info.stage != order[place])
            continue;
         kernels[i] = (struct gen_kernel){0};
         l->stages[l->count++] = (struct stage){
            &runners[i], &kernels[i], i, .layouts.device = l->request->device};
      }
   }

   for (uint32_t i = 1; i < l->count; i++) {
      const struct stage *stage = &l->stages[i];
      enum shader_stage from = info_of(stage - 1)->stage,
                        to = info_of(stage)->stage;
      require(l, stage, from != to && to != SHADER_COMPUTE,
              "only different stages of a graphics pipeline can be linked");
      require(l, stage,
              (from == SHADER_TESS_CONTROL) == (to == SHADER_TESS_EVALUATION),
              "tessellation needs both a control and an evaluation shader");
   }
}

/* Either tessellation shader may declare each mode. */
static void
share_tessellation_modes(const struct linker *l, struct stage *evaluation)
{
   struct shader_info *from = info_of(evaluation - 1),
                      *to = info_of(evaluation);

#define SHARE(mode) (from->mode = to->mode = from->mode ? from->mode : to->mode)
   SHARE(output_vertices);
   SHARE(primitive);
   SHARE(spacing);
   SHARE(winding);
   SHARE(point_mode);
#undef SHARE
   require(l, evaluation, to->output_vertices && to->primitive,
           "tessellation needs a number of output vertices and a domain");
}

/* A shader on its own may lack what the other would have declared. */
static void
complete_tessellation(const struct linker *l, struct stage *stage)
{
   struct shader_info *info = info_of(stage);
   uint32_t points = l->request->patch_control_points;

   require(l, stage, points <= SHADER_MAX_PATCH_VERTICES,
           "a patch has too many control points");
   if (!info->output_vertices)
      info->output_vertices = SHADER_MAX_PATCH_VERTICES;
   if (!info->primitive)
      info->primitive = PRIMITIVE_QUADS;
   info->input_vertices = info->stage == SHADER_TESS_CONTROL && points
                             ? points
                             : info->output_vertices;
   *l->failed_stage = stage->index;
   nir_settle_patch_vertices(stage->runner);
}

static uint64_t
slots_in(const uint8_t *components)
{
   uint64_t slots = 0;
   for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
      slots |= components[slot] ? SLOT_BIT(slot) : 0;
   return slots;
}

/* The clipper looks for its distances right after the position. */
static void
lay_out_vertex(struct gen_vertex_info *info, uint64_t slots)
{
   const uint64_t distances = (uint64_t)3 << SLOT_CLIP_CULL_0;
   const uint64_t others = bit_mask(SHADER_MAX_LOCATIONS) |
                           SLOT_BIT(SLOT_PRIMITIVE_ID) |
                           (uint64_t)3 << SLOT_CULL_0;

   memset(info->urb_slot, -1, sizeof(info->urb_slot));
   info->urb_slot[SLOT_POINT_SIZE] = info->urb_slot[SLOT_LAYER] =
      info->urb_slot[SLOT_VIEWPORT] = GEN_HEADER_SLOT;
   info->urb_slot[SLOT_POSITION] = GEN_POSITION_SLOT;
   info->num_urb_slots = GEN_FIRST_FREE_SLOT;

   foreach_bit(slot, slots & distances ? distances : 0)
      info->urb_slot[slot] = (int8_t)info->num_urb_slots++;
   foreach_bit(slot, slots & others)
      info->urb_slot[slot] = (int8_t)info->num_urb_slots++;
}

static void
lay_out_patch(struct gen_patch_layout *layout,
              const struct nir_entry_usage *usage)
{
   const uint64_t levels =
      SLOT_BIT(SLOT_TESS_OUTER) | SLOT_BIT(SLOT_TESS_INNER);

   memset(layout->urb_slot, -1, sizeof(layout->urb_slot));
   layout->first_vertex_slot = LEVEL_SLOTS;
   foreach_bit(slot, slots_in(usage->components[1]) & ~levels)
      layout->urb_slot[1][slot] = (int8_t)layout->first_vertex_slot++;
   foreach_bit(slot, slots_in(usage->components[0]))
      layout->urb_slot[0][slot] = (int8_t)layout->vertex_slots++;
}

static void
lay_out_for_rasteriser(struct stage *stage)
{
   struct nir_entry_usage written = {0};
   const uint64_t culls = (uint64_t)3 << SLOT_CULL_0;

   nir_add_entry_usage(&written, stage->runner->shader, nir_op_store_output);
   uint64_t slots = slots_in(written.components[0]);
   stage->kernel->vertex.writes_point_size = slots & SLOT_BIT(SLOT_POINT_SIZE);
   lay_out_vertex(&stage->kernel->vertex,
                  (slots & ~culls) |
                     (slots & culls ? SLOT_BIT(SLOT_CLIP_CULL_0) : 0));
}

/* The tessellator reads the levels that its domain has. */
static void
add_needed_levels(struct nir_entry_usage *needed, enum shader_primitive domain)
{
   static_assert(PRIMITIVE_LINES == 2 && PRIMITIVE_QUADS == 4,
                 "count the outer levels");
   needed->components[1][SLOT_TESS_OUTER] |= bit_mask(domain);
   needed->components[1][SLOT_TESS_INNER] |= bit_mask(domain - PRIMITIVE_LINES);
}

/* Dropping its stores may free the shader of loads, but the layout stays. */
static void
link_control(struct stage *stage, struct stage *next)
{
   struct nir_pass_runner *r = stage->runner;
   struct nir_entry_usage needed = {0};

   if (next)
      needed = next->reads;
   else
      nir_add_entry_usage(&needed, r->shader, nir_op_store_entry_output);
   nir_add_entry_usage(&needed, r->shader, nir_op_load_entry_output);
   add_needed_levels(&needed, info_of(stage)->primitive);
   NIR_PASS(r, nir_link_entries, &needed);
   NIR_PASS(r, nir_opt_dce);

   nir_add_entry_usage(&needed, r->shader, nir_op_store_entry_output);
   lay_out_patch(&stage->layouts.patch, &needed);
   if (next)
      next->layouts.patch = stage->layouts.patch;
}

/* `next` is NULL for the last stage. */
static void
link_outputs(const struct linker *l, struct stage *stage, struct stage *next)
{
   struct nir_pass_runner *r = stage->runner;

   if (info_of(stage)->stage == SHADER_TESS_CONTROL) {
      link_control(stage, next);
   } else if (!next) {
      lay_out_for_rasteriser(stage);
   } else if (info_of(next)->stage == SHADER_FRAGMENT) {
      *l->failed_stage = next->index;
      if (nir_link_varyings(r, next->runner))
         nir_optimize(next->runner);
      NIR_PASS(r, nir_opt_dce);
      lay_out_for_rasteriser(stage);
      next->kernel->vertex = stage->kernel->vertex;
   } else {
      NIR_PASS(r, nir_link_entries, &next->reads);
      NIR_PASS(r, nir_opt_dce);
      stage->kernel->vertex = next->layouts.input;
   }
}

static void
lay_out_inputs(const struct linker *l, struct stage *stage)
{
   nir_add_entry_usage(&stage->reads, stage->runner->shader,
                       nir_op_load_entry_input);
   if (info_of(stage)->stage != SHADER_TESS_EVALUATION)
      lay_out_vertex(&stage->layouts.input,
                     slots_in(stage->reads.components[0]));
   else if (stage == l->stages)
      lay_out_patch(&stage->layouts.patch, &stage->reads);
}

static void
lower_stage(const struct linker *l, struct stage *stage)
{
   struct nir_pass_runner *r = stage->runner;
   struct gen_entry_info *entry = &stage->kernel->entry;
   const struct gen_patch_layout *patch = &stage->layouts.patch;
   enum shader_stage kind = info_of(stage)->stage;
   uint32_t vertices = info_of(stage)->output_vertices;

   entry->output_bytes = stage->kernel->vertex.num_urb_slots * GEN_SLOT_BYTES;
   if (shader_reads_primitives(kind))
      NIR_PASS(r, gen_lower_entries, &stage->layouts);

   if (kind == SHADER_TESS_CONTROL) {
      entry->patch_threads = gen_has_patch_per_lane(l->request->device)
                                ? vertices
                                : DIV_ROUND_UP(vertices, 8);
      entry->output_bytes =
         (patch->first_vertex_slot + vertices * patch->vertex_slots) *
         GEN_SLOT_BYTES;
   } else if (kind == SHADER_GEOMETRY) {
      NIR_PASS(r, gen_lower_emits, stage->kernel);
      nir_optimize(r);
   }

   if (entry->output_bytes > MAX_ENTRY_BYTES) {
      error_raise(r->arena->exit, ERROR_LIMIT, ERROR_NO_PLACE,
                  "its outputs take %u bytes, past the limit of %u",
                  entry->output_bytes, MAX_ENTRY_BYTES);
   }
}

void
gen_link_stages(const struct gen_compile_request *request,
                struct nir_pass_runner *runners, struct gen_kernel *kernels,
                uint32_t *failed_stage)
{
   struct linker l = {request, .failed_stage = failed_stage};

   sort_stages(&l, runners, kernels);
   for (uint32_t i = 1; i < l.count; i++) {
      if (info_of(&l.stages[i])->stage == SHADER_TESS_EVALUATION)
         share_tessellation_modes(&l, &l.stages[i]);
   }

   for (uint32_t i = l.count; i-- > 0;) {
      struct stage *stage = &l.stages[i];
      enum shader_stage kind = info_of(stage)->stage;

      *failed_stage = stage->index;
      if (kind == SHADER_TESS_CONTROL || kind == SHADER_TESS_EVALUATION)
         complete_tessellation(&l, stage);
      if (kind != SHADER_FRAGMENT && kind != SHADER_COMPUTE)
         link_outputs(&l, stage, i + 1 < l.count ? stage + 1 : NULL);
      if (shader_reads_primitives(kind))
         lay_out_inputs(&l, stage);
   }

   for (uint32_t i = 0; i < l.count; i++) {
      *failed_stage = l.stages[i].index;
      lower_stage(&l, &l.stages[i]);
   }
}
