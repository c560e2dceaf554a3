/* Sampling, fetches, queries and storage images. An image or a sampler is its
 * descriptor, and a sampled image is the two of them.
 */
#include "compiler/spirv/vtn_private.h"

/* The sources of image_load, image_store and image_atomic. */
enum {
   IMAGE_COORD = 1,
   IMAGE_SAMPLE = 4,
   IMAGE_VALUES,
};

/* An access in the making. */
struct access {
   const struct vtn_type *image;
   enum nir_texop texop;
   nir_ref srcs[NIR_TEX_SRC_COUNT];
   unsigned component;
   const nir_ref *gather_offsets; /* Four pairs. */
   uint32_t operands;             /* The mask. */
};

static unsigned
num_axes(const struct vtn_type *image)
{
   switch (image->image.dim) {
   case NIR_DIM_1D:
   case NIR_DIM_BUFFER: return 1;
   case NIR_DIM_3D:
   case NIR_DIM_CUBE: return 3;
   default: return 2;
   }
}

static bool
has_levels(const struct vtn_type *image)
{
   return image->image.dim != NIR_DIM_BUFFER && image->image.dim != NIR_DIM_MS;
}

static struct access
begin_access(struct vtn_builder *b, uint32_t word, enum vtn_kind kind)
{
   struct vtn_ssa value = vtn_operand(b, word);
   struct access access = {.image = value.type, .srcs = {NIR_NONE}};

   if (value.type->kind != kind) {
      vtn_fail(b, "%%%u is no %s", b->in.w[word],
               kind == VTN_IMAGE ? "image" : "sampled image");
   }
   access.srcs[NIR_TEX_TEXTURE] = value.refs[0];
   if (kind == VTN_SAMPLED_IMAGE) {
      access.image = value.type->element;
      access.srcs[NIR_TEX_SAMPLER] = value.refs[1];
      vtn_require(b, has_levels(access.image), "this image cannot be sampled");
   }
   return access;
}

/* A vector may have more components than are needed. */
static void
read_vector(struct vtn_builder *b, uint32_t word, enum vtn_kind base,
            unsigned count, nir_ref *to)
{
   struct vtn_ssa value = vtn_vector_operand(b, word, base, 0, 0);

   if (value.type->length < count)
      vtn_fail(b, "%%%u has too few components", b->in.w[word]);
   for (unsigned i = 0; i < count; i++) {
      to[i] = base == VTN_FLOAT
                 ? vtn_resize_float(&b->nb, value.refs[i], 32)
                 : vtn_resize(&b->nb, value.refs[i], 32, value.type->is_signed);
   }
}

static const nir_ref *
read_gather_offsets(struct vtn_builder *b, uint32_t word)
{
   struct vtn_ssa value = vtn_operand(b, word);
   const struct vtn_type *type = value.type;

   vtn_require(b,
               type->kind == VTN_ARRAY && type->length == 4 &&
                  type->element->base == VTN_INT &&
                  type->element->length == 2 && type->element->bit_size == 32,
               "its offsets must be four pairs of integers");
   return value.refs;
}

#define OPERAND(name) SpvImageOperands##name##Mask
#define TEXEL_OPERANDS                                                         \
   (OPERAND(MakeTexelAvailable) | OPERAND(MakeTexelVisible) |                  \
    OPERAND(NonPrivateTexel) | OPERAND(VolatileTexel))
#define HARMLESS_OPERANDS                                                      \
   (OPERAND(SignExtend) | OPERAND(ZeroExtend) | OPERAND(Nontemporal))
#define OFFSET_OPERANDS (OPERAND(ConstOffset) | OPERAND(Offset))

