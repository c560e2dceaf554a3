/* Swapchains with no window, and with one on an X server of the test's own. */
#define VK_USE_PLATFORM_XCB_KHR
#include <dlfcn.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <vulkan/vk_icd.h>

#include "intel/vulkan/tests/pipelines/rig.h"

/* More than one tile each way, and a multiple of nothing. */
#define WIDTH 71
#define HEIGHT 45
#define IMAGES 3
#define FORMAT VK_FORMAT_B8G8R8A8_UNORM
#define USAGE                                                                  \
   (VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)

struct chain {
   struct rig *rig;
   VkSurfaceKHR surface;
   VkSwapchainKHR handle;
   VkImage images[IMAGES];
   VkSemaphore acquired;
};

static const VkBufferImageCopy whole_image = {
   .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1},
   .imageExtent = {WIDTH, HEIGHT, 1},
};

/* It replaces the one that `c` has, if any. */
static VkResult
create_swapchain(const struct chain *c, VkSwapchainKHR *handle)
{
   VkSwapchainCreateInfoKHR info = {
      TYPE(SWAPCHAIN_CREATE_INFO_KHR),
      .surface = c->surface,
      .minImageCount = IMAGES,
      .imageFormat = FORMAT,
      .imageExtent = {WIDTH, HEIGHT},
      .imageArrayLayers = 1,
      .imageUsage = USAGE,
      .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
      .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
      .presentMode = VK_PRESENT_MODE_FIFO_KHR,
      .oldSwapchain = c->handle,
   };
   return vkCreateSwapchainKHR(c->rig->f.device, &info, NULL, handle);
}

/* With no connection, the surface is headless. */
static struct chain
open_chain(xcb_connection_t *connection, xcb_window_t window)
{
   struct chain c = {.rig = rig_open_with_extension("VK_KHR_swapchain")};
   const struct fixture *f = &c.rig->f;
   VkXcbSurfaceCreateInfoKHR xcb = {TYPE(XCB_SURFACE_CREATE_INFO_KHR),
                                    .connection = connection, .window = window};
   VkHeadlessSurfaceCreateInfoEXT headless = {
      TYPE(HEADLESS_SURFACE_CREATE_INFO_EXT)};
   assert_vk(connection
                ? vkCreateXcbSurfaceKHR(f->instance, &xcb, NULL, &c.surface)
                : FUNCTION(f, vkCreateHeadlessSurfaceEXT)(
                     f->instance, &headless, NULL, &c.surface));

   VkSemaphoreCreateInfo semaphore = {TYPE(SEMAPHORE_CREATE_INFO)};
   assert_vk(create_swapchain(&c, &c.handle));
   assert_vk(vkGetSwapchainImagesKHR(f->device, c.handle, &(uint32_t){IMAGES},
                                     c.images));
   assert_vk(vkCreateSemaphore(f->device, &semaphore, NULL, &c.acquired));
   return c;
}

static void
close_chain(const struct chain *c)
{
   vkDestroySemaphore(c->rig->f.device, c->acquired, NULL);
   vkDestroySwapchainKHR(c->rig->f.device, c->handle, NULL);
   vkDestroySurfaceKHR(c->rig->f.instance, c->surface, NULL);
   rig_close(c->rig);
}

static VkResult
acquire(const struct chain *c, uint64_t timeout, uint32_t *index)
{
   return vkAcquireNextImageKHR(c->rig->f.device, c->handle, timeout,
                                c->acquired, VK_NULL_HANDLE, index);
}

static VkResult
present(const struct chain *c, uint32_t index)
{
   VkPresentInfoKHR info = {
      TYPE(PRESENT_INFO_KHR),          .waitSemaphoreCount = 1,
      .pWaitSemaphores = &c->acquired, .swapchainCount = 1,
      .pSwapchains = &c->handle,       .pImageIndices = &index,
   };
   return vkQueuePresentKHR(c->rig->f.queue, &info);
}

static uint32_t
pixel(uint32_t place)
{
   return place * 2654435761u >> 8;
}

static void
paint(const struct chain *c, uint32_t index)
{
   const struct rig *rig = c->rig;

   for (uint32_t i = 0; i < WIDTH * HEIGHT; i++)
      rig->buffer.words[i] = pixel(i);
   vkCmdCopyBufferToImage(rig->commands, rig->buffer.buffer, c->images[index],
                          VK_IMAGE_LAYOUT_GENERAL, 1, &whole_image);
   rig_run(rig);
   memset(rig->buffer.words, 0, RIG_BUFFER_BYTES);
}

