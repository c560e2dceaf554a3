/* `tarn compile`: loads the files, picks their entry points and compiles those
 * one by one, or as one pipeline.
 */
#include <stdlib.h>

#include "intel/compiler/tarn_private.h"
#include "intel/tools/compile/compile_options.h"
#include "intel/tools/compile/folders.h"
#include "intel/tools/compile/jobs.h"
#include "intel/tools/compile/report.h"
#include "intel/tools/compile/source.h"
#include "util/cpu_time.h"

struct session {
   struct compile_options options;
   uint32_t debug;
   struct report report;
   arena memory; /* For sources and their maps. */
};

struct input {
   const char *file;
   tarn_module *module;
   struct spirv_source source;
   double parse_ms;
   uint32_t num_selected; /* Entry points that --entry lets through. */
   bool failed;
};

struct stage {
   struct input *input;
   uint32_t entry;
};

static const char *
entry_name(const struct stage *stage)
{
   return tarn_module_get_entry_name(stage->input->module, stage->entry);
}

static bool
is_selected(const struct session *s, const struct stage *stage)
{
   return !s->options.entry || !strcmp(s->options.entry, entry_name(stage));
}

/* Lists the entry points that are to be compiled, if `stages` is not NULL, and
 * returns their number.
 */
static uint32_t
select_stages(const struct session *s, struct input *input,
              struct stage *stages)
{
   uint32_t count = 0;
   for (uint32_t i = 0; i < tarn_module_get_entry_count(input->module); i++) {
      struct stage stage = {input, i};
      if (!is_selected(s, &stage))
         continue;
      if (stages)
         stages[count] = stage;
      count++;
   }
   return count;
}

static bool
append_entry_names(const tarn_module *module, struct error *error)
{
   for (uint32_t i = 0; i < tarn_module_get_entry_count(module); i++) {
      size_t length = strlen(error->message);
      snprintf(error->message + length, sizeof(error->message) - length, "%s%s",
               i ? ", " : "; it has ", tarn_module_get_entry_name(module, i));
   }
   return false;
}

static bool
check_selection(const struct session *s, const struct input *input,
                struct error *error)
{
   if (tarn_module_get_entry_count(input->module) == 0) {
      return error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                       "it has no entry point");
   }
   if (input->num_selected == 0) {
      error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                "there is no entry point '%s'", s->options.entry);
      return append_entry_names(input->module, error);
   }
   if (input->num_selected > 1 && s->options.output) {
      error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                "-o writes one kernel, so --entry must pick one entry point");
      return append_entry_names(input->module, error);
   }
   return true;
}

static bool
parse_input(struct session *s, struct input *input, struct error *error)
{
   bool needs_source = report_needs_source(&s->report);
   struct source_options how = s->options.source;
   how.with_lines = needs_source;
   struct bytes spirv;
   if (!load_spirv(input->file, &how, &spirv, error))
      return false;

   double start = cpu_ms();
   tarn_error *failure = tarn_module_create(s->options.platform, spirv.data,
                                            spirv.size, &input->module);
   input->parse_ms = cpu_ms() - start;
   free(spirv.data);
   if (!succeeded(failure, error))
      return false;

   if (needs_source)
      input->source =
         spirv_read_source(tarn_module_get_spirv(input->module), &s->memory);
   input->num_selected = select_stages(s, input, NULL);
   return check_selection(s, input, error);
}

static void
fail_input(struct session *s, struct input *input, const char *entry,
           const struct error *error)
{
   input->failed = true;
   report_failure(&s->report, input->file, entry, error);
}

/* Names the entry point where the file's name does not say which it is. */
static void
fail_stage(struct session *s, const struct stage *stage,
           const struct error *error)
{
   struct error named = *error;
   if (stage->input->num_selected > 1) {
      error_set(&named, error->kind, error->place, "in entry point '%s': %s",
                entry_name(stage), error->message);
   }
   fail_input(s, stage->input, entry_name(stage), &named);
}

static tarn_error *
create_shader(const struct compile_options *options, const struct stage *stage,
              tarn_shader **shader)
{
   tarn_error *failure =
      tarn_shader_create(stage->input->module, stage->entry, shader);
   if (!failure)
      failure = tarn_shader_set_simd(*shader, options->simd);
   for (uint32_t i = 0; i < options->num_constants && !failure; i++) {
      failure = tarn_shader_set_constant(*shader, options->constants[i].id,
                                         options->constants[i].value);
   }
   return failure;
}

static void
emit_shader(struct session *s, const struct stage *stage,
            const tarn_shader *shader, double compile_ms)
{
   const struct compiled_shader result = {
      .file = stage->input->file,
      .entry = entry_name(stage),
      .shader = shader,
      .source = &stage->input->source,
      .compile_ms = compile_ms,
   };
   report_shader(&s->report, &result);

   size_t size;
   const void *code = tarn_shader_get_code(shader, &size);
   struct error error;
   if (s->options.output && !write_file(s->options.output, code, size, &error))
      report_failure(&s->report, s->options.output, NULL, &error);
}

