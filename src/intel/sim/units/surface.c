/* Reads surface state, from GPU memory or from what sim.h has bound. */
#include "intel/sim/units/surface.h"

#include "intel/genxml/gen_surface.h"

#define MAX_IMAGE_SIZE 16384
#define MAX_BOUND_LEVELS 15
#define MAX_LOG2_SAMPLES 4
#define STATE_BYTES (GEN_SURFACE_STATE_DWORDS * sizeof(uint32_t))
#define ALL_FACES 0x3f

enum {
   TYPE_1D,
   TYPE_2D,
   TYPE_3D,
   TYPE_CUBE,
   TYPE_BUFFER,
   TYPE_NULL = 7
};

/* With several samples, these modes of colour compression mean a control
 * surface and nothing more.
 */
#define GEN9_AUX_CONTROL 1
#define GEN12_AUX_CONTROL 5

static const uint16_t bound_formats[SIM_FORMAT_COUNT] = {
   [SIM_FORMAT_RAW] = ISL_FORMAT_RAW,
   [SIM_FORMAT_R32_UINT] = ISL_FORMAT_R32_UINT,
   [SIM_FORMAT_R32_SINT] = ISL_FORMAT_R32_SINT,
   [SIM_FORMAT_R32_FLOAT] = ISL_FORMAT_R32_FLOAT,
   [SIM_FORMAT_RGBA32_UINT] = ISL_FORMAT_R32G32B32A32_UINT,
   [SIM_FORMAT_RGBA32_SINT] = ISL_FORMAT_R32G32B32A32_SINT,
   [SIM_FORMAT_RGBA32_FLOAT] = ISL_FORMAT_R32G32B32A32_FLOAT,
   [SIM_FORMAT_RGBA8_UNORM] = ISL_FORMAT_R8G8B8A8_UNORM,
   [SIM_FORMAT_RGBA8_UINT] = ISL_FORMAT_R8G8B8A8_UINT,
};

const char *
surface_problem(const struct sim_surface *bound)
{
   if (bound->type > SIM_SURFACE_RENDER_TARGET ||
       bound->format >= SIM_FORMAT_COUNT)
      return "its type or format is unknown";
   if (bound->target >= SIM_MAX_RENDER_TARGETS)
      return "there is no such render target";
   if (bound->array && bound->type != SIM_SURFACE_1D &&
       bound->type != SIM_SURFACE_2D)
      return "only 1D and 2D images can be arrays";
   if (bound->type < SIM_SURFACE_1D || bound->type > SIM_SURFACE_3D)
      return NULL;

   if (bound->format == SIM_FORMAT_RAW)
      return "an image needs a format";
   if (!bound->width || bound->levels > MAX_BOUND_LEVELS ||
       MAX2(bound->width, MAX2(bound->height, bound->depth)) > MAX_IMAGE_SIZE)
      return "its size is out of range";
   return NULL;
}

static const char *
from_bound(const struct sim_surface *bound, struct surface *surface)
{
   if (!bound || bound->type == SIM_SURFACE_UNBOUND)
      return "no surface is bound";

   const struct isl_format_info *format =
      &isl_format_table[bound_formats[bound->format]];
   bool flat = bound->type == SIM_SURFACE_1D;
   bool solid = bound->type == SIM_SURFACE_3D;
   uint32_t depth = solid || bound->array ? MAX2(bound->depth, 1) : 1;

   *surface = (struct surface){
      .kind = bound->type == SIM_SURFACE_NULL            ? SURFACE_NULL
              : bound->type == SIM_SURFACE_BUFFER        ? SURFACE_BUFFER
              : bound->type == SIM_SURFACE_RENDER_TARGET ? SURFACE_PIXELS
                                                         : SURFACE_IMAGE,
      .isl =
         {
            .address = bound->address,
            .format = format,
            .dim = flat    ? ISL_DIM_1D
                   : solid ? ISL_DIM_3D
                           : ISL_DIM_2D,
            .tiling = ISL_TILING_PACKED,
            .width = bound->width,
            .height = flat ? 1 : MAX2(bound->height, 1),
            .depth = depth,
         },
      .elements = bound->width,
      .stride = format->bytes,
      .levels = MAX2(bound->levels, 1),
      .layers = depth,
      .array = bound->array,
      .swizzle = {SURFACE_RED, SURFACE_RED + 1, SURFACE_RED + 2,
                  SURFACE_RED + 3},
      .target = bound->target,
   };
   return NULL;
}

