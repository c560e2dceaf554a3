libdev = static_library('dev', files('gen_device.c'), dependencies: idep_util)

idep_dev = declare_dependency(link_with: libdev, dependencies: idep_util)
