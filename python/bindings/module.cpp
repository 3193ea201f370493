#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"

namespace abut::python {

void run_unlocked(const std::function<void()>& work) {
  const nb::gil_scoped_release release;
  run_interruptibly(work, [] {
    const nb::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  });
}

}  // namespace abut::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): nanobind's signature
NB_MODULE(_core, module) {
  using namespace abut::python;
  nb::set_leak_warnings(false);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const std::filesystem::filesystem_error& error) {
      errno = error.code().value();
      PyErr_SetFromErrnoWithFilename(PyExc_OSError, error.path1().string().c_str());
    }
  });
  bind_geometry(module);
  bind_tree(module);
  bind_pairs(module);
  bind_hash_grid(module);
  bind_field(module);
  bind_proximity(module);
  bind_world(module);
  bind_ranks(module);
  bind_output(module);
  module.attr("MAX_ELEMENTS") = abut::kMaxElements;
  module.attr("CUDA_OFF") = ABUT_CUDA_OFF;
  module.def("set_threads", abut::set_threads);
  module.def("set_instruction_set", abut::set_instruction_set);
  module.def("info", [] {
    const abut::Info info = abut::info();
    return nb::make_tuple(info.version, info.instruction_set, info.instruction_sets, info.threads,
                          info.backends);
  });
}
