// Makes the plots of spectra, profiles and histograms.
#pragma once

#include "common/protocol/operations/histogram.pb.h"
#include "common/protocol/operations/spectrum.pb.h"
#include "viewer/figures/cube_facts.hpp"
#include "viewer/figures/plot_content.hpp"

namespace teravox::figures {

struct Curve {
  std::vector<double> values;
  QString quantity;
  std::string unit;
  QString title;
  Index first_channel = 0;
  /// The values lie at these evenly spaced points on a line. If empty, each value is a channel's.
  std::vector<Point> points = {};
  std::vector<double> errors = {};  ///< These are the values' standard deviations, if known.

  /// Returns the first value's place along the axis, and the step from one value to the next.
  [[nodiscard]] double first() const {
    return points.empty() ? static_cast<double>(first_channel) : 0;
  }
  [[nodiscard]] double step() const;
};

/// Over an aperture, the curve is the flux if that is known, and otherwise the mean.
Curve spectrum_curve(const wire::SpectrumRequest& request, const wire::SpectrumReply& reply,
                     const CubeFacts& facts);

/// Returns the flux of an aperture's one channel, or else its integrated flux, or else nothing.
QString flux_text(const wire::SpectrumReply& reply);

PlotScene curve_scene(const Curve& curve, const SharedFacts& facts,
                      const std::string& spectral_type);

/// The times must rise. A line joins the values, and has a gap at each blank.
PlotScene light_curve_scene(const std::vector<double>& times, const std::vector<double>& values,
                            const QString& quantity, const QString& title);

/// The counts are on a logarithmic axis, or only the noise would show.
PlotScene histogram_scene(const wire::HistogramReply& histogram);

}  // namespace teravox::figures
