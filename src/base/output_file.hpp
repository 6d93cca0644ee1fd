#pragma once

#include <weft/output_file.hpp>

namespace weft::base {

/// Throws OverwriteError if `path` leads to a regular file that is neither empty nor of this kind.
void check_replaceable(const std::filesystem::path& path, const FileKind& kind);

}  // namespace weft::base
