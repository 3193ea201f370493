#include "cuda/search.h"
#include "geometry/contact.h"

namespace abut::cuda {
namespace {

Found search_on(Stream stream, const Geometry& a, const Geometry* b, const PairOptions& options,
                Wanted wanted) {
  const OnDevice scope(stream);
  return search(a, b, options, wanted, stream);
}

struct Measure {
  Elements a, b;
  MaybeCell cell;
  double within;
  const Pair* pairs;
  const Shift* shifts;
  double *distances, *normals, *points_a, *points_b;
  std::int32_t* shift_rows;

  ABUT_DEVICE void operator()(std::size_t i) const {
    const Element3 first = a[pairs[i][0]];
    const Element3 second = b[pairs[i][1]];
    const std::size_t at = i * a.dim;
    if (!cell) {
      double normal[3];
      distances[i] = scalar::Min(signed_distance(first, second, a.dim, normal), within);
      nearest_points(first, second, a.dim, normal, points_a + at, points_b + at);
      for (int k = 0; k < a.dim; ++k) {
        normals[at + k] = normal[k];
        shift_rows[at + k] = 0;
      }
      return;
    }
    const Vec3 offset = second.low - first.low + cell->vector_of(shifts[i]);
    const double apart = length(offset);
    const Vec3 normal = direction_of(offset, apart);
    distances[i] = scalar::Min(apart - (first.radius() + second.radius()), within);
    for (int k = 0; k < a.dim; ++k) {
      shift_rows[at + k] = shifts[i][k];
      normals[at + k] = normal[k];
      points_a[at + k] = first.low[k] + normal[k] * first.radius();
      points_b[at + k] = points_a[at + k] + normal[k] * distances[i];
    }
  }
};

Contacts find_contacts(const Geometry& a, const Geometry* b, const PairOptions& options,
                       Stream stream) {
  const OnDevice scope(stream);
  const Found found = search(a, b, options, Wanted::kEveryImage, stream);
  const MaybeCell cell = cell_of(options.cell, a.dim());
  const std::size_t numbers = found.count * a.dim();
  Contacts out{a.dim(),           found.pairs,       {found.count, stream}, {numbers, stream},
               {numbers, stream}, {numbers, stream}, {numbers, stream}};
  for_each(found.count, stream,
           Measure{{a, "a", stream},
                   {b != nullptr ? *b : a, "b", stream},
                   cell,
                   options.within,
                   found.pairs.data(),
                   found.shifts.data(),
                   out.distance.data(),
                   out.normal.data(),
                   out.point_a.data(),
                   out.point_b.data(),
                   out.shifts.data()});
  return out;
}

}  // namespace

Array<Pair> pairs(const Geometry& a, const PairOptions& options, Stream stream) {
  return search_on(stream, a, nullptr, options, Wanted::kPairs).pairs;
}

Array<Pair> pairs(const Geometry& a, const Geometry& b, const PairOptions& options, Stream stream) {
  return search_on(stream, a, &b, options, Wanted::kPairs).pairs;
}

std::uint64_t count_pairs(const Geometry& a, const PairOptions& options, Stream stream) {
  return search_on(stream, a, nullptr, options, Wanted::kCount).count;
}

std::uint64_t count_pairs(const Geometry& a, const Geometry& b, const PairOptions& options,
                          Stream stream) {
  return search_on(stream, a, &b, options, Wanted::kCount).count;
}

Contacts contacts(const Geometry& a, const PairOptions& options, Stream stream) {
  return find_contacts(a, nullptr, options, stream);
}

Contacts contacts(const Geometry& a, const Geometry& b, const PairOptions& options, Stream stream) {
  return find_contacts(a, &b, options, stream);
}

}  // namespace abut::cuda
