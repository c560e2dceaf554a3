/* The validator's rules, in groups. Each function returns the first rule that
 * is broken, or NULL, and may assume that the groups above it have passed.
 */
#pragma once

#include "intel/isa/gen_listing.h"

/* The tests read the messages from the source, and demand a case for each. */
#define REQUIRE(condition, message)                                            \
   do {                                                                        \
      if (!(condition))                                                        \
         return message;                                                       \
   } while (0)

#define CHECK(call)                                                            \
   do {                                                                        \
      const char *broken_rule = call;                                          \
      if (broken_rule)                                                         \
         return broken_rule;                                                   \
   } while (0)

static inline bool
gen_is_arf(const struct gen_operand *operand, enum gen_arf kind)
{
   return operand->file == GEN_FILE_ARF && (operand->nr & 0xf0) == kind;
}

static inline bool
gen_is_direct_grf(const struct gen_operand *operand)
{
   return operand->file == GEN_FILE_GRF && !operand->indirect;
}

/* An instruction that computes a destination from sources with regions. */
static inline bool
gen_is_alu(const struct gen_inst *inst)
{
   return gen_opcode_infos[inst->opcode].has_dst &&
          !gen_has_flag(inst, GEN_OPF_SEND | GEN_OPF_BRANCH);
}

/* In bytes: that of the widest source, and at least a word. */
static inline unsigned
gen_execution_type_size(const struct gen_inst *inst)
{
   unsigned size = 2;
   for (unsigned n = 0; n < gen_num_srcs(inst); n++)
      size = MAX2(size, gen_type_size(inst->src[n].type));
   return size;
}

/* Whether half and single floats meet, which has rules of its own. The 16-bit
 * immediate of a three-source instruction is widened before that.
 */
static inline bool
gen_mixes_floats(const struct gen_inst *inst)
{
   unsigned types = 1u << inst->dst.type;
   for (unsigned n = 0; n < gen_num_srcs(inst); n++) {
      if (inst->src[n].file != GEN_FILE_IMM || gen_num_srcs(inst) < 3)
         types |= 1u << inst->src[n].type;
   }
   return types >> GEN_TYPE_F & types >> GEN_TYPE_HF & 1;
}

const char *gen_check_send(const struct gen_device *device,
                           const struct gen_inst *inst);

/* For ALU instructions, with gen_settled_dst() applied. */
const char *gen_check_types(const struct gen_device *device,
                            const struct gen_inst *inst);
const char *gen_check_regions(const struct gen_device *device,
                              const struct gen_inst *inst);

/* For the strict level alone. */
const char *gen_check_halves(const struct gen_inst *inst);

/* These set `*culprit` to the instruction at fault. */
const char *gen_check_flow(const struct gen_listing *kernel,
                           const struct gen_listed_inst **culprit);
const char *gen_check_errata(const struct gen_listing *kernel, bool strict,
                             const struct gen_listed_inst **culprit);
