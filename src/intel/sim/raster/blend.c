/* Brings a quad's colours to a render target. */
#include "intel/sim/raster/blend.h"

#include "intel/sim/units/surface.h"

#define ALPHA 3
#define NO_CHANNEL 4
#define MAX_TEXEL_BYTES 16

enum factor {
   FACTOR_ONE = 1,
   FACTOR_SOURCE,
   FACTOR_SOURCE_ALPHA,
   FACTOR_DESTINATION_ALPHA,
   FACTOR_DESTINATION,
   FACTOR_SATURATED_ALPHA,
   FACTOR_CONSTANT,
   FACTOR_CONSTANT_ALPHA,
   FACTOR_SECOND,
   FACTOR_SECOND_ALPHA,
   FACTOR_ONE_MINUS = 16, /* Added to any of those. */
};

enum function {
   BLEND_ADD,
   BLEND_SUBTRACT,
   BLEND_REVERSE_SUBTRACT,
   BLEND_MIN,
   BLEND_MAX,
};

struct operands {
   quad_f source[4], second[4], destination[4], constant[4];
};

void
blender_init(struct blender *blender, struct streamer *s,
             uint32_t binding_table, unsigned log2_samples)
{
   unsigned ver = streamer_ver(s);
   uint32_t offset =
      LATEST(s, blend_state_pointers, BLEND_STATE_POINTERS).offset;
   struct gen_cc_state_pointers constants =
      LATEST(s, cc_state_pointers, CC_STATE_POINTERS);

   *blender = (struct blender){
      .state = gen_unpack_blend(
         ver,
         raster_dynamic_state(s, offset, 0, GEN_BLEND_DWORDS, "blend state")),
      .state_offset = offset,
      .binding_table = binding_table,
      .log2_samples = log2_samples,
   };
   refuse_if(s, blender->state.alpha_test, "the alpha test");

   if (constants.valid) {
      struct gen_color_calc state =
         gen_unpack_color_calc(ver, raster_dynamic_state(s, constants.offset, 0,
                                                         GEN_COLOR_CALC_DWORDS,
                                                         "the blend constant"));
      memcpy(blender->constant, state.blend_constant,
             sizeof(blender->constant));
   }
}

static bool
is_equation(unsigned function, unsigned source, unsigned destination)
{
   source %= FACTOR_ONE_MINUS;
   destination %= FACTOR_ONE_MINUS;
   return function <= BLEND_MAX && MIN2(source, destination) >= FACTOR_ONE &&
          MAX2(source, destination) <= FACTOR_SECOND_ALPHA;
}

static const char *
choose_operation(struct color_target *target, const struct blender *blender)
{
   struct gen_blend_entry *entry = &target->entry;
   enum isl_type type = target->image.format->type;

   if (!blender->state.separate_alpha) {
      entry->alpha_function = entry->color_function;
      entry->alpha_source = entry->color_source;
      entry->alpha_destination = entry->color_destination;
   }
   target->has_logic = entry->logic && type != ISL_FLOAT && type != ISL_SRGB;
   target->blends =
      entry->enable && !entry->logic && !isl_is_integer(target->image.format);
   target->replaces =
      !target->has_logic && !target->blends && target->mask == 0xf;
   target->low = type == ISL_FLOAT ? -INFINITY : type == ISL_SNORM ? -1 : 0;
   target->high = type == ISL_FLOAT ? INFINITY : 1;

   if (target->blends &&
       !(is_equation(entry->color_function, entry->color_source,
                     entry->color_destination) &&
         is_equation(entry->alpha_function, entry->alpha_source,
                     entry->alpha_destination)))
      return "a blend function or factor is unknown";
   return NULL;
}

static void
choose_channels(struct color_target *target, const uint8_t swizzle[4])
{
   const struct gen_blend_entry *entry = &target->entry;
   const bool kept[4] = {entry->keep_red, entry->keep_green, entry->keep_blue,
                         entry->keep_alpha};

   for (unsigned i = 0; i < 4; i++) {
      bool stored = swizzle[i] >= SURFACE_RED;
      target->channels[i] = stored ? swizzle[i] - SURFACE_RED : NO_CHANNEL;
      target->swizzled |= target->channels[i] != i;
      target->mask |= (stored && !kept[i]) << target->channels[i];
   }
}

