// Random expressions, on random shapes and layouts, against the host. --rand-seed=N gives others.
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <random>

#include <weft/ops/evaluate.hpp>
#include <weft/ops/reduce.hpp>

#include "fusion/formula.hpp"
#include "support/device.hpp"

namespace weft::test {
namespace {

/// It holds the numbers of every type exactly.
using Real = long double;
using Reals = std::vector<Real>;
using Bits = std::uint64_t;

Bits bits_of(Real whole) {
  return whole < 0 ? static_cast<Bits>(static_cast<std::int64_t>(whole)) : static_cast<Bits>(whole);
}

template <class T>
Real real_of(T number) {
  return static_cast<std::conditional_t<ShortFloat<T>, float, Real>>(number);
}

/// What `cast` promises.
template <class T>
T cast_on_host(Real x, Scalar from) {
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    if (is_integer(from)) return static_cast<T>(bits_of(x));
    return std::isnan(x) ? T{} : static_cast<T>(std::clamp<Real>(x, Limits::min(), Limits::max()));
  } else {
    return T{static_cast<std::conditional_t<ShortFloat<T>, float, T>>(x)};
  }
}

Real converted(Real x, Scalar from, Scalar to) {
  return visit_scalar(to, [&]<class T>(T) { return real_of(cast_on_host<T>(x, from)); });
}

/// Where in its buffer each element lies, in row-major order, of a layout broadcast to `shape`.
std::vector<std::size_t> places_of(const Layout& layout, const Shape& shape) {
  std::vector<std::size_t> places(Layout::packed(shape).count(), layout.offset);
  for (std::size_t i = 0; i < places.size(); ++i) {
    for (std::size_t back = 1, rest = i; back <= layout.shape.rank(); ++back) {
      const std::size_t size = shape[shape.rank() - back], own = layout.shape.rank() - back;
      if (layout.shape[own] > 1) places[i] += rest % size * layout.strides[own];
      rest /= size;
    }
  }
  return places;
}

/// An expression with its values at each element of a trial's shape.
struct Term {
  Expression device;
  Reals host;

  Term as(Scalar type) const {
    Term made{cast(device, type), host};
    for (Real& x : made.host) x = converted(x, device.type(), type);
    return made;
  }
};

enum class Task { evaluate, sum, argmax, ordered, min, argmin, max, count };

/// One call. `form` decides all that a kernel depends on, and `data` the rest.
class Trial {
 public:
  Trial(Queue& queue, Bits form, Bits data) : queue_{queue}, form_{form}, data_{data} {
    const std::size_t rank = data_() % 3 == 0 ? data_() % 9 : 1 + data_() % 3;
    for (std::size_t room = std::size_t{16} << data_() % 14; shape_.rank() < rank;) {
      const std::size_t most = shape_.rank() + 1 == rank ? room : rank > 3 ? 3 : 1U << data_() % 9;
      std::size_t size = 1 + data_() % std::min(most, room);
      if (size > 16 && data_() % 2 == 0) size -= size % 16;
      shape_ = shape_.with(data_() % (shape_.rank() + 1), size);
      room /= size;
    }
  }

  void run(Task task, std::size_t views) {
    const std::string_view variant = form_() % 2 == 0 ? "" : "portable";
    const View first = random_view(shape_, random_type());
    Term term = term_of(first);
    for (std::size_t i = 1; i < views; ++i) term = combined(changed(term), random_input());
    const auto lowered = fusion::lower(term.device);
    INFO("shape ", to_string(shape_), ", variant '", std::string{variant}, "', formula ",
         lowered ? lowered->formula.code->text : "split");
    if (task != Task::evaluate) return check_reduction(task, term, variant);

    const View y = data_() % 3 == 0 ? first : random_view(shape_, first.type());
    check(y, term.as(y.type()).host, {},
          [&] { evaluate(queue_, term.device, y, {.variant = variant}); });
  }

 private:
  Scalar random_type() {
    using enum Scalar;
    constexpr std::array types{i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f32, f64, f64};
    const Scalar type = types[form_() % types.size()];
    return type == f64 && !queue_.device().info().has_fp64 ? f32 : type;
  }

  /// No two elements share a place.
  Layout random_layout(const Shape& shape) {
    Layout layout = Layout::packed(shape);
    layout.offset = data_() % 2 == 0 ? data_() % 2 * 16 : data_() % 19;
    if (data_() % 2 == 0) return layout;
    std::vector<std::size_t> order = counting<std::size_t>(shape.rank());
    for (std::size_t i = order.size(); i > 1; --i) std::swap(order[i - 1], order[data_() % i]);
    std::size_t stride = data_() % 4 == 0 ? 2 : 1;
    for (const std::size_t dimension : order) {
      layout.strides[dimension] = stride;
      stride = stride * shape[dimension] + (data_() % 3 == 0 ? data_() % 5 : 0);
    }
    return layout;
  }

