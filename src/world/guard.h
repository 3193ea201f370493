// Why nothing tunnels: among obstacles, a ball's position in the scene changes only by `slide`,
// whatever the impacts and the solver have made of its path.
#pragma once

#include "world/step.h"

namespace abut {

/// Moves the ball at `place` straight towards `target`, and along whatever is in the way.
template <int kDim>
Vec<kDim> slide(const Step& step, std::int32_t place, Vec<kDim> target) {
  const std::size_t row = step.neighbours.row_at(place);
  const double radius = step.flight_at(place, target.dim).radius();
  double* const stored = &step.scene->balls->positions[row * target.dim];
  Vec<kDim> position = Vec<kDim>::load(target.dim, stored);
  for (int turn = 0; turn < 6; ++turn) {
    const Vec<kDim> move = target - position;
    Approach<kDim> first{false, 1, 0, move};
    step.for_each_static(place, position, target, radius, [&](std::int32_t obstacle) {
      const Approach<kDim> found = step.statics.approach(obstacle, position, move, radius);
      if (found.hits && (!first.hits || found.share < first.share)) first = found;
    });
    if (!first.hits) {
      position = target;
      break;
    }
    position = position + move * first.share;
    const Vec<kDim> rest = move * (1 - first.share);
    target = position + (rest - first.normal * dot(rest, first.normal));
  }
  position.store(stored);
  return position;
}

}  // namespace abut
