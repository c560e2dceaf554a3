/* Accesses through descriptors: which one a lane names, whether it exists, and
 * whether the access lies inside it. The sets are read as the shader runs, so
 * an update after binding counts.
 */
#include "intel/vulkan/check/checker.h"

/* ---- From a probe's argument to a descriptor ---- */

struct element {
   struct check_binding binding; /* Its count is 0 if there is none. */
   uint32_t index;
};

static struct element
element_of(const struct gen_binding_layout *binding, uint32_t index)
{
   uint32_t first = binding->offset / sizeof(struct gen_descriptor);
   return (struct element){
      {binding->set, binding->binding, first, binding->count}, index};
}

/* What a select or a phi gives is an identity as the compiler lowers it. */
static struct element
decode_identity(const struct check_event *e, uint32_t identity)
{
   const struct check_shader *shader = e->site->shader;
   const struct gen_pipeline_layout *layout = &e->checker->program->layout;
   bool in_memory = identity & GEN_IDENTITY_IN_MEMORY;
   uint32_t slot = in_memory ? identity >> GEN_IDENTITY_SET_SHIFT : identity;
   struct gen_table_entry entry = {.set = slot};

   if (e->site->probe.kind != NIR_PROBE_UNRELATED_POINTERS ||
       shader->selects_buffers) {
      if (slot >= shader->kernel.num_surfaces)
         return (struct element){0};
      entry = shader->kernel.surfaces[slot];
   }

   for (uint32_t i = 0; i < layout->num_bindings; i++) {
      struct element found = element_of(&layout->bindings[i], entry.element);
      if (in_memory)
         found.index = identity % GEN_IDENTITY_IN_MEMORY - found.binding.first;
      if (found.binding.set == entry.set && found.index < found.binding.count &&
          (in_memory || found.binding.number == entry.binding))
         return found;
   }
   return (struct element){0};
}

static inline struct element
find_element(const struct check_event *e, unsigned resource, uint32_t argument)
{
   return e->site->probe.resources[resource] == NIR_PROBE_SELECTED
             ? decode_identity(e, argument)
             : (struct element){e->site->bindings[resource], argument};
}

static const struct tvk_descriptor_set *
set_of(const struct check_event *e, const struct element *element)
{
   return e->checker->work->bound.sets[element->binding.set];
}

/* A set may have fewer than its layout allows. */
static uint32_t
count_elements(const struct check_event *e, const struct element *element)
{
   const struct tvk_descriptor_set *set = set_of(e, element);
   const struct check_binding *binding = &element->binding;

   if (!binding->count || !set)
      return binding->count;
   return MIN2(binding->count, set->count - MIN2(set->count, binding->first));
}

const struct tvk_descriptor *
check_find_descriptor(const struct check_event *e, uint32_t argument)
{
   struct element element = find_element(e, 0, argument);
   const struct tvk_descriptor_set *set = set_of(e, &element);
   if (!set || element.index >= count_elements(e, &element))
      return NULL;

   const struct tvk_descriptor *descriptor =
      &set->descriptors[element.binding.first + element.index];
   return descriptor->is_written ? descriptor : NULL;
}

/* ---- Names ---- */

static struct text
name_variable(const struct check_event *e, const struct element *element)
{
   const struct check_binding *binding = &element->binding;

   if (!binding->count)
      return text("a null pointer");
   return name_or(spirv_binding_name(e->site->shader->module, binding->set,
                                     binding->number),
                  text("binding %u", binding->number).s);
}

static struct text
name_binding(const struct check_event *e, const struct element *element)
{
   const struct tvk_descriptor_set *set = set_of(e, element);
   const char *name = set && element->binding.count ? set->object.name : NULL;

   if (!element->binding.count)
      return text("no binding");
   return text("set %u%s%s, binding %u", element->binding.set, name ? " " : "",
               name_or(name, "").s, element->binding.number);
}

static struct text
name_element(const struct check_event *e, const struct element *element)
{
   return element->binding.count > 1
             ? text("%s, element %u", name_binding(e, element).s,
                    element->index)
             : name_binding(e, element);
}

