/* Fits a vertex shader's outputs to the fragment shader that reads them. Each
 * slot costs room in the URB, a write, and set-up data for every primitive.
 *
 * The hardware interpolates a whole slot or none of it, so flat components get
 * slots of their own. How a component is interpolated is up to the barycentrics
 * that it is read with, and puts no limit on packing. Built-ins keep their
 * slots.
 */
#include "compiler/nir/opt/nir_opt_util.h"

#define NUM_COMPONENTS (SHADER_MAX_LOCATIONS * 4)
#define NOT_GENERIC UINT32_MAX

enum kind {
   INTERPOLATED,
   FLAT,
   KIND_COUNT,
};

struct input {
   bool is_read, is_constant;
   uint32_t value; /* The constant's bits, or the new component. */
};

/* Components are numbered slot * 4 + component. */
struct linkage {
   /* Values, or a geometry shader's last store, which equals no other. */
   nir_ref written[NUM_COMPONENTS];
   struct input inputs[KIND_COUNT][NUM_COMPONENTS];

   /* Flat ones start at a slot, so a slot that mixes kinds may take two. */
   nir_ref packed[KIND_COUNT * NUM_COMPONENTS];
   uint32_t num_packed;

   bool moves_inputs, gains_constants;
};

static uint32_t
generic_component(const nir_instr *instr, nir_op op)
{
   if (instr->op != op || nir_index_slot(instr) >= SHADER_MAX_LOCATIONS)
      return NOT_GENERIC;
   return nir_index_slot(instr) * 4 + nir_index_component(instr);
}

static struct input *
input_of(struct linkage *l, const nir_instr *instr)
{
   enum kind kind = instr->op == nir_op_load_input ? FLAT : INTERPOLATED;
   uint32_t at = generic_component(
      instr, kind == FLAT ? nir_op_load_input : nir_op_load_interpolated_input);
   return at == NOT_GENERIC ? NULL : &l->inputs[kind][at];
}

static void
survey(struct linkage *l, const nir_shader *vertex, const nir_shader *fragment)
{
   nir_foreach_ref(vertex, ref) {
      const nir_instr *instr = nir_instr_at(vertex, ref);
      uint32_t at = generic_component(instr, nir_op_store_output);
      if (at != NOT_GENERIC)
         l->written[at] =
            vertex->info.stage == SHADER_GEOMETRY ? ref : instr->src[0];
   }

   nir_foreach_ref(fragment, ref) {
      struct input *input = input_of(l, nir_instr_at(fragment, ref));
      if (input)
         input->is_read = true;
   }
}

/* Looks for the value among those packed since `first`, or adds it. */
static uint32_t
pack_value(struct linkage *l, uint32_t first, nir_ref value)
{
   for (uint32_t at = first; at < l->num_packed; at++) {
      if (l->packed[at] == value)
         return at;
   }
   l->packed[l->num_packed] = value;
   return l->num_packed++;
}

static void
pack_kind(struct linkage *l, const nir_shader *vertex, enum kind kind)
{
   uint32_t first = l->num_packed = ALIGN_UP(l->num_packed, 4);

   for (uint32_t at = 0; at < NUM_COMPONENTS; at++) {
      struct input *input = &l->inputs[kind][at];
      if (!input->is_read)
         continue;

      nir_ref value = l->written[at];
      nir_op op = nir_op_at(vertex, value);
      input->is_constant = !value || op == nir_op_undef || op == nir_op_const;
      if (!input->is_constant)
         input->value = pack_value(l, first, value);
      else if (op == nir_op_const)
         input->value = nir_const_value(vertex, value);

      l->gains_constants |= input->is_constant;
      l->moves_inputs |= input->is_constant || input->value != at;
   }
}

static void
nir_link_outputs(nir_builder *b, const struct linkage *l)
{
   uint32_t line = 0;
   nir_foreach_ref(b->from, ref) {
      const nir_instr *instr = nir_instr_at(b->from, ref);
      if (generic_component(instr, nir_op_store_output) == NOT_GENERIC)
         nir_copy(b, ref);
      else
         line = instr->line;
   }

   b->line = line;
   for (uint32_t at = 0; at < l->num_packed; at++) {
      if (l->packed[at])
         nir_store_output(b, b->map[l->packed[at]], at / 4, at % 4);
   }
}

