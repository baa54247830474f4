// Figures, orbits, tables, maps, saved views and copied commands.

#include <QClipboard>
#include <QColorSpace>
#include <QDir>
#include <QImageReader>

#include "common/formats/settings/json_file.hpp"
#include "tests/viewer/desk.hpp"
#include "viewer/gui/model/view_file.hpp"
#include "viewer/gui/output/saving.hpp"

namespace teravox::gui {
namespace {

void on_size_dialog(Desk& desk, const QString& width, const QString& height,
                    const QString& frames = "") {
  desk.on_dialog([=](QWidget& dialog) {
    type_into(*dialog.findChild<QWidget*>("width"), width);
    type_into(*dialog.findChild<QWidget*>("height"), height);
    if (!frames.isEmpty()) type_into(*dialog.findChild<QWidget*>("frames"), frames);
    QTest::keyClick(&dialog, Qt::Key_Return);
  });
}

/// A view in which little is at its default.
void dress_up(Desk& desk) {
  desk.show("Crop");
  desk.type("crop_z_first", "4");
  desk.show("Analysis");
  desk.click("smooth");
  desk.drag(desk.find("volume"), {100, 100}, {180, 90});
  desk.wheel(desk.find("volume"), {300, 150}, 1);
  desk.press(Qt::Key_L, Qt::ControlModifier);
  desk.show("Display");
  desk.choose("colour_map", "viridis");
  desk.click(desk.find("slice_z"), desk.in_plot("slice_z", 40, 30));
  desk.type("aperture_radius", "2.5");
  desk.drag(desk.find("slice_z"), desk.in_plot("slice_z", 5, 6), desk.in_plot("slice_z", 60, 40),
            Qt::ShiftModifier);
}

QString refusal_of(const Desk& desk, const QByteArray& text) {
  QFile file(desk.path("bad.json"));
  if (!file.open(QIODevice::WriteOnly) || file.write(text) < 0 || !file.flush())
    return "not written";
  try {
    read_view(file.fileName().toStdString());
    return "accepted";
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

class OutputTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void figures_in_each_format_and_at_the_largest_size() {
    Desk desk;
    for (const auto& [name, side] :
         {std::pair("f.png", "8192"), std::pair("f.pdf", "900"), std::pair("f.svg", "900")}) {
      on_size_dialog(desk, side, side);
      desk.on_file_dialog(name);
      desk.press(Qt::Key_E, Qt::ControlModifier);
      QCOMPARE(desk.text("read_out"), "Saved " + desk.path(name));
    }
    QImageReader::setAllocationLimit(0);
    const QImage large(desk.path("f.png"));
    QCOMPARE(large.size(), QSize(8192, 8192));
    const QPointF offset =
        (desk.in_volume(known::bright) - QRectF(desk.find("volume").rect()).center()) * 8192 /
        desk.find("volume").height();
    QVERIFY(large.pixelColor((QPointF(4096, 4096) + offset).toPoint()).lightness() > 180);
    QVERIFY(desk.read("f.pdf").startsWith("%PDF") && desk.read("f.pdf").contains("/Width 900"));
    QVERIFY(desk.read("f.svg").contains("<image") && desk.read("f.svg").contains(">RA (ICRS)<"));
  }

  void an_orbit_is_numbered_frames_and_replaces_nothing() {
    Desk desk;
    for (int attempt = 0; attempt < 2; ++attempt) {
      on_size_dialog(desk, "320", "240", "4");
      desk.on_file_dialog("turn.png");
      desk.trigger("export_orbit");
      QCOMPARE(desk.text("error").contains("turn-0000.png: the file exists"), attempt == 1);
    }
    QCOMPARE(QDir(desk.path(".")).entryList({"turn*"}),
             (QStringList{"turn-0000.png", "turn-0001.png", "turn-0002.png", "turn-0003.png"}));
    const QImage front(desk.path("turn-0000.png"));
    const QImage back(desk.path("turn-0002.png"));
    const auto peak_pixels = [](const QImage& image, int left) {
      return count_of(image.copy(left, 30, 110, 180), {0xf6, 0xee, 0x80}, 40);
    };
    QVERIFY(peak_pixels(front, 160) > 0 && peak_pixels(front, 50) == 0);
    QVERIFY(peak_pixels(back, 50) > 0 && peak_pixels(back, 160) == 0);
  }

  void saved_data_is_what_the_copied_command_gives() {
    Desk desk;
    dress_up(desk);
    desk.show("Moments");
    desk.choose("moment_order", "Dispersion");
    for (const QString plot : {"slice_z", "slice_x", "pv", "moment"}) {
      desk.on_file_dialog(plot + "-saved.fits");
      desk.trigger(plot + "_fits");
      desk.trigger(plot + "_command");
      desk.shell(QGuiApplication::clipboard()->text() + " --overwrite && fitsverify -q " + plot +
                 "-saved.fits");
      const QByteArray saved = desk.read(plot + "-saved.fits");
      const QByteArray made = desk.read(plot.section('_', 0, 0) + ".fits");
      const auto data_of = [](const QByteArray& file) {
        return file.mid((file.indexOf(QByteArray("END").leftJustified(80)) / 2880 + 1) * 2880);
      };
      QVERIFY2(data_of(saved).size() >= 2880 && data_of(saved) == data_of(made) &&
                   saved.contains("HISTORY teravox"),
               qPrintable(plot));
    }
    desk.on_file_dialog("saved.csv");
    desk.trigger("spectrum_csv");
    desk.trigger("spectrum_command");
    desk.shell(QGuiApplication::clipboard()->text() + " -o made.csv");
    QVERIFY(desk.read("saved.csv").startsWith("channel,vrad_LSRK_m_s,") &&
            desk.read("saved.csv") == desk.read("made.csv"));
    desk.on_file_dialog("histogram.csv");
    desk.trigger("transfer_editor_csv");
    QCOMPARE(desk.shell("awk -F, '{n += $3} END {print n}' histogram.csv").trimmed().toInt(),
             64 * 48 * 35);
    desk.on_file_dialog("plot.svg");
    desk.trigger("spectrum_picture");
    QVERIFY(desk.read("plot.svg").contains(">Flux (Jy)<"));
    desk.on_file_dialog("part.fits");
    desk.trigger("export_cube");
    QCOMPARE(desk.answer("info part.fits").value("shape")[2].toInt(), 36);
  }

  void the_copied_command_renders_the_same_pixels() {
    Desk desk;
    dress_up(desk);
    for (const bool has_points : {false, true}) {
      if (has_points) {
        desk.workspace.session.edit([](ViewState& state) {
          state.mode = RenderMode::colour;
          state.look().function = {{4, {0, 0.3, 1}, 0.01}, {30.123456789, {1, 1, 0}, 0.4}};
        });
        desk.settle();
      }
      desk.press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
      desk.shell(QGuiApplication::clipboard()->text() + " --overwrite");
      QImage rendered = QImage(desk.path("view.png")).convertToFormat(QImage::Format_RGB32);
      rendered.setColorSpace({});
      QCOMPARE(rendered, desk.frame().image);
    }
  }

  void a_saved_view_opens_whole_in_a_fresh_service() {
    Desk desk;
    dress_up(desk);
    const QImage frame = desk.frame().image;
    const std::string text = view_text(desk.workspace.cubes.whole());
    desk.on_file_dialog("view.json");
    desk.press(Qt::Key_S, Qt::ControlModifier);
    desk.shell("teravox close @smooth1 --server run.url");
    desk.workspace.cubes.open({});
    desk.on_file_dialog("view.json");
    desk.press(Qt::Key_O, Qt::ControlModifier | Qt::ShiftModifier);
    QCOMPARE(desk.frame().image, frame);
    QCOMPARE(view_text(desk.workspace.cubes.whole()), text);
    QVERIFY(desk.find<Plot>("pv").scene());
  }

  void another_cube_of_the_same_name_is_not_taken_for_the_views() {
    Desk desk;
    dress_up(desk);
    const QImage frame = desk.frame().image;
    desk.shell("teravox smooth cube.fits --width-z 9 --as smooth1 --overwrite --server run.url");
    desk.press(Qt::Key_F5);
    QCOMPARE(desk.state().shown, "@smooth1-2");
    QCOMPARE(desk.frame().image, frame);
    desk.press(Qt::Key_F5);
    QCOMPARE(desk.state().shown, "@smooth1-2");
  }

  void released_view_files_stay_readable() {
    const ViewState state = read_view(TERAVOX_RELEASED "/view-1.json").current;
    QVERIFY(state.recipes.at(0).box == (Box{{0, 0, 4}, {64, 48, 40}}) &&
            state.clip.cell == (Voxel{8, 30, 12}) && state.in_sigma.function.at(1).opacity == 0.4);
    for (const char* path : {TERAVOX_RELEASED "/view-1.json", TERAVOX_RELEASED "/view-2.json"}) {
      QFile file(path);
      QVERIFY(file.open(QIODevice::ReadOnly));
      // Later releases add keys, and keep every one of these with its value.
      const JsonTree released = parse_json(file.readAll().toStdString(), "a view").flatten();
      const JsonTree written = parse_json(view_text(read_view(path)), "a view").flatten();
      for (const auto& [key, value] : released.items())
        QVERIFY2(written.contains(key) && written[key] == value, key.c_str());
    }
  }

  void the_tutorial_leaves_nothing_in_the_way_of_its_later_steps() {
    Desk desk;
    desk.shell("teravox make-cube -o survey.fits");
    desk.drop("survey.fits");
    desk.click(desk.find("volume"), desk.brightest());
    const Point galaxy = to_point(desk.state().crosshair.value());
    desk.pick("View", {"Map"});
    desk.click("draw_circle");
    desk.drag_in("main_map", {galaxy.x, galaxy.y}, {galaxy.x + 12, galaxy.y});
    desk.click("choose_channels");
    desk.drag_in("spectrum", {galaxy.z - 12, 0}, {galaxy.z + 12, 0});
    QVERIFY(desk.title_of("spectrum").contains(" ± "));
    desk.pick("View", {"Moment"});
    desk.choose("moment_order", "Weighted mean");
    desk.choose("moment_voxels", "Above the local noise");
    desk.click("draw_main_path");
    desk.drag_in("main_moment", {galaxy.x - 10, galaxy.y}, {galaxy.x + 10, galaxy.y});
    QVERIFY(desk.find<Plot>("pv").scene());
    desk.pick("View", {"3D"});
    desk.show("Analysis");
    desk.click("smooth");
    desk.show("Clip");
    desk.click("clip_at_4");
    desk.show("Sources");
    desk.click("find_sources");
    QVERIFY(desk.frame().box == desk.workspace.session.facts()->box() && desk.frame().is_clipped);
    QVERIFY(desk.workspace.sources.table().front().size() > 3 && desk.text("error").isEmpty());
    QCOMPARE(suggested_name(desk.workspace.session, "view", "json"), "smooth1-view.json");
  }

  void a_bad_view_is_refused_with_its_cause() {
    const Desk desk(false);
    const QByteArray start =
        R"({"format": "teravox-view", "version": 1, "cube": {"path": "c.fits"})";
    QCOMPARE(refusal_of(desk, start + R"(, "later": 5})"), "accepted");
    for (const auto& [text, cause] : std::vector<std::pair<QByteArray, QString>>{
             {start, "not valid JSON"},
             {"[1]", "not a view"},
             {R"({"format": "teravox-view", "version": 3})", "version 3"},
             {start + R"(, "camera": {"zoom": 0}})", R"("camera.zoom" must be at least)"},
             {start + R"(, "camera": {"azimuth": "30"}})", "without quotes"},
             {start + R"(, "crosshair": [1, 2.5, 3]})", "whole number"},
             {start + R"x(, "regions": ["circle(1,2)"]})x", "x, y and a radius"},
             {start + R"(, "chosen_region": 0})", R"(a place in "regions")"},
             {start + R"(, "other_cubes": [{"cube": {"path": "d"}}]})", "no other cube has"},
             {start + R"(, "derived": [{"name": "@a", "command": "close"}]})", "one of smooth"},
             {start + R"(, "mode": "iso"})", "one of mip, tf"},
             {start + R"(, "shown": "@x"})", R"(a name in "derived")"},
             {start + R"(, "slice_scale": {"low": 2, "high": 1}})", R"("high" must be above)"},
             {start + R"(, "slice_scale": {"low": 2}})", "above"}}) {
      QVERIFY2(
          refusal_of(desk, text).contains(cause) && refusal_of(desk, text).contains("bad.json"),
          qPrintable(refusal_of(desk, text)));
    }
  }
};

}  // namespace teravox::gui

QTEST_MAIN(teravox::gui::OutputTest)
#include "output_test.moc"
