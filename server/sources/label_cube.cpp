#include "server/sources/label_cube.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "server/image_stream.hpp"
#include "server/sources/detections.hpp"

namespace teravox {
namespace {

void send_labels(Job& job, const ImageHeader& header, const Box& box, const RunSet& runs) {
  ImageStream stream(job, header);
  const std::vector<Box> pieces = cut_into_pieces(box, ImageStream::batch_values);
  std::span<const LabelledRun> ahead = runs;
  std::vector<float> values;
  for (Index index = 0; index < std::ssize(pieces); ++index) {
    job.begin("sending", index, std::ssize(pieces));
    const Box& piece = pieces[index];
    values.assign(static_cast<std::size_t>(piece.volume()), 0);
    ahead = from_run_on(ahead, DetectedRun::of(piece.along(x_axis), piece.begin.y, piece.begin.z));
    for (const auto& [run, label] : ahead) {
      const Box part = overlap(run.voxels(), piece);
      if (part.empty()) break;
      std::fill_n(&values[piece.offset_of(part.begin)], part.volume(), static_cast<float>(label));
    }
    stream.write(values);
  }
}

}  // namespace

void make_mask(Job& job, const RequestedCube& requested, const RunSet& runs, CubeBuilder& mask) {
  if (!mask.is_wanted()) return;
  CubeMetadata labels = requested.metadata;
  labels.unit.clear();
  labels.beams = {};
  if (!mask.is_kept())
    return send_labels(job, header_for(labels, requested.box), requested.box, runs);
  mask.start(requested, labels, "the mask of " + labels.name);
  job.begin("labelling");
  job.run_each([&](int client) {
    return PaintLabelsStep{mask.id(), shifted(runs, {}, mask.partition().stored(client))};
  });
  mask.finish();
}

RunSet runs_of_mask(Job& job, const PlacedCube& placed) {
  const Index most = most_runs_in(placed.box);
  job.begin("reading the mask");
  RunSet runs;
  for (const RawVector<FoundRun>& part : job.run(ListLabelsStep{placed.admitted_labels(), most})) {
    if (std::ssize(runs) + std::ssize(part) > most)
      throw field_error("mask",
                        fmt::format(" has over {} stretches of voxels; give a --box", most));
    for (const auto& [run, label] : part) {
      if (label != std::trunc(label) || std::abs(label) >= static_cast<float>(label_limit))
        throw field_error("mask",
                          fmt::format(" holds {}, but labels must be whole numbers below {}", label,
                                      label_limit));
      runs.push_back({run, static_cast<std::int32_t>(label)});
    }
  }
  charge_for_runs(job, std::ssize(runs), "measure a --box");
  std::ranges::sort(runs, {}, &LabelledRun::order);
  return united(runs, {});
}

}  // namespace teravox
