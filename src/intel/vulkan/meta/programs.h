/* The driver's own pipelines, which are compiled when they are first used. */
#pragma once

#include "intel/vulkan/meta/meta.h"
#include "intel/vulkan/meta/shaders/constants.h"

#define META_CONSTANTS 4

enum meta_program {
   META_PROGRAM_BYTES,
   META_PROGRAM_CLEAR,
   META_PROGRAM_BLIT,
   META_PROGRAM_RESOLVE,
};

struct meta_key {
   uint32_t constants[META_CONSTANTS]; /* By their ids in the shaders. */
   enum meta_program program;

   /* What a graphics program draws to. */
   uint32_t color_targets; /* A bit for each. */
   VkImageAspectFlags aspects;
   uint32_t samples, view_mask;
};

/* False if there is no such pipeline, and then the recording has failed. */
bool meta_bind(struct tvk_cmd *cmd, struct meta_key key);

/* These need a bound pipeline. */
void meta_push(struct tvk_cmd *cmd, const void *constants, uint32_t size);
void meta_bind_texture(struct tvk_cmd *cmd, const struct tvk_image_view *view);
void meta_bind_memory(struct tvk_cmd *cmd, uint64_t from, uint64_t to,
                      uint32_t size);
void meta_draw(struct tvk_cmd *cmd, const VkClearRect *rect, float depth);

/* Runs the statement for each region, in either form of a command. */
#define for_regions(cmd, count, ...)                                           \
   do {                                                                        \
      struct tvk_bound saved;                                                  \
      tvk_cmd_save(cmd, &saved);                                               \
      for (uint32_t i = 0; i < (count); i++)                                   \
         __VA_ARGS__;                                                          \
      tvk_cmd_restore(cmd, &saved);                                            \
   } while (0)

/* A region's "2" form is the old one after a type and a chain. */
#define old_form(Type, region, first) ((const Type *)&(region).first)
