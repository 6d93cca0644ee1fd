// The groups of rows that the tool can print, and what they share.
#pragma once

#include <optional>
#include <string_view>

#include "peer.hpp"
#include "race.hpp"

namespace peers {

struct Session {
  weft::Queue& queue;
  /// The other libraries that are present, by name.
  std::map<std::string, std::unique_ptr<Peer>> peers{};
  unsigned rounds = 1;

  bool on_gpu() const { return queue.device().info().type == weft::DeviceType::gpu; }

  /// Enters each peer for which `job` gives a contender, under the peer's name.
  template <class Job>
  void invite(Race& race, const Answer& answer, Job job) const {
    for (const auto& [name, peer] : peers) {
      if (auto contender = job(*peer)) race.enter(name, std::move(*contender), answer);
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

void print_heading();
void print_row(const Row& row);

void compare_gemm(Session& session);
void compare_add(Session& session);
void compare_copy(Session& session);
void compare_launch(Session& session);
void compare_build(Session& session);
void compare_pool(Session& session);
void compare_pipeline(Session& session);

/// For c = a + b, which is exact.
Answer sum_answer(std::size_t count);

}  // namespace peers
