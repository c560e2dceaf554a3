/* A whole kernel, decoded, for the disassembler and the validator. */
#pragma once

#include "intel/isa/gen_bits.h"

struct gen_listed_inst {
   struct gen_inst inst;
   uint32_t offset;
   bool is_target;
};

struct gen_listing {
   const struct gen_device *device;
   struct gen_listed_inst *insts;
   uint32_t count;
   uint32_t end; /* The offset after the last instruction. */
   bool end_is_target;
};

#define gen_listing_foreach(kernel, at)                                        \
   for (const struct gen_listed_inst *at = (kernel)->insts;                    \
        at < (kernel)->insts + (kernel)->count; at++)

/* On success, the caller frees kernel->insts. */
bool gen_listing_decode(const struct gen_device *device, const uint8_t *code,
                        size_t size, struct gen_listing *kernel,
                        struct error *error);

/* The instruction that starts at this offset, or NULL. */
struct gen_listed_inst *gen_listing_find(const struct gen_listing *kernel,
                                         int64_t offset);

/* Reports what is wrong with an instruction, beside its text. Returns false. */
bool gen_listing_fault(const struct gen_listing *kernel,
                       const struct gen_listed_inst *at, const char *rule,
                       struct error *error);
