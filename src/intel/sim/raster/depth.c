/* The depth and stencil buffers, and the tests against them. */
#include "intel/sim/raster/depth.h"

#define TILE_BYTES 4096
#define TILE_ROW_BYTES 128
#define TYPE_3D 2
#define TYPE_NULL 7

enum compare {
   COMPARE_ALWAYS,
   COMPARE_NEVER,
   COMPARE_LESS,
   COMPARE_EQUAL,
   COMPARE_LESS_EQUAL,
   COMPARE_GREATER,
   COMPARE_NOT_EQUAL,
   COMPARE_GREATER_EQUAL,
};

enum stencil_op {
   STENCIL_KEEP,
   STENCIL_ZERO,
   STENCIL_REPLACE,
   STENCIL_INCREMENT,
   STENCIL_DECREMENT,
   STENCIL_INCREMENT_WRAP,
   STENCIL_DECREMENT_WRAP,
   STENCIL_INVERT,
};

enum outcome {
   PASSED,
   FAILED_DEPTH,
   FAILED_STENCIL,
};

/* A W tile's pitch is programmed as a Y tile's is. */
static uint32_t
tile_row_bytes(const struct isl_surface *surface)
{
   if (surface->tiling != ISL_TILING_YF && surface->tiling != ISL_TILING_YS)
      return TILE_ROW_BYTES;
   return 1u << isl_level(surface, 0).log2_tile_width;
}

static void
map_buffer(struct attachment *attachment, struct streamer *s,
           const struct gen_depth_buffer *buffer, enum isl_format format,
           unsigned log2_samples)
{
   static const enum isl_tiling tilings[] = {ISL_TILING_Y, ISL_TILING_YF,
                                             ISL_TILING_YS};
   bool is_stencil = format == ISL_FORMAT_R8_UINT;
   const char *name = is_stencil ? "stencil" : "depth";

   if (buffer->standard_tiling >= ARRAY_SIZE(tilings))
      streamer_fault(s, "the %s buffer's tiling is unknown", name);
   refuse_if(s, buffer->type == TYPE_3D && buffer->standard_tiling,
             "a 3D depth or stencil buffer in standard tiles");

   struct isl_surface surface = {
      .address = buffer->address,
      .format = isl_format_info(format),
      .tiling = is_stencil && streamer_ver(s) == 9
                   ? ISL_TILING_W
                   : tilings[buffer->standard_tiling],
      .width = buffer->width,
      .height = buffer->height,
      .depth = buffer->first_layer + buffer->layers,
      .row_pitch = buffer->row_pitch,
      .array_pitch = 4 * buffer->array_pitch,
      .log2_samples = log2_samples,
      .mip_tail = buffer->mip_tail,
      .ver = streamer_ver(s),
   };
   isl_align_depth_stencil(&surface);
   if (buffer->address % TILE_BYTES ||
       buffer->row_pitch % tile_row_bytes(&surface))
      streamer_fault(s, "the %s buffer is not made of whole tiles", name);
   if (!attachment_map(attachment, streamer_sim(s), &surface, buffer->level,
                       buffer->first_layer, buffer->layers))
      streamer_fault(s, "the %s buffer is not mapped", name);
}

static void
init_depth(struct depth_stencil *tests, struct streamer *s,
           const struct gen_wm_depth_stencil *state, unsigned log2_samples)
{
   static const struct {
      enum isl_format format;
      unsigned bits;
   } formats[8] = {
      [1] = {ISL_FORMAT_R32_FLOAT, 0},
      [3] = {ISL_FORMAT_R24X8_UNORM, 24},
      [5] = {ISL_FORMAT_R16_UNORM, 16},
   };
   struct gen_depth_buffer buffer = LATEST(s, depth_buffer, DEPTH_BUFFER);

   tests->depth_bits = formats[buffer.format].bits;
   tests->depth_compare =
      state->depth_test ? state->depth_compare : COMPARE_ALWAYS;
   if (buffer.type == TYPE_NULL)
      return;

   tests->writes_depth = state->depth_write && buffer.writable;
   if (!state->depth_test && !tests->writes_depth && !tests->bounds.enable)
      return;
   if (!formats[buffer.format].format)
      streamer_fault(s, "there is no depth format %u", buffer.format);
   refuse_if(s, buffer.hiz, "hierarchical depth");
   map_buffer(&tests->depth, s, &buffer, formats[buffer.format].format,
              log2_samples);
}

