#pragma once

#include <weft/source.hpp>

#include "base/path.hpp"
#include "base/text.hpp"

namespace weft::source {

/// The language that a file's extension stands for.
inline Language language_of(const std::filesystem::path& path) {
  const std::string extension = base::lowercase(base::to_text(path.extension()));
  if (extension == ".clcpp") return Language::cpp;
  return extension == ".cu" || extension == ".hip" ? Language::cuda : Language::opencl_c;
}

}  // namespace weft::source
