/* The sampler's messages. Poison in a parameter that matters poisons the
 * result. That includes the coordinates of a quad's other pixels, enabled or
 * not, when they give a level of detail that picks a level or a filter.
 */
#include <fp16.h>
#include <math.h>

#include "intel/sim/sampler/cube.h"
#include "intel/sim/sampler/filter.h"

#define MAX_PAYLOAD_REGISTERS 11
#define MAX_WIDTH 16
#define MAX_BIAS 16.0f
#define NO_QUAD UINT32_MAX

enum action {
   SAMPLE_IMPLICIT,
   SAMPLE_EXPLICIT, /* At level 0, if the message has no level. */
   SAMPLE_GRADIENTS,
   GATHER,
   QUERY_LOD,
   /* The rest have integer parameters, and need no sampler state. */
   FETCH,
   FETCH_CONTROL,
   QUERY_SIZE,
   QUERY_SAMPLES,
};

enum parameter {
   END,
   U,
   V,
   R,
   CUBE_LAYER,
   DUDX,
   DVDX,
   DRDX,
   DUDY,
   DVDY,
   DRDY,
   REFERENCE,
   BIAS,
   LOD,
   MIN_LOD,
   OFFSET_U,
   OFFSET_V,
   SAMPLE,
   CONTROL_LOW,
   CONTROL_HIGH,
   PARAMETER_COUNT,
};

#define PLACE U, V, R, CUBE_LAYER
#define GRADIENTS U, DUDX, DUDY, V, DVDX, DVDY, R, DRDX, DRDY, CUBE_LAYER

/* By message type. Parameters that a message leaves off its end are zero. */
static const struct kind {
   enum action action;
   uint8_t parameters[MAX_PAYLOAD_REGISTERS + 1];
} kinds[32] = {
   [0] = {SAMPLE_IMPLICIT, {PLACE, MIN_LOD}},
   [1] = {SAMPLE_IMPLICIT, {BIAS, PLACE, MIN_LOD}},
   [2] = {SAMPLE_EXPLICIT, {LOD, PLACE}},
   [3] = {SAMPLE_IMPLICIT, {REFERENCE, PLACE, MIN_LOD}},
   [4] = {SAMPLE_GRADIENTS, {GRADIENTS, MIN_LOD}},
   [5] = {SAMPLE_IMPLICIT, {REFERENCE, BIAS, PLACE}},
   [6] = {SAMPLE_EXPLICIT, {REFERENCE, LOD, PLACE}},
   [7] = {FETCH, {U, V, LOD, R}},
   [8] = {GATHER, {PLACE}},
   [9] = {QUERY_LOD, {PLACE}},
   [10] = {QUERY_SIZE, {LOD}},
   [11] = {QUERY_SAMPLES, {LOD}},
   [16] = {GATHER, {REFERENCE, PLACE}},
   [17] = {GATHER, {U, V, OFFSET_U, OFFSET_V, R}},
   [18] = {GATHER, {REFERENCE, U, V, OFFSET_U, OFFSET_V, R}},
   [20] = {SAMPLE_GRADIENTS, {REFERENCE, GRADIENTS}},
   [24] = {SAMPLE_EXPLICIT, {PLACE}},
   [25] = {SAMPLE_EXPLICIT, {REFERENCE, PLACE}},
   [26] = {FETCH, {U, V, R}},
   [28] = {FETCH, {SAMPLE, CONTROL_LOW, CONTROL_HIGH, U, V, R, LOD}},
   [29] = {FETCH_CONTROL, {U, V, R, LOD}},
   [30] = {FETCH, {SAMPLE, CONTROL_LOW, U, V, R, LOD}},
};

struct request {
   const struct message *message;
   const struct kind *kind;
   unsigned width;
   bool half_parameters, half_reply;
   uint32_t options; /* Dword 2 of the header. */
   uint32_t given;   /* A bit for each parameter in the payload. */
   uint8_t registers[PARAMETER_COUNT];
   int32_t offsets[3];
   bool needs_footprint;
   bool poisoned; /* Some parameter that the channel has read was. */

   /* The last quad whose footprint was found. */
   struct footprint footprint;
   uint32_t quad;
   bool quad_poisoned;
};

static inline uint32_t
parameter(struct request *r, enum parameter name, unsigned channel)
{
   if (!sim_bit(r->given, name))
      return 0;

   struct message_dword data = message_data(r->message, r->registers[name],
                                            channel >> r->half_parameters);
   if (unlikely(r->half_parameters)) {
      data.value = (int16_t)(data.value >> (channel % 2 * 16));
      data.poison = (uint16_t)(data.poison >> (channel % 2 * 16));
   }
   r->poisoned |= data.poison != 0;
   return data.value;
}

