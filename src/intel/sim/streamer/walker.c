/* The compute pipeline's packets. Constants and interface descriptors are
 * copied when they are loaded, as the hardware copies them into the URB.
 */
#include "intel/sim/streamer/streamer_private.h"

#define STATE_ALIGNMENT 64

static void
compute_state(struct streamer *s, const uint32_t *dw, UNUSED unsigned length)
{
   rules_configure_compute(s);
   s->compute.setup = gen_unpack_compute_state(s->ver, dw);
   s->compute.configured = true;
}

static void
require_configured(struct streamer *s)
{
   rules_compute_packet(s);
   if (!s->compute.configured)
      streamer_fault(s, "no MEDIA_VFE_STATE came before it");
}

static void
load(struct streamer *s, void *to, size_t room, uint32_t offset, uint32_t size,
     const char *what)
{
   require_configured(s);
   if (offset % STATE_ALIGNMENT || size % GEN_GRF_BYTES || !size) {
      streamer_fault(s, "%s cannot be %u bytes at offset 0x%x", what, size,
                     offset);
   }
   if (size > room)
      streamer_fault(s, "%s has %u bytes, with room for %zu", what, size, room);
   memcpy(to, streamer_state(s, SIM_BASE_DYNAMIC, offset, size, what), size);
}

static void
load_constants(struct streamer *s, const uint32_t *dw, UNUSED unsigned length)
{
   struct gen_load_constants p = gen_unpack_load_constants(s->ver, dw);
   struct compute_state *c = &s->compute;
   size_t allocated = (size_t)c->setup.constant_registers * GEN_GRF_BYTES;

   load(s, c->constants, MIN2(allocated, sizeof(c->constants)), p.offset,
        p.size, "the constant data");
   c->constant_bytes = p.size;
}

static void
load_interfaces(struct streamer *s, const uint32_t *dw, UNUSED unsigned length)
{
   struct gen_load_interfaces p = gen_unpack_load_interfaces(s->ver, dw);
   struct compute_state *c = &s->compute;

   load(s, c->interfaces, sizeof(c->interfaces), p.offset, p.size,
        "the descriptor table");
   c->interface_count = p.size / sizeof(c->interfaces[0]);
}

static void
compute_flush(struct streamer *s, UNUSED const uint32_t *dw,
              UNUSED unsigned length)
{
   rules_compute_packet(s);
}

static struct gen_interface
find_interface(struct streamer *s, const struct gen_walker *walker)
{
   if (walker->interface >= s->compute.interface_count) {
      streamer_fault(s, "interface descriptor %u is not loaded",
                     walker->interface);
   }

   struct gen_interface interface =
      gen_unpack_interface(s->ver, s->compute.interfaces[walker->interface]);
   if (interface.exceptions)
      streamer_unmodelled(s, "enabling exceptions");
   if (interface.alternate_floats || interface.rounding)
      streamer_unmodelled(s, "starting threads in another floating-point mode");
   if (interface.single_program_flow)
      streamer_unmodelled(s, "single program flow");
   if (interface.threads != walker->threads) {
      streamer_fault(s, "its groups have %u threads, and the descriptor's %u",
                     walker->threads, interface.threads);
   }
   if (interface.threads > s->compute.setup.max_threads)
      streamer_fault(s, "a group has more threads than MEDIA_VFE_STATE allows");
   return interface;
}

static void
find_constants(struct streamer *s, const struct gen_interface *interface,
               struct sim_dispatch *dispatch)
{
   const struct compute_state *c = &s->compute;
   unsigned first = interface->constant_offset;
   unsigned shared = interface->cross_thread_registers;
   unsigned own = interface->per_thread_registers;
   unsigned needed = shared + own * interface->threads;

   if (!needed)
      return;
   if (first + needed > c->constant_bytes / GEN_GRF_BYTES) {
      streamer_fault(s, "it reads %u registers of constants, and %u are loaded",
                     first + needed, c->constant_bytes / GEN_GRF_BYTES);
   }

   const uint8_t *data = c->constants + first * GEN_GRF_BYTES;
   dispatch->cross_thread = (struct sim_constants){data, shared};
   dispatch->per_thread =
      (struct sim_constants){data + shared * GEN_GRF_BYTES, own};
}

static struct sim_dispatch
describe_dispatch(struct streamer *s, const struct gen_walker *walker)
{
   const struct gen_compute_state *setup = &s->compute.setup;
   struct gen_interface interface = find_interface(s, walker);
   struct sim_dispatch dispatch = {
      .kernel = streamer_kernel(s, interface.kernel),
      .simd = 8u << walker->simd,
      .group_count = {walker->groups_x, walker->groups_y, walker->groups_z},
      .threads = walker->threads,
      .right_mask = walker->right_mask,
      .shared_bytes =
         interface.shared_size ? 512u << MIN2(interface.shared_size, 22) : 0,
      .scratch_bytes = streamer_scratch(s, setup->scratch, setup->scratch_size),
      .bindings = {interface.binding_table, interface.samplers},
      .without_barrier = !interface.barrier,
   };

   if (!walker->right_mask)
      streamer_fault(s, "the right mask leaves no channel");
   if (~walker->bottom_mask & bit_mask(dispatch.simd))
      streamer_unmodelled(s, "a partial bottom mask");
   find_constants(s, &interface, &dispatch);
   return dispatch;
}

static uint64_t
count_invocations(const struct sim_dispatch *d)
{
   uint64_t in_group =
      (d->threads - 1) * d->simd + bit_count(d->right_mask & bit_mask(d->simd));
   return in_group * d->group_count[0] * d->group_count[1] * d->group_count[2];
}

static void
walk(struct streamer *s, const uint32_t *dw, UNUSED unsigned length)
{
   struct gen_walker walker = gen_unpack_walker(s->ver, dw);
   struct error error;

   require_configured(s);
   rules_start_work(s, PIPELINE_COMPUTE);
   if (walker.predicated && !streamer_predicate(s))
      return;
   if (walker.indirect) {
      walker.groups_x = streamer_register(s, REG_DISPATCH_GROUPS);
      walker.groups_y = streamer_register(s, REG_DISPATCH_GROUPS + 4);
      walker.groups_z = streamer_register(s, REG_DISPATCH_GROUPS + 8);
   }
   if (!walker.groups_x || !walker.groups_y || !walker.groups_z)
      return;

   struct sim_dispatch dispatch = describe_dispatch(s, &walker);
   if (!sim_dispatch(s->sim, &dispatch, &error))
      streamer_forward(s, &error);
   streamer_count(s, REG_CS_INVOCATIONS, count_invocations(&dispatch));
}

static const struct packet_handler handlers[] = {
   {GEN_CMD_COMPUTE_STATE, compute_state},
   {GEN_CMD_LOAD_CONSTANTS, load_constants},
   {GEN_CMD_LOAD_INTERFACES, load_interfaces},
   {GEN_CMD_COMPUTE_FLUSH, compute_flush},
   {GEN_CMD_WALKER, walk},
};

const struct streamer_client compute_client = STREAMER_CLIENT(handlers);
