/* Starts subgroups, gives them their system values, and takes a workgroup's
 * subgroups in turn from one barrier to the next.
 */
#include "compiler/nir/interp/audit.h"

static uint32_t
workgroup_invocations(const nir_shader *shader)
{
   const uint32_t *size = shader->info.workgroup_size;
   return size[0] * size[1] * size[2];
}

static uint32_t
local_id(const nir_shader *shader, uint32_t index, unsigned axis)
{
   const uint32_t *size = shader->info.workgroup_size;
   for (unsigned i = 0; i < axis; i++)
      index /= size[i];
   return index % size[axis];
}

/* One word of the set of lanes from `first` up to `end`. */
static uint32_t
span(unsigned first, unsigned end, unsigned word)
{
   return word ? 0 : bit_mask(end) & ~bit_mask(first);
}

static bool
subgroup_value(const struct subgroup *s, nir_op op, unsigned lane, unsigned c,
               uint64_t *value)
{
   const struct nir_interp_options *options = s->interp->options;
   unsigned size =
      options->subgroup_size ? options->subgroup_size : options->width;

   switch (op) {
   case nir_op_load_subgroup_invocation: *value = lane; break;
   case nir_op_load_simd_width: *value = options->width; break;
   case nir_op_load_subgroup_size: *value = size; break;
   case nir_op_load_subgroup_eq_mask: *value = span(lane, lane + 1, c); break;
   case nir_op_load_subgroup_ge_mask: *value = span(lane, size, c); break;
   case nir_op_load_subgroup_gt_mask: *value = span(lane + 1, size, c); break;
   case nir_op_load_subgroup_le_mask: *value = span(0, lane + 1, c); break;
   case nir_op_load_subgroup_lt_mask: *value = span(0, lane, c); break;
   default: return false;
   }
   return true;
}

static uint32_t
local_index(const nir_shader *shader, uint32_t place)
{
   uint32_t width = shader->info.workgroup_size[0], quad = place / 4;

   if (shader->info.derivative_group != DERIVATIVES_QUADS)
      return place;
   return (quad / (width / 2) * 2 + place / 2 % 2) * width +
          quad % (width / 2) * 2 + place % 2;
}

static bool
compute_value(const struct subgroup *s, nir_op op, unsigned lane, unsigned c,
              uint64_t *value)
{
   const struct interp *interp = s->interp;
   const nir_shader *shader = interp->shader;
   uint32_t index = local_index(shader, s->id * interp->options->width + lane);

   switch (op) {
   case nir_op_load_workgroup_id: *value = interp->group[c]; break;
   case nir_op_load_base_workgroup: *value = 0; break;
   case nir_op_load_num_workgroups: *value = interp->groups[c]; break;
   case nir_op_load_subgroup_id: *value = s->id; break;
   case nir_op_load_local_invocation_index: *value = index; break;
   case nir_op_load_local_invocation_id:
      *value = local_id(shader, index, c);
      break;
   case nir_op_load_global_invocation_id:
      *value = interp->group[c] * shader->info.workgroup_size[c] +
               local_id(shader, index, c);
      break;
   case nir_op_load_num_subgroups:
      *value =
         DIV_ROUND_UP(workgroup_invocations(shader), interp->options->width);
      break;
   default: return false;
   }
   return true;
}

/* There is one sample in a pixel, and no perspective. */
static bool
fragment_value(const struct nir_interp_pixel *pixel, nir_op op, unsigned c,
               uint64_t *value)
{
   const float coord[] = {(float)pixel->x, (float)pixel->y, pixel->depth, 1};

   switch (op) {
   case nir_op_load_pixel_coord: *value = float_to_bits(coord[c]); break;
   case nir_op_load_frag_depth: *value = float_to_bits(coord[2]); break;
   case nir_op_load_frag_w: *value = float_to_bits(coord[3]); break;
   case nir_op_load_front_face: *value = pixel->front_facing; break;
   case nir_op_load_frag_coord:
      *value = float_to_bits(c < 2 ? coord[c] + 0.5f : coord[c]);
      break;
   default: return false;
   }
   return true;
}

