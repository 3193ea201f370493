// The edges around a mesh's holes, and their share of the winding number: the solid angle of the
// strips that hang from them, away from a ray.
//
// Seen from afar, a stretch of edges differs from its chord by at most the solid angle of a surface
// between the two. A tree of stretches keeps their areas, so a sum needs few terms.
#pragma once

#include <span>

#include "abut/buffer.h"
#include "geometry/vec3.h"

namespace abut {

struct Bvh;

/// With the ray's axis last.
inline Vec3 along(const Vec3& point, int axis) {
  return axis == 2   ? point
         : axis == 1 ? Vec3{point.z, point.x, point.y}
                     : Vec3{point.y, point.z, point.x};
}

/// Exactly antisymmetric, so two triangles never both claim a ray.
inline double turn(const Vec3& a, const Vec3& b) { return a.x * b.y - a.y * b.x; }

class Rim {
 public:
  using Edge = std::array<std::int32_t, 2>;

  struct Share {
    double angle;   ///< at the centre
    double doubt;   ///< the most that it is off by, anywhere in the box but across a strip
    bool has_jump;  ///< a strip may cross the box

    /// How far `angle` is from a half-integer, where inside turns to outside.
    double room() const { return 0.5 - std::abs(angle - std::round(angle)); }
  };

  Rim() = default;
  /// As many edges must leave each vertex as reach it.
  Rim(Buffer<Edge> edges, std::span<const Vec3> vertices);

  bool empty() const { return points_.empty(); }
  /// The box must be of points that lie on no edge's line.
  Share share_in(const Bounds3& box, int axis) const { return sum(box, axis, kTolerance); }
  /// Near enough to tell on which side of each half-integer it lies.
  Share share_at(const Vec3& point, int axis) const;

 private:
  static constexpr double kTolerance = 0.004;

  /// In depth-first order. Whole loops have a chord of no length.
  struct Stretch {
    Bounds3 bounds;
    double area;
    std::uint32_t first, last;  // of `points_`
    std::uint32_t extent;
  };

  void add_path(std::uint32_t first, std::uint32_t last);
  void add_loops(const Bvh& tree, std::size_t node, std::span<const std::uint32_t> starts);
  void join_children(std::size_t index);
  /// Takes the chord wherever that errs by at most `tolerance`.
  Share sum(const Bounds3& box, int axis, double tolerance) const;

  Buffer<Vec3> points_;  // loop by loop, with each one's first point again at its end
  Buffer<Stretch> stretches_;
};

}  // namespace abut
