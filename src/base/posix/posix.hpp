// What the files in this folder share, and what they need of linux/ or macos/.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <filesystem>
#include <string_view>

#include "base/child.hpp"
#include "base/file.hpp"

namespace weft::base {

/// Without O_NONBLOCK, opening a pipe would wait for its other end.
inline constexpr int open_flags = O_CLOEXEC | O_NONBLOCK | O_NOCTTY;

[[noreturn]] void throw_cannot(std::string_view action, const std::filesystem::path& path,
                               int error_number);

FileStatus to_file_status(const struct stat& status);
FileStatus status_of(const Descriptor& descriptor, const std::filesystem::path& path);

/// For `exec`. The strings must outlive it.
std::vector<char*> null_terminated(std::vector<std::string>& strings);
/// Of a status from `waitpid`.
Child::Exit exit_of(int status);

/// Kills a child of this process, and waits a bounded time for its end.
void kill_child(int child);

// Each system has its own way to do these.

timespec modification_time(const struct stat& status);
timespec change_time(const struct stat& status);
/// Whether others than its owner and its group may have been given the right to write.
bool access_list_admits_writers(const Descriptor& file, const struct stat& status);
/// As `pipe`, but both ends close on exec.
int make_pipe(std::array<int, 2>& ends);
char**& environment_array();
/// Has this process killed when its parent ends.
void end_with_parent();

}  // namespace weft::base
