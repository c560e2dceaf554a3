/* The registers that a batch may name. Any other is a fault, because writing
 * it could change what the hardware does in a way that is not modelled.
 */
#include <time.h>

#include "intel/sim/streamer/streamer_private.h"

#define NANOSECONDS 1000000000u

enum register_kind {
   PLAIN,
   MASKED,  /* The top half of a write says which low bits it changes. */
   TRIGGER, /* Starts something that is over at once, and so reads as zero. */
   CLOCK,
};

static const struct register_range {
   uint32_t offset;
   uint8_t dwords, kind;
   uint8_t only_ver;
} ranges[] = {
   {REG_GENERAL, 32, PLAIN, 0},
   {REG_PREDICATE_SOURCE_0, 8, PLAIN, 0},
   {REG_DRAW_START_VERTEX, 5, PLAIN, 0},
   {REG_DRAW_EXTENDED, 3, PLAIN, 12},
   {REG_DISPATCH_GROUPS, 3, PLAIN, 0},
   {REG_HS_INVOCATIONS, 22, PLAIN, 0},
   {REG_CS_INVOCATIONS, 2, PLAIN, 0},
   {REG_TIMESTAMP, 2, CLOCK, 0},
   {REG_STREAM_WRITTEN, 8, PLAIN, 0},
   {REG_STREAM_NEEDED, 8, PLAIN, 0},
   {REG_STREAM_OFFSET, 4, PLAIN, 0},
   {REG_INSTPM, 1, MASKED, 0},
   {REG_DEBUG_MODE_2, 1, MASKED, 0},

   /* These tune caches and preemption, or work around errata. */
   {0x2090, 1, MASKED, 12},  /* 3D_CHICKEN3 */
   {0x2580, 1, MASKED, 0},   /* CS_CHICKEN1 */
   {0x4200, 2, PLAIN, 12},   /* The table of compression data. */
   {0x4208, 1, TRIGGER, 12}, /* Invalidates that table's cache. */
   {0x42c0, 2, PLAIN, 12},   /* Both again, for the compute engine. */
   {0x42c8, 1, TRIGGER, 12},
   {0x4400, 6, PLAIN, 12},  /* Sparse resources, whose range is never mapped. */
   {0x4480, 6, PLAIN, 12},  /* The same for the copy engine. */
   {0x4580, 6, PLAIN, 12},  /* The same for the compute engine. */
   {0x6604, 1, PLAIN, 12},  /* FF_MODE2 */
   {0x7000, 3, MASKED, 0},  /* CACHE_MODE_0, CACHE_MODE_1, GT_MODE */
   {0x7010, 1, MASKED, 12}, /* COMMON_SLICE_CHICKEN1 */
   {0x7014, 1, MASKED, 0},  /* COMMON_SLICE_CHICKEN2 */
   {0x7018, 1, MASKED, 12}, /* HIZ_CHICKEN */
   {0x7034, 1, PLAIN, 9},   /* L3CNTLREG */
   {0x7300, 2, MASKED, 12}, /* COMMON_SLICE_CHICKEN4 and 3 */
   {0x731c, 1, MASKED, 0},  /* SLICE_COMMON_ECO_CHICKEN1 */
   {0xb134, 1, PLAIN, 12},  /* L3ALLOC */
   {0xe18c, 1, MASKED, 12}, /* SAMPLER_MODE */
   {0xe194, 1, MASKED, 12}, /* HALF_SLICE_CHICKEN7 */
};

uint32_t
streamer_timestamp_hz(const struct gen_device *device)
{
   return device->ver >= 12 ? 19200000 : 12000000;
}

uint64_t
streamer_timestamp(const struct gen_device *device)
{
   uint64_t hz = streamer_timestamp_hz(device);
   struct timespec now;

   clock_gettime(CLOCK_MONOTONIC_RAW, &now);
   return (now.tv_sec * hz + now.tv_nsec * hz / NANOSECONDS) & bit_mask(36);
}

static uint32_t *
find_register(struct streamer *s, uint32_t offset, enum register_kind *kind)
{
   unsigned first = 0;

   for (unsigned i = 0; i < ARRAY_SIZE(ranges); i++) {
      const struct register_range *range = &ranges[i];
      uint32_t index = (offset - range->offset) / 4;
      if (index < range->dwords &&
          (!range->only_ver || range->only_ver == s->ver)) {
         assert(first + index < STREAMER_REGISTER_DWORDS);
         *kind = range->kind;
         return &s->registers[first + index];
      }
      first += range->dwords;
   }
   streamer_unmodelled(s, "the register 0x%x", offset);
}

uint32_t
streamer_register(struct streamer *s, uint32_t offset)
{
   enum register_kind kind;
   const uint32_t *value = find_register(s, offset, &kind);

   if (kind == CLOCK)
      return streamer_timestamp(s->sim->device) >> 8 * (offset - REG_TIMESTAMP);
   return *value;
}

void
streamer_set_register(struct streamer *s, uint32_t offset, uint32_t value)
{
   enum register_kind kind;
   uint32_t *stored = find_register(s, offset, &kind);
   uint32_t mask = value >> 16;

   switch (kind) {
   case PLAIN: *stored = value; break;
   case MASKED: *stored = (*stored & ~mask) | (value & mask); break;
   case TRIGGER: break;
   case CLOCK: streamer_fault(s, "the timestamp cannot be written");
   }
}

uint64_t
streamer_register_64(struct streamer *s, uint32_t offset)
{
   return (uint64_t)streamer_register(s, offset + 4) << 32 |
          streamer_register(s, offset);
}

void
streamer_set_register_64(struct streamer *s, uint32_t offset, uint64_t value)
{
   streamer_set_register(s, offset, value);
   streamer_set_register(s, offset + 4, value >> 32);
}

void
streamer_count(struct streamer *s, uint32_t counter, uint64_t amount)
{
   streamer_set_register_64(s, counter,
                            streamer_register_64(s, counter) + amount);
}

bool
streamer_predicate(struct streamer *s)
{
   return streamer_register(s, REG_PREDICATE) & 1;
}
