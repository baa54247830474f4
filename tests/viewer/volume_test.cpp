// The 3D view, its looks and its sigma clip.

#include <QColorDialog>
#include <QSlider>
#include <algorithm>

#include "common/formats/settings/transfer_function_file.hpp"
#include "tests/viewer/desk.hpp"
#include "viewer/figures/plot_content.hpp"
#include "viewer/gui/panels/curve_plot.hpp"
#include "viewer/gui/panels/transfer_editor.hpp"

namespace teravox::gui {

class VolumeTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void dragging_shows_marked_previews_then_a_full_frame() {
    Desk desk;
    QWidget& volume = desk.find("volume");
    const auto badge = [&] {
      return count_of(volume.grab({0, 0, 120, 80}).toImage(), ink::noise, 0);
    };
    QCOMPARE(badge(), 0);
    int marked = 0;
    connect(&desk.workspace.frames, &FrameFeed::arrived, this, [&] {
      if (desk.frame().is_preview) marked = badge();
    });
    desk.drag(volume, {100, 100}, {200, 140});
    QVERIFY(marked > 300);
    QCOMPARE(desk.frame().camera.azimuth_deg, 70);
    QCOMPARE(desk.frame().camera.elevation_deg, 36);
    QCOMPARE(desk.frame().image.size(), volume.size() * volume.devicePixelRatioF());
    QCOMPARE(badge(), 0);
    QVERIFY(is_near(desk.brightest(), desk.in_volume(known::bright), 4));
  }

  void a_large_cube_is_shown_while_it_is_read() {
    Desk desk;
    // The file is a hole of 415 MB, apart from one bright row in each channel.
    constexpr Voxel shape{720, 720, 200};
    QFile file(desk.path("large.fits"));
    QVERIFY(file.open(QIODevice::WriteOnly));
    QByteArray header;
    for (const QString card : {"SIMPLE  = T", "BITPIX  = -32", "NAXIS   = 3", "NAXIS1  = 720",
                               "NAXIS2  = 720", "NAXIS3  = 200"})
      header += (card.left(10) + card.mid(10).rightJustified(20)).leftJustified(80).toLatin1();
    file.write((header + "END").leftJustified(2880));
    for (Index z = 0; z < shape.z; ++z) {
      file.seek(2880 + 4 * Box{{}, shape}.offset_of({0, 360, z}));
      file.write(QByteArray(4 * shape.x, '\x40'));
    }
    QVERIFY(file.resize(2880 + 4 * Box{{}, shape}.volume()));
    file.close();

    std::vector<Frame> frames;
    connect(&desk.workspace.frames, &FrameFeed::arrived, this, [&] {
      if (desk.workspace.frames.frame()) frames.push_back(desk.frame());
    });
    desk.workspace.cubes.open_file("large.fits");
    desk.settle();
    QVERIFY(frames.size() > 1);
    QVERIFY(frames.front().is_preview);
    QVERIFY(!frames.back().is_preview);
    for (const Frame& frame : frames) {
      const int pixels = frame.image.width() * frame.image.height();
      QVERIFY(count_of(frame.image, Qt::black, 40) < pixels - frame.image.width() / 8);
    }
  }

  void only_the_newest_request_is_drawn() {
    Desk desk;
    std::vector<double> elevations;
    connect(&desk.workspace.frames, &FrameFeed::arrived, this,
            [&] { elevations.push_back(desk.frame().camera.elevation_deg); });
    for (const double elevation : {1, 2, 3})
      desk.workspace.session.edit(
          [=](ViewState& state) { state.viewpoint.elevation_deg = elevation; });
    desk.settle();
    QCOMPARE(elevations, std::vector<double>{3});
    // A preview that has started is left to finish, while the later ones replace each other.
    for (const double elevation : {4, 5, 6, 7})
      desk.workspace.session.edit(
          [=](ViewState& state) { state.viewpoint.elevation_deg = elevation; }, Pace::live);
    desk.settle();
    elevations.erase(std::unique(elevations.begin(), elevations.end()), elevations.end());
    QCOMPARE(elevations, (std::vector<double>{3, 4, 7}));
  }

  void previews_get_as_coarse_as_needed() {
    for (const auto& [full_s, model_error] :
         {std::pair{0.004, 1.0}, {0.3, 1.0}, {20.0, 1.0}, {0.004, 50.0}, {20.0, 0.02}}) {
      const auto seconds = [full_s = full_s](PreviewQuality quality) {
        return full_s / std::pow(std::max(quality.step(), quality.pixel_size()), 2);
      };
      const auto predicted = [&, error = model_error](PreviewQuality quality) {
        return error * seconds(quality);
      };
      PreviewGovernor governor;
      // A model that is right needs no frames to learn from.
      for (int frame = 0; frame < 6 && model_error != 1; ++frame)
        governor.record(predicted(governor.choose(predicted)), seconds(governor.choose(predicted)));
      const PreviewQuality chosen = governor.choose(predicted);
      QVERIFY(seconds(chosen) <= 0.05);
      QVERIFY(full_s < 0.01 ? chosen.pixel_size() == 1 : seconds(chosen) > 0.01);
    }
  }

