/* The validator's entry points, and the rules that ask whether each field has
 * a value that this generation can encode. The other rules rely on these.
 */
#include <stdlib.h>

#include "intel/isa/gen_rules.h"

static bool
is_among(unsigned value, unsigned codes)
{
   return value < 16 && (codes >> value & 1);
}

static const char *
check_channels(const struct gen_inst *inst)
{
   const bool may_lack_size = inst->opcode == GEN_OP_NOP ||
                              inst->opcode == GEN_OP_SYNC ||
                              inst->opcode == GEN_OP_WAIT;
   const unsigned size =
      may_lack_size ? MAX2(inst->exec_size, 1) : inst->exec_size;

   REQUIRE(is_power_of_two(size) && size <= 32,
           "the execution size must be a power of two up to 32");
   REQUIRE(inst->channel % MAX2(size, 4) == 0 && inst->channel < 32,
           "the channel offset must be a multiple of 4 and of the execution "
           "size, below 32");
   REQUIRE(inst->opcode != GEN_OP_JMPI || (size == 1 && inst->no_mask),
           "jmpi has one channel and is NoMask");
   REQUIRE(inst->predicate <= GEN_PRED_ALL32H && inst->flag < 4,
           "no such predicate or flag");
   return NULL;
}

static const char *
check_scoreboard(const struct gen_device *device, const struct gen_inst *inst)
{
   const struct gen_swsb swsb = inst->swsb;

   REQUIRE(device->has_software_scoreboard ||
              (!swsb.distance && !swsb.token_mode),
           "only Gen12 has a software scoreboard");
   REQUIRE(swsb.distance <= 7 && swsb.token < GEN_TOKEN_COUNT &&
              swsb.token_mode <= GEN_TOKEN_WAIT_SRC,
           "no such scoreboard distance or token");
   REQUIRE(swsb.token_mode != GEN_TOKEN_SET || gen_is_out_of_order(inst),
           "only send and math take a token");
   REQUIRE(
      !swsb.distance || !swsb.token_mode ||
         swsb.token_mode ==
            (gen_is_out_of_order(inst) ? GEN_TOKEN_SET : GEN_TOKEN_WAIT_DST),
      "a distance combines only with $t on send and math, and $t.dst "
      "elsewhere");
   return NULL;
}

static const char *
check_options(const struct gen_device *device, const struct gen_inst *inst)
{
   const bool is_send = gen_has_flag(inst, GEN_OPF_SEND);

   REQUIRE(device->ver == 9 || !(inst->align16 || inst->thread_switch ||
                                 inst->no_dd_check || inst->no_dd_clear),
           "Gen12 has no Align16, thread switch or dependency control");
   REQUIRE(!inst->atomic || !inst->thread_switch,
           "an atomic instruction cannot switch threads");
   REQUIRE(gen_is_alu(inst) || !(inst->no_dd_check || inst->no_dd_clear),
           "only ALU instructions have dependency control");
   REQUIRE(inst->opcode != GEN_OP_NOP || !(inst->atomic || inst->thread_switch),
           "nop has no thread control");
   REQUIRE(!inst->serialize || (is_send && device->has_fused_eus),
           "only a Gen12 send can be serialised");
   REQUIRE(!inst->send.eot || is_send, "only a send can end the thread");
   REQUIRE(!inst->branch_control || gen_has_flag(inst, GEN_OPF_BRANCH_CONTROL),
           "only if, else and goto have branch control");
   REQUIRE(
      gen_is_alu(inst) ||
         !(inst->cmod || inst->saturate || inst->acc_write || inst->align16),
      "only ALU instructions have a condition, saturation, AccWrEn or Align16");
   return NULL;
}

static const char *
check_condition(const struct gen_inst *inst)
{
   REQUIRE(is_among(inst->cmod, GEN_CMOD_CODES),
           "no such conditional modifier");
   REQUIRE(!inst->cmod || !gen_has_flag(inst, GEN_OPF_NO_CMOD),
           "this opcode takes no conditional modifier");
   REQUIRE(!inst->saturate || !gen_has_flag(inst, GEN_OPF_NO_SATURATE),
           "this opcode cannot saturate");

   switch (inst->opcode) {
   case GEN_OP_CMP:
   case GEN_OP_CMPN:
      REQUIRE(inst->cmod, "a comparison needs a condition");
      break;
   case GEN_OP_SEL:
      REQUIRE(!inst->cmod != !inst->predicate,
              "sel needs a predicate or a condition, not both");
      break;
   case GEN_OP_CSEL:
      REQUIRE(inst->cmod && !inst->predicate,
              "csel needs a condition and no predicate");
      break;
   case GEN_OP_MATH:
      REQUIRE(is_among(inst->function, GEN_MATH_CODES),
              "no such math function");
      break;
   case GEN_OP_SYNC:
      REQUIRE(is_among(inst->function, GEN_SYNC_CODES),
              "no such sync function");
      REQUIRE(gen_is_null(&inst->src[0]) ||
                 (inst->src[0].file == GEN_FILE_IMM && gen_syncs_tokens(inst)),
              "only sync.allrd and sync.allwr have a source, a mask of tokens");
      break;
   case GEN_OP_ELSE:
   case GEN_OP_ENDIF:
   case GEN_OP_WAIT:
   case GEN_OP_NOP:
      REQUIRE(!inst->predicate, "this opcode takes no predicate");
      break;
   default: break;
   }
   return NULL;
}

