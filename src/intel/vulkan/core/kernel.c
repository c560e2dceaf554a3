#include "intel/vulkan/core/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <i915_drm.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

/* This stands in for the kernel's log: Vulkan shows only a lost device. */
static void
print_report(UNUSED void *data, const char *message)
{
   fprintf(stderr, "tarn: %s\n", message);
}

int
tvk_kernel_open(struct tvk_kernel *kernel,
                const struct tvk_kernel_choice *choice)
{
   *kernel = (struct tvk_kernel){.fd = -1};
   if (choice->node) {
      kernel->fd = open(choice->node, O_RDWR | O_CLOEXEC);
      return kernel->fd < 0 ? -errno : 0;
   }

   kernel->simulator =
      i915_create(choice->gpu, &(struct i915_options){.sim = choice->sim,
                                                      .report = print_report});
   return kernel->simulator ? 0 : -ENOMEM;
}

void
tvk_kernel_close(struct tvk_kernel *kernel)
{
   i915_destroy(kernel->simulator);
   if (kernel->fd >= 0)
      close(kernel->fd);
}

int
tvk_ioctl(const struct tvk_kernel *kernel, unsigned long request,
          void *argument)
{
   if (kernel->simulator)
      return i915_ioctl(kernel->simulator, request, argument);

   while (ioctl(kernel->fd, request, argument)) {
      if (errno != EINTR && errno != EAGAIN)
         return -errno;
   }
   return 0;
}

void *
tvk_kernel_map(const struct tvk_kernel *kernel, uint32_t handle, uint64_t size)
{
   if (kernel->simulator)
      return i915_object_memory(kernel->simulator, handle);

   struct drm_i915_gem_mmap map = {.handle = handle, .size = size};
   int error = tvk_ioctl(kernel, DRM_IOCTL_I915_GEM_MMAP, &map);
   return error ? NULL : (void *)(uintptr_t)map.addr_ptr;
}

void
tvk_kernel_unmap(const struct tvk_kernel *kernel, void *map, uint64_t size)
{
   if (map && !kernel->simulator)
      munmap(map, size);
}

int
tvk_kernel_parameter(const struct tvk_kernel *kernel, int name)
{
   int value = 0;
   struct drm_i915_getparam get = {.param = name, .value = &value};
   int error = tvk_ioctl(kernel, DRM_IOCTL_I915_GETPARAM, &get);
   return error ? error : value;
}
