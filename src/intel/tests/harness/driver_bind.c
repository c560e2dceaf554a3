/* Gives a kernel its resources by every route that the compiler may choose:
 * binding tables, bindless handles, 64-bit addresses and push ranges.
 */
#include "intel/tests/harness/driver.h"

#define DRIVER_MEMORY 0x7f0000000000ull
#define BINDLESS_SAMPLERS 0x40000u

void
driver_make_layout(struct driver *d)
{
   const struct scene *scene = d->scene;
   struct gen_binding_layout *bindings =
      arena_alloc(d->arena, struct gen_binding_layout, scene->resources.count);
   uint32_t count = 0, offset = 0;

   vec_foreach(&scene->resources, r) {
      if (!resource_has_descriptor(r) || r->element)
         continue;
      /* The gap catches a kernel that works out offsets for itself. */
      offset += sizeof(struct gen_descriptor);
      bindings[count] = (struct gen_binding_layout){
         .set = r->set,
         .binding = r->binding,
         .count = scene_binding_size(scene, r),
         .offset = offset,
      };
      offset += bindings[count++].count * sizeof(struct gen_descriptor);
   }
   d->layout = (struct gen_pipeline_layout){bindings, count};
}

static struct sim_surface
map_raw_buffer(struct driver *d, void *data, uint32_t size)
{
   struct sim_surface surface = {
      .type = SIM_SURFACE_BUFFER,
      .address = DRIVER_MEMORY + d->next_address,
      .width = size,
   };
   d->next_address += ALIGN_UP(size + 1, 4096);
   driver_check(d,
                sim_map(d->sim, surface.address, data, size, driver_error(d)));
   return surface;
}

static bool
is_raw_buffer(const struct resource *r)
{
   return r->kind == RESOURCE_STORAGE || r->kind == RESOURCE_UNIFORM;
}

static struct sim_surface
surface_of(const struct driver *d, const struct resource *r)
{
   struct sim_surface surface = r->shape;
   if (is_raw_buffer(r))
      surface = (struct sim_surface){.type = SIM_SURFACE_BUFFER,
                                     .width = r->count * 4};
   surface.address = resource_address(resource_number(d->scene, r));
   return surface;
}

static struct sim_surface
as_integers(struct sim_surface surface)
{
   if (surface.format == SIM_FORMAT_RGBA8_UNORM)
      surface.format = SIM_FORMAT_RGBA8_UINT;
   return surface;
}

static uint32_t
bind_handle(struct driver *d, unsigned slot, struct sim_surface surface)
{
   uint32_t handle = (slot + 1) << 12;
   driver_check(
      d, sim_bind_bindless_surface(d->sim, handle, &surface, driver_error(d)));
   return handle;
}

static struct gen_descriptor
make_descriptor(struct driver *d, const struct resource *r)
{
   unsigned number = resource_number(d->scene, r);
   struct sim_surface surface = surface_of(d, r);
   struct gen_descriptor descriptor = {0};

   if (is_raw_buffer(r)) {
      descriptor.buffer.address = surface.address;
      descriptor.buffer.size = surface.width;
      return descriptor;
   }
   if (r->kind != RESOURCE_SAMPLER) {
      descriptor.image.surface_handle = bind_handle(d, 2 * number, surface);
      descriptor.image.bits_handle =
         bind_handle(d, 2 * number + 1, as_integers(surface));
   }
   if (resource_has_sampler(r)) {
      descriptor.image.sampler_handle = BINDLESS_SAMPLERS + 32 * number;
      driver_check(d, sim_bind_sampler(d->sim, descriptor.image.sampler_handle,
                                       &r->sampler, driver_error(d)));
   }
   return descriptor;
}

static void
upload_set(struct driver *d, uint32_t set)
{
   struct gen_descriptor *memory = arena_zalloc(d->arena, struct gen_descriptor,
                                                2 * d->scene->resources.count);
   uint32_t end = 0;
   for (uint32_t i = 0; i < d->layout.num_bindings; i++) {
      const struct gen_binding_layout *b = &d->layout.bindings[i];
      if (b->set != set)
         continue;
      end = b->offset / sizeof(*memory);
      for (uint32_t element = 0; element < b->count; element++)
         memory[end++] = make_descriptor(
            d, scene_descriptor(d->scene, set, b->binding, element));
   }
   if (end)
      d->set_surfaces[set] = map_raw_buffer(d, memory, end * sizeof(*memory));
}

