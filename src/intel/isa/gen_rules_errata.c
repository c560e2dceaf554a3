/* The errata that span instructions. Breaking one changes no result in a
 * simulator, so only a rule can catch it. The walk is in address order.
 *
 * Intel's two compilers disagree about some of them. Those belong to the strict
 * level, which takes the more careful side.
 */
#include "intel/isa/gen_rules.h"

struct history {
   bool strict;
   const struct gen_inst *previous;
   unsigned unread_flags; /* A bit for f0 and one for f1. */
   bool accumulator_is_dirty;
};

static bool
touches_arf(const struct gen_inst *inst, enum gen_arf kind)
{
   return gen_is_arf(&inst->dst, kind) || gen_is_arf(&inst->src[0], kind);
}

static unsigned
flag_bit(const struct gen_operand *operand)
{
   return gen_is_arf(operand, GEN_ARF_FLAG) ? 1u << (operand->nr & 1) : 0;
}

static void
track_flags(struct history *history, const struct gen_inst *inst)
{
   const unsigned named = 1u << inst->flag / 2;

   history->unread_flags &= ~flag_bit(&inst->src[0]);
   if (inst->predicate == GEN_PRED_ANYV || inst->predicate == GEN_PRED_ALLV)
      history->unread_flags = 0;
   else if (inst->predicate)
      history->unread_flags &= ~named;

   history->unread_flags |= flag_bit(&inst->dst);
   if (inst->cmod && inst->opcode != GEN_OP_SEL && inst->opcode != GEN_OP_CSEL)
      history->unread_flags |= named;
}

static void
track_accumulator(struct history *history, const struct gen_inst *inst)
{
   if (inst->acc_write || gen_is_arf(&inst->dst, GEN_ARF_ACCUMULATOR)) {
      history->accumulator_is_dirty = inst->opcode != GEN_OP_MOV ||
                                      inst->src[0].file != GEN_FILE_IMM ||
                                      inst->src[0].imm != 0;
   }
}

static const char *
check_end_of_thread(const struct gen_device *device,
                    const struct history *history, const struct gen_inst *inst)
{
   REQUIRE(!device->errata.read_flags_before_eot || !history->unread_flags,
           "a written flag must be read before the thread ends");
   REQUIRE(!history->strict || !device->errata.clear_accumulator_before_eot ||
              !history->accumulator_is_dirty,
           "a used accumulator must be zeroed before the thread ends");
   REQUIRE(!device->has_software_scoreboard || inst->swsb.distance == 1,
           "the send that ends the thread needs @1");
   return NULL;
}

static bool
touches_unscored_arf(const struct gen_inst *inst)
{
   return touches_arf(inst, GEN_ARF_STATE) ||
          touches_arf(inst, GEN_ARF_CONTROL) ||
          touches_arf(inst, GEN_ARF_CHANNEL_ENABLE);
}

static const char *
check_pair(const struct gen_device *device, const struct gen_inst *previous,
           const struct gen_inst *inst)
{
   REQUIRE(!device->errata.pow_before_two_register_write ||
              previous->opcode != GEN_OP_MATH ||
              previous->function != GEN_MATH_POW || !gen_is_alu(inst) ||
              gen_is_null(&inst->dst) ||
              inst->exec_size * inst->dst.hstride *
                    gen_type_size(inst->dst.type) <=
                 GEN_GRF_BYTES,
           "pow may not be followed by a write of two registers");
   REQUIRE(!device->has_software_scoreboard ||
              !touches_unscored_arf(previous) || inst->swsb.distance == 1,
           "the instruction after a use of sr0, cr0 or ce0 needs @1");
   REQUIRE(!device->has_software_scoreboard || !touches_unscored_arf(inst) ||
              inst->swsb.distance == 1 ||
              (previous->opcode == GEN_OP_SYNC && previous->swsb.distance == 1),
           "a use of sr0, cr0 or ce0 needs @1");
   return NULL;
}

static const char *
check_else(const struct gen_listing *kernel, const struct gen_listed_inst *at)
{
   const struct gen_listed_inst *join =
      gen_listing_find(kernel, at->offset + at->inst.jip);

   REQUIRE(at->inst.branch_control && join->inst.opcode == GEN_OP_NOP &&
              join[1].offset == at->offset + at->inst.uip,
           "else must have branch control and join at a nop before its endif");
   return NULL;
}

