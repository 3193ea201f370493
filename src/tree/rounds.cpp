#include "tree/rounds.h"

#include <algorithm>
#include <atomic>

#include "parallel/interrupt.h"
#include "parallel/loops.h"

namespace abut {
namespace {

constexpr std::size_t kTasksPerThread = 24;
constexpr std::size_t kTaskMatches = std::size_t{1} << 19;
constexpr std::size_t kRunPairs = std::size_t{1} << 14;
constexpr std::size_t kBatchesPerPoll = 16;

}  // namespace

double Rounds::progress() const {
  if (done()) return 1;
  const std::size_t begun = given_ + (slots_[given_ % slots_.size()].started ? 1 : 0);
  const auto share = [&](std::size_t of) {
    return std::min(static_cast<double>(begun) / static_cast<double>(of), 1.0);
  };
  // Images have most of the tasks, but few of the pairs.
  return search_.images ? 0.9 * share(search_.own_tasks()) + 0.1 * share(search_.tasks())
                        : share(search_.tasks());
}

void Rounds::fill(Slot& slot, std::size_t task) {
  if (!slot.started) slot.walk.start(search_, task);
  slot.started = true;
  for (std::size_t batch = 1; !slot.walk.done() && slot.matches.size() < kTaskMatches; ++batch) {
    if (batch % kBatchesPerPoll == 0) poll_interrupt();
    if (slot.marks.empty() || slot.marks.end()[-1].pairs >= kRunPairs) slot.marks.push_back({});
    Mark& mark = slot.marks.end()[-1];
    mark.pairs += slot.walk.advance(slot.matches);
    mark.matches = slot.matches.size();
  }
}

void Rounds::give_out(Slot& slot) {
  std::size_t begin = 0;
  for (const Mark& mark : slot.marks) {
    if (mark.pairs != 0) {
      runs_.push_back(
          {slot.walk.sides(), {&slot.matches[begin], mark.matches - begin}, mark.pairs});
    }
    begin = mark.matches;
  }
  slot.matches.clear();
  slot.marks.clear();
}

std::span<const Run> Rounds::next() {
  const std::size_t threads = search_.is_worth_threads() ? thread_count() : 1;
  if (slots_.empty()) {
    slots_.resize(std::min(search_.tasks(), threads == 1 ? 4 : threads * kTasksPerThread));
  }
  const std::size_t window = std::min(slots_.size(), search_.tasks() - given_);
  const auto slot_of = [&](std::size_t task) -> Slot& { return slots_[task % slots_.size()]; };

  for (Slot& slot : slots_) {
    if (!slot.started && slot.matches.capacity() > kTaskMatches / 2) slot.matches = {};
  }

  // Where pairs are dense, later tasks wait. That changes the rounds but not the order.
  std::atomic<std::size_t> held{0};
  parallel_for(
      window,
      [&](std::size_t i) {
        if (i != 0 && held >= 2 * threads * kTaskMatches) return;
        Slot& slot = slot_of(given_ + i);
        fill(slot, given_ + i);
        held += slot.matches.size();
      },
      threads > 1);

  runs_.clear();
  for (const std::size_t end = given_ + window; given_ < end; ++given_) {
    Slot& slot = slot_of(given_);
    give_out(slot);
    if (!slot.started || !slot.walk.done()) break;
    slot.started = false;
  }
  return runs_;
}

std::uint64_t count(const Search& search, std::uint64_t limit) {
  std::atomic<std::uint64_t> total{0};
  const auto count_task = [&](std::size_t task) {
    Walk walk;
    Buffer<Match> matches;
    std::uint64_t pairs = 0;
    walk.start(search, task);
    for (std::size_t batch = 1; !walk.done() && total + pairs <= limit; ++batch) {
      if (batch % kBatchesPerPoll == 0) poll_interrupt();
      matches.clear();
      pairs += walk.advance(matches);
    }
    total += pairs;
  };
  parallel_for(search.tasks(), count_task, search.is_worth_threads());
  return total;
}

}  // namespace abut
