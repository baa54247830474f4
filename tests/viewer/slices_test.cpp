// Linked slices, spectra, and the analysis panels.

#include <QPlainTextEdit>
#include <algorithm>
#include <numbers>

#include "tests/viewer/desk.hpp"
#include "viewer/gui/panels/curve_plot.hpp"
#include "viewer/gui/panels/slice_plot.hpp"

namespace teravox::gui {
namespace {

QString read_out_of(Voxel voxel) {
  return QString::number(known::value(voxel), 'g', 5) + " Jy/beam";
}

const Raster& raster_of(const Desk& desk, const char* plot) {
  return static_cast<SlicePlot&>(desk.find<Plot>(plot)).raster();
}

double last_number(const QString& text, int from_end) {
  return text.section(' ', -from_end, -from_end).toDouble();
}

}  // namespace

class SlicesTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void the_cursor_reads_out_position_velocity_and_value() {
    Desk desk;
    desk.hover(desk.find("slice_z"), desk.in_plot("slice_z", 0, 10));
    QCOMPARE(desk.text("read_out"), "voxel 0,10,20   12:00:00.000 -29:59:00.00   " +
                                        QString::number(known::radio_km_s(20), 'f', 3) +
                                        " km/s   " + read_out_of({0, 10, 20}));
    desk.hover(desk.find("slice_x"), desk.in_plot("slice_x", 7, known::blank_channel));
    QVERIFY(desk.text("read_out").startsWith("voxel 32,7,38") &&
            desk.text("read_out").endsWith("blank"));
    desk.hover(desk.find("volume"), {20, 20});
    QCOMPARE(desk.text("read_out"), "");
  }

  void the_slices_share_one_crosshair() {
    Desk desk;
    desk.click(desk.find("slice_z"), desk.in_plot("slice_z", 48, 36));
    desk.click(desk.find("slice_y"), desk.in_plot("slice_y", 48, 30));
    QVERIFY(desk.state().crosshair == known::bright);
    QCOMPARE(raster_of(desk, "slice_z").at({50, 33}), known::value({50, 33, 30}));
    QCOMPARE(raster_of(desk, "slice_y").at({50, 28}), known::value({50, 36, 28}));
    QCOMPARE(raster_of(desk, "slice_x").at({33, 28}), known::value({48, 33, 28}));
    for (const auto& [plot, x, y] : {std::tuple("slice_z", 48, 36), std::tuple("slice_y", 48, 30),
                                     std::tuple("slice_x", 36, 30)}) {
      QVERIFY2(desk.colour_at(plot, desk.in_plot(plot, x, y)).lightness() > 180, plot);
      QVERIFY2(desk.colour_at(plot, desk.in_plot(plot, x - 20, y - 20)).lightness() < 130, plot);
    }
    const QRect around(desk.in_volume(known::bright).toPoint() - QPoint(12, 12), QSize(25, 25));
    QVERIFY(count_of(desk.find("volume").grab(around).toImage(), ink::crosshair, 60) > 25);
  }

  void the_beam_is_drawn_to_scale() {
    Desk desk;
    auto& plot = desk.find<Plot>("slice_z");
    const QRectF area = plot.map().area;
    const double radius = 1.5 * area.width() / 64 * plot.devicePixelRatioF();
    const int white = count_of(
        plot.grab(QRect(area.bottomLeft().toPoint() - QPoint(0, 40), QSize(40, 40))).toImage(),
        Qt::white, 0);
    QVERIFY(white > std::numbers::pi * std::pow(radius - 2.5, 2) &&
            white < std::numbers::pi * radius * radius);
  }

