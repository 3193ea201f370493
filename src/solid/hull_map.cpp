#include "solid/hull_map.h"

#include <algorithm>
#include <bit>

#include "parallel/interrupt.h"

namespace abut {

HullMap::HullMap(std::span<const Vec3> points)
    : side_(static_cast<int>(std::min<std::size_t>(
          256, std::bit_ceil(static_cast<std::size_t>(std::sqrt(points.size())))))),
      bins_(std::size_t{6} * side_ * side_) {
  for (int face = 0; face < 6; ++face) fill(points, face, 0, 0, side_);
}

// A point goes if a pivot is as far in all four corner directions, and so in all between.
void HullMap::fill(std::span<const Vec3> points, int face, int u, int v, int width) {
  if (points.size() > 4096) poll_interrupt();
  const int axis = face / 2;
  const auto direction = [&](double across, double up) {
    return unit_axis(axis) * (face % 2 == 0 ? 1 : -1) +
           unit_axis((axis + 1) % 3) * ((u + across * width) * 2 / side_ - 1) +
           unit_axis((axis + 2) % 3) * ((v + up * width) * 2 / side_ - 1);
  };
  const std::array directions{direction(0, 0), direction(0, 1), direction(1, 0), direction(1, 1),
                              direction(0.5, 0.5)};
  std::array<const Vec3*, 5> pivots{};
  for (int i = 0; i < 5; ++i) {
    pivots[i] = &*std::ranges::max_element(
        points, {}, [&](const Vec3& point) { return dot(point, directions[i]); });
  }
  Buffer<Vec3> kept;
  kept.reserve(points.size());
  for (const Vec3& point : points) {
    const auto beats_it = [&](const Vec3* pivot) {
      const Vec3 lead = *pivot - point;
      return std::all_of(directions.begin(), directions.end() - 1,
                         [&](const Vec3& corner) { return dot(lead, corner) >= 0; });
    };
    if (std::ranges::find(pivots, &point) != pivots.end() || std::ranges::none_of(pivots, beats_it))
      kept.push_back(point);
  }
  if (width > 1 && kept.size() > 2) {
    for (int part = 0; part < 4; ++part)
      fill(kept, face, u + part / 2 * width / 2, v + part % 2 * width / 2, width / 2);
    return;
  }
  const auto begin = static_cast<std::uint32_t>(listed_.size());
  for (const Vec3& point : kept) listed_.push_back(point);
  for (int i = u; i < u + width; ++i) {
    std::fill_n(&bins_[(face * side_ + i) * side_ + v], width,
                std::array{begin, static_cast<std::uint32_t>(listed_.size())});
  }
}

}  // namespace abut
