#include "abut/world.h"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <stdexcept>

#include "parallel/interrupt.h"
#include "world/archive.h"
#include "world/edit.h"
#include "world/stepper.h"

namespace abut {
namespace {

// Adds up the rows of each pair.
WorldContacts summarise(const Scene& scene) {
  const TouchTable& touches = scene.touches;
  const std::size_t dim = scene.dim;
  WorldContacts out;
  out.wall_impulses.resize(2 * dim);
  std::ranges::fill(out.wall_impulses, 0);
  struct Entry {
    std::array<std::int64_t, 2> ids;
    std::size_t row;
    auto operator<=>(const Entry&) const = default;
  };
  Buffer<Entry> entries;
  for (std::size_t row = 0; row < touches.size(); ++row) {
    Entry entry{{touches.ids[2 * row], touches.ids[2 * row + 1]}, row};
    if (touches.kinds[row] == Touched::kWall) {
      const std::size_t wall = entry.ids[1] + scene.wall_count();
      out.wall_impulses[wall] += std::abs(touches.impulses[row * dim + wall / 2]);
      continue;
    }
    if (touches.kinds[row] == Touched::kBall) std::ranges::sort(entry.ids);
    entries.push_back(entry);
  }
  std::sort(entries.begin(), entries.end());
  const std::array lists{&out.ball_ball, &out.ball_rect, &out.ball_circle, &out.ball_other};
  for (const auto& [ids, row] : entries) {
    ContactList& list = *lists[static_cast<std::size_t>(touches.kinds[row])];
    if (list.ids.empty() || list.ids.end()[-1] != ids) {
      list.ids.push_back(ids);
      for (std::size_t k = 0; k < dim; ++k) list.impulses.push_back(0);
    }
    const double sign = ids[0] == touches.ids[2 * row] ? 1 : -1;
    for (std::size_t k = 0; k < dim; ++k) {
      (list.impulses.end() - dim)[k] += sign * touches.impulses[row * dim + k];
    }
  }
  return out;
}

}  // namespace

struct World::State {
  Scene scene;
  Stepper stepper{scene};
  std::recursive_mutex mutex{};  // a signal handler may look at the world between two steps
};

World::World(const WorldOptions& options) : state_(new State{make_scene(options)}) {}
World::World(World&& other) noexcept = default;
World& World::operator=(World&& other) noexcept = default;
World::~World() = default;

Buffer<std::int64_t> World::add_balls(const Balls& balls, const BallOptions& options) {
  const std::lock_guard lock(state_->mutex);
  state_->stepper.loads_changed();
  return abut::add_balls(state_->scene, balls, options);
}

Buffer<std::int64_t> World::add_obstacles(const Operand& geometry, PerRow friction) {
  const std::lock_guard lock(state_->mutex);
  state_->stepper.obstacles_changed();
  return abut::add_obstacles(state_->scene, geometry, friction);
}

void World::remove_balls(std::span<const std::int64_t> ids) {
  const std::lock_guard lock(state_->mutex);
  state_->stepper.flush_touches();
  state_->stepper.loads_changed();
  abut::remove_balls(state_->scene, ids);
}

void World::remove_obstacles(std::span<const std::int64_t> ids) {
  const std::lock_guard lock(state_->mutex);
  state_->stepper.flush_touches();
  state_->stepper.loads_changed();
  state_->stepper.obstacles_changed();
  abut::remove_obstacles(state_->scene, ids);
}

void World::step(double dt, std::size_t steps) {
  if (!(dt >= 1e-50 && dt <= 1e50))
    throw std::invalid_argument("dt must be positive: from 1e-50 to 1e50");
  for (std::size_t i = 0; i < steps; ++i) {
    if (i != 0) poll_interrupt();
    const std::lock_guard lock(state_->mutex);
    state_->stepper.advance(dt);
  }
}

int World::dim() const { return state_->scene.dim; }

double World::time() const {
  const std::lock_guard lock(state_->mutex);
  return state_->scene.time;
}

WorldOptions World::options() const {
  const std::lock_guard lock(state_->mutex);
  const Scene& scene = state_->scene;
  WorldOptions options{
      {}, {}, {scene.gravity.begin(), scene.gravity.end()}, scene.obstacles.friction[0]};
  for (int k = 0; k < scene.dim; ++k) {
    options.lo.push_back(scene.lower_bound(k));
    options.hi.push_back(scene.upper_bound(k));
  }
  return options;
}

BallArrays World::balls() {
  const std::lock_guard lock(state_->mutex);
  BallTable& table = *state_->scene.balls;
  return {table.positions, table.velocities, table.spins,  table.forces,
          table.ids,       table.radii,      table.masses, state_->scene.balls};
}

WorldContacts World::contacts() const {
  const std::lock_guard lock(state_->mutex);
  state_->stepper.flush_touches();
  return summarise(state_->scene);
}

void World::save(const std::filesystem::path& path) const {
  const std::lock_guard lock(state_->mutex);
  state_->stepper.flush_touches();
  save_scene(state_->scene, path);
}

World World::load(const std::filesystem::path& path) {
  World world({{0}, {1}});
  world.state_->scene = load_scene(path);
  return world;
}

}  // namespace abut
