/* Descriptor bindings and push constants, and the flags of accesses to them. */
#include "compiler/spirv/vtn_private.h"

static const struct vtn_type *
without_arrays(const struct vtn_type *type)
{
   while (type->kind == VTN_ARRAY)
      type = type->element;
   return type;
}

/* 0 for a runtime array. */
static uint32_t
count_descriptors(const struct vtn_builder *b, const struct vtn_type *type)
{
   uint64_t count = 1;

   for (; type->kind == VTN_ARRAY; type = type->element) {
      count *= type->length;
      if (count > INT32_MAX)
         vtn_over_limit(b, "a binding has over %d descriptors", INT32_MAX);
   }
   return count;
}

static enum nir_resource_type
resource_type(const struct vtn_builder *b, const struct vtn_type *type,
              SpvStorageClass storage)
{
   if (storage != SpvStorageClassUniformConstant) {
      vtn_require(b, type->kind == VTN_STRUCT, "a buffer must be a struct");
      return storage == SpvStorageClassUniform && !type->is_buffer_block
                ? NIR_RESOURCE_UNIFORM_BUFFER
                : NIR_RESOURCE_STORAGE_BUFFER;
   }

   switch (type->kind) {
   case VTN_SAMPLER: return NIR_RESOURCE_SAMPLER;
   case VTN_IMAGE:
      return type->image.is_storage ? NIR_RESOURCE_IMAGE : NIR_RESOURCE_TEXTURE;
   case VTN_SAMPLED_IMAGE:
      return type->element->image.dim == NIR_DIM_BUFFER ? NIR_RESOURCE_TEXTURE
                                                        : NIR_RESOURCE_COMBINED;
   default: vtn_fail(b, "in Vulkan, a uniform must be in a block");
   }
}

/* A promise holds for a binding if all of its variables make it. */
static uint32_t
add_resource(struct vtn_builder *b, struct nir_resource wanted, uint32_t flags)
{
   nir_shader *shader = b->nb.shader;

   vtn_spend(b, shader->resources.count / 8);
   for (uint32_t i = 0; i < shader->resources.count; i++) {
      struct nir_resource *known = &shader->resources.data[i];
      if (known->set != wanted.set || known->binding != wanted.binding ||
          known->type != wanted.type)
         continue;

      if (known->array_size && wanted.array_size)
         known->array_size = MAX2(known->array_size, wanted.array_size);
      else
         known->array_size = 0;
      b->resource_flags.data[i] &= flags | VTN_VOLATILE;
      b->resource_flags.data[i] |= flags & VTN_VOLATILE;
      return i;
   }

   if (shader->resources.count == VTN_MAX_RESOURCES)
      vtn_over_limit(b, "the shader uses over %u bindings", VTN_MAX_RESOURCES);
   vec_push(b->nb.arena, &shader->resources, wanted);
   vec_push(b->scratch, &b->resource_flags, flags);
   return shader->resources.count - 1;
}

void
vtn_bind_resource(struct vtn_builder *b, struct vtn_pointer *pointer,
                  SpvStorageClass storage,
                  const struct vtn_decorations *decorations)
{
   vtn_require(
      b, decorations->set != VTN_UNSET && decorations->binding != VTN_UNSET,
      "it needs a DescriptorSet and a Binding");
   if (decorations->set >= SHADER_MAX_SETS) {
      vtn_over_limit(b, "descriptor set %u is past the last, which is %u",
                     decorations->set, SHADER_MAX_SETS - 1);
   }

   struct nir_resource resource = {
      .set = decorations->set,
      .binding = decorations->binding,
      .array_size = count_descriptors(b, pointer->type),
      .type = resource_type(b, without_arrays(pointer->type), storage),
   };
   pointer->mode = VTN_MODE_DESCRIPTOR;
   pointer->flags = decorations->flags & VTN_ACCESS_DECORATIONS;
   pointer->resource = add_resource(b, resource, pointer->flags);
   if (storage == SpvStorageClassStorageBuffer &&
       pointer->type->kind == VTN_ARRAY) {
      vec_push(b->scratch, &b->buffer_arrays,
               {without_arrays(pointer->type), pointer->resource});
   }
}

bool
vtn_is_buffer_array(struct vtn_builder *b, const struct vtn_type *type)
{
   if (type->kind != VTN_ARRAY)
      return false;

   const struct vtn_type *block = without_arrays(type);
   vtn_spend(b, b->buffer_arrays.count / 8);
   vec_foreach(&b->buffer_arrays, array) {
      if (array->block == block)
         return true;
   }
   return false;
}

uint64_t
vtn_explicit_size(struct vtn_builder *b, const struct vtn_pointer *pointer)
{
   const struct vtn_type *type = pointer->type;
   uint64_t end = 0;

   if (!vtn_is_composite(type))
      return (uint64_t)pointer->offset + type->bytes;

   vtn_require(b, type->length || type->kind == VTN_STRUCT,
               "it cannot hold a runtime array");
   for (uint32_t i = type->kind == VTN_STRUCT ? 0 : type->length - 1;
        i < type->length; i++) {
      struct vtn_pointer part = *pointer;
      vtn_spend(b, 1);
      vtn_step(b, &part, i);
      uint64_t part_end = vtn_explicit_size(b, &part);
      end = MAX2(end, part_end);
   }
   return end;
}

