/* Proves once, for every path through a kernel, what the scoreboard would check
 * in each thread.
 *
 * What is still running depends only on the path taken, so the scoreboard
 * itself is walked along each branch until its state repeats. Every instruction
 * is taken to have channels, which can only add hazards. A kernel that fails,
 * or has too many states, is simply checked as it runs.
 *
 * Two things are known only then. The lengths in a descriptor that is computed
 * are taken to be those of the last constant that went into it, and a thread
 * that finds others stops relying on the proof. An indirect read is undefined
 * wherever any path leaves a write running.
 */
#include "intel/sim/eu/scoreboard.h"
#include "util/bitset.h"

#define STEPS_PER_INSTRUCTION 24
#define SEEN_PER_INSTRUCTION 2

/* A small kernel gets the budget of one with this many more instructions. */
#define EXTRA_INSTRUCTIONS 512

/* Why the thread may have no channel left. Only then does an endif jump. */
enum emptied {
   NOT_EMPTIED,
   EMPTIED_IN_LOOP,
   EMPTIED_FOR_GOOD,
};

struct path {
   uint32_t next;
   enum emptied emptied;
   struct eu_scoreboard scoreboard;
};

struct prover {
   struct eu_thread *thread;
   struct eu_op *ops;
   enum emptied emptied;
   VEC(struct path) paths;
   uint64_t *seen; /* Digests of states, in an open table. */
   uint32_t seen_mask, seen_count;
   uint64_t steps_left;
};

static uint64_t
mix(uint64_t digest, uint64_t value)
{
   digest = (digest ^ value) * 0x9e3779b97f4a7c15u;
   return digest ^ digest >> 29;
}

static uint64_t
digest_state(const struct eu_scoreboard *sb, uint32_t next,
             enum emptied emptied)
{
   uint64_t digest = mix(mix(1, next), 2 * emptied + sb->after_control);

   digest = mix(digest, (uint32_t)sb->writing << 16 | sb->reading);
   for (uint64_t i = sb->retired; i < sb->issued; i++)
      digest = mix(digest, (uintptr_t)sb->pipeline[i % EU_PIPELINE_SLOTS].op);
   foreach_bit(token, sb->writing | sb->reading)
      digest = mix(digest, (uintptr_t)sb->tokens[token].op);
   return digest | 1;
}

static void
follow(struct prover *p, uint32_t next, enum emptied emptied)
{
   struct eu_thread *t = p->thread;
   uint64_t digest = digest_state(&t->scoreboard, next, emptied);
   uint32_t slot = digest >> 32 & p->seen_mask;

   for (; p->seen[slot]; slot = (slot + 1) & p->seen_mask) {
      if (p->seen[slot] == digest)
         return;
   }
   if (++p->seen_count > p->seen_mask / 2)
      eu_fault(t, "too many states");
   p->seen[slot] = digest;
   vec_push(&t->sim->run, &p->paths, {next, emptied, t->scoreboard});
}

static enum emptied
after_jump(const struct eu_op *op, enum emptied before)
{
   switch (op->inst.opcode) {
   case GEN_OP_BREAK:
   case GEN_OP_CONT: return MAX2(before, EMPTIED_IN_LOOP);
   case GEN_OP_HALT:
   case GEN_OP_GOTO: return EMPTIED_FOR_GOOD;
   case GEN_OP_WHILE: return NOT_EMPTIED;
   default: return op->inst.branch_control ? EMPTIED_FOR_GOOD : before;
   }
}

static enum emptied
after_falling_through(const struct eu_op *op, enum emptied before)
{
   switch (op->inst.opcode) {
   case GEN_OP_WHILE: return before == EMPTIED_IN_LOOP ? NOT_EMPTIED : before;
   case GEN_OP_GOTO:
   case GEN_OP_JMPI: return before;
   default: return NOT_EMPTIED;
   }
}

static void
follow_branch(struct prover *p, const struct eu_op *op, uint32_t next)
{
   enum gen_opcode opcode = op->inst.opcode;
   bool is_join = opcode == GEN_OP_ENDIF || opcode == GEN_OP_JOIN;

   follow(p, next, after_falling_through(op, p->emptied));
   if ((gen_opcode_infos[opcode].flags & GEN_OPF_JIP) &&
       (!is_join || p->emptied))
      follow(p, op->jip, after_jump(op, p->emptied));
   if (opcode == GEN_OP_GOTO)
      follow(p, op->uip, EMPTIED_FOR_GOOD);
}

