/* Eight threads make pipelines against one cache and one folder. bin/check also
 * runs this under ThreadSanitizer.
 */
#include <pthread.h>

#include "intel/vulkan/tests/pipelines/cache_folder.h"
#include "intel/vulkan/tests/pipelines/stamp.h"

#define THREADS 8
#define STAMPS 80
#define STAMPS_PER_THREAD 40

struct worker {
   pthread_t thread;
   const struct rig *rig;
   VkPipelineCache cache;
   uint32_t first;
   VkResult result;
};

/* Each stamp is made by four threads, while others save the cache. */
static void *
work(void *argument)
{
   struct worker *w = argument;
   char data[16384];

   for (uint32_t i = 0; i < STAMPS_PER_THREAD && w->result == VK_SUCCESS; i++) {
      struct stamp stamp = {(w->first + i) % STAMPS, .cache = w->cache};
      VkPipeline pipeline = VK_NULL_HANDLE;
      size_t size = sizeof(data);

      w->result = stamp_create(w->rig, stamp, &pipeline);
      vkGetPipelineCacheData(w->rig->f.device, w->cache, &size, data);
      vkDestroyPipeline(w->rig->f.device, pipeline, NULL);
   }
   return NULL;
}

static void
threads_share_a_cache(UNUSED void **state)
{
   struct rig *rig = rig_open();
   VkPipelineCacheCreateInfo info = {TYPE(PIPELINE_CACHE_CREATE_INFO)};
   VkPipelineCreationFeedback feedback;
   struct stamp stamp = {.feedback = &feedback};
   struct worker workers[THREADS];

   assert_vk(vkCreatePipelineCache(rig->f.device, &info, NULL, &stamp.cache));
   for (uint32_t i = 0; i < THREADS; i++) {
      struct worker *w = &workers[i];
      *w = (struct worker){
         .rig = rig, .cache = stamp.cache, .first = i * STAMPS / THREADS};
      assert_int_equal(pthread_create(&w->thread, NULL, work, w), 0);
   }
   for (uint32_t i = 0; i < THREADS; i++)
      pthread_join(workers[i].thread, NULL);
   for (uint32_t i = 0; i < THREADS; i++)
      assert_vk(workers[i].result);

   for (; stamp.value < STAMPS; stamp.value++) {
      assert_true(stamp_is_cached(rig, stamp));
      assert_true(
         feedback.flags &
         VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT);
   }
   vkDestroyPipelineCache(rig->f.device, stamp.cache, NULL);
   rig_close(rig);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {cmocka_unit_test(threads_share_a_cache)};
   return cmocka_run_group_tests(tests, cache_folder_create,
                                 cache_folder_remove);
}
