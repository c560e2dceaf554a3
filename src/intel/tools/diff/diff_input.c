#include "intel/tools/diff/diff_input.h"

#include <stdlib.h>

#include "intel/tools/cli.h"
#include "intel/tools/files.h"
#include "intel/tools/json_text.h"

const char *const diff_stat_names[DIFF_STAT_COUNT] = {
   "simd", "spills", "fills", "cycles", "instructions", "sends", "loops",
};

static const char *
text_of(const json_t *object, const char *key)
{
   return json_string_value(json_object_get(object, key));
}

static bool
lacks(struct error *error, size_t index, const char *key)
{
   return error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                    "shader %zu has no valid \"%s\"", index + 1, key);
}

static bool
read_shader(const json_t *object, size_t index, struct diff_shader *shader,
            struct error *error)
{
   shader->file = text_of(object, "file");
   shader->entry = text_of(object, "entry");
   shader->stage = text_of(object, "stage");
   shader->platform = text_of(object, "platform");
   shader->error = text_of(object, "error");
   if (!shader->file)
      return lacks(error, index, "file");
   if (shader->error)
      return true;
   if (!shader->entry || !shader->stage)
      return lacks(error, index, shader->entry ? "stage" : "entry");

   for (unsigned i = 0; i < DIFF_STAT_COUNT; i++) {
      const json_t *value = json_object_get(object, diff_stat_names[i]);
      double number = json_number_value(value);
      if (!json_is_number(value) || number < 0 || number > UINT32_MAX)
         return lacks(error, index, diff_stat_names[i]);
      shader->stats[i] = (int64_t)number;
   }
   return true;
}

static bool
parse(const char *path, json_t **document, struct error *error)
{
   struct bytes file;
   if (!read_file(path, &file, error))
      return false;

   const char *text = checked_text(&file, error);
   json_error_t failure;
   if (text && !(*document = json_loads(text, 0, &failure)))
      error_set(error, ERROR_INVALID, failure.line, "%s", failure.text);
   free(file.data);
   return *document;
}

bool
diff_read(const char *path, struct diff_input *input, struct error *error)
{
   *input = (struct diff_input){0};
   if (!parse(path, &input->document, error))
      return false;

   const json_t *shaders = json_object_get(input->document, "shaders");
   const json_t *format = json_object_get(input->document, "format");
   if (!json_is_array(shaders) ||
       json_number_value(format) != JSON_FORMAT_VERSION) {
      return error_set(
         error, ERROR_INVALID, ERROR_NO_PLACE,
         "it is not what tarn compile --json prints, in format %d",
         JSON_FORMAT_VERSION);
   }

   input->count = json_array_size(shaders);
   input->shaders =
      checked_memory(calloc(input->count + 1, sizeof(*input->shaders)));
   for (size_t i = 0; i < input->count; i++) {
      if (!read_shader(json_array_get(shaders, i), i, &input->shaders[i],
                       error))
         return false;
   }
   return true;
}

void
diff_free(struct diff_input *input)
{
   json_decref(input->document);
   free(input->shaders);
}
