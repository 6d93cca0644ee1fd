// A tape is what a fused function did with its symbols, as steps that run again on any arrays of
// the same dtypes. Every operator and reduction is such a function, so this is the hot path.
#include <algorithm>
#include <functional>

#include "expressions.hpp"
#include "threads.hpp"
#include "values.hpp"

namespace weftcl {

/// One run of a tape.
struct Frame {
  /// What some arrays broadcast to.
  weft::Shape shape_of(const Places& sources) const {
    weft::Shape shape;
    for (const std::size_t source : sources) {
      weft::Shape other = arrays[source].shape;
      if (other.rank() > shape.rank()) std::swap(shape, other);
      for (std::size_t i = 0; i < other.rank(); ++i) {
        std::size_t& size = shape[shape.rank() - other.rank() + i];
        if (size == 1) size = other[i];
        if (other[i] != size && other[i] != 1) refuse_shapes(sources);
      }
    }
    return shape;
  }

  [[noreturn]] void refuse_shapes(const Places& sources) const {
    std::string shapes;
    for (const std::size_t source : sources) shapes += " " + describe(arrays[source].shape);
    throw weft::InvalidArgument{"these shapes do not broadcast:" + shapes};
  }

  Array store(const Parts& parts, DType dtype, const weft::Shape& shape) const {
    Array stored = Array::empty(device, shape, dtype);
    evaluate(parts, stored);
    return stored;
  }

  /// A kernel may read the very elements that it writes, but no others that overlap them.
  void store_in_out(const Parts& parts, const Places& sources) const {
    const weft::Shape shape = shape_of(sources);
    for (std::size_t back = 1; back <= shape.rank(); ++back) {
      const std::size_t size = shape[shape.rank() - back];
      if (back <= out->shape.rank() && (size == 1 || size == out->shape[out->shape.rank() - back]))
        continue;
      throw weft::InvalidArgument{"a result of shape " + describe(shape) +
                                  " does not fit an array of shape " + describe(out->shape)};
    }
    const auto is_hazard = [&](std::size_t source) {
      const Array& read = arrays[source];
      return (parts.size() > 1 || !is_same_view(read, *out)) && may_overlap(read, *out);
    };
    if (out->is_reversed() || std::ranges::any_of(sources, is_hazard))
      copy(store(parts, out->dtype, out->shape), *out);
    else
      evaluate(parts, *out);
  }

  void evaluate(const Parts& parts, const Array& to) const {
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const weft::View view = i == 0 ? to.ascending() : to.part(i).ascending();
      const Expression values = parts[i](*this);
      unlocked([&] { weft::evaluate(to.queue(), values, view); });
    }
  }

  const nb::tuple& arguments;
  const Array* out;
  nb::handle device;
  std::vector<Array> arrays{};
};

namespace {

class Tape {
 public:
  // These give arrays.

  std::size_t argument(std::size_t index) {
    if (!first_array_) first_array_ = index;
    return add_array([=](Frame& frame) {
      const Array& array = *array_in(frame.arguments[index]);
      array.require_on(*nb::inst_ptr<Device>(frame.device));
      return array;
    });
  }

  std::size_t capture(const Array& array) {
    captured_device_ = array.device_object;
    return add_array([=](Frame& frame) {
      array.require_on(*nb::inst_ptr<Device>(frame.device));
      return array;
    });
  }

  std::size_t slice(std::size_t array, const nb::tuple& key) {
    return add_array([=](Frame& frame) { return view_at(frame.arrays[array], key).value(); });
  }

  std::size_t reduce(const Reduction& reduction, std::size_t value, DType dtype,
                     const Places& sources) {
    return add_array([=, parts = values_.bindings_for({value})](Frame& frame) {
      const weft::Shape shape = frame.shape_of(sources);
      const Expression x = parts[0](frame);
      // A value need not read all the arrays that give it its shape.
      return reduction(frame.device,
                       x.shape() == shape ? x : frame.store(parts, dtype, shape).output());
    });
  }

  std::size_t store(const Places& values, DType dtype, const Places& sources) {
    return add_array([=, parts = values_.bindings_for(values)](Frame& frame) {
      return frame.store(parts, dtype, frame.shape_of(sources));
    });
  }

  void store_in_out(const Places& values, const Places& sources) {
    steps_.emplace_back([=, parts = values_.bindings_for(values)](Frame& frame) {
      frame.store_in_out(parts, sources);
    });
  }

  // These give values.

  std::size_t load(std::size_t array, std::size_t part, DType dtype) {
    return values_.add_parameter({dtype.scalar()}, [=](const Frame& frame) {
      const Array& read = frame.arrays[array];
      return dtype.is_complex() ? read.part(part).input() : read.input();
    });
  }

