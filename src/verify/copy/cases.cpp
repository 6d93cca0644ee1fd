#include <fmt/core.h>

#include "ops/copy/copy.hpp"
#include "verify/contract.hpp"

namespace weft::verify::copy {
namespace {

using namespace ops::copy;

Case case_of(std::string_view what, Scalar type, const Layout& from, const Layout& to) {
  return {.description = fmt::format("{} of {}, {}", to_string(from.shape), to_string(type), what),
          .problem = {.operands = {{{type, from}, {type, to}}}},
          .is_large = from.count() > 100'000};
}

Case packed_case(const Shape& shape, Scalar type) {
  return case_of("packed", type, Layout::packed(shape), Layout::packed(shape));
}

/// From a packed array, with its dimensions in another order.
Case permuted_case(const Shape& shape, const Shape& order, Scalar type) {
  const Layout packed = Layout::packed(shape);
  Layout from = packed;
  for (std::size_t i = 0; i < shape.rank(); ++i) {
    from.shape[i] = shape[order[i]];
    from.strides[i] = packed.strides[order[i]];
  }
  return case_of("from strides " + to_string(from.strides), type, from, Layout::packed(from.shape));
}

std::vector<Case> contract_cases() {
  using enum Scalar;
  std::vector<Case> cases;
  for (const Shape& shape :
       std::initializer_list<Shape>{{0}, {3, 0}, {}, {1}, {7}, {4099}, {3, 5, 8}, {1'100'003}}) {
    cases.push_back(packed_case(shape, f32));
  }
  cases.insert(
      cases.end(),
      {packed_case({1031}, u8), packed_case({1032}, f16), packed_case({1032}, f64),
       case_of("at aligned offsets", f32, {{2004}, {1}, 8}, {{2004}, {1}, 64}),
       case_of("at odd offsets", f32, {{2004}, {1}, 3}, {{2004}, {1}, 1}),
       case_of("between padded rows", f32, {{50, 36}, {44, 1}, 4}, {{50, 36}, {40, 1}}),
       case_of("from a repeated row", f32, {{9, 40}, {0, 1}}, {{9, 40}, {40, 1}}),
       case_of("from a repeated column", f32, {{90, 40}, {1, 0}}, {{90, 40}, {40, 1}}),
       case_of("with gaps", f32, {{4, 1, 5, 6}, {100, 7, 15, 2}, 5},
               {{4, 1, 5, 6}, {1, 0, 4, 23}, 2}),
       case_of("crosswise, with gaps", f32, {{70, 37}, {2, 150}, 1}, {{70, 37}, {120, 3}, 2}),
       permuted_case({67, 2, 35}, {2, 1, 0}, f32), permuted_case({2, 3, 25, 45}, {0, 2, 3, 1}, f32),
       permuted_case({2, 3, 2, 3, 2, 3, 2, 3}, {7, 5, 3, 1, 6, 4, 2, 0}, f32),
       permuted_case({70, 35, 4}, {1, 0, 2}, u8)});
  return cases;
}

// The forms take N elements in all, or a few less.
Case bench_case(const Benchmark& asked) {
  const std::size_t count = asked.shape[0];
  if (asked.form == "to_nhwc")
    return permuted_case({count / 3 / 224 / 224, 3, 224, 224}, {0, 2, 3, 1}, asked.type);
  if (asked.form == "to_nchw")
    return permuted_case({count / 3 / 224 / 224, 224, 224, 3}, {0, 3, 1, 2}, asked.type);
  if (asked.form == "heads")
    return permuted_case({count / 512 / 12 / 64, 512, 12, 64}, {0, 2, 1, 3}, asked.type);
  if (asked.form == "offset")
    return case_of("at an odd offset", asked.type, {{count}, {1}, 1}, {{count}, {1}});
  return packed_case({count}, asked.type);
}

Reference reference(const Case&, std::span<const HostArray> operands) {
  return [operands](std::size_t, const Shape& index) { return Expected{operands[0][index], 0}; };
}

Cost cost(const dispatch::Problem& problem) {
  const auto& [type, layout] = problem.operands[1];
  return {0, 2.0 * static_cast<double>(layout.count() * size_of(type))};
}

constexpr std::array<std::string_view, 4> forms{"to_nhwc", "to_nchw", "heads", "offset"};

}  // namespace

extern constinit const Contract contract{.operation = ops::copy_operation,
                                         .cost = cost,
                                         .reference = reference,
                                         .contract_cases = contract_cases,
                                         .shape_form = "N",
                                         .default_shape = streaming_shape,
                                         .forms = forms,
                                         .bench_case = bench_case};

}  // namespace weft::verify::copy