/* On Gen9 the depth buffer's packet describes the stencil image too. */
static struct gen_depth_buffer
describe_stencil(struct streamer *s)
{
   struct gen_stencil_buffer stencil =
      LATEST(s, stencil_buffer, STENCIL_BUFFER);
   struct gen_depth_buffer image = LATEST(s, depth_buffer, DEPTH_BUFFER);

   refuse_if(s, stencil.compressed, "a compressed stencil buffer");
   if (streamer_ver(s) == 9) {
      image.type = stencil.enable ? image.type : TYPE_NULL;
      image.writable = image.stencil_writable;
   } else {
      image = (struct gen_depth_buffer){
         .type = stencil.type,
         .writable = stencil.writable,
         .width = stencil.width,
         .height = stencil.height,
         .level = stencil.level,
         .first_layer = stencil.first_layer,
         .layers = stencil.layers,
      };
   }
   image.address = stencil.address;
   image.row_pitch = stencil.row_pitch;
   image.array_pitch = stencil.array_pitch;
   image.mip_tail = stencil.mip_tail;
   image.standard_tiling = stencil.standard_tiling;
   return image;
}

static void
init_stencil(struct depth_stencil *tests, struct streamer *s,
             const struct gen_wm_depth_stencil *state, unsigned log2_samples)
{
   struct gen_depth_buffer buffer = describe_stencil(s);
   const uint32_t *front = state->front_ops, *back = state->back_ops;

   if (buffer.type == TYPE_NULL)
      return;
   map_buffer(&tests->stencil, s, &buffer, ISL_FORMAT_R8_UINT, log2_samples);
   tests->writes_stencil = state->stencil_write && buffer.writable;

   tests->faces[0] = tests->faces[1] =
      (struct stencil_face){state->front_compare,
                            state->front_reference,
                            state->front_mask,
                            state->front_write,
                            {front[0], front[1], front[2]}};
   if (state->two_sided) {
      tests->faces[1] = (struct stencil_face){state->back_compare,
                                              state->back_reference,
                                              state->back_mask,
                                              state->back_write,
                                              {back[0], back[1], back[2]}};
   }
}

void
depth_stencil_init(struct depth_stencil *tests, struct streamer *s,
                   unsigned log2_samples)
{
   struct gen_wm_depth_stencil state =
      LATEST(s, wm_depth_stencil, WM_DEPTH_STENCIL);

   *tests =
      (struct depth_stencil){.bounds = LATEST(s, depth_bounds, DEPTH_BOUNDS)};
   refuse_if(s, state.keep_parts || tests->bounds.keep_parts,
             "changing only part of the depth and stencil state");
   init_depth(tests, s, &state, log2_samples);
   if (state.stencil_test)
      init_stencil(tests, s, &state, log2_samples);
}

/* Drivers clear stencil this way even without hierarchical depth. */
void
depth_stencil_clear(struct streamer *s, const uint32_t *dw,
                    UNUSED unsigned length)
{
   struct gen_wm_hz_op op = gen_unpack_wm_hz_op(streamer_ver(s), dw);
   struct attachment stencil;
   struct location at = {0};

   refuse_if(s, op.depth_operations,
             "a clear or resolve of hierarchical depth");
   refuse_if(s, op.resolve_stencil, "a compressed stencil buffer");
   if (!op.clear_stencil)
      return;

   struct gen_depth_buffer buffer = describe_stencil(s);
   if (buffer.type == TYPE_NULL || !buffer.writable)
      streamer_fault(s, "there is no writable stencil buffer to clear");
   if (op.log2_samples != raster_log2_samples(s))
      streamer_fault(
         s, "its number of samples is not that of 3DSTATE_MULTISAMPLE");
   map_buffer(&stencil, s, &buffer, ISL_FORMAT_R8_UINT, op.log2_samples);

   foreach_bit(sample, op.sample_mask & bit_mask(1u << op.log2_samples)) {
      at.sample = sample;
      for (at.y = op.low[1]; at.y < MIN2(op.high[1], stencil.level.height);
           at.y++) {
         for (at.x = op.low[0]; at.x < MIN2(op.high[0], stencil.level.width);
              at.x++) {
            uint8_t *texel = attachment_texel(&stencil, at);
            *texel = op.stencil_value;
            attachment_note_write(&stencil, CACHE_DEPTH, texel);
         }
      }
   }
}

static inline unsigned
compare(enum compare function, quad_f incoming, quad_f stored)
{
   switch (function) {
   case COMPARE_ALWAYS: return 0xf;
   case COMPARE_LESS: return quad_bits(incoming < stored);
   case COMPARE_EQUAL: return quad_bits(incoming == stored);
   case COMPARE_LESS_EQUAL: return quad_bits(incoming <= stored);
   case COMPARE_GREATER: return quad_bits(incoming > stored);
   case COMPARE_NOT_EQUAL: return quad_bits(incoming != stored);
   case COMPARE_GREATER_EQUAL: return quad_bits(incoming >= stored);
   default: return 0;
   }
}

