#include "solid/gjk.h"

namespace abut {
namespace {

constexpr int kMostIterations = 200;
// As shares of the size: how near the bounds must come, and what is too near for a good normal.
constexpr double kFlatTolerance = 1e-10;
constexpr double kCurvedTolerance = 1e-7;
constexpr double kTouching = 1e-9;

}  // namespace

Separation run_gjk(const Solid& a, const Solid& b, const Goal& goal) {
  const Difference difference{a, b, b.position - a.position};
  const Bounds3 of_a = a.local_bounds();
  const Bounds3 of_b = b.local_bounds();
  const double size = length(of_a.half() + of_b.half());
  const double tolerance =
      size * (a.is_curved() || b.is_curved() ? kCurvedTolerance : kFlatTolerance);

  Vec3 nearest = difference.shift + b.turned(of_b.centre()) - a.turned(of_a.centre());
  if (dot(nearest, nearest) == 0) nearest = {1, 0, 0};
  std::array<Corner, 4> corners;
  std::array<double, 4> weights{1};
  int count = 0;
  double upper = HUGE_VAL;
  double lower = -HUGE_VAL;
  double norm = length(nearest);
  Vec3 proof = nearest;  // the direction of the lower bound
  bool is_proven = false;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    corners[count] = difference.support(-nearest);
    const double plane = dot(nearest, corners[count].at) / norm;
    if (plane >= lower) proof = nearest;
    lower = scalar::Max(lower, plane);
    if (lower > goal.cutoff + tolerance) return {lower, HUGE_VAL};
    is_proven = upper - plane <= tolerance + 1e-15 * upper && count != 0;
    if (is_proven) break;
    const Foot foot = count == 0   ? Foot{corners[0].at, {1}, dot(corners[0].at, corners[0].at)}
                      : count == 1 ? foot_on_edge(corners.data(), 1, 0)
                      : count == 2 ? foot_on_triangle(corners.data(), 2, 0, 1)
                                   : foot_on_tetrahedron(corners.data());
    // A step that rounding hides can still turn the direction, which is what the lower bound needs.
    if (!(foot.squared <= upper * upper * (1 + 1e-13)) || (count != 0 && same(foot.at, nearest)))
      break;
    const int tried = count + 1;
    count = 0;
    for (int i = 0; i < tried; ++i) {
      corners[count] = corners[i];
      weights[count] = foot.weights[i];
      count += foot.weights[i] > 0 ? 1 : 0;
    }
    nearest = foot.at;
    upper = norm = std::sqrt(foot.squared);
    if (goal.only_decide && upper <= goal.cutoff + tolerance) return {goal.cutoff, HUGE_VAL};
    if (upper <= kTouching * size * 0.1) break;
  }
  if (goal.only_decide) return {scalar::Min(upper, goal.cutoff), HUGE_VAL};

  Separation found{upper, scalar::Max(upper - lower, 0.0), nearest * (1 / norm),
                   point_on_a(corners.data(), weights, count)};
  if (!is_proven && upper < 1e-4 * size) found.normal = proof * (1 / length(proof));
  if (upper <= kTouching * size || (!is_proven && lower <= 0)) {
    const Separation inner = run_epa(difference, {corners.data(), static_cast<std::size_t>(count)},
                                     goal.dim, size, tolerance);
    if (upper <= kTouching * size) {
      found = inner;
    } else if (inner.distance > lower) {  // its plane is one more lower bound
      found.error = upper - inner.distance;
      found.normal = inner.normal;
    }
  }
  found.point_a = found.point_a + a.position;
  found.point_b = found.point_a + found.normal * found.distance;
  return found;
}

}  // namespace abut
