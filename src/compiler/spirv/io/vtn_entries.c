/* Inputs and outputs that several invocations see: those that tessellation and
 * geometry shaders read, and those that a control shader writes. They lie in
 * entries, one for each vertex and one for the patch, and are accessed where
 * the code does. A run-time index is clamped, so that it stays in its entry.
 */
#include "compiler/spirv/io/vtn_io.h"

static bool
is_patch(const struct vtn_type *type, const struct vtn_decorations *decorations)
{
   if (decorations->flags & VTN_PATCH ||
       decorations->built_in == SpvBuiltInTessLevelOuter ||
       decorations->built_in == SpvBuiltInTessLevelInner)
      return true;

   while (type->kind == VTN_ARRAY)
      type = type->element;
   return type->kind == VTN_STRUCT && type->length &&
          is_patch(type->members[0].type, &type->members[0].decorations);
}

void
vtn_classify_interface(struct vtn_builder *b, struct vtn_variable *variable,
                       const struct vtn_decorations *decorations)
{
   const struct vtn_type *type = variable->type;
   enum shader_stage stage = b->info->stage;

   if (variable->storage == SpvStorageClassInput
          ? !shader_reads_primitives(stage)
          : stage != SHADER_TESS_CONTROL)
      return;

   /* A system value, which DXC may decorate with Patch. */
   if (decorations->built_in != VTN_UNSET && type->kind != VTN_ARRAY)
      return;

   if (is_patch(type, decorations)) {
      vtn_require(b,
                  variable->storage == SpvStorageClassOutput ||
                     stage == SHADER_TESS_EVALUATION,
                  "this stage has no inputs for a patch");
   } else {
      vtn_require(b, type->kind == VTN_ARRAY,
                  "it must be an array with an element for each vertex");
      variable->vertices = type;
      variable->type = type->element;
   }
   variable->in_entry = variable->in_memory = true;
}

static bool
is_at_vertices(const struct vtn_pointer *pointer)
{
   return pointer->variable->vertices && !pointer->refs[VTN_BASE];
}

static void
choose_vertex(struct vtn_pointer *pointer, nir_ref vertex)
{
   pointer->refs[VTN_BASE] = vertex;
   pointer->type = pointer->type->element;
}

bool
vtn_index_entry(struct vtn_builder *b, struct vtn_pointer *pointer,
                nir_ref index)
{
   nir_builder *nb = &b->nb;
   const struct vtn_type *type = pointer->type;

   if (is_at_vertices(pointer)) {
      choose_vertex(pointer, index);
      return true;
   }
   if (nir_is_const(nb->shader, index))
      return false;

   vtn_require(b,
               (uint64_t)pointer->offset + type->words <=
                  pointer->variable->type->words,
               "the pointer does not fit its variable");
   const struct vtn_io_word *io = &pointer->variable->io[pointer->offset];
   pointer->type = type->element;
   if (type->length == 1 || !type->words)
      return true;

   /* The elements of these are components, and those of others are slots. */
   if (type->kind == VTN_VECTOR || io->built_in) {
      vtn_require(b, type->element->scalars == 1,
                  "built-ins have the wrong type");
      pointer->refs[VTN_COMPONENT] = index;
      pointer->outer = type;
      return true;
   }

   uint32_t slots = (uint8_t)(io[type->element->words].slot - io->slot);
   nir_ref *offset = &pointer->refs[VTN_OFFSET];
   nir_ref step =
      nir_imul(nb, nir_umin(nb, index, nir_imm_int(nb, type->length - 1)),
               nir_imm_int(nb, slots));
   *offset = *offset ? nir_iadd(nb, *offset, step) : step;
   pointer->stride += slots * (type->length - 1);
   return true;
}

