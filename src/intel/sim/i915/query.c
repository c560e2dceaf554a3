/* What the device says about itself: a GT2 part with one render engine and
 * system memory alone.
 */
#include "intel/sim/i915/i915_private.h"

#define MAX_ANSWER_BYTES 256

struct topology {
   unsigned subslices, eus_per_subslice;
};

static struct topology
topology_of(const struct gen_device *device)
{
   return device->ver >= 12 ? (struct topology){6, 16}
                            : (struct topology){3, 8};
}

unsigned
i915_revision(const struct gen_device *device)
{
   return device->ver >= 12 ? 1 : 6;
}

static void
answer_string(char *to, __kernel_size_t *length, const char *text)
{
   size_t size = strlen(text);
   if (to)
      memcpy(to, text, MIN2(size, *length));
   *length = size;
}

int
drm_version(UNUSED struct i915 *i915, void *argument)
{
   struct drm_version *version = argument;

   version->version_major = 1;
   version->version_minor = 6;
   version->version_patchlevel = 0;
   answer_string(version->name, &version->name_len, "i915");
   answer_string(version->date, &version->date_len, "0");
   answer_string(version->desc, &version->desc_len, "Tarn's simulated GPU");
   return 0;
}

int
drm_get_cap(UNUSED struct i915 *i915, void *argument)
{
   struct drm_get_cap *cap = argument;

   cap->value = cap->capability == DRM_CAP_SYNCOBJ ||
                cap->capability == DRM_CAP_SYNCOBJ_TIMELINE;
   return 0;
}

static int
parameter(const struct gen_device *device, int name)
{
   struct topology topology = topology_of(device);

   switch (name) {
   case I915_PARAM_CHIPSET_ID: return device->pci_id;
   case I915_PARAM_REVISION: return i915_revision(device);
   case I915_PARAM_CS_TIMESTAMP_FREQUENCY: return streamer_timestamp_hz(device);
   case I915_PARAM_SUBSLICE_TOTAL: return topology.subslices;
   case I915_PARAM_EU_TOTAL:
      return topology.subslices * topology.eus_per_subslice;
   /* Version 4 would promise mappings of the device's file. */
   case I915_PARAM_MMAP_GTT_VERSION: return 3;
   case I915_PARAM_MMAP_VERSION:
   case I915_PARAM_HAS_CONTEXT_ISOLATION:
   case I915_PARAM_HAS_EXECBUF2:
   case I915_PARAM_HAS_EXEC_ASYNC:
   case I915_PARAM_HAS_EXEC_BATCH_FIRST:
   case I915_PARAM_HAS_EXEC_CAPTURE:
   case I915_PARAM_HAS_EXEC_FENCE_ARRAY:
   case I915_PARAM_HAS_EXEC_SOFTPIN:
   case I915_PARAM_HAS_EXEC_TIMELINE_FENCES:
   case I915_PARAM_HAS_LLC:
   case I915_PARAM_HAS_WAIT_TIMEOUT: return 1;
   default: return -EINVAL;
   }
}

int
i915_get_param(struct i915 *i915, void *argument)
{
   struct drm_i915_getparam *get = argument;
   int value = parameter(i915->device, get->param);

   if (value < 0)
      return value;
   if (!get->value)
      return -EFAULT;
   *get->value = value;
   return 0;
}

/* Each of the next three fills zeroed memory, and returns the length. */
static int
answer_topology(const struct gen_device *device, uint8_t *answer)
{
   struct topology topology = topology_of(device);
   const struct drm_i915_query_topology_info info = {
      .max_slices = 1,
      .max_subslices = topology.subslices,
      .max_eus_per_subslice = topology.eus_per_subslice,
      .subslice_offset = 1,
      .subslice_stride = 1,
      .eu_offset = 2,
      .eu_stride = topology.eus_per_subslice / 8,
   };
   unsigned eu_bytes = info.eu_stride * topology.subslices;

   uint8_t *masks = mempcpy(answer, &info, sizeof(info));
   masks[0] = 1;
   masks[info.subslice_offset] = bit_mask(topology.subslices);
   memset(masks + info.eu_offset, 0xff, eu_bytes);
   return sizeof(info) + info.eu_offset + eu_bytes;
}

static int
answer_engines(uint8_t *answer)
{
   const struct drm_i915_query_engine_info info = {.num_engines = 1};
   const struct drm_i915_engine_info render = {
      .engine.engine_class = I915_ENGINE_CLASS_RENDER,
   };

   memcpy(mempcpy(answer, &info, sizeof(info)), &render, sizeof(render));
   return sizeof(info) + sizeof(render);
}

static int
answer_memory(uint8_t *answer)
{
   const struct drm_i915_query_memory_regions info = {.num_regions = 1};
   const struct drm_i915_memory_region_info system = {
      .region.memory_class = I915_MEMORY_CLASS_SYSTEM,
      .probed_size = I915_MEMORY_BYTES,
      .unallocated_size = I915_MEMORY_BYTES,
   };

   memcpy(mempcpy(answer, &info, sizeof(info)), &system, sizeof(system));
   return sizeof(info) + sizeof(system);
}

static int
answer_item(const struct i915 *i915, const struct drm_i915_query_item *item)
{
   uint8_t answer[MAX_ANSWER_BYTES] = {0};
   int length;

   switch (item->query_id) {
   case DRM_I915_QUERY_TOPOLOGY_INFO:
      length = answer_topology(i915->device, answer);
      break;
   case DRM_I915_QUERY_ENGINE_INFO: length = answer_engines(answer); break;
   case DRM_I915_QUERY_MEMORY_REGIONS: length = answer_memory(answer); break;
   default: return -EINVAL;
   }

   if (item->length && item->length < length)
      return -EINVAL;
   if (item->length && !item->data_ptr)
      return -EFAULT;
   if (item->length)
      memcpy(user_pointer(item->data_ptr), answer, length);
   return length;
}

int
i915_query(struct i915 *i915, void *argument)
{
   const struct drm_i915_query *query = argument;
   struct drm_i915_query_item *items = user_pointer(query->items_ptr);

   if (query->flags)
      return -EINVAL;
   if (query->num_items && !items)
      return -EFAULT;
   for (unsigned i = 0; i < query->num_items; i++)
      items[i].length = answer_item(i915, &items[i]);
   return 0;
}

int
i915_get_aperture(UNUSED struct i915 *i915, void *argument)
{
   struct drm_i915_gem_get_aperture *aperture = argument;
   aperture->aper_size = aperture->aper_available_size = (uint64_t)1 << 32;
   return 0;
}

int
i915_read_register(struct i915 *i915, void *argument)
{
   struct drm_i915_reg_read *read = argument;

   if ((read->offset & ~I915_REG_READ_8B_WA) != REG_TIMESTAMP)
      return -EINVAL;
   read->val = streamer_timestamp(i915->device);
   return 0;
}
