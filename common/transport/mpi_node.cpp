#include "common/transport/mpi_node.hpp"

#include <sched.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <array>
#include <bit>

namespace teravox {

namespace {

/// One value from each rank of a communicator.
template <class T>
std::vector<T> gather_from_all(const T& mine, MPI_Comm ranks) {
  int count = 0;
  check(MPI_Comm_size(ranks, &count));
  std::vector<T> all(static_cast<std::size_t>(count));
  check(MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all.data(), sizeof mine, MPI_BYTE, ranks));
  return all;
}

int count_sharing_cores(MPI_Comm node) {
  cpu_set_t mine;
  CPU_ZERO(&mine);
  if (sched_getaffinity(0, sizeof mine, &mine) != 0) CPU_SET(0, &mine);
  return static_cast<int>(std::ranges::count_if(gather_from_all(mine, node), [&](cpu_set_t mask) {
    CPU_AND(&mask, &mask, &mine);
    return CPU_COUNT(&mask) > 0;
  }));
}

/// A window lives in /dev/shm, where writing past the free space would kill the rank. Containers
/// often have only 64 MB there.
std::size_t affordable_buffer_bytes(std::size_t clients) {
  struct statvfs space{};
  if (statvfs("/dev/shm", &space) != 0) return 0;
  return std::bit_floor(std::min(most_buffer_bytes, space.f_bavail * space.f_frsize / 4 / clients));
}

}  // namespace

void check(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw Error(std::string("MPI failed: ") + text.data(), Fault::unreachable);
}

MpiNode::MpiNode(int rank, int ranks, int first_client)
    : buffers_(static_cast<std::size_t>(ranks - first_client)) {
  MPI_Comm node = MPI_COMM_NULL;
  check(MPI_Comm_split_type(MPI_COMM_WORLD,
                            rank < first_client ? MPI_UNDEFINED : MPI_COMM_TYPE_SHARED, rank,
                            MPI_INFO_NULL, &node));
  int first_on_node = 0;
  if (node != MPI_COMM_NULL) {
    const std::vector<int> neighbours = gather_from_all(rank - first_client, node);
    first_on_node = neighbours.front();
    check(MPI_Comm_rank(node, &place_.index));
    place_.sharing_cores = count_sharing_cores(node);
    if (neighbours.size() > 1) share_buffers(node, neighbours);
    check(MPI_Comm_free(&node));
  }
  nodes_ = gather_from_all(first_on_node, MPI_COMM_WORLD);
  nodes_.erase(nodes_.begin(), nodes_.begin() + first_client);
}

void MpiNode::share_buffers(MPI_Comm node, const std::vector<int>& clients) {
  const std::size_t bytes =
      std::ranges::min(gather_from_all(affordable_buffer_bytes(clients.size()), node));
  if (bytes < (1U << 16U)) return;
  // An MPI without shared windows still runs the job: images then travel as messages.
  void* mine = nullptr;
  if (MPI_Win_allocate_shared(static_cast<MPI_Aint>(bytes), 1, MPI_INFO_NULL, node,
                              static_cast<void*>(&mine), &node_buffer_) != MPI_SUCCESS) {
    node_buffer_ = MPI_WIN_NULL;
    return;
  }
  for (int index = 0; index < std::ssize(clients); ++index) {
    MPI_Aint size = 0;
    int unit = 0;
    std::byte* first = nullptr;
    check(MPI_Win_shared_query(node_buffer_, index, &size, &unit, static_cast<void*>(&first)));
    buffers_[clients[index]] = {first, bytes};
  }
}

void MpiNode::close() {
  if (node_buffer_ != MPI_WIN_NULL) check(MPI_Win_free(&node_buffer_));
}

}  // namespace teravox
