#include "server/sources/shapes.hpp"

#include <algorithm>
#include <cmath>

#include "common/statistics/selection.hpp"
#include "server/sources/run_access.hpp"

namespace teravox {
namespace {

/// The rms of a larger box comes from evenly spaced rows, which fix it to a part in a thousand.
constexpr Index most_rms_voxels = Index{1} << 23;

/// Weighted sums of offsets on the sky, and of their products.
struct SkyMoments {
  double weight = 0;
  double x = 0;
  double y = 0;
  double xx = 0;
  double xy = 0;
  double yy = 0;

  void add(double at_x, double at_y, double by) {
    weight += by;
    x += by * at_x;
    y += by * at_y;
    xx += by * at_x * at_x;
    xy += by * at_x * at_y;
    yy += by * at_y * at_y;
  }
  /// Returns the major axis, in degrees anticlockwise from +y.
  [[nodiscard]] double angle_deg() const {
    return std::atan2(-2 * xy, yy - xx) / 2 / radians_per_degree;
  }
};

/// Gives consecutive runs of one label to `take`, and then calls `finish(source)`.
template <class Feed, class Take, class Finish>
void read_by_source(Job& job, const PlacedCube& placed, std::vector<Source>& sources, Feed feed,
                    Take take, Finish finish) {
  Source* current = nullptr;
  RunReader reader(job, placed, [&](const LabelledRun& one, std::span<const float> values) {
    if (current != &sources[one.label - 1] && current != nullptr) finish(*current);
    current = &sources[one.label - 1];
    take(*current, one.run, values);
  });
  feed(reader);
  reader.flush();
  if (current != nullptr) finish(*current);
}

void measure_rms(Job& job, const PlacedCube& placed, const RunSet& runs,
                 std::vector<Source>& sources) {
  // The boxes of scattered labels could cover the cube many times over.
  Index all = 0;
  for (const Source& source : sources) all += lesser(source.box.volume(), most_rms_voxels);
  const Index affordable = greater(Index{1} << 28, 2 * placed.box.volume());
  const Index most = all <= affordable ? most_rms_voxels : affordable / std::ssize(sources);
  const auto feed = [&](RunReader& reader) {
    for (std::int32_t label = 1; label <= std::ssize(sources); ++label) {
      job.begin("measuring the noise around the sources", label - 1, std::ssize(sources));
      const Box& box = sources[label - 1].box;
      const Box rows = box.with(x_axis, {0, 1});
      const Index count = ceil_div(rows.volume(), ceil_div(box.volume(), most));
      std::span<const LabelledRun> ahead = runs;
      for (Index index = 0; index < count; ++index) {
        const Voxel row = rows.voxel_at(Range{0, rows.volume()}.share(index, count).begin);
        const DetectedRun whole = DetectedRun::of(box.along(x_axis), row.y, row.z);
        ahead = from_run_on(ahead, whole);
        for_each_free_part(whole, ahead, [&](DetectedRun part) { reader.add({part, label}); });
      }
    }
  };
  std::vector<float> sizes;
  const auto take = [&](Source& /*source*/, DetectedRun /*run*/, std::span<const float> values) {
    for (const float value : values) {
      if (!is_blank(value)) sizes.push_back(std::abs(value));
    }
  };
  read_by_source(job, placed, sources, feed, take, [&](Source& source) {
    if (sizes.empty()) return;
    const auto middle = sizes.begin() + std::ssize(sizes) / 2;
    std::ranges::nth_element(sizes, middle);
    const float lower = sizes.size() % 2 == 1 ? *middle : *std::max_element(sizes.begin(), middle);
    source.rms = mad_to_sigma * (double{lower} + *middle) / 2;
    sizes.clear();
  });
}

/// Takes the runs of one source after another, each sorted by y. It holds one row of the moment 0.
class ShapeSums {
 public:
  void add(const Source& source, const DetectedRun& run, std::span<const float> values) {
    if (run.y != y_) end_row(source);
    y_ = run.y;
    row_.resize(greater(row_.size(), static_cast<std::size_t>(source.box.shape().x)));
    channels_.resize(static_cast<std::size_t>(source.box.shape().z));
    const Range columns{run.x - source.box.begin.x, run.x_end - source.box.begin.x};
    filled_ = hull(filled_, columns);
    SkyMoments& channel = channels_[run.z - source.box.begin.z];
    for (Index x = 0; x < run.size(); ++x) {
      if (!is_blank(values[x])) row_[columns.begin + x] += values[x];
      if (values[x] > 3 * source.rms) channel.add(static_cast<double>(run.x + x), run.y, values[x]);
    }
  }

