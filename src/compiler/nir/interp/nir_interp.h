/* Runs the IR as it stands, before or after any pass, to say what it means.
 * A subgroup's lanes run in lockstep under a mask, and join again at the end
 * of each if and loop. Nothing here is shared with a back end.
 *
 * Textures, images and vertex data are ERROR_UNSUPPORTED. An error's place is
 * the instruction at fault.
 */
#pragma once

#include "compiler/nir/nir.h"

#define NIR_INTERP_MAX_WIDTH 32

/* A subgroup that runs more instructions is taken to be endless. */
#define NIR_INTERP_STEP_LIMIT 10000000u
#define NIR_INTERP_AUDITED_STEP_LIMIT 20000u

/* Outside a buffer, loads give zero and stores are dropped. */
struct nir_interp_buffer {
   uint32_t set, binding, element;
   uint64_t address; /* For access by address. */
   void *data;
   uint32_t size;
};

struct nir_interp_options {
   const nir_shader *shader;
   unsigned width;         /* Lanes in a subgroup: 4, 8, 16 or 32. */
   unsigned subgroup_size; /* What the shader is told; 0 means the width. */

   const struct nir_interp_buffer *buffers;
   unsigned num_buffers;
   void *push_constants;
   uint32_t push_bytes;

   /* Two choices that a well-defined program cannot observe: the value of
    * undefined words, and whether subgroups take their turns backwards.
    */
   uint32_t undefined;
   bool backwards;

   uint64_t *executed; /* A count for each nir_op to add to, or NULL. */
   struct nir_interp_audit *audit; /* Or NULL. */
};

/* With an audit, a run of the front end's output fails with ERROR_INVALID
 * unless every correct compilation must leave the same bits. One audit serves
 * one dispatch, or all the subgroups of one draw.
 */
struct nir_interp_audit *
nir_interp_audit_create(const struct nir_interp_options *options, arena *a);

bool nir_interp_dispatch(const struct nir_interp_options *options,
                         const uint32_t groups[3], struct error *error);

struct nir_interp_pixel {
   uint32_t x, y;
   float depth;
   bool front_facing;
   bool live; /* Going in, covered. Coming out, also not discarded. */
   uint8_t written[SLOT_COUNT]; /* Sets of components. */
   uint32_t outputs[SLOT_COUNT][4];
};

/* Shades one subgroup of whole quads, each in the order top left, top right,
 * bottom left, bottom right.
 */
bool nir_interp_shade(const struct nir_interp_options *options,
                      struct nir_interp_pixel *pixels, unsigned count,
                      struct error *error);
