#include "periodic/periodic_search.h"

#include <bit>

#include "tree/collect.h"

namespace abut {

Search PeriodicSearch::prepare(const Operand& a, const Operand* b, const Cell& cell, double within,
                               Rule rule) {
  check_search(a, b, within);
  const auto periodic = std::make_shared<const PeriodicSearch>(a, b, cell, within, rule);
  Search search = periodic->search_;
  search.test = periodic.get();
  search.test_owner = periodic;
  return search;
}

PeriodicSearch::PeriodicSearch(const Operand& a, const Operand* b, const Cell& cell, double within,
                               Rule rule)
    : translations_(cell, a.dim()), a_(a, translations_, "a"), within_(within), rule_(rule) {
  if (b != nullptr) b_.emplace(*b, translations_, "b");
  const double most_steps = rule == Rule::kDistinct ? 2 : HUGE_VAL;
  // In one set the larger ball of a pair brings the image, so a giant does not multiply the others.
  b_ ? b_->add_near(translations_, a_.spanned, within + a_.largest, 1, most_steps, false)
     : a_.add_near(translations_, a_.spanned, within, 2, most_steps, !a_.radii_vary);
  has_rivals_ =
      rule == Rule::kDistinct && translations_.has_rivals(within + a_.largest + second().largest);

  double magnitude = a_.magnitude + second().magnitude;
  for (const double coordinate : second().centres)
    magnitude = scalar::Max(magnitude, 3 * std::abs(coordinate));
  const double slack =
      translations_.rank() != 0 ? 1e-14 * magnitude : 0;  // the rounding of an image
  trusts_filter_ = !has_rivals_ && slack < 1e-7 * (within + a_.smallest + second().smallest);
  search_.within = within + slack;
  search_.a = plant(a_, 0, a_.originals(), 0);
  (b_ ? search_.b : search_.images) = plant(second(), b_ ? 0 : a_.originals(), second().size(), 1);
}

std::shared_ptr<const Bvh> PeriodicSearch::plant(const Images& images, std::size_t begin,
                                                 std::size_t end, std::size_t slot) {
  auto tree = std::make_shared<Bvh>();
  build(*tree, images.view(begin, end), kLeafSize, "images");
  for (std::int32_t& image : tree->order) image += static_cast<std::int32_t>(begin);
  images_at_[slot] = tree->order;
  if (rule_ == Rule::kDistinct && end > images.originals()) {
    for (std::int32_t& image : tree->order) image = images.rows[image];
  }
  return tree;
}

bool PeriodicSearch::is_pair(std::int32_t image_a, std::int32_t image_b) const {
  std::int32_t i = a_.rows[image_a];
  std::int32_t j = second().rows[image_b];
  Shift shift = second().shifts[image_b] - a_.shifts[image_a];
  if (!b_) {
    if (a_.radii_vary && static_cast<std::size_t>(image_b) >= a_.originals()) {
      const bool brings_it = a_.radii[j] != a_.radii[i] ? a_.radii[j] > a_.radii[i]
                             : i != j                   ? j > i
                                                        : is_forward(shift);
      if (!brings_it) return false;
    }
    if (i > j) shift = Shift{} - shift;
    if (i > j) std::swap(i, j);
  }
  const Vec3 apart = offset(i, j, shift);
  const double radius_a = a_.radius_of_row(i);
  const double radius_b = second().radius_of_row(j);
  if (rule_ == Rule::kStrict) return length(apart) < radius_a + radius_b + within_;
  if (!scalar::within_reach(dot(apart, apart), radius_a, radius_b, within_)) return false;
  return !has_rivals_ || ((b_ || i != j) && shift == translations_.shortening(offset(i, j, {})));
}

void PeriodicSearch::narrow(const Sides& sides, double /*within*/, std::span<Match> matches,
                            std::span<const std::uint32_t> doubtful) const {
  const Buffer<std::int32_t>& own = images_at_[sides.own == search_.a.get() ? 0 : 1];
  const Buffer<std::int32_t>& other = images_at_[sides.other == search_.a.get() ? 0 : 1];
  const auto settle = [&](Match& match) {
    for (unsigned lanes = match.lanes; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const std::int32_t image = own[sides.base + match.packet + lane];
      if (!(sides.swapped ? is_pair(other[match.other], image)
                          : is_pair(image, other[match.other])))
        match.lanes &= ~(1U << lane);
    }
  };
  if (trusts_filter_ && (b_ || !a_.radii_vary || sides.one_set)) {
    for (const std::uint32_t index : doubtful) settle(matches[index]);
  } else {
    std::ranges::for_each(matches, settle);
  }
}

}  // namespace abut
