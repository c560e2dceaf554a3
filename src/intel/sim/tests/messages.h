/* Pieces of Gen12 assembly for the tests of messages. */
#pragma once

#include "intel/sim/tests/rig.h"

#define SEND(unit, operands, descriptors)                                      \
   "send." unit " (8|M0) " operands " " descriptors "\n"
#define SET(reg, value) "(W) mov (8|M0) " reg ".0<1>:ud " value ":ud\n"
#define HEADER(dword, value)                                                   \
   "(W) mov (8|M0) r4.0<1>:ud r0.0<8;8,1>:ud\n"                                \
   "(W) mov (1|M0) r4.2<1>:ud 0:ud\n"                                          \
   "(W) mov (1|M0) r4." dword "<1>:ud " value ":ud\n"
#define READ_BUFFER                                                            \
   "shl (8|M0) r9.0<1>:ud r1.0<8;8,1>:ud 2:ud\n" SEND("dc1", "r10 r9 null",    \
                                                      "0x0 0x02106E01")
#define WIDE_ADDRESSES                                                         \
   "(W) mov (16|M0) r4.0<1>:ud 1:ud\n mov (8|M0) r4.0<2>:ud r2.0<8;8,1>:ud\n"

/* Sampler cases give coordinates in eighths, and get twice the texel. */
#define EIGHTHS(to, from)                                                      \
   "mov (8|M0) " to ".0<1>:f " from ".0<8;8,1>:d\n"                            \
   "mul (8|M0) " to ".0<1>:f " to ".0<8;8,1>:f 0.125:f\n"
#define UV EIGHTHS("r5", "r2") EIGHTHS("r6", "r3")
#define TWICE(reg)                                                             \
   "add (8|M0) r9.0<1>:f " reg ".0<8;8,1>:f " reg ".0<8;8,1>:f\n"              \
   "mov (8|M0) r10.0<1>:d r9.0<8;8,1>:f"
#define SAMPLE(payloads, descriptors)                                          \
   SEND("smpl", "r20 " payloads, descriptors) TWICE("r20")
#define FIRST_CHANNEL_OF_EACH                                                  \
   "(W) mov (1|M0) r10.0<1>:ud r20.0<0;1,0>:ud\n"                              \
   "(W) mov (1|M0) r10.1<1>:ud r21.0<0;1,0>:ud\n"                              \
   "(W) mov (1|M0) r10.2<1>:ud r22.0<0;1,0>:ud\n"                              \
   "(W) mov (1|M0) r10.3<1>:ud r23.0<0;1,0>:ud\n"
