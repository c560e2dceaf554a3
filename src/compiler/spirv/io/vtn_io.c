/* Inputs and outputs: where each word of a variable lies in the interface. An
 * input is read where it is used, and an output is stored at the end, or when
 * a vertex is emitted.
 */
#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/spirv/flow/vtn_flow.h"
#include "compiler/spirv/io/vtn_io.h"

struct output {
   const struct vtn_io_word *io;
   nir_ref value;
};

#define VERT (1 << SHADER_VERTEX)
#define FRAG (1 << SHADER_FRAGMENT)
#define COMP (1 << SHADER_COMPUTE)
#define TESC (1 << SHADER_TESS_CONTROL)
#define TESE (1 << SHADER_TESS_EVALUATION)
#define GEOM (1 << SHADER_GEOMETRY)
#define MIDDLE (TESC | TESE | GEOM)
#define LAST (VERT | TESE | GEOM) /* May feed the rasteriser. */
#define ANY (VERT | MIDDLE | FRAG | COMP)

static const struct vtn_built_in built_ins[] = {
   {SpvBuiltInPosition, MIDDLE, VERT | MIDDLE, 4, .slot = SLOT_POSITION},
   {SpvBuiltInPointSize, MIDDLE, VERT | MIDDLE, 1, .slot = SLOT_POINT_SIZE},
   {SpvBuiltInClipDistance, MIDDLE | FRAG, VERT | MIDDLE, SHADER_MAX_DISTANCES,
    .slot = SLOT_CLIP_CULL_0},
   {SpvBuiltInCullDistance, MIDDLE | FRAG, VERT | MIDDLE, SHADER_MAX_DISTANCES,
    .slot = SLOT_CLIP_CULL_0},
   {SpvBuiltInLayer, FRAG, LAST, 1, nir_op_load_layer, SLOT_LAYER},
   {SpvBuiltInViewportIndex, FRAG, LAST, 1, nir_op_load_viewport,
    SLOT_VIEWPORT},
   {SpvBuiltInPrimitiveId, FRAG, GEOM, 1, .slot = SLOT_PRIMITIVE_ID},
   {SpvBuiltInTessLevelOuter, TESE, TESC, 4, .slot = SLOT_TESS_OUTER},
   {SpvBuiltInTessLevelInner, TESE, TESC, 2, .slot = SLOT_TESS_INNER},
   {SpvBuiltInPointCoord, FRAG, 0, 2, .slot = SLOT_POINT_COORD},
   {SpvBuiltInFragDepth, 0, FRAG, 1, .slot = SLOT_DEPTH},
   {SpvBuiltInFragStencilRefEXT, 0, FRAG, 1, .slot = SLOT_STENCIL},
   {SpvBuiltInSampleMask, FRAG, FRAG, 1, nir_op_load_sample_mask_in,
    SLOT_SAMPLE_MASK},
#define INPUT(name, stages, words, value)                                      \
   {                                                                           \
      SpvBuiltIn##name, stages, 0, words, .op = nir_op_##value                 \
   }
   INPUT(VertexIndex, VERT, 1, load_vertex_index),
   INPUT(InstanceIndex, VERT, 1, load_instance_index),
   INPUT(BaseVertex, VERT, 1, load_first_vertex),
   INPUT(BaseInstance, VERT, 1, load_base_instance),
   INPUT(DrawIndex, VERT, 1, load_draw_id),
   INPUT(ViewIndex, VERT | MIDDLE | FRAG, 1, load_view_index),
   INPUT(PrimitiveId, MIDDLE, 1, load_primitive_id),
   INPUT(InvocationId, TESC | GEOM, 1, load_invocation_id),
   INPUT(PatchVertices, TESC | TESE, 1, load_patch_vertices),
   INPUT(TessCoord, TESE, 3, load_tess_coord),
   INPUT(DeviceIndex, ANY, 1, const),
   INPUT(FragCoord, FRAG, 4, load_frag_coord),
   INPUT(FrontFacing, FRAG, 1, load_front_face),
   INPUT(HelperInvocation, FRAG, 1, is_helper_invocation),
   INPUT(SampleId, FRAG, 1, load_sample_id),
   INPUT(SamplePosition, FRAG, 2, load_sample_position),
   INPUT(NumWorkgroups, COMP, 3, load_num_workgroups),
   INPUT(WorkgroupSize, COMP, 3, const),
   INPUT(WorkgroupId, COMP, 3, load_workgroup_id),
   INPUT(LocalInvocationId, COMP, 3, load_local_invocation_id),
   INPUT(GlobalInvocationId, COMP, 3, load_global_invocation_id),
   INPUT(LocalInvocationIndex, COMP, 1, load_local_invocation_index),
   INPUT(NumSubgroups, COMP, 1, load_num_subgroups),
   INPUT(SubgroupId, COMP, 1, load_subgroup_id),
   INPUT(SubgroupSize, ANY, 1, load_subgroup_size),
   INPUT(SubgroupLocalInvocationId, ANY, 1, load_subgroup_invocation),
   INPUT(SubgroupEqMask, ANY, 4, load_subgroup_eq_mask),
   INPUT(SubgroupGeMask, ANY, 4, load_subgroup_ge_mask),
   INPUT(SubgroupGtMask, ANY, 4, load_subgroup_gt_mask),
   INPUT(SubgroupLeMask, ANY, 4, load_subgroup_le_mask),
   INPUT(SubgroupLtMask, ANY, 4, load_subgroup_lt_mask),
#undef INPUT
};

