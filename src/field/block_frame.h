// Samples in float32, about an anchor and in units of `Samples::unit`.
#pragma once

#include <cmath>

#include "field/site_list.h"

namespace abut {

inline float in_frame(const Samples& samples, const Point3& anchor, int axis, std::int32_t index) {
  return static_cast<float>((samples.position(axis, index) - anchor[axis]) * (1 / samples.unit));
}

/// Anchors a list at the centre of a box.
inline void anchor_at(const Samples& samples, const IndexBox& box, SiteList& list) {
  double squared = 1;
  for (int k = 0; k < 3; ++k) {
    const double lo = samples.position(k, box.lo[k]);
    const double half = (samples.position(k, box.hi[k] - 1) - lo) / 2;
    list.anchor[k] = lo + half;
    squared += half / samples.unit * (half / samples.unit);
  }
  list.span = static_cast<float>(std::sqrt(squared));
}

/// `coordinate(axis, index)` is a sample's.
template <class Coordinate>
FloatBox float_box(const IndexBox& box, float band, const Coordinate& coordinate) {
  FloatBox out{{}, {}, band, band};
  for (int k = 0; k < 3; ++k) {
    const float lo = coordinate(k, box.lo[k]);
    const float hi = coordinate(k, box.hi[k] - 1);
    out.centre[k] = (lo + hi) / 2;
    out.half[k] = (hi - lo) / 2;
  }
  return out;
}

/// The coordinates of one block's samples.
class BlockFrame {
 public:
  void start(const Samples& samples, const IndexBox& box, const Point3& anchor) {
    first_ = box.lo;
    is_flat_ = samples.tile[1] == 1;
    for (int k = 0; k < 3; ++k) {
      // Those past the box's end repeat its last.
      for (int i = 0; i < samples.block[k]; ++i)
        at_[k][i] = in_frame(samples, anchor, k, std::min(box.lo[k] + i, box.hi[k] - 1));
    }
    for (int i = 0; i < samples.block[1]; ++i)
      std::fill_n(&lanes_y_[4 * i], is_flat_ ? 16 : 4, at_[1][i]);
    for (int i = 0; !is_flat_ && i < 4 * samples.block[2]; ++i)
      lanes_z_[i] = at_[2][i / 16 * 4 + i % 4];
  }

  float operator()(int axis, std::int32_t index) const { return at_[axis][index - first_[axis]]; }

  /// For the tile that starts at `first`.
  TileJob job(const Index3& first, Block3& block, float unit, float radius) const {
    const std::size_t z = first[2] - first_[2];
    const std::size_t at = block.offset(first);
    return {&at_[0][first[0] - first_[0]],
            &lanes_y_[4 * (first[1] - first_[1])],
            is_flat_ ? &at_[2][z] : &lanes_z_[4 * z],
            &block.values[at],
            block.is_labelled ? &block.labels[at] : nullptr,
            block.stride[0],
            is_flat_ ? 4 : block.stride[1],
            unit,
            radius};
  }

 private:
  Index3 first_{};
  bool is_flat_ = false;
  std::array<std::array<float, 64>, 3> at_{};
  std::array<float, 128> lanes_y_{}, lanes_z_{};
};

}  // namespace abut
