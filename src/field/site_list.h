// Points or balls in float32, about an anchor and in units of `Samples::unit`.
#pragma once

#include <bit>

#include "field/samples.h"
#include "tree/bvh.h"

namespace abut {

/// Its square is finite. Coordinates are clamped to it, and lists are padded with it.
inline constexpr float kFarSite = 1e18F;

struct SiteList {
  static constexpr int kRow = 3;  ///< after the axes; an integer, and rising
  static constexpr int kRadius = 4;

  std::size_t count = 0;
  std::size_t stride = 0;
  float* numbers = nullptr;
  Point3 anchor{};
  float span = 0;  ///< the farthest that a sample is from the anchor, which bounds their rounding

  float* column(int field) const { return numbers + field * stride; }
  std::int32_t row(std::size_t i) const { return std::bit_cast<std::int32_t>(column(kRow)[i]); }

  void use(Buffer<float>& memory, std::size_t capacity) {
    stride = ((capacity / kPacketSize + 2) | 1) * kPacketSize;
    memory.assign_size(5 * stride);
    numbers = memory.data();
  }
};

/// A box of samples in a list's frame.
struct FloatBox {
  std::array<float, 3> centre, half;
  float band;
  float cutoff;  ///< no site matters that is farther from the box
};

struct Culled {
  bool is_deep;       ///< the box is beyond the band inside the pivot
  std::size_t pivot;  ///< in the list that was culled
};

/// A tile's samples in a list's frame, and where their results go.
struct TileJob {
  const float *x, *y, *z;  ///< 4 numbers, and 16 for the lanes
  float* values;
  std::int32_t* labels;  ///< or null. Near ties get -2.
  std::size_t x_stride, quad_stride;
  float unit, radius;  ///< the radius of all, or else the largest
};

/// The SIMD kernels, for points or for balls.
struct SiteKernels {
  /// Appends rows `begin` to `end` of a set to a list.
  void (*convert)(const Geometry& set, std::size_t begin, std::size_t end, const Samples& samples,
                  SiteList& to);
  /// Appends the sites of `from` that can be nearest in the box to `to`.
  Culled (*cull)(const SiteList& from, const FloatBox& box, SiteList& to);
  std::size_t (*count_copies)(const SiteList& list, const SiteList& of, std::size_t index);
  /// Returns whether there were near ties.
  bool (*sample)(const SiteList& list, const TileJob& tile);
};

const SiteKernels& site_kernels(bool has_radii);

}  // namespace abut
