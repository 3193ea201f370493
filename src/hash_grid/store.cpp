#include "hash_grid/store.h"

#include <climits>
#include <stdexcept>
#include <string>

#include "parallel/memory.h"
#include "parallel/prefetch.h"

namespace abut {
namespace {

constexpr int kPairwise = INT_MAX;
constexpr std::size_t kMostPlaces = std::size_t{1} << 31;

template <class T>
void give_back(Buffer<T>& buffer) {
  if (buffer.capacity() > 3 * buffer.size() + 1024) buffer.shrink_to_fit();
}

template <class T>
void make_room(Buffer<T>& buffer, std::size_t more) {
  buffer.resize(buffer.size() + more);
  buffer.resize(buffer.size() - more);
}

}  // namespace

// Ids that were given out together lie together, and no stride makes many collide.
std::size_t Store::hash_of(std::int64_t id) const {
  const std::uint64_t high =
      static_cast<std::uint64_t>(id) >> std::countr_zero(first_with_hash_.size());
  return (id + (high * 0x9E3779B97F4A7C15 >> 32)) & (first_with_hash_.size() - 1);
}

std::int32_t& Store::link_to(std::int64_t id) {
  std::int32_t* link = &first_with_hash_[hash_of(id)];
  while (*link >= 0 && links_[*link].id != id) link = &links_[*link].next_with_hash;
  return *link;
}

void Store::index_ids(std::size_t count) {
  if (count <= first_with_hash_.size() && 8 * count + 64 >= first_with_hash_.size()) return;
  first_with_hash_ = Buffer<std::int32_t>(std::bit_ceil(count + 1));
  std::ranges::fill(first_with_hash_, -1);
  for (std::size_t slot = 0; slot < size(); ++slot) {
    links_[slot].next_with_hash = std::exchange(first_with_hash_[hash_of(links_[slot].id)], slot);
  }
}

Buffer<std::int32_t> Store::slots_of(std::span<const std::int64_t> ids) {
  index_ids(std::max<std::size_t>(size(), 1));
  Buffer<std::int32_t> slots(ids.size());
  const auto hash_ahead = [&](std::size_t i) { return hash_of(ids[std::min(i, ids.size() - 1)]); };
  std::size_t good = 0;
  for (; good < ids.size(); ++good) {
    prefetch(&first_with_hash_[hash_ahead(good + 2 * kAhead)]);
    const std::size_t later = std::max(first_with_hash_[hash_ahead(good + kAhead)], 0);
    prefetch(links_.data() + later);
    prefetch(bodies_.data() + later);
    slots[good] = link_to(ids[good]);
    if (slots[good] < 0 || bodies_[slots[good]].is_listed) break;
    bodies_[slots[good]].is_listed = 1;
  }
  for (std::size_t i = 0; i < good; ++i) bodies_[slots[i]].is_listed = 0;
  if (good == ids.size()) return slots;
  const std::int64_t id = ids[good];
  throw std::invalid_argument("ids: " + std::to_string(id) + " (row " + std::to_string(good) +
                              ") " +
                              (slots[good] >= 0           ? "is repeated"
                               : id >= 0 && id < next_id_ ? "was removed"
                                                          : "is unknown"));
}

Store::Level& Store::level_for(double size, Level* likely) {
  const double factor = options_.hierarchy_factor;
  if (likely != nullptr && size < likely->span && size * factor >= likely->span) return *likely;
  const bool is_pairwise = unit_span_ == 0 || size == kInfinity;
  const auto span_of = [&](int exponent) { return unit_span_ * std::pow(factor, exponent); };
  int exponent = kPairwise;
  if (!is_pairwise) {
    exponent = static_cast<int>(std::floor(std::log(size / unit_span_) / std::log(factor))) + 1;
  }
  auto [entry, is_new] = levels_.try_emplace(exponent);
  if (is_new && !is_pairwise) entry->second.span = span_of(exponent);
  return entry->second;
}

void Store::attach(std::int32_t slot, Level& level) {
  Body& body = bodies_[slot];
  Links& links = links_[slot];
  const Cell3 cell = level.cells.cell_of(body.shape);
  links.level = &level;
  links.place = static_cast<std::uint32_t>(level.cells.place_of(cell));
  links.previous = -1;
  body.tag = Cells::tag_of(cell);
  body.next = std::exchange(level.heads[links.place], slot);
  if (body.next >= 0) links_[body.next].previous = slot;
}

void Store::detach(std::int32_t slot) {
  const Links& links = links_[slot];
  const std::int32_t next = bodies_[slot].next;
  (links.previous >= 0 ? bodies_[links.previous].next : links.level->heads[links.place]) = next;
  if (next >= 0) links_[next].previous = links.previous;
}

// Makes the table fit that many bodies, if it does not.
void Store::rebuild_table(Level& level, std::size_t bodies) {
  const std::size_t wanted = std::min(
      kMostPlaces, static_cast<std::size_t>(static_cast<double>(bodies) * options_.min_density));
  const std::size_t places = level.heads.size();
  const bool is_pairwise = level.span == kInfinity;
  if (places != 0 &&
      (is_pairwise || (wanted <= places && places <= std::max<std::size_t>(3 * wanted, 256))))
    return;
  const Cells cells = is_pairwise ? Cells() : Cells(options_.dim, level.span, wanted);
  Buffer<std::int32_t> heads(cells.places());
  std::ranges::fill(heads, -1);
  level.heads.swap(heads);
  level.cells = cells;
  for (std::int32_t slot : heads) {
    while (slot >= 0) attach(std::exchange(slot, bodies_[slot].next), level);
  }
}

// Puts the bodies from that slot on into their levels, with one new table for each.
void Store::place_from(std::size_t first_slot) {
  Level* level = nullptr;
  for (std::size_t slot = first_slot; slot < size(); ++slot) {
    const double body_size = bodies_[slot].shape.size(options_.within);
    level = links_[slot].level = &level_for(body_size, level);
    level->largest = std::max(level->largest, body_size);
    ++level->bodies;
  }
  for (std::size_t slot = first_slot; slot < size(); ++slot) {
    rebuild_table(*links_[slot].level, links_[slot].level->bodies);
    attach(static_cast<std::int32_t>(slot), *links_[slot].level);
  }
}

void Store::tidy_up() {
  if (unit_span_ != 0 && size() <= options_.activation_threshold / 2) {
    unit_span_ = 0;
    levels_.clear();
    place_from(0);
  }
  std::erase_if(levels_, [](const auto& entry) { return entry.second.bodies == 0; });
  for (auto& [exponent, level] : levels_) rebuild_table(level, level.bodies);
}

void Store::record(std::int32_t slot, bool existed) {
  if (bodies_[slot].is_edited) return;
  bodies_[slot].is_edited = 1;
  links_[slot].edit = static_cast<std::int32_t>(journal_.size());
  journal_.push_back({bodies_[slot].shape, links_[slot].id, slot, existed});
}

void Store::clear_journal() {
  for (const Edit& edit : journal_) {
    if (edit.slot >= 0) bodies_[edit.slot].is_edited = 0;
  }
  journal_ = {};
}

Buffer<std::int64_t> Store::insert(const Geometry& geometry) {
  const std::size_t count = geometry.size();
  std::size_t first = size();
  if (first + count > kMaxElements) {
    throw std::invalid_argument("a grid holds at most " + std::to_string(kMaxElements) + " bodies");
  }
  require_memory(count * (200 + 8 * static_cast<std::size_t>(options_.min_density)), "the bodies",
                 "iter_pairs");
  Buffer<std::int64_t> ids(count);
  make_room(bodies_, count);
  make_room(links_, count);
  make_room(journal_, count);
  index_ids(first + count);
  for (std::size_t row = 0; row < count; ++row) {
    const auto slot = static_cast<std::int32_t>(size());
    ids[row] = next_id_++;
    bodies_.push_back({GridShape::of(geometry, row), -1, 0, 0, 0});
    links_.push_back(
        {ids[row], nullptr, std::exchange(first_with_hash_[hash_of(ids[row])], slot), -1, 0, 0});
    record(slot, false);
  }
  if (unit_span_ == 0 && size() > options_.activation_threshold) {
    std::vector<double> sizes(std::min<std::size_t>(size(), 256));
    for (std::size_t i = 0; i < sizes.size(); ++i)
      sizes[i] = bodies_[i * size() / sizes.size()].shape.size(options_.within);
    unit_span_ = fitting_span(sizes);
    levels_.clear();
    first = 0;
  }
  place_from(first);
  return ids;
}

void Store::move(std::span<const std::int64_t> ids, const Geometry& geometry) {
  const Buffer<std::int32_t> slots = slots_of(ids);
  make_room(journal_, std::min(slots.size(), size()));
  bool levels_changed = false;
  for (std::size_t row = 0; row < slots.size(); ++row) {
    const std::int32_t later = slots[std::min(row + kAhead, slots.size() - 1)];
    prefetch(&bodies_[later]);
    prefetch(&links_[later]);
    const std::int32_t slot = slots[row];
    const GridShape shape = GridShape::of(geometry, row);
    const double body_size = shape.size(options_.within);
    Level& old_level = *links_[slot].level;
    Level& level = level_for(body_size, &old_level);
    if (&level != &old_level) {
      levels_changed = true;
      if (level.heads.empty()) rebuild_table(level, 1);
      ++level.bodies;
      --old_level.bodies;
    }
    level.largest = std::max(level.largest, body_size);
    record(slot, true);
    bodies_[slot].shape = shape;
    const Cell3 cell = level.cells.cell_of(shape);
    if (&level != &old_level || level.cells.place_of(cell) != links_[slot].place) {
      detach(slot);
      attach(slot, level);
    }
    bodies_[slot].tag = Cells::tag_of(cell);
  }
  if (levels_changed) tidy_up();
}

// The last body takes the slot.
void Store::erase(std::int32_t slot) {
  record(slot, true);
  const std::int32_t edit = links_[slot].edit;
  journal_[edit].slot = -1;
  if (!journal_[edit].existed) {  // then it has made no difference
    journal_[edit] = journal_.end()[-1];
    if (journal_[edit].slot >= 0) links_[journal_[edit].slot].edit = edit;
    journal_.resize(journal_.size() - 1);
  }
  detach(slot);
  --links_[slot].level->bodies;
  link_to(links_[slot].id) = links_[slot].next_with_hash;

  const auto last = static_cast<std::int32_t>(size() - 1);
  if (slot != last) {
    detach(last);
    link_to(links_[last].id) = slot;
    bodies_[slot] = bodies_[last];
    links_[slot] = links_[last];
    attach(slot, *links_[slot].level);
    if (bodies_[slot].is_edited) journal_[links_[slot].edit].slot = slot;
  }
  bodies_.resize(last);
  links_.resize(last);
}

void Store::remove(std::span<const std::int64_t> ids) {
  make_room(journal_, slots_of(ids).size());
  for (const std::int64_t id : ids) erase(link_to(id));
  tidy_up();
  index_ids(size());
  give_back(bodies_);
  give_back(links_);
  give_back(journal_);
}

}  // namespace abut