size_t
sim_level_offset(const struct sim_surface *surface, unsigned level)
{
   struct surface read;

   if (surface_problem(surface) || from_bound(surface, &read))
      return 0;
   return isl_level(&read.isl, MIN2(level, SURFACE_MAX_LEVELS)).start;
}

static const char *
read_tiling(const struct gen_surface_state *s, struct isl_surface *isl)
{
   isl->tiling = s->tile_mode;
   if (s->standard_tile) {
      if (isl->tiling != ISL_TILING_Y || s->standard_tile > 2 ||
          !is_power_of_two(isl->format->bytes))
         return "it cannot have Yf or Ys tiles";
      if (isl->dim == ISL_DIM_1D)
         return "Yf or Ys tiling of a 1D surface is not modelled";
      isl->tiling += s->standard_tile;
   }
   if (isl->tiling == ISL_TILING_W &&
       (isl->ver >= 12 || isl->format->bytes > 1))
      return "it cannot have W tiles";

   /* The sampler steps twice as far between the slices of a stencil volume. */
   if (isl->tiling == ISL_TILING_W && isl->dim == ISL_DIM_3D)
      isl->array_pitch *= 2;

   unsigned pitch_unit = isl->tiling == ISL_TILING_X   ? 512
                         : isl->tiling <= ISL_TILING_Y ? 128
                                                       : 16;
   if (isl->tiling != ISL_TILING_LINEAR &&
       (isl->address % 4096 || isl->row_pitch % pitch_unit))
      return "its address or pitch is not a whole number of tiles";
   return NULL;
}

static void
read_view(const struct gen_surface_state *s, bool render_target,
          struct surface *surface)
{
   surface->cube = s->type == TYPE_CUBE;
   surface->array = s->array && s->type != TYPE_3D;
   surface->first_level = render_target ? s->last_level : s->first_level;
   surface->levels = render_target ? 1 : s->last_level + 1;
   surface->min_lod = MAX2(s->min_lod - (float)surface->first_level, 0);
   surface->first_layer = s->first_layer;

   if (s->type == TYPE_3D)
      surface->layers = render_target ? s->view_layers : s->depth;
   else
      surface->layers = s->array ? s->depth : 1;
   surface->layers *= surface->cube ? SURFACE_CUBE_FACES : 1;
   surface->isl.depth =
      s->type == TYPE_3D ? s->depth : s->first_layer + surface->layers;
}

static const char *
read_image(const struct gen_surface_state *s, bool render_target,
           struct surface *surface)
{
   struct isl_surface *isl = &surface->isl;
   unsigned control = isl->ver >= 12 ? GEN12_AUX_CONTROL : GEN9_AUX_CONTROL;

   if (s->skip_lines || s->rotation || s->base_lod != 0)
      return "a line stride, a rotation or a base LOD is not modelled";
   if (s->media_compressed ||
       (s->aux_mode && (s->aux_mode != control || !s->log2_samples)))
      return "colour or depth compression is not modelled";
   if (s->type == TYPE_CUBE && s->cube_faces != ALL_FACES)
      return "a cube without all its faces is not modelled";
   if (!s->align_width || !s->align_height || s->format == ISL_FORMAT_RAW)
      return "an image needs an alignment and a format";
   if (s->log2_samples > (s->type == TYPE_2D ? MAX_LOG2_SAMPLES : 0))
      return "it cannot have that many samples";

