#include "compiler/spirv/tests/harness.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "compiler/nir/nir_validate.h"

struct module_file
read_module_file(const char *path)
{
   FILE *stream = fopen(path, "rb");
   struct stat status;
   if (!stream || fstat(fileno(stream), &status) != 0)
      err(2, "%s", path);

   struct module_file file = {malloc(MAX2(status.st_size, 1)), status.st_size};
   if (!file.words || fread(file.words, 1, file.size, stream) != file.size)
      err(2, "%s", path);
   fclose(stream);
   return file;
}

struct run {
   struct module_file file;
   struct spirv_to_nir_options options;
   shader_fn *use;
   void *data;
   struct error error;
   struct error_exit exit;
   arena arena, scratch;
};

static void
translate_each(struct run *run)
{
   struct spirv_supported_capabilities supported;
   spirv_all_capabilities(&supported);

   const struct spirv_module *module =
      spirv_parse(run->file.words, run->file.size, &supported, &run->arena);
   for (unsigned i = 0; i < spirv_entry_point_count(module); i++) {
      run->options.entry_point = i;
      nir_shader *shader =
         spirv_to_nir(module, &run->options, &run->arena, &run->scratch);

      arena_reset(&run->scratch);
      if (!nir_validate(shader, &run->scratch, &run->error)) {
         run->error.kind = ERROR_INTERNAL;
         return;
      }
      if (run->use)
         run->use(shader, &run->arena, &run->scratch, run->data);
   }
}

static void
try_translating(struct run *run)
{
   if (!setjmp(run->exit.jump))
      translate_each(run);
}

struct error
translate_all(struct module_file file, struct spirv_to_nir_options options,
              shader_fn *use, void *data)
{
   struct run run = {
      .file = file, .options = options, .use = use, .data = data};

   run.exit.error = &run.error;
   arena_init(&run.arena, &run.exit);
   arena_init(&run.scratch, &run.exit);
   try_translating(&run);
   arena_finish(&run.arena);
   arena_finish(&run.scratch);
   return run.error;
}
