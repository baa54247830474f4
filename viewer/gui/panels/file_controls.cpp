#include "viewer/gui/panels/file_controls.hpp"

#include <QRegularExpression>

#include "common/commands/shared_options.hpp"
#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/service/feed.hpp"

namespace teravox::gui {
namespace {

QString beam_text(const wire::HeaderReply& header) {
  if (header.beams_size() != 3) return header.beams().empty() ? "" : "One for each channel";
  return QString("%1arcsec, %2arcsec, %3deg")
      .arg(3600 * header.beams(0), 0, 'g', 5)
      .arg(3600 * header.beams(1), 0, 'g', 5)
      .arg(header.beams(2), 0, 'g', 5);
}

QString rest_text(const wire::HeaderReply& header) {
  if (!header.has_rest_frequency_hz()) return "";
  const DisplayUnit unit = DisplayUnit::of("FREQ", header.rest_frequency_hz());
  return QString::number(header.rest_frequency_hz() / unit.in_si, 'g', 12) + ' ' + shown(unit.name);
}

class FileControls : public QWidget {
 public:
  explicit FileControls(Session& session)
      : session_(session), datasets_(session, [this] { refresh(); }, Manner::is_silent) {
    form_->setContentsMargins(2, 2, 2, 2);
    hdu_->setObjectName("hdu");
    stokes_->setObjectName("stokes");
    hdu_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    form_->addRow("HDU", hdu_);
    form_->addRow("Stokes", stokes_);
    connect(hdu_, &QComboBox::activated, this, [this] {
      CubeName file{session_.state().file.path, hdu_->currentData().toString().toStdString()};
      reopen(file, false);
    });
    connect(stokes_, &QComboBox::activated, this, [this](int plane) {
      CubeName file = session_.state().file;
      const QString name = stokes_->currentText();
      file.stokes = name == "?" ? std::to_string(plane) : name.toStdString();
      reopen(file, false);
    });
    velocities_->setObjectName("native_velocity");
    velocities_->setToolTip("What the header's velocities are, if it is wrong or does not say");
    form_->addRow("Velocities", velocities_);
    connect(velocities_, &QComboBox::activated, this, [this] {
      CubeName file = session_.state().file;
      file.native_velocity = velocities_->currentData().toString().toStdString();
      reopen(file, true);
    });
    beam_ = add_correction("Beam", "--beam", [](CubeName& file) { file.beam_deg.reset(); });
    rest_ = add_correction("Rest frequency", "--rest-freq", [](CubeName& file) {
      file.rest_frequency_hz = file.rest_wavelength_m = std::nullopt;
    });
    unit_ = add_correction("Unit", "--unit", [](CubeName& file) { file.unit.clear(); });
    connect(&session, &Session::changed, this, &FileControls::refresh);
    refresh();
  }

 protected:
  /// Listing a gzipped file's images inflates it, so that waits until the controls are in sight.
  void paintEvent(QPaintEvent* /*event*/) override {
    const std::optional<View> view = session_.early_view();
    if (!view || !view->state.shown.empty()) return;
    wire::HeaderRequest request;
    *request.mutable_cube() = cube_reference(view->state, "");
    request.set_lists_datasets(true);
    datasets_.want(request);
  }

 private:
  QLineEdit* add_correction(const QString& title, const std::string& flag,
                            const std::function<void(CubeName&)>& remove) {
    QLineEdit* field = entry_field(shown(flag).mid(2), [=, this](QString text) {
      session_.attempt([&] {
        CubeName file = session_.state().file;
        remove(file);
        const OptionList table = cube_choice_options();
        wire::CubeRef given;
        // People write a beam as 30" x 20".
        if (flag == "--beam") text.replace(QRegularExpression(R"(\s*[x×]\s*)"), ",");
        if (!text.isEmpty())
          std::ranges::find(table.options, flag, &Option::name)->parse(given, text.toStdString());
        adopt_choices(file, given);
        reopen(file, flag != "--unit");
      });
    });
    field->setToolTip("Type a value to use in place of the header's. The file is not changed");
    form_->addRow(title, field);
    return field;
  }

