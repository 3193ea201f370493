// One point, ball or box in float64, and the exact answers about two of them.
#pragma once

#include <cmath>
#include <limits>

#include "abut/geometry.h"
#include "geometry/vec3.h"

namespace abut {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// An element is a box, its core, grown by a radius. The functions below take any type with
/// `lo(axis)`, `hi(axis)` and `radius()`.
struct Interval {
  double lo, hi;
};

/// Widens a ball's bounds on one axis by more than the rounding of both `centre ± radius` and the
/// exact test, so that balls which pass that test have boxes that overlap.
ABUT_SCALAR Interval round_outward(Interval bounds) {
  const double margin = scalar::Max(-bounds.lo, bounds.hi) * 0x1p-49 + 0x1p-530;
  return {bounds.lo - margin, bounds.hi + margin};
}

template <class A>
ABUT_SCALAR Interval bounds_on_axis(const A& a, int axis, bool is_ball) {
  if (!is_ball) return {a.lo(axis), a.hi(axis)};
  return round_outward({a.lo(axis) - a.radius(), a.hi(axis) + a.radius()});
}

/// One row of a `Geometry`.
struct Element {
  const Geometry& geometry;
  std::size_t row;

  double lo(int axis) const { return geometry.lo()[row * geometry.dim() + axis]; }
  double hi(int axis) const { return geometry.hi()[row * geometry.dim() + axis]; }
  double radius() const { return geometry.radius(row); }
};

/// An element held by value, with zeros on the axes that it lacks: those change no distance.
struct Element3 {
  Vec3 low, high;
  double rounding = 0;

  ABUT_SCALAR double lo(int axis) const { return low[axis]; }
  ABUT_SCALAR double hi(int axis) const { return high[axis]; }
  ABUT_SCALAR double radius() const { return rounding; }
};

/// The definition of a pair of boxes when `within` is 0.
template <class A, class B, class D>
ABUT_SCALAR bool boxes_overlap(const A& a, const B& b, D dim) {
  bool all = true;
  for (int k = 0; k < dim; ++k) all &= scalar::overlap(a.lo(k), a.hi(k), b.lo(k), b.hi(k));
  return all;
}

template <class A, class B, class D>
ABUT_SCALAR double squared_core_distance(const A& a, const B& b, D dim) {
  double sum = 0;
  for (int k = 0; k < dim; ++k) {
    sum = scalar::add_square(sum, scalar::gap(a.lo(k), a.hi(k), b.lo(k), b.hi(k)));
  }
  return sum;
}

/// The definition of every other pair.
template <class A, class B, class D>
ABUT_SCALAR bool within_reach(const A& a, const B& b, D dim, double within) {
  return scalar::within_reach(squared_core_distance(a, b, dim), a.radius(), b.radius(), within);
}

}  // namespace abut
