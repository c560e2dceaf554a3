/* Gen12's software scoreboard: the hardware does not interlock registers, so
 * each instruction says what it waits for.
 *
 * In-order instructions are awaited by distance. Sends and `math` take one of
 * 16 tokens, and are awaited by that. Code is walked once, in order; each jump
 * hands what is in flight to its target, and a loop settles its own business
 * before it goes round.
 *
 * The hardware may skip an instruction that has no live channel, wait and all.
 * A wait that others rely on goes on an unmasked sync.nop unless its
 * instruction is sure to run.
 */
#include "intel/compiler/mir/mir_passes.h"
#include "intel/compiler/mir/mir_regset.h"

#define PIPELINE_DEPTH 10
#define MAX_DISTANCE 7

/* a0 is tracked as one more register. */
#define ADDRESS GEN_GRF_COUNT

struct tokens {
   mir_regset writing[GEN_TOKEN_COUNT], reading[GEN_TOKEN_COUNT];
   unsigned busy;
};

/* What jumps carry to their target. */
struct in_flight {
   struct tokens tokens;
   mir_regset written, read;
   bool is_reached;
};

struct block {
   struct in_flight at_end;
   struct tokens at_top; /* Of a loop. */
   bool is_loop;
};

struct access {
   uint32_t number; /* Of the in-order instruction. */
   bool is_unmasked;
};

struct scoreboard {
   mir_shader *s;

   /* In-order instructions are numbered; up to `retired` they are done. */
   uint32_t issued, retired;
   struct access write[GEN_GRF_COUNT + 1], read[GEN_GRF_COUNT];

   struct tokens tokens;
   struct {
      struct mir_control ctl;
      uint32_t stretch;
   } owner[GEN_TOKEN_COUNT];
   unsigned next_token;

   uint32_t stretch; /* Counts control flow instructions. */
   VEC(struct block) blocks;
   struct in_flight halted;
};

struct footprint {
   struct mir_units src[3], dst;
   mir_regset reads, writes;
};

static bool
is_out_of_order(const mir_inst *inst)
{
   return mir_is_send(inst) || inst->opcode == GEN_OP_MATH;
}

static bool
is_sure_to_run(const struct scoreboard *sb, const mir_inst *inst)
{
   return !inst->ctl.predicate &&
          (inst->ctl.no_mask || (inst->ctl.exec_size == sb->s->simd &&
                                 !sb->blocks.count && !sb->halted.is_reached));
}

static void
put_sync(struct scoreboard *sb, struct gen_swsb swsb)
{
   mir_op0(mir_unmasked(sb->s, 1), GEN_OP_SYNC)->swsb = swsb;
}

/* ---- In-order instructions ---- */

static bool
is_in_flight(const struct scoreboard *sb, struct access access)
{
   return access.number > sb->retired &&
          access.number + PIPELINE_DEPTH > sb->issued;
}

static void
depend_on(const struct scoreboard *sb, struct access *latest,
          const struct access *accesses, struct mir_units units)
{
   for (uint32_t u = units.first; u < units.first + units.count; u++) {
      if (is_in_flight(sb, accesses[u])) {
         latest->number = MAX2(latest->number, accesses[u].number);
         latest->is_unmasked |= accesses[u].is_unmasked;
      }
   }
}

/* The pipeline keeps its own writes in order with its reads and writes. */
static struct access
latest_dependency(const struct scoreboard *sb, const mir_inst *inst,
                  const struct footprint *print)
{
   struct access latest = {0};

   mir_foreach_src(inst, i)
      depend_on(sb, &latest, sb->write, print->src[i]);
   if (mir_reads_address(inst))
      depend_on(sb, &latest, sb->write, (struct mir_units){ADDRESS, 1});
   if (is_out_of_order(inst)) {
      depend_on(sb, &latest, sb->write, print->dst);
      depend_on(sb, &latest, sb->read, print->dst);
   }
   return latest;
}

static void
await_distance(struct scoreboard *sb, mir_inst *inst, struct access producer)
{
   if (!producer.number)
      return;

   unsigned distance = MIN2(sb->issued + 1 - producer.number, MAX_DISTANCE);
   bool is_sure = is_sure_to_run(sb, inst);
   if (!is_sure && producer.is_unmasked)
      put_sync(sb, (struct gen_swsb){.distance = distance});
   else
      inst->swsb.distance = distance;
   if (is_sure || producer.is_unmasked)
      sb->retired = sb->issued + 1 - distance;
}

