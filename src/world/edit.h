// Changes to a scene between steps. Each checks all of its input before it changes anything.
#pragma once

#include "world/scene.h"

namespace abut {

Scene make_scene(const WorldOptions& options);

Buffer<std::int64_t> add_balls(Scene& scene, const Balls& balls, const BallOptions& options);
Buffer<std::int64_t> add_obstacles(Scene& scene, const Operand& operand, PerRow friction);
void remove_balls(Scene& scene, std::span<const std::int64_t> ids);
void remove_obstacles(Scene& scene, std::span<const std::int64_t> ids);

}  // namespace abut
