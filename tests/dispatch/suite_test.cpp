#include <cmath>
#include <thread>

#include <weft/weft.hpp>

#include "support/device.hpp"
#include "verify/trial.hpp"

namespace weft::test {

TEST_CASE("gemm works on the blocks of one matrix, and on slices") {
  Queue queue = make_queue();
  const auto buffer =
      queue.upload(std::vector<float>{-1, /**/ 1, 2, 5, 6, 1, 1, /**/ 3, 4, 7, 8, 1, 1});
  const View whole{buffer.slice(1, 12), {2, 6}};
  gemm(queue, whole.slice(1, 0, 2).transposed(), whole.slice(1, 2, 2), whole.slice(1, 4, 2),
       {.alpha = 2, .beta = -1});
  CHECK(queue.download(buffer) == std::vector<float>{-1, 1, 2, 5, 6, 51, 59, 3, 4, 7, 8, 75, 87});
}

TEST_CASE("gemm with alpha 0 does not read a and b") {
  Queue queue = make_queue();
  const auto nan = queue.upload(std::vector<float>(4, NAN));
  const auto c = queue.upload(counting<float>(4));
  gemm(queue, {nan, {2, 2}}, {nan, {2, 2}}, {c, {2, 2}}, {.alpha = 0, .beta = 3});
  CHECK(queue.download(c) == std::vector<float>{0, 3, 6, 9});
}

TEST_CASE("the suite explains mistakes") {
  Queue queue = make_queue();
  const Buffer<float> x{queue.context(), 12}, y{queue.context(), 12};
  const Buffer<int> ints{queue.context(), 12};
  const Buffer<float> foreign{Context{queue.device()}, 12};
  CHECK_CONTAINS(error_of([&] {
                   gemm(queue, {x, {3, 4}}, {x, {3, 4}}, {y, {3, 4}});
                 }),
                 "a (3x4) by b (3x4) into c (3x4)");
  CHECK_CONTAINS(error_of([&] { gemm(queue, x, x, y); }), "'a'", "matrix");
  CHECK_CONTAINS(error_of([&] {
                   gemm(queue, {x, {3, 3}}, {ints, {3, 3}}, {y, {3, 3}});
                 }),
                 "'b' is i32");
  CHECK_CONTAINS(error_of([&] {
                   gemm(queue, {x, {3, 3}}, {y, {3, 3}}, {y, {3, 3}});
                 }),
                 "'c' overlaps 'b'");
  CHECK_CONTAINS(error_of([&] { add(queue, x, x.slice(0, 5), y); }), "12 and 5");
  CHECK_CONTAINS(error_of([&] { add(queue, x, ints, y); }), "f32 and i32");
  CHECK_CONTAINS(error_of([&] { add(queue, x, foreign, y); }), "'b'", "another context");
  CHECK_CONTAINS(error_of([&] { add(queue, x, x, y, {.variant = "turbo"}); }), "'turbo'",
                 "cpu, portable");
  CHECK_CONTAINS(error_of([&] { copy(queue, x.slice(0, 5), x.slice(2, 5)); }),
                 "'to' overlaps 'from'");
  CHECK_CONTAINS(error_of([&] { copy(queue, x, {y, {12}, {0}}); }), "overlaps itself");
}

TEST_CASE("threads share the suite, and add works in place") {
  const Context context{select_device()};
  const auto work = [&](std::vector<float>& result) {
    Queue queue{context};
    const auto sum = queue.upload(std::vector<float>(100)),
               step = queue.upload(counting<float>(100));
    for (int i = 0; i < 50; ++i) add(queue, sum, step, sum);
    result = queue.download(sum);
  };
  std::vector<float> first, second;
  std::thread other{work, std::ref(first)};
  work(second);
  other.join();
  CHECK(first[99] == 50 * 99);
  CHECK(first == second);
}

TEST_CASE("a plan's steps keep their order on an out-of-order queue, and are timed as one") {
  SKIP_UNLESS(select_device().info().has_out_of_order_queues,
              "the device has no out-of-order queues");
  Queue queue = make_queue({.profiling = true, .out_of_order = true});
  const std::size_t size = 200;
  const auto ones = queue.upload(std::vector<float>(size * size, 1));
  const Buffer<float> c{queue.context(), ones.size()};
  for (const double alpha : {1.0, 2.0, 3.0}) {
    const Event done = gemm(queue, {ones, {size, size}}, {ones, {size, size}}, {c, {size, size}},
                            {.alpha = alpha});
    CHECK(queue.after({done}).download(c) ==
          std::vector(c.size(), static_cast<float>(200 * alpha)));
    CHECK(done.timing().milliseconds() > 0);
  }
}

namespace {

/// The portable add, planned for a problem that is not quite the one given.
template <std::size_t count, std::size_t a_offset = 0>
dispatch::Plan plan_faulty_add(const dispatch::Problem& problem, dispatch::Planner& planner) {
  dispatch::Problem other = problem;
  for (std::size_t i = 0; i < 3; ++i) other.operands[i].layout.shape[0] = count;
  other.operands[0].layout.offset = a_offset;
  return find_variant(ops::add_operation, "portable").plan(other, planner);
}

std::string failure_of(decltype(dispatch::Variant::plan) plan, std::size_t count) {
  const dispatch::Variant variant{"faulty", dispatch::runs_anywhere, plan};
  const std::array variants{&variant};
  dispatch::Operation operation = ops::add_operation;
  operation.variants = variants;
  const verify::Contract& add = verify::find_contract("add");
  const verify::Contract faulty{operation, add.cost, add.reference};
  Queue queue = make_queue();
  verify::Trial trial{queue, faulty, add.bench_case({std::array{count}, Scalar::f32})};
  return trial.verify(trial.call(variant));
}

}  // namespace

TEST_CASE("verification catches a wrong, a missing and a stray element") {
  CHECK(failure_of(plan_faulty_add<100>, 100).empty());
  CHECK_CONTAINS(failure_of(plan_faulty_add<100, 1>, 100), "sum[0] is", "should be");
  CHECK_CONTAINS(failure_of(plan_faulty_add<99>, 100), "sum[99] is", "nan");
  CHECK_CONTAINS(failure_of(plan_faulty_add<499'999>, 500'000), "499999");

  verify::HostArray array{{Scalar::f32, {{3}, {2}, 1}}};
  array.randomize(0);
  array.bytes()[2 * sizeof(float)] = std::byte{0};
  CHECK(array.take_stray_write() == 2);
}

}  // namespace weft::test
