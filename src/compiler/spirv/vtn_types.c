/* Types and decorations. */
#include "compiler/spirv/vtn_private.h"

static const struct vtn_decorations no_decorations = {
   .spec_id = VTN_UNSET,
   .built_in = VTN_UNSET,
   .rounding = VTN_UNSET,
   .location = VTN_UNSET,
   .component = VTN_UNSET,
   .index = VTN_UNSET,
   .set = VTN_UNSET,
   .binding = VTN_UNSET,
   .offset = VTN_UNSET,
   .array_stride = VTN_UNSET,
   .matrix_stride = VTN_UNSET,
   .stream = VTN_UNSET,
   .xfb_buffer = VTN_UNSET,
   .xfb_stride = VTN_UNSET,
};

static uint32_t
decoration_flag(uint32_t kind)
{
   switch (kind) {
   case SpvDecorationBufferBlock: return VTN_BUFFER_BLOCK;
   case SpvDecorationRowMajor: return VTN_ROW_MAJOR;
   case SpvDecorationNonWritable: return VTN_NON_WRITABLE;
   case SpvDecorationRestrict: return VTN_RESTRICT;
   case SpvDecorationCoherent:
   case SpvDecorationVolatile: return VTN_VOLATILE;
   case SpvDecorationFlat: return VTN_FLAT;
   case SpvDecorationNoPerspective: return VTN_NO_PERSPECTIVE;
   case SpvDecorationCentroid: return VTN_CENTROID;
   case SpvDecorationSample: return VTN_SAMPLE;
   case SpvDecorationPatch: return VTN_PATCH;
   case SpvDecorationBlock: return VTN_BLOCK;
   case SpvDecorationInvariant: return VTN_INVARIANT;
   default: return 0;
   }
}

static void
add_decoration(struct vtn_builder *b, struct vtn_decorations *to,
               const struct spirv_decoration *from)
{
   switch (from->kind) {
   case SpvDecorationSpecId: to->spec_id = from->operand; break;
   case SpvDecorationBuiltIn: to->built_in = from->operand; break;
   case SpvDecorationFPRoundingMode: to->rounding = from->operand; break;
   case SpvDecorationLocation: to->location = from->operand; break;
   case SpvDecorationComponent: to->component = from->operand; break;
   case SpvDecorationIndex: to->index = from->operand; break;
   case SpvDecorationDescriptorSet: to->set = from->operand; break;
   case SpvDecorationBinding: to->binding = from->operand; break;
   case SpvDecorationStream: to->stream = from->operand; break;
   case SpvDecorationXfbBuffer: to->xfb_buffer = from->operand; break;
   case SpvDecorationXfbStride: to->xfb_stride = from->operand; break;
   case SpvDecorationOffset: to->offset = from->operand; break;
   case SpvDecorationArrayStride: to->array_stride = from->operand; break;
   case SpvDecorationMatrixStride: to->matrix_stride = from->operand; break;
   default:
      to->flags |= decoration_flag(from->kind);
      b->has_volatile |= (to->flags & VTN_VOLATILE) != 0;
   }
}

struct vtn_decorations
vtn_decorations(struct vtn_builder *b, uint32_t id)
{
   const struct spirv_decoration *all = b->module->decorations.data;
   struct vtn_decorations found = no_decorations;

   for (uint32_t i = spirv_def(b->module, id)->decorations; i;
        i = all[i].next) {
      vtn_spend(b, 1); /* Each call of a function walks its lists again. */
      if (all[i].member == SPIRV_NO_MEMBER)
         add_decoration(b, &found, &all[i]);
   }
   return found;
}

static void
decorate_members(struct vtn_builder *b, struct vtn_type *type, uint32_t id)
{
   const struct spirv_decoration *all = b->module->decorations.data;

   for (uint32_t i = spirv_def(b->module, id)->decorations; i;
        i = all[i].next) {
      uint32_t member = all[i].member;
      if (member < type->length)
         add_decoration(b, &type->members[member].decorations, &all[i]);
      else if (member != SPIRV_NO_MEMBER)
         vtn_fail(b, "member %u is decorated, but does not exist", member);
   }
}

/* Where a part would start after the bytes that a composite has so far. */
static uint64_t
aligned_end(const struct vtn_type *type, const struct vtn_type *part)
{
   return ALIGN_UP((uint64_t)type->bytes, MAX2(part->alignment, 1));
}

