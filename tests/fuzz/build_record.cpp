#include <weft/cache.hpp>

#include "../cache/fuzzing.hpp"
#include "cache/journal.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace weft::cache;
  using namespace weft::test;
  const std::string sealed = resealed(record_format, as_text(data, size));
  require_refusal_or_round_trip(sealed, [](std::string_view frame) {
    return encode_record(decode_record(frame), record_format.max_bytes);
  });

  // The input as a file of records, with one more written after it.
  const std::string journal = as_text(data, size) + sealed;
  std::vector<weft::BuildRecord> records;
  if (scan_records(journal, records) > journal.size()) std::abort();
  for (const weft::BuildRecord& record : records) {
    weft::explain_miss(record, std::span{records}.first(1));
    if (encode_record(record, 1024).size() > 1024) std::abort();
  }
  return 0;
}
