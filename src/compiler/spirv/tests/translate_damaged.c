/* Has test_mutations.c test the front end alone. */
#include "compiler/spirv/tests/harness.h"

struct error
try_damaged_module(struct module_file file)
{
   return translate_all(file, (struct spirv_to_nir_options){0}, NULL, NULL);
}
