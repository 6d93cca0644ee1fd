// The parts of the module weftcl._core, which weftcl/_core.pyi describes.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>
#include <weft/weft.hpp>

namespace weftcl {

namespace nb = nanobind;

void bind_threads(nb::module_& module);
void bind_devices(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_transfers(nb::module_& module);
void bind_tapes(nb::module_& module);
void bind_suite(nb::module_& module);
void bind_kernels(nb::module_& module);

/// The value that goes by a name. Throws InvalidArgument, with the names that there are.
template <class T>
T named(std::string_view what, std::string_view name,
        std::initializer_list<std::pair<std::string_view, T>> choices) {
  std::string names;
  for (const auto& [known, value] : choices) {
    if (known == name) return value;
    names.append(names.empty() ? "'" : ", '").append(known).append("'");
  }
  throw weft::InvalidArgument{"there is no " + std::string{what} + " '" + std::string{name} + "'",
                              "choose from " + names};
}

}  // namespace weftcl
