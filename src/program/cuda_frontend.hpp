#pragma once

#include "program/source_frontend.hpp"

namespace weft::program {

/// CUDA-style source. Its key is that of the text as the user wrote it, so only a miss translates.
class CudaFrontend : public SourceFrontend {
 public:
  CudaFrontend(const Source& source, const BuildOptions& options);

  Compiled compile(const Target& target) const override;
};

}  // namespace weft::program
