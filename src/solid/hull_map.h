// The support function of a set of points, in about constant time.
//
// Directions are binned on the faces of a cube, and each bin lists the points that can be farthest
// in it. Unlike a hill climb, that needs no hull, so it cannot be misled by a file's dents.
#pragma once

#include <span>

#include "abut/buffer.h"
#include "geometry/vec3.h"

namespace abut {

class HullMap {
 public:
  HullMap() = default;
  explicit HullMap(std::span<const Vec3> points);

  Vec3 support(const Vec3& direction) const {
    const Vec3 size = absolute(direction);
    const int axis = size.x >= size.y ? (size.x >= size.z ? 0 : 2) : (size.y >= size.z ? 1 : 2);
    const double numbers[5] = {direction.x, direction.y, direction.z, direction.x, direction.y};
    const double half = 0.5 * side_;
    const double scale = half / (std::abs(numbers[axis]) + 1e-300);
    const auto cell = [&](double along) {
      return static_cast<std::size_t>(
          scalar::Min(scalar::Max(along * scale + half, 0.0), side_ - 1.0));
    };
    const std::size_t face = 2 * axis + (numbers[axis] < 0 ? 1 : 0);
    const auto [begin, end] =
        bins_[(face * side_ + cell(numbers[axis + 1])) * side_ + cell(numbers[axis + 2])];
    std::uint32_t best = begin;
    double farthest = dot(listed_[begin], direction);
    for (std::uint32_t i = begin + 1; i < end; ++i) {
      const double reach = dot(listed_[i], direction);
      best = reach > farthest ? i : best;
      farthest = scalar::Max(reach, farthest);
    }
    return listed_[best];
  }

 private:
  void fill(std::span<const Vec3> points, int face, int u, int v, int width);

  int side_ = 1;
  Buffer<std::array<std::uint32_t, 2>> bins_;
  Buffer<Vec3> listed_;
};

}  // namespace abut