  View random_view(const Shape& shape, Scalar type) {
    constexpr std::array<Real, 8> extremes{NAN,    INFINITY, -INFINITY, 0x1p31,
                                           0x1p32, -0x1p31,  0x1p63,    0x1p64};
    const Layout layout = random_layout(shape);
    const Bits rarity = Bits{4} << data_() % 24;
    return visit_scalar(type, [&]<class T>(T) {
      std::vector<T> numbers(layout.end() + 3);
      for (T& number : numbers) {
        const Real whole = static_cast<int>(data_() % 601) - 300;
        if (data_() % rarity == 0)
          number = cast_on_host<T>(extremes[data_() % extremes.size()], Scalar::f64);
        else
          number = cast_on_host<T>(is_integer(type) ? whole : whole / 4, type);
      }
      return View{queue_.upload(numbers), shape, layout.strides, layout.offset};
    });
  }

  Reals buffer_of(const View& view) {
    return visit_scalar(view.type(), [&]<class T>(T) {
      Reals numbers;
      for (const T x : queue_.download(Buffer<T>{view.buffer()})) numbers.push_back(real_of(x));
      return numbers;
    });
  }

  Term term_of(const View& view) {
    const Reals numbers = buffer_of(view);
    Term term{view, {}};
    for (const std::size_t place : places_of(view.layout(), shape_))
      term.host.push_back(numbers[place]);
    return term;
  }

  Term random_input() {
    Shape shape = shape_;
    if (data_() % 2 == 0) {
      for (std::size_t i = 0; i < shape.rank(); ++i) shape[i] = data_() % 2 == 0 ? 1 : shape[i];
      while (shape.rank() > 0 && shape[0] == 1) shape = shape.without(0);
    }
    return term_of(random_view(shape, random_type()));
  }

  Term changed(const Term& term) {
    const Bits choice = form_() % 3;
    if (choice == 0) return term;
    if (choice == 1) return term.as(random_type());
    const int number = static_cast<int>(data_() % 100);
    return combined(term, {cast(number, term.device.type()), Reals(term.host.size(), number)});
  }

  /// Only by exact operations: a floating product might be contracted with a sum.
  Term combined(const Term& a, Term b) {
    const Scalar a_type = a.device.type();
    if (is_integer(a_type) && is_integer(b.device.type()) &&
        (a_type == Scalar::u64 || b.device.type() == Scalar::u64)) {
      b = b.as(a_type);
    }
    const Expression &x = a.device, &y = b.device;
    const Scalar type = (x + y).type();
    const auto apply = [&](const Expression& device, const auto& host) {
      Term made{device, a.as(type).host};
      std::ranges::transform(made.host, b.as(type).host, made.host.begin(), host);
      return made;
    };
    const auto arithmetic = [&](const Expression& device, const auto& operation) {
      return apply(device, [&](Real p, Real q) -> Real {
        if (type == Scalar::f32) return operation(static_cast<float>(p), static_cast<float>(q));
        if (type == Scalar::f64) return operation(static_cast<double>(p), static_cast<double>(q));
        return converted(operation(bits_of(p), bits_of(q)), Scalar::u64, type);
      });
    };
    switch (form_() % (is_integer(type) ? 7 : 5)) {
      case 0: return arithmetic(x + y, std::plus{});
      case 1: return arithmetic(x - y, std::minus{});
      case 2:
        return apply(maximum(x, y), [](Real p, Real q) { return q > p || std::isnan(q) ? q : p; });
      case 3: return apply(select(x < y, x, y), [](Real p, Real q) { return p < q ? p : q; });
      case 4:
        return apply(x * (x >= y || !y), [](Real p, Real q) { return p * (p >= q || q == 0); });
      case 5: return arithmetic(x * y, std::multiplies{});
      default: return apply(x % y, [](Real p, Real q) { return q == 0 ? 0 : std::fmod(p, q); });
    }
  }

  /// The result of a run of elements, in the type that they have.
  static Real reduced(Task task, const Reals& run, Scalar type) {
    if (task == Task::sum && is_floating(type))
      return std::accumulate(run.begin(), run.end(), Real{});
    if (task == Task::sum || task == Task::ordered) {
      Bits total = 0;
      for (const Real x : run)
        total = task == Task::sum ? total + bits_of(x) : compose(total, bits_of(x));
      return converted(total, Scalar::u64, type);
    }
    auto best = std::ranges::find_if(run, [](Real x) { return std::isnan(x); });
    if (best == run.end())
      best = seeks_least(task) ? std::ranges::min_element(run) : std::ranges::max_element(run);
    return finds_index(task) ? best - run.begin() : *best;
  }

