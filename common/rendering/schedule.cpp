#include "common/rendering/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace teravox {

namespace {

/// Nonaka, Ono and Miyachi, *Performance Evaluation of Large-Scale Parallel Image
/// Compositing on a T2K Open Supercomputer*, find a tree worth having for up to eight groups.
constexpr int most_tree_groups = 8;

/// The picture of a subtree's voxels, spread over some of its clients.
struct Picture {
  Box part;
  std::vector<Holder> holders;
  std::size_t rounds = 0;  ///< That it took to make.
};

/// Pictures merge only along the k-d tree, so no other client's voxels lie between two that blend.
class Builder {
 public:
  Builder(Compositor compositor, const FrameShares& shares)
      : compositor_(compositor), shares_(shares), direction_(shares.lattice.direction()) {}

  Schedule build() && {
    const Subtree all{0, shares_.partition.clients()};
    if (compositor_ != Compositor::server) {
      schedule_.holders = picture_of(all).holders;
      return std::move(schedule_);
    }
    for (const Picture& leaf : leaves_of(all)) schedule_.holders.push_back(leaf.holders.front());
    return std::move(schedule_);
  }

 private:
  [[nodiscard]] std::vector<Picture> leaves_of(Subtree clients) const {
    std::vector<Picture> leaves;
    for (const int client : shares_.partition.front_to_back(direction_, clients)) {
      const Box part = shares_.part(client);
      leaves.push_back({part, {{client, shares_.bundle_rows(part)}}});
    }
    return leaves;
  }

  [[nodiscard]] bool shares_a_node(Subtree clients) const {
    const auto nodes = shares_.nodes.subspan(clients.first, clients.count);
    return std::ranges::count(nodes, nodes.front()) == clients.count;
  }

  Picture picture_of(Subtree clients) {
    if (clients.count == 1) return leaves_of(clients).front();
    const bool in_node_buffer = compositor_ == Compositor::shared_memory && shares_a_node(clients);
    if (in_node_buffer || compositor_ == Compositor::direct_send) {
      const std::vector<Picture> leaves = leaves_of(clients);
      return merge(leaves, leaves, in_node_buffer);
    }
    const auto [near, far] = shares_.partition.near_and_far(direction_, clients);
    const std::array halves{picture_of(near), picture_of(far)};
    const bool is_tree =
        compositor_ == Compositor::swap_and_tree &&
        clients.count > greater<Index>(2, ceil_div(shares_.partition.clients(), most_tree_groups));
    return merge(halves, std::span(halves).first(is_tree ? 1 : 2), false);
  }

  /// Shares the rows of some images, which are given front to back, among the holders of
  /// `keepers`. Each gets a band near the one it has, so that little need move.
  Picture merge(std::span<const Picture> images, std::span<const Picture> keepers,
                bool through_node_buffer) {
    Picture merged;
    for (const Picture& image : images) {
      merged.part = hull(merged.part, image.part);
      merged.rounds = greater(merged.rounds, image.rounds + 1);
    }
    std::vector<Holder>& owners = merged.holders;
    for (const Picture& keeper : keepers)
      owners.insert(owners.end(), keeper.holders.begin(), keeper.holders.end());
    std::ranges::stable_sort(owners, {}, [](Holder one) { return one.rows.begin + one.rows.end; });
    const Range covered = shares_.bundle_rows(merged.part);
    for (Index band = 0; band < std::ssize(owners); ++band)
      owners[band].rows = covered.share(band, std::ssize(owners));

    schedule_.rounds.resize(greater(schedule_.rounds.size(), merged.rounds));
    Round& round = schedule_.rounds[merged.rounds - 1];
    for (const Picture& image : images) {
      const auto width = static_cast<float>(shares_.mean_width(image.part));
      for (const Holder& from : image.holders) {
        auto to = std::ranges::upper_bound(owners, from.rows.begin, {},
                                           [](Holder one) { return one.rows.end; });
        for (; to != owners.end() && to->rows.begin < from.rows.end; ++to) {
          const Range sent = overlap(from.rows, to->rows);
          if (!sent.empty())
            round.push_back({from.client, to->client, sent, width, through_node_buffer});
        }
      }
    }
    return merged;
  }

  Compositor compositor_;
  const FrameShares& shares_;
  Point direction_;
  Schedule schedule_;
};

}  // namespace

const char* name_of(Compositor compositor) {
  constexpr std::array names{"server", "direct-send", "binary-swap", "smc-bs", "bs-bt"};
  return names.at(static_cast<std::size_t>(compositor));
}

double FrameShares::mean_width(const Box& part) const {
  const Range covered = overlap(rows, lattice.rows_covered(part));
  if (covered.empty()) return 0;
  constexpr Index probes = 4;
  Index rays = 0;
  for (Index probe = 0; probe < probes; ++probe)
    rays += lattice.columns_covered(part, covered.share(2 * probe + 1, 2 * probes).begin).size();
  return static_cast<double>(rays) / static_cast<double>(probes * bundle.columns);
}

Schedule make_schedule(Compositor compositor, const FrameShares& shares) {
  return Builder(compositor, shares).build();
}

}  // namespace teravox
