/* The linker's digest of this library, which changes with any of its code. */
#include <elf.h>

#include "intel/vulkan/core/instance.h"

/* The linker puts this symbol at the library's own ELF header. */
extern const char library_start[] __asm__("__ehdr_start")
   __attribute__((visibility("hidden")));

static const void *
find_in_notes(const Elf64_Phdr *segment)
{
   const char *at = library_start + segment->p_vaddr;

   for (const char *end = at + segment->p_memsz; at < end;) {
      const Elf64_Nhdr *note = (const void *)at;
      at += ALIGN_UP(sizeof(*note) + note->n_namesz, segment->p_align);
      if (note->n_type == NT_GNU_BUILD_ID)
         return at;
      at += ALIGN_UP(note->n_descsz, segment->p_align);
   }
   return NULL;
}

void
tvk_build_id(uint8_t id[VK_UUID_SIZE])
{
   const Elf64_Ehdr *header = (const void *)library_start;
   const Elf64_Phdr *segments = (const void *)(library_start + header->e_phoff);

   for (unsigned i = 0; i < header->e_phnum; i++) {
      const void *found =
         segments[i].p_type == PT_NOTE ? find_in_notes(&segments[i]) : NULL;
      if (found) {
         memcpy(id, found, VK_UUID_SIZE);
         return;
      }
   }
   unreachable("meson.build asks the linker for a build id");
}
