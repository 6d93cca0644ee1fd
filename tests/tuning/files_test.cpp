#include <fstream>

#include "base/embedded.hpp"
#include "tuning/fixture.hpp"
#include "tuning/library.hpp"
#include "verify/contract.hpp"

namespace weft::test {
namespace {

std::string sample_text(const char* name) {
  return read_text(source_dir() / "tests/tuning/samples" / name);
}

DeviceInfo gpu_named(const char* name, const char* driver, int major) {
  return {.name = name,
          .vendor = "Maker",
          .type = DeviceType::gpu,
          .driver_version = driver,
          .architecture = fmt::format("sm_{}0", major)};
}

}  // namespace

TEST_CASE("version 1 of both tuning formats opens whole") {
  const auto check_records = [](const std::vector<tuning::Record>& records) {
    const tuning::Record& record = records.at(0);
    CHECK(record.key == tuning::Key{"blur@0123456789ab", "at least 2048x1024"});
    CHECK(record.settings == Settings{{"ROWS", 8}, {"X", 64}});
    CHECK(record.tiling == tuning::Tiling{{64, 4}, {1, 8}, 1024});
    CHECK(record.where.closeness(tuning::Identity::of({.name = "NVIDIA H100",
                                                       .vendor = "NVIDIA Corporation",
                                                       .platform = {"NVIDIA CUDA"},
                                                       .driver_version = "580.1",
                                                       .architecture = "sm_90"})) == 4);
    CHECK(record.start_ms == 4 * record.best_ms);
  };
  const auto records = tuning::decode_records(sample_text("version1.json"));
  check_records(records);
  check_records(tuning::decode_records(tuning::encode(records)));

  const tuning::Journal journal = tuning::decode_journal(
      tuning::encode(tuning::decode_journal(sample_text("version1.search"))));
  CHECK(journal.best == Settings{{"X", 64}});
  CHECK(journal.under_way == Settings{{"X", 16}});
  CHECK(journal.candidates.at(0).ms == 0.5);
  CHECK(journal.candidates.at(1).outcome == tuning::Outcome::wrong);
  CHECK(journal.interruptions == 1);
}

TEST_CASE("version 2 of the results opens whole, and is what Weft writes") {
  const std::string text = sample_text("version2.json");
  CHECK(tuning::encode(tuning::decode_records(text)) == text);
}

TEST_CASE("the suite's results of version 1 get today's names, and a user's keep theirs") {
  std::vector<Settings> found;
  for (const tuning::Record& record : tuning::decode_records(sample_text("version1-suite.json")))
    found.push_back(record.settings);
  CHECK(
      found ==
      std::vector<Settings>{
          {{"tile_m", 32}, {"tile_n", 64}, {"tile_k", 8}, {"k_splits", 2}},
          {{"tile_m", 128}, {"tile_n", 192}, {"tile_k", 64}, {"stages", 4}},
          {{"tile_pixels", 192}, {"tile_filters", 128}, {"halo_pixels", 192}, {"halo_filters", 64}},
          {{"key_splits", 2}, {"k_tile_depth", 16}},
          {{"vector_width", 8}},
          {{"lanes", 8}, {"tiling", 1}}});
}

TEST_CASE("tuned values fall back from driver to device, architecture and vendor, and no further") {
  TuningFolder folder;
  const tuning::Key key{"kernel", "class"};
  DeviceInfo stranger = gpu_named("A", "1", 9);
  stranger.vendor = "Other";
  std::int64_t place = 0;
  for (const DeviceInfo& info : {stranger, gpu_named("C", "1", 8), gpu_named("B", "1", 9),
                                 gpu_named("A", "0", 9), gpu_named("A", "1", 9)})
    folder.store().put({key, tuning::Identity::of(info), {{"place", place++}}});
  folder.store().put({{"kernel", "other"}, tuning::Identity::of(gpu_named("A", "1", 9))});

  const Queue queue = folder.queue();
  std::vector<std::int64_t> order;
  for (const auto& record : tuning::Library::of(queue.context()).find(gpu_named("A", "1", 9), key))
    order.push_back(record.settings.at("place"));
  CHECK(order == std::vector<std::int64_t>{4, 3, 2, 1});
}

TEST_CASE("a CPU takes no values that were tuned for another width of vectors") {
  const auto cpu = [](const char* name, std::size_t lanes) {
    return tuning::Identity::of(
        {.name = name, .vendor = "Maker", .type = DeviceType::cpu, .float_vector_width = lanes});
  };
  CHECK(cpu("A", 16).closeness(cpu("B", 16)) == 2);
  CHECK(cpu("A", 16).closeness(cpu("A", 8)) == 0);
}

TEST_CASE("a damaged or outdated tuning file is set aside, with one warning") {
  const std::string good = sample_text("version1.json");
  const auto with = [&](const std::string& from, const std::string& to) {
    return std::string{good}.replace(good.find(from), from.size(), to);
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "damaged"},
      {good.substr(0, good.size() / 2), "damaged"},
      {"[1]", "its format"},
      {std::string(100'000, '['), "nested"},
      {with("\"version\": 1", "\"version\": 0"), "version 0"},
      {with("\"ROWS\"", "\"A -I/\""), "not a name"},
      {with("[64, 4]", "[0, 4]"), "'block'"},
      {with("\"580.1\"", "580"), "damaged"}};
  for (const auto& [text, cause] : cases) {
    TuningFolder folder;
    folder.store().put(tuning::decode_records(good).at(0));
    std::ofstream{folder.files(".json").at(0), std::ios::binary} << text;
    CHECK(folder.store().records().empty());
    CHECK(folder.store().records().empty());
    CHECK_CONTAINS(folder.warnings, "setting aside", cause);
    CHECK(std::ranges::count(folder.warnings, '\n') == 1);
    CHECK(read_text(folder.files(".set-aside").at(0)) == text);
  }
}

TEST_CASE("results are exported and imported whole, however an editor saved them") {
  TuningFolder from;
  TuningFolder to;
  std::string text = "\xef\xbb\xbf";
  for (const char c : sample_text("version1.json")) text += c == '\n' ? "\r\n" : std::string{c};
  CHECK(tuning::import_file(from.dir.write("réglé 1.json", text), from.cache()) == 1);
  CHECK(tuning::export_file(from.dir / "all.json", from.cache()) == 1);
  CHECK(tuning::import_file(from.dir / "all.json", to.cache()) == 1);
  CHECK(tuning::encode(to.store().records()) ==
        tuning::encode(tuning::decode_records(sample_text("version1.json"))));

  const auto bad = from.dir.write("bad.json", "{");
  CHECK_CONTAINS(error_of<FileError>([&] { tuning::import_file(bad, to.cache()); }), "bad.json");
  CHECK(tuning::saved(to.cache()).size() == 1);
  CHECK(tuning::forget(to.cache()) == 1);
  CHECK(tuning::saved(to.cache()).empty());
}

TEST_CASE("the values that Weft ships are for variants that exist") {
  const auto records = tuning::decode_records(base::embedded_file("weft/tuned.json").value());
  CHECK(!records.empty());
  for (const tuning::Record& record : records) {
    const std::string& kernel = record.key.kernel;
    const std::size_t slash = kernel.find('/');
    CHECK_NOTHROW(dispatch::find_variant(verify::find_contract(kernel.substr(0, slash)).operation,
                                         kernel.substr(slash + 1)));
  }
}

}  // namespace weft::test
