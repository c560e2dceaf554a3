/* Compute dispatches. */
#include "intel/vulkan/check/check.h"
#include "intel/vulkan/cmd/emit.h"
#include "intel/vulkan/sweep/sweep.h"

#define REG_DISPATCH_GROUPS 0x2500
#define GROUP_COUNT_BYTES (3 * sizeof(uint32_t))
#define GROUP_COUNT_OFFSET offsetof(struct gen_push_block, num_workgroups)

struct dispatch {
   uint32_t base[3], groups[3];
   uint64_t indirect; /* Unless 0, where the GPU finds the groups. */
};

static uint32_t
count_invocations(const struct gen_kernel *kernel)
{
   const uint32_t *size = kernel->info.workgroup_size;
   return size[0] * size[1] * size[2];
}

static uint32_t
count_threads(const struct gen_kernel *kernel)
{
   return DIV_ROUND_UP(count_invocations(kernel), kernel->simd);
}

static uint32_t
shared_registers(const struct gen_kernel *kernel)
{
   uint32_t registers = 0;
   for (uint32_t i = 0; i < kernel->num_push_ranges; i++)
      registers += kernel->push_ranges[i].length;
   return registers;
}

static uint32_t
constant_registers(const struct gen_kernel *kernel)
{
   return ALIGN_UP(shared_registers(kernel) + count_threads(kernel), 2);
}

static void
configure(struct tvk_cmd *cmd, const struct tvk_shader *shader)
{
   if (cmd->hardware.compute_shader == shader)
      return;

   struct tvk_scratch_space scratch =
      tvk_cmd_scratch(cmd, TVK_COMPUTE, &shader->kernel);
   tvk_cmd_pipe_control(cmd, (struct gen_pipe_control){.stall = true});
   tvk_emit(cmd, compute_state, .scratch = scratch.address,
            .scratch_size = scratch.size, .urb_entries = 2, .urb_entry_size = 2,
            .max_threads = tvk_max_threads(cmd->device, TVK_COMPUTE),
            .constant_registers = constant_registers(&shader->kernel));
   cmd->hardware.compute_shader = shader;
}

static struct tvk_state
make_push_block(struct tvk_cmd *cmd, const struct dispatch *dispatch)
{
   struct tvk_state state =
      tvk_cmd_push_block(cmd, cmd->bound.compute_constants);
   struct gen_push_block *block = state.map;

   memcpy(block->num_workgroups, dispatch->groups, sizeof(dispatch->groups));
   memcpy(block->base_workgroup, dispatch->base, sizeof(dispatch->base));
   if (dispatch->indirect) {
      tvk_mi_copy(cmd, state.address + GROUP_COUNT_OFFSET, dispatch->indirect,
                  GROUP_COUNT_BYTES);
   }
   return state;
}

/* The shared registers come first, and then one for each thread. */
static struct tvk_state
make_constants(struct tvk_cmd *cmd, const struct gen_kernel *kernel,
               const struct dispatch *dispatch, struct tvk_state push_block)
{
   struct tvk_state state =
      tvk_cmd_state(cmd, constant_registers(kernel) * GEN_GRF_BYTES);
   char *data = state.map;
   uint32_t filled = 0;

   for (uint32_t i = 0; i < kernel->num_push_ranges; i++) {
      uint32_t start = kernel->push_ranges[i].start * GEN_GRF_BYTES;
      uint32_t size = kernel->push_ranges[i].length * GEN_GRF_BYTES;
      memmove(data + filled, (char *)push_block.map + start, size);
      if (dispatch->indirect && GROUP_COUNT_OFFSET - start < size) {
         tvk_mi_copy(cmd, state.address + filled + GROUP_COUNT_OFFSET - start,
                     dispatch->indirect, GROUP_COUNT_BYTES);
      }
      filled += size;
   }
   for (uint32_t thread = 0; thread < count_threads(kernel); thread++)
      memcpy(data + filled + (size_t)thread * GEN_GRF_BYTES, &thread, 4);
   return state;
}

/* 1 stands for 1 KiB, and each step doubles it. */
static uint32_t
encode_shared_size(uint32_t bytes)
{
   return bytes ? 1 + last_bit((bytes - 1) / 1024) : 0;
}

