/* Lowers the descriptors of storage images, and reads of the formats that the
 * data port can write but not convert back. Those are read through an integer
 * view of the same texels and unpacked here.
 */
#include "intel/compiler/lower/gen_lower.h"

#include <spirv/unified1/spirv.h>

enum encoding {
   UNORM,
   SNORM,
   UINT,
   SMALL_FLOAT
};

struct unreadable_format {
   SpvImageFormat format;
   enum encoding encoding;
   uint8_t bits[4];
   /* Otherwise the view has the same channels, and only Gen9 needs it. */
   bool is_one_word;
};

static const struct unreadable_format unreadable_formats[] = {
   {SpvImageFormatRgba16, UNORM, {16, 16, 16, 16}, false},
   {SpvImageFormatRgba16Snorm, SNORM, {16, 16, 16, 16}, false},
   {SpvImageFormatRgba8, UNORM, {8, 8, 8, 8}, false},
   {SpvImageFormatRgba8Snorm, SNORM, {8, 8, 8, 8}, false},
   {SpvImageFormatRg16, UNORM, {16, 16}, false},
   {SpvImageFormatRg16Snorm, SNORM, {16, 16}, false},
   {SpvImageFormatRg8, UNORM, {8, 8}, false},
   {SpvImageFormatRg8Snorm, SNORM, {8, 8}, false},
   {SpvImageFormatR16, UNORM, {16}, false},
   {SpvImageFormatR16Snorm, SNORM, {16}, false},
   {SpvImageFormatR8, UNORM, {8}, false},
   {SpvImageFormatR8Snorm, SNORM, {8}, false},
   {SpvImageFormatRgb10A2, UNORM, {10, 10, 10, 2}, true},
   {SpvImageFormatRgb10a2ui, UINT, {10, 10, 10, 2}, true},
   {SpvImageFormatR11fG11fB10f, SMALL_FLOAT, {11, 11, 10}, true},
};

static const struct unreadable_format *
find_unreadable(const struct gen_device *device, unsigned format)
{
   for (size_t i = 0; i < ARRAY_SIZE(unreadable_formats); i++) {
      const struct unreadable_format *f = &unreadable_formats[i];
      if (f->format == format && (f->is_one_word || device->ver < 12))
         return f;
   }
   return NULL;
}

static nir_ref
decode(nir_builder *b, nir_ref raw, enum encoding encoding, unsigned bits)
{
   nir_ref unused_bits = nir_imm_int(b, 32 - bits);
   float largest = (float)bit_mask(encoding == SNORM ? bits - 1 : bits);

   switch (encoding) {
   case UNORM:
      return nir_fmul(b, nir_u2f(b, 32, raw), nir_imm_float(b, 1 / largest));
   case SNORM:
      raw = nir_ishr(b, nir_ishl(b, raw, unused_bits), unused_bits);
      return nir_fmax(
         b, nir_fmul(b, nir_i2f(b, 32, raw), nir_imm_float(b, 1 / largest)),
         nir_imm_float(b, -1));
   case SMALL_FLOAT:
      /* A half without its sign and its last bits. */
      return nir_unpack_half_low(b,
                                 nir_ishl(b, raw, nir_imm_int(b, 15 - bits)));
   default: return raw;
   }
}

static nir_ref
unpack(nir_builder *b, nir_ref texel, const struct unreadable_format *f,
       unsigned count)
{
   nir_ref values[4] = {0};
   unsigned shift = 0;

   for (unsigned i = 0; i < count; shift += f->bits[i++]) {
      if (!f->bits[i]) {
         values[i] = nir_imm_float(b, i == 3 ? 1 : 0);
         continue;
      }
      nir_ref raw = f->is_one_word ? nir_ubfe(b, texel, nir_imm_int(b, shift),
                                              nir_imm_int(b, f->bits[i]))
                                   : nir_extract(b, texel, i);
      values[i] = decode(b, raw, f->encoding, f->bits[i]);
   }
   return nir_vec(b, count, values, count);
}

nir_ref
gen_lower_images(nir_builder *b, const nir_instr *instr, const nir_ref *srcs,
                 void *data)
{
   if (instr->op != nir_op_image_load && instr->op != nir_op_image_store &&
       instr->op != nir_op_image_atomic)
      return NIR_UNCHANGED;

   struct gen_lowering *l = data;
   if (nir_index_dim(instr) == NIR_DIM_MS) {
      error_raise(b->arena->exit, ERROR_UNSUPPORTED, ERROR_NO_PLACE,
                  "capability StorageImageMultisample is not supported");
   }
   const struct unreadable_format *format =
      instr->op == nir_op_image_load
         ? find_unreadable(l->request->device, nir_index_format(instr))
         : NULL;

   bool is_handle;
   nir_ref operands[GEN_IMAGE_DATA_SRC + 4] = {0};
   memcpy(operands, srcs, instr->num_srcs * sizeof(*srcs));
   operands[0] = gen_opaque_descriptor(
      b, l, nir_srcs(b->from, instr)[0],
      format ? GEN_ASPECT_BITS : GEN_ASPECT_SURFACE, &is_handle);

   unsigned count = format && format->is_one_word ? 1 : instr->num_components;
   nir_ref texel =
      nir_build(b, instr->op, count, instr->bit_size, operands, instr->num_srcs,
                instr->value | nir_pack_bindless(is_handle));
   return format ? unpack(b, texel, format, instr->num_components) : texel;
}
