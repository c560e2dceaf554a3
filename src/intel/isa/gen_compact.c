/* Compaction and its inverse. The bit layouts and the pattern tables are
 * generated; this file picks the form and shortens the immediate.
 */
#include "intel/isa/gen_fields.h"

#define SLOT_BITS 7

struct gen_pattern_table {
   struct gen_bits mask;
   uint64_t multipliers[2];
   uint8_t slots[1 << SLOT_BITS];
   struct gen_bits patterns[32];
};

GEN_INLINE bool
find_pattern(const struct gen_pattern_table *table, const struct gen_bits *b,
             unsigned *index)
{
   const uint64_t low = b->word[0] & table->mask.word[0];
   const uint64_t high = b->word[1] & table->mask.word[1];
   const uint64_t hash =
      low * table->multipliers[0] + high * table->multipliers[1];

   *index = table->slots[hash >> (64 - SLOT_BITS)];
   const struct gen_bits *pattern = &table->patterns[*index];
   return pattern->word[0] == low && pattern->word[1] == high;
}

#include "intel/isa/gen_compaction.h"

#define GEN9_IMM_BITS 13
#define GEN12_IMM_BITS 12

GEN_INLINE enum gen_opcode
opcode_of(const struct gen_bits *b, unsigned ver)
{
   const enum gen_opcode opcode =
      gen_opcodes_by_number[ver == 12][get_opcode(b, ver)];
   return opcode == GEN_OP_COUNT ? GEN_OP_ILLEGAL : opcode;
}

GEN_INLINE bool
is_ternary(enum gen_opcode opcode)
{
   return gen_opcode_infos[opcode].num_srcs == 3;
}

GEN_INLINE bool
has_immediate(const struct gen_bits *b, unsigned ver)
{
   return get_src_is_imm(b, ver, 0) || get_src_is_imm(b, ver, 1);
}

GEN_INLINE void
replace_immediate(struct gen_bits *b, unsigned ver, uint32_t value)
{
   b->word[1] &= UINT32_MAX;
   put_imm32(b, ver, value);
}

/* Gen9's jmpi counts from its own end, which compaction moves. */
GEN_INLINE uint32_t
gen9_jump_bias(const struct gen_bits *b)
{
   return opcode_of(b, 9) == GEN_OP_JMPI
             ? GEN_INST_BYTES - GEN_COMPACT_INST_BYTES
             : 0;
}

GEN_INLINE enum gen_type
gen12_immediate_type(const struct gen_bits *b)
{
   return gen_immediate_types[1][get_src_is_imm(b, 12, 0)
                                    ? get_src_type(b, 12, 0)
                                    : get_src_type(b, 12, 1)];
}

/* Gen12 keeps the top of a float and the bottom of an integer. */
GEN_INLINE uint32_t
gen12_shorten(enum gen_type type, uint32_t value)
{
   const bool is_float = type == GEN_TYPE_F || type == GEN_TYPE_HF;
   return is_float ? value >> (32 - GEN12_IMM_BITS)
                   : value & bit_mask(GEN12_IMM_BITS);
}

GEN_INLINE uint32_t
gen12_widen(enum gen_type type, uint32_t value)
{
   const uint32_t repeat = 0x10001;

   switch (type) {
   case GEN_TYPE_F: return value << (32 - GEN12_IMM_BITS);
   case GEN_TYPE_HF: return (value << (16 - GEN12_IMM_BITS)) * repeat;
   case GEN_TYPE_D: return sign_extend(value, GEN12_IMM_BITS);
   case GEN_TYPE_W:
      return (uint16_t)sign_extend(value, GEN12_IMM_BITS) * repeat;
   case GEN_TYPE_UW: return value * repeat;
   default: return value;
   }
}

GEN_INLINE bool
compact_gen9(struct gen_bits b, uint64_t *compact)
{
   if (is_ternary(opcode_of(&b, 9)))
      return pack_gen9_ternary(&b, compact);
   if (!has_immediate(&b, 9))
      return pack_gen9(&b, compact);

   const int32_t value = (int32_t)(get_imm32(&b, 9) + gen9_jump_bias(&b));
   if (sign_extend(value, GEN9_IMM_BITS) != value)
      return false;
   replace_immediate(&b, 9, value & bit_mask(GEN9_IMM_BITS));
   return pack_gen9_immediate(&b, compact);
}

