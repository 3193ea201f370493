// Checked copies of a `Mesh` or of `Bodies`, and any set as rows of `Solid`.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "abut/tree.h"
#include "solid/solid.h"
#include "tree/exact.h"

namespace abut {

/// Keeps the products of four lengths finite.
inline constexpr double kLargestSolid = 1e60;

/// In 2D or 3D. Errors call them `name`.
Buffer<Vec3> read_points(Rows rows, const char* name);

struct Triangles {
  explicit Triangles(const Mesh& mesh);

  std::size_t size() const { return faces.size(); }
  std::array<Vec3, 3> operator[](std::size_t row) const {
    return {vertices[faces[row][0]], vertices[faces[row][1]], vertices[faces[row][2]]};
  }

  Buffer<Vec3> vertices;
  Buffer<std::array<std::int32_t, 3>> faces;
};

Shape solid_of(std::shared_ptr<const Triangles> triangles);

class Solids {
 public:
  explicit Solids(const Mesh& mesh);
  explicit Solids(const Bodies& bodies);

  int dim() const { return dim_; }
  std::size_t size() const { return size_; }
  /// A triangle, or a body.
  Solid operator[](std::size_t row) const;
  /// Null for bodies.
  const std::shared_ptr<const Triangles>& triangles() const { return triangles_; }
  /// A mesh as one solid, which is built on first use.
  Solid whole() const;
  /// Wider than the doubt of any exact test.
  BoundingBoxes boxes() const;

 private:
  int dim_ = 3;
  std::size_t size_ = 0;
  std::shared_ptr<const Triangles> triangles_;
  mutable std::mutex mutex_;
  mutable Shape whole_;
  std::vector<Shape> shapes_;
  Buffer<Vec3> positions_;
  Buffer<Matrix3> rotations_;
};

/// The rows of any checked set.
class SolidRows {
 public:
  /// With `as_whole`, a mesh is one row.
  SolidRows(const Operand& operand, const char* name, bool as_whole);

  int dim() const { return dim_; }
  std::size_t size() const { return size_; }
  /// Null unless they are points, balls or boxes.
  const Geometry* elements() const { return elements_ ? &elements_->view : nullptr; }
  bool is_whole() const { return whole_.has_value(); }
  /// In up to 3D.
  Solid operator[](std::size_t row) const;

 private:
  std::optional<OwnedGeometry> elements_;
  std::shared_ptr<const Solids> solids_;
  std::optional<Solid> whole_;
  int dim_;
  std::size_t size_;
};

/// The element at a sorted position.
Solid solid_at(const Bvh& bvh, std::size_t position);

/// For trees that have solids.
const ExactTest& solid_test();

}  // namespace abut
