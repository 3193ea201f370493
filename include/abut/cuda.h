// Pairs, contacts and fields on an NVIDIA GPU, in up to 3D. Link `abut::cuda`.
//
// The views are the usual ones, over device memory, and the answers are the CPU's. Only the order
// of unsorted pairs differs, and it is the same on every run. A call waits for its stream until it
// knows the size of the result, and returns once the rest is queued: keep the input until then.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "abut/field.h"
#include "abut/pairs.h"

struct CUstream_st;

namespace abut::cuda {

struct Stream {
  CUstream_st* handle = nullptr;  ///< a `cudaStream_t`
  int device = -1;                ///< or else the current one
};

/// Why no GPU can be used, or nothing if one can.
std::string why_unavailable();

/// The most bytes that abut had in use on the device since the last call of this, results included.
std::size_t peak_memory(Stream stream = {});

/// Waits for all that is queued.
void synchronize(Stream stream = {});

namespace detail {

/// It is given back in the order of the stream.
std::shared_ptr<void> allocate(std::size_t count, std::size_t item_bytes, Stream stream);
/// In either direction. It waits for the stream.
void copy(void* to, const void* from, std::size_t bytes, Stream stream);

}  // namespace detail

/// Device memory, which copies of the array share. Its stream must outlive it.
template <class T>
class Array {
 public:
  Array() = default;
  Array(std::size_t size, Stream stream)
      : memory_(detail::allocate(size, sizeof(T), stream)), size_(size), stream_(stream) {}
  explicit Array(std::span<const T> on_host, Stream stream = {}) : Array(on_host.size(), stream) {
    detail::copy(data(), on_host.data(), on_host.size_bytes(), stream);
  }

  T* data() const { return static_cast<T*>(memory_.get()); }
  std::size_t size() const { return size_; }
  Buffer<T> to_host() const {
    Buffer<T> on_host(size_);
    detail::copy(on_host.data(), data(), size_ * sizeof(T), stream_);
    return on_host;
  }

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
  Stream stream_;
};

Array<Pair> pairs(const Geometry& a, const PairOptions& options = {}, Stream stream = {});
Array<Pair> pairs(const Geometry& a, const Geometry& b, const PairOptions& options = {},
                  Stream stream = {});

std::uint64_t count_pairs(const Geometry& a, const PairOptions& options = {}, Stream stream = {});
std::uint64_t count_pairs(const Geometry& a, const Geometry& b, const PairOptions& options = {},
                          Stream stream = {});

/// As `abut::Contacts`, with the points computed at once.
struct Contacts {
  int dim = 0;
  Array<Pair> pairs;
  Array<double> distance, normal, point_a, point_b;
  Array<std::int32_t> shifts;  ///< zeros without a cell
};

Contacts contacts(const Geometry& a, const PairOptions& options = {}, Stream stream = {});
Contacts contacts(const Geometry& a, const Geometry& b, const PairOptions& options = {},
                  Stream stream = {});

template <Real T>
struct Field {
  Array<T> distance;
  Array<std::int32_t> nearest;
  Array<T> gradient;
};

template <Real T = float>
Field<T> distance_field(const Geometry& sites, const Grid& grid, const FieldOptions& options = {},
                        Stream stream = {});

/// The same, but the distances go to `out`, on the device.
template <Real T>
Field<T> distance_field(std::span<T> out, const Geometry& sites, const Grid& grid,
                        const FieldOptions& options = {}, Stream stream = {});

}  // namespace abut::cuda
