/* Work that is spread over host threads gives what one thread would. */
#include <fenv.h>
#include <sched.h>
#include <stdatomic.h>

#include "intel/sim/pool.h"
#include "intel/sim/tests/check.h"

#define ITEMS 1000
#define THREADS 4
#define EARLY_FAULT 300
#define LATE_FAULT 301

static bool
run(sim_task *task, void *data, struct sim_stats *stats, struct error *error)
{
   struct sim *sim = sim_create(&gen_device_tgl,
                                &(struct sim_options){.host_threads = THREADS});
   bool succeeded = sim_run_parallel(sim, ITEMS, task, data, error);

   *stats = *sim_get_stats(sim);
   sim_destroy(sim);
   return succeeded;
}

static bool
note_visit(struct sim *worker, uint64_t item, void *data,
           UNUSED struct error *error)
{
   unsigned *visits = data;
   visits[item] += fegetround() == FE_TONEAREST;
   worker->stats.messages += item;
   return true;
}

static void
test_each_item_runs_once_in_the_default_rounding_mode(UNUSED void **state)
{
   unsigned visits[ITEMS] = {0};
   struct sim_stats stats;
   struct error error;

   fesetround(FE_UPWARD);
   assert_no_error(run(note_visit, visits, &stats, &error), error);
   assert_int_equal(fegetround(), FE_UPWARD);
   fesetround(FE_TONEAREST);

   assert_int_equal(stats.messages, ITEMS * (ITEMS - 1) / 2);
   for (unsigned i = 0; i < ITEMS; i++)
      assert_int_equal(visits[i], 1);
}

/* The earlier item waits for the later one, which needs a second thread. */
static bool
fault_out_of_order(struct sim *worker, uint64_t item, void *data,
                   struct error *error)
{
   atomic_bool *late_has_failed = data;

   if (item == LATE_FAULT) {
      error_set(error, ERROR_INVALID, 0, "late");
      atomic_store(late_has_failed, true);
      return false;
   }
   while (item == EARLY_FAULT && !atomic_load(late_has_failed))
      sched_yield();
   sim_require(worker, item != EARLY_FAULT, "early");
   return true;
}

static void
test_the_lowest_fault_is_reported(UNUSED void **state)
{
   atomic_bool late_has_failed = false;
   struct sim_stats stats;
   struct error error;

   assert_false(run(fault_out_of_order, &late_has_failed, &stats, &error));
   assert_string_equal(error.message, "early");
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_each_item_runs_once_in_the_default_rounding_mode),
      cmocka_unit_test(test_the_lowest_fault_is_reported),
   };
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
