#include "abut/geometry.h"

#include <stdexcept>
#include <string>

#include "geometry/check.h"
#include "geometry/element.h"
#include "parallel/loops.h"

namespace abut {

using std::invalid_argument;
using std::to_string;

Geometry::Geometry(Kind kind, Rows lo, Rows hi, double radius)
    : kind_(kind), dim_(lo.dim), lo_(lo.numbers), hi_(hi.numbers), radius_(radius) {
  if (dim_ < 1 || dim_ > kMaxDim) {
    throw invalid_argument("the dimension must be from 1 to " + to_string(kMaxDim) + ", not " +
                           to_string(dim_));
  }
  if (lo_.size() % dim_ != 0) {
    throw invalid_argument(to_string(lo_.size()) + " numbers do not make rows of " +
                           to_string(dim_));
  }
  if (hi.dim != dim_ || hi_.size() != lo_.size() || hi_.is_double() != lo_.is_double()) {
    throw invalid_argument("lo and hi must have the same shape and number type");
  }
  if (size() > kMaxElements) {
    throw invalid_argument(to_string(size()) + " elements are above the limit of " +
                           to_string(kMaxElements));
  }
}

Geometry::Geometry(Rows centers, Numbers radii) : Geometry(Kind::kBalls, centers, centers, 0) {
  if (radii.size() != size()) {
    throw invalid_argument("radii has " + to_string(radii.size()) + " entries for " +
                           to_string(size()) + " centers");
  }
  radii_ = radii;
}

BoundingBoxes boxes(const Geometry& geometry) {
  check(geometry, "geometry");
  const std::size_t count = geometry.lo().size();
  const std::size_t dim = geometry.dim();
  BoundingBoxes result{Buffer<double>(count), Buffer<double>(count), geometry.dim()};
  parallel_chunks(geometry.size(), 16384, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      for (int k = 0; k < geometry.dim(); ++k) {
        const Interval bounds =
            bounds_on_axis(Element{geometry, row}, k, geometry.kind() == Kind::kBalls);
        result.lo[row * dim + k] = bounds.lo;
        result.hi[row * dim + k] = bounds.hi;
      }
    }
  });
  return result;
}

}  // namespace abut
