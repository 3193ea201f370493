#include <set>

#include "scenes.h"

namespace abut::test {
namespace {

TEST(HashGrid, ChangesAddUpToThePairsOfEveryLayout) {
  std::mt19937 random(5);
  for (int variant = 0; variant < 3 * static_cast<int>(Layout::kCount); ++variant) {
    SCOPED_TRACE(variant);
    const int dim = variant % 3 + 1;
    HashGrid grid({.dim = dim, .within = variant % 2 * 0.3});
    std::vector<std::int64_t> ids;
    std::set<IdPair> reported;
    for (int turn = 0; turn < 30; ++turn) {
      const std::size_t count =
          turn == 0 ? 400 : std::min<std::size_t>(1 + random() % 30, ids.size());
      const Scene scene = make_scene(Kind(random() % 3), dim, turn % 2 == 0, Layout(variant / 3),
                                     static_cast<int>(count), random);
      std::ranges::shuffle(ids, random);
      if (turn % 3 == 0) {
        std::ranges::copy(grid.insert(scene.view()), std::back_inserter(ids));
      } else if (turn % 3 == 1) {
        grid.move(std::span(ids).last(count), scene.view());
      } else {
        grid.remove(std::span(ids).last(count));
        ids.resize(ids.size() - count);
      }
      const PairChanges changes = grid.changes();
      for (const IdPair& pair : changes.began) ASSERT_TRUE(reported.insert(pair).second);
      for (const IdPair& pair : changes.ended) ASSERT_EQ(reported.erase(pair), 1U);
    }
    Buffer<IdPair> all = grid.pairs();
    std::ranges::sort(all);
    EXPECT_TRUE(std::ranges::equal(all, reported));
  }
}

}  // namespace
}  // namespace abut::test