  void the_slider_keys_and_playback_step_through_channels() {
    Desk desk;
    desk.press(Qt::Key_PageUp);
    QVERIFY(desk.title_of("slice_z").startsWith("Channel 21 "));
    QWidget& slider = desk.find("channel_slider");
    desk.drag(slider, {8 + (slider.width() - 16) * 21 / 39.0, slider.height() / 2.0},
              {slider.width() - 1.0, slider.height() / 2.0});
    QVERIFY(desk.title_of("slice_z").startsWith("Channel 39 "));
    QTest::keyClick(desk.window->windowHandle(), Qt::Key_P, Qt::ControlModifier);
    QTRY_VERIFY_WITH_TIMEOUT(desk.title_of("slice_z").startsWith("Channel 2 "), 30'000);
    desk.click("play");
    QCOMPARE(raster_of(desk, "slice_z").at({5, 5}),
             known::value({5, 5, desk.state().crosshair.value_or(Voxel{}).z}));
  }

  void typed_coordinates_move_the_crosshair() {
    Desk desk;
    desk.type("go_to", QString("12:00:00 -29:58:00 %1 km/s").arg(known::radio_km_s(7)));
    QVERIFY(desk.state().crosshair == (Voxel{0, 20, 7}));
    desk.type("go_to", "1410.2MHz");
    desk.type("go_to", "8, 12");
    QVERIFY(desk.state().crosshair == known::faint);
    desk.type("go_to", "12:10:00 -29:58:00");
    QVERIFY(desk.text("error").contains("outside the cube") && desk.find("error").isVisible());
    desk.type("go_to", "M31");
    QVERIFY(desk.text("error").contains("cannot read 'M31'"));
  }

  void large_planes_arrive_at_the_screens_resolution() {
    Desk desk;
    known::write_cube(desk.path("wide.fits").toStdString(), {{}, {2400, 1800, 1}});
    desk.workspace.cubes.open_file("wide.fits");
    desk.settle();
    auto& plot = desk.find<Plot>("main_map");
    const double pixels = plot.map().area.width() * plot.devicePixelRatioF();
    const Raster& raster = raster_of(desk, "main_map");
    QVERIFY(raster.width >= pixels && raster.width < 1.5 * pixels);
    const Index side = std::llround(raster.x.length()) / raster.width;
    double sum = 0;
    for (Index offset = 0; offset < side * side; ++offset)
      sum += known::value({side + offset % side, offset / side, 0});
    QCOMPARE(raster.values[1], static_cast<float>(sum / static_cast<double>(side * side)));
    desk.hover(plot, desk.in_plot("main_map", 1200, 900));
    QVERIFY(desk.text("read_out").contains("(mean of"));
    desk.wheel(plot, desk.in_plot("main_map", 1200, 900), 14);
    QVERIFY(raster.width < 120);
    QCOMPARE(raster.at({1201, 902}), known::value({1201, 902, 0}));
    // Far from the reference pixel, the labels must still agree with the read-out along their edge.
    const PlotMap map = plot.map();
    const Wcs sky{HeaderCards(desk.workspace.session.facts()->header().wcs_cards())};
    QCOMPARE(plot.scene().value().x.reading(1200),
             sky.sky_at({1200, map.y.from}).value().longitude_deg);
    QCOMPARE(plot.scene().value().y.reading(900),
             sky.sky_at({map.x.from, 900}).value().latitude_deg);
  }

  void a_dragged_point_or_aperture_plots_its_spectrum_live() {
    Desk desk;
    const Curve& curve = desk.find<CurvePlot>("spectrum").curve();
    desk.drag(desk.find("slice_z"), desk.in_plot("slice_z", 20, 20),
              desk.in_plot("slice_z", 48, 36), {},
              [&] { QTRY_COMPARE(curve.values.at(30), double{known::value(known::bright)}); });
    desk.type("aperture_radius", "4");
    desk.drag(desk.find("slice_z"), desk.in_plot("slice_z", 48, 36),
              desk.in_plot("slice_z", 8, 12));
    double sum = 0;
    for (Index offset = 0; offset < 81; ++offset) {
      const Voxel step{offset % 9 - 4, offset / 9 - 4, 0};
      if (dot(step, step) <= 16) sum += known::value(known::faint + step);
    }
    QCOMPARE(curve.unit, "Jy");
    QCOMPARE(curve.values.at(10), sum / (9 * std::numbers::pi / (4 * std::numbers::ln2)));
    const QRect around(desk.in_plot("spectrum", 10, curve.values[10]).toPoint() - QPoint(2, 2),
                       QSize(5, 5));
    QVERIFY(count_of(desk.find("spectrum").grab(around).toImage(), ink::curve) >= 3);
  }

  void the_spectrum_zooms_reads_out_and_switches_units() {
    Desk desk;
    auto& plot = desk.find<Plot>("spectrum");
    const auto label_near = [&](double channel) {
      const std::vector<Tick> ticks = plot.scene().value().x.ticks(plot.map().x, 8);
      return std::ranges::min(ticks, {},
                              [&](const Tick& tick) { return std::abs(tick.place - channel); })
          .label;
    };
    QVERIFY(plot.map().x.from > plot.map().x.to);
    QCOMPARE(label_near(23), "2100");
    desk.choose("spectral_type", "Frequency");
    QCOMPARE(plot.scene().value().x.title, "Frequency (MHz, LSRK)");
    QCOMPARE(label_near(10), "1410.2");
    desk.wheel(plot, desk.in_plot("spectrum", 10, 0), 5);
    QVERIFY(std::abs(plot.map().x.length() - 40 * std::pow(0.8, 5)) < 1e-6);
    desk.hover(plot, desk.in_plot("spectrum", 12, 0));
    QCOMPARE(desk.text("read_out"), "channel 12   1410.240000 MHz   " + read_out_of({32, 24, 12}));
    desk.choose("spectral_type", "Channel");
    QCOMPARE(desk.find<Plot>("slice_x").scene().value().y.title, "Channel");
    desk.double_click(plot, desk.in_plot("spectrum", 12, 0));
    QCOMPARE(plot.map().x.length(), 40);
    QVERIFY(desk.title_of("slice_z").startsWith("Channel 12 "));
  }

  void a_line_gives_a_pv_diagram() {
    Desk desk;
    desk.click("draw_path");
    desk.drag(desk.find("slice_z"), desk.in_plot("slice_z", 20, 36),
              desk.in_plot("slice_z", 60, 36));
    QVERIFY(!desk.state().crosshair);
    desk.hover(desk.find("pv"), desk.in_plot("pv", 28, 30));
    QVERIFY(desk.text("read_out").startsWith("voxel 48,36,30") &&
            desk.text("read_out").endsWith(read_out_of(known::bright)));
    QVERIFY(desk.colour_at("pv", desk.in_plot("pv", 28, 30)).lightness() > 180);
    desk.type("pv_width", "3");
    desk.hover(desk.find("pv"), desk.in_plot("pv", 28, 30));
    const double mean =
        (known::value({48, 35, 30}) + known::value({48, 36, 30}) + known::value({48, 37, 30})) / 3;
    QVERIFY(std::abs(last_number(desk.text("read_out"), 2) - mean) < 1e-5);
  }

  void statistics_are_exact() {
    Desk desk;
    std::vector<double> values;
    values.reserve(static_cast<std::size_t>(known::box.volume()));
    for (Index offset = 0; offset < known::box.volume(); ++offset)
      values.push_back(known::value(known::box.voxel_at(offset)));
    std::erase_if(values, [](double value) { return std::isnan(value); });
    const auto median = [&] {
      std::ranges::sort(values);
      return (values[values.size() / 2 - 1] + values[values.size() / 2]) / 2;
    };
    const double middle = median();
    desk.show("Analysis");
    QCOMPARE(desk.text("blank"), "3,072");
    desk.workspace.session.edit([](ViewState& state) { state.crop = {{}, {9, 9, 9}}; });
    QCOMPARE(desk.text("median"), "");
    desk.workspace.session.edit([](ViewState& state) { state.crop.reset(); });
    desk.settle();
    QCOMPARE(desk.text("median"), QString::number(middle, 'g', 7) + " Jy/beam");
    for (double& value : values) value = std::abs(value - middle);
    QVERIFY(std::abs(last_number(desk.text("mad"), 2) / median() - 1) < 1e-6);
  }

  void noise_per_channel_and_moment_maps() {
    Desk desk;
    desk.show("Crop");
    desk.type("crop_x_first", "32");
    desk.show("Channel noise");
    desk.click("measure_channel_noise");
    const Curve& noise = desk.find<CurvePlot>("channel_noise").curve();
    QVERIFY(std::abs(noise.values.at(3) - 0.006) < 0.0006 &&
            std::isnan(noise.values.at(known::blank_channel)));

    desk.show("Moments");
    desk.press(Qt::Key_L, Qt::ControlModifier);
    desk.choose("moment_order", "Weighted mean");
    QCOMPARE(desk.title_of("moment"), "Weighted mean, radio velocity, above 4σ");
    desk.hover(desk.find("moment"), desk.in_plot("moment", 48, 36));
    QVERIFY(std::abs(last_number(desk.text("read_out"), 2) - known::radio_km_s(30)) < 1 &&
            desk.text("read_out").endsWith("km/s"));
    desk.hover(desk.find("moment"), desk.in_plot("moment", 55, 10));
    QVERIFY(desk.text("read_out").endsWith("blank"));
  }

  void smoothing_makes_a_cube_to_switch_to() {
    Desk desk;
    desk.show("Analysis");
    const QString original = desk.text("std");
    desk.workspace.session.edit([](ViewState& state) { state.in_values.scale = {0.01, 0.25}; });
    desk.type("smooth_fwhm", "0");
    desk.type("smooth_width", "4");
    desk.click("smooth");
    QVERIFY(desk.text("error").contains("use 3 or 5"));
    desk.type("smooth_width", "3");
    desk.type("smooth_name", "soft");
    desk.click("smooth");
    QVERIFY(desk.window->windowTitle().startsWith("@soft") && desk.text("error").isEmpty());
    const double mean =
        (known::value({5, 5, 19}) + known::value({5, 5, 20}) + known::value({5, 5, 21})) / 3;
    QVERIFY(std::abs(raster_of(desk, "slice_z").at({5, 5}).value_or(9) - mean) < 1e-8);
    desk.show("Header");
    desk.type("header_filter", "history");
    QVERIFY(desk.find<QPlainTextEdit>("header").toPlainText().startsWith(
        "HISTORY teravox smooth cube.fits"));
    desk.choose("cubes", "cube.fits");
    QCOMPARE(desk.text("std"), original);
    QCOMPARE(desk.frame().scale().high, 0.25);
    desk.type("header_filter", "object");
    QCOMPARE(desk.find<QPlainTextEdit>("header").toPlainText(), "OBJECT  = '<b>Two sources</b>'");
  }
};

}  // namespace teravox::gui

QTEST_MAIN(teravox::gui::SlicesTest)
#include "slices_test.moc"