static inline float
float_parameter(struct request *r, enum parameter name, unsigned channel)
{
   uint32_t bits = parameter(r, name, channel);
   return unlikely(r->half_parameters) ? fp16_ieee_to_fp32_value(bits)
                                       : bits_to_float(bits);
}

/* A cube's direction has one more part than its faces have axes. */
static unsigned
place_parameters(const struct texture *texture)
{
   return texture->dimensions + texture->surface->cube;
}

static struct footprint
measure(struct request *r, struct texture *texture, unsigned channel)
{
   float dx[3] = {0}, dy[3] = {0}, origin[3] = {0};

   for (unsigned a = 0; a < place_parameters(texture); a++) {
      origin[a] = float_parameter(r, U + a, channel);
      if (r->kind->action == SAMPLE_GRADIENTS) {
         dx[a] = float_parameter(r, DUDX + a, channel);
         dy[a] = float_parameter(r, DUDY + a, channel);
      } else {
         dx[a] = float_parameter(r, U + a, channel + 1) - origin[a];
         dy[a] = float_parameter(r, U + a, channel + 2) - origin[a];
      }
   }

   if (texture->surface->cube) {
      float place[2];
      unsigned face = cube_project(origin, place);
      cube_derivative(face, origin, dx);
      cube_derivative(face, origin, dy);
   }
   return filter_footprint(texture, dx, dy);
}

static struct footprint
measure_quad(struct request *r, struct texture *texture, unsigned quad)
{
   bool poisoned = r->poisoned;

   if (r->quad != quad) {
      r->poisoned = false;
      r->footprint = measure(r, texture, 4 * quad);
      r->quad = quad;
      r->quad_poisoned = r->poisoned;
   }
   r->poisoned = poisoned || r->quad_poisoned;
   return r->footprint;
}

static struct footprint
find_footprint(struct request *r, struct texture *texture, unsigned channel)
{
   struct footprint footprint = {.taps = 1};

   if (r->kind->action == SAMPLE_EXPLICIT)
      footprint.lod = float_parameter(r, LOD, channel);
   else if (r->kind->action == SAMPLE_GRADIENTS)
      footprint = measure(r, texture, channel);
   else
      footprint = measure_quad(r, texture, channel / 4);

   footprint.lod += filter_clamp(float_parameter(r, BIAS, channel) +
                                    texture->sampler.lod_bias,
                                 -MAX_BIAS, MAX_BIAS);
   if (sim_bit(r->given, MIN_LOD))
      footprint.lod =
         fmaxf(footprint.lod, float_parameter(r, MIN_LOD, channel));
   return footprint;
}

static struct lookup
find_lookup(struct request *r, const struct texture *texture, unsigned channel)
{
   const struct surface *surface = texture->surface;
   unsigned count = place_parameters(texture);
   unsigned group = surface->cube ? SURFACE_CUBE_FACES : 1;
   struct lookup lookup = {.reference = float_parameter(r, REFERENCE, channel)};

   for (unsigned a = 0; a < count; a++) {
      lookup.place[a] = float_parameter(r, U + a, channel);
      lookup.offsets[a] = r->offsets[a];
   }
   if (surface->cube) {
      const float direction[] = {lookup.place[0], lookup.place[1],
                                 lookup.place[2]};
      lookup.face = cube_project(direction, lookup.place);
   }
   /* Drivers call an image of one layer an array, and send no layer for it. */
   if (surface->array && surface->layers > group) {
      uint32_t last = surface->layers / group - 1;
      float layer =
         filter_clamp(float_parameter(r, U + count, channel), 0, (float)last);
      lookup.layer = group * (uint32_t)roundevenf(layer);
   }
   if (surface->isl.format->type == ISL_UNORM)
      lookup.reference = filter_clamp(lookup.reference, 0, 1);
   return lookup;
}

static union isl_color
query_size(const struct surface *surface, uint32_t index)
{
   union isl_color size = {{surface->elements, 0, 0, surface->levels}};
   if (surface->kind == SURFACE_BUFFER)
      return size;

   struct isl_level level = surface_level(surface, MIN2(index, 15));
   unsigned dimensions = surface_dimensions(surface);

   size.u[0] = level.width;
   size.u[1] = dimensions > 1 ? level.height : 0;
   if (surface->array || dimensions == 3) {
      size.u[MIN2(dimensions, 2)] =
         level.depth / (surface->cube ? SURFACE_CUBE_FACES : 1);
   }
   return size;
}

