#pragma once

#include <string>
#include <string_view>

#include <weft/context.hpp>
#include <weft/program.hpp>

namespace weft::program {

/// A driver's special ability, which a step of the suite may require. Any proof runs before its
/// first use on a device. It is withdrawn if that fails or such a step does not build. Calls then
/// plan without it. Each function may be null.
struct Feature {
  /// For messages, as "the Hopper tier".
  std::string_view name;
  /// The setting by which the user has turned it off; empty if none.
  std::string (*turned_off_by)(const Context&) = nullptr;
  /// A small checked run, on a queue of its own. Throws Error.
  void (*prove)(const Context&, const Device&) = nullptr;
  /// Takes the place of the ordinary build, for that device alone.
  Program (*build)(const Context&, const Device&, const Source&, const BuildOptions&) = nullptr;
  /// Readies a new kernel for its launches.
  void (*adapt)(const Kernel&) = nullptr;
  /// Whether it is worth a warning to lose it. Otherwise many drivers lack it.
  bool is_expected = true;
};

/// Why a feature is off on a device; empty if it works. A context's first call waits for the proof.
std::string why_off(const Feature& feature, const Context& context, const Device& device);

/// The same without waiting: one whose proof has not run yet is taken to work.
std::string why_known_off(const Feature& feature, const Context& context, const Device& device);

/// Turns it off on the device for the life of the context, and logs why.
void withdraw(const Feature& feature, const Context& context, const Device& device,
              std::string_view cause);

/// For `Feature::turned_off_by`: the variable with its value, unless it is unset or on. A word that
/// is not understood turns the feature off, which is the safe side.
std::string setting_against(const Context& context, const char* variable);

}  // namespace weft::program
