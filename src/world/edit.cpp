#include "world/edit.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>
#include <string>

#include "geometry/element.h"
#include "solid/surface.h"
#include "world/pieces.h"

namespace abut {
namespace {

using std::invalid_argument;
using std::to_string;

struct Allowed {
  double least, most;
  const char* words;
};

// These keep products of a few such numbers inside float64.
constexpr Allowed kPositive{1e-100, 1e100, "from 1e-100 to 1e100"};
constexpr Allowed kFinite{-1e100, 1e100, "finite, and at most 1e100"};
constexpr Allowed kShare{0, 1, "from 0 to 1"};
constexpr Allowed kFriction{0, 1e6, "from 0 to 1e6"};

template <class Value>
void require(const std::string& name, std::size_t rows, int width, Allowed allowed,
             const Value& value) {
  for (std::size_t i = 0; i < rows * width; ++i) {
    if (value(i) >= allowed.least && value(i) <= allowed.most) continue;
    throw invalid_argument(name + (rows > 1 ? ": row " + to_string(i / width) : "") + " must be " +
                           allowed.words);
  }
}

void require_rows(const std::string& name, std::size_t rows, int width, Allowed allowed,
                  const PerRow& values) {
  if (!values.is_single() && values.size() != rows * width) {
    throw invalid_argument(name + " has " + to_string(values.size()) + " numbers, not " +
                           to_string(rows * width));
  }
  require(name, values.is_single() ? 1 : rows, values.is_single() ? 1 : width, allowed,
          [&](std::size_t i) { return values[i]; });
}

void require_fit(const Scene& scene, const Geometry& geometry, const char* name, std::size_t have) {
  if (geometry.dim() != scene.dim) {
    throw invalid_argument(std::string(name) + " has " + to_string(geometry.dim()) +
                           " dimensions, but the world has " + to_string(scene.dim));
  }
  if (have + geometry.size() > kMaxBalls) {
    throw invalid_argument("a world holds at most " + to_string(kMaxBalls) +
                           " balls, and as many obstacles");
  }
  check(geometry, name);
}

double volume_of(double radius, int dim) {
  double volume = dim % 2 == 0 ? 1 : 2 * radius;
  for (int d = dim % 2 + 2; d <= dim; d += 2) volume *= 2 * std::numbers::pi / d * radius * radius;
  return volume;
}

// Arrays that a user holds must not move.
BallTable& own_balls(Scene& scene) {
  if (scene.balls.use_count() > 1) scene.balls = std::make_shared<BallTable>(*scene.balls);
  return *scene.balls;
}

// Appends rows with fresh ids, and returns those.
template <class Table>
Buffer<std::int64_t> grow(Table& table, int dim, std::size_t count, std::int64_t& next_id) {
  Buffer<std::int64_t> ids(count);
  const std::size_t first = table.size();
  try {
    resize(table, dim, first + count);
  } catch (...) {
    resize(table, dim, first);
    throw;
  }
  for (std::size_t i = 0; i < count; ++i) ids[i] = table.ids[first + i] = next_id++;
  return ids;
}

// Each row's place once `ids` are gone, or -1.
Buffer<std::int32_t> places_without(const Buffer<std::int64_t>& all,
                                    std::span<const std::int64_t> ids, const char* noun) {
  Buffer<std::int32_t> places(all.size());
  std::ranges::fill(places, 0);
  for (const std::int64_t id : ids) {
    const std::size_t row = std::ranges::lower_bound(all, id) - all.begin();
    if (id < 0 || row == all.size() || all[row] != id) {
      throw invalid_argument("ids: there is no " + std::string(noun) + " " + to_string(id));
    }
    if (places[row] < 0) throw invalid_argument("ids: " + to_string(id) + " is repeated");
    std::fill(&places[row], places.begin() + (std::ranges::upper_bound(all, id) - all.begin()), -1);
  }
  std::int32_t next = 0;
  for (std::int32_t& place : places) place = place < 0 ? -1 : next++;
  return places;
}

template <class Table, class Keep>
void keep_rows(Table& table, int dim, const Keep& keep) {
  const std::size_t rows = table.size();
  table.for_each_column(dim, [&](const char*, auto& column, int width) {
    std::size_t size = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      for (int k = 0; k < width && keep(row); ++k) column[size++] = column[row * width + k];
    }
    column.resize(size);
  });
}

// `renumber` gives a `Partner` its new value, and returns whether it is still there.
template <class Renumber>
void renumber_loads(Scene& scene, const Renumber& renumber) {
  LoadTable& loads = scene.loads;
  Buffer<bool> kept(loads.size());
  for (std::size_t i = 0; i < loads.size(); ++i) {
    kept[i] = renumber(loads.owners[i]) && renumber(loads.partners[i]);
  }
  keep_rows(loads, scene.dim, [&](std::size_t i) { return kept[i]; });
}

Buffer<std::int64_t> add_pieces(Scene& scene, const Solids& solids, PerRow friction) {
  ObstacleTable table = scene.obstacles;
  PieceTable pieces = scene.pieces;
  Buffer<std::int64_t> ids(solids.size());
  for (std::size_t i = 0; i < solids.size(); ++i) {
    ids[i] = scene.next_obstacle_id + static_cast<std::int64_t>(i);
    const auto add = [&](const Solid& piece) {
      encode_piece(piece, pieces.numbers);
      while (pieces.ids.size() < pieces.numbers.size()) pieces.ids.push_back(ids[i]);
      const Bounds3 bounds = piece.bounds();
      table.ids.push_back(ids[i]);
      table.kinds.push_back(Touched::kOther);
      table.radii.push_back(0);
      table.friction.push_back(friction[i]);
      for (int k = 0; k < scene.dim; ++k) {
        table.lo.push_back(bounds.lo[k]);
        table.hi.push_back(bounds.hi[k]);
      }
    };
    const Solid body = solids[i];
    if (body.form != Form::kMesh) add(body);
    for (std::int32_t at = 0; body.form == Form::kMesh && at < body.shape->surface->nodes()[0].end;
         ++at) {
      std::array<Vec3, 3> corners = body.shape->surface->triangle_at(at);
      for (Vec3& corner : corners) corner = body.position + body.turned(corner);
      add(Solid::of_triangle(corners));
    }
  }
  scene.obstacles = std::move(table);
  scene.pieces = std::move(pieces);
  scene.next_obstacle_id += static_cast<std::int64_t>(ids.size());
  return ids;
}

}  // namespace

