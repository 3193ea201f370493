// The translations of a cell, in a reduced basis: so a skewed cell has no more images than it must.
#pragma once

#include <cstdint>

#include "abut/cell.h"
#include "geometry/vec3.h"

namespace abut {

/// Counts of the cell's own vectors.
using Shift = std::array<std::int32_t, 3>;

ABUT_SCALAR Shift operator-(const Shift& a, const Shift& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

/// True of exactly one of two opposite shifts.
ABUT_SCALAR bool is_forward(const Shift& a) {
  return (a[0] != 0 ? a[0] : a[1] != 0 ? a[1] : a[2]) > 0;
}

[[noreturn]] void refuse_far_position();
/// Throws `OutOfMemory` past the limit.
void check_image_count(double count);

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
  ABUT_SCALAR Vec3 fractions(const Vec3& point) const { return dual_ * point; }
  /// The range of those over a box.
  Bounds3 fractions_of(const Bounds3& box) const;
  /// The most that those change over a unit of length.
  const Vec3& fractions_for_length() const { return steepness_; }
  /// Whether a `Shift` can hold that many of the reduced vectors.
  ABUT_SCALAR bool can_shift(const Vec3& steps) const {
    const Vec3 counts = counts_.back(steps);
    return dot(counts, counts) <= 1e18;
  }
  /// Of whole numbers of the reduced vectors. A GPU cannot throw, so it must ask `can_shift`.
  ABUT_SCALAR Shift shift_of(const Vec3& steps) const {
#ifndef __CUDA_ARCH__
    if (!can_shift(steps)) refuse_far_position();
#endif
    const Vec3 counts = counts_.back(steps);
    return {static_cast<std::int32_t>(counts.x), static_cast<std::int32_t>(counts.y),
            static_cast<std::int32_t>(counts.z)};
  }

  ABUT_SCALAR Vec3 vector_of(const Shift& shift) const {
    return given_.back(Vec3{1.0 * shift[0], 1.0 * shift[1], 1.0 * shift[2]});
  }
  /// What takes a point into the reduced cell.
  ABUT_SCALAR Shift wrapping(const Vec3& point) const {
    const Vec3 at = fractions(point);
    if (const Vec3 off = absolute(at - Vec3{0.5, 0.5, 0.5});
        off.x < 0.5 && off.y < 0.5 && off.z < 0.5)
      return {};
    return shift_of(padded(3, [&](int k) { return static_cast<double>(-whole_below(at[k])); }));
  }
  /// What makes an offset shortest. Of equals it is always the same one.
  ABUT_SCALAR Shift shortening(const Vec3& offset) const {
    const Vec3 at = fractions(offset);
    double least = HUGE_VAL;
    Shift best{};
    for_each_step(Vec3{-1.5, -1.5, -1.5} - at, Vec3{1.5, 1.5, 1.5} - at, [&](const Vec3& steps) {
      const Shift shift = shift_of(steps);
      const Vec3 moved = offset + vector_of(shift);
      if (dot(moved, moved) < least) best = shift;
      least = scalar::Min(least, dot(moved, moved));
    });
    return best;
  }
  /// Whether two images of one element can both be within `reach` of a point.
  bool has_rivals(double reach) const { return 2.001 * reach >= shortest(); }

  /// The steps, up to `most_steps`, that may bring `point` within `reach` of a range of fractions.
  /// `magnitude` is the size of the coordinates that it was computed from.
  ABUT_SCALAR Bounds3 steps_near(const Bounds3& range, const Vec3& point, double reach,
                                 double magnitude, double most_steps) const {
    const Vec3 at = fractions(point);
    const Vec3 cap{most_steps, most_steps, most_steps};
    const Vec3 margin = steepness_ * (scalar::Min(reach, 1e200) * (1 + 1e-9) + 1e-14 * magnitude) +
                        Vec3{1e-9, 1e-9, 1e-9};
    return {most(range.lo - margin - at, -cap), least(range.hi + margin - at, cap)};
  }
  /// About how many steps lie in such bounds.
  ABUT_SCALAR static double count_of(const Bounds3& steps) {
    const Vec3 widths = most(steps.hi - steps.lo, {1, 1, 1});
    return widths.x * widths.y * widths.z;
  }

  /// Calls `visit(steps)` for the whole numbers from `lo` to `hi`.
  template <class Visit>
  ABUT_SCALAR void for_each_step(const Vec3& lo, const Vec3& hi, const Visit& visit) const {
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
  ABUT_SCALAR static std::int64_t whole_below(double value) {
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