/* Returns how many words it takes. */
static uint32_t
read_image_operand(struct vtn_builder *b, struct access *access, uint32_t bit,
                   uint32_t word)
{
   nir_ref *srcs = access->srcs;
   unsigned axes = num_axes(access->image);
   bool is_fetch = access->texop == NIR_TEXOP_FETCH;

   switch (bit) {
   case OPERAND(Bias):
   case OPERAND(Lod):
      srcs[NIR_TEX_LOD] =
         vtn_scalar_operand(b, word, is_fetch ? VTN_INT : VTN_FLOAT);
      return 1;
   case OPERAND(Grad):
      read_vector(b, word, VTN_FLOAT, axes, &srcs[NIR_TEX_DDX]);
      read_vector(b, word + 1, VTN_FLOAT, axes, &srcs[NIR_TEX_DDY]);
      return 2;
   case OPERAND(ConstOffset):
   case OPERAND(Offset):
      vtn_require(b, access->image->image.dim != NIR_DIM_CUBE,
                  "a cube takes no offset");
      read_vector(b, word, VTN_INT, axes, &srcs[NIR_TEX_OFFSET]);
      return 1;
   case OPERAND(ConstOffsets):
   case OPERAND(Offsets):
      access->gather_offsets = read_gather_offsets(b, word);
      return 1;
   case OPERAND(Sample):
      srcs[NIR_TEX_LOD] = vtn_scalar_operand(b, word, VTN_INT);
      return 1;
   case OPERAND(MinLod):
      srcs[NIR_TEX_MIN_LOD] = vtn_scalar_operand(b, word, VTN_FLOAT);
      return 1;
   case OPERAND(MakeTexelAvailable):
   case OPERAND(MakeTexelVisible): return 1;
   default: return 0;
   }
}

static void
read_image_operands(struct vtn_builder *b, struct access *access, uint32_t word,
                    uint32_t allowed)
{
   bool is_multisampled = access->image->image.dim == NIR_DIM_MS;

   allowed |= TEXEL_OPERANDS | HARMLESS_OPERANDS | OPERAND(Sample);
   access->operands = word < b->in.length ? b->in.w[word++] : 0;
   if (access->operands & ~allowed)
      vtn_fail(b, "it cannot take image operands 0x%x",
               access->operands & ~allowed);
   vtn_require(
      b, !!(access->operands & OPERAND(Sample)) == is_multisampled,
      "a multisampled image takes a Sample operand, and no other does");

   foreach_bit(bit, access->operands)
      word += read_image_operand(b, access, 1u << bit, word);
   vtn_require(b, word == b->in.length,
               "its image operands do not fit their mask");
}

static enum nir_texel
texel_of(const struct vtn_type *image, uint32_t operands)
{
   if (image->element->base == VTN_FLOAT)
      return NIR_TEXEL_FLOAT;
   if (operands & (OPERAND(SignExtend) | OPERAND(ZeroExtend)))
      return operands & OPERAND(SignExtend) ? NIR_TEXEL_INT : NIR_TEXEL_UINT;
   return image->element->is_signed ? NIR_TEXEL_INT : NIR_TEXEL_UINT;
}

static uint64_t
shape_indices(const struct vtn_type *image, uint32_t operands)
{
   return nir_pack_dim(image->image.dim) |
          nir_pack_arrayed(image->image.arrayed || image->image.is_attachment) |
          nir_pack_texel(texel_of(image, operands));
}

uint64_t
vtn_image_indices(const struct vtn_type *image, uint32_t operands)
{
   return shape_indices(image, operands) | nir_pack_format(image->image.format);
}

static nir_ref
build_tex(struct vtn_builder *b, const struct access *access,
          unsigned num_components)
{
   nir_builder *nb = &b->nb;
   nir_ref sampler = access->srcs[NIR_TEX_SAMPLER];
   bool varies = vtn_descriptor_varies(b, access->srcs[NIR_TEX_TEXTURE]) ||
                 (sampler && vtn_descriptor_varies(b, sampler));

   nb->flags = varies ? NIR_NON_UNIFORM : 0;
   return nir_build(
      nb, nir_op_tex, num_components, 32, access->srcs, NIR_TEX_SRC_COUNT,
      shape_indices(access->image, access->operands) |
         nir_pack_texop(access->texop) | nir_pack_component(access->component));
}

/* The result may leave out the last components. */
static void
set_result(struct vtn_builder *b, nir_ref value, enum vtn_kind base)
{
   nir_ref *result = vtn_vector_result(b, base, 32, 0);

   vtn_require_result(b, b->in.type->length <=
                            nir_instr_at(b->nb.shader, value)->num_components);
   for (uint32_t i = 0; i < b->in.type->length; i++)
      result[i] = nir_extract(&b->nb, value, i);
}

