// The part of Parser that chooses among overloads, and specialises the function that it chose.
#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "source/cuda/parser.hpp"
#include "source/cuda/single_precision.hpp"

namespace weft::source::cuda {
namespace {

struct Candidate {
  Function* function = nullptr;
  std::vector<Match> matches{};

  bool is_exact() const {
    return std::ranges::all_of(matches, [](Match match) { return match <= Match::adds_const; });
  }
  bool beats(const Candidate& other) const {
    return matches != other.matches &&
           std::ranges::equal(matches, other.matches, std::less_equal{});
  }
};

// Marks a function while its body is read, so that recursion shows.
class Parsing {
 public:
  explicit Parsing(Function& function) : function_{function} { function.is_being_parsed = true; }
  Parsing(const Parsing&) = delete;
  Parsing& operator=(const Parsing&) = delete;
  ~Parsing() { function_.is_being_parsed = false; }

 private:
  Function& function_;
};

// The overloads that are declared before the lexeme at `use` and can take the arguments.
std::vector<Candidate> viable_overloads(const Symbol* symbol, const Operands& arguments,
                                        std::size_t use) {
  std::vector<Candidate> viable;
  if (symbol == nullptr) return viable;
  for (Function* function : symbol->functions) {
    const auto& parameters = function->parameters;
    if (function->declared > use || arguments.size() > parameters.size()) continue;
    Candidate candidate{function};
    bool fits = true;
    for (std::size_t i = 0; i < parameters.size() && fits; ++i) {
      if (i < arguments.size())
        candidate.matches.push_back(match(*arguments[i], parameters[i].type));
      fits = i < arguments.size() ? candidate.matches[i] != Match::none
                                  : parameters[i].fallback.has_value();
    }
    if (fits) viable.push_back(candidate);
  }
  return viable;
}

const Candidate* best_overload(const std::vector<Candidate>& viable) {
  const auto best = std::ranges::find_if(viable, [&](const Candidate& one) {
    return std::ranges::all_of(
        viable, [&](const Candidate& other) { return &one == &other || one.beats(other); });
  });
  return best == viable.end() ? nullptr : &*best;
}

std::string describe_call(const std::string& name, const Operands& arguments) {
  const auto type_of = [](Operand argument) { return to_string(argument->type); };
  return fmt::format("{}({})", name, base::join(arguments, ", ", type_of));
}

// Adds a parameter to a kernel, and gives its value. OpenCL 1.2 cannot pass a pointer inside a
// struct, so such a struct becomes a parameter for each member: "A.width", "A.elements".
Operand add_kernel_parameter(Module& module, Routine& kernel, const Function::Parameter& declared) {
  Semantics make{module, &kernel};
  const Type& type = declared.type;
  const Position at = declared.at;
  if (type.is_reference) throw Refusal{at, "a kernel cannot take a reference"};
  if (type.is_record() && holds_pointer(type) && !type.record->is_union) {
    Operands members;
    for (const Field& field : type.record->fields) {
      members.push_back(add_kernel_parameter(
          module, kernel,
          {field.is_anonymous() ? declared.name : declared.name + "." + field.name, field.type, at,
           to_string(field.type)}));
    }
    return make.convert(make.braces(members, at), type);
  }
  if (type.is_array() || holds_pointer(type.is_pointer() ? *type.element : type)) {
    throw Refusal{at, fmt::format("OpenCL 1.2 cannot pass '{}', since memory cannot hold pointers: "
                                  "pass each buffer as a parameter of its own",
                                  declared.name)};
  }
  if (type.is_pointer()) type.space->unify(SpaceVariable{Space::global}, at);
  kernel.parameters.push_back(module.add(Variable{.name = declared.name, .type = type, .at = at}));
  kernel.spellings.push_back(declared.spelling);
  return make.variable(*kernel.parameters.back(), at);
}

// Brings a kernel's parameters into scope. Gives the declarations that put structs together again.
std::vector<Statement*> declare_kernel_parameters(Module& module, Routine& kernel,
                                                  const Function& function, Scope& scope) {
  std::vector<Statement*> declarations;
  for (const Function::Parameter& declared : function.parameters) {
    size_of(declared.type, declared.at);
    const Operand value = add_kernel_parameter(module, kernel, declared);
    Variable*& variable = scope.symbols[declared.name].variable = value->variable;
    if (variable != nullptr) continue;
    variable =
        module.add(Variable{.name = declared.name, .type = declared.type, .at = declared.at});
    declarations.push_back(module.add(Statement{.kind = Statement::Kind::declaration,
                                                .at = declared.at,
                                                .expression = value,
                                                .variable = variable}));
  }
  return declarations;
}

}  // namespace

Operand Parser::call(const Name& name, const Operands& arguments) {
  const auto viable = viable_overloads(name.symbol, arguments, next_);
  const Candidate* best = best_overload(viable);
  if (best == nullptr || !best->is_exact()) {
    // An overload that was skipped might have suited better.
    if (name.symbol != nullptr && name.symbol->refusal) refuse_name(name);
    if (name.may_be_builtin) {
      if (const Operand builtin = make_.builtin_call(name.text, arguments, name.at)) {
        return builtin;
      }
    }
  }
  if (best != nullptr) return call(*best->function, arguments, name.at);
  throw Refusal{name.at, fmt::format("{} function matches the call '{}'",
                                     viable.empty() ? "no" : "more than one",
                                     describe_call(name.text, arguments))};
}

Operand Parser::overloaded(std::string_view operation, const Operands& operands, Position at) {
  if (std::ranges::none_of(operands, [](Operand operand) { return operand->type.is_record(); })) {
    return nullptr;
  }
  const std::string text = fmt::format("operator{}", operation);
  const Name name{.text = text, .at = at, .symbol = scope_->find(text), .may_be_builtin = false};
  return viable_overloads(name.symbol, operands, next_).empty() ? nullptr : call(name, operands);
}

Operand Parser::call(Function& function, Operands arguments, Position at) {
  const Nested nested{*this};
  if (function.is_kernel) throw Refusal{at, "a kernel cannot call another"};
  if (!function.body) {
    const Symbol* symbol = function.scope->find(function.name);
    if (symbol->refusal) throw Refusal{*symbol->refusal};
    throw Refusal{at, fmt::format("'{}' is declared, but not defined in this file", function.name)};
  }
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    const Function::Parameter& parameter = function.parameters[i];
    if (i == arguments.size()) {
      arguments.push_back(
          Parser{file_, *parameter.fallback, function.scope, routine_}.value_or_braces());
    }
    arguments[i] = make_.convert(arguments[i], with_fresh_spaces(parameter.type));
  }
  if (const Operand known = evaluate_call(function, arguments)) return known;
  return make_.call(specialise(function, arguments, at), arguments, at);
}

