/* The kernels of calibration.cl, as ocloc compiled them, and what they should
 * compute.
 */
#pragma once

#include "util/macros.h"

#define ITEMS 256
#define GROUP 64
#define OUTPUT_DWORDS (4 * ITEMS)

/* Named as in the .ze_info section. */
enum argument_type {
   ARGUMENT_NONE,
   ARGUMENT_GLOBAL_ID_OFFSET,
   ARGUMENT_LOCAL_SIZE,
   ARGUMENT_ENQUEUED_LOCAL_SIZE,
   ARGUMENT_BUFFER_ADDRESS,
   ARGUMENT_ARG_BYPOINTER,
   ARGUMENT_ARG_BYVALUE,
   ARGUMENT_PRIVATE_BASE_STATELESS,
};

struct argument {
   enum argument_type type;
   unsigned index, offset, size;
};

struct foreign_kernel {
   const char *name; /* NULL ends a table. */
   unsigned simd, shared_bytes, scratch_bytes, local_id_bytes;
   struct argument arguments[16];
   unsigned surfaces[4]; /* One more than the index of each one's argument. */
   size_t size;
   const uint8_t *code;
};

extern const struct foreign_kernel foreign_kernels_skl[];
extern const struct foreign_kernel foreign_kernels_tgllp[];

struct workload {
   uint32_t out[OUTPUT_DWORDS];
   uint32_t a[ITEMS];
   float b[ITEMS];
   uint32_t n;
};

/* What a kernel is there to exercise, as the simulator's counts must show. */
enum feature {
   DIVERGES = 1 << 0,
   USES_BARRIER = 1 << 1,
   USES_SHARED_MEMORY = 1 << 2,
   USES_ATOMICS = 1 << 3,
   SPILLS = 1 << 4,
};

struct expectation {
   const char *name;
   void (*compute)(struct workload *w, uint32_t id); /* One work item. */
   unsigned features;
   float tolerance; /* If not 0, the outputs are floats this close. */
};

/* Returns NULL for an unknown kernel. */
const struct expectation *find_expectation(const char *name);
