#include "field/mesh_sign.h"

#include <algorithm>

#include "field/solid_sites.h"
#include "parallel/interrupt.h"

namespace abut {
namespace {

Bounds3 nudged_bounds(const Surface& surface, const Samples& samples, const IndexBox& box) {
  const Bounds3 bounds = bounds_of(samples, box);
  return {surface.nudged(bounds.lo), surface.nudged(bounds.hi)};
}

// Halves the box until the rims' share is known well enough for all of it.
void sign_box(const Surface& surface, const Samples& samples, const IndexBox& box,
              const Buffer<std::int32_t>& counts, Block3& block) {
  const Bounds3 bounds = nudged_bounds(surface, samples, box);
  const Rim::Share rim = box.volume() == 1 ? surface.rim().share_at(bounds.lo, samples.grid_axis[2])
                                           : surface.rim().share_in(bounds, samples.grid_axis[2]);
  if (box.volume() == 1 || (!rim.has_jump && rim.room() > rim.doubt)) {
    return for_each_row(box, [&](const Index3& first) {
      for (std::size_t i = block.offset(first); i < block.offset(first) + box.size(2); ++i) {
        block.values[i] *= std::abs(counts[i] + rim.angle) > 0.5 ? -1 : 1;
      }
    });
  }
  poll_interrupt();
  const int axis = std::ranges::max({0, 1, 2}, {}, [&](int k) {
    return k == 2 && rim.has_jump ? 0 : (box.size(k) - 1) * samples.spacing[k];
  });
  std::array halves{box, box};
  halves[0].hi[axis] = halves[1].lo[axis] = box.lo[axis] + box.size(axis) / 2;
  for (const IndexBox& half : halves) sign_box(surface, samples, half, counts, block);
}

}  // namespace

Side side_of(const Surface& surface, const Samples& samples, const IndexBox& box) {
  const Bounds3 bounds = bounds_of(samples, box);
  const Rim::Share centre = surface.winding_number(bounds.centre());
  const double excess = std::abs(centre.angle) - 0.5;
  return std::abs(excess) <= centre.doubt + 2 * surface.rim().share_in(bounds, 2).doubt
             ? Side::kUnknown
         : excess > 0 ? Side::kInside
                      : Side::kOutside;
}

void sign_block(const Surface& surface, const Samples& samples, Block3& block,
                Buffer<std::int32_t>& counts) {
  counts.assign_size(block.values.size());
  Buffer<Surface::Crossing> crossings;
  for_each_row(block.box, [&](const Index3& first) {
    crossings.clear();
    surface.cast(surface.nudged(to_vec(samples.point(first))), samples.grid_axis[2], crossings);
    std::int32_t* const row = &counts[block.offset(first)];
    std::fill_n(row, block.box.size(2), 0);
    for (const auto [at, sign] : crossings) {
      for (int i = 0; i < block.box.size(2); ++i)
        row[i] += samples.position(2, first[2] + i) < at ? sign : 0;
    }
  });
  sign_box(surface, samples, block.box, counts, block);
}

}  // namespace abut
