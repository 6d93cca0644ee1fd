// The tool's own calls to the operating system, which posix/ and windows/ implement.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

namespace weft::cli {

/// Has the standard streams pass bytes as they are, and a console take them as UTF-8.
void prepare_streams();

bool is_terminal(std::FILE* stream);
/// Whether it is a terminal that understands escape sequences.
bool shows_colour(std::FILE* stream);

/// The tool's text is UTF-8, which not every C++ library assumes of a plain string.
inline std::filesystem::path to_path(std::string_view text) {
  return std::u8string{text.begin(), text.end()};
}

/// What starts this program again.
std::string own_program();

// The C library's descriptors, which drivers write to as well.

inline constexpr int output_descriptor = 1;
inline constexpr int error_descriptor = 2;

int duplicate(int descriptor);
int open_null_device();
/// Makes `descriptor` lead where `target` does.
void redirect(int descriptor, int target);
void close_descriptor(int descriptor);
/// Safe in a crash handler.
void write_unbuffered(int descriptor, std::string_view text);

/// Runs no destructor or exit handler, not even a driver's.
[[noreturn]] void exit_at_once(int status);

/// Ends as a child did: with its status, or by its signal.
[[noreturn]] void exit_like(int code, bool was_signalled);
/// Has a write to a pipe without a reader fail, rather than end the process.
void ignore_broken_pipes();

/// Calls `handler` on any thread that crashes or aborts. It must end the process.
void on_crash(void (*handler)());

}  // namespace weft::cli
