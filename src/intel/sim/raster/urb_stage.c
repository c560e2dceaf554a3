/* Each stage's entries are host memory of their own, so its part of the URB is
 * only checked.
 */
#include "intel/sim/raster/urb_stage.h"

#define LINE_BYTES 64
#define START_BYTES 8192

/* Entries that are shorter come in eights. */
#define LONG_ENTRY_LINES 9

static const struct {
   uint16_t least_entries, most_lines;
} limits[URB_STAGES] = {
   [STAGE_HULL] = {1, 512},
   [STAGE_DOMAIN] = {34, 32},
   [STAGE_GEOMETRY] = {2, 512},
};

static bool
overlap(const struct gen_urb_vs *a, const struct gen_urb_vs *b)
{
   uint32_t a_start = a->start * START_BYTES, b_start = b->start * START_BYTES;

   return MAX2(a_start, b_start) <
          MIN2(a_start + a->entries * a->entry_lines * LINE_BYTES,
               b_start + b->entries * b->entry_lines * LINE_BYTES);
}

static unsigned
checked_entry_slots(struct streamer *s, enum stage stage)
{
   const struct raster_context *context = streamer_raster_state(s);
   const struct gen_urb_vs *urb = &context->urb[stage];
   const char *name = raster_stage_name(stage);

   if (urb->entries < limits[stage].least_entries) {
      streamer_fault(s, "the %s stage has %u URB entries and needs %u", name,
                     urb->entries, limits[stage].least_entries);
   }
   if (urb->entry_lines > limits[stage].most_lines) {
      streamer_fault(s, "a URB entry of the %s stage cannot have %u lines",
                     name, urb->entry_lines);
   }
   if (urb->entry_lines < LONG_ENTRY_LINES && urb->entries % 8)
      streamer_fault(s, "the %s stage needs its URB entries in eights", name);
   for (enum stage earlier = 0; earlier < stage; earlier++) {
      if (overlap(urb, &context->urb[earlier])) {
         streamer_fault(s, "the %s and %s stages overlap in the URB",
                        raster_stage_name(earlier), name);
      }
   }
   return urb->entry_lines * SLOTS_IN_LINE;
}

struct urb_shader
urb_shader_init(struct streamer *s, enum stage stage, uint64_t kernel,
                unsigned grf_start, uint32_t scratch_bytes,
                bool alternate_float)
{
   unsigned slots = checked_entry_slots(s, stage);

   refuse_if(s, alternate_float, "the alternate floating-point mode");
   return (struct urb_shader){
      .kernel = streamer_kernel(s, kernel),
      .grf_start = grf_start,
      .push = raster_push_constants(s, stage),
      .scratch_bytes = scratch_bytes,
      .bindings = raster_bindings(s, stage),
      .slots = slots,
   };
}

void
urb_check_read(struct streamer *s, enum stage stage, unsigned offset,
               unsigned length, unsigned slots)
{
   if (length && 2 * (offset + length) > slots) {
      streamer_fault(s, "the %s stage reads past the %u slots of a URB entry",
                     raster_stage_name(stage), slots);
   }
}

struct assembler
urb_assembler(struct streamer *s, enum topology topology)
{
   struct gen_sf sf = LATEST(s, sf, SF);

   return (struct assembler){
      .topology = topology,
      .provoking = topology == TOPOLOGY_TRIANGLE_FAN  ? sf.fan_provoking
                   : topology_vertices(topology) == 2 ? sf.line_provoking
                                                      : sf.triangle_provoking,
   };
}

void
urb_reserve(struct streamer *s, struct urb_outputs *outputs,
            const struct urb_shader *shader, uint32_t entries)
{
   vec_reserve(streamer_arena(s), &outputs->data, entries * shader->slots);
   vec_reserve(streamer_arena(s), &outputs->poison, entries * shader->slots);
}

uint32_t
urb_add_input(struct sim_vertices *vertices, const union slot *entries,
              uint32_t index, unsigned slots)
{
   const union slot *entry = entries + (size_t)index * slots;

   return sim_urb_handle(
      vertices,
      (struct sim_urb_span){.input = (const uint32_t *)entry, .slots = slots});
}

uint32_t
urb_add_output(struct sim_vertices *vertices, const struct urb_outputs *outputs,
               uint32_t index, unsigned slots)
{
   struct sim_urb_span entry = {
      .output = (uint32_t *)(outputs->data.data + (size_t)index * slots),
      .poison = (uint32_t *)(outputs->poison.data + (size_t)index * slots),
      .slots = slots,
   };

   sim_fill_poison(entry.output, entry.poison, slots * sizeof(union slot));
   return sim_urb_handle(vertices, entry);
}

struct eu_thread *
urb_start_thread(struct sim *sim, const struct urb_shader *shader,
                 struct sim_vertices *vertices, struct sim_workgroup *group,
                 unsigned channels)
{
   struct eu_thread *t =
      eu_thread_alloc(sim, shader->kernel, shader->scratch_bytes);

   t->vertices = vertices;
   t->workgroup = group;
   t->bindings = shader->bindings;
   eu_thread_start(t, bit_mask(channels), bit_mask(channels), false);
   return t;
}

unsigned
urb_push_constants(struct eu_thread *t, const struct urb_shader *shader,
                   unsigned first_free)
{
   sim_require(t->sim, shader->grf_start >= first_free,
               "constants cannot start at r%u, because the payload reaches r%u",
               shader->grf_start, first_free - 1);
   return eu_load_payload(t, shader->grf_start, shader->push.data,
                          (size_t)shader->push.registers * GEN_GRF_BYTES);
}
