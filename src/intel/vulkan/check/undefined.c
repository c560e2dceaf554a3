/* Undefined values. The simulator's poison says exactly whether one reaches a
 * use, but not where it came from. So each place that gives poison notes it,
 * and a use blames the one, of those on its trail, that did so first.
 */
#include <spirv/unified1/spirv.h>

#include "intel/vulkan/check/checker.h"

#define TRAIL 2 /* Its place among the arguments of a use. */

void
check_note_origin(const struct check_event *e, uint32_t lanes,
                  struct check_values details)
{
   nir_origins bit = e->site->probe.origins;
   if (likely(!lanes) || !bit)
      return;

   /* Places that share a bit are far apart, so the last is nearest the use. */
   struct check_origin *origin = &e->thread->origins[first_bit(bit)];
   if (!(e->thread->origins_met & bit) ||
       origin->site->probe.place.word != e->site->probe.place.word) {
      origin->site = e->site;
      origin->lanes = 0;
      origin->order = e->worker->group.origins_met++;
   }
   e->thread->origins_met |= bit;
   origin->lanes |= lanes;
   foreach_bit(lane, lanes)
      origin->details[lane] = check_value(details, lane);
}

/* The lanes in which the first argument has poison. */
static uint32_t
poisoned_lanes(const struct check_event *e)
{
   const struct sim_probe *m = e->message;
   uint32_t lanes = 0;

   for (unsigned i = 0; e->site->probe.sent & 1 && i < m->width; i++)
      lanes |= (uint32_t)(m->poison[i] != 0) << i;
   return lanes << m->first_channel & e->lanes;
}

uint32_t
check_poison(const struct check_event *e)
{
   return e->lanes;
}

uint32_t
check_variable(const struct check_event *e)
{
   check_note_origin(e, check_unless_strayed(e, poisoned_lanes(e)),
                     check_argument(e, 0));
   return 0;
}

uint32_t
check_other_lane(const struct check_event *e)
{
   struct check_values sources = check_argument(e, 0);
   uint32_t present = e->message->thread.active & ~e->thread->lost, wrong = 0;

   foreach_bit(lane, e->lanes) {
      uint32_t source = check_value(sources, lane);
      wrong |= (uint32_t)(source >= CHECK_LANES || !(present >> source & 1))
               << lane;
   }
   check_note_origin(e, wrong, sources);
   return wrong;
}

uint32_t
check_atomic(const struct check_event *e)
{
   check_note_origin(e, e->lanes & ~e->live, check_argument(e, 0));
   return e->lanes & ~e->live;
}

/* ---- Uses ---- */

struct blame {
   const struct check_thread *thread;
   const struct check_origin *origin;
   unsigned lane;
};

static void
consider(struct blame *blame, const struct check_thread *thread,
         nir_origins candidates, uint32_t lanes)
{
   foreach_bit(bit, thread->origins_met & candidates) {
      const struct check_origin *origin = &thread->origins[bit];
      if (origin->lanes & lanes &&
          (!blame->origin || origin->order < blame->origin->order))
         *blame =
            (struct blame){thread, origin, first_bit(origin->lanes & lanes)};
   }
}

/* Poison may have come from another lane, or through shared memory. */
static struct blame
find_earliest(const struct check_event *e, nir_origins candidates,
              unsigned lane)
{
   struct blame blame = {0};

   consider(&blame, e->thread, candidates, 1u << lane);
   if (!blame.origin)
      consider(&blame, e->thread, candidates, 0xfu << (lane & ~3u));
   if (!blame.origin)
      consider(&blame, e->thread, candidates, UINT32_MAX);
   foreach_bit(number, blame.origin ? 0 : e->worker->group.begun)
      consider(&blame, &e->worker->threads[number], candidates, UINT32_MAX);
   return blame;
}

static struct blame
find_blame(const struct check_event *e, unsigned lane)
{
   const struct sim_probe *m = e->message;
   nir_origins all = e->site->probe.origins;
   nir_origins trail = check_value(check_argument(e, TRAIL), lane);

   if (e->site->probe.sent >> TRAIL & 1)
      trail |=
         m->poison[check_payload_offset(e, TRAIL) + lane - m->first_channel];

   struct blame blame = find_earliest(e, all & (trail | trail << 32), lane);
   return blame.origin ? blame : find_earliest(e, all, lane);
}

static enum check_rule
rule_of(const struct check_site *origin)
{
   switch (origin->probe.kind) {
   case NIR_PROBE_OTHER_LANE: return RULE_INACTIVE_LANE_READ;
   case NIR_PROBE_ATOMIC: return RULE_HELPER_ATOMIC_RESULT;
   default: return RULE_UNINITIALISED_READ;
   }
}

