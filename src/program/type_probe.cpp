#include "program/type_probe.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/embedded.hpp"
#include "program/declarations.hpp"
#include "program/driver.hpp"
#include "runtime/buffer.hpp"
#include "runtime/queue.hpp"

namespace weft::program {
namespace {

/// What WEFT_PROBE in cl_kernels/reflect/type_probe.cl writes for one type.
struct ProbeAnswer {
  cl_uint bytes;
  cl_uint scalar;
  cl_uint lanes;
  cl_uint is_sampler;
};

/// Empty if the probe does not compile or run.
std::vector<ProbeAnswer> run_probe(const Target& target, const std::string& text,
                                   std::span<const std::string> flags,
                                   std::span<const std::string> names) {
  std::string probes;
  for (std::size_t i = 0; i < names.size(); ++i) {
    probes += fmt::format(" WEFT_PROBE({}, {})", i, names[i]);
  }
  const std::string probe =
      fmt::format("{}\n\n#define WEFT_PROBES{}\n{}", text, probes,
                  base::embedded_file("weft/reflect/type_probe.cl").value_or(""));
  // The warnings were reported by the real build, and must not fail this one.
  std::vector<std::string> quiet{flags.begin(), flags.end()};
  std::erase(quiet, "-Werror");
  quiet.emplace_back("-w");
  const cl::Program program = compile_text(target, probe, quiet).program;
  if (program.get() == nullptr) return {};

  std::vector<ProbeAnswer> answers(names.size());
  const std::size_t bytes = answers.size() * sizeof(ProbeAnswer);
  const cl::Buffer output = runtime::create_buffer(target.context, CL_MEM_WRITE_ONLY, bytes);
  const cl::CommandQueue queue = runtime::create_native_queue(target.context, target.device, 0);
  cl::Kernel kernel{program, "weft_probe_types"};
  const bool ran = kernel.setArg(0, output) == CL_SUCCESS &&
                   queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1) == CL_SUCCESS &&
                   queue.enqueueReadBuffer(output, CL_TRUE, 0, bytes, answers.data()) == CL_SUCCESS;
  return ran ? answers : std::vector<ProbeAnswer>{};
}

ProbedType to_probed_type(const ProbeAnswer& answer) {
  if (answer.is_sampler != 0) return {.is_sampler = true};
  if (answer.scalar == 0) return {.type = {.bytes = answer.bytes}};
  return {.type = Type::of(static_cast<Scalar>(answer.scalar), answer.lanes)};
}

using ProbedTypes = std::map<std::string, ProbedType>;

ProbedTypes probe_in(const Target& target, const std::string& text,
                     std::span<const std::string> flags, std::span<const std::string> names) {
  ProbedTypes types;
  const std::vector<ProbeAnswer> answers = run_probe(target, text, flags, names);
  for (std::size_t i = 0; i < answers.size(); ++i) types[names[i]] = to_probed_type(answers[i]);
  if (answers.empty() && names.size() > 1) {
    // One name without a size, such as an incomplete struct, must not spoil the others.
    types.merge(probe_in(target, text, flags, names.first(names.size() / 2)));
    types.merge(probe_in(target, text, flags, names.subspan(names.size() / 2)));
  }
  return types;
}

}  // namespace

ProbedTypes probe_types(const Target& target, const std::string& text,
                        std::span<const std::string> flags, std::span<const std::string> names) {
  ProbedTypes types = probe_in(target, without_function_bodies(text), flags, names);
  std::vector<std::string> unknown{names.begin(), names.end()};
  std::erase_if(unknown, [&](const std::string& name) { return types.contains(name); });
  if (!unknown.empty()) types.merge(probe_in(target, text, flags, unknown));
  return types;
}

}  // namespace weft::program