/* Counts `count` parts of the type that an operand names into a composite. */
static const struct vtn_type *
add_parts(struct vtn_builder *b, struct vtn_type *type, uint32_t word,
          uint64_t count)
{
   const struct vtn_type *part = vtn_type_operand(b, word);

   vtn_require(b, part->kind != VTN_VOID && part->kind != VTN_FUNCTION,
               "a composite cannot hold void or a function");
   if (part->depth >= VTN_MAX_TYPE_DEPTH)
      vtn_over_limit(b, "types nest over %u deep", VTN_MAX_TYPE_DEPTH);

   type->depth = MAX2(type->depth, part->depth + 1);
   type->is_unsized |= part->is_unsized;
   type->alignment = MAX2(type->alignment, part->alignment);
   type->scalars = MIN2(type->scalars + count * part->scalars, INT32_MAX);
   type->words = MIN2(type->words + count * part->words, INT32_MAX);
   type->bytes = MIN2(aligned_end(type, part) + count * part->bytes, INT32_MAX);
   return part;
}

static void
make_scalar(struct vtn_type *type, enum vtn_kind kind, unsigned bit_size)
{
   type->kind = type->base = kind;
   type->bit_size = bit_size;
   type->length = type->scalars = 1;
   type->words = DIV_ROUND_UP(bit_size, 32);
   type->bytes = kind == VTN_BOOL ? 4 : bit_size / 8;
   type->alignment = MIN2(type->bytes, 4);
}

static bool
has_width(const struct vtn_builder *b, enum vtn_kind kind, uint32_t bits)
{
   /* One for storage alone stands for both kinds. */
   static const struct {
      uint16_t capability;
      uint8_t bits, kind;
   } allowed[] = {
      {SpvCapabilityInt8, 8, VTN_INT},
      {SpvCapabilityDotProductInput4x8Bit, 8, VTN_INT},
      {SpvCapabilityStorageBuffer8BitAccess, 8, VTN_INT},
      {SpvCapabilityUniformAndStorageBuffer8BitAccess, 8, VTN_INT},
      {SpvCapabilityStoragePushConstant8, 8, VTN_INT},
      {SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR, 8, VTN_INT},
      {SpvCapabilityInt16, 16, VTN_INT},
      {SpvCapabilityFloat16, 16, VTN_FLOAT},
      {SpvCapabilityStorageBuffer16BitAccess, 16, VTN_VOID},
      {SpvCapabilityUniformAndStorageBuffer16BitAccess, 16, VTN_VOID},
      {SpvCapabilityStoragePushConstant16, 16, VTN_VOID},
      {SpvCapabilityStorageInputOutput16, 16, VTN_VOID},
      {SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR, 16, VTN_VOID},
      {SpvCapabilityInt64, 64, VTN_INT},
      {SpvCapabilityInt64Atomics, 64, VTN_INT},
      {SpvCapabilityFloat64, 64, VTN_FLOAT},
   };

   for (size_t i = 0; bits != 32 && i < ARRAY_SIZE(allowed); i++) {
      if (allowed[i].bits == bits &&
          (allowed[i].kind == kind || allowed[i].kind == VTN_VOID) &&
          spirv_has_capability(&b->module->declared, allowed[i].capability))
         return true;
   }
   return bits == 32;
}

static void
make_number(struct vtn_builder *b, struct vtn_type *type, enum vtn_kind kind)
{
   uint32_t bits = b->in.w[2];

   if (!has_width(b, kind, bits))
      vtn_fail(b, "no declared capability allows a width of %u", bits);
   make_scalar(type, kind, bits);
   type->is_signed = kind == VTN_INT && b->in.w[3];
}

static void
make_sequence(struct vtn_builder *b, struct vtn_type *type, enum vtn_kind kind,
              uint32_t length)
{
   type->kind = kind;
   type->length = length;
   type->element = add_parts(b, type, 2, length);
   if (kind != VTN_ARRAY && (length < 2 || length > VTN_MAX_COMPONENTS))
      vtn_fail(b, "a length of %u is not 2, 3 or 4", length);
}

static void
make_vector(struct vtn_builder *b, struct vtn_type *type)
{
   make_sequence(b, type, VTN_VECTOR, b->in.w[3]);
   vtn_require(b, type->element->base && type->element->length == 1,
               "components must be scalars");
   type->base = type->element->base;
   type->bit_size = type->element->bit_size;
   type->is_signed = type->element->is_signed;
}

static void
make_matrix(struct vtn_builder *b, struct vtn_type *type)
{
   make_sequence(b, type, VTN_MATRIX, b->in.w[3]);
   vtn_require(b, type->element->base == VTN_FLOAT && type->element->length > 1,
               "columns must be vectors of floats");
}

