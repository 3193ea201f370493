// Distance, normal and nearest points of two elements (see `element.h`).
#pragma once

#include <algorithm>
#include <cmath>

#include "geometry/element.h"

namespace abut {

/// Writes the unit normal from `a` to `b`, and returns the signed distance of their surfaces.
template <class A, class B, class D>
ABUT_SCALAR double signed_distance(const A& a, const B& b, D dim, double* normal) {
  const double radii = a.radius() + b.radius();
  double largest = 0;
  double squared = 0;
  for (int k = 0; k < dim; ++k) {
    const double ahead = scalar::Max(b.lo(k) - a.hi(k), 0.0);
    const double behind = scalar::Max(a.lo(k) - b.hi(k), 0.0);
    normal[k] = ahead - behind;
    largest = std::max(largest, ahead + behind);
    squared = scalar::add_square(squared, normal[k]);
  }
  if (largest > 0) {
    double unit = 1;
    if (squared < 1e-290 || squared > 1e290) [[unlikely]] {  // the squares left float64's range
      unit = largest;
      squared = 0;
      for (int k = 0; k < dim; ++k) {
        normal[k] = std::isinf(normal[k]) ? std::copysign(1.0, normal[k]) : normal[k] / unit;
        squared = scalar::add_square(squared, normal[k]);
      }
    }
    const double length = std::sqrt(squared);
    const double inverse = 1 / length;
    for (int k = 0; k < dim; ++k) normal[k] *= inverse;
    return length * unit - radii;
  }

  // The cores overlap. The shortest way out is along an axis: on a tie the first, and forward.
  double depth = kInfinity;
  int axis = 0;
  double direction = 1;
  for (int k = 0; k < dim; ++k) {
    for (int sign = 1; sign >= -1; sign -= 2) {
      const double move = sign > 0 ? a.hi(k) - b.lo(k) : b.hi(k) - a.lo(k);
      if (move < depth) {
        depth = move;
        axis = k;
        direction = sign;
      }
    }
  }
  normal[axis] = direction;
  return 0 - depth - radii;
}

/// The points of the two surfaces that face each other along `normal`. Where faces are parallel,
/// they lie in the middle of what the faces share.
template <class A, class B, class D>
ABUT_SCALAR void nearest_points(const A& a, const B& b, D dim, const double* normal, double* on_a,
                                double* on_b) {
  for (int k = 0; k < dim; ++k) {
    if (normal[k] != 0) {
      on_a[k] = (normal[k] > 0 ? a.hi(k) : a.lo(k)) + a.radius() * normal[k];
      on_b[k] = (normal[k] > 0 ? b.lo(k) : b.hi(k)) - b.radius() * normal[k];
    } else {
      const double lo = std::max(a.lo(k), b.lo(k));
      const double hi = std::min(a.hi(k), b.hi(k));
      const double middle = lo / 2 + hi / 2;
      on_a[k] = on_b[k] = std::isfinite(middle) ? middle : std::max(lo, std::min(0.0, hi));
    }
  }
}

}  // namespace abut
