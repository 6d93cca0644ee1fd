#include "program/cpp_frontend.hpp"

#include <algorithm>

#include "base/embedded.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "program/clang.hpp"
#include "program/program.hpp"
#include "program/source_frontend.hpp"
#include "program/spirv_frontend.hpp"
#include "program/workers.hpp"
#include "source/flag_words.hpp"
#include "spirv/binary.hpp"

namespace weft::program {
namespace {

/// The file of a driver's diagnostic about the lowered text.
constexpr std::string_view lowered_text_name = " (lowered)";

/// The flags that say how code may be optimised, and not how source is read.
bool is_for_driver(std::string_view flag) {
  return flag.starts_with("-cl-") && !flag.starts_with("-cl-std=") &&
         !flag.starts_with("-cl-ext=") && flag != "-cl-single-precision-constant" &&
         flag != "-cl-no-stdinc";
}

bool is_for_clang(std::string_view flag) {
  return !flag.starts_with("-cl-nv-") && !flag.starts_with("-cl-intel-");
}

/// One job. Its flags are the driver's, and its `binary` lists Clang, llvm-spirv and Clang's flags,
/// each followed by a zero.
class CppCompilation {
 public:
  CppCompilation(const Target& target, const Job& job) : target_{target}, job_{job} {
    std::string_view rest = job.binary;
    const auto take = [&] {
      const std::string_view word = rest.substr(0, rest.find('\0'));
      rest.remove_prefix(std::min(word.size() + 1, rest.size()));
      return word;
    };
    toolchain_.clang = base::to_path(take());
    toolchain_.translator = base::to_path(take());
    while (!rest.empty()) flags_.emplace_back(take());
  }

  Compiled run() {
    const ClangOutput output = run_clang(toolchain_, target_.device.info(), job_.text, flags_);
    std::vector<Diagnostic> diagnostics = source::parse_log(output.log);
    const auto is_users_error = [](const Diagnostic& diagnostic) {
      return diagnostic.severity == Diagnostic::Severity::error && diagnostic.line != 0;
    };
    Compiled compiled;
    if (output.failure.empty()) {
      compiled = build_or_explain(output);
    } else if (std::ranges::none_of(diagnostics, is_users_error)) {
      diagnostics.push_back({.message = output.failure});
    }
    std::ranges::move(compiled.entry.diagnostics, std::back_inserter(diagnostics));
    compiled.entry.diagnostics = std::move(diagnostics);
    compiled.entry.log.insert(0, output.log);
    return compiled;
  }

 private:
  Compiled build(const ClangOutput& output) const {
    const spirv::Words words =
        spirv::with_strings(spirv::load_words(output.module), output.strings);
    Compiled compiled = build_module(target_, words, {.path = SpirvPath::lowered}, job_.flags);
    for (Diagnostic& diagnostic : compiled.entry.diagnostics) {
      if (diagnostic.line != 0) diagnostic.file = lowered_text_name;
    }
    compiled.entry.notes = {fmt::format("compiled to SPIR-V by {}, and lowered to OpenCL C",
                                        base::to_text(toolchain_.clang))};
    return compiled;
  }

  Compiled build_or_explain(const ClangOutput& output) {
    try {
      return build(output);
    } catch (const spirv::Fault& fault) {
      return {.entry = {.diagnostics = explain(fault)}};
    }
  }

  /// Line numbers slow the translator and may crash it, so only a fault asks for them.
  std::vector<Diagnostic> explain(const spirv::Fault& fault) {
    try {
      flags_.emplace_back("-gline-tables-only");
      build(run_clang(toolchain_, target_.device.info(), job_.text, flags_));
    } catch (const spirv::Fault& placed) {
      if (placed.line != 0) {
        const std::string label = placed.file.substr(placed.file.rfind('/') + 1);
        return {{.file = label == clang_text_name ? "" : label,
                 .line = placed.line,
                 .message = placed.problem}};
      }
    }
    return {{.message = fault.placed_problem()}};
  }

  const Target& target_;
  const Job& job_;
  Toolchain toolchain_;
  std::vector<std::string> flags_;
};

class CppFrontend : public SourceFrontend {
 public:
  CppFrontend(const Source& source, const BuildOptions& options) : SourceFrontend{source, options} {
    std::erase_if(input_.flags, std::not_fn(is_for_driver));
    input_.key_parts.push_back({"Clang's flags", base::join(unit_.flags, " ")});
    input_.key_parts.push_back({"translator", std::string{base::translator_digest()}});
    try {
      toolchain_ = Toolchain::find();
      input_.key_parts.push_back({"Clang", toolchain_.identity()});
    } catch (const Error& error) {
      input_.diagnostics.push_back({.file = source.name, .message = error.what()});
    }
  }

  /// Always by a worker. Otherwise every static program that builds source would hold SPIRV-Tools.
  Compiled compile(const Target& target) const override {
    if (auto compiled = Workers::of(target.context).compile(target, job()))
      return std::move(*compiled);
    return {
        .entry = {.diagnostics = {{.message = "C++ is compiled by weft-worker, which is missing or "
                                              "cannot use this device; WEFT_LOG=info says why"}}}};
  }

  Job job() const override {
    std::string command =
        base::to_text(toolchain_.clang) + '\0' + base::to_text(toolchain_.translator) + '\0';
    for (const std::string& flag : unit_.flags) {
      for (const source::FlagWord& word : source::split_flags(flag)) {
        if (is_for_clang(word.text)) command += word.text + '\0';
      }
    }
    return {Job::Kind::cpp, unit_.text, input_.flags, std::move(command)};
  }

  Diagnostic locate(Diagnostic diagnostic) const override {
    if (diagnostic.file != lowered_text_name) return unit_.locate(std::move(diagnostic));
    diagnostic.file.insert(0, input_.name);
    return diagnostic;
  }

 private:
  Toolchain toolchain_;
};

}  // namespace

Compiled compile_cpp(const Target& target, const Job& job) {
  return CppCompilation{target, job}.run();
}

Program build_cpp(const Context& context, const Source& source, const BuildOptions& options) {
  Program built = build(context, CppFrontend{source, options});
  ProgramState& state = *built.state();
  state.translation_flags = [&state](const Device& device) {
    const auto& devices = state.context->devices;
    const auto index =
        static_cast<std::size_t>(std::ranges::find(devices, device) - devices.begin());
    return lowered_flags(state.devices[index].flags, state.devices[index].source, device);
  };
  return built;
}

}  // namespace weft::program