/* A pixel's control value holds the number of each sample's slice. */
static union isl_color
fetch_control(const struct surface *surface)
{
   unsigned bits = surface->control ? surface->isl.log2_samples : 0;
   uint64_t control = 0;

   for (uint64_t sample = 0; sample < 1u << bits; sample++)
      control |= sample << (bits * sample);
   return (union isl_color){{(uint32_t)control, control >> 32}};
}

static uint32_t
find_slice(struct request *r, const struct surface *surface, unsigned channel)
{
   unsigned bits = surface->isl.log2_samples;
   uint32_t sample = bits ? parameter(r, SAMPLE, channel) : 0;

   if (!surface->control || sample >> bits)
      return sample;

   unsigned first = bits * sample;
   return parameter(r, CONTROL_LOW + first / 32, channel) >> (first % 32) &
          bit_mask(bits);
}

static union isl_color
fetch(struct request *r, struct texture *texture, unsigned channel)
{
   const struct surface *surface = texture->surface;
   bool buffer = surface->kind == SURFACE_BUFFER;
   uint32_t coordinates[3] = {0};

   for (unsigned a = 0; a < surface_coordinates(surface); a++)
      coordinates[a] = parameter(r, U + a, channel) + r->offsets[a];
   return filter_fetch(texture, buffer ? 0 : parameter(r, LOD, channel),
                       coordinates, find_slice(r, surface, channel));
}

static uint32_t
constant(const struct surface *surface, enum surface_select select)
{
   return isl_is_integer(surface->isl.format) ? select
                                              : float_to_bits((float)select);
}

static union isl_color
swizzle(const struct surface *surface, union isl_color texel)
{
   union isl_color color;

   for (unsigned i = 0; i < 4; i++) {
      unsigned select = surface->swizzle[i];
      color.u[i] = select >= SURFACE_RED ? texel.u[select - SURFACE_RED]
                                         : constant(surface, select);
   }
   return color;
}

static union isl_color
gather(struct request *r, struct texture *texture, unsigned channel)
{
   struct lookup lookup = find_lookup(r, texture, channel);
   unsigned select = texture->surface->swizzle[sim_field(r->options, 17, 16)];

   for (unsigned a = 0; a < 2; a++)
      lookup.offsets[a] += sign_extend(parameter(r, OFFSET_U + a, channel), 6);
   if (texture->compares || select >= SURFACE_RED)
      return filter_gather(texture, &lookup, select % SURFACE_RED);

   uint32_t value = constant(texture->surface, select);
   return (union isl_color){{value, value, value, value}};
}

static union isl_color
sample(struct request *r, struct texture *texture, unsigned channel)
{
   struct lookup lookup = find_lookup(r, texture, channel);
   struct footprint footprint = r->needs_footprint
                                   ? find_footprint(r, texture, channel)
                                   : (struct footprint){.taps = 1};
   union isl_color color = filter_sample(texture, &lookup, &footprint);

   return texture->compares ? color : swizzle(texture->surface, color);
}

static union isl_color
answer(struct request *r, struct texture *texture, unsigned channel)
{
   const struct surface *surface = texture->surface;

   if (surface->kind == SURFACE_NULL)
      return (union isl_color){{0}};

   switch (r->kind->action) {
   case FETCH: return swizzle(surface, fetch(r, texture, channel));
   case FETCH_CONTROL: return fetch_control(surface);
   case GATHER: return gather(r, texture, channel);
   case QUERY_SIZE: return query_size(surface, parameter(r, LOD, channel));
   case QUERY_SAMPLES:
      return (union isl_color){{1u << surface->isl.log2_samples}};
   case QUERY_LOD: {
      float lod = find_footprint(r, texture, channel).lod;
      return (union isl_color){.f = {filter_mip(texture, lod), lod}};
   }
   default: return sample(r, texture, channel);
   }
}

static bool
can_read(const struct surface *surface, enum action action)
{
   const struct isl_format_info *format = surface->isl.format;

   if (surface->kind == SURFACE_PIXELS)
      return false;
   if (action > FETCH)
      return true;
   for (unsigned i = 0; i < 4; i++) {
      if (surface->swizzle[i] > SURFACE_ONE &&
          surface->swizzle[i] < SURFACE_RED)
         return false;
   }
   if (format->format == ISL_FORMAT_RAW || format->type == ISL_PASSTHRU)
      return false;
   if (surface->kind == SURFACE_BUFFER)
      return action == FETCH && format->block_width == 1;
   return action == FETCH || !surface->isl.log2_samples;
}

