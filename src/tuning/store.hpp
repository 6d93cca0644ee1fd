#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/log.hpp"
#include "cache/directory.hpp"
#include "tuning/record.hpp"

namespace weft::tuning {

/// The `tuning` folder within a cache folder. Each result and each search is a file of its own,
/// replaced in one step, so processes share it without a lock. A file that cannot be used is
/// renamed, with a warning. Other failures throw FileError.
class Store {
 public:
  static std::optional<Store> find(const cache::Settings& settings, const base::Logger& log);
  static Store make(const cache::Settings& settings, const base::Logger& log);

  /// Those of all devices, for one key or for all.
  std::vector<Record> records(const std::optional<Key>& key = {}) const;
  void put(const Record& record) const;

  /// A search goes by a digest of all that its timings depend on.
  Journal journal(const std::string& search) const;
  void put(const std::string& search, const Journal& journal) const;
  /// Keeps others out of a search while the file is open. Nothing if another is in it.
  std::optional<base::File> claim(const std::string& search) const;

  void clear() const;

 private:
  Store(cache::Directory directory, base::Folder folder, base::Logger log)
      : directory_{std::move(directory)}, folder_{std::move(folder)}, log_{std::move(log)} {}

  template <class T>
  T read(const std::string& name, T (*decode)(std::string_view)) const;

  cache::Directory directory_;
  base::Folder folder_;
  base::Logger log_;
};

/// The results in an exported file. Throws FileError, naming it.
std::vector<Record> read_exported(const std::filesystem::path& file);

}  // namespace weft::tuning
