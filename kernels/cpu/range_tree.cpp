// MPRS with the lanes of vectors.
#include "kernels/api/range_tree.hpp"

#include <algorithm>
#include <array>

#include "common/host/thread_pool.hpp"

namespace teravox::cpu {
namespace {

class VectorLanes {
 public:
  VectorLanes(const RangeTree& tree, const KeyBox& box, std::uint32_t task,
              RawVector<SearchHit>& hits)
      : tree_(tree), box_(box), task_(task), hits_(hits) {}

  int first_hit(Index entry, Range children) {
    test(entry);
    children = overlap(children, {0, RangeTree::degree});
    for (Index child = children.begin; child < children.end; ++child) {
      if (meets_[child] != 0) return static_cast<int>(child);
    }
    return RangeTree::degree;
  }

  bool report_hits(Index entry) {
    if (!test(entry)) return false;
    for (int child = 0; child < RangeTree::degree; ++child) {
      if (meets_[child] != 0) hits_.push_back({task_, static_cast<std::uint32_t>(entry + child)});
    }
    return true;
  }

 private:
  bool test(Index entry) {
    const RangeTree tree = tree_;
    const KeyBox box = box_;
    std::uint8_t any = 0;
    for (int child = 0; child < RangeTree::degree; ++child) {
      meets_[child] = tree.meets(entry + child, box) ? 1 : 0;
      any |= meets_[child];
    }
    return any != 0;
  }

  RangeTree tree_;
  KeyBox box_;
  std::uint32_t task_;
  RawVector<SearchHit>& hits_;
  std::array<std::uint8_t, RangeTree::degree> meets_{};
};

RawVector<SearchHit> search_tree(ThreadPool& pool, const RangeTree& tree,
                                 const std::vector<SearchTask>& tasks, Index /*most_hits*/) {
  std::vector<RawVector<SearchHit>> found(static_cast<std::size_t>(pool.size()));
  const auto search = [&](Index task, int worker) {
    VectorLanes lanes(tree, tasks[task].box, static_cast<std::uint32_t>(task), found[worker]);
    scan_and_restart(tree, tasks[task].leaves, lanes);
  };
  // A few tasks are done before another thread would wake.
  if (tasks.size() > 16) {
    pool.for_each(std::ssize(tasks), search);
  } else {
    for (Index task = 0; task < std::ssize(tasks); ++task) search(task, 0);
  }
  for (std::size_t worker = 1; worker < found.size(); ++worker)
    found[0].insert(found[0].end(), found[worker].begin(), found[worker].end());
  return std::move(found[0]);
}

const KernelRegistration search_tree_form(kernel::search_tree, search_tree);

}  // namespace

}  // namespace teravox::cpu
