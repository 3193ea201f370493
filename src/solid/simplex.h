// The point nearest to the origin on a simplex of the Minkowski difference B - A.
#pragma once

#include <array>

#include "solid/solid.h"

namespace abut {

struct Corner {
  Vec3 at;    ///< b - a
  Vec3 on_a;  ///< counted from A's position
};

/// The difference of two cores.
struct Difference {
  const Solid &a, &b;
  Vec3 shift;  ///< from a's position to b's

  [[gnu::always_inline]] Corner support(const Vec3& direction) const {
    const Vec3 on_a = a.support(-direction);
    return {b.support(direction) + shift - on_a, on_a};
  }
};

/// Weights of up to four corners. Those that are 0 are no longer needed.
struct Foot {
  Vec3 at;
  std::array<double, 4> weights;
  double squared;
};

inline Foot foot_on_edge(const Corner* corners, int i, int j) {
  const Vec3 edge = corners[j].at - corners[i].at;
  const double along = -dot(corners[i].at, edge);
  const double whole = dot(edge, edge);
  const double share = along <= 0 ? 0 : along >= whole ? 1 : along / whole;
  Foot foot{share == 1 ? corners[j].at : corners[i].at + edge * share, {}, 0};
  foot.weights[i] = 1 - share;
  foot.weights[j] = share;
  foot.squared = dot(foot.at, foot.at);
  return foot;
}

/// Inside the triangle it goes along the normal, whose direction stays good however near the origin
/// is.
inline Foot foot_on_triangle(const Corner* corners, int i, int j, int k) {
  const Vec3& a = corners[i].at;
  const Vec3 ab = corners[j].at - a;
  const Vec3 ac = corners[k].at - a;
  const Vec3 normal = cross(ab, ac);
  const double area = dot(normal, normal);
  const Vec3 turned = cross(normal, a);
  const double of_b = -dot(ac, turned);
  const double of_c = dot(ab, turned);
  const double of_a = area - of_b - of_c;
  const bool is_thin = area <= 1e-24 * dot(ab, ab) * dot(ac, ac);
  Foot best{{}, {}, HUGE_VAL};
  if (!is_thin && of_a > 0 && of_b > 0 && of_c > 0) {
    const double inverse = 1 / area;
    best.at = normal * (dot(normal, a) * inverse);
    best.weights[i] = of_a * inverse;
    best.weights[j] = of_b * inverse;
    best.weights[k] = of_c * inverse;
    best.squared = dot(best.at, best.at);
    return best;
  }
  const auto consider = [&](double opposite, int from, int to) {
    if (!is_thin && opposite > 0) return;
    const Foot foot = foot_on_edge(corners, from, to);
    if (foot.squared < best.squared) best = foot;
  };
  consider(of_a, j, k);
  consider(of_b, i, k);
  consider(of_c, i, j);
  return best;
}

/// The last corner is the newest, so the face opposite it cannot be the nearest.
inline Foot foot_on_tetrahedron(const Corner* corners) {
  const Vec3& top = corners[3].at;
  const std::array edges{corners[0].at - top, corners[1].at - top, corners[2].at - top};
  const double volume = dot(edges[0], cross(edges[1], edges[2]));
  const bool is_flat = volume * volume <= 1e-26 * dot(edges[0], edges[0]) *
                                              dot(edges[1], edges[1]) * dot(edges[2], edges[2]);
  Foot best{{}, {}, HUGE_VAL};
  std::array<double, 4> weights{0, 0, 0, 1};
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    const int k = (i + 2) % 3;
    weights[i] = -dot(top, cross(edges[j], edges[k])) / volume;
    weights[3] -= weights[i];
    if (!is_flat && weights[i] > 0) continue;
    const Foot foot = foot_on_triangle(corners, 3, j, k);
    if (foot.squared < best.squared) best = foot;
  }
  if (best.squared < HUGE_VAL) return best;
  return weights[3] > 0 ? Foot{{}, weights, 0} : foot_on_triangle(corners, 0, 1, 2);
}

inline Vec3 point_on_a(const Corner* corners, const std::array<double, 4>& weights, int count) {
  Vec3 sum{};
  for (int i = 0; i < count; ++i) sum = sum + corners[i].on_a * weights[i];
  return sum;
}

}  // namespace abut
