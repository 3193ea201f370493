#include "scenes.h"

namespace abut::test {
namespace {

using Row = std::array<double, 3>;

TEST(Solids, ACustomShapeAgreesWithTheBuiltInOne) {
  const std::array<Shape, 1> own{convex([](const Row& d) {
    return Row{std::copysign(1.0, d[0]), std::copysign(0.5, d[1]), std::copysign(0.25, d[2])};
  })};
  const std::array<Shape, 1> built_in{cuboid(Row{2, 1, 0.5})};
  std::mt19937 random(2);
  const Scene places = make_scene(Kind::kPoints, 3, true, Layout::kLattice, 120, random);
  const std::vector<Row> origin(1);
  for (const Shape& shape : {sphere(0.3), capsule(0.2, 1), cylinder(0.4, 1), cone(0.4, 1),
                             ellipsoid(Row{1, 0.2, 0.4}), hull({places.lo, 3})}) {
    const Bodies others{{&shape, 1}, {places.lo, 3}};
    const Distances expected = distance(Bodies{built_in, origin}, others);
    const Distances found = distance(Bodies{own, origin}, others);
    for (std::size_t i = 0; i < places.size(); ++i)
      EXPECT_NEAR(found.distance[i], expected.distance[i],
                  found.error[i] + expected.error[i] + 1e-9);
  }
}

TEST(Solids, AMeshGivesOneAnswerOnEveryInstructionSet) {
  const std::vector<Row> vertices{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  const std::array faces{0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
  for (const std::size_t count : {12, 9}) {
    const Mesh mesh{vertices, std::span(faces).first(count)};
    const Grid grid = Grid::around(mesh, 19);
    const Buffer<float> field = distance_field(mesh, grid).distance;
    const Buffer<std::int32_t> closest = nearest(mesh, Points(vertices), {.k = 2}).index;
    EXPECT_LT(std::ranges::min(field), -0.1);
    EXPECT_EQ(count_pairs(mesh), 0U);
    on_each_instruction_set([&] {
      EXPECT_TRUE(distance_field(mesh, grid).distance == field);
      EXPECT_TRUE(nearest(mesh, Points(vertices), {.k = 2}).index == closest);
    });
  }
}

}  // namespace
}  // namespace abut::test
