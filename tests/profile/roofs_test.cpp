#include <cmath>
#include <fstream>

#include <weft/cache.hpp>
#include <weft/roofline.hpp>

#include "cache/store.hpp"
#include "profile/bench_context.hpp"
#include "profile/roofs_file.hpp"
#include "support/support.hpp"

namespace weft::test {
namespace {

std::string sample_roofs() {
  return read_text(source_dir() / "tests/profile/samples/version1.roofs.json");
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

std::vector<std::filesystem::path> roofs_files(const std::filesystem::path& cache) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator{cache / "entries"}) {
    if (entry.path().string().ends_with(".roofs.json")) files.push_back(entry.path());
  }
  return files;
}

bool is_rate(double value) {
  return std::isfinite(value) && value > 0;
}

}  // namespace

TEST_CASE("roofs of version 1 are read, and written alike") {
  const roofline::Roofs roofs = profile::decode_roofs(sample_roofs());
  CHECK(roofs.device == "Sample \"GPU\"");
  CHECK(roofs.compute_for(Scalar::bf16).gflops == 8000.5);
  CHECK(roofs.tf32.value().method == "tensor cores (mma.sync)");
  CHECK(roofs.memory.at(1).working_set_bytes == 1 << 30);
  CHECK(roofs.memory.at(1).update == 85.25);
  CHECK(roofs.pinned.download == 24);
  CHECK(roofs.launch_interval_us == 2.5);
  CHECK(profile::encode_roofs(roofs) == sample_roofs());
}

TEST_CASE("a file of roofs survives an editor, but no change to what it says") {
  std::string saved = "\xef\xbb\xbf";
  for (const char letter : sample_roofs()) saved += letter == '\n' ? "\r\n" : std::string{letter};
  CHECK(profile::encode_roofs(profile::decode_roofs(saved)) == sample_roofs());

  const auto error = [](const std::string& text) {
    return error_of<FileError>([&] { profile::decode_roofs(text); });
  };
  CHECK_CONTAINS(error(replaced(sample_roofs(), "85.25", "95.25")), "checksum");
  CHECK_CONTAINS(error(replaced(sample_roofs(), "\"version\": 1", "\"version\": 2")), "version 2");
  CHECK_CONTAINS(error(sample_roofs().substr(0, 300)), "damaged");
  CHECK_CONTAINS(error(""), "damaged");
  CHECK_CONTAINS(error("[]"), "damaged");
  const std::string nest = std::string(30'000, '[') + std::string(30'000, ']');
  CHECK_CONTAINS(error(replaced(sample_roofs(), "85.25", nest)), "checksum");
}

TEST_CASE("a wrong word is found at either end of a result") {
  for (const std::size_t wrong : {std::size_t{0}, std::size_t{99'999}}) {
    std::vector<profile::Word> words(100'000, 7);
    words[wrong] = 8;
    const auto check = [&] {
      profile::check_words("sevens", words, [](std::size_t) { return 7; });
    };
    CHECK_CONTAINS(error_of<Error>(check), "sevens", "is 8, not 7");
  }
}

TEST_CASE("roofs are measured once, and again if their file is damaged") {
  std::string warnings;
  const auto keep = [&](LogLevel, std::string_view text) { warnings += text; };
  const Queue queue{Context{select_device(), {.log = {LogLevel::warning, keep}}}};
  const DeviceInfo& device = queue.device().info();

  const roofline::Roofs roofs = roofline::roofs(queue);
  CHECK(warnings.empty());
  CHECK(roofs.device == device.name);
  CHECK(roofs.compute.at(0).type == Scalar::f32);
  CHECK((roofs.compute_for(Scalar::f64).type == Scalar::f64) == device.has_fp64);
  for (const auto& roof : roofs.compute) CHECK(is_rate(roof.gflops));
  CHECK(roofs.memory.size() > 1);
  for (const auto& roof : roofs.memory) {
    for (const double rate : {roof.read, roof.write, roof.copy, roof.update}) CHECK(is_rate(rate));
  }
  for (const double rate : {roofs.local_gbytes_per_s, roofs.pageable.upload,
                            roofs.pageable.download, roofs.pinned.upload, roofs.pinned.download,
                            roofs.launch_latency_us, roofs.launch_interval_us}) {
    CHECK(is_rate(rate));
  }

  const std::filesystem::path file = roofs_files(Cache{}.directory()).at(0);
  CHECK(read_text(file) == profile::encode_roofs(roofs));
  std::ofstream{file} << sample_roofs();
  CHECK(roofline::roofs(queue).device == "Sample \"GPU\"");

  std::ofstream{file} << sample_roofs().substr(0, 300);
  CHECK(roofline::roofs(queue).device == device.name);
  CHECK_CONTAINS(warnings, "roofs again", "damaged");
  CHECK(profile::decode_roofs(read_text(file)).device == device.name);
}

TEST_CASE("the cache counts roofs among its bytes but not its entries, and clears them") {
  const TempDir folder;
  const CacheOptions options{.directory = folder.path()};
  const std::string key(32, 'a');
  const cache::Store store{options, base::Logger{}};
  store.save_roofs(key, sample_roofs());
  CHECK(store.load_roofs(key) == sample_roofs());
  CHECK(Cache{options}.entries().empty());
  CHECK(Cache{options}.size().bytes == sample_roofs().size());
  CHECK(Cache{options}.clear().bytes == sample_roofs().size());
  CHECK(!store.load_roofs(key));

  const cache::Store off{{.directory = folder.path(), .enabled = false}, base::Logger{}};
  off.save_roofs(key, sample_roofs());
  CHECK(!store.load_roofs(key));
}

}  // namespace weft::test
