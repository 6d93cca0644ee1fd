#include "source/cuda/translate.hpp"

#include <algorithm>
#include <set>
#include <span>

#include <fmt/core.h>

#include "source/cuda/emit.hpp"
#include "source/cuda/guards.hpp"
#include "source/cuda/lockstep.hpp"
#include "source/cuda/parser.hpp"
#include "source/cuda/rendezvous.hpp"
#include "source/cuda/traps.hpp"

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

std::vector<Diagnostic> diagnose(const Refusal& refusal, Diagnostic::Severity severity,
                                 const std::string& preface = {}) {
  const auto at = [](Position place, Diagnostic diagnostic) {
    diagnostic.line = place.line;
    diagnostic.column = place.column;
    return diagnostic;
  };
  std::vector all{at(refusal.at, {.severity = severity, .message = preface + refusal.what()})};
  if (refusal.needed_at) {
    all.push_back(at(*refusal.needed_at, {.severity = Diagnostic::Severity::note,
                                          .message = "device code uses it here"}));
  }
  return all;
}

// Throws Refusal.
Translation write_out(Module& module, const Lexemes& lexemes) {
  Translation translation;
  module.drop_unreachable();
  warn_of_guards(lexemes.guards, module);
  if (!module.target.inline_ptx) check_rendezvous(module);
  lower_traps(module);
  if (!module.target.inline_ptx) run_in_lockstep(module);
  for (const Routine* routine : module.finished) {
    if (routine->is_kernel) translation.kernels.push_back(signature_of(module, *routine));
  }
  emit(module, translation);
  translation.traps = std::move(module.traps);
  translation.diagnostics = std::move(module.diagnostics);
  return translation;
}

// Finds the kernels of a file that can be translated together. Nothing of a refused kernel may stay
// in the module, not even what it implied about a struct's pointers, so each attempt starts afresh.
// Most files take one attempt, or two if the parser refuses some kernels. Any other refusal is
// traced to its kernel by bisection.
class Translator {
 public:
  Translator(std::string_view text, const Target& target)
      : lexemes_{preprocess(text)}, target_{target} {}

  Translation run() && {
    Module module{.target = target_};
    survey_ = parse(lexemes_, module, [](std::size_t) { return true; });
    const bool is_whole = std::ranges::none_of(
        survey_.kernels, [](const KernelEntry& kernel) { return kernel.refusal.has_value(); });
    if (!is_whole || try_to_write(module)) {
      std::vector<std::size_t> candidates;
      for (std::size_t i = 0; i < survey_.kernels.size(); ++i) {
        std::optional<Refusal>& refusal = survey_.kernels[i].refusal;
        if (refusal && refusal->may_be_collateral) refusal.reset();
        if (!refusal) candidates.push_back(i);
      }
      admit(candidates);
    }
    report_what_is_left_out();
    if (!result_.ok()) {
      result_ = {.refused = std::move(result_.refused),
                 .diagnostics = std::move(result_.diagnostics)};
    }
    return std::move(result_);
  }

 private:
  std::optional<Refusal> try_to_write(Module& module) {
    try {
      result_ = write_out(module, lexemes_);
      return std::nullopt;
    } catch (const Refusal& refusal) {
      return refusal;
    }
  }

  std::optional<Refusal> attempt(const std::set<std::size_t>& chosen) {
    Module module{.target = target_};
    const Survey survey =
        parse(lexemes_, module, [&](std::size_t kernel) { return chosen.contains(kernel); });
    for (const std::size_t kernel : chosen) {
      if (survey.kernels.at(kernel).refusal) return survey.kernels[kernel].refusal;
    }
    return try_to_write(module);
  }

  void admit(std::span<const std::size_t> candidates) {
    std::set<std::size_t> chosen = admitted_;
    chosen.insert(candidates.begin(), candidates.end());
    const std::optional<Refusal> refusal = attempt(chosen);
    if (!refusal) {
      admitted_ = std::move(chosen);
    } else if (candidates.size() == 1) {
      survey_.kernels[candidates[0]].refusal = refusal;
    } else if (!candidates.empty()) {
      admit(candidates.first(candidates.size() / 2));
      admit(candidates.subspan(candidates.size() / 2));
    }
  }

  void report_what_is_left_out() {
    using enum Diagnostic::Severity;
    std::vector<Diagnostic>& all = result_.diagnostics;
    const auto add = [&](const std::vector<Diagnostic>& more) {
      if (std::search(all.begin(), all.end(), more.begin(), more.end()) == all.end())
        all.insert(all.end(), more.begin(), more.end());
    };
    std::set<std::size_t> reported_lines;
    for (const auto& [name, refusal] : survey_.kernels) {
      if (!refusal) continue;
      result_.refused.push_back({name, diagnose(*refusal, error)});
      add(result_.kernels.empty()
              ? result_.refused.back().reason
              : diagnose(*refusal, warning, fmt::format("the kernel '{}' is left out: ", name)));
      reported_lines.insert(refusal->at.line);
    }
    for (const Refusal& refusal : survey_.skipped) {
      if (reported_lines.insert(refusal.at.line).second) {
        add(diagnose(refusal, warning, "skipped: "));
      }
    }
  }

  Lexemes lexemes_;
  const Target& target_;
  Survey survey_;
  std::set<std::size_t> admitted_;
  Translation result_;
};

}  // namespace

bool Translation::ok() const {
  return std::ranges::count(diagnostics, Diagnostic::Severity::error, &Diagnostic::severity) == 0;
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
  try {
    return Translator{text, target}.run();
  } catch (const Refusal& refusal) {
    return {.diagnostics = diagnose(refusal, Diagnostic::Severity::error)};
  }
}

}  // namespace weft::source::cuda
