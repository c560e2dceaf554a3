/* What reports call places, invocations, accesses and commands. */
#include <spirv/unified1/spirv.h>
#include <stdarg.h>

#include "intel/vulkan/check/checker.h"

struct text
text(const char *format, ...)
{
   struct text result;
   va_list arguments;

   va_start(arguments, format);
   vsnprintf(result.s, sizeof(result.s), format, arguments);
   va_end(arguments);
   return result;
}

struct text
name_or(const char *name, const char *otherwise)
{
   return name ? text("'%.100s'", name) : text("%s", otherwise);
}

struct text
name_place(const struct check_site *site)
{
   return text("%.300s:%u", check_file(site), check_line(site));
}

/* `workgroup` is NULL if it is no longer known. */
struct text
name_compute_invocation(const struct check_event *e, const uint32_t *workgroup,
                        uint32_t index)
{
   const uint32_t *size = e->thread->shader->kernel.info.workgroup_size;
   const uint32_t *base = e->checker->work->base;
   struct text local =
      size[1] * size[2] == 1
         ? text("%u", index)
         : text("(%u, %u, %u)", index % size[0], index / size[0] % size[1],
                index / size[0] / size[1]);

   if (!workgroup)
      return text("invocation %s of another workgroup", local.s);
   return text("invocation %s of workgroup (%u, %u, %u)", local.s,
               base[0] + workgroup[0], base[1] + workgroup[1],
               base[2] + workgroup[2]);
}

struct text
name_invocation(const struct check_event *e, const struct check_thread *thread,
                unsigned lane)
{
   uint32_t n[NIR_PROBE_ARGUMENTS];
   for (unsigned i = 0; i < NIR_PROBE_ARGUMENTS; i++)
      n[i] = thread->names[i][lane];

   switch (thread->shader->stage) {
   case TVK_COMPUTE: return name_compute_invocation(e, n, n[3]);
   case TVK_FRAGMENT:
      return text("%spixel (%.0f, %.0f)",
                  (thread->helpers & ~thread->lost) >> lane & 1 ? "helper "
                                                                : "",
                  bits_to_float(n[0]), bits_to_float(n[1]));
   case TVK_VERTEX: return text("vertex %u of instance %u", n[0], n[1]);
   case TVK_TESS_EVALUATION: return text("a point of patch %u", n[0]);
   default: return text("invocation %u of primitive %u", n[1], n[0]);
   }
}

/* OpCopyMemory has its target first. */
struct text
name_accessed(const struct check_site *site, const char *otherwise)
{
   bool is_source =
      site->opcode == SpvOpCopyMemory && site->probe.access == NIR_ACCESS_READ;

   if (site->probe.kind == NIR_PROBE_ADDRESS)
      return text("a buffer");
   return name_or(spirv_accessed_name(site->shader->module,
                                      site->probe.place.word, is_source),
                  otherwise);
}

const char *
name_access(const struct check_site *site)
{
   if (site->is_atomic)
      return "atomic access";
   return site->probe.access == NIR_ACCESS_READ ? "read" : "write";
}

static struct text
name_command(const struct check_work *work)
{
   const uint32_t *n = work->counts;
   bool computes =
      work->bound.pipeline->bind_point == VK_PIPELINE_BIND_POINT_COMPUTE;

   if (work->is_indirect && computes)
      return text("dispatch %u (indirect)", work->number);
   if (work->is_indirect)
      return text("draw %u (indirect, DrawIndex %u)", work->number,
                  work->index);
   if (computes)
      return text("dispatch %u (%u x %u x %u workgroups)", work->number, n[0],
                  n[1], n[2]);
   return text("draw %u (%u %s, %u instance%s)", work->number, n[0],
               work->is_indexed ? "indices" : "vertices", n[1],
               n[1] == 1 ? "" : "s");
}

static struct text
name_labels(const struct check_label *label)
{
   struct text path = name_or(label->name, "");

   while ((label = label->outer))
      path = text("%s > %s", name_or(label->name, "").s, path.s);
   return path;
}

static struct text
name_position(const struct tvk_cmd *cmd, const struct check_label *label,
              const char *nameless)
{
   struct text name = cmd->object.name ? text("command buffer %s",
                                              name_or(cmd->object.name, "").s)
                                       : text("%s command buffer", nameless);

   return label ? text("%s, in %s", name.s, name_labels(label).s) : name;
}

struct text
name_work(const struct tvk_checker *checker)
{
   const struct check_work *work = checker->work;
   const struct check_caller *caller = checker->caller;
   struct text name = text("%s of %s", name_command(work).s,
                           name_position(work->cmd, work->label, "its").s);

   if (!caller)
      return name;
   return text("%s, run by %s", name.s,
               name_position(caller->cmd, caller->label, "a primary").s);
}
