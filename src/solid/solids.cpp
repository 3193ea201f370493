#include "solid/solids.h"

#include <stdexcept>
#include <string>

#include "geometry/element.h"
#include "parallel/loops.h"

namespace abut {
namespace {

using std::invalid_argument;
using std::to_string;

// `numbers` is a D × D matrix. In 2D the result takes a shape's plane y = 0 to z = 0.
template <class At>
Matrix3 rotation_from(int dim, const At& at) {
  if (dim == 2) return {{{{at(0), 0, at(1)}, {at(2), 0, at(3)}, {0, 0, 0}}}};
  return {{{{at(0), at(1), at(2)}, {at(3), at(4), at(5)}, {at(6), at(7), at(8)}}}};
}

bool is_rotation(const Matrix3& matrix, int dim) {
  const auto& [x, y, z] = matrix.rows;
  const Vec3 third = dim == 2 ? Vec3{0, -1, 0} : z;
  const double error = std::abs(dot(x, x) - 1) + std::abs(dot(y, y) - 1) + std::abs(dot(x, y)) +
                       length(cross(x, y) - third);
  return error <= 1e-4;
}

}  // namespace

Buffer<Vec3> read_points(Rows rows, const char* name) {
  if (rows.dim != 2 && rows.dim != 3)
    throw invalid_argument(std::string(name) + " must have 2 or 3 columns");
  const Points points(rows);
  check(points, name);
  Buffer<Vec3> out(points.size());
  for (std::size_t row = 0; row < out.size(); ++row) {
    out[row] = padded(rows.dim, [&](int k) { return rows.numbers[row * rows.dim + k]; });
    if (dot(out[row], out[row]) > kLargestSolid * kLargestSolid) {
      throw invalid_argument(name + (": row " + to_string(row)) + " is beyond the limit of 1e60");
    }
  }
  return out;
}

Triangles::Triangles(const Mesh& mesh)
    : vertices(read_points(mesh.vertices, "vertices")), faces(mesh.faces.size() / 3) {
  if (mesh.vertices.dim != 3 || mesh.faces.size() % 3 != 0)
    throw invalid_argument("a mesh's vertices and faces must have 3 columns");
  for (std::size_t i = 0; i < mesh.faces.size(); ++i) {
    faces[i / 3][i % 3] = mesh.faces[i];
    if (static_cast<std::size_t>(mesh.faces[i]) < vertices.size()) continue;
    throw invalid_argument("faces: row " + to_string(i / 3) + " is not among the " +
                           to_string(vertices.size()) + " vertices");
  }
}

Solids::Solids(const Mesh& mesh)
    : size_(mesh.faces.size() / 3), triangles_(std::make_shared<const Triangles>(mesh)) {}

Solids::Solids(const Bodies& bodies)
    : dim_(bodies.positions.dim),
      shapes_(bodies.shapes.begin(), bodies.shapes.end()),
      positions_(read_points(bodies.positions, "positions")) {
  const std::size_t width = dim_ * dim_;
  rotations_.resize(bodies.rotations.size() / width);
  for (std::size_t row = 0; row < rotations_.size(); ++row) {
    rotations_[row] = rotation_from(dim_, [&](int i) { return bodies.rotations[row * width + i]; });
    if (!is_rotation(rotations_[row], dim_))
      throw invalid_argument("rotations: row " + to_string(row) + " is no rotation");
  }
  if (rotations_.empty())
    rotations_.push_back(
        rotation_from(dim_, [&](int i) { return i % (dim_ + 1) == 0 ? 1.0 : 0.0; }));
  size_ = 1;
  for (const std::size_t count : {shapes_.size(), positions_.size(), rotations_.size()}) {
    if ((count != 1 && size_ != 1 && count != size_) || bodies.rotations.size() % width != 0) {
      throw invalid_argument(
          "shapes, positions and rotations must each have a row for each body, or one for all");
    }
    if (count != 1) size_ = count;
  }
  for (std::size_t row = 0; row < shapes_.size(); ++row) {
    if (shapes_[row] && (shapes_[row]->dim == 0 || shapes_[row]->dim == dim_)) continue;
    throw invalid_argument("shapes: row " + to_string(row) + " is not a shape in " +
                           to_string(dim_) + "D");
  }
}

Solid Solids::operator[](std::size_t row) const {
  if (triangles_) return Solid::of_triangle((*triangles_)[row]);
  const auto of = [&](const auto& rows) -> const auto& { return rows[rows.size() == 1 ? 0 : row]; };
  return Solid::of_shape(*of(shapes_), of(positions_), of(rotations_));
}

Solid Solids::whole() const {
  std::unique_lock lock(mutex_);
  if (!whole_) {
    lock.unlock();
    Shape built = solid_of(triangles_);
    lock.lock();
    if (!whole_) whole_ = std::move(built);
  }
  return Solid::of_shape(*whole_, {}, {});
}

BoundingBoxes Solids::boxes() const {
  BoundingBoxes out{Buffer<double>(size_ * dim_), Buffer<double>(size_ * dim_), dim_};
  parallel_chunks(size_, 4096, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      const Solid solid = (*this)[row];
      const Bounds3 bounds = solid.bounds();
      const double pad = triangles_ ? 0 : 1e-9 * length(bounds.half());
      for (int k = 0; k < dim_; ++k) {
        const Interval exact{bounds.lo[k] - pad, bounds.hi[k] + pad};
        const Interval side = triangles_ ? exact : round_outward(exact);
        out.lo[row * dim_ + k] = side.lo;
        out.hi[row * dim_ + k] = side.hi;
      }
    }
  });
  return out;
}

SolidRows::SolidRows(const Operand& operand, const char* name, bool as_whole)
    : solids_(operand.solids()), dim_(operand.dim()) {
  if (!solids_) {
    elements_ = operand.elements();
    check(elements_->view, name);
  } else if (as_whole && solids_->triangles() && solids_->size() != 0) {
    whole_ = solids_->whole();
  }
  size_ = whole_ ? 1 : elements_ ? elements_->view.size() : solids_->size();
}

Solid SolidRows::operator[](std::size_t row) const {
  if (whole_) return *whole_;
  if (elements_)
    return Solid::of_element(Element{elements_->view, row}, dim_, elements_->view.kind());
  return (*solids_)[row];
}

Solid solid_at(const Bvh& bvh, std::size_t position) {
  return bvh.solids ? (*bvh.solids)[bvh.order[position]]
                    : Solid::of_element(SortedElement{bvh, position}, bvh.dim, bvh.kind);
}

}  // namespace abut
