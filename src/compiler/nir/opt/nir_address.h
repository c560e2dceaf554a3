/* A memory access's address, as a base and a constant offset from it. */
#pragma once

#include "compiler/nir/opt/nir_opt_util.h"

/* Memory of different classes never overlaps. */
enum nir_memory_class {
   NIR_CLASS_READ_ONLY,
   NIR_CLASS_DEVICE, /* Any two buffers or images may be the same memory. */
   NIR_CLASS_SHARED,
   NIR_CLASS_SCRATCH,
   NIR_CLASS_COUNT,
};

/* Accesses with equal bases are a known distance apart. It has no padding. */
struct nir_base {
   uint16_t load_op; /* Stands for the address space. */
   uint16_t flags;
   nir_ref buffer; /* Or the high half of a global address. */
   nir_ref start;  /* NIR_NONE for a constant address. */
   uint32_t bias;  /* Added to `start` with no carry into the high half. */
};

struct nir_address {
   struct nir_base base;
   uint32_t offset;
};

/* Sets the start and the offset of a zeroed address. */
void nir_split_sum(const nir_shader *s, nir_ref sum,
                   struct nir_address *address);

/* Returns false for anything but a load or store that may be merged. */
bool nir_parse_address(const nir_shader *s, const nir_instr *instr,
                       struct nir_address *address);

/* Writes the sources for an address in b->from, and returns how many. */
unsigned nir_build_address(nir_builder *b, const struct nir_address *address,
                           nir_ref srcs[2]);

/* How many sources of a load or a store are its address. Values follow. */
static inline unsigned
nir_num_address_srcs(nir_op op)
{
   return op == nir_op_store_scratch ? 1 : nir_op_infos[op].num_srcs;
}

enum nir_memory_class nir_memory_class(const nir_instr *instr);
