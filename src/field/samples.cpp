#include "field/samples.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "field/sites.h"
#include "geometry/check.h"

namespace abut {

void Grid::check() const {
  require(!shape.empty() && shape.size() <= 3, "a grid has 1, 2 or 3 axes");
  require(origin.size() == shape.size() && spacing.size() == shape.size(),
          "origin, spacing and shape must have the same number of axes");
  double count = 1;
  for (std::size_t k = 0; k < shape.size(); ++k) {
    require(std::abs(origin[k]) <= 1e100, "origin must be finite, and at most 1e100");
    require(spacing[k] >= 1e-100 && spacing[k] <= 1e90,
            "spacing must be positive: from 1e-100 to 1e90");
    require(shape[k] >= 0 && shape[k] <= kMaxGridEdge,
            "shape must be from 0 to 2**30 on each axis");
    count *= static_cast<double>(shape[k]);
  }
  if (count > 0x1p56)
    throw OutOfMemory("the grid has over 2**56 samples, which neither band nor out can help");
}

Grid Grid::around(const Operand& geometry, std::int64_t samples, double padding) {
  require(samples >= 2, "shape must be at least 2");
  require(padding >= 0 && padding <= 1e6, "padding must be from 0 to 1e6");
  const std::vector<Interval> bounds = bounds_of(geometry);
  double longest = 0;
  for (const Interval& side : bounds) {
    require(std::isfinite(side.hi - side.lo), "geometry must have elements, and finite bounds");
    longest = std::max(longest, side.hi - side.lo);
  }
  const double edge = longest > 0 ? longest * (1 + 2 * padding) : 1;
  const double spacing = edge / static_cast<double>(samples - 1);
  Grid grid;
  for (const Interval& side : bounds) {
    const double steps = std::ceil((side.hi - side.lo + (edge - longest)) / spacing * (1 - 1e-12));
    grid.origin.push_back((side.lo + side.hi) / 2 - steps * spacing / 2);
    grid.spacing.push_back(spacing);
    grid.shape.push_back(static_cast<std::int64_t>(std::min(steps, 0x1p62)) + 1);
  }
  grid.check();
  return grid;
}

Samples::Samples(const Grid& grid, const FieldOptions& options)
    : dim(static_cast<int>(grid.shape.size())), band(options.band) {
  grid.check();
  require(band >= 0, "band must not be negative or NaN");
  const bool is_whole = options.start.empty() && options.stop.empty();
  require(is_whole || (options.start.size() == grid.shape.size() &&
                       options.stop.size() == grid.shape.size()),
          "window must have a range for each axis");
  Index3 first{};
  Index3 size{1, 1, 1};
  for (int k = 0; k < dim; ++k) {
    const std::int64_t begin = is_whole ? 0 : options.start[k];
    const std::int64_t end = is_whole ? grid.shape[k] : options.stop[k];
    require(begin >= 0 && begin <= end && end <= grid.shape[k], "window must lie in the grid");
    first[k] = static_cast<std::int32_t>(begin);
    size[k] = static_cast<std::int32_t>(end - begin);
  }

  // Axes with one sample can go anywhere without changing the layout.
  grid_axis = {0, 1, 2};
  std::ranges::stable_partition(grid_axis, [&](int k) { return size[k] == 1; });
  if (size[grid_axis[0]] == 1) std::swap(grid_axis[0], grid_axis[1]);
  for (int k = 0; k < 3; ++k) {
    const int axis = grid_axis[k];
    origin[k] = axis < dim ? grid.origin[axis] : 0;
    spacing[k] = axis < dim ? grid.spacing[axis] : 0;
    start[k] = first[axis];
    all.lo[k] = 0;
    all.hi[k] = size[axis];
  }
  stride = {std::size_t{1} * all.size(1) * all.size(2), static_cast<std::size_t>(all.size(2))};
  const bool is_flat = all.size(1) == 1;
  tile = is_flat ? Index3{4, 1, 16} : Index3{4, 4, 4};
  block = is_flat ? Index3{64, 1, 64} : Index3{16, 32, 32};
  unit = std::ldexp(1.0, std::ilogb(std::ranges::max(spacing)));
}

void Samples::check_out(std::size_t size) const {
  if (size == count()) return;
  throw std::invalid_argument("out has " + std::to_string(size) + " numbers for " +
                              std::to_string(count()) + " samples");
}

}  // namespace abut
