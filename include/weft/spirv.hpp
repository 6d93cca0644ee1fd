#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <weft/error.hpp>
#include <weft/signature.hpp>

namespace weft {

/// A module is malformed, breaks a rule of SPIR-V, or holds something that cannot be lowered.
class WEFT_API SpirvError : public FileError {
 public:
  using FileError::FileError;
};

/// A value for a specialisation constant. It must fit the constant's type.
struct SpecValue {
  using Number = std::variant<bool, std::int64_t, std::uint64_t, double>;

  /// The constant's SpecId, or its name.
  std::variant<std::uint32_t, std::string> constant;
  Number number;

  template <class T>
  SpecValue(std::uint32_t id, T value) : constant{id}, number{widen(value)} {}
  template <class T>
  SpecValue(std::string name, T value) : constant{std::move(name)}, number{widen(value)} {}

 private:
  static Number widen(Number value) { return value; }
  static Number widen(bool value) { return value; }
  static Number widen(std::signed_integral auto value) { return std::int64_t{value}; }
  static Number widen(std::unsigned_integral auto value) { return std::uint64_t{value}; }
  static Number widen(std::floating_point auto value) { return static_cast<double>(value); }
};

/// A specialisation constant, as its module declares it.
struct SpecConstant {
  std::uint32_t id = 0;
  /// Empty if the module has no name for it.
  std::string name{};
  /// "bool", "i32", "f32" and so on. SPIR-V's integers have no sign.
  std::string type{};
  SpecValue::Number default_value{};
};

/// What a module says of itself.
struct SpirvInfo {
  /// Such as "1.2".
  std::string version{};
  unsigned address_bits = 64;
  std::vector<std::string> capabilities{};
  std::vector<std::string> extensions{};
  std::vector<Signature> kernels{};
  std::vector<SpecConstant> constants{};
};

enum class SpirvRules {
  /// Accepts the few faults that real compilers make and drivers overlook.
  lenient,
  /// Accepts only what `spirv-val` does.
  strict
};

enum class SpirvPath {
  /// Native where the driver takes the module, and lowered where it does not.
  automatic,
  native,
  lowered
};

struct SpirvOptions {
  std::vector<SpecValue> constants{};
  SpirvPath path = SpirvPath::automatic;
  SpirvRules rules = SpirvRules::lenient;
  /// Options for the OpenCL compiler, such as "-cl-fast-relaxed-math", as in BuildOptions.
  std::vector<std::string> flags{};
};

/// A SPIR-V module of OpenCL kernels. Loading checks only its outline, so that a build which hits
/// the cache costs little; all else validates it first. Every fault throws SpirvError.
class WEFT_API Spirv {
 public:
  /// A binary module of either byte order, or assembly text. `name` is what errors call it.
  static Spirv memory(std::string_view bytes, std::string name = "<module>");
  static Spirv memory(std::span<const std::byte> bytes, std::string name = "<module>");
  static Spirv memory(std::span<const std::uint32_t> words, std::string name = "<module>");

  /// Reads a `.spv` or `.spvasm` file now. Throws FileError.
  static Spirv file(const std::filesystem::path& path);

  const std::string& name() const { return name_; }
  /// The file that it came from, if any.
  const std::filesystem::path& path() const { return path_; }
  /// The binary form, in the host's byte order.
  std::span<const std::uint32_t> words() const { return words_; }

  void validate(SpirvRules rules = SpirvRules::lenient) const;
  SpirvInfo info() const;
  /// Assembly text that loads to an equivalent module. It works on an invalid module too.
  std::string disassemble() const;
  /// The module as OpenCL C, the same for every device. Throws InvalidArgument for a constant that
  /// the module lacks or a value that does not fit.
  std::string lower(const SpirvOptions& options = {}) const;

 private:
  Spirv(std::vector<std::uint32_t> words, std::string name);

  std::vector<std::uint32_t> words_;
  std::string name_;
  std::filesystem::path path_;
};

}  // namespace weft
