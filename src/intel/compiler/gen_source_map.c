/* The way back from machine code to the IR and the source. Each machine
 * instruction knows the IR instruction that it was selected for, and what is
 * added for it later (spills, waits, workarounds) inherits that.
 */
#include "intel/compiler/gen_source_map.h"

#include <stdlib.h>

#include "compiler/nir/nir_text.h"

#define REMEMBERED_NAMES 61

void
gen_note_demand(struct gen_map_notes *notes, const nir_shader *nir,
                const mir_shader *s, const struct mir_liveness *live)
{
   const int32_t *demand = mir_demand(s, live);

   notes->registers = arena_zalloc(s->arena, uint32_t, nir->instrs.count);
   mir_foreach_inst(s, inst) {
      uint32_t *most = &notes->registers[inst->origin];
      *most = MAX2(*most, (uint32_t)demand[inst - s->insts.data]);
   }
}

void
gen_make_room_for_notes(struct gen_map_notes *notes, const mir_shader *s)
{
   notes->costs = arena_zalloc(s->arena, struct gen_stats, s->insts.count);
   notes->offsets = arena_alloc(s->arena, uint32_t, s->insts.count);
}

/* The shader's memory goes when the compile ends. */
struct kept_name {
   const char *original, *copy;
};

static const char *
keep_name(struct kept_name *names, const char *name, arena *results)
{
   if (!name)
      return NULL;

   struct kept_name *kept = &names[(uintptr_t)name % REMEMBERED_NAMES];
   if (kept->original != name)
      *kept =
         (struct kept_name){name, arena_copy(results, name, strlen(name) + 1)};
   return kept->copy;
}

static struct gen_ir_line *
list_ir(const struct gen_map_notes *notes, const nir_shader *nir,
        arena *results)
{
   struct kept_name names[REMEMBERED_NAMES] = {0};
   struct gen_ir_line *ir =
      arena_zalloc(results, struct gen_ir_line, nir->instrs.count);

   ir[NIR_NONE].registers = notes->registers[NIR_NONE];
   nir_foreach_ref(nir, ref) {
      uint32_t line = nir_instr_at(nir, ref)->line;
      if (line)
         ir[ref].source = nir->lines.data[line];
      ir[ref].source.file = keep_name(names, ir[ref].source.file, results);
      ir[ref].registers = notes->registers[ref];
   }
   return ir;
}

static void
add_text(struct gen_ir_line *ir, const nir_shader *nir, arena *scratch,
         arena *results)
{
   char *text = nir_instrs_text(nir, results, scratch);

   nir_foreach_ref(nir, ref) {
      if (!nir_is_literal(nir, ref))
         ir[ref].text = strsep(&text, "\n");
   }
}

const struct gen_source_map *
gen_make_source_map(const struct gen_map_notes *notes, const nir_shader *nir,
                    const mir_shader *s, bool ir_text, arena *results)
{
   struct gen_ir_line *ir = list_ir(notes, nir, results);
   struct gen_code_line *code =
      arena_alloc(results, struct gen_code_line, s->insts.count);
   struct gen_source_map map = {ir, code, nir->instrs.count, 0};

   if (ir_text)
      add_text(ir, nir, s->arena, results);
   for (uint32_t i = 0; i < s->insts.count; i++) {
      const mir_inst *inst = &s->insts.data[i];
      if (inst->opcode != MIR_OP_DO) {
         code[map.num_code++] = (struct gen_code_line){
            notes->offsets[i], inst->origin, notes->costs[i]};
      }
   }
   return arena_copy(results, &map, sizeof(map));
}

struct nir_line
gen_source_at(const struct gen_source_map *map, uint32_t offset)
{
   uint32_t low = 0, high = map->num_code;

   while (high - low > 1) {
      uint32_t middle = low + (high - low) / 2;
      *(map->code[middle].offset <= offset ? &low : &high) = middle;
   }
   return map->ir[map->code[low].ir].source;
}
