#include "../cache/fuzzing.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace weft::cache;
  using namespace weft::test;
  const auto recode = [](std::string_view frame) {
    const std::vector<BundleItem> items = decode_bundle(frame);
    for (const BundleItem& item : items) {
      if (item.key.find_first_of("/.") != std::string::npos) std::abort();
    }
    return encode_bundle(items);
  };
  std::string bundle = as_text(data, size);
  require_refusal_or_round_trip(bundle, recode);

  // The entries inside have checksums of their own.
  for (std::size_t at = 0; (at = bundle.find(entry_format.magic, at)) != std::string::npos; ++at) {
    const auto bytes = claimed_size(std::string_view{bundle}.substr(at));
    if (!bytes || *bytes > bundle.size() - at) continue;
    bundle.replace(at, *bytes, resealed(entry_format, bundle.substr(at, *bytes)));
  }
  require_refusal_or_round_trip(resealed(bundle_format, bundle), recode);
  return 0;
}
