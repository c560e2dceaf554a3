/* Data-port messages that address texels. Each has u, v, r and a level, or the
 * first few of those, before its data.
 */
#include "intel/isl/isl_quad.h"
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

/* Those that the surface does not use, or the message leaves out, are zero. */
static unsigned
used_coordinates(const struct typed *typed)
{
   if (typed->surface->kind == SURFACE_NULL)
      return 0;
   return (bit_mask(surface_coordinates(typed->surface)) | 1u << 3) &
          bit_mask(typed->data - typed->message->has_header);
}

static void
read_coordinates(const struct typed *typed,
                 uint32_t coordinates[4][TYPED_WIDTH])
{
   const struct message *m = typed->message;

   memset(coordinates, 0, 4 * sizeof(*coordinates));
   foreach_bit(i, used_coordinates(typed)) {
      foreach_bit(channel, m->enable) {
         coordinates[i][channel] = message_control(
            m, m->has_header + i, channel, UINT32_MAX, "a texel address");
      }
   }
}

static inline bool
find_in_image(const struct typed *typed, const uint32_t coordinates[3],
              uint32_t index, uint64_t *address)
{
   const struct surface *surface = typed->surface;
   uint32_t at[3];

   if (index >= surface->levels)
      return false;

   const struct isl_level *level = open_surface_level(typed->open, index);
   if (!surface_position(surface, level, coordinates, at))
      return false;
   *address = surface_address(surface, level, at[0], at[1], at[2], 0);
   return true;
}

/* The short way, for the first level of a plain 2D image. It returns false,
 * with nothing done, if any channel needs a closer look.
 */
static bool
locate_in_plane(const struct typed *typed, bool write, uint8_t **texels)
{
   const struct message *m = typed->message;
   const struct surface *surface = typed->surface;
   const struct port_space space = {m, PORT_STATELESS_64,
                                    .base = surface->isl.address};
   size_t first = (size_t)m->has_header * EU_GRF_DWORDS;
   const uint32_t *x = m->data + first, *y = x + TYPED_WIDTH;
   unsigned used = used_coordinates(typed);

   if (surface->kind != SURFACE_IMAGE || surface->isl.dim != ISL_DIM_2D ||
       (used != 0x3 && (used != 0x7 || surface->layers > 1)) || !m->enable)
      return false;

   const struct isl_level level = *open_surface_level(typed->open, 0);
   struct port_range range = {.low = UINT64_MAX};
   struct port_reach reach;
   uint32_t unusual = 0;

   foreach_bit(i, m->enable) {
      uint64_t offset = isl_offset(&level, x[i], y[i], surface->first_layer, 0);
      const uint32_t *poison = m->poison + first + i;

      unusual |= poison[0] | poison[TYPED_WIDTH] | (x[i] >= level.width) |
                 (y[i] >= level.height);
      if (used & 0x4)
         unusual |= poison[2 * TYPED_WIDTH] | y[TYPED_WIDTH + i];
      reach.offsets[i] = offset;
      range.low = MIN2(range.low, offset);
      range.high = MAX2(range.high, offset);
   }

   struct port_access access = {typed->format->bytes, .write = write};
   if (unusual || !port_reach_range(&space, access, &range, &reach))
      return false;
   foreach_bit(i, m->enable)
      texels[i] = reach.first.data + reach.offsets[i];
   return true;
}

/* Returns the channels that are within the bounds, and sets only theirs. */
static uint32_t
locate_texels(const struct typed *typed, bool write, uint8_t **texels)
{
   const struct surface *surface = typed->surface;
   uint32_t at[4][TYPED_WIDTH], inside = 0;

   if (surface->kind == SURFACE_NULL)
      return 0;
   if (locate_in_plane(typed, write, texels))
      return typed->message->enable;

   read_coordinates(typed, at);
   foreach_bit(i, typed->message->enable) {
      const uint32_t place[] = {at[0][i], at[1][i], at[2][i]};
      uint64_t address = surface->isl.address + place[0] * surface->stride;

      if (surface->kind == SURFACE_BUFFER
             ? place[0] < surface->elements
             : find_in_image(typed, place, at[3][i], &address)) {
         texels[i] =
            port_memory(typed->message, address, typed->format->bytes, write);
         inside |= 1u << i;
      }
   }
   return inside;
}

/* The components that are left out are undefined. */
static void
write_quad(const struct typed *typed, uint8_t *const texels[4], unsigned first,
           unsigned count)
{
   const uint32_t *data =
      typed->message->data + (size_t)typed->data * EU_GRF_DWORDS + first;
   union isl_quad colors;

   for (size_t i = 0; i < 4; i++) {
      colors.u[i] = quad_of(SIM_POISON);
      if (i < count)
         memcpy(&colors.u[i], data + i * EU_GRF_DWORDS, sizeof(colors.u[i]));
   }
   isl_pack_quad(typed->format, &colors, 0xf, texels);
}

static void
read_quad(const struct typed *typed, uint8_t *const texels[4], unsigned first,
          unsigned wanted, uint32_t inside)
{
   const struct message *m = typed->message;
   union isl_color outside = surface_outside(typed->surface, typed->format);
   union isl_quad colors;
   unsigned reg = 0;

   isl_unpack_quad(typed->format, (const uint8_t *const *)texels, &colors);
   foreach_bit(c, wanted) {
      foreach_bit(i, m->enable >> first & 0xf) {
         uint32_t value =
            sim_bit(inside, first + i) ? colors.u[c][i] : outside.u[c];
         message_reply(m, reg, first + i,
                       (struct message_dword){.value = value});
      }
      reg++;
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
      foreach_bit(i, used_coordinates(&typed))
         m->enable &= ~port_answer_strays(m, m->has_header + i, TYPED_WIDTH);
   }

   uint8_t unused[2 * sizeof(union isl_color)] = {0}, *texels[TYPED_WIDTH];
   for (unsigned i = 0; i < TYPED_WIDTH; i++)
      texels[i] = unused;

   uint32_t inside = locate_texels(&typed, write, texels);
   for (unsigned first = 0; first < TYPED_WIDTH; first += 4) {
      if (!write)
         read_quad(&typed, texels + first, first, wanted, inside);
      else if (inside >> first & 0xf)
         write_quad(&typed, texels + first, first, count);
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

   struct port_cell cells[TYPED_WIDTH] = {0};
   uint8_t *texels[TYPED_WIDTH];

   foreach_bit(channel, locate_texels(&typed, true, texels))
      cells[channel].data = texels[channel];
   atomic_apply(m, atomic, cells, typed.data, TYPED_WIDTH);
}