void
driver_upload(struct driver *d)
{
   const struct scene *scene = d->scene;
   scene_write_addresses(scene, d->contents, NULL);

   vec_foreach(&scene->resources, r) {
      unsigned number = resource_number(scene, r);
      size_t size = r->count * sizeof(uint32_t);
      if (r->kind == RESOURCE_PUSH)
         memcpy(d->push_block.constants, d->contents.words[number], size);
      else if (resource_has_descriptor(r) && size)
         driver_check(d, sim_map(d->sim, resource_address(number),
                                 d->contents.words[number], size,
                                 driver_error(d)));
   }

   memcpy(d->push_block.num_workgroups, scene->groups, sizeof(scene->groups));
   d->push_surface = map_raw_buffer(d, &d->push_block, sizeof(d->push_block));
   for (uint32_t set = 0; set < SHADER_MAX_SETS; set++)
      upload_set(d, set);
}

static const struct resource *
named_resource(const struct driver *d, const struct gen_table_entry *entry)
{
   const struct resource *r =
      scene_descriptor(d->scene, entry->set, entry->binding, entry->element);
   if (!r)
      error_raise(d->arena->exit, ERROR_INVALID, ERROR_NO_PLACE,
                  "the kernel wants element %u of set %u, binding %u, which "
                  "the scene lacks",
                  entry->element, entry->set, entry->binding);
   return r;
}

static struct sim_surface
table_surface(struct driver *d, const struct gen_kernel *kernel,
              const struct gen_table_entry *entry)
{
   switch ((enum gen_surface_kind)entry->kind) {
   case GEN_SURFACE_COLOR_TARGET:
      if (!scene_find(d->scene, RESOURCE_COLOUR, entry->element))
         return (struct sim_surface){.type = SIM_SURFACE_NULL};
      return (struct sim_surface){.type = SIM_SURFACE_RENDER_TARGET,
                                  .target = entry->element};
   case GEN_SURFACE_DESCRIPTOR: return surface_of(d, named_resource(d, entry));
   case GEN_SURFACE_IMAGE_BITS:
      return as_integers(surface_of(d, named_resource(d, entry)));
   case GEN_SURFACE_SET_MEMORY: return d->set_surfaces[entry->set];
   case GEN_SURFACE_PUSH_BLOCK: return d->push_surface;
   case GEN_SURFACE_CONSTANT_DATA:
      return map_raw_buffer(d,
                            arena_copy(d->arena, kernel->constant_data,
                                       kernel->constant_data_size),
                            kernel->constant_data_size);
   }
   unreachable("a kind of surface");
}

/* What lies past the end of the buffer reads as zero. */
static void
copy_push_range(const struct driver *d, const struct gen_push_range *range,
                uint8_t *to)
{
   const uint8_t *from = (const uint8_t *)&d->push_block;
   size_t size = sizeof(d->push_block);
   if (range->source.kind == GEN_SURFACE_DESCRIPTOR) {
      const struct resource *r = named_resource(d, &range->source);
      from = (const uint8_t *)d->contents.words[resource_number(d->scene, r)];
      size = r->count * sizeof(uint32_t);
   }

   size_t start = (size_t)range->start * GEN_GRF_BYTES;
   size_t length = (size_t)range->length * GEN_GRF_BYTES;
   if (start < size)
      memcpy(to, from + start, MIN2(size - start, length));
}

struct sim_constants
driver_bind(struct driver *d, const struct gen_kernel *kernel)
{
   for (uint32_t i = 0; i < SIM_BINDING_TABLE_SIZE; i++) {
      struct sim_surface surface = {.type = SIM_SURFACE_UNBOUND};
      if (i < kernel->num_surfaces)
         surface = table_surface(d, kernel, &kernel->surfaces[i]);
      driver_check(d, sim_bind_surface(d->sim, i, &surface, driver_error(d)));
   }
   for (uint32_t i = 0; i < kernel->num_samplers; i++) {
      const struct resource *r = named_resource(d, &kernel->samplers[i]);
      driver_check(d, sim_bind_sampler(d->sim, SIM_SAMPLER_AT(i), &r->sampler,
                                       driver_error(d)));
   }

   uint8_t *data =
      arena_zalloc(d->arena, uint8_t, GEN_GRF_COUNT * GEN_GRF_BYTES);
   unsigned registers = 0;
   for (uint32_t i = 0; i < kernel->num_push_ranges; i++) {
      const struct gen_push_range *range = &kernel->push_ranges[i];
      copy_push_range(d, range, data + (size_t)registers * GEN_GRF_BYTES);
      registers += range->length;
   }
   return (struct sim_constants){data, registers};
}
