// What the manual's fragments of C++ take as given: on every page, then on each by its file's name.
#pragma once

#include <cmath>
#include <cstdio>
#include <iostream>

#include <weft/weft.hpp>

namespace manual {

extern weft::Device device;
extern weft::Context context;
extern weft::Queue queue;
extern std::size_t n;
extern weft::Buffer<float> a, b, c, x, y, in, out, bias;

namespace api_page {
extern std::vector<float> host_vector;
extern weft::Kernel add, blur, sum;
extern int width, height, blocks;
extern std::vector<std::uint8_t> photo;
}  // namespace api_page

namespace cuda_page {
extern weft::Buffer<float> result;
}

namespace graphs_page {
extern weft::View state, weights, result;
extern std::size_t width;
}  // namespace graphs_page

namespace planning_page {
extern weft::Kernel saxpy;
}

namespace streams_page {
extern weft::Queue transfers, compute;
extern weft::Kernel kernel;
extern weft::Buffer<float> buffer;
extern std::vector<float> input, output;
void load(std::span<float> samples);
}  // namespace streams_page

namespace suite_page {
extern std::size_t m, k;
}

namespace tracing_page {
extern weft::Kernel advance;
extern weft::Buffer<float> state;
}  // namespace tracing_page

namespace attention_page {
extern weft::View q, k, v, out, qkv, keys, values, lengths;
extern std::size_t length;
}  // namespace attention_page

namespace conv_page {
extern weft::Buffer<weft::Half> pixels, filters, means;
}

namespace fft_page {
extern std::size_t batch;
}

namespace fusion_page {
extern weft::View matrix, peaks, indices;
}

namespace decoding_page {
extern weft::View q, k, positions, cache, logits, tokens, step;
}

namespace gemm_page {
extern weft::View a, b, c, x, weights, y;
}

namespace histogram_page {
extern weft::View bytes, samples, counts;
}

namespace movement_page {
extern weft::View nchw, nhwc, images, embeddings, tokens, activations, gradients;
extern weft::View image, gaussian, blurred;
extern std::size_t batch;
}  // namespace movement_page

namespace norms_page {
extern weft::View scores, gamma, beta, images, mean, variance;
}

namespace quantized_page {
extern weft::Buffer<std::byte> file;
extern weft::View x, y, embeddings, tokens;
extern std::size_t offset, size, outputs, inputs;
}  // namespace quantized_page

namespace random_page {
extern weft::View dice;
}

namespace scan_page {
extern weft::View lengths, matrix, values, flags, kept, count;
}

namespace sort_page {
extern weft::View keys, values, sorted, sorted_keys, sorted_values, indices;
}

namespace sparse_page {
extern weft::View offsets, indices, values, levels;
extern std::size_t columns, source;
}  // namespace sparse_page

}  // namespace manual