static bool
arf_exists(const struct gen_operand *reg)
{
   /* The accumulators count the eight of the math macros. */
   static const uint8_t counts[16] = {1, 1, 10, 2, 1, 0, 0, 2, 1, 1, 1, 1, 1};
   return (reg->nr & 0xf) < counts[reg->nr >> 4];
}

static const char *
check_operand(const struct gen_operand *reg)
{
   REQUIRE(reg->file <= GEN_FILE_IMM && reg->type < GEN_TYPE_COUNT,
           "no such register file or type");
   if (reg->file == GEN_FILE_IMM)
      return NULL;

   REQUIRE(reg->type < GEN_TYPE_UV, "only an immediate has a vector type");
   if (reg->indirect) {
      REQUIRE(reg->file == GEN_FILE_GRF && reg->subnr < 16 &&
                 reg->indirect_offset >= -512 && reg->indirect_offset < 512,
              "an indirect operand is a word of a0 plus a 10-bit offset into "
              "the GRF");
   } else {
      REQUIRE(reg->subnr < GEN_GRF_BYTES &&
                 (reg->file == GEN_FILE_GRF ? reg->nr < GEN_GRF_COUNT
                                            : arf_exists(reg)),
              "no such register");
   }
   return NULL;
}

static const char *
check_operands(const struct gen_inst *inst)
{
   CHECK(check_operand(&inst->dst));
   for (unsigned n = 0; n < ARRAY_SIZE(inst->src); n++)
      CHECK(check_operand(&inst->src[n]));

   REQUIRE(inst->dst.file != GEN_FILE_IMM && !inst->dst.negate &&
              !inst->dst.abs,
           "a destination is a register, with no modifier");
   if (gen_has_flag(inst, GEN_OPF_JIP)) {
      REQUIRE(gen_is_null(&inst->src[0]) ||
                 gen_has_register_target(inst->opcode),
              "this branch takes no register");
   }
   return NULL;
}

const char *
gen_validate_inst(const struct gen_device *device, const struct gen_inst *inst)
{
   REQUIRE(inst->opcode != GEN_OP_ILLEGAL && inst->opcode < GEN_OP_COUNT,
           "illegal opcode");
   const struct gen_opcode_info *info = &gen_opcode_infos[inst->opcode];
   REQUIRE((device->ver == 12 ? info->gen12 : info->gen9) != GEN_OPCODE_ABSENT,
           "this generation lacks the opcode");

   CHECK(check_channels(inst));
   CHECK(check_scoreboard(device, inst));
   CHECK(check_options(device, inst));
   CHECK(check_condition(inst));
   CHECK(check_operands(inst));

   if (gen_has_flag(inst, GEN_OPF_SEND))
      return gen_check_send(device, inst);
   if (!gen_is_alu(inst))
      return NULL;

   struct gen_inst settled = *inst;
   settled.dst = gen_settled_dst(inst);
   CHECK(gen_check_types(device, &settled));
   return gen_check_regions(device, &settled);
}

/* Both zeros and a compacted nop are in use as padding. */
static void
drop_padding(struct gen_listing *kernel)
{
   while (kernel->count > 0) {
      const struct gen_listed_inst *last = &kernel->insts[kernel->count - 1];
      if (last->inst.opcode != GEN_OP_ILLEGAL &&
          last->inst.opcode != GEN_OP_NOP)
         break;
      kernel->count--;
   }
}

static const char *
check_kernel(const struct gen_listing *kernel, bool strict,
             const struct gen_listed_inst **culprit)
{
   gen_listing_foreach(kernel, at) {
      *culprit = at;
      CHECK(gen_validate_inst(kernel->device, &at->inst));
   }
   CHECK(gen_check_flow(kernel, culprit));
   return gen_check_errata(kernel, strict, culprit);
}

static bool
validate(const struct gen_device *device, const uint8_t *code, size_t size,
         bool strict, struct error *error)
{
   struct gen_listing kernel;
   if (!gen_listing_decode(device, code, size, &kernel, error))
      return false;
   drop_padding(&kernel);

   bool is_valid = true;
   if (kernel.count == 0) {
      is_valid = error_set(error, ERROR_INVALID, 0, "the kernel is empty");
   } else {
      const struct gen_listed_inst *culprit = kernel.insts;
      const char *rule = check_kernel(&kernel, strict, &culprit);
      if (rule)
         is_valid = gen_listing_fault(&kernel, culprit, rule, error);
   }

   free(kernel.insts);
   return is_valid;
}

bool
gen_validate(const struct gen_device *device, const uint8_t *code, size_t size,
             struct error *error)
{
   return validate(device, code, size, false, error);
}

bool
gen_validate_strictly(const struct gen_device *device, const uint8_t *code,
                      size_t size, struct error *error)
{
   return validate(device, code, size, true, error);
}
