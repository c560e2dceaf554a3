/* The streamer without a 3D pipeline: a draw is an unknown packet. */
#include "intel/sim/streamer/streamer.h"

const struct streamer_client raster_client;
