/* The threads of tessellation and geometry: their payloads, and their ends. */
#include "intel/compiler/lower/gen_link.h"
#include "intel/compiler/select/select.h"

#define LANES 8

/* A thread of one patch has these in r0, and a register for 8 vertex handles.
 */
#define PATCH_HANDLE_DWORD 0
#define PRIMITIVE_ID_DWORD 1
#define SINGLE_PATCH_HANDLE_GRFS 4

/* A control thread's number in its patch, and its barrier's, are in r0.2. */
#define INSTANCE_DWORD 2
#define INSTANCE_MASK 0x7fu
#define GEN9_INSTANCE_SHIFT 17
#define GEN12_INSTANCE_SHIFT 16
#define GEN9_BARRIER_BITS 0x1e000u
#define GEN12_BARRIER_BITS 0x7f000000u
#define BARRIER_HAS_COUNT (1u << 15)

/* A geometry thread has the invocation's number above its output handle. */
#define GEOMETRY_INVOCATION_SHIFT 27

static void
describe(const nir_shader *nir, struct gen_kernel *kernel, UNUSED arena *a)
{
   struct gen_entry_info *entry = &kernel->entry;

   nir_foreach_ref(nir, ref) {
      const nir_instr *instr = nir_instr_at(nir, ref);
      entry->uses_primitive_id |= instr->op == nir_op_load_primitive_id;
      if (instr->op == nir_op_load_input)
         entry->pushed_patch_grfs =
            MAX2(entry->pushed_patch_grfs, nir_index_slot(instr) / 2 + 1);
   }
}

static void
take_single_patch(struct selector *sel)
{
   sel->primitive_id = mir_element(sel->r0, PRIMITIVE_ID_DWORD);
   sel->output_handles = sel->input_handles =
      mir_element(sel->r0, PATCH_HANDLE_DWORD);
}

static void
take_primitive_per_lane(struct selector *sel)
{
   sel->output_handles = sel->r1 = select_payload(sel, 1);
   sel->primitive_id =
      select_payload(sel, sel->kernel->entry.uses_primitive_id);
   sel->input_handles = select_payload(sel, sel->nir->info.input_vertices);
}

static void
begin_control(struct selector *sel)
{
   if (gen_has_patch_per_lane(sel->s->device)) {
      take_primitive_per_lane(sel);
   } else {
      take_single_patch(sel);
      sel->input_handles = select_payload(sel, SINGLE_PATCH_HANDLE_GRFS);
   }
   select_pushed_payload(sel);
}

static void
begin_evaluation(struct selector *sel)
{
   take_single_patch(sel);
   sel->r1 = select_payload(sel, 3);
   sel->output_handles = select_payload(sel, 1);
   select_pushed_payload(sel);
   sel->inputs = select_payload(sel, sel->kernel->entry.pushed_patch_grfs);
}

static void
begin_geometry(struct selector *sel)
{
   take_primitive_per_lane(sel);
   select_pushed_payload(sel);
   sel->output_handles =
      mir_compute(mir_lanes(sel->s), GEN_OP_AND, sel->r1, mir_ud(UINT16_MAX));
}

static mir_reg
invocation_id(struct selector *sel)
{
   mir_builder b = mir_lanes(sel->s), one = mir_unmasked(sel->s, 1);
   bool is_per_lane = gen_has_patch_per_lane(sel->s->device);

   if (sel->nir->info.stage == SHADER_GEOMETRY)
      return mir_compute(b, GEN_OP_SHR, sel->r1,
                         mir_ud(GEOMETRY_INVOCATION_SHIFT));
   if (sel->kernel->entry.patch_threads == 1)
      return is_per_lane ? mir_ud(0) : select_lane_numbers(sel);

   mir_reg shifted = mir_compute(
      one, GEN_OP_SHR, mir_element(sel->r0, INSTANCE_DWORD),
      mir_ud(is_per_lane ? GEN12_INSTANCE_SHIFT : GEN9_INSTANCE_SHIFT));
   if (is_per_lane)
      return mir_compute(b, GEN_OP_AND, shifted, mir_ud(INSTANCE_MASK));

   mir_reg thread =
      mir_compute(one, GEN_OP_AND, shifted, mir_ud(INSTANCE_MASK));
   return mir_compute(b, GEN_OP_ADD, select_lane_numbers(sel),
                      mir_compute(one, GEN_OP_SHL, thread, mir_ud(3)));
}

/* If all lanes work on one primitive, each vertex has a dword; otherwise it has
 * a register. Several invocations of a geometry shader share their thread.
 */
