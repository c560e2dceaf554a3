/* Fuzzes both of the driver's caches, as far as a pipeline and its statistics.
 * A kernel from a cache is trusted, so none is run.
 *
 * An input is a byte of flags and then binaries, as pipeline/cache.h describes
 * them. The flags mend what guards the first, which no mutation could get past.
 */
#define XXH_INLINE_ALL
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>
#include <xxhash.h>
#include <zlib.h>

#include "intel/tests/fuzz/fuzz.h"
#include "intel/vulkan/tests/pipelines/cache_folder.h"
#include "intel/vulkan/tests/pipelines/stamp.h"

enum {
   MEND_KEY = 1 << 0,
   MEND_SIZE = 1 << 1,
   MEND_CHECKSUM = 1 << 2,
   ON_DISK = 1 << 3,
   COMPRESS = 1 << 4,
};

struct binary {
   uint64_t checksum, size, key[2];
};

struct cache_data {
   VkPipelineCacheHeaderVersionOne identity;
   struct binary first;
   uint8_t rest[1 << 16];
};

static struct rig *rig;
static struct cache_data genuine;
static void *folder;
static char entry_path[PATH_MAX];

static VkPipelineCache
create_cache(const void *data, size_t size)
{
   VkPipelineCacheCreateInfo info = {TYPE(PIPELINE_CACHE_CREATE_INFO),
                                     .initialDataSize = size,
                                     .pInitialData = data};
   VkPipelineCache cache;

   assert_vk(vkCreatePipelineCache(rig->f.device, &info, NULL, &cache));
   return cache;
}

static void
save_and_destroy(VkPipelineCache cache, struct cache_data *data)
{
   size_t size = sizeof(*data);

   assert_vk(vkGetPipelineCacheData(rig->f.device, cache, &size, data));
   vkDestroyPipelineCache(rig->f.device, cache, NULL);
}

static void
write_file(const char *path, const void *head, size_t head_size,
           const void *data, size_t size)
{
   FILE *file = fopen(path, "wb");

   fuzz_require(file, "%s cannot be written", path);
   fwrite(head, 1, head_size, file);
   fwrite(data, 1, size, file);
   fclose(file);
}

static void
save_seeds(const char *seeds)
{
   for (uint8_t flags = 0; seeds && flags < 2 * COMPRESS; flags++) {
      char path[PATH_MAX];
      snprintf(path, sizeof(path), "%s/%u", seeds, flags);
      write_file(path, &flags, 1, &genuine.first, genuine.first.size);
   }
}

static void
remove_folder(void)
{
   cache_folder_remove(&folder);
}

/* The device stays, or the loader would unload the driver's counters. */
static void
start(void)
{
   char here[PATH_MAX];

   fuzz_require(getcwd(here, sizeof(here)) && !cache_folder_create(&folder) &&
                   !chdir(here),
                "there is no folder for the cache");
   atexit(remove_folder);
   setenv("VK_DRIVER_FILES", DRIVER_MANIFEST, true);
   setenv("NODEVICE_SELECT", "1", true);
   rig = rig_open();

   VkPipelineCache cache = create_cache(NULL, 0);
   stamp_compile(rig, (struct stamp){.cache = cache});
   save_and_destroy(cache, &genuine);
   snprintf(entry_path, sizeof(entry_path),
            "%s/%016" PRIx64 "%016" PRIx64 ".tarn", (char *)folder,
            genuine.first.key[1], genuine.first.key[0]);
   assert_int_equal(unlink(entry_path), 0);
   save_seeds(getenv("TARN_FUZZ_SEEDS"));
}

static void
mend(struct binary *binary, size_t size, unsigned flags)
{
   size_t skipped = sizeof(binary->checksum);

   if (flags & MEND_KEY)
      memcpy(binary->key, genuine.first.key, sizeof(binary->key));
   if (flags & MEND_SIZE)
      binary->size = size;
   if (flags & MEND_CHECKSUM && binary->size >= skipped && binary->size <= size)
      binary->checksum =
         XXH3_64bits((char *)binary + skipped, binary->size - skipped);
}

static void
write_entry(const void *data, size_t size, unsigned flags)
{
   static Bytef stream[2 * sizeof(struct cache_data)];
   uLongf length = sizeof(stream);

   if (flags & COMPRESS) {
      compress2(stream, &length, data, size, Z_NO_COMPRESSION);
      write_file(entry_path, &(uint64_t){size}, sizeof(uint64_t), stream,
                 length);
   } else {
      write_file(entry_path, "", 0, data, size);
   }
}

static void
inspect(VkPipeline pipeline)
{
   VkPipelineInfoKHR whole = {TYPE(PIPELINE_INFO_KHR), .pipeline = pipeline};
   VkPipelineExecutableInfoKHR part = {TYPE(PIPELINE_EXECUTABLE_INFO_KHR),
                                       .pipeline = pipeline};
   VkPipelineExecutablePropertiesKHR properties = {
      TYPE(PIPELINE_EXECUTABLE_PROPERTIES_KHR)};
   VkPipelineExecutableStatisticKHR statistic = {
      TYPE(PIPELINE_EXECUTABLE_STATISTIC_KHR)};
   VkPipelineExecutableInternalRepresentationKHR text = {
      TYPE(PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR)};

   FUNCTION(&rig->f, vkGetPipelineExecutablePropertiesKHR)
   (rig->f.device, &whole, &(uint32_t){1}, &properties);
   FUNCTION(&rig->f, vkGetPipelineExecutableStatisticsKHR)
   (rig->f.device, &part, &(uint32_t){1}, &statistic);
   FUNCTION(&rig->f, vkGetPipelineExecutableInternalRepresentationsKHR)
   (rig->f.device, &part, &(uint32_t){1}, &text);
}

static void
look_up(const void *data, size_t size)
{
   static struct cache_data saved;
   VkPipelineCache loaded = create_cache(data, size);
   struct stamp stamp = {
      .cache = create_cache(NULL, 0),
      .flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT};
   VkPipeline pipeline;

   assert_vk(vkMergePipelineCaches(rig->f.device, stamp.cache, 1, &loaded));
   VkResult result = stamp_create(rig, stamp, &pipeline);
   fuzz_require(result == VK_SUCCESS || result == VK_PIPELINE_COMPILE_REQUIRED,
                "a bad entry is no miss, but error %d", result);
   if (result == VK_SUCCESS) {
      fuzz_accepted++;
      inspect(pipeline);
      vkDestroyPipeline(rig->f.device, pipeline, NULL);
   }
   save_and_destroy(stamp.cache, &saved);
   vkDestroyPipelineCache(rig->f.device, loaded, NULL);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   if (!rig)
      start();
   if (!size || size > sizeof(genuine.rest))
      return 0;

   unsigned flags = *data++;
   size_t whole = sizeof(genuine.identity) + --size;
   char *copy = malloc(whole);
   void *binaries = mempcpy(copy, &genuine.identity, sizeof(genuine.identity));

   memcpy(binaries, data, size);
   if (size >= sizeof(struct binary))
      mend(binaries, size, flags);
   if (flags & ON_DISK) {
      write_entry(binaries, size, flags);
      look_up(NULL, 0);
      unlink(entry_path);
   } else {
      look_up(copy, whole);
   }
   free(copy);
   return 0;
}