static nir_ref
move_emitted_output(nir_builder *b, const nir_instr *instr, const nir_ref *srcs,
                    void *linkage)
{
   const struct linkage *l = linkage;
   uint32_t at = generic_component(instr, nir_op_store_output);
   if (at == NOT_GENERIC)
      return NIR_UNCHANGED;

   for (unsigned kind = 0; kind < KIND_COUNT; kind++) {
      const struct input *input = &l->inputs[kind][at];
      if (input->is_read)
         nir_store_output(b, srcs[0], input->value / 4, input->value % 4);
   }
   return NIR_NONE;
}

/* Cull distances follow the clip distances, of which the fragment shader may
 * declare fewer than the vertex shader.
 */
static nir_ref
move_cull_distance(nir_builder *b, const nir_instr *instr, const nir_ref *srcs,
                   void *vertex_info)
{
   const struct shader_info *vertex = vertex_info;
   if (instr->op != nir_op_load_interpolated_input)
      return NIR_UNCHANGED;

   uint32_t at = (nir_index_slot(instr) - SLOT_CLIP_CULL_0) * 4 +
                 nir_index_component(instr);
   if (at >= SHADER_MAX_DISTANCES || at < b->from->info.clip_distances)
      return NIR_UNCHANGED;

   at += vertex->clip_distances - b->from->info.clip_distances;
   if (at >= SHADER_MAX_DISTANCES)
      return nir_imm_int(b, 0);
   return nir_load_interpolated_input(b, srcs[0], SLOT_CLIP_CULL_0 + at / 4,
                                      at % 4);
}

static void
nir_link_distances(nir_builder *b, struct shader_info vertex)
{
   nir_lower(b, &(struct nir_lowering){move_cull_distance, &vertex}, 1);
   b->shader->info.clip_distances = vertex.clip_distances;
}

static nir_ref
move_input(nir_builder *b, const nir_instr *instr, const nir_ref *srcs,
           void *linkage)
{
   const struct input *input = input_of(linkage, instr);
   if (!input)
      return NIR_UNCHANGED;
   if (input->is_constant)
      return nir_imm_int(b, input->value);

   uint32_t slot = input->value / 4, component = input->value % 4;
   return instr->op == nir_op_load_input
             ? nir_load_input(b, slot, component)
             : nir_load_interpolated_input(b, srcs[0], slot, component);
}

static void
nir_link_inputs(nir_builder *b, struct linkage *l)
{
   nir_lower(b, &(struct nir_lowering){move_input, l}, 1);
}

bool
nir_link_varyings(struct nir_pass_runner *vertex,
                  struct nir_pass_runner *fragment)
{
   struct linkage l = {0};

   if (fragment->shader->info.cull_distances &&
       fragment->shader->info.clip_distances !=
          vertex->shader->info.clip_distances)
      NIR_PASS(fragment, nir_link_distances, vertex->shader->info);
   /* Transform feedback finds its outputs by their locations. */
   if (vertex->shader->info.feedback.buffers)
      return false;

   survey(&l, vertex->shader, fragment->shader);
   pack_kind(&l, vertex->shader, INTERPOLATED);
   pack_kind(&l, vertex->shader, FLAT);
   if (l.num_packed > NUM_COMPONENTS) {
      error_raise(fragment->arena->exit, ERROR_INVALID, ERROR_NO_PLACE,
                  "flat and interpolated inputs share a location");
   }

   if (vertex->shader->info.stage == SHADER_GEOMETRY)
      NIR_PASS(vertex, nir_lower,
               &(struct nir_lowering){move_emitted_output, &l}, 1);
   else if (memcmp(l.packed, l.written, sizeof(l.written)) != 0)
      NIR_PASS(vertex, nir_link_outputs, &l);
   if (l.moves_inputs)
      NIR_PASS(fragment, nir_link_inputs, &l);
   return l.gains_constants;
}
