// More than 2^32 elements. The inputs start as small buffers under strides that overlap.
#include <weft/ops/copy.hpp>
#include <weft/ops/gather.hpp>
#include <weft/ops/scatter_add.hpp>
#include <weft/ops/stencil.hpp>
#include <weft/ops/transpose.hpp>

#include "movement/layouts.hpp"

namespace weft::test {
namespace {

constexpr std::size_t side = 65'539;
constexpr std::array<std::size_t, 4> sampled_rows{0, side / 2 + 9, side - 2, side - 1};
constexpr const char* no_room = "it needs a GPU with room for more than 2^32 elements";

bool has_room_for(const Queue& queue, std::size_t buffers, std::size_t element_bytes) {
  const DeviceInfo& info = queue.device().info();
  const std::size_t bytes = side * side * element_bytes;
  return info.type == DeviceType::gpu && info.max_allocation_bytes >= bytes &&
         info.global_memory_bytes / 2 >= buffers * bytes;
}

template <class T>
std::vector<T> scattered(std::size_t count, std::size_t limit) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(verify::scramble(i) % limit);
  return values;
}

template <class T, class Expected>
void check_rows(Queue& queue, const Buffer<T>& square, const Expected& expected) {
  for (const std::size_t y : sampled_rows) {
    const std::vector<T> row = queue.download(square.slice(y * side, side));
    std::size_t wrong = 0;
    for (std::size_t x = 0; x < side; ++x) wrong += row[x] == expected(y, x) ? 0U : 1U;
    CHECK_MESSAGE(wrong == 0, "in row ", y);
  }
}

}  // namespace

TEST_CASE("copy, transpose and gather take more than 2^32 elements") {
  Queue queue = make_queue();
  SKIP_UNLESS(has_room_for(queue, 2, 1), no_room);
  const auto seed = scattered<std::uint8_t>(4 * side, 251);
  const Buffer<std::uint8_t> a{queue.context(), side * side}, b{queue.context(), side * side};
  const Shape square{side, side};

  copy(queue, {queue.upload(seed), square, {3, 1}}, {a, square});
  check_rows(queue, a, [&](std::size_t y, std::size_t x) { return seed[3 * y + x]; });
  transpose(queue, {a, square}, {b, square});
  check_rows(queue, b, [&](std::size_t y, std::size_t x) { return seed[3 * x + y]; });

  auto picks = counting<std::int32_t>(side);
  std::ranges::reverse(picks);
  gather(queue, {b, square}, queue.upload(picks), {a, square});
  const auto upside_down = [&](std::size_t y, std::size_t x) { return seed[3 * x + side - 1 - y]; };
  check_rows(queue, a, upside_down);
  copy(queue, a.slice(0, 1), b.slice(0, 1));
  copy(queue, a.slice(1, a.size() - 1), b.slice(1, b.size() - 1));
  check_rows(queue, b, upside_down);
}

TEST_CASE("scatter_add takes more than 2^32 indices, and names a bad one among the last") {
  Queue queue = make_queue();
  SKIP_UNLESS(has_room_for(queue, 1, 1), no_room);
  const std::size_t diagonals = 2 * side - 1;
  const View indices{queue.upload(counting<std::int32_t>(diagonals)), {side, side}, {1, 1}};
  const View ones = View{queue.upload(std::vector<std::uint32_t>{1})}.broadcast({side, side});
  const auto counts = queue.upload(std::vector<std::uint32_t>(diagonals));

  CHECK_CONTAINS(
      error_of([&] { scatter_add(queue, ones, indices, counts.slice(0, diagonals - 1)); }),
      "indices[65538, 65538] is 131076");
  scatter_add(queue, ones, indices, counts);
  std::vector<std::uint32_t> lengths(diagonals);
  for (std::size_t i = 0; i < diagonals; ++i)
    lengths[i] = static_cast<std::uint32_t>(std::min(i + 1, diagonals - i));
  CHECK((queue.download(counts) == lengths));
}

TEST_CASE("a stencil takes more than 2^32 elements") {
  Queue queue = make_queue();
  SKIP_UNLESS(has_room_for(queue, 2, sizeof(float)), no_room);
  const auto seed = scattered<float>(4 * side, 100);
  const Buffer<float> in{queue.context(), side * side}, out{queue.context(), side * side};
  const Shape square{side, side};
  copy(queue, {queue.upload(seed), square, {3, 1}}, {in, square});
  stencil(queue, {in, square}, {queue.upload(std::vector<float>{100, 0, 0, 1}), {2, 2}},
          {out, square});
  check_rows(queue, out, [&](std::size_t y, std::size_t x) {
    return seed[3 * y + x] + (y > 0 && x > 0 ? 100 * seed[3 * (y - 1) + x - 1] : 0);
  });
}

}  // namespace weft::test
