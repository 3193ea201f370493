// Anything that has a distance from another: a convex core grown by a radius, or a mesh, in a pose.
//
// All of it is in 3D. A 2D shape lies in its own plane y = 0, and its rotation maps that to z = 0.
#pragma once

#include <memory>

#include "abut/shapes.h"
#include "solid/hull_map.h"

namespace abut {

class Surface;

enum class Form : std::uint8_t {
  kPoint,
  kTriangle,
  kCuboid,
  kEllipsoid,
  kCylinder,
  kCone,
  kHull,
  kCustom,
  kMesh
};

struct ShapeData {
  Form form;
  int dim = 0;  ///< 0 for either
  Vec3 half{};  ///< of its bounds. A capsule's core is a cuboid with one edge.
  double radius = 0;
  Vec3 centre{};
  Buffer<Vec3> vertices{};
  HullMap map{};
  std::function<std::array<double, 3>(const std::array<double, 3>&)> support{};
  std::shared_ptr<const Surface> surface{};
};

struct Solid {
  Form form = Form::kPoint;
  bool is_turned = false;
  double radius = 0;
  Vec3 position{};
  /// A triangle's corners. For a box without a shape, its `lo` and `hi`; for a shape, ∓ its `half`.
  std::array<Vec3, 3> points{};
  Matrix3 rotation{};
  const ShapeData* shape = nullptr;

  static Solid of_point(const Vec3& point, double radius = 0) {
    return {.radius = radius, .position = point};
  }
  static Solid of_box(const Bounds3& box) {
    return {.form = Form::kCuboid, .points = {box.lo, box.hi}};
  }
  static Solid of_triangle(const std::array<Vec3, 3>& corners) {
    return {.form = Form::kTriangle, .points = corners};
  }
  static Solid of_shape(const ShapeData& shape, const Vec3& position, const Matrix3& rotation) {
    return {shape.form,
            true,
            shape.radius,
            position,
            {shape.centre - shape.half, shape.centre + shape.half},
            rotation,
            &shape};
  }
  /// From anything that `geometry/element.h` takes.
  template <class E>
  static Solid of_element(const E& element, int dim, Kind kind) {
    const Vec3 lo = padded(dim, [&](int k) { return element.lo(k); });
    if (kind != Kind::kBoxes) return of_point(lo, element.radius());
    return of_box({lo, padded(dim, [&](int k) { return element.hi(k); })});
  }

  bool is_curved() const {
    return form >= Form::kEllipsoid && form != Form::kHull && form != Form::kMesh;
  }
  Vec3 turned(const Vec3& local) const { return is_turned ? rotation * local : local; }
  Vec3 unturned(const Vec3& direction) const {
    return is_turned ? rotation.back(direction) : direction;
  }
  /// Of the core, before the pose.
  Bounds3 local_bounds() const {
    if (form != Form::kTriangle) return {points[0], points[1]};
    return {least(least(points[0], points[1]), points[2]),
            most(most(points[0], points[1]), points[2])};
  }
  /// With the radius. A mesh's may be loose.
  Bounds3 bounds() const;
  /// The same solid, as `frame` sees it.
  Solid seen_from(const Solid& frame) const;

  /// The core's farthest point in a direction, counted from `position`.
  [[gnu::always_inline]] Vec3 support(const Vec3& direction) const {
    const Vec3 d = unturned(direction);
    switch (form) {
      case Form::kPoint:
        return {};
      case Form::kTriangle: {
        const double reach[3] = {dot(points[0], d), dot(points[1], d), dot(points[2], d)};
        const int first = reach[1] > reach[0] ? 1 : 0;
        return turned(points[reach[2] > reach[first] ? 2 : first]);
      }
      case Form::kHull:
        return turned(shape->map.support(d));
      case Form::kCuboid:
      case Form::kMesh:
        return turned({points[d.x > 0].x, points[d.y > 0].y, points[d.z > 0].z});
      default:
        return turned(curved_support(d));
    }
  }

 private:
  Vec3 curved_support(const Vec3& direction) const;
};

/// `distance` is within `error` of the truth, and `point_b = point_a + distance * normal`.
struct Separation {
  double distance = 0, error = 0;
  Vec3 normal{1, 0, 0}, point_a{}, point_b{};

  Separation flipped() const { return {distance, error, -normal, point_b, point_a}; }
};

struct Goal {
  int dim = 3;
  /// Once the distance is known to be above this, any such value will do.
  double cutoff = HUGE_VAL;
  /// Then so will any value up to `cutoff`, which a doubtful case gets.
  bool only_decide = false;
};

Separation separate(const Solid& a, const Solid& b, const Goal& goal);

inline bool reaches(const Solid& a, const Solid& b, int dim, double within) {
  return separate(a, b, {dim, within, true}).distance <= within;
}

scalar::Facet<double> facet_of(const std::array<Vec3, 3>& corners);
/// What `separate` gives for a triangle and a point, with none of its other work.
double distance_to(const std::array<Vec3, 3>& corners, const Vec3& point);

}  // namespace abut
