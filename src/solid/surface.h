// A mesh as a solid: its tree, and which points are inside.
//
// Inside is where the winding number's magnitude exceeds 1/2. That is the signed count of the
// triangles that a ray crosses, plus the solid angle of the strips that hang from the rims of the
// holes, away from the ray. So a closed mesh needs no angles at all.
#pragma once

#include "solid/rim.h"
#include "solid/solids.h"
#include "tree/bvh.h"

namespace abut {

class Surface {
 public:
  explicit Surface(std::shared_ptr<const Triangles> triangles);

  const Buffer<Node>& nodes() const { return tree_.nodes; }
  std::size_t right_child(std::size_t node) const { return tree_.right_child(node); }
  Bounds3 bounds(std::size_t node) const {
    const double* const box = tree_.bounds(node);
    return {{box[0], box[1], box[2]}, {box[3], box[4], box[5]}};
  }
  std::array<Vec3, 3> triangle_at(std::size_t position) const {
    return (*triangles_)[tree_.order[position]];
  }
  /// One vertex of each connected part.
  const Buffer<Vec3>& landmarks() const { return landmarks_; }

  struct Crossing {
    double at;
    int sign;
  };

  const Rim& rim() const { return rim_; }
  bool is_closed() const { return rim_.empty(); }
  /// Moves a point off every edge's line, by too little to matter.
  Vec3 nudged(const Vec3& point) const;
  /// Appends the crossings of the ray from a nudged point along an axis.
  void cast(const Vec3& point, int axis, Buffer<Crossing>& out) const;
  /// Its `angle` is the whole winding number.
  Rim::Share winding_number(const Vec3& point) const;
  bool holds(const Vec3& point) const;

 private:
  void study_topology();

  std::shared_ptr<const Triangles> triangles_;
  Bvh tree_;
  Buffer<bool> is_repeat_;
  Rim rim_;
  Buffer<Vec3> landmarks_;
};

/// `b` is a mesh. Only for a point or a ball is an overlap's depth found.
Separation separate_from_mesh(const Solid& a, const Solid& b, const Goal& goal);

}  // namespace abut
