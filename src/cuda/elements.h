// A set of elements as kernels read it, and what one pass over it tells.
#pragma once

#include <optional>

#include "cuda/system.h"
#include "geometry/element.h"
#include "periodic/translations.h"

namespace abut::cuda {

class Elements {
 public:
  /// Refuses over 3 dimensions, and memory that is not the device's. Errors call the set `name`.
  Elements(const Geometry& geometry, const char* name, Stream stream);

  ABUT_SCALAR Element3 operator[](std::size_t row) const {
    const Vec3 low = lo_.point(row, dim);
    return {low, kind == Kind::kBoxes ? hi_.point(row, dim) : low,
            radii_.data != nullptr ? radii_[row] : radius_};
  }
  bool is_double() const { return lo_.is_double; }
  /// Of balls.
  Elements centres() const {
    Elements points = *this;
    points.kind = Kind::kPoints;
    points.radii_.data = nullptr;
    points.radius_ = 0;
    return points;
  }

  Kind kind;
  int dim;
  std::size_t size;
  const char* name;

 private:
  struct Column {
    explicit Column(const Numbers& numbers)
        : data(numbers.size() != 0 ? numbers.data<float>() : nullptr),
          is_double(numbers.is_double()) {}

    ABUT_SCALAR double operator[](std::size_t index) const {
      return is_double ? static_cast<const double*>(data)[index]
                       : static_cast<const float*>(data)[index];
    }
    ABUT_SCALAR Vec3 point(std::size_t row, int dim) const {
      return padded(dim, [&](int k) { return (*this)[row * dim + k]; });
    }

    const void* data;
    bool is_double;
  };

  Column lo_, hi_, radii_;
  double radius_;
};

/// A cell or none, in a form that a kernel can take.
using MaybeCell = std::optional<Translations>;

inline MaybeCell cell_of(const Cell* cell, int dim) {
  return cell != nullptr ? MaybeCell(std::in_place, *cell, dim) : std::nullopt;
}

/// The elements where the tree has them: wrapped into the cell, if there is one.
struct Placed {
  Elements elements;
  MaybeCell cell;

  ABUT_SCALAR Element3 operator[](std::size_t row) const {
    Element3 body = elements[row];
    if (cell) body.low = body.high = body.low + cell->vector_of(cell->wrapping(body.low));
    return body;
  }
};

/// Half of the centre, or of the one finite bound on an axis: differences cannot overflow.
ABUT_SCALAR Vec3 half_centre(const Element3& body) {
  return padded(3, [&](int k) {
    const double lo = body.lo(k) != -kInfinity  ? body.lo(k)
                      : body.hi(k) != kInfinity ? body.hi(k)
                                                : 0;
    return scalar::half_centre(lo, body.hi(k) != kInfinity ? body.hi(k) : lo);
  });
}

/// The longest side of its box, when that is grown by half of `within`.
ABUT_SCALAR double width_of(const Element3& body, double within) {
  const Vec3 sides = body.high - body.low;
  return scalar::Max(sides.x, scalar::Max(sides.y, sides.z)) + 2 * body.radius() + within;
}

struct Union {
  ABUT_SCALAR Bounds3 operator()(const Bounds3& a, const Bounds3& b) const {
    return {least(a.lo, b.lo), most(a.hi, b.hi)};
  }
};

struct Survey {
  Bounds3 half_centres;
  double smallest_radius, largest_radius;
  double magnitude;      ///< of the coordinates as they were passed, in a cell
  double typical_width;  ///< about the geometric mean of those that are positive, or else 0
};

/// Refuses bad rows.
Survey survey(const Placed& set, double within, Stream stream);

}  // namespace abut::cuda
