// ResNet-50 v1.5 on one image, with channels last, random weights, and each batch norm folded into
// its convolution. The job "resnet" is {whether PyTorch calls cuDNN's fused convolutions}. The
// output is the logits, and the right ones are those of the plain calls in f32.
#include <fmt/format.h>

#include <cmath>

#include <weft/weft.hpp>

#include "comparison.hpp"
#include "device_data.hpp"

namespace peers {
namespace {

template <class T>
class ResNet {
 public:
  explicit ResNet(weft::Queue& queue) : queue_{queue} {}

  const weft::Buffer<T>& logits() const { return logits_; }

  /// The first call makes the weights, and so cannot be recorded.
  void classify() {
    next_ = 0;
    weft::View x =
        convolve(weft::channels_last(tensor(3 * 224 * 224, 1), {1, 3, 224, 224}), 64, 7, 2);
    x = pooled(x, weft::Pooling::max, {.window = 3, .stride = 2, .padding = 1});
    std::size_t width = 64;
    for (const int blocks : {3, 4, 6, 3}) {
      for (int block = 0; block < blocks; ++block) x = bottleneck(x, width, block == 0);
      width *= 2;
    }
    const weft::View features = pooled(x, weft::Pooling::average, {}).reshaped({1, 2048});
    const weft::View weights{tensor(1000 * 2048, std::sqrt(3.0 / 2048)), {1000, 2048}};
    weft::gemm(queue_, features, weights.transposed(), {logits_, {1, 1000}},
               {.bias = tensor(1000, 0.1)});
  }

 private:
  weft::View bottleneck(const weft::View& x, std::size_t width, bool is_first) {
    const std::size_t stride = is_first && width > 64 ? 2 : 1;
    const weft::View shortcut =
        is_first ? convolve(x, 4 * width, 1, stride, {}, weft::Activation::none) : x;
    return convolve(convolve(convolve(x, width, 1, 1), width, 3, stride), 4 * width, 1, 1,
                    shortcut);
  }

  weft::View convolve(const weft::View& x, std::size_t filters, std::size_t side,
                      std::size_t stride, const std::optional<weft::View>& residual = {},
                      weft::Activation activation = weft::Activation::relu) {
    const weft::Shape shape{filters, x.shape()[1], side, side};
    const std::size_t depth = shape[1] * side * side;
    const weft::View weights = weft::channels_last(
        tensor(filters * depth, std::sqrt(3 / static_cast<double>(depth))), shape);
    const weft::Conv2dOptions options{.stride = stride,
                                      .padding = side / 2,
                                      .bias = tensor(filters, 0.1),
                                      .activation = activation,
                                      .residual = residual};
    weft::View y = temporary(weft::conv2d_shape(x.shape(), shape, options));
    weft::conv2d(queue_, x, weights, y, options);
    return y;
  }

  weft::View pooled(const weft::View& x, weft::Pooling pooling,
                    const weft::Pool2dOptions& options) {
    weft::View y = temporary(weft::pool2d_shape(x.shape(), options));
    weft::pool2d(queue_, pooling, x, y, options);
    return y;
  }

  weft::View temporary(const weft::Shape& shape) {
    return weft::channels_last(queue_.allocate<T>(weft::Layout{shape}.count()), shape);
  }

  /// The next in the order of use, whose number is its operand's. All are rounded to f16.
  weft::Buffer<T> tensor(std::size_t count, double scale) {
    if (next_ == tensors_.size()) {
      tensors_.push_back(
          generated<T>(queue_, count, [=, operand = static_cast<Operand>(next_)](std::size_t i) {
            return T{
                static_cast<float>(weft::Half{input_at(operand, i) * static_cast<float>(scale)})};
          }));
    }
    return tensors_[next_++];
  }

  weft::Queue& queue_;
  std::vector<weft::Buffer<T>> tensors_;
  std::size_t next_ = 0;
  weft::Buffer<T> logits_{queue_.context(), 1000};
};

Answer resnet_answer(weft::Queue& queue) {
  ResNet<float> exact{queue};
  exact.classify();
  const std::vector<float> logits = queue.download(exact.logits());
  const double tolerance = 0x1p-7 * std::ranges::max(logits);
  return {logits.size(), [=](std::size_t i) { return Answer::Entry{logits[i], tolerance}; }};
}

}  // namespace

void compare_resnet(Session& session) {
  weft::Queue& queue = session.queue;
  const Answer answer = resnet_answer(queue);
  ResNet<weft::Half> network{queue};
  const auto classify = [&] { network.classify(); };
  Race race;
  race.enter("plain", on_queue(queue, network.logits(), classify), answer);
  const weft::Graph graph = queue.record(classify);
  queue.fill(network.logits(), weft::Half{std::numeric_limits<float>::quiet_NaN()});
  race.enter("Weft", on_queue(queue, network.logits(), [&] { queue.replay(graph); }), answer);
  for (const auto& [name, peer] : session.peers) {
    for (const std::size_t fuses : {0U, 1U}) {
      if (auto contender = peer->prepare({"resnet", {fuses}}))
        race.enter(name + (fuses != 0 ? ", graph, fused" : ", CUDA graph"), std::move(*contender),
                   answer);
    }
  }

  const auto times = race.run(session.rounds);
  const std::string job = "ResNet-50, one image, f16";
  print_row({job, times.at("Weft"), "Weft's plain calls", times.at("plain")});
  for (const auto& [name, time] : times) {
    if (name != "Weft" && name != "plain")
      print_row({job, times.at("Weft"), name, time,
                 name.ends_with("fused") ? std::nullopt : std::optional{1.0}});
  }
}

}  // namespace peers
