// The spectrum, with its flux, fitted Gaussians and the labels of lines.

#include <QTextDocument>
#include "viewer/files/spectrum_file.hpp"
#include "viewer/gui/model/gaussian_fit.hpp"
#include "viewer/gui/model/spectral_lines.hpp"
#include "viewer/gui/output/saving.hpp"
#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/panels/curve_plot.hpp"
#include "viewer/gui/panels/panels.hpp"

namespace teravox::gui {
namespace {

/// Returns a place along z as the spectrum's axis labels it.
double axis_value(const View& view, double channel) {
  return view.facts.spectral_at(channel, view.spectral_type) /
         view.facts.display_unit(view.spectral_type).in_si;
}

QString fit_text(const GaussianFit& fit, const std::string& unit, const std::string& axis_unit) {
  const auto text = [](Estimate estimate, const std::string& in) {
    return measured_text(estimate.value, estimate.error, in);
  };
  const std::string area_unit = unit.empty() ? axis_unit : unit + ' ' + axis_unit;
  QStringList lines;
  for (const FittedGaussian& line : fit.lines)
    lines << QString("Centre %1   FWHM %2   peak %3   area %4")
                 .arg(text(line.centre, axis_unit), text(line.fwhm, ""), text(line.peak, ""),
                      text(line.area, area_unit));
  return lines.join('\n');
}

void paint_line_labels(QPainter& painter, const PlotMap& map,
                       const std::vector<LineLabel>& labels) {
  const QFontMetricsF metrics(painter.font());
  LabelRoom room(map.area);
  QColor faint = ink::noise;
  faint.setAlpha(150);
  for (const LineLabel& label : labels) {
    paint_upright_line(painter, map, label.channel, QPen(faint, 1, Qt::DotLine));
    const double x = map.to_screen({label.channel, 0}).x();
    const QSizeF size(metrics.horizontalAdvance(label.name) + 4, metrics.height());
    for (int place = 0; place < 6; ++place) {
      const int row = place / 2;
      const QRectF box(
          {place % 2 == 0 ? x : x - size.width(), map.area.top() + 1 + row * size.height()}, size);
      if (!room.claim(box)) continue;
      painter.setPen(map.theme.is_paper ? map.theme.text : ink::noise);
      paint_centred(painter, label.name, box.center());
      break;
    }
  }
}

class SpectrumPanel : public QWidget {
 public:
  explicit SpectrumPanel(Workspace& workspace)
      : workspace_(workspace),
        session_(workspace.session),
        plot_(new CurvePlot(session_, "spectrum", "The spectrum appears here.")),
        feed_(session_, [this] { take(); }, Manner::is_silent) {
    stack_in(*this, {plot_, note_, make_controls()});
    plot_->watch(feed_);
    plot_->paint_over([this](QPainter& painter, const PlotMap& map) {
      paint_fit(painter, map);
      paint_line_labels(painter, map, labels_);
    });
    offer_csv(*plot_, session_, "spectrum",
              [this](OutputFile& file) { write_spectrum_csv(file, feed_.result()->reply); });
    offer_command(*plot_, session_, [](const View& view) { return command_line(view.spectrum()); });
    connect(&session_, &Session::changed, this, [this] {
      const std::optional<View> view = session_.early_view();
      const bool is_wanted = view && !view->facts.is_image();
      feed_.want(is_wanted ? std::optional(view->spectrum()) : std::nullopt, Pace::live);
      annotate();
    });
    connect(&workspace.measurements, &Measurements::changed, this, &SpectrumPanel::show_curve);
  }

 private:
  QWidget* make_controls() {
    const Binder bind(session_);
    QDoubleSpinBox* radius = number_box("aperture_radius", {0, limits::most_pixels}, 1, " pixels");
    radius->setSpecialValueText("one pixel");
    radius->setToolTip("The radius of the circle around the crosshair");
    bind.number(
        radius, [](const View& view) { return view.state.aperture_radius; },
        [](ViewState& state, double pixels) {
          state.aperture_radius = pixels;
          state.sight.reset();
          state.chosen_region.reset();
        });
    QToolButton* range = toggle_button("choose_channels", "Range",
                                       "Drag across a line to choose the channels of moments, "
                                       "fluxes and fits. Shift does the same");
    connect(range, &QToolButton::toggled, plot_, &CurvePlot::choose_channels);
    connect(plot_, &Plot::released, range, [range] { range->setChecked(false); });
    QWidget* fit = bind.choice(
        "gaussians", {"No fit", "1 Gaussian", "2 Gaussians", "3 Gaussians"},
        [](const View& view) { return static_cast<int>(view.state.gaussians); },
        [](ViewState& state, int count) { state.gaussians = count; });
    QCheckBox* lines = bind.check(
        "line_labels", "Lines", [](const View& view) { return view.state.shows_lines; },
        [](ViewState& state, bool on) { state.shows_lines = on; });
    QDoubleSpinBox* redshift = bind.number(
        number_box("redshift", {limits::least_redshift, limits::most_redshift}, 5),
        [](const View& view) { return view.state.redshift; },
        [](ViewState& state, double z) { state.redshift = z; });
    redshift->setToolTip("The redshift");
    redshift->setMinimumWidth(redshift->fontMetrics().horizontalAdvance("00.00000") + 24);
    redshift->setSingleStep(0.0005);
    QWidget* row = row_of({plain_label("", "Radius"), radius, range, fit, lines, redshift,
                           new QWidget, bind.spectral_type()},
                          6);
    redshift->hide();
    bind.follow(row, [=](const View& view) {
      redshift->setVisible(view.state.shows_lines);
      lines->setText(view.state.shows_lines ? "Lines, z" : "Lines");
    });
    return row;
  }

