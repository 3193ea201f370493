#include "world/statics.h"

namespace abut {

void Statics::rebuild(const Scene& scene) {
  const ObstacleTable& table = scene.obstacles;
  const std::size_t dim = scene.dim;
  const std::size_t walls = scene.wall_count();
  for (int k = 0; k < scene.dim; ++k) {
    bounds_[2 * k] = scene.lower_bound(k);
    bounds_[2 * k + 1] = scene.upper_bound(k);
  }
  cores_.assign_size(table.size() * (2 * dim + 1));
  pieces_ = decode_pieces(scene.pieces.numbers);
  piece_of_.clear();
  std::int32_t pieces = 0;
  for (const Touched kind : table.kinds)
    piece_of_.push_back(kind == Touched::kOther ? pieces++ : -1);
  Buffer<double> lo;
  Buffer<double> hi;
  for (std::size_t row = 0; row < table.size(); ++row) {
    double* const core = &cores_[row * (2 * dim + 1)];
    core[2 * dim] = table.radii[row];
    for (int k = 0; k < scene.dim; ++k) {
      const Interval side{table.lo[row * dim + k], table.hi[row * dim + k]};
      // A ball inside a box must not look for its way out through a bound.
      const bool is_box = table.kinds[row] == Touched::kRect;
      core[k] =
          is_box && side.lo <= lower_bound(k) && side.hi > lower_bound(k) ? -kInfinity : side.lo;
      core[dim + k] =
          is_box && side.hi >= upper_bound(k) && side.lo < upper_bound(k) ? kInfinity : side.hi;
      if (row < walls) continue;
      lo.push_back(side.lo - table.radii[row]);
      hi.push_back(side.hi + table.radii[row]);
    }
  }
  tree_.reset();
  if (lo.empty()) return;
  auto tree = std::make_shared<Bvh>();
  build(*tree, Boxes({lo, scene.dim}, {hi, scene.dim}), 2, "obstacles");
  tree_ = std::move(tree);
}

}  // namespace abut
