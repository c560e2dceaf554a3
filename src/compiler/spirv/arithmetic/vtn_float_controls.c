/* The execution modes for floats. Rounding is the same at every size, as in the
 * hardware. Any mode that Tarn's own defaults do not meet makes all arithmetic
 * exact, so that no rewrite skips a rounding or a flush.
 */
#include "compiler/spirv/vtn_private.h"

bool
vtn_is_float_control(uint32_t execution_mode)
{
   return execution_mode >= SpvExecutionModeDenormPreserve &&
          execution_mode <= SpvExecutionModeRoundingModeRTZ;
}

static void
apply_mode(struct vtn_builder *b, uint32_t mode)
{
   uint32_t bit_size = vtn_word(b, 3);
   uint8_t *float_mode = &b->info->float_mode;

   vtn_require(b, bit_size == 16 || bit_size == 32 || bit_size == 64,
               "floats have 16, 32 or 64 bits");
   switch (mode) {
   case SpvExecutionModeRoundingModeRTE: return;
   case SpvExecutionModeRoundingModeRTZ:
      *float_mode |= FLOAT_ROUND_TO_ZERO;
      break;
   case SpvExecutionModeDenormPreserve:
      if (bit_size != 32)
         return;
      *float_mode |= FLOAT_KEEP_DENORMALS_32;
      break;
   case SpvExecutionModeDenormFlushToZero:
      b->flushed_sizes |= bit_size;
      if (bit_size != 32)
         *float_mode |= bit_size == 16 ? FLOAT_FLUSH_16 : FLOAT_FLUSH_64;
      break;
   default: break;
   }
   b->alu_flags = NIR_EXACT;
}

void
vtn_apply_float_controls(struct vtn_builder *b, uint32_t function_id)
{
   vec_foreach(&b->module->execution_modes, offset) {
      vtn_seek(b, &b->module->words[*offset]);
      uint32_t mode = b->in.w[2];
      if (b->in.w[1] == function_id && vtn_is_float_control(mode))
         apply_mode(b, mode);
   }
}

nir_ref
vtn_flush_if_asked(struct vtn_builder *b, nir_ref x)
{
   nir_builder *nb = &b->nb;
   if (likely(!(b->flushed_sizes & nir_bit_size(nb, x))))
      return x;
   return nir_fmul(nb, x, nir_imm_float_like(nb, x, 1));
}
