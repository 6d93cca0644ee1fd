// Runs OpenCL C on the host as a GPU would, with that GPU's matrix and warp instructions.
//
// Clang compiles the kernel for the host. Groups run one at a time and work-items are fibers, which
// hand each instruction to a C++ model of it. Each warp runs alone as far as the next barrier, and
// local memory starts as NaN, so a missing barrier spoils the result.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <weft/device.hpp>
#include <weft/geometry.hpp>
#include <weft/limits.hpp>
#include <weft/source.hpp>

namespace weft::test::emulation {

/// The kernel did not build, or did what the GPU forbids or leaves undefined.
struct Fault : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Why nothing can be emulated on this machine; empty if it can.
std::string why_unavailable();

enum class Vendor { nvidia, amd, intel };

/// A GPU, described for the planners too.
struct Target {
  Vendor vendor;
  DeviceInfo device;
  geometry::DeviceLimits limits;

  const std::string& name() const { return device.architecture; }
};

std::span<const Target> all_targets();
/// As "gfx90a". Throws Fault if there is none.
const Target& find_target(std::string_view name);

/// One argument of a kernel. A number is converted to its parameter's type.
struct HostArgument {
  /// For a `global` pointer, which is null if this is empty. The kernel's writes come back.
  using Array = std::span<std::byte>;
  /// A struct or a vector, by value.
  using Record = std::span<const std::byte>;

  std::variant<Array, Record, std::int64_t, double> value;

  HostArgument(Array array) : value{array} {}
  HostArgument(Record record) : value{record} {}
  template <class T>
  HostArgument(std::vector<T>& array) : value{std::as_writable_bytes(std::span{array})} {}
  HostArgument(std::integral auto number) : value{static_cast<std::int64_t>(number)} {}
  HostArgument(std::floating_point auto number) : value{static_cast<double>(number)} {}
};

struct Launch {
  Source source;
  std::string kernel;
  GridBlock geometry;
  std::vector<HostArgument> arguments{};
  /// Its defines and headers count; its flags do not.
  BuildOptions options{};
};

/// Builds and runs a kernel, and gives the number of matrix instructions that its warps carried
/// out. Throws Fault. For one thread at a time.
std::size_t emulate(const Target& target, const Launch& launch);

}  // namespace weft::test::emulation