/* The base level forbids a modifier on the narrow factor alone. */
static const char *
check_mixed_multiply(const struct gen_inst *inst)
{
   if (inst->opcode != GEN_OP_MUL && inst->opcode != GEN_OP_MAD)
      return NULL;

   const struct gen_operand *a = &inst->src[inst->opcode == GEN_OP_MAD],
                            *b = a + 1;
   REQUIRE(gen_type_is_float(a->type) ||
              gen_type_size(a->type) == gen_type_size(b->type) ||
              !(a->negate || a->abs || b->negate || b->abs),
           "neither factor of a 32 by 16 bit multiply takes a modifier");
   return NULL;
}

static const char *
check_sequence(const struct gen_listing *kernel, bool strict,
               const struct gen_listed_inst **culprit)
{
   const struct gen_device *device = kernel->device;
   struct history history = {.strict = strict};

   gen_listing_foreach(kernel, at) {
      const struct gen_inst *inst = &at->inst;
      *culprit = at;

      track_flags(&history, inst);
      track_accumulator(&history, inst);
      if (inst->send.eot)
         CHECK(check_end_of_thread(device, &history, inst));
      if (history.previous)
         CHECK(check_pair(device, history.previous, inst));
      if (strict && inst->opcode == GEN_OP_ELSE &&
          device->errata.else_joins_at_nop)
         CHECK(check_else(kernel, at));
      if (strict)
         CHECK(gen_check_halves(inst));
      if (strict && device->ver == 12)
         CHECK(check_mixed_multiply(inst));
      history.previous = inst;
   }
   return NULL;
}

/* A fused thread runs its partner's blocks with no channel enabled. Walking
 * backward meets the end of each construct first, and only the end says where
 * a loop starts.
 */
static const char *
check_unmasked_sends(const struct gen_listing *kernel, bool strict,
                     const struct gen_listed_inst **culprit)
{
   uint32_t first_halt = UINT32_MAX;
   gen_listing_foreach(kernel, at) {
      if (at->inst.opcode == GEN_OP_HALT)
         first_halt = MIN2(first_halt, at->offset);
   }

   uint32_t divergent_from = UINT32_MAX;
   unsigned open_ifs = 0;
   for (uint32_t i = kernel->count; i-- > 0;) {
      const struct gen_listed_inst *at = *culprit = &kernel->insts[i];
      const struct gen_inst *inst = &at->inst;

      open_ifs += inst->opcode == GEN_OP_ENDIF;
      open_ifs -= inst->opcode == GEN_OP_IF;
      if (inst->opcode == GEN_OP_WHILE)
         divergent_from = MIN2(divergent_from, at->offset + inst->jip);
      if (inst->opcode == GEN_OP_HALT)
         divergent_from = MIN2(divergent_from, first_halt);

      /* The harm is certain where live channels computed the descriptor. */
      const bool is_at_risk =
         strict || inst->send.desc_in_a0 || inst->send.ex_desc_in_a0;
      REQUIRE(
         !gen_has_flag(inst, GEN_OPF_SEND) || !inst->no_mask ||
            inst->predicate || !is_at_risk ||
            (open_ifs == 0 && at->offset < divergent_from),
         "a NoMask send in control flow must be predicated on any channel");
   }
   return NULL;
}

/* Only an instruction that covers every channel of the kernel is sure of one.
 */
static const char *
check_first_inst(const struct gen_listing *kernel,
                 const struct gen_listed_inst **culprit)
{
   const struct gen_inst *first = &kernel->insts[0].inst;
   unsigned width = 0;

   gen_listing_foreach(kernel, at) {
      if (!at->inst.no_mask)
         width = MAX2(width, (unsigned)at->inst.channel + at->inst.exec_size);
   }

   *culprit = kernel->insts;
   REQUIRE(first->no_mask || first->exec_size == width,
           "the first instruction must be NoMask or cover every channel");
   return NULL;
}

const char *
gen_check_errata(const struct gen_listing *kernel, bool strict,
                 const struct gen_listed_inst **culprit)
{
   if (strict && kernel->device->errata.first_instruction_needs_channel)
      CHECK(check_first_inst(kernel, culprit));
   if (kernel->device->errata.predicate_nomask_sends)
      CHECK(check_unmasked_sends(kernel, strict, culprit));
   return check_sequence(kernel, strict, culprit);
}
