#pragma once

#include <string_view>

namespace weft::program {

/// How much of its launch a kernel can notice.
enum class Awareness {
  /// Its global id alone, so it runs in pieces as it is.
  global_id,
  /// Sizes or group ids too, which a twin of it can be made to misreport.
  geometry,
  /// Its work-items may cooperate, or the text does not tell. It needs a single launch.
  group,
};

/// What a kernel's text shows. `awareness` errs upwards; the rest are guesses that affect speed
/// alone.
struct Habits {
  Awareness awareness = Awareness::group;
  bool strided = false;
  bool private_arrays = false;
};

/// Reads them from the OpenCL C that a driver compiled, which is empty if there was none.
Habits read_habits(std::string_view text, std::string_view kernel);

}  // namespace weft::program
