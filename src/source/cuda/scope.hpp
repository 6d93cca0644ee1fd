#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "source/cuda/preprocess.hpp"
#include "source/cuda/tree.hpp"

namespace weft::source::cuda {

struct Scope;

/// A kernel or a device function as it is declared. Its body stays as lexemes, and is parsed anew
/// for each combination of address spaces that it is called with.
struct Function {
  struct Parameter {
    std::string name{};
    Type type{};
    Position at{};
    std::string spelling{};
    /// The index of the first lexeme of its default argument.
    std::optional<std::size_t> fallback{};
  };

  std::string name{};
  Position at{};
  Type result{};
  std::vector<Parameter> parameters{};
  bool is_kernel = false;
  bool is_constexpr = false;
  std::size_t max_block_items = 0;
  Scope* scope = nullptr;
  /// The indices of the lexemes where it is first declared, and where its body opens.
  std::size_t declared = 0;
  std::optional<std::size_t> body{};
  std::map<std::vector<Space>, Routine*> routines{};
  bool is_being_parsed = false;
};

/// What a name means in one scope.
struct Symbol {
  std::optional<Type> type{};
  /// What `struct name` means.
  Record* tag = nullptr;
  Variable* variable = nullptr;
  /// Set for a member of an anonymous union, which `variable` then is.
  bool is_member = false;
  std::optional<Constant> constant{};
  std::vector<Function*> functions{};
  /// A namespace, or an enumeration's constants.
  Scope* members = nullptr;
  /// Why device code cannot use it, or cannot use one of its overloads.
  std::optional<Refusal> refusal{};
  bool is_host_only = false;
  /// The unsupported library that it is another name for, if it is one.
  std::string library{};

  /// What may follow it after `::`; null if nothing can.
  Scope* inside() const;
  bool is_type() const { return type && variable == nullptr && !constant && functions.empty(); }
};

struct Scope {
  Scope* parent = nullptr;
  std::map<std::string, Symbol, std::less<>> symbols{};
  /// From `using namespace`.
  std::vector<Scope*> imports{};
  /// An unsupported library that `using namespace` names, here or further out.
  std::string library{};
  bool is_record = false;

  /// Looks in this scope and in what it imports, but not further out.
  Symbol* find_here(std::string_view name);
  Symbol* find(std::string_view name);
};

/// A kernel that a file defines.
struct KernelEntry {
  std::string name{};
  std::optional<Refusal> refusal{};
};

/// What parsing finds, apart from the routines.
struct Survey {
  /// Their order does not depend on which are translated.
  std::vector<KernelEntry> kernels{};
  /// The other device code that is outside the subset.
  std::vector<Refusal> skipped{};
};

/// What all the parsers of one file share.
struct File {
  Module& module;
  Lexemes& lexemes;
  std::deque<Scope> scopes{};
  std::deque<Function> functions{};
  /// CUDA's own names, which are those of namespace `std` too, and inside that the file's.
  Scope* runtime = nullptr;
  Scope* global = nullptr;
  /// The `__shared__` and static variables of functions, by the index of their names' lexemes. All
  /// the specialisations of a function share them.
  std::map<std::size_t, Variable*> statics{};
  Survey survey{};
  std::size_t nesting = 0;

  Scope* add_scope(Scope* parent) {
    return &scopes.emplace_back(
        Scope{.parent = parent, .library = parent != nullptr ? parent->library : ""});
  }
};

}  // namespace weft::source::cuda
