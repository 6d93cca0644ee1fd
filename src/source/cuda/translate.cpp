#include "source/cuda/translate.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "source/cuda/emit.hpp"
#include "source/cuda/lockstep.hpp"
#include "source/cuda/parser.hpp"

namespace weft::source::cuda {
namespace {

// The element type that a host must pass.
weft::Type host_type(const Type& type, Position at) {
  if (type.is_arithmetic()) return parse_type(opencl_scalar_name(type)).value();
  if (!type.is_record() || !type.record->is_complete) return {};
  const Record& record = *type.record;
  if (record.is_native_vector) return parse_type(record.opencl_name).value();
  if (record.bytes > UINT32_MAX) throw Refusal{at, "this struct is too large"};
  return {.bytes = static_cast<std::uint32_t>(record.bytes)};
}

Parameter declared_parameter(const Variable& variable, const std::string& spelling) {
  const bool is_pointer = variable.type.is_pointer();
  const Type& item = is_pointer ? innermost(*variable.type.element) : variable.type;
  return {.name = variable.name,
          .kind = is_pointer ? Parameter::Kind::global : Parameter::Kind::value,
          .type_name = spelling,
          .type = host_type(item, variable.at),
          .read_only = is_pointer && item.is_const};
}

Parameter symbol_parameter(const Variable& symbol) {
  const Type& item = innermost(symbol.type);
  const bool is_value = symbol.space == Space::thread;
  const bool is_global = symbol.space == Space::global;
  return {.name = symbol.name,
          .kind = is_value    ? Parameter::Kind::value
                  : is_global ? Parameter::Kind::global
                              : Parameter::Kind::constant,
          .type_name = to_string(unqualified(item)) + (is_value ? "" : "*"),
          .type = host_type(item, symbol.at),
          .read_only = !is_value && (!is_global || item.is_const)};
}

Parameter shared_parameter(const Variable& array) {
  const Type& item = innermost(array.type);
  return {.name = array.name,
          .kind = Parameter::Kind::local,
          .type_name = to_string(unqualified(item)) + "*",
          .type = host_type(item, array.at)};
}

void explain_symbol(Module& module, const Variable& symbol, const Routine& kernel) {
  const std::string message =
      fmt::format("'{}' takes '{}' as an argument, after its own", kernel.name, symbol.name);
  if (symbol.initializer == nullptr)
    return module.report(Diagnostic::Severity::note, symbol.at, message);
  module.report(Diagnostic::Severity::warning, symbol.at,
                message + ": since it can change, the initial value here is not used");
}

Signature signature_of(Module& module, const Routine& kernel) {
  Signature signature{.name = kernel.name,
                      .max_block_items = max_block_items(kernel),
                      .symbol = kernel.opencl_name()};
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    signature.parameters.push_back(declared_parameter(*kernel.parameters[i], kernel.spellings[i]));
  }
  for (const Variable* variable : kernel.handed_down) {
    if (variable->storage == Variable::Storage::dynamic_shared && !signature.dynamic_shared) {
      signature.dynamic_shared = shared_parameter(*variable);
    }
    if (variable->storage != Variable::Storage::symbol) continue;
    signature.parameters.push_back(symbol_parameter(*variable));
    explain_symbol(module, *variable, kernel);
  }
  return signature;
}

bool has_error(const std::vector<Diagnostic>& diagnostics) {
  return std::ranges::count(diagnostics, Diagnostic::Severity::error, &Diagnostic::severity) != 0;
}

}  // namespace

bool Translation::ok() const {
  return !has_error(diagnostics);
}

Diagnostic Translation::locate(Diagnostic diagnostic) const {
  const bool is_known = diagnostic.line >= 1 && diagnostic.line <= origins.size();
  const Position origin = is_known ? origins[diagnostic.line - 1] : Position{};
  diagnostic.file.clear();
  diagnostic.line = origin.line;
  diagnostic.column = origin.column;
  return diagnostic;
}

Translation translate(std::string_view text, const Target& target) {
  Module module{.target = target};
  Translation translation;
  try {
    parse(text, module);
    if (!has_error(module.diagnostics)) {
      if (!target.inline_ptx) run_in_lockstep(module);
      for (const Routine* routine : module.finished) {
        if (routine->is_kernel) translation.kernels.push_back(signature_of(module, *routine));
      }
      emit(module, translation);
    }
  } catch (const Refusal& refusal) {
    module.report(Diagnostic::Severity::error, refusal);
    translation.kernels.clear();
  }
  translation.diagnostics = std::move(module.diagnostics);
  return translation;
}

}  // namespace weft::source::cuda
