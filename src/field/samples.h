// The samples of a field, as the kernels see them: always on three axes, of which the middle one is
// the first to have a single sample.
#pragma once

#include <array>
#include <cstdint>

#include "abut/field.h"

namespace abut {

using Index3 = std::array<std::int32_t, 3>;
using Point3 = std::array<double, 3>;

struct IndexBox {
  Index3 lo, hi;

  std::int32_t size(int axis) const { return hi[axis] - lo[axis]; }
  double volume() const { return 1.0 * size(0) * size(1) * size(2); }
  bool operator==(const IndexBox&) const = default;
};

struct Samples {
  /// Refuses a bad grid, window or band.
  Samples(const Grid& grid, const FieldOptions& options);

  double position(int axis, std::int32_t index) const {
    return origin[axis] + spacing[axis] * static_cast<double>(start[axis] + index);
  }
  /// On the grid's own axes, with 0 for those that it lacks.
  Point3 point(const Index3& index) const {
    Point3 point{};
    for (int k = 0; k < 3; ++k) point[grid_axis[k]] = position(k, index[k]);
    return point;
  }
  std::size_t count() const { return stride[0] * static_cast<std::size_t>(all.size(0)); }
  void check_out(std::size_t size) const;
  std::size_t offset(const Index3& index) const {
    return index[0] * stride[0] + index[1] * stride[1] + index[2];
  }

  int dim;
  Index3 grid_axis;  ///< `dim` or more for an axis that the grid lacks
  Point3 origin, spacing;
  Index3 start;
  IndexBox all;
  std::array<std::size_t, 2> stride;

  /// Four vectors of 16 samples along the first axis.
  Index3 tile;
  /// Computed in one piece of memory, in float32 about its own centre.
  Index3 block;
  double band;
  double unit;  ///< a power of two near the largest spacing
};

/// One block's samples, with the last axis running fastest.
struct Block3 {
  IndexBox box;
  std::array<std::size_t, 2> stride;
  bool is_labelled;      ///< then `labels` are exact, and -1 beyond the band
  bool values_suffice;   ///< they are as good as float32 fields promise
  Buffer<float> values;  ///< in the grid's own unit
  Buffer<std::int32_t> labels;

  std::size_t offset(const Index3& index) const {
    return (index[0] - box.lo[0]) * stride[0] + (index[1] - box.lo[1]) * stride[1] +
           (index[2] - box.lo[2]);
  }
};

/// Calls `body(first index)` for each row of a box along its last axis.
template <class Body>
void for_each_row(const IndexBox& box, const Body& body) {
  for (std::int32_t x = box.lo[0]; x < box.hi[0]; ++x) {
    for (std::int32_t y = box.lo[1]; y < box.hi[1]; ++y) body(Index3{x, y, box.lo[2]});
  }
}

/// Calls `body(box)` for the parts of a box, which are up to `size` large.
template <class Body>
void for_each_part(const IndexBox& box, const Index3& size, const Body& body) {
  for (std::int32_t x = box.lo[0]; x < box.hi[0]; x += size[0]) {
    for (std::int32_t y = box.lo[1]; y < box.hi[1]; y += size[1]) {
      for (std::int32_t z = box.lo[2]; z < box.hi[2]; z += size[2]) {
        body(IndexBox{{x, y, z},
                      {std::min(x + size[0], box.hi[0]), std::min(y + size[1], box.hi[1]),
                       std::min(z + size[2], box.hi[2])}});
      }
    }
  }
}

}  // namespace abut
