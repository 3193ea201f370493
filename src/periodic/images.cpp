#include "periodic/images.h"

#include <stdexcept>
#include <string>

#include "parallel/interrupt.h"
#include "parallel/memory.h"

namespace abut {

Images::Images(const Operand& set, const Translations& translations, const char* name)
    : dim(set.dim()) {
  const OwnedGeometry elements = set.elements();
  const Geometry& view = elements.view;
  if (view.kind() == Kind::kBoxes)
    throw std::invalid_argument(std::string(name) + " must be points or balls to have a cell");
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
  const Vec3 cap{most_steps, most_steps, most_steps};
  const auto steps_of = [&](std::size_t row) __attribute__((always_inline)) {
    const Vec3 at =
        translations.fractions(padded(dim, [&](int k) { return centres[row * dim + k]; }));
    const Vec3 margin =
        translations.fractions_for_length() *
            (scalar::Min(reach + radius_factor * radius_of_row(row), 1e200) * (1 + 1e-9) +
             1e-14 * magnitude) +
        Vec3{1e-9, 1e-9, 1e-9};
    return Bounds3{most(fractions.lo - margin - at, -cap), least(fractions.hi + margin - at, cap)};
  };
  double expected = 0;
  for (std::size_t row = 0; row < originals(); row += radii_vary ? 1 : originals()) {
    const Vec3 widths = steps_of(row).half() * 2;
    expected += (radii_vary ? 1.0 : static_cast<double>(originals())) * std::max(widths.x, 1.0) *
                std::max(widths.y, 1.0) * std::max(widths.z, 1.0);
  }
  if (expected > kMaxElements)
    throw OutOfMemory("the reach is so far beyond the cell that it has over 2,000,000,000 images");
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
