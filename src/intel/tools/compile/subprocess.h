/* Runs a translator such as glslangValidator, with no shell and no files. */
#pragma once

#include "intel/tools/files.h"

/* Where the program's arguments should tell it to write its result. */
#define SUBPROCESS_OUTPUT "/dev/fd/3"

/* The program starts in a folder where it finds nothing by chance. This is its
 * name for ours.
 */
#define SUBPROCESS_OUR_FOLDER "/dev/fd/4/"

struct subprocess_result {
   bool succeeded;
   struct bytes output;
   struct bytes log; /* Its standard output and standard error. */
};

/* Gives the program `input` as standard input. Returns false if it did not run
 * to its end; `package` is then what to install. The caller frees the result's
 * bytes either way.
 */
bool subprocess_run(const char *const *argv, const char *package,
                    const char *input, struct subprocess_result *result,
                    struct error *error);
