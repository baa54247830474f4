// The source finder: searches a cube or takes a given mask, measures the sources, and labels a
// mask.
#include <fmt/format.h>

#include <algorithm>

#include "common/protocol/boxes.hpp"
#include "common/protocol/tables.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/masks.hpp"
#include "server/cubes/spectral_axis.hpp"
#include "server/operation.hpp"
#include "server/sources/detections.hpp"
#include "server/sources/dilation.hpp"
#include "server/sources/label_cube.hpp"
#include "server/sources/lag_correlation.hpp"
#include "server/sources/search.hpp"
#include "server/sources/selection.hpp"
#include "server/sources/shapes.hpp"
#include "server/sources/source_table.hpp"

namespace teravox {
namespace {

/// Numbers a mask's labels from 1, and returns the label that each number stands for.
std::vector<std::int32_t> number_labels(RunSet& runs) {
  std::vector<std::int32_t> labels(runs.size());
  std::ranges::transform(runs, labels.begin(), &LabelledRun::label);
  std::ranges::sort(labels);
  labels.erase(std::ranges::unique(labels).begin(), labels.end());
  if (std::ssize(labels) > most_sources)
    throw field_error("mask", fmt::format(" has {} labels, and may have {}; give a --box",
                                          labels.size(), most_sources));
  for (LabelledRun& one : runs)
    one.label =
        static_cast<std::int32_t>(std::ranges::lower_bound(labels, one.label) - labels.begin() + 1);
  return labels;
}

class Finding {
 public:
  Finding(Job& job, const wire::FindRequest& request, const RequestedCube& requested)
      : job_(job),
        request_(request),
        settings_(job, requested, request),
        plan_(job, requested, clip_settings()),
        placed_(place_labelled(job, requested, request.cube())),
        noise_(request.automatic() && request.noise().cell().empty()
                   ? level_and_pattern_noise(job, placed_, plan_.noise, settings_.is_searched)
                   : mini_map_noise(job, placed_, plan_, settings_.is_searched)) {}

  wire::FindReply run(CubeBuilder& mask) {
    const CubeMetadata& cube = placed_.metadata;
    choose();
    const Index count = std::ssize(chosen_.reliabilities);
    if (settings_.dilates && (!has_mask() || request_.dilate()))
      chosen_.runs = dilated(job_, placed_, noise_, std::move(chosen_.runs), count);
    const FluxScale scale = flux_scale(job_, cube, placed_.box);
    std::vector<Source> sources =
        measure_sources(job_, placed_, noise_.map->id(), scale.weights, chosen_.runs, count);
    if (request_.all_columns()) measure_shapes(job_, placed_, chosen_.runs, sources);
    for (Index index = 0; index < count; ++index) {
      sources[index].reliability = chosen_.reliabilities[index];
      if (has_mask()) sources[index].id = given_labels_[index];
    }
    const SourceNoise errors = noise_of_errors();

    wire::FindReply reply;
    reply.set_negative(chosen_.negatives);
    *reply.mutable_sources() =
        to_wire(source_table(job_, placed_, scale, sources, errors, request_.all_columns()));
    reply.set_sky_frame(cube.wcs->sky_frame());
    if (const std::string type = velocity_type_of(cube); !type.empty())
      *reply.mutable_velocity_frame() = SpectralAxis(job_, cube, type).frame();
    if (request_.all_columns()) {
      if (!has_mask()) *reply.mutable_settings() = settings_.to_wire();
      *reply.mutable_box() = to_wire(placed_.box);
      for (const double value : errors.correlation) reply.add_channel_correlation(value);
    }
    for (LabelledRun& one : chosen_.runs) one.label = sources[one.label - 1].id;
    make_mask(job_, placed_, chosen_.runs, mask);
    return reply;
  }

 private:
  [[nodiscard]] bool has_mask() const { return !request_.cube().mask().empty(); }

  [[nodiscard]] wire::ClipSettings clip_settings() const {
    wire::ClipSettings clip;
    *clip.mutable_noise() = request_.noise();
    return clip;
  }

  void choose() {
    if (!has_mask()) {
      chosen_ = request_.automatic() ? choose_automatically(job_, placed_, settings_, noise_,
                                                            request_.has_least_reliability())
                                     : choose_plainly(job_, placed_, settings_, noise_);
      return;
    }
    chosen_.runs = runs_of_mask(job_, placed_);
    std::erase_if(chosen_.runs, [&](const LabelledRun& one) { return noise_.excludes(one.run.z); });
    given_labels_ = number_labels(chosen_.runs);
    if (given_labels_.empty()) job_.warn(empty_mask_warning);
    chosen_.reliabilities.assign(given_labels_.size(), blank);
    if (request_.automatic())
      chosen_.noise_correction = search_automatically(job_, placed_, settings_, noise_, 0);
  }

  SourceNoise noise_of_errors() {
    if (chosen_.runs.empty()) return {};
    const std::vector<double> correlation = correlation_beside(job_, placed_, noise_, chosen_.runs);
    if (request_.automatic()) return {chosen_.noise_correction, correlation};
    if (!correlation.empty() && correlation.front() > 0.1)
      job_.warn(
          fmt::format("neighbouring channels are correlated by {:.2f}, so the errors are too "
                      "small and snr is too high; those of --auto allow for that",
                      correlation.front()));
    return {};
  }

  Job& job_;
  const wire::FindRequest& request_;
  const SearchSettings settings_;
  const ClipPlan plan_;
  const PlacedCube placed_;
  const LocalNoise noise_;
  ChosenSources chosen_;
  std::vector<std::int32_t> given_labels_;
};

wire::FindReply find(Job& job, const wire::FindRequest& request) {
  CubeBuilder mask(job, request, request.send_mask());
  const RequestedCube requested = requested_cube(job, request.cube());
  require_searchable(requested);
  warn_of_coordinates(job, requested.metadata);
  return Finding(job, request, requested).run(mask);
}

const OperationRegistration find_operation(find);

}  // namespace
}  // namespace teravox
