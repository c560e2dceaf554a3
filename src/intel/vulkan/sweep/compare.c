/* Compares outputs with the reference's, and says how one differs. */
#include <float.h>
#include <inttypes.h>

#include "intel/vulkan/sweep/sweep_private.h"

#define BLOCK_BYTES 256

/* Moves on to the next value that differs. Start with a zeroed one. */
static bool
next_difference(const struct sweep_output *output, struct sweep_scalar *value)
{
   const uint8_t *a = output->expected, *b = output->found;
   uint64_t at = value->offset + value->bytes;

   while (at + BLOCK_BYTES <= output->size &&
          !memcmp(a + at, b + at, BLOCK_BYTES))
      at += BLOCK_BYTES;
   while (at < output->size && a[at] == b[at])
      at++;
   if (at < output->size)
      *value = sweep_value_at(output, at);
   return at < output->size;
}

static void
adopt(const struct sweep_output *output, struct sweep_scalar v)
{
   memcpy(output->found + v.offset, output->expected + v.offset, v.bytes);
   sweep_write_output(output, v.offset, v.bytes);
}

/* Returns whether there was any such value. */
static bool
adopt_close_values(const struct sweep_output *output, bool *others_differ)
{
   bool adopted = false;

   sweep_read_output(output, output->found);
   for (struct sweep_scalar v = {0}; next_difference(output, &v);) {
      if (sweep_is_within_precision(output, v)) {
         adopt(output, v);
         adopted = true;
      } else {
         *others_differ = true;
      }
   }
   return adopted;
}

/* Outputs may overlap, and only one may know that a word is a float. So what
 * still differs is read again once all have had their say.
 */
const struct sweep_output *
sweep_compare(struct tvk_sweep *sweep)
{
   bool adopted = false, may_differ = false;

   vec_foreach(&sweep->outputs, output)
      adopted |= adopt_close_values(output, &may_differ);
   for (uint32_t i = 0; may_differ && i < sweep->outputs.count; i++) {
      const struct sweep_output *output = &sweep->outputs.data[i];
      sweep_read_output(output, output->found);
      if (memcmp(output->expected, output->found, output->size))
         return output;
   }
   sweep->result->rounded += adopted;
   return NULL;
}

void
sweep_adopt_all(struct tvk_sweep *sweep)
{
   vec_foreach(&sweep->outputs, output) {
      sweep_read_output(output, output->found);
      for (struct sweep_scalar v = {0}; next_difference(output, &v);)
         adopt(output, v);
   }
}

static void
print_scalar(char text[SWEEP_TEXT_SIZE], const uint8_t *copy,
             struct sweep_scalar value)
{
   const uint8_t *bytes = copy + value.offset;
   uint64_t bits = sweep_bits(bytes, value.bytes);
   unsigned unused = 64 - 8 * value.bytes;
   char number[32];

   if (value.kind == SWEEP_SIGNED)
      sweep_text(number, "%" PRId64, (int64_t)(bits << unused) >> unused);
   else if (value.kind == SWEEP_UNSIGNED)
      sweep_text(number, "%" PRIu64, bits);
   else if (value.kind == SWEEP_FLOAT)
      sweep_text(number, "%.*g",
                 value.bytes == sizeof(double) ? DBL_DECIMAL_DIG
                                               : FLT_DECIMAL_DIG,
                 sweep_float(bytes, value.bytes));
   else
      sweep_text(number, "0x%0*" PRIx64, 2 * (int)value.bytes, bits);
   snprintf(text, SWEEP_TEXT_SIZE, "%s%s", number,
            bits == SIM_POISON ? " (undefined)" : "");
}

