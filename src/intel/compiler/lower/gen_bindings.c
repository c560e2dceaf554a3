/* Gives descriptors their place: an entry of the binding or sampler table if
 * there is room, and otherwise their record in the set's memory. Entries are
 * made on first use, so a buffer that is only pushed takes none.
 */
#include "intel/compiler/lower/gen_lower.h"

#include <stdlib.h>

/* The table has 240 entries; the rest of them are for the special ones. */
#define MAX_DESCRIPTOR_SURFACES 224

/* More would need a header on each message. */
#define MAX_SAMPLERS 16

#define UNPLACED (-1)
#define IN_MEMORY (-2)

#define MAX_SET_BYTES (GEN_MAX_SET_DESCRIPTORS * sizeof(struct gen_descriptor))

static_assert(GEN_MAX_SET_DESCRIPTORS - 1 < GEN_IDENTITY_IN_MEMORY,
              "the last must fit");

static int
compare_bindings(const void *left, const void *right)
{
   const struct gen_binding_layout *a = left, *b = right;
   if (a->set != b->set)
      return a->set < b->set ? -1 : 1;
   return (a->binding > b->binding) - (a->binding < b->binding);
}

typedef VEC(struct gen_binding_layout) binding_list;

/* A runtime array is also long enough for every constant index. */
static void
add_declared_bindings(binding_list *all, const nir_shader *nir, arena *a)
{
   uint32_t first = all->count;
   bool has_runtime_array = false;

   vec_foreach(&nir->resources, r) {
      has_runtime_array |= !r->array_size;
      *vec_append(a, all) = (struct gen_binding_layout){
         .set = r->set,
         .binding = r->binding,
         .count = r->array_size ? r->array_size : GEN_DEFAULT_RUNTIME_ARRAY,
      };
   }
   if (!has_runtime_array)
      return;

   nir_foreach_ref(nir, ref) {
      const nir_instr *instr = nir_instr_at(nir, ref);
      if (instr->op != nir_op_resource_index ||
          !nir_is_const(nir, instr->src[0]) ||
          nir->resources.data[nir_index_resource(instr)].array_size)
         continue;

      uint64_t needed =
         MIN2(nir_const_value(nir, instr->src[0]) + 1, UINT32_MAX);
      uint32_t *count = &all->data[first + nir_index_resource(instr)].count;
      *count = MAX2(*count, needed);
   }
}

struct gen_pipeline_layout
gen_default_layout(const nir_shader *const *shaders, unsigned count, arena *a)
{
   binding_list all = {0};
   for (unsigned i = 0; i < count; i++)
      add_declared_bindings(&all, shaders[i], a);
   if (!all.count)
      return (struct gen_pipeline_layout){0};

   qsort(all.data, all.count, sizeof(*all.data), compare_bindings);
   struct gen_binding_layout *last = all.data;
   vec_foreach(&all, next) {
      if (!compare_bindings(last, next)) {
         last->count = MAX2(last->count, next->count);
         continue;
      }
      uint64_t end = last->offset + last->count * sizeof(struct gen_descriptor);
      next->offset = next->set == last->set ? MIN2(end, MAX_SET_BYTES) : 0;
      *++last = *next;
   }
   return (struct gen_pipeline_layout){all.data, last - all.data + 1};
}

static struct gen_binding_layout
find_binding(const struct gen_pipeline_layout *layout,
             const struct nir_resource *resource, struct error_exit *exit)
{
   if (resource->set >= SHADER_MAX_SETS) {
      error_raise(exit, ERROR_LIMIT, ERROR_NO_PLACE,
                  "descriptor set %u is past the limit of %u sets",
                  resource->set, SHADER_MAX_SETS);
   }

   for (uint32_t i = 0; i < layout->num_bindings; i++) {
      const struct gen_binding_layout *b = &layout->bindings[i];
      if (b->set != resource->set || b->binding != resource->binding)
         continue;
      if (b->offset + b->count * sizeof(struct gen_descriptor) >
          MAX_SET_BYTES) {
         error_raise(exit, ERROR_LIMIT, ERROR_NO_PLACE,
                     "set %u is past the limit of %zu descriptors", b->set,
                     MAX_SET_BYTES / sizeof(struct gen_descriptor));
      }
      if (b->count)
         return *b;
   }
   error_raise(exit, ERROR_INVALID, ERROR_NO_PLACE,
               "the pipeline layout has no binding %u in set %u",
               resource->binding, resource->set);
}

