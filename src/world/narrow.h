// The narrow phase's first look at each pair, in float32 on SIMD lanes.
#pragma once

#include "world/step.h"

namespace abut {

/// Lists the `pairs` whose first paths may touch, but for those that go on resting on each other.
void select_meeting(const Step& step, std::span<const Pair> pairs, Buffer<std::int32_t>& indices);

/// The closing speed up to which a ball that bore `load` rests, where otherwise it would bounce.
inline double resting_speed(const Step& step, float load) {
  return 1.5 * load * step.scene->load_unit * step.dt;
}

}  // namespace abut
