// The user's own kernels: building, launching and tuning.
#include "array.hpp"
#include "threads.hpp"

namespace weftcl {
namespace {

using Path = std::filesystem::path;
using Strings = std::vector<std::string>;
using Texts = std::map<std::string, std::string>;

/// A vector or a struct, as an argument.
struct Packed {
  weft::Type type;
  std::string bytes;
};

/// A launch's arguments, with what they refer to. That lives as long as the tuple does.
class Arguments {
 public:
  Arguments(const Device& device, const weft::Signature& signature, const nb::tuple& given) {
    buffers_.reserve(given.size());
    list.reserve(given.size());
    for (const nb::handle argument : given) {
      if (const Array* array = array_in(argument)) {
        array->require_on(device);
        list.emplace_back(buffers_.emplace_back(buffer_for(*array, signature)));
      } else {
        list.push_back(plain(argument));
      }
    }
  }

  std::vector<weft::Argument> list;

 private:
  weft::RawBuffer buffer_for(const Array& array, const weft::Signature& signature) const {
    if (!array.is_contiguous()) {
      throw weft::InvalidArgument{"cannot launch '" + signature.name + "': argument " +
                                      std::to_string(list.size()) +
                                      " is not row-major, or has gaps",
                                  "pass a copy() of it"};
    }
    // Arrays have no struct for a dtype, so bytes stand for one.
    const bool takes_struct = list.size() < signature.parameters.size() &&
                              signature.parameters[list.size()].type.scalar == weft::Scalar::opaque;
    if (takes_struct && array.dtype.scalar() == weft::Scalar::u8) return memory_of(array).as({});
    return memory_of(array).as(weft::Type::of(array.dtype.scalar(), array.dtype.parts()));
  }

  static weft::Argument plain(nb::handle argument) {
    if (argument.is_none()) return nullptr;
    if (nb::isinstance<nb::float_>(argument)) return nb::cast<double>(argument);
    if (nb::isinstance<weft::RawLocal>(argument)) return nb::cast<const weft::RawLocal&>(argument);
    if (nb::isinstance<Packed>(argument)) {
      const auto& [type, bytes] = nb::cast<const Packed&>(argument);
      return weft::RawValue{type, bytes.data()};
    }
    if (std::int64_t number = 0; nb::try_cast(argument, number)) return number;
    if (std::uint64_t number = 0; nb::try_cast(argument, number)) return number;
    throw weft::InvalidArgument{"no kernel takes " + std::string{nb::repr(argument).c_str()}};
  }

