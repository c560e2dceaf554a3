/* Encoding, decoding, disassembly and validation of machine code. */
#pragma once

#include <stdio.h>

#include "intel/isa/gen_inst.h"
#include "util/error.h"

#define GEN_INST_BYTES 16
#define GEN_COMPACT_INST_BYTES 8

/* The most that gen_disassemble() and gen_validate() take. */
#define GEN_MAX_KERNEL_BYTES (64u << 20)

/* Writes the 16-byte form. The instruction must pass gen_validate_inst(). */
void gen_encode(const struct gen_device *device, const struct gen_inst *inst,
                uint8_t bytes[GEN_INST_BYTES]);

/* Returns false, with `compact` untouched, if there is no 8-byte form. The
 * two arrays may be the same. Jump offsets are taken as they are. A move of an
 * immediate may change to types that copy the same bits.
 */
bool gen_compact(const struct gen_device *device,
                 const uint8_t bytes[GEN_INST_BYTES],
                 uint8_t compact[GEN_COMPACT_INST_BYTES]);

/* Decodes the instruction at `offset`, of either size. A bit that neither has a
 * meaning nor is known to be ignored is an error.
 */
bool gen_decode(const struct gen_device *device, const uint8_t *code,
                size_t size, size_t offset, struct gen_inst *inst,
                struct error *error);

static inline unsigned
gen_inst_size(const struct gen_inst *inst)
{
   return inst->compacted ? GEN_COMPACT_INST_BYTES : GEN_INST_BYTES;
}

#define GEN_INST_TEXT_SIZE 256

/* One line in iga64's syntax. `offset` names the labels of a jump. */
void gen_format_inst(const struct gen_device *device,
                     const struct gen_inst *inst, size_t offset,
                     char text[GEN_INST_TEXT_SIZE]);

/* A whole kernel, with labels. Prints nothing if it does not decode. */
bool gen_disassemble(const struct gen_device *device, const uint8_t *code,
                     size_t size, FILE *out, struct error *error);

/* Returns the region, type or encoding rule that is broken, or NULL. */
const char *gen_validate_inst(const struct gen_device *device,
                              const struct gen_inst *inst);

/* Checks each instruction, and the rules that span several. */
bool gen_validate(const struct gen_device *device, const uint8_t *code,
                  size_t size, struct error *error);

/* For our own code. Adds the precautions that only one of Mesa and Intel's
 * compiler takes, and that the other's kernels would fail.
 */
bool gen_validate_strictly(const struct gen_device *device, const uint8_t *code,
                           size_t size, struct error *error);
