// The mode, the colour map, the range and the transfer function.

#include <QGridLayout>
#include <QLineEdit>
#include <algorithm>
#include <cmath>

#include "common/base/text.hpp"
#include "common/formats/settings/transfer_function_file.hpp"
#include "viewer/gui/output/saving.hpp"
#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/panels/panels.hpp"
#include "viewer/gui/panels/transfer_editor.hpp"

namespace teravox::gui {
namespace {

void choose_colour_map(ViewState& state, const std::string& name) {
  state.colour_map = name;
  const ColourMap colours(name);
  for (TransferFunction* points : {&state.in_values.function, &state.in_sigma.function}) {
    for (std::size_t index = 0; index < points->size(); ++index) {
      (*points)[index].colour =
          colours.at(0.25 + 0.75 * static_cast<double>(index) /
                                std::max(1.0, static_cast<double>(points->size()) - 1));
    }
  }
}

class DisplayPanel : public QWidget {
 public:
  explicit DisplayPanel(Workspace& workspace)
      : session_(workspace.session), editor_(new TransferEditor(workspace)) {
    auto* above = new QWidget;
    add_choices(*form_in(*above));
    auto* below = new QWidget;
    add_range(*form_in(*below));
    for (QWidget* part : {above, below}) part->layout()->setContentsMargins(2, 2, 2, 2);
    hint_->setWordWrap(true);
    hint_->setEnabled(false);
    stack_in(*this, {above, editor_, hint_, below});
    offer_csv(*editor_, session_, "histogram", [&levels = workspace.levels](OutputFile& file) {
      const wire::HistogramReply& histogram = *levels.histogram();
      const auto& edges = histogram.edges();
      file.write(csv_text({{"low", "", {edges.begin(), edges.end() - 1}},
                           {"high", "", {edges.begin() + 1, edges.end()}},
                           {"count", "", {histogram.counts().begin(), histogram.counts().end()}}}));
      file.commit();
    });
    connect(&session_, &Session::changed, this, &DisplayPanel::refresh);
    connect(&workspace.frames, &FrameFeed::arrived, this, &DisplayPanel::refresh);
    connect(&workspace.levels, &Levels::arrived, this, &DisplayPanel::refresh);
    refresh();
  }

 private:
  void add_choices(QFormLayout& form) {
    const Binder bind(session_);
    form.addRow("Mode", bind.choice(
                            "mode", {"Maximum intensity", "Transfer function"},
                            [](const View& view) { return static_cast<int>(view.state.mode); },
                            [](ViewState& state, int index) {
                              state.mode = static_cast<RenderMode>(index);
                            }));
    const QStringList maps = colour_map_names();
    form.addRow("Colours", bind.choice(
                               "colour_map", maps,
                               [maps](const View& view) {
                                 return static_cast<int>(maps.indexOf(
                                     shown(view.state.colour_map).replace("grey", "gray")));
                               },
                               [maps](ViewState& state, int index) {
                                 choose_colour_map(state, maps[index].toStdString());
                               }));
    auto* target = new QComboBox;
    target->setObjectName("levels_of");
    target->addItems({"3D view", "Maps, slices and PV"});
    connect(target, &QComboBox::activated, this, [this](int index) {
      editor_->edit_slices(index == 1);
      refresh();
    });
    form.addRow("Levels of", target);
    bind.follow(target, [this, target, &form, was_map = false](const View& view) mutable {
      const bool is_map = view.main_view != MainView::volume;
      if (std::exchange(was_map, is_map) == is_map) return;
      target->setCurrentIndex(is_map ? 1 : 0);
      editor_->edit_slices(is_map);
      form.setRowVisible(0, !is_map);
    });
  }

