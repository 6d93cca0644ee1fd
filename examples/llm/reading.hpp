// What the readers of a model's files share. No function here follows a value's nesting, which a
// damaged file could make deeper than the stack.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <weft/error.hpp>

namespace llm {

using Json = nlohmann::json;

/// A value, for a message.
inline std::string describe(const Json& value) {
  return value.is_primitive() ? value.dump() : fmt::format("an {}", value.type_name());
}

/// From text or a stream. Throws FileError unless that is a JSON object.
template <class Input>
Json parse_object(Input&& input) {
  try {
    Json value = Json::parse(std::forward<Input>(input));
    if (!value.is_object()) throw weft::FileError{describe(value) + " is no JSON object"};
    return value;
  } catch (const Json::exception& error) {
    throw weft::FileError{fmt::format("the JSON is damaged: {}", error.what())};
  }
}

/// Gives `read(stream)`, and adds the file's name to any FileError.
template <class Read>
auto read_file(const std::filesystem::path& path, const Read& read) {
  try {
    if (!std::filesystem::is_regular_file(path)) throw weft::FileError{"there is no such file"};
    std::ifstream stream{path, std::ios::binary};
    if (!stream) throw weft::FileError{"it cannot be opened"};
    return read(stream);
  } catch (const weft::FileError& error) {
    throw weft::FileError{fmt::format("{}: {}", path.string(), error.what())};
  }
}

}  // namespace llm
