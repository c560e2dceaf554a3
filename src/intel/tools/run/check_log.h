/* The findings that the driver has logged, with those of one place joined. */
#pragma once

#include "intel/tools/files.h"
#include "intel/vulkan/check/rules.h"

struct logged_finding {
   enum check_rule rule;
   const char *file, *source, *what, *details;
   uint32_t line;
   uint64_t count;
};

struct check_log {
   struct logged_finding *findings; /* From malloc(), by file and line. */
   size_t count;
};

/* The result points into `text`. */
struct check_log parse_check_log(struct bytes text);

bool write_sarif(const struct check_log *log, bool command_succeeded,
                 const char *path, struct error *error);
