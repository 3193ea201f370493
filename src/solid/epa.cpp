#include <algorithm>

#include "solid/gjk.h"

namespace abut {
namespace {

constexpr int kMostCorners = 250;
constexpr int kMostFaces = 2 * kMostCorners + 64;

struct Face {
  Vec3 normal;
  double height;
  std::array<std::uint8_t, 3> corners;
};

class Polytope {
 public:
  Polytope(const Difference& difference, int dim, double size)
      : difference_(difference), lift_(dim < 3 ? 4 * size : 0), slack_(1e-12 * size) {}

  // A 2D difference becomes a prism, too tall for the way out to lead through its ends.
  Corner support(const Vec3& direction) const {
    Corner corner = difference_.support(direction);
    corner.at.z += std::copysign(lift_, direction.z);
    return corner;
  }

  // Grows the corners to a tetrahedron. If the difference is flat, it gives a normal of that
  // instead.
  bool start(std::span<const Corner> given, Vec3& flat_normal) {
    std::array<Vec3, 3> basis{};
    const auto beyond_basis = [&](Vec3 offset) {
      for (int pass = 0; pass < 2; ++pass) {
        for (int k = 0; k + 1 < corner_count_; ++k)
          offset = offset - basis[k] * dot(basis[k], offset);
      }
      return offset;
    };
    const auto add = [&](const Corner& corner, double least) {
      const Vec3 offset = beyond_basis(corner.at - corners_[0].at);
      if (length(offset) <= least) return false;
      basis[corner_count_ - 1] = offset * (1 / length(offset));
      corners_[corner_count_++] = corner;
      return true;
    };
    corners_[corner_count_++] = given[0];
    for (const Corner& corner : given.subspan(1)) add(corner, 1e3 * slack_);
    while (corner_count_ < 4) {
      const Vec3 free = std::ranges::max(
          {beyond_basis(unit_axis(0)), beyond_basis(unit_axis(1)), beyond_basis(unit_axis(2))}, {},
          length);
      flat_normal = free * (1 / length(free));
      const Corner ahead = support(flat_normal);
      const Corner behind = support(-flat_normal);
      const bool is_ahead = dot(flat_normal, ahead.at + behind.at - corners_[0].at * 2) >= 0;
      if (!add(is_ahead ? ahead : behind, 10 * slack_)) return false;
    }
    const auto edge = [&](int i) { return corners_[i].at - corners_[0].at; };
    if (dot(cross(edge(1), edge(2)), edge(3)) > 0) std::swap(corners_[1], corners_[2]);
    return add_face(0, 1, 2) && add_face(0, 3, 1) && add_face(1, 3, 2) && add_face(2, 3, 0);
  }

  const Face& lowest() const {
    return *std::min_element(faces_.begin(), faces_.begin() + face_count_,
                             [](const Face& a, const Face& b) { return a.height < b.height; });
  }

  // Replaces the faces that the corner sees. If it returns false, no faces are to be trusted.
  bool grow(const Corner& corner) {
    if (corner_count_ == kMostCorners) return false;
    std::array<std::uint16_t, 3 * kMostFaces> rim;
    int rim_size = 0;
    for (int i = face_count_; i-- > 0;) {
      if (dot(faces_[i].normal, corner.at) - faces_[i].height <= slack_) continue;
      for (int k = 0; k < 3; ++k) {
        const int from = faces_[i].corners[k];
        const int to = faces_[i].corners[(k + 1) % 3];
        const auto twin = std::find(rim.begin(), rim.begin() + rim_size, to << 8 | from);
        twin != rim.begin() + rim_size ? * twin = rim[--rim_size]
                                       : rim[rim_size++] = from << 8 | to;
      }
      faces_[i] = faces_[--face_count_];
    }
    corners_[corner_count_++] = corner;
    return rim_size != 0 && std::all_of(rim.begin(), rim.begin() + rim_size, [&](int edge) {
             return add_face(edge >> 8, edge & 255, corner_count_ - 1);
           });
  }

  // Of the faces in about the plane of `best`, only one holds the origin's foot.
  Vec3 witness(const Face& best, double tolerance) const {
    double least = HUGE_VAL;
    Vec3 point{};
    const auto consider = [&](const Face& face) {
      const std::array three{corners_[face.corners[0]], corners_[face.corners[1]],
                             corners_[face.corners[2]]};
      const Foot foot = foot_on_triangle(three.data(), 0, 1, 2);
      const double miss = length(foot.at - best.normal * best.height);
      if (miss < least) point = point_on_a(three.data(), foot.weights, 3);
      least = std::min(least, miss);
    };
    consider(best);
    for (int i = 0; i < face_count_ && least > tolerance; ++i) {
      if (dot(faces_[i].normal, best.normal) > 0.999) consider(faces_[i]);
    }
    return point;
  }

 private:
  bool add_face(int i, int j, int k) {
    const Vec3 normal = cross(corners_[j].at - corners_[i].at, corners_[k].at - corners_[i].at);
    const double area = length(normal);
    if (!(area > 0) || face_count_ == kMostFaces) return false;
    const Vec3 unit = normal * (1 / area);
    faces_[face_count_++] = {
        unit,
        dot(unit, corners_[i].at),
        {static_cast<std::uint8_t>(i), static_cast<std::uint8_t>(j), static_cast<std::uint8_t>(k)}};
    return true;
  }

  const Difference& difference_;
  double lift_, slack_;
  std::array<Corner, kMostCorners> corners_;
  std::array<Face, kMostFaces> faces_;
  int corner_count_ = 0, face_count_ = 0;
};

}  // namespace

Separation run_epa(const Difference& difference, std::span<const Corner> start, int dim,
                   double size, double tolerance) {
  Polytope polytope(difference, dim, size);
  Vec3 flat_normal{1, 0, 0};
  if (!polytope.start(start, flat_normal)) {
    const Foot foot = start.size() >= 3
                          ? foot_on_triangle(start.data(), 0, 1, 2)
                          : foot_on_edge(start.data(), static_cast<int>(start.size()) - 1, 0);
    const double weight = start.size() == 1 ? 1 : foot.weights[0];
    return {0, 1e-9 * size, flat_normal,
            point_on_a(start.data(), {weight, foot.weights[1], foot.weights[2]},
                       std::min<int>(3, start.size()))};
  }
  Face best = polytope.lowest();
  double most = HUGE_VAL;  // the depth
  double least = -HUGE_VAL;
  for (;;) {
    const Face face = polytope.lowest();
    const Corner corner = polytope.support(face.normal);
    const double reach = dot(face.normal, corner.at);
    const bool is_done = reach - face.height <= tolerance;
    least = std::max(least, face.height);
    if (reach < most || is_done) {
      most = reach;
      best = face;
    }
    if (is_done || !polytope.grow(corner)) break;
  }
  Vec3 normal = -best.normal;
  if (dim < 3 && normal.z != 0) {
    normal.z = 0;
    normal = length(normal) > 0 ? normal * (1 / length(normal)) : Vec3{1, 0, 0};
  }
  return {0 - most, std::max(most - least, 0.0) + (least < 0 ? 1e-9 * size : 0), normal,
          polytope.witness(best, tolerance)};
}

}  // namespace abut
