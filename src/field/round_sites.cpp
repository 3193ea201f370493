#include "field/round_sites.h"

#include <deque>

#include "field/block_frame.h"
#include "field/ceiling.h"
#include "geometry/check.h"
#include "geometry/dispatch.h"
#include "parallel/interrupt.h"
#include "parallel/prefetch.h"

namespace abut {
namespace {

constexpr std::size_t kRootChunk = 1008;
constexpr float kLargeRadius = 32;  // in spacings: float32 cannot place its surface well enough

class RoundSites : public Sites {
 public:
  RoundSites(const OwnedGeometry& owned, const Samples& all_samples)
      : set(owned.view),
        samples(all_samples),
        has_radii(set.radii().size() != 0),
        common_radius(has_radii ? 0 : static_cast<float>(set.radius(0) / samples.unit)),
        band(static_cast<float>(samples.band / samples.unit) + common_radius),
        kernels(site_kernels(has_radii)),
        owner_(owned.owner) {
    anchor_at(samples, samples.all, root);
    const FloatBox box = box_in(root, samples.all);
    SiteList chunk = root;
    Buffer<float> chunk_memory;
    chunk.use(chunk_memory, kRootChunk + 16);
    root.use(memory_, set.size());
    // Each chunk ends in the best pivot so far, which is then taken off again.
    std::size_t pivot_row = 0;
    for (std::size_t begin = 0; begin < set.size(); begin += kRootChunk) {
      const std::size_t end = std::min(begin + kRootChunk, set.size());
      if (!rows_are_valid(set, begin, end)) refuse(set, "sites");
      if (begin % (256 * kRootChunk) == kRootChunk) poll_interrupt();
      chunk.count = 0;
      kernels.convert(set, begin, end, samples, chunk);
      if (begin != 0) kernels.convert(set, pivot_row, pivot_row + 1, samples, chunk);
      const std::size_t before = root.count;
      pivot_row = chunk.row(kernels.cull(chunk, box, root).pivot);
      if (root.count > before && static_cast<std::size_t>(root.row(root.count - 1)) < begin) {
        --root.count;
        for (int k = 0; k < 3; ++k) root.column(k)[root.count] = kFarSite;
      }
    }
    ceiling.build(root, has_radii, samples);
  }

  FloatBox box_in(const SiteList& list, const IndexBox& box) const {
    return float_box(box, band, [&](int axis, std::int32_t index) {
      return in_frame(samples, list.anchor, axis, index);
    });
  }

  // The definition of the field. `offset` is from the centre to the point.
  template <class T, class D>
  double length_to(std::size_t row, const Point3& point, D dim, Point3& offset) const {
    double squared = 0;
    for (int k = 0; k < dim; ++k)
      squared =
          scalar::add_square(squared, offset[k] = point[k] - set.lo().data<T>()[row * dim + k]);
    return std::sqrt(squared);
  }

  template <class Body>
  void with_layout(const Body& body) const {
    with_precision(set.lo().is_double(),
                   [&](auto real) { with_dim(set.dim(), [&](auto dim) { body(real, dim); }); });
  }

  void measure(const Block3& block, const Index3& first, double* values,
               Point3* gradients) const override {
    const std::int32_t* const labels = &block.labels[block.offset(first)];
    with_layout([&]<class T>(T, auto dim) {
      const Point3 start = samples.point(first);
      const int axis = samples.grid_axis[2];
      for (int i = 0; i < block.box.size(2); ++i) {
        if (labels[i] < 0) continue;
        const double along = samples.position(2, first[2] + i);
        const Point3 point{axis == 0 ? along : start[0], axis == 1 ? along : start[1],
                           axis == 2 ? along : start[2]};
        Point3 offset{};
        const double length = length_to<T>(labels[i], point, dim, offset);
        values[i] = length - set.radius(labels[i]);
        if (gradients == nullptr) continue;
        const double inverse = 1 / length;
        gradients[i] = length > 0
                           ? Point3{offset[0] * inverse, offset[1] * inverse, offset[2] * inverse}
                           : Point3{1, 0, 0};
      }
    });
  }

  std::unique_ptr<Sieve> make_sieve() const override;

  const Geometry set;
  const Samples& samples;
  const bool has_radii;
  const float common_radius, band;
  const SiteKernels& kernels;
  SiteList root;
  Ceiling ceiling;

