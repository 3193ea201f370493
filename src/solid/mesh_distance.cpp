// Branch and bound down a mesh's tree, in the mesh's own frame.
#include "parallel/interrupt.h"
#include "solid/gjk.h"
#include "solid/surface.h"

namespace abut {
namespace {

class MeshSearch {
 public:
  MeshSearch(const Solid& a, const Surface& b, const Goal& goal, double cutoff)
      : a_(a),
        b_(b),
        only_decide_(goal.only_decide),
        slack_(1e-12 * length(b.bounds(0).half())),
        limit_(cutoff) {
    core_.radius = 0;
    best_.distance = HUGE_VAL;
  }

  Separation run() {
    if (a_.form == Form::kMesh) {
      visit(0, 0, gap_between(0, 0));
    } else if (a_.form == Form::kPoint) {
      core_bounds_ = {core_.position, core_.position};
      visit(0, squared_gap(core_bounds_, b_.bounds(0)));
      if (best_.distance < HUGE_VAL && !only_decide_)
        best_ = separate(core_, Solid::of_triangle(b_.triangle_at(nearest_)), {});
    } else {
      core_bounds_ = core_.bounds();
      visit(0, squared_gap(core_bounds_, b_.bounds(0)));
    }
    return best_;
  }

 private:
  bool is_settled() const { return best_.distance <= (only_decide_ ? limit_ : 0); }
  bool is_beyond(double squared) const {
    return is_settled() || squared > (limit_ + slack_) * (limit_ + slack_);
  }

  void meet(const Solid& piece, std::size_t position) {
    const Solid triangle = Solid::of_triangle(b_.triangle_at(position));
    if (a_.form == Form::kMesh &&
        is_beyond(squared_gap(piece.local_bounds(), triangle.local_bounds())))
      return;
    const Separation found = run_gjk(piece, triangle, {3, limit_, only_decide_});
    if (found.distance >= best_.distance || found.distance > limit_) return;
    best_ = found;
    if (!only_decide_) limit_ = std::max(found.distance, 0.0);
  }

  void meet_point(std::size_t position) {
    const auto corners = b_.triangle_at(position);
    const Bounds3 box = Solid::of_triangle(corners).local_bounds();
    if (is_beyond(squared_gap(core_bounds_, box))) return;
    // A doubtful case counts, as in `separate`.
    const double distance =
        distance_to(corners, core_.position) - (only_decide_ ? 1e-12 * length(box.half()) : 0);
    if (distance >= best_.distance || distance > limit_) return;
    best_.distance = distance;
    nearest_ = position;
    if (!only_decide_) limit_ = distance;
  }

  void visit(std::size_t index, double squared) {
    if (is_beyond(squared)) return;
    const Node& node = b_.nodes()[index];
    if (core_.form != Form::kPoint && node.size() > 2 &&
        run_gjk(core_, Solid::of_box(b_.bounds(index)), {3, limit_, true}).distance > limit_)
      return;
    if (node.extent == 1) {
      for (std::int32_t position = node.begin; position < node.end && !is_settled(); ++position)
        core_.form == Form::kPoint ? meet_point(position) : meet(core_, position);
      return;
    }
    std::array children{index + 1, b_.right_child(index)};
    std::array gaps{squared_gap(core_bounds_, b_.bounds(children[0])),
                    squared_gap(core_bounds_, b_.bounds(children[1]))};
    const auto off_centre = [&](int i) {
      return length(b_.bounds(children[i]).centre() - core_bounds_.centre());
    };
    const int first =
        gaps[1] < gaps[0] || (gaps[1] == gaps[0] && off_centre(1) < off_centre(0)) ? 1 : 0;
    visit(children[first], gaps[first]);
    visit(children[1 - first], gaps[1 - first]);
  }

  // Squared, and at most the true one: from each box to the bounds of the other in its frame.
  double gap_between(std::size_t in_a, std::size_t in_b) const {
    const Bounds3 box_a = a_.shape->surface->bounds(in_a);
    const Bounds3 box_b = b_.bounds(in_b);
    const Vec3 offset = a_.rotation * box_a.centre() + a_.position - box_b.centre();
    const Vec3 seen_by_b = most(absolute(offset) - box_b.half() - spread_ * box_a.half(), {});
    const Vec3 seen_by_a =
        most(absolute(a_.rotation.back(offset)) - box_a.half() - spread_.back(box_b.half()), {});
    return scalar::Max(dot(seen_by_a, seen_by_a), dot(seen_by_b, seen_by_b));
  }

