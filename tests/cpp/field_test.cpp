#include "field/site_list.h"
#include "scenes.h"

namespace abut::test {
namespace {

// Sites on a coarse lattice tie at the corners, edges and faces of the box.
TEST(Culling, KeepsEverySiteThatIsNearestSomewhere) {
  std::mt19937 random(3);
  const Samples samples({{-1, -1, -1}, {1, 1, 1}, {3, 3, 3}}, {});
  std::size_t culled = 0;
  for (int trial = 0; trial < 60; ++trial) {
    const bool has_radii = trial % 2 == 0;
    const Scene scene = make_scene(has_radii ? Kind::kBalls : Kind::kPoints, 3, true,
                                   Layout(trial / 2 % 3), 150, random);
    Buffer<float> memory[2];
    SiteList all{.span = 2};
    SiteList kept{.span = 2};
    all.use(memory[0], scene.size());
    kept.use(memory[1], scene.size());
    const SiteKernels& kernels = site_kernels(has_radii);
    kernels.convert(scene.view(), 0, scene.size(), samples, all);
    kernels.cull(all, {{0, 0, 0}, {0.5, 0.25, 0.5}, HUGE_VALF, HUGE_VALF}, kept);
    culled += all.count - kept.count;
    std::vector<bool> is_kept(scene.size());
    for (std::size_t i = 0; i < kept.count; ++i) is_kept[kept.row(i)] = true;
    for_each_part({{-4, -4, -4}, {5, 5, 5}}, {1, 1, 1}, [&](const IndexBox& at) {
      std::vector<double> distances;
      for (std::size_t row = 0; row < scene.size(); ++row) {
        const double* const centre = &scene.lo[3 * row];
        distances.push_back(std::hypot(at.lo[0] / 8.0 - centre[0], at.lo[1] / 16.0 - centre[1],
                                       at.lo[2] / 8.0 - centre[2]) -
                            scene.radii[row]);
      }
      const double least = std::ranges::min(distances);
      for (std::size_t row = 0; row < scene.size(); ++row)
        EXPECT_TRUE(distances[row] > least + 1e-12 || is_kept[row]);
    });
  }
  EXPECT_GT(culled, 60U * 110);
}

TEST(Field, SparseAndDenseAgreeOnEveryInstructionSet) {
  std::mt19937 random(4);
  for (int variant = 0; variant < 12; ++variant) {
    const Scene scene = make_scene(Kind(variant % 2), variant % 3 + 1, variant < 6,
                                   Layout(variant / 2), variant == 2 ? 9000 : 300, random);
    const Grid grid = Grid::around(scene.view(), 35);
    const double band = 2 * grid.spacing[0];
    const Buffer<float> dense = distance_field(scene.view(), grid, {.band = band}).distance;
    const Field<double> exact =
        distance_field<double>(scene.view(), grid, {.nearest = true, .gradient = true});
    on_each_instruction_set([&] {
      EXPECT_TRUE(sparse_distance_field(scene.view(), grid, band).to_dense() == dense);
      EXPECT_TRUE(distance_field(scene.view(), grid, {.nearest = true}).nearest == exact.nearest);
    });
  }
}

}  // namespace
}  // namespace abut::test
