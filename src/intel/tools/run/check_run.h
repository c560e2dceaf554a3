/* `tarn run --check`: waits for the command, and sums up what every process
 * under it has found.
 */
#pragma once

#include "intel/tools/cli.h"

/* These add to the environment, and exit with a message if the text is wrong.
 */
void check_suppress(const char *suppression);
void check_suppress_from(const char *path);

/* Returns the status to exit with. `sarif` is a file to write, or NULL. */
int check_run(char **command, const char *sarif);
