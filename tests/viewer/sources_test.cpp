// Isosurfaces, found sources and catalogues.
#include <QJsonArray>
#include <QSlider>
#include <QTableView>
#include <fstream>

#include "tests/viewer/desk.hpp"
#include "viewer/figures/plot_content.hpp"
#include "viewer/gui/model/view_file.hpp"
#include "viewer/gui/panels/curve_plot.hpp"

namespace teravox::gui {
namespace {

QString cell(const Desk& desk, int row, const QString& title) {
  const QAbstractItemModel& model = *desk.find<QTableView>("source_table").model();
  for (int column = 0; column < model.columnCount(); ++column) {
    if (model.headerData(column, Qt::Horizontal) == title)
      return model.index(row, column).data().toString();
  }
  return "no such column";
}

void find_sources(Desk& desk) {
  desk.show("Sources");
  desk.click("find_sources");
  desk.settle();
}

/// The first row lies at the bright source.
void load_catalogue(Desk& desk) {
  const auto place = desk.answer("info cube.fits --at 48,36,30")["world"].toArray();
  std::ofstream(desk.path("known.csv").toStdString())
      << QString("name,ra,dec,v_radio (km/s)\n<b>Bright</b>,%1,%2,%3\nFar,10,10,0\nLost,,,\n")
             .arg(place[0].toDouble(), 0, 'f', 7)
             .arg(place[1].toDouble(), 0, 'f', 7)
             .arg(known::radio_km_s(30))
             .toStdString();
  desk.on_file_dialog("known.csv");
  desk.click("load_catalogue");
  desk.settle();
}

}  // namespace

class SourcesTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void a_surface_encloses_the_source_and_follows_its_slider() {
    Desk desk;
    desk.show("Analysis");
    desk.type("surface_level", QString::number(known::value(known::bright) / 2));
    desk.settle();
    const int triangles =
        desk.answer(QString("isosurface cube.fits --level %1")
                        .arg(*desk.state().surface_level, 0, 'g', 17))["triangles"]
            .toInt();
    QVERIFY(triangles > 0);
    QCOMPARE(desk.text("surface_size"), QString("%1 triangles").arg(triangles));
    const QColor lit = desk.colour_at("volume", desk.in_volume(known::bright));
    QVERIFY(lit.blue() > lit.red() + 30);
    QVERIFY(view_from_text(view_text({desk.state()})).current.surface_level ==
            desk.state().surface_level);

    auto& slider = desk.find<QSlider>("surface_slider");
    slider.setValue(slider.value() - 40);
    desk.settle();
    QVERIFY(desk.text("surface_size").remove(',').section(' ', 0, 0).toInt() > triangles);
    desk.click("surface_on");
    desk.settle();
    QVERIFY(desk.colour_at("volume", desk.in_volume(known::bright)) != lit &&
            desk.text("surface_size").isEmpty());
  }

  void stepping_through_the_table_shows_each_source() {
    Desk desk;
    find_sources(desk);
    auto& table = desk.find<QTableView>("source_table");
    QCOMPARE(table.model()->rowCount(), 2);
    QVERIFY(desk.ink_near("volume", desk.in_volume(known::bright), ink::source, 70) > 30);

    table.sortByColumn(0, Qt::DescendingOrder);
    desk.click(*table.viewport(), table.visualRect(table.model()->index(0, 0)).center());
    desk.settle();
    QVERIFY(desk.state().crosshair == known::bright);
    QVERIFY(is_near(desk.in_volume(known::bright), QRectF(desk.find("volume").rect()).center(), 4));
    const std::vector<double>& spectrum =
        static_cast<CurvePlot&>(desk.find<Plot>("spectrum")).curve().values;
    QCOMPARE(std::ranges::max_element(spectrum) - spectrum.begin(), known::bright.z);
    QVERIFY(desk.find<Plot>("moment").isVisible() &&
            desk.find<Plot>("moment").map().x.length() < 45);
    QVERIFY(desk.colour_at("moment", desk.in_plot("moment", 48, 36)).lightness() > 150);
    desk.show("Slices");
    QVERIFY(desk.ink_near("slice_z", desk.in_plot("slice_z", 48, 36), Qt::white, 70) > 100);
    QCOMPARE(desk.ink_near("slice_z", desk.in_plot("slice_z", 8, 12), ink::source, 35), 0);

    // The two fluxes say what they are of.
    const Range line = desk.state().line_channels.value();
    QVERIFY(line.contains(known::bright.z) && !line.contains(0));
    const QJsonObject circle =
        desk.answer(QString("spectrum cube.fits --errors --circle 48,36,%1 --box :,:,%2:%3")
                        .arg(desk.state().aperture_radius)
                        .arg(line.begin)
                        .arg(line.end));
    QVERIFY2(
        desk.title_of("spectrum")
            .endsWith(
                QString("Aperture flux in channels %1–%2: ").arg(line.begin).arg(line.end - 1) +
                measured_text(circle["flux_jy_kms"].toDouble(),
                              circle["flux_jy_kms_error"].toDouble(), "Jy km/s")),
        qPrintable(desk.title_of("spectrum")));
    QVERIFY(desk.text("chosen_source").contains("in its own mask"));
    QVERIFY(std::abs(desk.text("chosen_source").section(' ', 3, 3).toDouble() /
                         cell(desk, 0, "Mask flux (Jy km/s)").toDouble() -
                     1) < 0.01);

    QTest::keyClick(&table, Qt::Key_Down);
    QVERIFY(desk.state().crosshair == known::faint);
    desk.on_file_dialog("found.csv");
    desk.click("save_sources");
    desk.shell("teravox find cube.fits --auto -o direct.csv");
    QCOMPARE(desk.read("found.csv"), desk.read("direct.csv"));
  }

