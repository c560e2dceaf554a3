/* The sampler's messages. Poison in a parameter that matters poisons the
 * result. That includes the coordinates of a quad's other pixels, enabled or
 * not, when they give the level of detail.
 */
#include <math.h>

#include "intel/sim/units/filter.h"

#define MAX_PAYLOAD_REGISTERS 11

enum action {
   SAMPLE_IMPLICIT,
   SAMPLE_EXPLICIT, /* At level 0, if the message has no level. */
   SAMPLE_GRADIENTS,
   FETCH,
   GATHER,
   QUERY_LOD,
   QUERY_SIZE,
};

/* A letter for each parameter, in order. u, v and r are the coordinates, and a
 * is a cube array's layer. Their derivatives are 1 to 3 across and 4 to 6
 * down. c is the reference, b the bias, l the level and m its minimum.
 * x and y are offsets.
 */
static const struct kind {
   const char *parameters;
   enum action action;
} kinds[32] = {
   [0] = {"uvram", SAMPLE_IMPLICIT},
   [1] = {"buvram", SAMPLE_IMPLICIT},
   [2] = {"luvra", SAMPLE_EXPLICIT},
   [3] = {"cuvram", SAMPLE_IMPLICIT},
   [4] = {"u14v25r36am", SAMPLE_GRADIENTS},
   [5] = {"cbuvra", SAMPLE_IMPLICIT},
   [6] = {"cluvra", SAMPLE_EXPLICIT},
   [7] = {"uvlr", FETCH},
   [8] = {"uvra", GATHER},
   [9] = {"uvra", QUERY_LOD},
   [10] = {"l", QUERY_SIZE},
   [16] = {"cuvra", GATHER},
   [17] = {"uvxyr", GATHER},
   [18] = {"cuvxyr", GATHER},
   [20] = {"cu14v25r36a", SAMPLE_GRADIENTS},
   [24] = {"uvra", SAMPLE_EXPLICIT},
   [25] = {"cuvra", SAMPLE_EXPLICIT},
   [26] = {"uvr", FETCH},
};

struct request {
   const struct message *message;
   const struct kind *kind;
   unsigned registers; /* Of one parameter. */
   uint32_t options;   /* Dword 2 of the header. */
   bool poisoned;      /* Some parameter that the channel has read was. */
};

/* Past the payload if the message lacks the parameter, or leaves it off. */
static unsigned
parameter_register(const struct request *r, char name)
{
   const char *found = strchr(r->kind->parameters, name);
   if (!found)
      return r->message->length;
   return r->message->has_header + (found - r->kind->parameters) * r->registers;
}

static uint32_t
parameter(struct request *r, char name, unsigned channel)
{
   unsigned reg = parameter_register(r, name);
   if (reg >= r->message->length)
      return 0;

   struct message_dword data = message_data(r->message, reg, channel);
   r->poisoned |= data.poison != 0;
   return data.value;
}

static float
float_parameter(struct request *r, char name, unsigned channel)
{
   return bits_to_float(parameter(r, name, channel));
}

static float
level_of_detail(struct request *r, const struct lookup *lookup,
                unsigned channel)
{
   float dx[3] = {0}, dy[3] = {0};
   unsigned corner = channel & ~3u;

   if (r->kind->action == SAMPLE_EXPLICIT)
      return float_parameter(r, 'l', channel) + lookup->sampler->lod_bias;

   for (unsigned a = 0; a < surface_dimensions(lookup->surface); a++) {
      if (r->kind->action == SAMPLE_GRADIENTS) {
         dx[a] = float_parameter(r, "123"[a], channel);
         dy[a] = float_parameter(r, "456"[a], channel);
      } else {
         float origin = float_parameter(r, "uvr"[a], corner);
         dx[a] = float_parameter(r, "uvr"[a], corner + 1) - origin;
         dy[a] = float_parameter(r, "uvr"[a], corner + 2) - origin;
      }
   }

   float lod = filter_lod(lookup, dx, dy) + float_parameter(r, 'b', channel) +
               lookup->sampler->lod_bias;
   if (parameter_register(r, 'm') < r->message->length)
      return fmaxf(lod, float_parameter(r, 'm', channel));
   return lod;
}

static struct texel
query_size(const struct sim_surface *surface, uint32_t level)
{
   struct extent extent = surface_extent(surface, level);
   struct texel size = {{0, 0, 0, MAX2(surface->levels, 1)}};

   for (unsigned a = 0; a < surface_coordinates(surface); a++)
      size.channels[a] = extent.size[a];
   return size;
}

static struct texel
fetch(struct request *r, const struct lookup *lookup, unsigned channel)
{
   bool buffer = lookup->surface->type == SIM_SURFACE_BUFFER;
   uint32_t position[3] = {0};

   for (unsigned a = 0; a < surface_coordinates(lookup->surface); a++)
      position[a] = parameter(r, "uvr"[a], channel) + lookup->offsets[a];
   return filter_fetch(lookup, buffer ? 0 : parameter(r, 'l', channel),
                       position);
}

