// What each pass fuses and what it leaves, always against the plain calls' results.
#include "graph/fusable.hpp"
#include "program/matrix_unit.hpp"

namespace weft::test {
namespace {

/// It may still take several launches, as split-K does.
void check_fused(Workspace& room, const Calls& calls) {
  const std::string text = to_string(room.check(calls));
  INFO(text);
  CHECK(std::ranges::count(text, '\n') == 2);
  CHECK_CONTAINS(text, ", fused");
}

bool has_matrix_unit() {
  return program::find_matrix_unit(graph_queue().device().info()) != nullptr;
}

/// One for each of the device's kernels of few rows.
std::vector<Linear> few_rows() {
  using enum Scalar;
  std::vector<Linear> all{{.type = f16}, {.rows = 3, .variant = "portable"}};
  if (!long_form()) return all;
  all.push_back({.rows = 2, .type = bf16, .is_row_major = true, .variant = "portable"});
  all.push_back({.columns = 1056, .depth = 5000, .type = bf16});
  for (const Quantization format : {Quantization::q8_0, Quantization::q4_0}) {
    all.push_back({.depth = 608, .type = f16, .format = format});
    all.push_back({.rows = 3, .columns = 2080, .depth = 2304, .type = bf16, .format = format});
    all.push_back({.rows = 2, .columns = 1184, .depth = 768, .type = bf16, .format = format});
    all.push_back({.columns = 9024, .depth = 4352, .type = f16, .format = format});
    all.push_back({.rows = 2, .format = format, .variant = "portable"});
  }
  return all;
}

template <class Check>
void for_each_linear(const std::vector<Linear>& all, const Check& check) {
  for (const Linear& linear : all) {
    INFO(linear.name());
    Workspace room;
    check(room, linear);
  }
}

}  // namespace

TEST_CASE("a chain of elementwise calls becomes one kernel, and its temporaries go") {
  Workspace room;
  const View a = room.array({7, 33}), row = room.array(Shape{33}).broadcast({7, 33}),
             y = room.array({33, 7});
  const Graph graph = room.check([&] {
    const View first = room.temporary({7, 33}), second = room.temporary({7, 33}, Scalar::f16);
    add(room.queue, a, row, first);
    evaluate(room.queue, first * first - 0.25, second);
    evaluate(room.queue, second.transposed() + y, y);
  });
  CHECK(graph.commands() == 1);
  CHECK(graph.temporary_bytes() == 0);
  CHECK_CONTAINS(to_string(graph), "3 calls as 1 command",
                 "1 add + 2 evaluate + 3 evaluate, fused");
}

TEST_CASE("a fused chain rounds and truncates where its stores would have") {
  Queue& queue = graph_queue();
  const auto x = queue.upload(std::vector{2.75F, -2.75F, 2049.0F});
  const Buffer<float> y{queue.context(), 3};
  const Graph graph = queue.record([&] {
    const auto whole = queue.allocate<int>(3);
    const auto narrow = queue.allocate<Half>(3);
    evaluate(queue, View{x} * 1, whole);
    evaluate(queue, View{whole} * 1, narrow);
    evaluate(queue, View{narrow} + 0.5, y);
  });
  queue.replay(graph);
  CHECK(graph.commands() == 1);
  CHECK(queue.download(y) == std::vector{2.5F, -1.5F, 2048.5F});
}

TEST_CASE("elementwise work goes into the reduction that reads it") {
  Workspace room;
  const View a = room.array({5, 40}), sums = room.array(Shape{5});
  check_fused(room, [&] {
    const View squares = room.temporary({5, 40});
    evaluate(room.queue, a * a, squares);
    reduce(room.queue, squares, sums, {.axis = 1});
  });
}

TEST_CASE("a graph says why it did not fuse, and still gives the plain calls' results") {
  Workspace room;
  Queue& queue = room.queue;
  const View a = room.array({8, 8}), b = room.array({8, 8}), y = room.array({8, 8});
  const auto reason = [&](const std::function<void(const View&)>& rest) {
    return to_string(room.check([&] {
      const View sum = room.temporary({8, 8});
      add(queue, a, b, sum);
      rest(sum);
    }));
  };
  CHECK_CONTAINS(to_string(room.check([&] {
                   add(queue, a, a, b);
                   add(queue, b, b, y);
                 })),
                 "not fused with add: the application keeps the result");
  CHECK_CONTAINS(reason([&](const View& sum) {
                   add(queue, sum, b, y);
                   add(queue, sum, a, b);
                 }),
                 "other calls read the result");
  CHECK_CONTAINS(reason([&](const View& sum) {
                   add(queue, y, y, a);
                   add(queue, sum, b, y);
                 }),
                 "add comes between them");
  CHECK_CONTAINS(reason([&](const View& sum) { add(queue, sum.transposed(), b, a); }),
                 "they would overwrite what they read");
}

TEST_CASE("stores that nothing reads are removed, but not those that the application sees") {
  Workspace room;
  const View a = room.array(Shape{64}), y = room.array(Shape{64}), z = room.array(Shape{64});
  const Graph graph = room.check([&] {
    const View first = room.temporary(Shape{64}), second = room.temporary(Shape{64});
    add(room.queue, a, a, first);
    softmax(room.queue, first, second);
    add(room.queue, a, z, y);
    add(room.queue, a, a, y);
    add(room.queue, a, a, z);
    add(room.queue, a.slice(0, 0, 63), y.slice(0, 0, 63), z.slice(0, 0, 63));
  });
  CHECK(graph.commands() == 3);
  CHECK_CONTAINS(to_string(graph), "1 add, removed", "2 softmax, removed", "3 add, removed");
}

TEST_CASE("without fusion a graph keeps every call, and its temporaries share memory") {
  Workspace room;
  const View y = room.array(Shape{1024});
  const Graph graph = room.check(
      [&] {
        View last = y;
        for (int i = 0; i < 10; ++i) {
          const View next = room.temporary(Shape{1024});
          add(room.queue, last, y, next);
          last = next;
        }
        add(room.queue, last, y, y);
      },
      {.fuse = false});
  CHECK(graph.commands() == 11);
  CHECK(graph.temporary_bytes() == 2 * 1024 * sizeof(float));
}

TEST_CASE("elementwise work becomes a product's epilogue") {
  std::vector<Linear> all = few_rows();
  all.push_back({.rows = 37, .columns = 50, .depth = 72});
  if (long_form()) {
    for (const std::string_view variant : {"", "portable", "naive"})
      all.push_back({.rows = 137, .columns = 152, .type = Scalar::f16, .variant = variant});
    all.push_back({.rows = 1024, .columns = 1024, .depth = 128, .type = Scalar::bf16});
    all.push_back({.rows = 520, .columns = 520, .is_row_major = true});
    all.push_back({.rows = 40, .columns = 40, .depth = 8192, .type = Scalar::f16});
    all.push_back({.rows = 300, .columns = 2, .type = Scalar::f16});
    for (const std::size_t rows : {16U, 200U})
      all.push_back({.rows = rows, .type = Scalar::f16, .format = Quantization::q4_0});
    if (has_matrix_unit())
      all.push_back({.rows = 137, .columns = 152, .type = Scalar::f16, .variant = "mma"});
  }
  for_each_linear(all, [](Workspace& room, const Linear& linear) {
    check_fused(room, product_and_epilogue(room, linear));
  });
}

TEST_CASE("elementwise work becomes a convolution's epilogue") {
  std::vector<ResidualBlock> all{{}};
  if (long_form()) {
    for (const std::string_view variant : {"", "portable"}) {
      all.push_back({.is_nhwc = false, .variant = variant});
      all.push_back({.filters = 16, .groups = 16, .variant = variant});
      all.push_back({.filters = 16, .groups = 16, .is_nhwc = false, .variant = variant});
      all.push_back({.channels = 3, .side = 40, .type = Scalar::f16, .variant = variant});
      all.push_back({.channels = 256, .variant = variant});
      all.push_back({.channels = 24, .groups = 6, .type = Scalar::f16, .variant = variant});
    }
    all.push_back({.channels = 64, .filters = 64, .side = 56, .type = Scalar::f16});
    all.push_back({.channels = 512, .filters = 128, .side = 7, .type = Scalar::f16});
    if (has_matrix_unit()) all.push_back({.type = Scalar::bf16, .variant = "mma"});
  }
  for (const ResidualBlock& block : all) {
    INFO(block.name());
    Workspace room;
    check_fused(room, block.in(room));
  }
}

TEST_CASE("a gated activation goes into a product of few rows") {
  for_each_linear(few_rows(), [](Workspace& room, const Linear& linear) {
    check_fused(room, gated_product(room, linear, false));
    if (long_form()) room.check(gated_product(room, linear, true));
  });
  for_each_linear({{.type = Scalar::f16}}, [](Workspace& room, const Linear& linear) {
    check_fused(room, gated_product(room, linear, true));
  });
}

TEST_CASE("a norm goes into a product of few rows, however large or small its numbers") {
  for_each_linear(few_rows(), [](Workspace&, const Linear& linear) {
    for (const bool is_layer_norm : {false, true}) {
      for (const double size : {1.0, 1e30, 1e-30}) {
        CAPTURE(size);
        Workspace room;
        if (long_form() || is_layer_norm == (linear.rows > 1))
          check_fused(room, norm_and_product(room, linear, is_layer_norm, size));
      }
    }
  });
}

TEST_CASE("a norm stays apart from a product of many rows") {
  Workspace room;
  const Graph graph = room.check(norm_and_product(room, {.rows = 37, .columns = 50}, false));
  CHECK_CONTAINS(to_string(graph), "not fused with gemm: the kernel for these sizes");
}

TEST_CASE("RoPE stays apart from an append that would overwrite its input") {
  Workspace room;
  const View x = room.array({2, 64}), y = room.array({2, 64}), positions = room.integers({1, 0});
  const Graph graph = room.check([&] {
    rope(room.queue, x, positions, y);
    scatter(room.queue, y, positions, x, {.check_indices = false});
  });
  CHECK_CONTAINS(to_string(graph), "they would overwrite what they read");
}

TEST_CASE("RoPE goes with the append, and both into a product of few rows") {
  for (const RopePairing pairing : {RopePairing::halves, RopePairing::interleaved}) {
    Workspace alone;
    check_fused(alone, rope_and_append(alone, alone.array({37, 4, 24}, Scalar::f16), pairing));
    for_each_linear(few_rows(), [&](Workspace& room, const Linear& linear) {
      if (pairing == RopePairing::halves && (long_form() || linear.rows == 1))
        check_fused(room, product_and_rope(room, linear, pairing));
      else if (long_form() || (pairing == RopePairing::interleaved && linear.rows > 1))
        room.check(product_and_rope(room, linear, pairing));
    });
  }
}

}  // namespace weft::test
