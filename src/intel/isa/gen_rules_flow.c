/* Rules for jump targets, and for how a kernel ends. */
#include "intel/isa/gen_rules.h"

static bool
is_op(const struct gen_listed_inst *at, enum gen_opcode opcode)
{
   return at->inst.opcode == opcode;
}

/* Where a branch may go when no channel is left: a place that can wake one. */
static bool
ends_block(const struct gen_listed_inst *at)
{
   return is_op(at, GEN_OP_ELSE) || is_op(at, GEN_OP_ENDIF) ||
          is_op(at, GEN_OP_WHILE) || is_op(at, GEN_OP_HALT);
}

static const char *
check_if_else(const struct gen_listed_inst *at,
              const struct gen_listed_inst *jip,
              const struct gen_listed_inst *uip)
{
   REQUIRE(is_op(uip, GEN_OP_ENDIF), "the UIP of if and else is their endif");
   if (is_op(at, GEN_OP_IF)) {
      REQUIRE(jip == uip || (is_op(jip - 1, GEN_OP_ELSE) &&
                             jip[-1].offset + jip[-1].inst.uip == uip->offset),
              "the JIP of if is its endif, or just past its else");
   } else {
      REQUIRE(jip == uip || at->inst.branch_control,
              "without branch control, the JIP of else is its endif");
   }
   return NULL;
}

static const char *
check_loop_exit(const struct gen_listed_inst *at,
                const struct gen_listed_inst *jip,
                const struct gen_listed_inst *uip)
{
   REQUIRE(is_op(uip, GEN_OP_WHILE) &&
              (int64_t)uip->offset + uip->inst.jip <= at->offset,
           "the UIP of break and cont is the while of a loop around them");
   REQUIRE(ends_block(jip), "the JIP of break and cont is the end of a block");
   return NULL;
}

static const char *
check_forward_pair(const struct gen_listed_inst *at,
                   const struct gen_listed_inst *jip,
                   const struct gen_listed_inst *uip)
{
   REQUIRE(at < jip && jip <= uip, "JIP must lie ahead, and not past UIP");

   if (is_op(at, GEN_OP_IF) || is_op(at, GEN_OP_ELSE))
      return check_if_else(at, jip, uip);
   if (!is_op(at, GEN_OP_HALT))
      return check_loop_exit(at, jip, uip);

   const struct gen_listed_inst *last = uip - 1;
   REQUIRE(is_op(last, GEN_OP_HALT) && !last->inst.predicate &&
              last->offset + last->inst.uip == uip->offset,
           "an unconditional halt must stand just before the target of a halt");
   return NULL;
}

static const char *
check_jump(const struct gen_listing *kernel, const struct gen_listed_inst *at,
           const struct gen_listed_inst *last_exit)
{
   int64_t offsets[2];
   const unsigned count = gen_jump_targets(&at->inst, at->offset, offsets);
   if (count == 0)
      return NULL;

   const struct gen_listed_inst *jip = gen_listing_find(kernel, offsets[0]);
   const struct gen_listed_inst *uip =
      gen_listing_find(kernel, offsets[count - 1]);
   REQUIRE(jip && uip, "a jump must land on an instruction");
   REQUIRE(MAX2(jip, uip) <= last_exit,
           "the code after this jump runs off the end");

   switch (at->inst.opcode) {
   case GEN_OP_IF:
   case GEN_OP_ELSE:
   case GEN_OP_BREAK:
   case GEN_OP_CONT:
   case GEN_OP_HALT: return check_forward_pair(at, jip, uip);
   case GEN_OP_ENDIF: REQUIRE(jip > at, "endif must jump forward"); return NULL;
   case GEN_OP_WHILE:
      REQUIRE(jip < at, "while must jump backward");
      return NULL;
   default: return NULL;
   }
}

static bool
never_falls_through(const struct gen_inst *inst)
{
   return inst->send.eot || (!inst->predicate && (inst->opcode == GEN_OP_RET ||
                                                  inst->opcode == GEN_OP_JMPI));
}

const char *
gen_check_flow(const struct gen_listing *kernel,
               const struct gen_listed_inst **culprit)
{
   const struct gen_listed_inst *last_exit = kernel->insts;
   bool ends_thread = false;
   unsigned open_ifs = 0;

   gen_listing_foreach(kernel, at) {
      *culprit = at;
      if (never_falls_through(&at->inst))
         last_exit = at;
      ends_thread |= at->inst.send.eot;

      open_ifs += is_op(at, GEN_OP_IF);
      REQUIRE(open_ifs > 0 ||
                 !(is_op(at, GEN_OP_ELSE) || is_op(at, GEN_OP_ENDIF)),
              "else or endif without an if");
      open_ifs -= is_op(at, GEN_OP_ENDIF);
   }
   REQUIRE(ends_thread, "no send ends the thread");
   REQUIRE(open_ifs == 0, "an if has no endif");

   gen_listing_foreach(kernel, at) {
      *culprit = at;
      CHECK(check_jump(kernel, at, last_exit));
   }
   return NULL;
}
