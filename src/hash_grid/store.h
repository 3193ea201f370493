// The bodies of a grid that is edited. They fill their slots without gaps, and each is in the chain
// of one place of one level.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "abut/hash_grid.h"
#include "hash_grid/cells.h"

namespace abut {

/// All that a search reads of a body.
struct Body {
  GridShape shape;
  std::int32_t next;  ///< in its chain, or -1
  std::uint32_t tag : Cells::kTagBits;
  std::uint32_t is_edited : 1;
  std::uint32_t is_listed : 1;  ///< only while a batch of ids is checked
};
static_assert(sizeof(Body) == 64);

/// A body that has been edited since the journal was last cleared.
struct Edit {
  GridShape before;
  std::int64_t id;
  std::int32_t slot;  ///< or -1 if it was removed
  bool existed;
};

class Store {
 public:
  struct Level {
    double span = kInfinity;
    double largest = 0;  ///< of the bodies that it has had since its table was last built
    std::size_t bodies = 0;
    Cells cells;
    Buffer<std::int32_t> heads;
  };

  explicit Store(const HashGridOptions& options) : options_(options) {}

  Buffer<std::int64_t> insert(const Geometry& geometry);
  void move(std::span<const std::int64_t> ids, const Geometry& geometry);
  void remove(std::span<const std::int64_t> ids);
  void clear_journal();

  const HashGridOptions& options() const { return options_; }
  std::size_t size() const { return bodies_.size(); }
  const Buffer<Body>& bodies() const { return bodies_; }
  std::int64_t id_of(std::size_t slot) const { return links_[slot].id; }
  const Buffer<Edit>& journal() const { return journal_; }
  /// By exponent. That of the bodies which are tested pairwise comes last, and has an infinite
  /// span.
  const std::map<int, Level>& levels() const { return levels_; }

 private:
  /// What only an edit reads.
  struct Links {
    std::int64_t id;
    Level* level;
    std::int32_t next_with_hash;  ///< of its id
    std::int32_t previous;        ///< in its chain, or -1
    std::uint32_t place;
    std::int32_t edit;
  };

  std::size_t hash_of(std::int64_t id) const;
  std::int32_t& link_to(std::int64_t id);
  void index_ids(std::size_t count);
  Buffer<std::int32_t> slots_of(std::span<const std::int64_t> ids);

  Level& level_for(double size, Level* likely);
  void attach(std::int32_t slot, Level& level);
  void detach(std::int32_t slot);
  void rebuild_table(Level& level, std::size_t bodies);
  void place_from(std::size_t first_slot);
  void tidy_up();

  void record(std::int32_t slot, bool existed);
  void erase(std::int32_t slot);

  HashGridOptions options_;
  double unit_span_ = 0;  // of the level with exponent 0, or 0 while the grid is not active
  std::int64_t next_id_ = 0;
  Buffer<Body> bodies_;
  Buffer<Links> links_;
  Buffer<std::int32_t> first_with_hash_;
  std::map<int, Level> levels_;
  Buffer<Edit> journal_;
};

}  // namespace abut
