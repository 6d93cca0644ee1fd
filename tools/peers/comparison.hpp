// The groups of rows that the tool can print, and what they share.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "peer.hpp"
#include "race.hpp"

namespace peers {

/// What the command line asks of the job "llm". Whatever is empty is chosen for the device.
struct LlmChoice {
  std::vector<std::size_t> shape{};
  std::vector<std::string> weights{};
  std::string activations{};
};

/// What it asks of the job "sweep".
struct SweepChoice {
  std::uint32_t seed = 0;
  /// The calls of a rare operation. Common ones get more.
  std::size_t draws = 5;
  /// By default all. Those that are named run even without PyTorch, unchecked.
  std::vector<std::string> operations{};
};

std::vector<std::string> swept_operations();

struct Session {
  weft::Queue& queue;
  /// The other libraries that are present, by name.
  std::map<std::string, std::unique_ptr<Peer>> peers{};
  unsigned rounds = 1;
  LlmChoice llm{};
  SweepChoice sweep{};

  bool on_gpu() const { return queue.device().info().type == weft::DeviceType::gpu; }

  /// Enters each peer that can do the job, under the peer's name.
  void invite(Race& race, const Answer& answer, const Job& job) const {
    for (const auto& [name, peer] : peers) {
      if (auto contender = peer->prepare(job)) race.enter(name, std::move(*contender), answer);
    }
  }
};

struct Row {
  std::string job;
  Milliseconds weft_time;
  std::string peer;
  Milliseconds peer_time;
  /// The least ratio of the peer's time to Weft's that the project aims at, if it has one here.
  std::optional<double> target{};
};

/// Of the times in a family of jobs.
class GeometricMean {
 public:
  void add(Milliseconds weft_time, Milliseconds peer_time);
  Row row(std::string job, std::string peer, std::optional<double> target = {}) const;

 private:
  double weft_logarithms_ = 0, peer_logarithms_ = 0, count_ = 0;
};

void print_heading();
void print_row(const Row& row);

/// The peer that sets a target, and the ratio to reach.
struct Target {
  std::string_view peer{};
  double ratio = 0;
};

/// Runs a race and prints "Weft" against each peer. A contender named "Weft VARIANT" gets rows of
/// its own, and on a GPU "Weft portable" is held to `portable_ratio`.
void report(const Session& session, const Race& race, const std::string& job, const Target& target,
            std::optional<double> portable_ratio = {});

/// For c = a + b, which is exact.
Answer sum_answer(std::size_t count);
Answer product_answer(const GemmShape& shape);

}  // namespace peers
