#pragma once

#include <string_view>

#include <weft/limits.hpp>

namespace weft::program {

using geometry::Awareness;

/// What a kernel's text shows. `awareness` errs upwards; the next two are guesses that affect
/// speed alone.
struct KernelTraits {
  Awareness awareness = Awareness::group;
  bool strided = false;
  bool private_arrays = false;
  /// Whether the text may call get_global_size. This and the next err upwards too.
  bool reads_global_size = false;
  bool names_local_memory = true;
};

/// Reads them from the OpenCL C that a driver compiled, which is empty if there was none.
KernelTraits read_traits(std::string_view text, std::string_view kernel);

}  // namespace weft::program