static void
assert_painted(const uint32_t *pixels)
{
   for (uint32_t i = 0; i < WIDTH * HEIGHT; i++)
      assert_int_equal(pixels[i] & 0xffffff, pixel(i));
}

static void
images_come_back_when_they_are_presented(UNUSED void **state)
{
   struct chain c = open_chain(NULL, 0);
   VkDevice device = c.rig->f.device;
   VkFence fence;
   uint32_t index, held = 0;

   assert_vk(vkCreateFence(
      device, &(VkFenceCreateInfo){TYPE(FENCE_CREATE_INFO)}, NULL, &fence));
   for (uint32_t i = 0; i < IMAGES - 1; i++) {
      assert_vk(vkResetFences(device, 1, &fence));
      assert_vk(vkAcquireNextImageKHR(device, c.handle, 0, VK_NULL_HANDLE,
                                      fence, &index));
      assert_vk(vkGetFenceStatus(device, fence));
      held |= 1u << index;
   }
   for (uint32_t frame = 0; frame < 5; frame++) {
      assert_vk(acquire(&c, 0, &index));
      assert_int_equal(held | 1u << index, bit_mask(IMAGES));
      assert_int_equal(acquire(&c, 0, &(uint32_t){0}), VK_NOT_READY);
      assert_int_equal(acquire(&c, 1000, &(uint32_t){0}), VK_TIMEOUT);
      assert_vk(present(&c, index));
   }
   vkDestroyFence(device, fence, NULL);
   close_chain(&c);
}

static void
presenting_does_not_wait_for_work_that_is_held(UNUSED void **state)
{
   struct chain c = open_chain(NULL, 0);
   const struct fixture *f = &c.rig->f;
   const VkSemaphoreTypeCreateInfo type = {TYPE(SEMAPHORE_TYPE_CREATE_INFO),
                                           .semaphoreType =
                                              VK_SEMAPHORE_TYPE_TIMELINE};
   VkSemaphoreSignalInfo gate = {TYPE(SEMAPHORE_SIGNAL_INFO), .value = 1};
   const VkSubmitInfo held = {
      TYPE(SUBMIT_INFO),
      .pNext =
         &(VkTimelineSemaphoreSubmitInfo){TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO),
                                          .waitSemaphoreValueCount = 1,
                                          .pWaitSemaphoreValues = &gate.value},
      .waitSemaphoreCount = 1,
      .pWaitSemaphores = &gate.semaphore,
      .pWaitDstStageMask = &(VkFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
   };
   uint32_t index;
   const VkPresentInfoKHR info = {TYPE(PRESENT_INFO_KHR), .swapchainCount = 1,
                                  .pSwapchains = &c.handle,
                                  .pImageIndices = &index};

   assert_vk(vkCreateSemaphore(
      f->device,
      &(VkSemaphoreCreateInfo){TYPE(SEMAPHORE_CREATE_INFO), .pNext = &type},
      NULL, &gate.semaphore));
   assert_vk(acquire(&c, 0, &index));
   paint(&c, index);
   assert_vk(vkQueueSubmit(f->queue, 1, &held, VK_NULL_HANDLE));
   assert_vk(vkQueuePresentKHR(f->queue, &info));

   assert_vk(vkSignalSemaphore(f->device, &gate));
   assert_vk(vkQueueWaitIdle(f->queue));
   vkDestroySemaphore(f->device, gate.semaphore, NULL);
   close_chain(&c);
}

static void
a_lost_device_gets_no_swapchain(UNUSED void **state)
{
   struct chain c = open_chain(NULL, 0);
   const struct rig *rig = c.rig;
   struct mapped_buffer gone = fixture_create_buffer(&rig->f, 4);
   const VkSubmitInfo faults = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                                .pCommandBuffers = &rig->commands};
   VkSwapchainKHR next;

   vkCmdFillBuffer(rig->commands, gone.buffer, 0, 4, 1);
   assert_vk(vkEndCommandBuffer(rig->commands));
   fixture_destroy_buffer(&rig->f, gone);
   assert_vk(vkQueueSubmit(rig->f.queue, 1, &faults, VK_NULL_HANDLE));
   assert_int_equal(vkQueueWaitIdle(rig->f.queue), VK_ERROR_DEVICE_LOST);
   assert_int_equal(create_swapchain(&c, &next), VK_ERROR_DEVICE_LOST);
   close_chain(&c);
}