bool
interp_load_system_value(struct subgroup *s, const nir_instr *instr)
{
   for (unsigned c = 0; c < instr->num_components; c++) {
      foreach_bit(lane, s->active) {
         uint64_t *value = &interp_result(s, c)[lane];
         if (!subgroup_value(s, instr->op, lane, c, value) &&
             !(s->pixels ? fragment_value(&s->pixels[lane], instr->op, c, value)
                         : compute_value(s, instr->op, lane, c, value)))
            return false;
      }
   }
   return instr->num_components > 0;
}

static void
match_markers(struct interp *interp)
{
   const nir_shader *shader = interp->shader;
   nir_ref open[NIR_MAX_DEPTH] = {0};
   uint32_t breaks[NIR_MAX_DEPTH + 1] = {0};
   unsigned depth = 0, loops = 0;

   nir_foreach_ref(shader, ref) {
      nir_op op = nir_op_at(shader, ref);
      if (op == nir_op_else || op == nir_op_endif || op == nir_op_endloop)
         interp->arm_end[open[--depth]] = ref;
      if (op == nir_op_if || op == nir_op_else || op == nir_op_loop)
         open[depth++] = ref;

      if (op == nir_op_loop)
         breaks[++loops] = 0;
      else if (op == nir_op_endloop)
         loops--;
      else if (op == nir_op_break_if)
         interp->break_number[ref] = breaks[loops]++;
   }
}

static struct interp
prepare(const struct nir_interp_options *options, arena *a)
{
   const nir_shader *shader = options->shader;
   uint32_t count = shader->instrs.count;
   struct interp interp = {
      .options = options,
      .shader = shader,
      .arena = a,
      .first_row = arena_zalloc(a, uint32_t, count),
      .num_rows = 1, /* For absent sources. */
      .arm_end = arena_zalloc(a, nir_ref, count),
      .break_number = arena_zalloc(a, uint32_t, count),
      .first_cell = arena_alloc(a, uint32_t, shader->variables.count),
      .phi_values = arena_alloc(a, uint64_t, count),
   };

   nir_foreach_ref(shader, ref) {
      if (!nir_instr_at(shader, ref)->num_components)
         continue;
      interp.first_row[ref] = interp.num_rows;
      interp.num_rows += nir_instr_at(shader, ref)->num_components;
   }
   for (uint32_t i = 0; i < shader->variables.count; i++) {
      interp.first_cell[i] = interp.num_cells;
      interp.num_cells += shader->variables.data[i].num_cells;
   }
   match_markers(&interp);
   return interp;
}

static uint32_t *
undefined_words(const struct interp *interp, arena *a, size_t count)
{
   uint32_t *words = arena_alloc(a, uint32_t, count);
   for (size_t i = 0; i < count; i++)
      words[i] = interp->options->undefined;
   return words;
}

static void
launch(struct subgroup *s, struct interp *interp, unsigned lanes, arena *a)
{
   const nir_shader *shader = interp->shader;
   size_t width = interp->options->width;
   *s = (struct subgroup){
      .interp = interp,
      .next = 1,
      .active = bit_mask(lanes),
      .running = bit_mask(lanes),
      .alive = bit_mask(lanes),
      .values = arena_zalloc(a, uint64_t, width * interp->num_rows),
      .cells = undefined_words(interp, a, width * interp->num_cells),
      .scratch = undefined_words(interp, a, width * shader->scratch_bytes / 4),
   };

   /* These stay visible after the arm that defines them, run or not. */
   nir_foreach_ref(shader, ref) {
      const nir_instr *instr = nir_instr_at(shader, ref);
      if (instr->op != nir_op_const && instr->op != nir_op_undef)
         continue;
      for (unsigned lane = 0; lane < lanes; lane++)
         interp_row(s, ref, 0)[lane] =
            instr->op == nir_op_const ? instr->value
                                      : interp_undefined(s, instr->bit_size);
   }
   if (interp->options->audit)
      audit_launch(s, a);
}

