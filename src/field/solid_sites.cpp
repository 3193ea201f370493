#include "field/solid_sites.h"

#include <numeric>

#include "solid/cull.h"

namespace abut {
namespace {

class SolidSites : public Sites {
 public:
  SolidSites(const Operand& sites, const Samples& all_samples)
      : rows(sites, "sites", false), samples(all_samples) {}

  Separation from(const Index3& index, std::int32_t row, double cutoff = kInfinity) const {
    return separate(Solid::of_point(to_vec(samples.point(index))), rows[row],
                    {samples.dim, cutoff});
  }

  void measure(const Block3& block, const Index3& first, double* values,
               Point3* gradients) const override {
    for (int i = 0; i < block.box.size(2); ++i) {
      const std::int32_t row = block.labels[block.offset(first) + i];
      if (row < 0) continue;
      const Separation found = from({first[0], first[1], first[2] + i}, row);
      values[i] = found.distance;
      if (gradients != nullptr)
        gradients[i] = {0 - found.normal.x, 0 - found.normal.y, 0 - found.normal.z};
    }
  }

  std::unique_ptr<Sieve> make_sieve() const override;

  const SolidRows rows;
  const Samples& samples;
};

class SolidSieve : public Sieve {
 public:
  explicit SolidSieve(const SolidSites& sites) : sites_(sites), lists_(1) {
    lists_[0].resize(sites.rows.size());
    std::iota(lists_[0].begin(), lists_[0].end(), 0);
  }

  Survivors push(const IndexBox& box) override {
    lists_.emplace_back();
    const Buffer<std::int32_t>& from = lists_.end()[-2];
    if (from.empty()) return {0, Side::kOutside};
    const Bounds3 bounds = bounds_of(sites_.samples, box);
    CullRegion region{bounds.centre(), length(bounds.half()), {}};
    for (int i = 0; i < 8; ++i) region.corners[i] = bounds.corner(i);
    const double band = sites_.samples.band;
    const Culling culling = cull_solids(sites_.rows, from, region, band, lists_.back());
    return {lists_.back().size(), lists_.back().empty()                    ? Side::kOutside
                                  : culling.nearest + region.reach < -band ? Side::kInside
                                                                           : Side::kUnknown};
  }

  void pop() override { lists_.pop_back(); }
  void begin_block(Block3& block) override { block.is_labelled = block.values_suffice = true; }
  Index3 tile() const override { return {2, 2, 4}; }
  bool is_few(std::size_t sites, std::size_t /*tiles*/) const override { return sites == 1; }

  void sample(const IndexBox& box, Block3& block) override {
    for_each_row(box, [&](Index3 index) {
      for (; index[2] < box.hi[2]; ++index[2]) {
        double best = kInfinity;
        for (const std::int32_t row : lists_.back()) {
          const double distance = sites_.from(index, row, std::max(best, 0.0)).distance;
          if (distance < best) block.labels[block.offset(index)] = row;
          best = std::min(best, distance);
        }
        block.values[block.offset(index)] = static_cast<float>(best);
      }
    });
  }

 private:
  const SolidSites& sites_;
  std::vector<Buffer<std::int32_t>> lists_;
};

std::unique_ptr<Sieve> SolidSites::make_sieve() const {
  return std::make_unique<SolidSieve>(*this);
}

}  // namespace

std::unique_ptr<Sites> make_solid_sites(const Operand& sites, const Samples& samples) {
  return std::make_unique<SolidSites>(sites, samples);
}

}  // namespace abut
