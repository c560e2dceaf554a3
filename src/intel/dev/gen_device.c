#include "intel/dev/gen_device.h"

const struct gen_device gen_device_skl = {
   .name = "skl",
   .full_name = "Skylake GT2",
   .iga_platform = "9",
   .pci_id = 0x1912,
   .ver = 9,
   .max_workgroup_threads = 56,
   .max_shared_bytes = 64 * 1024,
   .has_64bit_types = true,
   .has_32x32_multiply = true,
   .has_pow = true,
   .has_plane_instruction = true,
   .errata.read_flags_before_eot = true,
   .errata.pixels_need_an_input = true,
   .errata.else_joins_at_nop = true,
   .errata.pow_before_two_register_write = true,
};

const struct gen_device gen_device_tgl = {
   .name = "tgl",
   .full_name = "Tiger Lake GT2",
   .iga_platform = "12p1",
   .pci_id = 0x9a49,
   .ver = 12,
   .max_workgroup_threads = 64,
   .max_shared_bytes = 64 * 1024,
   .has_dp4a = true,
   .has_software_scoreboard = true,
   .has_fused_eus = true,
   .errata.dual_source_only_simd8 = true,
   .errata.predicate_nomask_sends = true,
   .errata.clear_accumulator_before_eot = true,
   .errata.first_instruction_needs_channel = true,
};

static const struct gen_device *const devices[] = {&gen_device_skl,
                                                   &gen_device_tgl};

const struct gen_device *
gen_device_by_name(const char *name)
{
   for (size_t i = 0; i < ARRAY_SIZE(devices); i++) {
      if (!strcmp(devices[i]->name, name))
         return devices[i];
   }
   return NULL;
}

const struct gen_device *
gen_device_by_pci_id(uint32_t pci_id)
{
   for (size_t i = 0; i < ARRAY_SIZE(devices); i++) {
      if (devices[i]->pci_id == pci_id)
         return devices[i];
   }
   return NULL;
}
