#include "program/source_frontend.hpp"

#include <fmt/core.h>

#include "base/hash.hpp"
#include "base/path.hpp"
#include "program/cpp_frontend.hpp"
#include "program/cuda_frontend.hpp"
#include "program/matrix_unit.hpp"
#include "program/outline.hpp"

namespace weft {
namespace program {

namespace {

/// A CPU has one memory, and its drivers say of any pointer that it is in every address space.
/// This text makes each question about that an error, in whichever branches are compiled.
std::string refusal_of_pointer_tests(const std::string& text) {
  std::string prelude;
  for (const char* test : {"to_global", "to_local", "to_private", "get_fence"}) {
    if (text.find(test) == std::string::npos || Outline{text}.claims(test)) continue;
    prelude += fmt::format(
        "#define {0}(p) (_Pragma(\"GCC error \\\"a CPU's driver cannot tell address spaces apart, "
        "so {0} would be wrong: cast the pointer if you know its space\\\"\") 0)\n",
        test);
  }
  return prelude.empty() ? prelude : prelude + "#line 1\n";
}

}  // namespace

std::vector<std::string> spell_options(const BuildOptions& options) {
  std::vector<std::string> words;
  words.reserve(options.defines.size() + options.include_dirs.size() + options.flags.size());
  for (const Define& define : options.defines) {
    words.push_back("-D" + define.name() + "=" + define.tokens());
  }
  for (const auto& folder : options.include_dirs) words.push_back("-I" + base::to_text(folder));
  words.insert(words.end(), options.flags.begin(), options.flags.end());
  return words;
}

SourceFrontend::SourceFrontend(const Source& source, const BuildOptions& options, TypeProbe probe)
    : unit_{source::flatten(source, options)},
      input_{.name = source.name,
             .key_parts = unit_.key_parts,
             .flags = unit_.flags,
             .options = spell_options(options),
             .files = unit_.files,
             .uncertain = unit_.uncertain,
             .diagnostics = unit_.diagnostics},
      probe_{probe} {
  if (probe == TypeProbe::skip) input_.key_parts.push_back({"type probe", "skipped"});
  // This part alone makes the key safe. The others serve to explain a miss.
  input_.key_parts.push_back({"text", base::digest(unit_.text)});
}

Compiled compile_source(const Target& target, const std::string& text,
                        std::span<const std::string> flags, TypeProbe probe) {
  const bool is_cpu = target.device.info().type == DeviceType::cpu;
  const std::string prelude = is_cpu ? refusal_of_pointer_tests(text) : "";
  return compile_and_reflect(target, prelude + text, flags, probe);
}

Compiled SourceFrontend::compile(const Target& target) const {
  return compile_source(target, unit_.text, unit_.flags, probe_);
}

Job SourceFrontend::job() const {
  return {probe_ == TypeProbe::run ? Job::Kind::source : Job::Kind::unprobed_source, unit_.text,
          unit_.flags};
}

Diagnostic SourceFrontend::locate(Diagnostic diagnostic) const {
  return unit_.locate(std::move(diagnostic));
}

}  // namespace program

Program Context::build(const Source& source, const BuildOptions& options) const {
  if (source.language == Language::cuda) {
    return program::build(*this, program::CudaFrontend{source, options});
  }
  if (source.language == Language::cpp) return program::build_cpp(*this, source, options);
  const program::SourceFrontend frontend{source, options};
  if (!program::uses_matrix_unit(frontend.text())) return program::build(*this, frontend);
  return program::build(*this, [&](const Device& device) {
    return std::make_unique<program::SourceFrontend>(
        source, program::with_matrix_unit(options, *this, device));
  });
}

}  // namespace weft
