/* Vertex fetch writes a vertex's elements into its URB entry. A vertex thread
 * gets them as its inputs, and replaces them with its outputs. With the stage
 * off, the entry goes on as it was fetched.
 */
#include "intel/sim/raster/fetch.h"

#define MAX_INPUT_DWORDS (8 * MAX_VERTEX_ELEMENTS)
#define JOB_VERTICES (16 * SIM_VERTEX_SIMD)

enum source {
   SOURCE_NONE,
   SOURCE_BUFFER,
   SOURCE_ZERO,
   SOURCE_FLOAT_ONE,
   SOURCE_INTEGER_ONE,
   /* From here on they are ours, and not the hardware's numbers. */
   SOURCE_VERTEX_ID,
   SOURCE_INSTANCE_ID,
   SOURCE_EXTENDED,
   SOURCE_PACKED_AWAY = SOURCE_EXTENDED + EXTENDED_PARAMETERS,
};

static void
bind_buffer(struct streamer *s, struct fetch_element *element,
            const struct gen_vertex_element *state)
{
   const struct raster_context *context = streamer_raster_state(s);

   element->format = isl_format_info(state->format);
   if (!element->format || element->format->codec != ISL_CODEC_PLAIN)
      streamer_unmodelled(s, "vertex format %u", state->format);
   if (state->buffer >= MAX_VERTEX_BUFFERS)
      streamer_fault(s, "there is no vertex buffer %u", state->buffer);

   const struct gen_vertex_buffer *buffer = &context->buffers[state->buffer];
   if (buffer->null || !buffer->size)
      return;
   element->data =
      streamer_memory(s, buffer->address, buffer->size, "a vertex buffer");
   element->size = buffer->size;
   element->stride = buffer->stride;
   element->offset = state->offset;
}

static struct fetch_element
describe_element(struct streamer *s, const struct gen_vertex_element *state)
{
   const uint8_t sources[4] = {state->source_x, state->source_y,
                               state->source_z, state->source_w};
   struct fetch_element element = {.dwords = 4};

   refuse_if(s, state->edge_flag, "an edge flag");
   for (unsigned i = 0; i < 4; i++) {
      if (sources[i] > SOURCE_INTEGER_ONE)
         streamer_unmodelled(s, "vertex component control %u", sources[i]);
      if (sources[i] == SOURCE_BUFFER && !element.format)
         bind_buffer(s, &element, state);
   }

   bool wide = element.format && element.format->type == ISL_PASSTHRU;
   if (wide && state->source_z != SOURCE_NONE)
      element.dwords = 8;
   for (unsigned i = 0; i < element.dwords; i++)
      element.sources[i] = sources[i >> wide];
   return element;
}

/* A system value may lengthen the vertex. */
static void
insert_value(struct vertex_stage *stage, struct streamer *s, unsigned element,
             unsigned component, enum source source)
{
   if (element >= MAX_VERTEX_ELEMENTS)
      streamer_fault(s, "a system value goes to vertex element %u", element);
   while (stage->element_count <= element)
      stage->elements[stage->element_count++] =
         (struct fetch_element){.dwords = 4};
   stage->elements[element].sources[component] = source;
}

static void
insert_system_values(struct vertex_stage *stage, struct streamer *s)
{
   struct gen_vf_sgvs ids = LATEST(s, vf_sgvs, VF_SGVS);
   struct gen_vf_sgvs_2 more = LATEST(s, vf_sgvs_2, VF_SGVS_2);

   for (unsigned i = 0; i < ARRAY_SIZE(ids.enable); i++) {
      if (ids.enable[i])
         insert_value(stage, s, ids.element[i], ids.component[i],
                      SOURCE_VERTEX_ID + i);
   }
   for (unsigned i = 0; i < EXTENDED_PARAMETERS; i++) {
      if (more.enable[i])
         insert_value(stage, s, more.element[i], more.component[i],
                      SOURCE_EXTENDED + i);
   }
   if (more.from_draw[0])
      stage->extended[0] = stage->first_vertex;
   if (more.from_draw[1])
      stage->extended[1] = stage->first_instance;
}

static void
pack_components(struct vertex_stage *stage, struct streamer *s)
{
   struct gen_vf_component_packing packing =
      LATEST(s, vf_component_packing, VF_COMPONENT_PACKING);
   unsigned count = MIN2(stage->element_count, ARRAY_SIZE(packing.components));

   for (unsigned e = 0; e < count; e++) {
      struct fetch_element *element = &stage->elements[e];
      for (unsigned i = 0; i < element->dwords; i++) {
         if (!sim_bit(packing.components[e], i * 4 / element->dwords))
            element->sources[i] = SOURCE_PACKED_AWAY;
      }
   }
}

