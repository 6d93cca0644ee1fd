// Seeded property tests: replays against the plain calls, and `reindex` against counting.
#include <map>
#include <random>

#include "graph/region.hpp"
#include "graph/workspace.hpp"

namespace weft::test {
namespace {

class Dice {
 public:
  explicit Dice(std::size_t seed) : engine_{seed} {}

  std::size_t below(std::size_t end) { return engine_() % end; }
  std::size_t one_of(std::initializer_list<std::size_t> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937_64 engine_;
};

/// Calls on views of a few buffers, which often are the same, or overlap in part. The forms are
/// few, since each that is new is compiled.
class RandomProgram {
 public:
  static constexpr std::size_t rows = 2, width = 64, elements = 512;

  struct Inputs {
    std::vector<View> arrays;
    View weights, gain, positions;
    Kernel negate;
  };

  RandomProgram(Workspace& room, const Inputs& inputs, std::size_t seed)
      : room_{room}, inputs_{inputs}, dice_{seed}, buffers_{inputs.arrays} {}

  void run() {
    for (int i = 0; i < 3; ++i) {
      buffers_.push_back(room_.temporary(Shape{elements}));
      queue_.fill(Buffer<float>{buffers_.back().buffer()}, 0.25F * static_cast<float>(i + 1));
    }
    for (std::size_t calls = 3 + dice_.below(6); calls > 0;) {
      try {
        call();
        --calls;
      } catch (const InvalidArgument& error) {
        CHECK_CONTAINS(error.what(), "overlap");
      }
    }
    copy(queue_, last_, inputs_.arrays[0].slice(0, 384, rows * width).reshaped({rows, width}));
  }

 private:
  View any() {
    const RawBuffer& buffer = buffers_[dice_.below(buffers_.size())].buffer();
    const std::size_t offset = dice_.one_of({0, 0, 0, 64, 128, 128, 8, 3});
    switch (dice_.below(8)) {
      case 0: return {buffer, {rows, width}, {1, rows}, offset};
      case 1: return {buffer, {rows, width}, {2 * width, 1}, offset};
      case 2: return {buffer, {rows, width}, {2 * width, 2}, offset};
      default: return {buffer, {rows, width}, {width, 1}, offset};
    }
  }

  /// Mostly the last result, so that there is something to fuse.
  View input() {
    switch (dice_.below(10)) {
      case 0: return any();
      case 1: return last_.slice(0, dice_.below(rows), 1).broadcast({rows, width});
      case 2: return {last_.buffer(), {rows, width}, {1, rows}, last_.layout().offset};
      case 3: return before_last_;
      default: return last_;
    }
  }

  void call() {
    const View x = input(), other = dice_.below(2) == 0 ? any() : before_last_;
    const View y = dice_.below(4) == 0   ? last_
                   : dice_.below(2) == 0 ? any()
                                         : room_.temporary({rows, width});
    const Buffer<float> whole{y.buffer()};
    switch (dice_.below(12)) {
      case 0: copy(queue_, x, y); break;
      case 1:
        queue_.copy(Buffer<float>{x.buffer()}.slice(0, rows * width), whole.slice(0, rows * width));
        break;
      case 2: queue_.launch(inputs_.negate, Items{rows * width}, Buffer<float>{x.buffer()}); return;
      case 3: rms_norm(queue_, x, y, {.weight = inputs_.gain, .epsilon = 1}); break;
      case 4: gemm(queue_, x, inputs_.weights, y); break;
      case 5: gemm(queue_, x, inputs_.weights, other, {.beta = 1}); return;
      case 6: rope(queue_, x, inputs_.positions, y); break;
      case 7: scatter(queue_, x, inputs_.positions, other, {.check_indices = false}); return;
      case 8: reduce(queue_, x, other.at(1, 0), {.op = Operator::max(), .axis = 1}); return;
      default: add(queue_, x, other, y);
    }
    before_last_ = std::exchange(last_, y);
  }

