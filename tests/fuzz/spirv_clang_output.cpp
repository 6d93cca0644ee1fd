// The input is LLVM assembly, as Clang writes it.
#include <cstdint>
#include <cstdlib>

#include "program/clang.hpp"
#include "spirv/binary.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace weft;
  const std::string assembly =
      program::without_casts_of_constants({reinterpret_cast<const char*>(data), size}, 64);
  const auto strings = program::kernel_argument_strings(program::with_hidden_builtins(assembly));
  const spirv::Words words = spirv::with_strings({spv::MagicNumber, 0x10000, 0, 1, 0}, strings);
  // Loading checks that the instructions' lengths add up.
  spirv::load_words({reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]});
  if (words[3] > strings.size() + 1) std::abort();
  return 0;
}
