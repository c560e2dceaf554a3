/* The stream-output stage, which also stops primitives that are discarded. */
#include "intel/vulkan/cmd/emit.h"

/* Generated primitives are counted at the clipper, which then discards them. */
void
tvk_emit_stream_output(struct tvk_cmd *cmd)
{
   tvk_emit(cmd, streamout,
            .no_rendering =
               cmd->bound.state.discard && !cmd->counts_primitives);
}
