#include "kernel_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

namespace weft::cli {

OutputDiversion::OutputDiversion(KernelOutput destination) : original_{::dup(STDOUT_FILENO)} {
  std::fflush(stdout);
  if (destination == KernelOutput::standard_error) ::dup2(STDERR_FILENO, STDOUT_FILENO);
  if (destination == KernelOutput::nowhere) {
    const int nowhere = ::open("/dev/null", O_WRONLY | O_CLOEXEC);
    ::dup2(nowhere, STDOUT_FILENO);
    ::close(nowhere);
  }
}

OutputDiversion::~OutputDiversion() {
  std::fflush(stdout);
  ::dup2(original_, STDOUT_FILENO);
  ::close(original_);
}

}  // namespace weft::cli
