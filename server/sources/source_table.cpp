#include "server/sources/source_table.hpp"

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "common/astro/brightness.hpp"
#include "common/astro/sky_frames.hpp"
#include "common/geometry/camera.hpp"
#include "server/analysis/flux.hpp"
#include "server/cubes/spectral_axis.hpp"
#include "server/sources/search_settings.hpp"
#include "server/sources/source_names.hpp"

namespace teravox {
namespace {

using Type = Column::Type;

class TableBuilder {
 public:
  TableBuilder(Job& job, const RequestedCube& requested, const FluxScale& scale,
               const std::vector<Source>& sources, const SourceNoise& noise)
      : job_(job),
        box_(requested.box),
        cube_(requested.metadata),
        unit_(BrightnessUnit(cube_.unit).text),
        scale_(scale),
        sources_(sources),
        noise_(noise) {
    if (const std::string type = velocity_type_of(cube_); !type.empty())
      velocity_.emplace(job, cube_, type);
  }

  Table build(bool has_all_columns) {
    add("id", "", "meta.id", [](const Source& source) { return source.id; }, Type::int32);
    for (const int axis : memory_order)
      add({"xyz"[axis]}, "pix", std::string("pos.cartesian.") + "xyz"[axis],
          [=](const Source& source) { return source.centroid()[axis]; });
    add_sky();
    add_spectral();
    for (const int axis : memory_order) {
      const std::string name{"xyz"[axis]};
      add(
          name + "_min", "pix", "",
          [=](const Source& source) { return static_cast<double>(source.box.begin[axis]); },
          Type::int32);
      add(
          name + "_max", "pix", "",
          [=](const Source& source) { return static_cast<double>(source.box.end[axis] - 1); },
          Type::int32);
    }
    add(
        "n_pix", "", "meta.number",
        [](const Source& source) { return static_cast<double>(source.voxels); }, Type::int64);
    add_fluxes();
    add_widths();
    add(
        "flag", "", "meta.code.qual", [this](const Source& source) { return flags_of(source); },
        Type::int32);
    if (has_all_columns) add_names_and_shapes();
    return std::move(table_);
  }

 private:
  void add(const std::string& name, const std::string& unit, const std::string& ucd,
           const std::function<double(const Source&)>& value_of, Type type = Type::float64) {
    Column& column = table_.emplace_back(Column{name, unit, {}, type, ucd});
    column.values.reserve(sources_.size());
    for (const Source& source : sources_) column.values.push_back(value_of(source));
  }

  void add_sky() {
    const Wcs& wcs = *cube_.wcs;
    const auto sky = [&](const Source& source) {
      const Point place = source.centroid();
      return wcs.sky_at({place.x, place.y}).value_or(SkyPosition{blank, blank});
    };
    const bool is_galactic = wcs.sky_frame() == "GALACTIC";
    const std::optional<SkyFrame> known = wcs.known_frame();
    const FrameChange to_icrs(known.value_or(SkyFrame{}), {});
    const auto equatorial = [&](const Source& source) {
      if (wcs.is_equatorial()) return sky(source);
      return known ? to_icrs(sky(source)) : SkyPosition{blank, blank};
    };
    const auto state_frame = [&](const std::string& frame) {
      table_.back().frame = table_[table_.size() - 2].frame = frame;
    };
    add("ra", "deg", "pos.eq.ra;meta.main",
        [&](const Source& source) { return equatorial(source).longitude_deg; });
    add("dec", "deg", "pos.eq.dec;meta.main",
        [&](const Source& source) { return equatorial(source).latitude_deg; });
    if (wcs.has_sky()) state_frame(wcs.is_equatorial() ? wcs.frame_text() : "ICRS");
    if (wcs.has_sky() && !wcs.is_equatorial()) {
      add(is_galactic ? "l" : "lon", "deg", is_galactic ? "pos.galactic.lon" : "",
          [&](const Source& source) { return sky(source).longitude_deg; });
      add(is_galactic ? "b" : "lat", "deg", is_galactic ? "pos.galactic.lat" : "",
          [&](const Source& source) { return sky(source).latitude_deg; });
      state_frame(wcs.frame_text());
    }
    // CSV has no header to say it in, and nobody must take B1950 for J2000.
    const std::string frame = wcs.frame_text();
    if (wcs.has_sky() && !is_galactic && !is_modern_equatorial(frame))
      table_.push_back(
          {"frame", "", {}, Type::text, "pos.frame", std::vector(sources_.size(), frame)});
  }

  void add_spectral() {
    const Wcs& wcs = *cube_.wcs;
    const std::string native = wcs.channel_type();
    const bool has_frequency = wcs.rest_frequency_hz()
                                   ? !native.empty()
                                   : native == "FREQ" || native == "WAVE" || native == "AWAV";
    const auto add_type = [&](const char* name, const char* unit, const char* ucd,
                              const std::string& type, bool is_known) {
      const auto axis = is_known && !native.empty()
                            ? std::optional<SpectralAxis>(std::in_place, job_, cube_, type)
                            : std::nullopt;
      add(name, unit, ucd,
          [&](const Source& source) { return axis ? axis->at(source.centroid().z) : blank; });
    };
    add_type("freq", "Hz", "em.freq", "FREQ", has_frequency);
    add_type("v_rad", "m/s", "spect.dopplerVeloc.radio", "VRAD", velocity_.has_value());
    add_type("v_opt", "m/s", "spect.dopplerVeloc.opt", "VOPT", velocity_.has_value());
  }

