#include "periodic/images.h"

#include "geometry/check.h"
#include "parallel/interrupt.h"
#include "parallel/memory.h"

namespace abut {

Images::Images(const Operand& set, const Translations& translations, const char* name)
    : dim(set.dim()) {
  const OwnedGeometry elements = set.elements();
  const Geometry& view = elements.view;
  if (view.kind() == Kind::kBoxes) refuse_boxes_in_cell(name);
  check(view, name);
  const std::size_t count = view.size();
  smallest = largest = count != 0 ? view.radius(0) : 0;
  for (std::size_t row = 0; row < view.radii().size(); ++row) {
    radii.push_back(view.radius(row));
    smallest = scalar::Min(smallest, view.radius(row));
    largest = scalar::Max(largest, view.radius(row));
  }
  radii_vary = smallest != largest;
  positions.resize(count);
  rows.resize(count);
  shifts.resize(count);
  centres.resize(count * dim);
  Bounds3 span = spanned;
  Vec3 sizes{};
  for (std::size_t row = 0; row < count; ++row) {
    const Vec3 position = positions[row] =
        padded(dim, [&](int k) { return view.lo()[row * dim + k]; });
    const Shift shift = shifts[row] = translations.wrapping(position);
    const Vec3 centre = position + translations.vector_of(shift);
    const Vec3 at = translations.fractions(centre);
    rows[row] = static_cast<std::int32_t>(row);
    for (int k = 0; k < dim; ++k) centres[row * dim + k] = centre[k];
    span = {least(span.lo, at), most(span.hi, at)};
    sizes = most(sizes, absolute(position));
  }
  spanned = span;
  magnitude = sizes.x + sizes.y + sizes.z;
}

void Images::append(const Translations& translations, std::int32_t row, const Shift& shift) {
  const Vec3 centre = positions[row] + translations.vector_of(shift);
  rows.push_back(row);
  shifts.push_back(shift);
  if (radii_vary) radii.push_back(radii[row]);
  for (int k = 0; k < dim; ++k) centres.push_back(centre[k]);
}

void Images::add_near(const Translations& translations, const Bounds3& fractions, double reach,
                      double radius_factor, double most_steps, bool half) {
  if (translations.rank() == 0 || fractions.lo.x > fractions.hi.x) return;
  const auto steps_of = [&](std::size_t row) __attribute__((always_inline)) {
    return translations.steps_near(
        fractions, padded(dim, [&](int k) { return centres[row * dim + k]; }),
        reach + radius_factor * radius_of_row(row), magnitude, most_steps);
  };
  double expected = 0;
  for (std::size_t row = 0; row < originals(); row += radii_vary ? 1 : originals()) {
    expected += (radii_vary ? 1.0 : static_cast<double>(originals())) *
                Translations::count_of(steps_of(row));
  }
  check_image_count(expected);
  require_memory(static_cast<std::uint64_t>(expected) * 100, "the periodic images",
                 "a shorter reach");
  for (std::size_t row = 0; row < originals(); ++row) {
    const Bounds3 steps = steps_of(row);
    if (const Vec3 farthest = most(-steps.lo, steps.hi);
        farthest.x < 1 && farthest.y < 1 && farthest.z < 1)
      continue;
    translations.for_each_step(steps.lo, steps.hi, [&](const Vec3& step) {
      const double leading = step.x != 0 ? step.x : step.y != 0 ? step.y : step.z;
      if (leading == 0 || (half && leading < 0)) return;
      if (size() % 65536 == 0) poll_interrupt();
      append(translations, static_cast<std::int32_t>(row),
             shifts[row] - translations.shift_of(-step));
    });
  }
}

Geometry Images::view(std::size_t begin, std::size_t end) const {
  const Rows part({centres.data() + begin * dim, (end - begin) * dim}, dim);
  if (radii_vary) return Balls(part, Numbers(radii.data() + begin, end - begin));
  return largest != 0 ? Geometry(Balls(part, largest)) : Points(part);
}

}  // namespace abut
