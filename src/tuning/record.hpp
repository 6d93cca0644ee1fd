// What tuning stores, and its JSON. docs/tuning.md describes the format.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <weft/device.hpp>
#include <weft/geometry.hpp>
#include <weft/tuning.hpp>

namespace weft::tuning {

inline constexpr std::size_t max_file_bytes = std::size_t{16} << 20;

/// A device, from the most to the least particular. An empty level matches nothing.
struct Identity {
  std::string driver{};
  std::string device{};
  std::string architecture{};
  std::string vendor{};

  static Identity of(const DeviceInfo& info);
  /// 4 for the same device and driver, down to 1 for the same vendor alone, or 0.
  int closeness(const Identity& other) const;
};

/// What is tuned, and for which problems.
struct Key {
  std::string kernel{};
  std::string shape_class{};

  friend bool operator==(const Key&, const Key&) = default;
};

/// A size's part in a shape class: the nearest power of two.
std::size_t size_class(std::size_t size);

/// How a user's kernel covers its problem: a Space's expressions, evaluated.
struct Tiling {
  std::vector<std::size_t> block{};
  std::vector<std::size_t> per_item{};
  std::size_t shared_bytes = 0;

  friend bool operator==(const Tiling&, const Tiling&) = default;
};

struct Record {
  Key key{};
  Identity where{};
  Settings settings{};
  Tiling tiling{};
  double start_ms = 0;
  double best_ms = 0;
  /// For a choice among an operation's variants: the winner, and the default that it was timed
  /// against. It says nothing of a problem or a device that has another default.
  std::string variant{};
  std::string instead_of{};
};

/// A search so far.
struct Journal {
  std::vector<Candidate> candidates{};
  Settings best{};
  /// Written before it runs, so that the next run knows what a crash was due to.
  std::optional<Settings> under_way{};
  /// How many runs have ended while it was.
  int interruptions = 0;
  /// The latest run, with the candidates that it found and the time that it took.
  std::string run{};
  std::size_t resumed = 0;
  double spent_seconds = 0;
};

std::string encode(const std::vector<Record>& records);
std::string encode(const Journal& journal);

/// These throw FileError, with the fault but without a path.
std::vector<Record> decode_records(std::string_view text);
Journal decode_journal(std::string_view text);

}  // namespace weft::tuning
