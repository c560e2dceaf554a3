/* The state of vertex fetch. It packs just the components that the shader reads
 * into the URB entry.
 */
#include "intel/vulkan/cmd/emit.h"

#define SLOT_BYTES 16
#define FIRST_PATCH_TOPOLOGY 32

enum source {
   SOURCE_BUFFER = 1,
   SOURCE_ZERO,
   SOURCE_FLOAT_ONE,
   SOURCE_INTEGER_ONE,
};

unsigned
tvk_input_components(const struct gen_kernel *vertex)
{
   unsigned count = 0;
   for (unsigned i = 0; i < GEN_ELEMENT_COUNT; i++)
      count += bit_count(vertex->vertex.element_components[i]);
   return MAX2(count, 1);
}

static struct gen_vertex_element
make_element(unsigned buffer, unsigned offset, enum isl_format format)
{
   const struct isl_format_info *info = isl_format_info(format);
   enum source one =
      isl_is_integer(info) ? SOURCE_INTEGER_ONE : SOURCE_FLOAT_ONE;

   return (struct gen_vertex_element){
      .valid = true,
      .buffer = buffer,
      .offset = offset,
      .format = format,
      .source_x = SOURCE_BUFFER,
      .source_y = info->channels[1].type ? SOURCE_BUFFER : SOURCE_ZERO,
      .source_z = info->channels[2].type ? SOURCE_BUFFER : SOURCE_ZERO,
      .source_w = info->channels[3].type ? SOURCE_BUFFER : one,
   };
}

static const struct gen_vertex_element zero_element = {
   .valid = true,
   .format = ISL_FORMAT_R32G32B32A32_FLOAT,
   .source_x = SOURCE_ZERO,
   .source_y = SOURCE_ZERO,
   .source_z = SOURCE_ZERO,
   .source_w = SOURCE_ZERO,
};

static const struct isl_format_info *
format_of(const struct tvk_vertex_attribute *attribute)
{
   return tvk_format(attribute->format, VK_IMAGE_ASPECT_COLOR_BIT);
}

/* 64-bit values are fetched as words, one location's worth at a time. */
static struct gen_vertex_element
wide_element(const struct tvk_vertex_attribute *attribute, unsigned skipped)
{
   unsigned bytes = format_of(attribute)->bytes - skipped;
   return make_element(attribute->binding, attribute->offset + skipped,
                       bytes < SLOT_BYTES ? ISL_FORMAT_R32G32_UINT
                                          : ISL_FORMAT_R32G32B32A32_UINT);
}

static struct gen_vertex_element
attribute_element(const struct tvk_vertex_input *input, unsigned location)
{
   const struct tvk_vertex_attribute *attribute = &input->attributes[location];
   const struct isl_format_info *format = format_of(attribute);

   if (format && format->type == ISL_PASSTHRU)
      return wide_element(attribute, 0);
   if (format)
      return make_element(attribute->binding, attribute->offset,
                          format->format);

   format = location ? format_of(attribute - 1) : NULL;
   return format && format->bytes > SLOT_BYTES
             ? wide_element(attribute - 1, SLOT_BYTES)
             : zero_element;
}

static struct gen_vertex_element
describe_element(const struct tvk_vertex_input *input, unsigned element,
                 unsigned components)
{
   if (element == GEN_ELEMENT_DRAW_ID)
      return make_element(TVK_BUFFER_DRAW_ID, 0, ISL_FORMAT_R32_UINT);
   if (element != GEN_ELEMENT_IDS)
      return attribute_element(input, element);
   return components & 3
             ? make_element(TVK_BUFFER_IDS, 0, ISL_FORMAT_R32G32_UINT)
             : zero_element;
}

static void
emit_elements(struct tvk_cmd *cmd, const struct gen_vertex_element *elements,
              unsigned count)
{
   const struct tvk_vertex_input *input = &cmd->bound.state.vertex_input;
   uint32_t *dw = tvk_cmd_packet(cmd, GEN_CMD_VERTEX_ELEMENTS,
                                 1 + count * GEN_VERTEX_ELEMENT_DWORDS);

   for (unsigned i = 0; i < count; i++)
      dw = gen_pack_vertex_element(cmd->device->ver, dw, &elements[i]);
   for (unsigned i = 0; i < count; i++) {
      unsigned buffer = elements[i].buffer;
      bool instanced = (uint64_t)input->instanced >> buffer & 1;
      tvk_emit(cmd, vf_instancing, .element = i, .enable = instanced,
               .divisor = instanced ? input->divisors[buffer] : 0);
   }
}

