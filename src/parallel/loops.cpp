#include "parallel/loops.h"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <cstdlib>
#include <memory>
#include <stdexcept>

#ifndef _WIN32
#include <pthread.h>
#endif

#include "abut/runtime.h"
#include "parallel/interrupt.h"

namespace abut {
namespace {

std::atomic<int> requested_threads{0};
thread_local bool inside_loop = false;

// oneTBB's workers do not survive a fork, and may have held its locks, so a child never calls it.
std::atomic<bool> forked{false};
#ifndef _WIN32
[[maybe_unused]] const int fork_hook = pthread_atfork(nullptr, nullptr, [] { forked = true; });
#endif

int default_threads() {
  for (const char* name : {"ABUT_NUM_THREADS", "OMP_NUM_THREADS"}) {
    const char* text = std::getenv(name);
    const long count = text != nullptr ? std::strtol(text, nullptr, 10) : 0;
    if (count > 0) return static_cast<int>(std::min(count, 1L << 16));
  }
  return tbb::info::default_concurrency();
}

// Each calling thread has its own arena, so it always takes part in its own loop.
tbb::task_arena& arena_of(int threads) {
  struct DeleteUnlessForked {
    void operator()(tbb::task_arena* arena) const {
      if (!forked) delete arena;
    }
  };
  thread_local std::unique_ptr<tbb::task_arena, DeleteUnlessForked> arena;
  if (!arena || arena->max_concurrency() != threads) arena.reset(new tbb::task_arena(threads));
  return *arena;
}

struct InsideLoop {
  InsideLoop() { inside_loop = true; }
  ~InsideLoop() { inside_loop = false; }
};

}  // namespace

void set_threads(int count) {
  if (count < 0) throw std::invalid_argument("the number of threads must not be negative");
  requested_threads = count;
}

int thread_count() {
  if (forked || inside_loop) return 1;
  static const int by_default = default_threads();
  static const int cpus = tbb::info::default_concurrency();
  const int requested = requested_threads;
  return std::min(requested != 0 ? requested : by_default, cpus);
}

void parallel_for(std::size_t count, FunctionRef<void(std::size_t)> body, bool threaded) {
  const auto threads = static_cast<std::size_t>(threaded && count > 1 ? thread_count() : 1);
  if (threads == 1) {
    for (std::size_t i = 0; i < count; ++i) {
      if (i != 0) poll_interrupt();
      body(i);
    }
    return;
  }

  // Pieces differ widely in cost, so each thread takes the next as it becomes free.
  Interrupt* const interrupt = current_interrupt();
  std::atomic<std::size_t> next{0};
  const auto work = [&](std::size_t /*thread*/) {
    const InsideLoop inside;
    const InterruptScope scope(interrupt);
    try {
      for (std::size_t i = next++; i < count; i = next++) {
        poll_interrupt();
        body(i);
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  arena_of(static_cast<int>(threads)).execute([&] {
    tbb::parallel_for(std::size_t{0}, std::min(threads, count), work, tbb::simple_partitioner());
  });
}

}  // namespace abut