static void
read_coordinates(struct vtn_builder *b, struct access *access,
                 enum vtn_kind base)
{
   unsigned count = num_axes(access->image) + access->image->image.arrayed;
   read_vector(b, 4, base, count, &access->srcs[NIR_TEX_COORD]);
}

static void
project(struct vtn_builder *b, struct access *access)
{
   unsigned axes = num_axes(access->image);
   nir_ref *srcs = access->srcs, given[VTN_MAX_COMPONENTS];

   vtn_require(b, !access->image->image.arrayed,
               "an array cannot be projected");
   read_vector(b, 4, VTN_FLOAT, axes + 1, given);
   for (unsigned i = 0; i < axes; i++)
      srcs[NIR_TEX_COORD + i] = vtn_fdiv(&b->nb, given[i], given[axes]);
   if (srcs[NIR_TEX_COMPARATOR]) {
      srcs[NIR_TEX_COMPARATOR] =
         vtn_fdiv(&b->nb, srcs[NIR_TEX_COMPARATOR], given[axes]);
   }
}

static void
sample(struct vtn_builder *b)
{
   /* The eight opcodes count in these three bits. */
   unsigned form = b->in.op - SpvOpImageSampleImplicitLod;
   bool is_explicit = form & 1, compares = form & 2, projects = form & 4;
   struct access access = begin_access(b, 3, VTN_SAMPLED_IMAGE);
   uint32_t levels = is_explicit ? OPERAND(Lod) | OPERAND(Grad) : OPERAND(Bias);

   read_coordinates(b, &access, VTN_FLOAT);
   if (compares)
      access.srcs[NIR_TEX_COMPARATOR] = vtn_scalar_operand(b, 5, VTN_FLOAT);
   if (projects)
      project(b, &access);
   read_image_operands(b, &access, 5 + compares,
                       levels | OFFSET_OPERANDS | OPERAND(MinLod));

   levels &= access.operands;
   if (is_explicit) {
      vtn_require(b, is_power_of_two(levels), "it needs either Lod or Grad");
      access.texop = levels == OPERAND(Lod) ? NIR_TEXOP_LOD : NIR_TEXOP_GRAD;
   } else {
      vtn_require_derivatives(b);
      access.texop = levels ? NIR_TEXOP_BIAS : NIR_TEXOP_SAMPLE;
   }
   vtn_require(b, levels != OPERAND(Lod) || !access.srcs[NIR_TEX_MIN_LOD],
               "MinLod cannot go with Lod");
   set_result(b, build_tex(b, &access, compares ? 1 : 4),
              access.image->element->base);
}

static void
gather(struct vtn_builder *b)
{
   struct access access = begin_access(b, 3, VTN_SAMPLED_IMAGE);
   enum nir_dim dim = access.image->image.dim;
   enum vtn_kind base = access.image->element->base;

   vtn_require(b, dim == NIR_DIM_2D || dim == NIR_DIM_CUBE,
               "it needs a 2D or cube image");
   access.texop = NIR_TEXOP_GATHER;
   read_coordinates(b, &access, VTN_FLOAT);
   if (b->in.op == SpvOpImageDrefGather)
      access.srcs[NIR_TEX_COMPARATOR] = vtn_scalar_operand(b, 5, VTN_FLOAT);
   else
      access.component = vtn_constant_operand(b, 5);
   vtn_require(b, access.component < 4, "its component is out of range");
   read_image_operands(b, &access, 6,
                       dim == NIR_DIM_CUBE
                          ? 0
                          : OFFSET_OPERANDS | OPERAND(Offsets) |
                               OPERAND(ConstOffsets));

   if (!access.gather_offsets) {
      set_result(b, build_tex(b, &access, 4), base);
      return;
   }

   /* The texel at the offset itself is the last of its footprint. */
   nir_ref *result = vtn_vector_result(b, base, 32, 4);
   for (size_t i = 0; i < 4; i++) {
      access.srcs[NIR_TEX_OFFSET] = access.gather_offsets[2 * i];
      access.srcs[NIR_TEX_OFFSET + 1] = access.gather_offsets[2 * i + 1];
      result[i] = nir_extract(&b->nb, build_tex(b, &access, 4), 3);
   }
}