struct text
name_descriptor(const struct check_event *e, uint32_t argument)
{
   struct element element = find_element(e, 0, argument);
   const struct tvk_descriptor *descriptor = check_find_descriptor(e, argument);
   struct text buffer = {""};

   if (descriptor && descriptor->address)
      buffer = name_buffer(e->checker, descriptor->address, false);
   return text("%s%s%s", name_element(e, &element).s, *buffer.s ? ", " : "",
               buffer.s);
}

/* ---- Rules ---- */

static void
report_missing(const struct check_event *e, uint32_t lanes, uint32_t argument)
{
   struct element element = find_element(e, 0, argument);
   uint32_t count = count_elements(e, &element);
   bool is_null = !element.binding.count && argument == NIR_NULL_RESOURCE;
   enum check_rule rule = is_null ? RULE_OUT_OF_BOUNDS
                          : element.index >= count
                             ? RULE_DESCRIPTOR_OUT_OF_BOUNDS
                             : RULE_UNWRITTEN_DESCRIPTOR;
   struct finding *finding = check_count(e, e->site, rule, lanes);
   if (!finding)
      return;

   struct text name = name_variable(e, &element), what, values = {""};
   if (rule == RULE_OUT_OF_BOUNDS) {
      what = text("%s through %s", name_access(e->site), name.s);
   } else if (!element.binding.count) {
      what = text("%s through a pointer whose descriptor is past its array",
                  name_access(e->site));
   } else if (rule == RULE_DESCRIPTOR_OUT_OF_BOUNDS) {
      what = text("the index of %s is past its last descriptor", name.s);
      values = text("index %d, count %u", (int32_t)element.index, count);
   } else {
      what = text("the descriptor of %s was never written", name.s);
      values = set_of(e, &element) ? values : text("no set is bound there");
   }
   check_report(
      e, e->site, finding,
      (struct check_account){
         .what = what.s,
         .object = name_element(e, &element).s,
         .invocation = name_invocation(e, e->thread, first_bit(lanes)).s,
         .values = values.s,
      });
}

static void
report_bounds(const struct check_event *e, uint32_t lanes, uint32_t argument,
              uint32_t size)
{
   struct finding *finding = check_count(e, e->site, RULE_OUT_OF_BOUNDS, lanes);
   if (!finding)
      return;

   const struct nir_probe *probe = &e->site->probe;
   struct element element = find_element(e, 0, argument);
   int32_t offset =
      (int32_t)check_value(check_argument(e, 1), first_bit(lanes));
   check_report(
      e, e->site, finding,
      (struct check_account){
         .what = text("%s outside the bound range of %s", name_access(e->site),
                      name_variable(e, &element).s)
                    .s,
         .object = name_descriptor(e, argument).s,
         .invocation = name_invocation(e, e->thread, first_bit(lanes)).s,
         .values = probe->is_texel ? text("texel %d of %u", offset, size).s
                                   : text("%u bytes at offset %d, size %u",
                                          probe->bytes, offset, size)
                                        .s,
      });
}

/* For lanes that all name the same descriptor. */
static void
check_element(const struct check_event *e, uint32_t lanes, uint32_t argument)
{
   const struct nir_probe *probe = &e->site->probe;
   const struct tvk_descriptor *descriptor = check_find_descriptor(e, argument);

   if (unlikely(!descriptor)) {
      report_missing(e, lanes, argument);
      return;
   }
   /* A null descriptor may be accessed anywhere. */
   if (!probe->bytes || probe->is_sampler ||
       (!descriptor->address && !descriptor->surface))
      return;

   uint32_t size = descriptor->size - descriptor->padding, outside = 0;
   struct check_values offsets = check_argument(e, 1);
   lanes = check_unless_strayed(e, lanes);
   foreach_bit(lane, lanes)
      outside |=
         (uint32_t)((uint64_t)check_value(offsets, lane) + probe->bytes > size)
         << lane;

   if (unlikely(outside) && e->checker->finds_overruns)
      report_bounds(e, outside, argument, size);
   if (e->site->can_race)
      race_access_buffer(e, lanes & ~outside,
                         race_range_of(e->checker, descriptor));
}

