#pragma once

#include <optional>

#include <weft/queue.hpp>

#include "program/kept_arguments.hpp"
#include "program/program.hpp"

namespace weft::program {

/// A launch that is checked and planned once, on a kernel object that keeps its arguments.
class BoundLaunch {
 public:
  /// Nothing for a launch that needs more than an enqueue each time: one with images, or that may
  /// trap. Throws what `Queue::launch_with` would.
  static std::optional<BoundLaunch> bind(const Queue& queue, const Kernel& kernel,
                                         const Geometry& geometry, const KeptArguments& arguments);

  /// On any queue of the same context and device.
  Event operator()(Queue& queue) const;

  cl_kernel native() const { return handle_.get(); }
  const geometry::Pieces& pieces() const { return pieces_; }

 private:
  BoundLaunch(Kernel kernel, KeptArguments arguments, cl::Kernel handle,
              const geometry::Pieces& pieces)
      : kernel_{std::move(kernel)},
        arguments_{std::move(arguments)},
        handle_{std::move(handle)},
        pieces_{pieces} {}

  Kernel kernel_;
  KeptArguments arguments_;
  cl::Kernel handle_;
  geometry::Pieces pieces_;
};

}  // namespace weft::program
