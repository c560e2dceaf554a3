/* The GPU's address space, and the surfaces and samplers bound to it. */
#include <inttypes.h>
#include <stdlib.h>
#include <wchar.h>

#include "intel/sim/units/surface.h"

struct sim *
sim_create(const struct gen_device *device, const struct sim_options *options)
{
   struct sim *sim = calloc(1, sizeof(*sim));
   if (!sim)
      return NULL;

   sim->device = device;
   if (options)
      sim->options = *options;
   if (!sim->options.instruction_limit)
      sim->options.instruction_limit = SIM_DEFAULT_INSTRUCTION_LIMIT;
   sim->options.fused &= device->has_fused_eus;
   sim->options.fused_loops &= device->has_fused_eus;
   sim->options.fused_descriptors &= device->has_fused_eus;
   arena_init(&sim->state, &sim->exit);
   arena_init(&sim->run, &sim->exit);
   arena_init(&sim->own.pair, &sim->exit);
   return sim;
}

void
sim_destroy(struct sim *sim)
{
   if (!sim)
      return;
   for (unsigned i = 0; i < SIM_MAX_WORKERS; i++)
      sim_destroy(sim->workers[i]);
   arena_finish(&sim->state);
   arena_finish(&sim->run);
   arena_finish(&sim->own.pair);
   shadow_clear(&sim->own.unfenced);
   free(sim);
}

const struct sim_stats *
sim_get_stats(const struct sim *sim)
{
   return &sim->stats;
}

/* The index of the first mapping that ends after `address`. */
static uint32_t
find_mapping(const struct sim *sim, uint64_t address)
{
   uint32_t low = 0, high = sim->mappings.count;
   while (low < high) {
      uint32_t middle = (low + high) / 2;
      const struct sim_mapping *mapping = &sim->mappings.data[middle];
      if (mapping->address + mapping->size <= address)
         low = middle + 1;
      else
         high = middle;
   }
   return low;
}

static void
insert_mapping(struct sim *sim, struct sim_mapping mapping)
{
   uint64_t room = bit_mask(SIM_ADDRESS_BITS) - mapping.address + 1;
   sim_require(sim, mapping.size > 0 && mapping.size <= room,
               "cannot map %zu bytes at 0x%" PRIx64, mapping.size,
               mapping.address);

   uint32_t index = find_mapping(sim, mapping.address);
   uint32_t later = sim->mappings.count - index;
   sim_require(sim,
               !later || sim->mappings.data[index].address >=
                            mapping.address + mapping.size,
               "the mapping at 0x%" PRIx64 " overlaps another",
               mapping.address);

   vec_push(&sim->state, &sim->mappings, mapping);
   struct sim_mapping *slot = &sim->mappings.data[index];
   memmove(slot + 1, slot, later * sizeof(*slot));
   *slot = mapping;
}

bool
sim_map(struct sim *sim, uint64_t address, void *host, size_t size,
        struct error *error)
{
   SIM_CATCH(sim, error);
   insert_mapping(sim, (struct sim_mapping){
                          address & bit_mask(SIM_ADDRESS_BITS), size, host});
   return true;
}

void
sim_unmap(struct sim *sim, uint64_t address)
{
   address &= bit_mask(SIM_ADDRESS_BITS);
   uint32_t index = find_mapping(sim, address);
   if (index == sim->mappings.count ||
       sim->mappings.data[index].address != address)
      return;

   memset(sim->own.windows, 0, sizeof(sim->own.windows));
   struct sim_mapping *slot = &sim->mappings.data[index];
   memmove(slot, slot + 1, (--sim->mappings.count - index) * sizeof(*slot));
}

struct sim_mapping
sim_mapping_at(const struct sim *sim, uint64_t address)
{
   uint64_t low = address & bit_mask(SIM_ADDRESS_BITS);
   uint32_t index = find_mapping(sim, low);

   if ((address != low &&
        address != (uint64_t)sign_extend(low, SIM_ADDRESS_BITS)) ||
       index == sim->mappings.count || low < sim->mappings.data[index].address)
      return (struct sim_mapping){0};

   struct sim_mapping mapping = sim->mappings.data[index];
   mapping.address += address - low;
   return mapping;
}

