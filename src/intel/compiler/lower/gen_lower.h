/* The NIR lowerings that are particular to Gen and to Tarn's binding model.
 *
 * Afterwards a buffer source is a binding table index. An image, texture or
 * sampler source is a table index too, or a handle if the access says
 * `bindless`. Buffers that have no table entry are reached through their
 * 64-bit address.
 */
#pragma once

#include "compiler/nir/nir_builder.h"
#include "intel/compiler/gen_compile.h"

/* What an access wants of a descriptor. */
enum gen_aspect {
   GEN_ASPECT_SURFACE,
   GEN_ASPECT_SAMPLER,
   GEN_ASPECT_BITS, /* See GEN_SURFACE_IMAGE_BITS. */
   GEN_ASPECT_COUNT,
};

enum gen_resource_class {
   GEN_CLASS_UNIFORM_BUFFER,
   GEN_CLASS_STORAGE_BUFFER,
   GEN_CLASS_OPAQUE,
   GEN_CLASS_COUNT,
};

struct gen_resource {
   struct gen_binding_layout layout;
   uint32_t elements_used;
   int16_t first_entry[GEN_ASPECT_COUNT]; /* Or below 0; see gen_bindings.c. */
};

struct gen_lowering {
   const struct gen_compile_request *request;
   struct gen_kernel *kernel;
   arena *arena; /* The kernel's. */

   struct gen_resource *resources;
   /* Whether a descriptor is accessed through a phi or a select, so that its
    * binding is not known.
    */
   bool is_selected[GEN_CLASS_COUNT], selected_in_memory[GEN_CLASS_COUNT];
   VEC(struct gen_table_entry) surfaces, samplers;
   nir_ref alpha; /* Of target 0, once its store has been passed. */
};

/* ---- gen_bindings.c ---- */

struct gen_pipeline_layout gen_default_layout(const nir_shader *const *shaders,
                                              unsigned count, arena *a);

void gen_bindings_init(struct gen_lowering *l, const nir_shader *nir,
                       const struct gen_pipeline_layout *layout,
                       arena *scratch);

/* The index of an entry that is no descriptor, added on first use. */
nir_ref gen_special_surface(nir_builder *b, struct gen_lowering *l,
                            enum gen_surface_kind kind, unsigned set);

/* In these, `descriptor` is an instruction of b->from. */

/* A table index, or NIR_NONE if the binding has no entries. */
nir_ref gen_table_index(nir_builder *b, struct gen_lowering *l,
                        nir_ref descriptor, enum gen_resource_class class,
                        enum gen_aspect aspect);

/* One word of its gen_descriptor. */
nir_ref gen_descriptor_word(nir_builder *b, struct gen_lowering *l,
                            nir_ref descriptor, size_t offset);

/* A table index, or else a handle. */
nir_ref gen_opaque_descriptor(nir_builder *b, struct gen_lowering *l,
                              nir_ref descriptor, enum gen_aspect aspect,
                              bool *is_handle);

nir_ref gen_lower_resource_index(nir_builder *b, struct gen_lowering *l,
                                 const nir_instr *instr, nir_ref element);

/* ---- gen_push.c ---- */

void gen_choose_push_ranges(struct gen_lowering *l, const nir_shader *nir,
                            arena *scratch);

/* The word at `offset` of `source` from the payload, or NIR_NONE. */
nir_ref gen_load_if_pushed(nir_builder *b, const struct gen_lowering *l,
                           struct gen_table_entry source, uint32_t offset);

/* Where a load reads, if that is known now and may be pushed. */
bool gen_pushable_place(const struct gen_lowering *l, const nir_shader *nir,
                        const nir_instr *load, struct gen_table_entry *source,
                        uint32_t *offset);

/* ---- Lowerings for nir_lower(), whose data is a struct gen_lowering ---- */

nir_ref gen_lower_alu(nir_builder *b, const nir_instr *instr,
                      const nir_ref *srcs, void *data);
nir_ref gen_lower_buffers(nir_builder *b, const nir_instr *instr,
                          const nir_ref *srcs, void *data);
nir_ref gen_lower_textures(nir_builder *b, const nir_instr *instr,
                           const nir_ref *srcs, void *data);
nir_ref gen_lower_images(nir_builder *b, const nir_instr *instr,
                         const nir_ref *srcs, void *data);
nir_ref gen_lower_sample_inputs(nir_builder *b, const nir_instr *instr,
                                const nir_ref *srcs, void *data);

/* One word of a raw buffer that nothing writes. */
nir_ref gen_load_constant_word(nir_builder *b, nir_ref surface, nir_ref offset);

/* The coordinates of a dimension, without the layer. */
static inline unsigned
gen_dim_coordinates(enum nir_dim dim)
{
   return dim == NIR_DIM_1D || dim == NIR_DIM_BUFFER ? 1
          : dim == NIR_DIM_3D || dim == NIR_DIM_CUBE ? 3
                                                     : 2;
}

/* An image access's sources are the image, x, y, z, a sample, then its data. */
#define GEN_IMAGE_DATA_SRC 5
