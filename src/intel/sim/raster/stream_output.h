/* Stream output: transform feedback, which drivers also use to copy memory. */
#pragma once

#include "intel/sim/raster/urb_stage.h"

struct stream_output {
   struct streamer *streamer;
   struct gen_streamout state;
   enum topology topology;
   unsigned slots;
   unsigned bound; /* The buffers that are written, a bit each. */
   struct {
      uint8_t *memory;
      uint64_t size, offset;
   } buffers[STREAM_BUFFERS];
   uint64_t needed[STREAMS], written[STREAMS]; /* Primitives. */
};

/* The handlers of 3DSTATE_SO_BUFFER in all its forms, and of SO_DECL_LIST. */
void stream_output_set_buffer(struct streamer *s, const uint32_t *dw,
                              unsigned length);
void stream_output_set_layout(struct streamer *s, const uint32_t *dw,
                              unsigned length);

void stream_output_begin(struct stream_output *out, struct streamer *s,
                         const struct stage_output *input);
void stream_output_write(struct stream_output *out,
                         const struct assembled *primitive,
                         const union slot *entries);
void stream_output_end(const struct stream_output *out);
