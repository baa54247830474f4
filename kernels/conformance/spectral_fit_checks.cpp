// Continua and Gaussians, against plain least squares in double precision.

#include <algorithm>
#include <cmath>

#include "kernels/api/processing.hpp"
#include "kernels/api/voxels.hpp"
#include "kernels/conformance/fixture.hpp"

namespace teravox::conformance {
namespace {

using Columns = std::vector<std::vector<double>>;

/// Makes the columns orthonormal over the rows that have a weight, by Gram and Schmidt's method,
/// and takes them out of the values. Returns the last column's length before that scaled it.
double project_out(Columns columns, const std::vector<double>& weights,
                   std::vector<double>& values) {
  const auto product = [&](const std::vector<double>& a, const std::vector<double>& b) {
    double sum = 0;
    for (std::size_t row = 0; row < a.size(); ++row)
      sum += weights[row] > 0 ? weights[row] * weights[row] * a[row] * b[row] : 0;
    return sum;
  };
  columns.push_back(values);
  double length = 0;
  for (std::size_t index = 0; index + 1 < columns.size(); ++index) {
    length = std::sqrt(product(columns[index], columns[index]));
    for (std::size_t later = index + 1; later < columns.size(); ++later) {
      const double share = product(columns[index], columns[later]) / (length * length);
      for (std::size_t row = 0; row < values.size(); ++row)
        columns[later][row] -= share * columns[index][row];
    }
  }
  values = columns.back();
  return length;
}

std::vector<double> spectrum_of(const reference::Cube& cube, Voxel pixel) {
  std::vector<double> values;
  for (Index z = cube.box.begin.z; z < cube.box.end.z; ++z)
    values.push_back(cube.at({pixel.x, pixel.y, z}));
  return values;
}

reference::Cube fitted_continua(Device& device, const reference::Cube& cube,
                                const ContinuumFit& fit) {
  const DeviceVoxels result(device, cube.box);
  kernel::fit_continuum(device, Uploaded(device, cube, cube.box).view(), cube.box, fit,
                        result.target());
  return {cube.box, download(device, result.view().voxels, cube.box.volume())};
}

void check_continuum(Device& device, const reference::Cube& cube, const ContinuumFit& fit) {
  const reference::Cube got = fitted_continua(device, cube, fit);
  for (Index pixel = 0; pixel < cube.box.strides().z; ++pixel) {
    const std::vector<double> values = spectrum_of(cube, cube.box.voxel_at(pixel));
    std::vector<double> weights;
    std::vector<double> left;
    Columns powers(fit.order + 1);
    for (std::size_t z = 0; z < values.size(); ++z) {
      weights.push_back(std::isnan(values[z]) ? 0 : fit.is_fitted[z]);
      left.push_back(std::isnan(values[z]) ? 0 : values[z]);
      for (int power = 0; power <= fit.order; ++power)
        powers[power].push_back(
            std::pow(static_cast<double>(z) - 0.5 * static_cast<double>(values.size()), power));
    }
    project_out(powers, weights, left);
    const bool is_known = std::ranges::count(weights, 1) > fit.order;
    const std::vector<double> result = spectrum_of(got, cube.box.voxel_at(pixel));
    for (std::size_t z = 0; z < values.size(); ++z) {
      const double model = (std::isnan(values[z]) ? 0 : values[z]) - left[z];
      const double wanted = fit.gives_continuum ? model : values[z] - model;
      expect_same(result[z], is_known ? wanted : blank, 1e-6 * (50 + std::abs(model)),
                  "a continuum");
    }
  }
}

/// Some rows have no blanks, some have scattered ones, and some have hardly a value.
void check_continua(Device& device, Voxel shape) {
  const reference::Cube cube =
      make_cube({{1, 2, 3}, Voxel{1, 2, 3} + shape}, [](Voxel at, float noise) {
        const bool is_hole =
            at.y % 3 == 1 ? at.z >= 3 + at.x % 8 && at.x % 8 < 2 : at.y % 3 == 0 && noise > 1.5F;
        return is_hole ? blank : 30 + 0.1F * static_cast<float>(at.z) + noise;
      });
  for (int order = 0; order <= ContinuumFit::most_order; ++order) {
    ContinuumFit fit{order, std::vector<std::uint8_t>(shape.z, 1), order % 3 == 2};
    std::fill_n(fit.is_fitted.begin() + (order % 2) * shape.z / 3,
                shape.z / (order % 2 == 1 ? 5 : 30), 0);
    check_continuum(device, cube, fit);
  }
}

void check_line_search(Device& device, Voxel shape) {
  const auto line = [](Voxel at) {
    const auto offset = static_cast<float>(at.z - 20 - 7 * at.x % 80);
    return (at.y % 2 == 0 ? 20.0F : -9.0F) * std::exp(-offset * offset / 18);
  };
  const Box box{{}, {shape.x, shape.y, 125}};
  const reference::Cube cube = make_cube(box, [&](Voxel at, float noise) {
    return at.z == at.x ? blank : 7 - 0.2F * static_cast<float>(at.z) + line(at) + 0.1F * noise;
  });
  for (const int order : {1, 2}) {
    const reference::Cube got = fitted_continua(device, cube, {order, {}, true});
    for (Index offset = 0; offset < box.volume(); ++offset)
      expect_near(got.voxels[offset], 7 - 0.2 * to_point(box.voxel_at(offset)).z, 0.1 * order,
                  "a continuum beside a line");
  }
}

/// At the least chi-squared, the residuals are orthogonal to every slope of the model.
void check_one_line_fit(const std::vector<double>& values, const LineFit& fit,
                        const std::vector<double>& maps) {
  const int count = fit.components;
  std::vector<double> weights;
  std::vector<double> left = values;
  Columns slopes(3 * count);
  for (std::size_t z = 0; z < values.size(); ++z) {
    weights.push_back(std::isnan(values[z]) ? 0 : fit.channels[z].weight);
    for (int line = 0; line < count; ++line) {
      const double amplitude = maps[line];
      const double sigma = maps[4 * count + line];
      const double offset =
          (fit.units.origin + fit.units.scale * fit.channels[z].place - maps[2 * count + line]) /
          sigma;
      const double height = std::exp(-offset * offset / 2);
      left[z] -= amplitude * height;
      slopes[line].push_back(height);
      slopes[count + line].push_back(amplitude * height * offset / sigma);
      slopes[2 * count + line].push_back(amplitude * height * offset * offset / sigma);
      expect(line == 0 || maps[2 * count + line] > maps[2 * count + line - 1],
             "the order of lines");
    }
  }
  const auto chi_squared = [&](const std::vector<double>& residuals) {
    double sum = 0;
    for (std::size_t z = 0; z < values.size(); ++z)
      sum += weights[z] > 0 ? std::pow(weights[z] * residuals[z], 2) : 0;
    return sum;
  };
  const auto freedom =
      static_cast<double>(std::ssize(weights) - std::ranges::count(weights, 0) - 3 * count);
  expect_near(maps.back(), chi_squared(left) / freedom, 1e-3, "a fit's chi-squared");
  expect(maps.back() < 2, "a fit that found every line");
  for (int unknown = 0; unknown < 3 * count; ++unknown) {
    Columns ordered = slopes;
    std::swap(ordered[unknown], ordered.back());
    std::vector<double> least = left;
    const double error = 1 / project_out(ordered, weights, least);
    expect_near(chi_squared(least), chi_squared(left), 1e-2, "the least chi-squared");
    expect_near(maps[(unknown / count * 2 + 1) * count + unknown % count], error, 1e-2 * error,
                "a fit's error");
  }
}

void check_line_fits(Device& device, Voxel shape) {
  for (int count = 1; count <= LineFit::most_components; ++count) {
    const Box box{{2, 1, 5}, {2 + shape.x, 1 + shape.y, 105}};
    LineFit fit{count, {}, 2e-3F, {6, 900, -2.5F}};
    for (Index z = 0; z < 100; ++z)
      fit.channels.push_back(
          {static_cast<float>(z - 50), z == 40 ? 0 : 400.0F + 2 * static_cast<float>(z)});
    const reference::Cube cube = make_cube(box, [&](Voxel at, float noise) {
      float value = at.z % 17 == at.x % 17 ? blank : 2e-3F * noise;
      for (int line = 0; line < count && at.x % 5 != 0; ++line) {
        const float offset = static_cast<float>(at.z - 20 - 19 * line - (at.x + 3 * at.y) % 30) /
                             (2 + static_cast<float>((at.x + line) % 3));
        value += 0.04F * static_cast<float>(1 + (at.y + line) % 3) * std::exp(-offset * offset / 2);
      }
      return value;
    });
    const Box planes = box.with(z_axis, {0, fit.planes()});
    const DeviceVoxels result(device, planes);
    Index fitted =
        kernel::fit_lines(device, Uploaded(device, cube, box).view(), box, fit, result.target());
    const reference::Cube got{planes, download(device, result.view().voxels, planes.volume())};
    for (Index offset = 0; offset < box.strides().z; ++offset) {
      const Voxel pixel = box.voxel_at(offset);
      const std::vector<double> maps = spectrum_of(got, pixel);
      expect(std::ranges::count_if(maps, [](double value) { return std::isnan(value); }) ==
                 (pixel.x % 5 == 0 ? fit.planes() : 0),
             "which spectra are fitted");
      if (pixel.x % 5 == 0) continue;
      --fitted;
      check_one_line_fit(spectrum_of(cube, pixel), fit, maps);
    }
    expect(fitted == 0, "the count of fitted spectra");
  }
}

void add_spectral_fit_checks(std::vector<Check>& checks) {
  checks.push_back(
      {"continua_tiny", [](Device& device) { check_continua(device, {3, 3, 30}); }, true});
  checks.push_back({"continua", [](Device& device) { check_continua(device, {75, 3, 131}); }});
  add_at_two_sizes(checks, "line_search", check_line_search, {53, 4, 1});
  add_at_two_sizes(checks, "line_fits", check_line_fits, {37, 3, 1});
}

const CheckRegistration spectral_fit_checks(add_spectral_fit_checks);

}  // namespace
}  // namespace teravox::conformance