struct placer {
   struct vtn_builder *b;
   struct vtn_io_word *next;
   bool is_input;
   uint32_t location;
};

static const struct vtn_built_in *
find_built_in(const struct vtn_builder *b, uint32_t id, bool is_input)
{
   bool is_known = false;

   for (size_t i = 0; i < ARRAY_SIZE(built_ins); i++) {
      const struct vtn_built_in *row = &built_ins[i];
      unsigned stages = is_input ? row->input_stages : row->output_stages;
      if (row->id == id && stages >> b->info->stage & 1)
         return row;
      is_known |= row->id == id;
   }
   if (is_known) {
      vtn_fail(b, "built-in %s is no %s of this stage", spirv_built_in_name(id),
               is_input ? "input" : "output");
   }
   vtn_unsupported(b, "built-in %s (%u) is not supported",
                   spirv_built_in_name(id), id);
}

static void
place_built_in(struct placer *p, const struct vtn_type *type, uint32_t id,
               uint32_t flags)
{
   struct vtn_builder *b = p->b;
   const struct vtn_built_in *row = find_built_in(b, id, p->is_input);
   bool is_boolean = nir_op_infos[row->op].bit_size == 1;
   const uint8_t *sizes = vtn_word_sizes(b, type);
   bool fits = type->words <= row->words;

   for (uint32_t i = 0; fits && i < type->words; i++) {
      fits = (sizes[i] == 1) == is_boolean;
      *p->next++ = (struct vtn_io_word){row, flags, row->slot, i, type->words};
   }
   if (!fits)
      vtn_fail(b, "built-in %s has the wrong type", spirv_built_in_name(id));
}

static void
place_vector(struct placer *p, const struct vtn_type *type,
             const struct vtn_decorations *decorations)
{
   struct vtn_builder *b = p->b;
   bool is_color = !p->is_input && b->info->stage == SHADER_FRAGMENT;
   uint32_t limit = is_color ? SHADER_MAX_COLOR_TARGETS : SHADER_MAX_LOCATIONS;
   uint32_t first =
      decorations->component == VTN_UNSET ? 0 : decorations->component;
   bool is_flat = type->base == VTN_INT || type->bit_size == 64;
   uint32_t flags = decorations->flags | (is_flat ? VTN_FLAT : 0);

   vtn_require(b, type->base == VTN_INT || type->base == VTN_FLOAT,
               "an input or output must consist of numbers");
   vtn_require(b, p->location != VTN_UNSET, "it needs a Location");
   vtn_require(b, first == 0 || (first < 4 && first + type->words <= 4),
               "its Component is too large");

   uint32_t slots = DIV_ROUND_UP(type->words, 4);
   if (p->location > limit - slots)
      vtn_over_limit(b, "it goes past location %u, the last", limit - 1);

   uint32_t slot = p->location;
   if (is_color && decorations->index != VTN_UNSET && decorations->index) {
      vtn_require(b, decorations->index == 1 && slot == 0 && slots == 1,
                  "only location 0 has an Index, and only 0 or 1");
      slot = SLOT_SECOND_COLOR;
   }
   for (uint32_t i = first; i < first + type->words; i++)
      *p->next++ = (struct vtn_io_word){NULL, flags, slot + i / 4, i % 4, 0};
   p->location += slots;
}

