#include "intel/tools/sweep/findings.h"

#include <inttypes.h>
#include <png.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "intel/tools/cli.h"
#include "intel/tools/files.h"

#define LOG_LINES 10
#define LOG_BYTES 4096

#define PANELS 3
#define GAP 4
#define LEAST_PANEL_SIZE 256
#define RGB 3

/* Prints nothing if the name is empty. */
static void
print_name(const char *before, const char *name, const char *after)
{
   if (*name) {
      fputs(before, stdout);
      print_escaped(stdout, name);
      fputs(after, stdout);
   }
}

void
print_work(const struct device_result *device)
{
   const struct sweep_result *r = &device->facts;

   if (r->has_work) {
      printf("%s %" PRIu64, r->is_draw ? "draw" : "dispatch",
             1 + (r->is_draw ? r->draws : r->dispatches));
   } else {
      fputs("a copy or other command", stdout);
   }
   print_name(" of ", r->program, "");
   print_name(", in \"", r->label, "\"");
   print_name(", with the pipeline \"", r->pipeline, "\"");
}

static void
print_shader(const struct sweep_shader_facts *shader)
{
   printf("    %s", shader->stage);
   print_name(" ", shader->file, "");
   printf(": SIMD%u, subgroup size %u\n", shader->simd, shader->subgroup_size);
}

static void
print_output(const struct sweep_result *r)
{
   printf("    %s", r->output);
   print_name(", \"", r->object, "\"");
   printf(": %" PRIu64 " %s%s\n", r->differences,
          r->has_texels ? "texel" : "value",
          r->differences == 1 ? " differs" : "s differ");
   for (uint64_t i = 0; i < MIN2(r->differences, SWEEP_MAX_EXAMPLES); i++) {
      print_name("      ", r->examples[i].place, ": ");
      printf("%s instead of %s\n", r->examples[i].found,
             r->examples[i].expected);
   }
}

void
print_details(const struct device_result *device)
{
   const struct sweep_result *r = &device->facts;

   for (unsigned i = 0; i < SWEEP_MAX_SHADERS && r->shaders[i].simd; i++)
      print_shader(&r->shaders[i]);
   print_name("    ", r->message, "\n");
   if (r->differences)
      print_output(r);
}

/* The last panel is the reference, dimmed, with what differs in red. */
static void
paint_panel(uint8_t *to, const struct sweep_pixel *pixel, unsigned panel)
{
   static const uint8_t red[RGB] = {UINT8_MAX, 0, 0};
   const uint8_t *old = pixel->expected;

   if (panel < PANELS - 1)
      memcpy(to, panel ? pixel->found : old, RGB);
   else if (pixel->differs)
      memcpy(to, red, RGB);
   else
      memset(to, (old[0] + old[1] + old[2]) / (3 * RGB), RGB);
}

static uint8_t *
compose(const struct sweep_result *r, const struct sweep_pixel *pixels,
        png_image *image)
{
   uint32_t scale =
      DIV_ROUND_UP(LEAST_PANEL_SIZE, MAX2(r->picture_width, r->picture_height));
   size_t pitch = r->picture_width * scale + GAP;

   *image = (png_image){.version = PNG_IMAGE_VERSION,
                        .width = PANELS * pitch - GAP,
                        .height = r->picture_height * scale,
                        .format = PNG_FORMAT_RGB};
   uint8_t *rgb =
      checked_memory(malloc((size_t)image->width * image->height * RGB));
   uint8_t *to = rgb;

   for (size_t y = 0; y < image->height; y++) {
      const struct sweep_pixel *row = pixels + y / scale * r->picture_width;
      for (size_t x = 0; x < image->width; x++, to += RGB) {
         if (x % pitch < pitch - GAP)
            paint_panel(to, &row[x % pitch / scale], x / pitch);
         else
            memset(to, UINT8_MAX, RGB);
      }
   }
   return rgb;
}

static bool
write_png(const struct sweep_result *r, const void *pixels, const char *path,
          struct error *error)
{
   png_image image;
   uint8_t *rgb = compose(r, pixels, &image);
   png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
   void *png = checked_memory(malloc(size));

   bool ok =
      png_image_write_to_memory(&image, png, &size, 0, rgb, 0, NULL)
         ? write_file(path, png, size, error)
         : error_set(error, ERROR_LIMIT, ERROR_NO_PLACE, "%s", image.message);
   free(png);
   free(rgb);
   return ok;
}

void
save_picture(const struct device_result *device, const char *path)
{
   char *source = format_text("%s" SWEEP_PICTURE, device->files);
   struct bytes pixels;
   struct error error;

   if (read_file(source, &pixels, &error) &&
       write_png(&device->facts, pixels.data, path, &error))
      print_name("    picture: ", path, "\n");
   else
      print_error(path, &error, "");
   free(pixels.data);
   free(source);
}

void
print_status(int status)
{
   if (WIFSIGNALED(status))
      printf("signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
   else
      printf("status %d", WEXITSTATUS(status));
}

void
print_end_of_log(const struct outcome *outcome)
{
   char text[LOG_BYTES + 1] = {0};
   FILE *log = fopen(outcome->log, "re");
   if (!log)
      return;

   /* In a shorter log this fails, and leaves it at the start. */
   fseek(log, -LOG_BYTES, SEEK_END);
   char *start = text + fread(text, 1, LOG_BYTES, log);
   fclose(log);

   for (unsigned lines = 0; start > text && lines <= LOG_LINES;)
      lines += *--start == '\n';
   while (start)
      print_name("    | ", strsep(&start, "\n"), "\n");
}
