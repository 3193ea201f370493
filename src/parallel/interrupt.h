// How a long call notices that its caller wants it to stop.
#pragma once

namespace abut {

struct Interrupt;

/// Throws if the call that this thread works for is to stop. It costs one reading of the clock.
void poll_interrupt();

Interrupt* current_interrupt();

/// Lets a worker thread obey the caller's interrupt.
class InterruptScope {
 public:
  explicit InterruptScope(Interrupt* interrupt);
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

 private:
  Interrupt* outer_;
};

}  // namespace abut
