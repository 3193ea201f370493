// A body of up to three dimensions. The axes that it lacks are zero, which changes no sum.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "geometry/dispatch.h"
#include "geometry/element.h"

namespace abut {

inline constexpr int kGridAxes = 3;

struct GridShape {
  std::array<double, kGridAxes> low{}, high{};
  double grown = 0;  ///< the radius, or -1 for a box

  static GridShape of(const Geometry& geometry, std::size_t row) {
    const Element element{geometry, row};
    GridShape shape{.grown = geometry.kind() == Kind::kBoxes ? -1 : element.radius()};
    for (int k = 0; k < kGridAxes; ++k) {
      shape.low[k] = k < geometry.dim() ? element.lo(k) : 0;
      shape.high[k] = k < geometry.dim() ? element.hi(k) : 0;
    }
    return shape;
  }

  bool is_box() const { return grown < 0; }
  double lo(int axis) const { return low[axis]; }
  double hi(int axis) const { return high[axis]; }
  double radius() const { return scalar::Max(grown, 0.0); }
  double centre(int axis) const { return low[axis] / 2 + high[axis] / 2; }

  /// Grown by half of `within`, and by more than any rounding: a pair's bounds overlap.
  Interval bounds(int axis, double within) const {
    const double reach = within > kMaxRadius ? kInfinity : radius() + within / 2;
    return round_outward({low[axis] - reach, high[axis] + reach});
  }

  /// The longest edge of the bounds. It is never so small beside the coordinates that a cell's
  /// index could overflow or be lost to rounding, so that even a point has a level.
  double size(double within) const {
    double edge = 0;
    double magnitude = 0;
    for (int k = 0; k < kGridAxes; ++k) {
      edge = scalar::Max(edge, high[k] - low[k]);
      magnitude = scalar::Max(magnitude, scalar::Max(-low[k], high[k]));
    }
    // Only every eighth power of two, or points would spread over many levels.
    const std::uint64_t exponent =
        (std::bit_cast<std::uint64_t>(magnitude + 0x1p-400) >> 52 | 7) - 43;
    const double size =
        scalar::Max(edge + (2 * radius() + within), std::bit_cast<double>(exponent << 52));
    return size <= kMaxRadius ? size * (1 + 0x1p-5) : kInfinity;
  }
};

/// The definition of a pair, without a branch on the answer.
[[gnu::always_inline]] inline bool is_pair(const GridShape& a, const GridShape& b, double within) {
  if (within != 0 || !a.is_box() || !b.is_box())
    return within_reach(a, b, Dim<kGridAxes>{}, within);
  const auto apart = [&](int k) { return scalar::separation(a.lo(k), a.hi(k), b.lo(k), b.hi(k)); };
  return scalar::Max(scalar::Max(apart(0), apart(1)), apart(2)) <= 0;
}

}  // namespace abut
