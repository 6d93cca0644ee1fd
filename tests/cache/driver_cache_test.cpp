// Weft's cache beside the one that a driver keeps for itself.
#include "cache/fixtures.hpp"
#include "cache/numbered_program.hpp"
#include "program/folder_binary.hpp"

namespace weft::test {

TEST_CASE_FIXTURE(CacheFixture, "a miss for a changed setting also misses in the driver's cache") {
  SKIP_UNLESS(is_pocl(), "only PoCL's binaries say where they come from");
  const auto folder_with = [&](const char* value) {
    const ScopedEnvironment variable{"POCL_WILOOPS_MAX_UNROLL_COUNT", value};
    const Context context{select_device(), {.cache = options}};
    const std::string key = context.build(numbered_source(1)).record().key;
    return program::FolderBinary::parse(store().load(key).value().binary).value().folder;
  };
  CHECK(folder_with("1") != folder_with("2"));
}

}  // namespace weft::test
