/* The host's clocks. */
#pragma once

#include <stdint.h>
#include <time.h>

/* In nanoseconds. */
uint64_t tvk_host_time(clockid_t clock);