// Folds a call of a constexpr function that only returns an expression, as array bounds need.
Operand Parser::evaluate_call(Function& function, const Operands& arguments) {
  const auto is_number = [](Operand given) {
    return given->is_constant() && given->type.is_arithmetic();
  };
  if (!function.is_constexpr || !function.result.is_arithmetic() || function.is_being_parsed ||
      !lexeme(*function.body + 1).is("return") || !std::ranges::all_of(arguments, is_number)) {
    return nullptr;
  }
  Scope* scope = file_.add_scope(function.scope);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    scope->symbols[function.parameters[i].name].constant = arguments[i]->value;
  }
  const Parsing parsing{function};
  const Operand result = make_.convert(
      Parser{file_, *function.body + 2, scope, routine_}.value_or_braces(), function.result);
  return result->is_constant() ? result : nullptr;
}

Routine& Parser::specialise(Function& function, const Operands& arguments, Position at) {
  std::vector<Space> spaces;
  for (const Operand argument : arguments) {
    for (const SpaceVariable& space : spaces_of(argument->type)) spaces.push_back(space.get());
  }
  if (const auto known = function.routines.find(spaces); known != function.routines.end()) {
    return *known->second;
  }
  if (function.is_being_parsed) {
    throw Refusal{at, fmt::format("'{}' calls itself, and OpenCL has no recursion: use a loop",
                                  function.name)};
  }

  Routine& routine =
      module_.routines.emplace_back(Routine{.id = module_.routines.size(),
                                            .name = function.name,
                                            .at = function.at,
                                            .is_kernel = function.is_kernel,
                                            .max_block_items = function.max_block_items,
                                            .result = with_fresh_spaces(function.result)});
  Scope* scope = file_.add_scope(function.scope);
  std::vector<Statement*> prologue;
  if (function.is_kernel) prologue = declare_kernel_parameters(module_, routine, function, *scope);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Function::Parameter& declared = function.parameters[i];
    Variable* parameter = module_.add(Variable{
        .name = declared.name, .type = with_fresh_spaces(declared.type), .at = declared.at});
    size_of(parameter->type, declared.at);
    unify_spaces(parameter->type, arguments[i]->type, at);
    scope->symbols[declared.name].variable = parameter;
    routine.parameters.push_back(parameter);
  }
  const Parsing parsing{function};
  routine.body = Parser{file_, *function.body, scope, &routine}.routine_body();
  routine.body->body.insert(routine.body->body.begin(), prologue.begin(), prologue.end());
  if (!module_.target.has_fp64) keep_to_single_precision(module_, routine);
  if (routine.result.kind == Type::Kind::deduced) routine.result = {};
  if (!routine.result.is_void()) size_of(routine.result, function.at);
  module_.finished.push_back(&routine);
  // While a space is unknown, the routine belongs to this one call.
  if (std::ranges::count(spaces, Space::unknown) == 0) function.routines.emplace(spaces, &routine);
  return routine;
}

}  // namespace weft::source::cuda
