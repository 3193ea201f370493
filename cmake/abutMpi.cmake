# abut::mpi is only a header, so it takes whichever MPI the program is built with.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND AND NOT TARGET abut::mpi)
  add_library(abut::mpi INTERFACE IMPORTED GLOBAL)
  target_link_libraries(abut::mpi INTERFACE abut::abut MPI::MPI_CXX)
endif()
