/* Splits an array of records that is bound for scratch memory into an array for
 * each field. A message moves one word anyway, and a field that is only ever
 * copied from record to record, as in a sort, then turns out dead. So that it
 * can, a load of the field that was just stored takes the stored value.
 */
#include "compiler/nir/opt/nir_opt.h"
#include "compiler/nir/opt/vars/nir_vars.h"

#define MAX_FIELDS 32

struct split {
   uint32_t fields;      /* What divides the stride of every run-time index. */
   uint32_t first_field; /* A new variable, or 0 if this one stays whole. */
};

/* Of the new shader. */
struct cell_access {
   nir_ref index, value;
   uint32_t base, stride, block;
};

struct splitter {
   struct split *splits;            /* By old variable. */
   struct cell_access *last_stores; /* By new variable. */
};

static uint32_t
common_divisor(uint32_t x, uint32_t y)
{
   return y ? common_divisor(y, x % y) : x;
}

static void
count_fields(const nir_shader *s, struct split *splits)
{
   vec_foreach(&s->instrs, instr) {
      if (nir_is_var_access(instr->op) && !nir_is_const(s, instr->src[0])) {
         uint32_t *fields = &splits[nir_index_variable(instr)].fields;
         *fields = common_divisor(*fields, nir_index_stride(instr));
      }
   }
}

static bool
add_fields(nir_builder *b, struct split *split, uint32_t num_cells)
{
   uint32_t first = b->shader->variables.count;
   if (split->fields < 2 || split->fields > MIN2(num_cells, MAX_FIELDS) ||
       first + split->fields > UINT16_MAX)
      return false;

   split->first_field = first;
   for (uint32_t field = 0; field < split->fields; field++) {
      vec_push(
         b->arena, &b->shader->variables,
         (struct nir_variable){DIV_ROUND_UP(num_cells - field, split->fields)});
   }
   return true;
}

static nir_ref
load_field(nir_builder *b, uint32_t field, struct cell_access load,
           struct cell_access stored)
{
   if (load.index == stored.index && load.base == stored.base &&
       load.stride == stored.stride && load.block == stored.block)
      return stored.value;
   return nir_load_var(b, load.index, field, load.base, load.stride);
}

static nir_ref
access_field(nir_builder *b, const nir_instr *instr, const nir_ref *srcs,
             void *data)
{
   struct splitter *sp = data;
   if (!nir_is_var_access(instr->op))
      return NIR_UNCHANGED;

   struct split split = sp->splits[nir_index_variable(instr)];
   if (!split.first_field)
      return NIR_UNCHANGED;

   struct nir_cell_range range = nir_cell_range(b->from, instr, instr->src[0]);
   if (!range.count)
      return instr->op == nir_op_load_var ? nir_imm_int(b, 0) : NIR_NONE;

   /* The first cell may be too far for a base, so a constant is all index. */
   uint32_t field = split.first_field + range.first % split.fields;
   uint32_t record = range.first / split.fields;
   struct cell_access at = {
      .index = range.stride ? srcs[0] : nir_imm_int(b, record),
      .base = range.stride ? record : 0,
      .stride = range.stride ? range.stride / split.fields : 1,
      .block = nir_block_stamp(b),
   };
   if (instr->op == nir_op_load_var)
      return load_field(b, field, at, sp->last_stores[field]);

   at.value = srcs[1];
   sp->last_stores[field] = at;
   nir_store_var(b, at.index, at.value, field, at.base, at.stride);
   return NIR_NONE;
}

bool
nir_split_vars(nir_builder *b)
{
   const nir_shader *from = b->from;
   struct nir_var_survey survey = nir_survey_vars(from, b->scratch);
   struct split *splits =
      arena_zalloc(b->scratch, struct split, from->variables.count);
   bool any = false;

   /* The fields of a table of constants are better loaded together. */
   count_fields(from, splits);
   for (uint32_t i = 0; i < from->variables.count; i++) {
      if (!survey.uses[i].is_table)
         any |= add_fields(b, &splits[i], from->variables.data[i].num_cells);
   }

   if (!any)
      return false;

   struct splitter sp = {splits, arena_zalloc(b->scratch, struct cell_access,
                                              b->shader->variables.count)};
   nir_lower(b, &(struct nir_lowering){access_field, &sp}, 1);
   return true;
}
