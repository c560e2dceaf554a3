/* VkPipelineCache, with the disk cache off. */
#define XXH_INLINE_ALL
#include <stdlib.h>
#include <xxhash.h>

#include "intel/compiler/gen_compile.h"
#include "intel/vulkan/tests/pipelines/stamp.h"

#define HEADER_BYTES sizeof(VkPipelineCacheHeaderVersionOne)

struct saved {
   char *data;
   size_t size;
};

static VkPipelineCache
load(const struct rig *rig, struct saved saved)
{
   VkPipelineCacheCreateInfo info = {
      TYPE(PIPELINE_CACHE_CREATE_INFO),
      .initialDataSize = saved.size,
      .pInitialData = saved.data,
   };
   VkPipelineCache cache;

   assert_vk(vkCreatePipelineCache(rig->f.device, &info, NULL, &cache));
   return cache;
}

/* With the stamps from `first` up to `end`. */
static VkPipelineCache
filled(const struct rig *rig, uint32_t first, uint32_t end)
{
   VkPipelineCache cache = load(rig, (struct saved){0});

   for (uint32_t value = first; value < end; value++)
      stamp_compile(rig, (struct stamp){value, .cache = cache});
   return cache;
}

static struct saved
save_and_destroy(const struct rig *rig, VkPipelineCache cache)
{
   struct saved saved;

   assert_vk(vkGetPipelineCacheData(rig->f.device, cache, &saved.size, NULL));
   saved.data = malloc(saved.size);
   assert_vk(
      vkGetPipelineCacheData(rig->f.device, cache, &saved.size, saved.data));
   vkDestroyPipelineCache(rig->f.device, cache, NULL);
   return saved;
}

/* How many of the first `count` stamps are in the data. */
static uint32_t
hits(const struct rig *rig, struct saved saved, uint32_t count)
{
   VkPipelineCache cache = load(rig, saved);
   uint32_t found = 0;

   for (uint32_t value = 0; value < count; value++)
      found += stamp_is_cached(rig, (struct stamp){value, .cache = cache});
   vkDestroyPipelineCache(rig->f.device, cache, NULL);
   return found;
}

static void
data_serves_another_device(void **state)
{
   struct saved saved = save_and_destroy(*state, filled(*state, 0, 100));
   struct rig *other = rig_open();

   assert_int_equal(hits(other, saved, 110), 100);

   /* The application may keep it at any address. */
   char *block = malloc(saved.size + 1);
   struct saved odd = {block + 1, saved.size};
   memcpy(odd.data, saved.data, saved.size);
   assert_int_equal(hits(other, odd, 3), 3);

   rig_close(other);
   free(block);
   free(saved.data);
}

static void
feedback_tells_of_a_hit(void **state)
{
   const struct rig *rig = *state;
   VkPipelineCreationFeedback feedback;
   struct stamp stamp = {.cache = filled(rig, 0, 0), .feedback = &feedback};

   stamp_compile(rig, stamp);
   assert_int_equal(feedback.flags, VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT);
   stamp_compile(rig, stamp);
   assert_int_equal(
      feedback.flags,
      VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT |
         VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT);
   vkDestroyPipelineCache(rig->f.device, stamp.cache, NULL);
}

static void
every_input_is_in_the_key(void **state)
{
   const struct rig *rig = *state;
   VkPipelineLayoutCreateInfo no_sets = {TYPE(PIPELINE_LAYOUT_CREATE_INFO)};
   struct stamp others[] = {
      {.layout = VK_NULL_HANDLE},
      {.value = 1},
      {.workgroup_size = 16},
      {.required_subgroup_size = 8},
      {.flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT},
      {.stage_flags =
          VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT},
   };
   VkPipelineCache cache = filled(rig, 0, 1);

   assert_vk(
      vkCreatePipelineLayout(rig->f.device, &no_sets, NULL, &others[0].layout));
   for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
      others[i].cache = cache;
      assert_false(stamp_is_cached(rig, others[i]));
   }
   vkDestroyPipelineLayout(rig->f.device, others[0].layout, NULL);

   static const char *const variables[][2] = {
      {"TARN_SIMD", "32"}, {"TARN_DEBUG", "spill"}, {"TARN_PLATFORM", "skl"}};
   struct saved saved = save_and_destroy(rig, cache);
   assert_int_equal(hits(rig, saved, 1), 1);
   for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
      setenv(variables[i][0], variables[i][1], true);
      struct rig *other = rig_open();
      unsetenv(variables[i][0]);
      assert_int_equal(hits(other, saved, 1), 0);
      rig_close(other);
   }
   free(saved.data);
}

