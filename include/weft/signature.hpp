#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <weft/geometry.hpp>
#include <weft/type.hpp>

namespace weft {

/// One parameter of a kernel.
struct Parameter {
  enum class Kind { value, global, constant, local, image, sampler };

  std::string name{};
  Kind kind = Kind::value;
  /// As the source spells it, without qualifiers: "real*", "uint", "image2d_t".
  std::string type_name{};
  /// The value's type, or the type pointed to, with typedefs resolved. `Type{}` if unknown.
  Type type{};
  /// Whether the kernel cannot write through it: a pointer to const, or a read-only image.
  bool read_only = false;

  /// What an argument of the type `given` is checked against. That is `type`, unless `type_name`
  /// starts with "signless", as where a SPIR-V module does not tell `int` from `uint`. Then either
  /// sign will do, and a pointer to bytes, which may have been `void*`, takes any memory. So does
  /// one that starts with "probably", whose type was inferred from its use.
  Type type_for(Type given) const {
    if (type_name.starts_with("probably ")) return {};
    if (!type_name.starts_with("signless ")) return type;
    if (kind != Kind::value && type.bytes == 1) return {};
    if (!is_integer(given.scalar)) return type;
    // Each signed type comes just before its unsigned one.
    const auto sign_of = [](Scalar scalar) { return static_cast<int>(scalar) % 2; };
    const int scalar = static_cast<int>(type.scalar) + sign_of(type.scalar) - sign_of(given.scalar);
    return Type::of(static_cast<Scalar>(scalar), type.lanes);
  }

  friend bool operator==(const Parameter&, const Parameter&) = default;
};

/// What launches of a kernel are checked against.
struct Signature {
  std::string name{};
  std::vector<Parameter> parameters{};
  /// From `reqd_work_group_size`.
  std::optional<Extent> required_block{};
  /// From `__launch_bounds__`; 0 without it.
  std::size_t max_block_items = 0;
  /// The `extern __shared__` array, if there is one. `GridBlock::shared_bytes` sizes it, and it
  /// reaches the kernel as a local pointer after `parameters`.
  std::optional<Parameter> dynamic_shared{};
  /// What the driver calls the kernel, if it or a translator renamed it.
  std::string symbol{};

  friend bool operator==(const Signature&, const Signature&) = default;
};

}  // namespace weft
