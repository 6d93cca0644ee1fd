// The Hopper step. NVIDIA's OpenCL compiler targets sm_90, which lacks wgmma and the other
// instructions of sm_90a. But its binaries are PTX text, and it loads any PTX that it is given. So
// kernels hold those instructions as marked comments (cl_kernels/ptx/hopper.cl), and a build takes
// the binary, rewrites it and loads that. NVIDIA documents none of this.
#pragma once

#include <string>
#include <string_view>

#include "program/source_frontend.hpp"

namespace weft::program {

/// PTX for sm_90 with its marked comments brought to life, as PTX for sm_90a. Throws Error if the
/// text is not what the step expects.
std::string retarget_to_hopper(std::string_view ptx);

/// OpenCL C that is built with the Hopper step. The cache keeps the rewritten binary.
class HopperFrontend : public SourceFrontend {
 public:
  HopperFrontend(const Source& source, const BuildOptions& options);

  Compiled compile(const Target& target) const override;
  Job job() const override { return {Job::Kind::hopper, unit_.text, unit_.flags}; }
};

Compiled compile_for_hopper(const Target& target, const std::string& text,
                            std::span<const std::string> flags);

}  // namespace weft::program
