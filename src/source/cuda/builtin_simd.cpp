// SIMD within a word: the built-in functions that see 32 bits as four bytes or two halves. Each is
// an expression on OpenCL's own vectors.
#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "source/cuda/builtins.hpp"

namespace weft::source::cuda {
namespace {

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

// A word as one, two or four elements.
struct Packing {
  std::size_t elements;
  bool is_signed;

  std::string type() const {
    const std::string element = opencl_scalar_name(integer_type(4 / elements, is_signed));
    return elements == 1 ? element : element + std::to_string(elements);
  }
  std::string of(std::string_view word) const { return fmt::format("as_{}({})", type(), word); }
};

BuiltinUse on_vectors(std::string signature, std::string pattern) {
  return {
      .signature = std::move(signature), .pattern = std::move(pattern), .needs_variables = true};
}

// The sum over the elements of `term`, in which {0} is an element's number.
std::string sum_of_elements(std::string_view term, std::size_t elements) {
  std::string sum;
  for (std::size_t i = 0; i < elements; ++i) {
    sum += (i == 0 ? "(uint)" : " + (uint)") + fmt::format(fmt::runtime(term), i);
  }
  return sum;
}

struct ElementWise {
  /// What stands between `__v` and the number of elements, where they are signed and unsigned.
  std::string_view for_signed;
  std::string_view for_unsigned;
  /// In terms of the vectors {0} and {1}, their type {2} and their length {3}.
  std::string_view formula;
};

// Rusticl 22.3 folds `add_sat` and `sub_sat` of narrow constants as if they wrapped round.
constexpr auto element_wise = std::to_array<ElementWise>({
    {"abs", "", "abs({0})"},
    {"absss", "", "convert_{2}_sat(abs({0}))"},
    {"", "neg", "({2})0 - {0}"},
    {"negss", "", "convert_{2}_sat(-convert_int{3}({0}))"},
    {"", "add", "{0} + {1}"},
    {"", "sub", "{0} - {1}"},
    {"addss", "addus", "convert_{2}_sat(convert_int{3}({0}) + convert_int{3}({1}))"},
    {"subss", "subus", "convert_{2}_sat(convert_int{3}({0}) - convert_int{3}({1}))"},
    {"", "haddu", "hadd({0}, {1})"},
    {"", "avgu", "rhadd({0}, {1})"},
    // A half rounds away from zero.
    {"avgs", "", "select(rhadd({0}, {1}), hadd({0}, {1}), hadd({0}, {1}))"},
    {"mins", "minu", "min({0}, {1})"},
    {"maxs", "maxu", "max({0}, {1})"},
    {"absdiffs", "absdiffu", "abs_diff({0}, {1})"},
    {"", "cmpeq", "{0} == {1}"},
    {"", "cmpne", "{0} != {1}"},
    {"cmplts", "cmpltu", "{0} < {1}"},
    {"cmples", "cmpleu", "{0} <= {1}"},
    {"cmpgts", "cmpgtu", "{0} > {1}"},
    {"cmpges", "cmpgeu", "{0} >= {1}"},
});

// `name` is as `addss4`. `set` is `cmp` with 1 for true, and `sad` is the sum of `absdiff`.
std::optional<BuiltinUse> find_element_wise(std::string_view name) {
  const std::size_t elements = take_suffix(name, "4") ? 4 : take_suffix(name, "2") ? 2 : 0;
  if (elements == 0 || name.empty()) return std::nullopt;
  const bool is_set = take_prefix(name, "set");
  const bool is_sum = !is_set && take_prefix(name, "sad");
  const std::string operation = (is_set ? "cmp" : is_sum ? "absdiff" : "") + std::string{name};
  const auto found = std::ranges::find_if(element_wise, [&](const ElementWise& known) {
    return operation == known.for_signed || operation == known.for_unsigned;
  });
  if (found == element_wise.end()) return std::nullopt;

  const Packing packing{elements, operation == found->for_signed};
  const std::string vector = fmt::format(fmt::runtime(found->formula), packing.of("$0"),
                                         packing.of("$1"), packing.type(), elements);
  std::string word =
      fmt::format("as_uint({})", is_sum ? sum_of_elements(vector + ".s{0}", elements) : vector);
  if (is_set) word = fmt::format("({} & {:#x})", word, elements == 4 ? 0x01010101 : 0x00010001);
  return on_vectors(vector.find("$1") == std::string::npos ? "uu" : "uuu", word);
}

// The dynamic programming (DPX) functions. `name` is as `addmax_s16x2_relu`.
std::optional<BuiltinUse> find_extremum(std::string_view name) {
  const bool adds = take_prefix(name, "add");
  const bool tells_which = !adds && take_prefix(name, "b");
  const bool is_max = take_prefix(name, "max");
  if (!is_max && !take_prefix(name, "min")) return std::nullopt;
  const bool of_three = !adds && !tells_which && take_prefix(name, "3");
  const bool is_signed = take_prefix(name, "_s");
  if (!is_signed && !take_prefix(name, "_u")) return std::nullopt;
  const bool has_relu = is_signed && !tells_which && take_suffix(name, "_relu");
  if (name != "32" && name != "16x2") return std::nullopt;

  const Packing packing{name == "32" ? 1U : 2U, is_signed};
  const Packing wrapping{packing.elements, false};
  const std::string a = packing.of("$0");
  const std::string b = packing.of("$1");
  const auto extremum = [&](const std::string& x, const std::string& y) {
    return fmt::format("{}({}, {})", is_max ? "max" : "min", x, y);
  };
  std::string value =
      adds ? packing.of(wrapping.of("$0") + " + " + wrapping.of("$1")) : extremum(a, b);
  if (adds || of_three) value = extremum(value, packing.of("$2"));
  if (has_relu) value = fmt::format("max({}, ({})0)", value, packing.type());

  BuiltinUse use =
      on_vectors(std::string(adds || of_three ? 4 : 3, is_signed && name == "32" ? 'i' : 'u'),
                 fmt::format("as_$T({})", value));
  // A flag for each element, the highest first, says whether the first argument won.
  for (std::size_t i = 0; tells_which && i < packing.elements; ++i) {
    const std::string_view element = packing.elements == 1 ? "" : i == 0 ? ".y" : ".x";
    use.signature += 'Z';
    use.pattern = fmt::format("(*${0} = {1}{3} {4} {2}{3}, {5})", 2 + i, a, b, element,
                              is_max ? ">=" : "<=", use.pattern);
  }
  return use;
}

struct DotProduct {
  std::string_view name;
  std::string_view instruction;
  std::size_t elements;
  std::string_view term;
};

constexpr auto dot_products = std::to_array<DotProduct>({
    {"__dp4a", "dp4a", 4, "(as_$Uchar4($0).s{0} * as_$Uchar4($1).s{0})"},
    {"__dp2a_lo", "dp2a.lo", 2, "(as_$Ushort2($0).s{0} * as_$Uchar4($1).lo.s{0})"},
    {"__dp2a_hi", "dp2a.hi", 2, "(as_$Ushort2($0).s{0} * as_$Uchar4($1).hi.s{0})"},
});

}  // namespace

std::optional<BuiltinUse> find_packed(std::string_view name, const Target& target) {
  if (take_prefix(name, "__vi")) return find_extremum(name);
  if (take_prefix(name, "__v")) return find_element_wise(name);
  const auto dot = std::ranges::find(dot_products, name, &DotProduct::name);
  if (dot == dot_products.end()) return std::nullopt;
  if (target.has_ptx_of(61)) return BuiltinUse{"VVVV", fmt::format("{}.$t.$t", dot->instruction)};
  return on_vectors("VVVV",
                    fmt::format("as_$T((uint)$2 + {})", sum_of_elements(dot->term, dot->elements)));
}

}  // namespace weft::source::cuda
