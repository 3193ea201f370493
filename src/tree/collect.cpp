#include "tree/collect.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>
#include <string>

#include "geometry/check.h"
#include "parallel/loops.h"
#include "parallel/memory.h"
#include "parallel/radix_sort.h"
#include "tree/nearby.h"
#include "tree/rounds.h"

namespace abut {
namespace {

// How many pairs to make room for, given `found` after a share `progress` of the search.
std::size_t plan_room(const Search& search, std::size_t found, double progress,
                      std::size_t pair_bytes, std::size_t held_bytes) {
  const double margin = progress < 1 ? 1.25 : 1;
  const auto guess = static_cast<std::size_t>(static_cast<double>(found) / progress * margin);
  if (guess * pair_bytes <= kSmallResult) return guess;
  const std::uint64_t limit = (available_memory() + held_bytes) / pair_bytes;
  if (guess <= limit / 2) return guess;
  // Counting is far quicker than storing, and settles it.
  const std::uint64_t total = count(search, limit);
  if (total <= limit) return total;
  throw OutOfMemory("the result has more than " + std::to_string(limit) +
                    " pairs, which do not fit in memory: use count_pairs to count them, or "
                    "iter_pairs to take them in pieces");
}

void append(Buffer<Pair>& out, std::span<const Run> runs, Buffer<std::size_t>& starts) {
  const std::size_t before = out.size();
  starts.clear();
  for (const Run& run : runs) {
    starts.push_back(out.size());
    out.resize(out.size() + run.pairs);
  }
  parallel_for(
      runs.size(), [&](std::size_t i) { write_rows(runs[i], &out[starts[i]]); },
      out.size() - before > 4 * kWorthThreads);
}

// A walk would filter every block that lies among the few. This gives up if they touch many.
std::optional<Buffer<Match>> probe(const Bvh& few, const Bvh& many, double within) {
  if (few.size() > kGroupSize || 64 * few.size() >= many.size()) return std::nullopt;
  const std::size_t most = std::min(64 * few.size(), many.size() / 16);
  Buffer<Match> matches;
  matches.reserve(4 * few.size());
  NearbySearch search(many);
  for (std::size_t own = 0; own < few.size() && matches.size() <= most; ++own) {
    search.run(SortedElement{few, own}, within, [&](std::size_t other, double /*squared*/) {
      matches.push_back({static_cast<std::int32_t>(other), 1, static_cast<std::uint16_t>(own)});
      return matches.size() <= most ? within : NearbySearch::kStop;
    });
  }
  return matches.size() <= most ? std::optional(std::move(matches)) : std::nullopt;
}

void swap_columns(Buffer<Pair>& pairs) {
  parallel_chunks(pairs.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) std::swap(pairs[i][0], pairs[i][1]);
  });
}

}  // namespace

void check_search(const Operand& a, const Operand* b, double within) {
  check_within(within);
  if (b != nullptr) check_same_dim("a", a.dim(), "b", b->dim());
}

Search prepare(const Operand& a, const Operand* b, double within) {
  check_search(a, b, within);
  Search search{a.bvh("a", b != nullptr ? b : &a), b != nullptr ? b->bvh("b", &a) : nullptr,
                within};
  for (const Bvh* tree : {search.a.get(), search.b.get()}) {
    if (tree != nullptr && tree->test != nullptr) search.test = tree->test;
  }
  if (search.b) {
    search.probed = search.b->size() < search.a->size() ? probe(*search.b, *search.a, within)
                                                        : probe(*search.a, *search.b, within);
  }
  return search;
}

Buffer<std::int32_t> positions_of_rows(const Bvh& bvh) {
  Buffer<std::int32_t> positions(bvh.size());
  parallel_chunks(bvh.size(), 1 << 15, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      positions[bvh.order[i]] = static_cast<std::int32_t>(i);
  });
  return positions;
}

void sort_pairs(Buffer<Pair>& pairs) {
  // With its first row in the upper half, a pair sorts as one word.
  static_assert(std::endian::native == std::endian::little);
  require_memory(pairs.size() * sizeof(Word), "sorting the pairs", "count_pairs or iter_pairs");
  Buffer<Word> scratch(pairs.size());
  swap_columns(pairs);
  radix_sort({reinterpret_cast<Word*>(pairs.data()), pairs.size()}, scratch.data());
  swap_columns(pairs);
}

void collect(Buffer<Pair>& out, const Search& search, bool sort, std::size_t extra_bytes) {
  const std::size_t pair_bytes = sizeof(Pair) + std::max(extra_bytes, sort ? sizeof(Word) : 0);
  out.clear();
  std::size_t room = pair_bytes == sizeof(Pair) ? out.capacity() : 0;
  Buffer<std::size_t> starts;
  for (Rounds rounds(search); !rounds.done();) {
    const std::span<const Run> runs = rounds.next();
    std::size_t found = out.size();
    for (const Run& run : runs) found += run.pairs;
    if (found > room) {
      room = plan_room(search, found, rounds.progress(), pair_bytes, out.size() * sizeof(Pair));
      out.reserve(room);
    }
    append(out, runs, starts);
  }
  if (sort) sort_pairs(out);
}

}  // namespace abut
