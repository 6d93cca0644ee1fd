#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <weft/build_record.hpp>

#include "base/folder.hpp"

// Build records are appended to one file. When that has used half of their allowance it replaces a
// second, older file, and a new one is begun. Nobody ever waits to write one.

namespace weft::cache {

void append_record(const base::Folder& root, const BuildRecord& record, std::uint64_t max_bytes);

std::uint64_t journal_bytes(const base::Folder& root);
void remove_journal(const base::Folder& root);

/// Adds the intact records in `bytes` to `records`, passing over damage and other versions. Gives
/// the offset past the last one, since what follows it may be still being written.
std::size_t scan_records(std::string_view bytes, std::vector<BuildRecord>& records);

/// A position in the records, which outlasts their files' being renamed and removed.
class JournalReader {
 public:
  /// The records that this reader has not given yet, oldest first.
  std::vector<BuildRecord> read(const base::Folder& root);

 private:
  struct Cursor {
    /// Held open, so that no new file can get its inode.
    base::File file;
    std::uint64_t offset = 0;
  };

  /// Oldest first.
  std::vector<Cursor> cursors_;
};

}  // namespace weft::cache
