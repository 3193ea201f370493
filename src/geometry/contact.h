// Distance, normal and nearest points of two elements (see `element.h`).
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "geometry/element.h"

namespace abut {

template <class A, class B>
ABUT_SCALAR double offset_on_axis(const A& a, const B& b, int k) {
  // Compilers make a branch of `Max(x, 0)`, which no predictor can learn here.
  const auto positive_part = [](double x) {
    const auto bits = std::bit_cast<std::int64_t>(x);
    return std::bit_cast<double>(bits & ~(bits >> 63));
  };
  return positive_part(b.lo(k) - a.hi(k)) - positive_part(a.lo(k) - b.hi(k));
}

/// Writes the unit normal from `a` to `b`, and returns the signed distance of their surfaces.
template <class A, class B, class D>
ABUT_SCALAR double signed_distance(const A& a, const B& b, D dim, double* normal) {
  const double radii = a.radius() + b.radius();
  double largest = 0;
  double squared = 0;
  for (int k = 0; k < dim; ++k) {
    normal[k] = offset_on_axis(a, b, k);
    largest = scalar::Max(largest, std::abs(normal[k]));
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
    const double lo = scalar::Max(a.lo(k), b.lo(k));
    const double hi = scalar::Min(a.hi(k), b.hi(k));
    double middle = lo / 2 + hi / 2;
    if (!std::isfinite(middle)) [[unlikely]]
      middle = std::max(lo, std::min(0.0, hi));
    const double ends[2][3]{{a.lo(k), middle, a.hi(k)}, {b.hi(k), middle, b.lo(k)}};
    const int side = 1 + (normal[k] > 0) - (normal[k] < 0);
    on_a[k] = ends[0][side] + a.radius() * normal[k];
    on_b[k] = ends[1][side] - b.radius() * normal[k];
  }
}

}  // namespace abut
