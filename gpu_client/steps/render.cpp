// Casts rays through this client's part, then plays its role in any compositing schedule.

#include <algorithm>

#include "common/base/stopwatch.hpp"
#include "common/steps/render.hpp"
#include "gpu_client/runtime/local_step.hpp"
#include "gpu_client/storage/casting.hpp"
#include "kernels/image/bundles.hpp"
#include "kernels/image/tiles.hpp"

namespace teravox {

namespace {

class Render final : public LocalStep {
 public:
  using Step = RenderStep;

  explicit Render(Step step) : step_(std::move(step)) {}

  Outcome advance(const StepContext& context, std::vector<Bytes> received) override {
    if (rounds_started_ == 0) {
      const Stopwatch stopwatch;
      cast(context);
      result_.cast_seconds = stopwatch.seconds();
    } else {
      receive(context, rounds_[rounds_started_ - 1], received);
    }
    if (rounds_started_ < rounds_.size()) return send(context, rounds_[rounds_started_++]);
    if (step_.compositor == Compositor::server) {
      result_.image = held_.packed();
    } else {
      result_.cells =
          reduce_to_screen_cells(context.pool, held_.bundles, step_.plan.bundles_per_cell());
    }
    return pack(result_);
  }

 private:
  /// A frame of very many samples is cast in strips, between which others get their turn.
  [[nodiscard]] Index rows_per_strip(const StepContext& context, const VoxelStore& voxels,
                                     const Box& part) const {
    const Lattice& lattice = step_.plan.lattice;
    const Range across = part.along(lattice.columns.axis);
    const Range planes = lattice.planes_of(part.along(lattice.depth_axis));
    const Index samples = lattice.columns.rays_within(across, planes.begin).size() *
                          lattice.samples_on(planes).size();
    const Index rays = lattice.columns.rays_within(across, planes).size();
    // A streamed part pauses between chunks, and tall strips read less of it twice. Only the rays
    // of rough bundles and of one chunk take much memory.
    if (!voxels.is_resident()) {
      const Index most_rays = step_.shading.mode == RenderMode::maximum
                                  ? most_unbundled_rays * 4
                                  : voxels.storage().spare_voxels / 12;
      return greater<Index>(
          32, lesser(most_rays, voxels.storage().spare_voxels) / greater<Index>(1, rays));
    }
    // Rays along x cross the rows of a thin strip in short runs, which the memory serves slowly.
    const Index chunks = lattice.depth_axis == x_axis ? 24 : 8;
    return greater(Index{32} * context.pool.size(),
                   lesser(chunks * context.device.chunk_voxels() / greater<Index>(1, samples),
                          most_unbundled_rays / greater<Index>(1, rays)));
  }

  void cast(const StepContext& context) {
    const auto cube = context.cube(step_.cube);
    const Lattice& lattice = step_.plan.lattice;
    const ScreenCellSize bundle = step_.plan.bundle();
    const FrameShares shares{cube->partition(), context.transport.nodes(), lattice, step_.rows,
                             bundle};
    rounds_ = make_schedule(step_.compositor, shares).rounds;
    for (Round& round : rounds_) {
      std::erase_if(round, [me = context.client](const Transfer& one) {
        return one.from != me && one.to != me;
      });
    }
    RayCast request{{},
                    cube->bricks(),
                    cube->share_of(lattice.bounds),
                    lattice,
                    step_.rows,
                    &step_.shading,
                    &context.cancelled};
    request.bundle = bundle;
    request.known_boxes = &cube->known_boxes();
    request.is_finished = context.clients == 1;
    const auto map =
        step_.clip.map == 0 ? nullptr : context.holdings.get<DeviceMiniMap>(step_.clip.map);
    if (map) {
      request.clip = {map->view(), step_.clip.threshold};
      request.bricks = map->bricks();
    }
    const Range rows = shares.bundle_rows(request.part);
    const Index strips = lesser(
        rows.size(),
        ceil_div(rows.size() * bundle.rows, rows_per_strip(context, cube->voxels(), request.part)));
    // Each strip starts before the last is waited for, so a GPU casts while that one is copied.
    std::vector<PartialImage> parts;
    PendingImage last;
    for (Index strip = 0; strip < strips; ++strip) {
      const auto checkpoint = [&](double part) {
        context.checkpoint((static_cast<double>(strip) + part) / static_cast<double>(strips));
      };
      checkpoint(0);
      const Range some = rows.share(strip, strips);
      request.rows = overlap({some.begin * bundle.rows, some.end * bundle.rows}, step_.rows);
      const PendingImage before = std::exchange(
          last, cast_through(context.device, cube->voxels(), request, context.pool, checkpoint));
      if (before) parts.push_back(before());
    }
    if (last) parts.push_back(last());
    held_ = PartialImage::joined(parts);
  }

  /// This frame's part of a client's node buffer. Empty if this client cannot see it.
  [[nodiscard]] std::span<std::byte> slot_of(const StepContext& context, int client) const {
    if (step_.buffer_slot == no_buffer_slot) return {};
    const std::span<std::byte> node_buffer = context.transport.node_buffer(client);
    const std::size_t size = node_buffer.size() / buffer_slots;
    return node_buffer.subspan(step_.buffer_slot * size, size);
  }

  /// An image that fits in the node buffer stays there, and the message is only its offset.
  Bytes message_for(const StepContext& context, const Transfer& transfer) {
    const PartialImage image = held_.cut(transfer.rows);
    result_.bytes_to_peers += image.packed_size();
    if (!transfer.through_node_buffer || slot_of(context, transfer.to).empty())
      return image.packed();
    const std::span<std::byte> slot = slot_of(context, context.client);
    if (buffer_used_ + image.packed_size() > std::ssize(slot)) return image.packed();
    image.pack_into(&slot[buffer_used_]);
    return pack(std::exchange(buffer_used_, buffer_used_ + ceil_div(image.packed_size(), 64) * 64));
  }

  [[nodiscard]] PartialImage image_in(const StepContext& context, int sender, Bytes message) const {
    if (message.size() != sizeof(Index)) return PartialImage::seen_in(std::move(message));
    std::byte* const place = &slot_of(context, sender)[unpack<Index>(message)];
    return PartialImage::seen_in(std::shared_ptr<std::byte>(std::shared_ptr<void>(), place));
  }

  Exchange send(const StepContext& context, const Round& round) {
    Exchange exchange;
    for (const Transfer& transfer : round) {
      if (transfer.from != context.client) {
        exchange.expect.push_back(transfer.from);
      } else if (transfer.to != context.client) {
        exchange.send.emplace_back(transfer.to, message_for(context, transfer));
      }
    }
    return exchange;
  }

  void receive(const StepContext& context, const Round& round, std::vector<Bytes>& received) {
    if (round.empty()) return;
    std::vector<PartialImage> images;
    auto next = received.begin();
    for (const Transfer& transfer : round) {
      if (transfer.to != context.client) continue;
      images.push_back(transfer.from == context.client
                           ? held_.cut(transfer.rows)
                           : image_in(context, transfer.from, std::move(*next++)));
    }
    held_ = blend_bundles(context.pool, images);
  }

  Step step_;
  std::vector<Round> rounds_;  ///< Only the transfers from and to this client.
  std::size_t rounds_started_ = 0;
  Index buffer_used_ = 0;
  PartialImage held_;
  RenderedPart result_;
};

const StepRegistration render_step(std::type_identity<Render>{}, Priority::interactive);

}  // namespace

}  // namespace teravox
