// The cells of one level, and their places in its table.
//
// A cell's place is `x + y * a + z * b` modulo a power of two. So a row of cells is a run of
// places, and a neighbour is a fixed offset away. The strides come from the R2 sequence, which
// spreads lines, sheets and volumes evenly without knowing which the scene is.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "hash_grid/shape.h"

namespace abut {

using Cell3 = std::array<std::int64_t, kGridAxes>;
using Region = std::array<Interval, kGridAxes>;

inline Region region_of(const GridShape& shape, double within) {
  return {shape.bounds(0, within), shape.bounds(1, within), shape.bounds(2, within)};
}

class Cells {
 public:
  static constexpr int kTagBits = 30;
  static constexpr std::uint32_t kAnyTag = ~0U;

  /// One place for everything.
  Cells() = default;
  /// At least `places`. No two cells within two steps of each other share one.
  Cells(int dim, double span, std::size_t places);

  std::size_t places() const { return mask_ + 1; }
  bool is_single() const { return mask_ == 0; }

  Cell3 cell_of(const GridShape& shape) const {
    if (is_single()) return {};
    return {index(shape.centre(0)), index(shape.centre(1)), index(shape.centre(2))};
  }
  std::size_t place_of(const Cell3& cell) const {
    const auto bits = [&](int k) { return static_cast<std::uint64_t>(cell[k]); };
    return (bits(0) + bits(1) * y_stride_ + bits(2) * z_stride_) & mask_;
  }
  /// Tells apart the rows of one region that share places.
  static std::uint32_t tag_of(const Cell3& cell) {
    return (cell[1] & 0x7FFF) << 15 | (cell[2] & 0x7FFF);
  }

  /// Calls `visit(begin, end)` for `count` places from `first`, in two runs if they wrap.
  template <class Visit>
  void for_each_run(std::size_t first, std::size_t count, const Visit& visit) const {
    visit(first, std::min(first + count, places()));
    if (first + count > places()) [[unlikely]]
      visit(0, first + count - places());
  }

  /// Calls `visit(begin, end, tag)` for the places of all bodies of up to `largest` size that can
  /// touch `region`. Only bodies with that tag count, unless it is `kAnyTag`.
  template <class Visit>
  void for_each_row(const Region& region, double largest, const Visit& visit) const {
    Cell3 first{};
    Cell3 last{};
    double cells = 1;
    bool is_wide = is_single();
    for (int k = 0; k < dim_; ++k) {
      first[k] = index(scalar::Max(region[k].lo - largest / 2, -limit_));
      last[k] = index(scalar::Min(scalar::Max(region[k].hi + largest / 2, -limit_), limit_));
      cells *= static_cast<double>(last[k] - first[k] + 1);
      is_wide |= k != 0 && last[k] - first[k] >= 0x7FFF;
    }
    if (is_wide || cells >= static_cast<double>(places())) return visit(0, places(), kAnyTag);
    if (last[0] < first[0]) return;
    for (Cell3 row = first; row[2] <= last[2]; ++row[2]) {
      for (row[1] = first[1]; row[1] <= last[1]; ++row[1]) {
        for_each_run(place_of(row), last[0] - first[0] + 1,
                     [&](std::size_t begin, std::size_t end) { visit(begin, end, tag_of(row)); });
      }
    }
  }

 private:
  std::int64_t index(double coordinate) const {
    const double scaled = scalar::Min(coordinate * per_span_, 0x1p60);
    const auto whole = static_cast<std::int64_t>(scaled);
    return whole - (scaled < static_cast<double>(whole) ? 1 : 0);
  }

  int dim_ = 0;
  double per_span_ = 0;
  double limit_ = 0;  // beyond every body of the level
  std::uint64_t mask_ = 0, y_stride_ = 0, z_stride_ = 0;
};

/// A span that just holds the usual bodies of a scene, given some of their `sizes`.
double fitting_span(std::span<double> sizes);

}  // namespace abut
