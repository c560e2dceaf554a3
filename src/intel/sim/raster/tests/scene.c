/* The packets, state and kernels of a small draw. */
#include "intel/sim/raster/tests/scene.h"

#include <stdio.h>

#include "intel/genxml/gen_surface.h"
#include "intel/sim/raster/assemble.h"

enum {
   BINDING_TABLE = SCENE_STATE,
   SURFACE = SCENE_STATE + 0x40,
   VIEWPORT = SCENE_STATE + 0x80,
   DEPTH_RANGE = SCENE_STATE + 0xc0,
   SCISSOR = SCENE_STATE + 0x100,
   BLEND = SCENE_STATE + 0x140,
   REGISTER = SCENE_STATE + 0x180,
};

#define put(gpu, offset, name, ...)                                            \
   gen_pack_##name((gpu)->device->ver, (gpu)->memory + (offset) / 4,           \
                   &(struct gen_##name){__VA_ARGS__})

#define emit_member(scene, name)                                               \
   ((scene)->gpu->next = gen_pack_##name((scene)->gpu->device->ver,            \
                                         (scene)->gpu->next, &(scene)->name))

/* The header, the position and the colour. */
static void
emit_elements(struct gpu *gpu)
{
   emit_dwords(gpu, gen_command_header(GEN_CMD_VERTEX_ELEMENTS, 7));
   for (unsigned i = 0; i < 3; i++) {
      unsigned source = i ? 1 : 2;
      emit(gpu, vertex_element, .valid = true, .offset = i == 2 ? 16 : 0,
           .format = ISL_FORMAT_R32G32B32A32_FLOAT, .source_x = source,
           .source_y = source, .source_z = source, .source_w = source);
   }
}

static void
emit_depth_and_stencil(struct gpu *gpu)
{
   emit(gpu, depth_buffer, .type = 1, .format = 1, .writable = true,
        .stencil_writable = true, .address = GPU_BASE + SCENE_DEPTH,
        .row_pitch = 128, .width = SCENE_SIZE, .height = SCENE_SIZE,
        .layers = 1);
   emit(gpu, stencil_buffer, .type = 1, .enable = true, .writable = true,
        .address = GPU_BASE + SCENE_STENCIL, .row_pitch = 128,
        .width = SCENE_SIZE, .height = SCENE_SIZE, .layers = 1);
}

struct scene
scene_begin(struct gpu *gpu)
{
   emit(gpu, pipeline_select, .mask = 3, .pipeline = 0);
   emit(gpu, base_addresses, .set_surface = true, .surface = GPU_BASE,
        .set_dynamic = true, .dynamic = GPU_BASE, .set_dynamic_size = true,
        .dynamic_size = GPU_DATA, .set_instruction = true,
        .instruction = GPU_BASE, .set_instruction_size = true,
        .instruction_size = GPU_DATA);
   emit(gpu, pipe_control, .invalidate_state = true);
   emit(gpu, urb_vs, .entries = 64, .entry_lines = 1);
   emit(gpu, vf_statistics, .enable = true);
   emit(gpu, sample_mask, .mask = 0xffff);
   emit(gpu, sample_pattern, .of_1 = 0x88, .of_4 = {0x62, 0xe6, 0x2a, 0xae});
   emit(gpu, ps_blend, .has_writable_target = true);
   emit(gpu, binding_table_pointers_ps, .offset = BINDING_TABLE);
   emit(gpu, viewport_state_pointers_sf_clip, .offset = VIEWPORT);
   emit(gpu, viewport_state_pointers_cc, .offset = DEPTH_RANGE);
   emit(gpu, scissor_state_pointers, .offset = SCISSOR);
   emit(gpu, blend_state_pointers, .offset = BLEND);
   emit(gpu, drawing_rectangle, .last = {1023, 1023});
   emit_elements(gpu);
   emit_depth_and_stencil(gpu);

   return (struct scene){
      .gpu = gpu,
      .target = {.format = isl_format_info(ISL_FORMAT_R8G8B8A8_UNORM),
                 .width = SCENE_SIZE,
                 .height = SCENE_SIZE,
                 .depth = 1,
                 .row_pitch = 4 * SCENE_SIZE,
                 .align_width = 4,
                 .align_height = 4},
      .vf_topology = {TOPOLOGY_TRIANGLES},
      .clip = {.enable = true,
               .depth_from_zero = true,
               .statistics = true,
               .max_point_width = 255},
      .sf = {.transform = true, .line_width = 1, .statistics = true},
      .raster = {.cull = 1,
                 .multisample = true,
                 .clip_near = true,
                 .clip_far = true},
      .sbe = {.attributes = 1,
              .read_offset = 1,
              .read_length = 1,
              .force_offset = true,
              .force_length = true,
              .active = {3}},
      .wm = {.barycentrics = 1, .statistics = true},
      .ps = {.vector_mask = true},
      .ps_extra = {.attributes = true},
   };
}

