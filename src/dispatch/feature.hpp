#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include <weft/queue.hpp>

namespace weft::dispatch {

/// A driver's special ability, which a step may require. Any proof runs before its first use on a
/// device. It is withdrawn if that fails or such a step does not build. Calls then plan without it.
/// Each function may be null.
struct Feature {
  /// For messages, as "the Hopper tier".
  std::string_view name;
  /// The setting by which the user has turned it off; empty if none.
  std::string (*turned_off_by)(const Context&) = nullptr;
  /// A small checked run, on a queue of its own. Throws Error.
  void (*prove)(const Context&, const Device&) = nullptr;
  /// Takes the place of the ordinary build.
  Program (*build)(const Context&, const Source&, const BuildOptions&) = nullptr;
  /// Readies a new kernel for its launches.
  void (*adapt)(const Kernel&) = nullptr;
  /// Whether it is worth a warning to lose it. Otherwise many drivers lack it.
  bool is_expected = true;
};

/// Says why a feature is off on one device; empty if it works.
using FeatureVerdicts = std::function<std::string(const Feature&)>;

/// The verdicts for plans that no driver will see.
inline std::string assume_it_works(const Feature&) {
  return {};
}

/// What one context knows of its devices' features. Threads may share it.
class Features {
 public:
  /// Why a feature is off on the queue's device; empty if it works. The first call waits for the
  /// proof, but never for the queue.
  std::string why_off(const Feature& feature, const Queue& queue);

  /// Turns it off on the queue's device for the life of the context, and logs why.
  void withdraw(const Feature& feature, const Queue& queue, std::string_view cause);

 private:
  std::mutex mutex_;
  std::map<std::pair<const Feature*, cl_device_id>, std::string> verdicts_;
};

}  // namespace weft::dispatch
