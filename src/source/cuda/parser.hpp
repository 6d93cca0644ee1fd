#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "source/cuda/scope.hpp"
#include "source/cuda/semantics.hpp"

namespace weft::source::cuda {

/// Adds to the module a routine for each wanted kernel and for all that it calls. A kernel's number
/// is its place in the survey. Throws Refusal if the text as a whole is refused.
Survey parse(Lexemes& lexemes, Module& module,
             const std::function<bool(std::size_t kernel)>& is_wanted);

/// What stands before the declarators of a declaration.
struct Specifiers {
  Type type{};
  /// The type as it is written, without qualifiers.
  std::string spelling{};
  bool is_typedef = false;
  bool is_extern = false;
  bool is_static = false;
  bool is_constexpr = false;
  bool is_global = false;
  bool is_device = false;
  bool is_shared = false;
  bool is_constant = false;
  /// Whether the type is a struct or a union that is defined here without a tag.
  bool is_untagged = false;
  std::size_t alignment = 0;
  std::size_t max_block_items = 0;
};

struct Declarator {
  /// Empty in a type name.
  std::string name{};
  Type type{};
  Position at{};
  /// Of the name's lexeme.
  std::size_t index = 0;
};

/// A name, perhaps qualified, and what it means.
struct Name {
  std::string text{};
  Position at{};
  Symbol* symbol = nullptr;
  /// Whether it may be one of CUDA's own.
  bool may_be_builtin = true;
  /// Its first qualifier.
  std::string qualifier{};
  /// The unsupported library that it comes from, or names; empty if there is none.
  std::string library{};
};

/// A recursive-descent parser for the declarations at file scope, or for the body of one routine.
/// Its members are defined in parse_*.cpp. All of them throw Refusal.
class Parser {
 public:
  Parser(File& file, std::size_t start, Scope* scope, Routine* routine = nullptr)
      : file_{file},
        module_{file.module},
        make_{file.module, routine},
        next_{start},
        scope_{scope},
        routine_{routine} {}

  /// Reads declarations until a `}` or the lexeme at `end`.
  void declarations(std::size_t end);
  /// The routine for a function whose pointer parameters are to take these arguments.
  Routine& specialise(Function& function, const Operands& arguments, Position at);

 private:
  /// Counts one level of recursion while it lives.
  class Nested {
   public:
    explicit Nested(Parser& parser);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --file_.nesting; }

   private:
    File& file_;
  };

  // parser.cpp: lexemes and names.
  const Lexeme& lexeme(std::size_t index) const;
  const Lexeme& peek(std::size_t ahead = 0) const { return lexeme(next_ + ahead); }
  Position here() const { return peek().at; }
  const Lexeme& take();
  bool next_is(std::initializer_list<std::string_view> spellings) const;
  bool accept(std::string_view spelling);
  void expect(std::string_view spelling);
  [[noreturn]] void expected(std::string_view what) const;
  /// The index after the bracket that closes the one at `index`.
  std::size_t after_group(std::size_t index) const;
  void skip_group_or_lexeme();
  std::string identifier();
  Name name();
  [[noreturn]] void refuse_name(const Name& name) const;
  Symbol& declare(const std::string& name, Position at);

  // parse_file.cpp
  void namespace_definition(std::size_t end);
  void declaration_or_host_code();
  std::size_t end_of_declaration() const;
  void skip_declaration(std::size_t start, std::size_t end, const Refusal& refusal);
  void skip_kernel(std::size_t start, std::size_t end, const Refusal& refusal);
  void note_skipped_name(std::size_t index, bool is_host_function, const Refusal& refusal);
  void file_declaration();
  void define_member(const Specifiers& specifiers, const Declarator& outer);
  void function_declaration(const Specifiers& specifiers, const Declarator& declarator);
  Function::Parameter parameter();

  // parse_type.cpp
  bool starts_type();
  std::optional<Type> named_type(const Name& name);
  Specifiers specifiers();
  bool attribute(Specifiers& specifiers);
  bool storage_specifier(Specifiers& specifiers);
  Type fundamental_type(const std::vector<std::string_view>& words, Position at) const;
  Type decltype_specifier();
  Type enum_specifier();
  Declarator declarator(Type type, bool is_named);
  Type array_suffixes(const Type& element);
  Type type_name();

  // parse_record.cpp
  Type record_specifier();
  void record_members(Record& record);
  Statement* anonymous_union(const Specifiers& specifiers);
  /// Looks inside anonymous structs and unions, and among the static members.
  Operand member(Operand object, const std::string& name, Position at);

  // parse_variable.cpp
  bool alias_or_assertion();
  /// Gives the declaration of a local variable, and null for anything else.
  Statement* declare_object(Specifiers specifiers, Declarator declarator);
  Operand initializer(Type& type);
  Variable static_variable(const Specifiers& specifiers, const Declarator& declarator,
                           Operand initial);
  bool may_change(const Declarator& declarator, Operand initial, bool by_host_only) const;

  // parse_statement.cpp
  Statement* routine_body();
  Statement* statement();
  Statement* if_statement();
  Statement* branch(std::size_t arms_left, Operand& goes_on);
  Statement* scoped_statement();
  Statement* block();
  void block_item(std::vector<Statement*>& statements);
  Operand parenthesised_condition();
  Statement* loop(const std::string& pragma = {});
  Statement* unrolled_loop();
  Statement* selection();
  Statement* labelled();
  Statement* jump();
  Statement* return_statement(Position at);
  void enclose(Statement* construct);

  // parse_expression.cpp
  Operand expression();
  Operand assignment();
  Operand value_or_braces();
  Operand conditional();
  Operand binary(int lowest);
  Operand unary();
  std::optional<Type> parenthesised_type();
  Operand postfix(Operand operand);
  Operand primary();
  Operand literal();
  Operand named();
  /// Null if the symbol is neither a variable nor a constant.
  Operand value_of(const Symbol& symbol, const std::string& name, Position at);
  Operand trap();
  Operand construct(const Type& type);
  Operands arguments(std::string_view close);
  Constant integer_constant_expression();
  std::size_t size_expression();

  // parse_call.cpp
  Operand call(const Name& name, const Operands& arguments);
  /// Null if the file declares no such operator.
  Operand overloaded(std::string_view operation, const Operands& operands, Position at);
  Operand call(Function& function, Operands arguments, Position at);
  Operand evaluate_call(Function& function, const Operands& arguments);

  File& file_;
  Module& module_;
  Semantics make_;
  std::size_t next_;
  Scope* scope_;
  Routine* routine_;
  /// The loops and selections that are open, outermost first.
  std::vector<Statement*> enclosing_;
  std::set<std::string> labels_;
  std::vector<const Statement*> gotos_;
};

/// Replaces the `auto` in a declared type with what the initializer has in its place.
Type deduce(const Type& declared, const Expression& initial);

}  // namespace weft::source::cuda
