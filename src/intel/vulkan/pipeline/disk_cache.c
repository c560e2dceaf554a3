/* The cache on disk: a folder with one compressed binary in each file, named by
 * its key.
 *
 * Readers take no lock, because a file gets its name only when it is whole.
 * Writers lock a ledger, which holds the size of all entries. It is raised
 * before an entry is written, so a crash can only make it too high. When it
 * would pass the limit, the entries are counted afresh and those that were used
 * longest ago are removed.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "intel/vulkan/pipeline/cache.h"

#define FOLDER "tarn/pipelines"
#define LEDGER_NAME "tarn-ledger"
#define DRAFT_NAME "tarn-draft"
#define ENTRY_SUFFIX ".tarn"
#define KEY_DIGITS 32
#define NAME_SIZE (KEY_DIGITS + sizeof(ENTRY_SUFFIX))

#define BAD_SIZE "TARN_CACHE_SIZE must be a number followed by K, M or G"
#define DEFAULT_LIMIT (64 * TVK_MIB)
#define MAX_BINARY_BYTES (64 * TVK_MIB)
#define DISK_BLOCK 4096

/* A writer that is stopped in a debugger must not stop the others. */
#define LOCK_TRIES 2000
#define LOCK_PAUSE_MICROSECONDS 500

struct tvk_disk_cache {
   int folder;
   uint64_t limit;
   atomic_bool lock_is_stuck;
};

/* A file's contents. */
struct entry {
   uint64_t binary_size;
   Bytef stream[]; /* zlib's */
};

/* ---- Opening ---- */

/* Measurements that are made beside Mesa switch its cache off, and would
 * otherwise time ours and not the compiler.
 */
static bool
mesa_cache_is_off(void)
{
   const char *value = secure_getenv("MESA_SHADER_CACHE_DISABLE");
   return value && value[0] && strchr("1tTyY", value[0]);
}

static bool
choose_path(char path[PATH_MAX])
{
   const char *own = secure_getenv("TARN_CACHE");
   const char *shared = secure_getenv("XDG_CACHE_HOME");
   const char *home = secure_getenv("HOME");

   if (mesa_cache_is_off() || (own && strcmp(own, "off") == 0))
      return false;
   if (own && own[0])
      return snprintf(path, PATH_MAX, "%s", own) < PATH_MAX;
   if (shared && shared[0] == '/')
      return snprintf(path, PATH_MAX, "%s/" FOLDER, shared) < PATH_MAX;
   return home && home[0] &&
          snprintf(path, PATH_MAX, "%s/.cache/" FOLDER, home) < PATH_MAX;
}

/* Makes it and its parents if they are missing. */
static int
open_folder(char *path)
{
   int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
   if (folder >= 0 || errno != ENOENT)
      return folder;

   for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
      *slash = '\0';
      mkdir(path, 0700);
      *slash = '/';
   }
   mkdir(path, 0700);
   return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* A number with K, M or G after it. */
static bool
parse_size(const char *text, uint64_t *size)
{
   static const char units[] = "KMG";
   char *end;
   unsigned long long number = strtoull(text, &end, 10);
   const char *unit = end[0] && !end[1] ? strchr(units, end[0]) : NULL;

   if (end == text || !unit || number > UINT32_MAX)
      return false;
   *size = (uint64_t)number << (10 * (unit - units + 1));
   return true;
}