Scene make_scene(const WorldOptions& options) {
  const std::size_t dim = options.lo.size();
  if (dim < 1 || dim > kMaxWorldDim || options.hi.size() != dim) {
    throw invalid_argument("bounds must be two corners of 1 to " + to_string(kMaxWorldDim) +
                           " numbers each");
  }
  Scene scene;
  scene.dim = static_cast<int>(dim);
  const PerRow gravity = options.gravity.empty() ? PerRow(0.0) : PerRow(options.gravity);
  require_rows("gravity", 1, scene.dim, kFinite, gravity);
  require_rows("wall_friction", 1, 1, kFriction, options.wall_friction);

  ObstacleTable& walls = scene.obstacles;
  std::int64_t next_id = -scene.wall_count();
  grow(walls, scene.dim, 2 * dim, next_id);
  std::ranges::fill(walls.kinds, Touched::kWall);
  std::ranges::fill(walls.lo, -kInfinity);
  std::ranges::fill(walls.hi, kInfinity);
  std::ranges::fill(walls.radii, 0);
  std::ranges::fill(walls.friction, options.wall_friction);
  for (std::size_t k = 0; k < dim; ++k) {
    if (!(options.lo[k] < options.hi[k])) {
      throw invalid_argument("bounds: lo must be below hi on axis " + to_string(k));
    }
    walls.hi[2 * k * dim + k] = options.lo[k];
    walls.lo[(2 * k + 1) * dim + k] = options.hi[k];
    scene.gravity.push_back(gravity[k]);
  }
  return scene;
}

