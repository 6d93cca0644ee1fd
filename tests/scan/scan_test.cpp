#include <cmath>
#include <cstring>
#include <random>

#include <weft/ops/compact.hpp>
#include <weft/ops/scan.hpp>

#include "support/device.hpp"

namespace weft::test {
namespace {

using Floats = std::vector<float>;

Queue& shared_queue() {
  static Queue* const queue = new Queue{make_queue()};
  return *queue;
}

template <class T>
std::vector<T> scanned(const std::vector<T>& numbers, const ScanOptions& options = {}) {
  const auto buffer = shared_queue().upload(numbers);
  scan(shared_queue(), buffer, buffer, options);
  return shared_queue().download(buffer);
}

template <class T>
std::vector<T> scattered(std::size_t count) {
  std::mt19937 random{7};
  std::vector<T> numbers(count);
  for (T& number : numbers) number = static_cast<T>(static_cast<int>(random() % 201) - 100);
  return numbers;
}

}  // namespace

TEST_CASE("scan adds up along the last axis, or the one that is named") {
  CHECK(scanned(Floats{3, 1, 4, 1}) == Floats{3, 4, 8, 9});
  CHECK(scanned(Floats{3, 1, 4, 1}, {.exclusive = true}) == Floats{0, 3, 4, 8});
  Queue& queue = shared_queue();
  const View in{queue.upload(Floats{1, 2, 3, 4, 5, 6}), {2, 3}};
  const auto out = queue.allocate<float>(6);
  scan(queue, in, View{out, {2, 3}});
  CHECK(queue.download(out) == Floats{1, 3, 6, 4, 9, 15});
  scan(queue, in, View{out, {2, 3}}, {.axis = 0});
  CHECK(queue.download(out) == Floats{1, 2, 3, 5, 7, 9});
}

TEST_CASE("many columns may be longer than the 65535 rounds of llvmpipe's loops") {
  SKIP_UNLESS(long_form(), "it takes 17 MB a compute unit");
  constexpr std::size_t height = 66'000;
  Queue& queue = shared_queue();
  const std::size_t width = 64 * std::min<std::size_t>(queue.device().limits().compute_units, 8);
  const auto sums = queue.allocate<float>(height * width);
  scan(queue, View{queue.upload(Floats{1})}.broadcast({height, width}), View{sums, {height, width}},
       {.axis = 0, .variant = "portable"});
  CHECK(queue.download(sums.slice((height - 1) * width, width)) == Floats(width, height));
}

TEST_CASE("a NaN takes over the rest of its row, even from a maximum") {
  Floats numbers = counting<float>(40);
  numbers[20] = NAN;
  const Floats found = scanned(numbers, {.op = Operator::max(), .exclusive = true});
  CHECK(found[0] == -INFINITY);
  CHECK(found[20] == 19);
  CHECK(std::all_of(found.begin() + 21, found.end(), [](float x) { return std::isnan(x); }));
}

TEST_CASE("a long scan in place is right, and rounds the same way each time") {
  const Floats whole = scattered<float>(2'000'003);
  Floats expected(whole.size());
  std::partial_sum(whole.begin(), whole.end(), expected.begin());
  Floats thirds = whole;
  for (float& number : thirds) number /= 3;
  for (const char* variant : {"", "portable"}) {
    CHECK(scanned(whole, {.variant = variant}) == expected);
    const Floats before = scanned(whole, {.exclusive = true, .variant = variant});
    CHECK(std::equal(before.begin() + 1, before.end(), expected.begin()));
    const Floats first = scanned(thirds, {.variant = variant});
    for (int repeat = 0; repeat < 3; ++repeat)
      CHECK(scanned(thirds, {.variant = variant}) == first);
  }
}

TEST_CASE_TEMPLATE("scan takes each type with each built-in operator", T, std::int8_t, std::uint8_t,
                   std::int16_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, double) {
  SKIP_UNLESS(long_form(), "it builds many programs: set WEFT_TEST_LONG");
  SKIP_UNLESS(std::is_integral_v<T> || shared_queue().device().info().has_fp64, "it needs f64");
  const auto numbers = scattered<T>(400'001);
  const auto check = [&](const Operator& op, auto combine) {
    std::vector<T> expected(numbers.size());
    std::partial_sum(numbers.begin(), numbers.end(), expected.begin(), combine);
    for (const char* variant : {"", "portable"})
      CHECK(scanned(numbers, {.op = op, .variant = variant}) == expected);
  };
  check(Operator::sum(), std::plus<T>{});
  check(Operator::min(), [](T a, T b) { return std::min(a, b); });
  check(Operator::max(), [](T a, T b) { return std::max(a, b); });
}

TEST_CASE("short floats are added as f32, and short integers wrap around") {
  // Added as bf16, these would stop at 256.
  const auto sums = scanned(std::vector<BFloat16>(100'000, BFloat16{1}));
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const BFloat16 expected{static_cast<float>(i + 1)};
    wrong += static_cast<float>(sums[i]) == static_cast<float>(expected) ? 0U : 1U;
  }
  CHECK(wrong == 0);
  using Shorts = std::vector<std::uint16_t>;
  CHECK(scanned(Shorts{300, 300, 2}, {.op = Operator{"(uint)a * b", "1"}}) ==
        Shorts{300, 24'464, 48'928});
}

TEST_CASE("long rows are scanned in place, however threads are held up") {
  Queue& queue = shared_queue();
  constexpr std::size_t length = 3'000'001;
  const auto numbers = counting<std::uint32_t>(2 * length);
  auto sums = numbers;
  for (const auto row : {sums.begin(), sums.begin() + length})
    std::partial_sum(row, row + length, row);
  for (int round = 0; round < 20; ++round) {
    const auto buffer = queue.upload(numbers);
    const View rows{buffer, {2, length}};
    scan(queue, rows, rows);
    CHECK(std::memcmp(queue.download(buffer).data(), sums.data(), 4 * sums.size()) == 0);
  }
}

TEST_CASE("compact keeps the flagged values in order, and counts those that do not fit") {
  Queue& queue = shared_queue();
  const auto values = queue.upload(std::vector<std::int16_t>{1, 2, 3, 4, 5});
  const auto flags = queue.upload(Floats{0.5, 0, NAN, -0.0F, -1});
  const auto kept = queue.upload(std::vector<std::int16_t>(4, 9));
  const auto count = queue.allocate<std::uint32_t>(1);
  compact(queue, values, flags, kept.slice(0, 2), count);
  CHECK(queue.download(kept) == std::vector<std::int16_t>{1, 3, 9, 9});
  CHECK(queue.download(count).front() == 3);
  compact(queue, values, flags, kept, count);
  CHECK(queue.download(kept) == std::vector<std::int16_t>{1, 3, 5, 9});
}

TEST_CASE("scan and compact name the shape, type or overlap that is wrong") {
  Queue& queue = shared_queue();
  const auto a = queue.allocate<float>(8);
  const auto b = queue.allocate<float>(8);
  const auto bytes = queue.allocate<std::uint8_t>(8);
  const auto count = queue.allocate<std::int32_t>(1);
  CHECK_CONTAINS(error_of([&] { scan(queue, a, b.slice(0, 7)); }), "shape 8, but 'out' has 7");
  CHECK_CONTAINS(error_of([&] { scan(queue, bytes, b); }), "'in' is u8, but 'out' is f32");
  CHECK_CONTAINS(error_of([&] { scan(queue, a, b, {.axis = 1}); }), "has no axis 1");
  CHECK_CONTAINS(error_of([&] { scan(queue, a.slice(0, 7), a.slice(1, 7)); }), "overlaps 'in'");
  CHECK_CONTAINS(error_of([&] { compact(queue, a, bytes.slice(0, 7), b, count); }),
                 "8 values, but 7 flags");
  CHECK_CONTAINS(error_of([&] { compact(queue, a, bytes, a, count); }), "overlaps 'values'");
  CHECK_CONTAINS(error_of([&] {
                   compact(queue, View{a, {2, 4}}, bytes, b, count);
                 }),
                 "one dimension");
  CHECK_CONTAINS(error_of([&] { compact(queue, a, a, b, bytes); }), "'count' is 8 of u8");
  const View many = View{a.slice(0, 1)}.broadcast({std::size_t{1} << 31});
  CHECK_CONTAINS(error_of([&] { compact(queue, many, many, b, count); }),
                 "cannot hold up to 2147483648");
}

TEST_CASE("a user's kernel can scan within a group of any size, by each network") {
  Queue& queue = shared_queue();
  // Appending digits in base 3 is not commutative.
  const auto program = queue.context().build(R"(
      #include <weft/common/group_scan.cl>
      uint2 append(uint2 a, uint2 b) { return (uint2)(a.x * b.y + b.x, a.y * b.y); }
      WEFT_DEFINE_GROUP_SCAN(usual, uint2, append)
      WEFT_DEFINE_KOGGE_STONE_SCAN(kogge_stone, uint2, append)
      WEFT_DEFINE_BRENT_KUNG_SCAN(brent_kung, uint2, append)
      kernel void digits(global uint* out) {
        local uint2 room[32];
        const uint2 digit = (uint2)((uint)get_local_id(0) + 1, 3), none = (uint2)(0, 1);
        uint2 total;
        out += 6 * get_local_id(0);
        out[0] = usual(digit, none, room, &total).x;
        out[1] = total.x;
        out[2] = kogge_stone(digit, none, room, &total).x;
        out[3] = total.x;
        out[4] = brent_kung(digit, none, room, &total).x;
        out[5] = total.x;
      })");
  for (const std::uint32_t items : {1U, 27U}) {
    std::vector<std::uint32_t> before{0};
    for (std::uint32_t item = 0; item < items; ++item)
      before.push_back(before.back() * 3 + item + 1);
    std::vector<std::uint32_t> expected;
    for (std::uint32_t i = 0; i < 3 * items; ++i)
      expected.insert(expected.end(), {before[i / 3], before.back()});
    const auto out = queue.allocate<std::uint32_t>(expected.size());
    queue.launch(program.kernel("digits"), Grid{1}, Block{items}, out);
    CHECK(queue.download(out) == expected);
  }
}

TEST_CASE("scan and compact take more than 2^32 elements") {
  Queue queue = make_queue();
  constexpr std::size_t count = (std::size_t{1} << 32) + 100'003;
  const DeviceInfo& device = queue.device().info();
  SKIP_UNLESS(device.type == DeviceType::gpu && device.max_allocation_bytes >= 4 * count &&
                  device.global_memory_bytes >= 12 * count,
              "it needs a GPU with 48 GiB");
  const Buffer<std::uint32_t> sums{queue.context(), count};
  const auto at = [&](const auto& buffer, std::size_t i) {
    return queue.download(buffer.slice(i, 1)).front();
  };
  std::uint32_t step = 3;
  for (const char* variant : {"portable", ""}) {
    step += 2;
    scan(queue, View{queue.upload(std::vector{step})}.broadcast({count}), sums,
         {.variant = variant});
    for (const std::size_t i : {std::size_t{5}, count / 2, count - 1})
      CHECK(at(sums, i) == static_cast<std::uint32_t>((i + 1) * step));
  }
  // Only sum number 2^32 - 1 is 0.
  const Buffer<std::uint32_t> kept{queue.context(), count};
  const auto found = queue.allocate<std::uint64_t>(1);
  compact(queue, sums, sums, kept, found);
  CHECK(at(found, 0) == count - 1);
  CHECK(at(kept, count - 2) == static_cast<std::uint32_t>(count * step));
}

}  // namespace weft::test
