#include <fmt/format.h>

#include <cmath>
#include <cstdio>

#include "comparison.hpp"

namespace peers {
namespace {

void print_cells(std::string_view job, std::string_view weft_time, std::string_view peer,
                 std::string_view peer_time, std::string_view ratio, std::string_view target) {
  fmt::print("{:<40}{:>10}  {:<28}{:>10}{:>9}{}{}\n", job, weft_time, peer, peer_time, ratio,
             target.empty() ? "" : "  ", target);
  std::fflush(stdout);
}

}  // namespace

void GeometricMean::add(Milliseconds weft_time, Milliseconds peer_time) {
  weft_logarithms_ += std::log(weft_time.count());
  peer_logarithms_ += std::log(peer_time.count());
  ++count_;
}

Row GeometricMean::row(std::string job, std::string peer, std::optional<double> target) const {
  return {std::move(job), Milliseconds{std::exp(weft_logarithms_ / count_)}, std::move(peer),
          Milliseconds{std::exp(peer_logarithms_ / count_)}, target};
}

void print_heading() {
  fmt::print("\nThe ratio is the peer's time over Weft's: above 1, Weft is faster.\n\n");
  print_cells("job", "Weft ms", "peer", "peer ms", "ratio", "target");
}

void print_row(const Row& row) {
  const double ratio = row.peer_time / row.weft_time;
  const std::string target =
      row.target ? fmt::format("{:.2f} {}", *row.target, ratio >= *row.target ? "met" : "MISSED")
                 : "";
  print_cells(row.job, fmt::format("{:.3f}", row.weft_time.count()), row.peer,
              fmt::format("{:.3f}", row.peer_time.count()), fmt::format("{:.2f}", ratio), target);
}

void report(const Session& session, const Race& race, const std::string& job, const Target& target,
            std::optional<double> portable_ratio) {
  constexpr std::string_view ours = "Weft";
  const auto times = race.run(session.rounds);
  bool has_peer = false;
  for (const auto& [name, weft_time] : times) {
    if (!name.starts_with(ours)) continue;
    const auto ratio = name == ours                                  ? target.ratio
                       : name == "Weft portable" && session.on_gpu() ? portable_ratio
                                                                     : std::nullopt;
    for (const auto& [peer, time] : times) {
      if (peer.starts_with(ours)) continue;
      has_peer = true;
      print_row({job + name.substr(ours.size()), weft_time, peer, time,
                 peer == target.peer ? ratio : std::nullopt});
    }
  }
  if (!has_peer) fmt::print("{:<40}no peer here has it\n", job);
}

}  // namespace peers
