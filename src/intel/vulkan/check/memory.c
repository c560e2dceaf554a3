/* The bounds of what no descriptor names: arrays, shared memory and addresses.
 */
#include <inttypes.h>

#include "intel/vulkan/check/checker.h"

static void
report(const struct check_event *e, struct finding *finding, unsigned lane,
       struct text what, struct text object, struct text values)
{
   check_report(e, e->site, finding,
                (struct check_account){
                   .what = what.s,
                   .object = object.s,
                   .invocation = name_invocation(e, e->thread, lane).s,
                   .values = values.s,
                });
}

uint32_t
check_stray_index(const struct check_event *e)
{
   struct check_thread *t = e->thread;
   uint32_t word = e->site->probe.place.word;

   t->strayed = (t->stray_word == word ? t->strayed : 0) | e->lanes;
   t->stray_word = word;

   struct finding *finding =
      check_count(e, e->site, RULE_OUT_OF_BOUNDS, e->live);
   if (finding) {
      unsigned lane = first_bit(e->live);
      int32_t index = (int32_t)check_value(check_argument(e, 0), lane);
      uint32_t length = check_value(check_argument(e, 1), lane);
      report(
         e, finding, lane,
         text("an index is outside %s", name_accessed(e->site, "its array").s),
         (struct text){""},
         length ? text("index %d, length %u", index, length)
                : text("index %d as 32 bits, whose offset is negative or "
                       "past 4 GiB",
                       index));
   }
   return 0;
}

uint32_t
check_shared(const struct check_event *e)
{
   const struct nir_probe *probe = &e->site->probe;
   struct check_values offsets = check_argument(e, 0);
   uint32_t size = e->site->shader->kernel.info.shared_bytes, outside = 0;
   uint32_t lanes = check_unless_strayed(e, e->lanes);

   foreach_bit(lane, lanes)
      outside |=
         (uint32_t)((uint64_t)check_value(offsets, lane) + probe->bytes > size)
         << lane;

   struct finding *finding =
      check_count(e, e->site, RULE_OUT_OF_BOUNDS, outside);
   if (finding) {
      unsigned lane = first_bit(outside);
      report(e, finding, lane,
             text("%s outside shared memory", name_access(e->site)),
             name_accessed(e->site, ""),
             text("%u bytes at offset %d, size %u", probe->bytes,
                  (int32_t)check_value(offsets, lane), size));
   }

   if (lanes & ~outside)
      check_note_origin(e, race_access_shared(e, lanes & ~outside), offsets);
   return 0;
}

static uint64_t
address_of(const struct check_event *e, unsigned lane)
{
   return (uint64_t)check_value(check_argument(e, 1), lane) << 32 |
          check_value(check_argument(e, 0), lane);
}

static uint32_t
lanes_inside(const struct check_event *e, uint32_t lanes,
             struct tvk_range buffer)
{
   struct check_values lows = check_argument(e, 0),
                       highs = check_argument(e, 1);
   uint64_t last = buffer.size - e->site->probe.bytes;
   uint32_t inside = 0;

   foreach_bit(lane, lanes) {
      uint64_t address =
         (uint64_t)check_value(highs, lane) << 32 | check_value(lows, lane);
      inside |= (uint32_t)(address - buffer.address <= last) << lane;
   }
   return inside;
}

uint32_t
check_address(const struct check_event *e)
{
   uint32_t bytes = e->site->probe.bytes, outside = 0;

   for (uint32_t left = e->lanes, done; left; left &= ~done) {
      struct tvk_range buffer =
         check_find_buffer(e, address_of(e, first_bit(left)), bytes);
      if (!buffer.size) {
         outside |= done = 1u << first_bit(left);
         continue;
      }

      done = lanes_inside(e, left, buffer);
      if (e->site->can_race)
         race_access_buffer(e, check_unless_strayed(e, done), buffer);
   }
   foreach_bit(lane, e->lanes & ~outside)
      check_reply(e, lane, true);

   uint32_t wrong = check_unless_strayed(e, outside & e->live);
   struct finding *finding = check_count(e, e->site, RULE_OUT_OF_BOUNDS, wrong);
   if (finding) {
      unsigned lane = first_bit(wrong);
      uint64_t address = address_of(e, lane);
      report(e, finding, lane,
             text("%s at a device address outside every buffer",
                  name_access(e->site)),
             name_buffer(e->checker, address, true),
             text("%u bytes at 0x%" PRIx64, bytes, address));
   }
   return 0;
}