void
scene_use_vertex_shader(struct scene *scene)
{
   const struct gen_device *device = scene->gpu->device;
   const char *send = device->ver == 9 ? "send" : "send.urb";
   const char *unit = device->ver == 9 ? "0x6" : "null 0x0";
   char text[2048], *end = text;

   end += sprintf(end, "(W) mov (8|M0) r112.0<1>:ud r1.0<8;8,1>:ud\n");
   for (unsigned i = 0; i < 8; i++)
      end +=
         sprintf(end, "mov (8|M0) r%u.0<1>:f r%u.0<8;8,1>:f\n", 113 + i, 7 + i);
   sprintf(end,
           "add (8|M0) r113.0<1>:f r7.0<8;8,1>:f r2.0<0;1,0>:f\n"
           "%s (8|M0) null r112 %s 0x12080017 {EOT}\n",
           send, unit);

   assemble_bytes(device, text, scene->gpu->memory + SCENE_VERTEX_KERNEL / 4);
   scene->clip.force_layer_zero = true;
   scene->vs = (struct gen_vs){.enable = true,
                               .simd8 = true,
                               .statistics = true,
                               .kernel = SCENE_VERTEX_KERNEL,
                               .grf_start = 2,
                               .read_length = 2};
}

/* Leaves a colour for up to 16 channels from `first` in r112 and on. */
static char *
print_interpolation(char *end, unsigned simd, unsigned first, unsigned planes)
{
   unsigned eights = MIN2(simd, 16) / 8,
            barycentrics = planes - simd / 4 + first / 4;

   for (unsigned i = 0; i < 4 * eights; i++) {
      unsigned b1 = barycentrics + i % eights * 2, channel = i / eights;
      unsigned plane = planes + channel / 2, part = channel % 2 * 4;
      end += sprintf(
         end,
         "(W) mul (8|M0) r20.0<1>:f r%u.0<8;8,1>:f r%u.%u<0;1,0>:f\n"
         "(W) mul (8|M0) r21.0<1>:f r%u.0<8;8,1>:f r%u.%u<0;1,0>:f\n"
         "(W) add (8|M0) r20.0<1>:f r20.0<8;8,1>:f r21.0<8;8,1>:f\n"
         "(W) add (8|M0) r%u.0<1>:f r20.0<8;8,1>:f r%u.%u<0;1,0>:f\n",
         b1, plane, part, b1 + 1, plane, part + 1, 112 + i, plane, part + 3);
   }
   return end;
}

static void
write_pixel_kernel(struct gpu *gpu, unsigned simd, bool kills, unsigned planes,
                   uint32_t offset)
{
   bool gen9 = gpu->device->ver == 9;
   unsigned width = MIN2(simd, 16);
   char text[8192], *end = text;

   for (unsigned first = 0; first < simd; first += width) {
      end = print_interpolation(end, simd, first, planes);
      if (kills) {
         end += sprintf(
            end,
            "cmp (%u|M%u) (ge)f1.0 null<1>:f r112.0<8;8,1>:f 0.5:f\n(f1.0) ",
            width, first);
      }
      end += sprintf(end, "%s (%u|M%u) null r112 %s 0x%x %s\n",
                     gen9 ? "sendc" : "sendc.rc", width, first,
                     gen9 ? "0x5" : "null 0x0",
                     (width == 8 ? 0x08031400 : 0x10031000) | first << 7,
                     first + width == simd ? "{EOT}" : "");
   }
   assemble_bytes(gpu->device, text, gpu->memory + offset / 4);
}

void
scene_add_pixel_shader(struct scene *scene, unsigned simd, bool kills)
{
   struct gen_ps *ps = &scene->ps;
   uint32_t offset = SCENE_PIXEL_KERNELS + simd / 16 * 0xc00;
   unsigned planes = 1 + DIV_ROUND_UP(simd, 16) + simd / 4;

   write_pixel_kernel(scene->gpu, simd, kills, planes, offset);
   if (!scene->ps_extra.valid) {
      ps->kernel_0 = offset;
      ps->grf_start_0 = planes;
   }
   *(simd == 8 ? &ps->simd8 : simd == 16 ? &ps->simd16 : &ps->simd32) = true;
   *(simd == 32 ? &ps->kernel_1 : &ps->kernel_2) = offset;
   *(simd == 32 ? &ps->grf_start_1 : &ps->grf_start_2) = planes;
   scene->ps_extra.valid = true;
}

