/* Finds the memory that a draw or dispatch may write, and copies it. */
#include "intel/vulkan/sweep/sweep_private.h"

/* So many bytes of a row lie together in a Y tile. */
#define SPAN_BYTES 16

struct sweep_texel
sweep_texel_at(const struct sweep_region *r, uint64_t offset)
{
   uint64_t texel = offset / r->format->bytes;
   uint64_t row = texel / r->width, plane = row / r->height;

   return (struct sweep_texel){r->x + texel % r->width, r->y + row % r->height,
                               r->layer + plane / r->samples,
                               plane % r->samples};
}

static uint8_t *
texel_memory(const struct sweep_output *output, struct sweep_texel t)
{
   return output->memory +
          isl_offset(&output->region.level, t.x, t.y, t.layer, t.sample);
}

static void
read_row(const struct sweep_output *output, struct sweep_texel t, uint8_t *copy)
{
   const struct sweep_region *r = &output->region;
   uint32_t bytes = r->format->bytes, end = r->x + r->width;
   bool has_spans = r->level.tiling == ISL_TILING_Y && r->samples == 1;
   uint32_t per_span = SPAN_BYTES / bytes;

   while (t.x < end) {
      if (has_spans && !((r->level.x + t.x) & (per_span - 1)) &&
          t.x + per_span <= end) {
         copy = mempcpy(copy, texel_memory(output, t), SPAN_BYTES);
         t.x += per_span;
      } else {
         copy = mempcpy(copy, texel_memory(output, t), bytes);
         t.x++;
      }
   }
}

void
sweep_read_output(const struct sweep_output *output, uint8_t *copy)
{
   const struct sweep_region *r = &output->region;

   memset(copy + output->size, 0, -output->size % sizeof(uint32_t));
   if (!r->is_image) {
      memcpy(copy, output->memory, output->size);
      return;
   }
   for (uint64_t at = 0; at < output->size; at += r->width * r->format->bytes)
      read_row(output, sweep_texel_at(r, at), copy + at);
}

void
sweep_write_output(const struct sweep_output *output, uint64_t offset,
                   uint32_t size)
{
   const struct sweep_region *r = &output->region;
   memcpy(r->is_image ? texel_memory(output, sweep_texel_at(r, offset))
                      : output->memory + offset,
          output->found + offset, size);
}

/* What the batch does not have, the work cannot write. */
static void
add(struct tvk_sweep *sweep, const struct sim *sim, struct sweep_output output)
{
   const struct sweep_region *r = &output.region;

   output.size = r->is_image ? (uint64_t)r->width * r->height * r->layers *
                                  r->samples * r->format->bytes
                             : r->size;
   output.memory = sim_bell_memory(sim, r->address, r->size);
   if (!output.memory || !output.size)
      return;

   size_t padded = ALIGN_UP(output.size, sizeof(uint32_t));
   output.expected = arena_bytes(&sweep->memory, padded);
   output.found = arena_bytes(&sweep->memory, padded);
   sweep_read_output(&output, output.expected);
   vec_push(&sweep->memory, &sweep->outputs, output);
}

static void
add_attachments(struct tvk_sweep *sweep, const struct sim *sim)
{
   for (uint32_t i = 0; i <= SWEEP_STENCIL; i++) {
      const struct sweep_attachment *a = &sweep->rendering->attachments[i];
      struct sweep_output output = {.key = {SWEEP_ATTACHMENT, i, 0},
                                    .region = a->region};
      if (a->image) {
         sweep_text(output.name, "%s", a->image->object.name ?: "");
         add(sweep, sim, output);
      }
   }
}

static void
add_binding(struct tvk_sweep *sweep, const struct sim *sim, uint32_t index)
{
   const struct sweep_binding *binding = &sweep->work->bindings[index];

   for (uint32_t i = 0; i < binding->count; i++) {
      const struct tvk_descriptor *descriptor = &binding->descriptors[i];
      struct sweep_output output = {
         .key = {SWEEP_DESCRIPTOR, index, i},
         .region = {.address = descriptor->address, .size = descriptor->size},
         .shader = binding->shader,
         .variable = binding->variable,
      };
      if (binding->variable->block
             ? descriptor->address && sweep_find_buffer(sweep, &output)
             : sweep_find_surface(sweep, descriptor->surface, &output))
         add(sweep, sim, output);
   }
}

static void
add_addressed_buffers(struct tvk_sweep *sweep, const struct sim *sim)
{
   const struct tvk_sweep_pipeline *pipeline = sweep->work->pipeline->sweep;
   struct sweep_output output = {.key.source = SWEEP_ADDRESS};
   bool is_written = false;

   for (uint32_t i = 0; i < pipeline->num_shaders; i++) {
      is_written |= pipeline->shaders[i].writes_addresses;
      output.forms |= pipeline->shaders[i].addressed_forms;
   }
   while (is_written && sweep_next_addressed(sweep, &output))
      add(sweep, sim, output);
}

void
sweep_list_outputs(struct tvk_sweep *sweep, const struct sim *sim)
{
   const struct sweep_work *work = sweep->work;

   memset(&sweep->outputs, 0, sizeof(sweep->outputs));
   if (work->pipeline->graphics && sweep->rendering)
      add_attachments(sweep, sim);
   for (uint32_t i = 0; i < work->num_bindings; i++)
      add_binding(sweep, sim, i);
   for (uint32_t i = 0; i < TVK_MAX_XFB_BUFFERS; i++) {
      const struct tvk_range *range = &work->feedback[i];
      add(sweep, sim,
          (struct sweep_output){
             .key = {SWEEP_FEEDBACK, i, 0},
             .region = {.address = range->address, .size = range->size},
             .forms = SWEEP_SINGLE});
   }
   add_addressed_buffers(sweep, sim);
}
