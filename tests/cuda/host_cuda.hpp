// Enough of CUDA for the host's C++ compiler to build a kernel and run it, with a real thread for
// each of a block's. It shares nothing with the translator, so it serves as its reference.
#pragma once
#pragma GCC system_header

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <condition_variable>
#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>
#include <type_traits>
#include <vector>

namespace host_cuda {

using std::abs, std::ceil, std::fmax, std::isinf, std::isnan, std::signbit, std::sqrt;

struct uint3 {
  unsigned x, y, z;
};
struct dim3 {
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x{x}, y{y}, z{z} {}
  unsigned x, y, z;
};
struct int3 {
  int x, y, z;
};
struct float3 {
  float x, y, z;
};
struct alignas(8) float2 {
  float x, y;
};
struct alignas(4) char4 {
  signed char x, y, z, w;
};
struct alignas(4) uchar4 {
  unsigned char x, y, z, w;
};
struct alignas(16) int4 {
  int x, y, z, w;
};
struct alignas(16) longlong2 {
  long long x, y;
};
inline float3 make_float3(float x, float y, float z) {
  return {x, y, z};
}
inline int4 make_int4(int x, int y, int z, int w) {
  return {x, y, z, w};
}

inline constexpr int warpSize = 32;
inline thread_local uint3 threadIdx;
inline uint3 blockIdx, blockDim, gridDim;

/// Where the threads of one block wait for each other.
class Meetings {
 public:
  using Values = std::map<unsigned, std::uint64_t>;

  explicit Meetings(unsigned threads) : running_{threads} {}

  /// Waits for the lanes of `mask` in this warp, or with no mask for all the threads that have not
  /// ended. Gives the value that each has brought.
  Values meet(unsigned mask, std::uint64_t value) {
    std::unique_lock lock{mutex_};
    auto& slot = open_[{mask == 0 ? 0 : threadIdx.x / 32, mask}];
    if (!slot) slot = std::make_shared<Values>();
    const auto meeting = slot;
    (*meeting)[mask == 0 ? threadIdx.x : threadIdx.x % 32] = value;
    const auto is_full = [&] {
      return meeting->size() == (mask == 0 ? running_ : std::popcount(mask));
    };
    changed_.wait(lock, [&] { return slot != meeting || is_full(); });
    if (slot == meeting) {
      slot.reset();
      changed_.notify_all();
    }
    return *meeting;
  }

  void leave() {
    const std::lock_guard lock{mutex_};
    --running_;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  unsigned running_;
  std::map<std::pair<unsigned, unsigned>, std::shared_ptr<Values>> open_;
};

inline Meetings* meetings = nullptr;

using Kernel = void (*)(const int*, int*);

inline void launch(Kernel kernel, unsigned blocks, unsigned threads, const int* in, int* out) {
  gridDim = {blocks, 1, 1};
  blockDim = {threads, 1, 1};
  for (blockIdx = {}; blockIdx.x < blocks; ++blockIdx.x) {
    Meetings block{threads};
    meetings = &block;
    std::vector<std::jthread> running;
    for (unsigned i = 0; i < threads; ++i) {
      running.emplace_back([&, i] {
        threadIdx = {i, 0, 0};
        kernel(in, out);
        block.leave();
      });
    }
  }
}

inline int __syncthreads_count(int predicate) {
  return std::ranges::count_if(meetings->meet(0, predicate), [](auto vote) { return vote.second; });
}
inline int __syncthreads_or(int predicate) {
  return __syncthreads_count(predicate) != 0;
}
inline void __syncthreads() {
  meetings->meet(0, 0);
}
inline void __syncwarp() {
  meetings->meet(~0U, 0);
}
inline void __threadfence() {}

inline unsigned lanes_with(unsigned mask, std::uint64_t own, std::uint64_t wanted) {
  unsigned lanes = 0;
  for (const auto [lane, value] : meetings->meet(mask, own))
    lanes |= unsigned{value == wanted} << lane;
  return lanes;
}
inline unsigned __ballot_sync(unsigned mask, int predicate) {
  return lanes_with(mask, predicate != 0, 1);
}
inline unsigned __match_any_sync(unsigned mask, unsigned value) {
  return lanes_with(mask, value, value);
}
inline int __any_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0;
}
inline int __all_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, predicate) == mask;
}

template <class T>
T read_lane(unsigned mask, T value, int lane, bool is_in_range) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  const auto values = meetings->meet(mask, bits);
  if (is_in_range) std::memcpy(&value, &values.at(lane), sizeof value);
  return value;
}
inline int own_lane() {
  return threadIdx.x % 32;
}
auto __shfl_sync(unsigned mask, auto value, int lane, int width = 32) {
  return read_lane(mask, value, own_lane() / width * width + lane % width, true);
}
auto __shfl_up_sync(unsigned mask, auto value, int delta, int width = 32) {
  return read_lane(mask, value, own_lane() - delta, own_lane() % width >= delta);
}
auto __shfl_down_sync(unsigned mask, auto value, int delta, int width = 32) {
  return read_lane(mask, value, own_lane() + delta, own_lane() % width + delta < width);
}
auto __shfl_xor_sync(unsigned mask, auto value, int bits, int width = 32) {
  return read_lane(mask, value, own_lane() ^ bits,
                   (own_lane() ^ bits) / width <= own_lane() / width);
}

template <class T>
T update(T* address, auto next) {
  const std::atomic_ref word{*address};
  T old = word;
  while (!word.compare_exchange_weak(old, next(old))) continue;
  return old;
}
#define WEFT_HOST_ATOMIC(name, result)                     \
  template <class T>                                       \
  T name(T* address, std::type_identity_t<T> value) {      \
    return update(address, [&](T old) { return result; }); \
  }
WEFT_HOST_ATOMIC(atomicAdd, old + value)
WEFT_HOST_ATOMIC(atomicSub, old - value)
WEFT_HOST_ATOMIC(atomicMin, std::min(old, value))
WEFT_HOST_ATOMIC(atomicMax, std::max(old, value))
WEFT_HOST_ATOMIC(atomicOr, old | value)
WEFT_HOST_ATOMIC(atomicXor, old ^ value)
WEFT_HOST_ATOMIC(atomicExch, value)
WEFT_HOST_ATOMIC(atomicInc, (old + 1) % (value + 1))
inline int atomicCAS(int* address, int expected, int value) {
  return update(address, [&](int old) { return old == expected ? value : old; });
}

auto min(auto a, auto b) {
  return a < b ? a : b;
}
auto max(auto a, auto b) {
  return a < b ? b : a;
}
inline int __float_as_int(float x) {
  return std::bit_cast<int>(x);
}
inline int __popc(unsigned x) {
  return std::popcount(x);
}
inline int __clz(unsigned x) {
  return std::countl_zero(x);
}
inline int __ffs(unsigned x) {
  return x == 0 ? 0 : std::countr_zero(x) + 1;
}
inline unsigned __brev(unsigned x) {
  unsigned reversed = 0;
  for (int bit = 0; bit < 32; ++bit) reversed |= (x >> bit & 1) << (31 - bit);
  return reversed;
}
inline unsigned __umulhi(unsigned a, unsigned b) {
  return std::uint64_t{a} * b >> 32;
}

#define __global__
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) alignas(bytes)
// One block runs at a time.
#define __shared__ static

#include "kernels/language.cu"
#include "kernels/warps.cu"

}  // namespace host_cuda
