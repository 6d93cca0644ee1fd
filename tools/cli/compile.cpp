#include "compile.hpp"
#include "system.hpp"

namespace weft::cli {
namespace {

Define parse_define(const std::string& text) {
  const std::size_t equals = text.find('=');
  try {
    if (equals == std::string::npos) return {text};
    return {text.substr(0, equals), std::string_view{text}.substr(equals + 1)};
  } catch (const InvalidArgument& error) {
    throw UsageError{error.what()};
  }
}

/// Calls `build` with the file's module or source, and the options for that.
template <class Build>
auto with_input(const CompileOptions& compile, const std::string& file, const Build& build) {
  SpirvOptions module_options = compile.module.parse();
  if (is_module_file(file)) {
    module_options.flags = compile.flags;
    return build(Spirv::file(to_path(file)), module_options);
  }
  const BuildOptions options = compile.build_options();
  return build(Source::file(to_path(file)), options);
}

}  // namespace

void CompileOptions::add_to(Command& command) {
  command.option("-I", include_dirs, "FOLDER", "Look for headers here")
      .option("-D", defines, "NAME[=VALUE]", "Define a macro")
      .option("--option", flags, "FLAGS", "Pass flags to the compiler, as --option=-cl-std=CL2.0")
      .flag("--no-cache", no_cache, "Neither read nor write cached binaries");
  module.add_to(command, true);
}

Context CompileOptions::context(const Common& common) const {
  CacheOptions cache = common.cache();
  if (no_cache) cache.enabled = false;
  return common.context(cache);
}

BuildOptions CompileOptions::build_options() const {
  BuildOptions options{.flags = flags};
  for (const std::string& folder : include_dirs) options.include_dirs.push_back(to_path(folder));
  for (const std::string& define : defines) options.defines.push_back(parse_define(define));
  return options;
}

Program CompileOptions::build(const Context& context, const std::string& file) const {
  return with_input(*this, file, [&](const auto&... input) { return context.build(input...); });
}

PendingProgram CompileOptions::build_async(const Context& context, const std::string& file) const {
  return with_input(*this, file,
                    [&](const auto&... input) { return context.build_async(input...); });
}

}  // namespace weft::cli
