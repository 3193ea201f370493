// All that a world remembers from one step to the next.
#pragma once

#include <cstdint>
#include <memory>

#include "abut/world.h"

namespace abut {

/// A ball's row, or the complement (~) of an obstacle's.
using Partner = std::int32_t;

struct BallTable {
  Buffer<std::int64_t> ids;  ///< rising
  Buffer<double> positions, velocities, spins, forces;
  Buffer<double> radii, masses, restitution, friction;

  std::size_t size() const { return ids.size(); }

  /// Calls `visit(name, column, numbers in a row)`.
  template <class Table, class Visit>
  void for_each_column(this Table& table, int dim, const Visit& visit) {
    visit("ids", table.ids, 1);
    visit("positions", table.positions, dim);
    visit("velocities", table.velocities, dim);
    visit("spins", table.spins, spin_size(dim));
    visit("forces", table.forces, dim);
    visit("radii", table.radii, 1);
    visit("masses", table.masses, 1);
    visit("restitution", table.restitution, 1);
    visit("friction", table.friction, 1);
  }
};

/// What a ball can touch.
enum class Touched : std::uint8_t { kBall, kRect, kCircle, kOther, kWall };

/// Boxes grown by a radius. The first 2 D rows are the bounds, as half-spaces with negative ids.
struct ObstacleTable {
  Buffer<std::int64_t> ids;  ///< rising, but the triangles of a posed mesh share one
  Buffer<Touched> kinds;
  Buffer<double> lo, hi, radii, friction;

  std::size_t size() const { return ids.size(); }

  template <class Table, class Visit>
  void for_each_column(this Table& table, int dim, const Visit& visit) {
    visit("obstacle_ids", table.ids, 1);
    visit("obstacle_kinds", table.kinds, 1);
    visit("obstacle_lo", table.lo, dim);
    visit("obstacle_hi", table.hi, dim);
    visit("obstacle_radii", table.radii, 1);
    visit("obstacle_friction", table.friction, 1);
  }
};

/// The records of the obstacles of the kind `kOther`, in their order (see `pieces.h`).
struct PieceTable {
  Buffer<std::int64_t> ids;  ///< of the obstacle that each number belongs to
  Buffer<double> numbers;

  std::size_t size() const { return ids.size(); }

  template <class Table, class Visit>
  void for_each_column(this Table& table, int /*dim*/, const Visit& visit) {
    visit("piece_ids", table.ids, 1);
    visit("piece_numbers", table.numbers, 1);
  }
};

/// The contacts that bore a load when the last step ended. The next one starts from their forces.
struct LoadTable {
  Buffer<std::int32_t> owners;  ///< the smaller ball, which has few larger neighbours
  Buffer<Partner> partners;
  /// Normal, and then D tangential: the relative acceleration that it gives, in `Scene::load_unit`.
  Buffer<float> forces;

  std::size_t size() const { return owners.size(); }

  template <class Table, class Visit>
  void for_each_column(this Table& table, int dim, const Visit& visit) {
    visit("load_owners", table.owners, 1);
    visit("load_partners", table.partners, 1);
    visit("load_forces", table.forces, dim + 1);
  }
};

/// The impulses of the last step. A pair may have several rows.
struct TouchTable {
  Buffer<Touched> kinds;
  Buffer<std::int64_t> ids;
  Buffer<double> impulses;  ///< on the first

  std::size_t size() const { return kinds.size(); }

  template <class Table, class Visit>
  void for_each_column(this Table& table, int dim, const Visit& visit) {
    visit("touch_kinds", table.kinds, 1);
    visit("touch_ids", table.ids, 2);
    visit("touch_impulses", table.impulses, dim);
  }
};

struct Scene {
  int dim = 0;
  double time = 0;
  Buffer<double> gravity;
  std::int64_t next_ball_id = 0;
  std::int64_t next_obstacle_id = 0;
  double load_unit = 1;

  std::shared_ptr<BallTable> balls = std::make_shared<BallTable>();  // users may hold it
  ObstacleTable obstacles;
  PieceTable pieces;
  LoadTable loads;
  TouchTable touches;

  int wall_count() const { return 2 * dim; }
  double lower_bound(int axis) const { return obstacles.hi[2 * axis * dim + axis]; }
  double upper_bound(int axis) const { return obstacles.lo[(2 * axis + 1) * dim + axis]; }
};

template <class Table>
void resize(Table& table, int dim, std::size_t rows) {
  table.for_each_column(dim,
                        [&](const char*, auto& column, int width) { column.resize(rows * width); });
}

}  // namespace abut
