#include "field/sites.h"

#include <stdexcept>
#include <string>

#include "field/round_sites.h"
#include "field/solid_sites.h"
#include "geometry/check.h"
#include "solid/solids.h"

namespace abut {

std::unique_ptr<Sites> make_sites(const Operand& sites, const Samples& samples, bool is_signed) {
  check_same_dim("sites", sites.dim(), "the grid", samples.dim);
  if (const auto& solids = sites.solids()) {
    return solids->triangles() && solids->size() != 0 ? make_mesh_sites(sites, samples, is_signed)
                                                      : make_solid_sites(sites, samples);
  }
  const OwnedGeometry source = sites.elements();
  if (source.view.kind() == Kind::kBoxes) return make_solid_sites(sites, samples);
  return make_round_sites(source, samples);
}

std::vector<Interval> bounds_of(const Operand& geometry) {
  const OwnedGeometry source = geometry.elements();
  const Geometry& view = source.view;
  check(view, "geometry");
  std::vector<Interval> bounds(view.dim(), {kInfinity, -kInfinity});
  for (std::size_t row = 0; row < view.size(); ++row) {
    const Element element{view, row};
    for (int k = 0; k < view.dim(); ++k) {
      bounds[k] = {scalar::Min(bounds[k].lo, element.lo(k) - element.radius()),
                   scalar::Max(bounds[k].hi, element.hi(k) + element.radius())};
    }
  }
  return bounds;
}

}  // namespace abut
