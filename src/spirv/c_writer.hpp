#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "spirv/analysis.hpp"
#include "spirv/c_types.hpp"

namespace weft::spirv {

/// What the code for one instruction draws on, and where it goes. Every result is a C variable that
/// is set once, by one statement: nothing is reordered or fused.
class Writer {
 public:
  explicit Writer(const Module& module, const std::vector<std::string>& kernel_names);

  /// A value as an expression that can follow a cast or a unary operator.
  const std::string& value(Id id) const;
  /// The same, able to take a `.member` or an `[index]` too.
  std::string primary(Id id) const;
  /// An integer, or a vector of them, as the signed type of its width.
  std::string signed_value(Id id) const;
  /// An expression of a signed type as the unsigned one. It is left to `assign` to cut a scalar.
  std::string from_signed(Shape shape, std::string_view expression) const;
  /// An integer as the unsigned type of another width.
  std::string resized(Id id, Shape shape) const;
  /// A pointer, ready to be cast to any other of its address space.
  std::string castable(Id pointer) const;
  /// What a pointer points to.
  std::string pointee(Id pointer) const;
  /// A number, given by its bits, in every lane.
  std::string literal(Shape shape, std::uint64_t bits) const;
  std::string zero(Id type) const;

  /// Gives an instruction's result its value, cut to its width if that is odd.
  void assign(const Instruction& instruction, std::string_view expression);
  /// Adds a line to the function, indented.
  void line(std::string_view text);
  /// Defines a function or a type above all kernels, once, and gives its name.
  const std::string& support(const std::string& name, const std::string& definition);
  /// Notes that the current instruction needs a feature of the device.
  void require(const std::string& feature);

  const Module& module;
  Definitions definitions;
  NameScope global_names;
  CTypes types;
  std::unordered_map<Id, std::string> global_values;
  std::map<std::string, std::string> support_definitions;
  /// The features that the code needs, each with its first use.
  std::map<std::string, std::string> features;
  /// The local variables that each function, with its callees, uses. Only a kernel may declare one,
  /// so the others take them as parameters.
  std::unordered_map<Id, std::set<Id>> local_variables;

  /// The functions, by id.
  std::unordered_map<Id, const Function*> functions;

  /// The state of the function that is being written.
  struct Body {
    Id function = 0;
    const Instruction* instruction = nullptr;
    /// Whether its kernels let a product and a sum be fused.
    bool contracts = true;
    std::unordered_map<Id, std::string> values{};
    /// The results that are declared at the top of the function.
    std::unordered_set<Id> declared{};
    /// By type, the images and samplers that the function chooses between.
    std::map<Id, std::set<Id>> candidates{};
    std::size_t indent = 0;
    std::string text{};
  } body;
};

/// Each of these writes an instruction of its family, and is false for any other.
bool write_arithmetic(Writer& writer, const Instruction& instruction);
bool write_conversion(Writer& writer, const Instruction& instruction);
bool write_composite(Writer& writer, const Instruction& instruction);
bool write_memory_access(Writer& writer, const Instruction& instruction);
bool write_library_call(Writer& writer, const Instruction& instruction);
bool write_image_access(Writer& writer, const Instruction& instruction);
bool write_atomic(Writer& writer, const Instruction& instruction);
bool write_group_operation(Writer& writer, const Instruction& instruction);

/// Writes a fence for the whole device, or else is false: if the scope is no wider than a group.
bool write_device_fence(Writer& writer, Id scope);

/// Fills in `global_values`, and gives the declarations of the constant data.
std::string write_globals(Writer& writer);

/// Gives a function's definition. `entry` is null unless it is a kernel.
std::string write_function(Writer& writer, const Function& function, const EntryPoint* entry);

/// Writes a function's blocks. Every value has its name by now.
void write_blocks(Writer& writer, const Function& function);

/// Writes an instruction that is no phi and ends no block.
void write_instruction(Writer& writer, const Instruction& instruction);

struct ImageAndSampler {
  Id image = 0;
  Id sampler = 0;
};

/// A sampled image has no form in C, so each use goes back to its two parts. Any other value comes
/// back as `image`.
ImageAndSampler image_parts(const Writer& writer, Id id);

/// Whether a value is a phi or a select of images or samplers.
bool is_choice(const Writer& writer, const Instruction& value);
void declare_choice(Writer& writer, const Instruction& choice);
/// An operand of any phi or select, as its variable holds it.
std::string option_value(const Writer& writer, Id id);
/// False unless the instruction uses such a choice.
bool write_use_of_choice(Writer& writer, const Instruction& use);

/// The address that an access chain computes.
std::string address_of(const Writer& writer, const Instruction& chain);

/// What keeps a copy from `pin_addresses_between_barriers` in its place; empty for any other value.
std::string pinning_qualifier(Writer& writer, const Instruction& value);

/// A struct of so many bytes, which may alias anything.
std::string bytes_type(Writer& writer, std::uint64_t bytes, std::uint64_t alignment);

/// A variable's type, name and alignment.
std::string declarator(const Writer& writer, const Instruction& variable, std::string_view name);

/// The value of a built-in variable or, given a `lane`, of that one. Empty for any other id.
std::string built_in_value(Writer& writer, Id variable, std::string_view lane = {});

/// The text of the constant string that a pointer points to, as a C literal; or else nothing.
std::string string_literal(const Writer& writer, Id pointer);

/// "_rte" and so on.
std::string_view rounding_suffix(std::uint32_t mode);

}  // namespace weft::spirv
