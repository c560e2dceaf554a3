/* Source maps of mapped.comp. The arguments are its modules with OpLine, with
 * NonSemantic debug information, and with neither.
 */
#include <stdarg.h>
#include <stdlib.h>

#include "compiler/spirv/spirv_module.h"
#include "compiler/spirv/spirv_source.h"
#include "compiler/spirv/tests/harness.h"
#include "intel/compiler/gen_compile.h"
#include "intel/isa/gen_listing.h"

#include <cmocka.h>

enum {
   WITH_LINES,
   WITH_DEBUG_INFO,
   WITH_NEITHER,
   NUM_MODULES
};

static arena memory;
static const struct spirv_module *modules[NUM_MODULES];

static struct gen_kernel
compile(struct gen_compile_request request, unsigned module)
{
   struct gen_kernel kernel;
   struct error error;
   uint32_t stage;

   request.stages[request.num_stages++].module = modules[module];
   if (!gen_compile(&request, &memory, &kernel, &error, &stage))
      fail_msg("%s", error.message);
   return kernel;
}

static struct gen_listing
decode(const struct gen_device *device, const struct gen_kernel *kernel)
{
   struct gen_listing listing;
   struct error error;
   assert_true(gen_listing_decode(device, kernel->code, kernel->code_size,
                                  &listing, &error));
   return listing;
}

static void
check_rows(const struct gen_device *device, const struct gen_kernel *kernel)
{
   struct gen_listing listing = decode(device, kernel);
   struct gen_stats sum = {.loops = kernel->stats.loops};

   assert_int_equal(kernel->map->num_code, listing.count);
   for (uint32_t i = 0; i < listing.count; i++) {
      const struct gen_code_line *row = &kernel->map->code[i];
      assert_int_equal(row->offset, listing.insts[i].offset);
      sum.instructions += row->cost.instructions;
      sum.sends += row->cost.sends;
      sum.cycles += row->cost.cycles;
      sum.spills += row->cost.spills;
      sum.fills += row->cost.fills;
   }
   assert_memory_equal(&sum, &kernel->stats, sizeof(sum));
   free(listing.insts);
}

static void
a_map_covers_the_code_and_does_not_change_it(UNUSED void **state)
{
   for (unsigned i = 0; i < 4 * NUM_MODULES; i++) {
      struct gen_compile_request request = {
         .device = i & 1 ? &gen_device_skl : &gen_device_tgl,
         .stages[0].simd = i & 2 ? 32 : 0,
         .debug = GEN_DEBUG_VALIDATE | (i & 2 ? GEN_DEBUG_SPILL : 0),
      };
      struct gen_kernel plain = compile(request, WITH_NEITHER);
      request.source_map = request.ir_text = true;
      struct gen_kernel mapped = compile(request, i / 4);

      assert_null(plain.map);
      assert_int_equal(mapped.code_size, plain.code_size);
      assert_memory_equal(mapped.code, plain.code, plain.code_size);
      check_rows(request.device, &mapped);
   }
}

/* The place of the last instruction with that opcode, short of the end. */
static struct nir_line
place_of_last(unsigned module, enum gen_opcode opcode)
{
   const struct gen_compile_request request = {.device = &gen_device_tgl,
                                               .source_map = true};
   struct gen_kernel kernel = compile(request, module);
   struct gen_listing listing = decode(request.device, &kernel);
   struct nir_line place = {0};

   gen_listing_foreach(&listing, at) {
      if (at->inst.opcode == opcode && !at->inst.send.eot)
         place = gen_source_at(kernel.map, at->offset + 7);
   }
   free(listing.insts);
   return place;
}

static void
check_text(unsigned module, struct nir_line place, const char *text)
{
   struct spirv_source source = spirv_read_source(modules[module], &memory);
   const char *found = spirv_source_text(&source, place.file, place.number);
   assert_non_null(found);
   assert_string_equal(found, text);
}

static void
includes_and_line_directives_are_followed(UNUSED void **state)
{
   struct nir_line sine = place_of_last(WITH_LINES, GEN_OP_MATH);
   assert_true(sine.file && strstr(sine.file, "mapped.glsl"));
   assert_int_equal(sine.number, 2);
   check_text(WITH_LINES, sine, "   return sin(x);");

   struct nir_line atomic = place_of_last(WITH_LINES, GEN_OP_SEND);
   assert_string_equal(atomic.file, "other.comp");
   assert_int_equal(atomic.number, 3);
   check_text(WITH_LINES, atomic, "   if (x > 0.5) atomicAdd(total, uint(x));");

   for (unsigned module = 0; module < WITH_NEITHER; module++) {
      check_text(module, (struct nir_line){"generated.comp", 103, 0},
                 "      x = wave(x);");
   }
}

static void
every_module_tells_its_instruction(UNUSED void **state)
{
   for (unsigned module = 0; module < NUM_MODULES; module++) {
      struct nir_line place = place_of_last(module, GEN_OP_SEND);
      assert_int_equal(spirv_opcode(&modules[module]->words[place.word]),
                       SpvOpAtomicIAdd);
   }
   assert_null(place_of_last(WITH_NEITHER, GEN_OP_SEND).file);
}

int
main(int argc, char **argv)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_map_covers_the_code_and_does_not_change_it),
      cmocka_unit_test(includes_and_line_directives_are_followed),
      cmocka_unit_test(every_module_tells_its_instruction),
   };
   static struct error error;
   static struct error_exit exit = {.error = &error};
   struct spirv_supported_capabilities supported;

   if (argc != 1 + NUM_MODULES)
      return EXIT_FAILURE;
   if (setjmp(exit.jump))
      return EXIT_FAILURE;
   arena_init(&memory, &exit);
   spirv_all_capabilities(&supported);
   for (unsigned i = 0; i < NUM_MODULES; i++) {
      struct module_file file = read_module_file(argv[1 + i]);
      modules[i] = spirv_parse(arena_copy(&memory, file.words, file.size),
                               file.size, &supported, &memory);
      free(file.words);
   }

   int failures = cmocka_run_group_tests(tests, NULL, NULL);
   arena_finish(&memory);
   return failures;
}
