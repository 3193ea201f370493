#include <atomic>
#include <cstdlib>

#include "scenes.h"

#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define ABUT_COUNTS_ALLOCATIONS
namespace {
std::atomic<std::size_t> allocations{0};
}

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's own names
extern "C" void* __libc_malloc(std::size_t size);
extern "C" void* __libc_realloc(void* ptr, std::size_t size);
// NOLINTEND(bugprone-reserved-identifier)
extern "C" void* malloc(std::size_t size) noexcept { return ++allocations, __libc_malloc(size); }
extern "C" void* realloc(void* ptr, std::size_t size) noexcept {
  return ++allocations, __libc_realloc(ptr, size);
}
#endif

namespace abut::test {
namespace {

// Balls of mixed sizes that overlap each other, the obstacles and the bounds.
World crowded_world(int dim, int count, double restitution) {
  std::mt19937 random(dim);
  Scene balls = make_scene(Kind::kBalls, dim, true, Layout::kUniform, count, random);
  for (double& radius : balls.radii) radius = radius * 0.4 + 0.15;
  balls.radii[0] = 2.5;
  const double half = std::pow(count, 1.0 / dim) / 2 + 2;
  std::vector<double> gravity(dim);
  gravity.back() = restitution < 1 ? -9.81 : 0;
  World world({std::vector(dim, -half), std::vector(dim, half), gravity, 0.2 * (1 - restitution)});
  world.add_balls(
      Balls({balls.lo, dim}, balls.radii),
      {.velocities = balls.lo, .restitution = restitution, .friction = 1 - restitution});
  for (const Kind kind : {Kind::kBoxes, Kind::kBalls}) {
    world.add_obstacles(make_scene(kind, dim, false, Layout::kUniform, 10, random).view());
  }
  return world;
}

TEST(World, HasTheSameBytesOnEveryInstructionSetAndAfterLoading) {
  for (const int dim : {1, 2, 3, 5}) {
    const std::filesystem::path path = testing::TempDir() + "abut_world.npy";
    std::vector<std::vector<double>> runs;
    on_each_instruction_set([&] {
      set_threads(static_cast<int>(runs.size() % 2) + 1);
      World world = crowded_world(dim, dim == 2 ? 7000 : 300, 0.4);
      world.step(0.005, 3);
      world.remove_balls(std::array<std::int64_t, 2>{3, 9});
      world.remove_obstacles(std::array<std::int64_t, 1>{4});
      if (!runs.empty()) {
        world.save(path);
        world = World::load(path);
      }
      world.step(0.005, 3);
      const Buffer<double> impulses = world.contacts().ball_ball.impulses;
      EXPECT_FALSE(impulses.empty());
      runs.emplace_back(impulses.begin(), impulses.end());
      std::ranges::copy(world.balls().positions, std::back_inserter(runs.back()));
      EXPECT_TRUE(runs.back() == runs.front());
    });
    std::filesystem::remove(path);
  }
  set_threads(0);
}

#ifdef ABUT_COUNTS_ALLOCATIONS
TEST(World, AllocatesNothingOnceSteady) {
  for (const double restitution : {0.2, 1.0}) {
    World world = crowded_world(2, 7000, restitution);
    world.step(1.0 / 60, 500);
    int clean_steps = 0;
    for (int step = 0; step < 100; ++step) {
      const std::size_t before = allocations;
      world.step(1.0 / 60);
      clean_steps += allocations == before ? 1 : 0;
    }
    EXPECT_GE(clean_steps, 90);  // a list may still set a new record
  }
}
#endif

}  // namespace
}  // namespace abut::test
