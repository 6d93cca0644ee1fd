#include <algorithm>
#include <random>

#include <weft/ops/sort.hpp>

#include "support/device.hpp"
#include "verify/trial.hpp"

namespace weft::test {
namespace {

/// Repeats are common, and both signs.
template <class Key>
std::vector<Key> random_keys(std::size_t count) {
  std::mt19937_64 random{count};
  std::vector<Key> pool(count / 3 + 1), keys(count);
  for (Key& key : pool) key = static_cast<Key>(static_cast<std::int64_t>(random()));
  for (Key& key : keys) key = pool[random() % pool.size()];
  return keys;
}

template <class Key, class Value>
void check_in_place(Queue& queue, std::size_t count, const SortOptions& options) {
  INFO(count, " keys of ", to_string(type_of<Key>()), " by '", options.variant, "'");
  const auto given = random_keys<Key>(count);
  auto order = counting<std::size_t>(count);
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) {
    return options.descending ? given[a] > given[b] : given[a] < given[b];
  });
  std::vector<Key> expected_keys;
  std::vector<Value> expected_values;
  for (const std::size_t from : order) {
    expected_keys.push_back(given[from]);
    expected_values.push_back(static_cast<Value>(from));
  }

  const auto keys = queue.upload(given);
  const auto values = queue.upload(counting<Value>(count));
  sort_by_key(queue, keys, values, keys, values, options);
  CHECK(queue.download(keys) == expected_keys);
  CHECK(queue.download(values) == expected_values);
}

TEST_CASE("sort orders signed keys either way, and leaves its input alone") {
  Queue queue = make_queue();
  const std::vector<std::int32_t> given{3, -1, INT32_MIN, 256, 0, INT32_MAX, -1};
  const auto keys = queue.upload(given);
  const Buffer<std::int32_t> sorted{queue.context(), given.size()};
  sort(queue, keys, sorted);
  CHECK(queue.download(sorted) == std::vector{INT32_MIN, -1, -1, 0, 3, 256, INT32_MAX});
  sort(queue, keys, sorted, {.descending = true});
  CHECK(queue.download(sorted) == std::vector{INT32_MAX, 256, 3, 0, -1, -1, INT32_MIN});
  CHECK(queue.download(keys) == given);
}

TEST_CASE("-0 sorts before +0 and every NaN after infinity, bit for bit") {
  constexpr std::uint32_t nan = 0x7fc00001, negative_nan = 0xffc00002, infinity = 0x7f800000,
                          negative_infinity = 0xff800000, negative_zero = 0x80000000,
                          one = 0x3f800000, minus_one = 0xbf800000;
  Queue queue = make_queue();
  const auto bits = queue.upload(std::vector<std::uint32_t>{
      negative_nan, 0, one, nan, negative_zero, infinity, minus_one, negative_infinity});
  const View keys{bits.as(Type::of(Scalar::f32))};
  std::vector<std::uint32_t> expected{negative_infinity, minus_one, negative_zero, 0, one,
                                      infinity,          nan,       negative_nan};
  sort(queue, keys, keys);
  CHECK(queue.download(bits) == expected);
  sort(queue, keys, keys, {.descending = true});
  std::ranges::reverse(expected);
  CHECK(queue.download(bits) == expected);
}

TEST_CASE("a descending sort keeps equal keys in their order") {
  Queue queue = make_queue();
  const auto keys = queue.upload(std::vector<std::uint32_t>{1, 2, 1, 2, 1});
  const auto values = queue.upload(std::vector<float>{50, 40, 30, 20, 10});
  sort_by_key(queue, keys, values, keys, values, {.descending = true});
  CHECK(queue.download(values) == std::vector<float>{40, 20, 50, 30, 10});
}

TEST_CASE("sort takes a column of a matrix") {
  Queue queue = make_queue();
  const auto matrix = queue.upload(std::vector<std::uint32_t>{9, 8, 7, 6, 5, 4});
  const View column = View{matrix, {3, 2}}.at(1, 1);
  sort(queue, column, column);
  CHECK(queue.download(matrix) == std::vector<std::uint32_t>{9, 4, 7, 6, 5, 8});
}

