#include "parallel/interrupt.h"

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>
#include <utility>

#include "abut/runtime.h"

namespace abut {

using Clock = std::chrono::steady_clock;

struct Interrupt {
  const std::function<void()>* check;
  std::thread::id caller;
  Clock::time_point due;
  std::exception_ptr reason;
  std::atomic<bool> stopped;
};

namespace {

constexpr std::chrono::milliseconds kCheckPeriod{50};
thread_local Interrupt* current = nullptr;

}  // namespace

Interrupt* current_interrupt() { return current; }

InterruptScope::InterruptScope(Interrupt* interrupt) : outer_(std::exchange(current, interrupt)) {}

InterruptScope::~InterruptScope() { current = outer_; }

void poll_interrupt() {
  Interrupt* const interrupt = current;
  if (interrupt == nullptr) return;
  if (interrupt->stopped) std::rethrow_exception(interrupt->reason);
  if (std::this_thread::get_id() != interrupt->caller || Clock::now() < interrupt->due) return;
  try {
    (*interrupt->check)();
  } catch (...) {
    interrupt->reason = std::current_exception();
    interrupt->stopped = true;
    throw;
  }
  interrupt->due = Clock::now() + kCheckPeriod;
}

void run_interruptibly(const std::function<void()>& work, const std::function<void()>& check) {
  Interrupt interrupt{&check, std::this_thread::get_id(), Clock::now() + kCheckPeriod, {}, false};
  const InterruptScope scope(&interrupt);
  work();
}

}  // namespace abut