static const char *
describe_target(struct color_target *target, const struct sim *sim,
                const struct blender *blender, unsigned table_index,
                unsigned blend_index)
{
   struct surface surface;
   const char *problem = surface_from_table(sim, blender->binding_table,
                                            table_index, true, &surface);

   if (problem || surface.kind == SURFACE_NULL)
      return problem;
   if (surface.kind != SURFACE_IMAGE ||
       surface.isl.format->codec != ISL_CODEC_PLAIN)
      return "it is not an image in a format that can be rendered to";
   if (surface.isl.log2_samples != blender->log2_samples)
      return "its number of samples is not that of 3DSTATE_MULTISAMPLE";
   if (!attachment_map(&target->image, sim, &surface.isl, surface.first_level,
                       surface.first_layer, surface.layers))
      return "it is not mapped";

   const void *entry = sim_translate_state(
      sim, SIM_BASE_DYNAMIC,
      blender->state_offset +
         4 * (GEN_BLEND_DWORDS + GEN_BLEND_ENTRY_DWORDS * blend_index),
      4 * GEN_BLEND_ENTRY_DWORDS);
   if (!entry)
      return "its blend state is not mapped";
   target->entry = gen_unpack_blend_entry(sim->device->ver, entry);
   choose_channels(target, surface.swizzle);
   return choose_operation(target, blender);
}

bool
color_target_init(struct color_target *target, const struct sim *sim,
                  const struct blender *blender, unsigned table_index,
                  unsigned blend_index, struct error *error)
{
   *target = (struct color_target){0};
   const char *problem =
      describe_target(target, sim, blender, table_index, blend_index);
   return !problem || error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                                "cannot draw to binding table index %u: %s",
                                table_index, problem);
}

static quad_f
each_lane(float (*function)(float, float), quad_f a, quad_f b)
{
   for (unsigned i = 0; i < 4; i++)
      a[i] = function(a[i], b[i]);
   return a;
}

static inline quad_f
plain_factor(enum factor factor, const struct operands *o, unsigned channel)
{
   switch (factor) {
   case FACTOR_SOURCE: return o->source[channel];
   case FACTOR_SOURCE_ALPHA: return o->source[ALPHA];
   case FACTOR_DESTINATION_ALPHA: return o->destination[ALPHA];
   case FACTOR_DESTINATION: return o->destination[channel];
   case FACTOR_SATURATED_ALPHA:
      return channel == ALPHA
                ? quad_of_float(1)
                : each_lane(fminf, o->source[ALPHA], 1 - o->destination[ALPHA]);
   case FACTOR_CONSTANT: return o->constant[channel];
   case FACTOR_CONSTANT_ALPHA: return o->constant[ALPHA];
   case FACTOR_SECOND: return o->second[channel];
   case FACTOR_SECOND_ALPHA: return o->second[ALPHA];
   default: return quad_of_float(1);
   }
}

/* A factor of zero removes even an infinity. */
static inline quad_f
weigh(quad_f value, unsigned factor, const struct operands *o, unsigned channel)
{
   quad_f plain = plain_factor(factor % FACTOR_ONE_MINUS, o, channel);
   quad_f weight = factor & FACTOR_ONE_MINUS ? 1 - plain : plain;
   return quad_select(weight == 0, quad_of_float(0), value * weight);
}

/* Unlike Vulkan, the hardware applies the factors before min and max too. */
static quad_f
blend_channel(const struct gen_blend_entry *entry, const struct operands *o,
              unsigned i)
{
   bool alpha = i == ALPHA;
   quad_f source = weigh(
      o->source[i], alpha ? entry->alpha_source : entry->color_source, o, i);
   quad_f destination =
      weigh(o->destination[i],
            alpha ? entry->alpha_destination : entry->color_destination, o, i);

   switch (alpha ? entry->alpha_function : entry->color_function) {
   case BLEND_ADD: return source + destination;
   case BLEND_SUBTRACT: return source - destination;
   case BLEND_REVERSE_SUBTRACT: return destination - source;
   case BLEND_MIN: return each_lane(fminf, source, destination);
   default: return each_lane(fmaxf, source, destination);
   }
}

static inline quad_f
clamp_operand(const struct color_target *target, quad_f value)
{
   if (isinf(target->high))
      return value;
   return quad_select(quad_is_nan(value), quad_of_float(0),
                      quad_clamp(value, target->low, target->high));
}