static void
place(struct placer *p, const struct vtn_type *type,
      const struct vtn_decorations *decorations)
{
   vtn_spend(p->b, 1);
   if (decorations->flags & VTN_INVARIANT && !p->is_input)
      p->b->alu_flags = NIR_EXACT;
   if (decorations->location != VTN_UNSET)
      p->location = decorations->location;

   if (decorations->built_in != VTN_UNSET) {
      place_built_in(p, type, decorations->built_in, decorations->flags);
   } else if (type->base || !vtn_is_composite(type)) {
      place_vector(p, type, decorations);
   } else {
      for (uint32_t i = 0; i < type->length; i++) {
         struct vtn_decorations inner = *decorations;
         inner.location = VTN_UNSET;
         if (type->kind == VTN_STRUCT)
            inner = type->members[i].decorations;
         inner.flags |= decorations->flags;
         place(p, vtn_child_type(type, i), &inner);
      }
   }
}

void
vtn_place_interface(struct vtn_builder *b, struct vtn_variable *variable,
                    const struct vtn_decorations *decorations)
{
   uint32_t words = variable->type->words;
   struct placer p = {
      .b = b,
      .next = arena_alloc(b->scratch, struct vtn_io_word, words),
      .is_input = variable->storage == SpvStorageClassInput,
      .location = VTN_UNSET,
   };

   variable->io = p.next;
   place(&p, variable->type, decorations);
   for (uint32_t i = 0; i < words; i++) {
      const struct vtn_built_in *built_in = variable->io[i].built_in;
      bool is_system_value =
         p.is_input && built_in && built_in->op != nir_op_nop;
      bool needs_entry = p.is_input ? shader_reads_primitives(b->info->stage)
                                    : b->info->stage == SHADER_TESS_CONTROL;
      vtn_require(b, variable->in_entry == (needs_entry && !is_system_value),
                  "it mixes built-ins that cannot share a block");
      vtn_require(b,
                  variable->io[i].built_in || b->info->stage != SHADER_COMPUTE,
                  "a compute shader has no inputs or outputs of its own");
   }
   if (variable->in_entry)
      return;
   if (variable->in_memory && !p.is_input)
      variable->written = arena_zalloc(b->scratch, bool, words);
   vec_push(b->scratch, &b->interface, variable);
}

static bool
is_input(const struct vtn_variable *variable)
{
   return variable->storage == SpvStorageClassInput;
}

static void
count_distances(const struct vtn_builder *b, const struct vtn_io_word *io)
{
   struct shader_info *info = b->info;

   if (vtn_is_built_in(io, SpvBuiltInClipDistance))
      info->clip_distances = MAX2(info->clip_distances, io->array_size);
   if (vtn_is_built_in(io, SpvBuiltInCullDistance))
      info->cull_distances = MAX2(info->cull_distances, io->array_size);
   if (info->clip_distances + info->cull_distances > SHADER_MAX_DISTANCES)
      vtn_over_limit(b, "it has over %u clip and cull distances",
                     SHADER_MAX_DISTANCES);
}

static enum nir_interp
interp_of(const struct vtn_io_word *io)
{
   return io->flags & VTN_NO_PERSPECTIVE ? NIR_INTERP_LINEAR
                                         : NIR_INTERP_PERSPECTIVE;
}

static bool
is_interpolated(const struct vtn_builder *b, const struct vtn_io_word *io)
{
   return b->info->stage == SHADER_FRAGMENT && !(io->flags & VTN_FLAT) &&
          (!io->built_in || io->slot == SLOT_CLIP_CULL_0 ||
           io->slot == SLOT_POINT_COORD);
}

static nir_ref
add_dispatch_base(struct vtn_builder *b, const struct vtn_io_word *io,
                  nir_ref id)
{
   nir_builder *nb = &b->nb;
   nir_ref base = nir_extract(nb, nir_load_base_workgroup(nb), io->component);
   nir_ref size = nir_imm_int(nb, b->info->workgroup_size[io->component]);

   if (vtn_is_built_in(io, SpvBuiltInGlobalInvocationId))
      return nir_iadd(nb, id, nir_imul(nb, base, size));
   return vtn_is_built_in(io, SpvBuiltInWorkgroupId) ? nir_iadd(nb, id, base)
                                                     : id;
}

