#include "program/arguments.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "runtime/buffer.hpp"
#include "runtime/image.hpp"

namespace weft::program {
namespace {

using Kind = Parameter::Kind;

bool is_compound(Type type) {
  return type.scalar == Scalar::opaque || type.lanes > 1;
}

/// Whether memory of one type may be read as the other. Vectors and their scalars may.
bool is_same_element(Type host, Type device) {
  if (host == Type{} || device == Type{}) return true;
  // A struct such as {x, y, z, w} may stand for a vector, and a std::array for such a struct.
  if (host.scalar == Scalar::opaque || device.scalar == Scalar::opaque)
    return is_compound(host) && is_compound(device) && host.bytes == device.bytes;
  // OpenCL's own cl_half is a 16-bit integer, and kernels take the bits of short floats as such.
  const bool is_short_float = host.scalar == Scalar::f16 || host.scalar == Scalar::bf16;
  return host.scalar == device.scalar ||
         (host.scalar == Scalar::u16 && device.scalar == Scalar::f16) ||
         (is_short_float && device.scalar == Scalar::u16);
}

/// Binds one argument: a visitor of Argument::Value that gives its bytes of local memory.
class Binder {
 public:
  Binder(const runtime::QueueState& queue, cl_kernel kernel, const Signature& signature,
         std::size_t index)
      : queue_{queue}, kernel_{kernel}, signature_{signature}, index_{index} {}

  std::size_t operator()(std::int64_t number) const { return bind_integer(number); }
  std::size_t operator()(std::uint64_t number) const { return bind_integer(number); }

  std::size_t operator()(double number) const {
    const auto given = [&] { return fmt::format("the floating-point number {}", number); };
    if (!takes_number() || !is_floating(type().scalar)) refuse(given());
    if (type().scalar == Scalar::f64) return set(number);
    const bool is_half = type().scalar == Scalar::f16;
    const Half half{is_half ? number : 0.0};
    const float single = is_half ? static_cast<float>(half) : static_cast<float>(number);
    if (std::isinf(single) && !std::isinf(number)) {
      refuse(given() + ", which is too large for it",
             "pass a smaller number, or widen the parameter");
    }
    return is_half ? set(half) : set(single);
  }

  std::size_t operator()(const RawValue& value) const {
    const bool fits = type() == Type{} || (value.type.bytes == type().bytes && takes(value.type));
    if (!is(Kind::value) || !fits) refuse("a " + to_string(value.type));
    set(value.type.bytes, value.data);
    return 0;
  }

  std::size_t operator()(const RawBuffer* buffer) const {
    const bool is_pointer = is(Kind::global) || is(Kind::constant);
    if (!is_pointer || !takes(buffer->type())) {
      refuse("a buffer of " + to_string(buffer->type()));
    }
    if (!runtime::belongs_to(*buffer, queue_.core())) refuse_foreign("a buffer");
    const DeviceInfo& info = queue_.device().info();
    if (parameter().kind == Kind::constant && buffer->size_bytes() > info.constant_memory_bytes) {
      refuse(fmt::format("{}, and {} has {} of constant memory",
                         base::format_bytes(buffer->size_bytes()), info.name,
                         base::format_bytes(info.constant_memory_bytes)),
             "declare it 'global const' instead");
    }
    if (!buffer->state()) return set_handle(nullptr);
    runtime::BufferState& state = *buffer->state();
    if (state.access != Access::read_write) check_buffer_access(state);
    if (state.allocation->loan) check_host_alignment(state);
    return set_handle(memory_of(state));
  }

  std::size_t operator()(cl_mem memory) const {
    if (parameter().kind == Kind::image && memory != nullptr) {
      check_image_type(runtime::type_name_of(memory));
    } else if (!is(Kind::global) && !is(Kind::constant)) {
      refuse(memory == nullptr ? "a null pointer" : "a cl_mem");
    }
    return set_handle(memory);
  }

  std::size_t operator()(const RawLocal& local) const {
    if (!is(Kind::local) || !takes(local.type)) {
      refuse("local memory of " + to_string(local.type));
    }
    return set_local(
        base::checked_multiply(local.count, local.type.stride(), "local memory's size"));
  }

  std::size_t operator()(const Image* image) const {
    const runtime::ImageState& state = *image->state();
    check_image_type(state.type_name);
    if (!runtime::belongs_to(state, queue_.core())) refuse_foreign("an image");
    if (is_described() && state.access == (parameter().read_only ? Access::write : Access::read)) {
      refuse(fmt::format("a {} image", runtime::describe(state.access)),
             parameter().read_only ? "make the image with Access::read or Access::read_write"
                                   : "declare it read_only, or make the image writable");
    }
    return set_handle(state.use(&queue_));
  }

