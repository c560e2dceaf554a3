/* Data-port messages that address texels. Each has u, v, r and a level, or the
 * first few of those, before its data.
 */
#include "intel/sim/units/data_port.h"

#define TYPED_WIDTH 8

struct typed {
   const struct message *message;
   struct open_surface *open;
   const struct surface *surface;
   const struct isl_format_info *format; /* As the message sees it. */
   unsigned data; /* The first register after the coordinates. */
};

static void
open_typed(struct typed *typed, struct message *m, bool high_half,
           unsigned data_registers, unsigned reply_length)
{
   struct open_surface *open = message_surface(m);
   const struct surface *surface = &open->surface;
   unsigned others = m->has_header + data_registers;
   unsigned given = m->length > others ? MIN2(m->length - others, 4) : 1;

   if (surface->kind != SURFACE_NULL &&
       (surface->kind == SURFACE_PIXELS ||
        surface->isl.format->format == ISL_FORMAT_RAW))
      eu_fault(m->thread, "a typed message needs a surface with a format");
   if (surface->isl.format->codec != ISL_CODEC_PLAIN ||
       surface->isl.log2_samples)
      eu_fault(m->thread, "a typed message cannot address a compressed or "
                          "multisampled surface");
   message_check_width(m, TYPED_WIDTH);
   message_check_lengths(m, others + given, reply_length);
   port_apply_pixel_mask(m, high_half);

   *typed = (struct typed){m, open, surface, surface->isl.format,
                           m->has_header + given};
}

static bool
find_in_image(const struct typed *typed, const uint32_t coordinates[4],
              uint64_t *address)
{
   const struct surface *surface = typed->surface;
   uint32_t index = coordinates[3], at[3];

   if (index >= surface->levels)
      return false;

   const struct isl_level *level = open_surface_level(typed->open, index);
   if (!surface_position(surface, level, coordinates, at))
      return false;
   *address = surface_address(surface, level, at[0], at[1], at[2], 0);
   return true;
}

/* Returns NULL out of bounds. */
static uint8_t *
locate_texel(const struct typed *typed, unsigned channel, bool write)
{
   const struct message *m = typed->message;
   const struct surface *surface = typed->surface;
   uint32_t coordinates[4] = {0};

   if (surface->kind == SURFACE_NULL)
      return NULL;
   for (unsigned i = 0; i < 4 && m->has_header + i < typed->data; i++) {
      if (i == 3 || i < surface_coordinates(surface)) {
         coordinates[i] = message_control(m, m->has_header + i, channel,
                                          UINT32_MAX, "a texel address");
      }
   }

   uint64_t address = surface->isl.address + coordinates[0] * surface->stride;
   bool inside = surface->kind == SURFACE_BUFFER
                    ? coordinates[0] < surface->elements
                    : find_in_image(typed, coordinates, &address);
   return inside ? port_memory(m, address, typed->format->bytes, write) : NULL;
}

/* The components that are left out are undefined. */
static void
write_texel(const struct typed *typed, unsigned channel, unsigned count)
{
   uint8_t *bytes = locate_texel(typed, channel, true);
   union isl_color color;

   for (unsigned i = 0; i < 4; i++) {
      color.u[i] =
         i < count
            ? message_data(typed->message, typed->data + i, channel).value
            : SIM_POISON;
   }
   if (bytes)
      isl_pack(typed->format, color, 0xf, bytes);
}

static void
read_texel(const struct typed *typed, unsigned channel, unsigned wanted)
{
   const uint8_t *bytes = locate_texel(typed, channel, false);
   union isl_color color = bytes
                              ? isl_unpack(typed->format, bytes)
                              : surface_outside(typed->surface, typed->format);
   unsigned reg = 0;

   foreach_bit(i, wanted) {
      message_reply(typed->message, reg++, channel,
                    (struct message_dword){.value = color.u[i]});
   }
}

/* A read converts only channels of one size in the order red, green, blue, and
 * on Gen9 no fractions. Of any other format it gives the bits.
 */
static const struct isl_format_info *
format_for_reading(const struct isl_format_info *format, unsigned ver)
{
   bool regular =
      !format->channels[0].start && format->channels[0].bits % 8 == 0;

   if (regular && format->type != ISL_SRGB &&
       (ver >= 12 || format->type >= ISL_FLOAT))
      return format;

   switch (format->bytes) {
   case 1: return &isl_format_table[ISL_FORMAT_R8_UINT];
   case 2: return &isl_format_table[ISL_FORMAT_R16_UINT];
   case 4: return &isl_format_table[ISL_FORMAT_R32_UINT];
   case 8: return &isl_format_table[ISL_FORMAT_R32G32_UINT];
   default: return format;
   }
}

void
port_move_typed(struct message *m, bool write)
{
   unsigned wanted = port_components(m, write), count = bit_count(wanted);
   unsigned slots = sim_field(m->desc, 13, 12);
   struct typed typed;

   if (slots != 1 && slots != 2)
      eu_unmodelled(m->thread, "typed slot group %u", slots);
   open_typed(&typed, m, slots == 2, write ? count : 0, write ? 0 : count);
   if (!write) {
      typed.format =
         format_for_reading(typed.format, m->thread->sim->device->ver);
   }

   foreach_bit(channel, m->enable) {
      if (write)
         write_texel(&typed, channel, count);
      else
         read_texel(&typed, channel, wanted);
   }
}

void
port_atomic_typed(struct message *m)
{
   struct atomic atomic = {.operation = sim_field(m->desc, 11, 8), .size = 4};
   struct typed typed;

   open_typed(&typed, m, sim_bit(m->desc, 12), atomic_operand_count(m, atomic),
              sim_bit(m->desc, 13));

   const struct isl_format_info *format = typed.format;
   if (typed.surface->kind != SURFACE_NULL &&
       (format->bytes != atomic.size || format->channels[0].bits != 32))
      eu_fault(m->thread, "a typed atomic needs one 32-bit channel");

   foreach_bit(channel, m->enable) {
      struct port_cell cell = {.data = locate_texel(&typed, channel, true)};
      atomic_apply(m, atomic, cell, typed.data, TYPED_WIDTH, channel);
   }
}
