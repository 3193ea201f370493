#include <gmock/gmock.h>

#include "on_device.h"

namespace abut::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

void expect_same(const cuda::Contacts& ours, const Contacts& expected) {
  ASSERT_TRUE(ours.pairs.to_host() == expected.pairs);
  Buffer<std::int32_t> shifts = expected.shifts;
  while (shifts.size() < expected.normal.size()) shifts.push_back(0);
  EXPECT_TRUE(ours.shifts.to_host() == shifts);
  EXPECT_TRUE(ours.distance.to_host() == expected.distance);
  EXPECT_TRUE(ours.normal.to_host() == expected.normal);
  EXPECT_TRUE(ours.point_a.to_host() == expected.points().point_a);
  EXPECT_TRUE(ours.point_b.to_host() == expected.points().point_b);
}

TEST_F(Cuda, PairsAreThoseOfBruteForce) {
  for_each_kind_of_scene([&](Kind kind, int dim, bool is_double, Layout layout) {
    const Scene a = make_scene(kind, dim, is_double, layout, 700, random);
    const Scene b = make_scene(static_cast<Kind>(random() % 3), dim, random() % 2 == 0, layout,
                               static_cast<int>(1 + random() % 1400), random);
    const OnDevice first(a.view());
    const OnDevice second(b.view());
    for (const double within : {0.0, 0.5}) {
      const PairOptions options{.within = within, .sort = true};
      const Buffer<Pair> expected = brute_force(a, nullptr, within);
      EXPECT_TRUE(cuda::pairs(first.view, options).to_host() == expected);
      EXPECT_EQ(cuda::count_pairs(first.view, options), expected.size());
      EXPECT_TRUE(cuda::pairs(first.view, second.view, options).to_host() ==
                  brute_force(a, &b, within));
    }
  });
}

TEST_F(Cuda, ContactsAreTheCpus) {
  for_each_kind_of_scene([&](Kind kind, int dim, bool is_double, Layout layout) {
    const Scene a = make_scene(kind, dim, is_double, layout, 150, random);
    const Scene b = make_scene(static_cast<Kind>(random() % 3), dim, is_double, layout, 90, random);
    const PairOptions options{.within = 0.3, .sort = true};
    const OnDevice first(a.view());
    expect_same(cuda::contacts(first.view, options), contacts(a.view(), options));
    expect_same(cuda::contacts(first.view, OnDevice(b.view()).view, options),
                contacts(a.view(), b.view(), options));
  });
}

TEST_F(Cuda, CellsGiveTheCpusImages) {
  for_each_kind_of_scene([&](Kind kind, int dim, bool is_double, Layout layout) {
    if (kind == Kind::kBoxes || layout >= Layout::kFarAway) return;
    for (const double side : {1.0, 6.0}) {
      const int count = side < 2 ? 12 : 200;
      const Scene a = make_scene(kind, dim, is_double, layout, count, random);
      const Scene b = make_scene(Kind::kBalls, dim, is_double, layout, count + dim - 2, random);
      const Cell cell = make_cell(dim, side, layout != Layout::kLattice, random);
      const PairOptions options{.within = 1, .sort = true, .cell = &cell};
      const OnDevice first(a.view());
      const OnDevice second(b.view());
      EXPECT_TRUE(cuda::pairs(first.view, options).to_host() == pairs(a.view(), options));
      EXPECT_TRUE(cuda::pairs(first.view, second.view, options).to_host() ==
                  pairs(a.view(), b.view(), options));
      expect_same(cuda::contacts(first.view, options), contacts(a.view(), options));
      expect_same(cuda::contacts(first.view, second.view, options),
                  contacts(a.view(), b.view(), options));
    }
  });
}

