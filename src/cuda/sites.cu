#include "cuda/sites.h"

namespace abut::cuda {
namespace {

constexpr std::size_t kProbes = 12;

// A bound on the field from its values at a few points: it changes no faster than a point moves.
// Only the wrapped sites are tried, which can only raise it.
double ceiling_of(const Sites& wrapped, const Translations& cell, const Bounds3& region,
                  Stream stream) {
  const Vec3 step = (region.hi - region.lo) * (1.0 / kProbes);
  const Array<double> probes(kProbes * kProbes * kProbes, stream);
  for_each(probes.size(), stream, [=, values = probes.data()] ABUT_DEVICE(std::size_t i) {
    const std::size_t at[3]{i % kProbes, i / kProbes % kProbes, i / kProbes / kProbes};
    const Vec3 point = padded(
        3, [&](int k) { return region.lo[k] + step[k] * (static_cast<double>(at[k]) + 0.5); });
    values[i] = wrapped.nearest(point + cell.vector_of(cell.wrapping(point)), kInfinity).value;
  });
  return std::ranges::max(probes.to_host()) + length(step) / 2;
}

// Each row's wrapped image, and then those that come within `reach` of a range of fractions.
struct ImagesOf {
  Elements elements;
  Translations cell;
  Bounds3 range;
  double reach, magnitude;

  ABUT_SCALAR Bounds3 steps(const Element3& wrapped) const {
    return cell.steps_near(range, wrapped.low, reach + wrapped.radius(), magnitude, kInfinity);
  }

  template <class Emit>
  ABUT_DEVICE void operator()(std::size_t row, const Emit& emit) const {
    const Element3 body = elements[row];
    const Shift wrapping = cell.wrapping(body.low);
    const Vec3 wrapped = body.low + cell.vector_of(wrapping);
    emit(wrapped, body.radius());
    if (reach < 0) return;
    const Bounds3 near = steps({wrapped, wrapped, body.radius()});
    cell.for_each_step(near.lo, near.hi, [&](const Vec3& step) {
      if (same(step, {})) return;
      emit(body.low + cell.vector_of(wrapping - cell.shift_of(-step)), body.radius());
    });
  }
};

Geometry list_images(const ImagesOf& images, Array<double>& centres, Array<double>& radii,
                     Array<std::int32_t>& rows, Stream stream) {
  const std::size_t count = images.elements.size;
  const int dim = images.elements.dim;
  const Array<std::uint64_t> counts(count + 1, stream);
  std::uint64_t* const starts = counts.data();
  for_each(count, stream, [=] ABUT_DEVICE(std::size_t row) {
    std::uint64_t own = 0;
    images(row, [&](const Vec3& /*centre*/, double /*radius*/) { ++own; });
    starts[row] = own;
  });
  const std::uint64_t total = counts_to_starts(counts, stream);
  check_image_count(static_cast<double>(total));
  centres = {total * dim, stream};
  radii = {total, stream};
  rows = {total, stream};
  for_each(count, stream,
           [=, centres = centres.data(), radii = radii.data(),
            rows = rows.data()] ABUT_DEVICE(std::size_t row) {
             std::uint64_t at = starts[row];
             images(row, [&](const Vec3& centre, double radius) {
               for (int k = 0; k < dim; ++k) centres[at * dim + k] = centre[k];
               radii[at] = radius;
               rows[at++] = static_cast<std::int32_t>(row);
             });
           });
  return Balls({{centres.data(), centres.size()}, dim}, Numbers(radii.data(), total));
}

}  // namespace

SiteTree::SiteTree(const Geometry& geometry, const Cell* cell, const Bounds3& region, double band,
                   Stream stream)
    : sites{{geometry, "sites", stream}, 0, {}} {
  const Placed given{sites.elements, cell_of(cell, geometry.dim())};
  const Survey facts = survey(given, 0, stream);
  if (!given.cell || geometry.size() == 0) {
    plant(given, facts, stream);
    return;
  }
  const auto plant_images = [&](const ImagesOf& images) {
    const Placed set{{list_images(images, centres_, radii_, rows, stream), "sites", stream}, {}};
    plant(set, survey(set, 0, stream), stream);
  };
  ImagesOf images{given.elements, *given.cell, given.cell->fractions_of(region), -1,
                  facts.magnitude};
  if (!given.cell->can_shift(images.range.lo) || !given.cell->can_shift(images.range.hi))
    refuse_far_position();
  plant_images(images);
  images.reach = std::clamp(ceiling_of(sites, *given.cell, region, stream), 0.0,
                            std::min(band, given.cell->farthest()));
  check_image_count(std::max(Translations::count_of(images.steps({{}, {}, facts.largest_radius})),
                             Translations::count_of(images.steps({{}, {}, facts.smallest_radius})) *
                                 static_cast<double>(geometry.size())));
  plant_images(images);
}

void SiteTree::plant(const Placed& set, const Survey& facts, Stream stream) {
  const bool is_alike =
      set.elements.kind == Kind::kBalls && facts.smallest_radius == facts.largest_radius;
  const Elements elements = is_alike ? set.elements.centres() : set.elements;
  const DeviceTree<double> tree({elements, {}}, facts, {kInfinity, 0}, stream);
  nodes_ = tree.memory;
  sites = {elements, is_alike ? facts.largest_radius : 0, tree.nodes};
}

}  // namespace abut::cuda