static void
move_to_own_pixel(struct vtn_builder *b, nir_ref *coordinates)
{
   nir_builder *nb = &b->nb;

   vtn_require_stage(b, SHADER_FRAGMENT);
   nir_ref pixel = nir_load_pixel_coord(nb);
   for (unsigned i = 0; i < 2; i++) {
      nir_ref own = nir_f2i(nb, 32, nir_extract(nb, pixel, i));
      coordinates[i] = nir_iadd(nb, own, coordinates[i]);
   }
   coordinates[2] =
      b->options->multiview ? nir_load_view_index(nb) : nir_load_layer(nb);
}

static void
fetch(struct vtn_builder *b, struct access *access)
{
   const struct vtn_type *image = access->image;

   vtn_require(b, !image->image.is_storage && image->image.dim != NIR_DIM_CUBE,
               "it cannot fetch from this image");
   access->texop =
      image->image.dim == NIR_DIM_MS ? NIR_TEXOP_FETCH_MS : NIR_TEXOP_FETCH;
   read_coordinates(b, access, VTN_INT);
   if (has_levels(image))
      access->srcs[NIR_TEX_LOD] = nir_imm_int(&b->nb, 0);
   read_image_operands(
      b, access, 5, OFFSET_OPERANDS | (has_levels(image) ? OPERAND(Lod) : 0));
   if (image->image.is_attachment)
      move_to_own_pixel(b, &access->srcs[NIR_TEX_COORD]);
   set_result(b, build_tex(b, access, 4), image->element->base);
}

/* A cube's layer and face are one coordinate. */
static void
read_texel_coordinates(struct vtn_builder *b, const struct vtn_type *image,
                       uint32_t word, nir_ref *srcs)
{
   vtn_require(b, image->kind == VTN_IMAGE && image->image.is_storage,
               "it needs a storage image");
   read_vector(b, word, VTN_INT,
               MIN2(num_axes(image) + image->image.arrayed, 3),
               &srcs[IMAGE_COORD]);
}

/* Fills the sources before the values, and returns the packed indices. */
static uint64_t
address_texel(struct vtn_builder *b, struct access *access,
              uint32_t coordinate_word, uint32_t operands_word, nir_ref *srcs)
{
   srcs[0] = access->srcs[NIR_TEX_TEXTURE];
   read_texel_coordinates(b, access->image, coordinate_word, srcs);
   read_image_operands(b, access, operands_word, 0);
   srcs[IMAGE_SAMPLE] = access->srcs[NIR_TEX_LOD];

   b->nb.flags = vtn_access_flags(
      b, srcs[0], access->operands & TEXEL_OPERANDS ? VTN_VOLATILE : 0);
   return vtn_image_indices(access->image, access->operands);
}

static void
read_texel(struct vtn_builder *b)
{
   struct access access = begin_access(b, 3, VTN_IMAGE);
   nir_ref srcs[IMAGE_VALUES] = {NIR_NONE};

   if (b->in.op == SpvOpImageFetch || access.image->image.is_attachment) {
      fetch(b, &access);
      return;
   }

   uint64_t indices = address_texel(b, &access, 4, 5, srcs);
   set_result(
      b,
      nir_build(&b->nb, nir_op_image_load, 4, 32, srcs, IMAGE_VALUES, indices),
      access.image->element->base);
}

static void
write_texel(struct vtn_builder *b)
{
   struct access access = begin_access(b, 1, VTN_IMAGE);
   struct vtn_ssa texel =
      vtn_vector_operand(b, 3, access.image->element->base, 32, 0);
   nir_ref srcs[IMAGE_VALUES + VTN_MAX_COMPONENTS] = {NIR_NONE};
   uint64_t indices = address_texel(b, &access, 2, 4, srcs);

   memcpy(&srcs[IMAGE_VALUES], texel.refs, texel.type->length * sizeof(*srcs));
   b->nb.flags &= ~NIR_READ_ONLY;
   nir_build(&b->nb, nir_op_image_store, 0, 0, srcs,
             IMAGE_VALUES + texel.type->length, indices);
}

