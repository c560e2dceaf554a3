/* The steps by which a written byte reaches each reader. */
#include "intel/sim/flushes.h"
#include "intel/sim/tests/check.h"

/* Bytes 10 to 20 of `memory` lie across two pages. */
static _Alignas(SHADOW_SLOTS) uint8_t pages[2 * SHADOW_SLOTS];
static uint8_t *const memory = pages + SHADOW_SLOTS - 15;

static struct flush_watch
written_through(enum flush_cache cache)
{
   struct flush_watch watch = {.packets = 0};

   flush_note_write(&watch, cache, memory + 10, 11);
   assert_null(flush_missing(&watch, READER_SAMPLER, memory, 100));
   flush_end_packet(&watch);
   return watch;
}

static bool
needs(const struct flush_watch *watch, enum flush_reader reader,
      const char *part)
{
   const char *missing = flush_missing(watch, reader, memory + 20, 1);
   return missing && strstr(missing, part);
}

static void
needs_each_step_in_order(UNUSED void **state)
{
   struct flush_watch watch = written_through(CACHE_DEPTH);
   const unsigned all = bit_mask(READER_COUNT);

   flush_apply(&watch, 1 << CACHE_RENDER | 1 << CACHE_DATA, true, all);
   assert_true(needs(&watch, READER_DATA_PORT, "flush of the depth cache"));
   flush_apply(&watch, 1 << CACHE_DEPTH, false, all);
   assert_true(needs(&watch, READER_STREAMER, "a stall"));
   flush_apply(&watch, 0, true, all);
   assert_false(needs(&watch, READER_STREAMER, ""));
   assert_true(needs(&watch, READER_SAMPLER, "texture cache"));
   flush_apply(&watch, 0, false, 1 << READER_SAMPLER);
   assert_false(needs(&watch, READER_SAMPLER, ""));
   assert_true(needs(&watch, READER_VERTEX_FETCH, "vertex cache"));
   flush_apply(&watch, 0, false, 1 << READER_VERTEX_FETCH);
   assert_int_equal(watch.waiting, 0);
   flush_reset(&watch);
}

static void
accuses_no_other_read(UNUSED void **state)
{
   struct flush_watch watch = written_through(CACHE_DATA);

   for (unsigned i = 0; i < 30; i++) {
      bool accused = flush_missing(&watch, READER_SAMPLER, memory + i, 1);
      assert_int_equal(accused, i >= 10 && i <= 20);
   }
   assert_null(flush_missing(&watch, READER_DATA_PORT, memory, 100));
   flush_reset(&watch);
}

static void
parts_dispatches_by_a_stall_alone(UNUSED void **state)
{
   struct flush_watch watch = written_through(CACHE_DATA);

   assert_true(needs(&watch, READER_DISPATCH, "a stall after the dispatch"));
   flush_apply(&watch, 0, true, 0);
   assert_false(needs(&watch, READER_DISPATCH, ""));
   assert_true(needs(&watch, READER_STREAMER, "flush of the data cache"));
   flush_reset(&watch);
}

static void
tells_later_writes_from_flushed_ones(UNUSED void **state)
{
   struct flush_watch watch = written_through(CACHE_RENDER);

   flush_apply(&watch, 1 << CACHE_RENDER, true, 0);
   for (unsigned packet = 2; packet < FLUSH_MAX_PACKETS; packet++) {
      flush_note_write(&watch, CACHE_RENDER, memory + (packet > 2 ? 50 : 18),
                       1);
      flush_end_packet(&watch);
   }
   assert_null(flush_missing(&watch, READER_STREAMER, memory, 18));
   assert_non_null(flush_missing(&watch, READER_STREAMER, memory, 21));

   /* Numbers that wrapped around would accuse what was flushed. */
   for (unsigned i = 0; i < 5; i++) {
      flush_note_write(&watch, CACHE_RENDER, memory + 50, 1);
      flush_end_packet(&watch);
   }
   assert_null(flush_missing(&watch, READER_STREAMER, memory, 18));
   assert_non_null(flush_missing(&watch, READER_STREAMER, memory + 50, 1));
   flush_reset(&watch);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(needs_each_step_in_order),
      cmocka_unit_test(accuses_no_other_read),
      cmocka_unit_test(parts_dispatches_by_a_stall_alone),
      cmocka_unit_test(tells_later_writes_from_flushed_ones),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