static void
open_texture(struct request *r, struct texture *texture)
{
   const struct message *m = r->message;

   texture->open = message_surface(m);
   texture->surface = &texture->open->surface;
   texture->message = m;
   texture->dimensions = surface_dimensions(texture->surface);
   texture->compares = r->kind->parameters[0] == REFERENCE;

   if (texture->surface->kind == SURFACE_NULL)
      return;
   if (!can_read(texture->surface, r->kind->action))
      eu_fault(m->thread, "the sampler cannot read this surface that way");
   if (r->kind->action < FETCH) {
      texture->sampler = sampler_state(m);
      r->needs_footprint = filter_needs_footprint(texture);
   }
   for (unsigned a = 0; a < texture->dimensions; a++)
      r->offsets[a] = sign_extend(r->options >> (8 - 4 * a), 4);
}

static void
find_parameters(struct request *r)
{
   const struct message *m = r->message;
   unsigned step = r->half_parameters ? 1 : r->width / EU_GRF_DWORDS;
   unsigned reg = m->has_header;

   for (const uint8_t *name = r->kind->parameters; *name && reg < m->length;
        name++, reg += step) {
      r->given |= 1u << *name;
      r->registers[*name] = reg;
   }
   if (m->length > MAX_PAYLOAD_REGISTERS || reg != m->length)
      eu_fault(m->thread, "the sampler cannot take %u registers", m->length);
}

/* Sets members one by one, because clearing them all would take longer. */
static void
read_request(struct request *r, const struct message *m)
{
   unsigned type = sim_field(m->desc, 16, 12);
   unsigned mode = sim_field(m->desc, 18, 17);

   r->message = m;
   r->kind = &kinds[type];
   r->width = mode * EU_GRF_DWORDS;
   r->half_parameters = sim_bit(m->desc, 29);
   r->half_reply = sim_bit(m->desc, 30);
   r->given = 0;
   r->needs_footprint = false;
   r->quad = NO_QUAD;
   memset(r->offsets, 0, sizeof(r->offsets));

   if (!r->kind->parameters[0])
      eu_unmodelled(m->thread, "sampler message type %u", type);
   if (!r->width || r->width > MAX_WIDTH)
      eu_unmodelled(m->thread, "sampler SIMD mode %u", mode);
   if (r->half_parameters && m->thread->sim->device->ver < 12)
      eu_fault(m->thread, "this sampler takes no 16-bit parameters");
   if (r->kind->action == SAMPLE_GRADIENTS && r->width == MAX_WIDTH)
      eu_fault(m->thread, "a message with gradients must be SIMD8");
   message_check_width(m, r->width);
   find_parameters(r);

   r->options = m->has_header
                   ? message_control(m, 0, 2, UINT32_MAX, "the sampler header")
                   : 0;
   if (r->options >> 18)
      eu_unmodelled(m->thread, "the sampler header 0x%x", r->options);
}

static void
reply(const struct request *r, bool is_float, unsigned reg, unsigned channel,
      uint32_t value)
{
   struct message_dword data = {value, r->poisoned ? UINT32_MAX : 0};

   if (likely(!r->half_reply)) {
      message_reply(r->message, reg, channel, data);
      return;
   }
   if (is_float)
      data.value = fp16_ieee_from_fp32_value(bits_to_float(value));
   message_reply_word(r->message, reg, channel, data);
}

static quad_f
quad_parameter(struct request *r, enum parameter name, unsigned first)
{
   quad_f values = {0};
   quad_i poison = {0};

   if (sim_bit(r->given, name)) {
      size_t index = r->registers[name] * EU_GRF_DWORDS + first;
      memcpy(&values, r->message->data + index, sizeof(values));
      memcpy(&poison, r->message->poison + index, sizeof(poison));
   }
   r->poisoned |= quad_any(poison);
   return values;
}

static struct quad_lookup
find_quad_lookup(struct request *r, const struct texture *texture,
                 unsigned first)
{
   struct quad_lookup quad = {
      .place = {quad_parameter(r, U, first), quad_parameter(r, V, first)},
      .offsets = {r->offsets[0], r->offsets[1]},
   };

   for (unsigned i = 0; surface_coordinates(texture->surface) > 2 && i < 4;
        i++) {
      struct lookup lookup = find_lookup(r, texture, first + i);
      quad.place[0][i] = lookup.place[0];
      quad.place[1][i] = lookup.place[1];
      quad.layer[i] = lookup.layer + lookup.face;
   }
   return quad;
}

