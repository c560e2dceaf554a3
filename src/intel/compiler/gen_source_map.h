/* Makes a kernel's gen_source_map from notes taken on the way. */
#pragma once

#include "intel/compiler/mir/mir_passes.h"

struct gen_map_notes {
   uint32_t *registers; /* For each nir_ref. */
   /* For each finished machine instruction. */
   struct gen_stats *costs;
   uint32_t *offsets;
};

/* Before allocation, while the demand may still exceed the registers. */
void gen_note_demand(struct gen_map_notes *notes, const nir_shader *nir,
                     const mir_shader *s, const struct mir_liveness *live);

/* For what mir_measure() and mir_encode() write. */
void gen_make_room_for_notes(struct gen_map_notes *notes, const mir_shader *s);

const struct gen_source_map *
gen_make_source_map(const struct gen_map_notes *notes, const nir_shader *nir,
                    const mir_shader *s, bool ir_text, arena *results);
