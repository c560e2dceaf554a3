/* A whole kernel, decoded, for the disassembler and the validator. */
#pragma once

#include "intel/isa/gen_bits.h"

struct gen_kernel_inst {
   struct gen_inst inst;
   uint32_t offset;
   bool is_target;
};

struct gen_kernel {
   const struct gen_device *device;
   struct gen_kernel_inst *insts;
   uint32_t count;
   uint32_t end; /* The offset after the last instruction. */
   bool end_is_target;
};

#define gen_kernel_foreach(kernel, at)                                         \
   for (const struct gen_kernel_inst *at = (kernel)->insts;                    \
        at < (kernel)->insts + (kernel)->count; at++)

/* On success, the caller frees kernel->insts. */
bool gen_kernel_decode(const struct gen_device *device, const uint8_t *code,
                       size_t size, struct gen_kernel *kernel,
                       struct error *error);

/* The instruction that starts at this offset, or NULL. */
struct gen_kernel_inst *gen_kernel_find(const struct gen_kernel *kernel,
                                        int64_t offset);

/* Reports what is wrong with an instruction, beside its text. Returns false. */
bool gen_kernel_fault(const struct gen_kernel *kernel,
                      const struct gen_kernel_inst *at, const char *rule,
                      struct error *error);
