/* The memory that a command buffer fills: its batch, its state, its binding
 * tables and what the host keeps for it.
 */
#include "intel/vulkan/cmd/emit.h"

#define FIRST_BLOCK_BYTES 8192
#define LARGEST_BLOCK_BYTES (1u << 20)
#define STATE_ALIGNMENT 64

/* Beside the jump to the next block, this is what the streamer reads ahead. */
#define BATCH_TAIL_BYTES 512

struct tvk_block {
   struct tvk_block *next;
   struct tvk_state state;
};

struct tvk_host_block {
   struct tvk_host_block *next;
   _Alignas(16) char data[];
};

void
tvk_cmd_fail(struct tvk_cmd *cmd, VkResult result)
{
   if (cmd->result == VK_SUCCESS)
      cmd->result = result;
}

void *
tvk_cmd_host_alloc(struct tvk_cmd *cmd, size_t size)
{
   struct tvk_host_block *block =
      tvk_alloc(cmd->device, tvk_cmd_callbacks(cmd), sizeof(*block) + size,
                VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
   if (!block) {
      tvk_cmd_fail(cmd, VK_ERROR_OUT_OF_HOST_MEMORY);
      return NULL;
   }
   block->next = cmd->host_memory;
   cmd->host_memory = block;
   return block->data;
}

static bool
add_block(struct tvk_cmd *cmd, struct tvk_stream *stream, enum tvk_zone zone,
          uint32_t size)
{
   struct tvk_block *block = tvk_cmd_host_alloc(cmd, sizeof(*block));
   if (!block)
      return false;

   VkResult result = tvk_state_alloc(cmd->device, zone, size, &block->state);
   if (result != VK_SUCCESS) {
      tvk_cmd_fail(cmd, result);
      return false;
   }
   block->next = stream->blocks;
   *stream = (struct tvk_stream){block, block->state, 0};
   return true;
}

static uint32_t
next_block_size(const struct tvk_stream *stream)
{
   return stream->current.size
             ? MIN2(2 * stream->current.size, LARGEST_BLOCK_BYTES)
             : FIRST_BLOCK_BYTES;
}

static bool
has_room(const struct tvk_stream *stream, uint32_t size)
{
   return stream->current.map &&
          (uint64_t)stream->used + size <= stream->current.size;
}

static struct tvk_state
take(struct tvk_stream *stream, uint32_t size)
{
   struct tvk_state state = {stream->current.address + stream->used,
                             (char *)stream->current.map + stream->used, size};
   stream->used += size;
   return state;
}

static struct tvk_state
spare(struct tvk_cmd *cmd, uint32_t size)
{
   return (struct tvk_state){.map = size <= TVK_SPARE_BYTES ? cmd->spare : NULL,
                             .size = size};
}

struct tvk_state
tvk_cmd_state(struct tvk_cmd *cmd, uint32_t size)
{
   struct tvk_stream *states = &cmd->states;

   size = ALIGN_UP(size, STATE_ALIGNMENT);
   if (has_room(states, size) || add_block(cmd, states, TVK_ZONE_STREAM,
                                           MAX2(size, next_block_size(states))))
      return take(states, size);
   return spare(cmd, size);
}

bool
tvk_cmd_reserve_tables(struct tvk_cmd *cmd, uint32_t size)
{
   return has_room(&cmd->tables, size) ||
          add_block(cmd, &cmd->tables, TVK_ZONE_TABLES, TVK_TABLE_BLOCK_BYTES);
}

struct tvk_state
tvk_cmd_table(struct tvk_cmd *cmd, uint32_t size)
{
   size = ALIGN_UP(size, STATE_ALIGNMENT);
   return has_room(&cmd->tables, size) ? take(&cmd->tables, size)
                                       : spare(cmd, size);
}

static bool
chain_batch(struct tvk_cmd *cmd)
{
   struct tvk_stream full = cmd->batch;

   if (!add_block(cmd, &cmd->batch, TVK_ZONE_GENERAL, next_block_size(&full)))
      return false;
   if (!full.current.map) {
      cmd->batch_address = cmd->batch.current.address;
      return true;
   }

   struct gen_batch_start jump = {
      .per_process = true,
      .second_level = cmd->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY,
      .address = cmd->batch.current.address,
   };
   gen_pack_batch_start(cmd->device->ver, take(&full, 0).map, &jump);
   return true;
}

uint32_t *
tvk_cmd_dwords(struct tvk_cmd *cmd, unsigned count)
{
   uint32_t size = count * sizeof(uint32_t);

   assert(size <= TVK_SPARE_BYTES);
   if (has_room(&cmd->batch, size + BATCH_TAIL_BYTES) || chain_batch(cmd))
      return take(&cmd->batch, size).map;
   return cmd->spare;
}

static void
free_stream(struct tvk_cmd *cmd, struct tvk_stream *stream, enum tvk_zone zone)
{
   for (struct tvk_block *block = stream->blocks; block; block = block->next)
      tvk_state_free(cmd->device, zone, &block->state);
}

void
tvk_cmd_free_memory(struct tvk_cmd *cmd)
{
   free_stream(cmd, &cmd->batch, TVK_ZONE_GENERAL);
   free_stream(cmd, &cmd->states, TVK_ZONE_STREAM);
   free_stream(cmd, &cmd->tables, TVK_ZONE_TABLES);
   while (cmd->host_memory) {
      struct tvk_host_block *block = cmd->host_memory;
      cmd->host_memory = block->next;
      tvk_free(cmd->device, tvk_cmd_callbacks(cmd), block);
   }
}
