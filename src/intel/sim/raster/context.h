/* The 3D state that takes more than the latest packet of its kind to know. */
#pragma once

#include "intel/genxml/gen_3d.h"
#include "intel/sim/pool.h"
#include "intel/sim/streamer/streamer.h"

#define MAX_VERTEX_BUFFERS 33
#define MAX_VERTEX_ELEMENTS 34
#define CONSTANT_BUFFERS 4
#define STREAMS 4
#define STREAM_BUFFERS 4
#define MAX_STREAM_PARTS 128

enum stage {
   STAGE_VERTEX,
   STAGE_HULL,
   STAGE_DOMAIN,
   STAGE_GEOMETRY,
   STAGE_PIXEL,
   STAGE_COUNT,
   URB_STAGES = STAGE_PIXEL,
};

struct raster_context {
   struct gen_vertex_buffer buffers[MAX_VERTEX_BUFFERS];
   struct gen_vertex_element elements[MAX_VERTEX_ELEMENTS];
   struct gen_vf_instancing instancing[MAX_VERTEX_ELEMENTS];
   unsigned element_count;
   struct gen_urb_vs urb[URB_STAGES];
   struct gen_constant_buffer constants[STAGE_COUNT][CONSTANT_BUFFERS];
   struct gen_so_buffer stream_buffers[STREAM_BUFFERS];
   struct gen_so_decl_list stream_layout;
   struct gen_stream_part stream_parts[MAX_STREAM_PARTS];
};

/* The fields of the latest packet of a kind. */
#define LATEST(s, name, NAME)                                                  \
   gen_unpack_##name(streamer_ver(s), streamer_packet(s, GEN_CMD_##NAME))

#define refuse_if(s, condition, feature)                                       \
   ((condition) ? streamer_unmodelled(s, feature) : (void)0)

/* The values of the fields that override what the hardware would decide. */
enum {
   FORCE_OFF = 1,
   FORCE_ON = 2,
};

/* Element `index` of an array in the dynamic state. */
const uint32_t *raster_dynamic_state(struct streamer *s, uint32_t offset,
                                     unsigned index, unsigned dwords,
                                     const char *what);

const char *raster_stage_name(enum stage stage);
unsigned raster_log2_samples(struct streamer *s);
struct sim_constants raster_push_constants(struct streamer *s,
                                           enum stage stage);
struct sim_bindings raster_bindings(struct streamer *s, enum stage stage);

/* sim_run_parallel(), with a fault for a failure. */
void raster_run_jobs(struct streamer *s, uint32_t count, sim_task *job,
                     void *data);

/* draw.c */
void raster_draw(struct streamer *s, const uint32_t *dw, unsigned length);