static bool
compile_pipeline(struct session *s, const struct stage *stages, uint32_t count,
                 double parse_ms)
{
   tarn_shader **shaders = checked_memory(calloc(count, sizeof(tarn_shader *)));
   tarn_error *failure = NULL;
   for (uint32_t i = 0; i < count && !failure; i++)
      failure = create_shader(&s->options, &stages[i], &shaders[i]);

   const struct tarn_extras extras = {
      .debug = s->debug,
      .log = s->report.err,
      .maps = report_needs_source(&s->report) ? &s->memory : NULL,
      .ir_text = s->report.page,
   };
   double start = cpu_ms();
   if (!failure)
      failure = tarn_compile_with_extras(shaders, count, &extras);
   double compile_ms = parse_ms + cpu_ms() - start;

   uint32_t failed = failure ? tarn_error_get_shader(failure) : 0;
   struct error error;
   bool ok = succeeded(failure, &error);
   if (!ok)
      fail_stage(s, &stages[failed], &error);

   for (uint32_t i = 0; i < count; i++) {
      if (ok)
         emit_shader(s, &stages[i], shaders[i], compile_ms);
      tarn_shader_free(shaders[i]);
   }
   free(shaders);
   return ok;
}

/* Compiles inputs that have all been parsed. */
static bool
compile_inputs(struct session *s, struct input *inputs, uint32_t num_inputs)
{
   struct stage *stages = NULL;
   uint32_t count = 0;
   double parse_ms = 0;
   for (uint32_t i = 0; i < num_inputs; i++) {
      stages = checked_memory(
         reallocarray(stages, count + inputs[i].num_selected, sizeof(*stages)));
      count += select_stages(s, &inputs[i], stages + count);
      parse_ms += inputs[i].parse_ms;
   }
   s->report.headings |= count > 1;

   bool ok = true;
   uint32_t per_pipeline = s->options.link ? count : 1;
   for (uint32_t i = 0; i < count; i += per_pipeline)
      ok &= compile_pipeline(s, stages + i, per_pipeline, parse_ms);
   free(stages);
   return ok;
}

/* Compiles files that stand or fall together. */
static void
compile_files(struct session *s, const struct found_file *files, uint32_t count)
{
   struct input *inputs = checked_memory(calloc(count, sizeof(*inputs)));
   bool ok = true;
   for (uint32_t i = 0; i < count; i++) {
      struct error error;
      inputs[i].file = files[i].path;
      if (!check_found(&files[i], &error) ||
          !parse_input(s, &inputs[i], &error)) {
         fail_input(s, &inputs[i], NULL, &error);
         ok = false;
      }
   }
   ok = ok && compile_inputs(s, inputs, count);

   for (uint32_t i = 0; i < count; i++) {
      if (!ok && !inputs[i].failed)
         report_unlinked(&s->report, inputs[i].file);
      tarn_module_free(inputs[i].module);
   }
   free(inputs);
}

/* A job is one file, or with --link all of them. */
struct command {
   struct session model; /* What each job starts from. */
   struct report report;
   struct found_files found;
   uint32_t files_per_job;
};

static void *
run_job(void *data, uint32_t index, FILE *out, FILE *err)
{
   const struct command *command = data;
   struct session *s = checked_memory(malloc(sizeof(*s)));
   struct error error;
   struct error_exit out_of_memory = {.error = &error};

   *s = command->model;
   report_begin(&s->report, out, err);
   arena_init(&s->memory, &out_of_memory);
   if (setjmp(out_of_memory.jump))
      checked_memory(NULL);
   compile_files(s, command->found.files + index, command->files_per_job);
   arena_finish(&s->memory);
   return s;
}

static void
finish_job(void *data, void *result)
{
   struct command *command = data;
   struct session *s = result;

   report_merge(&command->report, &s->report);
   free(s);
}

enum exit_status
compile_command(int argc, char **argv, uint32_t debug)
{
   struct compile_options options = parse_compile_options(argc, argv);
   struct found_files found = find_shaders(options.files, options.num_files);
   const struct report report = {
      .platform = options.platform,
      .summary = !options.output && !options.assembly && !options.stats &&
                 !options.page,
      .stats = options.stats,
      .assembly = options.assembly,
      .json = options.json,
      .headings = found.count > 1,
      .page = options.page,
   };
   struct command command = {
      .model = {.options = options, .debug = debug, .report = report},
      .report = report,
      .found = found,
      .files_per_job = options.link ? found.count : 1,
   };

   report_begin(&command.report, stdout, stderr);
   run_jobs(&(struct jobs){
      .count = options.link ? 1 : found.count,
      .threads = options.threads,
      .run = run_job,
      .finish = finish_job,
      .data = &command,
   });
   free_found(&found);
   free_compile_options(&options);
   return report_end(&command.report);
}
