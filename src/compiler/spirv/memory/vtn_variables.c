/* Variables. Those of an invocation are cells, and so SSA, unless they are
 * indexed at run time. Either way they hold words: two for a 64-bit value, and
 * one for any other. An input or output holds a half as a 32-bit float.
 */
#include "compiler/spirv/flow/vtn_flow.h"

const uint8_t *
vtn_word_sizes(struct vtn_builder *b, const struct vtn_type *type)
{
   static const uint8_t booleans[] = {1, 1, 1, 1};
   static const uint8_t numbers[] = {32, 32, 32, 32, 32, 32, 32, 32};

   if (type->base)
      return type->base == VTN_BOOL ? booleans : numbers;

   const uint8_t *scalars = vtn_bit_sizes(b, type);
   uint8_t *sizes = arena_alloc(b->scratch, uint8_t, type->words);
   for (uint32_t i = 0, word = 0; i < type->scalars; i++) {
      sizes[word++] = scalars[i] == 1 ? 1 : 32;
      if (scalars[i] == 64)
         sizes[word++] = 32;
   }
   return sizes;
}

nir_ref
vtn_select_component(struct vtn_builder *b, const nir_ref *components,
                     unsigned count, nir_ref index)
{
   nir_builder *nb = &b->nb;
   nir_ref chosen = components[0];

   for (unsigned i = 1; i < count; i++) {
      nir_ref is_it = nir_ieq(nb, index, nir_imm_int(nb, i));
      chosen = nir_bcsel(nb, is_it, components[i], chosen);
   }
   return chosen;
}

void
vtn_replace_component(struct vtn_builder *b, nir_ref *components,
                      unsigned count, nir_ref index, nir_ref value)
{
   nir_builder *nb = &b->nb;

   for (unsigned i = 0; i < count; i++) {
      nir_ref is_it = nir_ieq(nb, index, nir_imm_int(nb, i));
      components[i] = nir_bcsel(nb, is_it, value, components[i]);
   }
}

/* Whether the variable is big enough is checked only here: a pointer that is
 * passed to a function is trusted no further than its type.
 */
static void
check_access(struct vtn_builder *b, const struct vtn_pointer *pointer,
             const struct vtn_type *type)
{
   const struct vtn_variable *variable = pointer->variable;

   vtn_require(b,
               (uint64_t)pointer->offset + type->words <=
                     variable->type->words &&
                  (variable->in_memory || !pointer->refs[VTN_OFFSET]),
               "the pointer does not fit its variable");
   vtn_spend(b, type->words);
   if (pointer->refs[VTN_OFFSET])
      vtn_stop_killed_lanes(b);
}

static nir_ref
memory_index(struct vtn_builder *b, const struct vtn_pointer *pointer)
{
   nir_ref index = pointer->refs[VTN_OFFSET];
   return index ? index : nir_imm_int(&b->nb, 0);
}

static nir_ref
load_word(struct vtn_builder *b, const struct vtn_pointer *from, uint32_t word,
          unsigned bit_size)
{
   nir_builder *nb = &b->nb;
   const struct vtn_variable *variable = from->variable;
   nir_ref value;

   word += from->offset;
   if (variable->in_entry)
      return vtn_load_entry_word(b, from, word);
   if (variable->in_memory) {
      value = nir_load_var(nb, memory_index(b, from), variable->index, word,
                           MAX2(from->stride, 1));
      if (variable->starts_as_poison)
         value = vtn_note_read(b, value);
      return bit_size == 1 ? nir_ine(nb, value, nir_imm_int(nb, 0)) : value;
   }
   if (variable->storage == SpvStorageClassInput)
      return vtn_load_input(b, variable, word);

   value = vtn_read_cell(b, variable->index + word, bit_size);
   return variable->starts_as_poison ? vtn_note_read(b, value) : value;
}

static void
store_word(struct vtn_builder *b, const struct vtn_pointer *to, uint32_t word,
           nir_ref value)
{
   nir_builder *nb = &b->nb;
   const struct vtn_variable *variable = to->variable;

   word += to->offset;
   if (variable->in_entry) {
      vtn_store_entry_word(b, to, word, value);
      return;
   }
   if (!variable->in_memory) {
      vtn_write_cell(b, variable->index + word, value);
      return;
   }

   if (nir_bit_size(nb, value) == 1)
      value = nir_b2i(nb, 32, value);
   nir_store_var(nb, memory_index(b, to), value, variable->index, word,
                 MAX2(to->stride, 1));
   if (variable->written)
      vtn_note_written(variable, word, to->refs[VTN_OFFSET] ? to->stride : 0);
}

static const struct vtn_type *
scalar_type(const struct vtn_type *type, uint32_t scalar)
{
   while (!type->base) {
      if (type->kind != VTN_STRUCT) {
         type = type->element;
         scalar %= type->scalars;
         continue;
      }

      /* The last member that starts no later. */
      const struct vtn_member *member = type->members;
      for (uint32_t left = type->length; left > 1; left -= left / 2) {
         if (member[left / 2].first_scalar <= scalar)
            member += left / 2;
      }
      scalar -= member->first_scalar;
      type = member->type;
   }
   return type;
}

