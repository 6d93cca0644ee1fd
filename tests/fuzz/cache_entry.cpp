#include "../cache/fuzzing.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace weft::cache;
  using namespace weft::test;
  const auto recode = [](std::string_view frame) {
    return encode_entry(fuzzed_key, decode_entry(fuzzed_key, frame));
  };
  require_refusal_or_round_trip(as_text(data, size), recode);
  require_refusal_or_round_trip(resealed(entry_format, as_text(data, size)), recode);
  return 0;
}