static void
print_texel(char text[SWEEP_TEXT_SIZE], const uint8_t *bytes,
            const struct isl_format_info *format)
{
   union isl_color color = isl_unpack(format, bytes);
   char parts[4][24] = {""};

   for (unsigned c = 0; c < 4; c++) {
      const char *comma = c ? ", " : "";
      if (format->channels[c].type == ISL_UINT)
         sweep_text(parts[c], "%s%u", comma, color.u[c]);
      else if (format->channels[c].type == ISL_SINT)
         sweep_text(parts[c], "%s%d", comma, color.i[c]);
      else if (format->channels[c].type != ISL_ABSENT)
         sweep_text(parts[c], "%s%.*g", comma,
                    format->channels[c].bits > 11 ? 6 : 3, color.f[c]);
   }
   snprintf(text, SWEEP_TEXT_SIZE, "(%s%s%s%s)", parts[0], parts[1], parts[2],
            parts[3]);
}

static void
describe_pixel(struct sweep_example *example, const struct sweep_region *region,
               uint64_t offset)
{
   struct sweep_texel t = sweep_texel_at(region, offset);
   char layer[32] = "", sample[32] = "";

   if (t.layer || region->layers > 1)
      sweep_text(layer, ", layer %u", t.layer);
   if (region->samples > 1)
      sweep_text(sample, ", sample %u", t.sample);
   sweep_text(example->place, "pixel (%u, %u)%s%s", t.x, t.y, layer, sample);
}

static void
describe_offset(struct sweep_example *example,
                const struct sweep_output *output, uint64_t offset)
{
   char path[SWEEP_TEXT_SIZE] = "";

   if (output->variable && output->variable->block) {
      sweep_find_scalar(output->shader->module, output->variable->block, offset,
                        path);
   }
   sweep_text(example->place, "offset %" PRIu64 "%s%.120s",
              output->offset_in_buffer + offset, *path ? ", " : "", path);
}

static void
describe_value(struct sweep_example *example, const struct sweep_output *output,
               struct sweep_scalar value)
{
   const struct isl_format_info *format = output->region.format;

   if (output->region.is_image)
      describe_pixel(example, &output->region, value.offset);
   else
      describe_offset(example, output, value.offset);

   if (format) {
      print_texel(example->expected, output->expected + value.offset, format);
      print_texel(example->found, output->found + value.offset, format);
   } else {
      print_scalar(example->expected, output->expected, value);
      print_scalar(example->found, output->found, value);
   }
}

static void
describe_source(struct sweep_result *result, const struct sweep_output *output)
{
   const struct sweep_key *key = &output->key;
   char element[32] = "";

   if (key->element)
      sweep_text(element, ", element %u", key->element);
   if (output->variable) {
      sweep_text(result->output, "the %s at set %u, binding %u%s",
                 output->region.is_image ? "image" : "buffer",
                 output->variable->set, output->variable->binding, element);
   } else if (key->source == SWEEP_FEEDBACK) {
      sweep_text(result->output, "transform feedback buffer %u", key->index);
   } else if (key->source == SWEEP_ADDRESS) {
      sweep_text(result->output, "the buffer at address 0x%" PRIx64,
                 output->region.address);
   } else if (key->index < SWEEP_DEPTH) {
      sweep_text(result->output, "colour attachment %u", key->index);
   } else {
      sweep_text(result->output, "the %s attachment",
                 key->index == SWEEP_DEPTH ? "depth" : "stencil");
   }
}

void
sweep_describe_output(struct tvk_sweep *sweep,
                      const struct sweep_output *differing)
{
   struct sweep_result *result = sweep->result;
   struct sweep_output output = *differing;

   if (!output.region.is_image)
      sweep_find_buffer(sweep, &output);
   describe_source(result, &output);
   memcpy(result->object, output.name, sizeof(output.name));
   result->has_texels = output.region.format;

   for (struct sweep_scalar v = {0}; next_difference(&output, &v);) {
      if (!result->differences && output.region.is_image)
         sweep_draw_picture(sweep, &output, v.offset);
      if (result->differences < SWEEP_MAX_EXAMPLES)
         describe_value(&result->examples[result->differences], &output, v);
      result->differences++;
   }
}
