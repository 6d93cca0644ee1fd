#include "program/bound_launch.hpp"

#include <algorithm>

#include "program/arguments.hpp"
#include "program/launch.hpp"

namespace weft::program {
namespace {

bool takes_images(const Signature& signature, std::span<const Argument> arguments) {
  return std::ranges::count(signature.parameters, Parameter::Kind::image, &Parameter::kind) > 0 ||
         std::ranges::any_of(arguments, [](const Argument& argument) {
           return std::holds_alternative<const Image*>(argument.value) ||
                  std::holds_alternative<const Sampler*>(argument.value);
         });
}

/// With no arguments. clCloneKernel would need OpenCL 2.1.
cl::Kernel another_of(const cl::Kernel& kernel, const std::string& symbol) {
  cl_int status = CL_SUCCESS;
  cl::Kernel another{kernel.getInfo<CL_KERNEL_PROGRAM>(), symbol.c_str(), &status};
  device::check(status, "clCreateKernel", "recording a launch of '" + symbol + "'");
  return another;
}

}  // namespace

std::optional<BoundLaunch> BoundLaunch::bind(const Queue& queue, const Kernel& kernel,
                                             const Geometry& geometry,
                                             const KeptArguments& arguments) {
  const std::lock_guard lock{kernel.state()->mutex};
  const CheckedLaunch launch =
      check_launch(*queue.state(), *kernel.state(), geometry, arguments.get());
  const Signature& signature = *launch.runner().signature;
  if (launch.kernel.explain_trap || takes_images(signature, arguments.get())) return std::nullopt;
  cl::Kernel handle = another_of(launch.runner().handle,
                                 signature.symbol.empty() ? signature.name : signature.symbol);
  bind_arguments(*queue.state(), handle.get(), signature, arguments.get(),
                 shared_bytes_of(geometry));
  return BoundLaunch{kernel, arguments, std::move(handle), launch.schedule.pieces};
}

Event BoundLaunch::operator()(Queue& queue) const {
  return enqueue_pieces(*queue.state(), kernel_.state()->label, handle_.get(), pieces_);
}

}  // namespace weft::program