static void
run_workgroup(struct interp *interp, arena *a)
{
   const nir_shader *shader = interp->shader;
   unsigned width = interp->options->width;
   uint32_t invocations = workgroup_invocations(shader);
   uint32_t count = DIV_ROUND_UP(invocations, width);

   interp->shared =
      undefined_words(interp, a, DIV_ROUND_UP(shader->info.shared_bytes, 4));
   if (interp->options->audit)
      audit_begin_group(interp, a);
   struct subgroup *subgroups = arena_alloc(a, struct subgroup, count);
   for (uint32_t i = 0; i < count; i++) {
      uint32_t id = interp->options->backwards ? count - 1 - i : i;
      launch(&subgroups[i], interp, MIN2(invocations - id * width, width), a);
      subgroups[i].id = id;
   }

   while (subgroups[0].next < shader->instrs.count) {
      for (uint32_t i = 0; i < count; i++) {
         interp_run(&subgroups[i]);
         if (subgroups[i].next != subgroups[0].next)
            interp_fail(&subgroups[i], ERROR_INVALID,
                        "only some subgroups reach a barrier");
      }
   }
}

static void
dispatch(struct interp *interp, const uint32_t groups[3], arena *a)
{
   memcpy(interp->groups, groups, sizeof(interp->groups));
   uint64_t count = (uint64_t)groups[0] * groups[1] * groups[2];

   for (uint64_t i = 0; i < count; i++) {
      uint64_t rest = interp->options->backwards ? count - 1 - i : i;
      for (unsigned axis = 0; axis < 3; rest /= groups[axis++])
         interp->group[axis] = rest % groups[axis];
      arena_reset(a);
      run_workgroup(interp, a);
   }
}

static void
shade(struct interp *interp, struct nir_interp_pixel *pixels, unsigned count,
      arena *a)
{
   struct subgroup *s = arena_alloc(a, struct subgroup, 1);
   if (interp->options->audit)
      audit_begin_group(interp, a);
   launch(s, interp, count, a);
   s->pixels = pixels;
   for (unsigned lane = 0; lane < count; lane++)
      s->helpers |= (lane_mask)!pixels[lane].live << lane;

   while (s->next < interp->shader->instrs.count)
      interp_run(s);

   for (unsigned lane = 0; lane < count; lane++)
      pixels[lane].live = (s->alive & ~s->helpers) >> lane & 1;
}

/* A dispatch if there are groups, and else one subgroup of pixels. */
struct work {
   const uint32_t *groups;
   struct nir_interp_pixel *pixels;
   unsigned count;
};

static bool
attempt(const struct nir_interp_options *options, const struct work *work,
        arena *tables, arena *lanes)
{
   if (setjmp(tables->exit->jump))
      return false;

   struct interp interp = prepare(options, tables);
   if (work->groups)
      dispatch(&interp, work->groups, lanes);
   else
      shade(&interp, work->pixels, work->count, lanes);
   return true;
}

static bool
run(const struct nir_interp_options *options, const struct work *work,
    struct error *error)
{
   struct error_exit exit = {.error = error};
   arena tables, lanes;
   arena_init(&tables, &exit);
   arena_init(&lanes, &exit);
   bool ran = attempt(options, work, &tables, &lanes);
   arena_finish(&lanes);
   arena_finish(&tables);
   return ran;
}

bool
nir_interp_dispatch(const struct nir_interp_options *options,
                    const uint32_t groups[3], struct error *error)
{
   assert(options->shader->info.stage == SHADER_COMPUTE);
   return run(options, &(struct work){.groups = groups}, error);
}

bool
nir_interp_shade(const struct nir_interp_options *options,
                 struct nir_interp_pixel *pixels, unsigned count,
                 struct error *error)
{
   assert(count % 4 == 0 && count <= options->width);
   return run(options, &(struct work){.pixels = pixels, .count = count}, error);
}