  void take() {
    fitted_for_.reset();
    plot_->set_placeholder(feed_.refusal().isEmpty() ? "The spectrum appears here."
                                                     : feed_.refusal());
    show_curve();
    annotate();
  }

  void show_curve() {
    const auto* result = feed_.result();
    const std::optional<View> view = session_.view();
    if (result == nullptr || !view) return plot_->set_curve(std::nullopt);
    wire::SpectrumReply reply = result->reply;
    // The title has the flux of the line's channels instead, with its error.
    reply.clear_flux_jy_kms();
    Curve curve = spectrum_curve(result->request, reply, view->facts);
    if (result->request.has_line()) curve.title = "Line of sight, from near to far";
    const wire::SpectrumReply* flux = workspace_.measurements.of_line.flux.current();
    if (flux != nullptr && flux->has_flux_jy_kms() && !feed_.is_stale() && curve.points.empty())
      curve.title += QString(".  Aperture flux in channels %1–%2: %3")
                         .arg(view->line_channels.begin)
                         .arg(view->line_channels.end - 1)
                         .arg(flux_text(*flux));
    QStringList doubts = result->warnings;
    if (flux != nullptr && curve.points.empty())
      doubts << workspace_.measurements.of_line.flux.result()->warnings;
    doubts.removeDuplicates();
    if (!doubts.empty()) curve.title.prepend(doubt_sign);
    plot_->setToolTip(doubts.empty() ? ""
                                     : Qt::convertFromPlainText("Warning: " + doubts.join(";\n"),
                                                                Qt::WhiteSpaceNormal));
    plot_->set_curve(std::move(curve));
  }

  void fit(const View& view) {
    const std::tuple wanted(view.state.gaussians, view.line_channels, view.spectral_type);
    if (std::exchange(fitted_for_, wanted) == wanted) return;
    const Curve& curve = plot_->curve();
    const Range channels = overlap(
        view.line_channels, {curve.first_channel, curve.first_channel + std::ssize(curve.values)});
    std::vector<double> places;
    for (Index channel = channels.begin; channel < channels.end; ++channel)
      places.push_back(axis_value(view, static_cast<double>(channel)));
    fit_.reset();
    if (view.state.gaussians > 0 && !places.empty() && curve.points.empty())
      fit_ = fit_gaussians(
          places,
          std::span(curve.values).subspan(channels.begin - curve.first_channel, places.size()),
          static_cast<int>(view.state.gaussians));
  }

  void annotate() {
    const std::optional<View> view = session_.view();
    const Curve& curve = plot_->curve();
    labels_.clear();
    QStringList notes;
    if (view) fit(*view);
    if (view && !curve.values.empty() && curve.points.empty()) {
      const std::string unit = view->facts.display_unit(view->spectral_type).name;
      if (view->state.gaussians > 0)
        notes << (fit_ ? fit_text(*fit_, curve.unit, unit.empty() ? "channels" : unit)
                       : "These channels do not determine that fit. Choose the line with Range.");
      try {
        if (view->state.shows_lines) labels_ = lines_in(view->facts, view->state.redshift);
        if (view->state.shows_lines && labels_.empty())
          notes << "No common line lies in these channels at that redshift.";
      } catch (const Error& error) {
        notes << shown(error.what());
      }
    }
    set_note(*note_, notes.join('\n'));
    note_->setEnabled(!feed_.is_stale());
  }

  void paint_fit(QPainter& painter, const PlotMap& map) const {
    const std::optional<View> view = session_.view();
    if (!view || !fit_) return;
    const Interval line = faces_of(view->line_channels);
    const Interval seen{std::max(line.from, map.x.low()), std::min(line.to, map.x.high())};
    const int steps = 2 * static_cast<int>(map.area.width());
    QPolygonF model;
    for (int step = 0; step <= steps && seen.from < seen.to; ++step) {
      const double channel = seen.at(static_cast<double>(step) / steps);
      model << map.to_screen({channel, fit_->at(axis_value(*view, channel))});
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(ink::fit, 1.5));
    painter.drawPolyline(model);
  }

  Workspace& workspace_;
  Session& session_;
  CurvePlot* plot_;
  QLabel* note_ = note_label("spectrum_note");
  Feed<wire::SpectrumRequest, wire::SpectrumReply> feed_;
  std::optional<GaussianFit> fit_;
  std::optional<std::tuple<Index, Range, std::string>> fitted_for_;
  std::vector<LineLabel> labels_;
};

}  // namespace

QWidget* make_spectrum_panel(Workspace& workspace) { return new SpectrumPanel(workspace); }

}  // namespace teravox::gui
