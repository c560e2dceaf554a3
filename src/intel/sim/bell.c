#include "intel/sim/bell.h"

#include "intel/sim/sim_private.h"

void *
sim_bell_memory(const struct sim *sim, uint64_t address, size_t size)
{
   return sim_translate(sim, address, size);
}

void
sim_bell_set_order(struct sim *sim, enum sim_order order)
{
   sim->options.host_threads = order == SIM_ANY_ORDER ? sim_host_cores() : 1;
   sim->options.reverse_threads = order == SIM_BACKWARDS;
   sim->options.reverse_items = order == SIM_BACKWARDS;
}
