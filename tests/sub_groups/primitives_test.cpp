// sub_group.cl and the work-group primitives on it, at every width that the device can give.
#include <random>

#include "sub_groups/fixture.hpp"

namespace weft::test {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr std::string_view primitives_source = R"(
#include <weft/common/group_rank.cl>
#include <weft/common/group_reduce.cl>
#include <weft/common/group_scan.cl>

// Appending digits is not commutative. The struct is one word, or four that end in padding.
#ifndef POWER
#define POWER ulong
#endif
typedef struct { POWER power; ushort hash; } Digest;
Digest append(Digest a, Digest b) {
  const Digest both = {(uint)a.power * b.power, a.hash * (uint)b.power + b.hash};
  return both;
}
WEFT_DEFINE_GROUP_REDUCE(reduce, Digest, append)
WEFT_DEFINE_TEAM_REDUCE(reduce_team, Digest, append)
WEFT_DEFINE_GROUP_SCAN(scan, Digest, append)
WEFT_DEFINE_GROUP_RANK(rank, 32, 3)

KERNEL void lanes(global uint* out) {
  const uint item = get_local_id(0), lane = weft_sub_group_lane();
  const ulong votes = weft_sub_group_ballot(item % 3 == 0);
  out += 7 * item;
  out[0] = weft_sub_group_width();
  out[1] = lane;
  out[2] = weft_sub_group_shuffle(item, lane / 2);
  out[3] = weft_sub_group_shuffle_up(item, lane % 2);
  out[4] = weft_sub_group_shuffle_down(item, item + 1 < get_local_size(0) && lane + 1 < out[0]);
  out[5] = votes;
  out[6] = votes >> 32;
}

KERNEL void reduces(global uint* out) {
  local Digest room[256];
  const Digest digit = {31, get_local_id(0) + 1};
  out[get_local_id(0)] = reduce(digit, room).hash;
}

KERNEL void reduces_teams(global uint* out, uint members) {
  local Digest room[256];
  const Digest digit = {31, get_local_id(0) + 1};
  out[get_local_id(0)] = reduce_team(digit, room, get_local_id(0) % members, members).hash;
}

KERNEL void scans(global uint* out) {
  local Digest room[256];
  const Digest digit = {31, get_local_id(0) + 1}, none = {1, 0};
  Digest total;
  const uint before = scan(digit, none, room, &total).hash;
  out[get_local_id(0)] = before << 16 | total.hash;
}

// Whether each entry of `room` is as it was.
KERNEL void untouched(global uint* out) {
  local Digest room[256];
  const uint item = get_local_id(0);
  const Digest digit = {31, 1}, none = {1, 0};
  Digest total;
  room[item] = none;
  barrier(CLK_LOCAL_MEM_FENCE);
  reduce(digit, room);
  reduce_team(digit, room, item % 2, 2);
  scan(digit, none, room, &total);
  out[item] = room[item].hash == 0;
}

KERNEL void ranks(global uint* digits) {
  local uint room[WEFT_RANK_ROOM(32)], starts[WEFT_RANK_DIGITS + 1];
  uint entries[3];
  for (uint k = 0; k < 3; ++k) entries[k] = digits[rank_position(k)];
  rank(entries, room, starts);
  for (uint k = 0; k < 3; ++k) digits[rank_position(k)] = entries[k];
})";

std::vector<SubGroupSetup> setups_for(const DeviceInfo& device) {
  std::vector<SubGroupSetup> setups = amd_setups(device);
  setups.push_back({.name = "the default", .width = uses_sub_groups(device) ? 0U : 1U});
  if (uses_sub_groups(device)) setups.push_back({"none", "#define WEFT_NO_SUB_GROUPS\n", 0, 1});
  if (device.inline_ptx) setups.push_back({"PTX", "#define WEFT_USE_PTX\n", 0, 32});
  for (const std::size_t width : {4U, 8U, 16U, 32U, 64U}) {
    if (uses_sub_groups(device) && can_require(device, width))
      setups.push_back({.name = fmt::format("width {}", width), .required_width = width});
  }
  return setups;
}

/// The digits of the work-items from `first` up to `end`, appended.
std::uint32_t digest_of(std::uint32_t first, std::uint32_t end) {
  std::uint32_t hash = 0;
  for (std::uint32_t item = first; item < end; ++item) hash = hash * 31 + item + 1;
  return hash & 0xffff;
}

class Primitives {
 public:
  Primitives(Queue& queue, const SubGroupSetup& setup)
      : queue_{queue}, program_{queue.context().build(text_for(setup))} {}

  std::uint32_t width() { return run("lanes", 32, 7).front(); }

  void check_lanes(std::uint32_t items) {
    const Words actual = run("lanes", items, 7);
    const std::uint32_t width = actual.front();
    Words expected;
    for (std::uint32_t item = 0; item < items; ++item) {
      const std::uint32_t lane = item % width, first = item - lane;
      const std::uint32_t end = std::min(first + width, items);
      std::uint64_t votes = 0;
      for (std::uint32_t other = first; other < end; ++other)
        votes |= std::uint64_t{other % 3 == 0} << (other - first);
      expected.insert(expected.end(),
                      {width, lane, first + lane / 2, item - lane % 2, std::min(item + 1, end - 1),
                       static_cast<std::uint32_t>(votes), static_cast<std::uint32_t>(votes >> 32)});
    }
    CHECK(actual == expected);
  }