  void finish(Source& source) {
    end_row(source);
    if (ellipse_.weight > 0) {
      const double mean = (ellipse_.xx + ellipse_.yy) / 2;
      const double half = std::hypot((ellipse_.xx - ellipse_.yy) / 2, ellipse_.xy);
      source.major_axis = 2 * std::sqrt((mean + half) / ellipse_.weight);
      source.minor_axis = 2 * std::sqrt(greater(0.0, mean - half) / ellipse_.weight);
      source.major_axis_deg = ellipse_.angle_deg();
    }
    source.kinematic_axis_deg = kinematic_axis();
    ellipse_ = {};
    channels_.clear();
  }

 private:
  void end_row(const Source& source) {
    const Point middle = source.centroid();
    for (Index x = filled_.begin; x < filled_.end; ++x) {
      if (const double flux = std::exchange(row_[x], 0); flux > 0)
        ellipse_.add(static_cast<double>(source.box.begin.x + x) - middle.x, y_ - middle.y, flux);
    }
    filled_ = {};
  }

  [[nodiscard]] double kinematic_axis() const {
    std::vector<std::pair<Point, double>> centroids;
    Point mean;
    double total = 0;
    for (std::size_t z = 0; z < channels_.size(); ++z) {
      const SkyMoments& sums = channels_[z];
      if (!(sums.weight > 0)) continue;
      const auto& [place, weight] = centroids.emplace_back(
          Point{sums.x / sums.weight, sums.y / sums.weight, static_cast<double>(z)},
          sums.weight * sums.weight);
      mean = mean + weight * place;
      total += weight;
    }
    if (centroids.size() < 2) return blank;
    SkyMoments spread;
    SkyMoments with_channel;
    for (const auto& [place, weight] : centroids) {
      const Point offset = place - 1 / total * mean;
      spread.add(offset.x, offset.y, weight);
      with_channel.add(offset.x, offset.y, weight * offset.z);
    }
    const double angle = spread.angle_deg();
    const double rise = with_channel.y * std::cos(angle * radians_per_degree) -
                        with_channel.x * std::sin(angle * radians_per_degree);
    return std::fmod(angle + (rise < 0 ? 180 : 360), 360);
  }

  std::vector<double> row_;
  Range filled_;
  std::int32_t y_ = 0;
  SkyMoments ellipse_;
  std::vector<SkyMoments> channels_;
};

}  // namespace

void measure_shapes(Job& job, const PlacedCube& placed, const RunSet& runs,
                    std::vector<Source>& sources) {
  measure_rms(job, placed, runs, sources);
  std::vector<LabelledRun> by_row = runs;
  std::ranges::stable_sort(by_row, {},
                           [](const LabelledRun& one) { return std::pair(one.label, one.run.y); });
  const auto feed = [&](RunReader& reader) {
    for (Index index = 0; index < std::ssize(by_row); ++index) {
      if (index % 4096 == 0) job.begin("measuring shapes", index, std::ssize(by_row));
      reader.add(by_row[index]);
    }
  };
  ShapeSums sums;
  read_by_source(
      job, placed, sources, feed, [&](const auto&... run) { sums.add(run...); },
      [&](Source& source) { sums.finish(source); });
}

}  // namespace teravox