  void previews_are_fine_again_after_a_hiccup() {
    const auto predicted = [](PreviewQuality quality) { return quality.level < 6 ? 0.017 : 0.002; };
    PreviewGovernor governor;
    governor.record(predicted({}), 0.06);
    QCOMPARE(governor.choose(predicted).level, 6);
    for (int frame = 0; frame < 6; ++frame) {
      const double model = predicted(governor.choose(predicted));
      governor.record(model, model + 0.01);
    }
    QCOMPARE(governor.choose(predicted).level, 0);
  }

  void the_wheel_zooms_at_the_cursor_and_shift_pans() {
    Desk desk;
    QWidget& volume = desk.find("volume");
    const QPointF spot = desk.in_volume(known::bright);
    const double scale = desk.frame().camera.scale;
    desk.wheel(volume, spot, 3);
    QCOMPARE(desk.frame().camera.scale, scale * 1.728);
    QVERIFY(is_near(desk.brightest(), spot, 6));
    desk.drag(volume, {300, 200}, {260, 260}, Qt::ShiftModifier);
    QVERIFY(is_near(desk.brightest(), spot + QPointF(-40, 60), 6));
    desk.press(Qt::Key_0);
    QVERIFY(is_near(desk.brightest(), spot, 4));
  }

  void keys_look_along_the_axes_and_z_stretches() {
    Desk desk;
    const QPointF middle = QRectF(desk.find("volume").rect()).center();
    // The bright source is 16.5, 12.5 and 10.5 voxels from the middle, and a channel is 1.6 pixels
    // long.
    const auto shows_it_at = [&](double right, double up) {
      return is_near(desk.brightest(),
                     middle + desk.frame().camera.scale / desk.window->devicePixelRatioF() *
                                  QPointF(right, -up),
                     4);
    };
    desk.press(Qt::Key_1);
    QVERIFY(shows_it_at(16.5, 12.5));
    desk.press(Qt::Key_2);
    QVERIFY(shows_it_at(16.8, 12.5));
    desk.press(Qt::Key_3);
    QVERIFY(shows_it_at(16.5, 16.8));
    desk.show("Crop");
    desk.type("z_stretch", "2");
    QVERIFY(shows_it_at(16.5, 33.6));
  }

  void the_box_has_labelled_axes_and_a_colour_bar() {
    Desk desk;
    desk.on_dialog([](QWidget& dialog) { QTest::keyClick(&dialog, Qt::Key_Return); });
    desk.on_file_dialog("figure.svg");
    desk.press(Qt::Key_E, Qt::ControlModifier);
    const QByteArray figure = desk.read("figure.svg");
    for (const char* label :
         {">RA (ICRS)<", ">Dec (ICRS)<", ">Radio velocity (km/s, LSRK)<", ">11:59:50<", ">-29:58<",
          ">2100<", ">Jy/beam<", "&lt;b&gt;Two sources"})
      QVERIFY2(figure.contains(label), label);
  }

  void cropping_drops_channels_everywhere() {
    Desk desk;
    desk.show("Crop");
    desk.type("crop_x_last", "30");
    desk.type("crop_z_last", "20");
    QVERIFY(
        desk.text("crop_range").endsWith(QString::number(known::radio_km_s(20), 'f', 3) + " km/s"));
    QVERIFY(is_near(desk.brightest(), desk.in_volume(known::faint), 12));
    QCOMPARE(desk.text("count"), "31,248");
    QCOMPARE(desk.find<CurvePlot>("spectrum").curve().values.size(), 21U);
    desk.click("whole_cube");
    QVERIFY(is_near(desk.brightest(), desk.in_volume(known::bright), 4));
  }

  void a_click_marks_the_source_and_plots_its_line_of_sight() {
    Desk desk;
    desk.click(desk.find("volume"), desk.in_volume(known::bright));
    QVERIFY(desk.state().crosshair == known::bright);
    const Curve& curve = desk.find<CurvePlot>("spectrum").curve();
    QVERIFY(curve.points.size() > 20);
    QVERIFY(*std::ranges::max_element(curve.values, {}, [](double value) {
      return std::isnan(value) ? 0 : value;
    }) > 0.27);
    const QRect around(desk.in_volume(known::bright).toPoint() - QPoint(12, 12), QSize(25, 25));
    QVERIFY(count_of(desk.find("volume").grab(around).toImage(), ink::crosshair, 60) > 25);
    QVERIFY(desk.find<Plot>("slice_z").scene().value().title.startsWith("Channel 30"));
    desk.click(desk.find("volume"), {3, 300});
    QVERIFY(desk.state().crosshair == known::bright && desk.text("error").isEmpty());
  }