VkResult
tvk_disk_cache_open(struct tvk_device *device, struct tvk_disk_cache **cache)
{
   const char *size = secure_getenv("TARN_CACHE_SIZE");
   uint64_t limit = DEFAULT_LIMIT;
   char path[PATH_MAX];

   *cache = NULL;
   if (!choose_path(path))
      return VK_SUCCESS;
   if (size && size[0] && !parse_size(size, &limit)) {
      /* The user set the variable, so the user hears of it. */
      fputs("tarn: " BAD_SIZE "\n", stderr);
      return tvk_error(device, VK_ERROR_INITIALIZATION_FAILED, BAD_SIZE);
   }

   int folder = open_folder(path);
   if (folder < 0)
      return VK_SUCCESS;

   *cache = tvk_alloc(device, NULL, sizeof(**cache),
                      VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
   if (!*cache) {
      close(folder);
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   }
   (*cache)->folder = folder;
   (*cache)->limit = limit;
   return VK_SUCCESS;
}

void
tvk_disk_cache_close(struct tvk_device *device, struct tvk_disk_cache *cache)
{
   if (cache)
      close(cache->folder);
   tvk_free(device, NULL, cache);
}

/* ---- Reading ---- */

static void
name_entry(char name[NAME_SIZE], struct tvk_key key)
{
   snprintf(name, NAME_SIZE, "%016" PRIx64 "%016" PRIx64 ENTRY_SUFFIX, key.high,
            key.low);
}

static int
open_file(const struct tvk_disk_cache *cache, const char *name, int flags)
{
   return openat(cache->folder, name,
                 flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666);
}

/* This counts as a use of the entry. */
static bool
read_file(const struct tvk_disk_cache *cache, const char *name, void *data,
          size_t size)
{
   int file = open_file(cache, name, O_RDONLY);
   if (file < 0)
      return false;

   bool is_whole = read(file, data, size) == (ssize_t)size;
   futimens(file, NULL);
   close(file);
   return is_whole;
}

const struct tvk_binary *
tvk_disk_cache_read(struct tvk_disk_cache *cache, struct tvk_key key, arena *a)
{
   char name[NAME_SIZE];
   struct stat status;

   name_entry(name, key);
   if (fstatat(cache->folder, name, &status, 0) != 0)
      return NULL;

   size_t size = status.st_size;
   if (size < sizeof(struct entry) || size > MAX_BINARY_BYTES)
      return NULL;

   struct entry *entry = arena_bytes(a, size);
   if (!read_file(cache, name, entry, size) ||
       entry->binary_size > MAX_BINARY_BYTES)
      return NULL;

   uLongf length = entry->binary_size;
   struct tvk_binary *binary = arena_bytes(a, length), header;
   bool is_good = uncompress((Bytef *)binary, &length, entry->stream,
                             size - sizeof(*entry)) == Z_OK &&
                  tvk_binary_check(binary, length, &header) &&
                  header.size == entry->binary_size &&
                  tvk_key_equal(header.key, key);
   return is_good ? binary : NULL;
}

/* ---- Keeping to the limit. The caller holds the ledger's lock. ---- */

struct listed_entry {
   char name[NAME_SIZE];
   uint64_t size, used_at;
};

/* The folder is the user's choice, and may hold other files. */
static int
is_entry(const struct dirent *file)
{
   return strspn(file->d_name, "0123456789abcdef") == KEY_DIGITS &&
          strcmp(file->d_name + KEY_DIGITS, ENTRY_SUFFIX) == 0;
}

static int
newest_first(const void *a, const void *b)
{
   const struct listed_entry *x = a, *y = b;
   return (x->used_at < y->used_at) - (x->used_at > y->used_at);
}

/* The caller frees the list. NULL if it fails. */
static struct listed_entry *
list_entries(const struct tvk_disk_cache *cache, int *count)
{
   struct dirent **files;
   *count = scandirat(cache->folder, ".", &files, is_entry, NULL);
   if (*count < 0)
      return NULL;

   struct listed_entry *list = calloc(*count + 1, sizeof(*list));
   for (int i = 0; i < *count; i++) {
      struct stat status;
      if (list && fstatat(cache->folder, files[i]->d_name, &status, 0) == 0) {
         memcpy(list[i].name, files[i]->d_name, NAME_SIZE);
         list[i].size = ALIGN_UP(status.st_size, DISK_BLOCK);
         list[i].used_at =
            status.st_mtim.tv_sec * 1000000000ull + status.st_mtim.tv_nsec;
      }
      free(files[i]);
   }
   free(files);
   return list;
}

/* Keeps the newest entries that fit in `room`, and counts what is left. */
static bool
evict(const struct tvk_disk_cache *cache, uint64_t room, uint64_t *total)
{
   int count;
   struct listed_entry *list = list_entries(cache, &count);
   if (!list)
      return false;

   qsort(list, count, sizeof(*list), newest_first);
   *total = 0;
   for (int i = 0; i < count; i++) {
      if (*total + list[i].size <= room ||
          unlinkat(cache->folder, list[i].name, 0) != 0)
         *total += list[i].size;
   }
   free(list);
   return true;
}

static bool
reserve(const struct tvk_disk_cache *cache, int ledger, uint64_t size)
{
   /* The total and its complement, so that damage shows. */
   uint64_t words[2];
   uint64_t room = cache->limit - size;
   bool fits = pread(ledger, words, sizeof(words), 0) == sizeof(words) &&
               words[0] == ~words[1] && words[0] <= room;

   /* Leaving a quarter free makes the next count a long way off. */
   if (!fits && (!evict(cache, room - room / 4, &words[0]) || words[0] > room))
      return false;

   words[0] += size;
   words[1] = ~words[0];
   return pwrite(ledger, words, sizeof(words), 0) == sizeof(words);
}

/* ---- Writing ---- */

static bool
lock(struct tvk_disk_cache *cache, int ledger)
{
   for (unsigned tries = cache->lock_is_stuck ? 0 : LOCK_TRIES;
        flock(ledger, LOCK_EX | LOCK_NB) != 0; tries--) {
      if (errno != EWOULDBLOCK || tries == 0) {
         cache->lock_is_stuck = true;
         return false;
      }
      usleep(LOCK_PAUSE_MICROSECONDS);
   }
   cache->lock_is_stuck = false;
   return true;
}

/* Under the lock one name does for every draft, so crashes leave no litter. */
static void
publish(const struct tvk_disk_cache *cache, struct tvk_key key,
        const struct entry *entry, size_t size)
{
   int file = open_file(cache, DRAFT_NAME, O_WRONLY | O_CREAT | O_TRUNC);
   if (file < 0)
      return;

   char name[NAME_SIZE];
   name_entry(name, key);
   bool is_whole = write(file, entry, size) == (ssize_t)size;
   if (close(file) != 0 || !is_whole ||
       renameat(cache->folder, DRAFT_NAME, cache->folder, name) != 0)
      unlinkat(cache->folder, DRAFT_NAME, 0);
}

/* A write at the process's limit would end the application with SIGXFSZ. */
static bool
may_write(size_t size)
{
   struct rlimit limit;
   return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

void
tvk_disk_cache_write(struct tvk_disk_cache *cache,
                     const struct tvk_binary *binary, arena *a)
{
   if (binary->size > MAX_BINARY_BYTES)
      return;

   uLongf length = compressBound(binary->size);
   struct entry *entry = arena_bytes(a, sizeof(*entry) + length);
   entry->binary_size = binary->size;
   if (compress2(entry->stream, &length, (const Bytef *)binary, binary->size,
                 Z_BEST_SPEED) != Z_OK)
      return;

   size_t size = sizeof(*entry) + length, on_disk = ALIGN_UP(size, DISK_BLOCK);
   int ledger = on_disk <= cache->limit && may_write(size)
                   ? open_file(cache, LEDGER_NAME, O_RDWR | O_CREAT)
                   : -1;
   if (ledger < 0)
      return;

   if (lock(cache, ledger)) {
      if (reserve(cache, ledger, on_disk))
         publish(cache, binary->key, entry, size);
      /* Closing is not enough if the process has forked meanwhile. */
      flock(ledger, LOCK_UN);
   }
   close(ledger);
}
