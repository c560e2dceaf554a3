/* What `tarn sweep` prints about a run. */
#pragma once

#include "intel/tools/sweep/runs.h"

/* "draw 3 of vkcube": the work at which the device stopped comparing. */
void print_work(const struct device_result *device);

/* The shaders and the values, or the fault. */
void print_details(const struct device_result *device);

/* Writes the reference's image, this run's and their difference side by side.
 */
void save_picture(const struct device_result *device, const char *path);

/* "status 1" or "signal 11 (Segmentation fault)". */
void print_status(int status);

void print_end_of_log(const struct outcome *outcome);
