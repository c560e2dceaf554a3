/* How the stages of a pipeline hand their outputs on through the URB, whose
 * entries are rows of slots of four words.
 */
#pragma once

#include "compiler/nir/nir_passes.h"
#include "intel/compiler/gen_compile.h"

#define GEN_SLOT_BYTES 16

/* The most that one URB write takes. */
#define GEN_SLOTS_PER_WRITE 2

enum {
   GEN_HEADER_SLOT,
   GEN_POSITION_SLOT,
   GEN_FIRST_FREE_SLOT,
};

/* A patch's entry is the tessellation levels, its own slots, and then those of
 * each vertex.
 */
struct gen_patch_layout {
   int8_t urb_slot[2][SLOT_COUNT]; /* In a vertex, and in the patch; or -1. */
   uint8_t first_vertex_slot, vertex_slots;
};

/* The layouts of what a shader reads and writes through entries. */
struct gen_entry_layouts {
   const struct gen_device *device;
   struct gen_vertex_info input;
   struct gen_patch_layout patch;
};

/* Links the shaders, clears their kernels but for the layout of their entries,
 * and leaves only the accesses to entries that the back end selects.
 */
void gen_link_stages(const struct gen_compile_request *request,
                     struct nir_pass_runner *runners,
                     struct gen_kernel *kernels, uint32_t *failed_stage);

void gen_lower_entries(nir_builder *b, const struct gen_entry_layouts *layouts);
void gen_lower_emits(nir_builder *b, struct gen_kernel *kernel);