static void
make_array(struct vtn_builder *b, struct vtn_type *type)
{
   uint32_t length = vtn_constant_operand(b, 3);

   /* Programs specialise away arrays that they then leave alone. */
   SpvOp source = spirv_def(b->module, b->in.w[3])->op;
   if (source == SpvOpSpecConstant || source == SpvOpSpecConstantOp)
      length = MAX2(length, 1);
   if (length == 0 || length > INT32_MAX)
      vtn_fail(b, "an array cannot have %d elements", (int32_t)length);
   make_sequence(b, type, VTN_ARRAY, length);
}

static void
make_struct(struct vtn_builder *b, struct vtn_type *type)
{
   type->kind = VTN_STRUCT;
   type->length = b->in.length - 2;
   type->members = arena_alloc(b->scratch, struct vtn_member, type->length);

   for (uint32_t i = 0; i < type->length; i++) {
      struct vtn_member *member = &type->members[i];
      member->first_scalar = type->scalars;
      member->first_word = type->words;
      member->first_byte = aligned_end(type, vtn_type_operand(b, 2 + i));
      member->decorations = no_decorations;
      member->type = add_parts(b, type, 2 + i, 1);
   }
   type->bytes = MIN2(aligned_end(type, type), INT32_MAX);
   decorate_members(b, type, b->in.w[1]);
}

static void
make_function(struct vtn_builder *b, struct vtn_type *type)
{
   type->kind = VTN_FUNCTION;
   type->element = vtn_type_operand(b, 2);
   type->length = b->in.length - 3;
   type->members = arena_alloc(b->scratch, struct vtn_member, type->length);
   for (uint32_t i = 0; i < type->length; i++)
      type->members[i].type = vtn_type_operand(b, 3 + i);
}

static void
make_opaque(struct vtn_type *type, enum vtn_kind kind, uint32_t scalars)
{
   type->kind = kind;
   type->scalars = type->words = scalars;
   type->bytes = 4 * scalars;
   type->alignment = 4;
}

static enum nir_dim
image_dim(const struct vtn_builder *b, uint32_t dim, bool is_multisampled)
{
   if (dim == SpvDim2D || dim == SpvDimSubpassData)
      return is_multisampled ? NIR_DIM_MS : NIR_DIM_2D;

   vtn_require(b, !is_multisampled, "only 2D images can be multisampled");
   switch (dim) {
   case SpvDim1D: return NIR_DIM_1D;
   case SpvDim3D: return NIR_DIM_3D;
   case SpvDimCube: return NIR_DIM_CUBE;
   case SpvDimBuffer: return NIR_DIM_BUFFER;
   default:
      vtn_unsupported(b, "dimension %s (%u) is not supported",
                      spirv_dim_name(dim), dim);
   }
}

static void
make_image(struct vtn_builder *b, struct vtn_type *type)
{
   const uint32_t *w = b->in.w;
   const struct vtn_type *texel = vtn_type_operand(b, 2);

   vtn_require(b, texel->bit_size == 32 && texel->length == 1,
               "texels must be 32-bit integers or floats");
   vtn_require(b, w[7] == 1 || w[7] == 2, "Sampled must be 1 or 2");
   vtn_require(b, w[8] <= SpvImageFormatR8ui, "the format is unknown");

   make_opaque(type, VTN_IMAGE, 1);
   type->element = texel;
   type->image.dim = image_dim(b, w[3], w[6]);
   type->image.arrayed = w[5];
   type->image.is_attachment = w[3] == SpvDimSubpassData;
   type->image.is_storage = w[7] == 2 && !type->image.is_attachment;
   type->image.format = w[8];
   vtn_require(b, !w[5] || w[3] <= SpvDim2D || w[3] == SpvDimCube,
               "an image of this dimension cannot be arrayed");
}

static void
make_sampled_image(struct vtn_builder *b, struct vtn_type *type)
{
   make_opaque(type, VTN_SAMPLED_IMAGE, 2);
   type->element = vtn_type_operand(b, 2);
   vtn_require(
      b, type->element->kind == VTN_IMAGE && !type->element->image.is_storage,
      "its image type cannot be sampled");
}

static void
make_pointer(struct vtn_builder *b, struct vtn_type *type)
{
   make_opaque(type, VTN_POINTER, 2);
   type->storage = b->in.w[2];
   if (b->in.op == SpvOpTypePointer) {
      type->element = vtn_type_operand(b, 3);
      return;
   }

   /* Nothing looks at a pointee before all globals have been declared. */
   const struct spirv_def *def = spirv_def(b->module, b->in.w[1]);
   vtn_require(
      b, def->op == SpvOpTypePointer && def->offset < b->module->globals_end,
      "no OpTypePointer completes it");
}

