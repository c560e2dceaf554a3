/* A compute thread: its place in the dispatch, barriers, and its end. */
#include "intel/compiler/select/select.h"

/* Where r0 has the barrier's number, which goes in the same dword of a message.
 */
#define BARRIER_DWORD 2
#define GEN9_BARRIER_BITS 0x8f000000u
#define GEN12_BARRIER_BITS 0x7f000000u

/* On Gen9, tells the spawner that the thread owns no URB entry. */
#define GEN9_END_WITHOUT_URB 0x10u

static void
begin(struct selector *sel)
{
   select_pushed_payload(sel);
   sel->inputs = select_payload(sel, 1);
   sel->kernel->uses_barrier = false;
}

static bool
select_input(struct selector *sel, nir_ref ref)
{
   mir_reg r0 = sel->r0;

   switch (nir_op_at(sel->nir, ref)) {
   case nir_op_load_workgroup_id:
      select_set_components(sel, ref,
                            (mir_reg[]){mir_element(r0, 1), mir_element(r0, 6),
                                        mir_element(r0, 7)});
      return true;
   case nir_op_load_subgroup_id:
      sel->values[ref] = mir_element(sel->inputs, 0);
      return true;
   default: return false;
   }
}

void
select_wait_at_barrier(struct selector *sel, unsigned opcode, mir_reg id,
                       uint32_t bits)
{
   mir_shader *s = sel->s;
   bool is_gen9 = s->device->ver < 12;
   mir_reg payload = mir_new_block(s, 1);
   mir_builder ordered = mir_kept(mir_unmasked(s, 1));

   mir_mov(mir_unmasked(s, 8), payload, mir_ud(0));
   mir_op2(mir_unmasked(s, 1), opcode, mir_element(payload, BARRIER_DWORD), id,
           mir_ud(bits));

   ordered.ctl.memory = MIR_MEMORY_WRITE;
   select_raw_send(ordered, GEN_SFID_GATEWAY, GEN_GATEWAY_BARRIER,
                   SELECT_NO_BLOCK, (struct select_block){payload, 1},
                   SELECT_NO_BLOCK);
   if (is_gen9) {
      mir_reg notification = mir_arf(GEN_ARF_NOTIFICATION, 0, GEN_TYPE_UD);
      mir_op1(ordered, GEN_OP_WAIT, notification, notification);
   } else {
      ordered.ctl.function = GEN_SYNC_BAR;
      mir_op0(ordered, GEN_OP_SYNC);
   }
   sel->kernel->uses_barrier = true;
}

void
select_workgroup_barrier(struct selector *sel)
{
   select_wait_at_barrier(sel, GEN_OP_AND, mir_element(sel->r0, BARRIER_DWORD),
                          sel->s->device->ver < 12 ? GEN9_BARRIER_BITS
                                                   : GEN12_BARRIER_BITS);
}

static void
end_thread(struct selector *sel)
{
   mir_builder b = mir_unmasked(sel->s, 8);
   struct select_block header = select_gather(b, &sel->r0, 1, true);

   select_raw_send(mir_kept(b), GEN_SFID_THREAD_SPAWNER,
                   sel->s->device->ver < 12 ? GEN9_END_WITHOUT_URB : 0,
                   SELECT_NO_BLOCK, header, SELECT_NO_BLOCK)
      ->eot = true;
}

const struct select_stage select_compute = {NULL, begin, select_input,
                                            end_thread};
