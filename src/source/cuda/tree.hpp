// The typed syntax tree. A Module owns every node; all pointers between nodes are borrowed.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "source/cuda/constant.hpp"
#include "source/cuda/translate.hpp"
#include "source/cuda/types.hpp"

namespace weft::source::cuda {

struct Expression;
struct Routine;

struct Variable {
  enum class Storage {
    /// A parameter or a local variable.
    automatic,
    /// `__shared__`. OpenCL declares these in kernels only, so a routine gets a pointer to each.
    shared,
    /// `extern __shared__`: another name for the kernel's hidden last parameter.
    dynamic_shared,
    /// Data at file scope that never changes.
    table,
    /// `__constant__` or `__device__` data that the host provides, as a parameter of the kernel.
    symbol,
  };

  std::size_t id = 0;
  std::string name{};
  Type type{};
  Position at{};
  Storage storage = Storage::automatic;
  Space space = Space::thread;
  /// From `alignas`; 0 without it.
  std::size_t alignment = 0;
  /// A table's contents.
  const Expression* initializer = nullptr;
  /// Whether the threads of a block may hold different values in it.
  bool varies = false;

  /// Every name of the user's gets a prefix, so none can clash with a keyword, a built-in function
  /// or a driver's macro, and with the number none depends on its scope.
  std::string opencl_name() const;
  /// Whether routines reach it through a pointer that their kernel hands down.
  bool is_handed_down() const { return storage != Storage::automatic && storage != Storage::table; }
};

struct InOrderOfDeclaration {
  bool operator()(const Variable* a, const Variable* b) const { return a->id < b->id; }
};
using VariableSet = std::set<const Variable*, InOrderOfDeclaration>;

/// How an operation involves the other threads of its block.
enum class Cooperation {
  none,
  /// Its result differs from thread to thread, whatever its operands.
  varying,
  /// Every thread of the block must reach it.
  barrier,
  /// A barrier that also passes values through the block's scratch memory.
  exchange,
};

/// `__syncthreads()`, which orders accesses to global memory too.
inline constexpr std::string_view block_barrier =
    "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)";

struct Expression {
  enum class Kind {
    constant,
    string,
    variable,
    /// An operator or a built-in function.
    operation,
    /// A member of operand 0, or one of its elements if that is an array.
    part,
    /// What operand 0 points to.
    indirection,
    /// Any operator that changes operand 0.
    assignment,
    /// `?:`, which stands for `&&` and `||` too.
    choice,
    comma,
    call,
    /// The elements of an array or a record. Its type is void until it is known what it is for.
    list,
    /// Stops the thread and fails the launch, for the reason in `pattern`.
    trap,
  };

  Kind kind = Kind::operation;
  Type type{};
  Position at{};
  /// The OpenCL C for it; for a string, its bytes. These are filled in when it is written:
  ///   $0 to $9  an operand              $*  all the operands
  ///   $u        the first, without the parentheses of a binary operator
  ///   $T        the type                $W  what the warp functions need of their caller
  ///   $S, $s    the address space that the first or the second operand points into
  std::string pattern{};
  std::vector<const Expression*> operands{};
  /// Where it lives, if it is an lvalue.
  std::optional<SpaceVariable> space{};
  Constant value{};
  Variable* variable = nullptr;
  Routine* callee = nullptr;
  /// Which of a native vector's lanes a part is.
  std::optional<std::size_t> lane{};
  /// The member of a union that a list gives its value to.
  const Field* field = nullptr;
  /// Whether it is a warp function whose operand 0 names the lanes that meet in it.
  bool takes_mask = false;
  /// That of a binary operator; 0 for all else.
  int precedence = 0;
  Cooperation cooperation = Cooperation::none;
  std::size_t height = 0;

  bool is_constant() const { return kind == Kind::constant; }
};

/// The variable of which an lvalue is a part, unless a pointer lies between them.
Variable* root_variable(const Expression& expression);

/// Whether it is a constant or a list of nothing but constants.
bool is_constant_data(const Expression& expression);

struct Statement {
  enum class Kind {
    block,
    expression,
    /// Of `variable`, with `expression` as its initializer.
    declaration,
    /// `body` holds both arms.
    branch,
    /// `for` or `while`, with `expression` as its condition.
    loop,
    do_loop,
    selection,
    /// `default` has no expression.
    case_label,
    label,
    go_to,
    break_out,
    continue_loop,
    return_value,
  };

  Kind kind = Kind::block;
  Position at{};
  const Expression* expression = nullptr;
  const Expression* step = nullptr;
  std::vector<Statement*> body{};
  Variable* variable = nullptr;
  /// The loop or selection that a `break`, a `continue` or a case belongs to.
  Statement* target = nullptr;
  /// A label's name, or a loop's pragma.
  std::string text{};
};

/// Whether the predicate holds for any node of a tree.
bool any_expression(const Expression* root, const std::function<bool(const Expression&)>& holds);
bool any_expression(const Statement& root, const std::function<bool(const Expression&)>& holds);
bool any_statement(const Statement& root, const std::function<bool(const Statement&)>& holds);

/// A kernel, or a device function for one combination of its parameters' address spaces.
struct Routine {
  std::size_t id = 0;
  std::string name{};
  Position at{};
  /// Of the closing brace.
  Position end{};
  bool is_kernel = false;
  std::size_t max_block_items = 0;
  Type result{};
  std::vector<Variable*> parameters{};
  /// A kernel's parameters' types as the source spells them.
  std::vector<std::string> spellings{};
  /// The declarations of the translator's own variables.
  std::vector<Statement*> temporaries{};
  Statement* body = nullptr;
  /// What it and its callees use of the variables that are handed down.
  VariableSet handed_down{};
  /// Whether it or a callee holds a barrier, or something that needs one.
  bool cooperates = false;
  /// Whether it or a callee needs the block's scratch memory.
  bool exchanges = false;
  /// Whether it or a callee holds a trap.
  bool may_trap = false;
  /// Whether it or a callee checks that lanes meet: see rendezvous.hpp.
  bool checks_rendezvous = false;

  bool may_fail() const { return may_trap || checks_rendezvous; }
  std::string opencl_name() const;
};

/// The files of support code, in the order that they are needed.
enum class Support { arithmetic, intrinsics, rounding, fence, atomics, warp };

struct Module {
  Target target{};
  std::deque<Record> records{};
  std::deque<Variable> variables{};
  std::deque<Expression> expressions{};
  std::deque<Statement> statements{};
  std::deque<Routine> routines{};
  /// The routines that are complete, each after those that it calls.
  std::vector<Routine*> finished{};
  std::map<std::string, const Record*, std::less<>> vector_types{};
  std::set<Support> support{};
  std::vector<Diagnostic> diagnostics{};
  /// See Translation::traps.
  std::vector<Diagnostic> traps{};

  const Expression* add(Expression expression);
  Statement* add(Statement statement);
  Variable* add(Variable variable);
  Record& add_record(const std::string& name);

  /// One of CUDA's vector types, such as `float4`, or `dim3`.
  std::optional<Type> vector_type(std::string_view name);

  /// Adds a diagnostic, unless it has been given before.
  void report(Diagnostic::Severity severity, Position at, const std::string& message);
  /// Takes the routines that no kernel calls out of `finished`.
  void drop_unreachable();
};

/// The characters of a name that every OpenCL compiler accepts in an identifier.
std::string portable_name(std::string_view name);

}  // namespace weft::source::cuda
