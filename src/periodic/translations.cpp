#include "periodic/translations.h"

#include <stdexcept>
#include <string>
#include <utility>

#include "abut/geometry.h"

namespace abut {
namespace {

// The rows' dual vectors within their own span.
Matrix3 dual_of(const Matrix3& basis, int rank) {
  auto [a, b, c] = basis.rows;
  if (rank == 0) return Matrix3{{}};
  if (rank == 1) return {{a * (1 / dot(a, a)), {}, {}}};
  if (rank == 2) c = cross(a, b);
  const double inverse = 1 / dot(a, cross(b, c));
  return {
      {cross(b, c) * inverse, cross(c, a) * inverse, rank == 3 ? cross(a, b) * inverse : Vec3{}}};
}

}  // namespace

Translations::Translations(const Cell& cell, int dim) {
  if (dim > 3 || cell.vectors.size() != std::size_t{1} * dim * dim) {
    throw std::invalid_argument("cell must have the geometry's " + std::to_string(dim) +
                                " dimensions, and at most 3");
  }
  for (int axis = 0; axis < dim; ++axis) {
    if (!cell.periodic[axis]) continue;
    given_.rows[axis] = basis_.rows[rank_] =
        padded(dim, [&](int k) { return cell.vectors[axis * dim + k]; });
    counts_.rows[rank_++] = unit_axis(axis);
  }
  const Matrix3 dual = dual_of(basis_, rank_);
  for (int k = 0; k < rank_; ++k) {
    const double size = length(basis_.rows[k]);
    if (!(size > 1e-60 && size < 1e60 && size * length(dual.rows[k]) < 1e9)) {
      throw std::invalid_argument(
          "cell is singular: its periodic vectors must be finite and independent");
    }
  }
  reduce();
  dual_ = dual_of(basis_, rank_);
  steepness_ = {length(dual_.rows[0]), length(dual_.rows[1]), length(dual_.rows[2])};
}

void check(const Cell& cell, int dim) { static_cast<void>(Translations(cell, dim)); }

// Minkowski's reduction, by the greedy method: each vector loses the nearest sum of the shorter
// ones.
void Translations::reduce() {
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (int k = 1; k < rank_ && !has_changed; ++k) {
      const Vec3 near = dual_of(basis_, k) * basis_.rows[k];
      const Vec3 counts = counts_.rows[k];
      for (int i = 0; i < 9; ++i) {
        const int across = k == 2 ? i / 3 - 1 : 0;
        const Vec3 tried = counts - counts_.back(Vec3{std::round(near.x) + i % 3 - 1,
                                                      std::round(near.y) + across, 0});
        if (length(given_.back(tried)) >= length(basis_.rows[k]) * (1 - 1e-12)) continue;
        basis_.rows[k] = given_.back(counts_.rows[k] = tried);
      }
      has_changed = length(basis_.rows[k]) < length(basis_.rows[k - 1]);
      if (!has_changed) continue;
      std::swap(basis_.rows[k], basis_.rows[k - 1]);
      std::swap(counts_.rows[k], counts_.rows[k - 1]);
    }
  }
}

Bounds3 Translations::fractions_of(const Bounds3& box) const {
  Bounds3 range{fractions(box.lo), fractions(box.lo)};
  for (int i = 1; i < 8; ++i) {
    const Vec3 at = fractions(box.corner(i));
    range = {least(range.lo, at), most(range.hi, at)};
  }
  return range;
}

void refuse_far_position() { throw std::invalid_argument("a position is over 1e9 cells away"); }

void check_image_count(double count) {
  if (count > kMaxElements)
    throw OutOfMemory("the reach is so far beyond the cell that it has over 2,000,000,000 images");
}

}  // namespace abut
