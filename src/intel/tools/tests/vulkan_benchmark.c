/* Times one dispatch and one draw on whichever Vulkan driver the environment
 * names. The sums show that two drivers did the same work; they may differ by
 * rounding.
 */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "intel/tools/tests/vulkan_rig.h"

#include "bodies_comp.h"
#include "grid_frag.h"
#include "grid_vert.h"

#define RUNS 5
#define POINTS 16384
#define BODIES 1024
#define TARGET_SIZE 1024
#define TRIANGLES (4 * 32 * 32 * 2)

static double
now_ms(void)
{
   struct timespec time;
   clock_gettime(CLOCK_MONOTONIC, &time);
   return 1e3 * time.tv_sec + 1e-6 * time.tv_nsec;
}

/* The first run, in which a driver may still compile, does not count. */
static double
best_time(const struct vulkan_rig *rig)
{
   VkSubmitInfo submit = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
      .commandBufferCount = 1,
      .pCommandBuffers = &rig->commands,
   };
   double best = INFINITY;

   rig_submit(rig);
   assert_vk(vkQueueWaitIdle(rig->queue));
   for (unsigned run = 0; run < RUNS; run++) {
      memset(rig->words, 0, RIG_BUFFER_BYTES);
      double start = now_ms();
      assert_vk(vkQueueSubmit(rig->queue, 1, &submit, VK_NULL_HANDLE));
      assert_vk(vkQueueWaitIdle(rig->queue));
      best = fmin(best, now_ms() - start);
   }
   return best;
}

static void
compute(const struct vulkan_rig *rig)
{
   rig_bind_compute(rig, bodies_comp, sizeof(bodies_comp), BODIES);
   vkCmdDispatch(rig->commands, POINTS / 64, 1, 1);

   double ms = best_time(rig);
   printf("compute %9.1f ms  sum %u\n", ms, rig->words[0]);
}

static void
draw(const struct vulkan_rig *rig)
{
   const VkPipelineShaderStageCreateInfo stages[] = {
      rig_stage(rig, VK_SHADER_STAGE_VERTEX_BIT, grid_vert, sizeof(grid_vert)),
      rig_stage(rig, VK_SHADER_STAGE_FRAGMENT_BIT, grid_frag,
                sizeof(grid_frag)),
   };
   rig_draw(rig, stages, TARGET_SIZE, 3 * TRIANGLES);

   double ms = best_time(rig);
   unsigned red = 0;
   for (unsigned i = 0; i < RIG_CORNER * RIG_CORNER; i++)
      red += rig->words[i] & 0xff;
   printf("draw    %9.1f ms  sum %u\n", ms, red);
}

int
main(void)
{
   void (*const workloads[])(const struct vulkan_rig *) = {compute, draw};

   for (unsigned i = 0; i < ARRAY_SIZE(workloads); i++) {
      void *rig;
      vulkan_rig_create(&rig);
      workloads[i](rig);
      vulkan_rig_destroy(&rig);
   }
   return 0;
}
