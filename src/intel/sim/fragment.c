/* Fragment threads: their payload, and the pixel interpolator, which computes
 * more of the same on request.
 */
#include "intel/isl/isl_quad.h"
#include "intel/sim/stage.h"
#include "intel/sim/units/message.h"

#define MAX_SAMPLES 16
#define TRIANGLE_LIST 4

/* A place in a pixel is a byte: x then y, each in sixteenths. */
#define PIXEL_CENTRE 0x88

enum location {
   AT_PIXEL,
   AT_CENTROID,
   AT_SAMPLE,
   LOCATION_COUNT
};

enum {
   INTERPOLATE_AT_SHARED_OFFSET,
   INTERPOLATE_AT_SAMPLE,
   INTERPOLATE_AT_CENTROID,
   INTERPOLATE_AT_OWN_OFFSET,
};

/* `local` holds the triangle's own linear barycentrics. */
static struct sim_gradient
gradient_through(const struct sim_gradient local[2], double at_0, double at_1,
                 double at_2)
{
   double d1 = at_1 - at_0, d2 = at_2 - at_0;
   return (struct sim_gradient){at_0, d1 * local[0].dx + d2 * local[1].dx,
                                d1 * local[0].dy + d2 * local[1].dy};
}

struct sim_gradients
sim_find_gradients(const struct sim_primitive *primitive)
{
   const __typeof__(primitive->vertices[0]) *v = primitive->vertices;
   double x1 = (double)v[1].x - v[0].x, y1 = (double)v[1].y - v[0].y;
   double x2 = (double)v[2].x - v[0].x, y2 = (double)v[2].y - v[0].y;
   double area = x1 * y2 - x2 * y1;
   const double q[3] = {1.0 / v[0].w, 1.0 / v[1].w, 1.0 / v[2].w};
   const struct sim_gradient local[2] = {{0, y2 / area, -x2 / area},
                                         {0, -y1 / area, x1 / area}};
   struct sim_gradients g = {
      .x = v[0].x,
      .y = v[0].y,
      .depth = gradient_through(local, v[0].z, v[1].z, v[2].z),
      .inverse_w = gradient_through(local, q[0], q[1], q[2]),
      .linear = {local[0], local[1]},
      .over_w = {gradient_through(local, 0, q[1], 0),
                 gradient_through(local, 0, 0, q[2])},
   };

   for (unsigned i = 0; primitive->is_part && i < 2; i++) {
      double at[3], w = primitive->whole.w[i];
      for (unsigned corner = 0; corner < 3; corner++)
         at[corner] = primitive->whole.weights[corner][i] * q[corner];
      g.over_w[i] = gradient_through(local, at[0], at[1], at[2]);
      g.linear[i] = gradient_through(local, at[0] * w, at[1] * w, at[2] * w);
   }
   return g;
}

/* Four places, from the origin of the gradients, and w there. */
struct points {
   quad_d x, y, w;
};

#define GRADIENT_AT(g, p) SIM_GRADIENT_AT(g, (p)->x, (p)->y)
#define TO_FLOATS(values) __builtin_convertvector(values, quad_f)

static inline void
finish_points(const struct sim_gradients *g, struct points *p)
{
   p->x -= g->x;
   p->y -= g->y;
   p->w = 1 / GRADIENT_AT(&g->inverse_w, p);
}

static inline quad_f
barycentrics(const struct sim_gradients *g, const struct points *p, bool linear,
             unsigned coordinate)
{
   return linear ? TO_FLOATS(GRADIENT_AT(&g->linear[coordinate], p))
                 : TO_FLOATS(GRADIENT_AT(&g->over_w[coordinate], p) * p->w);
}

struct sim_point
sim_interpolate(const struct sim_primitive *primitive, float x, float y)
{
   struct sim_gradients g = sim_find_gradients(primitive);
   struct points p = {.x = {x}, .y = {y}};

   finish_points(&g, &p);
   struct sim_point point = {.depth = TO_FLOATS(GRADIENT_AT(&g.depth, &p))[0],
                             .w = (float)p.w[0]};
   for (unsigned i = 0; i < 2; i++) {
      point.perspective[i] = barycentrics(&g, &p, false, i)[0];
      point.linear[i] = barycentrics(&g, &p, true, i)[0];
   }
   return point;
}

static unsigned
sample_count(const struct sim_fragments *f)
{
   return MAX2(f->state->samples, 1);
}

