#include "tuning/store.hpp"

#include <algorithm>
#include <tuple>

#include <weft/error.hpp>

#include "base/hash.hpp"
#include "base/path.hpp"
#include "cache/entry.hpp"
#include "cache/lock.hpp"

namespace weft::tuning {
namespace {

constexpr const char* store_name = "tuning";
constexpr const char* record_extension = ".json";
constexpr const char* journal_extension = ".search";
constexpr const char* claim_extension = ".lock";
constexpr const char* aside_extension = ".set-aside";

bool holds_records(std::string_view text) {
  try {
    decode_records(text);
    return true;
  } catch (const FileError&) {
    return false;
  }
}

std::string name_prefix(const Key& key) {
  return base::digest(key.kernel + '\0' + key.shape_class).substr(0, 16);
}

std::string file_name(const Record& record) {
  const auto& [driver, device, architecture, vendor] = record.where;
  const std::string where = driver + '\0' + device + '\0' + architecture + '\0' + vendor;
  return name_prefix(record.key) + base::digest(where).substr(0, 16) + record_extension;
}

std::vector<Record> sorted_records(const CacheOptions& cache) {
  const auto store = Store::find(cache::resolve(cache), base::Logger{});
  std::vector<Record> records = store ? store->records() : std::vector<Record>{};
  std::ranges::sort(records, {}, [](const Record& record) {
    return std::tie(record.where.device, record.where.driver, record.key.kernel,
                    record.key.shape_class);
  });
  return records;
}

}  // namespace

std::optional<Store> Store::find(const cache::Settings& settings, const base::Logger& log) {
  auto directory = cache::Directory::find(settings);
  auto folder = directory ? directory->find_folder(store_name) : std::nullopt;
  if (!folder) return std::nullopt;
  return Store{std::move(*directory), std::move(*folder), log};
}

Store Store::make(const cache::Settings& settings, const base::Logger& log) {
  cache::Directory directory = cache::Directory::make(settings);
  base::Folder folder = directory.make_folder(store_name);
  return {std::move(directory), std::move(folder), log};
}

template <class T>
T Store::read(const std::string& name, T (*decode)(std::string_view)) const {
  const auto file = folder_.open_to_read(name);
  if (!file) return {};
  const std::uint64_t bytes = file->status().bytes;
  const std::string text = bytes > max_file_bytes ? "" : file->read(0, bytes);
  try {
    if (bytes > max_file_bytes) throw FileError{"it is longer than 16 MiB"};
    return decode(text);
  } catch (const FileError& error) {
    log_.warn("setting aside the tuning file '{}', as {}", base::to_text(folder_.path() / name),
              error.what());
  }
  try {
    if (folder_.holds(name, *file)) folder_.rename(name, folder_, name + aside_extension);
  } catch (const FileError&) {
    // The folder is read-only, or another process was first.
  }
  return {};
}

std::vector<Record> Store::records(const std::optional<Key>& key) const {
  const std::string prefix = key ? name_prefix(*key) : "";
  std::vector<Record> records;
  for (const std::string& name : folder_.names()) {
    if (!name.starts_with(prefix) || !name.ends_with(record_extension)) continue;
    for (Record& record : read(name, decode_records)) {
      if (!key || record.key == *key) records.push_back(std::move(record));
    }
  }
  return records;
}

void Store::put(const Record& record) const {
  cache::write_atomically(directory_.work(), encode({record}), folder_, file_name(record));
}

Journal Store::journal(const std::string& search) const {
  return read(search + journal_extension, decode_journal);
}

void Store::put(const std::string& search, const Journal& journal) const {
  cache::write_atomically(directory_.work(), encode(journal), folder_, search + journal_extension);
}

std::optional<base::File> Store::claim(const std::string& search) const {
  base::File file = folder_.open_to_append(search + claim_extension);
  if (file.try_lock() == base::File::Locking::busy) return std::nullopt;
  return file;
}

void Store::clear() const {
  for (const std::string& name : folder_.names()) {
    if (cache::is_key(name.substr(0, name.find('.')))) folder_.remove(name);
  }
}

std::vector<Record> read_exported(const std::filesystem::path& file) {
  const std::string text = base::read_file(file, max_file_bytes);
  try {
    return decode_records(text);
  } catch (const FileError& error) {
    throw FileError{
        fmt::format("cannot use the tuning file '{}': {}", base::to_text(file), error.what())};
  }
}

std::vector<Saved> saved(const CacheOptions& cache) {
  std::vector<Saved> results;
  for (const Record& record : sorted_records(cache)) {
    results.push_back({record.key.kernel, record.key.shape_class, record.where.device,
                       record.where.driver, record.settings, record.start_ms, record.best_ms,
                       record.variant});
  }
  return results;
}

FileKind results_kind() {
  return {"a file of tuning results", holds_records, max_file_bytes};
}

std::size_t export_file(const std::filesystem::path& file, const CacheOptions& cache) {
  return export_file(OutputFile{file, results_kind()}, cache);
}

std::size_t export_file(const OutputFile& file, const CacheOptions& cache) {
  const std::vector<Record> records = sorted_records(cache);
  file.write(encode(records));
  return records.size();
}

std::size_t import_file(const std::filesystem::path& file, const CacheOptions& cache) {
  const std::vector<Record> records = read_exported(file);
  const Store store = Store::make(cache::resolve(cache), base::Logger{});
  for (const Record& record : records) store.put(record);
  return records.size();
}

std::size_t forget(const CacheOptions& cache) {
  const auto store = Store::find(cache::resolve(cache), base::Logger{});
  if (!store) return 0;
  const std::size_t count = store->records().size();
  store->clear();
  return count;
}

}  // namespace weft::tuning