  Workspace& room_;
  Queue& queue_ = room_.queue;
  const Inputs& inputs_;
  Dice dice_;
  std::vector<View> buffers_;
  View last_{buffers_[0].buffer(), {rows, width}},
      before_last_{buffers_[1].buffer(), {rows, width}};
};

/// With gaps, in any order of its dimensions.
Layout random_layout(Dice& dice, const Shape& shape) {
  std::vector<std::size_t> order = counting<std::size_t>(shape.rank());
  for (std::size_t i = order.size(); i > 1; --i) std::swap(order[i - 1], order[dice.below(i)]);
  Layout layout{shape, shape, dice.one_of({0, 0, 1, 4})};
  std::size_t stride = dice.one_of({1, 1, 1, 2});
  for (const std::size_t axis : order) {
    layout.strides[axis] = stride;
    stride *= shape[axis] + dice.one_of({0, 0, 0, 1});
  }
  return layout;
}

Shape random_shape(Dice& dice, std::initializer_list<std::size_t> sizes) {
  std::vector<std::size_t> shape(1 + dice.below(3));
  for (std::size_t& size : shape) size = dice.one_of(sizes);
  return Shape{shape};
}

/// In row-major order.
std::vector<std::size_t> places_of(const Layout& layout) {
  std::vector<std::size_t> places(layout.count(), layout.offset);
  for (std::size_t i = 0; i < places.size(); ++i) {
    for (std::size_t axis = layout.shape.rank(), rest = i; axis-- > 0; rest /= layout.shape[axis])
      places[i] += rest % layout.shape[axis] * layout.strides[axis];
  }
  return places;
}

}  // namespace

TEST_CASE("random programs on aliased and overlapping views replay as the plain calls run") {
  constexpr std::size_t width = RandomProgram::width;
  Workspace room;
  const RandomProgram::Inputs inputs{
      {room.array(Shape{RandomProgram::elements}), room.array(Shape{RandomProgram::elements})},
      room.array({width, width}, Scalar::f32, 0.2).transposed(),
      room.array(Shape{width}),
      room.integers({1, 0}),
      room.queue.context()
          .build("kernel void negate(global float* x) { x[get_global_id(0)] *= -1; }")
          .kernel("negate")};
  std::size_t fused = 0, removed = 0;
  const std::size_t programs = long_form() ? 5000 : 100;
  for (std::size_t seed = 0; seed < programs; ++seed) {
    CAPTURE(seed);
    const std::string text = to_string(room.check([&] {
      RandomProgram{room, inputs, seed}.run();
    }));
    fused += text.find(", fused") != std::string::npos ? 1U : 0U;
    removed += text.find(", removed") != std::string::npos ? 1U : 0U;
  }
  CHECK(fused > programs / 3);
  CHECK(removed > programs / 3);
}

TEST_CASE("an array that is reindexed keeps each element with the same one of the memory") {
  Dice dice{1};
  std::size_t followed = 0;
  for (int round = 0; round < 50'000; ++round) {
    const Layout own = random_layout(dice, random_shape(dice, {1, 2, 4, 6}));
    const Layout view = random_layout(dice, random_shape(dice, {1, 2, 3, 4}));
    const Layout array = random_layout(dice, own.shape);
    const auto reindexed = graph::reindex(own, view, {array});
    if (!reindexed) continue;
    ++followed;
    std::map<std::size_t, std::size_t> partners;
    const std::vector<std::size_t> own_places = places_of(own), array_places = places_of(array);
    for (std::size_t i = 0; i < own_places.size(); ++i) partners[own_places[i]] = array_places[i];
    std::vector<std::size_t> expected;
    for (const std::size_t place : places_of(view)) expected.push_back(partners.at(place));
    REQUIRE(places_of(reindexed->front()) == expected);
  }
  CHECK(followed > 2000);
}

}  // namespace weft::test
