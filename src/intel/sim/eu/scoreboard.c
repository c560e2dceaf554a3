/* Gen12's software scoreboard. Every instruction takes effect at once here,
 * but counts as running for as long as the hardware could take. Touching what
 * a running instruction uses is a fault, so no timing can change a result.
 */
#include "intel/sim/eu/scoreboard.h"

void
eu_scoreboard_start(struct eu_thread *t)
{
   t->interlocked = t->runs_natively = false;
   memset(&t->scoreboard, 0, offsetof(struct eu_scoreboard, pipeline));
}

void
eu_scoreboard_check_control(struct eu_thread *t)
{
   struct eu_scoreboard *sb = &t->scoreboard;
   bool needs_wait =
      t->sim->options.cautious ? t->op->touches_control : t->op->touches_modes;

   if (t->op->inst.opcode == GEN_OP_SYNC || !(needs_wait || sb->after_control))
      return;
   if (sb->retired != sb->issued) {
      eu_fault(t, "scoreboard hazard: an access to sr0, cr0 or ce0 needs @1 on "
                  "it and on the next instruction");
   }
   sb->after_control = needs_wait;
}

/* Names the first register that two footprints share. */
static _Noreturn void
hazard(const struct eu_thread *t, const char *kind, struct eu_footprint a,
       struct eu_footprint b, const struct eu_op *other, const char *wait)
{
   unsigned nr = MAX2(a.first, b.first);
   bool general = nr < GEN_GRF_COUNT;

   eu_fault(t,
            "scoreboard hazard: %s of %c%u needs %s, for the instruction at "
            "offset %u",
            kind, general ? 'r' : 'a', general ? nr : 0, wait, other->offset);
}

static void
check_distance(const struct eu_thread *t, const char *kind, uint64_t position,
               struct eu_footprint mine, struct eu_footprint theirs)
{
   const struct eu_scoreboard *sb = &t->scoreboard;
   if (likely(!eu_overlap(mine, theirs)))
      return;

   char wait[8];
   snprintf(wait, sizeof(wait), "@%u",
            (unsigned)MIN2(sb->issued - position, 7));
   hazard(t, kind, mine, theirs, sb->pipeline[position % EU_PIPELINE_SLOTS].op,
          wait);
}

static void
check_token(const struct eu_thread *t, const char *kind, unsigned token,
            const char *side, struct eu_footprint mine,
            struct eu_footprint theirs)
{
   if (likely(!eu_overlap(mine, theirs)))
      return;

   char wait[16];
   snprintf(wait, sizeof(wait), "$%u.%s", token, side);
   hazard(t, kind, mine, theirs, t->scoreboard.tokens[token].op, wait);
}

static uint16_t
tokens_near(const struct eu_scoreboard *sb, struct eu_footprint footprint)
{
   uint16_t tokens = 0;
   for (unsigned i = 0; i < footprint.count; i++)
      tokens |= sb->tokens_of[footprint.first + i];
   return tokens;
}

void
eu_scoreboard_check_read(struct eu_thread *t, struct eu_footprint footprint)
{
   const struct eu_scoreboard *sb = &t->scoreboard;
   if (footprint.first >= GEN_GRF_COUNT && !t->sim->options.cautious)
      return;

   uint64_t newest = 0;
   for (unsigned i = 0; i < footprint.count; i++)
      newest = MAX2(newest, sb->written_at[footprint.first + i]);

   for (uint64_t i = newest; i-- > sb->retired;) {
      check_distance(t, "read after write", i, footprint,
                     sb->pipeline[i % EU_PIPELINE_SLOTS].dst);
   }
   foreach_bit(token, sb->writing & tokens_near(sb, footprint)) {
      check_token(t, "read after write", token, "dst", footprint,
                  sb->tokens[token].dst);
   }
}

