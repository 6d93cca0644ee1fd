// Makes modules from OpenCL C with clang and llvm-spirv, or with Clang's own back end.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <weft/spirv.hpp>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "program/clang.hpp"
#include "source/unit.hpp"
#include "support/support.hpp"

namespace weft::test {

struct Recipe {
  std::vector<std::string> clang_flags{};
  std::string version = "1.4";
  /// Clang 22 alone, instead of Clang 15 and llvm-spirv.
  bool uses_back_end = false;
  /// Whether the back end is kept from the functions that it miscompiles, as for C++.
  bool hides_builtins = false;

  std::string name() const {
    return base::join(clang_flags, " ") + ", SPIR-V " + version +
           (uses_back_end ? ", back end" : "") + (hides_builtins ? ", hiding" : "");
  }
};

/// Modules are kept in this folder and taken from it, so that a machine without the compilers can
/// run those of another.
inline const char* kept_modules() {
  return std::getenv("WEFT_TEST_MODULES");
}

inline bool has_compilers() {
  static const bool found =
      run({"sh", "-c", "command -v clang-15 && command -v llvm-spirv-15"}).status == 0;
  return found;
}

inline bool has_back_end() {
  static const bool found = run({"sh", "-c", "command -v clang-22"}).status == 0;
  return found;
}

inline bool can_use_back_end() {
  return kept_modules() != nullptr || has_back_end();
}

constexpr const char* no_back_end = "clang-22 is not installed";

inline bool can_make_modules() {
  return kept_modules() != nullptr || has_compilers();
}

constexpr const char* no_compilers = "clang-15 and llvm-spirv-15 are not installed";

/// llvm-spirv 15 has no translation for `freeze`. Later versions drop it, and so does this.
inline std::string without_freezes(std::string_view assembly) {
  constexpr std::string_view freeze = " = freeze ";
  std::string result;
  for (std::string_view line : base::split(assembly, '\n')) {
    if (const std::size_t at = line.find(freeze); at != std::string_view::npos) {
      const std::string_view operand = line.substr(0, line.find(", !")).substr(at + freeze.size());
      result += fmt::format("{} = bitcast {} to {}\n", line.substr(0, at), operand,
                            operand.substr(0, operand.rfind(' ')));
    } else {
      result.append(line) += '\n';
    }
  }
  return result;
}

inline Outcome compile_with_back_end(const TempDir& scratch, const std::string& text,
                                     const Recipe& recipe, const std::string& output) {
  const auto clang = [&](const std::vector<std::string>& arguments) {
    std::vector<std::string> command{"clang-22",
                                     "--target=spirv64v" + recipe.version,
                                     "-w",
                                     "-cl-std=CL1.2",
                                     "-fgnu89-inline",
                                     "-fno-discard-value-names",
                                     "-fno-crash-diagnostics"};
    command.insert(command.end(),
                   {"-mllvm", "--spirv-ext=+SPV_ALTERA_arbitrary_precision_integers"});
    command.insert(command.end(), recipe.clang_flags.begin(), recipe.clang_flags.end());
    command.insert(command.end(), arguments.begin(), arguments.end());
    return run(command);
  };
  const std::string source = scratch.write("module.cl", text);
  if (!recipe.hides_builtins) return clang({"-c", source, "-o", output});
  Outcome outcome = clang({"-S", "-emit-llvm", source, "-o", "-"});
  if (outcome.status != 0) return outcome;
  return clang({"-c", "-Xclang", "-disable-llvm-passes",
                scratch.write("module.ll", program::with_hidden_builtins(outcome.out)), "-o",
                output});
}

inline Outcome compile_module(const TempDir& scratch, const std::string& text, const Recipe& recipe,
                              const std::string& output) {
  if (recipe.uses_back_end) return compile_with_back_end(scratch, text, recipe, output);
  const auto clang = [&](const std::vector<std::string>& arguments) {
    std::vector<std::string> command{"clang-15",
                                     "-emit-llvm",
                                     "-target",
                                     "spir64",
                                     "-w",
                                     "-Xclang",
                                     "-no-opaque-pointers",
                                     "-cl-std=CL1.2",
                                     "-fgnu89-inline",
                                     "-fno-discard-value-names"};
    command.insert(command.end(), recipe.clang_flags.begin(), recipe.clang_flags.end());
    command.insert(command.end(), arguments.begin(), arguments.end());
    return run(command);
  };
  Outcome outcome = clang({"-S", scratch.write("module.cl", text), "-o", "-"});
  if (outcome.status != 0) return outcome;
  const std::string bitcode = scratch / "module.bc";
  outcome = clang({"-c", "-Xclang", "-disable-llvm-passes",
                   scratch.write("module.ll", without_freezes(outcome.out)), "-o", bitcode});
  if (outcome.status != 0) return outcome;
  return run({"llvm-spirv-15", "--spirv-max-version=" + recipe.version,
              "--spirv-ext=+SPV_INTEL_arbitrary_precision_integers,+SPV_INTEL_subgroups", bitcode,
              "-o", output});
}

/// llvm-spirv does not know all that the optimiser emits, so this may fail on good source.
struct Translation {
  std::optional<Spirv> module{};
  std::string log{};
};

inline Translation translate(const Source& source, const Recipe& recipe,
                             const BuildOptions& options = {}) {
  const std::string text = source::flatten(source, options).text;
  const TempDir scratch;
  const Path folder = kept_modules() ? Path{kept_modules()} : scratch.path();
  std::filesystem::create_directories(folder);
  const std::string output = folder / (base::digest(text + recipe.name()) + ".spv");
  if (!std::filesystem::exists(output)) {
    if (recipe.uses_back_end && !has_back_end()) return {.log = no_back_end};
    if (!recipe.uses_back_end && !has_compilers()) return {.log = no_compilers};
    Outcome outcome = compile_module(scratch, text, recipe, output);
    if (outcome.status != 0) {
      // The vectorisers' reductions are the usual cause.
      Recipe scalar = recipe;
      scalar.clang_flags.insert(scalar.clang_flags.end(), {"-fno-vectorize", "-fno-slp-vectorize"});
      outcome = compile_module(scratch, text, scalar, output);
    }
    if (outcome.status != 0) {
      std::filesystem::remove(output);
      return {.log = outcome.err};
    }
  }
  return {Spirv::memory(read_text(output), source.name)};
}

}  // namespace weft::test
