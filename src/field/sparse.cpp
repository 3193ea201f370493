#include <algorithm>
#include <mutex>
#include <numeric>
#include <stdexcept>

#include "field/cascade.h"
#include "field/rows.h"
#include "parallel/memory.h"

namespace abut {
namespace {

Index3 tile_of(const Samples& samples) {
  Index3 tile = samples.all.size(1) == 1 ? Index3{16, 1, 16} : Index3{8, 8, 8};
  if (samples.all.size(0) == 1) tile[0] = 1;
  return tile;
}

class SparseSink : public FieldSink {
 public:
  SparseSink(const Sites& sites, const Samples& samples, SparseField& field)
      : sites_(sites),
        samples_(samples),
        tile_(tile_of(samples)),
        tile_size_(std::size_t{1} * tile_[0] * tile_[1] * tile_[2]),
        field_(field) {}

  void fill(const IndexBox& box, Side side) override {
    if (side != Side::kInside) return;
    const std::lock_guard lock(mutex_);
    append_checked(interior_, std::span(&box, 1), "the field", "a coarser grid");
  }

  void take(const Block3& block) override {
    const auto band = static_cast<float>(samples_.band);
    Buffer<float> values(block.values.size());
    if (block.box.volume() < static_cast<double>(values.size())) std::ranges::fill(values, band);
    for_each_row(block.box, [&](const Index3& first) {
      write_row<float>(sites_, samples_, block, first, true, &values[block.offset(first)], nullptr,
                       nullptr);
    });
    Buffer<float> tile(tile_size_);
    for_each_part(block.box, tile_, [&](const IndexBox& part) {
      float* next = tile.data();
      for_each_row({part.lo, {part.lo[0] + tile_[0], part.lo[1] + tile_[1], 0}},
                   [&](const Index3& first) {
                     for (int i = 0; i < tile_[2]; i += 8)
                       next = std::copy_n(&values[block.offset(first) + i], 8, next);
                   });
      const auto count_of = [&](float value) {
        return std::accumulate(tile.begin(), tile.end(), 0,
                               [&](int sum, float one) { return sum + (one == value ? 1 : 0); });
      };
      if (count_of(band) == static_cast<int>(tile_size_)) return;
      if (count_of(-band) == static_cast<int>(part.volume())) return fill(part, Side::kInside);
      const std::lock_guard lock(mutex_);
      append_checked(field_.tiles, std::span<const float>(tile), "the field", "a narrower band");
      starts_.push_back(part.lo);
    });
  }

  // Threads append in any order.
  void finish() {
    Buffer<std::uint32_t> source(starts_.size());
    std::iota(source.begin(), source.end(), 0);
    std::ranges::sort(source, {}, [&](std::uint32_t i) { return starts_[i]; });
    for (const std::uint32_t i : source) append(field_.tile_starts, starts_[i]);
    const auto tile = [&](std::size_t i) { return &field_.tiles[i * tile_size_]; };
    for (std::uint32_t first = 0; first < source.size(); ++first) {
      std::uint32_t place = first;
      for (; source[place] != first; place = std::exchange(source[place], place)) {
        std::swap_ranges(tile(place), tile(place) + tile_size_, tile(source[place]));
      }
      source[place] = place;
    }
    field_.tiles.shrink_to_fit();
    std::ranges::sort(interior_, {}, &IndexBox::lo);
    for (const IndexBox& box : interior_) {
      append(field_.interior, box.lo);
      append(field_.interior, box.hi);
    }
    Buffer<std::int32_t> shape;
    append(shape, tile_);
    field_.tile_shape.assign(shape.begin(), shape.end());
  }

 private:
  void append(Buffer<std::int32_t>& out, const Index3& index) const {
    Index3 on_grid{};
    for (int k = 0; k < 3; ++k) on_grid[samples_.grid_axis[k]] = index[k];
    for (int k = 0; k < samples_.dim; ++k) out.push_back(on_grid[k]);
  }

  const Sites& sites_;
  const Samples& samples_;
  Index3 tile_;
  std::size_t tile_size_;
  SparseField& field_;
  std::mutex mutex_;
  Buffer<Index3> starts_;
  Buffer<IndexBox> interior_;
};

}  // namespace

SparseField sparse_distance_field(const Operand& sites, const Grid& grid, double band) {
  if (!(band > 0 && band < kInfinity))
    throw std::invalid_argument("band must be positive and finite");
  const Samples samples(grid, {.band = band});
  const std::unique_ptr<Sites> culled = make_sites(sites, samples, true);
  SparseField field{grid, band, {}, {}, {}, {}};
  SparseSink sink(*culled, samples, field);
  run_cascade(*culled, samples, false, sink, {});
  sink.finish();
  return field;
}

Buffer<float> SparseField::to_dense() const {
  const Samples samples(grid, {});
  require_memory(samples.count() * sizeof(float), "the dense field", "the tiles of the band");
  Buffer<float> dense(samples.count());
  std::ranges::fill(dense, static_cast<float>(band));
  const std::size_t dim = samples.dim;
  const auto index_at = [&](const std::int32_t* numbers, std::int32_t otherwise) {
    Index3 index{};
    for (int k = 0; k < 3; ++k)
      index[k] = samples.grid_axis[k] < samples.dim ? numbers[samples.grid_axis[k]] : otherwise;
    return index;
  };
  for (std::size_t i = 0; i < interior.size(); i += 2 * dim) {
    const IndexBox box{index_at(&interior[i], 0), index_at(&interior[i + dim], 1)};
    for_each_row(box, [&](const Index3& first) {
      std::fill_n(&dense[samples.offset(first)], box.size(2), static_cast<float>(-band));
    });
  }
  const Index3 size = tile_of(samples);
  for (std::size_t i = 0; i < tile_starts.size() / dim; ++i) {
    IndexBox box{index_at(&tile_starts[i * dim], 0), {}};
    for (int k = 0; k < 3; ++k) box.hi[k] = std::min(box.lo[k] + size[k], samples.all.hi[k]);
    for_each_row(box, [&](const Index3& first) {
      const std::size_t row = (i * size[0] + first[0] - box.lo[0]) * size[1] + first[1] - box.lo[1];
      std::copy_n(&tiles[row * size[2]], box.size(2), &dense[samples.offset(first)]);
    });
  }
  return dense;
}

}  // namespace abut
