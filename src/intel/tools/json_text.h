/* Users' text as a JSON string. */
#pragma once

#include <jansson.h>

/* The "format" of what `tarn compile --json` prints. */
#define JSON_FORMAT_VERSION 1

/* Names are bytes but JSON is Unicode, so stray bytes become U+FFFD. */
json_t *json_text(const char *text);
