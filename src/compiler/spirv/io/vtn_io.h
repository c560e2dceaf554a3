/* Where the words of inputs and outputs lie. */
#pragma once

#include "compiler/spirv/vtn_private.h"

/* A built-in is a system value, or else lies in a slot. */
struct vtn_built_in {
   uint16_t id;
   uint8_t input_stages, output_stages;
   uint8_t words; /* At most. */
   nir_op op;
   uint8_t slot;
};

struct vtn_io_word {
   const struct vtn_built_in *built_in; /* NULL for one with a location. */
   uint16_t flags;                      /* enum vtn_decoration_flags */
   uint8_t slot, component;
   uint8_t array_size; /* Of a built-in. */
};

static inline bool
vtn_is_built_in(const struct vtn_io_word *io, SpvBuiltIn id)
{
   return io->built_in && io->built_in->id == id;
}

/* Four times the slot, plus the component. */
static inline unsigned
vtn_position_of(const struct vtn_builder *b, const struct vtn_io_word *io)
{
   bool is_cull = vtn_is_built_in(io, SpvBuiltInCullDistance);
   return io->slot * 4 + io->component +
          (is_cull ? b->info->clip_distances : 0);
}

/* The same, where cull distances have their own slots. */
static inline unsigned
vtn_entry_position(const struct vtn_io_word *io)
{
   bool is_cull = vtn_is_built_in(io, SpvBuiltInCullDistance);
   return (is_cull ? SLOT_CULL_0 : io->slot) * 4 + io->component;
}
