/* The send instruction: gathers a message and hands it to its unit. */
#include <inttypes.h>

#include "intel/sim/check/observe.h"
#include "intel/sim/eu/scoreboard.h"
#include "intel/sim/stage.h"
#include "intel/sim/units/message.h"

void
message_poison_fault(const struct message *m, unsigned reg, unsigned dword,
                     const char *what)
{
   eu_fault(m->thread, "poison in %s (dword %u of payload register %u)", what,
            dword % EU_GRF_DWORDS, reg + dword / EU_GRF_DWORDS);
}

void
message_reply_word(const struct message *m, unsigned reg, unsigned word,
                   struct message_dword data)
{
   if (m->reply_grf == EU_NOWHERE)
      return;

   unsigned index = (m->reply_grf + reg) * EU_GRF_DWORDS + word / 2;
   unsigned shift = word % 2 * 16;
   uint32_t bits = 0xffffu << shift;

   data.value = (m->thread->regs[index] & ~bits) | (data.value << shift & bits);
   data.poison =
      (m->thread->poison[index] & ~bits) | (data.poison << shift & bits);
   message_reply(m, reg, word / 2, data);
}

void
message_check_lengths(const struct message *m, unsigned length,
                      unsigned reply_length)
{
   if (m->length != length) {
      eu_fault(m->thread, "the message needs %u payload registers and has %u",
               length, m->length);
   }
   if (m->reply_length != reply_length) {
      eu_fault(m->thread, "the message needs %u reply registers and has %u",
               reply_length, m->reply_length);
   }
}

void
message_check_width(const struct message *m, unsigned width)
{
   if (m->thread->op->inst.exec_size > width) {
      eu_fault(m->thread, "the instruction is wider than its SIMD%u message",
               width);
   }
}

/* The constant cache reads whole lines, and a helper invocation reads next to
 * what its primitive covers, so neither need mean to use what it gets.
 */
void
message_check_flushes(const struct message *m, enum flush_reader reader,
                      uint64_t address, const uint8_t *host, size_t size)
{
   const struct eu_thread *t = m->thread;
   const char *missing = flush_missing(t->sim->watch, reader, host, size);

   if (missing && t->op->inst.send.sfid != GEN_SFID_CONSTANT_CACHE &&
       !(t->fragments && (m->enable << t->op->inst.channel & t->dispatched &
                          ~t->fragments->lit)))
      eu_fault(t, "the data at 0x%" PRIx64 " needs %s first", address, missing);
}

void
message_unmapped_fault(const struct message *m, uint64_t address)
{
   eu_fault(m->thread, "the address 0x%" PRIx64 " is not mapped", address);
}

static unsigned
dword_in_a0(unsigned offset)
{
   return (EU_ADDRESS + offset % GEN_GRF_BYTES) / 4;
}

static bool
has_poisoned_descriptor(const struct eu_thread *t, const struct gen_send *send)
{
   return (send->desc_in_a0 && t->poison[dword_in_a0(0)]) ||
          (send->ex_desc_in_a0 && t->poison[dword_in_a0(send->ex_desc_subnr)]);
}

static uint32_t
descriptor_in_a0(struct eu_thread *t, unsigned offset)
{
   unsigned dword = dword_in_a0(offset);

   eu_scoreboard_read(t, eu_span(4 * dword, 4));
   if (t->poison[dword])
      eu_fault(t, "poison in the message descriptor");
   return t->regs[dword];
}

static ALWAYS_INLINE struct eu_footprint
register_range(const struct eu_thread *t, const struct gen_operand *reg,
               unsigned count)
{
   if (!count)
      return (struct eu_footprint){0};
   if (reg->indirect)
      eu_unmodelled(t, "an indirect message operand");
   if (reg->file != GEN_FILE_GRF || reg->nr + count > GEN_GRF_COUNT)
      eu_fault(t, "the message is not within the general registers");
   return eu_span(reg->nr * GEN_GRF_BYTES, count * GEN_GRF_BYTES);
}

static ALWAYS_INLINE struct eu_footprint
append_payload(struct message *m, const struct gen_operand *reg, unsigned count)
{
   struct eu_thread *t = m->thread;
   struct eu_footprint range = register_range(t, reg, count);
   size_t from = (size_t)range.first * EU_GRF_DWORDS;
   size_t to = (size_t)m->length * EU_GRF_DWORDS;

   if (m->ends_thread && count && range.first < GEN_FIRST_EOT_GRF)
      eu_fault(t, "the last message starts below r%u", GEN_FIRST_EOT_GRF);

   eu_scoreboard_read(t, range);
   /* For so few registers, this is quicker than two calls. */
   for (unsigned i = 0; i < count * EU_GRF_DWORDS; i += EU_GRF_DWORDS) {
      memcpy(m->data + to + i, t->regs + from + i, GEN_GRF_BYTES);
      memcpy(m->poison + to + i, t->poison + from + i, GEN_GRF_BYTES);
   }
   m->length += count;
   return range;
}

