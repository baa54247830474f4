// Several cubes at once, the processing dialogs, corrections to headers, and undo.

#include <QCheckBox>
#include <QComboBox>

#include "tests/viewer/desk.hpp"
#include "viewer/gui/model/view_file.hpp"
#include "viewer/gui/panels/matched_plot.hpp"

namespace teravox::gui {
namespace {

/// Writes a CO cube in Galactic coordinates, with other pixels and channels. It has a source at the
/// position and the velocity of the bright one.
void write_co_cube(const Desk& desk) {
  desk.python(R"(
here, hertz = WCS('cube.fits').pixel_to_world(48, 36, 30)
speed = 299792458 * (1 - hertz.value / 1420405751.768)
h = fits.Header(dict(CTYPE1='GLON-TAN', CTYPE2='GLAT-TAN', CTYPE3='VRAD', CUNIT3='m/s', BUNIT='K',
    CRVAL1=here.galactic.l.deg, CRVAL2=here.galactic.b.deg, CRVAL3=speed, CDELT1=-4 / 3600,
    CDELT2=4 / 3600, CDELT3=3000, CRPIX1=71, CRPIX2=81, CRPIX3=13, RESTFRQ=115.2712018e9, SPECSYS='LSRK'))
z, y, x = np.indices((30, 130, 140))
values = 50 * np.exp(-((x - 70)**2 + (y - 80)**2) / 50 - (z - 12)**2 / 18)
fits.writeto('co.fits', (values + np.random.default_rng(1).normal(0, 0.1, z.shape)).astype('f4'), h))");
}

QPointF centroid(const Raster& raster, double above) {
  QPointF sum;
  double count = 0;
  for (Index pixel = 0; pixel < std::ssize(raster.values); ++pixel) {
    if (!(raster.values[pixel] > above)) continue;
    const auto middle = [](Index index, Index length) {
      return (static_cast<double>(index) + 0.5) / static_cast<double>(length);
    };
    sum += QPointF(raster.x.at(middle(pixel % raster.width, raster.width)),
                   raster.y.at(middle(pixel / raster.width, raster.height)));
    ++count;
  }
  return sum / count;
}

/// Fills a command's dialog and runs it. The text for a check box is ignored.
void run_command(Desk& desk, const QString& item, const std::map<QString, QString>& fields) {
  desk.on_dialog([&](QWidget& dialog) {
    for (const auto& [name, text] : fields) {
      auto* field = dialog.findChild<QWidget*>(name);
      if (field == nullptr) qFatal("the dialog has no %s", qPrintable(name));
      const auto* list = qobject_cast<QComboBox*>(field);
      if (qobject_cast<QCheckBox*>(field) != nullptr) {
        QTest::keyClick(field, Qt::Key_Space);
      } else if (list != nullptr && !list->isEditable()) {
        for (int step = 0; step < 9 && list->currentText() != text; ++step)
          QTest::keyClick(field, Qt::Key_Down);
      } else {
        type_into(*field, text);
      }
    }
    // The file's dialog comes next, if there is one.
    QTimer::singleShot(0, &dialog, [&dialog] { QTest::keyClick(&dialog, Qt::Key_Return); });
  });
  if (item.startsWith("Fit")) desk.on_file_dialog("result.fits");
  desk.pick("Process", {item});
}

QString max_of(const Desk& desk, const QString& file) {
  const QJsonObject stats = desk.answer("stats " + file);
  return (QString::number(stats["max"].toDouble(), 'g', 7) + ' ' + stats["unit"].toString());
}

}  // namespace

class CubesTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void each_cube_keeps_its_settings_and_a_bad_file_changes_nothing() {
    Desk desk;
    write_co_cube(desk);
    desk.choose("colour_map", "viridis");
    desk.drag(desk.find("volume"), {100, 100}, {180, 90});
    const QImage first = desk.frame().image;
    desk.drop("co.fits");
    desk.choose("colour_map", "gray");
    const QImage second = desk.frame().image;
    desk.write("bad.fits", "text");
    desk.drop("bad.fits");
    QVERIFY(desk.text("error").contains("bad.fits"));
    desk.click("error_dismiss");
    QCOMPARE(desk.frame().image, second);
    desk.choose("cubes", "cube.fits");
    QCOMPARE(desk.frame().image, first);
    desk.press(Qt::Key_W, Qt::ControlModifier);
    QCOMPARE(desk.frame().image, second);
    desk.press(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(desk.frame().image, first);
    desk.press(Qt::Key_W, Qt::ControlModifier);
    desk.press(Qt::Key_W, Qt::ControlModifier);
    QCOMPARE(desk.window->windowTitle(), "Teravox");
    desk.pick("File", {"Open recent", desk.path("co.fits")});
    QVERIFY(desk.window->windowTitle().startsWith("co.fits"));
    desk.shell("cp cube.fits co.fits");
    desk.drop("co.fits");
    QVERIFY(desk.frame().box == known::box);
  }

