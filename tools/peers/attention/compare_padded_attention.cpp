// Attention over a batch that is padded to twice its mean length, against the same work without
// padding: a batch of equal lengths, which has full tiles and even tasks to its advantage.
#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "attention/attention_job.hpp"

namespace peers {
namespace {

/// Drawn evenly from all that fit, in pairs that add up to `capacity`, and then shuffled.
std::vector<std::uint64_t> varied_lengths(std::size_t batches, std::size_t capacity) {
  std::mt19937_64 random{batches};
  std::vector<std::uint64_t> lengths(batches);
  for (std::size_t i = 0; i < batches; ++i)
    lengths[i] = i % 2 == 0 ? 1 + random() % (capacity - 1) : capacity - lengths[i - 1];
  for (std::size_t i = 1; i < batches; ++i) std::swap(lengths[i], lengths[random() % (i + 1)]);
  return lengths;
}

/// The unpadded batch has as many pairs of a query and a key, to the nearest length.
void race_unpadded(Session& session, const AttentionShape& padded, const std::string& job,
                   bool has_target) {
  const double power = padded.causal ? 2 : 1;
  double work = 0;
  for (const std::uint64_t length : padded.lengths)
    work += std::pow(static_cast<double>(length), power) / static_cast<double>(padded.batches);
  AttentionShape even = padded;
  even.lengths.clear();
  even.keys = static_cast<std::size_t>(std::lround(std::pow(work, 1 / power)));
  if (even.causal) even.queries = even.keys;

  const std::string peer = fmt::format("unpadded, lengths of {}", even.keys);
  Race race;
  race.enter("Weft", weft_attention<weft::Half>(session.queue, padded),
             attention_answer<weft::Half>(padded));
  race.enter(peer, weft_attention<weft::Half>(session.queue, even),
             attention_answer<weft::Half>(even));
  report(session, race, job, has_target ? Target{peer, 0.8} : Target{});
}

}  // namespace

void compare_padded_attention(Session& session) {
  if (!session.on_gpu()) return;
  for (AttentionShape shape :
       {AttentionShape{8, 16, 4096, 16, 4096, 128, true},
        AttentionShape{32, 16, 1024, 16, 1024, 128, true}, AttentionShape{8, 32, 1, 8, 8192, 128},
        AttentionShape{32, 32, 1, 8, 4096, 128}}) {
    shape.lengths = varied_lengths(shape.batches, shape.keys);
    race_unpadded(session, shape, shape.name("padded"), true);
  }
  race_unpadded(session, {1, 32, 1, 8, 8192, 128, false, {100}}, "attention over 100 keys of 8192",
                false);
}

}  // namespace peers