void
scene_use_four_samples(struct scene *scene)
{
   scene->target.tiling = ISL_TILING_Y;
   scene->target.row_pitch = 128;
   scene->target.array_pitch = SCENE_SIZE;
   scene->target.log2_samples = 2;
   emit(scene->gpu, multisample, .log2_samples = 2);
}

static void
write_state(const struct scene *scene)
{
   struct gpu *gpu = scene->gpu;
   const struct isl_surface *target = &scene->target;
   float width = (float)target->width, height = (float)target->height;

   put(gpu, BINDING_TABLE, binding_table_entry, .surface = SURFACE);
   put(gpu, SURFACE, surface_state, .type = 1, .format = target->format->format,
       .align_width = 1, .align_height = 1, .tile_mode = target->tiling,
       .array_pitch = target->array_pitch / 4, .width = target->width,
       .height = target->height, .array = target->depth > 1,
       .depth = target->depth, .view_layers = target->depth,
       .pitch = target->row_pitch, .log2_samples = target->log2_samples,
       .select_red = 4, .select_green = 5, .select_blue = 6, .select_alpha = 7,
       .address = GPU_BASE + SCENE_TARGET);
   put(gpu, VIEWPORT, viewport, .scale = {width / 2, height / 2, 1},
       .translate = {width / 2, height / 2}, .last = {width - 1, height - 1});
   put(gpu, DEPTH_RANGE, depth_range, .high = 1);
   gen_pack_scissor(gpu->device->ver, gpu->memory + SCISSOR / 4,
                    &scene->scissor);
   gen_pack_blend_entry(
      gpu->device->ver,
      gen_pack_blend(gpu->device->ver, gpu->memory + BLEND / 4, &scene->blend),
      &scene->blend_entry);
}

void
scene_emit(struct scene *scene, const struct vertex *vertices, unsigned count)
{
   struct gpu *gpu = scene->gpu;

   write_state(scene);
   memcpy(gpu->memory + SCENE_VERTICES / 4, vertices,
          count * sizeof(*vertices));
   emit_dwords(gpu, gen_command_header(GEN_CMD_VERTEX_BUFFERS, 5));
   emit(gpu, vertex_buffer, .set_address = true,
        .address = GPU_BASE + SCENE_VERTICES, .stride = sizeof(*vertices),
        .size = count * sizeof(*vertices));

   emit_member(scene, vf_topology);
   emit_member(scene, vs);
   emit_member(scene, clip);
   emit_member(scene, sf);
   emit_member(scene, raster);
   emit_member(scene, sbe);
   emit_member(scene, wm);
   emit_member(scene, ps);
   emit_member(scene, ps_extra);
   emit_member(scene, wm_depth_stencil);
}

void
scene_draw(struct scene *scene, const struct vertex *vertices, unsigned count)
{
   scene_emit(scene, vertices, count);
   emit(scene->gpu, primitive, .vertices = count, .instances = 1);
   gpu_run(scene->gpu);
}

void
scene_fill(struct scene *scene, float depth, const float color[4])
{
   struct vertex vertices[3] = {{.position = {-1, -1, depth, 1}},
                                {.position = {3, -1, depth, 1}},
                                {.position = {-1, 3, depth, 1}}};

   for (unsigned i = 0; i < 3; i++)
      memcpy(vertices[i].color, color, sizeof(vertices[i].color));
   scene_draw(scene, vertices, 3);
}

uint32_t *
scene_sample(const struct scene *scene, unsigned x, unsigned y, unsigned sample)
{
   struct isl_level level = isl_level(&scene->target, 0);
   return scene->gpu->memory +
          (SCENE_TARGET + isl_offset(&level, x, y, 0, sample)) / 4;
}

unsigned
scene_count_drawn(const struct scene *scene)
{
   unsigned width = scene->target.width, count = 0;
   for (unsigned i = 0; i < width * scene->target.height; i++)
      count += scene_pixel(scene, i % width, i / width) != 0;
   return count;
}

uint32_t
scene_register(struct scene *scene, uint32_t offset)
{
   emit(scene->gpu, pipe_control, .stall = true, .stall_at_pixels = true);
   emit(scene->gpu, store_register, .offset = offset,
        .address = GPU_BASE + REGISTER);
   gpu_run(scene->gpu);
   return scene->gpu->memory[REGISTER / 4];
}
