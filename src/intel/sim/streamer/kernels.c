/* Decoded kernels, found by address and checked against a copy of their bytes.
 *
 * No packet says how long a kernel is. It ends at the first end-of-thread
 * message that no earlier jump leads past.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "intel/isa/gen_isa.h"
#include "intel/sim/streamer/streamer_private.h"

#define KERNEL_ALIGNMENT 64

struct cached_kernel {
   struct cached_kernel *next;
   struct sim_kernel *kernel;
   uint64_t address;
   size_t size;
   uint8_t code[];
};

/* An instruction that cannot be decoded is included, to be reported. */
static size_t
measure(const struct gen_device *device, const uint8_t *code, size_t available)
{
   int64_t offset = 0, furthest = 0;

   while (offset < (int64_t)available) {
      struct gen_inst inst;
      struct error error;
      if (!gen_decode(device, code, available, offset, &inst, &error) ||
          inst.opcode == GEN_OP_ILLEGAL)
         return MIN2((size_t)offset + GEN_INST_BYTES, available);

      unsigned flags = gen_opcode_infos[inst.opcode].flags;
      if (flags & GEN_OPF_JIP)
         furthest = MAX2(furthest, offset + inst.jip);
      if (flags & GEN_OPF_UIP)
         furthest = MAX2(furthest, offset + inst.uip);
      offset += gen_inst_size(&inst);
      if ((flags & GEN_OPF_SEND) && inst.send.eot && furthest < offset)
         break;
   }
   return offset;
}

static struct cached_kernel *
decode(struct streamer *s, uint64_t address, const uint8_t *code,
       size_t available)
{
   size_t size = measure(s->sim->device, code, available);
   struct error error;

   struct cached_kernel *entry = malloc(sizeof(*entry) + size);
   if (!entry)
      streamer_raise(s, ERROR_MEMORY, "out of memory");

   *entry = (struct cached_kernel){.address = address, .size = size};
   memcpy(entry->code, code, size);
   entry->kernel = sim_kernel_create(s->sim->device, entry->code, size, &error);
   if (!entry->kernel) {
      free(entry);
      if (error.kind == ERROR_MEMORY)
         streamer_raise(s, ERROR_MEMORY, "out of memory");
      streamer_raise(s, error.kind,
                     "at offset %u of the kernel at 0x%" PRIx64 ": %s",
                     error.place, address, error.message);
   }
   return entry;
}

static void
push(struct cached_kernel **list, struct cached_kernel *entry)
{
   entry->next = *list;
   *list = entry;
}

const struct sim_kernel *
streamer_kernel(struct streamer *s, uint64_t offset)
{
   const struct sim_range *base = &s->sim->bases[SIM_BASE_INSTRUCTION];
   const uint8_t *code = streamer_state(s, SIM_BASE_INSTRUCTION, offset,
                                        GEN_INST_BYTES, "the kernel");
   uint64_t address = base->address + offset;
   size_t available =
      MIN2(sim_mapped_bytes(s->sim, address), base->size - offset);

   struct kernel_cache *cache = &s->kernels;
   struct cached_kernel **link =
      &cache->buckets[address / KERNEL_ALIGNMENT % STREAMER_KERNEL_BUCKETS];
   while (*link && (*link)->address != address)
      link = &(*link)->next;

   struct cached_kernel *old = *link;
   if (old && old->size <= available && !memcmp(old->code, code, old->size))
      return old->kernel;

   struct cached_kernel *entry = decode(s, address, code, available);
   if (old) {
      *link = old->next;
      push(&cache->replaced, old);
   } else {
      cache->count++;
   }
   push(link, entry);
   return entry->kernel;
}

static void
free_list(struct cached_kernel **list)
{
   while (*list) {
      struct cached_kernel *entry = *list;
      *list = entry->next;
      sim_kernel_destroy(entry->kernel);
      free(entry);
   }
}

void
kernel_cache_trim(struct kernel_cache *cache, unsigned most)
{
   free_list(&cache->replaced);
   if (cache->count <= most)
      return;

   for (unsigned i = 0; i < STREAMER_KERNEL_BUCKETS; i++)
      free_list(&cache->buckets[i]);
   cache->count = 0;
}
