// The input is a module, binary or text, taken through the public API as a user's file would be.
#include <cstdint>
#include <cstdlib>

#include <weft/spirv.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const auto module = weft::Spirv::memory(std::as_bytes(std::span{data, size}));
    module.info();
    if (module.lower() != module.lower()) std::abort();
    module.disassemble();
    module.validate(weft::SpirvRules::strict);
  } catch (const weft::SpirvError&) {
    // The one way in which a bad module may fail.
  }
  return 0;
}
