/* The loop that fetches packets, checks them against their descriptions and
 * hands them on, and the faults that end it.
 */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "intel/genxml/gen_3d.h"
#include "intel/sim/streamer/streamer_private.h"

#define MAX_PACKET_DWORDS (0x3ff + 2)

/* More kernels than this are not kept from one batch to the next. */
#define MAX_CACHED_KERNELS 256

static const struct gen_command commands[] = {
   GEN_STREAMER_COMMANDS GEN_3D_COMMANDS};
static_assert(ARRAY_SIZE(commands) < STREAMER_MAX_COMMANDS, "too few slots");

static void
index_commands(struct streamer *s)
{
   const struct streamer_client *clients[] = {&mi_client, &common_client,
                                              &compute_client, &raster_client};

   for (unsigned i = 0; i < ARRAY_SIZE(commands); i++) {
      if (commands[i].dwords[s->ver == 12]) {
         s->slot_of[commands[i].opcode] = i + 1;
         s->slots[i + 1].command = &commands[i];
      }
   }
   for (unsigned i = 0; i < ARRAY_SIZE(clients); i++) {
      for (unsigned j = 0; j < clients[i]->handler_count; j++) {
         const struct packet_handler *handler = &clients[i]->handlers[j];
         s->slots[s->slot_of[handler->opcode]].run = handler->run;
      }
   }
}

struct streamer *
streamer_create(const struct gen_device *device,
                const struct sim_options *options)
{
   struct streamer *s = calloc(1, sizeof(*s));
   if (!s)
      return NULL;

   s->exit.error = &s->error;
   arena_init(&s->arena, &s->exit);
   s->sim = sim_create(device, options);
   s->raster = calloc(1, MAX2(raster_client.state_size, 1));
   if (!s->sim || !s->raster) {
      streamer_destroy(s);
      return NULL;
   }

   s->sim->state_in_memory = true;
   s->sim->watch = &s->watch;
   s->ver = device->ver;
   s->pipeline = PIPELINE_NONE;
   index_commands(s);
   return s;
}

void
streamer_destroy(struct streamer *s)
{
   if (!s)
      return;
   if (s->raster && raster_client.finish)
      raster_client.finish(s->raster);
   free(s->raster);
   kernel_cache_trim(&s->kernels, 0);
   arena_finish(&s->arena);
   sim_destroy(s->sim);
   free(s);
}

const struct sim_stats *
streamer_stats(const struct streamer *s)
{
   return sim_get_stats(s->sim);
}

void *
streamer_raster_state(struct streamer *s)
{
   return s->raster;
}

struct sim *
streamer_sim(struct streamer *s)
{
   return s->sim;
}

unsigned
streamer_ver(const struct streamer *s)
{
   return s->ver;
}

arena *
streamer_arena(struct streamer *s)
{
   return &s->arena;
}

const uint32_t *
streamer_packet(const struct streamer *s, uint16_t opcode)
{
   return s->slots[s->slot_of[opcode]].kept;
}

void
streamer_check_cancelled(struct streamer *s)
{
   if (sim_is_cancelled(s->sim))
      streamer_fault(s, "it was cancelled");
}

void
streamer_raise(struct streamer *s, enum error_kind kind, const char *format,
               ...)
{
   char cause[sizeof(s->error.message)];
   va_list arguments;

   va_start(arguments, format);
   vsnprintf(cause, sizeof(cause), format, arguments);
   va_end(arguments);
   error_raise(&s->exit, kind, ERROR_NO_PLACE, "%s", cause);
}

void
streamer_forward(struct streamer *s, const struct error *error)
{
   streamer_raise(s, error->kind, "%s", error->message);
}

void *
streamer_memory(struct streamer *s, uint64_t address, size_t size,
                const char *what)
{
   void *host = sim_translate(s->sim, address, size);
   if (!host) {
      streamer_fault(s, "%s is not mapped: %zu bytes at 0x%" PRIx64, what, size,
                     address);
   }
   return host;
}

void *
streamer_state(struct streamer *s, enum sim_base base, uint64_t offset,
               size_t size, const char *what)
{
   const struct sim_range *range = &s->sim->bases[base];
   if (offset + size > range->size) {
      streamer_fault(s,
                     "%s, at offset 0x%" PRIx64 ", is outside the 0x%" PRIx64
                     " bytes that its base address covers",
                     what, offset, range->size);
   }
   return streamer_memory(s, range->address + offset, size, what);
}

/* The host may be polling what these two touch, or be polled by them. */
uint32_t
streamer_load(struct streamer *s, uint64_t address)
{
   const uint32_t *host = streamer_memory(s, address, 4, "the source");
   streamer_check_flushes(s, READER_STREAMER, host, 4, "the source");
   return __atomic_load_n(host, __ATOMIC_ACQUIRE);
}

