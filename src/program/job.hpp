// What passes between a process and its workers, in frames like the cache's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <weft/spirv.hpp>

#include "cache/frame.hpp"
#include "cache/settings.hpp"

namespace weft::program {

inline constexpr cache::Format job_format{"WEFT-JOB", "job", 1, cache::entry_format.max_bytes};
inline constexpr cache::Format greeting_format{"WEFT-HEY", "greeting", 1, std::size_t{1} << 20};

/// A compilation, with all that it reads. The answer is a cache entry, which has no binary if the
/// compilation failed. An empty answer leaves the job to the parent.
struct Job {
  enum class Kind { text, source, unprobed_source, cuda, hopper, spirv, launch_code, cpp };

  Kind kind = Kind::text;
  /// With its includes written into it. For launch code, the name of the shape.
  std::string text{};
  std::vector<std::string> flags{};
  /// A module's words. For launch code, a program of one kernel. For C++, the toolchain.
  std::string binary{};
  /// Without their flags.
  SpirvOptions spirv{};
};

/// What a worker must have in common with its parent.
struct Greeting {
  std::string build{};
  std::string device{};
  std::string compiler{};
  /// Where the digests of the driver's files are kept, if anywhere.
  cache::Settings cache{};
};

/// These throw cache::FormatError.
std::string encode_job(const Job& job);
Job decode_job(std::string_view frame);
std::string encode_greeting(const Greeting& greeting);
Greeting decode_greeting(std::string_view frame);

}  // namespace weft::program
