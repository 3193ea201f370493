#include "periodic/periodic_contacts.h"

#include <algorithm>

#include "parallel/loops.h"
#include "periodic/periodic_search.h"
#include "tree/collect.h"

namespace abut {
namespace {

constexpr std::size_t kChunk = 8192;

struct Entry {
  Pair rows;
  Shift shift;

  auto operator<=>(const Entry&) const = default;
};

}  // namespace

void periodic_contacts(Contacts& out, const Operand& a, const Operand* b,
                       const PairOptions& options) {
  const Search search = PeriodicSearch::prepare(a, b, *options.cell, options.within,
                                                PeriodicSearch::Rule::kEveryImage);
  out.periodic = std::static_pointer_cast<const PeriodicSearch>(search.test_owner);
  const PeriodicSearch& periodic = *out.periodic;
  const std::size_t dim = out.dim = a.dim();
  collect(out.pairs, search, false, 8 + 12 * dim + sizeof(Entry));
  const std::size_t count = out.pairs.size();
  const auto entry_of = [&](const Pair& images) {
    const Entry entry{{periodic.first().rows[images[0]], periodic.second().rows[images[1]]},
                      periodic.second().shifts[images[1]] - periodic.first().shifts[images[0]]};
    const bool is_reversed =
        b == nullptr &&
        (entry.rows[0] != entry.rows[1] ? entry.rows[0] > entry.rows[1] : entry.shift < Shift{});
    return is_reversed ? Entry{{entry.rows[1], entry.rows[0]}, Shift{} - entry.shift} : entry;
  };
  Buffer<Entry> sorted(options.sort ? count : 0);
  if (options.sort) std::ranges::transform(out.pairs, sorted.begin(), entry_of);
  std::sort(sorted.begin(), sorted.end());

  out.shifts.assign_size(count * dim);
  out.distance.assign_size(count);
  out.normal.assign_size(count * dim);
  parallel_chunks(count, kChunk, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const auto [rows, shift] = options.sort ? sorted[i] : entry_of(out.pairs[i]);
      const Vec3 offset = periodic.offset(rows[0], rows[1], shift);
      const double apart = length(offset);
      const Vec3 normal = direction_of(offset, apart);
      out.pairs[i] = rows;
      out.distance[i] = std::min(apart - (periodic.first().radius_of_row(rows[0]) +
                                          periodic.second().radius_of_row(rows[1])),
                                 options.within);
      for (int k = 0; k < out.dim; ++k) {
        out.shifts[i * dim + k] = shift[k];
        out.normal[i * dim + k] = normal[k];
      }
    }
  });
}

void periodic_points(const Contacts& contacts, ContactPoints& out) {
  const Images& first = contacts.periodic->first();
  parallel_chunks(contacts.pairs.size(), kChunk, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const std::int32_t row = contacts.pairs[i][0];
      for (int k = 0; k < contacts.dim; ++k) {
        const std::size_t at = i * contacts.dim + k;
        out.point_a[at] = first.positions[row][k] + contacts.normal[at] * first.radius_of_row(row);
        out.point_b[at] = out.point_a[at] + contacts.normal[at] * contacts.distance[i];
      }
    }
  });
}

}  // namespace abut