static nir_ref
load_system_value(struct vtn_builder *b, const struct vtn_io_word *io)
{
   nir_builder *nb = &b->nb;
   const struct nir_op_info *info = &nir_op_infos[io->built_in->op];

   if (vtn_is_built_in(io, SpvBuiltInWorkgroupSize))
      return nir_imm_int(nb, b->info->workgroup_size[io->component]);
   if (vtn_is_built_in(io, SpvBuiltInDeviceIndex) ||
       (vtn_is_built_in(io, SpvBuiltInViewIndex) && b->options->view_is_device))
      return nir_imm_int(nb, 0);

   nir_ref value = nir_build(nb, io->built_in->op, info->num_components,
                             info->bit_size, NULL, 0, 0);
   value = nir_extract(nb, value, io->component);
   return b->options->dispatch_base && info->num_components == 3
             ? add_dispatch_base(b, io, value)
             : value;
}

/* Without a barycentric, it interpolates as the decorations say. */
static nir_ref
load_word(struct vtn_builder *b, const struct vtn_io_word *io,
          nir_ref barycentric)
{
   nir_builder *nb = &b->nb;
   unsigned position = vtn_position_of(b, io);

   if (io->built_in && io->built_in->op != nir_op_nop)
      return load_system_value(b, io);
   if (!is_interpolated(b, io))
      return nir_load_input(nb, position / 4, position % 4);

   if (!barycentric) {
      enum nir_at at =
         io->flags & VTN_CENTROID ? NIR_AT_CENTROID : NIR_AT_PIXEL;
      barycentric = nir_load_barycentric(
         nb, interp_of(io), io->flags & VTN_SAMPLE ? NIR_AT_SAMPLE : at);
   }
   return nir_load_interpolated_input(nb, barycentric, position / 4,
                                      position % 4);
}

nir_ref
vtn_load_input(struct vtn_builder *b, const struct vtn_variable *variable,
               uint32_t word)
{
   return load_word(b, &variable->io[word], NIR_NONE);
}

static void
note_input(const struct vtn_builder *b, const struct vtn_io_word *io)
{
   count_distances(b, io);
   if (b->info->stage == SHADER_FRAGMENT &&
       (io->flags & VTN_SAMPLE || vtn_is_built_in(io, SpvBuiltInSampleId) ||
        vtn_is_built_in(io, SpvBuiltInSamplePosition)))
      b->info->sample_shading = true;
}

void
vtn_begin_inputs(struct vtn_builder *b)
{
   nir_builder *nb = &b->nb;

   vec_foreach(&b->interface, each) {
      const struct vtn_variable *variable = *each;
      for (uint32_t i = 0; is_input(variable) && i < variable->type->words; i++)
         note_input(b, &variable->io[i]);
   }

   vec_foreach(&b->interface, each) {
      const struct vtn_variable *variable = *each;
      if (!is_input(variable) || !variable->in_memory)
         continue;
      for (uint32_t i = 0; i < variable->type->words; i++) {
         nir_ref value = vtn_load_input(b, variable, i);
         if (nir_bit_size(nb, value) == 1)
            value = nir_b2i(nb, 32, value);
         nir_store_var(nb, nir_imm_int(nb, 0), value, variable->index, i, 1);
      }
   }
}

static nir_ref
interpolate_word(struct vtn_builder *b, const struct vtn_io_word *io,
                 uint32_t glsl_op)
{
   nir_builder *nb = &b->nb;
   nir_ref barycentric;

   vtn_spend(b, 1);
   if (glsl_op == GLSLstd450InterpolateAtCentroid) {
      barycentric = nir_load_barycentric(nb, interp_of(io), NIR_AT_CENTROID);
   } else if (glsl_op == GLSLstd450InterpolateAtSample) {
      barycentric = nir_load_barycentric_at_sample(
         nb, vtn_scalar_operand(b, 6, VTN_INT), interp_of(io));
   } else {
      const nir_ref *offset = vtn_vector_operand(b, 6, VTN_FLOAT, 0, 2).refs;
      nir_ref x = vtn_resize_float(nb, offset[0], 32);
      nir_ref y = vtn_resize_float(nb, offset[1], 32);
      barycentric = nir_load_barycentric_at_offset(nb, x, y, interp_of(io));
   }
   return load_word(b, io, barycentric);
}

