/* Making, running and destroying ever more pipelines takes no more memory.
 *
 * With a count as its argument, it also prints resident memory as it goes.
 */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "intel/vulkan/tests/faults/canvas.h"
#include "intel/vulkan/tests/pipelines/cache_folder.h"
#include "intel/vulkan/tests/pipelines/stamp.h"
#include "util/tests/heap.h"

/* The first round fills the pools. All words need an immediate of 32 bits. */
#define ROUNDS 4
#define FIRST_WORD 0x10000000u
#define GRAPHICS_EVERY 8
#define RUN_EVERY 5

static uint32_t round_pipelines = 80;
static bool is_measuring;

static size_t
resident_kib(void)
{
   char line[128] = "";
   FILE *file = fopen("/proc/self/statm", "re");

   assert_non_null(fgets(line, sizeof(line), file));
   fclose(file);
   return strtoul(strchr(line, ' '), NULL, 10) * (getpagesize() / 1024);
}

static void
make_and_destroy(const struct canvas *canvas, VkPipelineCache cache,
                 uint32_t number)
{
   const struct rig *rig = canvas->rig;
   bool is_graphics = number % GRAPHICS_EVERY == 0;
   uint32_t word = FIRST_WORD + number;
   VkPipeline pipeline;

   if (is_graphics)
      pipeline = canvas_create_pipeline(canvas, word, cache, 0);
   else
      assert_vk(
         stamp_create(rig, (struct stamp){word, .cache = cache}, &pipeline));

   if (number % RUN_EVERY)
      vkDestroyPipeline(rig->f.device, pipeline, NULL);
   else if (is_graphics)
      canvas_check(canvas, pipeline, word);
   else
      stamp_check(rig, pipeline, word);
}

/* A VkPipelineCache keeps all that it is given, so each round has its own. */
static void
run_round(const struct canvas *canvas, uint32_t round, bool has_cache)
{
   const VkPipelineCacheCreateInfo info = {TYPE(PIPELINE_CACHE_CREATE_INFO)};
   VkDevice device = canvas->rig->f.device;
   VkPipelineCache cache = VK_NULL_HANDLE;

   if (has_cache)
      assert_vk(vkCreatePipelineCache(device, &info, NULL, &cache));
   for (uint32_t i = 0; i < round_pipelines; i++)
      make_and_destroy(canvas, cache, round * round_pipelines + i);
   vkDestroyPipelineCache(device, cache, NULL);
}

static void
assert_flat(bool has_cache)
{
   /* Counting the blocks of a large cache would take longer than the rest. */
   if (!is_measuring)
      heap_watch();

   struct rig *rig = canvas_open_rig();
   struct canvas canvas = canvas_create(rig);
   size_t bytes[ROUNDS];

   for (uint32_t round = 0; round < ROUNDS; round++) {
      run_round(&canvas, round, has_cache);
      bytes[round] = heap_usage().bytes;
      if (is_measuring) {
         print_message("# %u pipelines: %zu KiB resident\n",
                       (round + 1) * round_pipelines, resident_kib());
      }
   }
   canvas_destroy(&canvas);
   rig_close(rig);
   assert_int_equal(bytes[ROUNDS - 1], bytes[1]);
}

static void
with_no_cache(UNUSED void **state)
{
   setenv("TARN_CACHE", "off", true);
   assert_flat(false);
}

static void
with_a_pipeline_cache(UNUSED void **state)
{
   setenv("TARN_CACHE", "off", true);
   assert_flat(true);
}

static void
with_the_disk_cache(UNUSED void **state)
{
   if (!is_measuring)
      setenv("TARN_CACHE_SIZE", "64K", true);
   assert_flat(false);
}

/* With more, chance would decide when each worker first needs its memory. */
static int
keep_to_one_core(UNUSED void **state)
{
   cpu_set_t one;

   CPU_ZERO(&one);
   CPU_SET(sched_getcpu(), &one);
   return is_measuring ? 0 : sched_setaffinity(0, sizeof(one), &one);
}

int
main(int argc, char **argv)
{
   is_measuring = argc > 1;
   if (is_measuring)
      round_pipelines = strtoul(argv[1], NULL, 10) / ROUNDS;

   const struct CMUnitTest tests[] = {
      cmocka_unit_test(with_no_cache),
      IN_FOLDER(with_the_disk_cache),
      cmocka_unit_test(with_a_pipeline_cache),
   };
   return cmocka_run_group_tests(tests, keep_to_one_core, NULL);
}
