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

/// The flags with which a driver compiles the text that a module was lowered to.
std::vector<std::string> lowered_flags(std::vector<std::string> flags, std::string_view text,
                                       const Device& device);

/// Throws spirv::Fault for a module that is invalid, or that the device cannot run.
Compiled build_module(const Target& target, std::span<const std::uint32_t> given,
                      const SpirvOptions& options, const std::vector<std::string>& flags);

/// The same, with such a fault among its diagnostics.
Compiled compile_module(const Target& target, std::span<const std::uint32_t> words,
                        const SpirvOptions& options, const std::vector<std::string>& flags);

}  // namespace weft::program
