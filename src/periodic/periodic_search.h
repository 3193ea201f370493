// A search in a cell is the ordinary one on wrapped elements and their images. Doubtful matches are
// settled from the positions as they were passed.
#pragma once

#include <optional>

#include "periodic/images.h"
#include "tree/walk.h"

namespace abut {

class PeriodicSearch : public ExactTest {
 public:
  enum class Rule : std::uint8_t {
    kDistinct,    ///< two rows once, by their nearest image; the search reports rows
    kEveryImage,  ///< the search reports images
    kStrict,      ///< the same, but touching does not count
  };

  /// `b` may be null. The result keeps its test alive.
  static Search prepare(const Operand& a, const Operand* b, const Cell& cell, double within,
                        Rule rule);
  PeriodicSearch(const Operand& a, const Operand* b, const Cell& cell, double within, Rule rule);

  const Images& first() const { return a_; }
  const Images& second() const { return b_ ? *b_ : a_; }
  Vec3 offset(std::int32_t row_a, std::int32_t row_b, const Shift& shift) const {
    return second().positions[row_b] - a_.positions[row_a] + translations_.vector_of(shift);
  }

  void narrow(const Sides& sides, double within, std::span<Match> matches,
              std::span<const std::uint32_t> doubtful) const override;

 private:
  std::shared_ptr<const Bvh> plant(const Images& images, std::size_t begin, std::size_t end,
                                   std::size_t slot);
  bool is_pair(std::int32_t image_a, std::int32_t image_b) const;

  Translations translations_;
  Images a_;
  std::optional<Images> b_;
  double within_;
  Rule rule_;
  bool has_rivals_ = false;  // two images of one row can both be in reach
  bool trusts_filter_ = true;
  Search search_;
  std::array<Buffer<std::int32_t>, 2>
      images_at_;  // by position, in the first tree and in the other
};

}  // namespace abut
