// For tests that compile for an NVIDIA GPU that is not there.
#pragma once

#include "support/support.hpp"

namespace weft::test {

/// OpenCL C as clang-15 compiles it for a compute capability, such as 75. It must assemble too, if
/// the PATH has a ptxas that knows the capability: CUDA 13's starts at 7.5.
inline std::string checked_ptx(const std::string& text, unsigned capability) {
  const TempDir folder;
  const std::string architecture = "sm_" + std::to_string(capability);
  // For the target `nvcl` the built-in functions would not be declared external. Only a driver can
  // compile printf.
  const Outcome compiled = run({"clang-15",
                                "-x",
                                "cl",
                                "-cl-std=CL1.2",
                                "-target",
                                "nvptx64-nvidia-cuda",
                                "-march=" + architecture,
                                "-Dasm=__asm__",
                                "-Xclang",
                                "-target-feature",
                                "-Xclang",
                                "+ptx70",
                                "-Xclang",
                                "-cl-ext=+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics",
                                "-w",
                                "-O1",
                                "-S",
                                "-o",
                                "-",
                                folder.write("kernel.cl", "#define printf(...) 0\n" + text)});
  CHECK_MESSAGE(compiled.status == 0, compiled.err);
  if (run({"sh", "-c", "command -v ptxas"}).status != 0) return compiled.out;
  const Outcome assembled = run({"ptxas", "--compile-only", "-O0", "-arch", architecture, "-o",
                                 folder / "kernel.o", folder.write("kernel.ptx", compiled.out)});
  if (assembled.err.find("is not defined for option 'gpu-name'") == std::string::npos)
    CHECK_MESSAGE(assembled.status == 0, architecture, ": ", assembled.err);
  return compiled.out;
}

}  // namespace weft::test