static uint8_t
sample_place(const struct sim_fragments *f, unsigned sample)
{
   /* Vulkan's standard patterns. That of n samples starts at index n - 1. */
   static const uint8_t places[2 * MAX_SAMPLES - 1] = {
      0x88, 0xcc, 0x44, 0x62, 0xe6, 0x2a, 0xae, 0x95, 0x7b, 0xd9, 0x53,
      0x3d, 0x17, 0xbf, 0xf1, 0x99, 0x75, 0x5a, 0xc7, 0x36, 0xad, 0xdb,
      0xb3, 0x6e, 0x81, 0x42, 0x2c, 0x08, 0xf4, 0xef, 0x10,
   };
   const uint8_t *pattern = f->state->sample_places
                               ? f->state->sample_places
                               : &places[sample_count(f) - 1];
   return pattern[sample & (sample_count(f) - 1)];
}

static uint8_t
find_place(const struct sim_fragments *f, unsigned channel,
           enum location location)
{
   const struct sim_quad *quad = &f->quads[channel / 4];
   uint16_t coverage = quad->coverage[channel % 4] | quad->hidden[channel % 4];

   if (location != AT_PIXEL && f->state->per_sample)
      return sample_place(f, quad->sample);
   if (location == AT_CENTROID && coverage &&
       coverage != bit_mask(sample_count(f)))
      return sample_place(f, __builtin_ctz(coverage));
   return PIXEL_CENTRE;
}

static inline quad_u
find_places(const struct sim_fragments *f, unsigned quad,
            enum location location)
{
   if (location == AT_PIXEL || (location == AT_SAMPLE && !f->state->per_sample))
      return quad_of(PIXEL_CENTRE);
   return (quad_u){find_place(f, 4 * quad, location),
                   find_place(f, 4 * quad + 1, location),
                   find_place(f, 4 * quad + 2, location),
                   find_place(f, 4 * quad + 3, location)};
}

static inline void
find_points(const struct sim_fragments *f, unsigned index, quad_u places,
            struct points *p)
{
   const struct sim_quad *quad = &f->quads[index];
   quad_u x = 16 * (quad->x + (quad_u){0, 1, 0, 1}) + (places >> 4);
   quad_u y = 16 * (quad->y + (quad_u){0, 0, 1, 1}) + (places & 0xf);

   p->x = __builtin_convertvector((quad_i)x, quad_d) / 16;
   p->y = __builtin_convertvector((quad_i)y, quad_d) / 16;
   finish_points(f->gradients, p);
}

/* Barycentrics interleave by eights: b1, b2, b1, b2. */
static unsigned
barycentric_dword(unsigned lane, unsigned coordinate)
{
   return (lane / 8 * 2 + coordinate) * 8 + lane % 8;
}

/* The header for the 16 channels from `first`. */
static void
load_header(struct eu_thread *t, unsigned first)
{
   const struct sim_fragments *f = t->fragments;
   uint32_t header[EU_GRF_DWORDS] = {0};
   /* Compilers negate this word to test the facing, so it must not be zero. */
   uint32_t facing =
      (f->primitive->topology ? f->primitive->topology : TRIANGLE_LIST) |
      (uint32_t)f->primitive->back_facing << 15 |
      sim_field(f->primitive->layer, 10, 0) << 16 |
      sim_field(f->primitive->viewport, 3, 0) << 27;

   for (unsigned i = 0; i < 4 && first / 4 + i < f->quad_count; i++) {
      const struct sim_quad *quad = &f->quads[first / 4 + i];
      header[0] |= f->state->per_sample ? (uint32_t)quad->sample << (4 * i) : 0;
      header[2 + i] = sim_quad_position(quad);
   }
   header[7] = (f->lit >> first & 0xffff) * 0x10001u;

   if (t->sim->device->ver >= 12)
      header[1] = facing;
   else
      eu_set_dword(t, 0, 0, facing);
   eu_load_payload(t, 1 + first / 16, header, sizeof(header));
}

static inline void
set_quad(struct eu_thread *t, unsigned grf, unsigned dword, quad_f values)
{
   memcpy(&t->regs[grf * EU_GRF_DWORDS + dword], &values, sizeof(values));
   memset(&t->poison[grf * EU_GRF_DWORDS + dword], 0, sizeof(values));
}

static quad_u
input_coverage(const struct sim_fragments *f, const struct sim_quad *quad)
{
   quad_u coverage = {0};

   for (unsigned i = 0; i < 4; i++) {
      coverage[i] = quad->coverage[i] |
                    (f->state->coverage_after_tests ? 0 : quad->hidden[i]);
   }
   return coverage;
}

/* Loads one quad's part of the per-pixel values that start at `grf`, and
 * returns where they end.
 */
