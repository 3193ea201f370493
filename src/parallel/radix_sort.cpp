#include "parallel/radix_sort.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <utility>
#include <vector>

#include "abut/buffer.h"
#include "parallel/loops.h"

namespace abut {
namespace {

constexpr int kMaxDigitBits = 10;  // more buckets than this no longer stay in the first cache
constexpr std::size_t kMinChunk = 8192;
constexpr std::size_t kFewWords = 24;

using Histogram = std::array<std::size_t, std::size_t{1} << kMaxDigitBits>;

struct Digit {
  int shift;
  std::size_t values;

  std::size_t of(Word word) const { return (word >> shift) & (values - 1); }
};

Word differing_bits(std::span<const Word> words, Word reference) {
  Word bits = 0;
#pragma GCC unroll 4
  for (const Word word : words) bits |= word ^ reference;
  return bits;
}

Digit choose_digit(std::size_t count, Word differing, int lowest_bit, int run) {
  const int needed = std::max(3, static_cast<int>(std::bit_width(count / run)));
  const int passes = (needed + kMaxDigitBits - 1) / kMaxDigitBits;
  const int top = static_cast<int>(std::bit_width(differing));
  const int shift = std::max(lowest_bit, top - (needed + passes - 1) / passes);
  return {shift, std::size_t{1} << (top - shift)};
}

void count_digits(std::span<const Word> words, Digit digit, Histogram& counts) {
  std::fill_n(counts.begin(), digit.values, 0);
#pragma GCC unroll 4
  for (const Word word : words) ++counts[digit.of(word)];
}

void counts_to_offsets(std::span<Histogram> chunks, Digit digit) {
  std::size_t offset = 0;
  for (std::size_t value = 0; value < digit.values; ++value) {
    for (Histogram& counts : chunks) offset += std::exchange(counts[value], offset);
  }
}

// Four words at a time: with one, the CPU makes each load of an offset wait for the store before.
void scatter(std::span<const Word> words, Digit digit, Histogram& offsets, Word* to) {
  std::size_t i = 0;
  for (; i + 4 <= words.size(); i += 4) {
    const std::array<Word, 4> four{words[i], words[i + 1], words[i + 2], words[i + 3]};
    std::array<Word*, 4> places;
    for (int k = 0; k < 4; ++k) places[k] = to + offsets[digit.of(four[k])]++;
    for (int k = 0; k < 4; ++k) {
      *places[k] = four[k];
      hwy::Prefetch(places[k] + 8);
    }
  }
  for (const Word word : words.subspan(i)) to[offsets[digit.of(word)]++] = word;
}

// One pass, as `chunks.size()` pieces that `for_each` hands to its argument.
template <class ForEach>
std::optional<int> pass(std::span<const Word> from, Word* to, int lowest_bit, int run,
                        std::span<Histogram> chunks, const ForEach& for_each) {
  std::atomic<Word> differing{0};
  for_each([&](auto words, Histogram&) { differing |= differing_bits(words, from[0]); });
  if (differing >> lowest_bit == 0) return std::nullopt;
  const Digit digit = choose_digit(from.size(), differing, lowest_bit, run);
  for_each([&](auto words, Histogram& counts) { count_digits(words, digit, counts); });
  counts_to_offsets(chunks, digit);
  for_each([&](auto words, Histogram& offsets) { scatter(words, digit, offsets, to); });
  return digit.shift;
}

// Sorts `words`. The result is left there, or else in `other`.
void sort_into(std::span<Word> words, Word* other, bool leave_in_other) {
  const std::optional<int> shift =
      words.size() > kFewWords ? radix_pass(words, other, 0, 2) : std::nullopt;
  if (!shift) {
    insertion_sort(words);
    if (leave_in_other) std::ranges::copy(words, other);
    return;
  }
  const auto bucket_end = [&](std::size_t i) {
    const Word last = other[i] | ((Word{1} << *shift) - 1);
    if (words.size() < kMinChunk) {
      while (i < words.size() && other[i] <= last) ++i;
      return i;
    }
    const auto in_bucket = [&](Word word) { return word <= last; };
    return static_cast<std::size_t>(
        std::partition_point(other + i, other + words.size(), in_bucket) - other);
  };
  const auto sort_bucket = [&](std::size_t begin, std::size_t end) {
    sort_into({other + begin, end - begin}, &words[begin], !leave_in_other);
  };
  if (words.size() < kMinChunk) {
    for (std::size_t begin = 0, end = 0; begin < words.size(); begin = end) {
      sort_bucket(begin, end = bucket_end(begin));
    }
    return;
  }
  std::vector<std::size_t> edges{0};
  while (edges.back() < words.size()) edges.push_back(bucket_end(edges.back()));
  parallel_for(edges.size() - 1, [&](std::size_t i) { sort_bucket(edges[i], edges[i + 1]); });
}

}  // namespace

std::optional<int> radix_pass(std::span<const Word> from, Word* to, int lowest_bit, int run) {
  const std::size_t pieces = std::min<std::size_t>(from.size() / kMinChunk, thread_count());
  if (pieces <= 1) {
    Histogram counts;
    return pass(from, to, lowest_bit, run, {&counts, 1},
                [&](const auto& body) { body(from, counts); });
  }
  thread_local Buffer<Histogram> kept;
  kept.assign_size(pieces);
  const std::span<Histogram> chunks(kept);
  return pass(from, to, lowest_bit, run, chunks, [&](const auto& body) {
    parallel_for(pieces, [&](std::size_t i) {
      const std::size_t begin = from.size() * i / pieces;
      body(from.subspan(begin, from.size() * (i + 1) / pieces - begin), chunks[i]);
    });
  });
}

void insertion_sort(std::span<Word> words) {
  for (std::size_t next = 1; next < words.size(); ++next) {
    const Word word = words[next];
    std::size_t place = next;
    for (; place > 0 && word < words[place - 1]; --place) words[place] = words[place - 1];
    words[place] = word;
  }
}

void radix_sort(std::span<Word> words, Word* scratch) { sort_into(words, scratch, false); }

}  // namespace abut
