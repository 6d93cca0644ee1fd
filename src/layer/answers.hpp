// What a driver says to the clGet...Info calls. It forgets much of that in a binary, so the answers
// of the real build are kept with the binary, and given again on a hit.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <weft/signature.hpp>

#include "cache/frame.hpp"
#include "device/opencl.hpp"

namespace weft::layer {

struct Question {
  /// Such as CL_PROGRAM_BUILD_LOG. No two calls share one.
  cl_uint name = 0;
  /// What the driver calls the kernel that it is about, if it is about one.
  std::string kernel{};
  cl_uint argument = 0;

  friend bool operator==(const Question&, const Question&) = default;
};

struct Answer {
  std::string bytes{};
  /// The status without its sign.
  cl_uint error = 0;

  template <class T>
  static Answer of(const T& value) {
    return {{reinterpret_cast<const char*>(&value), sizeof(T)}};
  }
  template <class T>
  static Answer of_all(const std::vector<T>& values) {
    return {{reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)}};
  }
  static Answer of_text(std::string text) { return {std::move(text) + '\0'}; }

  std::string text() const { return bytes.c_str(); }  // NOLINT(*-redundant-string-cstr)
  template <class T>
  std::vector<T> values() const {
    std::vector<T> all(bytes.size() / sizeof(T));
    bytes.copy(reinterpret_cast<char*>(all.data()), all.size() * sizeof(T));
    return all;
  }
  /// Zero if there is none.
  template <class T>
  T value() const {
    return bytes.size() == sizeof(T) ? values<T>().front() : T{};
  }

  /// As a clGet...Info call returns it.
  cl_int give(std::size_t room, void* value, std::size_t* size) const;
};

/// Makes such a call for the size, and then for the value.
Answer ask(const std::function<cl_int(std::size_t room, void* value, std::size_t* size)>& call);

template <class Query, class Object>
Answer ask(Query& query, Object object, cl_uint name) {
  return ask([&](auto... reply) { return query(object, name, reply...); });
}

/// For a question about one of its devices or arguments.
template <class Query, class Object, class Part>
Answer ask(Query& query, Object object, Part part, cl_uint name) {
  return ask([&](auto... reply) { return query(object, part, name, reply...); });
}

struct Exchange {
  Question question{};
  Answer answer{};
};

using Transcript = std::vector<Exchange>;

/// Null if it was not asked.
const Answer* find_answer(const Transcript& transcript, const Question& question);

void erase_option(std::string& text, std::string_view option);

/// A build's options and log, without an option that Weft added.
Transcript transcribe_log(cl_program program, cl_device_id device, std::string_view added_option);

/// The kernels' names and, for an executable, their attributes and parameters.
Transcript transcribe_kernels(cl_program program, bool is_executable);

/// The same for the kernels of a lowered module, as a driver with SPIR-V would tell them.
Transcript describe_kernels(std::span<const Signature> kernels);

inline const std::string& symbol_of(const Signature& kernel) {
  return kernel.symbol.empty() ? kernel.name : kernel.symbol;
}

inline constexpr cache::Format transcript_format{"WEFT-ANS", "transcript", 1,
                                                 cache::entry_format.max_bytes};

/// These throw cache::FormatError.
std::string encode_transcript(const Transcript& transcript);
Transcript decode_transcript(std::string_view frame);

}  // namespace weft::layer
