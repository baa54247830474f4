// For Gaussian noise, the correlation is the sine of a quarter turn times the mean product of the
// signs, as Van Vleck showed. Signs need no sigma, and a bright voxel counts no more than any
// other.
#include "server/sources/lag_correlation.hpp"

#include <cmath>
#include <numbers>

#include "common/statistics/sampling.hpp"
#include "server/sources/run_access.hpp"
#include "server/sources/search_settings.hpp"

namespace teravox {
namespace {

constexpr Index sampled_signs = Index{1} << 19;
constexpr Index longest_lag = 16;

/// Returns sheets of one row and many channels, spread over the box.
std::vector<Box> sheets_over(const Box& box) {
  const Voxel shape = box.shape();
  const Voxel size{lesser<Index>(shape.x, 64), 1, lesser<Index>(shape.z, 128)};
  const Box places{{}, {shape.x / size.x, shape.y, shape.z / size.z}};
  const Index count = ceil_div(sampled_signs, size.x * size.z);
  std::vector<Box> sheets;
  for (const Voxel place : sample_positions(places, count, places)) {
    const Voxel first = box.begin + Voxel{place.x * size.x, place.y, place.z * size.z};
    sheets.push_back({first, first + size});
  }
  return sheets;
}

/// A blank or a voxel of a source has the sign 0.
std::vector<std::int8_t> signs_in(Job& job, const PlacedCube& placed, const LocalNoise& noise,
                                  const RunSet& sources, const std::vector<Box>& sheets) {
  const Index size = sheets.front().volume();
  std::vector<std::int8_t> signs(sheets.size() * size);
  RunReader reader(job, placed, [&](const LabelledRun& one, std::span<const float> values) {
    Index offset = one.label * size + sheets[one.label].offset_of(one.run.voxels().begin);
    for (const float value : values)
      signs[offset++] = static_cast<std::int8_t>((value > 0 ? 1 : 0) - (value < 0 ? 1 : 0));
  });
  for (std::int32_t index = 0; index < std::ssize(sheets); ++index) {
    const Box& sheet = sheets[index];
    for (Index z = sheet.begin.z; z < sheet.end.z; ++z) {
      const DetectedRun row = DetectedRun::of(sheet.along(x_axis), sheet.begin.y, z);
      if (!noise.excludes(z))
        for_each_free_part(row, from_run_on(sources, row),
                           [&](DetectedRun part) { reader.add({part, index}); });
    }
  }
  reader.flush();
  return signs;
}

}  // namespace

std::vector<double> correlation_beside(Job& job, const PlacedCube& placed, const LocalNoise& noise,
                                       const RunSet& sources) {
  if (placed.box.shape().z == 1) return {};
  job.begin("measuring the correlation between channels");
  const std::vector<Box> sheets = sheets_over(placed.box);
  const std::vector<std::int8_t> signs = signs_in(job, placed, noise, sources, sheets);
  const Voxel shape = sheets.front().shape();
  const Index size = shape.x * shape.z;
  const CubeMetadata& cube = placed.metadata;
  const double beam_area = greater(1.0, beam_box_pixels(cube, cube.beams.typical).value_or(9));
  std::vector<double> correlation;
  for (Index lag = 1; lag <= lesser(longest_lag, shape.z - 1); ++lag) {
    Index sum = 0;
    Index count = 0;
    for (Index first = 0; first < std::ssize(signs); first += size) {
      for (Index at = first; at < first + size - lag * shape.x; ++at) {
        const int product = signs[at] * signs[at + lag * shape.x];
        sum += product;
        count += product != 0 ? 1 : 0;
      }
    }
    const auto pairs = static_cast<double>(count);
    const double value = std::sin(std::numbers::pi / 2 * static_cast<double>(sum) / pairs);
    if (!(std::abs(value) > greater(0.03, 4 * std::sqrt(beam_area / pairs)))) break;
    correlation.push_back(value);
  }
  return correlation;
}

}  // namespace teravox
