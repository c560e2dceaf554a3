/* Divides the URB, which holds the push constants and then each stage's
 * entries.
 */
#include "intel/vulkan/cmd/emit.h"

#define CHUNK_BYTES 8192
#define PUSH_CHUNKS 4
#define URB_CHUNKS 48
#define LINE_BYTES 64
#define SLOTS_IN_LINE 4
#define URB_STAGES TVK_FRAGMENT

/* Small entries must come in eights. */
#define ENTRY_GROUP 8
#define SMALL_LINES 8

static const uint16_t fewest_entries[URB_STAGES] = {64, 1, 34, 2};
static const uint16_t most_entries[URB_STAGES] = {1856, 672, 1120, 640};

/* With fewer entries than this in the last stage, Gen12 frees them singly. */
static const uint16_t entries_for_blocks[URB_STAGES] = {192, 0, 324,
                                                        UINT16_MAX};

void
tvk_emit_push_allocation(struct tvk_cmd *cmd)
{
   for (enum tvk_stage stage = 0; stage < TVK_GRAPHICS_STAGES; stage++) {
      tvk_emit_as(cmd, GEN_CMD_PUSH_CONSTANT_ALLOC_VS + stage,
                  push_constant_alloc_vs, .offset_kilobytes = 6 * stage,
                  .kilobytes = stage == TVK_FRAGMENT ? 8 : 6);
   }
}

static unsigned
least_chunks(enum tvk_stage stage, unsigned lines)
{
   unsigned entries = fewest_entries[stage];
   if (lines <= SMALL_LINES)
      entries = ALIGN_UP(entries, ENTRY_GROUP);
   return DIV_ROUND_UP(entries * lines * LINE_BYTES, CHUNK_BYTES);
}

static unsigned
entries_in(enum tvk_stage stage, unsigned lines, unsigned chunks)
{
   unsigned entries =
      MIN2(chunks * CHUNK_BYTES / (lines * LINE_BYTES), most_entries[stage]);
   return lines <= SMALL_LINES ? entries - entries % ENTRY_GROUP : entries;
}

/* Each stage gets its least, and an equal share of the rest. */
void
tvk_emit_urb(struct tvk_cmd *cmd)
{
   uint16_t lines[URB_STAGES];
   unsigned start = PUSH_CHUNKS, spare = URB_CHUNKS - PUSH_CHUNKS, active = 0;

   for (enum tvk_stage stage = 0; stage < URB_STAGES; stage++) {
      lines[stage] = DIV_ROUND_UP(tvk_entry_slots(cmd, stage), SLOTS_IN_LINE);
      spare -= MIN2(least_chunks(stage, lines[stage]), spare);
      active += lines[stage] > 0;
   }
   if (!memcmp(lines, cmd->hardware.urb_lines, sizeof(lines)))
      return;
   memcpy(cmd->hardware.urb_lines, lines, sizeof(lines));

   for (enum tvk_stage stage = 0; stage < URB_STAGES; stage++) {
      unsigned chunks = 0, entries = 0;
      if (lines[stage]) {
         chunks = least_chunks(stage, lines[stage]) + spare / MAX2(active, 1);
         entries = entries_in(stage, lines[stage], chunks);
         cmd->hardware.release_singly = entries < entries_for_blocks[stage];
      }
      tvk_emit_as(cmd, GEN_CMD_URB_VS + stage, urb_vs, .entries = entries,
                  .entry_lines = lines[stage],
                  .start = chunks ? start : PUSH_CHUNKS);
      start += chunks;
   }
}
