#include <deque>
#include <numeric>
#include <stdexcept>

#include "field/facets.h"
#include "field/mesh_sign.h"
#include "field/solid_sites.h"
#include "parallel/loops.h"

namespace abut {
namespace {

constexpr std::size_t kMostTriangles = 200'000'000;  // their numbers are found by 32-bit offsets

scalar::Triple<float> narrowed(const Vec3& a) {
  return {static_cast<float>(a.x), static_cast<float>(a.y), static_cast<float>(a.z)};
}

class MeshSites : public Sites {
 public:
  MeshSites(const Operand& mesh, const Samples& all_samples, bool is_signed)
      : samples(all_samples), solids_(mesh.solids()) {
    const Triangles& triangles = *solids_->triangles();
    if (triangles.size() > kMostTriangles)
      throw std::invalid_argument("a field takes at most 200,000,000 triangles");
    if (is_signed) surface = solids_->whole().shape->surface.get();
    Bounds3 all = bounds_of(samples, samples.all);
    for (const Vec3& vertex : triangles.vertices)
      all = {least(all.lo, vertex), most(all.hi, vertex)};
    centre_ = all.centre();
    scale_ = 1 / (length(all.half()) + samples.unit);
    exact.resize(triangles.size());
    rough.resize(triangles.size());
    parallel_chunks(triangles.size(), 8192, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        const scalar::Facet<double>& facet = exact[row] = facet_of(triangles[row]);
        const Vec3 inverse = least(facet.inverse * (1 / (scale_ * scale_)), {1e30, 1e30, 1e30});
        rough[row] = {narrowed((facet.a - centre_) * scale_),
                      narrowed(facet.ab * scale_),
                      narrowed(facet.ac * scale_),
                      narrowed(inverse),
                      narrowed(facet.normal),
                      static_cast<float>(facet.area * scale_ * scale_)};
      }
    });
  }

  double scale() const { return scale_; }

  FacetBox box_of(const IndexBox& box) const {
    const Bounds3 bounds = bounds_of(samples, box);
    return {narrowed((bounds.centre() - centre_) * scale_), narrowed(bounds.half() * scale_),
            static_cast<float>(samples.band * scale_), 4e-6F};
  }

  void measure(const Block3& block, const Index3& first, double* values,
               Point3* gradients) const override {
    for (int i = 0; i < block.box.size(2); ++i) {
      const std::int32_t row = block.labels[block.offset(first) + i];
      if (row < 0) continue;
      const Vec3 offset =
          offset_from(exact[row], to_vec(samples.point({first[0], first[1], first[2] + i})));
      values[i] = std::copysign(length(offset), values[i]) + 0.0;
      const Vec3 slope = values[i] != 0 ? offset * (1 / values[i]) : exact[row].normal;
      if (gradients != nullptr) gradients[i] = {slope.x, slope.y, slope.z};
    }
  }

  std::unique_ptr<Sieve> make_sieve() const override;

  const Samples& samples;
  const Surface* surface = nullptr;  ///< if the field is signed
  Buffer<scalar::Facet<double>> exact;
  Buffer<scalar::Facet<float>> rough;  ///< with the mesh and the grid in a unit ball

 private:
  std::shared_ptr<const Solids> solids_;
  Vec3 centre_{};
  double scale_ = 1;
};

class MeshSieve : public Sieve {
 public:
  explicit MeshSieve(const MeshSites& sites) : sites_(sites), samples_(sites.samples), lists_(1) {
    lists_[0].reserve(sites.exact.size() + 16);
    lists_[0].resize(sites.exact.size());
    std::iota(lists_[0].begin(), lists_[0].end(), 0);
  }

  Survivors push(const IndexBox& box) override {
    if (lists_.size() == ++depth_) lists_.emplace_back();
    Buffer<std::int32_t>& kept = lists_[depth_];
    kept.clear();
    if (!lists_[depth_ - 1].empty())
      cull_facets(sites_.rough.data(), lists_[depth_ - 1], sites_.box_of(box), planes_, kept);
    if (!kept.empty()) return {kept.size(), Side::kUnknown};
    return {0, in_block_ || sites_.surface == nullptr ? Side::kOutside
                                                      : side_of(*sites_.surface, samples_, box)};
  }

  void pop() override { --depth_; }
  void begin_block(Block3& block) override {
    in_block_ = block.is_labelled = block.values_suffice = true;
  }
  void end_block(Block3& block) override {
    in_block_ = false;
    if (sites_.surface != nullptr) sign_block(*sites_.surface, samples_, block, counts_);
  }
  Index3 tile() const override { return samples_.tile[1] == 1 ? Index3{4, 1, 4} : Index3{2, 2, 4}; }
  bool is_few(std::size_t sites, std::size_t tiles) const override {
    return sites <= 2 || tiles <= 1;
  }

  void sample(const IndexBox& box, Block3& block) override {
    const Vec3 centre = bounds_of(samples_, box).centre();
    for_each_part(box, tile(), [&](const IndexBox& part) {
      FacetTile job{};
      std::array<std::size_t, FacetTile::kSamples> offsets{};
      std::size_t count = 0;
      for_each_row(part, [&](Index3 index) {
        for (; index[2] < part.hi[2]; ++index[2], ++count) {
          for (int k = 0; k < 3; ++k)
            job.points[samples_.grid_axis[k]][count] = samples_.position(k, index[k]);
          offsets[count] = block.offset(index);
        }
      });
      for (int k = 0; k < 3; ++k) {
        std::fill(job.points[k].begin() + count, job.points[k].end(), job.points[k][0]);
        std::ranges::transform(job.points[k], job.from_centre[k].begin(), [&](double at) {
          return static_cast<float>((at - centre[k]) * sites_.scale());
        });
      }
      const bool is_far = lists_[depth_].empty();
      if (!is_far) sample_facets(sites_.exact.data(), lists_[depth_], planes_, job);
      for (std::size_t i = 0; i < count; ++i) {
        block.values[offsets[i]] =
            is_far ? HUGE_VALF : static_cast<float>(std::sqrt(job.squared[i]));
        block.labels[offsets[i]] = is_far ? -1 : static_cast<std::int32_t>(job.rows[i]);
      }
    });
  }

 private:
  const MeshSites& sites_;
  const Samples& samples_;
  std::deque<Buffer<std::int32_t>> lists_;
  std::size_t depth_ = 0;
  bool in_block_ = false;
  FacetPlanes planes_;
  Buffer<std::int32_t> counts_;
};

std::unique_ptr<Sieve> MeshSites::make_sieve() const { return std::make_unique<MeshSieve>(*this); }

}  // namespace

std::unique_ptr<Sites> make_mesh_sites(const Operand& mesh, const Samples& samples,
                                       bool is_signed) {
  return std::make_unique<MeshSites>(mesh, samples, is_signed);
}

}  // namespace abut
