#include "viewer/gui/panels/contour_bar.hpp"

#include <QRegularExpression>
#include <QTextDocument>

#include "common/base/text.hpp"
#include "viewer/figures/contours.hpp"
#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/panels/matched_plot.hpp"

namespace teravox::gui {
namespace {

QString levels_text(const std::vector<double>& levels, int digits) {
  QStringList words;
  for (const double level : levels) words << QString::number(level, 'g', digits);
  return words.join(", ");
}

}  // namespace

ContourBar::ContourBar(Workspace& workspace, std::function<void()> traced)
    : workspace_(workspace),
      traced_(std::move(traced)),
      other_(workspace.session, workspace.cubes,
             [this] {
               const std::optional<OtherPlane::Plane>& plane = other_.plane();
               if (plane && plane->moment) moment_peak_ = plane->raster.span(0).high;
               trace();
             }),
      field_(entry_field("contour_levels", [this](const QString& text) { take_levels(text); })),
      note_(plain_label("contour_note")) {
  field_->setToolTip(
      "Values in that image's unit, such as 0.1, 0.2, or of its noise, as 3, 6 sigma");
  note_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  QWidget* row = row_of({plain_label("", "Contours at"), field_, note_});
  qobject_cast<QBoxLayout*>(row->layout())->setStretch(1, 2);
  qobject_cast<QBoxLayout*>(row->layout())->setStretch(2, 3);
  stack_in(*this, {row});
  layout()->setContentsMargins({});
  hide();
}

void ContourBar::take_levels(const QString& text) {
  Session& session = workspace_.session;
  session.attempt([&] {
    if (!session.state().contours) return;
    const QRegularExpression sigmas(R"(\s*(sigmas?|σ))", QRegularExpression::CaseInsensitiveOption);
    Levels::Noise noise{0, 1};
    if (text.contains(sigmas)) {
      const auto other = workspace_.cubes.described(session.state().contours->cube);
      if (!other || !other->levels.noise() || !other_.plane() || other_.plane()->moment)
        throw Error("The noise of that map is not known. Give the levels in its unit.");
      noise = *other->levels.noise();
    }
    std::vector<double> levels;
    for (const QString& word :
         QString(text).remove(sigmas).split(QRegularExpression(R"([\s,;]+)"), Qt::SkipEmptyParts)) {
      const std::optional<double> level = parse_decimal(word.toStdString());
      if (!level || levels.size() == limits::most_contour_levels)
        throw Error("Contours take up to 50 numbers, such as 0.1, 0.2, 0.4 or 3, 6, 12 sigma.");
      levels.push_back(noise.center + *level * noise.sigma);
    }
    session.edit([&](ViewState& state) { (*state.contours).*own_levels() = levels; });
  });
}

std::vector<double> ContourBar::levels() const {
  const std::optional<ContourSettings>& settings = workspace_.session.state().contours;
  const auto other = settings ? workspace_.cubes.described(settings->cube) : std::nullopt;
  if (!other || !other_.plane()) return {};
  if (!((*settings).*own_levels()).empty()) return (*settings).*own_levels();
  std::vector<double> levels;
  if (other_.plane()->moment) {
    for (const double share : {0.1, 0.3, 0.5, 0.7, 0.9}) levels.push_back(share * moment_peak_);
  } else if (const std::optional<Levels::Noise> noise = other->levels.noise()) {
    for (int step = 0; step < 8 && (step == 0 || 2 * levels.back() < noise->max); ++step)
      levels.push_back(noise->center + std::ldexp(3 * noise->sigma, step));
  }
  return levels;
}

void ContourBar::follow(const Plot* map) {
  const std::optional<View> view = workspace_.session.view();
  const bool is_wanted = map != nullptr && view && view->state.contours;
  setVisible(is_wanted);
  if (!is_wanted || !map->scene()) return other_.want(std::nullopt);
  OtherPlane::Wish wish =
      wish_under(*map, *view, view->state.contours->cube,
                 view->main_view == MainView::moment_map ? std::optional<Index>(0) : std::nullopt);
  // Finer contours would merge on the screen.
  wish.pixels /= 2;
  other_.want(wish);
  show_levels();
  if (levels() != traced_levels_) trace();
}

void ContourBar::trace() {
  const SharedFacts& facts = workspace_.session.facts();
  const std::optional<OtherPlane::Plane>& plane = other_.plane();
  traced_levels_ = levels();
  contours_ = nullptr;
  failure_ = other_.problem();
  try {
    if (plane && facts)
      contours_ = std::make_shared<std::vector<Contour>>(contours_on_map(
          plane->raster, traced_levels_, PixelMapping(plane->facts->header(), facts->header())));
  } catch (const Error& error) {
    failure_ = shown(error.what());
  }
  show_levels();
  show_note();
  traced_();
}

void ContourBar::show_levels() {
  const std::optional<ContourSettings>& settings = workspace_.session.state().contours;
  show_in(*field_, settings ? levels_text((*settings).*own_levels(), 6) : "");
  field_->setPlaceholderText(levels_text(traced_levels_, 3));
}

void ContourBar::show_note() {
  const std::optional<OtherPlane::Plane>& plane = other_.plane();
  const QString note = failure_.isEmpty() && plane
                           ? (shown(plane->unit) + " of " + plane->title).trimmed()
                           : failure_;
  note_->setText(note_->fontMetrics().elidedText(note, Qt::ElideRight, note_->width()));
  note_->setToolTip(Qt::convertFromPlainText(note, Qt::WhiteSpaceNormal));
}

}  // namespace teravox::gui