  /// The cube is left as it is if the service refuses the change.
  void reopen(const CubeName& file, bool keeps_levels) {
    wire::HeaderRequest request;
    ViewState tried;
    tried.file = file;
    *request.mutable_cube() = cube_reference(tried, "");
    const auto done = [=, this, id = session_.state().id](const wire::Reply& /*reply*/) {
      ViewState next = session_.state();
      if (next.id != id) return;
      next.file = file;
      if (!keeps_levels) {
        next.in_values = {};
        next.slice_scale = next.moment_settings.scale = std::nullopt;
        next.surface_level.reset();
      }
      session_.open(next);
    };
    const auto failed = [this](const Error& error) {
      session_.report(error);
      refresh();
    };
    session_.client().cancel(trial_);
    trial_ = session_.client().call(request, this, {done, failed});
  }

  void refresh_choices(const wire::HeaderReply& header) {
    std::vector<std::pair<QString, QVariant>> entries;
    const auto* listed = datasets_.result();
    for (const auto& dataset : (listed != nullptr ? listed->reply : header).datasets()) {
      QStringList sides;
      for (const Index side : dataset.shape()) sides << QString::number(side);
      entries.emplace_back(
          QString("%1  %2  (%3)").arg(dataset.hdu()).arg(shown(dataset.name()), sides.join(" × ")),
          dataset.hdu());
    }
    set_entries(*hdu_, entries, header.hdu());
    std::vector<std::pair<QString, QVariant>> planes;
    for (const std::string& plane : header.stokes_planes())
      planes.emplace_back(shown(plane), static_cast<uint>(planes.size()));
    set_entries(*stokes_, planes, header.stokes_plane());
    form_->setRowVisible(hdu_, entries.size() > 1);
    form_->setRowVisible(stokes_, planes.size() > 1);
  }

  void refresh() {
    const ViewState& state = session_.state();
    setEnabled(session_.facts() && state.shown.empty());
    const wire::HeaderReply& header =
        session_.facts() ? session_.facts()->header() : wire::HeaderReply::default_instance();
    refresh_choices(header);
    // The header's own value is faint, and the user's is not.
    const auto show = [](QLineEdit* field, bool is_given, const QString& value,
                         const char* example) {
      show_in(*field, is_given ? value : "");
      field->setPlaceholderText(value.isEmpty() || is_given ? QString("Such as ") + example
                                                            : value);
    };
    const CubeName& file = state.file;
    set_entries(*velocities_, {{"As in the header", ""}, {"Radio", "vrad"}, {"Optical", "vopt"}},
                shown(file.native_velocity));
    form_->setRowVisible(velocities_, header.frame().type().starts_with('V'));
    show(beam_, file.beam_deg.has_value(), beam_text(header), "30arcsec, 20arcsec, 45deg");
    show(rest_, file.rest_frequency_hz || file.rest_wavelength_m, rest_text(header),
         "1420.405752 MHz or 6563 Angstrom");
    show(unit_, !file.unit.empty(), shown(header.unit()), "Jy/beam");
    update();
  }

  Session& session_;
  Feed<wire::HeaderRequest, wire::HeaderReply> datasets_;
  QFormLayout* form_ = form_in(*this);
  QComboBox* hdu_ = new QComboBox;
  QComboBox* stokes_ = new QComboBox;
  QComboBox* velocities_ = new QComboBox;
  std::uint64_t trial_ = 0;
  QLineEdit* beam_ = nullptr;
  QLineEdit* rest_ = nullptr;
  QLineEdit* unit_ = nullptr;
};

}  // namespace

QWidget* make_file_controls(Session& session) { return new FileControls(session); }

}  // namespace teravox::gui