static nir_ref
access_word(struct vtn_builder *b, nir_op op, const struct vtn_pointer *at,
            uint32_t word, nir_ref value)
{
   nir_builder *nb = &b->nb;
   const struct vtn_io_word *io = &at->variable->io[word];
   unsigned position = vtn_entry_position(io), is_load = !value;
   nir_ref zero = nir_imm_int(nb, 0);
   nir_ref srcs[] = {at->refs[VTN_BASE] ? at->refs[VTN_BASE] : zero,
                     at->refs[VTN_OFFSET] ? at->refs[VTN_OFFSET] : zero, value};

   vtn_require(b,
               !at->stride || position / 4 + at->stride < SHADER_MAX_LOCATIONS,
               "the pointer does not fit its variable");
   return nir_build(
      nb, op, is_load, 32 * is_load, srcs, is_load ? 2 : 3,
      nir_pack_slot(position / 4) | nir_pack_component(position % 4) |
         nir_pack_span(at->stride) | nir_pack_patch(!at->variable->vertices));
}

nir_ref
vtn_load_entry_word(struct vtn_builder *b, const struct vtn_pointer *from,
                    uint32_t word)
{
   bool is_input = from->variable->storage == SpvStorageClassInput;
   return access_word(
      b, is_input ? nir_op_load_entry_input : nir_op_load_entry_output, from,
      word, NIR_NONE);
}

void
vtn_store_entry_word(struct vtn_builder *b, const struct vtn_pointer *to,
                     uint32_t word, nir_ref value)
{
   access_word(b, nir_op_store_entry_output, to, word, value);
}

/* One of the vertices, or of the components that a run-time index may mean. */
static struct vtn_pointer
part_of(struct vtn_builder *b, const struct vtn_pointer *whole, uint32_t index)
{
   struct vtn_pointer part = *whole;

   vtn_spend(b, 1);
   if (is_at_vertices(whole)) {
      choose_vertex(&part, nir_imm_int(&b->nb, index));
   } else {
      part.refs[VTN_COMPONENT] = NIR_NONE;
      part.offset += index * part.type->words;
   }
   return part;
}

bool
vtn_split_entry_load(struct vtn_builder *b, const struct vtn_pointer *from,
                     nir_ref *refs)
{
   nir_ref index = from->refs[VTN_COMPONENT],
           candidates[SHADER_MAX_DISTANCES] = {0};

   if (is_at_vertices(from)) {
      for (uint32_t i = 0; i < from->type->length; i++) {
         struct vtn_pointer vertex = part_of(b, from, i);
         vtn_load_variable(b, &vertex, refs + (size_t)i * vertex.type->scalars);
      }
      return true;
   }
   if (!index)
      return false;

   uint32_t count = MIN2(from->outer->length, SHADER_MAX_DISTANCES);
   for (uint32_t i = 0; i < count; i++) {
      struct vtn_pointer component = part_of(b, from, i);
      vtn_load_variable(b, &component, &candidates[i]);
   }
   refs[0] = vtn_select_component(b, candidates, count, index);
   return true;
}

/* Other invocations may be writing the other components, so it leaves them. */
bool
vtn_split_entry_store(struct vtn_builder *b, const struct vtn_pointer *to,
                      const nir_ref *refs)
{
   nir_builder *nb = &b->nb;
   nir_ref index = to->refs[VTN_COMPONENT];

   if (is_at_vertices(to)) {
      for (uint32_t i = 0; i < to->type->length; i++) {
         struct vtn_pointer vertex = part_of(b, to, i);
         vtn_store_variable(b, &vertex,
                            refs + (size_t)i * vertex.type->scalars);
      }
      return true;
   }

   for (uint32_t i = 0; index && i < to->outer->length; i++) {
      struct vtn_pointer component = part_of(b, to, i);
      nir_push_if(nb, nir_ieq(nb, index, nir_imm_int(nb, i)));
      vtn_store_variable(b, &component, refs);
      nir_pop_if(nb);
   }
   return index;
}

void
vtn_handle_primitive(struct vtn_builder *b)
{
   SpvOp op = b->in.op;
   uint32_t stream = b->in.length > 1 ? vtn_constant_operand(b, 1) : 0;

   vtn_require_stage(b, SHADER_GEOMETRY);
   if (stream >= SHADER_MAX_STREAMS)
      vtn_over_limit(b, "stream %u is past the last, which is %u", stream,
                     SHADER_MAX_STREAMS - 1);

   if (op == SpvOpEndPrimitive || op == SpvOpEndStreamPrimitive) {
      nir_end_primitive(&b->nb, stream);
   } else {
      vtn_store_outputs(b);
      nir_emit_vertex(&b->nb, stream);
   }
}
