#include <atomic>
#include <thread>

#include "cache/fixtures.hpp"

namespace weft::test {
namespace {

BuildRecord numbered_record(int number) {
  BuildRecord record = sample_record();
  record.name = std::to_string(number);
  return record;
}

std::vector<int> numbers_of(const std::vector<BuildRecord>& records) {
  std::vector<int> numbers;
  numbers.reserve(records.size());
  for (const BuildRecord& record : records) numbers.push_back(std::stoi(record.name));
  return numbers;
}

BuildRecord build_with(const std::vector<KeyPart>& parts, const char* file = "/a/main.cl") {
  return {.ok = true,
          .cache = CacheResult::miss,
          .key = cache::make_key(parts),
          .key_parts = parts,
          .name = file,
          .files = {file}};
}

}  // namespace

TEST_CASE_FIXTURE(CacheFixture, "a record comes back whole, whatever bytes it holds") {
  store().record(sample_record(), awkward_text);
  const auto records = BuildLog{options}.read();
  REQUIRE(records.size() == 1);
  CHECK(same_record(records[0], sample_record()));
  CHECK(Cache{options}.source(records[0]) == awkward_text);
}

TEST_CASE_FIXTURE(CacheFixture, "the source of a cached build is kept once, in its entry") {
  const BuildRecord record = sample_record();
  store().save(record.key, sample_entry());
  store().record(record, sample_entry().source);
  CHECK(Cache{options}.source(record) == sample_entry().source);
  Cache{options}.remove(record.key);
  CHECK_FALSE(Cache{options}.source(record));
}

TEST_CASE_FIXTURE(CacheFixture, "a huge record is shortened, and says so") {
  BuildRecord huge = sample_record();
  huge.log = "first error" + std::string(5 << 20, 'x');
  huge.diagnostics.resize(50'000, huge.diagnostics[0]);
  for (const std::uint64_t cap : {std::uint64_t{1} << 30, std::uint64_t{100'000}}) {
    options.max_bytes = cap;
    Cache{options}.clear();
    store().record(huge, "");
    const auto records = BuildLog{options}.read();
    REQUIRE(records.size() == 1);
    CHECK(records[0].key == huge.key);
    CHECK(records[0].log.starts_with("first error"));
    CHECK(records[0].diagnostics.at(0) == huge.diagnostics[0]);
    CHECK_CONTAINS(records[0].notes.back(), "too long");
    CHECK(bytes_on_disk() <= std::min<std::uint64_t>(cap, 1 << 20));
  }
}

TEST_CASE_FIXTURE(CacheFixture, "old records make way, and a follower sees each once") {
  options.max_bytes = 200'000;
  BuildLog follower{options};
  std::vector<int> written;
  std::vector<int> followed;
  for (int i = 0; i <= 999; ++i) {
    store().record(numbered_record(i), "");
    written.push_back(i);
    if (i % 37 != 0) continue;
    for (const int number : numbers_of(follower.read())) followed.push_back(number);
    if (i == 370) Cache{options}.clear();
  }
  CHECK(followed == written);
  CHECK(follower.read().empty());

  const std::vector<int> kept = numbers_of(BuildLog{options}.read());
  REQUIRE(kept.size() > 50);
  CHECK(std::equal(kept.rbegin(), kept.rend(), written.rbegin()));
  CHECK(bytes_on_disk() <= 200'000 / 8);
}

TEST_CASE_FIXTURE(CacheFixture, "damage costs only the records that it touches") {
  for (int i = 0; i < 5; ++i) store().record(numbered_record(i), "");
  const auto path = options.directory / "builds.records";
  std::string bytes = read_text(path);
  const std::size_t each = bytes.size() / 5;
  bytes[each + 60] ^= 1;
  overwrite(path, "junk" + bytes.substr(0, 4 * each + 30));
  store().record(numbered_record(5), "");
  CHECK(numbers_of(BuildLog{options}.read()) == std::vector{0, 2, 3, 5});
}

TEST_CASE_FIXTURE(CacheFixture, "a record that is half written is given once it is whole") {
  store().record(numbered_record(0), "");
  const auto path = options.directory / "builds.records";
  const std::string whole = read_text(path);
  overwrite(path, whole.substr(0, 50));
  BuildLog follower{options};
  CHECK(follower.read().empty());
  std::ofstream{path, std::ios::app | std::ios::binary} << whole.substr(50);
  CHECK(follower.read().size() == 1);
}

TEST_CASE_FIXTURE(CacheFixture, "threads lose none of each other's records") {
  const cache::Store shared = store();
  std::atomic<int> next = 0;
  std::vector<std::thread> threads(4);
  for (auto& thread : threads) {
    thread = std::thread{[&] {
      for (int i = 0; i < 100; ++i) shared.record(numbered_record(next++), "");
    }};
  }
  for (auto& thread : threads) thread.join();
  CHECK(BuildLog{options}.read().size() == 400);
}

TEST_CASE("a miss is explained against the last build of the same program") {
  const std::vector<BuildRecord> earlier{
      build_with({{"driver", "1"}, {"header a.h", "aa"}, {"define OLD", "1"}}),
      build_with({{"driver", "2"}, {"header a.h", "aa"}, {"define OLD", "1"}}),
      build_with({{"driver", "3"}}, "/a/other.cl")};
  const auto explanation =
      explain_miss(build_with({{"driver", "2"}, {"header a.h", "bb"}, {"define N", "4"}}), earlier);
  CHECK(explanation.previous_key == earlier[1].key);
  CHECK(explanation.reason == "define N is new, header a.h changed, define OLD is gone");
  CHECK(explanation.changes == std::vector<KeyChange>{{"define N", std::nullopt, "4"},
                                                      {"header a.h", "aa", "bb"},
                                                      {"define OLD", "1", std::nullopt}});

  CHECK_CONTAINS(explain_miss(build_with({}, "/a/new.cl"), earlier).reason, "no earlier build");
  CHECK_CONTAINS(explain_miss(earlier[1], earlier).reason, "nothing changed", "removed");
  CHECK_CONTAINS(explain_miss(earlier[0], earlier).reason, "driver changed", "entry is gone");
  std::vector<BuildRecord> failed{earlier[0]};
  failed[0].ok = false;
  CHECK_CONTAINS(explain_miss(earlier[0], failed).reason, "a build that fails is not cached");
}

TEST_CASE("a miss is compared with a build for the same device if there is one") {
  std::vector<BuildRecord> builds{build_with({{"device", "A"}, {"source", "1"}}),
                                  build_with({{"device", "B"}, {"source", "1"}}),
                                  build_with({{"device", "A"}, {"source", "2"}})};
  for (BuildRecord& build : builds) build.device = build.key_parts[0].value;
  CHECK(explain_miss(builds[1], std::span{builds}.first(1)).reason == "device changed");
  CHECK(explain_miss(builds[2], std::span{builds}.first(2)).reason == "source changed");
}

}  // namespace weft::test
