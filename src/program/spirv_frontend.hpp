#pragma once

#include <weft/spirv.hpp>

#include "program/frontend.hpp"

namespace weft::program {

/// A SPIR-V module: given to the driver as it is, or lowered to OpenCL C. It refers to the module
/// and the options, which must outlive it.
class SpirvFrontend : public Frontend {
 public:
  SpirvFrontend(const Spirv& module, const SpirvOptions& options);

  const Input& input() const override { return input_; }
  Compiled compile(const Target& target) const override;
  Job job() const override;
  Diagnostic locate(Diagnostic diagnostic) const override;

 private:
  const Spirv& module_;
  const SpirvOptions& options_;
  Input input_;
};

Compiled compile_module(const Target& target, std::span<const std::uint32_t> words,
                        const SpirvOptions& options, const std::vector<std::string>& flags);

}  // namespace weft::program
