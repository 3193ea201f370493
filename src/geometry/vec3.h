// Vectors of three numbers, or of three sets of lanes.
#pragma once

#include <array>
#include <cmath>
#include <utility>

#include "geometry/scalar.h"

namespace abut {

using Vec3 = scalar::Triple<double>;

ABUT_SCALAR double length(const Vec3& a) { return std::sqrt(dot(a, a)); }
/// The direction of an offset of that length, and the first axis if it has none.
ABUT_SCALAR Vec3 direction_of(const Vec3& offset, double length) {
  return length > 0 ? offset * (1 / length) : Vec3{1, 0, 0};
}
ABUT_SCALAR Vec3 operator-(const Vec3& a) { return {-a.x, -a.y, -a.z}; }
ABUT_SCALAR bool same(const Vec3& a, const Vec3& b) {
  return a.x == b.x && a.y == b.y && a.z == b.z;
}
ABUT_SCALAR Vec3 unit_axis(int axis) {
  return {axis == 0 ? 1.0 : 0, axis == 1 ? 1.0 : 0, axis == 2 ? 1.0 : 0};
}
ABUT_SCALAR Vec3 absolute(const Vec3& a) { return {std::abs(a.x), std::abs(a.y), std::abs(a.z)}; }
ABUT_SCALAR Vec3 least(const Vec3& a, const Vec3& b) {
  return {scalar::Min(a.x, b.x), scalar::Min(a.y, b.y), scalar::Min(a.z, b.z)};
}
ABUT_SCALAR Vec3 most(const Vec3& a, const Vec3& b) {
  return {scalar::Max(a.x, b.x), scalar::Max(a.y, b.y), scalar::Max(a.z, b.z)};
}

/// Up to three numbers, from `of(axis)`.
template <class Of>
ABUT_SCALAR Vec3 padded(int dim, const Of& of) {
  return {of(0), dim > 1 ? of(1) : 0, dim > 2 ? of(2) : 0};
}

struct Matrix3 {
  std::array<Vec3, 3> rows{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  ABUT_SCALAR Vec3 operator*(const Vec3& a) const {
    return {dot(rows[0], a), dot(rows[1], a), dot(rows[2], a)};
  }
  /// By the transpose.
  ABUT_SCALAR Vec3 back(const Vec3& a) const {
    return rows[0] * a.x + rows[1] * a.y + rows[2] * a.z;
  }
  Matrix3 back(const Matrix3& other) const {
    const auto row = [&](int k) { return other.back(Vec3{rows[0][k], rows[1][k], rows[2][k]}); };
    return {{row(0), row(1), row(2)}};
  }
};

struct Bounds3 {
  Vec3 lo, hi;

  ABUT_SCALAR Vec3 centre() const { return (lo + hi) * 0.5; }
  ABUT_SCALAR Vec3 half() const { return (hi - lo) * 0.5; }
  ABUT_SCALAR Vec3 corner(int bits) const {
    return {(bits & 1) != 0 ? hi.x : lo.x, (bits & 2) != 0 ? hi.y : lo.y,
            (bits & 4) != 0 ? hi.z : lo.z};
  }
};

ABUT_SCALAR double squared_gap(const Bounds3& a, const Bounds3& b) {
  const Vec3 gap = most(most(a.lo - b.hi, b.lo - a.hi), {0, 0, 0});
  return dot(gap, gap);
}

}  // namespace abut