static void
load_interface(struct tvk_cmd *cmd, const struct tvk_shader *shader,
               struct tvk_state push_block)
{
   const struct gen_kernel *kernel = &shader->kernel;
   struct tvk_bindings bindings =
      tvk_cmd_bindings(cmd, &cmd->bound.compute, shader, push_block);
   struct gen_interface interface = {
      .kernel = shader->code,
      .samplers = bindings.samplers,
      .binding_table = bindings.table,
      .cross_thread_registers = shared_registers(kernel),
      .per_thread_registers = 1,
      .threads = count_threads(kernel),
      .shared_size = encode_shared_size(kernel->info.shared_bytes),
      .barrier = kernel->uses_barrier,
   };
   uint32_t size = GEN_INTERFACE_DWORDS * sizeof(uint32_t);
   struct tvk_state state = tvk_cmd_state(cmd, size);

   gen_pack_interface(cmd->device->ver, state.map, &interface);
   tvk_emit(cmd, load_interfaces, .size = size,
            .offset = tvk_dynamic_offset(state));
}

static void
walk(struct tvk_cmd *cmd, const struct gen_kernel *kernel,
     const struct dispatch *dispatch)
{
   uint32_t last_lanes = (count_invocations(kernel) - 1) % kernel->simd + 1;

   if (cmd->bound.conditional)
      tvk_mi_predicate(cmd, TVK_CONDITION_REGISTER);
   tvk_emit(cmd, walker, .predicated = cmd->bound.conditional,
            .indirect = dispatch->indirect, .threads = count_threads(kernel),
            .simd = kernel->simd / 16, .groups_x = dispatch->groups[0],
            .groups_y = dispatch->groups[1], .groups_z = dispatch->groups[2],
            .right_mask = bit_mask(last_lanes), .bottom_mask = UINT32_MAX);
   tvk_emit(cmd, compute_flush, 0);
}

static void
emit_dispatch(struct tvk_cmd *cmd, const struct dispatch *dispatch)
{
   const struct tvk_shader *shader =
      cmd->bound.compute.pipeline->shaders[TVK_COMPUTE];

   tvk_sweep_begin(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, dispatch->groups);
   tvk_cmd_prepare_tables(cmd, 1);
   tvk_cmd_select_pipeline(cmd, TVK_PIPELINE_COMPUTE);
   tvk_cmd_apply_barrier(cmd);
   tvk_check_dispatch(cmd, dispatch->base,
                      dispatch->indirect ? NULL : dispatch->groups);
   configure(cmd, shader);

   struct tvk_state push_block = make_push_block(cmd, dispatch);
   struct tvk_state constants =
      make_constants(cmd, &shader->kernel, dispatch, push_block);
   if (dispatch->indirect) {
      tvk_mi_load(cmd, REG_DISPATCH_GROUPS, dispatch->indirect,
                  GROUP_COUNT_BYTES);
      tvk_cmd_pipe_control(cmd, (struct gen_pipe_control){
                                   .stall = true,
                                   .invalidate_constants = true,
                                });
   }
   load_interface(cmd, shader, push_block);
   tvk_emit(cmd, load_constants, .size = constants.size,
            .offset = tvk_dynamic_offset(constants));
   walk(cmd, &shader->kernel, dispatch);
   tvk_sweep_end(cmd);
}

void
tvk_CmdDispatchBase(VkCommandBuffer cmd, uint32_t base_x, uint32_t base_y,
                    uint32_t base_z, uint32_t x, uint32_t y, uint32_t z)
{
   struct dispatch dispatch = {{base_x, base_y, base_z}, {x, y, z}, 0};

   if (x && y && z)
      emit_dispatch(tvk_cmd(cmd), &dispatch);
}

void
tvk_CmdDispatch(VkCommandBuffer cmd, uint32_t x, uint32_t y, uint32_t z)
{
   tvk_CmdDispatchBase(cmd, 0, 0, 0, x, y, z);
}

void
tvk_CmdDispatchIndirect(VkCommandBuffer cmd, VkBuffer buffer,
                        VkDeviceSize offset)
{
   struct dispatch dispatch = {.indirect =
                                  tvk_buffer(buffer)->address + offset};
   emit_dispatch(tvk_cmd(cmd), &dispatch);
}