static enum gen_resource_class
class_of(const struct nir_resource *resource)
{
   return resource->type == NIR_RESOURCE_UNIFORM_BUFFER
             ? GEN_CLASS_UNIFORM_BUFFER
          : resource->type == NIR_RESOURCE_STORAGE_BUFFER
             ? GEN_CLASS_STORAGE_BUFFER
             : GEN_CLASS_OPAQUE;
}

static void
note_element(struct gen_lowering *l, const nir_shader *nir,
             const nir_instr *instr, const struct gen_pipeline_layout *layout,
             struct error_exit *exit)
{
   unsigned index = nir_index_resource(instr);
   struct gen_resource *r = &l->resources[index];

   if (!r->elements_used) {
      r->layout = find_binding(layout, &nir->resources.data[index], exit);
      r->layout.bindless |= !!(l->request->debug & GEN_DEBUG_BINDLESS);
      for (unsigned aspect = 0; aspect < GEN_ASPECT_COUNT; aspect++)
         r->first_entry[aspect] = r->layout.bindless ? IN_MEMORY : UNPLACED;
   }

   uint64_t needed = nir_is_const(nir, instr->src[0])
                        ? nir_const_value(nir, instr->src[0]) + 1
                        : r->layout.count;
   r->elements_used = MAX2(r->elements_used, MIN2(needed, r->layout.count));
}

static bool
is_selected(const nir_shader *nir, nir_ref descriptor)
{
   return descriptor && nir_op_at(nir, descriptor) != nir_op_resource_index;
}

/* Returns whether it needs the size or address of a selected buffer. */
static bool
note_access(struct gen_lowering *l, const nir_shader *nir,
            const nir_instr *instr)
{
   const nir_ref *srcs = nir_srcs(nir, instr);
   enum gen_resource_class class = GEN_CLASS_OPAQUE;

   switch (instr->op) {
   case nir_op_load_ubo: class = GEN_CLASS_UNIFORM_BUFFER; break;
   case nir_op_load_ssbo:
   case nir_op_store_ssbo:
   case nir_op_ssbo_atomic:
   case nir_op_ssbo_wide_atomic:
   case nir_op_ssbo_size: class = GEN_CLASS_STORAGE_BUFFER; break;
   case nir_op_tex:
      l->is_selected[class] |= is_selected(nir, srcs[NIR_TEX_SAMPLER]);
      break;
   case nir_op_image_load:
   case nir_op_image_store:
   case nir_op_image_atomic: break;
   default: return false;
   }

   l->is_selected[class] |= is_selected(nir, srcs[0]);
   return (instr->op == nir_op_ssbo_size ||
           instr->op == nir_op_ssbo_wide_atomic) &&
          is_selected(nir, srcs[0]);
}

static void
place(struct gen_lowering *l, struct gen_resource *r, enum gen_aspect aspect)
{
   bool is_sampler = aspect == GEN_ASPECT_SAMPLER;
   __typeof__(l->surfaces) *table = is_sampler ? &l->samplers : &l->surfaces;

   if (table->count + r->elements_used >
       (is_sampler ? MAX_SAMPLERS : MAX_DESCRIPTOR_SURFACES)) {
      r->first_entry[aspect] = IN_MEMORY;
      return;
   }

   r->first_entry[aspect] = (int16_t)table->count;
   for (uint32_t element = 0; element < r->elements_used; element++) {
      *vec_append(l->arena, table) = (struct gen_table_entry){
         .kind = aspect == GEN_ASPECT_BITS ? GEN_SURFACE_IMAGE_BITS
                                           : GEN_SURFACE_DESCRIPTOR,
         .set = r->layout.set,
         .binding = r->layout.binding,
         .element = element,
      };
   }
}

