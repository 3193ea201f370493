#include "scenes.h"

namespace abut::test {
namespace {

TEST(Periodic, AllVerbsAgreeOnEveryInstructionSet) {
  std::mt19937 random(6);
  const Cell cell{{9, 0, 0, 20, 8, 0, 1, -2, 7}, {true, true, true}};
  for (const Kind kind : {Kind::kPoints, Kind::kBalls}) {
    const Scene scene = make_scene(kind, 3, true, Layout::kUniform, 500, random);
    on_each_instruction_set([&] {
      const Contacts found = contacts(scene.view(), {.within = 1.2, .sort = true, .cell = &cell});
      EXPECT_GT(found.pairs.size(), count_pairs(scene.view(), {.within = 1.2}));
      EXPECT_TRUE(pairs(scene.view(), {.within = 1.2, .sort = true, .cell = &cell}) == found.pairs);
      EXPECT_EQ(
          neighbor_list(scene.view(), {.cutoff = 1.2, .cell = &cell, .shifts = true}).i.size(),
          2 * found.pairs.size());
      EXPECT_NEAR(std::ranges::min(nearest(scene.view(), {.cell = &cell}).distance),
                  std::ranges::min(found.distance), 1e-13);
    });
  }
}

}  // namespace
}  // namespace abut::test