uint8_t *
sim_translate(const struct sim *sim, uint64_t address, size_t size)
{
   struct sim_mapping mapping = sim_mapping_at(sim, address);
   return sim_mapping_find(&mapping, address, size);
}

size_t
sim_mapped_bytes(const struct sim *sim, uint64_t address)
{
   if (!sim_translate(sim, address, 1))
      return 0;

   address &= bit_mask(SIM_ADDRESS_BITS);
   const struct sim_mapping *m =
      &sim->mappings.data[find_mapping(sim, address)];
   return m->address + m->size - address;
}

uint8_t *
sim_translate_state(const struct sim *sim, enum sim_base base, uint64_t offset,
                    size_t size)
{
   const struct sim_range *range = &sim->bases[base];
   if (offset + size > range->size)
      return NULL;
   return sim_translate(sim, range->address + offset, size);
}

static struct sim_surface
checked_surface(struct sim *sim, const struct sim_surface *surface)
{
   const char *problem = surface_problem(surface);
   sim_require(sim, !problem, "cannot bind the surface: %s", problem);
   return *surface;
}

bool
sim_bind_surface(struct sim *sim, unsigned index,
                 const struct sim_surface *surface, struct error *error)
{
   SIM_CATCH(sim, error);
   sim_require(sim, index < SIM_BINDING_TABLE_SIZE,
               "the binding table has no entry %u", index);
   sim->binding_table[index] = checked_surface(sim, surface);
   return true;
}

static struct sim_heap_entry *
find_in_heap(const sim_heap *heap, uint32_t offset)
{
   for (uint32_t i = 0; i < heap->count; i++) {
      if (heap->data[i].offset == offset)
         return &heap->data[i];
   }
   return NULL;
}

static void
put_in_heap(struct sim *sim, sim_heap *heap, struct sim_heap_entry entry)
{
   struct sim_heap_entry *old = find_in_heap(heap, entry.offset);
   if (old)
      *old = entry;
   else
      vec_push(&sim->state, heap, entry);
}

const struct sim_surface *
sim_find_bindless(const struct sim *sim, uint32_t handle)
{
   const struct sim_heap_entry *entry = find_in_heap(&sim->bindless, handle);
   return entry ? &entry->surface : NULL;
}

bool
sim_bind_bindless_surface(struct sim *sim, uint32_t handle,
                          const struct sim_surface *surface,
                          struct error *error)
{
   SIM_CATCH(sim, error);
   sim_require(sim, !sim_field(handle, 11, 0),
               "bits 11:0 of the bindless handle 0x%x are not zero", handle);
   put_in_heap(sim, &sim->bindless,
               (struct sim_heap_entry){
                  handle, .surface = checked_surface(sim, surface)});
   return true;
}

const struct sim_sampler *
sim_find_sampler(const struct sim *sim, uint32_t pointer)
{
   const struct sim_heap_entry *entry = find_in_heap(&sim->samplers, pointer);
   return entry ? &entry->sampler : NULL;
}

bool
sim_bind_sampler(struct sim *sim, uint32_t pointer,
                 const struct sim_sampler *sampler, struct error *error)
{
   SIM_CATCH(sim, error);
   sim_require(sim, pointer % SIM_SAMPLER_STATE_BYTES == 0,
               "the sampler pointer 0x%x is not aligned", pointer);
   put_in_heap(sim, &sim->samplers,
               (struct sim_heap_entry){pointer, .sampler = *sampler});
   return true;
}

void
sim_fill_poison(void *data, void *poison, size_t size)
{
   static_assert(sizeof(wchar_t) == 4, "wmemset() must fill dwords");
   wmemset(data, (wchar_t)SIM_POISON, size / 4);
   memset(poison, 0xff, size);
}

struct sim_tracked
sim_alloc_tracked(struct sim *sim, uint32_t size)
{
   size = ALIGN_UP(size, 4);
   uint8_t *bytes = arena_alloc(&sim->run, uint8_t, 2 * size + 1);
   return (struct sim_tracked){bytes, bytes + size, size};
}
