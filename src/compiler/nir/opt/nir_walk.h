/* Copies a shader by recursive descent, for passes that emit its parts several
 * times, out of order or with phis of their own. Like nir_copy(), it leaves out
 * what constant conditions make unreachable.
 */
#pragma once

#include "compiler/nir/opt/nir_flow.h"

/* Places that hold a value which changes inside an if or a loop. */
typedef VEC(nir_ref *) nir_slots;

/* The breaks emitted so far for one loop. */
struct nir_exits {
   struct nir_exits *outer;
   nir_ref end; /* The endloop in b->from. */
   nir_slots slots;
   /* For each break, a value for each exit phi and then for each slot. */
   VEC(nir_ref) values;
   unsigned count;
};

/* A pass makes this the first member of its own state. */
struct nir_walk {
   nir_builder *b;
   struct nir_flow flow;

   /* Emits one instruction, or a whole if or loop with its phis. */
   void (*visit)(struct nir_walk *w, nir_ref ref);
   /* Optional: the slots that need phis at the if or loop that starts here. */
   nir_slots (*changed_slots)(struct nir_walk *w, nir_ref start);

   struct nir_exits *exits; /* Of the innermost loop. */
   unsigned depth;          /* Of what is being emitted. */
   bool left;               /* No lane gets here: all have taken a break. */
};

void nir_walk_shader(struct nir_walk *w);

/* Visits [start, end), or as much of it as lanes reach. */
void nir_walk_range(struct nir_walk *w, nir_ref start, nir_ref end);

/* Visits arm 0 (then) or 1 (else) of an if. */
void nir_walk_arm(struct nir_walk *w, nir_ref start, unsigned arm);

/* Maps the phis after a marker to one of their sources, all at once. */
void nir_walk_choose_phis(struct nir_walk *w, nir_ref marker, unsigned source);

/* What `visit` does when the pass has nothing to change. */
void nir_walk_copy(struct nir_walk *w, nir_ref ref);

/* The parts of copying a loop. */
void nir_walk_push_loop(struct nir_walk *w, struct nir_exits *exits,
                        nir_ref loop);
void nir_walk_break(struct nir_walk *w, nir_ref ref, nir_ref condition);
void nir_walk_pop_loop(struct nir_walk *w);
