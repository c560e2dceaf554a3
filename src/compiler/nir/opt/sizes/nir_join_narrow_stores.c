/* Joins a run of 8- or 16-bit stores to ascending, neighbouring addresses into
 * one store of a vector, which nir_lower_narrow() then packs into words.
 *
 * A store waits for its neighbour only across what cannot see it. The joined
 * store may straddle the end of a buffer, so this is not for robust access.
 */
#include "compiler/nir/opt/nir_address.h"

#define MAX_RUN_BYTES 16u

struct run {
   nir_ref first; /* Its first store, or NIR_NONE. */
   struct nir_address address;
   unsigned bit_size, count;
   nir_ref values[MAX_RUN_BYTES]; /* In the new shader. */
};

static_assert(MAX_RUN_BYTES <= NIR_MAX_COMPONENTS, "a run is one vector");

/* Fills `run` with this one store, if it may be part of any. */
static bool
parse_store(const nir_builder *b, nir_ref ref, struct run *run)
{
   const nir_instr *instr = nir_instr_at(b->from, ref);
   if ((instr->op != nir_op_store_ssbo && instr->op != nir_op_store_shared) ||
       (instr->flags & NIR_VOLATILE))
      return false;

   const nir_ref *srcs = nir_srcs(b->from, instr);
   unsigned first_value = nir_num_address_srcs(instr->op);
   *run = (struct run){
      .first = ref,
      .address.base = {instr->op, instr->flags,
                       instr->op == nir_op_store_ssbo ? srcs[0] : NIR_NONE},
      .bit_size = nir_instr_at(b->from, srcs[first_value])->bit_size,
      .count = instr->num_srcs - first_value,
   };
   if ((run->bit_size != 8 && run->bit_size != 16) ||
       run->count * run->bit_size / 8 > MAX_RUN_BYTES)
      return false;

   nir_split_sum(b->from, srcs[first_value - 1], &run->address);
   for (unsigned i = 0; i < run->count; i++)
      run->values[i] = b->map[srcs[first_value + i]];
   return true;
}

static bool
extend(struct run *run, const struct run *next)
{
   uint64_t bytes = run->count * run->bit_size / 8;

   if (!run->first || run->bit_size != next->bit_size ||
       memcmp(&run->address.base, &next->address.base,
              sizeof(struct nir_base)) != 0 ||
       run->address.offset + bytes != next->address.offset ||
       bytes + next->count * next->bit_size / 8 > MAX_RUN_BYTES)
      return false;

   memcpy(run->values + run->count, next->values,
          next->count * sizeof(nir_ref));
   run->count += next->count;
   return true;
}

static void
flush(nir_builder *b, struct run *run)
{
   if (!run->first)
      return;

   nir_op op = nir_op_at(b->from, run->first);
   unsigned count = nir_num_address_srcs(op);
   nir_ref srcs[2 + MAX_RUN_BYTES];
   for (unsigned i = 0; i < count; i++)
      srcs[i] = nir_mapped_src(b, run->first, i);
   memcpy(srcs + count, run->values, run->count * sizeof(nir_ref));

   nir_stand_in_for(b, run->first);
   nir_build(b, op, 0, 0, srcs, count + run->count, 0);
   run->first = NIR_NONE;
}

static bool
may_see(const nir_shader *s, const nir_instr *instr, const struct run *run)
{
   if (nir_op_infos[instr->op].flags & NIR_OP_CAN_REORDER)
      return false;
   return (instr->op != nir_op_load_ssbo && instr->op != nir_op_load_shared) ||
          (instr->flags & NIR_VOLATILE) ||
          nir_memory_class(instr) ==
             nir_memory_class(nir_instr_at(s, run->first));
}

void
nir_join_narrow_stores(nir_builder *b)
{
   struct run run = {NIR_NONE}, next;

   nir_foreach_ref(b->from, ref) {
      if (!parse_store(b, ref, &next)) {
         if (run.first && may_see(b->from, nir_instr_at(b->from, ref), &run))
            flush(b, &run);
         nir_copy(b, ref);
      } else if (!extend(&run, &next)) {
         flush(b, &run);
         run = next;
      }
   }
   flush(b, &run);
}
