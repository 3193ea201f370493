#include "abut/ranks.h"

#include "bindings.h"

namespace abut::python {
namespace {

nb::object memory_of(std::span<const std::byte> bytes, int access) {
  static char nothing;  // Python wants an address
  char* const data =
      bytes.empty() ? &nothing : const_cast<char*>(reinterpret_cast<const char*>(bytes.data()));
  return nb::steal(PyMemoryView_FromMemory(data, static_cast<Py_ssize_t>(bytes.size()), access));
}

// Goes through mpi4py, and so through whichever MPI the program uses.
class PythonTransport : public mpi::Transport {
 public:
  PythonTransport(nb::handle calls, int own_rank, int ranks)
      : Transport(own_rank, ranks), calls_(calls) {}

  void all_gather(std::span<const std::byte> own, std::span<std::byte> all) override {
    const nb::gil_scoped_acquire acquire;
    calls_.attr("all_gather")(memory_of(own, PyBUF_READ), memory_of(all, PyBUF_WRITE));
  }

  void all_to_all(std::span<const std::byte> outgoing, std::span<std::byte> incoming) override {
    const nb::gil_scoped_acquire acquire;
    calls_.attr("all_to_all")(memory_of(outgoing, PyBUF_READ), memory_of(incoming, PyBUF_WRITE));
  }

  void transfer(std::span<const Message> messages) override {
    const nb::gil_scoped_acquire acquire;
    nb::list all;
    for (const auto& [other, is_outgoing, bytes] : messages)
      all.append(nb::make_tuple(other, is_outgoing, memory_of(bytes, PyBUF_WRITE)));
    calls_.attr("transfer")(all);
  }

 private:
  nb::handle calls_;
};

}  // namespace

void bind_ranks(nb::module_& module) {
  module.def(
      "pairs_of_ranks",
      [](nb::handle calls, int rank, int size, std::size_t largest_message, const View& share,
         const Ids& ids, double within, const Cell* cell) {
        PythonTransport transport(calls, rank, size);
        transport.largest_message = largest_message;
        mpi::Traffic traffic;
        Buffer<mpi::IdPair> found = unlocked([&] {
          return mpi::pairs(transport, share.geometry, span_of(ids), {within, cell, &traffic});
        });
        return nb::make_tuple(to_array<std::int64_t>(std::move(found), 2),
                              nb::make_tuple(traffic.owned, traffic.halo, traffic.bytes));
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
      nb::arg().none());
}

}  // namespace abut::python