GEN_INLINE bool
compact_gen12(struct gen_bits b, uint64_t *compact)
{
   if (is_ternary(opcode_of(&b, 12)))
      return pack_gen12_ternary(&b, compact);
   if (!has_immediate(&b, 12))
      return pack_gen12(&b, compact);

   const enum gen_type type = gen12_immediate_type(&b);
   const uint32_t value = gen12_shorten(type, get_imm32(&b, 12));
   if (gen12_widen(type, value) != get_imm32(&b, 12))
      return false;
   replace_immediate(&b, 12, value);
   return pack_gen12_immediate(&b, compact);
}

/* A move of an immediate has a short form only as UD on Gen9 and as F on Gen12.
 * D copies the same bits as UD, and zero is zero in all three.
 */
GEN_INLINE bool
retype_constant_move(struct gen_bits *b, unsigned ver)
{
   if (opcode_of(b, ver) != GEN_OP_MOV || !get_src_is_imm(b, ver, 0) ||
       get_cmod(b, ver) || get_saturate(b, ver) || get_acc_write(b, ver) ||
       !get_dst_is_grf(b, ver))
      return false;

   const enum gen_type wanted = ver == 12 ? GEN_TYPE_F : GEN_TYPE_UD;
   const enum gen_type type =
      gen_register_types[ver == 12][get_dst_type(b, ver)];
   const bool is_dword =
      type == GEN_TYPE_UD || type == GEN_TYPE_D || type == GEN_TYPE_F;
   const bool keeps_bits =
      get_imm32(b, ver) == 0 || (ver == 9 && type == GEN_TYPE_D);
   if (!is_dword || !keeps_bits || type == wanted ||
       type != gen_immediate_types[ver == 12][get_src_type(b, ver, 0)])
      return false;

   struct gen_bits flips = {0};
   const unsigned code = gen_register_type_codes[ver == 12][wanted];
   put_dst_type(&flips, ver, get_dst_type(b, ver) ^ code);
   put_src_type(&flips, ver, 0, get_src_type(b, ver, 0) ^ code);
   b->word[0] ^= flips.word[0];
   return true;
}

GEN_INLINE bool
compact_any(unsigned ver, struct gen_bits b, uint64_t *compact)
{
   /* The tables could hold some sends, but no send has a short form. */
   if (gen_opcode_infos[opcode_of(&b, ver)].flags & GEN_OPF_SEND)
      return false;
   do {
      if (ver == 12 ? compact_gen12(b, compact) : compact_gen9(b, compact))
         return true;
   } while (retype_constant_move(&b, ver));
   return false;
}

bool
gen_compact(const struct gen_device *device,
            const uint8_t bytes[GEN_INST_BYTES],
            uint8_t compact[GEN_COMPACT_INST_BYTES])
{
   struct gen_bits b;
   memcpy(&b, bytes, sizeof(b));

   uint64_t word = 0;
   if (device->ver == 12 ? !compact_any(12, b, &word)
                         : !compact_any(9, b, &word))
      return false;
   memcpy(compact, &word, sizeof(word));
   return true;
}

static bool
uncompact_gen9(uint64_t compact, struct gen_bits *b)
{
   const uint64_t reserved = 1u << 28, reserved_in_ternary = 0x0ff80080;

   *b = unpack_gen9(compact);
   if (is_ternary(opcode_of(b, 9))) {
      *b = unpack_gen9_ternary(compact);
      return !(compact & reserved_in_ternary);
   }
   if (has_immediate(b, 9)) {
      *b = unpack_gen9_immediate(compact);
      replace_immediate(
         b, 9, sign_extend(get_imm32(b, 9), GEN9_IMM_BITS) - gen9_jump_bias(b));
   }
   return !(compact & reserved);
}

static void
uncompact_gen12(uint64_t compact, struct gen_bits *b)
{
   *b = unpack_gen12(compact);
   if (is_ternary(opcode_of(b, 12))) {
      *b = unpack_gen12_ternary(compact);
   } else if (has_immediate(b, 12)) {
      *b = unpack_gen12_immediate(compact);
      replace_immediate(b, 12,
                        gen12_widen(gen12_immediate_type(b), get_imm32(b, 12)));
   }
}

bool
gen_uncompact(const struct gen_device *device, uint64_t compact,
              struct gen_bits *bits)
{
   if (device->ver == 9)
      return uncompact_gen9(compact, bits);
   uncompact_gen12(compact, bits);
   return true;
}