/* With a run-time index, it interpolates each word that could be meant. */
static nir_ref
interpolate_indexed(struct vtn_builder *b, const struct vtn_pointer *input,
                    uint32_t word, uint32_t glsl_op)
{
   nir_builder *nb = &b->nb;
   const struct vtn_variable *variable = input->variable;
   const uint8_t *sizes = vtn_word_sizes(b, variable->type);
   nir_ref index = input->refs[VTN_OFFSET];

   vtn_require(b, word < variable->type->words && sizes[word] == 32,
               "the pointer does not fit its variable");
   nir_ref value = interpolate_word(b, &variable->io[word], glsl_op);
   for (uint32_t i = 1;
        index && (word += input->stride) < variable->type->words; i++) {
      if (sizes[word] != 32)
         continue;
      nir_ref other = interpolate_word(b, &variable->io[word], glsl_op);
      value =
         nir_bcsel(nb, nir_ieq(nb, index, nir_imm_int(nb, i)), other, value);
   }
   return value;
}

void
vtn_interpolate(struct vtn_builder *b, uint32_t glsl_op)
{
   const struct vtn_pointer *input = vtn_pointer_operand(b, 5);
   nir_ref *result = vtn_vector_result(b, VTN_FLOAT, 0, 0);
   unsigned bit_size = b->in.type->bit_size;
   nir_ref component = input->refs[VTN_COMPONENT];
   nir_ref vector[VTN_MAX_COMPONENTS];

   vtn_require_stage(b, SHADER_FRAGMENT);
   vtn_require(b,
               input->mode == VTN_MODE_VARIABLE && is_input(input->variable) &&
                  vtn_types_match(b, input->type, b->in.type),
               "it needs a pointer to an input of its result's type");

   vtn_check_index(b, input);
   uint32_t count = component ? input->outer->length : input->type->length;
   vtn_require_result(b, bit_size < 64);
   for (uint32_t i = 0; i < count; i++) {
      nir_ref word = interpolate_indexed(b, input, input->offset + i, glsl_op);
      vector[i] = vtn_resize_float(&b->nb, word, bit_size);
   }
   if (component)
      result[0] = vtn_select_component(b, vector, count, component);
   else
      memcpy(result, vector, count * sizeof(*result));
}

void
vtn_note_written(const struct vtn_variable *variable, uint32_t word,
                 uint32_t stride)
{
   const struct vtn_built_in *built_in = variable->io[word].built_in;

   do {
      variable->written[word] = true;
      word += stride;
   } while (stride && word < variable->type->words &&
            variable->io[word].built_in == built_in);
}

/* NIR_NONE if the shader never writes it. */
static nir_ref
output_value(struct vtn_builder *b, const struct vtn_variable *variable,
             uint32_t word)
{
   nir_builder *nb = &b->nb;

   /* A vertex that is emitted in a loop may see stores that stand after it. */
   bool may_follow = b->flow->loop_depth && !variable->io[word].built_in;

   if (is_input(variable) ||
       (variable->in_memory && !variable->written[word] && !may_follow))
      return NIR_NONE;
   if (variable->in_memory)
      return nir_load_var(nb, nir_imm_int(nb, 0), variable->index, word, 1);

   nir_ref value = b->flow->cells.data[variable->index + word].ref;
   return value == b->poison ? NIR_NONE : value;
}

void
vtn_store_outputs(struct vtn_builder *b)
{
   nir_ref values[SLOT_COUNT * 4] = {NIR_NONE};
   VEC(struct output) outputs = {0};

   vec_foreach(&b->interface, each) {
      const struct vtn_variable *variable = *each;
      vtn_spend(b, variable->type->words);
      for (uint32_t i = 0; i < variable->type->words; i++) {
         nir_ref value = output_value(b, variable, i);
         if (value) {
            count_distances(b, &variable->io[i]);
            vec_push(b->scratch, &outputs, {&variable->io[i], value});
         }
      }
   }

   /* Only now is it known where the cull distances start. */
   vec_foreach(&outputs, output) {
      nir_ref *value = &values[b->info->stage == SHADER_GEOMETRY
                                  ? vtn_entry_position(output->io)
                                  : vtn_position_of(b, output->io)];
      vtn_require(b, !*value, "two of its outputs overlap");
      *value = output->value;
   }
   if (b->options->multiview && b->info->stage != SHADER_FRAGMENT)
      values[(size_t)SLOT_LAYER * 4] = nir_load_view_index(&b->nb);
   for (unsigned i = 0; i < ARRAY_SIZE(values); i++) {
      if (values[i])
         nir_store_output(&b->nb, values[i], i / 4, i % 4);
   }
}
