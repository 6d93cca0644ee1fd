#pragma once

#include "program/frontend.hpp"
#include "program/reflection.hpp"
#include "source/unit.hpp"

namespace weft::program {

/// OpenCL C, with its includes resolved on the host.
class SourceFrontend : public Frontend {
 public:
  SourceFrontend(const Source& source, const BuildOptions& options,
                 TypeProbe probe = TypeProbe::run);

  /// With its includes written into it.
  const std::string& text() const { return unit_.text; }

  const Input& input() const override { return input_; }
  Compiled compile(const Target& target) const override;
  Job job() const override;
  Diagnostic locate(Diagnostic diagnostic) const override;

 protected:
  source::Unit unit_;
  Input input_;
  TypeProbe probe_;
};

Compiled compile_source(const Target& target, const std::string& text,
                        std::span<const std::string> flags, TypeProbe probe);

/// The options as a compiler's command line would give them.
std::vector<std::string> spell_options(const BuildOptions& options);

}  // namespace weft::program
