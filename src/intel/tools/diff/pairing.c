/* Files of one name pair first. The rest may lie in a folder that has another
 * name on the other side, as a second checkout does. Each new file votes for
 * the renaming that keeps most of its path, and renamings apply by their votes.
 *
 * A folder in which a file has paired is accounted for, so its other files are
 * added or removed, and never compared with namesakes elsewhere.
 *
 * JSON objects serve as hash tables.
 */
#include "intel/tools/diff/pairing.h"

#include <stdlib.h>

#include "intel/tools/cli.h"

struct side {
   struct diff_input *input;
   char **paths;    /* Of its shaders, as plain_path() gives them. */
   json_t *settled; /* The set of folders that are accounted for. */
};

/* Each folder is empty or ends with a slash. */
struct renaming {
   char *old, *new;
   size_t votes;
};

struct pairing {
   struct side old, new;
   json_t *namesakes; /* For each old path, the indices of its shaders. */
   struct renaming *renamings;
   size_t num_renamings;
};

/* Without "./" and doubled slashes. */
static char *
plain_path(const char *file)
{
   char *path = checked_memory(strdup(file)), *end = path;

   for (const char *c = file; *c; c++) {
      bool starts_name = c == file || c[-1] == '/';
      if (starts_name && c[0] == '.' && c[1] == '/')
         c++;
      else if (*c != '/' || c == file || !starts_name)
         *end++ = *c;
   }
   *end = '\0';
   return path;
}

/* The path without its first folder, or NULL if it has none. */
static const char *
shorten(const char *path)
{
   const char *slash = strchr(path, '/');
   return slash ? slash + 1 : NULL;
}

static size_t
folder_length(const char *path)
{
   const char *slash = strrchr(path, '/');
   return slash ? slash + 1 - path : 0;
}

static bool
is_settled(const struct side *side, size_t index)
{
   const char *path = side->paths[index];
   return json_object_getn(side->settled, path, folder_length(path));
}

static void
settle(struct side *side)
{
   for (size_t i = 0; i < side->input->count; i++) {
      const char *path = side->paths[i];
      if (side->input->shaders[i].partner && !is_settled(side, i))
         json_object_setn(side->settled, path, folder_length(path),
                          json_true());
   }
}

static bool
agree(const char *a, const char *b)
{
   return !a || !b || !strcmp(a, b);
}

static bool
pair_if_alike(struct diff_shader *old, struct diff_shader *new)
{
   if (!agree(old->entry, new->entry) || !agree(old->stage, new->stage) ||
       (!old->error && !new->error && (old->partner || new->partner)))
      return false;

   old->partner = old->partner ?: new;
   new->partner = new->partner ?: old;
   return true;
}

static bool
pair_with_path(struct pairing *p, struct diff_shader *new, const char *path)
{
   const json_t *namesakes = json_object_get(p->namesakes, path);
   bool paired = false;

   for (size_t n = 0; n < json_array_size(namesakes); n++) {
      size_t i = json_integer_value(json_array_get(namesakes, n));
      if (!is_settled(&p->old, i))
         paired |= pair_if_alike(&p->old.input->shaders[i], new);
   }
   return paired;
}

/* Returns whether it paired any. */
static bool
pair_folders(struct pairing *p, const char *old, const char *new)
{
   size_t length = strlen(new);
   bool paired = false;

   for (size_t i = 0; i < p->new.input->count; i++) {
      if (strncmp(p->new.paths[i], new, length) || is_settled(&p->new, i))
         continue;

      char *path = format_text("%s%s", old, p->new.paths[i] + length);
      paired |= pair_with_path(p, &p->new.input->shaders[i], path);
      free(path);
   }
   if (paired) {
      settle(&p->old);
      settle(&p->new);
   }
   return paired;
}

/* For each ending of a path that is left over, the shortest path that has it.
 */
