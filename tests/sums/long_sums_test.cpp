// Sums of very many equal terms, whose roundings all go one way, in every variant. In sequence, a
// million of 0.1f come out 1% too large, and ones stop at 2^24.
#include <algorithm>
#include <cmath>
#include <functional>

#include <weft/weft.hpp>

#include "program/loop_limit.hpp"
#include "support/device.hpp"

namespace weft::test {
namespace {

/// `count` terms of one value, and the variant that is to add them.
struct Terms {
  Queue& queue;
  std::size_t count;
  float value;
  std::string variant;

  template <class T = float>
  View filled(const Shape& shape, std::type_identity_t<T> number) const {
    const Buffer<T> buffer{queue.context(), Layout::packed(shape).count()};
    queue.fill(buffer, number);
    return {buffer, shape};
  }

  /// The last number in a view's buffer.
  double last(const View& view) const {
    const Buffer<float> buffer{view.buffer()};
    return queue.download(buffer.slice(buffer.size() - 1, 1)).front();
  }
};

/// `sum` gives the terms' total by one operation.
void check_sums(std::string_view operation, double tolerance,
                const std::function<double(const Terms&)>& sum) {
  Queue queue = make_queue();
  std::vector<std::pair<std::size_t, float>> inputs{{1'000'000, 0.1F}};
  // These two leave a sum to a single work-item, which would take too long.
  if (long_form() && operation != "conv2d" && operation != "stencil")
    inputs.emplace_back(20'000'000, 1.0F);
  const auto operations = suite::operations();
  for (const std::string& variant :
       std::ranges::find(operations, operation, &suite::OperationInfo::name)->variants) {
    for (const auto& [count, value] : inputs) {
      INFO(std::string{operation}, " (", variant, ") of ", count);
      try {
        const double total = sum({queue, count, value, variant});
        CHECK(std::abs(total / (static_cast<double>(count) * value) - 1) < tolerance);
      } catch (const InvalidArgument& error) {
        const bool is_cut_off = program::breaks_long_loops(queue.device()) &&
                                std::string{error.what()}.find("long loops") != std::string::npos;
        if (is_cut_off) continue;
        CHECK_CONTAINS(error.what(), "the variant '" + variant + "' of", "cannot run on");
        CHECK((variant != "portable" || program::breaks_long_loops(queue.device())));
      }
    }
  }
}

}  // namespace

TEST_CASE("long running sums are accurate along rows and down columns") {
  for (const Operator& op : {Operator::sum(), Operator{"a + b", "0"}}) {
    for (const auto& [others, axis] : {std::pair<std::size_t, std::size_t>{1, 1}, {9, 1}, {9, 0}}) {
      INFO(others, " rows, axis ", axis);
      check_sums("scan", 1e-6, [&op, others = others, axis = axis](const Terms& terms) {
        const View x = terms.filled(Shape{others}.with(axis, terms.count), terms.value);
        scan(terms.queue, x, x, {.op = op, .axis = axis, .variant = terms.variant});
        return terms.last(x);
      });
    }
    if (!long_form()) break;
  }
}

TEST_CASE("so they are down so many columns that each gets a work-item") {
  Queue queue = make_queue();
  const std::size_t columns = 64 * queue.device().info().compute_units, rows = 30'000;
  const Terms terms{queue, rows, 0.1F, "portable"};
  const View x = terms.filled({rows, columns}, 0.1F);
  scan(queue, x, x, {.axis = 0, .variant = "portable"});
  CHECK(std::abs(terms.last(x) / 3000 - 1) < 1e-6);
}

TEST_CASE("long reductions are accurate along rows and down columns") {
  for (const std::size_t axis : {0U, 1U}) {
    check_sums("reduce", 1e-5, [&](const Terms& terms) {
      const View x = terms.filled(Shape{9}.with(axis, terms.count), terms.value);
      const View totals = terms.filled({9}, 0);
      reduce(terms.queue, x, totals, {.axis = axis, .variant = terms.variant});
      return terms.last(totals);
    });
  }
}

TEST_CASE("the sums within softmax and the norms are accurate") {
  SKIP_UNLESS(long_form(), "WEFT_TEST_LONG is not set");
  check_sums("softmax", 1e-6, [](const Terms& terms) {
    const View x = terms.filled({terms.count}, 0);
    softmax(terms.queue, x, x, {.variant = terms.variant});
    return terms.value / terms.last(x);
  });
  check_sums("rms_norm", 1e-6, [](const Terms& terms) {
    const View x = terms.filled({terms.count}, terms.value);
    rms_norm(terms.queue, x, x, {.epsilon = 0, .variant = terms.variant});
    return terms.last(x) * terms.value * static_cast<double>(terms.count);
  });
}

TEST_CASE("the average of a huge window is accurate") {
  for (const std::size_t channels : {1U, 8U}) {
    check_sums("pool2d", 2e-6, [&](const Terms& terms) {
      const View pixels = terms.filled({1, terms.count / 1000, 1000, channels}, terms.value);
      const View means = terms.filled({1, channels, 1, 1}, 0);
      pool2d(terms.queue, Pooling::average, pixels.permuted({0, 3, 1, 2}), means,
             {.variant = terms.variant});
      return terms.last(means) * static_cast<double>(terms.count);
    });
  }
}

TEST_CASE("a sparse matrix's huge row is accurate") {
  check_sums("spmv", 1e-5, [](const Terms& terms) {
    const auto offsets = terms.queue.upload(std::vector{0, static_cast<int>(terms.count)});
    const CsrMatrix a{terms.queue, 1, offsets, terms.filled<int>({terms.count}, 0),
                      terms.filled({terms.count}, terms.value)};
    const View y = terms.filled({1}, 0);
    spmv(terms.queue, a, terms.filled({1}, 1), y, {.variant = terms.variant});
    return terms.last(y);
  });
}

TEST_CASE("very many updates to rows that take turns are accurate") {
  SKIP_UNLESS(select_device().info().has_fp64, "the device has no f64");
  check_sums("scatter_add", 1e-7, [](const Terms& terms) {
    const View rows{terms.queue.upload(std::vector{0, 2})};
    const View target = terms.filled({3}, -0.0F);
    scatter_add(terms.queue, terms.filled({terms.count, 2}, terms.value),
                rows.broadcast({terms.count, 2}), target, {.variant = terms.variant});
    CHECK(std::signbit(terms.queue.download(Buffer<float>{target.buffer()})[1]));
    return terms.last(target);
  });
}

TEST_CASE("so they are in a large table, among updates to all its other rows") {
  SKIP_UNLESS(select_device().info().has_fp64, "the device has no f64");
  for (const bool checks : {true, false}) {
    check_sums("scatter_add", 1e-7, [checks](const Terms& terms) {
      // Every other update goes to the last row.
      std::vector<int> rows(2 * terms.count, static_cast<int>(terms.count));
      for (std::size_t i = 0; i < terms.count; ++i) rows[2 * i] = static_cast<int>(i);
      const View target = terms.filled({terms.count + 1, 2}, 0);
      scatter_add(terms.queue, terms.filled({1}, terms.value).broadcast({rows.size(), 2}),
                  terms.queue.upload(rows), target,
                  {.check_indices = checks, .variant = terms.variant});
      const auto sums = terms.queue.download(Buffer<float>{target.buffer()});
      CHECK(std::ranges::count(sums, terms.value) == std::ssize(rows));
      return sums.back();
    });
  }
}

TEST_CASE("with no crowded row each update is added once, and a bad index changes nothing") {
  Queue queue = make_queue();
  std::vector<int> rows = counting<int>(100'000);
  const auto target = queue.upload(std::vector(rows.size(), 1.0F));
  const auto updates = queue.upload(std::vector(rows.size(), 2.0F));
  scatter_add(queue, updates, queue.upload(rows), target);
  rows.back() = -1;
  CHECK_CONTAINS(error_of([&] { scatter_add(queue, updates, queue.upload(rows), target); }),
                 "indices[99999] is -1");
  CHECK(std::ranges::count(queue.download(target), 3.0F) == 100'000);
}

TEST_CASE("a convolution with very long filters is accurate") {
  for (const std::size_t filters : {1U, 8U}) {
    check_sums("conv2d", 1e-5, [&](const Terms& terms) {
      const View y = terms.filled({1, filters, 1, 1}, 0);
      conv2d(terms.queue, terms.filled({1, terms.count / 4, 2, 2}, terms.value),
             terms.filled({1}, 1).broadcast({filters, terms.count / 4, 2, 2}), y,
             {.variant = terms.variant});
      return terms.last(y);
    });
  }
}

TEST_CASE("a stencil with a huge filter is accurate") {
  check_sums("stencil", 2e-6, [](const Terms& terms) {
    const View out = terms.filled({1}, 0);
    stencil(terms.queue, terms.filled({1}, terms.value), terms.filled({terms.count}, 1), out,
            {.border = Border::clamp, .variant = terms.variant});
    return terms.last(out);
  });
}

TEST_CASE("a product over a very long k is accurate") {
  for (const auto& [m, n] : {std::pair<std::size_t, std::size_t>{1, 1}, {1, 8}, {5, 5}}) {
    INFO(m, "x", n);
    check_sums("gemm", 5e-5, [m = m, n = n](const Terms& terms) {
      const View c = terms.filled({m, n}, 0);
      gemm(terms.queue, terms.filled({m, terms.count}, terms.value),
           terms.filled({terms.count, n}, 1), c, {.variant = terms.variant});
      return terms.last(c);
    });
  }
}

TEST_CASE("attention to very many keys is accurate") {
  check_sums("attention", 5e-5, [](const Terms& terms) {
    const View out = terms.filled({1, 1, 1, 4}, 0),
               keys = terms.filled({1, 1, terms.count, 4}, terms.value);
    attention(terms.queue, terms.filled({1, 1, 1, 4}, 0), keys, keys, out,
              {.variant = terms.variant});
    return terms.last(out) * static_cast<double>(terms.count);
  });
}

TEST_CASE(
    "what needs more rounds of a loop than llvmpipe runs is refused there, and right elsewhere") {
  Queue queue = make_queue();
  const Terms terms{queue, 1 << 22, 1, ""};
  const auto check = [&](const char* operation, const std::function<bool()>& is_right) {
    if (program::breaks_long_loops(queue.device()))
      CHECK_CONTAINS(error_of(is_right), operation, "long loops");
    else
      CHECK(is_right());
  };
  check("conv2d", [&] {
    // Groups of one filter are not split along their sums.
    const View y = terms.filled({1, 2, 1, 1}, 0);
    conv2d(queue, terms.filled({1, 2 << 18, 1, 1}, 1), terms.filled({2, 1 << 18, 1, 1}, 1), y,
           {.groups = 2});
    return terms.last(y) == 1 << 18;
  });
  // Vertex 1 is a hub, whose last edge alone leads to vertex 2.
  check("bfs", [&] {
    const int edges = 5'000'000;
    std::vector<int> indices(edges, 1);
    indices.back() = 2;
    const CsrMatrix graph{queue, 3, queue.upload(std::vector{0, 1, edges, edges}),
                          queue.upload(indices)};
    const Buffer<int> levels{queue.context(), 3};
    bfs(queue, graph, 0, levels);
    return queue.download(levels) == std::vector{0, 1, 2};
  });
  // The next call starts afresh.
  CHECK(reduce<float>(queue, terms.filled({1000}, 1)) == 1000);
}

}  // namespace weft::test
