#include <thrust/transform_reduce.h>

#include <bit>
#include <stdexcept>

#include "cuda/elements.h"
#include "geometry/check.h"

namespace abut::cuda {
namespace {

constexpr std::uint32_t kNoRow = ~0U;

// Whole numbers, minima and maxima: so the result is the same in any order.
struct Tally {
  Bounds3 half_centres{{kInfinity, kInfinity, kInfinity}, {-kInfinity, -kInfinity, -kInfinity}};
  double smallest_radius = kInfinity, largest_radius = 0, magnitude = 0;
  std::uint64_t logarithms = 0;
  std::uint32_t widths = 0, bad_row = kNoRow;
};

struct Merge {
  ABUT_SCALAR Tally operator()(const Tally& a, const Tally& b) const {
    return {Union{}(a.half_centres, b.half_centres),
            scalar::Min(a.smallest_radius, b.smallest_radius),
            scalar::Max(a.largest_radius, b.largest_radius),
            scalar::Max(a.magnitude, b.magnitude),
            a.logarithms + b.logarithms,
            a.widths + b.widths,
            scalar::Min(a.bad_row, b.bad_row)};
  }
};

struct TallyRow {
  Placed set;
  double within;

  ABUT_SCALAR bool is_good(const Element3& body) const {
    bool good = body.radius() >= 0 && body.radius() <= kMaxRadius;
    for (int k = 0; k < 3; ++k)
      good &= body.lo(k) <= body.hi(k) && body.lo(k) < kInfinity && body.hi(k) > -kInfinity;
    return good && (!set.cell || set.cell->can_shift(set.cell->fractions(body.low)));
  }

  ABUT_SCALAR Tally operator()(std::size_t row) const {
    const Element3 body = set.elements[row];
    if (!is_good(body)) return {.bad_row = static_cast<std::uint32_t>(row)};
    const Vec3 centre = half_centre(set[row]);
    const double width = width_of(body, within);
    const bool counts = width > 0 && width < kInfinity;
    return {{centre, centre},
            body.radius(),
            body.radius(),
            dot(absolute(body.low) + absolute(centre) * 6, Vec3{1, 1, 1}),
            counts ? std::bit_cast<std::uint64_t>(width) >> 32 : 0,
            counts ? 1U : 0U};
  }
};

Element3 read_row(const Elements& elements, std::size_t row, Stream stream) {
  const Array<Element3> copy(1, stream);
  for_each(1, stream, [=, body = copy.data()] ABUT_DEVICE(std::size_t) { *body = elements[row]; });
  return read(copy.data(), stream);
}

[[noreturn]] void refuse_row(const Elements& elements, std::size_t row, Stream stream) {
  const Element3 body = read_row(elements, row, stream);
  const std::array lo{body.low.x, body.low.y, body.low.z};
  const std::array hi{body.high.x, body.high.y, body.high.z};
  const Geometry one = elements.kind == Kind::kBoxes ? Geometry(Boxes({lo, 3}, {hi, 3}))
                                                     : Balls({lo, 3}, body.radius());
  if (rows_are_valid(one, 0, 1)) refuse_far_position();
  refuse(one, elements.name, row);
}

}  // namespace

Elements::Elements(const Geometry& geometry, const char* set_name, Stream stream)
    : kind(geometry.kind()),
      dim(geometry.dim()),
      size(geometry.size()),
      name(set_name),
      lo_(geometry.lo()),
      hi_(geometry.hi()),
      radii_(geometry.radii()),
      radius_(radii_.data != nullptr ? 0 : geometry.radius(0)) {
  if (dim > 3) {
    throw std::invalid_argument(std::string(name) + " has " + std::to_string(dim) +
                                " dimensions, but the GPU takes up to 3");
  }
  for (const Column& column : {lo_, hi_, radii_}) {
    if (column.data != nullptr) require_on_device(column.data, name, stream);
  }
}

Survey survey(const Placed& set, double within, Stream stream) {
  if (set.cell && set.elements.kind == Kind::kBoxes) refuse_boxes_in_cell(set.elements.name);
  const Tally all = thrust::transform_reduce(on({stream}), Counter(0), Counter(set.elements.size),
                                             TallyRow{set, within}, Tally{}, Merge{});
  if (all.bad_row != kNoRow) refuse_row(set.elements, all.bad_row, stream);
  // A double's bits, read as a whole number, are nearly its logarithm.
  const std::uint64_t mean = all.widths != 0 ? all.logarithms / all.widths : 0;
  return {all.half_centres, all.smallest_radius, all.largest_radius, all.magnitude,
          std::bit_cast<double>(mean << 32)};
}

}  // namespace abut::cuda
