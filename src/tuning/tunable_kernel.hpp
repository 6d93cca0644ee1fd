#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "tuning/space.hpp"

namespace weft::tuning {

struct TunableState {
  TunableState(const Context& context, Source source, std::string name, Space space,
               BuildOptions options);

  Key key_for(const Geometry& size) const { return {label, shape_class_of(size)}; }
  /// Builds with the settings as defines, in this or another context.
  Program build(const Context& where, const Settings& settings) const;

  /// A device, a kind of Geometry and its sizes.
  using LaunchKey = std::tuple<cl_device_id, std::size_t, std::array<std::size_t, 8>>;

  const Context context;
  const Source source;
  const std::string name;
  const ParsedSpace space;
  const BuildOptions options;
  /// The name with a digest of all the source, so that an edit outdates what was tuned.
  const std::string label;

  std::mutex mutex;
  std::map<LaunchKey, std::shared_ptr<const Choice>> choices;
  std::map<Settings, Program> programs;
};

}  // namespace weft::tuning
