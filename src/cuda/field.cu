// One thread culls the sites for each tile, and then one thread samples each column of a tile.
#include "cuda/sites.h"
#include "field/samples.h"
#include "geometry/check.h"

namespace abut::cuda {
namespace {

// The samples of one thread. They lie along the first axis, so that a warp writes whole rows.
constexpr int kColumn = 8;
// In a tile with more sites than this, each sample asks the tree.
constexpr std::uint32_t kMostListed = 127;
constexpr std::size_t kListStride = kMostListed + 1;  // the count comes first
constexpr std::size_t kTilesAtOnce = std::size_t{1} << 17;

// The window on the grid's own axes, in tiles.
struct Tiling {
  explicit Tiling(const Samples& samples) {
    for (int k = 0; k < 3; ++k) {
      const int axis = samples.grid_axis[k];
      origin[axis] = samples.origin[k];
      spacing[axis] = samples.spacing[k];
      start[axis] = samples.start[k];
      size[axis] = samples.all.size(k);
    }
    const auto long_axes = std::ranges::count_if(size, [](std::int32_t n) { return n > 1; });
    for (int k = 0; k < 3; ++k) {
      shift[k] = size[k] <= 1 ? 0 : long_axes == 3 ? 3 : long_axes == 2 ? 4 : 8;
      if (k == 0) shift[k] = std::max(shift[k], 3);
      tiles[k] = (size[k] + (1 << shift[k]) - 1) >> shift[k];
    }
  }

  std::size_t count() const { return std::size_t{1} * tiles[0] * tiles[1] * tiles[2]; }
  ABUT_SCALAR int columns_shift() const { return shift[0] + shift[1] + shift[2] - 3; }
  ABUT_SCALAR double position(int axis, std::int32_t index) const {
    return origin[axis] + spacing[axis] * static_cast<double>(start[axis] + index);
  }
  ABUT_SCALAR Index3 corner(std::size_t tile) const {
    const std::size_t row = tile / tiles[2];
    const std::size_t slab = row / tiles[1];
    return {static_cast<std::int32_t>(slab << shift[0]),
            static_cast<std::int32_t>((row - slab * tiles[1]) << shift[1]),
            static_cast<std::int32_t>((tile - row * tiles[2]) << shift[2])};
  }
  ABUT_SCALAR Bounds3 bounds(const Index3& first, const Index3& sizes) const {
    return {padded(3, [&](int k) { return position(k, first[k]); }), padded(3, [&](int k) {
              return position(k, scalar::Min(first[k] + sizes[k], size[k]) - 1);
            })};
  }

  Point3 origin, spacing;
  Index3 start, size, tiles;
  Index3 shift;  // a tile has 2 to this power of samples on each axis
};

struct CullTile {
  Sites sites;
  Tiling tiling;
  double band;
  std::uint32_t* lists;
  std::size_t first_tile;

  ABUT_DEVICE void operator()(std::size_t tile) const {
    const Index3 sizes{1 << tiling.shift[0], 1 << tiling.shift[1], 1 << tiling.shift[2]};
    std::uint32_t* const list = lists + tile * kListStride;
    list[0] = sites.cull(tiling.bounds(tiling.corner(first_tile + tile), sizes), band, list + 1,
                         kMostListed);
  }
};

template <class T>
struct Output {
  bool is_signed;
  T* values;
  std::int32_t* labels;
  T* gradients;
  const std::int32_t* rows_of_images;
};

// With `kIsPlain` the sites are points and only values are wanted. It then takes the listed tiles,
// and leaves the rest.
template <class T, bool kIsPlain>
struct SampleColumn {
  CullTile tiles;
  Output<T> out;
  bool listed_are_done;

  ABUT_DEVICE void operator()(std::size_t thread) const {
    const Tiling& tiling = tiles.tiling;
    const std::size_t tile = thread >> tiling.columns_shift();
    const std::uint32_t* const list = tiles.lists + tile * kListStride;
    const std::uint32_t count = list[0];
    if (count > kMostListed ? kIsPlain : listed_are_done) return;
    const auto column = static_cast<std::int32_t>(thread - (tile << tiling.columns_shift()));
    Index3 first = tiling.corner(tiles.first_tile + tile);
    first[0] += (column >> (tiling.shift[1] + tiling.shift[2])) * kColumn;
    first[1] += column >> tiling.shift[2] & ((1 << tiling.shift[1]) - 1);
    first[2] += column & ((1 << tiling.shift[2]) - 1);
    if (first[1] >= tiling.size[1] || first[2] >= tiling.size[2]) return;
    const std::size_t stride = std::size_t{1} * tiling.size[1] * tiling.size[2];
    const std::size_t at =
        first[0] * stride + std::size_t{1} * first[1] * tiling.size[2] + first[2];
    const int length = scalar::Min(kColumn, tiling.size[0] - first[0]);
    const auto point = [&](int i) {
      return Vec3{tiling.position(0, first[0] + i), tiling.position(1, first[1]),
                  tiling.position(2, first[2])};
    };

    if constexpr (kIsPlain) {
      double least[kColumn];
      ABUT_UNROLL for (double& squared : least) squared = kInfinity;
      for (std::uint32_t entry = 1; entry <= count; ++entry) {
        const Vec3 site = tiles.sites.tree.nodes[list[entry]].box.body().low;
        ABUT_UNROLL for (int i = 0; i < kColumn; ++i) {
          least[i] = scalar::Min(least[i], dot(point(i) - site, point(i) - site));
        }
      }
      ABUT_UNROLL for (int i = 0; i < kColumn; ++i) {
        if (i < length)
          write_value(at + i * stride, std::sqrt(least[i]) - tiles.sites.shared_radius);
      }
    } else {
      Nearest best{};
      for (int i = 0; i < length; ++i) {
        best = count > kMostListed ? tiles.sites.nearest(point(i), tiles.band, best.leaf)
                                   : Nearest{tiles.band};
        for (std::uint32_t entry = 1; count <= kMostListed && entry <= count; ++entry)
          tiles.sites.improve(best, list[entry], point(i));
        write_value(at + i * stride, best.value);
        write_details(at + i * stride, best, point(i));
      }
    }
  }

