#include <cmath>
#include <random>

#include "c_api/formula.hpp"
#include "interop/application.hpp"

// The host's compiler works out the very text that Weft gets.
#define BOTH(...)                                            \
  std::pair {                                                \
#__VA_ARGS__, [](auto x, auto n) { return __VA_ARGS__; } \
  }

namespace weft::test {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wparentheses"
TEST_CASE_FIXTURE(CApi, "C: a formula's operators bind as the compiler's do") {
  // NOLINTBEGIN(bugprone-chained-comparison)
  // clang-format off
  const auto [text, on_host] = BOTH(
      (x - n - 3 * -x % 7 + ~x / 2 << 1 >> 2 ^ x & 0x1c | n) + 1000 * (x < 9 == x >= n || !x && n != x)
      + (x > 20 ? 10000 : x <= 2 ? - -20000 : +30000));
  // clang-format on
  // NOLINTEND(bugprone-chained-comparison)
  Ints x, expected;
  for (int i = 0; i < 32; ++i) expected.push_back(on_host(x.emplace_back(i), 5));
  const weft_view* y = zeros<int>({x.size()});
  const List variables{{"n", weft_int(5)}, {"x", weft_array(array(x))}};
  REQUIRE_OK(weft_evaluate(queue, text, variables, y, nullptr, nullptr));
  CHECK(read<int>(y) == expected);
}
#pragma GCC diagnostic pop

TEST_CASE_FIXTURE(CApi, "C: a formula has functions and casts, and its numbers keep every bit") {
  SKIP_UNLESS(select_device().info().has_fp64, "the device has no f64");
  const weft_view* x = array<double>({1, 2.5, 300});
  // As among options, the later of two entries counts.
  const List variables{{"rate_2", weft_int(9)}, {"x", weft_array(x)}, {"rate_2", weft_double(0.3)}};
  REQUIRE_OK(weft_evaluate(queue, "clamp(x, 1.5, 1e2) * -.1\r\n+ i32(x) * (1 - f64(rate_2))",
                           variables, x, nullptr, nullptr));
  const std::vector<double> got = read<double>(x), expected{0.55, 1.15, 200};
  for (std::size_t i = 0; i < got.size(); ++i) CHECK(std::abs(got[i] / expected[i] - 1) < 1e-14);
}

TEST_CASE_FIXTURE(CApi, "C: a formula has iota") {
  const weft_view* y = zeros<int>({2, 3});
  const List variables{{"start", weft_int(100)}, {"last", weft_uint(1)}};
  REQUIRE_OK(
      weft_evaluate(queue, "10 * iota(0) + iota(last) + start", variables, y, nullptr, nullptr));
  CHECK(read<int>(y) == Ints{100, 101, 102, 110, 111, 112});
}

TEST_CASE_FIXTURE(CApi, "C: a formula's mistakes are named, with their column") {
  const weft_view* x = zeros({2});
  const List variables{{"x", weft_array(x)}, {"n", weft_int(INT64_MIN)}, {"s", weft_text("")}};
  const auto error = [&](const std::string& formula) {
    return refusal(weft_evaluate(queue, formula.c_str(), variables, x, nullptr, nullptr));
  };
  CHECK_CONTAINS(error("x + gain"), "weft_evaluate: column 5", "no variable 'gain'");
  CHECK_CONTAINS(error(""), "column 1", "a name, a number or '(' is missing");
  CHECK_CONTAINS(error("(x + 1"), "column 7", "')' is missing");
  CHECK_CONTAINS(error("x ? 1"), "':' is missing");
  CHECK_CONTAINS(error("x * 0,5"), "column 6", "an operator is missing");
  CHECK_CONTAINS(error("x * 010"), "cannot start with 0");
  CHECK_CONTAINS(error("x * 1e999"), "out of range");
  CHECK_CONTAINS(error("x * -n"), "too large to negate");
  CHECK_CONTAINS(error("x * (1.0 / 3)"), "only plain numbers", "f32(rate)");
  CHECK_CONTAINS(error("swish(x)"), "no swish");
  CHECK_CONTAINS(error("cast(x)"), "f32(x)");
  CHECK_CONTAINS(error("pow(x, x, x, x)"), "4 operands");
  for (const char* formula : {"iota(x)", "iota(-1)", "iota(0.0)", "iota(0, 1)"})
    CHECK_CONTAINS(error(formula), "iota takes one axis");
  CHECK_CONTAINS(error("iota(1)"), "the shape 2 has no axis 1");
  CHECK_CONTAINS(error("x & 1"), "takes integers");
  CHECK_CONTAINS(error("x + s"), "'s' takes an array or a number, and was given text");
  CHECK_CONTAINS(error(std::string(1'000'000, '(')), "nested over 64 deep");
}

TEST_CASE_FIXTURE(CApi, "C: random tokens make a formula or an error") {
  const List variables{{"x", weft_array(zeros<int>({2}))}};
  const std::vector<std::string> tokens{"x", "x", "x", "1",    "0x", ".",    "e",   "-", "*", "<",
                                        "!", "?", ":", "\xff", ",",  "abs(", "u8(", "(", ")", " "};
  std::mt19937 random{1};
  int made = 0, refused = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (int i = 0; i <= round % 7; ++i) text += tokens[random() % tokens.size()];
    const auto parse = [&] { c_api::parse_formula(queue->object, text.c_str(), variables); };
    ++(error_of(parse) == "nothing was thrown" ? made : refused);
  }
  CHECK(made > 100);
  CHECK(refused > 100);
}

}  // namespace weft::test

#undef BOTH
