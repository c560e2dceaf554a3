/* The words of the text form, for the printer and the parser alike. */
#pragma once

#include "compiler/nir/nir.h"

#define NIR_NUM_FLAG_NAMES 6
#define NIR_NUM_RESOURCE_TYPES (NIR_RESOURCE_IMAGE + 1)
#define NIR_NUM_PROPERTIES 20

extern const char *const nir_flag_names[NIR_NUM_FLAG_NAMES]; /* By bit. */
extern const char *const nir_resource_type_names[NIR_NUM_RESOURCE_TYPES];

/* The name of each source of tex that starts a group, else NULL. */
extern const char *const nir_tex_src_names[NIR_TEX_SRC_COUNT];

/* A field of nir_shader that is `count` numbers of `size` bytes. */
struct nir_property {
   const char *name;
   uint16_t offset;
   uint8_t size, count;
   uint32_t max;
};

extern const struct nir_property nir_properties[NIR_NUM_PROPERTIES];
