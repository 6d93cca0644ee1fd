// A family of CUDA's built-in functions, as one kernel and what the host expects of it. The tests
// run each family on their device, and tools/peers/nvcc also runs it as nvcc compiles it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <fmt/core.h>

namespace weft::test::builtins {

/// A block is one warp.
inline constexpr unsigned warp_size = 32;

/// Any number: a floating one as its bits, an integer extended by its sign.
using Word = std::uint64_t;

template <class T>
Word to_word(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, Word>>(value);
  } else {
    return static_cast<Word>(value);
  }
}

template <class T>
T from_word(Word word) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, Word>;
  return std::bit_cast<T>(static_cast<Bits>(word));
}

/// A thread's x, y, z and n.
using Row = std::array<Word, 4>;

/// What a case's code can name, apart from its scratch variables.
template <class T>
struct Thread {
  T x, y, z;
  int n;
  unsigned lane;
  std::span<const Row> warp;

  Thread(std::span<const Row> rows, std::size_t index)
      : x{from_word<T>(rows[index][0])},
        y{from_word<T>(rows[index][1])},
        z{from_word<T>(rows[index][2])},
        n{from_word<int>(rows[index][3])},
        lane{static_cast<unsigned>(index % warp_size)},
        warp{rows.subspan(index - lane, warp_size)} {}
};

/// A host expression in a Thread's names, with the type that CUDA's result has. It is an empty
/// optional where CUDA promises nothing.
#define WEFT_HOST(...)                                              \
  [=](const auto& thread) {                                         \
    [[maybe_unused]] const auto& [x, y, z, n, lane, warp] = thread; \
    return __VA_ARGS__;                                             \
  }

template <class T>
std::optional<T> only_if(bool is_defined, T value) {
  return is_defined ? std::optional{value} : std::nullopt;
}

/// A floating result may be off by either. Any NaN stands for any other.
struct Tolerance {
  Word ulps = 0;
  double absolute = 0;
};

struct Case {
  /// A CUDA expression.
  std::string code;
  /// Of a floating result; 0 for an integer.
  std::size_t real_bytes;
  Tolerance tolerance;
  std::function<std::optional<Word>(std::span<const Row>, std::size_t)> expected;

  double real(Word word) const {
    return real_bytes == 4 ? from_word<float>(word) : from_word<double>(word);
  }

  bool is_same(Word a, Word b) const {
    return a == b || (real_bytes != 0 && std::isnan(real(a)) && std::isnan(real(b)));
  }

  bool accepts(Word actual, Word wanted) const {
    if (is_same(actual, wanted)) return true;
    if (real_bytes == 0 || std::isnan(real(actual)) || std::isnan(real(wanted))) return false;
    // Numbers of opposite signs are far apart in their bits, the two zeros too.
    return std::max(actual, wanted) - std::min(actual, wanted) <= tolerance.ulps ||
           std::fabs(real(actual) - real(wanted)) < tolerance.absolute;
  }
};

struct Family {
  /// Also that of its kernel.
  std::string name;
  /// Of x, y and z.
  std::string type;
  /// A whole number of warps.
  std::vector<Row> rows;
  std::vector<Case> cases{};
  /// Device functions that the cases call.
  std::string helpers{};

  /// The kernel takes the rows, 16 bytes of scratch memory for each, and room for the results: all
  /// of one case, then all of the next.
  std::string source() const {
    std::string text = fmt::format(R"(
typedef unsigned long long Word;
typedef {} T;
__device__ Word real_word(float value) {{ return __float_as_uint(value); }}
{}
{}
extern "C" __global__ void {}(const Word* rows, Word* scratch, Word* out) {{
  const unsigned lane = threadIdx.x, row = blockIdx.x * 32 + lane, count = gridDim.x * 32;
  const T x = *(const T*)&rows[4 * row], y = *(const T*)&rows[4 * row + 1];
  const T z = *(const T*)&rows[4 * row + 2];
  const int n = (int)rows[4 * row + 3];
  __shared__ T cells[32];
  T *const in_global = (T*)&scratch[2 * row], *const in_shared = &cells[lane];
  T first = 0, second = 0;
  int number = 0;
  bool high = false, low = false;
)",
                                   type, needs_doubles() ? double_word : "", helpers, name);
    for (std::size_t i = 0; i < cases.size(); ++i) {
      text += fmt::format("  out[{} * count + row] = {}(({}));\n", i,
                          cases[i].real_bytes == 0 ? "(long long)" : "real_word", cases[i].code);
    }
    return text + "}\n";
  }

  bool needs_doubles() const {
    return type == "double" || std::ranges::any_of(cases, [](const Case& one) {
             return one.real_bytes == 8 || one.code.find("double") != std::string::npos;
           });
  }

  /// How many of a case's results are wrong, with the first few. Empty if none is.
  std::string faults(std::size_t index, std::span<const Word> results) const {
    const Case& one = cases[index];
    std::size_t wrong = 0;
    std::string examples;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const Word actual = results[index * rows.size() + row];
      const std::optional<Word> wanted = one.expected(rows, row);
      if (!wanted || one.accepts(actual, *wanted) || ++wrong > 4) continue;
      const auto& [x, y, z, n] = rows[row];
      examples += fmt::format("\n    x={:#x} y={:#x} z={:#x} n={} lane={}: {:#x}, not {:#x}", x, y,
                              z, from_word<int>(n), row % warp_size, actual, *wanted);
    }
    return wrong == 0 ? "" : fmt::format("{}: {} wrong{}", one.code, wrong, examples);
  }

 private:
  static constexpr const char* double_word =
      "__device__ Word real_word(double value) { return __double_as_longlong(value); }";
};

template <class T>
struct FamilyOf : Family {
  FamilyOf(const std::string& stem, std::vector<Row> inputs)
      : Family{fmt::format("{}_{}{}", stem, kind, 8 * sizeof(T)), type_name(), std::move(inputs)} {}

  /// In `code`, `@` stands for the `f` that ends the name of a function on floats.
  template <class Reference>
  void add(std::string code, Reference reference, Tolerance tolerance = {}) {
    std::ranges::replace(code, '@', sizeof(T) == 4 ? 'f' : ' ');
    using Result =
        typename decltype(std::optional{reference(std::declval<Thread<T>>())})::value_type;
    const auto expected = [reference](std::span<const Row> inputs, std::size_t row) {
      const std::optional<Result> result = reference(Thread<T>{inputs, row});
      return only_if(result.has_value(), to_word(result.value_or(Result{})));
    };
    cases.push_back({std::move(code), std::is_floating_point_v<Result> ? sizeof(Result) : 0,
                     tolerance, expected});
  }

 private:
  static constexpr char kind = std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u';

  static std::string type_name() {
    if (kind == 'f') return sizeof(T) == 4 ? "float" : "double";
    return std::string{kind == 'u' ? "unsigned " : ""} + (sizeof(T) == 4 ? "int" : "long long");
  }
};

}  // namespace weft::test::builtins
