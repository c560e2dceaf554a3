/* Draws random scenes on two drivers, and compares the pictures.
 *
 *    vulkan-scenes record|compare FILE COUNT 1|2
 *
 * The last argument is the number of views.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "intel/tools/tests/vulkan_scene.h"

/* Drivers round differently at each of several blends. */
#define COLOR_TOLERANCE 0.03f
#define DEPTH_TOLERANCE 0.002f

/* They also snap the vertices that clipping makes differently. */
#define STRAY_PIXELS 4

static struct scene_memory *
draw_scenes(const struct vulkan_rig *rig, unsigned count, unsigned views)
{
   VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = count * sizeof(struct scene_memory),
      .usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
               VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
               VK_BUFFER_USAGE_TRANSFER_DST_BIT,
   };
   struct scene_memory *scenes;
   VkBuffer buffer;

   scenes = rig_create_buffer(rig, &info, &buffer);
   for (unsigned i = 0; i < count; i++)
      scene_record(rig, i, views, buffer, i * sizeof(*scenes), &scenes[i]);
   rig_submit(rig);
   assert_vk(vkQueueWaitIdle(rig->queue));
   return scenes;
}

static float
depth_at(const struct scene_memory *scene, unsigned pixel)
{
   switch (scene->depth_format) {
   case VK_FORMAT_D16_UNORM:
      return (float)(scene->depth[pixel / 2] >> pixel % 2 * 16 & 0xffff) /
             0xffff;
   case VK_FORMAT_D24_UNORM_S8_UINT:
      return (float)(scene->depth[pixel] & 0xffffff) / 0xffffff;
   default: return bits_to_float(scene->depth[pixel]);
   }
}

static unsigned
count_differences(const struct scene_memory *a, const struct scene_memory *b)
{
   unsigned count = 0;

   for (unsigned i = 0; i < SCENE_PIXELS; i++) {
      bool same = a->stencil[i] == b->stencil[i] &&
                  fabsf(depth_at(a, i) - depth_at(b, i)) <= DEPTH_TOLERANCE;
      for (unsigned c = 0; c < 4; c++)
         same &= fabsf(a->color[i][c] - b->color[i][c]) <= COLOR_TOLERANCE;
      count += !same;
   }
   return count;
}

static bool
compare(const struct scene_memory *scenes, unsigned count, FILE *file)
{
   struct scene_memory expected;
   unsigned agreeing = 0;

   for (unsigned i = 0;
        i < count && fread(&expected, sizeof(expected), 1, file); i++) {
      unsigned differences = count_differences(&expected, &scenes[i]);
      if (differences > STRAY_PIXELS)
         printf("scene %u differs in %u pixels\n", i, differences);
      else
         agreeing++;
   }
   printf("%u of %u scenes agree\n", agreeing, count);
   return agreeing == count;
}

int
main(int argc, char **argv)
{
   bool records = argc == 5 && !strcmp(argv[1], "record");
   unsigned count = argc == 5 ? strtoul(argv[3], NULL, 10) : 0;
   FILE *file = count ? fopen(argv[2], records ? "wb" : "rb") : NULL;
   void *rig;

   if (!file) {
      fputs("usage: vulkan-scenes record|compare FILE COUNT 1|2\n", stderr);
      return 2;
   }

   vulkan_rig_create(&rig);
   const struct scene_memory *scenes =
      draw_scenes(rig, count, strcmp(argv[4], "1") ? SCENE_VIEWS : 1);
   bool passed = records ? fwrite(scenes, sizeof(*scenes), count, file) == count
                         : compare(scenes, count, file);
   vulkan_rig_destroy(&rig);
   return fclose(file) || !passed;
}
