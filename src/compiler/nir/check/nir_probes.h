/* Probes: the places at which a shader shows its values to an observer, which
 * can then tell what it does wrong. A probe decides nothing itself.
 */
#pragma once

#include "compiler/nir/nir_builder.h"

/* Each comment starts with the arguments. */
enum nir_probe_kind {
   /* What names the invocation. Compute: its workgroup and local index.
    * Fragment: x and y as floats, and whether it is a helper. Vertex: its
    * vertex and instance. Otherwise: its primitive, and its number if any.
    */
   NIR_PROBE_BEGIN,
   NIR_PROBE_DEMOTE, /* None. Sent by the lanes that leave; also for OpKill. */
   NIR_PROBE_TERMINATE,

   /* None. These are sent once for the thread. */
   NIR_PROBE_END,
   NIR_PROBE_DERIVATIVE,
   NIR_PROBE_BARRIER,
   NIR_PROBE_SUBGROUP_BARRIER,
   NIR_PROBE_FENCE,

   /* In these three, a write's `data` is a hash of what it writes. */

   /* Descriptor, offset, data. If asked, replies 0 to skip the access. */
   NIR_PROBE_DESCRIPTOR,
   NIR_PROBE_SHARED,  /* Offset, data. */
   NIR_PROBE_ADDRESS, /* Low, high, data. Replies 0 to skip the access. */
   /* These two are sent only by the lanes that are wrong. */
   NIR_PROBE_STRAY_INDEX,        /* Index, length or 0 if it wraps. */
   NIR_PROBE_UNRELATED_POINTERS, /* Two descriptors. */

   NIR_PROBE_POISON,   /* None. Replies with poison. */
   NIR_PROBE_VARIABLE, /* What was read of one. */
   /* These two reply with poison if the result is undefined, and else with 0.
    */
   NIR_PROBE_OTHER_LANE, /* The lane that is read. */
   NIR_PROBE_ATOMIC,     /* None. */
   /* A value that must be defined, for a texel its descriptor, and its trail.
    * Replies with the value, with zeros for its poison.
    */
   NIR_PROBE_USE,

   NIR_PROBE_PRINT_ARGUMENT, /* Low, high. */
   NIR_PROBE_PRINT,          /* None. */
};

enum nir_use {
   NIR_USE_NONE,
   NIR_USE_BRANCH,
   NIR_USE_ADDRESS,
   NIR_USE_DIVISION, /* Of 64 bits, which is a loop. */
   /* These only store it. */
   NIR_USE_STORE,
   NIR_USE_TEXEL,
   NIR_USE_OUTPUT,
};

enum nir_access {
   NIR_ACCESS_READ,
   NIR_ACCESS_WRITE,
   NIR_ACCESS_ATOMIC,
};

#define NIR_PROBE_ARGUMENTS 4

/* A descriptor argument is an element of a resource, or for this one the
 * identity that the back end gives it.
 */
#define NIR_PROBE_SELECTED UINT16_MAX
#define NIR_PROBE_NO_RESOURCE (UINT16_MAX - 1)

/* A set of the places at which poison may have arisen. In a large shader,
 * several share one bit.
 */
typedef uint64_t nir_origins;
#define NIR_ORIGIN_COUNT 63

struct nir_probe {
   struct nir_line place;
   /* For a use, what may reach it. For a source of poison, its own bit. */
   nir_origins origins;

   /* Those that are constants are not sent. */
   uint32_t constants[NIR_PROBE_ARGUMENTS];
   uint8_t sent; /* A set of arguments. */

   uint8_t kind;   /* enum nir_probe_kind */
   uint8_t use;    /* enum nir_use */
   uint8_t access; /* enum nir_access */
   uint16_t resources[2];
   uint16_t bytes; /* 0 if an access has no offset; 1 for a texel. */
   uint8_t scalar_bytes;
   uint8_t slot, component; /* Of an output or a texel. */
   bool is_texel, is_sampler, is_non_uniform;
};

struct nir_probes {
   uint32_t first; /* The number of the first. */
   VEC(struct nir_probe) list;
   const struct nir_resource *resources;
   bool prints;
};

#define NIR_MAX_PROBES (1u << 19)

struct nir_probe_options {
   uint32_t first;
   bool bounds; /* Of buffers that descriptors name. */
   bool races;
};

/* Runs after the optimizer and linking, and before all lowering. `probes` is
 * zeroed, and comes to point only into `results`.
 */
void nir_insert_probes(nir_builder *b, const struct nir_probe_options *options,
                       struct nir_probes *probes, arena *results);
