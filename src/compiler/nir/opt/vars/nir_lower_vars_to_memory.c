/* Gives the variables that cannot be registers a place in memory: constant data
 * for tables of constants, scratch for the rest. An index is clamped, so that a
 * wild one cannot reach another invocation's memory.
 */
#include <stdlib.h>

#include "compiler/nir/opt/nir_opt.h"
#include "compiler/nir/opt/vars/nir_vars.h"

struct placement {
   struct nir_var_survey survey;
   uint32_t *offsets; /* By variable, in bytes. */
   uint32_t *words;   /* By cell: the contents of tables. */
};

struct table {
   const uint32_t *words;
   uint32_t count, variable;
};

static int
compare_contents(const struct table *x, const struct table *y)
{
   if (x->count != y->count)
      return x->count < y->count ? -1 : 1;
   return memcmp(x->words, y->words, x->count * sizeof(uint32_t));
}

static int
compare_tables(const void *x, const void *y)
{
   return compare_contents(x, y);
}

/* glslang makes a fresh copy of a constant array wherever it is indexed, so
 * equal tables are common. They share their data.
 */
static void
place_tables(nir_builder *b, struct placement *p, struct table *tables,
             unsigned count)
{
   qsort(tables, count, sizeof(*tables), compare_tables);

   uint32_t offset = 0;
   for (unsigned i = 0; i < count; i++) {
      if (i == 0 || compare_contents(&tables[i - 1], &tables[i]) != 0) {
         offset = b->shader->constant_data.count * 4;
         for (uint32_t j = 0; j < tables[i].count; j++)
            vec_push(b->arena, &b->shader->constant_data, tables[i].words[j]);
      }
      p->offsets[tables[i].variable] = offset;
   }
}

static void
place_variables(nir_builder *b, struct placement *p)
{
   const nir_shader *from = b->from;
   for (uint32_t cell = 0; cell < p->survey.num_cells; cell++) {
      nir_ref value = p->survey.table_values[cell];
      p->words[cell] = value ? nir_const_value(from, value) : 0;
   }

   struct table *tables =
      arena_alloc(b->scratch, struct table, from->variables.count);
   unsigned num_tables = 0;
   for (uint32_t i = 0; i < from->variables.count; i++) {
      const struct nir_var_use *use = &p->survey.uses[i];
      uint32_t size = from->variables.data[i].num_cells;
      if (use->is_table) {
         tables[num_tables++] =
            (struct table){&p->words[use->first_cell], size, i};
      } else if (use->accessed) {
         p->offsets[i] = b->shader->scratch_bytes;
         b->shader->scratch_bytes += size * 4;
      }
   }
   place_tables(b, p, tables, num_tables);
}

static nir_ref
byte_offset(nir_builder *b, uint32_t start, struct nir_cell_range range,
            nir_ref index)
{
   nir_ref clamped = range.count == 1
                        ? nir_imm_int(b, 0)
                        : nir_with_imm(umin, b, index, range.count - 1);
   nir_ref scaled = nir_with_imm(imul, b, clamped, range.stride * 4);
   return nir_with_imm(iadd, b, scaled, start + range.first * 4);
}

static nir_ref
lower_access(nir_builder *b, const nir_instr *instr, const nir_ref *srcs,
             void *data)
{
   if (!nir_is_var_access(instr->op))
      return NIR_UNCHANGED;

   const struct placement *p = data;
   uint32_t variable = nir_index_variable(instr);
   const struct nir_var_use *use = &p->survey.uses[variable];
   struct nir_cell_range range = nir_cell_range(b->shader, instr, srcs[0]);
   bool is_store = instr->op == nir_op_store_var;

   if (is_store && (range.count == 0 || use->is_table))
      return NIR_NONE;
   if (range.count == 0)
      return nir_imm_int(b, 0);
   if (range.count == 1 && use->is_table)
      return nir_imm_int(b, p->words[use->first_cell + range.first]);

   nir_ref offset = byte_offset(b, p->offsets[variable], range, srcs[0]);
   if (is_store) {
      nir_store_scratch(b, offset, srcs[1]);
      return NIR_NONE;
   }
   return use->is_table ? nir_load_constant(b, 1, 32, offset)
                        : nir_load_scratch(b, offset);
}

bool
nir_lower_vars_to_memory(nir_builder *b)
{
   struct placement p = {.survey = nir_survey_vars(b->from, b->scratch)};
   p.offsets = arena_alloc(b->scratch, uint32_t, b->from->variables.count);
   p.words = arena_alloc(b->scratch, uint32_t, p.survey.num_cells);

   place_variables(b, &p);
   nir_lower(b, &(struct nir_lowering){lower_access, &p}, 1);
   b->shader->variables.count = 0;
   return true;
}

uint64_t
nir_estimate_scratch(const nir_shader *s, arena *scratch)
{
   const struct nir_var_use *uses = nir_survey_vars(s, scratch).uses;
   uint64_t cells = 0;

   for (uint32_t i = 0; i < s->variables.count; i++) {
      uint32_t size = s->variables.data[i].num_cells;
      if (uses[i].loaded && !uses[i].is_table && uses[i].widest_access > 1 &&
          !nir_fits_selects(uses[i].widest_access, size))
         cells += size;
   }
   return cells * 4;
}