TEST_CASE("sorting in place agrees with std::stable_sort") {
  Queue queue = make_queue();
  for (const std::size_t count : {200U, 8192U, 150'001U}) {
    check_in_place<float, std::uint32_t>(queue, count, {});
    check_in_place<std::int32_t, std::uint32_t>(queue, count, {.descending = true});
  }
}

TEST_CASE("every size of key goes with every size of value") {
  SKIP_UNLESS(long_form(), "it builds many programs");
  Queue queue = make_queue();
  for (const std::string_view variant : {"", "portable"}) {
    for (const std::size_t count : {200U, 150'001U}) {
      check_in_place<std::uint32_t, std::uint8_t>(queue, count, {.variant = variant});
      check_in_place<std::int32_t, std::int16_t>(queue, count, {true, variant});
      check_in_place<float, std::uint64_t>(queue, count, {.variant = variant});
      check_in_place<std::int64_t, std::uint32_t>(queue, count, {true, variant});
      check_in_place<std::uint64_t, std::uint64_t>(queue, count, {.variant = variant});
    }
  }
}

TEST_CASE("the portable sort is right in groups of one") {
  SKIP_UNLESS(long_form(), "it builds another program");
  Queue queue = make_queue();
  const verify::Contract& contract = verify::find_contract("sort");
  const std::array<std::size_t, 1> shape{1001};
  verify::Trial trial{queue, contract, contract.bench_case({shape, Scalar::i32, "pairs"})};
  const auto& portable = dispatch::find_variant(contract.operation, "portable");
  CHECK(trial.verify(trial.call(portable, {{"items", 1}, {"each", 4}})) == "");
}

TEST_CASE("sort counts past 2^31 and 2^32 keys") {
  constexpr std::size_t beyond_32_bits = (std::size_t{1} << 32) + 12'345;
  Queue queue = make_queue();
  const DeviceInfo& device = queue.device().info();
  SKIP_UNLESS(device.type == DeviceType::gpu && device.max_allocation_bytes >= 4 * beyond_32_bits &&
                  device.global_memory_bytes >= 12 * beyond_32_bits,
              "it needs a GPU with 48 GiB");
  // The factor is a prime, so each key comes twice.
  const Program program = queue.context().build(Source{R"(
      kernel void shuffle_keys(global uint* keys, ulong count) {
        for (ulong i = get_global_id(0); i < count; i += get_global_size(0))
          keys[i] = i * 2654435761ul % count / 2;
      }
      kernel void find_fault(global const uint* keys, ulong count, global uint* found) {
        for (ulong i = get_global_id(0); i < count; i += get_global_size(0))
          if (keys[i] != i / 2) *found = 1;
      })"});
  const Buffer<std::uint32_t> buffer{queue.context(), beyond_32_bits};
  for (const std::size_t count :
       {beyond_32_bits, (std::size_t{1} << 31) + 77, (std::size_t{1} << 31) - (1 << 17)}) {
    const auto found = queue.upload(std::vector<std::uint32_t>{0});
    const View keys{buffer, Shape{count}};
    queue.launch(program.kernel("shuffle_keys"), Items{1 << 20}, buffer, count);
    sort(queue, keys, keys);
    queue.launch(program.kernel("find_fault"), Items{1 << 20}, buffer, count, found);
    CHECK_MESSAGE(queue.download(found).front() == 0, count);
  }
}

TEST_CASE("sort names what is wrong with its operands") {
  Queue queue = make_queue();
  const Buffer<float> floats{queue.context(), 12}, more{queue.context(), 12};
  const Buffer<std::int32_t> integers{queue.context(), 12};
  const Buffer<std::uint16_t> shorts{queue.context(), 12};
  const View all{floats};
  const auto error = [&](const View& keys, const View& sorted) {
    return error_of([&] { sort(queue, keys, sorted); });
  };
  CHECK_CONTAINS(error_of([&] { sort_by_key(queue, shorts, floats, shorts, more); }),
                 "32 or 64 bits", "u16");
  CHECK_CONTAINS(error(floats, integers), "'sorted_keys' is i32", "'keys' is f32");
  CHECK_CONTAINS(error_of([&] {
                   sort_by_key(queue, {floats, {3, 4}}, integers, {more, {3, 4}}, integers);
                 }),
                 "3x4", "one dimension");
  CHECK_CONTAINS(error(all.slice(0, 0, 5), more), "'sorted_keys' has the shape 12", "5");
  CHECK_CONTAINS(error(all.slice(0, 0, 6), all.slice(0, 1, 6)), "'sorted_keys' overlaps 'keys'");
  CHECK_CONTAINS(error_of([&] { sort_by_key(queue, floats, shorts, more, integers); }),
                 "'sorted_values' is i32", "'values' is u16");
  CHECK_CONTAINS(error_of([&] { sort_by_key(queue, floats, more, floats, floats); }),
                 "'sorted_values' overlaps 'sorted_keys'");
}

}  // namespace
}  // namespace weft::test
