// Threads, instruction sets and interruption. None of them changes a result.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace abut {

struct Info {
  std::string version;
  std::string instruction_set;                ///< the one in use
  std::vector<std::string> instruction_sets;  ///< those that this CPU can run, best first
  int threads;
  std::vector<std::string> backends;
};

Info info();

/// The most threads that a call uses. 0 restores the default: `ABUT_NUM_THREADS`, or else
/// `OMP_NUM_THREADS`, or else the CPUs that the process may use.
void set_threads(int count);

/// Runs the kernels of one of `info().instruction_sets`. For tests and benchmarks: it also affects
/// other users of a shared Highway library, and no other call may be running.
void set_instruction_set(const std::string& name);

/// Runs `work`. The calls that it makes invoke `check` on this thread about every 50 ms, and stop
/// with whatever exception `check` throws.
void run_interruptibly(const std::function<void()>& work, const std::function<void()>& check);

}  // namespace abut