  void colour_maps_stretches_and_percentiles() {
    Desk desk;
    desk.choose("colour_map", "gray");
    QVERIFY(desk.frame().image.allGray());
    desk.click("preset_99.9");
    const QJsonValue wanted =
        desk.answer("median cube.fits --percentiles 0.05,99.95").value("percentiles");
    QCOMPARE(desk.frame().scale().low, wanted[0].toDouble());
    QCOMPARE(desk.frame().scale().high, wanted[1].toDouble());
    desk.type("range_low", "0");
    desk.type("range_high", "1.2");
    desk.choose("stretch", "Linear");
    const auto peak = [&] { return desk.colour_at("volume", desk.brightest()).red(); };
    QVERIFY(std::abs(peak() - 64) <= 4);
    desk.choose("stretch", "Square root");
    QVERIFY(std::abs(peak() - 128) <= 4);
    desk.type("range_low", "5");
    QVERIFY(desk.text("error").contains("the lower first"));

    auto& editor = static_cast<TransferEditor&>(desk.find<Plot>("transfer_editor"));
    desk.click("preset_auto");
    const auto at = [&](double value) {
      return editor.map().to_screen(editor.place_of(value, 0.25));
    };
    desk.drag(editor, at(desk.frame().scale().high), at(0.1));
    QVERIFY(std::abs(desk.frame().scale().high - 0.1) < 0.005);
    QVERIFY(count_of(editor.grab().toImage(), ink::noise, 50) > 40);
  }

  void opacity_points_are_dragged_coloured_saved_and_loaded() {
    Desk desk;
    desk.choose("mode", "Transfer function");
    auto& editor = static_cast<TransferEditor&>(desk.find<Plot>("transfer_editor"));
    const auto at = [&](double value, double opacity) {
      return editor.map().to_screen(editor.place_of(value, opacity));
    };
    const auto lit = [&] {
      return desk.frame().image.width() * desk.frame().image.height() -
             count_of(desk.frame().image, Qt::black, 30);
    };
    const int before = lit();
    const TransferFunction automatic = editor.function();
    desk.drag(editor, at(automatic[0].value, 0), at(-0.002, 0.25));
    QVERIFY(std::abs(editor.function()[0].opacity - 0.25) < 0.02);
    QVERIFY(lit() > 2 * before);

    desk.on_dialog([](QWidget& dialog) {
      static_cast<QColorDialog&>(dialog).setCurrentColor(Qt::green);
      static_cast<QColorDialog&>(dialog).accept();
    });
    desk.double_click(editor, at(-0.002, 0.25));
    const QColor fog = desk.colour_at("volume", desk.in_volume({8, 40, 5}));
    QVERIFY(fog.green() > 120 && fog.green() > 2 * fog.red());
    desk.double_click(editor, at(-0.01, 0.8));
    QCOMPARE(editor.function().size(), automatic.size() + 1);
    desk.press(Qt::Key_Delete);
    QCOMPARE(editor.function().size(), automatic.size());

    desk.on_file_dialog("green.json");
    desk.click("save_function");
    QCOMPARE(read_transfer_function(desk.path("green.json").toStdString())[0].colour[1], 1.0);
    const QImage edited = desk.frame().image;
    desk.click("preset_auto");
    QCOMPARE(lit(), before);
    desk.on_file_dialog("green.json");
    desk.click("load_function");
    QCOMPARE(desk.frame().image, edited);
  }

  void the_sigma_clip_hides_loud_noise_and_shows_the_faint_source() {
    Desk desk;
    desk.show("Clip");
    desk.type("cell_x", "8");
    QCOMPARE(desk.text("grid"), "8 × 2 × 1 places");
    const auto blanks = [&] { return count_of(desk.frame().image, Qt::black, 0); };
    int before = 0;
    for (const char* preset : {"clip_at_2", "clip_at_3", "clip_at_4", "clip_at_7"}) {
      desk.click(preset);
      QVERIFY(blanks() > std::exchange(before, blanks()));
    }
    QVERIFY(desk.colour_at("volume", desk.in_volume(known::faint)).lightness() > 40);
    QCOMPARE(desk.frame().image.pixelColor(
                 (desk.in_volume({56, 8, 10}) * desk.window->devicePixelRatioF()).toPoint()),
             Qt::black);
    QVERIFY(desk.text("local_sigma").startsWith("0.00"));

    const auto green_and_blue = [&] {
      const QImage picture = desk.find("volume").grab().toImage();
      return std::pair(count_of(picture, {0x3c, 0x5a, 0x2e}, 14),
                       count_of(picture, {0x43, 0x87, 0xbf}, 25));
    };
    const auto plain = green_and_blue();
    desk.click("show_grid");
    desk.click("show_clients");
    QCOMPARE(desk.text("sub_cubes").count("Processor"), 3);
    QVERIFY(green_and_blue().first > plain.first + 200 &&
            green_and_blue().second > plain.second + 100);

    auto& slider = desk.find<QSlider>("threshold_slider");
    const QPointF handle(8 + (slider.width() - 16) * 7.0 / 12, slider.height() / 2.0);
    desk.drag(slider, handle, handle - QPointF(slider.width() / 3.0, 0), {},
              [&] { QTRY_VERIFY(blanks() < before - 300 && !desk.frame().is_preview); });
    QVERIFY(std::abs(desk.state().clip.threshold - 2.8) < 0.4);
  }
};

}  // namespace teravox::gui

QTEST_MAIN(teravox::gui::VolumeTest)
#include "viewer/gui/panels/plot.hpp"
#include "volume_test.moc"
