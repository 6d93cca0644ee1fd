#pragma once

#include <memory>
#include <string_view>

#include "program/source_frontend.hpp"
#include "runtime/trap_watch.hpp"

namespace weft::program {

/// CUDA-style source. Its key is that of the text as the user wrote it, so only a miss translates.
///
/// A cache entry holds what a launch needs, and not what explains a failure. The same key gives the
/// same translation, so a program keeps its frontend, which translates again when there is one.
class CudaFrontend : public SourceFrontend, public std::enable_shared_from_this<CudaFrontend> {
 public:
  CudaFrontend(const Source& source, const BuildOptions& options);

  Compiled compile(const Target& target) const override;
  Job job() const override { return {Job::Kind::cuda, unit_.text, unit_.flags}; }

  /// Throws BuildError if the file has such a kernel, but the build of `record` left it out.
  void check_not_refused(std::string_view kernel, const Device& device, BuildRecord record) const;
  runtime::ExplainTrap trap_explainer(std::string_view kernel, const Device& device) const;
};

Compiled compile_cuda(const Target& target, const std::string& text,
                      const std::vector<std::string>& input_flags);

/// As for any frontend, but the program keeps it.
Program build(const Context& context, CudaFrontend&& frontend);

}  // namespace weft::program
