/* The steps by which a written byte reaches each reader. */
#include "intel/sim/flushes.h"
#include "intel/sim/tests/check.h"

static uint8_t memory[100];

/* Bytes 10 to 20 are written, half of them by a worker. */
static struct flush_watch
written_through(enum flush_cache cache)
{
   struct flush_watch watch = {0}, worker = {0};

   for (unsigned i = 10; i <= 20; i++)
      flush_note_write(i > 15 ? &worker : &watch, cache, memory + i);
   flush_note_write(&watch, cache, NULL);
   flush_merge_writes(&watch, &worker);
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
   assert_int_equal(watch.count, 0);
}

static void
accuses_no_other_read(UNUSED void **state)
{
   struct flush_watch watch = written_through(CACHE_DATA);

   assert_non_null(flush_missing(&watch, READER_SAMPLER, memory, 11));
   assert_null(flush_missing(&watch, READER_SAMPLER, memory, 10));
   assert_null(flush_missing(&watch, READER_SAMPLER, memory + 21, 50));
   assert_null(flush_missing(&watch, READER_DATA_PORT, memory, 100));
}

static void
keeps_windows_off_watched_bytes(UNUSED void **state)
{
   static const unsigned cases[][3] = {
      {5, 0, 10}, {10, 0, 10}, {11, 11, 9}, {21, 21, 79}};
   struct flush_watch watch = written_through(CACHE_RENDER);

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      uint8_t *start = memory;
      size_t size = sizeof(memory);
      flush_avoid_watched(&watch, memory + cases[i][0], &start, &size);
      assert_ptr_equal(start, memory + cases[i][1]);
      assert_int_equal(size, cases[i][2]);
   }
}

static void
forgets_the_oldest(UNUSED void **state)
{
   struct flush_watch watch = {0};

   for (unsigned i = 0; i <= FLUSH_MAX_WATCHED; i++) {
      flush_note_write(&watch, CACHE_RENDER, memory + i);
      flush_end_packet(&watch);
   }
   assert_null(flush_missing(&watch, READER_SAMPLER, memory, 1));
   assert_non_null(flush_missing(&watch, READER_SAMPLER, memory + 1, 1));
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(needs_each_step_in_order),
      cmocka_unit_test(accuses_no_other_read),
      cmocka_unit_test(keeps_windows_off_watched_bytes),
      cmocka_unit_test(forgets_the_oldest),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