  void add_range(QFormLayout& form) {
    form.addRow("Range", row_of({low_, high_}));
    stretch_->setObjectName("stretch");
    stretch_->addItems({"Linear", "Square root", "Logarithmic", "Asinh"});
    connect(stretch_, &QComboBox::activated, this, [this](int index) {
      if (const auto scale = editor_->scale())
        editor_->set_scale(Scale{scale->low, scale->high, static_cast<Stretch>(index)});
    });
    form.addRow("Stretch", stretch_);
    auto* presets = new QGridLayout;
    presets->setSpacing(3);
    const auto add = [presets](QPushButton* preset) {
      preset->setMinimumWidth(40);
      presets->addWidget(preset, presets->count() / 3, presets->count() % 3);
    };
    add(button("preset_auto", "Auto", [this] { editor_->set_scale(std::nullopt); }));
    for (const double percent : {99.0, 99.9, 99.99, 99.999, 100.0}) {
      add(button(QString("preset_%1").arg(percent), QString("%1%").arg(percent),
                 [this, percent] { use_percentile(percent); }));
    }
    form.addRow("Presets", presets);
    form.addRow("Function", row_of({button("load_function", "Load…", [this] { load(); }), save_}));
  }

  void refresh() {
    const std::optional<Scale> scale = editor_->scale();
    setEnabled(session_.facts() != nullptr);
    const bool has_points = !editor_->function().empty();
    save_->setEnabled(has_points);
    hint_->setText(
        has_points ? "Drag a point. Double-click to add one, or to colour it. Delete removes it."
                   : "Drag the blue lines to set the range.");
    show_in(*low_, scale ? QString::number(scale->low, 'g', 5) : "");
    show_in(*high_, scale ? QString::number(scale->high, 'g', 5) : "");
    if (scale) stretch_->setCurrentIndex(static_cast<int>(scale->stretch));
  }

  void take_range(double Scale::* end, const QString& text) {
    std::optional<Scale> scale = editor_->scale();
    const std::optional<double> number = parse_number(text.toStdString());
    if (scale && number) (*scale).*end = *number;
    if (scale && number && scale->low < scale->high) return editor_->set_scale(scale);
    session_.report(Error("The range takes two numbers, the lower first."));
    refresh();
  }

  /// The range holds this share of the voxels, with as many left out at each end.
  void use_percentile(double percent) {
    const std::optional<View> view = session_.loaded_view();
    if (!view) return;
    auto request = view->request<wire::MedianRequest>();
    request.add_percentiles((100 - percent) / 2);
    request.add_percentiles((100 + percent) / 2);
    session_.ask<wire::MedianReply>(request, this, [this, percent](const wire::MedianReply& reply) {
      const Scale scale{editor_->in_own_unit(reply.percentiles(0)),
                        editor_->in_own_unit(reply.percentiles(1)),
                        editor_->scale().value_or(Scale{}).stretch};
      if (scale.low < scale.high) return editor_->set_scale(scale);
      throw Error(QString("%1% of the voxels have one value; choose a higher percentile.")
                      .arg(percent)
                      .toStdString());
    });
  }

  void load() {
    const std::string path =
        ask_to_open(*this, "Load a transfer function", "Transfer functions (*.json)");
    if (path.empty()) return;
    session_.attempt([&] { session_.use_function(read_transfer_function(path)); });
  }

  void save() {
    const std::string text = transfer_function_text(editor_->function());
    save_text(session_,
              ask_to_save(*this, "Save the transfer function", "function.json",
                          "Transfer functions (*.json)"),
              text);
  }

  Session& session_;
  TransferEditor* editor_;
  QLabel* hint_ = plain_label("editor_hint");
  QLineEdit* low_ =
      entry_field("range_low", [this](const QString& text) { take_range(&Scale::low, text); });
  QLineEdit* high_ =
      entry_field("range_high", [this](const QString& text) { take_range(&Scale::high, text); });
  QComboBox* stretch_ = new QComboBox;
  QPushButton* save_ = button("save_function", "Save…", [this] { save(); });
};

}  // namespace

QWidget* make_display_panel(Workspace& workspace) { return new DisplayPanel(workspace); }

}  // namespace teravox::gui
