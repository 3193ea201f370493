#include "geometry/check.h"

#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

#include "geometry/dispatch.h"
#include "parallel/loops.h"
#include "parallel/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "geometry/check.cpp"
#include <hwy/foreach_target.h>

#include "geometry/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace abut::HWY_NAMESPACE {
namespace {

// Whether `test(tag, i)` holds in all lanes for all i from `begin` to `end`.
template <class T, class Test>
bool all_lanes(std::size_t begin, std::size_t end, const Test& test) {
  const ScalableTag<T> d;
  auto good = FirstN(d, Lanes(d));
  for (; begin + Lanes(d) <= end; begin += Lanes(d)) good = And(good, test(d, begin));
  const CappedTag<T, 1> one;
  for (; begin < end; ++begin) {
    if (!AllTrue(one, test(one, begin))) return false;
  }
  return AllTrue(d, good);
}

template <class T>
bool all_between(const T* values, std::size_t begin, std::size_t end, double least, double most) {
  const double largest = std::numeric_limits<T>::max();
  const auto low = static_cast<T>(std::max(least, -largest));
  const auto high = static_cast<T>(std::min(most, largest));
  return all_lanes<T>(begin, end, [&](auto d, std::size_t i) HWY_ATTR {
    const auto value = LoadU(d, values + i);
    return And(Le(Set(d, low), value), Le(value, Set(d, high)));
  });
}

template <class T>
bool coordinates_are_valid(const Geometry& geometry, std::size_t begin, std::size_t end) {
  const T* const lo = geometry.lo().data<T>();
  const T* const hi = geometry.hi().data<T>();
  if (geometry.kind() != Kind::kBoxes) return all_between(lo, begin, end, -HUGE_VAL, HUGE_VAL);
  return all_lanes<T>(begin, end, [&](auto d, std::size_t i) HWY_ATTR {
    const auto largest = Set(d, std::numeric_limits<T>::max());
    const auto low = LoadU(d, lo + i);
    const auto high = LoadU(d, hi + i);
    return And(Le(low, high), And(Le(low, largest), Le(Neg(largest), high)));
  });
}

bool valid_rows(const Geometry& geometry, std::size_t begin, std::size_t end) {
  const std::size_t dim = geometry.dim();
  const Numbers& radii = geometry.radii();
  const bool radii_are_valid =
      radii.size() == 0   ? geometry.radius(0) >= 0 && geometry.radius(0) <= kMaxRadius
      : radii.is_double() ? all_between(radii.data<double>(), begin, end, 0, kMaxRadius)
                          : all_between(radii.data<float>(), begin, end, 0, kMaxRadius);
  return radii_are_valid && (geometry.lo().is_double()
                                 ? coordinates_are_valid<double>(geometry, begin * dim, end * dim)
                                 : coordinates_are_valid<float>(geometry, begin * dim, end * dim));
}

}  // namespace
}  // namespace abut::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut {
namespace {

constexpr std::size_t kChunk = 16384;

std::string fault_of(const Geometry& geometry, std::size_t row) {
  const std::size_t dim = geometry.dim();
  for (std::size_t axis = 0; axis < dim; ++axis) {
    const double lo = geometry.lo()[row * dim + axis];
    const double hi = geometry.hi()[row * dim + axis];
    if (std::isnan(lo) || std::isnan(hi)) return "has a NaN coordinate";
    if (lo > hi) return "has lo > hi on axis " + std::to_string(axis);
    if (std::isinf(lo) && geometry.kind() != Kind::kBoxes) return "has an infinite coordinate";
    if (std::isinf(lo) && lo == hi) return "lies at infinity on axis " + std::to_string(axis);
  }
  const double radius = geometry.radius(row);
  if (std::isnan(radius)) return "has a NaN radius";
  if (radius < 0) return "has a negative radius";
  return std::isinf(radius) ? "has an infinite radius" : "has a radius above the limit of 1e150";
}

}  // namespace

HWY_EXPORT(valid_rows);

bool rows_are_valid(const Geometry& geometry, std::size_t begin, std::size_t end) {
  return HWY_DYNAMIC_DISPATCH(valid_rows)(geometry, begin, end);
}

void refuse(const Geometry& geometry, std::string_view name, std::size_t first_row) {
  std::size_t row = 0;
  const std::size_t last = geometry.size() - 1;
  while (row + kChunk <= last && rows_are_valid(geometry, row, row + kChunk)) row += kChunk;
  while (row < last && rows_are_valid(geometry, row, row + 1)) ++row;
  throw std::invalid_argument(std::string(name) + ": row " + std::to_string(first_row + row) + " " +
                              fault_of(geometry, row));
}

void check(const Geometry& geometry, std::string_view name) {
  parallel_chunks(geometry.size(), kChunk, [&](std::size_t begin, std::size_t end) {
    if (!rows_are_valid(geometry, begin, end)) refuse(geometry, name);
  });
}

void refuse_boxes_in_cell(std::string_view name) {
  throw std::invalid_argument(std::string(name) + " must be points or balls to have a cell");
}

void check_same_dim(std::string_view name, int dim, std::string_view other_name, int other_dim) {
  if (dim == other_dim) return;
  throw std::invalid_argument(std::string(name) + " has " + std::to_string(dim) +
                              " dimensions, but " + std::string(other_name) + " has " +
                              std::to_string(other_dim));
}

void check_within(double within) {
  if (std::isnan(within)) throw std::invalid_argument("within must not be NaN");
  if (within < 0) throw std::invalid_argument("within must not be negative");
}

}  // namespace abut
#endif
