#include "compiler/nir/builder/nir_builder_state.h"
#include "compiler/nir/builder/nir_rules.h"

#define FOLD(op, bits, src_bits, ...) \
   nir_eval_alu(b->shader->info.float_mode, nir_op_##op, bits, src_bits, \
                (const uint64_t[]){__VA_ARGS__})

#define TRY(action) \
   do { \
      nir_ref replacement = action; \
      if (replacement) \
         return replacement; \
   } while (0)

/* Where a rule wants a constant, undef serves as 0. */
static inline unsigned
shape(const nir_instr *in, nir_ref ref)
{
   return in[ref].op == nir_op_undef ? nir_op_const : in[ref].op;
}
% for table in tables:
% for action in table.actions:

/* ${action.rule.text} */
static nir_ref
${action.name}(UNUSED nir_builder *b, UNUSED unsigned matched_flags\
${"".join(f", nir_ref p{i}" for i in range(len(action.parameters)))}\
${"".join(f", uint64_t {name}" for name in action.constants)})
{
% if action.rule.inexact:
   if ((b->flags | matched_flags) & NIR_EXACT)
      return NIR_NONE;
% endif
% if action.condition:
   if (!${action.condition})
      return NIR_NONE;
% endif
% if action.statements:
   uint16_t flags = b->flags;
   b->flags |= matched_flags;
   b->state->rewrite_depth++;
% for statement in action.statements:
   nir_ref t${loop.index} = ${statement};
% endfor
   b->state->rewrite_depth--;
   b->flags = flags;
% endif
   return ${action.result};
}
% endfor
% for op, tree in table.trees.items():

static nir_ref
${table.name}_${op}(nir_builder *b, UNUSED unsigned bit_size, UNUSED nir_ref x, UNUSED nir_ref y,
   UNUSED nir_ref z${", const uint32_t *uses" if table.late else ""})
{
   UNUSED const nir_instr *in = b->${"from" if table.late else "shader"}->instrs.data;
% for line in tree:
   ${line}
% endfor
   return NIR_NONE;
}
% endfor

const nir_${table.name}_fn nir_${table.name}s[nir_op_count] = {
% for op in table.trees:
   [nir_op_${op}] = ${table.name}_${op},
% endfor
};
% endfor
