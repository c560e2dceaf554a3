/* Vertex fetch and the vertex stage: from an index to a URB entry. */
#pragma once

#include "intel/isl/isl.h"
#include "intel/sim/raster/urb_stage.h"

#define EXTENDED_PARAMETERS 3

struct draw_parameters {
   struct gen_primitive primitive;
   uint32_t extended[EXTENDED_PARAMETERS];
};

struct vertex_key {
   uint32_t index; /* From the index buffer, or counting from 0. */
   uint32_t instance;
};

struct fetch_element {
   const uint8_t *data; /* NULL if nothing is read. */
   uint32_t size, stride, offset;
   const struct isl_format_info *format;
   struct gen_vf_instancing instancing;
   unsigned dwords;    /* 4, or 8 for the widest 64-bit formats. */
   uint8_t sources[8]; /* Where each dword comes from. */
};

struct vertex_stage {
   struct fetch_element elements[MAX_VERTEX_ELEMENTS];
   unsigned element_count;
   uint32_t extended[EXTENDED_PARAMETERS];
   uint32_t first_vertex, first_instance, first_vertex_id;

   struct gen_vs vs;
   struct sim_vertex_thread thread;
   unsigned slots; /* Of each entry. */
};

void vertex_stage_init(struct vertex_stage *stage, struct streamer *s,
                       const struct draw_parameters *draw);

/* Fills stage->slots slots for each key. */
void vertex_stage_run(const struct vertex_stage *stage, struct streamer *s,
                      const struct vertex_key *keys, uint32_t count,
                      union slot *entries);