void
vtn_declare_type(struct vtn_builder *b)
{
   struct vtn_value *value = vtn_value(b, b->in.w[1]);
   struct vtn_type *type = (struct vtn_type *)value->type;

   if (b->in.op != SpvOpTypePointer || !type)
      type = arena_zalloc(b->scratch, struct vtn_type, 1);

   switch (b->in.op) {
   case SpvOpTypeVoid: break;
   case SpvOpTypeBool: make_scalar(type, VTN_BOOL, 1); break;
   case SpvOpTypeInt: make_number(b, type, VTN_INT); break;
   case SpvOpTypeFloat: make_number(b, type, VTN_FLOAT); break;
   case SpvOpTypeVector: make_vector(b, type); break;
   case SpvOpTypeMatrix: make_matrix(b, type); break;
   case SpvOpTypeArray: make_array(b, type); break;
   case SpvOpTypeStruct: make_struct(b, type); break;
   case SpvOpTypeFunction: make_function(b, type); break;
   case SpvOpTypeImage: make_image(b, type); break;
   case SpvOpTypeSampler: make_opaque(type, VTN_SAMPLER, 1); break;
   case SpvOpTypeSampledImage: make_sampled_image(b, type); break;
   case SpvOpTypePointer: make_pointer(b, type); break;
   case SpvOpTypeForwardPointer:
      vtn_require(b, !value->type, "the type is already declared");
      make_pointer(b, type);
      break;
   case SpvOpTypeRuntimeArray:
      make_sequence(b, type, VTN_ARRAY, 0);
      type->is_unsized = true;
      break;
   default: vtn_unknown_instruction(b);
   }

   struct vtn_decorations decorations = vtn_decorations(b, b->in.w[1]);
   type->stride = decorations.array_stride;
   type->is_block = decorations.flags & VTN_BLOCK;
   type->is_buffer_block = decorations.flags & VTN_BUFFER_BLOCK;
   *value = (struct vtn_value){.kind = VTN_VALUE_TYPE, .type = type};
}

static bool
members_match(struct vtn_builder *b, const struct vtn_type *x,
              const struct vtn_type *y)
{
   vtn_spend(b, x->length);
   for (uint32_t i = 0; i < x->length; i++) {
      if (!vtn_types_match(b, x->members[i].type, y->members[i].type))
         return false;
   }
   return true;
}

bool
vtn_types_match(struct vtn_builder *b, const struct vtn_type *x,
                const struct vtn_type *y)
{
   if (x == y)
      return true;
   if (x->kind != y->kind || x->length != y->length || x->base != y->base ||
       x->bit_size != y->bit_size || x->storage != y->storage)
      return false;

   switch (x->kind) {
   case VTN_STRUCT: return members_match(b, x, y);
   case VTN_MATRIX:
   case VTN_ARRAY:
   case VTN_SAMPLED_IMAGE: return vtn_types_match(b, x->element, y->element);
   case VTN_IMAGE:
      return x->image.dim == y->image.dim &&
             x->image.arrayed == y->image.arrayed &&
             x->image.is_storage == y->image.is_storage;
   default: return true;
   }
}

void
vtn_require_value_type(const struct vtn_builder *b, const struct vtn_type *type)
{
   vtn_require(b, !type->is_unsized && type->kind != VTN_FUNCTION,
               "a value or variable cannot have this type");
   if (type->words > VTN_MAX_VALUE_WORDS) {
      vtn_over_limit(b, "a value or variable has over %u words",
                     VTN_MAX_VALUE_WORDS);
   }
}

static uint8_t *
list_bit_sizes(struct vtn_builder *b, const struct vtn_type *type,
               uint8_t *sizes)
{
   if (type->base || !vtn_is_composite(type)) {
      memset(sizes, type->base ? type->bit_size : 32, type->scalars);
      return sizes + type->scalars;
   }

   vtn_spend(b, type->length);
   for (uint32_t i = 0; i < type->length; i++)
      sizes = list_bit_sizes(b, vtn_child_type(type, i), sizes);
   return sizes;
}

const uint8_t *
vtn_bit_sizes(struct vtn_builder *b, const struct vtn_type *type)
{
   static const uint8_t vectors[][VTN_MAX_COMPONENTS] = {
      [0] = {1, 1, 1, 1},
      [1] = {8, 8, 8, 8},
      [2] = {16, 16, 16, 16},
      [4] = {32, 32, 32, 32},
      [8] = {64, 64, 64, 64}};

   if (type->base)
      return vectors[type->bit_size / 8];

   vtn_require_value_type(b, type);
   uint8_t *sizes = arena_alloc(b->scratch, uint8_t, type->scalars);
   list_bit_sizes(b, type, sizes);
   return sizes;
}
