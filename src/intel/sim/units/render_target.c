/* Render-target writes. They end in struct sim_outputs, before any test or
 * blending. The descriptor does not say whether a sample mask, depth or
 * stencil is present: the state does.
 */
#include "intel/sim/stage.h"
#include "intel/sim/units/message.h"

#define RENDER_TARGET_WRITE 12
#define HEADER_REGISTERS 2

enum subtype {
   WRITE_SIMD16,
   WRITE_SIMD16_REPLICATED,
   WRITE_DUAL_SOURCE_LOW,
   WRITE_DUAL_SOURCE_HIGH,
   WRITE_SIMD8,
};

struct write {
   const struct message *message;
   enum subtype subtype;
   unsigned width, first; /* The channels of the thread that it is for. */
   uint32_t lanes;        /* Those of its own that are written. */
   bool spares_others;    /* Some other lane holds an earlier write's values. */
   unsigned blend_index;
   unsigned target; /* Which colour of a pixel it is; EU_NOWHERE if null. */
   /* Payload registers, or EU_NOWHERE. */
   unsigned source0_alpha, sample_mask, color, second_color, depth, stencil;
};

static unsigned
take(unsigned *next, bool present, unsigned registers)
{
   if (!present)
      return EU_NOWHERE;
   *next += registers;
   return *next - registers;
}

static void
lay_out(struct write *w, bool has_source0_alpha)
{
   const struct message *m = w->message;
   const struct sim_fragment_state *state = m->thread->fragments->state;
   unsigned registers = w->width / 8, next = 0;
   bool dual = w->subtype == WRITE_DUAL_SOURCE_LOW ||
               w->subtype == WRITE_DUAL_SOURCE_HIGH;

   take(&next, m->has_header, HEADER_REGISTERS);
   w->source0_alpha = take(&next, has_source0_alpha, registers);
   w->sample_mask = take(&next, state->writes_sample_mask, 1);
   w->color = take(&next, true,
                   w->subtype == WRITE_SIMD16_REPLICATED ? 1 : 4 * registers);
   w->second_color = take(&next, dual, 4);
   w->depth = take(&next, state->writes_depth, registers);
   w->stencil = take(&next, state->writes_stencil, 1);

   message_check_lengths(m, next, 0);
   if (dual && state->simd == 32 && m->thread->sim->device->ver >= 12)
      eu_fault(m->thread,
               "a SIMD32 thread cannot write two sources (Wa_14017468336)");
   if (state->writes_stencil && w->width != 8)
      eu_fault(m->thread, "a write with stencil must be SIMD8");
}

/* The pipeline looks the surface up itself, once it has pixels to write. */
static unsigned
number_target(const struct message *m)
{
   struct sim_fragments *f = m->thread->fragments;
   unsigned index = sim_field(m->desc, 7, 0);

   if (index >= SIM_BINDING_TABLE_SIZE)
      eu_fault(m->thread, "a render target must be in the binding table");
   for (unsigned i = 0; i < f->target_count; i++) {
      if (f->table_indices[i] == index)
         return i;
   }
   if (f->target_count == SIM_MAX_RENDER_TARGETS)
      eu_fault(m->thread, "the thread writes to too many render targets");
   f->table_indices[f->target_count] = index;
   return f->target_count++;
}

static unsigned
find_target(const struct message *m)
{
   if (m->thread->sim->device->ver >= 12 && sim_bit(m->ex_desc, 20))
      return EU_NOWHERE;
   if (m->thread->sim->state_in_memory)
      return number_target(m);

   const struct surface *surface = &message_surface(m)->surface;
   if (surface->kind == SURFACE_NULL)
      return EU_NOWHERE;
   if (surface->kind != SURFACE_PIXELS)
      eu_fault(m->thread, "the surface is not a render target");
   return surface->target;
}

static struct write
describe(const struct message *m)
{
   const struct eu_thread *t = m->thread;
   struct write w = {.message = m, .subtype = sim_field(m->desc, 10, 8)};
   bool has_source0_alpha = false;

   if (w.subtype > WRITE_SIMD8)
      eu_unmodelled(t, "render-target write subtype %u", w.subtype);
   w.width = w.subtype <= WRITE_SIMD16_REPLICATED ? 16 : 8;
   w.first =
      16 * sim_bit(m->desc, 11) + 8 * (w.subtype == WRITE_DUAL_SOURCE_HIGH);
   message_check_width(m, w.width);
   if (!t->op->inst.no_mask && t->op->inst.channel != w.first)
      eu_fault(t, "the write is for the pixels from channel %u", w.first);

   if (m->has_header) {
      has_source0_alpha = message_control(m, 0, 0, 1u << 11, "the header");
      w.blend_index = message_control(m, 0, 2, 7, "the render target index");
   } else if (t->sim->device->ver >= 12) {
      has_source0_alpha = sim_bit(m->ex_desc, 15);
      w.blend_index = sim_field(m->ex_desc, 14, 12);
   }
   lay_out(&w, has_source0_alpha);
   w.target = find_target(m);
   return w;
}

