#include "intel/compiler/mir/mir_dag.h"

/* What instructions are ordered by, besides units. */
enum {
   RESOURCE_FLAG,
   RESOURCE_ADDRESS = RESOURCE_FLAG + 4,
   RESOURCE_ACCUMULATOR,
   RESOURCE_MEMORY,
   RESOURCE_SPILLS,
   RESOURCE_FIRST_UNIT,
};

/* Positions count from 1, so anything up to dag->first is from an earlier
 * stretch and nothing has to be cleared in between.
 */
struct mir_dag_resource {
   uint32_t written_at, read_at;
   uint32_t readers; /* Since the write, if read_at is in this stretch. */
};

struct mir_dag_reader {
   uint32_t next;
   uint16_t node;
};

void
mir_dag_init(struct mir_dag *dag, mir_shader *s, uint32_t num_units,
             uint32_t max_size, bool backwards)
{
   max_size = MIN2(max_size, s->insts.count);
   *dag = (struct mir_dag){
      .s = s,
      .max_size = max_size,
      .backwards = backwards,
      .nodes = arena_alloc(s->arena, struct mir_node, max_size),
      .resources = arena_zalloc(s->arena, struct mir_dag_resource,
                                RESOURCE_FIRST_UNIT + num_units),
      .spare = arena_alloc(s->arena, mir_inst, max_size),
   };
   vec_reserve(s->arena, &dag->edges, 4 * max_size);
   vec_reserve(s->arena, &dag->readers, 4 * max_size);
}

static bool
is_fixed(const mir_inst *inst)
{
   return mir_is_control_flow(inst) || inst->eot;
}

bool
mir_dag_advance(struct mir_dag *dag)
{
   const mir_inst *insts = dag->s->insts.data;

   for (dag->first += dag->count; dag->first < dag->s->insts.count;
        dag->first += dag->count + 1) {
      dag->count = 0;
      while (dag->count < dag->max_size &&
             !is_fixed(&insts[dag->first + dag->count]))
         dag->count++;
      if (dag->count > 2)
         return true;
   }
   return false;
}

static inline void
add_edge(struct mir_dag *dag, unsigned earlier, unsigned later,
         unsigned latency)
{
   struct mir_node *from = &dag->nodes[dag->backwards ? later : earlier];
   unsigned to = dag->backwards ? earlier : later;

   /* The registers of one operand mostly repeat the edge just made. */
   if (from->first_edge != MIR_DAG_END) {
      struct mir_edge *last = &dag->edges.data[from->first_edge];
      if (last->node == to) {
         last->latency = MAX2(last->latency, latency);
         return;
      }
   }

   *vec_append(dag->s->arena, &dag->edges) =
      (struct mir_edge){from->first_edge, to, latency};
   from->first_edge = dag->edges.count - 1;
   dag->nodes[to].num_blockers++;
}

static inline void
follow_writer(struct mir_dag *dag, const struct mir_dag_resource *r,
              unsigned node, bool waits)
{
   if (r->written_at <= dag->first)
      return;

   unsigned writer = r->written_at - 1 - dag->first;
   if (writer != node)
      add_edge(dag, writer, node, waits ? dag->nodes[writer].latency : 0);
}

static inline void
read_resource(struct mir_dag *dag, unsigned node, uint32_t resource)
{
   struct mir_dag_resource *r = &dag->resources[resource];
   follow_writer(dag, r, node, resource != RESOURCE_MEMORY);

   uint32_t next = r->read_at > dag->first ? r->readers : MIR_DAG_END;
   *vec_append(dag->s->arena, &dag->readers) =
      (struct mir_dag_reader){next, node};
   r->readers = dag->readers.count - 1;
   r->read_at = dag->first + node + 1;
}

static inline void
write_resource(struct mir_dag *dag, unsigned node, uint32_t resource)
{
   struct mir_dag_resource *r = &dag->resources[resource];
   bool was_read = r->read_at > dag->first;

   /* A reply that nobody read must still arrive before it is overwritten. */
   follow_writer(dag, r, node,
                 !was_read && resource >= RESOURCE_FIRST_UNIT &&
                    r->written_at > dag->first &&
                    dag->s->insts.data[r->written_at - 1].reply_size);
   for (uint32_t i = was_read ? r->readers : MIR_DAG_END; i != MIR_DAG_END;
        i = dag->readers.data[i].next) {
      if (dag->readers.data[i].node != node)
         add_edge(dag, dag->readers.data[i].node, node, 0);
   }
   r->read_at = 0;
   r->written_at = dag->first + node + 1;
}

static void
add_special_resources(struct mir_dag *dag, unsigned node, const mir_inst *inst)
{
   foreach_bit(flag, mir_flags_read(inst))
      read_resource(dag, node, RESOURCE_FLAG + flag);
   foreach_bit(flag, mir_flags_written(inst))
      write_resource(dag, node, RESOURCE_FLAG + flag);

   if (mir_reads_address(inst))
      read_resource(dag, node, RESOURCE_ADDRESS);
   if (mir_is_arf(inst->dst, GEN_ARF_ADDRESS) ||
       inst->opcode == MIR_OP_MOV_INDIRECT)
      write_resource(dag, node, RESOURCE_ADDRESS);
   if (mir_is_arf(inst->dst, GEN_ARF_ACCUMULATOR) || inst->ctl.acc_write)
      write_resource(dag, node, RESOURCE_ACCUMULATOR);

   if (inst->ctl.memory == MIR_MEMORY_READ)
      read_resource(dag, node, RESOURCE_MEMORY);
   else if (inst->ctl.memory == MIR_MEMORY_WRITE)
      write_resource(dag, node, RESOURCE_MEMORY);
   if (inst->opcode == MIR_OP_SPILL || inst->opcode == MIR_OP_FILL)
      write_resource(dag, node, RESOURCE_SPILLS);
}

static bool
is_plain_alu(const mir_inst *inst)
{
   return inst->opcode < GEN_OP_COUNT && !mir_is_send(inst) &&
          !inst->ctl.predicate && !inst->ctl.cmod && !inst->ctl.acc_write &&
          !inst->ctl.memory && inst->dst.file != MIR_ARF &&
          inst->src[0].file != MIR_ARF;
}

void
mir_dag_build(struct mir_dag *dag)
{
   dag->edges.count = dag->readers.count = 0;

   for (unsigned node = 0; node < dag->count; node++) {
      const mir_inst *inst = &dag->s->insts.data[dag->first + node];
      dag->nodes[node] = (struct mir_node){MIR_DAG_END, 0, mir_latency(inst)};

      mir_foreach_src(inst, i) {
         struct mir_units units = mir_src_units(dag->s, inst, i);
         for (unsigned k = 0; k < units.count; k++)
            read_resource(dag, node, RESOURCE_FIRST_UNIT + units.first + k);
      }
      if (!is_plain_alu(inst))
         add_special_resources(dag, node, inst);

      struct mir_units units = mir_dst_units(dag->s, inst);
      for (unsigned k = 0; k < units.count; k++)
         write_resource(dag, node, RESOURCE_FIRST_UNIT + units.first + k);
   }
}

void
mir_dag_reorder(struct mir_dag *dag, const uint16_t *order)
{
   mir_inst *insts = dag->s->insts.data + dag->first;

   memcpy(dag->spare, insts, dag->count * sizeof(*insts));
   for (unsigned i = 0; i < dag->count; i++)
      insts[i] = dag->spare[order[i]];
}