static void
do_nothing(UNUSED int signal)
{
}

static int64_t
now(void)
{
   struct timespec time;
   clock_gettime(CLOCK_MONOTONIC, &time);
   return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static void
a_signal_does_not_cut_a_timeout_short(UNUSED void **state)
{
   const int64_t timeout = 20000000;
   struct chain c = open_chain(NULL, 0);
   uint32_t index;

   for (unsigned i = 0; i < IMAGES; i++)
      assert_vk(acquire(&c, 0, &index));
   signal(SIGALRM, do_nothing);
   setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 2000}, NULL);

   int64_t start = now();
   assert_int_equal(acquire(&c, timeout, &index), VK_TIMEOUT);
   assert_true(now() - start >= timeout);
   close_chain(&c);
}

static void
an_image_can_be_bound_to_a_swapchain(UNUSED void **state)
{
   struct chain c = open_chain(NULL, 0);
   const struct rig *rig = c.rig;
   VkImageCreateInfo info = {
      TYPE(IMAGE_CREATE_INFO),
      .pNext =
         &(VkImageSwapchainCreateInfoKHR){TYPE(IMAGE_SWAPCHAIN_CREATE_INFO_KHR),
                                          .swapchain = c.handle},
      .imageType = VK_IMAGE_TYPE_2D,
      .format = FORMAT,
      .extent = whole_image.imageExtent,
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = USAGE,
   };
   VkBindImageMemorySwapchainInfoKHR alias = {
      TYPE(BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR), .swapchain = c.handle};
   VkBindImageMemoryInfo bind = {TYPE(BIND_IMAGE_MEMORY_INFO), .pNext = &alias};

   assert_vk(acquire(&c, 0, &alias.imageIndex));
   assert_vk(present(&c, alias.imageIndex));
   assert_vk(acquire(&c, 0, &alias.imageIndex));
   assert_vk(vkCreateImage(rig->f.device, &info, NULL, &bind.image));
   assert_vk(vkBindImageMemory2(rig->f.device, 1, &bind));

   paint(&c, alias.imageIndex);
   vkCmdCopyImageToBuffer(rig->commands, bind.image, VK_IMAGE_LAYOUT_GENERAL,
                          rig->buffer.buffer, 1, &whole_image);
   rig_run(rig);
   assert_painted(rig->buffer.words);
   vkDestroyImage(rig->f.device, bind.image, NULL);
   close_chain(&c);
}

struct server {
   pid_t process;
   xcb_connection_t *connection;
   xcb_window_t window;
};

/* The server chooses a free display, and prints its number when it is ready. */
static int
start_server(void **state)
{
   static struct server s;
   char *command[] = {"Xvfb",       "-displayfd", "1",       "-terminate",
                      "-nolisten",  "tcp",        "-screen", "0",
                      "128x128x24", "-extension", "GLX",     NULL};
   posix_spawn_file_actions_t actions;
   char display[16] = ":";
   int ends[2];

   assert_int_equal(pipe(ends), 0);
   posix_spawn_file_actions_init(&actions);
   posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
   assert_int_equal(
      posix_spawnp(&s.process, command[0], &actions, NULL, command, environ),
      0);
   posix_spawn_file_actions_destroy(&actions);
   close(ends[1]);

   FILE *output = fdopen(ends[0], "r");
   assert_non_null(fgets(display + 1, sizeof(display) - 1, output));
   fclose(output);
   display[strcspn(display, "\n")] = '\0';
   s.connection = xcb_connect(display, NULL);
   assert_false(xcb_connection_has_error(s.connection));

   s.window = xcb_generate_id(s.connection);
   xcb_create_window(
      s.connection, XCB_COPY_FROM_PARENT, s.window,
      xcb_setup_roots_iterator(xcb_get_setup(s.connection)).data->root, 0, 0,
      WIDTH, HEIGHT, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT, XCB_COPY_FROM_PARENT, 0,
      NULL);
   xcb_map_window(s.connection, s.window);
   *state = &s;
   return 0;
}