static void
gather_registers(struct message *m)
{
   struct eu_thread *t = m->thread;
   const struct gen_inst *inst = &t->op->inst;
   bool gen12 = t->sim->device->ver >= 12;
   bool split =
      gen12 || inst->opcode == GEN_OP_SENDS || inst->opcode == GEN_OP_SENDSC;
   unsigned second_length =
      split ? sim_field(m->ex_desc, gen12 ? 10 : 9, 6) : 0;

   m->length = 0;
   struct eu_footprint first =
      append_payload(m, &inst->src[0], sim_field(m->desc, 28, 25));
   struct eu_footprint second = append_payload(m, &inst->src[1], second_length);
   if (!first.count || eu_overlap(first, second))
      eu_fault(t, "the payload is empty, or its two parts overlap");

   bool discarded = gen_is_null(&inst->dst);
   m->reply_length = sim_field(m->desc, 24, 20);
   m->reply_grf = discarded ? EU_NOWHERE : inst->dst.nr;
   eu_scoreboard_write(
      t, register_range(t, &inst->dst, discarded ? 0 : m->reply_length));
   if (!m->ends_thread)
      eu_scoreboard_hold(t, first, second);
}

void
eu_issue_assumed_send(struct eu_thread *t)
{
   const struct gen_inst *inst = &t->op->inst;
   uint32_t lengths = t->op->lengths;
   struct eu_footprint first =
      register_range(t, &inst->src[0], sim_field(lengths, 28, 25));
   struct eu_footprint second =
      register_range(t, &inst->src[1], sim_field(lengths, 10, 6));
   unsigned reply = gen_is_null(&inst->dst) ? 0 : sim_field(lengths, 24, 20);

   eu_scoreboard_read(t, first);
   eu_scoreboard_read(t, second);
   eu_scoreboard_write(t, register_range(t, &inst->dst, reply));
   if (!inst->send.eot)
      eu_scoreboard_hold(t, first, second);
}

static void
deliver(struct message *m, enum gen_sfid unit)
{
   switch (unit) {
   case GEN_SFID_NULL: observe_message(m); break;
   case GEN_SFID_SAMPLER: sampler_receive(m); break;
   case GEN_SFID_GATEWAY: gateway_receive(m); break;
   case GEN_SFID_RENDER_CACHE: render_cache_receive(m); break;
   case GEN_SFID_URB: urb_receive(m); break;
   case GEN_SFID_THREAD_SPAWNER: thread_spawner_receive(m); break;
   case GEN_SFID_CONSTANT_CACHE: constant_cache_receive(m); break;
   case GEN_SFID_DATA_PORT_0: data_port_0_receive(m); break;
   case GEN_SFID_PIXEL_INTERPOLATOR: pixel_interpolator_receive(m); break;
   case GEN_SFID_DATA_PORT_1: data_port_1_receive(m); break;
   default: eu_unmodelled(m->thread, "shared function %u", unit);
   }
}

static void
end_thread(struct eu_thread *t)
{
   enum gen_sfid owner = t->vertices    ? GEN_SFID_URB
                         : t->workgroup ? GEN_SFID_THREAD_SPAWNER
                                        : GEN_SFID_RENDER_CACHE;

   if (t->op->inst.send.sfid != owner)
      eu_fault(t, "a thread of this stage must end at shared function %u",
               owner);
   if (t->active != t->dispatched) {
      eu_fault(t, "channels 0x%x are parked at the end of the thread",
               t->dispatched & ~t->active);
   }
   t->status = EU_ENDED;
}

void
eu_send(struct eu_thread *t, uint32_t enable, struct eu_mask predicate)
{
   const struct gen_send *send = &t->op->inst.send;
   struct message m; /* Too large to clear for each instruction. */

   if (enable & predicate.poison)
      eu_fault(t, "poison decides which channels send the message");

   m.thread = t;
   m.enable = enable & predicate.bits;

   /* This is what a predicate on a fused thread's NoMask send is for. */
   if (!m.enable && !send->eot && has_poisoned_descriptor(t, send))
      return;

   m.desc = send->desc_in_a0 ? descriptor_in_a0(t, 0) : send->desc;
   m.ex_desc = send->ex_desc_in_a0 ? descriptor_in_a0(t, send->ex_desc_subnr)
                                   : send->ex_desc;
   if (t->unmatched && !t->op->inst.serialize &&
       (send->desc_in_a0 || send->ex_desc_in_a0))
      eu_share_descriptors(t, m.desc, m.ex_desc);
   if (t->interlocked && t->kernel->is_proven &&
       unlikely(eu_message_lengths(m.desc, m.ex_desc) != t->op->lengths))
      eu_scoreboard_start(t);
   m.window = &t->sim->own.windows[t->next % SIM_WINDOWS];
   m.has_header = sim_bit(m.desc, 19);
   m.ends_thread = send->eot;

   if (m.ends_thread)
      end_thread(t);
   gather_registers(&m);
   t->sim->stats.messages++;
   deliver(&m, send->sfid);
}
