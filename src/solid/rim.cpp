#include "solid/rim.h"

#include <algorithm>
#include <numbers>
#include <vector>

#include "tree/bvh.h"

namespace abut {
namespace {

constexpr std::uint32_t kEdgesInLeaf = 4;
constexpr double kSphere = 4 * std::numbers::pi;

double area_of(const Vec3& a, const Vec3& b, const Vec3& c) {
  return length(cross(b - a, c - a)) / 2;
}

// Half-angles add as complex numbers multiply, so only the whole turns need counting.
class StripAngle {
 public:
  void add(const Vec3& a, double size_a, const Vec3& b, double size_b) {
    const double sine = turn(a, b);
    const double cosine = drop(a, size_a) * drop(b, size_b) + (a.x * b.x + a.y * b.y);
    const double scale = 1 / (std::abs(sine) + std::abs(cosine) + 1e-300);
    const double before = imaginary_;
    imaginary_ = (real_ * sine + before * cosine) * scale;
    real_ = (real_ * cosine - before * sine) * scale;
    turns_ += sine > 0 && before >= 0 && imaginary_ < 0   ? 1
              : sine < 0 && before < 0 && imaginary_ >= 0 ? -1
                                                          : 0;
    if (std::abs(real_) + std::abs(imaginary_) < 1e-20) {
      real_ *= 1e20;
      imaginary_ *= 1e20;
    }
  }

  double total() const { return -(turns_ + 2 * std::atan2(imaginary_ + 0.0, real_) / kSphere); }

 private:
  // The length less the height, without cancellation.
  static double drop(const Vec3& to, double size) {
    return to.z > 0 ? (to.x * to.x + to.y * to.y) / (size + to.z) : size - to.z;
  }

  double real_ = 1, imaginary_ = 0;
  int turns_ = 0;
};

}  // namespace

Rim::Rim(Buffer<Edge> edges, std::span<const Vec3> vertices) {
  if (edges.empty()) return;
  std::ranges::sort(edges);
  std::vector<std::size_t> next_edge(vertices.size());
  for (std::size_t i = edges.size(); i-- > 0;) next_edge[edges[i][0]] = i;
  Buffer<std::uint32_t> starts;
  Buffer<Vec3> places;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    std::int32_t at = edges[i][0];
    if (next_edge[at] != i) continue;  // it is part of a loop already
    starts.push_back(points_.size());
    places.push_back(vertices[at]);
    do {
      points_.push_back(vertices[at]);
      at = edges[next_edge[at]++][1];
    } while (at != edges[i][0]);
    points_.push_back(vertices[at]);
  }
  starts.push_back(points_.size());
  Bvh tree;
  build(tree, Points({{&places[0].x, 3 * places.size()}, 3}), 1, "mesh");
  add_loops(tree, 0, starts);
}

void Rim::add_loops(const Bvh& tree, std::size_t node, std::span<const std::uint32_t> starts) {
  if (tree.nodes[node].extent == 1) {
    const std::int32_t loop = tree.order[tree.nodes[node].begin];
    return add_path(starts[loop], starts[loop + 1] - 1);
  }
  const std::size_t index = stretches_.size();
  stretches_.push_back({});
  add_loops(tree, node + 1, starts);
  add_loops(tree, tree.right_child(node), starts);
  join_children(index);
}

void Rim::add_path(std::uint32_t first, std::uint32_t last) {
  const std::size_t index = stretches_.size();
  stretches_.push_back({{points_[first], points_[first]}, 0, first, last, 1});
  if (last - first <= kEdgesInLeaf) {
    Stretch& leaf = stretches_[index];
    for (std::uint32_t i = first + 1; i <= last; ++i) {
      leaf.bounds = {least(leaf.bounds.lo, points_[i]), most(leaf.bounds.hi, points_[i])};
      leaf.area += area_of(points_[first], points_[i - 1], points_[i]);
    }
    return;
  }
  const std::uint32_t middle = first + (last - first) / 2;
  add_path(first, middle);
  add_path(middle, last);
  join_children(index);
  stretches_[index].area += area_of(points_[first], points_[middle], points_[last]);
}

void Rim::join_children(std::size_t index) {
  Stretch& parent = stretches_[index];
  const Stretch& left = stretches_[index + 1];
  const Stretch& right = stretches_[index + 1 + left.extent];
  parent.bounds = {least(left.bounds.lo, right.bounds.lo), most(left.bounds.hi, right.bounds.hi)};
  parent.area = left.area + right.area;
  parent.extent = 1 + left.extent + right.extent;
}

Rim::Share Rim::sum(const Bounds3& box, int axis, double tolerance) const {
  const Vec3 centre = box.centre();
  const Vec3 half = along(box.half(), axis);
  const double reach = length(half);
  const auto seen = [&](const Vec3& point) { return along(point - centre, axis); };
  const auto hangs_over = [&](const Vec3& lo, const Vec3& hi) {
    return lo.x <= half.x && hi.x >= -half.x && lo.y <= half.y && hi.y >= -half.y &&
           hi.z >= -half.z;
  };
  StripAngle angle;
  Share share{0, 0, false};
  const auto add = [&](const Vec3& from, const Vec3& to) {
    if (same(from, to)) return;
    const Vec3 a = seen(from);
    const Vec3 b = seen(to);
    const double size_a = length(a);
    const double size_b = length(b);
    angle.add(a, size_a, b, size_b);
    if (reach == 0) return;
    // As in the law of Biot and Savart, an edge's pull falls with the square of its distance.
    const double edge = length(b - a);
    const double clear = scalar::Max((size_a + size_b - edge) / 2 - reach, 1e-30 * reach);
    share.doubt += edge * reach / (kSphere * clear * clear);
    share.has_jump |= half.x + half.y > 0 && hangs_over(least(a, b), most(a, b));
  };
  for (std::size_t i = 0; i < stretches_.size();) {
    const Stretch& stretch = stretches_[i];
    const double sphere = kSphere * squared_gap(stretch.bounds, box);
    const bool is_far = stretch.area < tolerance * sphere &&
                        !hangs_over(seen(stretch.bounds.lo), seen(stretch.bounds.hi));
    if (is_far) {
      add(points_[stretch.first], points_[stretch.last]);
      share.doubt += stretch.area / sphere;
    } else if (stretch.extent == 1) {
      for (std::uint32_t k = stretch.first; k < stretch.last; ++k) add(points_[k], points_[k + 1]);
    }
    if (share.doubt >= 1e3) return {0, HUGE_VAL, share.has_jump};  // the rest cannot help
    i += is_far ? stretch.extent : 1;
  }
  share.angle = angle.total();
  return share;
}

Rim::Share Rim::share_at(const Vec3& point, int axis) const {
  if (empty()) return {0, 0, false};
  for (double tolerance = 8 * kTolerance; tolerance > 1e-7;) {
    const Share share = sum({point, point}, axis, tolerance);
    const double room = share.room();
    if (room > share.doubt) return share;
    tolerance *= room > share.doubt / 16 ? room / share.doubt / 4 : 1.0 / 64;
  }
  return sum({point, point}, axis, 0);
}

}  // namespace abut
