/* The host program's locale may have a decimal comma, or take bytes of UTF-8
 * for control characters.
 */
#pragma once

#include <locale.h>

/* For this thread, until uselocale() gets the result. glibc's object for "C" is
 * static, so this cannot fail or leak.
 */
static inline locale_t
use_c_locale(void)
{
   return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}
