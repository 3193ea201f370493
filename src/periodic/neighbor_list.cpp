#include "abut/neighbor_list.h"

#include <algorithm>
#include <numeric>

#include "geometry/dispatch.h"
#include "parallel/loops.h"
#include "parallel/prefetch.h"
#include "periodic/periodic_search.h"
#include "tree/collect.h"

namespace abut {

NeighborList neighbor_list(const Geometry& atoms, const NeighborOptions& options) {
  const std::size_t dim = atoms.dim();
  const Cell open{std::vector<double>(dim * dim), {}};
  const Search search =
      PeriodicSearch::prepare(atoms, nullptr, options.cell != nullptr ? *options.cell : open,
                              options.cutoff, PeriodicSearch::Rule::kStrict);
  const auto& periodic = static_cast<const PeriodicSearch&>(*search.test);
  const Images& images = periodic.first();
  const std::size_t entry_bytes = 8 + (options.shifts ? 4 * dim : 0) + (options.distances ? 8 : 0) +
                                  (options.vectors ? 8 * dim : 0);
  Buffer<Pair> half;
  collect(half, search, false, 2 * entry_bytes);

  // A counting sort. Each pair is a wrapped atom and an image; seen from the image's own atom, it
  // is at first listed as the complement of the pair's index.
  const std::size_t selves = options.self_interaction ? atoms.size() : 0;
  const std::size_t count = 2 * half.size() + selves;
  if (half.size() > INT32_MAX) throw OutOfMemory("the list has over 2**32 entries: use iter_pairs");
  Buffer<std::size_t> starts(atoms.size() + 2);
  std::ranges::fill(starts, 0);
  std::fill_n(starts.begin() + 2, selves, 1);
  const auto originals = static_cast<std::int32_t>(atoms.size());
  for (const auto [atom, image] : half) {
    ++starts[atom + 2];
    ++starts[(image < originals ? image : images.rows[image]) + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  NeighborList out{Buffer<std::int32_t>(count), Buffer<std::int32_t>(count),
                   Buffer<std::int32_t>(options.shifts ? count * dim : 0),
                   Buffer<double>(options.distances ? count : 0),
                   Buffer<double>(options.vectors ? count * dim : 0)};
  for (std::size_t atom = 0; atom < selves; ++atom)
    out.j[starts[atom + 1]++] = static_cast<std::int32_t>(atom);
  for (std::size_t index = 0; index < half.size(); ++index) {
    const auto [atom, image] = half[index];
    for (const std::int32_t later : half[std::min(index + kAhead, half.size() - 1)]) {
      prefetch(&out.j[starts[std::min(later, originals - 1) + 1]] + 4);
    }
    out.j[starts[atom + 1]++] = image;
    if (image < originals) {
      out.j[starts[image + 1]++] = atom;
    } else {
      out.j[starts[images.rows[image] + 1]++] = ~static_cast<std::int32_t>(index);
    }
  }

  Buffer<std::uint8_t> is_moved(atoms.size() + 1);
  for (std::int32_t atom = 0; atom <= originals; ++atom)
    is_moved[atom] = atom == originals || images.shifts[atom] != Shift{} ? 1 : 0;
  parallel_chunks(atoms.size(), 1024, [&](std::size_t begin, std::size_t end) {
    with_dim(atoms.dim(), [&](auto axes) {
      for (auto atom = static_cast<std::int32_t>(begin); static_cast<std::size_t>(atom) < end;
           ++atom) {
        std::fill(&out.i[starts[atom]], &out.i[starts[atom + 1]], atom);
        unsigned needs_work = options.distances || options.vectors ? 1 : is_moved[atom];
        for (std::size_t at = starts[atom]; at < starts[atom + 1]; ++at)
          needs_work |= is_moved[std::min<std::uint32_t>(out.j[at], originals)];
        if (needs_work == 0) {
          if (options.shifts)
            std::fill(&out.shifts[starts[atom] * axes], &out.shifts[starts[atom + 1] * axes], 0);
          continue;
        }
        for (std::size_t at = starts[atom]; at < starts[atom + 1]; ++at) {
          const auto [other, own] = out.j[at] >= 0 ? Pair{out.j[at], atom} : half[~out.j[at]];
          const Shift shift = images.shifts[other] - images.shifts[own];
          out.j[at] = other < originals ? other : images.rows[other];
          for (int k = 0; options.shifts && k < axes; ++k) out.shifts[at * axes + k] = shift[k];
          if (!options.distances && !options.vectors) continue;
          const Vec3 offset = periodic.offset(atom, out.j[at], shift);
          if (options.distances) out.distances[at] = length(offset);
          for (int k = 0; options.vectors && k < axes; ++k) out.vectors[at * axes + k] = offset[k];
        }
      }
    });
  });
  return out;
}

}  // namespace abut