  static bool seeks_least(Task task) { return task == Task::min || task == Task::argmin; }
  static bool finds_index(Task task) { return task == Task::argmin || task == Task::argmax; }

  /// Associative, but not commutative: odd numbers reflect what follows them.
  static Bits compose(Bits a, Bits b) { return a % 2 == 1 ? a - b : a + b; }

  void check_reduction(Task task, const Term& term, std::string_view variant) {
    Scalar type = random_type();
    if (task == Task::ordered || type == Scalar::f16 || type == Scalar::bf16) type = Scalar::u32;
    const Reals values = finds_index(task) ? term.host : term.as(type).host;

    std::optional<std::size_t> axis;
    if (shape_.rank() > 0 && data_() % 4 != 0) axis = data_() % shape_.rank();
    const std::size_t length = axis ? shape_[*axis] : values.size();
    const std::size_t stride = axis ? Layout::packed(shape_).strides[*axis] : 1;
    Shape kept = axis ? shape_.without(*axis) : Shape{};
    if (axis && data_() % 2 == 0) kept = kept.with(*axis, 1);

    Reals expected, tolerances, run(length);
    for (std::size_t i = 0; i < values.size() / length; ++i) {
      Real magnitude = 0;
      for (std::size_t j = 0; j < length; ++j) {
        run[j] = values[(i / stride * length + j) * stride + i % stride];
        magnitude += std::isfinite(run[j]) ? std::abs(run[j]) : 0;
      }
      expected.push_back(reduced(task, run, type));
      if (task == Task::sum && is_floating(type))
        tolerances.push_back(magnitude * (type == Scalar::f32 ? 0x1p-17 : 0x1p-46));
    }

    INFO("axis ", axis ? std::to_string(*axis) : "none");
    const View result = random_view(kept, finds_index(task) ? Scalar::i32 : type);
    const Operator op = task == Task::sum       ? Operator::sum()
                        : task == Task::ordered ? Operator{"a % 2 == 1 ? a - b : a + b", "0"}
                        : seeks_least(task)     ? Operator::min()
                                                : Operator::max();
    check(result, expected, tolerances, [&] {
      if (task == Task::argmin) return argmin(queue_, term.device, result, {axis, variant});
      if (task == Task::argmax) return argmax(queue_, term.device, result, {axis, variant});
      return reduce(queue_, term.device, result, {op, axis, variant});
    });
  }

  /// `call` must give the output these values, and leave the rest of its buffer as it is.
  template <class Call>
  void check(const View& output, const Reals& values, const Reals& tolerances, const Call& call) {
    Reals expected = buffer_of(output), allowed(expected.size());
    const auto places = places_of(output.layout(), output.shape());
    for (std::size_t i = 0; i < places.size(); ++i) expected[places[i]] = values[i];
    for (std::size_t i = 0; i < tolerances.size(); ++i) allowed[places[i]] = tolerances[i];
    call();
    const Reals found = buffer_of(output);
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (found[i] == expected[i] || std::abs(found[i] - expected[i]) <= allowed[i]) continue;
      if (std::isnan(found[i]) && std::isnan(expected[i])) continue;
      FAIL(std::string{to_string(output.type())}, " number ", i, " is ", std::to_string(found[i]),
           ", not ", std::to_string(expected[i]));
    }
  }

  Queue& queue_;
  std::mt19937_64 form_, data_;
  Shape shape_;
};

}  // namespace

TEST_CASE("random expressions are assigned and reduced as on the host") {
  SKIP_UNLESS(std::numeric_limits<Real>::digits >= 64, "long double does not hold every integer");
  Queue queue = make_queue();
  const Bits seed = Bits{doctest::getContextOptions()->rand_seed} << 32;
  for (Bits form = 0; form < (long_form() ? 21 : 2); ++form) {
    const auto task = static_cast<Task>(form % static_cast<Bits>(Task::count));
    // More views than a kernel takes.
    const std::size_t views = form % 13 == 7 ? 13 : 3 - form % 3;
    for (Bits data = 0; data < 30; ++data) {
      INFO("form ", form, ", data ", data);
      Trial{queue, seed + form, seed + 1000 * (form + 1) + data}.run(task, views);
    }
  }
}

}  // namespace weft::test