TEST_F(Cuda, ExtremeScalesKeepThePlainFormula) {
  for (const double factor : {1e-310, 1e-170, 1e-40, 1e140}) {
    for (const Kind kind : {Kind::kPoints, Kind::kBalls, Kind::kBoxes}) {
      Scene scene = make_scene(kind, 3, true, Layout::kClusters, 200, random);
      scene.scale(factor);
      for (const double within : {0.0, factor, 1e160, HUGE_VAL}) {
        EXPECT_TRUE(
            cuda::pairs(OnDevice(scene.view()).view, {.within = within, .sort = true}).to_host() ==
            brute_force(scene, nullptr, within))
            << factor << " " << within;
      }
    }
  }
}

TEST_F(Cuda, LargeScenesRepeatInBoundedMemory) {
  constexpr int kCount = 100'000;
  for (const bool is_double : {false, true}) {
    for (const Layout layout : {Layout::kUniform, Layout::kClusters}) {
      Scene scene = make_scene(Kind::kBalls, 3, is_double, layout, kCount, random);
      for (double& radius : scene.radii) radius = layout == Layout::kUniform ? radius : 0;
      scene.radii[7] = 1e3;
      scene.lo[30] = 1e30;
      scene.round();
      const OnDevice balls(scene.view());
      cuda::peak_memory();
      const Buffer<Pair> found = cuda::pairs(balls.view).to_host();
      const std::size_t input = kCount * std::size_t{is_double ? 32U : 16U};
      EXPECT_LE(cuda::peak_memory(), input + found.size() * sizeof(Pair) + 150 * kCount);
      EXPECT_TRUE(cuda::pairs(balls.view).to_host() == found);
      EXPECT_TRUE(cuda::pairs(balls.view, {.sort = true}).to_host() ==
                  pairs(scene.view(), {.sort = true}));
    }
  }
}

TEST_F(Cuda, TinySets) {
  const std::vector<float> zeros(6);
  for (std::size_t count = 0; count <= 3; ++count) {
    const OnDevice points(Points({{zeros.data(), 2 * count}, 2}));
    EXPECT_EQ(cuda::contacts(points.view).pairs.size(), count * (count - 1) / 2);
    EXPECT_EQ(cuda::count_pairs(points.view, OnDevice(Points({zeros, 2})).view), 3 * count);
  }
}

TEST_F(Cuda, BadInputIsRefused) {
  const auto refused = [](const char* text) {
    return ThrowsMessage<std::invalid_argument>(HasSubstr(text));
  };
  const auto count = [](const Geometry& set, const PairOptions& options = {}) {
    return [=] { cuda::count_pairs(OnDevice(set).view, options); };
  };
  const std::vector<double> ones(12, 1);
  std::vector<double> odd = ones;
  const Cell cell{{1, 0, 0, 1}};
  EXPECT_THAT(count(Points({ones, 4})), refused("the GPU takes up to 3"));
  EXPECT_THAT(count(Points({ones, 2}), {.within = -1}), refused("within must not be negative"));
  EXPECT_THAT(count(Balls({ones, 2}, -1.0)), refused("a: row 0 has a negative radius"));
  EXPECT_THAT(count(Boxes({ones, 2}, {ones, 2}), {.cell = &cell}), refused("points or balls"));
  odd[7] = odd[11] = 1e12;
  EXPECT_THAT(count(Boxes({odd, 2}, {ones, 2})), refused("a: row 3 has lo > hi on axis 1"));
  EXPECT_THAT(count(Points({odd, 2}), {.cell = &cell}), refused("over 1e9 cells away"));
  odd[4] = NAN;
  EXPECT_THAT(count(Points({odd, 2})), refused("a: row 2 has a NaN coordinate"));
  EXPECT_THROW(cuda::contacts(OnDevice(Points({ones, 2})).view, {.within = 1e6, .cell = &cell}),
               OutOfMemory);
  EXPECT_THROW(cuda::Array<double>(std::size_t{1} << 36, {}), OutOfMemory);
  EXPECT_EQ(cuda::count_pairs(OnDevice(Points({ones, 2})).view), 15);
}

}  // namespace
}  // namespace abut::test
