/* The scoreboard's work for every instruction. It is inline, and leaves to
 * scoreboard.c whatever might be a hazard. All of it does nothing on hardware
 * that interlocks registers.
 */
#pragma once

#include "intel/sim/eu/eu.h"

/* Checks from here on, with nothing running. */
void eu_scoreboard_start(struct eu_thread *t);

void eu_scoreboard_check_control(struct eu_thread *t);
void eu_scoreboard_check_read(struct eu_thread *t,
                              struct eu_footprint footprint);
void eu_scoreboard_check_write(struct eu_thread *t,
                               struct eu_footprint footprint);

/* Whether reading these bytes, of one register, now would be a hazard. */
bool eu_scoreboard_is_busy(const struct eu_thread *t,
                           struct eu_footprint footprint);

/* All the reads and the write of arithmetic with direct operands. */
void eu_scoreboard_use_operands(struct eu_thread *t);

/* The waits of a sync that names several tokens. */
void eu_scoreboard_sync(struct eu_thread *t);

/* Follows the write, since a message may return into its own payload. */
void eu_scoreboard_hold(struct eu_thread *t, struct eu_footprint src0,
                        struct eu_footprint src1);

static inline void
eu_scoreboard_wait_tokens(struct eu_thread *t, uint16_t tokens, bool for_result)
{
   t->scoreboard.reading &= ~tokens;
   if (for_result)
      t->scoreboard.writing &= ~tokens;
}

static inline void
eu_scoreboard_wait(struct eu_thread *t, bool has_channels)
{
   if (t->interlocked)
      return;

   struct eu_scoreboard *sb = &t->scoreboard;
   struct gen_swsb swsb = t->op->inst.swsb;

   unsigned running = swsb.distance ? swsb.distance - 1 : EU_PIPELINE_DEPTH;
   if (sb->issued - sb->retired > running)
      sb->retired = sb->issued - running;

   /* Taking a busy token waits for the instruction that has it. */
   if (swsb.token_mode != GEN_TOKEN_NONE &&
       (swsb.token_mode == GEN_TOKEN_SET || has_channels ||
        !t->sim->options.cautious)) {
      eu_scoreboard_wait_tokens(t, 1u << swsb.token,
                                swsb.token_mode != GEN_TOKEN_WAIT_SRC);
   }

   if (unlikely(t->op->touches_control || sb->after_control))
      eu_scoreboard_check_control(t);
   sb->pipeline[sb->issued % EU_PIPELINE_SLOTS] = (struct eu_in_order){0};
}

static inline void
eu_scoreboard_read(struct eu_thread *t, struct eu_footprint footprint)
{
   const struct eu_scoreboard *sb = &t->scoreboard;
   if (t->interlocked || !footprint.count)
      return;

   unsigned first = footprint.first, last = first + footprint.count - 1;
   if (footprint.count > 2 ||
       MAX2(sb->written_at[first], sb->written_at[last]) > sb->retired ||
       ((sb->tokens_of[first] | sb->tokens_of[last]) & sb->writing))
      eu_scoreboard_check_read(t, footprint);
}

static inline void
eu_scoreboard_write(struct eu_thread *t, struct eu_footprint footprint)
{
   struct eu_scoreboard *sb = &t->scoreboard;
   if (t->interlocked)
      return;

   if (!t->op->in_order || footprint.count > 2) {
      eu_scoreboard_check_write(t, footprint);
   } else if (footprint.count) {
      unsigned first = footprint.first, last = first + footprint.count - 1;
      if ((sb->tokens_of[first] | sb->tokens_of[last]) &
          (sb->writing | sb->reading))
         eu_scoreboard_check_write(t, footprint);
   }
   if (!t->op->in_order)
      return;

   sb->pipeline[sb->issued % EU_PIPELINE_SLOTS] =
      (struct eu_in_order){t->op, footprint};
   for (unsigned i = 0; i < footprint.count; i++)
      sb->written_at[footprint.first + i] = sb->issued + 1;
}

static inline void
eu_scoreboard_issue(struct eu_thread *t)
{
   if (!t->interlocked)
      t->scoreboard.issued += t->op->in_order;
}