static mir_reg
input_handle(struct selector *sel, nir_ref vertex_ref)
{
   const struct shader_info *info = &sel->nir->info;
   mir_builder b = mir_lanes(sel->s);
   mir_reg vertex = select_src(sel, vertex_ref, GEN_TYPE_UD);
   bool is_per_lane = info->stage == SHADER_GEOMETRY
                         ? info->invocations == 1
                         : gen_has_patch_per_lane(sel->s->device);

   if (info->stage == SHADER_TESS_EVALUATION)
      return sel->input_handles;
   if (vertex.file == MIR_IMM) {
      return is_per_lane
                ? mir_offset(sel->input_handles, vertex.nr * GEN_GRF_BYTES)
                : mir_element(sel->input_handles, vertex.nr);
   }
   if (!is_per_lane && sel->kernel->entry.patch_threads == 1 &&
       nir_op_at(sel->nir, vertex_ref) == nir_op_load_invocation_id)
      return sel->input_handles;

   if (is_per_lane) {
      vertex = mir_compute(b, GEN_OP_ADD,
                           mir_compute(b, GEN_OP_SHL, vertex, mir_ud(3)),
                           select_lane_numbers(sel));
   }
   mir_reg handle = mir_new_temp(b, GEN_TYPE_UD);
   mir_reg srcs[] = {sel->input_handles,
                     mir_compute(b, GEN_OP_SHL, vertex, mir_ud(2))};
   mir_append(b, MIR_OP_MOV_INDIRECT, handle, srcs, 2)->size =
      DIV_ROUND_UP(info->input_vertices, is_per_lane ? 1 : LANES);
   return handle;
}

/* Only a triangle has a third coordinate. */
static void
select_tess_coord(struct selector *sel, nir_ref ref)
{
   mir_reg coords[] = {sel->r1, mir_offset(sel->r1, GEN_GRF_BYTES),
                       mir_offset(sel->r1, 2 * GEN_GRF_BYTES)};

   if (sel->nir->info.primitive != PRIMITIVE_TRIANGLES)
      coords[2] = mir_ud(0);
   select_set_components(sel, ref, coords);
}

static bool
select_input(struct selector *sel, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   mir_reg *value = &sel->values[ref];

   switch (instr->op) {
   case nir_op_load_primitive_id: *value = sel->primitive_id; break;
   case nir_op_load_invocation_id: *value = invocation_id(sel); break;
   case nir_op_load_tess_coord: select_tess_coord(sel, ref); break;
   case nir_op_load_input_handle:
      *value = input_handle(sel, instr->src[0]);
      break;
   case nir_op_load_output_handle: *value = sel->output_handles; break;
   case nir_op_load_input:
      *value = mir_element(sel->inputs, 4 * nir_index_slot(instr) +
                                           nir_index_component(instr));
      break;
   case nir_op_set_vertex_count:
      select_write_entry(
         sel, (struct select_entry_access){.handle = sel->output_handles},
         (mir_reg[]){sel->values[instr->src[0]]}, 1, true);
      break;
   default: return select_entry_message(sel, ref);
   }
   return true;
}

/* Unlike a workgroup's, this barrier is told how many threads to wait for. */
void
select_patch_barrier(struct selector *sel)
{
   mir_builder one = mir_unmasked(sel->s, 1);
   bool is_gen9 = sel->s->device->ver < 12;
   unsigned threads = sel->kernel->entry.patch_threads;
   mir_reg id =
      mir_compute(one, GEN_OP_AND, mir_element(sel->r0, INSTANCE_DWORD),
                  mir_ud(is_gen9 ? GEN9_BARRIER_BITS : GEN12_BARRIER_BITS));

   if (is_gen9)
      id = mir_compute(one, GEN_OP_SHL, id, mir_ud(11));
   select_wait_at_barrier(sel, GEN_OP_OR, id,
                          BARRIER_HAS_COUNT | threads << (is_gen9 ? 9 : 8));
}

/* Only a write can end the thread. The patch's first word is free to take it.
 */
static void
end_with_a_write(struct selector *sel)
{
   if (!sel->s->insts.count || !vec_top(&sel->s->insts)->eot) {
      struct select_entry_access at = {sel->output_handles, .mask = mir_ud(1)};
      select_write_entry(sel, at, (mir_reg[]){mir_ud(0)}, 1, true);
   }
}

const struct select_stage select_tess_control = {
   describe, begin_control, select_input, end_with_a_write};
const struct select_stage select_tess_evaluation = {
   describe, begin_evaluation, select_input, select_write_vertices};
const struct select_stage select_geometry = {describe, begin_geometry,
                                             select_input, end_with_a_write};