static void
stamp(struct access *accesses, struct mir_units units, struct access access)
{
   for (uint32_t u = units.first; u < units.first + units.count; u++)
      accesses[u] = access;
}

static void
issue_in_order(struct scoreboard *sb, const mir_inst *inst,
               const struct footprint *print)
{
   struct access access = {++sb->issued, inst->ctl.no_mask};

   mir_foreach_src(inst, i)
      stamp(sb->read, print->src[i], access);
   stamp(sb->write, print->dst, access);
   if (mir_is_arf(inst->dst, GEN_ARF_ADDRESS))
      sb->write[ADDRESS] = access;
}

/* ---- Tokens ---- */

/* If the waiter is skipped, the token's owner was skipped too. */
static bool
runs_with_owner(const struct scoreboard *sb, const mir_inst *inst,
                unsigned token)
{
   const struct mir_control *owner = &sb->owner[token].ctl;
   return sb->owner[token].stretch == sb->stretch && !owner->no_mask &&
          !inst->ctl.predicate && owner->channel == inst->ctl.channel &&
          owner->exec_size == inst->ctl.exec_size;
}

/* `inst` may be NULL. The byte has room for a distance beside $t.dst only. */
static void
await_token(struct scoreboard *sb, mir_inst *inst, unsigned token,
            enum gen_token_mode mode)
{
   if (inst && !is_out_of_order(inst) && !inst->swsb.token_mode &&
       (mode == GEN_TOKEN_WAIT_DST || !inst->swsb.distance) &&
       (is_sure_to_run(sb, inst) || runs_with_owner(sb, inst, token))) {
      inst->swsb.token_mode = mode;
      inst->swsb.token = token;
   } else {
      put_sync(sb, (struct gen_swsb){.token_mode = mode, .token = token});
   }

   sb->tokens.reading[token] = 0;
   if (mode == GEN_TOKEN_WAIT_DST)
      sb->tokens.writing[token] = 0;
   if (!sb->tokens.writing[token])
      sb->tokens.busy &= ~(1u << token);
}

static void
await_tokens(struct scoreboard *sb, mir_inst *inst,
             const struct footprint *print)
{
   foreach_bit(token, sb->tokens.busy) {
      if (sb->tokens.writing[token] & (print->reads | print->writes))
         await_token(sb, inst, token, GEN_TOKEN_WAIT_DST);
      else if (sb->tokens.reading[token] & print->writes)
         await_token(sb, inst, token, GEN_TOKEN_WAIT_SRC);
   }
}

static void
take_token(struct scoreboard *sb, mir_inst *inst, const struct footprint *print)
{
   unsigned token = sb->next_token;
   if (sb->tokens.busy == bit_mask(GEN_TOKEN_COUNT))
      await_token(sb, NULL, token, GEN_TOKEN_WAIT_DST);
   while (sb->tokens.busy >> token & 1)
      token = (token + 1) % GEN_TOKEN_COUNT;
   sb->next_token = (token + 1) % GEN_TOKEN_COUNT;

   inst->swsb.token_mode = GEN_TOKEN_SET;
   inst->swsb.token = token;
   sb->tokens.busy |= 1u << token;
   sb->tokens.reading[token] = print->reads;
   sb->tokens.writing[token] = print->writes;
   sb->owner[token].ctl = inst->ctl;
   sb->owner[token].stretch = sb->stretch;
}

/* ---- Control flow ---- */

static void
merge_tokens(struct tokens *into, const struct tokens *from)
{
   into->busy |= from->busy;
   foreach_bit(token, from->busy) {
      into->writing[token] |= from->writing[token];
      into->reading[token] |= from->reading[token];
   }
}

static void
jump_to(const struct scoreboard *sb, struct in_flight *target)
{
   merge_tokens(&target->tokens, &sb->tokens);
   for (unsigned grf = 0; grf < GEN_GRF_COUNT; grf++) {
      if (is_in_flight(sb, sb->write[grf]))
         target->written |= mir_regset_range(grf, 1);
      if (is_in_flight(sb, sb->read[grf]))
         target->read |= mir_regset_range(grf, 1);
   }
   target->is_reached = true;
}