  void check_digests(std::uint32_t items, std::uint32_t members) {
    const std::uint32_t total = digest_of(0, items);
    Words of_teams, scanned;
    for (std::uint32_t item = 0; item < items; ++item) {
      const std::uint32_t team = item - item % members;
      of_teams.push_back(digest_of(team, team + members));
      scanned.push_back(digest_of(0, item) << 16 | total);
    }
    CHECK(run("reduces", items, 1) == Words(items, total));
    CHECK(run("reduces_teams", items, 1, members) == of_teams);
    CHECK(run("scans", items, 1) == scanned);
  }

  /// Two sub-groups need an entry each, and without shuffles every work-item does.
  void check_shuffles_are_used(std::uint32_t width) {
    const Words untouched = run("untouched", 2 * width, 1);
    CHECK(std::ranges::count(untouched, 0U) == 2);
  }

  void check_ranks() {
    std::mt19937 random{1};
    Words digits(96), order = counting<std::uint32_t>(96), expected(96);
    for (std::uint32_t& digit : digits) digit = static_cast<std::uint32_t>(random() % 5 * 60);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return digits[i]; });
    for (std::uint32_t place = 0; place < 96; ++place) expected[order[place]] = place;
    const auto entries = queue_.upload(digits);
    queue_.launch(program_.kernel("ranks"), Grid{1}, Block{32}, entries);
    CHECK(queue_.download(entries) == expected);
  }

 private:
  static std::string text_for(const SubGroupSetup& setup) {
    const std::string attribute =
        fmt::format("__attribute__((intel_reqd_sub_group_size({})))", setup.required_width);
    return fmt::format("{}#define KERNEL kernel {}{}", setup.prelude,
                       setup.required_width != 0 ? attribute : "", primitives_source);
  }

  Words run(const char* kernel, std::uint32_t items, std::size_t each, const auto&... more) {
    const auto out = queue_.allocate<std::uint32_t>(items * each);
    queue_.launch(program_.kernel(kernel), Grid{1}, Block{items}, out, more...);
    return queue_.download(out);
  }

  Queue& queue_;
  Program program_;
};

}  // namespace

TEST_CASE("the primitives keep the work-items' order at any width of sub-group") {
  Queue queue = make_queue();
  const DeviceInfo& device = queue.device().info();
  for (const SubGroupSetup& setup : setups_for(device)) {
    SUBCASE(setup.name.c_str()) {
      Primitives primitives{queue, setup};
      const std::uint32_t width = primitives.width();
      REQUIRE((setup.width == 0 ? width > 1 : width == setup.width));
      if (width > 1) primitives.check_shuffles_are_used(width);
      primitives.check_ranks();

      // Groups of one, two and three levels, whole and ragged. Teams lie within a sub-group, across
      // the ends of two, and over several.
      using Cut = std::pair<std::uint32_t, std::uint32_t>;
      std::vector<Cut> cuts{{32, 4}, {27, 9}};
      if (width > 1) cuts.insert(cuts.end(), {{1, 1}, {70, 2}, {192, 96}, {255, 255}, {256, 64}});
      for (const auto& [items, members] : cuts) {
        if (items > device.max_group_items || (setup.name == "PTX" && items % 32 != 0)) continue;
        INFO("groups of ", std::to_string(items));
        primitives.check_lanes(items);
        primitives.check_digests(items, members);
      }
    }
  }
}

TEST_CASE("they do so on sub-groups that a kernel vouches for, of widths that no GPU has") {
  Queue queue = make_queue();
  SKIP_UNLESS(can_require(queue.device().info(), 12), "it needs PoCL's sub-groups");
  // PoCL takes minutes over the barriers that it makes of a wider struct's shuffles.
  const std::string prelude = "#define WEFT_CONSECUTIVE_SUB_GROUPS\n#define POWER ushort\n";
  for (const std::uint32_t width : {1U, 2U, 12U}) {
    INFO("width ", std::to_string(width));
    Primitives primitives{queue, {.prelude = prelude, .required_width = width}};
    CHECK(primitives.width() == width);
    // It takes a ragged sub-group for a whole one, so there a ballot has stray bits.
    primitives.check_lanes(24);
    primitives.check_digests(27, 9);
  }
}

TEST_CASE("a planned group keeps within the room that a kernel gives the primitives") {
  const Program program = make_queue().context().build(R"(
      #include <weft/common/group_reduce.cl>
      #include <weft/common/group_scan.cl>
      WEFT_DEFINE_GROUP_REDUCE(reduce, uint, max)
      WEFT_DEFINE_GROUP_SCAN(scan, uint, max)
      kernel void reduces(global uint* x) { local uint room[16]; *x = reduce(*x, room); }
      kernel void scans(global uint* x) { local uint room[16]; uint y; *x = scan(*x, 0, room, &y); }
  )");
  for (const char* name : {"reduces", "scans"}) {
    const geometry::LocalRoom room = program.kernel(name).limits().local_room;
    CHECK(room.is_known);
    CHECK(room.extent[0] >= 8);
    CHECK(room.extent[0] <= 16);
    CHECK(room.extent[1] * room.extent[2] == 1);
  }
}

}  // namespace weft::test
