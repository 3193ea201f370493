#include "abut/hash_grid.h"

#include <mutex>
#include <stdexcept>
#include <string>

#include "geometry/check.h"
#include "hash_grid/changes.h"
#include "hash_grid/nearby.h"
#include "hash_grid/sorted_grid.h"
#include "parallel/loops.h"
#include "parallel/memory.h"
#include "tree/collect.h"

namespace abut {
namespace {

// The store's balls, or its boxes, as a set that a whole search takes.
struct Set {
  Set(const Store& store, bool of_boxes) : dim(store.options().dim), is_boxes(of_boxes) {
    for (std::size_t slot = 0; slot < store.size(); ++slot) {
      const GridShape& shape = store.bodies()[slot].shape;
      if (shape.is_box() != is_boxes) continue;
      ids.push_back(store.id_of(slot));
      if (!is_boxes) rest.push_back(shape.radius());
      for (int k = 0; k < dim; ++k) {
        lo.push_back(shape.lo(k));
        if (is_boxes) rest.push_back(shape.hi(k));
      }
    }
  }
  Geometry view() const {
    return is_boxes ? Geometry(Boxes({lo, dim}, {rest, dim})) : Balls({lo, dim}, rest);
  }

  int dim;
  bool is_boxes;
  Buffer<double> lo, rest;
  Buffer<std::int64_t> ids;
};

template <class Name>
void append_named(Buffer<IdPair>& out, const Buffer<Pair>& found, const Name& name) {
  require_memory(found.size() * sizeof(IdPair), "the pairs", "count_pairs or iter_pairs");
  const std::size_t first = out.size();
  out.resize(first + found.size());
  parallel_chunks(found.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) out[first + i] = name(found[i]);
  });
}

void check_fit(const Store& store, const Geometry& a) {
  if (a.dim() != store.options().dim) {
    throw std::invalid_argument("a has " + std::to_string(a.dim()) +
                                " dimensions, but the grid has " +
                                std::to_string(store.options().dim));
  }
  check(a, "a");
}

}  // namespace

struct HashGrid::State {
  Store store;
  std::mutex mutex{};
};

HashGrid::HashGrid(const HashGridOptions& options) : state_(new State{Store(options)}) {
  require(options.dim >= 1 && options.dim <= kGridAxes, "dim must be 1, 2 or 3");
  require(options.hierarchy_factor >= 1.1 && options.hierarchy_factor <= 1000,
          "hierarchy_factor must be from 1.1 to 1000");
  require(options.min_density >= 1 && options.min_density <= 1000,
          "min_density must be from 1 to 1000");
  check_within(options.within);
}

HashGrid::HashGrid(HashGrid&& other) noexcept = default;
HashGrid& HashGrid::operator=(HashGrid&& other) noexcept = default;
HashGrid::~HashGrid() = default;

Buffer<std::int64_t> HashGrid::insert(const Geometry& a) {
  check_fit(state_->store, a);
  const std::lock_guard lock(state_->mutex);
  return state_->store.insert(a);
}

void HashGrid::move(std::span<const std::int64_t> ids, const Geometry& a) {
  check_fit(state_->store, a);
  if (ids.size() != a.size()) {
    throw std::invalid_argument("ids has " + std::to_string(ids.size()) + " entries, but a has " +
                                std::to_string(a.size()) + " rows");
  }
  const std::lock_guard lock(state_->mutex);
  state_->store.move(ids, a);
}

void HashGrid::remove(std::span<const std::int64_t> ids) {
  const std::lock_guard lock(state_->mutex);
  state_->store.remove(ids);
}

Buffer<IdPair> HashGrid::pairs() const {
  std::unique_lock lock(state_->mutex);
  const Set balls(state_->store, false);
  const Set boxes(state_->store, true);
  lock.unlock();
  Buffer<IdPair> out;
  Buffer<Pair> found;
  for (const auto& [a, b] : {std::pair{&balls, &balls}, {&boxes, &boxes}, {&balls, &boxes}}) {
    if (a->ids.empty() || b->ids.empty()) continue;
    const Geometry second = b->view();
    grid_pairs(found, a->view(), a != b ? &second : nullptr, state_->store.options().within);
    append_named(out, found, [first_ids = a->ids.data(), second_ids = b->ids.data()](Pair rows) {
      const std::int64_t first = first_ids[rows[0]];
      const std::int64_t second_id = second_ids[rows[1]];
      return IdPair{scalar::Min(first, second_id), scalar::Max(first, second_id)};
    });
  }
  return out;
}

Buffer<IdPair> HashGrid::query(const Geometry& a) const {
  const Store& store = state_->store;
  const double within = store.options().within;
  check_fit(store, a);
  const std::lock_guard lock(state_->mutex);
  Buffer<IdPair> out;
  Buffer<Pair> found;
  if (2 * a.size() <= store.size() + 64) {
    Buffer<GridShape> shapes(a.size());
    Buffer<Region> regions(a.size());
    for (std::size_t row = 0; row < a.size(); ++row)
      regions[row] = region_of(shapes[row] = GridShape::of(a, row), within);
    const auto test = [&](std::uint32_t row, std::int32_t slot) {
      if (is_pair(shapes[row], store.bodies()[slot].shape, within))
        found.push_back({static_cast<std::int32_t>(row), slot});
    };
    if (for_each_nearby(store, regions, cell_budget(store.size()), test)) {
      append_named(out, found, [&](Pair pair) { return IdPair{pair[0], store.id_of(pair[1])}; });
      return out;
    }
  }
  for (const bool of_boxes : {false, true}) {
    const Set set(store, of_boxes);
    if (set.ids.empty()) continue;
    const Operand all(set.view());
    collect(found, prepare(a, &all, within), false, sizeof(IdPair));
    append_named(out, found, [&](Pair pair) { return IdPair{pair[0], set.ids[pair[1]]}; });
  }
  return out;
}

PairChanges HashGrid::changes() {
  const std::lock_guard lock(state_->mutex);
  PairChanges changes = find_changes(state_->store);
  state_->store.clear_journal();
  return changes;
}

std::size_t HashGrid::size() const {
  const std::lock_guard lock(state_->mutex);
  return state_->store.size();
}

std::vector<GridLevel> HashGrid::levels() const {
  const std::lock_guard lock(state_->mutex);
  std::vector<GridLevel> levels;
  for (const auto& [exponent, level] : state_->store.levels()) {
    if (level.span != kInfinity) levels.push_back({level.span, level.bodies, level.heads.size()});
  }
  return levels;
}

}  // namespace abut