static unsigned
count_input_dwords(const struct vertex_stage *stage)
{
   unsigned count = 0;
   for (unsigned e = 0; e < stage->element_count; e++) {
      for (unsigned i = 0; i < stage->elements[e].dwords; i++)
         count += stage->elements[e].sources[i] != SOURCE_PACKED_AWAY;
   }
   return count;
}

static void
describe_threads(struct vertex_stage *stage, struct streamer *s)
{
   const struct gen_vs *vs = &stage->vs;

   refuse_if(s, !vs->simd8, "a vertex shader that is not SIMD8");
   refuse_if(s, vs->alternate_float, "the alternate floating-point mode");
   stage->thread = (struct sim_vertex_thread){
      .kernel = streamer_kernel(s, vs->kernel),
      .grf_start = vs->grf_start,
      .push = raster_push_constants(s, STAGE_VERTEX),
      .entry_slots = stage->slots,
      .scratch_bytes = streamer_scratch(s, vs->scratch, vs->scratch_size),
      .bindings = raster_bindings(s, STAGE_VERTEX),
   };
}

void
vertex_stage_init(struct vertex_stage *stage, struct streamer *s,
                  const struct draw_parameters *draw)
{
   const struct raster_context *context = streamer_raster_state(s);
   const struct gen_primitive *primitive = &draw->primitive;
   struct gen_vf vf = LATEST(s, vf, VF);
   struct gen_urb_vs urb = context->urb[STAGE_VERTEX];

   *stage = (struct vertex_stage){
      .first_vertex = primitive->indexed ? (uint32_t)primitive->base_vertex
                                         : primitive->first_vertex,
      .first_instance = primitive->first_instance,
      .vs = LATEST(s, vs, VS),
      .slots = MIN2(urb.entry_lines * SLOTS_IN_LINE, SIM_MAX_URB_SLOTS),
   };
   stage->first_vertex_id = vf.offset_vertex_id ? stage->first_vertex : 0;
   memcpy(stage->extended, draw->extended, sizeof(stage->extended));

   for (unsigned i = 0; i < context->element_count; i++) {
      if (!context->elements[i].valid)
         continue;
      struct fetch_element *element = &stage->elements[stage->element_count++];
      *element = describe_element(s, &context->elements[i]);
      element->instancing = context->instancing[i];
   }
   insert_system_values(stage, s);
   if (vf.packing)
      pack_components(stage, s);

   if (!urb.entries)
      streamer_fault(s, "the URB has no entries for vertices");
   if (count_input_dwords(stage) > 4 * stage->slots) {
      streamer_fault(s, "the vertex elements overflow a URB entry of %u slots",
                     stage->slots);
   }
   if (stage->vs.enable)
      describe_threads(stage, s);
}

/* NULL for an element that is not wholly within its buffer. */
static const uint8_t *
locate_element(const struct vertex_stage *stage,
               const struct fetch_element *element, struct vertex_key key)
{
   uint32_t index = stage->first_vertex + key.index;
   if (element->instancing.enable) {
      uint32_t divisor = element->instancing.divisor;
      index = stage->first_instance + (divisor ? key.instance / divisor : 0);
   }

   uint64_t offset = (uint64_t)index * element->stride + element->offset;
   if (!element->data || offset + element->format->bytes > element->size)
      return NULL;
   return element->data + offset;
}

static void
read_element(const struct vertex_stage *stage,
             const struct fetch_element *element, struct vertex_key key,
             uint32_t dwords[8])
{
   const uint8_t *bytes = locate_element(stage, element, key);
   if (!bytes)
      return;

   if (element->format->type == ISL_PASSTHRU) {
      memcpy(dwords, bytes, element->format->bytes);
   } else {
      union isl_color value = isl_unpack(element->format, bytes);
      memcpy(dwords, &value, sizeof(value));
   }
}

