/* One row per supported GPU. */
#pragma once

#include "util/macros.h"

#define GEN_GRF_BYTES 32
#define GEN_GRF_COUNT 128

/* The payload of a message that ends the thread starts here or above. */
#define GEN_FIRST_EOT_GRF 112

struct gen_device {
   const char *name; /* As -p takes it. */
   const char *full_name;
   const char *iga_platform;
   uint16_t pci_id;
   uint8_t ver;
   uint8_t max_workgroup_threads;
   uint32_t max_shared_bytes;

   bool has_64bit_types;
   bool has_32x32_multiply;
   bool has_pow;
   bool has_dp4a;
   bool has_plane_instruction;
   bool has_software_scoreboard;
   bool has_fused_eus;

   struct {
      bool read_flags_before_eot;
      bool else_joins_at_nop;
      bool pow_before_two_register_write;
      bool pixels_need_an_input; /* A header-only payload hangs. */
      bool dual_source_only_simd8;
      bool predicate_nomask_sends;
      bool clear_accumulator_before_eot;
      bool first_instruction_needs_channel;
   } errata;
};

extern const struct gen_device gen_device_skl, gen_device_tgl;

/* Returns NULL for an unknown one. */
const struct gen_device *gen_device_by_name(const char *name);
const struct gen_device *gen_device_by_pci_id(uint32_t pci_id);