  void cubes_are_compared_at_the_same_position_and_velocity() {
    Desk desk;
    write_co_cube(desk);
    desk.drop("co.fits");
    desk.choose("cubes", "cube.fits");
    desk.press(Qt::Key_2, Qt::ControlModifier);
    desk.type("go_to", "chan 30");
    desk.pick("compare", {"With co.fits"});
    auto& matched = desk.find<MatchedPlot>("matched_2");
    auto& own = desk.find<Plot>("main_map");
    QVERIFY(matched.x() > own.geometry().right() &&
            std::abs(matched.map().area.width() - own.map().area.width()) <= 1);
    QVERIFY(is_near(centroid(matched.raster(), 25), {48, 36}, 0.15));
    QVERIFY(std::abs(matched.raster().at({48, 36}).value() - 50) < 0.5);
    QVERIFY(desk.title_of("matched_2")
                .endsWith(QString::number(known::radio_km_s(30), 'f', 3) + " km/s"));
    desk.wheel(matched, desk.in_plot("matched_2", 48, 36), 4);
    QVERIFY(own.map().x == matched.map().x && own.map().x.length() < 30);
    desk.click_in("matched_2", {46, 35});
    QVERIFY(desk.state().crosshair == (Voxel{46, 35, 30}));
    desk.type("go_to", "chan 2");
    QVERIFY(!matched.scene());
    desk.type("go_to", "chan 30");

    desk.pick("compare", {"Blink"});
    auto& blinking = desk.find<MatchedPlot>("matched_2");
    QVERIFY(blinking.geometry() == own.geometry() && blinking.map().area == own.map().area);
    for (const QWidget* top : {static_cast<QWidget*>(&own), static_cast<QWidget*>(&blinking)})
      QTRY_COMPARE_WITH_TIMEOUT(own.parentWidget()->childAt(own.geometry().center()), top, 30'000);
    desk.press(Qt::Key_3, Qt::ControlModifier);
    const Raster& moment = desk.find<MatchedPlot>("matched_2").raster();
    QVERIFY(std::abs(moment.at({48, 36}).value() / (50 * 3 * 3 * std::sqrt(2 * std::numbers::pi)) -
                     1) < 0.02);
  }

  void another_cube_gives_contours_and_a_surface_and_the_view_keeps_all() {
    Desk desk;
    write_co_cube(desk);
    desk.drop("co.fits");
    desk.choose("cubes", "cube.fits");
    desk.show("Analysis");
    desk.choose("surface_cube", "co.fits");
    desk.type("surface_level", "25");
    const auto is_lit = [&](Voxel voxel) {
      const QColor colour = desk.colour_at("volume", desk.in_volume(voxel));
      return colour.blue() > colour.red() + 30 && colour.green() > colour.red();
    };
    // At half its peak the source has a radius of 3.9 pixels.
    desk.pick("View", {"Sky"});
    QVERIFY(is_lit({48, 39, 30}) && is_lit({45, 36, 30}) && !is_lit({48, 41, 30}) &&
            !is_lit({43, 36, 30}));
    desk.pick("View", {"Side"});
    QVERIFY(is_lit({48, 36, 32}) && is_lit({48, 36, 28}) && !is_lit({48, 36, 34}) &&
            !is_lit({48, 36, 26}));

    desk.press(Qt::Key_2, Qt::ControlModifier);
    desk.type("go_to", "chan 30");
    desk.pick("overlays", {"Contours of co.fits"});
    const auto contours = [&] {
      return *desk.find<Plot>("main_map").scene().value().layers.contours;
    };
    QVERIFY(contours().size() > 4 && std::abs(contours()[0].level - 0.3) < 0.03);
    desk.type("contour_levels", "25");
    QVERIFY(contours().size() == 1 && contours()[0].lines.size() == 1);
    const double radius = std::sqrt(50 * std::numbers::ln2) * 4 / 6;
    for (const Point& point : Polyline(contours()[0].lines[0]))
      QVERIFY(std::abs(std::hypot(point.x - 48, point.y - 36) - radius) < 0.08);
    desk.press(Qt::Key_3, Qt::ControlModifier);
    QCOMPARE(desk.find<Plot>("main_moment").scene().value().layers.contours->size(), 5U);
    desk.press(Qt::Key_2, Qt::ControlModifier);
    desk.type("contour_levels", "many");
    QVERIFY(desk.text("error").contains("up to 50 numbers"));
    desk.click("error_dismiss");

    desk.click("draw_circle");
    desk.drag_in("main_map", {48, 36}, {54, 36});
    desk.pick("compare", {"With co.fits"});
    const QImage picture = desk.find("main_map").parentWidget()->grab().toImage();
    const QString flux = desk.text("region_flux_line");
    desk.on_file_dialog("view.json");
    desk.press(Qt::Key_S, Qt::ControlModifier);
    for (int cube = 0; cube < 2; ++cube) desk.press(Qt::Key_W, Qt::ControlModifier);
    desk.drop("view.json");
    QCOMPARE(desk.text("region_flux_line"), flux);
    QCOMPARE(desk.find("main_map").parentWidget()->grab().toImage(), picture);
    desk.shell("teravox view --view view.json --server run.url --export map.svg --size 800x600");
    QVERIFY(desk.read("map.svg").contains("Channel 30"));
  }

  void every_processing_command_has_a_dialog() {
    Desk desk;
    desk.show("Analysis");
    const std::vector<std::tuple<QString, std::map<QString, QString>, QString>> steps{
        {"Subtract",
         {{"option_order", "0"}, {"option_exclude", "24:37"}},
         "contsub cube.fits --order 0 --exclude 24:37"},
        {"Smooth", {{"option_hanning", ""}, {"result_name", "soft"}}, "smooth 0.fits --hanning"},
        {"Calculate",
         {{"option_expression", "a + 2 * b"}, {"option_inputs", "b=@contsub1"}},
         "calc 'a + 2 * b' a=1.fits b=0.fits"},
        {"Convert", {{"option_to", "K"}}, "convert 2.fits --to K"},
        {"Regrid", {{"option_bin", "2,2,1"}}, "regrid 3.fits --bin 2,2,1"},
        {"Make a mask", {{"option_high", "8"}}, "mask 4.fits --high 8"}};
    for (int number = 0; const auto& [item, fields, command] : steps) {
      run_command(desk, item, fields);
      const QString file = QString("%1.fits").arg(number++);
      desk.shell("teravox " + command + " -o " + file);
      QCOMPARE(desk.text("max"), max_of(desk, file));
    }
    // A fresh service makes the whole chain again.
    desk.choose("cubes", "@regrid1");
    const std::string text = view_text(desk.workspace.cubes.whole());
    QVERIFY(text.find("\"version\": 2") != std::string::npos &&
            view_text(view_from_text(text)) == text);
    desk.service.kill();
    desk.service.waitForFinished();
    QTRY_VERIFY(desk.find("connection_notice").isVisible());
    desk.start_service();
    desk.settle();
    QCOMPARE(desk.text("max"), max_of(desk, "4.fits"));

    desk.choose("cubes", "cube.fits");
    run_command(desk, "Fit", {{"option_components", "1"}});
    const double centre =
        desk.python("print(fits.getdata('result.fits', 'CENTER')[36, 48])").toDouble();
    QVERIFY(std::abs(centre - known::radio_km_s(30)) < 0.5);
  }

  void a_refused_command_stays_open_and_says_why() {
    Desk desk;
    QStringList refusals;
    desk.on_dialog([&](QWidget& dialog) {
      const auto& refusal = *dialog.findChild<QLabel*>("command_refusal");
      for (const char* width : {"wide", "4"}) {
        type_into(*dialog.findChild<QWidget*>("option_width_z"), width);
        QTest::keyClick(&dialog, Qt::Key_Return);
        if (QTest::qWaitFor([&] { return refusal.isVisible(); }, 30'000))
          refusals << refusal.text();
      }
      QTest::keyClick(&dialog, Qt::Key_Escape);
    });
    desk.pick("Process", {"Smooth"});
    QVERIFY(refusals.size() == 2 && refusals[0].startsWith("--width-z: cannot read 'wide'") &&
            refusals[1].contains("use 3 or 5"));
    QCOMPARE(desk.workspace.cubes.all().size(), 1U);
  }

  void the_hdu_and_stokes_plane_are_chosen_and_the_header_is_corrected() {
    Desk desk;
    desk.python(R"(
d, h = fits.getdata('cube.fits', header=True)
for key in ('BMAJ', 'BMIN', 'RESTFRQ'): del h[key]
h.update(CTYPE4='STOKES', CRVAL4=1, CDELT4=1, CRPIX4=1)
fits.HDUList([fits.PrimaryHDU(), fits.ImageHDU([d, 2 * d], h, name='SCI'),
              fits.ImageHDU([3 * d], h, name='MODEL')]).writeto('many.fits'))");
    desk.drop("many.fits");
    desk.show("Analysis");
    desk.show("Header");
    const auto peak = [&] {
      return std::lround(desk.text("max").section(' ', 0, 0).toDouble() / 0.3);
    };
    desk.choose("stokes", "Q");
    QVERIFY(peak() == 2 && desk.workspace.session.facts()->plane_text() == "HDU 1 SCI, Stokes Q");
    QCOMPARE(desk.find<QComboBox>("hdu").currentText(), "1  SCI  (64 × 48 × 40 × 2)");
    desk.choose("hdu", "2  MODEL");
    QVERIFY(peak() == 3 && !desk.find("stokes").isVisible());

    desk.type("aperture_radius", "4");
    const auto axis = [&](int index) {
      const PlotScene scene = desk.find<Plot>("spectrum").scene().value();
      return index == 0 ? scene.x.title : scene.y.title;
    };
    QVERIFY(axis(0).startsWith("Frequency") && axis(1) == "Mean (Jy/beam)");
    desk.type("beam", "18\" x 18\"");
    desk.type("rest-freq", "1420.405751768 MHz");
    QVERIFY(axis(0).startsWith("Radio velocity") && axis(1) == "Flux (Jy)");
    const double flux =
        desk.answer("spectrum cube.fits --circle 32,24,4")["flux_jy_kms"].toDouble();
    QVERIFY(std::abs(desk.workspace.measurements.of_line.flux.current()->flux_jy_kms() / flux - 3) <
            1e-4);
    desk.type("beam", "wide");
    QVERIFY(desk.text("error").contains("wide") && desk.state().file.beam_deg);
    desk.pick("Edit", {"Undo"});
    QVERIFY(axis(0).startsWith("Frequency") && axis(1) == "Flux (Jy)");
    write_co_cube(desk);
    desk.drop("co.fits");
    desk.choose("native_velocity", "Optical");
    QVERIFY(axis(0).startsWith("Optical velocity"));
  }

  void each_drag_is_one_step_of_undo() {
    Desk desk;
    QVERIFY(!desk.find<QAction>("undo").isEnabled());
    std::vector<WholeView> views{desk.workspace.cubes.whole()};
    const auto keep = [&] { views.push_back(desk.workspace.cubes.whole()); };
    desk.drag(desk.find("volume"), {100, 100}, {180, 90});
    keep();
    desk.drag_in("slice_z", {10, 10}, {48, 36});
    keep();
    for (int notch = 0; notch < 3; ++notch) desk.wheel(desk.find("volume"), {300, 150}, 1);
    keep();
    desk.show("Analysis");
    desk.click("smooth");
    keep();
    desk.click(desk.find("slice_z"), {2, 2});
    for (std::size_t step = views.size() - 1; step-- > 0;) {
      desk.press(Qt::Key_Z, Qt::ControlModifier);
      QVERIFY(desk.workspace.cubes.whole() == views[step]);
    }
    QCOMPARE(desk.frame().camera.azimuth_deg, 30);
    for (std::size_t step = 1; step < views.size(); ++step) {
      desk.press(Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
      QVERIFY(desk.workspace.cubes.whole() == views[step]);
    }
    desk.press(Qt::Key_Z, Qt::ControlModifier);
    desk.press(Qt::Key_1);
    QVERIFY(!desk.find<QAction>("redo").isEnabled());
  }
};

}  // namespace teravox::gui

QTEST_MAIN(teravox::gui::CubesTest)
#include "cubes_test.moc"
