/* The SPIR-V front end. Bad input leaves through the arena's error exit, with
 * the offset of the word at fault.
 */
#pragma once

#include "compiler/nir/nir.h"

#define SPIRV_MAX_WORDS (1u << 24)
#define SPIRV_MAX_BYTES (SPIRV_MAX_WORDS * sizeof(uint32_t))

/* A module whose structure and capabilities have been checked. */
struct spirv_module;

/* Takes either byte order. The module may point into `data`, which must be
 * aligned to four bytes.
 */
struct spirv_module *
spirv_parse(const void *data, size_t size,
            const struct spirv_supported_capabilities *supported, arena *a);

/* Entry points of every execution model count; spirv_to_nir() refuses those
 * that are no shader_stage.
 */
unsigned spirv_entry_point_count(const struct spirv_module *module);
const char *spirv_entry_point_name(const struct spirv_module *module,
                                   unsigned entry_point);

/* Returns whether there is one with that name and SpvExecutionModel. */
bool spirv_find_entry_point(const struct spirv_module *module, const char *name,
                            uint32_t model, unsigned *entry_point);

/* Where its OpEntryPoint is: the place of an error in the shader as a whole. */
uint32_t spirv_entry_point_offset(const struct spirv_module *module,
                                  unsigned entry_point);

enum spirv_spec_kind {
   SPIRV_SPEC_BITS, /* `bits` is the constant's own representation. */
   SPIRV_SPEC_TEXT, /* `text` is read according to the constant's type. */
};

struct spirv_specialization {
   uint32_t id;
   enum spirv_spec_kind kind;
   uint64_t bits;
   const char *text;
};

struct spirv_to_nir_options {
   unsigned entry_point;
   const struct spirv_specialization *specializations;
   unsigned num_specializations;
   bool kill_terminates; /* OpKill never demotes. */

   bool multiview;      /* The layer that is drawn to and read is the view's. */
   bool view_is_device; /* ViewIndex reads as DeviceIndex, whatever the view. */
   bool dispatch_base;  /* Workgroups are numbered from load_base_workgroup. */
   bool locate_words;   /* Every nir_line tells its SPIR-V instruction. */
   bool check;          /* Keep what nir_insert_probes() needs. */
   bool check_bounds;   /* Also for the buffers that descriptors name. */
};

/* The shader is allocated in `a`, and does not point into `scratch`. */
nir_shader *spirv_to_nir(const struct spirv_module *module,
                         const struct spirv_to_nir_options *options, arena *a,
                         arena *scratch);

/* Every capability that the front end can translate. */
void spirv_all_capabilities(struct spirv_supported_capabilities *supported);
