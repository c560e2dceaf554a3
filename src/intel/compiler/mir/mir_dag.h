/* The dependencies between the instructions of a stretch of straight-line
 * code, for both schedulers. Stretches are cut at a fixed length, which keeps
 * scheduling linear in the size of the shader.
 */
#pragma once

#include "intel/compiler/mir/mir_passes.h"

#define MIR_DAG_END UINT32_MAX

struct mir_edge {
   uint32_t next; /* The next edge of the same node, or MIR_DAG_END. */
   uint16_t node;
   uint16_t latency;
};

struct mir_node {
   uint32_t first_edge;
   uint16_t num_blockers; /* Edges that lead here. */
   uint16_t latency;
};

struct mir_dag {
   mir_shader *s;
   uint32_t max_size;
   bool backwards; /* Edges lead to earlier instructions. */

   /* The current stretch. Node i is instruction first + i. */
   uint32_t first, count;
   struct mir_node *nodes;
   VEC(struct mir_edge) edges;

   struct mir_dag_resource *resources;
   VEC(struct mir_dag_reader) readers;
   mir_inst *spare;
};

/* `num_units` is the shader's, or after allocation the number of registers. */
void mir_dag_init(struct mir_dag *dag, mir_shader *s, uint32_t num_units,
                  uint32_t max_size, bool backwards);

/* Moves on to the next stretch worth scheduling, if there is one. */
bool mir_dag_advance(struct mir_dag *dag);
void mir_dag_build(struct mir_dag *dag);

/* Puts the stretch's instructions in the order of these nodes. */
void mir_dag_reorder(struct mir_dag *dag, const uint16_t *order);

#define mir_foreach_edge(dag, node, edge)                                      \
   for (uint32_t edge = (dag)->nodes[node].first_edge; edge != MIR_DAG_END;    \
        edge = (dag)->edges.data[edge].next)
