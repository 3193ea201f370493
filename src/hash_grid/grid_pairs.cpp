// Each level against itself, and each two levels from whichever side has less to visit.
#include <optional>

#include "hash_grid/scan.h"
#include "parallel/interrupt.h"
#include "parallel/loops.h"
#include "parallel/memory.h"

namespace abut {
namespace {

constexpr std::size_t kBodiesInScan = 1024;
constexpr std::size_t kPairsInScan = std::size_t{1} << 19;

using Level = SortedGrid::Level;

double cost_of(const Level& source, const Level& target, int dim) {
  const double width = source.span / target.span + 2;
  const auto bodies = static_cast<double>(target.end - target.begin);
  const double rows =
      target.cells.is_single() ? bodies / 8 : std::min(std::pow(width, dim - 1), bodies / 8);
  return static_cast<double>(source.end - source.begin) * (rows + 3);
}

std::vector<Scan> plan(const SortedGrid& a, const SortedGrid* b, double within) {
  std::vector<Scan> scans;
  const SortedGrid& second = b != nullptr ? *b : a;
  for (const Level& of_a : a.levels) {
    for (const Level& of_b : second.levels) {
      if (b == nullptr && &of_b < &of_a) continue;
      const bool from_a = cost_of(of_a, of_b, a.dim) <= cost_of(of_b, of_a, a.dim);
      const Level& source = from_a ? of_a : of_b;
      const Scan::First first = b == nullptr ? Scan::First::kSmaller
                                : from_a     ? Scan::First::kSource
                                             : Scan::First::kTarget;
      for (std::size_t begin = source.begin; begin < source.end; begin += kBodiesInScan) {
        scans.push_back({from_a ? &a : &second, from_a ? &second : &a, from_a ? &of_b : &of_a,
                         begin, std::min(begin + kBodiesInScan, source.end), &of_a == &of_b, first,
                         within});
      }
    }
  }
  return scans;
}

}  // namespace

void grid_pairs(Buffer<Pair>& out, const Geometry& a, const Geometry* b, double within) {
  const SortedGrid first(a, within, "a");
  std::optional<SortedGrid> second;
  if (b != nullptr) second.emplace(*b, within, "b");
  std::vector<Scan> scans = plan(first, second ? &*second : nullptr, within);

  const std::size_t threads =
      a.size() + (b != nullptr ? b->size() : 0) > kWorthThreads ? thread_count() : 1;
  std::vector<Buffer<Pair>> found(threads == 1 ? 1 : 8 * threads);
  out.clear();
  for (std::size_t done = 0; done < scans.size();) {
    const std::size_t window = std::min(found.size(), scans.size() - done);
    poll_interrupt();
    parallel_for(window, [&](std::size_t i) {
      Scan& scan = scans[done + i];
      scan.begin = run_scan(scan, found[(done + i) % found.size()], kPairsInScan);
    });
    for (const std::size_t end = done + window; done < end; ++done) {
      Buffer<Pair>& piece = found[done % found.size()];
      append_checked(out, std::span<const Pair>(piece), "the pairs", "count_pairs or iter_pairs");
      piece.clear();
      if (scans[done].begin != scans[done].end) break;
    }
  }
}

}  // namespace abut