static union isl_quad
blend(const struct color_target *target, const struct blender *blender,
      const struct color_write *write, uint8_t *const texels[4])
{
   union isl_quad stored, color;
   struct operands o;

   isl_unpack_quad(target->image.format, (const uint8_t *const *)texels,
                   &stored);
   for (unsigned i = 0; i < 4; i++) {
      unsigned channel = target->channels[i];
      o.source[i] = clamp_operand(target, write->color.f[i]);
      o.second[i] = clamp_operand(target, write->second.f[i]);
      o.constant[i] =
         clamp_operand(target, quad_of_float(blender->constant[i]));
      o.destination[i] =
         channel == NO_CHANNEL ? quad_of_float(i == ALPHA) : stored.f[channel];
   }
   for (unsigned i = 0; i < 4; i++)
      color.f[i] = blend_channel(&target->entry, &o, i);
   return color;
}

static void
store(const struct color_target *target, const union isl_quad *color,
      uint8_t *const texels[4])
{
   union isl_quad ordered = *color;

   for (unsigned i = 0; target->swizzled && i < 4; i++) {
      if (target->channels[i] != NO_CHANNEL)
         ordered.u[target->channels[i]] = color->u[i];
   }
   isl_pack_quad(target->image.format, &ordered, target->mask, texels);
}

/* The operation's number is its truth table, with bit 2 * source + stored. */
static void
store_with_logic(const struct color_target *target, const uint8_t *source,
                 uint8_t *texel)
{
   const struct isl_format_info *format = target->image.format;
   uint8_t written[MAX_TEXEL_BYTES] = {0};

   foreach_bit(i, target->mask) {
      struct isl_channel channel = format->channels[i];
      for (unsigned bit = channel.start; bit < channel.start + channel.bits;
           bit++)
         written[bit / 8] |= 1u << bit % 8;
   }

   for (unsigned i = 0; i < format->bytes; i++) {
      unsigned result = 0;
      foreach_bit(row, target->entry.logic_table) {
         result |= (row & 2 ? source[i] : ~source[i]) &
                   (row & 1 ? texel[i] : ~texel[i]);
      }
      texel[i] ^= (texel[i] ^ result) & written[i];
   }
}

static void
pack_latest(struct color_target *target, const union isl_quad *color)
{
   uint8_t(*texels)[MAX_TEXEL_BYTES] = target->latest_texels;
   quad_u differs = {0};

   for (unsigned i = 0; i < 4; i++)
      differs |= color->u[i] ^ target->latest.u[i];
   if (target->has_latest && !quad_any((quad_i)differs))
      return;

   store(target, color,
         (uint8_t *const[]){texels[0], texels[1], texels[2], texels[3]});
   target->latest = *color;
   target->has_latest = true;
}

static void
write_sample(struct color_target *target, const struct blender *blender,
             const struct color_write *write, unsigned sample)
{
   uint8_t unused[MAX_TEXEL_BYTES] = {0}, *texels[4] = {0};
   struct location at = {write->at.x, write->at.y, write->at.layer, sample};
   unsigned bytes = target->image.format->bytes;
   unsigned written = attachment_quad(&target->image, at, texels);

   for (unsigned i = 0; i < 4; i++) {
      written &= ~(!sim_bit(write->samples[i], sample) << i);
      texels[i] = sim_bit(written, i) ? texels[i] : unused;
   }
   attachment_note_quad(&target->image, CACHE_RENDER, texels, written);

   for (unsigned i = 0; i < 4; i++) {
      uint8_t *texel = texels[i];

      if (target->replaces && bytes == sizeof(uint32_t))
         memcpy(texel, target->latest_texels[i], sizeof(uint32_t));
      else if (target->replaces)
         memcpy(texel, target->latest_texels[i], bytes);
      else if (target->has_logic)
         store_with_logic(target, target->latest_texels[i], texel);
   }

   if (target->blends) {
      union isl_quad color = blend(target, blender, write, texels);
      store(target, &color, texels);
   } else if (!target->replaces && !target->has_logic) {
      store(target, &write->color, texels);
   }
}

void
color_target_write(struct color_target *target, const struct blender *blender,
                   struct color_write *write)
{
   const uint16_t *samples = write->samples;

   if (!target->mask)
      return;
   if (blender->state.alpha_to_one && !isl_is_integer(target->image.format))
      write->color.f[ALPHA] = quad_of_float(1);
   if (target->replaces || target->has_logic)
      pack_latest(target, &write->color);
   foreach_bit(sample, samples[0] | samples[1] | samples[2] | samples[3])
      write_sample(target, blender, write, sample);
}
