#include <algorithm>
#include <memory>
#include <numeric>

#include "profile/probe.hpp"

namespace weft::profile {
namespace {

/// `upload` and `download` move all of `host` to the buffer and back.
void add_transfer_probes(BenchContext& bench, const Buffer<Word>& buffer, std::span<Word> host,
                         const Action& upload, const Action& download, roofline::Transfers& roofs,
                         std::vector<Probe>& probes) {
  const auto repeated = [](const Action& action) {
    return [action](Word rounds) {
      for (Word round = 0; round < rounds; ++round) action();
    };
  };
  const auto check_upload = [=, &bench](Word rounds) {
    bench.queue.fill(buffer, 0);
    std::iota(host.begin(), host.end(), rounds);
    repeated(upload)(rounds);
    check_words("an upload", bench.queue.map(buffer, Access::read).span(),
                [&](std::size_t index) { return static_cast<Word>(index + rounds); });
  };
  const auto check_download = [=, &bench](Word rounds) {
    bench.queue.fill(buffer, ~rounds);
    repeated(download)(rounds);
    bench.queue.finish();
    check_words("a download", host, [&](std::size_t) { return ~rounds; });
  };
  const auto bytes = static_cast<double>(host.size_bytes());
  constexpr Word most_rounds = 16;
  probes.push_back({&roofs.upload, bytes, repeated(upload), check_upload, most_rounds});
  probes.push_back({&roofs.download, bytes, repeated(download), check_download, most_rounds});
}

}  // namespace

std::vector<Probe> transfer_probes(BenchContext& bench, roofline::Roofs& roofs) {
  constexpr std::size_t most_bytes = 64 << 20;
  const std::size_t words = std::min(bench.large_bytes / 8, most_bytes) / sizeof(Word);
  const Buffer<Word> buffer{bench.context(), words};
  const auto pageable = std::make_shared<std::vector<Word>>(words);
  const Pinned<Word> pinned{bench.context(), words};

  std::vector<Probe> probes;
  add_transfer_probes(
      bench, buffer, *pageable, [=, &bench] { bench.queue.upload(*pageable, buffer); },
      [=, &bench] { bench.queue.download(buffer, *pageable); }, roofs.pageable, probes);
  add_transfer_probes(
      bench, buffer, pinned.span(), [=, &bench] { bench.queue.copy(pinned, buffer); },
      [=, &bench] { bench.queue.copy(buffer, pinned); }, roofs.pinned, probes);
  return probes;
}

}  // namespace weft::profile
