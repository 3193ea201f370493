#include "abut/contacts.h"

#include <algorithm>

#include "geometry/contact.h"
#include "geometry/dispatch.h"
#include "parallel/loops.h"
#include "parallel/memory.h"
#include "periodic/periodic_contacts.h"
#include "solid/solids.h"
#include "tree/collect.h"

namespace abut {
namespace {

constexpr std::size_t kChunk = 4096;

Separation separate(const SortedElement& a, const SortedElement& b) {
  return separate(solid_at(a.bvh, a.position), solid_at(b.bvh, b.position), {a.bvh.dim});
}

// Calls `body(index, first element, second element, dim)` for each pair.
template <class Body>
void for_each_pair(const Contacts& contacts, const Body& body) {
  if (contacts.pairs.empty()) return;
  const Buffer<std::int32_t> in_a = positions_of_rows(*contacts.a);
  const bool same = contacts.a == contacts.b;
  const Buffer<std::int32_t> own_in_b =
      same ? Buffer<std::int32_t>() : positions_of_rows(*contacts.b);
  const Buffer<std::int32_t>& in_b = same ? in_a : own_in_b;
  parallel_chunks(contacts.pairs.size(), kChunk, [&](std::size_t begin, std::size_t end) {
    with_dim(contacts.dim, [&](auto dim) {
      for (std::size_t i = begin; i < end; ++i) {
        const auto [first, second] = contacts.pairs[i];
        body(i, SortedElement{*contacts.a, static_cast<std::size_t>(in_a[first])},
             SortedElement{*contacts.b, static_cast<std::size_t>(in_b[second])}, dim);
      }
    });
  });
}

void find_contacts(Contacts& out, const Operand& a, const Operand* b, const PairOptions& options) {
  try {
    if (options.cell != nullptr) return periodic_contacts(out, a, b, options);
    const Search search = prepare(a, b, options.within);
    const std::size_t dim = search.a->dim;
    out.shifts.clear();
    out.periodic.reset();
    collect(out.pairs, search, options.sort, (dim + 1) * sizeof(double));
    out.dim = search.a->dim;
    out.a = search.a;
    out.b = search.b ? search.b : search.a;
    out.distance.assign_size(out.pairs.size());
    out.normal.assign_size(out.pairs.size() * dim);
    for_each_pair(out, [&](std::size_t i, const auto& first, const auto& second, auto axes) {
      if (first.bvh.solids || second.bvh.solids) {
        const Separation found = separate(first, second);
        out.distance[i] = std::min(found.distance, options.within);
        for (int k = 0; k < axes; ++k) out.normal[i * axes + k] = found.normal[k];
        return;
      }
      // The root can round to just above what the squares allowed.
      out.distance[i] =
          std::min(signed_distance(first, second, axes, &out.normal[i * axes]), options.within);
    });
  } catch (...) {
    out = {};
    throw;
  }
}

}  // namespace

ContactPoints Contacts::points() const {
  require_memory(2 * normal.size() * sizeof(double), "the contact points", "iter_pairs");
  ContactPoints result{Buffer<double>(normal.size()), Buffer<double>(normal.size())};
  if (periodic) {
    periodic_points(*this, result);
    return result;
  }
  for_each_pair(*this, [&](std::size_t i, const auto& first, const auto& second, auto axes) {
    if (a->solids || b->solids) {
      const Separation found = separate(first, second);
      for (int k = 0; k < axes; ++k) {
        result.point_a[i * axes + k] = found.point_a[k];
        result.point_b[i * axes + k] = found.point_b[k];
      }
      return;
    }
    nearest_points(first, second, axes, &normal[i * axes], &result.point_a[i * axes],
                   &result.point_b[i * axes]);
  });
  return result;
}

Contacts contacts(const Operand& a, const PairOptions& options) {
  Contacts out;
  contacts(out, a, options);
  return out;
}

Contacts contacts(const Operand& a, const Operand& b, const PairOptions& options) {
  Contacts out;
  contacts(out, a, b, options);
  return out;
}

void contacts(Contacts& out, const Operand& a, const PairOptions& options) {
  find_contacts(out, a, nullptr, options);
}

void contacts(Contacts& out, const Operand& a, const Operand& b, const PairOptions& options) {
  find_contacts(out, a, &b, options);
}

}  // namespace abut
