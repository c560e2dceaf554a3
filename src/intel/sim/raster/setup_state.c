/* Reads the state of the clipper and of setup. */
#include "intel/sim/raster/setup.h"

#define SWIZZLED_ATTRIBUTES 16
#define MAX_COORDINATE 16384

enum {
   CONSTANT_0000,
   CONSTANT_0001,
   CONSTANT_1111,
   CONSTANT_PRIMITIVE_ID,
};

static void
refuse_features(struct streamer *s, const struct setup *setup)
{
   const struct gen_raster *raster = &setup->raster;

   refuse_if(s, raster->conservative, "conservative rasterisation");
   refuse_if(s, raster->smooth_points, "a smooth point");
   if (raster->smooth_lines && streamer_ver(s) >= 12 && raster_log2_samples(s))
      streamer_fault(s, "Gen12 cannot draw smooth lines with several samples");
   refuse_if(s, raster->force_mode || raster->forced_samples,
             "a forced multisample mode");
   refuse_if(s, setup->sf.coarse_grid, "a grid of 4 subpixel bits");
   refuse_if(s, LATEST(s, wm, WM).polygon_stipple, "polygon stippling");
   refuse_if(s, LATEST(s, multisample, MULTISAMPLE).at_corner,
             "sampling at the corner of a pixel");
}

void
setup_init(struct setup *setup, struct streamer *s,
           const struct stage_output *input, unsigned depth_bits)
{
   *setup = (struct setup){
      .streamer = s,
      .topology = input->topology,
      .clip = LATEST(s, clip, CLIP),
      .sf = LATEST(s, sf, SF),
      .raster = LATEST(s, raster, RASTER),
      .replication = LATEST(s, primitive_replication, PRIMITIVE_REPLICATION),
      .slots = input->slots,
      .depth_bits = depth_bits,
   };
   refuse_features(s, setup);

   if (!setup->clip.force_clip_mask)
      setup->clip.clip_distances = input->clip_distances;
   if (!setup->clip.force_cull_mask)
      setup->clip.cull_distances = input->cull_distances;

   /* After the header come the positions, then the clip distances. */
   struct gen_primitive_replication *replication = &setup->replication;
   replication->positions = MAX2(replication->positions, 1);
   replication->replicas &= bit_mask(replication->positions);
   /* One position turns it off: ANV leaves an offset to the layer there. */
   if (!replication->replicas || replication->positions == 1)
      *replication = (struct gen_primitive_replication){
         .positions = replication->positions, .replicas = 1};

   unsigned distances =
      last_bit(setup->clip.clip_distances | setup->clip.cull_distances);
   if (1 + replication->positions + DIV_ROUND_UP(distances, 4) > setup->slots)
      streamer_fault(s, "the clipper reads past the end of a URB entry");

   if (LATEST(s, wm, WM).line_stipple) {
      struct gen_line_stipple stipple = LATEST(s, line_stipple, LINE_STIPPLE);
      setup->stipple =
         (struct stipple){.pattern = stipple.pattern, .repeat = stipple.repeat};
   }
}

static struct input
describe_input(const struct gen_sbe *sbe, const struct gen_sbe_swiz *swizzles,
               unsigned attribute, unsigned component)
{
   bool swizzled = sbe->swizzle && attribute < SWIZZLED_ATTRIBUTES;
   unsigned source = swizzled ? swizzles->source[attribute] : attribute;
   struct input input = {
      .kind = sim_bit(sbe->flat, attribute) ? INPUT_FLAT : INPUT_SMOOTH,
      .value = 4 * (2 * sbe->read_offset + source) + component,
      .on_sprite = sim_bit(sbe->sprite, attribute),
      .component = component,
   };

   if (attribute == sbe->id_attribute &&
       sim_bit(sbe->id_components, component)) {
      input.kind = INPUT_PRIMITIVE_ID;
   } else if (swizzled && sim_bit(swizzles->overridden[attribute], component)) {
      unsigned constant = swizzles->constant[attribute];
      input.kind = constant == CONSTANT_PRIMITIVE_ID ? INPUT_PRIMITIVE_ID
                                                     : INPUT_CONSTANT;
      input.value =
         float_to_bits(constant == CONSTANT_1111 ||
                       (constant == CONSTANT_0001 && component == 3));
   } else if (source >= 2 * sbe->read_length) {
      input.kind = INPUT_CONSTANT;
      input.value = SIM_POISON;
   }
   return input;
}

