/* Runs kernels that are written in iga64's assembly, so that the bytes come
 * from Intel's assembler and not from our encoder.
 */
#pragma once

#include "intel/isa/gen_isa.h"
#include "intel/sim/tests/check.h"

enum platforms {
   BOTH,
   GEN9,
   GEN12
};

/* The caller destroys the kernel. iga64 can fill in the scoreboard. */
struct sim_kernel *assemble_kernel(const struct gen_device *device,
                                   const char *text, bool add_waits);

/* Likewise, but leaves the machine code in `bytes`, and returns its size. */
size_t assemble_bytes(const struct gen_device *device, const char *text,
                      void *bytes);

/* What every compute case can reach. Dword n of the data is 100 + n. */
#define RIG_DATA_ADDRESS 0x100000000u
#define RIG_DATA_DWORDS 64
#define RIG_BUFFER 1                /* The first 16 dwords of the data, raw. */
#define RIG_BINDLESS_HANDLE 0x3000u /* The 16 after those. */
#define RIG_SHARED_BYTES 64
#define RIG_SCRATCH_BYTES 2048

/* A SIMD8 compute thread. It finds 0 to 7 in r1, `a` in r2, `b` in r3 and zeros
 * in r10, and leaves its result in r10.
 */
struct compute_case {
   const char *name;
   const char *text;
   uint32_t result[8];
   uint32_t a[8], b[8];
   const char *fault; /* Part of the message, if it must not succeed. */
   enum platforms platforms;
   bool own_waits; /* The text has all its scoreboard annotations. */
   bool own_end;
   unsigned threads;
   uint32_t right_mask;
   struct sim_options options;
   void (*bind)(struct sim *sim);
   /* Makes of the first instruction what iga64 has no syntax for. */
   void (*edit)(struct gen_inst *inst);
};

/* Returns the exit status. */
int run_compute_cases(const struct compute_case *cases, size_t count);

/* Fails unless the error has this in its message. */
void assert_fault(bool succeeded, const struct error *error, const char *part);