/* Between a word and a scalar of 8 or 16 bits. Fixed function sees the words of
 * an interface, so those have the scalar's value.
 */
static nir_ref
resize_scalar(struct vtn_builder *b, const struct vtn_variable *variable,
              const struct vtn_type *type, uint32_t scalar, nir_ref value,
              unsigned bit_size)
{
   if (variable->storage != SpvStorageClassInput &&
       variable->storage != SpvStorageClassOutput)
      return nir_u2u(&b->nb, bit_size, value);

   type = scalar_type(type, scalar);
   return type->base == VTN_FLOAT
             ? nir_f2f(&b->nb, bit_size, value)
             : vtn_resize(&b->nb, value, bit_size, type->is_signed);
}

static bool
is_narrow(unsigned bit_size)
{
   return bit_size == 8 || bit_size == 16;
}

static void
load_whole(struct vtn_builder *b, const struct vtn_pointer *from,
           const struct vtn_type *type, nir_ref *refs)
{
   const uint8_t *sizes = vtn_bit_sizes(b, type);

   check_access(b, from, type);
   for (uint32_t i = 0, word = 0; i < type->scalars; i++) {
      refs[i] = load_word(b, from, word++, sizes[i] == 1 ? 1 : 32);
      if (sizes[i] == 64)
         refs[i] = nir_pack_64(&b->nb, refs[i], load_word(b, from, word++, 32));
      else if (is_narrow(sizes[i]))
         refs[i] = resize_scalar(b, from->variable, type, i, refs[i], sizes[i]);
   }
}

static void
store_whole(struct vtn_builder *b, const struct vtn_pointer *to,
            const struct vtn_type *type, const nir_ref *refs)
{
   nir_builder *nb = &b->nb;

   check_access(b, to, type);
   for (uint32_t i = 0, word = 0; i < type->scalars; i++) {
      if (nir_bit_size(nb, refs[i]) == 64) {
         store_word(b, to, word++, nir_unpack_64_low(nb, refs[i]));
         store_word(b, to, word++, nir_unpack_64_high(nb, refs[i]));
      } else if (is_narrow(nir_bit_size(nb, refs[i]))) {
         store_word(b, to, word++,
                    resize_scalar(b, to->variable, type, i, refs[i], 32));
      } else {
         store_word(b, to, word++, refs[i]);
      }
   }
}

void
vtn_load_variable(struct vtn_builder *b, const struct vtn_pointer *from,
                  nir_ref *refs)
{
   nir_ref index = from->refs[VTN_COMPONENT];
   nir_ref vector[VTN_MAX_COMPONENTS] = {NIR_NONE};

   if (from->variable->in_entry && vtn_split_entry_load(b, from, refs))
      return;
   if (index) {
      load_whole(b, from, from->outer, vector);
      refs[0] = vtn_select_component(b, vector, from->outer->length, index);
   } else {
      load_whole(b, from, from->type, refs);
   }
}

void
vtn_store_variable(struct vtn_builder *b, const struct vtn_pointer *to,
                   const nir_ref *refs)
{
   nir_ref index = to->refs[VTN_COMPONENT];
   nir_ref vector[VTN_MAX_COMPONENTS] = {NIR_NONE};

   if (to->variable->in_entry && vtn_split_entry_store(b, to, refs))
      return;
   if (!index) {
      store_whole(b, to, to->type, refs);
      return;
   }

   load_whole(b, to, to->outer, vector);
   vtn_replace_component(b, vector, to->outer->length, index, refs[0]);
   store_whole(b, to, to->outer, vector);
}

static struct vtn_pointer *
begin_variable(struct vtn_builder *b)
{
   struct vtn_pointer *pointer =
      arena_zalloc(b->scratch, struct vtn_pointer, 1);

   vtn_require(b, b->in.type->storage == (SpvStorageClass)b->in.w[3],
               "its storage class differs from its type's");
   pointer->type = b->in.type->element;
   pointer->matrix_stride = VTN_UNSET;
   pointer->member_path = 1;
   b->in.pointer = pointer;
   return pointer;
}

static void
make_private(struct vtn_builder *b, struct vtn_pointer *pointer,
             bool is_indexed, uint32_t cell)
{
   nir_shader *shader = b->nb.shader;
   struct vtn_variable *variable =
      arena_alloc(b->scratch, struct vtn_variable, 1);

   vtn_require_value_type(b, pointer->type);
   *variable = (struct vtn_variable){
      .type = pointer->type,
      .storage = b->in.type->storage,
      .in_memory = is_indexed,
      .id = b->in.w[2],
      .index = is_indexed ? shader->variables.count : cell,
   };
   pointer->mode = VTN_MODE_VARIABLE;
   pointer->variable = variable;

   if (is_indexed) {
      if (variable->index > NIR_INDEX_MAX_VARIABLE) {
         vtn_over_limit(b, "over %u variables are indexed at run time",
                        NIR_INDEX_MAX_VARIABLE + 1);
      }
      vtn_spend(b, variable->type->words);
      vec_push(b->nb.arena, &shader->variables, {variable->type->words});
   }
}