void
setup_inputs(struct setup *setup)
{
   struct streamer *s = setup->streamer;
   struct gen_sbe sbe = LATEST(s, sbe, SBE);
   struct gen_sbe_swiz swizzles = LATEST(s, sbe_swiz, SBE_SWIZ);

   if (4 * sbe.attributes > MAX_INPUTS)
      streamer_fault(s, "a pixel cannot have %u attributes", sbe.attributes);
   refuse_if(s, sbe.attributes && !(sbe.force_offset && sbe.force_length),
             "taking the attributes' place from the last shader's packet");
   setup->sprite_flipped = sbe.sprite_flipped;

   for (unsigned a = 0; a < sbe.attributes; a++) {
      refuse_if(s, sbe.active[a] != 3, "an attribute of under four components");
      refuse_if(s, sbe.swizzle && a < SWIZZLED_ATTRIBUTES && swizzles.select[a],
                "a two-sided attribute");

      for (unsigned c = 0; c < 4; c++) {
         struct input input = describe_input(&sbe, &swizzles, a, c);
         if (input.kind <= INPUT_FLAT && input.value >= 4 * setup->slots) {
            input.kind = INPUT_CONSTANT;
            input.value = SIM_POISON;
         }
         setup->inputs[setup->input_count++] = input;
      }
   }
}

static struct pixel_box
inclusive_box(const uint32_t first[2], const uint32_t last[2])
{
   return (struct pixel_box){{first[0], first[1]}, {last[0] + 1, last[1] + 1}};
}

static int32_t
pixel_of(float coordinate)
{
   return (int32_t)floorf(fminf(fmaxf(coordinate, -1), MAX_COORDINATE));
}

static void
read_transform(const struct setup *setup, unsigned index,
               struct viewport *viewport)
{
   struct streamer *s = setup->streamer;
   uint32_t offset = LATEST(s, viewport_state_pointers_sf_clip,
                            VIEWPORT_STATE_POINTERS_SF_CLIP)
                        .offset;
   struct gen_viewport state = gen_unpack_viewport(
      streamer_ver(s), raster_dynamic_state(s, offset, index,
                                            GEN_VIEWPORT_DWORDS, "a viewport"));

   if (setup->clip.guard_band) {
      memcpy(viewport->volume.low, state.guard_low, sizeof(state.guard_low));
      memcpy(viewport->volume.high, state.guard_high, sizeof(state.guard_high));
   }
   if (setup->sf.transform) {
      struct pixel_box box = {
         {pixel_of(state.first[0]), pixel_of(state.first[1])},
         {pixel_of(ceilf(state.last[0])) + 1,
          pixel_of(ceilf(state.last[1])) + 1},
      };
      memcpy(viewport->scale, state.scale, sizeof(state.scale));
      memcpy(viewport->translate, state.translate, sizeof(state.translate));
      viewport->box = box_intersect(viewport->box, box);
   }
}

static struct viewport
read_viewport(const struct setup *setup, unsigned index)
{
   struct streamer *s = setup->streamer;
   unsigned ver = streamer_ver(s);
   struct gen_drawing_rectangle rectangle =
      LATEST(s, drawing_rectangle, DRAWING_RECTANGLE);
   uint32_t ranges =
      LATEST(s, viewport_state_pointers_cc, VIEWPORT_STATE_POINTERS_CC).offset;
   struct viewport viewport = {
      .known = true,
      .scale = {1, 1, 1},
      .volume =
         {
            .low = {-1, -1},
            .high = {1, 1},
            .near = setup->raster.clip_near,
            .far = setup->raster.clip_far,
            .near_is_minus_w = !setup->clip.depth_from_zero,
            .reject_outside_viewport = setup->clip.viewport_test,
            .clip_distances = setup->clip.clip_distances,
            .cull_distances = setup->clip.cull_distances,
         },
      .box = inclusive_box(rectangle.first, rectangle.last),
      .depth_range = gen_unpack_depth_range(
         ver, raster_dynamic_state(s, ranges, index, GEN_DEPTH_RANGE_DWORDS,
                                   "a depth range")),
   };

   refuse_if(s, rectangle.origin[0] || rectangle.origin[1],
             "a drawing rectangle with an origin");
   if (setup->sf.transform || setup->clip.guard_band)
      read_transform(setup, index, &viewport);
   if (setup->raster.scissor) {
      uint32_t offset =
         LATEST(s, scissor_state_pointers, SCISSOR_STATE_POINTERS).offset;
      struct gen_scissor scissor = gen_unpack_scissor(
         ver, raster_dynamic_state(s, offset, index, GEN_SCISSOR_DWORDS,
                                   "a scissor"));
      viewport.box = box_intersect(viewport.box,
                                   inclusive_box(scissor.first, scissor.last));
   }
   return viewport;
}

const struct viewport *
setup_viewport(struct setup *setup, uint32_t index)
{
   if (index > setup->clip.last_viewport)
      index = 0;
   if (!setup->viewports[index].known)
      setup->viewports[index] = read_viewport(setup, index);
   return &setup->viewports[index];
}
