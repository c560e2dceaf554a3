/* The error value that the libraries return, and the single exit that gets a
 * compile out of any depth. Everything a compile allocates is in an arena, so
 * taking that exit leaks nothing.
 */
#pragma once

#include <setjmp.h>

#include "util/macros.h"

enum error_kind {
   ERROR_NONE,
   ERROR_INVALID,     /* The input breaks its specification. */
   ERROR_UNSUPPORTED, /* Valid, but it needs a feature that we lack. */
   ERROR_LIMIT,       /* Valid, but past a documented limit. */
   ERROR_MEMORY,
   ERROR_INTERNAL, /* A validator caught a mistake of ours. */
};

#define ERROR_NO_PLACE UINT32_MAX

struct error {
   enum error_kind kind;
   /* A word of a SPIR-V module, a byte of a kernel or a line of text. */
   uint32_t place;
   char message[320];
};

/* Returns false, so that a failing function can end with it. */
bool error_set(struct error *error, enum error_kind kind, uint32_t place,
               const char *format, ...) PRINTFLIKE(4, 5);

/* Arm with `if (setjmp(exit.jump)) return false;`. */
struct error_exit {
   jmp_buf jump;
   struct error *error;
};

_Noreturn void error_raise(struct error_exit *exit, enum error_kind kind,
                           uint32_t place, const char *format, ...)
   PRINTFLIKE(4, 5);
