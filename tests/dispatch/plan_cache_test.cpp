#include <weft/ops/copy.hpp>

#include "dispatch/executor.hpp"
#include "ops/common/operations.hpp"
#include "support/device.hpp"

namespace weft::test {
namespace {

using WeakPlan = std::weak_ptr<const dispatch::Prepared>;

/// The plan for a copy, which lives only as long as the cache keeps it.
WeakPlan plan_copy(const Queue& queue, const View& from, const View& to) {
  const std::array views{&from, &to};
  return dispatch::prepare(
      queue, {.operation = ops::copy_operation, .views = views, .variant = "portable"});
}

/// An odd count leaves the units as they are, so there is one program for each type.
template <class T>
WeakPlan plan_copy_of(const Queue& queue, std::size_t odd_count) {
  return plan_copy(queue, Buffer<T>{queue.context(), odd_count},
                   Buffer<T>{queue.context(), odd_count});
}

auto kernel_of(const WeakPlan& plan) {
  return std::weak_ptr{plan.lock()->kernels.at(0).state()};
}

}  // namespace

TEST_CASE("the plan that was used least recently goes first, and plans share their kernels") {
  const Queue queue{Context{select_device()}};
  dispatch::PlanCache::of(queue.context()).set_capacity({.plans = 2});
  const WeakPlan first = plan_copy_of<float>(queue, 3), second = plan_copy_of<float>(queue, 5);
  CHECK(plan_copy_of<float>(queue, 3).lock() == first.lock());
  const WeakPlan third = plan_copy_of<float>(queue, 7);
  CHECK(second.expired());
  REQUIRE(!first.expired());
  CHECK(kernel_of(first).lock() == kernel_of(third).lock());
}

TEST_CASE("the program that was used least recently goes first, with its plans") {
  const Queue queue{Context{select_device()}};
  dispatch::PlanCache::of(queue.context()).set_capacity({.programs = 2});
  const auto words = kernel_of(plan_copy_of<float>(queue, 3));
  const auto bytes = kernel_of(plan_copy_of<std::uint8_t>(queue, 3));
  plan_copy_of<float>(queue, 3);
  const auto shorts = kernel_of(plan_copy_of<std::int16_t>(queue, 3));
  CHECK(bytes.expired());
  CHECK(!words.expired());
  CHECK(!shorts.expired());
}

TEST_CASE("one plan copies to every offset that is aligned alike") {
  Queue queue = make_queue();
  const auto from = queue.upload(counting<float>(8)),
             to = queue.upload(std::vector<float>(128, -1));
  const WeakPlan plan = plan_copy(queue, from, to.slice(4, 8));
  std::vector<float> expected(to.size(), -1);
  for (const std::size_t offset : {4U, 20U, 44U, 116U}) {
    CHECK(plan_copy(queue, from, to.slice(offset, 8)).lock() == plan.lock());
    copy(queue, from, to.slice(offset, 8), {.variant = "portable"});
    for (std::size_t i = 0; i < 8; ++i) expected[offset + i] = static_cast<float>(i);
  }
  CHECK(queue.download(to) == expected);
  CHECK(plan_copy(queue, from, to.slice(3, 8)).lock() != plan.lock());
}

}  // namespace weft::test
