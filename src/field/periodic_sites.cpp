#include "field/periodic_sites.h"

#include <algorithm>
#include <numeric>

#include "abut/proximity.h"
#include "field/solid_sites.h"
#include "geometry/check.h"
#include "periodic/images.h"

namespace abut {
namespace {

constexpr int kProbes = 12;

// A bound on the field, from its values at a few points: it changes no faster than a point moves.
double ceiling_of(const Operand& sites, const Cell& cell, const Bounds3& box) {
  const int dim = sites.dim();
  const Vec3 step = (box.hi - box.lo) * (1.0 / kProbes);
  Buffer<double> probes;
  for_each_part({{}, {kProbes, dim > 1 ? kProbes : 1, dim > 2 ? kProbes : 1}}, {1, 1, 1},
                [&](const IndexBox& at) {
                  for (int k = 0; k < dim; ++k)
                    probes.push_back(box.lo[k] + (at.lo[k] + 0.5) * step[k]);
                });
  return std::ranges::max(nearest(sites, Points({probes, dim}), {.cell = &cell}).distance) +
         length(step) / 2;
}

}  // namespace

PeriodicSites::PeriodicSites(const Operand& sites, const Cell& cell, const Samples& samples)
    : dim(sites.dim()) {
  check_same_dim("sites", dim, "the grid", samples.dim);
  const Translations translations(cell, dim);
  Images images(sites, translations, "sites");
  radius = images.largest;
  if (images.size() == 0 || samples.count() == 0) return;
  const Bounds3 box = bounds_of(samples, samples.all);
  images.add_near(translations, translations.fractions_of(box),
                  std::clamp(ceiling_of(sites, cell, box), 0.0,
                             std::min(samples.band, translations.farthest())),
                  1, HUGE_VAL, false);

  Buffer<std::int32_t> order(images.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::inplace_merge(order, order.begin() + images.originals(), {},
                             [&](std::int32_t image) { return images.rows[image]; });
  for (const std::size_t image : order) {
    rows.push_back(images.rows[image]);
    if (images.radii_vary) radii.push_back(images.radii[image]);
    for (int k = 0; k < dim; ++k) centres.push_back(images.centres[image * dim + k]);
  }
}

}  // namespace abut