  std::vector<weft::RawBuffer> buffers_;
};

/// A Geometry, which nanobind would take for a union.
struct Range {
  weft::Geometry geometry;
};

weft::Extent to_extent(const Sizes& sizes) {
  switch (sizes.size()) {
    case 1: return weft::Extent{sizes[0]};
    case 2: return {sizes[0], sizes[1]};
    case 3: return {sizes[0], sizes[1], sizes[2]};
    default: throw weft::InvalidArgument{"a launch has one to three dimensions"};
  }
}

void bind_sources(nb::module_& module) {
  nb::class_<weft::Source>(module, "Source")
      .def("__init__", [](weft::Source* source, std::variant<std::string, Path> given,
                          std::string name, const std::optional<std::string>& language) {
        auto* text = std::get_if<std::string>(&given);
        weft::Source made = text != nullptr ? weft::Source{std::move(*text), std::move(name)}
                                            : weft::Source::file(std::get<Path>(given));
        using enum weft::Language;
        if (language) {
          made.language = named<weft::Language>(
              "language", *language, {{"opencl", opencl_c}, {"cuda", cuda}, {"cpp", cpp}});
        }
        new (source) weft::Source{std::move(made)};
      });

  using Value = std::variant<std::string, std::int64_t, std::uint64_t, double>;
  nb::class_<weft::BuildOptions>(module, "BuildOptions")
      .def("__init__", [](weft::BuildOptions* options, const std::map<std::string, Value>& defines,
                          std::vector<Path> include_dirs, const Texts& headers, Strings flags) {
        weft::BuildOptions made{.include_dirs = std::move(include_dirs), .flags = std::move(flags)};
        for (const auto& define : defines) {
          std::visit([&](const auto& value) { made.defines.emplace_back(define.first, value); },
                     define.second);
        }
        for (const auto& [name, text] : headers) made.headers.push_back({name, text});
        new (options) weft::BuildOptions{std::move(made)};
      });
}

weft::Program build_spirv(
    const Device& device, const std::variant<nb::bytes, Path>& module,
    const std::map<std::variant<std::uint32_t, std::string>, weft::SpecValue::Number>& constants,
    Strings flags) {
  weft::SpirvOptions options{.flags = std::move(flags)};
  for (const auto& constant : constants) {
    std::visit([&](const auto& name) { options.constants.emplace_back(name, constant.second); },
               constant.first);
  }
  const auto* bytes = std::get_if<nb::bytes>(&module);
  const weft::Spirv loaded =
      bytes != nullptr ? weft::Spirv::memory(std::string_view{bytes->c_str(), bytes->size()})
                       : weft::Spirv::file(std::get<Path>(module));
  return unlocked([&] { return device.queue.context().build(loaded, options); });
}

void bind_programs(nb::module_& module) {
  nb::class_<weft::Program>(module, "Program")
      .def("kernel", &weft::Program::kernel)
      .def_prop_ro("names",
                   [](const weft::Program& program) {
                     Strings names;
                     for (const auto& signature : program.signatures())
                       names.push_back(signature.name);
                     return names;
                   })
      .def_prop_ro("cache", [](const weft::Program& p) { return to_string(p.record().cache); })
      .def_prop_ro("log", [](const weft::Program& p) { return weft::printable(p.record().log); });
  module.def("build", [](const Device& device, const weft::Source& source,
                         const weft::BuildOptions& options) {
    return unlocked([&] { return device.queue.context().build(source, options); });
  });
  module.def("build_spirv", build_spirv);
}

void bind_launches(nb::module_& module) {
  nb::class_<Range>(module, "Range")
      .def_static("items", [](const Sizes& sizes) { return Range{weft::Items{to_extent(sizes)}}; })
      .def_static("at_least",
                  [](const Sizes& sizes) { return Range{weft::AtLeast{to_extent(sizes)}}; })
      .def_static("grid", [](const Sizes& grid, const Sizes& block, std::size_t shared_bytes) {
        return Range{weft::GridBlock{weft::Grid{to_extent(grid)}, weft::Block{to_extent(block)},
                                     shared_bytes}};
      });
  nb::class_<weft::RawLocal>(module, "Local")
      .def("__init__", [](weft::RawLocal* local, DType dtype, std::size_t count) {
        new (local) weft::RawLocal{weft::Type::of(dtype.scalar(), dtype.parts()), count};
      });
  nb::class_<Packed>(module, "Packed")
      .def("__init__", [](Packed* packed, const nb::bytes& bytes, std::optional<DType> lane) {
        const weft::Type type =
            lane ? weft::Type::of(lane->scalar(), bytes.size() / size_of(lane->scalar()))
                 : weft::Type{.bytes = static_cast<std::uint32_t>(bytes.size())};
        new (packed) Packed{type, {bytes.c_str(), bytes.size()}};
        packed->bytes.resize(type.bytes);
      });
  nb::class_<weft::Kernel>(module, "Kernel")
      .def_prop_ro("parameter_types",
                   [](const weft::Kernel& kernel) {
                     std::vector<int> codes;
                     for (const weft::Parameter& parameter : kernel.signature().parameters)
                       codes.push_back(static_cast<int>(parameter.type.scalar));
                     return codes;
                   })
      .def("launch", [](const weft::Kernel& kernel, Device& device, const Range& range,
                        const nb::tuple& given) {
        const Arguments arguments{device, kernel.signature(), given};
        unlocked([&] { device.queue.launch_with(kernel, range.geometry, arguments.list); });
      });
}

/// Runs `search(options)`, which Ctrl-C stops between two candidates.
template <class Search>
nb::tuple tune(double seconds, bool exhaustive, const Search& search) {
  std::exception_ptr interruption;
  const auto goes_on = [&](const weft::tuning::Result&) {
    const nb::gil_scoped_acquire locked;
    try {
      check_interrupts();
    } catch (const nb::python_error&) {
      interruption = std::current_exception();
    }
    return interruption == nullptr;
  };
  const weft::tuning::Result result = unlocked([&] {
    return search(weft::tuning::Options{.budget = std::chrono::duration<double>{seconds},
                                        .exhaustive = exhaustive,
                                        .progress = goes_on});
  });
  if (interruption) std::rethrow_exception(interruption);
  return nb::make_tuple(result.kernel, result.best, result.best_ms, result.start, result.start_ms,
                        result.candidates.size(), result.is_finished);
}

void bind_tuning(nb::module_& module) {
  using weft::TunableKernel;
  nb::class_<TunableKernel>(module, "TunableKernel")
      .def("__init__",
           [](TunableKernel* kernel, const Device& device, const weft::Source& source,
              const std::string& name, const std::vector<std::pair<std::string, Sizes>>& parameters,
              Strings constraints, Strings block, Strings per_item, std::string shared_bytes,
              const weft::BuildOptions& options) {
             weft::tuning::Space space{{},
                                       std::move(constraints),
                                       std::move(block),
                                       std::move(per_item),
                                       std::move(shared_bytes)};
             for (const auto& [called, values] : parameters)
               space.parameters.push_back({called, values});
             new (kernel) TunableKernel{device.queue.context(), source, name, space, options};
           })
      .def("choose",
           [](const TunableKernel& kernel, const Device& device, const Range& size) {
             const auto chosen =
                 unlocked([&] { return kernel.choose(device.queue, size.geometry); });
             return nb::make_tuple(weft::Kernel{chosen->kernel}, Range{chosen->geometry},
                                   chosen->settings);
           })
      .def("tune", [](const TunableKernel& kernel, Device& device, const Range& size,
                      const nb::tuple& given, double seconds, bool exhaustive,
                      std::optional<double> tolerance) {
        const auto chosen = unlocked([&] { return kernel.choose(device.queue, size.geometry); });
        const Arguments arguments{device, chosen->kernel.signature(), given};
        return tune(seconds, exhaustive, [&](const weft::tuning::Options& options) {
          return kernel.tune(device.queue, size.geometry, arguments.list, options, {tolerance});
        });
      });
  module.def("tune_operation",
             [](Device& device, const std::string& name, const std::vector<std::size_t>& shape,
                std::optional<DType> dtype, const std::string& form, double seconds) {
               weft::suite::BenchOptions benchmark{.shape = shape, .form = form};
               if (dtype) benchmark.type = dtype->scalar();
               return tune(seconds, false, [&](const weft::tuning::Options& options) {
                 return weft::suite::tune(device.queue, name, benchmark, options);
               });
             });
}

}  // namespace

void bind_kernels(nb::module_& module) {
  bind_sources(module);
  bind_programs(module);
  bind_launches(module);
  bind_tuning(module);
}

}  // namespace weftcl