static struct texel
answer(struct request *r, struct lookup lookup, unsigned channel)
{
   enum action action = r->kind->action;

   if (lookup.surface->type == SIM_SURFACE_NULL)
      return (struct texel){{0}};
   if (action == QUERY_SIZE)
      return query_size(lookup.surface, parameter(r, 'l', channel));
   if (action == FETCH)
      return fetch(r, &lookup, channel);

   assert(lookup.sampler);
   if (action == QUERY_LOD) {
      float lod = level_of_detail(r, &lookup, channel);
      return (struct texel){
         {float_to_bits(filter_clamp_lod(&lookup, lod)), float_to_bits(lod)}};
   }

   for (unsigned a = 0; a < surface_coordinates(lookup.surface); a++)
      lookup.coordinates[a] = float_parameter(r, "uvr"[a], channel);
   lookup.reference = float_parameter(r, 'c', channel);
   if (action != GATHER)
      return filter_sample(&lookup, level_of_detail(r, &lookup, channel));

   for (unsigned a = 0; a < 2; a++)
      lookup.offsets[a] += (int)sign_extend(parameter(r, "xy"[a], channel), 6);
   return filter_gather(&lookup, sim_field(r->options, 17, 16));
}

static const struct sim_sampler *
find_sampler(const struct message *m)
{
   uint32_t pointer =
      m->has_header ? message_control(m, 0, 3, ~0x1fu, "the sampler pointer")
                    : SIM_SAMPLER_TABLE;
   pointer += SIM_SAMPLER_STATE_BYTES * sim_field(m->desc, 11, 8);

   const struct sim_sampler *sampler =
      sim_find_sampler(m->thread->sim, pointer);
   if (!sampler)
      eu_fault(m->thread, "no sampler state is at 0x%x", pointer);
   return sampler;
}

static struct lookup
prepare_lookup(const struct request *r)
{
   const struct message *m = r->message;
   struct lookup lookup = {
      .message = m,
      .surface = message_surface(m),
      .compares = r->kind->parameters[0] == 'c',
   };
   enum sim_surface_type type = lookup.surface->type;
   bool filters = r->kind->action != FETCH && r->kind->action != QUERY_SIZE;

   if (type == SIM_SURFACE_NULL)
      return lookup;
   if (type == SIM_SURFACE_RENDER_TARGET ||
       (filters && type == SIM_SURFACE_BUFFER) ||
       (lookup.surface->format == SIM_FORMAT_RAW &&
        r->kind->action != QUERY_SIZE))
      eu_fault(m->thread, "the sampler cannot read this surface that way");

   if (filters)
      lookup.sampler = find_sampler(m);
   for (unsigned a = 0; a < 3 && a < surface_dimensions(lookup.surface); a++)
      lookup.offsets[a] = (int)sign_extend(r->options >> (8 - 4 * a), 4);
   return lookup;
}

static struct request
read_request(const struct message *m)
{
   unsigned type = sim_field(m->desc, 16, 12);
   struct request r = {
      .message = m,
      .kind = &kinds[type],
      .registers = sim_field(m->desc, 18, 17),
   };

   if (!r.kind->parameters)
      eu_unmodelled(m->thread, "sampler message type %u", type);
   if (r.registers != 1 && r.registers != 2)
      eu_unmodelled(m->thread, "sampler SIMD mode %u", r.registers);
   if (sim_field(m->desc, 30, 29))
      eu_unmodelled(m->thread, "a 16-bit sampler message");
   if (r.kind->action == SAMPLE_GRADIENTS && r.registers != 1)
      eu_fault(m->thread, "a message with gradients must be SIMD8");
   message_check_width(m, r.registers * EU_GRF_DWORDS);

   unsigned given = m->length - m->has_header;
   if (m->length > MAX_PAYLOAD_REGISTERS || given % r.registers ||
       given / r.registers > strlen(r.kind->parameters))
      eu_fault(m->thread, "the sampler cannot take %u registers", m->length);

   if (m->has_header)
      r.options = message_control(m, 0, 2, UINT32_MAX, "the sampler header");
   if (r.options >> 18)
      eu_unmodelled(m->thread, "the sampler header 0x%x", r.options);
   return r;
}

void
sampler_receive(struct message *m)
{
   struct request r = read_request(m);
   struct lookup lookup = prepare_lookup(&r);
   unsigned wanted = ~sim_field(r.options, 15, 12) & 0xf;

   /* A shorter reply drops the last components. */
   if (!m->reply_length || m->reply_length % r.registers ||
       m->reply_length > bit_count(wanted) * r.registers)
      message_check_lengths(m, m->length, bit_count(wanted) * r.registers);

   foreach_bit(channel, m->enable) {
      r.poisoned = false;
      struct texel texel = answer(&r, lookup, channel);
      unsigned reg = 0;

      foreach_bit(i, wanted) {
         if (reg < m->reply_length) {
            message_reply(m, reg, channel,
                          (struct message_dword){texel.channels[i],
                                                 r.poisoned ? UINT32_MAX : 0});
         }
         reg += r.registers;
      }
   }
}
