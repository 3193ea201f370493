// A set wrapped into its cell, and then the further images of it that a job needs.
#pragma once

#include "abut/tree.h"
#include "periodic/translations.h"

namespace abut {

struct Images {
  /// Image i is row i, wrapped. Errors call the set `name`.
  Images(const Operand& set, const Translations& translations, const char* name);

  /// Adds the images that come within `reach + radius_factor * radius` of a range of fractions, but
  /// none more than `most_steps` cells away. With `half`, only one of each two opposite ones.
  void add_near(const Translations& translations, const Bounds3& fractions, double reach,
                double radius_factor, double most_steps, bool half);

  std::size_t originals() const { return positions.size(); }
  std::size_t size() const { return rows.size(); }
  double radius_of_row(std::size_t row) const { return radii_vary ? radii[row] : largest; }
  /// Images `begin` to `end`.
  Geometry view(std::size_t begin, std::size_t end) const;

  int dim;
  Buffer<Vec3> positions;  ///< by row, as they were passed
  double smallest = 0, largest = 0;
  bool radii_vary = false;
  double magnitude = 0;  ///< the largest coordinate
  Bounds3 spanned{{HUGE_VAL, HUGE_VAL, HUGE_VAL},
                  {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};  ///< the wrapped fractions

  Buffer<std::int32_t> rows;
  Buffer<Shift> shifts;
  Buffer<double> centres;
  Buffer<double> radii;  ///< if they vary

  void append(const Translations& translations, std::int32_t row, const Shift& shift);
};

}  // namespace abut