  ABUT_DEVICE void write_value(std::size_t at, double exact) const {
    const double value = out.is_signed ? exact : std::abs(exact);
    out.values[at] = static_cast<T>(scalar::Min(scalar::Max(value, -tiles.band), tiles.band));
  }

  ABUT_DEVICE void write_details(std::size_t at, const Nearest& best, const Vec3& point) const {
    const Sites& sites = tiles.sites;
    const bool in_band = best.leaf != kEnd && std::abs(best.value) <= tiles.band;
    if (out.labels != nullptr) {
      out.labels[at] = !in_band                        ? -1
                       : out.rows_of_images != nullptr ? out.rows_of_images[best.row]
                                                       : static_cast<std::int32_t>(best.row);
    }
    if (out.gradients == nullptr) return;
    Vec3 slope{};
    if (in_band) sites.value(sites.at(best.leaf), point, &slope);
    if (!out.is_signed && best.value < 0) slope = -slope;
    for (int k = 0; k < sites.elements.dim; ++k)
      out.gradients[at * sites.elements.dim + k] = static_cast<T>(slope[k]);
  }
};

template <class T>
Field<T> compute(const std::span<T>* out, const Geometry& geometry, const Grid& grid,
                 const FieldOptions& options, Stream stream) {
  const OnDevice scope(stream);
  const Samples samples(grid, options);
  const std::size_t count = samples.count();
  check_same_dim("sites", geometry.dim(), "the grid", samples.dim);
  if (out != nullptr) samples.check_out(out->size());
  if (out != nullptr && count != 0) require_on_device(out->data(), "out", stream);
  const Field<T> field{{out == nullptr ? count : 0, stream},
                       {options.nearest ? count : 0, stream},
                       {options.gradient ? count * samples.dim : 0, stream}};
  const Tiling tiling(samples);
  const SiteTree tree(geometry, count != 0 ? options.cell : nullptr, tiling.bounds({}, tiling.size),
                      options.band, stream);
  const Output<T> output{options.is_signed, out != nullptr ? out->data() : field.distance.data(),
                         options.nearest ? field.nearest.data() : nullptr,
                         options.gradient ? field.gradient.data() : nullptr, tree.rows.data()};
  const bool is_plain =
      tree.sites.elements.kind == Kind::kPoints && !options.nearest && !options.gradient;

  const Array<std::uint32_t> lists(std::min(tiling.count(), kTilesAtOnce) * kListStride, stream);
  for (std::size_t first = 0; first < tiling.count(); first += kTilesAtOnce) {
    const std::size_t tiles = std::min(kTilesAtOnce, tiling.count() - first);
    const std::size_t columns = tiles << tiling.columns_shift();
    const CullTile cull{tree.sites, tiling, options.band, lists.data(), first};
    for_each(tiles, stream, cull);
    if (is_plain) for_each(columns, stream, SampleColumn<T, true>{cull, output, false});
    for_each(columns, stream, SampleColumn<T, false>{cull, output, is_plain});
  }
  if (options.progress) options.progress(1);
  return field;
}

}  // namespace

template <Real T>
Field<T> distance_field(const Geometry& sites, const Grid& grid, const FieldOptions& options,
                        Stream stream) {
  return compute<T>(nullptr, sites, grid, options, stream);
}

template <Real T>
Field<T> distance_field(std::span<T> out, const Geometry& sites, const Grid& grid,
                        const FieldOptions& options, Stream stream) {
  return compute<T>(&out, sites, grid, options, stream);
}

template Field<float> distance_field(const Geometry&, const Grid&, const FieldOptions&, Stream);
template Field<double> distance_field(const Geometry&, const Grid&, const FieldOptions&, Stream);
template Field<float> distance_field(std::span<float>, const Geometry&, const Grid&,
                                     const FieldOptions&, Stream);
template Field<double> distance_field(std::span<double>, const Geometry&, const Grid&,
                                      const FieldOptions&, Stream);

}  // namespace abut::cuda
