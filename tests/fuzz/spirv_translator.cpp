// The input is a binary module. Few mutations of one stay valid, so this skips the validator: the
// passes and the writer must be safe without it, though a lookup may then be out of range.
#include <cstdint>
#include <stdexcept>

#include "spirv/binary.hpp"
#include "spirv/lower.hpp"
#include "spirv/repairs.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace weft::spirv;
  try {
    Module module = parse(load_words({reinterpret_cast<const char*>(data), size}));
    callees_first(module);
    repair(module);
    specialise(module, {});
    signatures(module);
    lower(std::move(module));
  } catch (const Fault&) {
  } catch (const std::out_of_range&) {
  }
  return 0;
}