static unsigned
load_quad(struct eu_thread *t, unsigned grf, unsigned quad)
{
   const struct sim_fragments *f = t->fragments;
   const struct sim_fragment_state *state = f->state;
   unsigned lane = 4 * quad % 16, registers = MIN2(state->simd, 16) / 8;
   quad_u own_places = find_places(f, quad, AT_SAMPLE);
   struct points p;

   foreach_bit(mode, state->barycentrics) {
      find_points(f, quad, find_places(f, quad, mode % LOCATION_COUNT), &p);
      for (unsigned i = 0; i < 2; i++) {
         set_quad(t, grf, barycentric_dword(lane, i),
                  barycentrics(f->gradients, &p, mode >= SIM_LINEAR_PIXEL, i));
      }
      grf += 2 * registers;
   }

   if (state->uses_depth) {
      find_points(f, quad, own_places, &p);
      set_quad(t, grf, lane, TO_FLOATS(GRADIENT_AT(&f->gradients->depth, &p)));
      grf += registers;
   }
   if (state->uses_w) {
      find_points(f, quad, own_places, &p);
      set_quad(t, grf, lane, TO_FLOATS(p.w));
      grf += registers;
   }
   if (state->uses_sample_offsets) {
      /* The channels of a quad shade the same sample. */
      uint32_t offsets = own_places[0] >> 4 | (own_places[0] & 0xf) << 8;
      eu_set_dword(t, grf, lane / 2, offsets * 0x10001u);
      eu_set_dword(t, grf++, lane / 2 + 1, offsets * 0x10001u);
   }
   if (state->uses_input_coverage) {
      set_quad(t, grf, lane, (quad_f)input_coverage(f, &f->quads[quad]));
      grf += registers;
   }
   return grf;
}

static void
load_payload(struct eu_thread *t)
{
   const struct sim_fragments *f = t->fragments;
   const struct sim_fragment_state *state = f->state;
   unsigned halves = DIV_ROUND_UP(state->simd, 16);
   unsigned start = 1 + halves, half_size = load_quad(t, start, 0) - start;

   for (unsigned half = 0; half < halves; half++)
      load_header(t, 16 * half);
   for (unsigned quad = 1; half_size && quad < f->quad_count; quad++)
      load_quad(t, start + quad / 4 * half_size, quad);

   unsigned grf = start + halves * half_size;
   sim_require(t->sim, !state->grf_start || state->grf_start >= grf,
               "constants start at r%u, inside a payload of %u registers",
               state->grf_start, grf);
   grf = eu_load_payload(t, MAX2(grf, state->grf_start), state->push.data,
                         (size_t)state->push.registers * GEN_GRF_BYTES);
   eu_load_payload(t, grf, f->primitive->planes,
                   f->primitive->plane_count * sizeof(struct sim_plane));
}

static void
check_fragments(struct sim *sim, const struct sim_fragments *f)
{
   unsigned simd = f->state->simd, samples = sample_count(f);

   sim_require(sim, simd == 8 || simd == 16 || simd == 32,
               "there is no SIMD%u dispatch", simd);
   sim_require(sim, f->quad_count >= 1 && f->quad_count <= simd / 4,
               "a SIMD%u thread cannot shade %u quads", simd, f->quad_count);
   sim_require(sim, is_power_of_two(samples) && samples <= MAX_SAMPLES,
               "a pixel cannot have %u samples", samples);
   sim_require(sim, f->state->barycentrics < 1u << SIM_BARYCENTRIC_COUNT,
               "a barycentric mode is unknown");
   for (unsigned i = 0; i < f->quad_count; i++) {
      sim_require(sim, !f->state->per_sample || f->quads[i].sample < samples,
                  "quad %u shades a sample that does not exist", i);
   }
}

void
sim_shade(struct sim *sim, struct sim_fragments f)
{
   uint32_t whole_quads = 0;

   check_fragments(sim, &f);
   memset(f.outputs, 0, offsetof(struct sim_outputs, coverage));
   for (unsigned channel = 0; channel < 4 * f.quad_count; channel++) {
      if (sim_shaded_samples(&f, channel)) {
         f.lit |= 1u << channel;
         whole_quads |= 0xfu << (channel & ~3u);
      }
   }

   arena_reset(&sim->run);
   struct eu_thread *t =
      eu_thread_alloc(sim, f.state->kernel, f.state->scratch_bytes);
   t->fragments = &f;
   t->bindings = f.state->bindings;
   eu_thread_start(t, f.lit, whole_quads, f.state->vector_mask);
   load_payload(t);
   eu_run(t, UINT64_MAX);
}

