// How the layer tells `exec` what it has seen. Each process appends a letter for each event to one
// file, so nothing is lost to a crash, or to a program that closes its descriptors.
#pragma once

#include <filesystem>

#include <weft/exec.hpp>

namespace weft::tally {

/// Names the file's folder.
inline constexpr const char* variable = "WEFT_EXEC_TALLY";

enum class Mark : char {
  opencl = 'o',
  weft = 'w',
  hit = 'h',
  miss = 'm',
  uncached = 'u',
  failure = 'f'
};

/// Does nothing unless `exec` is waiting for this process or an ancestor.
void add(Mark mark);

void read(const std::filesystem::path& folder, ExecResult& into);

}  // namespace weft::tally
