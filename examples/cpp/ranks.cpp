// A chain of touching balls, dealt out like cards: mpirun -n 3 ranks
#include <abut/mpi.h>

#include <cstdio>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  std::vector<std::array<double, 3>> centers;
  std::vector<std::int64_t> ids;
  for (int id = rank; id < 3000; id += size) {
    centers.push_back({1.0 * id, 0, 0});
    ids.push_back(id);
  }
  std::uint64_t count = abut::mpi::pairs(MPI_COMM_WORLD, abut::Balls(centers, 0.5), ids).size();

  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0)
    std::printf("%llu pairs on %d ranks\n", static_cast<unsigned long long>(count), size);
  MPI_Finalize();
}
