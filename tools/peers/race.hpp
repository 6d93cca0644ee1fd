// The one way in which every contender is checked and timed.
#pragma once

#include <map>

#include "peer.hpp"

namespace peers {

/// The right output of a job, worked out on the host in double precision.
struct Answer {
  struct Entry {
    double value, tolerance;
  };

  std::size_t count = 0;
  std::function<Entry(std::size_t index)> entry{};
  /// For an output that is only right as a whole: what is wrong with a sample of it, or nothing.
  std::function<std::string(std::span<const double>)> flaw_of_sample{};
};

/// The places of an output with so many entries at which it is checked.
std::vector<std::size_t> sample_indices(std::size_t count);

/// Contenders that are timed together.
class Race {
 public:
  /// Runs the contender once and checks a sample of its output. Throws if that is wrong.
  void enter(const std::string& name, Contender contender, const Answer& answer);
  /// For one whose output the caller has checked.
  void enter_checked(const std::string& name, Contender contender);

  /// Each contender's median time, by name. They take turns, `rounds` times, so that a change in
  /// the machine's speed reaches them all.
  std::map<std::string, Milliseconds> run(unsigned rounds) const;

 private:
  std::map<std::string, Contender> contenders_;
};

}  // namespace peers