void
vtn_texel_pointer(struct vtn_builder *b)
{
   const struct vtn_pointer *variable = vtn_pointer_operand(b, 3);
   const struct vtn_type *image = variable->type, *type = b->in.type;
   struct vtn_pointer *texel = arena_zalloc(b->scratch, struct vtn_pointer, 1);

   read_texel_coordinates(b, image, 4, texel->refs);
   vtn_load(b, variable, 0, &texel->refs[VTN_BASE]);
   if (image->image.dim == NIR_DIM_MS)
      texel->refs[IMAGE_SAMPLE] = vtn_scalar_operand(b, 5, VTN_INT);
   vtn_require_result(b, type->kind == VTN_POINTER &&
                            vtn_types_match(b, type->element, image->element));

   texel->mode = VTN_MODE_TEXEL;
   texel->type = image->element;
   texel->outer = image;
   b->in.pointer = texel;
}

static void
query_size(struct vtn_builder *b)
{
   struct access access = begin_access(b, 3, VTN_IMAGE);
   const struct vtn_type *image = access.image;
   unsigned axes = image->image.dim == NIR_DIM_CUBE ? 2 : num_axes(image);

   vtn_require(b, !image->image.is_attachment, "an attachment has no size");
   access.texop = NIR_TEXOP_SIZE;
   access.srcs[NIR_TEX_LOD] = b->in.op == SpvOpImageQuerySizeLod
                                 ? vtn_scalar_operand(b, 4, VTN_INT)
                                 : nir_imm_int(&b->nb, 0);
   set_result(b, build_tex(b, &access, axes + image->image.arrayed), VTN_INT);
}

static void
query_lod(struct vtn_builder *b)
{
   struct access access = begin_access(b, 3, VTN_SAMPLED_IMAGE);
   unsigned axes = num_axes(access.image);

   vtn_require_derivatives(b);
   access.texop = NIR_TEXOP_QUERY_LOD;
   read_vector(b, 4, VTN_FLOAT, axes, &access.srcs[NIR_TEX_COORD]);
   if (access.image->image.arrayed)
      access.srcs[NIR_TEX_COORD + axes] = nir_imm_float(&b->nb, 0);
   set_result(b, build_tex(b, &access, 2), VTN_FLOAT);
}

static void
query_count(struct vtn_builder *b, enum nir_texop texop)
{
   struct access access = begin_access(b, 3, VTN_IMAGE);

   access.texop = texop;
   set_result(b, build_tex(b, &access, 1), VTN_INT);
}

static void
combine(struct vtn_builder *b)
{
   vtn_require_result(b, b->in.type->kind == VTN_SAMPLED_IMAGE);

   nir_ref *result = vtn_result(b);
   struct vtn_ssa sampler = vtn_operand(b, 4);
   vtn_require(b, sampler.type->kind == VTN_SAMPLER, "it needs a sampler");
   result[0] = *vtn_typed_operand(b, 3, b->in.type->element);
   result[1] = sampler.refs[0];
}

static void
separate(struct vtn_builder *b)
{
   struct vtn_ssa both = vtn_operand(b, 3);

   vtn_require_result(b, both.type->kind == VTN_SAMPLED_IMAGE &&
                            vtn_types_match(b, both.type->element, b->in.type));
   b->in.result = both.refs;
}

void
vtn_handle_image(struct vtn_builder *b)
{
   if (b->in.op >= SpvOpImageSampleImplicitLod &&
       b->in.op <= SpvOpImageSampleProjDrefExplicitLod) {
      sample(b);
      return;
   }

   switch (b->in.op) {
   case SpvOpSampledImage: combine(b); break;
   case SpvOpImage: separate(b); break;
   case SpvOpImageGather:
   case SpvOpImageDrefGather: gather(b); break;
   case SpvOpImageFetch:
   case SpvOpImageRead: read_texel(b); break;
   case SpvOpImageWrite: write_texel(b); break;
   case SpvOpImageQuerySize:
   case SpvOpImageQuerySizeLod: query_size(b); break;
   case SpvOpImageQueryLod: query_lod(b); break;
   case SpvOpImageQueryLevels: query_count(b, NIR_TEXOP_LEVELS); break;
   case SpvOpImageQuerySamples: query_count(b, NIR_TEXOP_SAMPLES); break;
   default: vtn_unknown_instruction(b);
   }
}
