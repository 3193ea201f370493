// Pairs over MPI. Link `abut::mpi`.
#pragma once

#include <mpi.h>

#include <vector>

#include "abut/ranks.h"

namespace abut::mpi {

/// Works on a duplicate, so that its messages never meet the program's.
class Communicator : public Transport {
 public:
  explicit Communicator(MPI_Comm comm) : Transport(0, 0) {
    MPI_Comm_dup(comm, &comm_);
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(comm_, &rank);
    MPI_Comm_size(comm_, &size);
  }
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator() override { MPI_Comm_free(&comm_); }

  void all_gather(std::span<const std::byte> own, std::span<std::byte> all) override {
    const auto count = static_cast<int>(own.size());
    MPI_Allgather(own.data(), count, MPI_BYTE, all.data(), count, MPI_BYTE, comm_);
  }

  void all_to_all(std::span<const std::byte> outgoing, std::span<std::byte> incoming) override {
    const auto count = static_cast<int>(outgoing.size() / size);
    MPI_Alltoall(outgoing.data(), count, MPI_BYTE, incoming.data(), count, MPI_BYTE, comm_);
  }

  void transfer(std::span<const Message> messages) override {
    std::vector<MPI_Request> requests(messages.size());
    for (std::size_t i = 0; i < messages.size(); ++i) {
      const auto& [other, is_outgoing, bytes] = messages[i];
      const auto count = static_cast<int>(bytes.size());
      is_outgoing ? MPI_Isend(bytes.data(), count, MPI_BYTE, other, 0, comm_, &requests[i])
                  : MPI_Irecv(bytes.data(), count, MPI_BYTE, other, 0, comm_, &requests[i]);
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
};

inline Buffer<IdPair> pairs(MPI_Comm comm, const Geometry& share, std::span<const std::int64_t> ids,
                            const Options& options = {}) {
  Communicator transport(comm);
  return pairs(transport, share, ids, options);
}

}  // namespace abut::mpi
