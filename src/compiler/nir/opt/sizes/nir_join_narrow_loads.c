/* Joins 8- or 16-bit loads from ascending, neighbouring addresses into one load
 * of a vector, which nir_lower_narrow() then reads four bytes at a time.
 *
 * The vector is loaded where its first part was, so a run ends at whatever may
 * change its memory. It may straddle the end of a buffer, so this is not for
 * robust access.
 */
#include "compiler/nir/opt/nir_address.h"

#define MAX_RUN_BYTES 16u
#define OPEN_RUNS 8

struct run {
   nir_ref first; /* Its first load, or NIR_NONE. */
   struct nir_address end;
};

struct part {
   nir_ref first;  /* Of its run; NIR_NONE if it is no narrow load. */
   uint8_t place;  /* In components. */
   uint8_t length; /* Of a first load: the whole run's. */
   nir_ref vector; /* Likewise, in the new shader. */
};

struct joiner {
   const nir_shader *s;
   struct part *parts;
   struct run runs[OPEN_RUNS];
   unsigned oldest;
   bool any;
};

static bool
is_narrow_load(const nir_instr *instr)
{
   return (instr->op == nir_op_load_ssbo || instr->op == nir_op_load_shared) &&
          !(instr->flags & NIR_VOLATILE) &&
          (instr->bit_size == 8 || instr->bit_size == 16);
}

static bool
continues(const struct joiner *j, const struct run *run, const nir_instr *load,
          const struct nir_address *address)
{
   return run->first && !memcmp(&run->end, address, sizeof(*address)) &&
          nir_instr_at(j->s, run->first)->bit_size == load->bit_size &&
          (j->parts[run->first].length + load->num_components) *
                (load->bit_size / 8u) <=
             MAX_RUN_BYTES;
}

static void
add_load(struct joiner *j, nir_ref ref)
{
   const nir_instr *load = nir_instr_at(j->s, ref);
   bool has_buffer = load->op == nir_op_load_ssbo;
   struct nir_address address = {
      .base = {load->op, load->flags, has_buffer ? load->src[0] : NIR_NONE}};
   nir_split_sum(j->s, load->src[has_buffer], &address);

   struct run *run = j->runs;
   while (run < j->runs + OPEN_RUNS && !continues(j, run, load, &address))
      run++;
   if (run == j->runs + OPEN_RUNS) {
      run = &j->runs[j->oldest++ % OPEN_RUNS];
      *run = (struct run){ref, address};
   }

   j->any |= run->first != ref;
   j->parts[ref].first = run->first;
   j->parts[ref].place = j->parts[run->first].length;
   j->parts[run->first].length += load->num_components;
   run->end.offset += load->num_components * (load->bit_size / 8u);
   /* The offsets of a vector's bytes must not wrap. */
   if (run->end.offset < address.offset)
      run->first = NIR_NONE;
}

static bool
may_cross(const nir_instr *load, const nir_instr *other)
{
   if (other->flags & NIR_VOLATILE)
      return false;
   if (other->op == nir_op_store_ssbo || other->op == nir_op_store_shared)
      return nir_memory_class(other) != nir_memory_class(load);
   return nir_op_infos[other->op].flags & NIR_OP_CAN_ELIMINATE;
}

static void
plan(struct joiner *j)
{
   nir_foreach_ref(j->s, ref) {
      const nir_instr *instr = nir_instr_at(j->s, ref);
      if (is_narrow_load(instr)) {
         add_load(j, ref);
      } else if (!(nir_op_infos[instr->op].flags & NIR_OP_CAN_REORDER)) {
         for (struct run *run = j->runs; run < j->runs + OPEN_RUNS; run++) {
            if (!may_cross(nir_instr_at(j->s, run->first), instr))
               run->first = NIR_NONE;
         }
      }
   }
}

static nir_ref
load_from_run(nir_builder *b, const nir_instr *instr, const nir_ref *srcs,
              void *data)
{
   struct part *parts = data, *part = &parts[instr - b->from->instrs.data];
   struct part *first = &parts[part->first];
   nir_ref values[NIR_MAX_COMPONENTS] = {NIR_NONE};

   if (!part->first)
      return NIR_UNCHANGED;
   if (part == first) {
      first->vector = nir_build(b, instr->op, first->length, instr->bit_size,
                                srcs, instr->num_srcs, instr->value);
   }
   for (unsigned i = 0; i < instr->num_components; i++)
      values[i] = nir_extract(b, first->vector, part->place + i);
   return nir_vec_of(b, values, instr->num_components);
}

bool
nir_join_narrow_loads(nir_builder *b)
{
   struct joiner j = {
      .s = b->from,
      .parts = arena_zalloc(b->scratch, struct part, b->from->instrs.count),
   };

   plan(&j);
   if (j.any)
      nir_lower(b, &(struct nir_lowering){load_from_run, j.parts}, 1);
   return j.any;
}
