#include "program/loop_limit.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "device/device.hpp"
#include "program/arguments.hpp"

namespace weft::program {

bool breaks_long_loops(const Device& device) {
  return device.state()->quirks.breaks_long_loops_on == device.info().type;
}

std::string loop_checked_name(std::string_view kernel) {
  return fmt::format("weft_checked_{}", kernel);
}

std::string loop_checked_kernels(std::span<const Signature> kernels) {
  std::string text = "\n#include <weft/common/loop_limit.cl>\n";
  for (const Signature& kernel : kernels) {
    text += fmt::format(
        "kernel void {}({}, global uint* weft_is_broken, uint weft_two) {{\n"
        "  {}({});\n"
        "  weft_report_broken_loops(weft_is_broken, weft_two);\n"
        "}}\n",
        loop_checked_name(kernel.name), base::join(kernel.parameters, ", ", declaration_of),
        kernel.name, base::join(kernel.parameters, ", ", &Parameter::name));
  }
  return text;
}

Event launch_loop_checked(Queue& queue, std::string_view operation, const Kernel& kernel,
                          const Geometry& geometry, std::span<const Argument> arguments) {
  const auto is_broken = queue.upload(std::vector<std::uint32_t>{0});
  std::vector<Argument> all(arguments.begin(), arguments.end());
  all.insert(all.end(), {is_broken, 2});
  Event done = queue.launch_with(kernel, geometry, all);
  done.wait();
  if (queue.download(is_broken).front() == 0) return done;
  throw InvalidArgument{
      fmt::format("{}: this problem needs long loops, which {} breaks off after 65535 rounds; the "
                  "output is spoilt",
                  operation, queue.device().info().name),
      "cut it into smaller problems, or use another device"};
}

}  // namespace weft::program
