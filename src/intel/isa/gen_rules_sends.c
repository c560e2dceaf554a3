/* Rules for the payloads, replies and descriptors of sends. What a message
 * means to its unit is the simulator's to check.
 */
#include "intel/isa/gen_rules.h"

#define LAST_SFID 13
#define MAX_SAMPLER_PAYLOAD 11

struct range {
   unsigned start, end;
};

static struct range
registers(const struct gen_operand *operand, unsigned length)
{
   return (struct range){
      operand->nr, operand->nr + (operand->file == GEN_FILE_GRF ? length : 0)};
}

static unsigned
length(struct range range)
{
   return range.end - range.start;
}

static bool
overlap(struct range a, struct range b)
{
   return MAX2(a.start, b.start) < MIN2(a.end, b.end);
}

static bool
is_whole_register(const struct gen_operand *operand)
{
   return gen_is_null(operand) ||
          (gen_is_direct_grf(operand) && !operand->subnr && !operand->negate &&
           !operand->abs);
}

static const char *
check_descriptors(const struct gen_device *device, const struct gen_inst *inst)
{
   const struct gen_send *send = &inst->send;

   REQUIRE(send->sfid != 1 && send->sfid <= LAST_SFID,
           "no such shared function");
   if (send->ex_desc_in_a0) {
      REQUIRE(send->ex_desc_subnr % 4 == 0 && send->ex_desc_subnr < 32,
              "an extended descriptor in a0 is an aligned dword");
   } else {
      REQUIRE(!(send->ex_desc & (device->ver == 9 ? 0xfc3f : 0x3f)),
              "these bits of the extended descriptor have no immediate form");
   }
   REQUIRE(device->ver == 12 || send->desc_in_a0 || !(send->desc >> 31),
           "Gen9 has no bit 31 in a descriptor");
   REQUIRE(gen_is_split_send(device->ver, inst->opcode) ||
              (gen_is_null(&inst->src[1]) && !send->ex_desc_in_a0 &&
               !(send->ex_desc & 0xffff)),
           "a second payload, or an extended descriptor in a0, needs sends");
   return NULL;
}

static const char *
check_lengths(const struct gen_inst *inst)
{
   const struct gen_send *send = &inst->send;

   if (!send->desc_in_a0) {
      REQUIRE(gen_payload_length(send) > 0, "a message needs a payload");
      REQUIRE(!send->eot || gen_reply_length(send) == 0,
              "a message that ends the thread has no reply");
   }
   REQUIRE(send->ex_desc_in_a0 || !gen_is_null(&inst->src[1]) ||
              gen_second_payload_length(send) == 0,
           "a null payload must have no length");
   return NULL;
}

static const char *
check_registers(const struct gen_device *device, const struct gen_inst *inst)
{
   /* Where a0 holds the length, only the first register is certain. */
   const struct gen_send *send = &inst->send;
   const struct range reply =
      registers(&inst->dst, send->desc_in_a0 ? 1 : gen_reply_length(send));
   const struct range first =
      registers(&inst->src[0], send->desc_in_a0 ? 1 : gen_payload_length(send));
   const struct range second = registers(
      &inst->src[1], send->ex_desc_in_a0 ? 1 : gen_second_payload_length(send));

   REQUIRE(MAX2(reply.end, MAX2(first.end, second.end)) <= GEN_GRF_COUNT,
           "a payload or reply runs past the last register");
   REQUIRE(!overlap(first, second), "the two payloads overlap");
   REQUIRE(!send->eot ||
              (first.start >= GEN_FIRST_EOT_GRF &&
               (!length(second) || second.start >= GEN_FIRST_EOT_GRF)),
           "a message that ends the thread must lie in r112 to r127");
   REQUIRE(send->sfid != GEN_SFID_SAMPLER ||
              length(first) + length(second) <= MAX_SAMPLER_PAYLOAD,
           "a sampler message has at most 11 registers");
   REQUIRE(device->ver != 9 || reply.end != GEN_GRF_COUNT ||
              !(overlap(reply, first) || overlap(reply, second)),
           "a reply that overlaps its payload may not reach r127");
   return NULL;
}

const char *
gen_check_send(const struct gen_device *device, const struct gen_inst *inst)
{
   REQUIRE(inst->src[0].file == GEN_FILE_GRF &&
              is_whole_register(&inst->src[0]) &&
              is_whole_register(&inst->src[1]) && is_whole_register(&inst->dst),
           "a send takes whole general registers");
   CHECK(check_descriptors(device, inst));
   CHECK(check_lengths(inst));
   return check_registers(device, inst);
}