  std::size_t operator()(const Sampler* sampler) const {
    if (!is(Kind::sampler)) refuse("a sampler");
    if (sampler->state()->context->handle.get() != queue_.context.native())
      refuse_foreign("a sampler");
    if (const auto& kept = sampler->state()->kept) kept->note_use(queue_);
    return set_handle(sampler->native());
  }

  /// OpenCL refuses a size of zero. One over the limit is left for the planner to explain, and is
  /// kept from the driver, which might abort.
  std::size_t set_local(std::size_t bytes) const {
    if (bytes <= queue_.device().info().local_memory_bytes)
      set(std::max<std::size_t>(bytes, 1), nullptr);
    return bytes;
  }

 private:
  const Parameter& parameter() const { return signature_.parameters[index_]; }
  Type type() const { return parameter().type; }
  bool is_described() const { return !parameter().type_name.empty(); }
  /// A parameter of which the driver told nothing takes any kind of argument.
  bool is(Kind kind) const { return parameter().kind == kind || !is_described(); }
  bool takes(Type given) const { return is_same_element(given, parameter().type_for(given)); }
  bool takes_number() const { return parameter().kind == Kind::value && type().lanes == 1; }

  template <class Integer>
  std::size_t bind_integer(Integer number) const {
    const Type given = Type::of(std::cmp_less(number, 0) ? Scalar::i64 : Scalar::u64);
    switch (takes_number() ? parameter().type_for(given).scalar : Scalar::opaque) {
      case Scalar::i8: return narrow<std::int8_t>(number);
      case Scalar::u8: return narrow<std::uint8_t>(number);
      case Scalar::i16: return narrow<std::int16_t>(number);
      case Scalar::u16: return narrow<std::uint16_t>(number);
      case Scalar::i32: return narrow<std::int32_t>(number);
      case Scalar::u32: return narrow<std::uint32_t>(number);
      case Scalar::i64: return narrow<std::int64_t>(number);
      case Scalar::u64: return narrow<std::uint64_t>(number);
      default: refuse(fmt::format("the integer {}", number));
    }
  }

  template <class To, class From>
  std::size_t narrow(From number) const {
    if (!std::in_range<To>(number)) {
      refuse(fmt::format("{}, which does not fit", number),
             fmt::format("pass a number from {} to {}, or widen the parameter",
                         +std::numeric_limits<To>::min(), +std::numeric_limits<To>::max()));
    }
    return set(static_cast<To>(number));
  }

  /// Applications rightly give their own read-only buffers to kernels that merely lack a `const`.
  void check_buffer_access(const runtime::BufferState& buffer) const {
    if (!is_described()) return;
    if (buffer.access == Access::write && parameter().read_only) {
      refuse("a write-only buffer", "make the buffer with Access::read or Access::read_write");
    }
    if (buffer.access == Access::read && !parameter().read_only &&
        !buffer.allocation->foreign_flags) {
      refuse("a read-only buffer, and the kernel may write to it",
             "make it a pointer to const, or make the buffer writable");
    }
  }

  /// A vector is aligned to its size. What a struct needs is not known, but divides its size.
  void check_host_alignment(const runtime::BufferState& buffer) const {
    const std::size_t size = type().stride();
    const std::size_t needed =
        type().scalar != Scalar::opaque ? size : std::gcd(size, alignof(std::max_align_t));
    if (buffer.is_aligned_to(needed)) return;
    refuse(fmt::format("a buffer over host memory that is not aligned to {} bytes", needed),
           "allocate the memory as HostMemory<T>{count}");
  }

  /// A typedef hides which type of image it stands for, and only OpenGL makes multisampled ones.
  void check_image_type(std::string_view given) const {
    if (given.empty()) refuse("a cl_mem that is no image");
    const std::string_view wanted = parameter().type_name;
    const bool is_known = wanted.starts_with("image") && wanted.find("d_") == 6 &&
                          wanted.find("_msaa") == std::string_view::npos;
    if (!is(Kind::image) || (is_known && wanted != given)) refuse(fmt::format("an {}", given));
  }

  const char* image_advice() const {
    const std::string& wanted = parameter().type_name;
    if (wanted.ends_with("_buffer_t")) return "pass an Image from Image::over(buffer, format)";
    return wanted.ends_with("_array_t")
               ? "pass an Image from Image::array, whose layers have as many dimensions"
               : "pass an Image with as many dimensions";
  }

  cl_mem memory_of(runtime::BufferState& buffer) const {
    buffer.allocation->note_use(&queue_);
    try {
      return buffer.handle();
    } catch (const InvalidArgument& error) {
      throw InvalidArgument{fmt::format("{}: {}", subject(), error.what())};
    }
  }

  template <class T>
  std::size_t set(const T& value) const {
    set(sizeof value, &value);
    return 0;
  }

  std::size_t set_handle(const void* handle) const { return set(handle); }

