#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cache/frame.hpp"

// The payload of a frame: numbers as LEB128, strings and lists after their length, and a struct as
// its members in order. One description of a struct, a specialisation of Layout, serves both to
// write and to read it.

namespace weft::cache {

/// For a struct: `static void visit(auto& value, auto& archive)` passes the members to `archive`.
/// For an enumeration: `last` is its greatest value.
template <class T>
struct Layout;

/// The most list items in one frame, which bounds the memory that a small one can ask for.
inline constexpr std::size_t max_frame_items = std::size_t{1} << 20;

class Writer {
 public:
  void operator()(const auto&... values) { (put(values), ...); }

  /// Of the frame so far.
  std::size_t size() const { return frame_.size(); }

  std::string finish(const Format& format) && {
    if (items_ > max_frame_items) throw FormatError{"it has too many parts"};
    seal(format, frame_);
    return std::move(frame_);
  }

 private:
  void put_number(std::uint64_t number) {
    for (; number >= 0x80; number >>= 7) frame_ += static_cast<char>(number | 0x80);
    frame_ += static_cast<char>(number);
  }

  template <class T>
  void put(const T& value) {
    if constexpr (std::integral<T> || std::is_enum_v<T>) {
      put_number(static_cast<std::uint64_t>(value));
    } else if constexpr (std::convertible_to<T, std::string_view>) {
      put_number(value.size());
      frame_ += value;
    } else {
      Layout<T>::visit(value, *this);
    }
  }

  template <class T>
  void put(const std::vector<T>& items) {
    items_ += items.size();
    put_number(items.size());
    for (const T& item : items) put(item);
  }

  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }

  void put(std::chrono::nanoseconds duration) { put(duration.count()); }
  void put(std::chrono::system_clock::time_point time) {
    put(std::chrono::nanoseconds{time.time_since_epoch()});
  }

  std::string frame_ = std::string(frame_header_bytes, '\0');
  std::size_t items_ = 0;
};

class Reader {
 public:
  Reader(const Format& format, std::string_view frame) : rest_{unseal(format, frame)} {}

  void operator()(auto&... values) { (get(values), ...); }

  void finish() const { require(rest_.empty()); }

 private:
  static void require(bool condition) {
    if (!condition) throw FormatError{"its contents are malformed"};
  }

  std::uint64_t get_number(std::uint64_t most) {
    std::uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
      require(!rest_.empty());
      const auto byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      // Each number has one spelling: no bits past the 64th, and no zeros to pad it.
      require((shift < 63 || byte <= 1) && (shift == 0 || byte != 0));
      number |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) break;
    }
    require(number <= most);
    return number;
  }

  template <class T>
  void get(T& value) {
    if constexpr (std::unsigned_integral<T>) {
      value = static_cast<T>(get_number(std::numeric_limits<T>::max()));
    } else if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(get_number(static_cast<std::uint64_t>(Layout<T>::last)));
    } else if constexpr (std::convertible_to<T, std::string_view>) {
      std::size_t size = 0;
      get(size);
      require(size <= rest_.size());
      value = rest_.substr(0, size);
      rest_.remove_prefix(size);
    } else {
      Layout<T>::visit(value, *this);
    }
  }

  template <class T>
  void get(std::vector<T>& items) {
    const auto count = static_cast<std::size_t>(get_number(items_left_));
    items_left_ -= count;
    for (std::size_t i = 0; i < count; ++i) get(items.emplace_back());
  }

  template <class T>
  void get(std::optional<T>& value) {
    if (get_number(1) == 1) get(value.emplace(T{}));
  }

  void get(std::chrono::nanoseconds& duration) {
    duration = std::chrono::nanoseconds{static_cast<std::int64_t>(get_number(UINT64_MAX))};
  }
  void get(std::chrono::system_clock::time_point& time) {
    std::chrono::nanoseconds since_epoch{};
    get(since_epoch);
    time = std::chrono::system_clock::time_point{
        duration_cast<std::chrono::system_clock::duration>(since_epoch)};
  }

  std::string_view rest_;
  std::size_t items_left_ = max_frame_items;
};

}  // namespace weft::cache
