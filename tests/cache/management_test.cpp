#include <algorithm>

#include "cache/codec.hpp"
#include "cache/fixtures.hpp"

namespace weft::test {
namespace {

std::vector<std::string> keys_in(const CacheOptions& options) {
  std::vector<std::string> keys;
  for (const CacheEntry& entry : Cache{options}.entries()) keys.push_back(entry.key);
  return keys;
}

std::vector<std::string> keys_of(const std::vector<int>& numbers) {
  std::vector<std::string> keys(numbers.size());
  std::ranges::transform(numbers, keys.begin(), key_of);
  return keys;
}

/// Entries 0 to 4, of 100 kB each, last used 5 to 1 days ago.
struct FilledCache : CacheFixture {
  FilledCache() {
    for (int i = 0; i < 5; ++i) {
      store().save(key_of(i), entry_of_size(100'000));
      set_age(key_of(i), std::chrono::hours{24 * (5 - i)});
    }
  }
};

}  // namespace

TEST_CASE_FIXTURE(FilledCache, "the least recently used go first, and a hit counts as a use") {
  options.max_bytes = 600'000;
  store().load(key_of(0));
  SUBCASE("with a ledger") {}
  SUBCASE("with one that cannot be written") {
    SKIP_UNLESS(has_special_files, "it needs symbolic links");
    remove(options.directory / "usage.ledger");
    create_symlink(folder / "outside", options.directory / "usage.ledger");
  }
  store().save(key_of(5), entry_of_size(100'000));
  set_age(key_of(5), std::chrono::hours{1});
  CHECK(keys_in(options) == keys_of({0, 5, 4, 3}));
}

TEST_CASE_FIXTURE(CacheFixture, "entries, sources and records together stay under the cap") {
  options.max_bytes = 200'000;
  const cache::Store small = store();
  std::uintmax_t most = 0;
  for (int i = 0; i < 300; ++i) {
    BuildRecord record = sample_record();
    record.key = key_of(i);
    record.ok = i % 4 != 0;
    if (record.ok) small.save(record.key, entry_of_size(1000 + 97 * static_cast<std::size_t>(i)));
    small.record(record, std::string(9000, 's'));
    CHECK(small.load(record.key).has_value() == record.ok);
    most = std::max(most, bytes_on_disk());
    if (i % 50 == 0) overwrite(options.directory / "usage.ledger", i % 100 == 0 ? "" : "=x\n");
  }
  CHECK(most <= 200'000);
  CHECK(most > 150'000);
  CHECK(warnings.empty());
}

TEST_CASE_FIXTURE(FilledCache, "an entry over the cap is not kept, and evicts nothing") {
  options.max_bytes = 600'000;
  CHECK_FALSE(store().save(key_of(5), entry_of_size(700'000)));
  CHECK(keys_in(options).size() == 5);
  REQUIRE(warnings.size() == 1);
  CHECK_CONTAINS(warnings[0], "WEFT_CACHE_SIZE");
}

TEST_CASE_FIXTURE(FilledCache, "pruning goes by size or by age") {
  const Cache cache{options};
  CHECK(cache.prune().entries == 0);
  CHECK(cache.prune({.unused_for = std::chrono::seconds::max()}).entries == 0);
  CHECK(cache.prune({.unused_for = std::chrono::hours{4 * 24 + 12}}).entries == 1);
  const CacheAmount removed = cache.prune({.max_bytes = 250'000});
  CHECK(removed.entries == 2);
  CHECK(removed.bytes == 2 * file_size(entry_path(key_of(4))));
  CHECK(keys_in(options) == keys_of({4, 3}));
  CHECK(cache.remove(key_of(4)).entries == 1);
  CHECK(cache.remove(key_of(4)).entries == 0);
  CHECK(cache.size().entries == 1);
}

TEST_CASE_FIXTURE(FilledCache, "only Weft's own files are deleted, and no link is followed") {
  SKIP_UNLESS(has_special_files, "it needs symbolic links");
  const std::filesystem::path root = options.directory.filename();
  const std::vector<std::filesystem::path> others{
      folder.write(root / "notes.txt", "mine"),
      folder.write(root / (key_of(6) + ".entry"), "mine"),
      folder.write(root / "entries/diary.entry", "mine"),
      folder.write(root / "entries" / (key_of(6) + ".entry.bak"), "mine"),
      folder.write(root / "entries" / (key_of(7) + ".entry") / "inside", "mine"),
      folder.write(root / "work/thesis.lock", "mine"),
      folder.write("outside/" + key_of(8) + ".entry", "mine")};
  create_symlink(others.back(), entry_path(key_of(8)));
  store().record(sample_record(), "text");
  overwrite(entry_path(key_of(9)), "");

  CHECK(Cache{options}.clear().entries == 6);
  CHECK(Cache{options}.size().bytes == 0);
  CHECK(is_symlink(entry_path(key_of(8))));

  rename(options.directory / "entries", options.directory / "moved");
  create_directory_symlink(folder / "outside", options.directory / "entries");
  CHECK_THROWS_AS(Cache{options}.clear(), FileError);
  CHECK_FALSE(store().save(key_of(8), sample_entry()));
  remove(options.directory / "entries");
  rename(options.directory / "moved", options.directory / "entries");
  for (const auto& file : others) CHECK(read_text(file) == "mine");
}

TEST_CASE_FIXTURE(CacheFixture, "looking at a cache that does not exist does not make it") {
  const Cache cache{options};
  CHECK(cache.entries().empty());
  CHECK(cache.size().bytes + cache.prune().bytes + cache.clear().bytes == 0);
  CHECK(BuildLog{options}.read().empty());
  CHECK_FALSE(exists(options.directory));
  CHECK(cache.problem() == "");
  CHECK(cache.size().bytes == 0);
}

TEST_CASE_FIXTURE(FilledCache, "a bundle carries all intact entries, or the chosen ones") {
  store().save(key_of(5), sample_entry());
  overwrite(entry_path(key_of(0)), "damaged");
  const Cache cache{options};
  CHECK(cache.export_bundle(folder / "all").entries == 5);
  CHECK(cache.export_bundle(folder / "one", keys_of({5, 5})).entries == 1);
  for (const int unusable : {0, 9}) {
    CHECK_CONTAINS(
        error_of<FileError>([&] { cache.export_bundle(folder / "bad", keys_of({unusable})); }),
        key_of(unusable));
  }
  CHECK_FALSE(exists(folder / "bad"));

  options.directory = folder / "elsewhere";
  CHECK(Cache{options}.import_bundle(folder / "one").entries == 1);
  CHECK(store().load(key_of(5)) == sample_entry());
  CHECK(Cache{options}.import_bundle(folder / "all").entries == 5);
  CHECK(keys_in(options).size() == 5);
}

TEST_CASE_FIXTURE(CacheFixture, "a bundle with one bad entry writes nothing at all") {
  const auto refusal = [&](const std::filesystem::path& file) {
    return error_of<FileError>([&] { Cache{options}.import_bundle(file); });
  };
  const std::string good = cache::encode_entry(key_of(1), entry_of_size(5000));
  const auto bundle_with = [&](const std::string& key, const std::string& frame) {
    return folder.write("bundle", cache::encode_bundle({{key_of(1), good}, {key, frame}}));
  };
  const std::string path = "../../escape";
  CHECK_CONTAINS(refusal(bundle_with(path, cache::encode_entry(path, {}))), "malformed key");
  CHECK_CONTAINS(refusal(bundle_with(key_of(2), good)), key_of(2), "another key");
  CHECK_CONTAINS(refusal(bundle_with(key_of(2), good.substr(0, 100))), "cut short");
  CHECK_CONTAINS(refusal(folder.write("text", "hello")), "not a Weft bundle");
  CHECK_CONTAINS(refusal(folder.path()), "folder");
  resize_file(folder / "text", std::uintmax_t{3} << 30);
  CHECK_CONTAINS(refusal(folder / "text"), "the limit is 2 GiB");
  options.max_bytes = 8000;
  CHECK_CONTAINS(refusal(bundle_with(key_of(1), good)), "WEFT_CACHE_SIZE");
  CHECK_FALSE(exists(options.directory));
}

TEST_CASE_FIXTURE(CacheFixture, "pruning removes what a killed process had set aside") {
  Context{select_device(), {.cache = options}}.build("kernel void k(global int* x) { *x = 1; }");
  const auto entries = entry_path(Cache{options}.entries().at(0).key).parent_path();
  for (const auto& place : {entries, std::filesystem::path{work_path()}})
    overwrite(place / ".weft-0123456789abcdef", "x");
  Cache{options}.prune();
  CHECK(std::filesystem::is_empty(work_path()));
  CHECK_FALSE(std::filesystem::exists(entries / ".weft-0123456789abcdef"));
  CHECK(Cache{options}.entries().size() == 1);
}

}  // namespace weft::test