static json_t *
index_endings(const struct side *side)
{
   json_t *endings = checked_memory(json_object());

   for (size_t i = 0; i < side->input->count; i++) {
      const char *path = side->paths[i];
      for (const char *ending = is_settled(side, i) ? NULL : path; ending;
           ending = shorten(ending)) {
         const json_t *known = json_object_get(endings, ending);
         if (!known || strlen(path) < json_string_length(known))
            json_object_set_new(endings, ending, json_string(path));
      }
   }
   return endings;
}

/* A longer ending is better evidence, and counts for more. */
static void
vote(struct pairing *p, const json_t *endings, const char *new)
{
   const char *ending = new;
   while (ending && !json_object_get(endings, ending))
      ending = shorten(ending);
   if (!ending)
      return;

   const char *old = json_string_value(json_object_get(endings, ending));
   struct renaming *r = &p->renamings[p->num_renamings++];
   r->old = checked_memory(strndup(old, strlen(old) - strlen(ending)));
   r->new = checked_memory(strndup(new, ending - new));
   for (; ending; ending = shorten(ending))
      r->votes++;
}

static int
compare_folders(const void *left, const void *right)
{
   const struct renaming *a = left, *b = right;
   return strcmp(a->old, b->old) ?: strcmp(a->new, b->new);
}

static int
compare_votes(const void *left, const void *right)
{
   const struct renaming *a = left, *b = right;
   return (a->votes < b->votes) - (a->votes > b->votes)
             ?: compare_folders(a, b);
}

/* Of equal renamings, one gets all the votes. */
static void
rank_renamings(struct pairing *p)
{
   struct renaming *all = p->renamings;
   json_t *endings = index_endings(&p->old);

   for (size_t i = 0; i < p->new.input->count; i++) {
      if (!is_settled(&p->new, i))
         vote(p, endings, p->new.paths[i]);
   }
   json_decref(endings);

   qsort(all, p->num_renamings, sizeof(*all), compare_folders);
   for (size_t i = 1; i < p->num_renamings; i++) {
      if (!compare_folders(&all[i - 1], &all[i])) {
         all[i].votes += all[i - 1].votes;
         all[i - 1].votes = 0;
      }
   }
   qsort(all, p->num_renamings, sizeof(*all), compare_votes);
}

static void
print_renaming(const struct renaming *r)
{
   fputs("note: comparing ", stdout);
   print_escaped(stdout, *r->old ? r->old : "./");
   fputs(" with ", stdout);
   print_escaped(stdout, *r->new ? r->new : "./");
   putchar('\n');
}

static struct side
open_side(struct diff_input *input)
{
   struct side side = {input,
                       checked_memory(calloc(input->count + 1, sizeof(char *))),
                       checked_memory(json_object())};

   for (size_t i = 0; i < input->count; i++)
      side.paths[i] = plain_path(input->shaders[i].file);
   return side;
}

static void
close_side(struct side *side)
{
   for (size_t i = 0; i < side->input->count; i++)
      free(side->paths[i]);
   free(side->paths);
   json_decref(side->settled);
}

static json_t *
index_paths(const struct side *side)
{
   json_t *index = checked_memory(json_object());

   for (size_t i = 0; i < side->input->count; i++) {
      const char *path = side->paths[i];
      if (!json_object_get(index, path))
         json_object_set_new(index, path, json_array());
      json_array_append_new(json_object_get(index, path), json_integer(i));
   }
   return index;
}

void
diff_pair(struct diff_input *old, struct diff_input *new)
{
   struct pairing p = {
      .old = open_side(old),
      .new = open_side(new),
      .renamings = checked_memory(calloc(new->count + 1, sizeof(*p.renamings))),
   };

   p.namesakes = index_paths(&p.old);
   pair_folders(&p, "", "");
   rank_renamings(&p);
   for (size_t i = 0; i < p.num_renamings; i++) {
      struct renaming *r = &p.renamings[i];
      if (r->votes && pair_folders(&p, r->old, r->new))
         print_renaming(r);
      free(r->old);
      free(r->new);
   }
   free(p.renamings);
   json_decref(p.namesakes);
   close_side(&p.old);
   close_side(&p.new);
}