static struct sim_color
color_of(const struct sim_colors *colors, unsigned channel)
{
   struct sim_color color;

   for (unsigned i = 0; i < 4; i++) {
      color.value[i] = colors->value[i][channel];
      color.poison[i] = colors->poison[i][channel];
   }
   return color;
}

static void
describe_pixel(const struct sim_fragment_state *state,
               const struct sim_outputs *out, unsigned channel,
               struct sim_pixel *pixel)
{
   memset(pixel, 0, offsetof(struct sim_pixel, color));
   if (!(pixel->written = sim_bit(out->written, channel)))
      return;

   pixel->coverage = out->coverage[channel];
   pixel->coverage_alpha = out->coverage_alpha[channel];
   pixel->depth = state->writes_depth ? out->depth[channel] : 0;
   pixel->stencil = state->writes_stencil ? out->stencil[channel] : 0;
   if ((pixel->has_source0_alpha = sim_bit(out->has_source0_alpha, channel)))
      pixel->source0_alpha = out->source0_alpha[channel];
   if ((pixel->has_second_color = sim_bit(out->has_second_color, channel)))
      pixel->second_color = color_of(&out->second_color, channel);

   foreach_bit(i, out->has_target) {
      const struct sim_target *target = &out->targets[i];
      if (sim_bit(target->channels, channel)) {
         pixel->targets |= 1u << i;
         pixel->blend_index[i] = target->blend_index;
         pixel->table_index[i] = target->table_index;
         pixel->color[i] = color_of(&target->colors, channel);
      }
   }
}

bool
sim_run_fragment(struct sim *sim, const struct sim_fragment_state *state,
                 const struct sim_primitive *primitive,
                 const struct sim_quad *quads, unsigned quad_count,
                 struct sim_pixel *pixels, struct error *error)
{
   struct sim_gradients gradients = sim_find_gradients(primitive);
   struct sim_outputs outputs;

   SIM_CATCH(sim, error);
   sim_shade(sim, (struct sim_fragments){state, primitive, quads, quad_count,
                                         &gradients, .outputs = &outputs});
   for (unsigned channel = 0; channel < 4 * quad_count; channel++)
      describe_pixel(state, &outputs, channel, &pixels[channel]);
   return true;
}

/* Offsets are signed sixteenths from the centre. */
static uint8_t
offset_place(unsigned x, unsigned y)
{
   return (x << 4 | y) ^ PIXEL_CENTRE;
}

static uint8_t
requested_place(const struct message *m, unsigned width, unsigned lane,
                unsigned channel)
{
   const struct sim_fragments *f = m->thread->fragments;

   switch (sim_field(m->desc, 13, 12)) {
   case INTERPOLATE_AT_SHARED_OFFSET:
      return offset_place(sim_field(m->desc, 3, 0), sim_field(m->desc, 7, 4));
   case INTERPOLATE_AT_SAMPLE: return sample_place(f, sim_field(m->desc, 7, 4));
   case INTERPOLATE_AT_CENTROID: return find_place(f, channel, AT_CENTROID);
   default:
      return offset_place(message_data(m, 0, lane).value & 0xf,
                          message_data(m, 0, width + lane).value & 0xf);
   }
}

void
pixel_interpolator_receive(struct message *m)
{
   const struct sim_fragments *f = m->thread->fragments;
   unsigned width = sim_bit(m->desc, 16) ? 16 : 8;
   unsigned first = sim_bit(m->desc, 11) ? 16 : 0;
   bool own_offsets = sim_field(m->desc, 13, 12) == INTERPOLATE_AT_OWN_OFFSET;

   if (!f)
      eu_fault(m->thread, "only fragment threads can interpolate");
   message_check_width(m, width);
   message_check_lengths(m, own_offsets ? width / 4 : 1, width / 4);

   foreach_bit(lane, m->enable & bit_mask(4 * f->quad_count) >> first) {
      uint8_t place = requested_place(m, width, lane, first + lane);
      bool poisoned =
         own_offsets && ((m->poison[lane] | m->poison[width + lane]) & 0xf);
      struct points p;

      find_points(f, (first + lane) / 4, quad_of(place), &p);
      for (unsigned i = 0; i < 2; i++) {
         quad_f values =
            barycentrics(f->gradients, &p, sim_bit(m->desc, 14), i);
         message_reply(m, 0, barycentric_dword(lane, i),
                       (struct message_dword){float_to_bits(values[lane % 4]),
                                              poisoned ? UINT32_MAX : 0});
      }
   }
}