static void
initialize(struct vtn_builder *b, const struct vtn_pointer *pointer)
{
   if (b->in.length > 4)
      vtn_store(b, pointer, 0, vtn_typed_operand(b, 4, pointer->type));
   else if (b->options->check)
      vtn_poison_variable(b, pointer->variable);
}

void
vtn_declare_local(struct vtn_builder *b, bool is_indexed, uint32_t cell)
{
   struct vtn_pointer *pointer = begin_variable(b);

   vtn_require(b, b->in.type->storage == SpvStorageClassFunction,
               "in a function, its storage class must be Function");
   make_private(b, pointer, is_indexed, cell);
   initialize(b, pointer);
}

static uint32_t
add_global_cells(struct vtn_builder *b, const struct vtn_type *type)
{
   const uint8_t *sizes = vtn_word_sizes(b, type);
   uint32_t first = vtn_add_cells(b, NULL, type->words);

   for (uint32_t i = 0; i < type->words; i++)
      b->flow->cells.data[first + i].bit_size = sizes[i];
   return first;
}

static void
make_interface(struct vtn_builder *b, struct vtn_pointer *pointer,
               bool is_indexed, const struct vtn_decorations *decorations)
{
   struct vtn_variable shape = {.type = pointer->type,
                                .storage = b->in.type->storage};

   vtn_require_value_type(b, pointer->type);
   vtn_classify_interface(b, &shape, decorations);
   if (shape.in_entry) {
      pointer->mode = VTN_MODE_VARIABLE;
      pointer->variable = arena_copy(b->scratch, &shape, sizeof(shape));
   } else {
      bool has_cells = shape.storage == SpvStorageClassOutput && !is_indexed;
      make_private(b, pointer, is_indexed,
                   has_cells ? add_global_cells(b, pointer->type) : 0);
   }
   pointer->variable->id = b->in.w[2];
   vtn_place_interface(b, pointer->variable, decorations);

   if (shape.storage == SpvStorageClassOutput)
      initialize(b, pointer);
   /* Each invocation has just written the other invocations' outputs too. */
   if (shape.storage == SpvStorageClassOutput && shape.in_entry &&
       b->in.length > 4)
      nir_barrier(&b->nb, VTN_MEMORY_SHARED, true, false);
}

static void
make_shared(struct vtn_builder *b, struct vtn_pointer *pointer)
{
   uint64_t size = ALIGN_UP((uint64_t)pointer->type->bytes, 4);

   vtn_require_stage(b, SHADER_COMPUTE);
   vtn_require(b, !pointer->type->is_unsized, "it cannot be a runtime array");
   pointer->mode = VTN_MODE_SHARED;

   const struct vtn_type *type = pointer->type;
   bool is_laid_out = type->kind == VTN_STRUCT && type->is_block;
   vtn_require(b,
               !b->info->shared_bytes || is_laid_out == b->shared_is_laid_out,
               "either all workgroup variables are blocks, or none is");
   b->shared_is_laid_out = is_laid_out;
   /* Padding would count against the device's limit, so there is none. */
   if (is_laid_out)
      size = ALIGN_UP(vtn_explicit_size(b, pointer), 4);
   else
      pointer->offset = b->info->shared_bytes;
   pointer->member_path += pointer->offset;
   if (pointer->offset + size > VTN_MAX_SHARED_BYTES) {
      vtn_over_limit(b, "workgroup memory takes over %u bytes",
                     VTN_MAX_SHARED_BYTES);
   }
   b->info->shared_bytes = MAX2(b->info->shared_bytes, pointer->offset + size);

   if (b->in.length > 4) {
      vtn_require(b, spirv_def(b->module, b->in.w[4])->op == SpvOpConstantNull,
                  "workgroup memory can only be initialised with null");
      vtn_zero_shared(b, pointer->offset, size);
   }
}

void
vtn_declare_global(struct vtn_builder *b, bool is_indexed)
{
   struct vtn_pointer *pointer = begin_variable(b);
   struct vtn_decorations decorations = vtn_decorations(b, b->in.w[2]);
   SpvStorageClass storage = b->in.type->storage;

   switch (storage) {
   case SpvStorageClassInput:
   case SpvStorageClassOutput:
      make_interface(b, pointer, is_indexed, &decorations);
      break;
   case SpvStorageClassPrivate:
      make_private(b, pointer, is_indexed,
                   is_indexed ? 0 : add_global_cells(b, pointer->type));
      initialize(b, pointer);
      break;
   case SpvStorageClassWorkgroup:
      pointer->flags = decorations.flags & VTN_VOLATILE;
      make_shared(b, pointer);
      break;
   case SpvStorageClassPushConstant: vtn_bind_push_constants(b, pointer); break;
   case SpvStorageClassUniform:
   case SpvStorageClassUniformConstant:
   case SpvStorageClassStorageBuffer:
      vtn_bind_resource(b, pointer, storage, &decorations);
      break;
   default:
      vtn_unsupported(b, "a global of storage class %s (%u) is not supported",
                      spirv_storage_class_name(storage), storage);
   }
}