 private:
  std::shared_ptr<const void> owner_;
  Buffer<float> memory_;
};

class RoundSieve : public Sieve {
 public:
  explicit RoundSieve(const RoundSites& sites)
      : sites_(sites), samples_(sites.samples), levels_{{sites.root, 0}} {
    levels_.reserve(128);
  }

  Survivors push(const IndexBox& box) override {
    levels_.push_back(levels_.back());
    Level& level = levels_.back();
    const SiteList& from = levels_[levels_.size() - 2].list;
    if (from.count == 0) return {0, Side::kOutside};
    if (memories_.size() == level.memories) memories_.emplace_back();
    SiteList& to = level.list;
    to.count = 0;
    to.use(memories_[level.memories++], from.count);
    FloatBox floats = in_block_ ? float_box(box, sites_.band, frame_) : sites_.box_in(from, box);
    if (from.count > 64) floats.cutoff = std::min(floats.cutoff, sites_.ceiling.over(box));
    const Culled culled = sites_.kernels.cull(from, floats, to);
    if (to.count > 96 && levels_.size() % 3 == 0 &&
        sites_.kernels.count_copies(to, from, culled.pivot) >= 8)
      drop_copies(to);

    if (in_block_ || to.count == 0) {
    } else if (256 * std::ranges::max(floats.half) < to.span) {
      move_anchor(box, to);
    } else if (4 * to.count > 3 * from.count && to.count > 4096) {  // not worth its memory
      level = levels_[levels_.size() - 2];
    }
    return {to.count, to.count == 0 ? Side::kOutside
                      : culled.is_deep || is_deep_in_common(from, culled.pivot, floats)
                          ? Side::kInside
                          : Side::kUnknown};
  }

  void pop() override { levels_.pop_back(); }

  void begin_block(Block3& block) override {
    levels_.push_back(levels_.back());
    Level& level = levels_.back();
    if (memories_.size() == level.memories) memories_.emplace_back();
    SiteList& list = level.list;
    const float* const rows = list.column(SiteList::kRow);
    list.use(memories_[level.memories++], list.count);
    std::copy_n(rows, list.count, list.column(SiteList::kRow));
    const float farthest = move_anchor(block.box, list);
    frame_.start(samples_, block.box, list.anchor);
    in_block_ = true;
    const float* const radii = list.column(SiteList::kRadius);
    radius_ =
        sites_.has_radii ? *std::max_element(radii, radii + list.count) : sites_.common_radius;
    block.values_suffice = farthest < 1e14F &&
                           radius_ <= (sites_.has_radii ? kLargeRadius : 1e6F) &&
                           std::abs(std::ilogb(samples_.unit)) < 70;
    block.is_labelled |= !block.values_suffice;
  }

  void end_block(Block3& /*block*/) override {
    pop();
    in_block_ = false;
  }

  Index3 tile() const override { return samples_.tile; }

  bool is_few(std::size_t sites, std::size_t tiles) const override {
    return sites <= 2 || sites * tiles <= (sites_.has_radii ? 150 : 600);
  }

  void sample(const IndexBox& box, Block3& block) override {
    for_each_part(box, samples_.tile, [&](const IndexBox& tile) {
      const TileJob job = frame_.job(tile.lo, block, static_cast<float>(samples_.unit), radius_);
      if (sites_.kernels.sample(levels_.back().list, job)) settle_ties(tile, block);
    });
  }

 private:
  struct Level {
    SiteList list;
    std::size_t memories;  // in use, by this level and those above
  };

  bool is_deep_in_common(const SiteList& list, std::size_t pivot, const FloatBox& box) const {
    if (!(sites_.band < 2 * sites_.common_radius)) return false;
    double squared = 0;
    for (int k = 0; k < 3; ++k)
      squared = scalar::add_square<double>(
          squared, std::abs(list.column(k)[pivot] - box.centre[k]) + box.half[k]);
    return (std::sqrt(squared) + list.span * 1e-6 + sites_.band) * (1 + 1e-6) <
               2 * sites_.common_radius &&
           squared < 1e30;
  }