Buffer<std::int64_t> add_balls(Scene& scene, const Balls& balls, const BallOptions& options) {
  const std::size_t count = balls.size();
  const int dim = scene.dim;
  const bool by_volume = !options.masses.is_single() && options.masses.size() == 0;
  const auto mass = [&](std::size_t i) {
    return by_volume ? volume_of(balls.radius(i), dim) : options.masses[i];
  };
  require_fit(scene, balls, "centers", scene.balls->size());
  require("centers", count, dim, kFinite, [&](std::size_t i) { return balls.lo()[i]; });
  require("radii", count, 1, kPositive, [&](std::size_t i) { return balls.radius(i); });
  require_rows("velocities", count, dim, kFinite, options.velocities);
  by_volume ? require("masses at unit density", count, 1, kPositive, mass)
            : require_rows("masses", count, 1, kPositive, options.masses);
  require_rows("restitution", count, 1, kShare, options.restitution);
  require_rows("friction", count, 1, kFriction, options.friction);

  BallTable& table = own_balls(scene);
  const std::size_t first = table.size();
  Buffer<std::int64_t> ids = grow(table, dim, count, scene.next_ball_id);
  std::fill(table.spins.begin() + first * spin_size(dim), table.spins.end(), 0);
  std::fill(table.forces.begin() + first * dim, table.forces.end(), 0);
  for (std::size_t i = 0; i < count * dim; ++i) {
    table.positions[first * dim + i] = balls.lo()[i];
    table.velocities[first * dim + i] = options.velocities[i];
  }
  for (std::size_t i = 0; i < count; ++i) {
    table.radii[first + i] = balls.radius(i);
    table.masses[first + i] = mass(i);
    table.restitution[first + i] = options.restitution[i];
    table.friction[first + i] = options.friction[i];
  }
  return ids;
}

Buffer<std::int64_t> add_obstacles(Scene& scene, const Operand& operand, PerRow friction) {
  const OwnedGeometry elements = operand.elements();
  const Geometry& geometry = elements.view;
  ObstacleTable& table = scene.obstacles;
  const std::size_t first = table.size();
  require_fit(scene, geometry, "geometry", first);
  require_rows("friction", geometry.size(), 1, kFriction, friction);
  if (operand.solids()) return add_pieces(scene, *operand.solids(), friction);
  Buffer<std::int64_t> ids = grow(table, scene.dim, geometry.size(), scene.next_obstacle_id);
  for (std::size_t i = 0; i < geometry.lo().size(); ++i) {
    table.lo[first * scene.dim + i] = geometry.lo()[i];
    table.hi[first * scene.dim + i] = geometry.hi()[i];
  }
  for (std::size_t i = 0; i < geometry.size(); ++i) {
    table.kinds[first + i] = geometry.kind() == Kind::kBoxes ? Touched::kRect : Touched::kCircle;
    table.radii[first + i] = geometry.radius(i);
    table.friction[first + i] = friction[i];
  }
  return ids;
}

void remove_balls(Scene& scene, std::span<const std::int64_t> ids) {
  const Buffer<std::int32_t> places = places_without(scene.balls->ids, ids, "ball");
  BallTable& table = own_balls(scene);
  renumber_loads(scene, [&](Partner& partner) {
    if (partner < 0) return true;
    partner = places[partner];
    return partner >= 0;
  });
  keep_rows(table, scene.dim, [&](std::size_t row) { return places[row] >= 0; });
}

void remove_obstacles(Scene& scene, std::span<const std::int64_t> ids) {
  const Buffer<std::int32_t> places = places_without(scene.obstacles.ids, ids, "obstacle");
  renumber_loads(scene, [&](Partner& partner) {
    if (partner >= 0) return true;
    partner = ~places[~partner];
    return partner < 0;
  });
  Buffer<bool> kept(scene.pieces.size());
  for (std::size_t i = 0, row = 0; i < kept.size(); ++i) {
    while (scene.obstacles.ids[row] != scene.pieces.ids[i]) ++row;
    kept[i] = places[row] >= 0;
  }
  keep_rows(scene.pieces, scene.dim, [&](std::size_t i) { return kept[i]; });
  keep_rows(scene.obstacles, scene.dim, [&](std::size_t row) { return places[row] >= 0; });
}

}  // namespace abut
