#include "field/cascade.h"

#include <atomic>
#include <bit>
#include <optional>
#include <thread>

#include "parallel/interrupt.h"
#include "parallel/loops.h"

namespace abut {
namespace {

constexpr int kTaskDepth = 9;

// Cuts the longest side that has several `units`, at a whole number of them.
std::optional<std::array<IndexBox, 2>> halves_of(const IndexBox& box, const Index3& units,
                                                 const Samples& samples) {
  int axis = -1;
  double longest = 0;
  for (int k = 0; k < 3; ++k) {
    const double length = box.size(k) > units[k] ? box.size(k) * samples.spacing[k] : 0;
    axis = length > longest ? k : axis;
    longest = scalar::Max(longest, length);
  }
  if (axis < 0) return std::nullopt;
  const int shift = std::countr_zero(static_cast<unsigned>(units[axis]));
  std::array halves{box, box};
  halves[0].hi[axis] = halves[1].lo[axis] =
      box.lo[axis] + ((box.size(axis) + units[axis] - 1) >> (shift + 1) << shift);
  return halves;
}

// The boxes from the whole grid down to one task.
using Path = std::vector<IndexBox>;

void list_tasks(Path& path, const Samples& samples, std::vector<Path>& tasks) {
  const auto halves = halves_of(path.back(), samples.block, samples);
  if (!halves || path.size() > kTaskDepth) return tasks.push_back(path);
  for (const IndexBox& half : *halves) {
    path.push_back(half);
    list_tasks(path, samples, tasks);
    path.pop_back();
  }
}

class Worker {
 public:
  Worker(const Sites& sites, const Samples& samples, bool labelled, FieldSink& sink)
      : samples_(samples), labelled_(labelled), sink_(sink), sieve_(sites.make_sieve()) {
    const Index3& size = samples.block;
    block_.stride = {std::size_t{1} * size[1] * size[2], static_cast<std::size_t>(size[2])};
    block_.values.resize(block_.stride[0] * size[0]);
    block_.labels.resize(block_.values.size());
  }

  // Keeps the lists of the boxes that this task shares with the last.
  void run(const Path& task) {
    const auto shared = std::ranges::mismatch(path_, task).in1 - path_.begin();
    for (; std::ssize(path_) > shared; path_.pop_back()) sieve_->pop();
    for (; path_.size() + 1 < task.size(); path_.push_back(task[path_.size()]))
      sieve_->push(task[path_.size()]);
    above_blocks(task.back());
  }

 private:
  void above_blocks(const IndexBox& box) {
    poll_interrupt();
    const Sieve::Survivors survivors = sieve_->push(box);
    if (survivors.beyond_band != Side::kUnknown) {
      sink_.fill(box, survivors.beyond_band);
    } else if (const auto halves = halves_of(box, samples_.block, samples_)) {
      for (const IndexBox& half : *halves) above_blocks(half);
    } else {
      block_.box = box;
      block_.is_labelled = labelled_;
      sieve_->begin_block(block_);
      in_block(box, survivors);
      sieve_->end_block(block_);
      sink_.take(block_);
    }
    sieve_->pop();
  }

  void in_block(const IndexBox& box, const Sieve::Survivors& survivors) {
    if (survivors.beyond_band != Side::kUnknown) {
      const float far = survivors.beyond_band == Side::kInside ? -HUGE_VALF : HUGE_VALF;
      return for_each_row(box, [&](const Index3& first) {
        std::fill_n(&block_.values[block_.offset(first)], box.size(2), far);
        if (block_.is_labelled) std::fill_n(&block_.labels[block_.offset(first)], box.size(2), -1);
      });
    }
    if (survivors.count > 1024) poll_interrupt();
    const std::size_t tiles = box.size(0) * box.size(1) * box.size(2) / 64;
    const auto halves = sieve_->is_few(survivors.count, tiles)
                            ? std::nullopt
                            : halves_of(box, sieve_->tile(), samples_);
    if (!halves) return sieve_->sample(box, block_);
    for (const IndexBox& half : *halves) {
      in_block(half, sieve_->push(half));
      sieve_->pop();
    }
  }

  const Samples& samples_;
  bool labelled_;
  FieldSink& sink_;
  std::unique_ptr<Sieve> sieve_;
  Path path_;
  Block3 block_{};
};

}  // namespace

void run_cascade(const Sites& sites, const Samples& samples, bool labelled, FieldSink& sink,
                 const std::function<void(double)>& progress) {
  if (samples.count() == 0) return;
  Path root{samples.all};
  std::vector<Path> tasks;
  list_tasks(root, samples, tasks);
  std::atomic<std::size_t> next{0};
  std::atomic<std::size_t> done{0};
  std::atomic<bool> has_failed{false};
  const std::size_t threads = std::min<std::size_t>(thread_count(), tasks.size());
  const std::thread::id caller = std::this_thread::get_id();
  parallel_for(threads, [&](std::size_t /*thread*/) {
    Worker worker(sites, samples, labelled, sink);
    try {
      // Runs of neighbours share their upper lists. They shorten, so that threads end together.
      while (next < tasks.size()) {
        const std::size_t count =
            (tasks.size() - std::min<std::size_t>(next, tasks.size())) / (2 * threads) + 1;
        const std::size_t first = next.fetch_add(count);
        for (std::size_t i = first; i < std::min(first + count, tasks.size()) && !has_failed; ++i) {
          worker.run(tasks[i]);
          const double share = static_cast<double>(++done) / static_cast<double>(tasks.size());
          if (progress && std::this_thread::get_id() == caller) progress(share);
        }
      }
    } catch (...) {
      has_failed = true;
      throw;
    }
  });
}

}  // namespace abut
