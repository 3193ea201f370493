#include "abut/pairs.h"

#include <algorithm>
#include <mutex>
#include <stdexcept>

#include "hash_grid/sorted_grid.h"
#include "parallel/interrupt.h"
#include "periodic/periodic_search.h"
#include "tree/collect.h"
#include "tree/rounds.h"

namespace abut {
namespace {

Search search_for(const Operand& a, const Operand* b, const PairOptions& options) {
  if (options.cell == nullptr) return prepare(a, b, options.within);
  return PeriodicSearch::prepare(a, b, *options.cell, options.within,
                                 PeriodicSearch::Rule::kDistinct);
}

void find_pairs(Buffer<Pair>& out, const Operand& a, const Operand* b, const PairOptions& options) {
  const bool has_tree = a.geometry() == nullptr || (b != nullptr && b->geometry() == nullptr);
  if (options.method != Method::kGrid || has_tree || options.cell != nullptr)
    return collect(out, search_for(a, b, options), options.sort);
  check_search(a, b, options.within);
  if (a.dim() > kGridAxes)
    throw std::invalid_argument("the method 'grid' takes up to 3 dimensions");
  grid_pairs(out, *a.geometry(), b != nullptr ? b->geometry() : nullptr, options.within);
  if (options.sort) sort_pairs(out);
}

Buffer<Pair> fresh_pairs(const Operand& a, const Operand* b, const PairOptions& options) {
  Buffer<Pair> out;
  find_pairs(out, a, b, options);
  if (out.capacity() > 2 * out.size()) out.shrink_to_fit();
  return out;
}

}  // namespace

Buffer<Pair> pairs(const Operand& a, const PairOptions& options) {
  return fresh_pairs(a, nullptr, options);
}

Buffer<Pair> pairs(const Operand& a, const Operand& b, const PairOptions& options) {
  return fresh_pairs(a, &b, options);
}

void pairs(Buffer<Pair>& out, const Operand& a, const PairOptions& options) {
  find_pairs(out, a, nullptr, options);
}

void pairs(Buffer<Pair>& out, const Operand& a, const Operand& b, const PairOptions& options) {
  find_pairs(out, a, &b, options);
}

std::uint64_t count_pairs(const Operand& a, const PairOptions& options) {
  return count(search_for(a, nullptr, options));
}

std::uint64_t count_pairs(const Operand& a, const Operand& b, const PairOptions& options) {
  return count(search_for(a, &b, options));
}

struct PairStream::State {
  explicit State(Search search) : rounds(std::move(search)) {}

  // Writes out runs until `ready` has `chunk` pairs. Only `rounds.next` can be interrupted.
  void top_up(std::size_t chunk) {
    std::copy(ready.begin() + taken, ready.end(), ready.begin());
    ready.resize(ready.size() - std::exchange(taken, 0));
    while (ready.size() < chunk && !(runs.empty() && rounds.done())) {
      if (runs.empty()) {
        poll_interrupt();
        runs = rounds.next();
        continue;
      }
      ready.resize(ready.size() + runs.front().pairs);
      write_rows(runs.front(), ready.end() - runs.front().pairs);
      runs = runs.subspan(1);
    }
  }

  std::mutex mutex;
  Rounds rounds;
  std::span<const Run> runs;
  Buffer<Pair> ready;
  std::size_t taken = 0;  // of `ready`
};

PairStream::PairStream(std::unique_ptr<State> state) : state_(std::move(state)) {}
PairStream::PairStream(PairStream&& other) noexcept = default;
PairStream& PairStream::operator=(PairStream&& other) noexcept = default;
PairStream::~PairStream() = default;

bool PairStream::next(Buffer<Pair>& out, std::size_t chunk) {
  if (chunk == 0 || chunk > kMaxChunk) {
    throw std::invalid_argument("chunk must be from 1 to " + std::to_string(kMaxChunk));
  }
  State& state = *state_;
  const std::lock_guard lock(state.mutex);
  if (state.ready.size() - state.taken < chunk) state.top_up(chunk);
  const std::size_t size = std::min(chunk, state.ready.size() - state.taken);
  const std::size_t rest = state.ready.size() - size;
  if (state.taken == 0 && rest < size) {  // then the rest is the less to copy
    out.assign_size(rest);
    std::copy_n(state.ready.begin() + size, rest, out.begin());
    out.swap(state.ready);
    out.resize(size);
  } else {
    out.assign_size(size);
    std::copy_n(state.ready.begin() + state.taken, size, out.begin());
    state.taken += size;
  }
  return size != 0;
}

PairStream iter_pairs(const Operand& a, const PairOptions& options) {
  return PairStream(std::make_unique<PairStream::State>(search_for(a, nullptr, options)));
}

PairStream iter_pairs(const Operand& a, const Operand& b, const PairOptions& options) {
  return PairStream(std::make_unique<PairStream::State>(search_for(a, &b, options)));
}

}  // namespace abut