/* An access that cannot know its binding needs all candidates to be alike. */
static void
place_class_alike(struct gen_lowering *l, const nir_shader *nir,
                  enum gen_resource_class class, bool in_memory)
{
   uint64_t total = l->surfaces.count;
   for (uint32_t i = 0; i < nir->resources.count; i++) {
      if (class_of(&nir->resources.data[i]) == class) {
         total += l->resources[i].elements_used;
         in_memory |= l->resources[i].layout.bindless;
      }
   }
   l->selected_in_memory[class] = in_memory || total > MAX_DESCRIPTOR_SURFACES;

   for (uint32_t i = 0; i < nir->resources.count; i++) {
      struct gen_resource *r = &l->resources[i];
      if (class_of(&nir->resources.data[i]) != class)
         continue;
      if (!l->selected_in_memory[class]) {
         place(l, r, GEN_ASPECT_SURFACE);
         continue;
      }
      for (unsigned aspect = 0; aspect < GEN_ASPECT_COUNT; aspect++)
         r->first_entry[aspect] = IN_MEMORY;
   }
}

/* A write names its target by the table index, so the targets come first. */
static void
add_color_targets(struct gen_lowering *l, unsigned count)
{
   for (unsigned target = 0; target < count; target++) {
      *vec_append(l->arena, &l->surfaces) = (struct gen_table_entry){
         .kind = GEN_SURFACE_COLOR_TARGET,
         .element = target,
      };
   }
}

void
gen_bindings_init(struct gen_lowering *l, const nir_shader *nir,
                  const struct gen_pipeline_layout *layout, arena *scratch)
{
   bool sizes_selected = false;
   unsigned num_targets = 1;

   l->resources =
      arena_zalloc(scratch, struct gen_resource, nir->resources.count);
   nir_foreach_ref(nir, ref) {
      const nir_instr *instr = nir_instr_at(nir, ref);
      if (instr->op == nir_op_resource_index)
         note_element(l, nir, instr, layout, scratch->exit);
      else if (nir_op_infos[instr->op].flags & NIR_OP_ACCESS)
         sizes_selected |= note_access(l, nir, instr);
      else if (instr->op == nir_op_store_output &&
               nir_index_slot(instr) < SHADER_MAX_COLOR_TARGETS)
         num_targets = MAX2(num_targets, nir_index_slot(instr) + 1);
   }

   if (nir->info.stage == SHADER_FRAGMENT)
      add_color_targets(l, num_targets);
   for (unsigned class = 0; class < GEN_CLASS_COUNT; class ++) {
      if (l->is_selected[class]) {
         place_class_alike(
            l, nir, class,
            class == GEN_CLASS_OPAQUE ||
               (class == GEN_CLASS_STORAGE_BUFFER && sizes_selected));
      }
   }
}

nir_ref
gen_special_surface(nir_builder *b, struct gen_lowering *l,
                    enum gen_surface_kind kind, unsigned set)
{
   vec_foreach(&l->surfaces, entry) {
      if (entry->kind == kind && entry->set == set)
         return nir_imm_int(b, entry - l->surfaces.data);
   }
   vec_push(l->arena, &l->surfaces,
            (struct gen_table_entry){.kind = kind, .set = set});
   return nir_imm_int(b, l->surfaces.count - 1);
}

static struct gen_resource *
resource_of(const nir_builder *b, const struct gen_lowering *l,
            nir_ref descriptor)
{
   return &l->resources[nir_index_resource(nir_instr_at(b->from, descriptor))];
}

/* A constant past the end is undefined; it must not name another's entry. */
static nir_ref
element_of(nir_builder *b, const struct gen_lowering *l, nir_ref descriptor)
{
   const nir_instr *index = nir_instr_at(b->from, descriptor);
   nir_ref element = b->map[index->src[0]];

   b->flags |= index->flags & NIR_NON_UNIFORM;
   if (!nir_is_literal(b->shader, element)) {
      /* A stray index is reported, and the program goes on. */
      uint32_t last = resource_of(b, l, descriptor)->elements_used - 1;
      return l->request->check ? nir_umin(b, element, nir_imm_int(b, last))
                               : element;
   }
   return nir_imm_int(b,
                      MIN2(nir_const_value(b->shader, element),
                           resource_of(b, l, descriptor)->elements_used - 1));
}

