// A decoder block of a transformer, made of suite calls alone, and checked against plain loops.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <random>
#include <vector>
#include <weft/weft.hpp>

namespace {

constexpr std::size_t tokens = 100, heads = 4, head_size = 64, width = heads * head_size;

std::vector<float> random_numbers(std::mt19937& random, std::size_t count, double spread) {
  std::vector<float> numbers(count);
  std::normal_distribution<float> normal{0, static_cast<float>(spread)};
  for (float& number : numbers) number = normal(random);
  return numbers;
}

/// Its weights are inputs x outputs, row-major.
struct Linear {
  Linear(std::mt19937& random, std::size_t from, std::size_t to)
      : inputs{from},
        outputs{to},
        weights{random_numbers(random, inputs * outputs, 1 / std::sqrt(inputs))},
        bias{random_numbers(random, outputs, 0.1)} {}

  std::size_t inputs, outputs;
  std::vector<float> weights, bias;
};

struct Block {
  Linear qkv, mix, up, down;
};

std::vector<float> run_on_device(weft::Queue& queue, const Block& block,
                                 const std::vector<float>& input) {
  const auto matrix = [&](std::size_t columns) {
    return weft::View{queue.allocate<float>(tokens * columns), {tokens, columns}};
  };
  const auto apply = [&](const Linear& layer, const weft::View& from, const weft::View& to,
                         weft::GemmOptions options) {
    options.bias = queue.upload(layer.bias);
    weft::gemm(queue, from, {queue.upload(layer.weights), {layer.inputs, layer.outputs}}, to,
               options);
  };
  // Some columns of a matrix as 1 x heads x tokens x head_size, where they lie.
  const auto split_heads = [](const weft::View& rows, std::size_t first_column) {
    return rows.slice(1, first_column, width)
        .reshaped({1, tokens, heads, head_size})
        .permuted({0, 2, 1, 3});
  };

  const auto stream = queue.upload(input);
  const weft::View x{stream, {tokens, width}};
  const weft::View normal = matrix(width), qkv = matrix(3 * width), attended = matrix(width),
                   hidden = matrix(4 * width);

  weft::layer_norm(queue, x, normal);
  apply(block.qkv, normal, qkv, {});
  weft::attention(queue, split_heads(qkv, 0), split_heads(qkv, width), split_heads(qkv, 2 * width),
                  split_heads(attended, 0), {.causal = true});
  apply(block.mix, attended, x, {.beta = 1});  // Beta 1 is the residual connection.

  weft::layer_norm(queue, x, normal);
  apply(block.up, normal, hidden, {.activation = weft::Activation::gelu});
  apply(block.down, hidden, x, {.beta = 1});
  return queue.download(stream);
}

// The same on the host, a token at a time.

using Row = std::vector<double>;

Row normalized(Row row) {
  double mean = 0, variance = 0;
  for (const double number : row) mean += number / width;
  for (const double number : row) variance += (number - mean) * (number - mean) / width;
  for (double& number : row) number = (number - mean) / std::sqrt(variance + 1e-5);
  return row;
}

/// Adds the layer's output to `sum`.
Row applied(const Linear& layer, const Row& row, Row sum = {}) {
  sum.resize(layer.outputs);
  for (std::size_t j = 0; j < layer.outputs; ++j) {
    sum[j] += layer.bias[j];
    for (std::size_t i = 0; i < layer.inputs; ++i)
      sum[j] += row[i] * layer.weights[i * layer.outputs + j];
  }
  return sum;
}

/// What the latest token takes from all so far.
Row attended(const std::vector<Row>& qkv) {
  Row result(width);
  for (std::size_t first = 0; first < width; first += head_size) {
    double total = 0;
    for (const Row& other : qkv) {
      double score = 0;
      for (std::size_t i = first; i < first + head_size; ++i)
        score += qkv.back()[i] * other[width + i];
      const double share = std::exp(score / std::sqrt(head_size));
      for (std::size_t i = first; i < first + head_size; ++i)
        result[i] += share * other[2 * width + i];
      total += share;
    }
    for (std::size_t i = first; i < first + head_size; ++i) result[i] /= total;
  }
  return result;
}

Row run_on_host(const Block& block, const std::vector<float>& input) {
  Row output;
  std::vector<Row> qkv;
  for (const float* token = input.data(); qkv.size() < tokens; token += width) {
    Row x(token, token + width);
    qkv.push_back(applied(block.qkv, normalized(x)));
    x = applied(block.mix, attended(qkv), x);
    Row hidden = applied(block.up, normalized(x));
    for (double& number : hidden) number *= (1 + std::erf(number / std::sqrt(2))) / 2;
    x = applied(block.down, hidden, x);
    output.insert(output.end(), x.begin(), x.end());
  }
  return output;
}

}  // namespace

int main() {
  std::mt19937 random{1};
  const Block block{{random, width, 3 * width},
                    {random, width, width},
                    {random, width, 4 * width},
                    {random, 4 * width, width}};
  const std::vector<float> input = random_numbers(random, tokens * width, 1);

  weft::Queue queue{weft::Context{weft::select_device()}};
  const std::vector<float> output = run_on_device(queue, block, input);
  const Row expected = run_on_host(block, input);

  std::size_t right = 0;
  for (std::size_t i = 0; i < output.size(); ++i)
    right += std::abs(output[i] - expected[i]) < 5e-5 ? 1 : 0;
  std::cout << right << " of " << expected.size() << " outputs agree with the host\n";
  return right == expected.size() ? 0 : 1;
}
