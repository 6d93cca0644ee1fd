#include "source/cuda/scope.hpp"

namespace weft::source::cuda {

Scope* Symbol::inside() const {
  if (members != nullptr) return members;
  return type && type->is_record() ? type->record->scope : nullptr;
}

Symbol* Scope::find_here(std::string_view name) {
  if (const auto found = symbols.find(name); found != symbols.end()) return &found->second;
  for (Scope* import : imports) {
    if (const auto found = import->symbols.find(name); found != import->symbols.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

Symbol* Scope::find(std::string_view name) {
  for (Scope* scope = this; scope != nullptr; scope = scope->parent) {
    if (Symbol* symbol = scope->find_here(name)) return symbol;
  }
  return nullptr;
}

}  // namespace weft::source::cuda
