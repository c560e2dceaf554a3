/* Transform feedback: which words of the outputs are captured, and where to.
 *
 * An Offset starts a run of tightly packed words. The other decorations are
 * inherited, and each block of an array goes to the next buffer.
 */
#include "compiler/spirv/io/vtn_io.h"

#include <stdlib.h>

#define MAX_CAPTURES (SLOT_COUNT * 4)

struct capturer {
   struct vtn_builder *b;
   struct shader_capture *captures;
   uint32_t buffer, stride, stream;
};

static void
capture_word(const struct capturer *c, const struct vtn_io_word *io,
             uint32_t offset)
{
   struct vtn_builder *b = c->b;
   struct shader_feedback *f = &c->b->info->feedback;
   unsigned position = vtn_position_of(b, io);

   vtn_require(b,
               offset % 4 == 0 && offset < c->stride && c->stride - offset >= 4,
               "a captured output does not fit its XfbStride");
   vtn_require(b, f->num_captures < MAX_CAPTURES, "two of its outputs overlap");

   /* Distances that are never written have no place. */
   if ((vtn_is_built_in(io, SpvBuiltInClipDistance) &&
        !b->info->clip_distances) ||
       (vtn_is_built_in(io, SpvBuiltInCullDistance) &&
        !b->info->cull_distances))
      return;
   c->captures[f->num_captures++] =
      (struct shader_capture){c->buffer, position / 4, position % 4, offset};
}

/* Returns where it ends. */
static uint32_t
capture_run(const struct capturer *c, const struct vtn_type *type,
            const struct vtn_io_word *io, uint32_t offset)
{
   bool has_64_bits = type->words > type->scalars;

   vtn_spend(c->b, 1);
   offset = ALIGN_UP(offset, has_64_bits ? 8u : 1u);
   if (type->base) {
      for (uint32_t i = 0; i < type->words; i++, offset += 4)
         capture_word(c, &io[i], offset);
      return offset;
   }

   for (uint32_t i = 0; i < type->length; i++)
      offset = capture_run(c, vtn_child_type(type, i),
                           io + vtn_child_word(type, i), offset);
   return ALIGN_UP(offset, has_64_bits ? 8u : 1u);
}

static void
use_buffer(struct capturer *c)
{
   struct shader_feedback *f = &c->b->info->feedback;

   if (c->buffer >= SHADER_MAX_FEEDBACK_BUFFERS ||
       c->stream >= SHADER_MAX_STREAMS ||
       c->stride > SHADER_MAX_FEEDBACK_STRIDE) {
      vtn_over_limit(c->b,
                     "transform feedback has %u buffers, %u streams and "
                     "strides of up to %u",
                     SHADER_MAX_FEEDBACK_BUFFERS, SHADER_MAX_STREAMS,
                     SHADER_MAX_FEEDBACK_STRIDE);
   }
   c->stride = c->stride ? c->stride : f->strides[c->buffer];
   f->buffers |= 1 << c->buffer;
   f->strides[c->buffer] = c->stride;
   f->streams[c->buffer] = c->stream;
}

static void
inherit(uint32_t *value, uint32_t own)
{
   if (own != VTN_UNSET)
      *value = own;
}

static void find_runs(struct capturer c, const struct vtn_type *type,
                      const struct vtn_io_word *io,
                      const struct vtn_decorations *decorations);

/* `blocks` counts those that came before it in the variable. */
static void
find_runs_in_blocks(const struct capturer *c, const struct vtn_type *type,
                    const struct vtn_io_word *io, uint32_t *blocks)
{
   for (uint32_t i = 0; i < type->length && type->kind == VTN_ARRAY; i++) {
      vtn_spend(c->b, 1);
      find_runs_in_blocks(c, type->element, io + vtn_child_word(type, i),
                          blocks);
   }
   if (type->kind != VTN_STRUCT)
      return;

   for (uint32_t i = 0; i < type->length; i++) {
      struct vtn_decorations member = type->members[i].decorations;
      if (member.xfb_buffer == VTN_UNSET)
         member.xfb_buffer = c->buffer;
      if (member.xfb_buffer == VTN_UNSET || member.offset == VTN_UNSET)
         continue;
      member.xfb_buffer += *blocks;
      find_runs(*c, type->members[i].type, io + vtn_child_word(type, i),
                &member);
   }
   ++*blocks;
}

static void
find_runs(struct capturer c, const struct vtn_type *type,
          const struct vtn_io_word *io,
          const struct vtn_decorations *decorations)
{
   inherit(&c.buffer, decorations->xfb_buffer);
   inherit(&c.stride, decorations->xfb_stride);
   inherit(&c.stream, decorations->stream);

   if (c.buffer != VTN_UNSET && decorations->offset != VTN_UNSET) {
      use_buffer(&c);
      capture_run(&c, type, io, decorations->offset);
   } else {
      find_runs_in_blocks(&c, type, io, &(uint32_t){0});
   }
}

static int
by_place(const void *left, const void *right)
{
   const struct shader_capture *a = left, *b = right;
   return a->buffer != b->buffer ? a->buffer - b->buffer
                                 : a->offset - b->offset;
}

void
vtn_describe_feedback(struct vtn_builder *b)
{
   struct shader_feedback *f = &b->info->feedback;
   struct shader_capture *captures =
      arena_zalloc(b->nb.arena, struct shader_capture, MAX_CAPTURES);

   vec_foreach(&b->interface, each) {
      const struct vtn_variable *variable = *each;
      if (variable->storage != SpvStorageClassOutput)
         continue;

      struct vtn_decorations decorations = vtn_decorations(b, variable->id);
      find_runs((struct capturer){b, captures, .buffer = VTN_UNSET},
                variable->type, variable->io, &decorations);
   }

   f->captures = captures;
   qsort(captures, f->num_captures, sizeof(*captures), by_place);
   for (unsigned i = 1; i < f->num_captures; i++) {
      vtn_require(b, by_place(&f->captures[i - 1], &f->captures[i]),
                  "two of its captured outputs overlap");
   }
}