   surface->kind = SURFACE_IMAGE;
   surface->control = s->aux_mode == control;
   isl->dim = s->type == TYPE_1D   ? ISL_DIM_1D
              : s->type == TYPE_3D ? ISL_DIM_3D
                                   : ISL_DIM_2D;
   isl->width = s->width;
   isl->height = s->height;
   isl->row_pitch = s->pitch;
   isl->array_pitch = 4 * s->array_pitch;
   isl->align_width = 2 << s->align_width;
   isl->align_height = 2 << s->align_height;
   isl->log2_samples = s->log2_samples;
   isl->interleaved = s->interleaved;
   isl->mip_tail = s->mip_tail;
   isl->x_offset = 4 * s->x_offset;
   isl->y_offset = 4 * s->y_offset;
   read_view(s, render_target, surface);
   return read_tiling(s, isl);
}

static const char *
from_memory(const struct sim *sim, enum sim_base base, uint64_t offset,
            bool render_target, struct surface *surface)
{
   const uint32_t *dw =
      (const uint32_t *)sim_translate_state(sim, base, offset, STATE_BYTES);
   if (!dw)
      return "its state is not in mapped memory";

   struct gen_surface_state s = gen_unpack_surface_state(sim->device->ver, dw);
   *surface = (struct surface){
      .isl = {.address = s.address & bit_mask(SIM_ADDRESS_BITS),
              .format = isl_format_info(s.format),
              .ver = sim->device->ver},
      .levels = 1,
      .swizzle = {s.select_red, s.select_green, s.select_blue, s.select_alpha},
      .state = dw,
   };

   if (s.type == TYPE_NULL) {
      surface->isl.format = &isl_format_table[ISL_FORMAT_RAW];
      return NULL;
   }
   if (!surface->isl.format)
      return "its format is not modelled";
   if (s.type < TYPE_BUFFER)
      return read_image(&s, render_target, surface);
   if (s.type > TYPE_BUFFER)
      return "its type is not modelled";

   /* The count is spread over the three sizes. */
   surface->kind = SURFACE_BUFFER;
   surface->elements = ((uint64_t)(s.depth - 1) << 21 | (s.height - 1) << 7 |
                        ((s.width - 1) & 0x7f)) +
                       1;
   surface->stride = s.pitch;
   return NULL;
}

const char *
surface_from_table(const struct sim *sim, uint32_t table, unsigned index,
                   bool render_target, struct surface *surface)
{
   if (index >= SIM_BINDING_TABLE_SIZE)
      return from_bound(NULL, surface);
   if (!sim->state_in_memory)
      return from_bound(&sim->binding_table[index], surface);

   const uint32_t *entry = (const uint32_t *)sim_translate_state(
      sim, SIM_BASE_BINDING_TABLE, table + index * sizeof(*entry),
      sizeof(*entry));
   if (!entry)
      return "the binding table is not in mapped memory";
   return from_memory(
      sim, SIM_BASE_SURFACE,
      gen_unpack_binding_table_entry(sim->device->ver, entry).surface,
      render_target, surface);
}

const char *
surface_from_handle(const struct sim *sim, uint32_t handle,
                    struct surface *surface)
{
   if (!sim->state_in_memory)
      return from_bound(sim_find_bindless(sim, handle), surface);
   return from_memory(sim, SIM_BASE_BINDLESS_SURFACE,
                      (handle >> 12) * STATE_BYTES, false, surface);
}

struct isl_level
surface_level(const struct surface *surface, unsigned index)
{
   struct isl_level level =
      isl_level(&surface->isl, surface->first_level + index);

   level.depth -= MIN2(surface->first_layer, level.depth - 1);
   level.depth = MIN2(level.depth, surface->layers);
   return level;
}

union isl_color
surface_outside(const struct surface *surface,
                const struct isl_format_info *format)
{
   union isl_color color = {{0}};

   if (surface->kind != SURFACE_NULL && !format->channels[3].type)
      color.u[3] = isl_is_integer(format) ? 1 : float_to_bits(1);
   return color;
}
