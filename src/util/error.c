#include "util/error.h"

#include <stdarg.h>
#include <stdio.h>

static void
fill(struct error *error, enum error_kind kind, uint32_t place,
     const char *format, va_list args)
{
   error->kind = kind;
   error->place = place;
   vsnprintf(error->message, sizeof(error->message), format, args);
}

bool
error_set(struct error *error, enum error_kind kind, uint32_t place,
          const char *format, ...)
{
   va_list args;
   va_start(args, format);
   fill(error, kind, place, format, args);
   va_end(args);
   return false;
}

void
error_raise(struct error_exit *exit, enum error_kind kind, uint32_t place,
            const char *format, ...)
{
   va_list args;
   va_start(args, format);
   fill(exit->error, kind, place, format, args);
   va_end(args);
   longjmp(exit->jump, 1);
}
