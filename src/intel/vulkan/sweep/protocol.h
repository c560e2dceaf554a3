/* What `tarn sweep` and the driver of the same build tell each other.
 *
 * SWEEP_VARIABLE is "RUN:FOLDER". Each device that draws or dispatches leaves
 * files in FOLDER/RUN, under a name that its counterpart has in every other
 * run: a result, in the reference run a trace, and after a difference maybe a
 * picture.
 */
#pragma once

#include "util/macros.h"

#define SWEEP_VARIABLE "TARN_SWEEP"
#define SWEEP_RESULT ".result"
#define SWEEP_TRACE ".trace"
#define SWEEP_PICTURE ".picture"

/* Set in the mode of a run's folder when a device cannot make its result file.
 * That works on a full disk.
 */
#define SWEEP_INCOMPLETE S_ISVTX

struct sweep_run {
   const char *name, *description;
   const char *platform;
   uint32_t simd, subgroup_size;
   bool kill_terminates, backwards;
};

enum {
   SWEEP_REFERENCE,
   SWEEP_REPEAT, /* Shows whether the program is the same in every run. */
   SWEEP_FIRST_BEHAVIOUR,
};

/* Each behaviour differs from the reference in one way. */
static const struct sweep_run sweep_runs[] = {
   {"reference", "Tiger Lake at SIMD32", "tgl", 32, 32, false, false},
   {"repeat", "the reference again", "tgl", 32, 32, false, false},
   {"simd16", "SIMD16, in subgroups of 16", "tgl", 16, 16, false, false},
   {"simd8", "SIMD8, in subgroups of 8", "tgl", 8, 8, false, false},
   {"narrow16", "SIMD16, with 32 reported", "tgl", 16, 32, false, false},
   {"narrow8", "SIMD8, with 32 reported", "tgl", 8, 32, false, false},
   {"terminate", "discard terminates", "tgl", 32, 32, true, false},
   {"skl", "Skylake", "skl", 32, 32, false, false},
   {"backwards", "threads in reverse order", "tgl", 32, 32, false, true},
};

static inline const struct sweep_run *
sweep_run_by_name(const char *name, size_t length)
{
   for (size_t i = 0; i < ARRAY_SIZE(sweep_runs); i++) {
      if (!strncmp(sweep_runs[i].name, name, length) &&
          !sweep_runs[i].name[length])
         return &sweep_runs[i];
   }
   return NULL;
}

/* After any but the first, the device compares no more. */
enum sweep_state {
   SWEEP_SAME,
   SWEEP_DIFFERENT,
   SWEEP_FAULTED,
   SWEEP_OTHER_WORK, /* The program did not ask for what it did before. */
   SWEEP_FAILED,     /* Memory or the disk ran out. */
};

#define SWEEP_TEXT_SIZE 160
#define SWEEP_MAX_SHADERS 5
#define SWEEP_MAX_EXAMPLES 4

/* It is mapped, so it is up to date however the process ends. Any text may be
 * empty, and may hold the user's bytes.
 */
struct sweep_result {
   uint32_t state; /* enum sweep_state */
   uint64_t start_time;
   char program[SWEEP_TEXT_SIZE];
   uint64_t draws, dispatches; /* That were recorded, or were the same. */
   uint64_t rounded;           /* How many of them only within precision. */
   uint64_t too_large;         /* How many were not compared for that. */
   char message[512];          /* Of a fault or a failure. */

   /* The draw or dispatch that comes after those, if it is the state's cause.
    */
   bool has_work, is_draw;
   char label[SWEEP_TEXT_SIZE], pipeline[SWEEP_TEXT_SIZE];
   struct sweep_shader_facts {
      char stage[SWEEP_TEXT_SIZE], file[SWEEP_TEXT_SIZE];
      uint32_t simd, subgroup_size;
   } shaders[SWEEP_MAX_SHADERS];

   /* Its first output that differs. */
   char output[SWEEP_TEXT_SIZE], object[SWEEP_TEXT_SIZE];
   bool has_texels;
   uint64_t differences;
   struct sweep_example {
      char place[SWEEP_TEXT_SIZE];
      char expected[SWEEP_TEXT_SIZE], found[SWEEP_TEXT_SIZE];
   } examples[SWEEP_MAX_EXAMPLES];
   uint32_t picture_width, picture_height;
};

/* A picture is one of these for each pixel, row by row. */
struct sweep_pixel {
   uint8_t expected[3], found[3];
   bool differs;
};