static bool
differs_within_quad(struct request *r, enum parameter name, unsigned first)
{
   quad_u bits = (quad_u)quad_parameter(r, name, first);
   return quad_any(bits != bits[0]);
}

/* Returns false, with nothing done, unless the four share a level of detail. */
static bool
sample_quad(struct request *r, struct texture *texture, unsigned first,
            union isl_quad *colors)
{
   struct footprint footprint = {.taps = 1};

   r->poisoned = false;
   if (r->needs_footprint) {
      if ((r->given & (1u << LOD | 1u << BIAS | 1u << MIN_LOD)) &&
          (differs_within_quad(r, LOD, first) ||
           differs_within_quad(r, BIAS, first) ||
           differs_within_quad(r, MIN_LOD, first)))
         return false;
      footprint = find_footprint(r, texture, first);
   }

   struct quad_lookup lookup = find_quad_lookup(r, texture, first);
   return !r->poisoned &&
          filter_sample_quad(texture, &lookup, &footprint, colors);
}

static bool
fetch_quad(struct request *r, const struct texture *texture, unsigned first,
           union isl_quad *colors)
{
   r->poisoned = false;

   quad_u x = (quad_u)quad_parameter(r, U, first) + r->offsets[0];
   quad_u y = (quad_u)quad_parameter(r, V, first) + r->offsets[1];
   return !differs_within_quad(r, LOD, first) && !r->poisoned &&
          filter_fetch_quad(texture, parameter(r, LOD, first), x, y, colors);
}

static void
reply_quad(const struct request *r, const struct surface *surface,
           unsigned wanted, unsigned first, const union isl_quad *colors)
{
   const struct message *m = r->message;
   unsigned reg = 0;

   foreach_bit(i, wanted) {
      unsigned select = surface->swizzle[i];
      quad_u values = select >= SURFACE_RED
                         ? colors->u[select - SURFACE_RED]
                         : quad_of(constant(surface, select));
      size_t index = (size_t)(m->reply_grf + reg) * EU_GRF_DWORDS + first;

      if (reg < m->reply_length) {
         memcpy(m->thread->regs + index, &values, sizeof(values));
         memset(m->thread->poison + index, 0, sizeof(values));
      }
      reg += r->width / EU_GRF_DWORDS;
   }
}

/* Returns the channels that are left to be answered one by one. */
static uint32_t
answer_quads(struct request *r, struct texture *texture, unsigned wanted)
{
   const struct message *m = r->message;
   uint32_t left = m->enable;
   bool fetches = r->kind->action == FETCH;

   if ((r->kind->action > SAMPLE_EXPLICIT && !fetches) || r->half_parameters ||
       r->half_reply || m->reply_grf == EU_NOWHERE ||
       m->thread->sim->options.interpreter == SIM_REFERENCE ||
       texture->surface->kind == SURFACE_NULL ||
       (!fetches && !filter_takes_quads(texture)))
      return left;

   for (unsigned first = 0; first < r->width; first += 4) {
      union isl_quad colors;
      if ((left >> first & 0xf) == 0xf &&
          (fetches ? fetch_quad(r, texture, first, &colors)
                   : sample_quad(r, texture, first, &colors))) {
         reply_quad(r, texture->surface, wanted, first, &colors);
         left &= ~(0xfu << first);
      }
   }
   return left;
}

void
sampler_receive(struct message *m)
{
   struct request r;
   struct texture texture; /* Too large to clear for each message. */

   read_request(&r, m);
   unsigned wanted = ~sim_field(r.options, 15, 12) & 0xf;
   unsigned step = r.half_reply ? 1 : r.width / EU_GRF_DWORDS;

   open_texture(&r, &texture);
   bool is_float =
      r.kind->action == QUERY_LOD ||
      (r.kind->action <= FETCH && !isl_is_integer(texture.surface->isl.format));

   /* A shorter reply drops the last components. */
   if (!m->reply_length || m->reply_length % step ||
       m->reply_length > bit_count(wanted) * step)
      message_check_lengths(m, m->length, bit_count(wanted) * step);

   foreach_bit(channel, answer_quads(&r, &texture, wanted)) {
      r.poisoned = false;
      union isl_color color = answer(&r, &texture, channel);
      unsigned reg = 0;

      foreach_bit(i, wanted) {
         if (reg < m->reply_length)
            reply(&r, is_float, reg, channel, color.u[i]);
         reg += step;
      }
   }
}