  void visit(std::size_t in_a, std::size_t in_b, double squared) {
    if (is_beyond(squared)) return;
    if (++visits_ % 65536 == 0) poll_interrupt();
    const Surface& a = *a_.shape->surface;
    const Node& node_a = a.nodes()[in_a];
    const Node& node_b = b_.nodes()[in_b];
    if (node_a.extent == 1 && node_b.extent == 1) {
      for (std::int32_t i = node_a.begin; i < node_a.end; ++i) {
        std::array<Vec3, 3> corners = a.triangle_at(i);
        for (Vec3& corner : corners) corner = a_.rotation * corner + a_.position;
        const Solid piece = Solid::of_triangle(corners);
        if (is_beyond(squared_gap(piece.local_bounds(), b_.bounds(in_b)))) continue;
        for (std::int32_t j = node_b.begin; j < node_b.end && !is_settled(); ++j) meet(piece, j);
      }
      return;
    }
    const Vec3 half_a = a.bounds(in_a).half();
    const Vec3 half_b = b_.bounds(in_b).half();
    const bool splits_a =
        node_b.extent == 1 || (node_a.extent != 1 && dot(half_a, half_a) > dot(half_b, half_b));
    const std::array of_a{splits_a ? in_a + 1 : in_a, splits_a ? a.right_child(in_a) : in_a};
    const std::array of_b{splits_a ? in_b : in_b + 1, splits_a ? in_b : b_.right_child(in_b)};
    const std::array gaps{gap_between(of_a[0], of_b[0]), gap_between(of_a[1], of_b[1])};
    const int first = gaps[1] < gaps[0] ? 1 : 0;
    visit(of_a[first], of_b[first], gaps[first]);
    visit(of_a[1 - first], of_b[1 - first], gaps[1 - first]);
  }

  const Solid& a_;
  const Surface& b_;
  Solid core_ = a_;
  Bounds3 core_bounds_{};
  Matrix3 spread_{{absolute(a_.rotation.rows[0]), absolute(a_.rotation.rows[1]),
                   absolute(a_.rotation.rows[2])}};
  bool only_decide_;
  double slack_, limit_;
  Separation best_;
  std::size_t nearest_ = 0;  // to a point
  std::size_t visits_ = 0;
};

// A point that lies in both, given that their surfaces do not meet.
std::optional<Vec3> common_point(const Solid& a, const Surface& b) {
  if (a.form != Form::kMesh) {
    const Vec3 point = a.position + a.support({1, 0, 0});
    return b.holds(point) ? std::optional(point) : std::nullopt;
  }
  for (const Vec3& landmark : a.shape->surface->landmarks()) {
    if (b.holds(a.position + a.turned(landmark))) return a.position + a.turned(landmark);
  }
  for (const Vec3& landmark : b.landmarks()) {
    if (a.shape->surface->holds(a.unturned(landmark - a.position))) return landmark;
  }
  return std::nullopt;
}

}  // namespace

Separation separate_from_mesh(const Solid& a, const Solid& b, const Goal& goal) {
  const Surface& surface = *b.shape->surface;
  const Solid seen = a.seen_from(b);
  const std::optional<Vec3> common = common_point(seen, surface);
  const bool is_round = a.form == Form::kPoint;
  Separation found;
  if (common && (goal.only_decide || !is_round)) {
    found.point_a = found.point_b = *common;
  } else {
    found =
        MeshSearch(seen, surface, goal, common ? HUGE_VAL : std::max(goal.cutoff + a.radius, 0.0))
            .run();
    if (goal.only_decide)
      found.distance = found.distance < HUGE_VAL ? std::min(goal.cutoff, 0.0) : HUGE_VAL;
  }
  if (goal.only_decide) return found;
  if (common && is_round) found = {-found.distance, 0, -found.normal, found.point_a, found.point_b};
  if (!is_round && found.distance <= 0) {
    found = {0, 2 * (length(a.local_bounds().half()) + length(b.local_bounds().half())),
             found.normal, found.point_b, found.point_b};
  }
  found.distance -= a.radius;
  found.point_a = b.rotation * (found.point_a + found.normal * a.radius) + b.position;
  found.point_b = b.rotation * found.point_b + b.position;
  found.normal = b.rotation * found.normal;
  return found;
}

}  // namespace abut