static uint8_t
apply(enum stencil_op op, uint8_t stored, uint8_t reference)
{
   switch (op) {
   case STENCIL_ZERO: return 0;
   case STENCIL_REPLACE: return reference;
   case STENCIL_INCREMENT: return stored + (stored < UINT8_MAX);
   case STENCIL_DECREMENT: return stored - (stored > 0);
   case STENCIL_INCREMENT_WRAP: return stored + 1;
   case STENCIL_DECREMENT_WRAP: return stored - 1;
   case STENCIL_INVERT: return ~stored;
   default: return stored;
   }
}

/* Depths are compared as the buffer holds them. A float holds 24 bits. */
static inline quad_f
to_stored(const struct depth_stencil *tests, quad_f depths)
{
   if (!tests->depth_bits)
      return depths;

   quad_d clamped = __builtin_convertvector(quad_clamp(depths, 0, 1), quad_d);
   quad_i codes = __builtin_convertvector(
      clamped * (double)bit_mask(tests->depth_bits) + 0.5, quad_i);
   return __builtin_convertvector(codes, quad_f);
}

static inline quad_f
load_depths(const struct depth_stencil *tests, uint8_t *const texels[4])
{
   const uint8_t *const *from = (const uint8_t *const *)texels;
   quad_u bits =
      tests->depth_bits == 16 ? quad_load(from, 0, 2) : quad_load(from, 0, 4);

   return tests->depth_bits
             ? __builtin_convertvector((quad_i)bits & 0xffffff, quad_f)
             : (quad_f)bits;
}

static void
store_depths(const struct depth_stencil *tests, uint8_t *const texels[4],
             quad_f stored, unsigned pixels)
{
   quad_i bits = tests->depth_bits ? __builtin_convertvector(stored, quad_i)
                                   : (quad_i)stored;

   foreach_bit(i, pixels) {
      if (tests->depth_bits == 16)
         memcpy(texels[i], &(uint16_t){bits[i]}, 2);
      else
         memcpy(texels[i], &(uint32_t){bits[i]}, 4);
   }
   attachment_note_quad(&tests->depth, CACHE_DEPTH, texels, pixels);
}

static unsigned
outside_bounds(const struct depth_stencil *tests, quad_f stored)
{
   return quad_bits(
      (stored < to_stored(tests, quad_of_float(tests->bounds.low))) |
      (stored > to_stored(tests, quad_of_float(tests->bounds.high))));
}

/* Returns those of `pixels` that fail it. */
static unsigned
test_stencil(const struct depth_stencil *tests, const struct depth_quad *quad,
             unsigned pixels, unsigned failed_depth, bool update)
{
   const struct stencil_face *face = &tests->faces[quad->back_facing];
   uint8_t *texels[4] = {0};
   unsigned failed = 0;

   foreach_bit(i, pixels & attachment_quad(&tests->stencil, quad->at, texels)) {
      uint8_t *stencil = texels[i];
      uint8_t reference =
         quad->references ? quad->references[i] : face->reference;
      bool passes =
         compare(face->compare, quad_of_float(reference & face->mask),
                 quad_of_float(*stencil & face->mask));
      enum outcome outcome = !passes                    ? FAILED_STENCIL
                             : sim_bit(failed_depth, i) ? FAILED_DEPTH
                                                        : PASSED;
      uint8_t changed =
         (*stencil ^ apply(face->ops[outcome], *stencil, reference)) &
         face->write_mask;

      failed |= !passes << i;
      if (update && tests->writes_stencil && changed) {
         *stencil ^= changed;
         attachment_note_write(&tests->stencil, CACHE_DEPTH, stencil);
      }
   }
   return failed;
}

unsigned
depth_stencil_test(const struct depth_stencil *tests,
                   const struct depth_quad *quad, unsigned pixels, bool update)
{
   uint8_t unused[4] = {0}, *texels[] = {unused, unused, unused, unused};
   unsigned has_depth = attachment_quad(&tests->depth, quad->at, texels);
   quad_f incoming = to_stored(tests, quad->depths);
   quad_f stored = load_depths(tests, texels);

   if (tests->bounds.enable)
      pixels &= ~(has_depth & outside_bounds(tests, stored));

   unsigned failed =
      has_depth & ~compare(tests->depth_compare, incoming, stored);
   if (tests->stencil.memory)
      failed |= test_stencil(tests, quad, pixels, failed, update);

   pixels &= ~failed;
   if (update && tests->writes_depth && (pixels & has_depth))
      store_depths(tests, texels, incoming, pixels & has_depth);
   return pixels;
}