/* How long ago the jump was is unknown, so it counts as just now. */
static void
land(struct scoreboard *sb, struct in_flight *from)
{
   struct access now = {sb->issued, true};

   sb->retired = MIN2(sb->retired, sb->issued - 1);
   merge_tokens(&sb->tokens, &from->tokens);
   while (from->written)
      sb->write[mir_regset_pop(&from->written)] = now;
   while (from->read)
      sb->read[mir_regset_pop(&from->read)] = now;
   *from = (struct in_flight){0};
}

static void
settle_before_back_edge(struct scoreboard *sb)
{
   const struct tokens *at_top = &vec_top(&sb->blocks)->at_top;

   foreach_bit(token, sb->tokens.busy) {
      if (sb->tokens.writing[token] & ~at_top->writing[token])
         await_token(sb, NULL, token, GEN_TOKEN_WAIT_DST);
      else if (sb->tokens.reading[token] & ~at_top->reading[token])
         await_token(sb, NULL, token, GEN_TOKEN_WAIT_SRC);
   }
   put_sync(sb, (struct gen_swsb){.distance = 1});
   sb->retired = sb->issued;
}

/* A break or halt that leaves no channel jumps from one block end to the next,
 * until other channels wake up at one of them.
 */
static void
jump_out_of_blocks(struct scoreboard *sb, bool stops_at_loop)
{
   for (uint32_t depth = sb->blocks.count; depth-- > 0;) {
      jump_to(sb, &sb->blocks.data[depth].at_end);
      if (stops_at_loop && sb->blocks.data[depth].is_loop)
         return;
   }
}

static void
follow_branch(struct scoreboard *sb, unsigned opcode)
{
   struct in_flight from_if;

   sb->stretch++;
   switch (opcode) {
   case GEN_OP_IF:
      *vec_append(sb->s->arena, &sb->blocks) = (struct block){0};
      jump_to(sb, &vec_top(&sb->blocks)->at_end);
      break;
   case GEN_OP_ELSE:
      from_if = vec_top(&sb->blocks)->at_end;
      jump_to(sb, &vec_top(&sb->blocks)->at_end);
      land(sb, &from_if);
      break;
   case MIR_OP_DO:
      *vec_append(sb->s->arena, &sb->blocks) =
         (struct block){.at_top = sb->tokens, .is_loop = true};
      break;
   case GEN_OP_BREAK: jump_out_of_blocks(sb, true); break;
   case GEN_OP_HALT:
      jump_out_of_blocks(sb, false);
      jump_to(sb, &sb->halted);
      break;
   case MIR_OP_HALT_TARGET: land(sb, &sb->halted); break;
   default: land(sb, &vec_pop(&sb->blocks).at_end);
   }
}

/* ---- The walk ---- */

static struct footprint
footprint_of(const mir_shader *s, const mir_inst *inst)
{
   struct footprint print = {.dst = mir_dst_units(s, inst)};

   print.writes = mir_regset_of(print.dst);
   mir_foreach_src(inst, i) {
      print.src[i] = mir_src_units(s, inst, i);
      print.reads |= mir_regset_of(print.src[i]);
   }
   return print;
}

static void
annotate(struct scoreboard *sb, mir_inst *inst)
{
   struct footprint print = footprint_of(sb->s, inst);

   if (inst->opcode == GEN_OP_WHILE)
      settle_before_back_edge(sb);
   await_distance(sb, inst, latest_dependency(sb, inst, &print));
   if (inst->eot)
      inst->swsb.distance = 1;
   await_tokens(sb, inst, &print);

   if (is_out_of_order(inst) && !inst->eot)
      take_token(sb, inst, &print);
   else if (inst->opcode != GEN_OP_SYNC && inst->opcode != MIR_OP_DO)
      issue_in_order(sb, inst, &print);

   *vec_append(sb->s->arena, &sb->s->insts) = *inst;
   if (mir_is_control_flow(inst))
      follow_branch(sb, inst->opcode);
}

void
mir_add_scoreboard(mir_shader *s)
{
   struct scoreboard sb = {.s = s};
   mir_shader old = mir_restart(s, s->insts.count / 2);

   mir_foreach_inst(&old, inst) {
      s->origin = inst->origin;
      annotate(&sb, inst);
   }
}
