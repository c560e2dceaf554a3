/* Surveys the accesses to variables. */
#include "compiler/nir/opt/vars/nir_vars.h"

#define MAX_CELLS (1u << 24)

struct nir_cell_range
nir_cell_range(const nir_shader *s, const nir_instr *access, nir_ref index)
{
   uint32_t size = s->variables.data[nir_index_variable(access)].num_cells;
   uint32_t stride = nir_index_stride(access);
   uint64_t first = nir_index_base(access);
   if (nir_is_const(s, index)) {
      first += nir_const_value(s, index) * stride;
      stride = 0;
   }

   if (first >= size)
      return (struct nir_cell_range){0};
   uint32_t count = stride ? (size - 1 - first) / stride + 1 : 1;
   return (struct nir_cell_range){first, stride, count};
}

static void
number_cells(const nir_shader *s, struct nir_var_survey *survey, arena *a)
{
   nir_foreach_ref(s, ref) {
      if (!nir_is_var_access(nir_op_at(s, ref)))
         continue;

      uint32_t variable = nir_index_variable(nir_instr_at(s, ref));
      uint32_t size = s->variables.data[variable].num_cells;
      if (survey->uses[variable].accessed)
         continue;
      if (size > MAX_CELLS - survey->num_cells) {
         error_raise(a->exit, ERROR_LIMIT, ERROR_NO_PLACE,
                     "arrays take more than %u MiB per invocation",
                     MAX_CELLS >> 18);
      }

      survey->uses[variable] = (struct nir_var_use){
         .accessed = true,
         .is_table = true,
         .first_cell = survey->num_cells,
      };
      survey->num_cells += size;
   }
}

/* A read that comes before a cell's store is undefined, so it may as well see
 * the stored value. Only a second value needs care: `replaces` says that every
 * lane stores it before any read.
 */
static bool
fill_table(const nir_shader *s, nir_ref *cell, nir_ref value, bool replaces)
{
   if (nir_op_at(s, value) == nir_op_undef)
      return true;
   if (!nir_is_const(s, value))
      return false;
   if (*cell && !replaces)
      return nir_const_value(s, *cell) == nir_const_value(s, value);

   *cell = value;
   return true;
}

static void
note_access(const nir_shader *s, struct nir_var_survey *survey,
            const nir_instr *access, bool unconditional)
{
   struct nir_var_use *use = &survey->uses[nir_index_variable(access)];
   struct nir_cell_range range = nir_cell_range(s, access, access->src[0]);
   use->widest_access = MAX2(use->widest_access, range.count);
   use->cells_reached += range.count > 1 ? range.count : 0;

   if (access->op == nir_op_load_var) {
      use->loaded = true;
   } else if (use->is_table && range.count > 0) {
      nir_ref *cell = &survey->table_values[use->first_cell + range.first];
      use->is_table =
         range.count == 1 &&
         fill_table(s, cell, access->src[1], unconditional && !use->loaded);
   }
}

/* A table would give its unwritten cells a value. */
static void
reject_tables_with_gaps(const nir_shader *s, struct nir_var_survey *survey)
{
   for (uint32_t i = 0; i < s->variables.count; i++) {
      struct nir_var_use *use = &survey->uses[i];
      for (uint32_t j = 0; use->is_table && j < s->variables.data[i].num_cells;
           j++)
         use->is_table = survey->table_values[use->first_cell + j];
   }
}

struct nir_var_survey
nir_survey_vars(const nir_shader *s, arena *a)
{
   struct nir_var_survey survey = {
      .uses = arena_zalloc(a, struct nir_var_use, s->variables.count),
   };
   number_cells(s, &survey, a);
   survey.table_values = arena_zalloc(a, nir_ref, survey.num_cells);

   unsigned depth = 0;
   nir_foreach_ref(s, ref) {
      nir_op op = nir_op_at(s, ref);
      depth += op == nir_op_if || op == nir_op_loop;
      depth -= op == nir_op_endif || op == nir_op_endloop;
      if (nir_is_var_access(op))
         note_access(s, &survey, nir_instr_at(s, ref), depth == 0);
   }
   if (s->info.is_checked)
      reject_tables_with_gaps(s, &survey);
   return survey;
}
