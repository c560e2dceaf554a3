tvk_sources += files('surface.c', 'swapchain.c', 'x11.c')
tvk_deps += [dependency('xcb'), dependency('x11-xcb')]
