// Drivers write a kernel's `printf` to standard output, which is also where the tool's results go.
#pragma once

#include <cstdint>

namespace weft::cli {

enum class KernelOutput : std::uint8_t { standard_output, standard_error, nowhere };

/// Sends standard output there for a scope, within which the launches must end.
class OutputDiversion {
 public:
  explicit OutputDiversion(KernelOutput destination);
  OutputDiversion(const OutputDiversion&) = delete;
  OutputDiversion& operator=(const OutputDiversion&) = delete;
  ~OutputDiversion();

 private:
  int original_;
};

}  // namespace weft::cli
