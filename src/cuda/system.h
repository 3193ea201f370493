// The parallel loops that the drivers are made of. Under nvcc they run on a GPU, and under any
// other compiler on Thrust's TBB system. Only this file and `system.cu` know which.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <atomic>
#include <vector>

#include "abut/cuda.h"
#include "geometry/scalar.h"

#ifdef __CUDACC__
#include <cub/device/device_radix_sort.cuh>
#include <cuda/atomic>
#define ABUT_DEVICE __device__
#define ABUT_UNROLL _Pragma("unroll")
#else
#define ABUT_DEVICE
#define ABUT_UNROLL
#endif

namespace abut::cuda {

using Counter = thrust::counting_iterator<std::size_t>;

/// Makes the stream's device the current one for a while, and names it in `stream`.
class OnDevice {
 public:
  explicit OnDevice(Stream& stream);
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice();  // NOLINT(performance-trivially-destructible): it is not under nvcc

 private:
  int previous_ = 0;
};

/// Refuses memory that the stream's kernels cannot use, calling it `name`.
void require_on_device(const void* memory, const char* name, Stream stream);

template <class T>
T read(const T* on_device, Stream stream) {
  T value;
  detail::copy(&value, on_device, sizeof(T), stream);
  return value;
}

#ifdef __CUDACC__

void require_success(cudaError_t status);

/// Gives Thrust its temporary memory from the pool, for the length of one expression.
struct Scratch {
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) { return held.emplace_back(bytes, stream).data(); }
  void deallocate(char* /*memory*/, std::size_t /*bytes*/) {}

  Stream stream;
  std::vector<Array<char>> held{};
};

inline auto on(Scratch&& scratch) {
  return thrust::cuda::par_nosync(scratch).on(scratch.stream.handle);
}

inline constexpr unsigned kBlockThreads = 128;

template <class Body>
__global__ void __launch_bounds__(kBlockThreads) run_each(std::size_t count, Body body) {
  const std::size_t index = std::size_t{blockIdx.x} * kBlockThreads + threadIdx.x;
  if (index < count) body(index);
}

template <class Body>
void for_each(std::size_t count, Stream stream, const Body& body) {
  if (count == 0) return;
  run_each<<<(count - 1) / kBlockThreads + 1, kBlockThreads, 0, stream.handle>>>(count, body);
  require_success(cudaGetLastError());
}

/// Stable, on the lowest `bits` of the keys.
template <class Key, class Value>
void radix_sort(Array<Key>& keys, Array<Value>& values, int bits, Stream stream) {
  const Array<Key> spare_keys(keys.size(), stream);
  const Array<Value> spare_values(keys.size(), stream);
  cub::DoubleBuffer both_keys(keys.data(), spare_keys.data());
  cub::DoubleBuffer both_values(values.data(), spare_values.data());
  std::size_t bytes = 0;
  const auto sort = [&](void* scratch) {
    require_success(cub::DeviceRadixSort::SortPairs(scratch, bytes, both_keys, both_values,
                                                    static_cast<std::uint32_t>(keys.size()), 0,
                                                    bits, stream.handle));
  };
  sort(nullptr);  // only asks for `bytes`
  sort(Array<char>(bytes, stream).data());
  if (both_keys.selector != 0) keys = spare_keys;
  if (both_values.selector != 0) values = spare_values;
}

/// Whoever gets this value next also sees all that the thread wrote before.
__device__ inline std::uint32_t exchange(std::uint32_t& shared, std::uint32_t value) {
  return ::cuda::atomic_ref<std::uint32_t, ::cuda::thread_scope_device>(shared).exchange(
      value, ::cuda::memory_order_acq_rel);
}

__device__ inline void raise_flag(std::uint32_t& shared) { shared = 1; }

#else

struct Scratch {
  Stream stream;
};

inline auto on(Scratch&& /*scratch*/) { return thrust::device; }

template <class Body>
void for_each(std::size_t count, Stream /*stream*/, const Body& body) {
  thrust::for_each_n(thrust::device, Counter(0), count, body);
}

template <class Key, class Value>
void radix_sort(Array<Key>& keys, Array<Value>& values, int bits, Stream /*stream*/) {
  const Key mask = ~Key{} >> (8 * sizeof(Key) - bits);
  thrust::stable_sort_by_key(thrust::device, keys.data(), keys.data() + keys.size(), values.data(),
                             [mask](Key a, Key b) { return (a & mask) < (b & mask); });
}

inline std::uint32_t exchange(std::uint32_t& shared, std::uint32_t value) {
  return std::atomic_ref(shared).exchange(value, std::memory_order_acq_rel);
}

inline void raise_flag(std::uint32_t& shared) { exchange(shared, 1); }

#endif

template <class T>
void clear(const Array<T>& array, Stream stream) {
  for_each(array.size(), stream,
           [items = array.data()] ABUT_DEVICE(std::size_t i) { items[i] = {}; });
}

/// Replaces each count with the sum of those before it. The last is spare, and gets the total.
inline std::uint64_t counts_to_starts(const Array<std::uint64_t>& counts, Stream stream) {
  std::uint64_t* const first = counts.data();
  for_each(1, stream, [last = first + counts.size() - 1] ABUT_DEVICE(std::size_t) { *last = 0; });
  thrust::exclusive_scan(on({stream}), first, first + counts.size(), first);
  return read(first + counts.size() - 1, stream);
}

}  // namespace abut::cuda