  std::size_t number(std::size_t index, std::size_t part, DType dtype) {
    return values_.add_parameter({dtype.computed_as(), true}, [=](const Frame& frame) {
      return number_as(frame.arguments[index], part, dtype);
    });
  }

  std::size_t count(const Places& sources, const Axes& axes) {
    return values_.add_parameter({weft::Scalar::i64, true}, [=](const Frame& frame) {
      return Expression{count_along(frame.shape_of(sources), axes)};
    });
  }

  std::size_t literal(nb::handle number, std::size_t part, DType dtype) {
    const Expression value = weft::literal(number_as(number, part, dtype), dtype.computed_as());
    return values_.add_operation({}, [=](auto) { return Expression{value}; });
  }

  std::size_t iota(std::size_t axis) {
    return values_.add_operation({}, [=](auto) { return weft::iota(axis); });
  }

  std::size_t cast(std::size_t value, DType dtype) {
    return values_.add_operation({value}, [=](auto x) { return weft::cast(x[0], dtype.scalar()); });
  }

  std::size_t apply(std::string_view name, Places operands) {
    return values_.add_operation(std::move(operands), primitive_named(name));
  }

  void set_results(Places arrays, bool is_tuple) {
    results_ = std::move(arrays);
    gives_tuple_ = is_tuple;
  }

  /// The arguments must have the signature that it was traced for.
  nb::object run(const nb::tuple& arguments, nb::handle out) const {
    const nb::object device = device_for(arguments, array_in(out));
    Frame frame{arguments, array_in(out), device};
    frame.arrays.reserve(arrays_);
    for (const auto& step : steps_) step(frame);
    if (frame.out != nullptr) return nb::borrow(out);
    if (!gives_tuple_) return to_python(std::move(frame.arrays[results_.front()]));
    nb::list results;
    for (const std::size_t result : results_) results.append(frame.arrays[result]);
    return nb::tuple{results};
  }

 private:
  nb::object device_for(const nb::tuple& arguments, const Array* out) const {
    if (out != nullptr) return out->device_object;
    if (first_array_) return array_in(arguments[*first_array_])->device_object;
    return captured_device_ ? captured_device_
                            : nb::module_::import_("weftcl").attr("default_device")();
  }

  template <class Step>
  std::size_t add_array(const Step& step) {
    steps_.emplace_back([=](Frame& frame) { frame.arrays.push_back(step(frame)); });
    return arrays_++;
  }

  std::vector<std::function<void(Frame&)>> steps_;
  std::size_t arrays_ = 0;
  Values values_;
  std::optional<std::size_t> first_array_;
  nb::object captured_device_;
  Places results_;
  bool gives_tuple_ = false;
};

/// All that a tape depends on, as a letter for each argument and for `out`. It is None if one is
/// neither an array nor a plain Python number, and while another function is traced.
nb::object signature_of(const nb::tuple& arguments, nb::handle out) {
  if (is_tracing()) return nb::none();
  std::string letters;
  const auto add = [&](nb::handle argument) {
    if (const Array* array = array_in(argument)) {
      const bool has_fp64 = array->queue().device().info().has_fp64;
      letters += static_cast<char>((has_fp64 ? 'A' : 'a') + array->dtype.code);
      return true;
    }
    PyObject* const object = argument.ptr();
    letters += PyFloat_CheckExact(object)     ? '1'
               : PyLong_CheckExact(object)    ? '2'
               : PyBool_Check(object)         ? '3'
               : PyComplex_CheckExact(object) ? '4'
                                              : '?';
    return letters.back() != '?';
  };
  for (const nb::handle argument : arguments) {
    if (!add(argument)) return nb::none();
  }
  if (!out.is_none()) {
    letters += '>';
    if (array_in(out) == nullptr) throw nb::type_error("`out` must be a weftcl.Array");
    add(out);
  }
  return nb::bytes{letters.data(), letters.size()};
}

}  // namespace

void bind_tapes(nb::module_& module) {
  module.def("signature", signature_of, nb::arg("arguments"), nb::arg("out").none());
  nb::class_<Reduction>(module, "Reduction").def(nb::init<std::string, Axes, bool, DType>());
  nb::class_<Tape>(module, "Tape")
      .def(nb::init<>())
      .def("argument", &Tape::argument)
      .def("capture", &Tape::capture)
      .def("slice", &Tape::slice)
      .def("reduce", &Tape::reduce)
      .def("store", &Tape::store)
      .def("store_in_out", &Tape::store_in_out)
      .def("load", &Tape::load)
      .def("number", &Tape::number)
      .def("literal", &Tape::literal)
      .def("iota", &Tape::iota)
      .def("count", &Tape::count)
      .def("cast", &Tape::cast)
      .def("apply", &Tape::apply)
      .def("set_results", &Tape::set_results)
      .def("run", &Tape::run, nb::arg("arguments"), nb::arg("out").none());
}

}  // namespace weftcl