  void set(std::size_t bytes, const void* value) const {
    const cl_int status = clSetKernelArg(kernel_, static_cast<cl_uint>(index_), bytes, value);
    if (status == CL_SUCCESS) return;
    device::throw_driver_error(status, "clSetKernelArg",
                               fmt::format("setting argument {} of '{}'", index_, signature_.name));
  }

  std::string subject() const {
    return fmt::format("cannot launch '{}': argument {} ('{}')", signature_.name, index_,
                       declaration_of(parameter()));
  }

  std::string advice() const {
    std::string element = type() == Type{} ? "any type" : to_string(type());
    if (type().lanes == 3) element += ", which takes the room of four numbers";
    switch (parameter().kind) {
      case Kind::global:
      case Kind::constant: return "pass a buffer of " + element;
      case Kind::local: return "pass Local<T>{count}, for local memory of " + element;
      case Kind::image: return image_advice();
      case Kind::sampler: return "pass a Sampler";
      case Kind::value: break;
    }
    if (type() == Type{}) return "its type is unknown: pass a RawValue with its exact bytes";
    if (is_compound(type())) return "pass a " + element;
    return is_floating(type().scalar) ? "pass a floating-point number, such as 2.0f for 2"
                                      : "pass an integer";
  }

  [[noreturn]] void refuse(const std::string& given, const std::string& instead = {}) const {
    throw InvalidArgument{fmt::format("{} was given {}", subject(), given),
                          instead.empty() ? advice() : instead};
  }

  [[noreturn]] void refuse_foreign(std::string_view what) const {
    refuse(fmt::format("{} of another context", what), "make it with the queue's own context");
  }

  const runtime::QueueState& queue_;
  cl_kernel kernel_;
  const Signature& signature_;
  std::size_t index_;
};

void check_argument_count(const Signature& signature, std::size_t given) {
  const auto& parameters = signature.parameters;
  if (given == parameters.size()) return;
  const std::string missing =
      given < parameters.size()
          ? fmt::format("; '{}' is missing", declaration_of(parameters[given]))
          : "";
  throw InvalidArgument{
      fmt::format("cannot launch '{}' with {} argument{}: it takes {}{}", signature.name, given,
                  given == 1 ? "" : "s", parameters.size(), missing),
      fmt::format("its signature is {}({})", signature.name,
                  base::join(parameters, ", ", declaration_of))};
}

void refuse_lone_buffer_image(const Device& device, const Signature& signature,
                              std::span<const Argument> arguments) {
  const auto is_buffer_image = [](const Argument& argument) {
    if (const auto* image = std::get_if<const Image*>(&argument.value))
      return (*image)->type() == ImageType::image1d_buffer || !(*image)->state()->buffer.empty();
    const auto* own = std::get_if<cl_mem>(&argument.value);
    return own != nullptr && *own != nullptr && runtime::type_name_of(*own) == "image1d_buffer_t";
  };
  const auto is_memory = [](const Argument& argument) {
    const auto* buffer = std::get_if<const RawBuffer*>(&argument.value);
    const auto* own = std::get_if<cl_mem>(&argument.value);
    return (buffer != nullptr && !(*buffer)->empty()) || (own != nullptr && *own != nullptr) ||
           std::holds_alternative<const Image*>(argument.value);
  };
  if (std::ranges::count_if(arguments, is_memory) > 1 ||
      std::ranges::none_of(arguments, is_buffer_image))
    return;
  throw InvalidArgument{
      fmt::format(
          "cannot launch '{}': {} crashes if an image over a buffer is a launch's only memory",
          signature.name, device.info().platform.name),
      "pass the buffer itself, or give the kernel a second buffer"};
}

}  // namespace

std::string declaration_of(const Parameter& parameter) {
  constexpr std::array spaces{"", "global ", "constant ", "local ", "", ""};
  const bool is_const = parameter.read_only && parameter.kind == Kind::global;
  return std::string{
      base::trim(fmt::format("{}{}{} {}", spaces[static_cast<std::size_t>(parameter.kind)],
                             is_const ? "const " : "", parameter.type_name, parameter.name))};
}

std::size_t bind_arguments(const runtime::QueueState& queue, cl_kernel kernel,
                           const Signature& signature, std::span<const Argument> arguments,
                           std::size_t shared_bytes) {
  check_argument_count(signature, arguments.size());
  std::size_t local_bytes = 0;
  if (signature.dynamic_shared) {
    local_bytes = Binder{queue, kernel, signature, arguments.size()}.set_local(shared_bytes);
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::size_t bytes = std::visit(Binder{queue, kernel, signature, i}, arguments[i].value);
    local_bytes = base::checked_add(local_bytes, bytes, "local memory's size");
  }
  if (queue.device().state()->quirks.crashes_on_lone_buffer_image)
    refuse_lone_buffer_image(queue.device(), signature, arguments);
  return local_bytes;
}

}  // namespace weft::program
