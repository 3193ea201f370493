// A step of a scene that is edited: abut's hash grid, and Bullet's dynamic tree.
#include <BulletCollision/BroadphaseCollision/btDbvtBroadphase.h>

#include <memory>
#include <random>
#include <vector>

#include "abut/abut.h"
#include "timing.h"

namespace {

abut::Boxes boxes_of(const float* lo, const float* hi, std::size_t count, int dim) {
  return {{{lo, count * dim}, dim}, {{hi, count * dim}, dim}};
}

btVector3 corner(const float* numbers, std::size_t row, int dim) {
  return {numbers[row * dim], numbers[row * dim + 1], dim == 3 ? numbers[row * dim + 2] : 0};
}

abut::HashGrid grid;  // NOLINT(bugprone-throwing-static-initialization)
std::uint64_t grid_answer = 0;
std::unique_ptr<btDbvtBroadphase> bullet;
std::vector<btBroadphaseProxy*> proxies;

}  // namespace

extern "C" {

Timing grid_start(const float* lo, const float* hi, int count, int dim) {
  grid = abut::HashGrid({.dim = dim});
  grid.insert(boxes_of(lo, hi, count, dim));
  grid_answer = answer_of(grid.changes().began);
  return {0, grid_answer};
}

Timing grid_step(const std::int64_t* ids, const float* lo, const float* hi, int count, int dim) {
  abut::PairChanges changes;
  const double seconds = seconds_of([&] {
    grid.move({ids, static_cast<std::size_t>(count)}, boxes_of(lo, hi, count, dim));
    changes = grid.changes();
  });
  grid_answer += answer_of(changes.began) - answer_of(changes.ended);
  return {seconds, grid_answer};
}

/// The mean of one insert (0), move (1) or remove (2), each a call of its own.
Timing grid_single(const float* lo, const float* hi, int count, int dim, int which) {
  constexpr int kCalls = 2000;
  static std::mt19937 random;
  const auto box = [&](std::size_t row) {
    return boxes_of(lo + row * dim, hi + row * dim, 1, dim);
  };
  std::vector<std::int64_t> ids(kCalls);
  std::array<double, 3> seconds{};
  const std::size_t first = random() % (count - 2 * kCalls);
  seconds[0] = seconds_of([&] {
    for (int i = 0; i < kCalls; ++i) ids[i] = grid.insert(box(first + i))[0];
  });
  seconds[1] = seconds_of([&] {
    for (int i = 0; i < kCalls; ++i)
      grid.move(std::array<std::int64_t, 1>{static_cast<std::int64_t>(random() % count)},
                box(first + kCalls + i));
  });
  std::ranges::shuffle(ids, random);
  grid.changes();
  seconds[2] = seconds_of([&] {
    for (const std::int64_t& id : ids) grid.remove({&id, 1});
  });
  return {seconds[which] / kCalls, 0};
}

Timing bullet_start(const float* lo, const float* hi, int count, int dim) {
  bullet.reset();
  for (btBroadphaseProxy* proxy : proxies) btAlignedFree(proxy);
  bullet = std::make_unique<btDbvtBroadphase>();
  proxies.resize(count);
  for (std::size_t row = 0; row < proxies.size(); ++row) {
    proxies[row] =
        bullet->createProxy(corner(lo, row, dim), corner(hi, row, dim), 0, nullptr, 1, 1, nullptr);
  }
  for (int i = 0; i < 3; ++i) bullet->calculateOverlappingPairs(nullptr);
  bullet->optimize();
  return {};
}

/// Bullet's pairs are those of padded boxes. They are narrowed to the true ones off the clock.
Timing bullet_step(const std::int64_t* ids, const float* lo, const float* hi, int count, int dim,
                   int deferred) {
  bullet->m_deferedcollide = deferred != 0;
  const double seconds = seconds_of([&] {
    for (int i = 0; i < count; ++i)
      bullet->setAabb(proxies[ids[i]], corner(lo, i, dim), corner(hi, i, dim), nullptr);
    bullet->calculateOverlappingPairs(nullptr);
  });
  std::vector<abut::IdPair> found;
  const btBroadphasePairArray& pairs = bullet->getOverlappingPairCache()->getOverlappingPairArray();
  for (int i = 0; i < pairs.size(); ++i) {
    const btBroadphaseProxy& a = *pairs[i].m_pProxy0;
    const btBroadphaseProxy& b = *pairs[i].m_pProxy1;
    if (TestAabbAgainstAabb2(a.m_aabbMin, a.m_aabbMax, b.m_aabbMin, b.m_aabbMax))
      found.push_back({a.getUid() - 1, b.getUid() - 1});
  }
  return {seconds, answer_of(found)};
}
}
