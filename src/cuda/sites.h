// The sites of a field: the nearest one to a point, and those that can be nearest in a box.
#pragma once

#include "cuda/tree.h"
#include "geometry/contact.h"

namespace abut::cuda {

struct Nearest {
  double value;
  std::uint32_t leaf = kEnd;
  std::uint32_t row = kEnd;
};

struct Sites {
  // Far above the rounding of any test, as a share of its terms.
  static constexpr double kMargin = 1e-13;

  Elements elements;  ///< balls of one radius are points here
  double shared_radius;
  Nodes<double> tree;

  ABUT_SCALAR Element3 at(std::uint32_t leaf) const {
    const Node<double>& node = tree.nodes[leaf];
    if (elements.kind == Kind::kBalls) return elements[node.first];
    return {node.box.body().low, node.box.body().high, shared_radius};
  }

  ABUT_SCALAR double value(const Element3& site, const Vec3& point,
                           Vec3* gradient = nullptr) const {
    if (elements.kind == Kind::kBoxes) {
      double normal[3]{};
      const double distance =
          signed_distance(Element3{point, point, 0}, site, elements.dim, normal);
      if (gradient != nullptr) *gradient = -Vec3{normal[0], normal[1], normal[2]};
      return distance;
    }
    const double apart = length(point - site.low);
    if (gradient != nullptr) *gradient = direction_of(point - site.low, apart);
    return apart - site.radius();
  }

  ABUT_SCALAR void improve(Nearest& best, std::uint32_t leaf, const Vec3& point) const {
    const Nearest tried{value(at(leaf), point), leaf, tree.nodes[leaf].first};
    if (tried.value < best.value || (tried.value == best.value && tried.row < best.row))
      best = tried;
  }

  /// None farther than `limit`. `hint` is a leaf that may well be near, or `kEnd`.
  ABUT_SCALAR Nearest nearest(const Vec3& point, double limit, std::uint32_t hint = kEnd) const {
    Nearest best{limit};
    if (tree.leaves == 0) return best;
    improve(best, descend(point), point);
    if (hint != kEnd) improve(best, hint, point);
    double bound = bound_of(best, 0);
    tree.walk(
        tree.root(), [&](const Box<double>& box) { return may_reach(box, point, bound); },
        [&](std::uint32_t leaf, std::uint32_t /*row*/) {
          improve(best, leaf, point);
          bound = bound_of(best, 0);
        });
    return best;
  }

  /// Lists the leaves that may be nearest, within `band`, somewhere in the box. It gives up, and
  /// returns `most + 1`, if there are more than `most`.
  ABUT_SCALAR std::uint32_t cull(const Bounds3& region, double band, std::uint32_t* kept,
                                 std::uint32_t most_kept) const {
    const Vec3 centre = region.centre();
    const Vec3 half = most(region.hi - centre, centre - region.lo);
    const double reach = length(half);
    const Nearest found = nearest(centre, bound_of({band}, reach) - shared_radius);
    if (found.leaf == kEnd) return 0;
    const Element3 pivot = at(found.leaf);
    const double bound = scalar::Min(bound_of(found, 2 * reach), bound_of({band}, reach));
    std::uint32_t count = 0;
    tree.walk(
        tree.root(),
        [&](const Box<double>& box) {
          return count <= most_kept && may_reach(box, centre, bound) &&
                 !(elements.kind == Kind::kPoints && is_hidden(box, pivot, centre, half));
        },
        [&](std::uint32_t leaf, std::uint32_t /*row*/) {
          if (elements.kind == Kind::kBalls && is_hidden(at(leaf), pivot, centre, half)) return;
          if (count < most_kept) kept[count] = leaf;
          ++count;
        });
    return count;
  }

 private:
  // How far a box may be from the point, if it holds a site that is at most `extra` worse.
  ABUT_SCALAR double bound_of(const Nearest& best, double extra) const {
    const double radius =
        elements.kind == Kind::kBalls && best.leaf != kEnd ? at(best.leaf).radius() : shared_radius;
    return best.value + extra + shared_radius + (std::abs(best.value) + extra + radius) * kMargin +
           1e-150;
  }

  // A site is nowhere nearer, or deeper, than its box.
  ABUT_SCALAR bool may_reach(const Box<double>& box, const Vec3& point, double bound) const {
    double widest = -kInfinity;
    double squared = 0;
    for (int k = 0; k < 3; ++k) {
      const double space = scalar::separation(box.lo[k], box.hi[k], point[k], point[k]);
      widest = k < elements.dim ? scalar::Max(widest, space) : widest;
      squared = scalar::add_square(squared, scalar::Max(space, 0.0));
    }
    return !(widest > bound || squared > bound * bound);
  }

  // A leaf near the point, by always taking the nearer child.
  ABUT_SCALAR std::uint32_t descend(const Vec3& point) const {
    const auto away = [&](const Node<double>& node) {
      return squared_core_distance(node.box.body(), Element3{point, point, 0}, 3);
    };
    std::uint32_t at = tree.root();
    while (at >= tree.leaves) {
      const std::uint32_t first = tree.nodes[at].first;
      const std::uint32_t second = tree.nodes[first].next;
      at = away(tree.nodes[first]) <= away(tree.nodes[second]) ? first : second;
    }
    return at;
  }

  // Whether the pivot is nearer than the ball throughout the region.
  ABUT_SCALAR static bool is_hidden(const Element3& ball, const Element3& pivot, const Vec3& centre,
                                    const Vec3& half) {
    const Vec3 site = ball.low - centre;
    const Vec3 base = pivot.low - centre;
    const double radii = ball.radius() + pivot.radius();
    const double margin =
        kMargin * (dot(site, site) + dot(base, base) + dot(half, half) + radii * radii) + 1e-300;
    return scalar::beyond_ball_bisector(
        dot(site, site), dot(base, base), dot(absolute(site - base), half),
        ball.radius() - pivot.radius(), scalar::Max(length(base) - length(half), 0.0),
        length(base) + length(half), margin);
  }

  // The same for all points of a box. The test is a sum over the axes, and on each the hardest
  // point to hide is the one nearest to either end of the region.
  ABUT_SCALAR bool is_hidden(const Box<double>& box, const Element3& pivot, const Vec3& centre,
                             const Vec3& half) const {
    const Vec3 base = pivot.low - centre;
    const Vec3 site = padded(3, [&](int k) {
      const auto near = [&](double end) {
        return scalar::Min(scalar::Max(end, box.lo[k] - centre[k]), box.hi[k] - centre[k]);
      };
      const auto lead = [&](double x) { return x * x - 2 * half[k] * std::abs(x - base[k]); };
      return lead(near(-half[k])) < lead(near(half[k])) ? near(-half[k]) : near(half[k]);
    });
    const double margin = kMargin * (dot(site, site) + dot(base, base) + dot(half, half) +
                                     shared_radius * shared_radius) +
                          1e-300;
    return scalar::beyond_bisector(dot(site, site), dot(base, base),
                                   dot(absolute(site - base), half), margin);
  }
};

/// Owns what `sites` reads, apart from the caller's arrays.
struct SiteTree {
  /// In a cell the sites are all the images that matter to `region`.
  SiteTree(const Geometry& geometry, const Cell* cell, const Bounds3& region, double band,
           Stream stream);

  Sites sites;
  Array<std::int32_t> rows;  ///< of the images

 private:
  void plant(const Placed& set, const Survey& facts, Stream stream);

  Array<double> centres_, radii_;
  Array<Node<double>> nodes_;
};

}  // namespace abut::cuda
