#include <gmock/gmock.h>

#include <numeric>
#include <thread>

#include "parallel/radix_sort.h"
#include "scenes.h"

namespace abut::test {
namespace {

void expect_sound(const Tree& tree, const Scene& scene, int leaf_size) {
  const TreeArrays arrays = tree.arrays();
  const BoundingBoxes bounds = boxes(scene.view());
  const std::size_t dim = scene.dim;
  std::vector<int> seen(scene.size());
  for (std::size_t node = 0; node < arrays.left.size(); ++node) {
    const auto holds = [&](const double* lo, const double* hi) {
      return std::equal(lo, lo + dim, &arrays.node_min[node * dim], std::greater_equal()) &&
             std::equal(hi, hi + dim, &arrays.node_max[node * dim], std::less_equal());
    };
    for (const std::size_t child : {arrays.left[node], arrays.right[node]}) {
      if (arrays.left[node] < 0) break;
      ASSERT_EQ(arrays.parent[child], node);
      ASSERT_TRUE(holds(&arrays.node_min[child * dim], &arrays.node_max[child * dim]));
    }
    ASSERT_LE(arrays.leaf_stop[node] - arrays.leaf_start[node], leaf_size);
    for (int i = arrays.leaf_start[node]; i < arrays.leaf_stop[node]; ++i) {
      const std::size_t row = arrays.leaf_order[i];
      ++seen[row];
      ASSERT_TRUE(holds(&bounds.lo[row * dim], &bounds.hi[row * dim]));
    }
  }
  EXPECT_THAT(seen, testing::Each(1));
  if (leaf_size == 1) {
    EXPECT_EQ(arrays.left.size(), 2 * scene.size() - 1);
  }
}

TEST(Tree, HoldsEveryElementOnceAtAnyLeafSize) {
  std::mt19937 random(1);
  for (const int leaf_size : {1, 2, 15, 16, 17, 100, 256}) {
    for (int layout = 0; layout < static_cast<int>(Layout::kCount); ++layout) {
      SCOPED_TRACE(testing::Message() << "leaf size " << leaf_size << " layout " << layout);
      const int count = layout == 0 ? 9000 : static_cast<int>(1 + random() % 900);
      const Scene scene = make_scene(Kind(random() % 3), static_cast<int>(1 + random() % 4),
                                     random() % 2 == 0, Layout(layout), count, random);
      const Tree tree(scene.view(), leaf_size);
      expect_sound(tree, scene, leaf_size);
      EXPECT_TRUE(pairs(tree, {0.5, true}) == pairs(scene.view(), {0.5, true}));
    }
  }
}

TEST(Tree, RefitsAndRebuildsToOtherGeometry) {
  std::mt19937 random(2);
  Tree tree(make_scene(Kind::kPoints, 3, false, Layout::kUniform, 800, random).view(), 4);
  for (int step = 0; step < 12; ++step) {
    const Scene scene = make_scene(Kind(step % 3), 3, step % 2 == 0, Layout(step % 7), 800, random);
    const Buffer<std::int32_t> order = tree.arrays().leaf_order;
    if (step % 4 == 3) {
      tree.rebuild(scene.view());
    } else {
      tree.refit(scene.view());
      EXPECT_TRUE(tree.arrays().leaf_order == order);
    }
    expect_sound(tree, scene, 4);
    EXPECT_TRUE(pairs(tree, {0.5, true}) == brute_force(scene, nullptr, 0.5));
  }
}

TEST(Tree, IsSearchedAndRebuiltFromSeveralThreads) {
  std::mt19937 random(3);
  const Scene one = make_scene(Kind::kBalls, 2, true, Layout::kUniform, 6000, random);
  const Scene other = make_scene(Kind::kBoxes, 3, false, Layout::kUniform, 5000, random);
  const auto either = testing::AnyOf(count_pairs(one.view()), count_pairs(other.view()));
  Tree tree(one.view());
  const auto work = [&](const Scene& scene) {
    for (int i = 0; i < 20; ++i) {
      tree.rebuild(scene.view());
      EXPECT_THAT(pairs(tree).size(), either);
    }
  };
  const std::jthread second([&] { work(other); });
  work(one);
}

TEST(RadixSort, AgreesWithTheStandardSort) {
  std::mt19937_64 random(4);
  for (const std::size_t size : {0, 1, 24, 25, 1000, 70'000}) {
    for (const Word mask : {Word{0}, Word{3}, Word{0xFF000000FF}, ~Word{0}}) {
      std::vector<Word> words(size);
      for (Word& word : words) word = (random() & mask) >> random() % 2 * 20;
      std::vector<Word> expected = words;
      std::ranges::sort(expected);
      radix_sort(words, std::vector<Word>(size).data());
      EXPECT_EQ(words, expected);
    }
  }
}

}  // namespace
}  // namespace abut::test
