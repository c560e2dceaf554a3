/* cmocka, with the headers that it needs before it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "intel/sim/sim.h"

#define assert_no_error(succeeded, error)                                      \
   do {                                                                        \
      if (!(succeeded))                                                        \
         fail_msg("%s", (error).message);                                      \
   } while (0)