  // Converts the list's rows afresh. Returns its largest coordinate.
  float move_anchor(const IndexBox& box, SiteList& list) const {
    anchor_at(samples_, box, list);
    const double scale = 1 / samples_.unit;
    float farthest = 0;
    const SiteList to = list;
    std::array<float*, 3> columns{};
    Point3 anchor{};
    for (int k = 0; k < 3; ++k) {
      columns[samples_.grid_axis[k]] = to.column(k);
      anchor[samples_.grid_axis[k]] = to.anchor[k];
      std::fill_n(to.column(k) + to.count, 16, kFarSite);
    }
    std::fill_n(to.column(SiteList::kRadius) + to.count, 16, 0.0F);
    const auto clamped = [](double value) {
      return scalar::Max(scalar::Min(static_cast<float>(value), kFarSite), -kFarSite);
    };
    sites_.with_layout([&]<class T>(T, auto dim) {
      const T* const centres = sites_.set.lo().data<T>();
      for (std::size_t i = 0; i < to.count; ++i) {
        prefetch(centres + std::size_t{1} * to.row(std::min(i + kAhead, to.count - 1)) * dim);
        const std::size_t row = to.row(i);
        for (int k = 0; k < 3; ++k) {
          columns[k][i] = k < dim ? clamped((centres[row * dim + k] - anchor[k]) * scale) : 0;
          farthest = scalar::Max(farthest, std::abs(columns[k][i]));
        }
      }
    });
    for (std::size_t i = 0; sites_.has_radii && i < to.count; ++i)
      to.column(SiteList::kRadius)[i] = clamped(sites_.set.radius(to.row(i)) * scale);
    return farthest;
  }

  // No test tells equal sites apart, and only the first of them is ever the nearest.
  void drop_copies(SiteList& list) const {
    const auto equal = [&](std::size_t a, std::size_t b) {
      bool same = sites_.set.radius(a) == sites_.set.radius(b);
      for (int k = 0; k < samples_.dim; ++k)
        same &= Element{sites_.set, a}.lo(k) == Element{sites_.set, b}.lo(k);
      return same;
    };
    Buffer<std::int32_t> last_seen(std::bit_ceil(2 * list.count));
    std::ranges::fill(last_seen, -1);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < list.count; ++i) {
      std::uint64_t hash = 0;
      for (int k = 0; k < 3; ++k)
        hash = (hash ^ std::bit_cast<std::uint32_t>(list.column(k)[i])) * 0x9E3779B97F4A7C15;
      std::int32_t& seen = last_seen[(hash >> 32) & (last_seen.size() - 1)];
      if (seen >= 0 && equal(seen, list.row(i))) continue;
      seen = list.row(i);
      for (int k = 0; k < (sites_.has_radii ? 5 : 4); ++k) list.column(k)[kept] = list.column(k)[i];
      ++kept;
    }
    list.count = kept;
    for (int k = 0; k < 3; ++k) std::fill_n(list.column(k) + kept, 16, kFarSite);
    std::fill_n(list.column(SiteList::kRadius) + kept, 16, 0.0F);
  }

  void settle_ties(const IndexBox& tile, Block3& block) const {
    const SiteList& list = levels_.back().list;
    sites_.with_layout([&]<class T>(T, auto dim) {
      for_each_row(tile, [&](Index3 index) {
        for (; index[2] < tile.hi[2]; ++index[2]) {
          std::int32_t& label = block.labels[block.offset(index)];
          if (label != -2) continue;
          const Point3 point = samples_.point(index);
          double best = kInfinity;
          label = list.row(0);
          for (std::size_t i = 0; i < list.count; ++i) {
            Point3 offset{};
            const double distance = sites_.length_to<T>(list.row(i), point, dim, offset) -
                                    sites_.set.radius(list.row(i));
            label = distance < best ? list.row(i) : label;
            best = scalar::Min(best, distance);
          }
        }
      });
    });
  }

  const RoundSites& sites_;
  const Samples& samples_;
  std::vector<Level> levels_;
  std::deque<Buffer<float>> memories_;
  bool in_block_ = false;
  BlockFrame frame_;
  float radius_ = 0;
};

std::unique_ptr<Sieve> RoundSites::make_sieve() const {
  return std::make_unique<RoundSieve>(*this);
}

}  // namespace

std::unique_ptr<Sites> make_round_sites(const OwnedGeometry& set, const Samples& samples) {
  return std::make_unique<RoundSites>(set, samples);
}

}  // namespace abut
