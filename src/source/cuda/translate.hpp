// Translates the device code of a CUDA or HIP file to OpenCL C 1.2, in five steps:
//   preprocess  expands macros and conditionals, and gives tokens;
//   parser      skips host code, and types each kernel and all that it calls (with semantics);
//   traps       turns each `assert` and `__trap` into returns, up to the kernel's own (and, where
//               warps are emulated, rendezvous first adds checks that their lanes meet);
//   lockstep    where warps are emulated, makes every thread of a block reach every barrier;
//   emit        writes the OpenCL C.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <weft/build_record.hpp>
#include <weft/signature.hpp>

#include "source/cuda/refusal.hpp"

namespace weft::source::cuda {

/// Whether a device's sub-groups can stand for warps: see cl_kernels/cuda/sub_group_warp.cl.
enum class SubGroups {
  unused,
  /// If they turn out to have 32 or 64 lanes.
  as_they_come,
  /// A kernel can require them to have 32.
  required,
};

/// All that a translation depends on, apart from the text.
struct Target {
  /// Use the hardware's own warps and float atomics.
  bool inline_ptx = false;
  /// With PTX, the GPU's, as 75 for 7.5. What it has no instruction for is emulated.
  unsigned compute_capability = 90;
  /// Whether `/` and `sqrt` on floats round correctly, as CUDA's do, or need not.
  bool has_exact_division = true;
  bool has_fp64 = true;
  bool has_int64_atomics = true;
  /// Take a literal such as `0.5` for a float.
  bool has_single_literals = false;
  SubGroups sub_groups = SubGroups::unused;

  /// Whether an instruction that came with this compute capability may be used.
  bool has_ptx_of(unsigned capability) const {
    return inline_ptx && compute_capability >= capability;
  }
};

/// A kernel that the translation leaves out.
struct RefusedKernel {
  std::string name{};
  /// An error, and any notes on it.
  std::vector<Diagnostic> reason{};
};

struct Translation {
  /// Self-contained OpenCL C. Empty if a diagnostic is an error.
  std::string text{};
  /// Under the user's names. After the parameters that the user declared come those that stand for
  /// `__constant__` and `__device__` variables.
  std::vector<Signature> kernels{};
  /// Each is among the diagnostics too: as a warning, or as an error if no kernel is left.
  std::vector<RefusedKernel> refused{};
  /// The places where a thread may stop, which a record of traps numbers from 1. A kernel that can
  /// reach one takes such a record as its last argument: see cl_kernels/cuda/trap.cl.
  std::vector<Diagnostic> traps{};
  /// With no file yet: lines and columns count in the text that was translated.
  std::vector<Diagnostic> diagnostics{};
  /// For each line of `text`, the statement that it was made from.
  std::vector<Position> origins{};

  bool ok() const;
  /// Moves a diagnostic from its place in `text` to the text that was translated.
  Diagnostic locate(Diagnostic diagnostic) const;
};

/// Takes the text of a source::Unit. Whatever is wrong with it is reported in `diagnostics`.
Translation translate(std::string_view text, const Target& target);

}  // namespace weft::source::cuda
