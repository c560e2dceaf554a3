/* The state of the GPU that all its threads share. */
#pragma once

#include <stdatomic.h>

#include "intel/sim/flushes.h"
#include "intel/sim/sim.h"
#include "util/vec.h"

#define SIM_ADDRESS_BITS 48
#define SIM_MAX_WORKERS 64
#define SIM_WINDOWS 31

#define ALWAYS_INLINE inline __attribute__((always_inline))

struct sim_mapping {
   uint64_t address;
   size_t size;
   uint8_t *host;
};

/* State that messages name by its offset from a base address. */
struct sim_heap_entry {
   uint32_t offset;
   union {
      struct sim_surface surface;
      struct sim_sampler sampler;
   };
};

typedef VEC(struct sim_heap_entry) sim_heap;

/* Memory that knows which of its bits are undefined. */
struct sim_tracked {
   uint8_t *data, *poison;
   uint32_t size;
};

/* What STATE_BASE_ADDRESS and 3DSTATE_BINDING_TABLE_POOL_ALLOC set. */
enum sim_base {
   SIM_BASE_GENERAL,
   SIM_BASE_SURFACE,
   SIM_BASE_DYNAMIC,
   SIM_BASE_INDIRECT,
   SIM_BASE_INSTRUCTION,
   SIM_BASE_BINDLESS_SURFACE,
   SIM_BASE_BINDLESS_SAMPLER,
   SIM_BASE_BINDING_TABLE, /* The pool, or without one the surface base. */
   SIM_BASE_COUNT,
};

struct sim_range {
   uint64_t address, size;
};

/* What each host thread keeps to itself from one job to the next. */
struct sim_own {
   struct shadow unfenced; /* See units/fences.c. */
   /* The last thread of a draw, while it has no fused partner. */
   const struct sim_kernel *unpaired;
   struct eu_unmatched *unmatched;
   arena pair;
   /* By the place of a send: the mapping that it last used in this job. */
   struct sim_mapping windows[SIM_WINDOWS];
   uint64_t job;                  /* Counts them. It stays 0 outside a pool. */
   struct open_surface *surfaces; /* See units/open_surface.h. */
   struct open_sampler *samplers;
};

struct sim {
   const struct gen_device *device;
   struct sim_options options;
   struct sim_stats stats;

   struct error_exit exit;
   arena state; /* Lives as long as the GPU. */
   arena run;   /* Lives for one dispatch or thread. */
   struct sim_own own;

   struct sim *workers[SIM_MAX_WORKERS]; /* See pool.h. */
   unsigned worker;                      /* Which of them this one is. */

   VEC(struct sim_mapping) mappings; /* Sorted by address. */
   /* Under a command streamer, surfaces and samplers are state in memory. */
   bool state_in_memory;
   struct sim_range bases[SIM_BASE_COUNT];
   struct flush_watch *watch;    /* The streamer's, or NULL without one. */
   const atomic_bool *cancelled; /* The batch's, or NULL. */
   sim_heap bindless, samplers;
   struct sim_surface binding_table[SIM_BINDING_TABLE_SIZE];
};

/* Makes a fault or a failed allocation return false from the caller. */
#define SIM_CATCH(sim, error_out)                                              \
   do {                                                                        \
      (sim)->exit.error = (error_out);                                         \
      if (setjmp((sim)->exit.jump))                                            \
         return false;                                                         \
   } while (0)

static inline bool
sim_is_cancelled(const struct sim *sim)
{
   return sim->cancelled && atomic_load(sim->cancelled);
}

/* Refuses state that the hardware could not be given. */
#define sim_require(sim, condition, ...)                                       \
   ((condition) ? (void)0                                                      \
                : error_raise(&(sim)->exit, ERROR_INVALID, ERROR_NO_PLACE,     \
                              __VA_ARGS__))

/* How far the mapping that holds `address` goes on from there. */
size_t sim_mapped_bytes(const struct sim *sim, uint64_t address);

/* The mapping that holds `address`, with its own address extended alike. It is
 * empty if there is none.
 */
struct sim_mapping sim_mapping_at(const struct sim *sim, uint64_t address);

static inline uint8_t *
sim_mapping_find(const struct sim_mapping *mapping, uint64_t address,
                 size_t size)
{
   uint64_t offset = address - mapping->address;
   return offset < mapping->size && size <= mapping->size - offset
             ? mapping->host + offset
             : NULL;
}

/* These return NULL for what is not mapped or bound. */
uint8_t *sim_translate(const struct sim *sim, uint64_t address, size_t size);
uint8_t *sim_translate_state(const struct sim *sim, enum sim_base base,
                             uint64_t offset, size_t size);
const struct sim_surface *sim_find_bindless(const struct sim *sim,
                                            uint32_t handle);
const struct sim_sampler *sim_find_sampler(const struct sim *sim,
                                           uint32_t pointer);

struct sim_tracked sim_alloc_tracked(struct sim *sim, uint32_t size);

/* `size` is a multiple of four. */
void sim_fill_poison(void *data, void *poison, size_t size);

/* Bits `high` to `low` of a dword. */
static inline uint32_t
sim_field(uint32_t dword, unsigned high, unsigned low)
{
   return (dword >> low) & bit_mask(high - low + 1);
}

static inline bool
sim_bit(uint32_t dword, unsigned bit)
{
   return (dword >> bit) & 1;
}
