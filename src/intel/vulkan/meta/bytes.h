/* Moves boxes of bytes between buffers and images of any format. These
 * functions go between tvk_cmd_save() and tvk_cmd_restore().
 */
#pragma once

#include "intel/vulkan/meta/programs.h"

/* A corner of a box in memory. */
struct meta_place {
   uint64_t address;
   uint32_t tiling;     /* META_LINEAR and the others. */
   uint32_t x, y;       /* In bytes and rows. */
   uint32_t pitch;      /* Bytes from one row of tiles to the next. */
   uint32_t slice_rows; /* Rows from one slice to the next. */
   union isl_color pattern;
};

static inline struct meta_place
meta_linear(uint64_t address)
{
   return (struct meta_place){.address = address, .tiling = META_LINEAR};
}

/* Its size is a power of two up to 16, and every box starts with a whole one.
 */
struct meta_place meta_pattern(const void *element, unsigned size);

/* `at` is in texels, and its z is a layer or a slice. Samples that have slices
 * of their own follow each other there.
 */
struct meta_place meta_image_place(const struct isl_surface *surface,
                                   uint32_t mip_level, VkOffset3D at);

/* The box of bytes that those texels take, rounded up to whole blocks, and to
 * whole squares of interleaved samples.
 */
VkExtent3D meta_image_box(const struct isl_surface *surface, VkExtent3D texels);

void meta_move_box(struct tvk_cmd *cmd, struct meta_place from,
                   struct meta_place to, VkExtent3D box);

/* `from` is linear or a pattern. */
void meta_move_range(struct tvk_cmd *cmd, struct meta_place from, uint64_t to,
                     uint64_t size);

/* For interleaved samples, if the region cuts through their squares. */
void meta_move_samples(struct tvk_cmd *cmd, const struct isl_surface *from,
                       VkOffset3D from_at, const struct isl_surface *to,
                       VkOffset3D to_at, VkExtent3D pixels);
