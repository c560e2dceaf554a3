/* A message on its way to a shared function, and what those have in common.
 * Registers count from the start of the payload or the reply. A dword index
 * may run on into the next registers, so that it can be a channel number.
 */
#pragma once

#include "intel/sim/eu/eu.h"
#include "intel/sim/units/open_surface.h"

#define MESSAGE_MAX_REGISTERS (15 + 31)

enum {
   MESSAGE_BINDLESS = 252,
   MESSAGE_STATELESS_INCOHERENT = 253,
   MESSAGE_SHARED_MEMORY = 254,
   MESSAGE_STATELESS = 255,
};

struct message {
   struct eu_thread *thread;
   uint32_t desc, ex_desc;
   uint32_t enable;
   struct sim_mapping *window; /* The one that it will probably use. */
   bool has_header, ends_thread;
   unsigned length, reply_length; /* In registers. */
   unsigned reply_grf;
   /* Both payloads, one after the other. */
   uint32_t data[MESSAGE_MAX_REGISTERS * EU_GRF_DWORDS];
   uint32_t poison[MESSAGE_MAX_REGISTERS * EU_GRF_DWORDS];
};

struct message_dword {
   uint32_t value, poison;
};

static inline struct message_dword
message_data(const struct message *m, unsigned reg, unsigned dword)
{
   unsigned index = reg * EU_GRF_DWORDS + dword;
   return (struct message_dword){m->data[index], m->poison[index]};
}

_Noreturn void message_poison_fault(const struct message *m, unsigned reg,
                                    unsigned dword, const char *what);

/* The given bits of a dword that steers the message. Poison in them faults. */
static inline uint32_t
message_control(const struct message *m, unsigned reg, unsigned dword,
                uint32_t bits, const char *what)
{
   struct message_dword data = message_data(m, reg, dword);
   if (unlikely(data.poison & bits))
      message_poison_fault(m, reg, dword, what);
   return data.value & bits;
}

static inline void
message_reply(const struct message *m, unsigned reg, unsigned dword,
              struct message_dword data)
{
   unsigned index = (m->reply_grf + reg) * EU_GRF_DWORDS + dword;

   assert(reg + dword / EU_GRF_DWORDS < m->reply_length);
   if (m->reply_grf == EU_NOWHERE)
      return;
   m->thread->regs[index] =
      data.value ^ ((data.value ^ SIM_POISON) & data.poison);
   m->thread->poison[index] = data.poison;
}

/* Likewise for the low 16 bits of `data`. */
void message_reply_word(const struct message *m, unsigned reg, unsigned word,
                        struct message_dword data);

/* These fault unless the descriptor and the instruction fit the message. */
void message_check_lengths(const struct message *m, unsigned length,
                           unsigned reply_length);
void message_check_width(const struct message *m, unsigned width);

/* The surface that the descriptor names, by table index or by handle. It is
 * good until the next message.
 */
struct open_surface *message_surface(const struct message *m);

_Noreturn void message_unmapped_fault(const struct message *m,
                                      uint64_t address);

/* Host memory for a GPU address, or NULL. */
static inline uint8_t *
message_window(const struct message *m, uint64_t address, size_t size)
{
   struct eu_thread *t = m->thread;
   struct sim_mapping *window = m->window;
   uint8_t *host = sim_mapping_find(window, address, size);

   if (likely(host))
      return host;
   *window = sim_mapping_at(t->sim, address);
   return sim_mapping_find(window, address, size);
}

void message_check_flushes(const struct message *m, enum flush_reader reader,
                           uint64_t address, const uint8_t *host, size_t size);

/* Host memory for a GPU address, or a fault. */
static inline uint8_t *
message_memory(const struct message *m, enum flush_reader reader,
               uint64_t address, size_t size)
{
   const struct flush_watch *watch = m->thread->sim->watch;
   uint8_t *host = message_window(m, address, size);

   if (unlikely(!host))
      message_unmapped_fault(m, address);
   if (watch && flush_may_miss(watch, reader, host, size))
      message_check_flushes(m, reader, address, host, size);
   return host;
}

void data_port_0_receive(struct message *m);
void data_port_1_receive(struct message *m);
void constant_cache_receive(struct message *m);
void sampler_receive(struct message *m);
void gateway_receive(struct message *m);
void thread_spawner_receive(struct message *m);
void urb_receive(struct message *m);
void render_cache_receive(struct message *m);
void pixel_interpolator_receive(struct message *m);
