// The translations of a cell, in a reduced basis: so a skewed cell has no more images than it must.
#pragma once

#include <cstdint>

#include "abut/cell.h"
#include "geometry/vec3.h"

namespace abut {

/// Counts of the cell's own vectors.
using Shift = std::array<std::int32_t, 3>;

inline Shift operator-(const Shift& a, const Shift& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

class Translations {
 public:
  /// Refuses a cell that is singular, or not of that dimension.
  Translations(const Cell& cell, int dim);

  /// The number of periodic axes.
  int rank() const { return rank_; }
  double shortest() const { return rank_ != 0 ? length(basis_.rows[0]) : HUGE_VAL; }
  /// No nearest image is farther than this along the periodic axes.
  double farthest() const {
    return (length(basis_.rows[0]) + length(basis_.rows[1]) + length(basis_.rows[2])) / 2;
  }
  /// A point's coordinates in the reduced basis, with 0 beyond the rank.
  Vec3 fractions(const Vec3& point) const { return dual_ * point; }
  /// The most that those change over a unit of length.
  const Vec3& fractions_for_length() const { return steepness_; }
  /// Of whole numbers of the reduced vectors.
  Shift shift_of(const Vec3& steps) const;

  Vec3 vector_of(const Shift& shift) const {
    return given_.back(Vec3{1.0 * shift[0], 1.0 * shift[1], 1.0 * shift[2]});
  }
  /// What takes a point into the reduced cell.
  Shift wrapping(const Vec3& point) const;
  /// What makes an offset shortest. Of equals it is always the same one.
  Shift shortening(const Vec3& offset) const;

  /// Calls `visit(steps)` for the whole numbers from `lo` to `hi`.
  template <class Visit>
  void for_each_step(const Vec3& lo, const Vec3& hi, const Visit& visit) const {
    const auto range = [&](int k) {
      return k < rank_ ? std::array{-whole_below(-lo[k]), whole_below(hi[k])}
                       : std::array<std::int64_t, 2>{};
    };
    const std::array ranges{range(0), range(1), range(2)};
    for (std::int64_t x = ranges[0][0]; x <= ranges[0][1]; ++x) {
      for (std::int64_t y = ranges[1][0]; y <= ranges[1][1]; ++y) {
        for (std::int64_t z = ranges[2][0]; z <= ranges[2][1]; ++z)
          visit(Vec3{1.0 * x, 1.0 * y, 1.0 * z});
      }
    }
  }

 private:
  static std::int64_t whole_below(double value) {
    const auto whole = static_cast<std::int64_t>(scalar::Max(scalar::Min(value, 1e15), -1e15));
    return whole - (value < static_cast<double>(whole) ? 1 : 0);
  }
  void reduce();

  int rank_ = 0;
  Matrix3 given_{{}}, basis_{{}}, dual_{{}};
  Matrix3 counts_{{}};  // of the given vectors in each reduced one
  Vec3 steepness_{};
};

}  // namespace abut
