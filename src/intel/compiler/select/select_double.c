/* Gen9's arithmetic on doubles. Everywhere else a double is two values of a
 * word each, and here its halves must alternate, eight channels to a pair of
 * registers. A result is also remembered in that form, so a chain of operations
 * moves nothing in between, and the copies of its halves turn out dead.
 */
#include "intel/compiler/select/select.h"

#define WIDTH 8
#define SIGN_BIT 0x80000000u

/* After the halves among a result's components: its first pair of registers. */
#define WHOLE_COMPONENT 2

static const struct double_op {
   uint8_t opcode, cmod;
   uint8_t dst_type, src_type;
} double_ops[] = {
#define DF GEN_TYPE_DF
   [NIR_DOUBLE_OP_FADD] = {GEN_OP_ADD, 0, DF, DF},
   [NIR_DOUBLE_OP_FMUL] = {GEN_OP_MUL, 0, DF, DF},
   [NIR_DOUBLE_OP_FFMA] = {GEN_OP_MAD, 0, DF, DF},
   [NIR_DOUBLE_OP_FMIN] = {GEN_OP_SEL, GEN_CMOD_LT, DF, DF},
   [NIR_DOUBLE_OP_FMAX] = {GEN_OP_SEL, GEN_CMOD_GE, DF, DF},
   [NIR_DOUBLE_OP_FLT] = {GEN_OP_CMP, GEN_CMOD_LT, DF, DF},
   [NIR_DOUBLE_OP_FGE] = {GEN_OP_CMP, GEN_CMOD_GE, DF, DF},
   [NIR_DOUBLE_OP_FEQ] = {GEN_OP_CMP, GEN_CMOD_EQ, DF, DF},
   [NIR_DOUBLE_OP_FNEU] = {GEN_OP_CMP, GEN_CMOD_NE, DF, DF},
   /* A double takes the place of one of these types. */
   [NIR_DOUBLE_OP_F2F] = {GEN_OP_MOV, 0, GEN_TYPE_F, GEN_TYPE_F},
   [NIR_DOUBLE_OP_F2I] = {GEN_OP_MOV, 0, GEN_TYPE_D, DF},
   [NIR_DOUBLE_OP_F2U] = {GEN_OP_MOV, 0, GEN_TYPE_UD, DF},
   [NIR_DOUBLE_OP_I2F] = {GEN_OP_MOV, 0, DF, GEN_TYPE_D},
   [NIR_DOUBLE_OP_U2F] = {GEN_OP_MOV, 0, DF, GEN_TYPE_UD},
#undef DF
};

/* Virtual registers in a row, one for each eight channels. */
static mir_reg
new_doubles(mir_shader *s)
{
   mir_reg first = mir_new_block(s, 2);
   for (unsigned channel = WIDTH; channel < s->simd; channel += WIDTH)
      mir_new_block(s, 2);
   return mir_retype(first, GEN_TYPE_DF);
}

static mir_reg
doubles_from(mir_reg doubles, unsigned channel)
{
   doubles.nr += channel / WIDTH;
   return doubles;
}

static mir_reg
halves_from(mir_reg doubles, unsigned channel, unsigned half)
{
   mir_reg words = mir_retype(doubles_from(doubles, channel), GEN_TYPE_UD);
   return mir_strided(mir_offset(words, 4 * half), 2);
}

/* The operation whose result has this as one half, or NIR_NONE. */
static nir_ref
origin_of(const nir_shader *nir, nir_ref word, unsigned half)
{
   const nir_instr *instr = nir_instr_at(nir, word);
   return instr->op == nir_op_extract && nir_index_component(instr) == half &&
                nir_op_at(nir, instr->src[0]) == nir_op_double_alu
             ? instr->src[0]
             : NIR_NONE;
}

static mir_reg
double_src(struct selector *sel, const nir_ref *words)
{
   mir_shader *s = sel->s;
   const nir_instr *high = nir_instr_at(sel->nir, words[1]);
   bool negated = high->op == nir_op_ixor &&
                  nir_is_const_value(sel->nir, high->src[1], SIGN_BIT);
   nir_ref origin = origin_of(sel->nir, words[0], 0);

   if (origin &&
       origin == origin_of(sel->nir, negated ? high->src[0] : words[1], 1)) {
      mir_reg whole =
         sel->components.data[sel->values[origin].nr + WHOLE_COMPONENT];
      return negated ? mir_negate(whole) : whole;
   }

   mir_reg doubles = new_doubles(s);
   for (unsigned channel = 0; channel < s->simd; channel += WIDTH) {
      for (unsigned half = 0; half < 2; half++) {
         mir_copy(mir_group(mir_lanes(s), WIDTH, channel),
                  halves_from(doubles, channel, half),
                  mir_slice(s, sel->values[words[half]], channel));
      }
   }
   return doubles;
}

/* Returns how many there are. */
static unsigned
gather_srcs(struct selector *sel, const nir_instr *instr, mir_reg *srcs)
{
   const struct double_op *op = &double_ops[nir_index_double_op(instr)];
   const nir_ref *words = nir_srcs(sel->nir, instr);
   unsigned count = instr->num_srcs / 2;

   if (instr->num_srcs == 1) {
      srcs[0] =
         select_in_register(sel, select_src(sel, words[0], op->src_type));
      return 1;
   }
   /* mad has its addend first. */
   for (size_t i = 0; i < count; i++)
      srcs[(i + (op->opcode == GEN_OP_MAD)) % count] =
         double_src(sel, &words[2 * i]);
   return count;
}

static mir_reg
copy_half(struct selector *sel, mir_reg doubles, unsigned half)
{
   mir_builder b = mir_lanes(sel->s);
   mir_reg words = mir_new_temp(b, GEN_TYPE_UD);

   for (unsigned channel = 0; channel < sel->s->simd; channel += WIDTH) {
      mir_mov(mir_group(b, WIDTH, channel), mir_slice(sel->s, words, channel),
              halves_from(doubles, channel, half));
   }
   return words;
}

void
select_double(struct selector *sel, nir_ref ref)
{
   mir_shader *s = sel->s;
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   const struct double_op *op = &double_ops[nir_index_double_op(instr)];
   mir_reg srcs[3] = {{0}};
   unsigned count = gather_srcs(sel, instr, srcs);
   mir_reg result = new_doubles(s);

   s->control_bits |= MIR_KEEP_DOUBLE_DENORMALS;
   if (op->opcode == GEN_OP_CMP)
      select_forget_flags(sel);

   for (unsigned channel = 0; channel < s->simd; channel += WIDTH) {
      mir_builder b = mir_group(mir_lanes(s), WIDTH, channel);
      mir_reg parts[3];
      for (unsigned i = 0; i < count; i++) {
         parts[i] = srcs[i].type == GEN_TYPE_DF
                       ? doubles_from(srcs[i], channel)
                       : mir_slice(s, srcs[i], channel);
      }
      /* A narrower result stays where its double was. */
      mir_reg dst =
         instr->op == nir_op_double_to_word
            ? mir_retype(halves_from(result, channel, 0), op->dst_type)
            : doubles_from(result, channel);
      mir_append(mir_with_cmod(b, op->cmod, 0), op->opcode, dst, parts, count);
   }

   mir_reg halves[2] = {copy_half(sel, result, 0)};
   if (instr->num_components == 2)
      halves[1] = copy_half(sel, result, 1);
   select_set_components(sel, ref, halves);
   if (instr->num_components == 2)
      vec_push(s->arena, &sel->components, result);
}