void
streamer_store(struct streamer *s, uint64_t address, uint64_t value,
               unsigned size)
{
   if (address % size) {
      streamer_fault(s, "the address 0x%" PRIx64 " is not a multiple of %u",
                     address, size);
   }

   void *host = streamer_memory(s, address, size, "the destination");
   if (size == sizeof(uint64_t))
      __atomic_store_n((uint64_t *)host, value, __ATOMIC_RELEASE);
   else
      __atomic_store_n((uint32_t *)host, value, __ATOMIC_RELEASE);
}

static void
check_packet(struct streamer *s, const uint32_t *dw, unsigned length)
{
   const struct gen_command *command = s->command;
   unsigned described = command->dwords[s->ver == 12];
   const uint32_t *known = command->known_bits[s->ver == 12];

   if (command->variable ? length < described : length != described)
      streamer_fault(s, "it has %u dwords, and needs %u", length, described);

   uint32_t header_bits = (command->opcode >> 13 ? 0xffff0000u : 0xff800000u) |
                          gen_command_length_mask(command->opcode);
   for (unsigned i = 0; known && i < described; i++) {
      uint32_t stray = dw[i] & ~known[i] & ~(i ? 0 : header_bits);
      if (stray)
         streamer_unmodelled(s, "bit %u of dword %u", __builtin_ctz(stray), i);
   }
}

static bool
is_3d_state(uint16_t opcode)
{
   /* The one of a single dword is 3DSTATE_VF_STATISTICS. */
   return opcode >> 9 == 0x7800 >> 9 || opcode >> 8 == 0x68;
}

static void
keep_state(struct streamer *s, struct command_slot *slot, const uint32_t *dw,
           unsigned length)
{
   if (length > STREAMER_KEPT_DWORDS && !slot->run)
      streamer_unmodelled(s, "a length of %u dwords", length);

   memset(slot->kept, 0, sizeof(slot->kept));
   memcpy(slot->kept, dw, MIN2(length, STREAMER_KEPT_DWORDS) * sizeof(*dw));
}

static void
run_packet(struct streamer *s)
{
   uint64_t address = s->packet_address = s->position.next;
   s->command = NULL;

   uint32_t header = *(uint32_t *)streamer_memory(s, address, 4, "the batch");
   uint16_t opcode = gen_command_opcode(header);
   struct command_slot *slot =
      &s->slots[opcode < ARRAY_SIZE(s->slot_of) ? s->slot_of[opcode] : 0];
   if (!slot->command || (!slot->run && !is_3d_state(opcode)))
      streamer_raise(s, ERROR_UNSUPPORTED, "unknown packet 0x%08x", header);
   s->command = slot->command;

   uint32_t dw[MAX_PACKET_DWORDS];
   unsigned length = gen_command_length(header);
   size_t size = length * sizeof(*dw);
   memcpy(dw, streamer_memory(s, address, size, "the packet's end"), size);
   s->position.next += size;

   check_packet(s, dw, length);
   if (is_3d_state(opcode))
      keep_state(s, slot, dw, length);
   if (slot->run) {
      slot->run(s, dw, length);
      flush_end_packet(&s->watch);
      arena_reset(&s->arena);
   }
}

static void
map_memory(struct streamer *s)
{
   struct error error;

   for (unsigned i = 0; i < s->batch->mapping_count; i++) {
      const struct sim_mapping *m = &s->batch->mappings[i];
      if (!sim_map(s->sim, m->address, m->host, m->size, &error))
         streamer_forward(s, &error);
   }
}

static bool
run_packets(struct streamer *s)
{
   if (setjmp(s->exit.jump))
      return sim_is_cancelled(s->sim);

   map_memory(s);
   rules_begin_batch(s);
   while (!s->ended) {
      streamer_check_cancelled(s);
      run_packet(s);
   }
   return true;
}

const char *
streamer_run(struct streamer *s, const struct streamer_batch *batch)
{
   s->batch = batch;
   s->sim->cancelled = batch->cancelled;
   s->position = (struct batch_position){batch->address, batch->address};
   s->packet_address = batch->address;
   s->command = NULL;
   s->in_second_level = s->ended = false;
   s->jumps = 0;

   bool finished = run_packets(s);

   for (unsigned i = batch->mapping_count; i-- > 0;)
      sim_unmap(s->sim, batch->mappings[i].address);
   flush_reset(&s->watch);
   kernel_cache_trim(&s->kernels, MAX_CACHED_KERNELS);
   if (finished)
      return NULL;

   snprintf(s->message, sizeof(s->message),
            "%s%sat offset 0x%" PRIx64 " of the batch at 0x%" PRIx64 ": %s",
            s->command ? s->command->name : "", s->command ? " " : "",
            s->packet_address - s->position.start,
            s->position.start & bit_mask(SIM_ADDRESS_BITS), s->error.message);
   if (s->sim->options.bell.fault)
      s->sim->options.bell.fault(s->sim->options.bell.data, s->error.message);
   return s->message;
}
