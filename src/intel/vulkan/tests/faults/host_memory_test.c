/* Each allocation fails in turn. The fixture's callbacks call malloc(), so the
 * application's take their turns among the driver's own.
 */
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "intel/vulkan/tests/faults/canvas.h"
#include "intel/vulkan/tests/faults/retry.h"
#include "intel/vulkan/tests/pipelines/cache_folder.h"
#include "intel/vulkan/tests/pipelines/stamp.h"

#define WORD 0x01020304u
#define TEXT_BYTES (1 << 16)

/* The loader's own allocations are not under test, so this goes around it. */
static PFN_vkGetInstanceProcAddr find_in_driver;
#define DRIVER(instance, name) ((PFN_##name)find_in_driver(instance, #name))

static void
create_device(UNUSED void *data)
{
   const VkInstanceCreateInfo instance_info = {TYPE(INSTANCE_CREATE_INFO)};
   const VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO),
                                          .queueCount = 1,
                                          .pQueuePriorities = &(float){1}};
   const VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO),
                                    .queueCreateInfoCount = 1,
                                    .pQueueCreateInfos = &queue};
   VkInstance instance;
   VkPhysicalDevice gpu;
   VkDevice device;

   heap_begin_faults();
   RETRY(DRIVER(NULL, vkCreateInstance)(&instance_info, NULL, &instance));
   RETRY(DRIVER(instance, vkEnumeratePhysicalDevices)(instance, &(uint32_t){1},
                                                      &gpu));
   RETRY(DRIVER(instance, vkCreateDevice)(gpu, &info, NULL, &device));
   DRIVER(instance, vkDestroyDevice)(device, NULL);
   DRIVER(instance, vkDestroyInstance)(instance, NULL);
}

/* ---- Steps, which begin and end the faults themselves ---- */

typedef void step(const struct rig *rig);

static void
create_objects(const struct rig *rig)
{
   heap_begin_faults();
   struct canvas canvas = canvas_create(rig);
   heap_end_faults();

   canvas_check(&canvas, canvas_create_pipeline(&canvas, WORD, NULL, 0), WORD);
   heap_begin_faults();
   canvas_destroy(&canvas);
}

static void
create_pipelines_with(const struct rig *rig, VkPipelineCache cache)
{
   struct canvas canvas = canvas_create(rig);
   VkPipeline compute;

   heap_begin_faults();
   RETRY(stamp_create(rig, (struct stamp){5, .cache = cache}, &compute));
   VkPipeline graphics = canvas_create_pipeline(&canvas, WORD, cache, 0);
   heap_end_faults();

   stamp_check(rig, compute, 5);
   canvas_check(&canvas, graphics, WORD);
   canvas_destroy(&canvas);
}

static void
create_pipelines(const struct rig *rig)
{
   create_pipelines_with(rig, VK_NULL_HANDLE);
}

/* Fills a cache, saves it, loads it, merges it, and takes from the result. */
static void
use_pipeline_caches(const struct rig *rig)
{
   static char data[TEXT_BYTES];
   VkPipelineCacheCreateInfo info = {TYPE(PIPELINE_CACHE_CREATE_INFO),
                                     .pInitialData = data};
   VkDevice device = rig->f.device;
   VkPipelineCache filled, loaded, merged;
   VkPipeline pipeline;

   heap_begin_faults();
   RETRY(vkCreatePipelineCache(device, &info, NULL, &filled));
   RETRY(vkCreatePipelineCache(device, &info, NULL, &merged));
   RETRY(stamp_create(rig, (struct stamp){5, .cache = filled}, &pipeline));
   vkDestroyPipeline(device, pipeline, NULL);
   info.initialDataSize = sizeof(data);
   RETRY(vkGetPipelineCacheData(device, filled, &info.initialDataSize, data));
   RETRY(vkCreatePipelineCache(device, &info, NULL, &loaded));
   RETRY(vkMergePipelineCaches(device, merged, 1, &loaded));
   heap_end_faults();

   create_pipelines_with(rig, merged);
   vkDestroyPipelineCache(device, filled, NULL);
   vkDestroyPipelineCache(device, loaded, NULL);
   vkDestroyPipelineCache(device, merged, NULL);
}

/* Counts the empty folder, writes an entry, and reads it. */
static void
use_disk_cache(const struct rig *rig)
{
   VkPipeline written, read;
   glob_t files = {0};

   heap_begin_faults();
   RETRY(stamp_create(rig, (struct stamp){.value = 5}, &written));
   RETRY(stamp_create(rig, (struct stamp){.value = 5}, &read));
   heap_end_faults();

   stamp_check(rig, written, 5);
   stamp_check(rig, read, 5);
   assert_int_equal(glob("*", 0, NULL, &files), 0);
   for (size_t i = 0; i < files.gl_pathc; i++)
      unlink(files.gl_pathv[i]);
   globfree(&files);
}