/* Writes every `step`th dword, and returns how many. */
static unsigned
fetch_vertex(const struct vertex_stage *stage, struct vertex_key key,
             uint32_t *out, unsigned step)
{
   const uint32_t values[SOURCE_PACKED_AWAY] = {
      [SOURCE_NONE] = SIM_POISON,
      [SOURCE_FLOAT_ONE] = float_to_bits(1),
      [SOURCE_INTEGER_ONE] = 1,
      [SOURCE_VERTEX_ID] = stage->first_vertex_id + key.index,
      [SOURCE_INSTANCE_ID] = key.instance,
      [SOURCE_EXTENDED] = stage->extended[0],
      stage->extended[1],
      stage->extended[2],
   };
   unsigned count = 0;

   for (unsigned e = 0; e < stage->element_count; e++) {
      const struct fetch_element *element = &stage->elements[e];
      uint32_t read[8] = {0};

      read_element(stage, element, key, read);
      for (unsigned i = 0; i < element->dwords; i++) {
         enum source source = element->sources[i];
         if (source != SOURCE_PACKED_AWAY)
            out[step * count++] =
               source == SOURCE_BUFFER ? read[i] : values[source];
      }
   }
   return count;
}

struct vertex_jobs {
   const struct vertex_stage *stage;
   const struct vertex_key *keys;
   uint32_t count;
   union slot *entries;
};

static bool
shade(struct sim *sim, const struct vertex_jobs *jobs, uint32_t first,
      unsigned count, struct error *error)
{
   const struct vertex_stage *stage = jobs->stage;
   uint32_t inputs[MAX_INPUT_DWORDS][SIM_VERTEX_SIMD];
   struct sim_urb_entry outputs[SIM_VERTEX_SIMD];
   struct sim_vertex_thread thread = stage->thread;
   unsigned dwords = 0;

   for (unsigned i = 0; i < SIM_VERTEX_SIMD; i++) {
      if (i < count) {
         dwords = fetch_vertex(stage, jobs->keys[first + i],
                               (uint32_t *)inputs + i, SIM_VERTEX_SIMD);
      } else {
         for (unsigned d = 0; d < dwords; d++)
            inputs[d][i] = SIM_POISON;
      }
   }

   unsigned skipped = MIN2(8 * stage->vs.read_offset, dwords);
   thread.vertices = count;
   thread.inputs = (struct sim_constants){
      inputs + skipped, MIN2(8 * stage->vs.read_length, dwords - skipped)};
   if (!sim_run_vertex(sim, &thread, outputs, error))
      return false;

   for (unsigned i = 0; i < count; i++) {
      memcpy(jobs->entries + (size_t)(first + i) * stage->slots,
             outputs[i].data, stage->slots * sizeof(union slot));
   }
   return true;
}

static bool
shade_job(struct sim *sim, uint64_t index, void *data, struct error *error)
{
   const struct vertex_jobs *jobs = data;
   uint32_t first = index * JOB_VERTICES;
   uint32_t end = MIN2(first + JOB_VERTICES, jobs->count);

   for (uint32_t i = first + 1; i <= end; i++) {
      if (i < end && i - first < SIM_VERTEX_SIMD &&
          (!jobs->stage->vs.single_instance ||
           jobs->keys[i].instance == jobs->keys[first].instance))
         continue;
      if (!shade(sim, jobs, first, i - first, error))
         return false;
      first = i;
   }
   return true;
}

static void
check_flushes(const struct vertex_stage *stage, struct streamer *s,
              const struct vertex_key *keys, uint32_t count)
{
   for (unsigned e = 0; e < stage->element_count; e++) {
      const struct fetch_element *element = &stage->elements[e];
      if (!element->data ||
          !flush_may_miss(streamer_sim(s)->watch, READER_VERTEX_FETCH,
                          element->data, element->size))
         continue;

      for (uint32_t i = 0; i < count; i++) {
         streamer_check_flushes(s, READER_VERTEX_FETCH,
                                locate_element(stage, element, keys[i]),
                                element->format->bytes, "a vertex");
      }
   }
}

void
vertex_stage_run(const struct vertex_stage *stage, struct streamer *s,
                 const struct vertex_key *keys, uint32_t count,
                 union slot *entries)
{
   check_flushes(stage, s, keys, count);
   if (stage->vs.enable) {
      struct vertex_jobs jobs = {stage, keys, count, entries};
      raster_run_jobs(s, DIV_ROUND_UP(count, JOB_VERTICES), shade_job, &jobs);
      return;
   }

   for (uint32_t i = 0; i < count; i++) {
      uint32_t *entry = (uint32_t *)(entries + (size_t)i * stage->slots);
      for (unsigned d = fetch_vertex(stage, keys[i], entry, 1);
           d < 4 * stage->slots; d++)
         entry[d] = SIM_POISON;
   }
}
