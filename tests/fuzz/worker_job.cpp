#include "../cache/fuzzing.hpp"
#include "program/job.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace weft::program;
  using namespace weft::test;
  // A constant has several spellings, so it is the second encoding that has to be kept.
  const auto check = [&](const weft::cache::Format& format, const auto& recode) {
    std::string frame;
    try {
      frame = recode(resealed(format, as_text(data, size)));
    } catch (const weft::cache::FormatError&) {
      return;
    }
    if (recode(frame) != frame) std::abort();
  };
  check(job_format, [](std::string_view frame) { return encode_job(decode_job(frame)); });
  check(greeting_format,
        [](std::string_view frame) { return encode_greeting(decode_greeting(frame)); });
  return 0;
}
