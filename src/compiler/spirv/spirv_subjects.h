/* What a report can say of an instruction, which is named by the offset of its
 * first word. Names may hold any bytes, and are NULL if there is none.
 */
#pragma once

#include <stdio.h>

#include "compiler/spirv/spirv_to_nir.h"

/* Its SpvOp; OpNop for word 0. */
uint32_t spirv_opcode_at(const struct spirv_module *module, uint32_t word);

/* As spirv-dis --raw-id would, but with numbers for enumerants. */
void spirv_print_instruction(const struct spirv_module *module, uint32_t word,
                             FILE *out);

/* The variable that it accesses, or that an operand of OpPtrDiff is in. */
const char *spirv_accessed_name(const struct spirv_module *module,
                                uint32_t word, unsigned operand);

const char *spirv_binding_name(const struct spirv_module *module, uint32_t set,
                               uint32_t binding);

/* That of a debugPrintfEXT. */
const char *spirv_printf_format(const struct spirv_module *module,
                                uint32_t word);

/* Where an access has its NonUniform, from worst to best. */
enum spirv_non_uniform {
   SPIRV_NOT_DECORATED,
   SPIRV_INDEX_DECORATED,
   SPIRV_MAYBE_DECORATED, /* It comes from a parameter, a phi or a variable. */
   SPIRV_DECORATED,
};

/* For the access's buffer or image, or else for its sampler. */
enum spirv_non_uniform spirv_find_non_uniform(const struct spirv_module *module,
                                              uint32_t word, bool of_sampler);