static void
a_kernel_without_code_is_a_miss(void **state)
{
   struct saved saved = save_and_destroy(*state, filled(*state, 0, 1));
   struct {
      uint64_t checksum, size, key[2];
      struct gen_kernel kernel;
   } *binary = (void *)(saved.data + HEADER_BYTES);

   memset(&binary->kernel, 0, sizeof(binary->kernel));
   binary->size = sizeof(*binary);
   binary->checksum =
      XXH3_64bits(&binary->size, sizeof(*binary) - sizeof(binary->checksum));
   assert_int_equal(hits(*state, saved, 1), 0);
   free(saved.data);
}

static void
any_change_or_truncation_is_a_miss(void **state)
{
   struct saved saved = save_and_destroy(*state, filled(*state, 0, 1));

   for (size_t at = 0; at < saved.size; at++) {
      saved.data[at] ^= 1 << at % 8;
      assert_int_equal(hits(*state, saved, 1), 0);
      saved.data[at] ^= 1 << at % 8;
      assert_int_equal(hits(*state, (struct saved){saved.data, at}, 1), 0);
   }
   assert_int_equal(hits(*state, saved, 1), 1);
   free(saved.data);
}

static void
a_short_buffer_gets_whole_entries(void **state)
{
   const struct rig *rig = *state;
   struct saved saved = save_and_destroy(rig, filled(rig, 0, 3));
   VkPipelineCache cache = load(rig, saved);

   saved.size--;
   assert_int_equal(
      vkGetPipelineCacheData(rig->f.device, cache, &saved.size, saved.data),
      VK_INCOMPLETE);
   assert_int_equal(hits(rig, saved, 3), 2);

   saved.size = HEADER_BYTES - 1;
   assert_int_equal(
      vkGetPipelineCacheData(rig->f.device, cache, &saved.size, saved.data),
      VK_INCOMPLETE);
   assert_int_equal(saved.size, 0);
   vkDestroyPipelineCache(rig->f.device, cache, NULL);
   free(saved.data);
}

static void
merging_keeps_each_entry_once(void **state)
{
   const struct rig *rig = *state;
   VkPipelineCache into = filled(rig, 0, 2);
   VkPipelineCache sources[] = {filled(rig, 1, 4), filled(rig, 3, 5)};

   assert_vk(vkMergePipelineCaches(rig->f.device, into, 2, sources));
   vkDestroyPipelineCache(rig->f.device, sources[0], NULL);
   vkDestroyPipelineCache(rig->f.device, sources[1], NULL);

   struct saved merged = save_and_destroy(rig, into);
   struct saved direct = save_and_destroy(rig, filled(rig, 0, 5));
   assert_int_equal(hits(rig, merged, 6), 5);
   assert_int_equal(merged.size, direct.size);
   free(merged.data);
   free(direct.data);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(data_serves_another_device),
      cmocka_unit_test(feedback_tells_of_a_hit),
      cmocka_unit_test(every_input_is_in_the_key),
      cmocka_unit_test(any_change_or_truncation_is_a_miss),
      cmocka_unit_test(a_kernel_without_code_is_a_miss),
      cmocka_unit_test(a_short_buffer_gets_whole_entries),
      cmocka_unit_test(merging_keeps_each_entry_once),
   };
   setenv("TARN_CACHE", "off", true);
   unsetenv("TARN_PLATFORM");
   return cmocka_run_group_tests(tests, rig_setup, rig_teardown);
}
