// A saved world is a .npy file of one record, whose fields are the scene's numbers and columns.
#pragma once

#include <filesystem>

#include "world/scene.h"

namespace abut {

void save_scene(const Scene& scene, const std::filesystem::path& path);
Scene load_scene(const std::filesystem::path& path);

}  // namespace abut
