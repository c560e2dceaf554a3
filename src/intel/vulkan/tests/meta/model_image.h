/* Images with a twin in host memory, on which a test repeats each command. */
#pragma once

#include "intel/tools/tests/vulkan_rig.h"

#define MODEL_MAX_LEVELS 3
#define GENERAL VK_IMAGE_LAYOUT_GENERAL

/* One aspect of a format. */
struct model_format {
   VkFormat format;
   VkImageAspectFlagBits aspect;
   uint32_t bytes, block; /* A block is that many texels each way. */
   VkImageAspectFlags other_aspect;
};

struct model_image {
   VkImageCreateInfo info;
   struct model_format format;
   VkImage handle;
   uint8_t *levels[MODEL_MAX_LEVELS];
};

/* A box of blocks. z counts layers or slices. */
struct model_box {
   uint32_t level, at[3], size[3];
};

/* Seeded, so every run is the same. */
uint32_t random_below(uint32_t limit);

/* Submits what was recorded, waits for it, and starts recording again. */
void model_flush(const struct vulkan_rig *rig);

/* Random bytes that the host can see. */
uint8_t *model_buffer(const struct vulkan_rig *rig, size_t size,
                      VkBuffer *buffer);

/* `info` needs its type, extent, levels, layers, samples and usage. */
void model_create(const struct vulkan_rig *rig, struct model_image *image,
                  struct model_format format, VkImageCreateInfo info);
void model_destroy(const struct vulkan_rig *rig, struct model_image *image);

VkImageView model_view(const struct vulkan_rig *rig,
                       const struct model_image *image, uint32_t level);

struct model_box model_whole(const struct model_image *image, uint32_t level);
struct model_box model_random_box(const struct model_image *image);

/* Moves the box to a random place in the image, and shrinks it to fit. */
struct model_box model_random_place(const struct model_image *image,
                                    struct model_box *like);

/* The nth block of the box, with all its samples. */
uint8_t *model_block(const struct model_image *image, struct model_box box,
                     uint32_t n);

static inline uint32_t
model_blocks(struct model_box box)
{
   return box.size[0] * box.size[1] * box.size[2];
}

VkImageSubresourceLayers model_layers(const struct model_image *image,
                                      struct model_box box);
VkOffset3D model_offset(const struct model_image *image, struct model_box box);
VkExtent3D model_extent(const struct model_image *image, struct model_box box);

/* These go through a buffer with a random offset and random padding. */
void model_upload(const struct vulkan_rig *rig, struct model_image *image,
                  struct model_box box);
void model_check(const struct vulkan_rig *rig, const struct model_image *image,
                 struct model_box box);

/* Copies a random box from one to the other. */
void model_copy(const struct vulkan_rig *rig, const struct model_image *from,
                struct model_image *to);
