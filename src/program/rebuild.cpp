#include "program/rebuild.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/embedded.hpp"
#include "base/hash.hpp"
#include "geometry/limits.hpp"
#include "program/driver.hpp"
#include "program/kernel_text.hpp"

namespace weft::program {
namespace {

/// OpenCL C that is ready for the driver.
class TextFrontend : public Frontend {
 public:
  TextFrontend(std::string text, Input input) : text_{std::move(text)}, input_{std::move(input)} {
    input_.key_parts.push_back({"text", base::digest(text_)});
  }

  const Input& input() const override { return input_; }
  Compiled compile(const Target& target) const override {
    return compile_text(target, text_, input_.flags);
  }
  Job job() const override { return {Job::Kind::text, text_, input_.flags}; }

 private:
  std::string text_;
  Input input_;
};

/// Throws Error.
std::unique_ptr<RebuiltKernel> rebuild(const KernelState& kernel, std::size_t device_index,
                                       std::string_view prelude, std::string_view purpose) {
  const ProgramState& program = *kernel.program;
  const DeviceProgram& original = program.devices[device_index];
  const Target target{*program.context, program.context->devices[device_index]};
  const TextFrontend frontend{
      std::string{prelude} + original.source,
      {.name = fmt::format("{} ({})", original.record.name, purpose),
       .flags = text_flags(program, device_index),
       .uncertain = original.record.cache == CacheResult::off ? "so was its original" : ""}};
  auto rebuilt = std::make_unique<RebuiltKernel>();
  rebuilt->program = build(target, frontend);
  rebuilt->kernel =
      create_kernel(rebuilt->program, *kernel.devices[device_index].signature, target.device);
  return rebuilt;
}

/// Why the kernel has no copy for large blocks, if this does not make one.
std::string make_large_block_kernel(KernelState& kernel, std::size_t device_index) {
  const std::string& source = kernel.program->devices[device_index].source;
  if (source.empty()) return "the driver built it from a module, which Weft cannot change";
  if (has_variables(*kernel.program, device_index))
    return "a second build would not share its program's variables";

  DeviceKernel& own = kernel.devices[device_index];
  const Device& device = kernel.program->context->devices[device_index];
  // A macro of the kernel's name reaches it however it is declared, and no other kernel.
  const std::string prelude =
      fmt::format("#define {0}(...) __attribute__(({1}(1, {2}))) {0}(__VA_ARGS__)\n#line 1\n",
                  name_in(source, *own.signature), device.state()->quirks.group_range_attribute,
                  own.limits.max_block_items);
  try {
    own.for_large_blocks =
        rebuild(kernel, device_index, prelude,
                fmt::format("'{}' for blocks of {}", own.limits.name, own.limits.max_block_items));
  } catch (const BuildError&) {
    return "a build for larger ones failed, as 'weft log' shows";
  }
  return {};
}

}  // namespace

void make_remainder_kernel(KernelState& kernel, std::size_t device_index) {
  DeviceKernel& own = kernel.devices[device_index];
  try {
    own.remainder =
        rebuild(kernel, device_index, base::embedded_file("weft/common/one_launch.cl").value_or(""),
                "remainder kernel for awkward sizes");
    own.limits.max_group_items =
        std::min(own.limits.max_group_items, own.remainder->kernel.limits.max_group_items);
  } catch (const Error& error) {
    kernel.program->context->log.info(
        "'{}' runs awkward sizes in small groups, since it has no remainder kernel: {}",
        own.limits.name, error.what());
    own.limits.awareness = Awareness::group;
  }
}

const DeviceKernel& kernel_for_large_block(KernelState& kernel, std::size_t device_index,
                                           const Extent& block) {
  const DeviceKernel& own = kernel.devices[device_index];
  std::string why_not = own.for_large_blocks ? "" : make_large_block_kernel(kernel, device_index);
  if (why_not.empty()) {
    const DeviceKernel& large = own.for_large_blocks->kernel;
    if (geometry::volume(block) <= large.limits.max_group_items) return large;
    why_not = fmt::format("a build for larger ones takes only {}", large.limits.max_group_items);
  }
  throw InvalidArgument{
      fmt::format(
          "cannot launch '{}' with block {}: {} compiles a kernel for {} work-items, and {}",
          own.limits.name, to_string(block),
          kernel.program->context->devices[device_index].info().name, own.limits.max_group_items,
          why_not),
      fmt::format(
          "try a smaller block, or __attribute__((reqd_work_group_size({}, {}, {}))) on the "
          "kernel",
          block[0], block[1], block[2])};
}

}  // namespace weft::program
