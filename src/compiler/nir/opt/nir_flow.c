/* Numbers the breaks, and finds where they leave nothing running. */
#include "compiler/nir/opt/nir_flow.h"

struct frame {
   nir_ref start;
   struct frame *loop;
   uint16_t breaks; /* Of a loop, so far. */
   bool has_break;
   bool left; /* Every lane has left the current arm or body. */
};

static void
close_if(struct nir_flow *flow, struct frame *top)
{
   nir_ref middle = nir_marker_link(flow->s, top->start);
   flow->at[top->start].has_break = top->has_break;
   top[-1].has_break |= top->has_break;
   top[-1].left |= flow->at[middle].unreached && top->left;
}

struct nir_flow
nir_analyze_flow(const nir_shader *s, arena *a)
{
   struct nir_flow flow = {
      .s = s,
      .at = arena_alloc(a, struct nir_marker, s->instrs.count),
   };
   struct frame frames[NIR_MAX_DEPTH + 1], *top = frames;
   *top = (struct frame){.loop = top};

   nir_foreach_ref(s, ref) {
      if (!(nir_info_at(s, ref)->flags & NIR_OP_CONTROL_FLOW))
         continue;

      flow.at[ref] = (struct nir_marker){.unreached = top->left};
      switch (nir_op_at(s, ref)) {
      case nir_op_if:
         top[1] = (struct frame){.start = ref, .loop = top->loop};
         top++;
         break;
      case nir_op_loop:
         top++;
         *top = (struct frame){.start = ref, .loop = top};
         break;
      case nir_op_else: top->left = false; break;
      case nir_op_endif: close_if(&flow, top--); break;
      case nir_op_endloop: top--; break;
      default:
         flow.at[ref].exit = top->loop->breaks++;
         top->has_break = true;
         top->left |= nir_is_const_value(s, nir_src_at(s, ref, 0), true);
         break;
      }
      flow.max_depth = MAX2(flow.max_depth, (unsigned)(top - frames));
   }
   return flow;
}