static int
stop_server(void **state)
{
   const struct server *s = *state;

   xcb_disconnect(s->connection);
   kill(s->process, SIGTERM);
   return waitpid(s->process, NULL, 0) != s->process;
}

static void
a_window_shows_the_image_until_it_is_resized(void **state)
{
   const struct server *s = *state;
   struct chain c = open_chain(s->connection, s->window);
   uint32_t index;

   assert_vk(acquire(&c, 0, &index));
   paint(&c, index);
   assert_vk(present(&c, index));

   xcb_get_image_reply_t *shown = xcb_get_image_reply(
      s->connection,
      xcb_get_image(s->connection, XCB_IMAGE_FORMAT_Z_PIXMAP, s->window, 0, 0,
                    WIDTH, HEIGHT, UINT32_MAX),
      NULL);
   assert_non_null(shown);
   assert_painted((const uint32_t *)xcb_get_image_data(shown));
   free(shown);

   xcb_configure_window(s->connection, s->window, XCB_CONFIG_WINDOW_HEIGHT,
                        &(uint32_t){HEIGHT + 1});
   assert_vk(acquire(&c, 0, &index));
   assert_int_equal(present(&c, index), VK_ERROR_OUT_OF_DATE_KHR);
   assert_int_equal(acquire(&c, 0, &index), VK_ERROR_OUT_OF_DATE_KHR);
   close_chain(&c);
}

static void
a_closed_window_is_a_lost_surface(void **state)
{
   const struct server *s = *state;
   struct chain c = open_chain(s->connection, s->window);
   uint32_t index;

   xcb_destroy_window(s->connection, s->window);
   assert_vk(acquire(&c, 0, &index));
   assert_int_equal(present(&c, index), VK_ERROR_SURFACE_LOST_KHR);
   /* The driver's errors are not the application's events. */
   assert_null(xcb_poll_for_event(s->connection));
   close_chain(&c);
}

#define ICD_FUNCTION(name) ((PFN_##name)find(instance, #name))

/* Plays the loader, which makes such surfaces only beside another driver. */
static void
a_surface_of_another_window_system_is_unsupported(UNUSED void **state)
{
   struct rig *rig = rig_open_with_extension("VK_KHR_swapchain");
   void *driver = dlopen("libvulkan_tarn.so", RTLD_NOW | RTLD_NOLOAD);
   assert_non_null(driver);
   PFN_vkGetInstanceProcAddr find = dlsym(driver, "vk_icdGetInstanceProcAddr");
   const VkInstanceCreateInfo info = {
      TYPE(INSTANCE_CREATE_INFO), .enabledExtensionCount = 1,
      .ppEnabledExtensionNames = &(const char *){"VK_KHR_surface"}};
   VkIcdSurfaceDisplay surface = {.base.platform = VK_ICD_WSI_PLATFORM_DISPLAY};
   VkInstance instance = VK_NULL_HANDLE;
   VkPhysicalDevice gpu;
   VkBool32 supported = true;

   assert_vk(ICD_FUNCTION(vkCreateInstance)(&info, NULL, &instance));
   assert_vk(
      ICD_FUNCTION(vkEnumeratePhysicalDevices)(instance, &(uint32_t){1}, &gpu));
   assert_vk(ICD_FUNCTION(vkGetPhysicalDeviceSurfaceSupportKHR)(
      gpu, 0, (VkSurfaceKHR)&surface, &supported));
   assert_false(supported);

   PFN_vkDestroyInstance destroy = ICD_FUNCTION(vkDestroyInstance);
   destroy(instance, NULL);
   dlclose(driver);
   rig_close(rig);
}

#define ON_SERVER(test)                                                        \
   cmocka_unit_test_setup_teardown(test, start_server, stop_server)

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(images_come_back_when_they_are_presented),
      cmocka_unit_test(a_lost_device_gets_no_swapchain),
      cmocka_unit_test(presenting_does_not_wait_for_work_that_is_held),
      cmocka_unit_test(a_signal_does_not_cut_a_timeout_short),
      cmocka_unit_test(an_image_can_be_bound_to_a_swapchain),
      cmocka_unit_test(a_surface_of_another_window_system_is_unsupported),
      ON_SERVER(a_window_shows_the_image_until_it_is_resized),
      ON_SERVER(a_closed_window_is_a_lost_surface),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