/* A header replaces what the hardware remembers, so it has to agree with it. */
static uint32_t
pixels_in_header(const struct write *w)
{
   const struct message *m = w->message;
   const struct sim_fragments *f = m->thread->fragments;
   unsigned skipped = w->first % 16;
   uint32_t asked =
      bit_mask(w->width) & bit_mask(4 * f->quad_count) >> w->first;
   uint32_t lanes =
      message_control(m, 1, 7, asked << skipped, "the pixel mask") >> skipped;

   if (lanes & ~(f->lit >> w->first))
      eu_fault(m->thread, "the header's mask has pixels that are not covered");

   foreach_bit(lane, lanes) {
      uint32_t position = message_control(m, 1, 2 + (skipped + lane) / 4,
                                          UINT32_MAX, "a quad's position");
      if (position != sim_quad_position(&f->quads[(w->first + lane) / 4]))
         eu_fault(m->thread, "the header has the position of another quad");
   }
   return lanes;
}

/* `to` has a dword for each of the thread's channels. */
static inline void
copy_lanes(const struct write *w, void *to, const uint32_t *from)
{
   uint8_t *first = (uint8_t *)to + w->first * sizeof(*from);

   if (unlikely(w->spares_others)) {
      foreach_bit(lane, w->lanes)
         memcpy(first + lane * sizeof(*from), from + lane, sizeof(*from));
   } else if (w->width == 16) {
      memcpy(first, from, 16 * sizeof(*from));
   } else {
      memcpy(first, from, 8 * sizeof(*from));
   }
}

static void
copy_component(const struct write *w, void *to, const uint32_t *payload,
               unsigned reg, unsigned i)
{
   const uint32_t *from = payload + (size_t)reg * EU_GRF_DWORDS;
   uint32_t spread[16];

   if (w->subtype != WRITE_SIMD16_REPLICATED) {
      copy_lanes(w, to, from + (size_t)i * w->width);
      return;
   }
   for (unsigned lane = 0; lane < ARRAY_SIZE(spread); lane++)
      spread[lane] = from[i];
   copy_lanes(w, to, spread);
}

static void
copy_colors(const struct write *w, struct sim_colors *colors, unsigned reg)
{
   for (unsigned i = 0; i < 4; i++) {
      copy_component(w, colors->value[i], w->message->data, reg, i);
      copy_component(w, colors->poison[i], w->message->poison, reg, i);
   }
}

static void
write_colors(const struct write *w, struct sim_outputs *out)
{
   const struct message *m = w->message;
   uint32_t channels = w->lanes << w->first;

   if (w->target != EU_NOWHERE) {
      struct sim_target *target = &out->targets[w->target];

      target->channels =
         channels |
         (sim_bit(out->has_target, w->target) ? target->channels : 0);
      out->has_target |= 1u << w->target;
      target->blend_index = w->blend_index;
      target->table_index = sim_field(m->desc, 7, 0);
      copy_colors(w, &target->colors, w->color);
   }
   if (w->second_color != EU_NOWHERE) {
      out->has_second_color |= channels;
      copy_colors(w, &out->second_color, w->second_color);
   }

   if (w->source0_alpha != EU_NOWHERE) {
      const uint32_t *alpha =
         m->data + (size_t)w->source0_alpha * EU_GRF_DWORDS;
      out->has_source0_alpha |= channels;
      copy_lanes(w, out->source0_alpha, alpha);
      copy_lanes(w, out->coverage_alpha, alpha);
   } else if (!w->blend_index) {
      copy_component(w, out->coverage_alpha, m->data, w->color, 3);
   }
}

static void
write_test_inputs(const struct write *w, struct sim_outputs *out)
{
   const struct message *m = w->message;

   if (w->depth != EU_NOWHERE)
      copy_lanes(w, out->depth, m->data + (size_t)w->depth * EU_GRF_DWORDS);

   foreach_bit(lane, w->lanes) {
      unsigned channel = w->first + lane;

      out->coverage[channel] =
         sim_shaded_samples(m->thread->fragments, channel);
      if (unlikely(w->sample_mask != EU_NOWHERE)) {
         out->coverage[channel] &=
            message_data(m, w->sample_mask, channel % 16 / 2).value >>
            (16 * (channel % 2));
      }
      if (unlikely(w->stencil != EU_NOWHERE)) {
         out->stencil[channel] =
            message_data(m, w->stencil, lane / 4).value >> (8 * (lane % 4));
      }
   }
}

void
render_cache_receive(struct message *m)
{
   const struct eu_thread *t = m->thread;
   unsigned type = sim_field(m->desc, 17, 14);

   if (type != RENDER_TARGET_WRITE)
      eu_unmodelled(t, "render cache message type %u", type);
   if (!t->fragments)
      eu_fault(t, "only fragment threads can write a render target");
   if (m->ends_thread && !sim_bit(m->desc, 12))
      eu_fault(t, "the last write lacks the last-render-target bit");

   struct write w = describe(m);
   struct sim_outputs *out = t->fragments->outputs;

   w.lanes = m->has_header ? pixels_in_header(&w)
                           : m->enable & t->fragments->lit >> w.first;
   w.spares_others = out->written >> w.first & bit_mask(w.width) & ~w.lanes;
   out->written |= w.lanes << w.first;
   write_colors(&w, out);
   write_test_inputs(&w, out);
}
