#include <stdexcept>
#include <string>

#include "abut/proximity.h"
#include "geometry/contact.h"
#include "geometry/dispatch.h"
#include "parallel/loops.h"
#include "parallel/memory.h"
#include "solid/solids.h"
#include "tree/collect.h"

namespace abut {
namespace {

constexpr std::size_t kChunk = 128;

// An `Element` for points and balls, where knowing that `lo` is `hi` saves branches.
template <class T>
struct RoundElement {
  RoundElement(const Geometry& geometry, std::size_t row)
      : centre(geometry.lo().data<T>() + row * geometry.dim()), rounding(geometry.radius(row)) {}

  double lo(int axis) const { return centre[axis]; }
  double hi(int axis) const { return centre[axis]; }
  double radius() const { return rounding; }

  const T* centre;
  double rounding;
};

// Argument-dependent lookup prefers these two to the formulas for boxes.
template <class T>
double offset_on_axis(const RoundElement<T>& a, const RoundElement<T>& b, int k) {
  return b.lo(k) - a.lo(k) + 0.0;
}

template <class T, class D>
void nearest_points(const RoundElement<T>& a, const RoundElement<T>& b, D dim, const double* normal,
                    double* on_a, double* on_b) {
  for (int k = 0; k < dim; ++k) {
    on_a[k] = a.lo(k) + a.radius() * normal[k];
    on_b[k] = b.lo(k) - b.radius() * normal[k];
  }
}

template <class Row>
void measure_rows(const Geometry& a, const Geometry& b, Distances& out) {
  const std::size_t step_a = a.size() == 1 ? 0 : 1;
  const std::size_t step_b = b.size() == 1 ? 0 : 1;
  parallel_chunks(out.distance.size(), 64 * kChunk, [&](std::size_t begin, std::size_t end) {
    with_dim(out.dim, [&](auto dim) {
      for (std::size_t row = begin; row < end; ++row) {
        const Row one{a, row * step_a};
        const Row other{b, row * step_b};
        double* const normal = &out.normal[row * dim];
        out.distance[row] = signed_distance(one, other, dim, normal);
        out.error[row] = 0;
        nearest_points(one, other, dim, normal, &out.point_a[row * dim], &out.point_b[row * dim]);
      }
    });
  });
}

void measure_solids(const SolidRows& a, const SolidRows& b, Distances& out) {
  const int dim = out.dim;
  parallel_chunks(out.distance.size(), kChunk, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      const Separation found =
          separate(a[a.size() == 1 ? 0 : row], b[b.size() == 1 ? 0 : row], {dim});
      out.distance[row] = found.distance;
      out.error[row] = found.error;
      for (int k = 0; k < dim; ++k) {
        out.point_a[row * dim + k] = found.point_a[k];
        out.point_b[row * dim + k] = found.point_b[k];
        out.normal[row * dim + k] = found.normal[k];
      }
    }
  });
}

}  // namespace

Distances distance(const Operand& a, const Operand& b) {
  check_search(a, &b, 0);
  const SolidRows first(a, "a", true);
  const SolidRows second(b, "b", true);
  if (first.size() != second.size() && first.size() != 1 && second.size() != 1) {
    throw std::invalid_argument("a has " + std::to_string(first.size()) + " rows and b has " +
                                std::to_string(second.size()) +
                                ": one must have as many as the other, or one row");
  }
  const std::size_t count = first.size() == 1 ? second.size() : first.size();
  const int dim = first.dim();
  require_memory(count * (2 + 3 * dim) * sizeof(double), "the distances", "fewer rows at a time");
  Distances out{dim,
                Buffer<double>(count),
                Buffer<double>(count),
                Buffer<double>(count * dim),
                Buffer<double>(count * dim),
                Buffer<double>(count * dim)};
  const Geometry* const one = first.elements();
  const Geometry* const other = second.elements();
  if (one == nullptr || other == nullptr) {
    measure_solids(first, second, out);
  } else if (one->kind() == Kind::kBoxes || other->kind() == Kind::kBoxes ||
             one->lo().is_double() != other->lo().is_double()) {
    measure_rows<Element>(*one, *other, out);
  } else {
    with_precision(one->lo().is_double(),
                   [&]<class T>(T) { measure_rows<RoundElement<T>>(*one, *other, out); });
  }
  return out;
}

}  // namespace abut