  void a_catalogue_is_drawn_and_gives_counterparts() {
    Desk desk;
    find_sources(desk);
    load_catalogue(desk);
    QVERIFY2(desk.text("catalogue_summary")
                 .contains("1 of 3 rows lie near the cube, and 1 have no position"),
             qPrintable(desk.text("catalogue_summary")));
    QVERIFY(desk.ink_near("volume", desk.in_volume(known::bright), ink::catalogue, 70) > 10);
    QVERIFY(desk.ink_near("slice_z", desk.in_plot("slice_z", 48, 36), ink::catalogue, 70) > 10);
    QVERIFY(std::abs(desk.workspace.sources.marks()->catalogue.at(0).place.z - 30) < 0.01);

    desk.click("match_sources");
    desk.settle();
    QCOMPARE(cell(desk, 0, "Counterpart"), "");
    QCOMPARE(cell(desk, 1, "Counterpart"), "<b>Bright</b>");
    QVERIFY(cell(desk, 1, "Off (″)").toDouble() < 2);
  }

  void a_crowd_of_rows_is_thinned_and_can_be_hidden() {
    Desk desk;
    desk.shell(
        R"(awk 'BEGIN {srand(1); print "name,ra,dec"; for (i = 0; i < 20000; i++) )"
        R"(printf "Row%d,%.6f,%.6f\n", i, 180 - 0.12 * rand(), -30 + 0.078 * rand()}' > many.csv)");
    desk.press(Qt::Key_2, Qt::ControlModifier);
    desk.show("Sources");
    desk.on_file_dialog("many.csv");
    desk.click("load_catalogue");
    QVERIFY(desk.text("catalogue_summary").contains("20000 of 20000"));
    const auto covered = [&] {
      const QRect area = desk.find<Plot>("main_map").map().area.toRect();
      const QImage picture = desk.find("main_map").grab(area).toImage();
      int count = 0;
      for (int pixel = 0; pixel < picture.width() * picture.height(); ++pixel) {
        const QColor colour = picture.pixelColor(pixel % picture.width(), pixel / picture.width());
        count += colour.blue() > 150 && colour.green() > 140 && colour.blue() > colour.green() &&
                         colour.red() < 110
                     ? 1
                     : 0;
      }
      return static_cast<double>(count) / (picture.width() * picture.height());
    };
    QVERIFY2(covered() > 0.003 && covered() < 0.04, qPrintable(QString::number(covered())));
    desk.click("show_marks");
    QCOMPARE(covered(), 0);
  }

  void sources_stay_with_their_cube_and_name_their_crop() {
    Desk desk;
    desk.on_dialog([](QWidget& dialog) {
      QVERIFY(dialog.findChild<QLabel*>("command_line")->text().endsWith("find cube.fits --auto"));
      QTest::keyClick(&dialog, Qt::Key_Return);
    });
    desk.pick("Process", {"Find sources"});
    const QAbstractItemModel& model = *desk.find<QTableView>("source_table").model();
    QCOMPARE(model.rowCount(), 2);
    desk.show("Analysis");
    desk.click("smooth");
    QCOMPARE(model.rowCount(), 0);
    desk.choose("cubes", "cube.fits");
    QCOMPARE(model.rowCount(), 2);
    desk.show("Crop");
    desk.type("crop_x_first", "20");
    QVERIFY(desk.text("search_summary").contains("another crop"));
    desk.pick("Edit", {"Undo"});
    QVERIFY(!desk.text("search_summary").contains("another crop"));
  }
};

}  // namespace teravox::gui

QTEST_MAIN(teravox::gui::SourcesTest)
#include "sources_test.moc"
#include "viewer/gui/panels/plot.hpp"