static void
mark_busy(struct eu_op *op, struct eu_footprint written)
{
   bitset_set_range(op->busy, written.first,
                    MIN2(written.first + written.count, GEN_GRF_COUNT));
}

static void
note_running_writes(struct eu_op *op, const struct eu_scoreboard *sb)
{
   for (uint64_t i = sb->retired; i < sb->issued; i++)
      mark_busy(op, sb->pipeline[i % EU_PIPELINE_SLOTS].dst);
   foreach_bit(token, sb->writing)
      mark_busy(op, sb->tokens[token].dst);
}

static void
issue_alu(struct eu_thread *t, struct eu_op *op)
{
   if (op->dst.kind == EU_INDIRECT)
      eu_fault(t, "its destination is not known yet");
   for (unsigned s = 0; s < op->num_srcs; s++) {
      if (op->src[s].kind == EU_INDIRECT)
         note_running_writes(op, &t->scoreboard);
   }
   eu_scoreboard_use_operands(t);
}

static void
walk(struct prover *p)
{
   struct eu_thread *t = p->thread;

   while (t->next < t->kernel->count) {
      struct eu_op *op = &p->ops[t->next++];

      t->op = op;
      if (!p->steps_left-- || op->illegal || op->unmodelled)
         eu_fault(t, "it cannot be followed");

      eu_scoreboard_wait(t, true);
      if (op->unit == EU_UNIT_ALU)
         issue_alu(t, op);
      else if (op->unit == EU_UNIT_SEND)
         eu_issue_assumed_send(t);
      else if (op->unit == EU_UNIT_SYNC)
         eu_scoreboard_sync(t);
      eu_scoreboard_issue(t);

      if (op->unit == EU_UNIT_FLOW)
         follow_branch(p, op, t->next);
      if (op->unit == EU_UNIT_FLOW ||
          (op->unit == EU_UNIT_SEND && op->inst.send.eot))
         return;
   }
}

static bool
walk_all_paths(struct eu_thread *t, struct eu_op *ops)
{
   struct error ignored;
   SIM_CATCH(t->sim, &ignored);

   uint32_t size = t->kernel->count + EXTRA_INSTRUCTIONS;
   uint32_t slots = 1u << last_bit(2 * SEEN_PER_INSTRUCTION * size);
   struct prover p = {
      .thread = t,
      .ops = ops,
      .seen = arena_zalloc(&t->sim->run, uint64_t, slots),
      .seen_mask = slots - 1,
      .steps_left = (uint64_t)STEPS_PER_INSTRUCTION * size,
   };

   for (walk(&p); p.paths.count; walk(&p)) {
      const struct path *path = &vec_pop(&p.paths);
      t->next = path->next;
      p.emptied = path->emptied;
      t->scoreboard = path->scoreboard;
   }
   return true;
}

static void
assume_lengths(struct sim_kernel *kernel)
{
   uint32_t a0[EU_GRF_DWORDS] = {0};

   for (uint32_t i = 0; i < kernel->count; i++) {
      struct eu_op *op = &kernel->ops[i];
      const struct gen_send *send = &op->inst.send;

      if (op->unit == EU_UNIT_SEND) {
         op->lengths = eu_message_lengths(
            send->desc_in_a0 ? a0[0] : send->desc,
            send->ex_desc_in_a0 ? a0[send->ex_desc_subnr % GEN_GRF_BYTES / 4]
                                : send->ex_desc);
      } else if (op->num_srcs &&
                 op->dst.base / GEN_GRF_BYTES == EU_ADDRESS / GEN_GRF_BYTES) {
         const struct gen_operand *last = &op->src[op->num_srcs - 1].reg;
         bool adds =
            last->file == GEN_FILE_IMM && op->inst.opcode != GEN_OP_AND;
         a0[op->dst.base % GEN_GRF_BYTES / 4] = adds ? last->imm : 0;
      }
   }
}

bool
eu_prove_scoreboard(struct sim_kernel *kernel)
{
   struct sim sim = {.device = kernel->device};
   struct eu_thread thread = {.sim = &sim, .kernel = kernel};

   arena_init(&sim.run, &sim.exit);
   assume_lengths(kernel);
   bool proven = walk_all_paths(&thread, kernel->ops);
   arena_finish(&sim.run);
   return proven;
}
