#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "abut/abut.h"

namespace abut {
namespace {

std::vector<double> lattice_points(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> numbers(3 * count);
  for (double& number : numbers) number = static_cast<double>(random() % 30);
  return numbers;
}

// The sizes reach the unsorted, the probing and the threaded searches.
TEST(Proximity, NearestTouchesAndPairsAgreeWithBruteForce) {
  for (const auto& [site_count, query_count] : {std::pair{90, 10}, {9000, 20}, {3000, 5000}}) {
    const std::vector<double> x = lattice_points(site_count, 1);
    const std::vector<double> y = lattice_points(query_count, 2);
    const Points sites({x, 3});
    const Points queries({y, 3});
    const Nearest found = nearest(sites, queries);
    const Buffer<bool> touching = touches(queries, sites, 1);
    std::uint64_t near = 0;
    for (int i = 0; i < query_count; ++i) {
      std::pair best{1e9, -1};
      for (int j = 0; j < site_count; ++j) {
        double squared = 0;
        for (int k = 0; k < 3; ++k)
          squared += (x[3 * j + k] - y[3 * i + k]) * (x[3 * j + k] - y[3 * i + k]);
        best = std::min(best, {squared, j});
        near += squared <= 1 ? 1 : 0;
      }
      ASSERT_EQ(found.index[i], best.second);
      ASSERT_EQ(touching[i], best.first <= 1);
    }
    EXPECT_EQ(pairs(sites, queries, {.within = 1}).size(), near);
  }
}

}  // namespace
}  // namespace abut
