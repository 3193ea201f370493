// The bounds and obstacles, as a ball that moves in a straight line meets them.
#pragma once

#include <memory>

#include "geometry/contact.h"
#include "tree/bvh.h"
#include "world/flight.h"
#include "world/pieces.h"
#include "world/scene.h"

namespace abut {

/// Where a ball's line ends against one obstacle, or a plane that proves that it passes.
template <int kDim>
struct Approach {
  bool hits;
  double share;  ///< of the move
  double gap;    ///< there
  Vec<kDim> normal;
};

class Statics {
 public:
  /// Call it after any change to the scene's obstacles.
  void rebuild(const Scene& scene);

  /// Of the obstacles after the bounds, or null if there are none.
  const std::shared_ptr<const Bvh>& tree() const { return tree_; }
  double lower_bound(int axis) const { return bounds_[2 * axis]; }
  double upper_bound(int axis) const { return bounds_[2 * axis + 1]; }

  /// The signed distance of a point, and the direction from it to the obstacle.
  template <int kDim>
  double distance(std::int32_t obstacle, const Vec<kDim>& point, Vec<kDim>& normal) const {
    if (kDim != 0 && piece_of_[obstacle] >= 0) {
      const Separation found =
          separate(Solid::of_point(padded(kDim, [&](int k) { return point[k]; })),
                   pieces_.solids[piece_of_[obstacle]], {kDim});
      normal = {point.dim, [&](int k) { return found.normal[k]; }};
      return found.distance;
    }
    const double* const core = &cores_[obstacle * (2 * std::size_t{1} * point.dim + 1)];
    const Core at{point.at.data(), point.at.data(), 0};
    return signed_distance(at, Core{core, core + point.dim, core[2 * point.dim]}, point.dim,
                           normal.at.data());
  }

  /// Distance from a convex obstacle is convex along a line, so Newton's steps never pass a hit.
  template <int kDim>
  Approach<kDim> approach(std::int32_t obstacle, const Vec<kDim>& from, const Vec<kDim>& move,
                          double radius) const {
    Approach<kDim> found{true, 0, 0, move};
    for (int iteration = 0; iteration < 40; ++iteration) {
      found.gap = distance(obstacle, from + move * found.share, found.normal) - radius;
      const double closing = dot(found.normal, move);
      found.hits = closing * (1 - found.share) > std::max(found.gap, 0.0) + kUnmoved * radius;
      if (!found.hits || found.gap <= kTouching * radius) break;
      found.share += found.gap / closing;
    }
    return found;
  }

  /// Visits the bounds within `reach` of either point.
  template <int kDim, class Visit>
  void for_each_wall(const Vec<kDim>& from, const Vec<kDim>& to, double reach,
                     const Visit& visit) const {
    for (int k = 0; k < from.dim; ++k) {
      if (std::min(from[k], to[k]) - reach <= lower_bound(k)) visit(2 * k);
      if (std::max(from[k], to[k]) + reach >= upper_bound(k)) visit(2 * k + 1);
    }
  }

  /// Visits at least the obstacles within `reach` of a segment.
  template <int kDim, class Visit>
  void for_each_obstacle(const Vec<kDim>& from, const Vec<kDim>& to, double reach,
                         const Visit& visit) const {
    const Bvh& bvh = *tree_;
    for (std::size_t i = 0; i < bvh.nodes.size();) {
      const Node& node = bvh.nodes[i];
      const double* const box = bvh.bounds(i);
      bool near = true;
      for (int k = 0; k < from.dim; ++k) {
        near &= scalar::overlap(std::min(from[k], to[k]) - reach, std::max(from[k], to[k]) + reach,
                                box[k], box[from.dim + k]);
      }
      if (near && node.extent == 1) {
        for (std::int32_t p = node.begin; p < node.end; ++p) visit(bvh.order[p] + 2 * from.dim);
      }
      i += near ? 1 : node.extent;
    }
  }

 private:
  struct Core {
    const double *low, *high;
    double grown;

    double lo(int axis) const { return low[axis]; }
    double hi(int axis) const { return high[axis]; }
    double radius() const { return grown; }
  };

  std::array<double, 2 * kMaxWorldDim> bounds_{};
  Buffer<double> cores_;  // lo, hi and radius
  Pieces pieces_;
  Buffer<std::int32_t> piece_of_;  // by row, or -1
  std::shared_ptr<const Bvh> tree_;
};

}  // namespace abut
