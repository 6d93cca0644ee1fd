#include <grp.h>
#include <pwd.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "cache/child.hpp"
#include "cache/fixtures.hpp"

namespace weft::test {

namespace fs = std::filesystem;

TEST_CASE("keys tell apart lists whose text runs together") {
  const auto key = [](const std::vector<KeyPart>& parts) { return cache::make_key(parts); };
  CHECK(key({{"ab", "c"}}) == key({{"ab", "c"}}));
  CHECK(key({{"ab", "c"}}) != key({{"a", "bc"}}));
  CHECK(key({{"a", "1:b1:c"}}) != key({{"a", ""}, {"b", "c"}}));
  CHECK(key({{"a", ""}, {"b", ""}}) != key({{"b", ""}, {"a", ""}}));
  CHECK(key({}) != key({{"", ""}}));
  CHECK(cache::is_key(key({})));
}

TEST_CASE_FIXTURE(CacheFixture, "an entry comes back whole, from a private folder") {
  CHECK(store().why_off().empty());
  CHECK_FALSE(store().load(key_of(1)));
  CHECK(store().save(key_of(1), sample_entry()));
  CHECK(store().load(key_of(1)) == sample_entry());
  CHECK_FALSE(store().load(key_of(2)));
  CHECK(fs::status(options.directory).permissions() == fs::perms::owner_all);
  CHECK(fs::is_empty(work_path()));
  CHECK(warnings.empty());
}

TEST_CASE_FIXTURE(CacheFixture, "whatever stands in an entry's place is refused and replaced") {
  store().save(key_of(1), sample_entry());
  store().save(key_of(2), sample_entry());
  const fs::path path = entry_path(key_of(1));
  const std::string good = read_text(path);
  const fs::path outside = folder.write("outside", good);
  const auto check_refused = [&](const char* reason, const std::function<void()>& damage) {
    fs::remove(path);
    damage();
    std::string flaw;
    CHECK_FALSE(store().load(key_of(1), &flaw));
    CHECK_CONTAINS(flaw, reason);
    store().save(key_of(1), sample_entry());
    CHECK(store().load(key_of(1)) == sample_entry());
  };
  check_refused("empty", [&] { overwrite(path, ""); });
  check_refused("cut short", [&] { overwrite(path, good.substr(0, good.size() / 2)); });
  check_refused("too long", [&] { overwrite(path, good + "x"); });
  check_refused("checksum", [&] { overwrite(path, good.substr(0, good.size() - 1) + "?"); });
  check_refused("not a Weft cache entry", [&] { overwrite(path, "\177ELF and so on"); });
  check_refused("another key", [&] { fs::copy(entry_path(key_of(2)), path); });
  check_refused("not a regular file", [&] { ::mkfifo(path.c_str(), 0600); });
  check_refused("not a regular file", [&] { fs::create_directory(path); });
  check_refused("symbolic links", [&] { fs::create_symlink(outside, path); });
  check_refused("the limit for a cache entry is 256 MiB", [&] {
    overwrite(path, good);
    fs::resize_file(path, std::uintmax_t{8} << 30);
  });
  CHECK(read_text(outside) == good);
  CHECK(warnings.empty());
}

TEST_CASE_FIXTURE(CacheFixture, "whatever stands in the place of the records or the ledger goes") {
  const fs::path outside = folder.write("outside", "mine");
  options.max_bytes = 64 << 10;
  const std::function<void(const fs::path&)> damages[] = {
      [](const fs::path& path) { ::mkfifo(path.c_str(), 0600); },
      [](const fs::path& path) { fs::create_directory(path); },
      [&](const fs::path& path) { fs::create_symlink(outside, path); },
      [](const fs::path& path) { overwrite(path, std::string(100'000, 'x')); }};
  for (const auto& damage : damages) {
    fs::remove_all(options.directory);
    store().save(key_of(0), sample_entry());
    for (const char* name : {"builds.records", "builds.old.records", "usage.ledger"}) {
      fs::remove(options.directory / name);
      damage(options.directory / name);
    }
    CHECK(BuildLog{options}.read().empty());
    for (int i = 1; i <= 8; ++i) CHECK(store().save(key_of(i), entry_of_size(20'000)));
    store().record(sample_record(), "");
    CHECK(BuildLog{options}.read().size() == 1);
    CHECK(bytes_on_disk() <= *options.max_bytes);
  }
  CHECK(read_text(outside) == "mine");
  CHECK(warnings.empty());
}

TEST_CASE_FIXTURE(CacheFixture, "the cap holds even if no ledger can be kept") {
  options.max_bytes = 64 << 10;
  store().save(key_of(0), sample_entry());
  fs::remove(options.directory / "usage.ledger");
  const fs::path foreign = folder.write(options.directory / "usage.ledger" / "notes", "mine");
  for (int i = 1; i <= 8; ++i) CHECK(store().save(key_of(i), entry_of_size(20'000)));
  CHECK(bytes_on_disk() <= *options.max_bytes);
  CHECK(read_text(foreign) == "mine");
}

TEST_CASE_FIXTURE(CacheFixture, "a key cannot name a file outside the cache") {
  CHECK_FALSE(store().save("../../escape", sample_entry()));
  CHECK_FALSE(store().lock("../../escape").held);
  CHECK(std::distance(fs::directory_iterator{folder.path()}, {}) == 1);
}

TEST_CASE_FIXTURE(CacheFixture, "a cache that is deleted under a running program comes back") {
  const cache::Store running = store();
  running.save(key_of(1), sample_entry());
  fs::remove_all(options.directory);
  CHECK_FALSE(running.load(key_of(1)));
  running.save(key_of(1), sample_entry());
  CHECK(running.load(key_of(1)));
  CHECK(warnings.empty());
}

namespace {

/// Does all that two missing builds do to a store, and says whether either found an entry.
bool miss_twice(const cache::Store& store) {
  bool hit = false;
  for (int i = 0; i < 2; ++i) {
    store.why_off();
    hit = hit || store.load(key_of(7)).has_value();
    const cache::Lock lock = store.lock(key_of(7));
    store.save(key_of(7), entry_of_size(5000));
    store.record(sample_record(), "text");
  }
  return hit;
}

}  // namespace

TEST_CASE_FIXTURE(CacheFixture, "a path that is a file costs one warning") {
  overwrite(options.directory, "mine");
  CHECK_FALSE(miss_twice(store()));
  REQUIRE(warnings.size() == 1);
  CHECK_CONTAINS(warnings[0], "my caché", "Not a directory");
  CHECK_CONTAINS(Cache{options}.problem(), "Not a directory", "WEFT_CACHE_DIR");
  CHECK(read_text(options.directory) == "mine");
}

TEST_CASE_FIXTURE(CacheFixture, "a missing HOME costs one warning") {
  const ScopedEnvironment chosen{"WEFT_CACHE_DIR", nullptr};
  const ScopedEnvironment xdg{"XDG_CACHE_HOME", nullptr};
  const ScopedEnvironment home{"HOME", nullptr};
  options = {};
  CHECK_FALSE(miss_twice(store()));
  REQUIRE(warnings.size() == 1);
  CHECK_CONTAINS(warnings[0], "HOME", "set WEFT_CACHE_DIR");
}

TEST_CASE_FIXTURE(CacheFixture, "a read-only cache serves hits, and a miss costs one warning") {
  store().save(key_of(1), sample_entry());
  REQUIRE(run({"chmod", "-R", "a=rX", folder.path()}).status == 0);
  Child child{[&] {
    if (!drop_privileges()) return false;
    const cache::Store reader = store();
    const bool served = reader.why_off().empty() && reader.load(key_of(1)) == sample_entry();
    reader.record({.ok = true, .cache = CacheResult::hit}, "text");
    return served && warnings.empty() && !miss_twice(reader) && warnings.size() == 1 &&
           Cache{options}.problem().find("Permission denied") != std::string::npos;
  }};
  CHECK(child.wait() == 0);
  run({"chmod", "-R", "u+w", folder.path()});
}

TEST_CASE_FIXTURE(CacheFixture, "a disk that takes no more costs one warning, and no half entry") {
  for (const rlim_t room : {rlim_t{0}, rlim_t{1000}}) {
    Child child{[&] {
      const rlimit limit{room, room};
      return ::setrlimit(RLIMIT_FSIZE, &limit) == 0 && !miss_twice(store()) && warnings.size() == 1;
    }};
    CHECK(child.wait() == 0);
    CHECK(Cache{options}.entries().empty());
    CHECK(fs::is_empty(work_path()));
  }
}

TEST_CASE_FIXTURE(CacheFixture, "what others can write to is loaded only by choice") {
  store().save(key_of(1), sample_entry());
  for (const fs::path& path :
       {options.directory, options.directory / "entries", entry_path(key_of(1))}) {
    for (const fs::perms bit : {fs::perms::group_write, fs::perms::others_write}) {
      // Any user but root may be alone in their group.
      if (path == options.directory && bit == fs::perms::group_write && ::geteuid() != 0) continue;
      fs::permissions(path, bit, fs::perm_options::add);
      std::string flaw;
      CHECK_FALSE(store().load(key_of(1), &flaw));
      CHECK_CONTAINS(flaw, "other users can write", "chmod go-w", "WEFT_CACHE_SHARED=1");
      CHECK(store().why_off().empty() == !fs::is_directory(path));
      const ScopedEnvironment trust{"WEFT_CACHE_SHARED", "1"};
      CHECK(store().load(key_of(1)));
      fs::permissions(path, bit, fs::perm_options::remove);
    }
  }
}

TEST_CASE_FIXTURE(CacheFixture,
                  "a folder made under umask 002 serves a user with their own group") {
  const passwd* user = ::getpwnam("daemon");
  const group* own = ::getgrnam("daemon");
  SKIP_UNLESS(::geteuid() == 0 && user != nullptr && own != nullptr &&
                  user->pw_gid == own->gr_gid && own->gr_mem[0] == nullptr,
              "it needs root, and an account with a group of its own");
  const uid_t user_id = user->pw_uid;
  const gid_t own_id = own->gr_gid;
  fs::permissions(folder.path(), fs::perms::others_exec, fs::perm_options::add);
  fs::create_directory(options.directory);
  const auto is_used = [&](gid_t group_id, mode_t mode) {
    REQUIRE(::chown(options.directory.c_str(), user_id, group_id) == 0);
    REQUIRE(::chmod(options.directory.c_str(), mode) == 0);
    Child child{
        [&] { return ::setgid(own_id) == 0 && ::setuid(user_id) == 0 && miss_twice(store()); }};
    return child.wait() == 0;
  };
  CHECK(is_used(own_id, 0775));
  CHECK_FALSE(is_used(own_id, 0777));
  CHECK_FALSE(is_used(0, 0775));
  CHECK_FALSE(is_used(65534, 0775));
}

TEST_CASE_FIXTURE(CacheFixture, "two users share a folder only if they trust it") {
  SKIP_UNLESS(::geteuid() == 0, "acting as two users needs root");
  fs::permissions(folder.path(), fs::perms::others_exec, fs::perm_options::add);
  fs::create_directory(options.directory);
  fs::permissions(options.directory, fs::perms::all | fs::perms::sticky_bit);
  options.trust_shared = true;
  store().save(key_of(1), sample_entry());
  Child other{[&] {
    return drop_privileges() && store().load(key_of(1)) && miss_twice(store()) && warnings.empty();
  }};
  CHECK(other.wait() == 0);
  CHECK(store().load(key_of(7)));

  // The other user's entry stays suspect after the folder has been closed to them.
  run({"chmod", "-R", "go-w", options.directory});
  options.trust_shared = false;
  CHECK(store().load(key_of(1)));
  CHECK_FALSE(store().load(key_of(7)));
}

TEST_CASE_FIXTURE(CacheFixture, "a cache that is off keeps only records, and those by choice") {
  options.enabled = false;
  options.keep_records = false;
  CHECK_FALSE(miss_twice(store()));
  CHECK_FALSE(fs::exists(options.directory));
  options.keep_records = true;
  CHECK_FALSE(miss_twice(store()));
  CHECK(Cache{options}.entries().empty());
  CHECK(BuildLog{options}.read().size() == 2);
  CHECK(warnings.empty());
}

TEST_CASE_FIXTURE(CacheFixture, "settings come from the options, else from the environment") {
  const ScopedEnvironment home{"HOME", "/home/me"};
  const ScopedEnvironment chosen{"WEFT_CACHE_DIR", nullptr};
  const auto directory_with = [](const char* name, const char* value) {
    const ScopedEnvironment variable{name, value};
    return Cache{}.directory();
  };
  CHECK(directory_with("XDG_CACHE_HOME", nullptr) == "/home/me/.cache/weft");
  CHECK(directory_with("XDG_CACHE_HOME", "relative") == "/home/me/.cache/weft");
  CHECK(directory_with("XDG_CACHE_HOME", "/xdg") == "/xdg/weft");
  CHECK(directory_with("WEFT_CACHE_DIR", "here") == fs::current_path() / "here");

  const ScopedEnvironment off{"WEFT_CACHE", "OFF"};
  const ScopedEnvironment size{"WEFT_CACHE_SIZE", "500M"};
  CHECK_FALSE(Cache{}.enabled());
  CHECK(Cache{{.enabled = true}}.enabled());
  CHECK(Cache{}.max_bytes() == 524'288'000);
  CHECK(Cache{{.max_bytes = 7}}.max_bytes() == 7);

  const ScopedEnvironment bad_size{"WEFT_CACHE_SIZE", "plenty"};
  store();
  CHECK(Cache{}.max_bytes() == 1'073'741'824);
  REQUIRE(warnings.size() == 1);
  CHECK_CONTAINS(warnings[0], "WEFT_CACHE_SIZE", "plenty", "500M");
}

TEST_CASE("sizes are read as people write them") {
  CHECK(parse_cache_size("0") == 0);
  CHECK(parse_cache_size("4096") == 4096);
  CHECK(parse_cache_size("2k") == 2048);
  CHECK(parse_cache_size("3MB") == 3'145'728);
  CHECK(parse_cache_size(" 1.5 GiB ") == 1'610'612'736);
  for (const char* bad : {"", "G", "-1", "1,5G", "1e3", "5X", "1GG", "nan", "inf", "99999999T"}) {
    CHECK_MESSAGE(!parse_cache_size(bad), bad);
  }
}

}  // namespace weft::test
