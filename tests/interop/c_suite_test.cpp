// Each operation through the C API: that operands and options reach their places. The contract
// tests cover the operations themselves.
#include <array>
#include <cmath>

#include <weft/suite.hpp>

#include "interop/application.hpp"

namespace weft::test {
namespace {

void check_near(const Floats& got, const std::vector<double>& expected) {
  REQUIRE(got.size() == expected.size());
  for (std::size_t i = 0; i < got.size(); ++i) CHECK(got[i] == doctest::Approx(expected[i]));
}

}  // namespace

TEST_CASE("C: the header has every operation of the suite") {
  const std::string header = read_text(source_dir() / "include/weft/weft.h");
  for (const auto& operation : suite::operations()) {
    CHECK_CONTAINS(header, "weft_status weft_" + operation.name + "(");
  }
}

TEST_CASE_FIXTURE(CApi, "C: add, reductions and scans") {
  const weft_view* x = array({3, 1, 2, 4, 6, 5}, {2, 3});
  const List of_x{{"x", weft_array(x)}};
  const weft_view* y = zeros({2, 3});
  REQUIRE_OK(weft_add(queue, x, array({1, 1, 1, 0, 0, 0}, {2, 3}), y, nullptr, nullptr));
  CHECK(read(y) == Floats{4, 2, 3, 4, 6, 5});

  const weft_view* rows = zeros({2});
  const List row_maxima{{"op", weft_text("max")}, {"axis", weft_int(1)}};
  REQUIRE_OK(weft_reduce(queue, "x", of_x, rows, row_maxima, nullptr));
  CHECK(read(rows) == Floats{3, 6});

  const weft_view* place = zeros<int>({1});
  REQUIRE_OK(weft_argmax(queue, "x", of_x, place, nullptr, nullptr));
  CHECK(read<int>(place) == Ints{4});
  const weft_view* places = zeros<int>({2});
  REQUIRE_OK(weft_argmin(queue, "x", of_x, places, List{{"axis", weft_uint(1)}}, nullptr));
  CHECK(read<int>(places) == Ints{1, 0});

  const List products{{"op.combine", weft_text("times(a, b)")},
                      {"op.identity", weft_text("1")},
                      {"op.definitions", weft_text("T times(T a, T b) { return a * b; }")},
                      {"exclusive", weft_int(1)},
                      {"axis", weft_int(0)}};
  REQUIRE_OK(weft_scan(queue, x, y, products, nullptr));
  CHECK(read(y) == Floats{1, 1, 1, 3, 1, 2});
}

TEST_CASE_FIXTURE(CApi, "C: a decoder's operations") {
  const weft_view* x = array({1, 0, 3, 4}, {2, 2});
  const weft_view* y = zeros({2, 2});
  const weft_view* places = array<int>({1, 0});
  const List interleaved{{"pairing", weft_text("interleaved")}};
  REQUIRE_OK(weft_rope(queue, x, places, y, interleaved, nullptr));
  CHECK(read(y)[1] == doctest::Approx(std::sin(1.0)));
  REQUIRE_OK(weft_scatter(queue, x, places, y, List{{"axis", weft_int(1)}}, nullptr));
  CHECK(read(y) == Floats{0, 1, 4, 3});

  const weft_view* order = zeros<int>({2, 2});
  REQUIRE_OK(weft_argsort(queue, x, order, nullptr, nullptr));
  CHECK(read<int>(order) == Ints{1, 0, 0, 1});
  REQUIRE_OK(weft_top_k(queue, x, y, order, List{{"axis", weft_int(0)}}, nullptr));
  CHECK(read(y) == Floats{3, 4, 1, 0});
  REQUIRE_OK(weft_sample(queue, x, places, List{{"temperature", weft_int(0)}}, nullptr));
  CHECK(read<int>(places) == Ints{0, 1});
  const List only{{"low", weft_int(-5)}, {"high", weft_int(-4)}, {"source.seed", weft_uint(1)}};
  REQUIRE_OK(weft_random(queue, places, only, nullptr));
  CHECK(read<int>(places) == Ints{-5, -5});
}

TEST_CASE_FIXTURE(CApi, "C: quantised weights") {
  Floats numbers(32, 2);
  numbers.resize(64, -8);
  const weft_view* x = array(numbers, {2, 32});
  weft_view weights = *x;
  weights.memory = zeros({10})->memory;
  weights.type = WEFT_Q4_0;
  weights.offset = 4;
  REQUIRE_OK(weft_quantize(queue, x, &weights, nullptr, nullptr));
  const weft_view* back = zeros({2, 32});
  REQUIRE_OK(weft_dequantize(queue, &weights, back, nullptr, nullptr));
  CHECK(read(back) == numbers);
  REQUIRE_OK(weft_gather(queue, &weights, array<int>({1, 1}), back, nullptr, nullptr));
  CHECK(read(back) == Floats(64, -8));

  const std::array<std::size_t, 2> shape{32, 2}, strides{1, 32}, gaps{1, 64};
  weft_view turned{weights.memory, WEFT_Q4_0, 2, shape.data(), strides.data(), 4};
  const weft_view* y = zeros({2, 2});
  REQUIRE_OK(weft_gemm(queue, x, &turned, y, nullptr, nullptr));
  CHECK(read(y) == Floats{128, -512, -512, 2048});

  const auto refusal = [&](const weft_view* a) {
    CHECK(weft_gemm(queue, a, &turned, y, nullptr, nullptr) == WEFT_INVALID_ARGUMENT);
    return std::string{weft_error_message()};
  };
  CHECK_CONTAINS(refusal(&weights), "'a' cannot be quantised");
  turned.offset = 6;
  CHECK_CONTAINS(refusal(x), "'b': q4_0 weights of the shape 2x32 take 36 bytes", "has 34");
  turned.strides = gaps.data();
  CHECK_CONTAINS(refusal(x), "'b'", "cannot have the strides 1x64");
}

TEST_CASE_FIXTURE(CApi, "C: compaction, sorts and the histogram") {
  const weft_view* keys = array<int>({7, 3, 9, 3});
  const weft_view* sorted = zeros<int>({4});
  const weft_view* count = zeros<int>({1});
  REQUIRE_OK(weft_compact(queue, keys, array<int>({0, 1, 1, 0}), sorted, count, nullptr, nullptr));
  CHECK(read<int>(sorted) == Ints{3, 9, 0, 0});
  CHECK(read<int>(count) == Ints{2});

  REQUIRE_OK(weft_sort(queue, keys, sorted, nullptr, nullptr));
  CHECK(read<int>(sorted) == Ints{3, 3, 7, 9});
  const weft_view* moved = zeros({4});
  REQUIRE_OK(weft_sort_by_key(queue, keys, array({1, 2, 3, 4}), sorted, moved,
                              List{{"descending", weft_int(1)}}, nullptr));
  CHECK(read<int>(sorted) == Ints{9, 7, 3, 3});
  CHECK(read(moved) == Floats{3, 1, 2, 4});

  const weft_view* bins = zeros<unsigned>({2});
  const List range{{"lower", weft_int(2)}, {"upper", weft_double(8)}};
  REQUIRE_OK(weft_histogram(queue, keys, bins, range, nullptr));
  CHECK(read<unsigned>(bins) == std::vector{2U, 1U});
}

TEST_CASE_FIXTURE(CApi, "C: copies, indexing and the stencil") {
  weft_view* x = array({1, 2, 3, 4, 5, 6}, {2, 3});
  const weft_view* turned = zeros({3, 2});
  REQUIRE_OK(weft_transpose(queue, x, turned, nullptr, nullptr));
  CHECK(read(turned) == Floats{1, 4, 2, 5, 3, 6});

  const std::size_t two = 2, stride = 3;
  const weft_view column{x->memory, WEFT_F32, 1, &two, &stride, 1};
  const weft_view* pair = zeros({2});
  REQUIRE_OK(weft_copy(queue, &column, pair, nullptr, nullptr));
  CHECK(read(pair) == Floats{2, 5});

  const weft_view* indices = array<int>({1, 7});
  const List unchecked{{"check_indices", weft_int(0)}};
  const weft_view* y = zeros({2, 3});
  CHECK_CONTAINS(refusal(weft_gather(queue, x, indices, y, nullptr, nullptr)), "gather", "7");
  REQUIRE_OK(weft_gather(queue, x, indices, y, unchecked, nullptr));
  CHECK(read(y) == Floats{4, 5, 6, 0, 0, 0});
  REQUIRE_OK(weft_scatter_add(queue, x, indices, y, unchecked, nullptr));
  CHECK(read(y) == Floats{4, 5, 6, 1, 2, 3});

  const List convolution{{"border", weft_text("mirror")}, {"flip", weft_int(1)}};
  REQUIRE_OK(weft_stencil(queue, x, array({1, 0, 0}), y, convolution, nullptr));
  CHECK(read(y) == Floats{2, 3, 2, 5, 6, 5});
}

TEST_CASE_FIXTURE(CApi, "C: Fourier transforms") {
  const weft_view *image = array({1, 2, 3, 4}, {2, 2}), *spectrum = zeros({2, 2, 2});
  const List both{{"axes", weft_int(0)}, {"axes", weft_int(1)}, {"norm", weft_text("ortho")}};
  REQUIRE_OK(weft_rfft(queue, image, spectrum, both, nullptr));
  CHECK(read(spectrum) == Floats{5, 0, -1, 0, -2, 0, 0, 0});
  REQUIRE_OK(weft_fft(queue, spectrum, spectrum, nullptr, nullptr));
  CHECK(read(spectrum) == Floats{4, 0, 6, 0, -2, 0, -2, 0});
  REQUIRE_OK(weft_ifft(queue, spectrum, spectrum, nullptr, nullptr));
  const weft_view* again = zeros({2, 2});
  REQUIRE_OK(weft_irfft(queue, spectrum, again, both, nullptr));
  CHECK(read(again) == Floats{1, 2, 3, 4});
}

TEST_CASE_FIXTURE(CApi, "C: sparse matrices and graphs") {
  const weft_view* offsets = array<int>({0, 1, 3, 3});
  const weft_view* indices = array<int>({1, 0, 2});
  weft_csr* matrix = nullptr;
  CHECK_CONTAINS(refusal(weft_csr_create(queue, 2, offsets, indices, nullptr, &matrix)),
                 "has the column 2");

  REQUIRE_OK(weft_csr_create(queue, 3, offsets, indices, array({2, 3, 4}), &matrix));
  const weft_view* y = array({1, 1, 1});
  const List factors{{"alpha", weft_int(2)}, {"beta", weft_float(0.5)}};
  REQUIRE_OK(weft_spmv(queue, matrix, array({1, 10, 100}), y, factors, nullptr));
  CHECK(read(y) == Floats{40.5, 806.5, 0.5});
  weft_csr_release(matrix);

  REQUIRE_OK(weft_csr_create(queue, 3, offsets, indices, nullptr, &matrix));
  const weft_view* levels = zeros<int>({3});
  REQUIRE_OK(weft_bfs(queue, matrix, 1, levels, nullptr, nullptr));
  CHECK(read<int>(levels) == Ints{1, 0, 1});
  weft_csr_release(matrix);
}

TEST_CASE_FIXTURE(CApi, "C: products and attention") {
  const weft_view* a = array({1, 2, 3, 4}, {2, 2});
  const weft_view* c = array({1, 1, 1, 1}, {2, 2});
  const List options{{"alpha", weft_int(2)},
                     {"beta", weft_int(-3)},
                     {"activation", weft_text("relu")},
                     {"allow_tf32", weft_int(0)}};
  REQUIRE_OK(weft_gemm(queue, a, array({0, 1, 1, 0}, {2, 2}), c, options, nullptr));
  CHECK(read(c) == Floats{1, 0, 5, 3});
  const List long_bias{{"bias", weft_array(zeros({7}))}};
  CHECK_CONTAINS(refusal(weft_gemm(queue, a, a, c, long_bias, nullptr)), "bias", "7");

  const std::vector<std::size_t> head{1, 1, 2, 1};
  const weft_view* out = zeros(head);
  const List causal{{"causal", weft_int(1)}, {"scale", weft_double(std::log(3))}};
  REQUIRE_OK(weft_attention(queue, array({5, 1}, head), array({0, 1}, head), array({4, 8}, head),
                            out, causal, nullptr));
  check_near(read(out), {4, (4 + 3 * 8) / 4.0});

  const auto refusal_of = [&](const List& list) {
    return refusal(
        weft_attention(queue, zeros(head), zeros(head), zeros(head), out, list, nullptr));
  };
  CHECK_CONTAINS(refusal_of({{"window", weft_int(0)}}), "the window is 0");
  CHECK_CONTAINS(refusal_of({{"bias", weft_array(zeros({7}))}}), "'bias' has the shape 7");
  for (const char* name : {"mask", "key_lengths", "query_lengths"})
    CHECK_CONTAINS(refusal_of({{name, weft_array(zeros({1}))}}), name, "is f32");
}

TEST_CASE_FIXTURE(CApi, "C: softmax and the norms") {
  const weft_view* x = array({1, 7}, {1, 2});
  const weft_view* y = zeros({1, 2});
  REQUIRE_OK(weft_softmax(queue, x, y, nullptr, nullptr));
  check_near(read(y), {1 / (1 + std::exp(6)), 1 / (1 + std::exp(-6))});

  const List affine{{"weight", weft_array(array({2, 4}))},
                    {"bias", weft_array(array({10, 20}))},
                    {"epsilon", weft_int(7)}};
  REQUIRE_OK(weft_layer_norm(queue, x, y, affine, nullptr));
  check_near(read(y), {-0.75 * 2 + 10, 0.75 * 4 + 20});
  REQUIRE_OK(weft_rms_norm(queue, x, y, affine, nullptr));
  check_near(read(y), {2 / std::sqrt(32) + 10, 28 / std::sqrt(32) + 20});
  REQUIRE_OK(weft_batch_norm(queue, x, "given", array({0, 1}), array({9, 2}), y, affine, nullptr));
  check_near(read(y), {0.25 * 2 + 10, 2 * 4 + 20});
}

TEST_CASE_FIXTURE(CApi, "C: convolution and pooling, and their shapes") {
  using Sizes = std::vector<std::size_t>;
  const weft_view* image = array({1, 2, 3, 4, 5, 6}, {1, 1, 2, 3});
  const weft_view* weights = array({1, 10}, {1, 1, 1, 2});
  const List convolution{{"stride.height", weft_int(2)},
                         {"padding.width", weft_int(1)},
                         {"dilation", weft_int(2)},
                         {"bias", weft_array(array({-5}))},
                         {"activation", weft_text("relu")}};
  Sizes shape(4);
  REQUIRE_OK(weft_conv2d_shape(image->shape, weights->shape, convolution, shape.data()));
  REQUIRE(shape == Sizes{1, 1, 1, 3});
  const weft_view* output = zeros(shape);
  REQUIRE_OK(weft_conv2d(queue, image, weights, output, convolution, nullptr));
  CHECK(read(output) == Floats{15, 26, 0});

  const weft_view* row = array({1, 2}, {1, 1, 1, 2});
  const weft_view* sum = array({300}, {1, 1, 1, 1});
  const List shortcut{{"residual", weft_array(sum)}};
  REQUIRE_OK(weft_conv2d_shape(row->shape, weights->shape, shortcut, shape.data()));
  REQUIRE_OK(weft_conv2d(queue, row, weights, sum, shortcut, nullptr));
  CHECK(read(sum) == Floats{321});

  const List pooling{{"window", weft_int(2)},
                     {"stride.width", weft_int(1)},
                     {"padding.width", weft_int(1)},
                     {"counts_padding", weft_int(0)}};
  REQUIRE_OK(weft_pool2d_shape(image->shape, pooling, shape.data()));
  REQUIRE(shape == Sizes{1, 1, 1, 4});
  output = zeros(shape);
  REQUIRE_OK(weft_pool2d(queue, "average", image, output, pooling, nullptr));
  check_near(read(output), {2.5, 3, 4, 4.5});
}

}  // namespace weft::test