static uint32_t
lanes_with(struct check_values values, uint32_t lanes, uint32_t value)
{
   uint32_t found = 0;

   if (!values.lane_mask)
      return lanes;
   foreach_bit(lane, lanes)
      found |= (uint32_t)(check_value(values, lane) == value) << lane;
   return found;
}

/* RULE_COUNT if the access has the decoration. */
static enum check_rule
non_uniform_rule(const struct check_site *site)
{
   switch (site->non_uniform) {
   case SPIRV_NOT_DECORATED: return RULE_MISSING_NONUNIFORM;
   case SPIRV_INDEX_DECORATED: return RULE_NONUNIFORM_ON_INDEX;
   case SPIRV_MAYBE_DECORATED:
      return site->probe.is_non_uniform ? RULE_COUNT : RULE_MISSING_NONUNIFORM;
   default: return RULE_COUNT;
   }
}

/* Helper invocations count, because one of them may be the first lane. */
static void
check_uniformity(const struct check_event *e, enum check_rule rule)
{
   struct check_thread *t = e->thread;
   struct check_values elements = check_argument(e, 0);
   unsigned first = first_bit(e->message->thread.active);

   if (e->lanes >> first & 1)
      t->first_element = check_value(elements, first);

   uint32_t differing =
      e->lanes & ~lanes_with(elements, e->lanes, t->first_element);
   if (!(e->message->thread.active & ~t->helpers))
      return;

   struct finding *finding = check_count(e, e->site, rule, differing);
   if (!finding)
      return;

   unsigned lane = first_bit(differing);
   struct element element = find_element(e, 0, 0);
   check_report(
      e, e->site, finding,
      (struct check_account){
         .what = text("the index of %s differs between lanes, %s",
                      name_variable(e, &element).s,
                      rule == RULE_MISSING_NONUNIFORM
                         ? "but is not marked NonUniform"
                         : "and only the index is marked NonUniform")
                    .s,
         .object = name_binding(e, &element).s,
         .invocation = name_invocation(e, t, lane).s,
         .values = text("lane %u has index %u, and lane %u has index %u", first,
                        t->first_element, lane, check_value(elements, lane))
                      .s,
      });
}

uint32_t
check_descriptor(const struct check_event *e)
{
   const struct nir_probe *probe = &e->site->probe;
   struct check_values elements = check_argument(e, 0);

   if (elements.lane_mask && probe->resources[0] != NIR_PROBE_SELECTED &&
       non_uniform_rule(e->site) != RULE_COUNT)
      check_uniformity(e, non_uniform_rule(e->site));

   for (uint32_t left = e->live, same; left; left &= ~same) {
      uint32_t argument = check_value(elements, first_bit(left));
      same = lanes_with(elements, left, argument);
      check_element(e, same, argument);
   }
   foreach_bit(lane, e->message->reply ? e->lanes : 0)
      check_reply(e, lane,
                  !!check_find_descriptor(e, check_value(elements, lane)));
   return 0;
}

static struct text
name_array(const struct check_event *e, unsigned operand)
{
   const struct check_site *site = e->site;

   if (site->probe.resources[operand] == NIR_PROBE_NO_RESOURCE) {
      return name_or(spirv_accessed_name(site->shader->module,
                                         site->probe.place.word, operand),
                     "shared memory");
   }

   struct element element = find_element(
      e, operand, check_value(check_argument(e, operand), first_bit(e->live)));
   const struct check_binding *binding = &element.binding;
   if (binding->count &&
       !spirv_binding_name(site->shader->module, binding->set, binding->number))
      return name_element(e, &element);
   return text("%s (%s)", name_variable(e, &element).s,
               name_element(e, &element).s);
}

uint32_t
check_unrelated_pointers(const struct check_event *e)
{
   struct finding *finding =
      check_count(e, e->site, RULE_UNRELATED_POINTERS, e->live);

   if (finding) {
      check_report(
         e, e->site, finding,
         (struct check_account){
            .what = "OpPtrDiff of pointers into different arrays",
            .invocation = name_invocation(e, e->thread, first_bit(e->live)).s,
            .values = text("the first is in %s, and the second in %s",
                           name_array(e, 0).s, name_array(e, 1).s)
                         .s,
         });
   }
   return 0;
}
