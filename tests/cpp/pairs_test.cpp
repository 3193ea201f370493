#include <gmock/gmock.h>

#include <optional>

#include "scenes.h"
#include "tree/collect.h"

namespace abut::test {
namespace {

constexpr std::array kKinds{Kind::kPoints, Kind::kBalls, Kind::kBoxes};
constexpr int kLayouts = static_cast<int>(Layout::kCount);

// The pairs are right, and in the same order on every instruction set.
void expect_exact(const Scene& a, const Scene* b, double within, Method method = Method::kTree) {
  if (method == Method::kTree && a.dim <= 3) expect_exact(a, b, within, Method::kGrid);
  SCOPED_TRACE(method == Method::kTree ? "tree" : "grid");
  const PairOptions options{.within = within, .method = method};
  Buffer<Pair> first;
  bool is_first = true;
  on_each_instruction_set([&] {
    const Buffer<Pair> found =
        b != nullptr ? pairs(a.view(), b->view(), options) : pairs(a.view(), options);
    if (std::exchange(is_first, false)) first = found;
    EXPECT_TRUE(found == first);
  });
  const Buffer<Pair> expected = brute_force(a, b, within);
  sort_pairs(first);
  ASSERT_EQ(first.size(), expected.size());
  EXPECT_TRUE(first == expected);
}

class PairsInDimension : public testing::TestWithParam<int> {};

TEST_P(PairsInDimension, OneSetAgreesWithBruteForce) {
  std::mt19937 random(GetParam());
  for (const Kind kind : kKinds) {
    for (int variant = 0; variant < 4 * kLayouts; ++variant) {
      SCOPED_TRACE(testing::Message()
                   << "kind " << static_cast<int>(kind) << " variant " << variant);
      const Scene scene = make_scene(kind, GetParam(), variant % 2 == 0, Layout(variant / 4),
                                     static_cast<int>(random() % 700), random);
      expect_exact(scene, nullptr, variant % 4 < 2 ? 0 : random() % 2 == 0 ? 0.5 : 1.1);
    }
  }
}

TEST_P(PairsInDimension, TwoSetsOfAnyKindsAgreeWithBruteForce) {
  std::mt19937 random(100 + GetParam());
  for (int variant = 0; variant < 9 * 2 * kLayouts; ++variant) {
    SCOPED_TRACE(variant);
    const auto make = [&](Kind kind) {
      return make_scene(kind, GetParam(), random() % 2 == 0, Layout(variant / 18),
                        static_cast<int>(random() % 400), random);
    };
    const Scene a = make(kKinds[variant % 3]);
    const Scene b = make(kKinds[variant / 3 % 3]);
    expect_exact(a, &b, variant / 9 % 2 == 0 ? 0 : 0.5);
  }
}

INSTANTIATE_TEST_SUITE_P(Pairs, PairsInDimension, testing::Values(1, 2, 3, 4, 17));

TEST(Pairs, AreExactAtEveryMagnitude) {
  std::mt19937 random(1);
  for (const double scale : {1e-320, 1e-200, 1e-162, 1e-150, 1e-44, 1e-22, 1e19, 1e24, 1e135}) {
    for (int variant = 0; variant < 12; ++variant) {
      SCOPED_TRACE(testing::Message() << scale << " variant " << variant);
      const bool is_double = variant % 2 == 0 || scale < 1e-45 || scale > 1e30;
      Scene scene = make_scene(kKinds[variant % 3], 3, is_double,
                               variant < 6 ? Layout::kTenths : Layout::kGiants, 300, random);
      scene.scale(scale);
      expect_exact(scene, nullptr, random() % 2 == 0 ? 0 : scale);
    }
  }
  Scene huge = make_scene(Kind::kPoints, 2, true, Layout::kLattice, 300, random);
  huge.scale(1.7e307);
  for (const double within : {0.0, 1e154, 1e155, 1e307, HUGE_VAL})
    expect_exact(huge, nullptr, within);
}

TEST(Pairs, SpanManyTasksExactly) {
  std::mt19937 random(2);
  for (const Layout layout : {Layout::kUniform, Layout::kGiants, Layout::kLattice}) {
    const Scene a = make_scene(Kind::kBalls, 3, true, layout, 5000, random);
    const Scene b = make_scene(Kind::kBoxes, 3, false, layout, 4500, random);
    expect_exact(b, nullptr, 0);
    expect_exact(a, &b, 0.5);
  }
}

TEST(Pairs, HaveOneOrderOnAnyThreadsAndInAnyPieces) {
  std::mt19937 random(3);
  for (const auto& [layout, count] : {std::pair{Layout::kGiants, 20'000},
                                      {Layout::kUniform, 150'000},
                                      {Layout::kDuplicates, 7'000}}) {
    const Scene scene = make_scene(Kind::kPoints, 2, false, layout, count, random);
    const PairOptions options{.within = 1};
    set_threads(1);
    const Buffer<Pair> expected = pairs(scene.view(), options);
    set_threads(0);
    EXPECT_TRUE(pairs(scene.view(), options) == expected);
    EXPECT_EQ(count_pairs(scene.view(), options), expected.size());

    PairStream stream = iter_pairs(scene.view(), options);
    Buffer<Pair> piece;
    std::size_t taken = 0;
    for (std::size_t chunk = 1; stream.next(piece, chunk);
         chunk = 1 + random() % (1 << random() % 19)) {
      ASSERT_EQ(piece.size(), std::min(chunk, expected.size() - taken));
      ASSERT_TRUE(std::equal(piece.begin(), piece.end(), expected.begin() + taken));
      taken += piece.size();
    }
    EXPECT_EQ(taken, expected.size());
  }
}

TEST(Pairs, ReuseTheCallersBuffer) {
  const std::vector<std::array<float, 2>> points{{0, 0}, {1, 0}, {5, 0}, {5, 1}};
  Buffer<Pair> out(100);
  const Pair* const memory = out.data();
  pairs(out, Points(points), {.within = 1.5, .sort = true});
  EXPECT_THAT(out, testing::ElementsAre(Pair{0, 1}, Pair{2, 3}));
  EXPECT_EQ(out.data(), memory);
}

TEST(Pairs, TakeAnotherExactTest) {
  class EvenRows : public ExactTest {
    void narrow(const Sides& sides, double within, std::span<Match> matches,
                std::span<const std::uint32_t> doubtful) const override {
      element_test().narrow(sides, within, matches, doubtful);
      for (Match& match : matches) {
        for (int lane = 0; lane < kPacketSize; ++lane) {
          if ((match.lanes >> lane & 1) == 0) continue;
          const int rows =
              sides.own->order[sides.base + match.packet + lane] | sides.other->order[match.other];
          match.lanes ^= rows % 2 << lane;
        }
      }
    }
  };
  std::mt19937 random(4);
  const Scene scene = make_scene(Kind::kBalls, 3, true, Layout::kUniform, 1000, random);
  const EvenRows test;
  Search search = prepare(scene.view(), nullptr, 0.5);
  search.test = &test;
  Buffer<Pair> found;
  collect(found, search, true);
  Buffer<Pair> expected;
  for (const Pair& pair : brute_force(scene, nullptr, 0.5)) {
    if ((pair[0] | pair[1]) % 2 == 0) expected.push_back(pair);
  }
  ASSERT_FALSE(expected.empty());
  EXPECT_TRUE(found == expected);
}

TEST(Pairs, NameTheFirstBadRow) {
  std::mt19937 random(5);
  const Scene good = make_scene(Kind::kBalls, 3, true, Layout::kUniform, 10, random);
  for (const int row : {0, 1, 3071, 3072, 19'999}) {
    Scene scene = make_scene(Kind::kBalls, 3, row % 2 == 0, Layout::kUniform, 20'000, random);
    scene.lo[3 * row + 2] = scene.lo.back() = NAN;
    scene.round();
    on_each_instruction_set([&] {
      EXPECT_THAT([&] { pairs(good.view(), scene.view()); },
                  testing::ThrowsMessage<std::invalid_argument>("b: row " + std::to_string(row) +
                                                                " has a NaN coordinate"));
    });
  }
}

TEST(Pairs, StopWhenInterrupted) {
  struct Stop : std::exception {};
  const std::vector<std::array<double, 3>> points(1'000'000);
  EXPECT_THROW(run_interruptibly([&] { count_pairs(Points(points)); }, [] { throw Stop(); }), Stop);
}

}  // namespace
}  // namespace abut::test