static struct text
name_value(const struct check_site *origin)
{
   switch (origin->probe.kind) {
   case NIR_PROBE_OTHER_LANE: return text("a value read from an inactive lane");
   case NIR_PROBE_ATOMIC:
      return text("the undefined result of a helper invocation's atomic");
   default: break;
   }
   if (origin->opcode == SpvOpVectorShuffle)
      return text("an undefined component");
   if (origin->probe.kind == NIR_PROBE_VARIABLE &&
       origin->opcode != SpvOpLoad && origin->opcode != SpvOpCopyMemory &&
       origin->opcode != SpvOpStore)
      return text("the value of an OpUndef");
   return text("an uninitialised value from %s",
               name_accessed(origin, origin->probe.kind == NIR_PROBE_SHARED
                                        ? "shared memory"
                                        : "a variable")
                  .s);
}

/* Empty if there is nothing to add. */
static struct text
explain(struct blame blame)
{
   const struct check_site *site = blame.origin->site;
   uint32_t detail = blame.origin->details[blame.lane];
   uint32_t simd = site->shader->kernel.simd;

   if (site->probe.kind == NIR_PROBE_SHARED) {
      return text("%u bytes at offset %u of shared memory, which no invocation "
                  "has written",
                  site->probe.bytes, detail);
   }
   if (site->probe.kind != NIR_PROBE_OTHER_LANE)
      return (struct text){""};
   if ((int32_t)detail < 0) {
      return text("lane %u reads lane %d, which is before the first",
                  blame.lane, (int32_t)detail);
   }
   if (detail >= simd) {
      return text("lane %u reads lane %u, but the subgroup really runs %u wide",
                  blame.lane, detail, simd);
   }
   return text("lane %u reads lane %u, which is not active", blame.lane,
               detail);
}

/* Varyings have been packed, so their slots would mean nothing. */
static struct text
name_output(const struct check_site *use)
{
   static const char *const components[] = {"red", "green", "blue", "alpha"};
   unsigned slot = use->probe.slot;

   if (use->shader->stage == TVK_FRAGMENT && slot < SHADER_MAX_COLOR_TARGETS)
      return text("the %s of colour attachment %u",
                  components[use->probe.component], slot);
   return text("%s", slot == SLOT_POSITION ? "its position" : "an output");
}

static void
report(const struct check_event *e, unsigned lane)
{
   static const char *const uses[] = {
      [NIR_USE_BRANCH] = "a branch",     [NIR_USE_ADDRESS] = "an address",
      [NIR_USE_DIVISION] = "a division", [NIR_USE_STORE] = "a store",
      [NIR_USE_TEXEL] = "a store",       [NIR_USE_OUTPUT] = "an output",
   };
   struct blame blame = find_blame(e, lane);
   if (!blame.origin)
      return;

   struct check_site *site = blame.origin->site;
   struct finding *finding = check_count(e, site, rule_of(site), 1);
   if (!finding)
      return;

   const struct nir_probe *use = &e->site->probe;
   struct text user = name_invocation(e, e->thread, lane);
   bool is_output = use->use == NIR_USE_OUTPUT;
   check_report(
      e, site, finding,
      (struct check_account){
         .what = text("%s reaches %s", name_value(site).s, uses[use->use]).s,
         .object = site->probe.kind == NIR_PROBE_ATOMIC
                      ? name_accessed(site, "").s
                      : NULL,
         .invocation = name_invocation(e, blame.thread, blame.lane).s,
         .values = explain(blame).s,
         /* Outputs are stored at the shader's end, and may have been packed. */
         .related = is_output ? NULL : e->site,
         .relation = text("%s uses it here", user.s).s,
         .use =
            is_output
               ? text("%s leaves it in %s", user.s, name_output(e->site).s).s
               : NULL,
      });
}

/* Whether the attachment or the image takes that component. */
static bool
is_kept(const struct check_event *e, unsigned lane)
{
   const struct nir_probe *use = &e->site->probe;

   if (use->use == NIR_USE_TEXEL) {
      const struct tvk_descriptor *image =
         check_find_descriptor(e, check_value(check_argument(e, 1), lane));
      return image && image->components >> use->component & 1;
   }

   unsigned target = use->slot == SLOT_SECOND_COLOR ? 0 : use->slot;
   return use->use != NIR_USE_OUTPUT ||
          e->site->shader->stage != TVK_FRAGMENT ||
          target >= SHADER_MAX_COLOR_TARGETS ||
          e->checker->work->color_masks[target] >> use->component & 1;
}

uint32_t
check_use(const struct check_event *e)
{
   const struct sim_probe *m = e->message;
   struct check_values values = check_argument(e, 0);
   uint32_t poisoned = poisoned_lanes(e);

   foreach_bit(lane, poisoned & e->live) {
      if (is_kept(e, lane))
         report(e, lane);
   }
   foreach_bit(lane, e->lanes) {
      uint32_t poison = poisoned ? m->poison[lane - m->first_channel] : 0;
      check_reply(e, lane, check_value(values, lane) & ~poison);
   }
   return 0;
}