nir_ref
gen_table_index(nir_builder *b, struct gen_lowering *l, nir_ref descriptor,
                enum gen_resource_class class, enum gen_aspect aspect)
{
   if (is_selected(b->from, descriptor))
      return l->selected_in_memory[class] ? NIR_NONE : b->map[descriptor];

   struct gen_resource *r = resource_of(b, l, descriptor);
   if (r->first_entry[aspect] == UNPLACED)
      place(l, r, aspect);
   if (r->first_entry[aspect] == IN_MEMORY)
      return NIR_NONE;
   return nir_iadd(b, element_of(b, l, descriptor),
                   nir_imm_int(b, r->first_entry[aspect]));
}

static nir_ref
descriptor_bytes(nir_builder *b, nir_ref count)
{
   return nir_ishl(b, count,
                   nir_imm_int(b, last_bit(sizeof(struct gen_descriptor)) - 1));
}

nir_ref
gen_descriptor_word(nir_builder *b, struct gen_lowering *l, nir_ref descriptor,
                    size_t offset)
{
   nir_ref set, start;

   if (is_selected(b->from, descriptor)) {
      set = nir_ushr(b, b->map[descriptor],
                     nir_imm_int(b, GEN_IDENTITY_SET_SHIFT));
      start = descriptor_bytes(
         b, nir_iand(b, b->map[descriptor],
                     nir_imm_int(b, GEN_IDENTITY_IN_MEMORY - 1)));
   } else {
      const struct gen_resource *r = resource_of(b, l, descriptor);
      set = gen_special_surface(b, l, GEN_SURFACE_SET_MEMORY, r->layout.set);
      start = nir_iadd(b, descriptor_bytes(b, element_of(b, l, descriptor)),
                       nir_imm_int(b, r->layout.offset));
   }

   /* One load of the whole record serves all its words. */
   uint16_t flags = b->flags;
   b->flags &= NIR_NON_UNIFORM;
   nir_ref word =
      nir_is_const(b->shader, start)
         ? gen_load_constant_word(b, set,
                                  nir_iadd(b, start, nir_imm_int(b, offset)))
         : nir_extract(b, nir_load_ubo(b, 3, 32, set, start), offset / 4);
   b->flags = flags;
   return word;
}

nir_ref
gen_opaque_descriptor(nir_builder *b, struct gen_lowering *l,
                      nir_ref descriptor, enum gen_aspect aspect,
                      bool *is_handle)
{
   static const size_t handles[] = {
      [GEN_ASPECT_SURFACE] =
         offsetof(struct gen_descriptor, image.surface_handle),
      [GEN_ASPECT_SAMPLER] =
         offsetof(struct gen_descriptor, image.sampler_handle),
      [GEN_ASPECT_BITS] = offsetof(struct gen_descriptor, image.bits_handle),
   };

   nir_ref index = gen_table_index(b, l, descriptor, GEN_CLASS_OPAQUE, aspect);
   *is_handle = !index;
   return index ? index
                : gen_descriptor_word(b, l, descriptor, handles[aspect]);
}

/* Unless it is selected, an identity is only ever compared. */
nir_ref
gen_lower_resource_index(nir_builder *b, struct gen_lowering *l,
                         const nir_instr *instr, nir_ref element)
{
   unsigned index = nir_index_resource(instr);
   const struct gen_resource *r = &l->resources[index];
   enum gen_resource_class class = class_of(&b->from->resources.data[index]);

   if (l->is_selected[class] && !l->selected_in_memory[class])
      return nir_iadd(b, element,
                      nir_imm_int(b, r->first_entry[GEN_ASPECT_SURFACE]));

   nir_ref set =
      l->is_selected[class]
         ? gen_special_surface(b, l, GEN_SURFACE_SET_MEMORY, r->layout.set)
         : nir_imm_int(b, r->layout.set);
   uint32_t high = nir_const_value(b->shader, set) << GEN_IDENTITY_SET_SHIFT |
                   GEN_IDENTITY_IN_MEMORY;
   uint32_t first = r->layout.offset / sizeof(struct gen_descriptor);
   return nir_iadd(b, element, nir_imm_int(b, high + first));
}
