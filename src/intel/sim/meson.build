idep_sim = declare_dependency(dependencies: idep_dev)