  /// Noise is correlated over a beam, so a sum's variance grows by the pixels in one.
  [[nodiscard]] double correlated_pixels(Index z) const {
    const std::optional<Beam> own = cube_.beams.of_channel(z);
    constexpr double gaussian_share = std::numbers::pi / (4 * std::numbers::ln2);
    return gaussian_share * beam_box_pixels(cube_, own ? own : cube_.beams.typical).value_or(0);
  }

  void add_fluxes() {
    const Range channels = box_.along(z_axis);
    std::vector<double> jy_kms = scale_.factors;
    jy_kms.resize(static_cast<std::size_t>(channels.size()), blank);
    std::vector<double> pixels(jy_kms.size());
    for (Index z = channels.begin; z < channels.end; ++z) {
      if (!scale_.is_integrated)
        jy_kms[z - channels.begin] *= velocity_ ? velocity_->width(z) / 1000 : blank;
      pixels[z - channels.begin] = correlated_pixels(z);
    }
    if (!cube_.beams.typical || !cube_.wcs->has_sky())
      job_.warn(
          "without a beam, the errors take each pixel's noise as independent, so snr may be too "
          "high");
    // Pixels of half the solid angle are twice as many to a beam.
    const auto total = [&](const Source& source, bool in_janskys) {
      const Index first = source.box.begin.z - channels.begin;
      const Point middle = middle_of(source.box);
      const double area = scale_.weights.at(middle.x, middle.y);
      double sum = 0;
      std::vector<double> errors(source.spectrum.size());
      for (Index index = 0; index < std::ssize(source.spectrum); ++index) {
        const double factor = in_janskys ? jy_kms[first + index] : 1;
        sum += factor * (in_janskys ? source.weighted_spectrum : source.spectrum)[index];
        errors[index] =
            factor * std::sqrt(greater(1.0, pixels[first + index] / area) *
                               (in_janskys ? source.weighted_variances : source.variances)[index]);
      }
      return std::pair(sum, noise_.error_of_sum(errors));
    };
    add("f_max", unit_, "phot.flux.density;stat.max",
        [](const Source& source) { return source.voxels > 0 ? source.peak : blank; });
    add("f_sum", unit_, "phot.flux.density", [](const Source& source) { return source.sum; });
    add("err_f_sum", unit_, "stat.error",
        [&](const Source& source) { return total(source, false).second; });
    add("flux_jy_kms", "Jy.km/s", "phot.flux",
        [&](const Source& source) { return total(source, true).first; });
    add("err_flux_jy_kms", "Jy.km/s", "stat.error",
        [&](const Source& source) { return total(source, true).second; });
    add("snr", "", "stat.snr",
        [&](const Source& source) { return source.sum / total(source, false).second; });
  }

  void add_widths() {
    for (const bool in_kms : {false, true}) {
      for (const int percent : {20, 50}) {
        add(fmt::format("w{}{}", percent, in_kms ? "_kms" : ""), in_kms ? "km/s" : "pix",
            "spect.line.width", [&](const Source& source) {
              const auto [first, last] = source.line_edges(percent / 100.0);
              if (!in_kms) return last - first;
              return velocity_ ? std::abs(velocity_->at(last) - velocity_->at(first)) / 1000
                               : blank;
            });
      }
    }
  }

  void add_names_and_shapes() {
    Column names{"name", "", {}, Type::text, "meta.id;meta.main"};
    for (const Source& source : sources_)
      names.texts.push_back(source_name(*cube_.wcs, source.centroid()));
    table_.push_back(std::move(names));
    add("rel", "", "stat.probability", &Source::reliability);
    add("rms", unit_, "instr.det.noise", &Source::rms);
    add("ell_maj", "pix", "phys.angSize", &Source::major_axis);
    add("ell_min", "pix", "phys.angSize", &Source::minor_axis);
    add("ell_pa", "deg", "pos.posAng", &Source::major_axis_deg);
    add("kin_pa", "deg", "pos.posAng", &Source::kinematic_axis_deg);
  }

  [[nodiscard]] int flags_of(const Source& source) const {
    const auto at_edge = [&](int axis) {
      return box_.shape()[axis] > 1 &&
             (source.box.begin[axis] == box_.begin[axis] || source.box.end[axis] == box_.end[axis]);
    };
    return (at_edge(x_axis) || at_edge(y_axis) ? 1 : 0) + (at_edge(z_axis) ? 2 : 0) +
           (source.touches_blank ? 4 : 0);
  }

  Job& job_;
  const Box box_;
  const CubeMetadata& cube_;
  std::string unit_;
  const FluxScale& scale_;
  const std::vector<Source>& sources_;
  const SourceNoise& noise_;
  std::optional<SpectralAxis> velocity_;
  Table table_;
};

}  // namespace

double SourceNoise::error_of_sum(std::span<const double> errors) const {
  double variance = 0;
  for (std::size_t z = 0; z < errors.size(); ++z) {
    variance += errors[z] * errors[z];
    for (std::size_t lag = 1; lag <= lesser(z, correlation.size()); ++lag)
      variance += 2 * correlation[lag - 1] * errors[z] * errors[z - lag];
  }
  return correction * std::sqrt(variance);
}

Table source_table(Job& job, const RequestedCube& requested, const FluxScale& scale,
                   const std::vector<Source>& sources, const SourceNoise& noise,
                   bool has_all_columns) {
  return TableBuilder(job, requested, scale, sources, noise).build(has_all_columns);
}

}  // namespace teravox