bool
eu_scoreboard_is_busy(const struct eu_thread *t, struct eu_footprint footprint)
{
   const struct eu_scoreboard *sb = &t->scoreboard;
   bool busy = false;

   if (t->interlocked)
      return t->op->busy[footprint.first / 64] >> footprint.first % 64 & 1;
   for (uint64_t i = sb->written_at[footprint.first]; i-- > sb->retired;)
      busy |= eu_overlap(footprint, sb->pipeline[i % EU_PIPELINE_SLOTS].dst);
   foreach_bit(token, sb->writing & tokens_near(sb, footprint))
      busy |= eu_overlap(footprint, sb->tokens[token].dst);
   return busy;
}

/* An out-of-order result can overtake the in-order pipeline. */
static void
check_overtaking(const struct eu_thread *t, struct eu_footprint footprint)
{
   const struct eu_scoreboard *sb = &t->scoreboard;

   for (uint64_t i = sb->issued; i-- > sb->retired;) {
      const struct eu_in_order *other = &sb->pipeline[i % EU_PIPELINE_SLOTS];
      check_distance(t, "write after write", i, footprint, other->dst);
      for (unsigned s = 0; other->op && s < other->op->num_srcs; s++) {
         check_distance(t, "write after read", i, footprint,
                        other->op->src[s].footprint);
      }
   }
}

static struct eu_in_flight *
own_token(struct eu_thread *t, struct eu_footprint touched)
{
   struct eu_scoreboard *sb = &t->scoreboard;
   struct gen_swsb swsb = t->op->inst.swsb;

   if (swsb.token_mode != GEN_TOKEN_SET)
      eu_fault(t, "scoreboard hazard: it finishes out of order, with no token");
   for (unsigned i = 0; i < touched.count; i++)
      sb->tokens_of[touched.first + i] |= 1u << swsb.token;
   sb->tokens[swsb.token].op = t->op;
   return &sb->tokens[swsb.token];
}

void
eu_scoreboard_check_write(struct eu_thread *t, struct eu_footprint footprint)
{
   struct eu_scoreboard *sb = &t->scoreboard;
   uint16_t near = tokens_near(sb, footprint);
   foreach_bit(token, sb->writing & near) {
      check_token(t, "write after write", token, "dst", footprint,
                  sb->tokens[token].dst);
   }
   foreach_bit(token, sb->reading & near) {
      for (unsigned s = 0; s < 2; s++) {
         check_token(t, "write after read", token, "src", footprint,
                     sb->tokens[token].src[s]);
      }
   }

   if (!t->op->in_order && footprint.count) {
      check_overtaking(t, footprint);
      own_token(t, footprint)->dst = footprint;
      sb->writing |= 1u << t->op->inst.swsb.token;
   }
}

void
eu_scoreboard_hold(struct eu_thread *t, struct eu_footprint src0,
                   struct eu_footprint src1)
{
   if (t->interlocked)
      return;

   own_token(t, src0)->src[0] = src0;
   own_token(t, src1)->src[1] = src1;
   t->scoreboard.reading |= 1u << t->op->inst.swsb.token;
}

void
eu_scoreboard_use_operands(struct eu_thread *t)
{
   const struct eu_op *op = t->op;

   for (unsigned s = 0; s < op->num_srcs; s++)
      eu_scoreboard_read(t, op->src[s].footprint);
   eu_scoreboard_write(t, op->dst.footprint);
   if (!op->in_order)
      eu_scoreboard_hold(t, op->src[0].footprint, op->src[1].footprint);
}

void
eu_scoreboard_sync(struct eu_thread *t)
{
   const struct gen_inst *inst = &t->op->inst;
   const struct gen_operand *list = &inst->src[0];

   if (!t->interlocked && inst->opcode == GEN_OP_SYNC &&
       (inst->function == GEN_SYNC_ALLRD || inst->function == GEN_SYNC_ALLWR)) {
      eu_scoreboard_wait_tokens(
         t, list->file == GEN_FILE_IMM ? list->imm : UINT16_MAX,
         inst->function == GEN_SYNC_ALLWR);
   }
}
