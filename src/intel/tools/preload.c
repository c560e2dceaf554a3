/* The library that `tarn run` preloads to put the simulated GPU where a driver
 * looks for a real one. It replaces libdrm's list of devices, and answers the
 * DRM ioctls on that device's node.
 *
 * The node is /dev/zero, which anyone can open, and which no real DRM ioctl
 * is meant for. A process that never uses it gets no GPU and no thread.
 */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xf86drm.h>

#include "intel/sim/i915/i915.h"

#define EXPORT __attribute__((visibility("default")))

#define NODE "/dev/zero"
#define INTEL_VENDOR_ID 0x8086

/* The interposed functions have no argument to carry these in. */
static pthread_once_t once = PTHREAD_ONCE_INIT;
static const struct gen_device *device;
static struct i915 *gpu;

static void
print_report(UNUSED void *data, const char *message)
{
   fprintf(stderr, "tarn: %s\n", message);
}

static void
create_gpu(void)
{
   struct i915_options options = {.report = print_report};
   struct error error;
   const char *platform = getenv("TARN_PLATFORM");

   device = gen_device_by_name(platform && *platform ? platform : "tgl");
   if (!device)
      print_report(NULL, "TARN_PLATFORM must be skl or tgl");
   else if (!i915_read_environment(&options.sim, &error))
      print_report(NULL, error.message);
   else
      gpu = i915_create(device, &options);
}

static bool
has_gpu(void)
{
   pthread_once(&once, create_gpu);
   return gpu;
}

static bool
is_node(int fd)
{
   struct stat file, node;
   return !fstat(fd, &file) && S_ISCHR(file.st_mode) && !stat(NODE, &node) &&
          file.st_rdev == node.st_rdev;
}

/* One block, because that is how libdrm frees it. */
static int
describe_device(drmDevicePtr *out)
{
   struct description {
      drmDevice device;
      char *nodes[DRM_NODE_MAX];
      drmPciBusInfo bus;
      drmPciDeviceInfo pci;
      char path[sizeof(NODE)];
   } *d = malloc(sizeof(*d));
   if (!d)
      return -ENOMEM;

   *d = (struct description){
      .device = {.nodes = d->nodes,
                 .available_nodes = 1 << DRM_NODE_RENDER,
                 .bustype = DRM_BUS_PCI,
                 .businfo.pci = &d->bus,
                 .deviceinfo.pci = &d->pci},
      .nodes = {d->path, d->path, d->path},
      .bus = {.dev = 2},
      .pci = {.vendor_id = INTEL_VENDOR_ID,
              .device_id = device->pci_id,
              .revision_id = i915_revision(device)},
      .path = NODE,
   };
   *out = &d->device;
   return 0;
}

EXPORT int
drmGetDevices2(UNUSED uint32_t flags, drmDevicePtr devices[], int max_devices)
{
   if (!has_gpu())
      return 0;
   if (!devices)
      return 1;
   return max_devices > 0 && !describe_device(devices);
}

EXPORT int
drmGetDevice2(int fd, uint32_t flags, drmDevicePtr *device_out)
{
   if (is_node(fd))
      return has_gpu() ? describe_device(device_out) : -ENODEV;

   __typeof__(drmGetDevice2) *real = dlsym(RTLD_NEXT, "drmGetDevice2");
   return real ? real(fd, flags, device_out) : -ENODEV;
}

EXPORT int
ioctl(int fd, unsigned long request, ...)
{
   va_list arguments;

   va_start(arguments, request);
   void *argument = va_arg(arguments, void *);
   va_end(arguments);

   if (_IOC_TYPE(request) != DRM_IOCTL_BASE || !is_node(fd) || !has_gpu())
      return syscall(SYS_ioctl, fd, request, argument);

   int result = i915_ioctl(gpu, request, argument);
   if (result < 0)
      errno = -result;
   return result < 0 ? -1 : 0;
}