/* The first run has no fault, so it shows what the whole texts are. */
static void
capture_texts(const struct rig *rig)
{
   static char whole[2][TEXT_BYTES], found[2][TEXT_BYTES];
   const struct stamp stamp = {
      .flags = VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR};
   PFN_vkGetPipelineExecutableInternalRepresentationsKHR get_texts =
      FUNCTION(&rig->f, vkGetPipelineExecutableInternalRepresentationsKHR);
   VkPipelineExecutableInfoKHR info = {TYPE(PIPELINE_EXECUTABLE_INFO_KHR)};
   VkPipelineExecutableInternalRepresentationKHR texts[2];
   uint32_t count = 2;

   for (unsigned i = 0; i < count; i++) {
      texts[i] = (VkPipelineExecutableInternalRepresentationKHR){
         TYPE(PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR),
         .dataSize = TEXT_BYTES, .pData = found[i]};
   }
   heap_begin_faults();
   RETRY(stamp_create(rig, stamp, &info.pipeline));
   RETRY(get_texts(rig->f.device, &info, &count, texts));
   heap_end_faults();

   assert_int_equal(count, 2);
   if (!whole[0][0])
      memcpy(whole, found, sizeof(whole));
   assert_string_equal(found[0], whole[0]);
   assert_string_equal(found[1], whole[1]);
   stamp_check(rig, info.pipeline, 0);
}

/* The fills make the batch and its state outgrow their first blocks. */
static VkResult
record(const struct canvas *canvas, VkPipeline pipeline)
{
   const VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO)};
   const struct rig *rig = canvas->rig;
   const uint32_t words[4] = {0};

   RETRY(vkResetCommandPool(rig->f.device, rig->command_pool, 0));
   RETRY(vkBeginCommandBuffer(rig->commands, &begin));
   for (unsigned i = 0; i < 40; i++)
      vkCmdFillBuffer(rig->commands, rig->buffer.buffer, 1024 + 64 * i, 4, i);
   vkCmdUpdateBuffer(rig->commands, rig->buffer.buffer, 512, sizeof(words),
                     words);
   canvas_record(canvas, pipeline);
   return vkEndCommandBuffer(rig->commands);
}

static VkResult
submit_and_wait(const struct rig *rig, VkFence fence)
{
   const VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                                .pCommandBuffers = &rig->commands};

   VkResult result = vkQueueSubmit(rig->f.queue, 1, &submit, fence);
   if (ran_out_of_memory(result))
      result = vkQueueSubmit(rig->f.queue, 1, &submit, fence);
   if (result != VK_SUCCESS)
      return result;

   result = vkWaitForFences(rig->f.device, 1, &fence, true, UINT64_MAX);
   return ran_out_of_memory(result) ? vkQueueWaitIdle(rig->f.queue) : result;
}

/* Only a fault in running may lose the device. */
static void
record_and_run(const struct rig *rig, bool fails_in_running)
{
   const VkFenceCreateInfo info = {TYPE(FENCE_CREATE_INFO)};
   struct canvas canvas = canvas_create(rig);
   VkPipeline pipeline = canvas_create_pipeline(&canvas, WORD, NULL, 0);
   VkFence fence;

   if (!fails_in_running)
      heap_begin_faults();
   RETRY(vkCreateFence(rig->f.device, &info, NULL, &fence));
   RETRY(record(&canvas, pipeline));
   heap_end_faults();

   if (fails_in_running)
      heap_begin_faults();
   VkResult result = submit_and_wait(rig, fence);
   heap_end_faults();

   if (!fails_in_running || result != VK_ERROR_DEVICE_LOST) {
      assert_vk(result);
      canvas_assert_filled(&canvas, WORD);
   }
   vkDestroyFence(rig->f.device, fence, NULL);
   vkDestroyPipeline(rig->f.device, pipeline, NULL);
   canvas_destroy(&canvas);
}

static void
record_commands(const struct rig *rig)
{
   record_and_run(rig, false);
}

static void
run_commands(const struct rig *rig)
{
   record_and_run(rig, true);
}

/* ---- Tests ---- */

static void
on_new_device(void *data)
{
   step *const *run = data;
   struct rig *rig = canvas_open_rig();

   (*run)(rig);
   heap_end_faults();
   rig_close(rig);
}

static void
fail_in_turn(step *run, unsigned least_turns)
{
   assert_in_range(heap_fail_in_turn(on_new_device, &run), least_turns,
                   UINT_MAX);
}

static void
an_instance_and_a_device(UNUSED void **state)
{
   assert_true(heap_fail_in_turn(create_device, NULL) > 20);
}

static void
objects(UNUSED void **state)
{
   fail_in_turn(create_objects, 15);
}

static void
pipelines(UNUSED void **state)
{
   fail_in_turn(create_pipelines, 10);
}

static void
pipeline_caches(UNUSED void **state)
{
   fail_in_turn(use_pipeline_caches, 20);
}

static void
the_disk_cache(UNUSED void **state)
{
   fail_in_turn(use_disk_cache, 20);
}

static void
captured_texts(UNUSED void **state)
{
   fail_in_turn(capture_texts, 15);
}

static void
recording(UNUSED void **state)
{
   fail_in_turn(record_commands, 20);
}

static void
running(UNUSED void **state)
{
   fail_in_turn(run_commands, 20);
}

static void
checked_pipelines(void **state)
{
   setenv("TARN_CHECK", "1", true);
   an_instance_and_a_device(state);
   pipelines(state);
   unsetenv("TARN_CHECK");
}

int
main(int argc, char **argv)
{
   void *driver = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
   if (!driver)
      return EXIT_FAILURE;
   find_in_driver = dlsym(driver, "vk_icdGetInstanceProcAddr");

   /* The last leaves the disk cache on. */
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_instance_and_a_device),
      cmocka_unit_test(objects),
      cmocka_unit_test(pipelines),
      cmocka_unit_test(pipeline_caches),
      cmocka_unit_test(captured_texts),
      cmocka_unit_test(recording),
      cmocka_unit_test(running),
      cmocka_unit_test(checked_pipelines),
      IN_FOLDER(the_disk_cache),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