void
tvk_emit_vertex_input(struct tvk_cmd *cmd)
{
   const uint8_t *read = tvk_components_read(cmd);
   /* There must be an element, even if the shader reads none. */
   struct gen_vertex_element elements[GEN_ELEMENT_COUNT] = {zero_element};
   struct gen_vf_component_packing packing = {.components = {1}};
   unsigned count = 0, ids = 0;

   for (unsigned i = 0; i < GEN_ELEMENT_COUNT; i++) {
      if (!read[i] || count == ARRAY_SIZE(packing.components))
         continue;
      if (i == GEN_ELEMENT_IDS)
         ids = count;
      packing.components[count] = read[i];
      elements[count++] =
         describe_element(&cmd->bound.state.vertex_input, i, read[i]);
   }

   emit_elements(cmd, elements, MAX2(count, 1));
   gen_pack_vf_component_packing(
      cmd->device->ver, tvk_cmd_dwords(cmd, GEN_VF_COMPONENT_PACKING_DWORDS),
      &packing);
   tvk_emit(cmd, vf_sgvs, .element = {ids, ids}, .component = {2, 3},
            .enable = {read[GEN_ELEMENT_IDS] & 4, read[GEN_ELEMENT_IDS] & 8});
   tvk_emit(cmd, vf_statistics, .enable = !cmd->bound.internal);
}

/* Gen9's vertex cache knows only the low 32 bits of an address. */
static void
avoid_aliasing(struct tvk_cmd *cmd, unsigned index, uint64_t address)
{
   uint16_t *high = &cmd->hardware.vertex_buffer_highs[index];

   if (cmd->device->ver != 9 || !address)
      return;
   if (*high && *high != address >> 32) {
      tvk_cmd_pipe_control(cmd, (struct gen_pipe_control){
                                   .stall = true,
                                   .invalidate_vertices = true,
                                });
   }
   *high = address >> 32;
}

void
tvk_emit_vertex_buffer(struct tvk_cmd *cmd, unsigned index,
                       struct tvk_range range, uint32_t stride)
{
   struct gen_vertex_buffer buffer = {
      .index = index,
      .mocs = TVK_MOCS,
      .null = !range.size,
      .set_address = true,
      .address = range.address,
      .size = MIN2(range.size, UINT32_MAX),
      .stride = stride,
   };

   avoid_aliasing(cmd, index, range.address);
   gen_pack_vertex_buffer(
      cmd->device->ver,
      tvk_cmd_packet(cmd, GEN_CMD_VERTEX_BUFFERS, 1 + GEN_VERTEX_BUFFER_DWORDS),
      &buffer);
}

void
tvk_emit_vertex_buffers(struct tvk_cmd *cmd)
{
   const struct tvk_graphics_state *state = &cmd->bound.state;
   uint32_t used = 0;

   for (unsigned i = 0; i < SHADER_MAX_LOCATIONS; i++) {
      if (state->vertex_input.attributes[i].format)
         used |= 1u << state->vertex_input.attributes[i].binding;
   }
   foreach_bit(i, used) {
      tvk_emit_vertex_buffer(cmd, i, cmd->bound.vertex_buffers[i],
                             state->strides[i]);
   }
}

static unsigned
hardware_topology(const struct tvk_graphics_state *state)
{
   static const uint8_t topologies[] = {1, 2, 3, 4, 5, 6, 9, 10, 11, 12};

   if (state->topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST)
      return FIRST_PATCH_TOPOLOGY + state->patch_control_points - 1;
   return topologies[state->topology];
}

void
tvk_emit_assembly(struct tvk_cmd *cmd)
{
   const struct tvk_bound *bound = &cmd->bound;

   tvk_emit(cmd, vf_topology, .topology = hardware_topology(&bound->state));
   tvk_emit(cmd, vf, .packing = true, .restart = bound->state.primitive_restart,
            .restart_index = bit_mask(8u << bound->log2_index_bytes));
   avoid_aliasing(cmd, TVK_BUFFER_INDICES, bound->index_buffer.address);
   tvk_emit(cmd, index_buffer, .mocs = TVK_MOCS,
            .log2_bytes = bound->log2_index_bytes,
            .address = bound->index_buffer.address,
            .size = MIN2(bound->index_buffer.size, UINT32_MAX));
}