void
vtn_bind_push_constants(struct vtn_builder *b, struct vtn_pointer *pointer)
{
   pointer->mode = VTN_MODE_PUSH;

   uint64_t size = vtn_explicit_size(b, pointer);
   if (size > SHADER_MAX_PUSH_BYTES) {
      vtn_over_limit(b, "push constants take over %u bytes",
                     SHADER_MAX_PUSH_BYTES);
   }
   b->info->push_bytes = MAX2(b->info->push_bytes, ALIGN_UP(size, 4));
}

void
vtn_step_descriptor(struct vtn_builder *b, struct vtn_pointer *pointer,
                    nir_ref index)
{
   nir_builder *nb = &b->nb;
   nir_ref outer = pointer->refs[VTN_BASE], element = index;

   if (outer) {
      nir_ref length = nir_imm_int(nb, pointer->type->length);
      element = nir_iadd(nb, nir_imul(nb, outer, length), index);
      if (vtn_is_non_uniform(b, outer) || vtn_is_non_uniform(b, index))
         vtn_mark_non_uniform(b, element);
   }
   pointer->refs[VTN_BASE] = element;
   pointer->type = pointer->type->element;
}

/* Picks among the arrays that have the pointer's type of block. */
static nir_ref
chosen_identity(struct vtn_builder *b, const struct vtn_pointer *pointer,
                nir_ref element)
{
   nir_builder *nb = &b->nb;
   nir_ref chosen = nir_undef(nb, 32);

   vtn_mark_non_uniform(b, element);
   vtn_spend(b, b->buffer_arrays.count);
   vec_foreach(&b->buffer_arrays, array) {
      if (array->block != pointer->type)
         continue;
      nir_ref number = nir_imm_int(nb, array->resource);
      nir_ref matches = nir_ieq(nb, pointer->refs[VTN_OFFSET], number);
      nir_ref descriptor = nir_resource_index(nb, element, array->resource);
      chosen = nir_bcsel(nb, matches, descriptor, chosen);
   }
   return chosen;
}

static nir_ref
identity(struct vtn_builder *b, const struct vtn_pointer *pointer)
{
   nir_builder *nb = &b->nb;
   nir_ref element = pointer->refs[VTN_BASE];
   uint16_t flags = nb->flags;

   if (!element)
      element = nir_imm_int(nb, 0);
   else if (!nir_is_const(nb->shader, element))
      vtn_stop_killed_lanes(b);

   nb->flags = 0;
   nir_ref descriptor = pointer->refs[VTN_OFFSET]
                           ? chosen_identity(b, pointer, element)
                           : nir_resource_index(nb, element, pointer->resource);
   nb->flags = flags;
   return descriptor;
}

void
vtn_enter_buffer(struct vtn_builder *b, struct vtn_pointer *pointer)
{
   if (pointer->mode != VTN_MODE_DESCRIPTOR ||
       pointer->type->kind != VTN_STRUCT)
      return;

   bool is_uniform = !pointer->refs[VTN_OFFSET] &&
                     b->nb.shader->resources.data[pointer->resource].type ==
                        NIR_RESOURCE_UNIFORM_BUFFER;
   pointer->refs[VTN_BASE] = identity(b, pointer);
   pointer->refs[VTN_OFFSET] = NIR_NONE;
   pointer->mode = is_uniform ? VTN_MODE_UBO : VTN_MODE_SSBO;
}

nir_ref *
vtn_load_descriptors(struct vtn_builder *b, const struct vtn_pointer *from,
                     nir_ref *refs)
{
   const struct vtn_type *type = from->type;

   vtn_require(b, type->kind != VTN_STRUCT, "it reads an array of buffers");
   if (type->kind != VTN_ARRAY) {
      refs[0] = refs[type->scalars - 1] = identity(b, from);
      return refs + type->scalars;
   }

   vtn_spend(b, type->length);
   for (uint32_t i = 0; i < type->length; i++) {
      struct vtn_pointer element = *from;
      vtn_step_descriptor(b, &element, nir_imm_int(&b->nb, i));
      refs = vtn_load_descriptors(b, &element, refs);
   }
   return refs;
}

/* What a select, a phi or a variable gives may always differ between lanes:
 * divergence analysis finds out later whether it does.
 */
bool
vtn_descriptor_varies(const struct vtn_builder *b, nir_ref descriptor)
{
   const nir_instr *instr = nir_instr_at(b->nb.shader, descriptor);

   if (instr->op != nir_op_resource_index)
      return !nir_is_literal(b->nb.shader, descriptor);
   return !nir_is_const(b->nb.shader, instr->src[0]) &&
          (vtn_is_non_uniform(b, descriptor) ||
           vtn_is_non_uniform(b, instr->src[0]));
}

uint16_t
vtn_access_flags(const struct vtn_builder *b, nir_ref descriptor,
                 uint32_t decorations)
{
   const nir_instr *instr = nir_instr_at(b->nb.shader, descriptor);
   uint16_t flags = 0;

   if (instr->op == nir_op_resource_index)
      decorations |= b->resource_flags.data[nir_index_resource(instr)];
   else if (descriptor && b->has_volatile)
      decorations |= VTN_VOLATILE;

   if (descriptor && vtn_descriptor_varies(b, descriptor))
      flags = NIR_NON_UNIFORM;
   if (decorations & VTN_VOLATILE)
      return flags | NIR_VOLATILE;
   if (decorations & VTN_NON_WRITABLE &&
       (decorations & VTN_RESTRICT || !b->writes_memory))
      flags |= NIR_READ_ONLY;
   return flags;
}
