// Regions, the ruler, the PV line's handles, and the large map that they are drawn on.

#include <QClipboard>
#include <QListWidget>
#include <random>

#include "tests/viewer/desk.hpp"
#include "viewer/files/region_writer.hpp"
#include "viewer/gui/panels/curve_plot.hpp"

namespace teravox::gui {
namespace {

const QString big = "main_map";

void show_map(Desk& desk) { desk.press(Qt::Key_2, Qt::ControlModifier); }

/// Returns where a click aimed at a place lands, since the mouse is on whole pixels of the screen.
QPointF landed(const Desk& desk, QPointF place) {
  return desk.find<Plot>(big).map().to_data(desk.in_plot(big, place.x(), place.y()).toPoint());
}

/// Sums a channel over the pixels that a shape holds.
std::pair<int, double> count_and_sum(Index channel, const std::function<bool(QPointF)>& holds) {
  std::pair<int, double> total;
  for (int y = 0; y < known::box.end.y; ++y) {
    for (int x = 0; x < known::box.end.x; ++x) {
      if (holds(QPointF(x, y)))
        total = {total.first + 1, total.second + known::value({x, y, channel})};
    }
  }
  return total;
}

bool shows(const Desk& desk, std::pair<int, double> wanted) {
  const QString count = desk.text("region_count_channel");
  const QString sum = desk.text("region_sum_channel");
  const bool agrees = count.toInt() == wanted.first && sum == value_text(wanted.second, "");
  if (!agrees) qWarning() << count << sum << "is not" << wanted.first << wanted.second;
  return agrees;
}

double turned_distance(QPointF place, QPointF centre, QPointF axis_end, double across) {
  const QPointF axis = axis_end - centre;
  const QPointF offset = place - centre;
  const double length = std::hypot(axis.x(), axis.y());
  return std::hypot(QPointF::dotProduct(offset, axis) / (length * length),
                    (offset.y() * axis.x() - offset.x() * axis.y()) / (length * across));
}

}  // namespace

class RegionsTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void a_circle_is_drawn_moved_resized_and_measured() {
    Desk desk;
    show_map(desk);
    desk.type("go_to", "channel 30");
    desk.click("draw_circle");
    desk.drag_in(big, {20, 20}, {25.3, 20});
    QPointF centre = landed(desk, {20, 20});
    double radius = QLineF(centre, landed(desk, {25.3, 20})).length();
    const auto holds = [&](QPointF place) { return QLineF(place, centre).length() <= radius; };
    QVERIFY(desk.find("region_figures").isVisible() && shows(desk, count_and_sum(30, holds)));
    QVERIFY(desk.ink_near(big, desk.in_plot(big, 20, 20 + radius), ink::outline, 4) > 3);

    const QPointF shift = landed(desk, {49, 37}) - landed(desk, {21, 21});
    desk.drag(desk.find(big), desk.in_plot(big, 21, 21), desk.in_plot(big, 49, 37), {}, [&] {
      QTRY_VERIFY(desk.text("region_max_channel") == value_text(known::value(known::bright), ""));
    });
    centre += shift;
    QVERIFY(shows(desk, count_and_sum(30, holds)));
    desk.drag_in(big, centre + QPointF(radius, 0), centre + QPointF(8.2, 0));
    radius = QLineF(centre, landed(desk, centre + QPointF(8.2, 0))).length();
    QVERIFY(shows(desk, count_and_sum(30, holds)));

    const double beam_pixels = 9 * std::numbers::pi / (4 * std::numbers::ln2);
    double flux = 0;
    for (Index channel = 0; channel < 40; ++channel) {
      if (channel != known::blank_channel)
        flux += count_and_sum(channel, holds).second / beam_pixels;
    }
    flux *= known::radio_km_s(0) - known::radio_km_s(1);
    QVERIFY(std::abs(desk.text("region_flux_line").section(' ', 0, 0).toDouble() - flux) < 0.006);
    desk.pick("Copy as command", {"Flux"});
    const QJsonObject again = desk.answer(QGuiApplication::clipboard()->text().mid(8));
    QCOMPARE(desk.text("region_flux_line"),
             measured_text(again["flux_jy_kms"].toDouble(), again["flux_jy_kms_error"].toDouble(),
                           "Jy km/s"));
    QVERIFY(desk.text("region_flux_line").contains(" ± ") &&
            desk.text("region_flux_channel").endsWith(" Jy"));
    const Curve& curve = desk.find<CurvePlot>("spectrum").curve();
    QCOMPARE(curve.values.at(30), count_and_sum(30, holds).second / beam_pixels);

    desk.click_in(big, {5, 5});
    QVERIFY(!desk.state().chosen_region && desk.title_of("spectrum").startsWith("Pixel 5,5"));
    desk.click_in(big, centre - QPointF(0, radius));
    QVERIFY(desk.state().chosen_region == 0 && desk.title_of("spectrum").contains("In the region"));
    desk.press(Qt::Key_Delete);
    QVERIFY(desk.state().regions.empty());
    desk.press(Qt::Key_Z, Qt::ControlModifier);
    QVERIFY(shows(desk, count_and_sum(30, holds)));
  }

  void ellipses_turn_and_boxes_and_polygons_hold_their_pixels() {
    for (const bool is_mirrored : {false, true}) {
      Desk desk;
      if (is_mirrored) {
        desk.python(
            "d, h = fits.getdata('cube.fits', header=True)\n"
            "h['CDELT1'] *= -1; h['CROTA2'] = 25; fits.writeto('turned.fits', d, h)");
        desk.drop("turned.fits");
      }
      show_map(desk);
      desk.click("draw_ellipse");
      desk.drag_in(big, {10.2, 14.3}, {40.4, 24.4});
      const QRectF bounds(landed(desk, {10.2, 14.3}), landed(desk, {40.4, 24.4}));
      desk.drag_in(big, {bounds.right(), bounds.center().y()}, {36.3, 33.2});
      QVERIFY(shows(desk, count_and_sum(20, [&](QPointF place) {
                      return turned_distance(place, bounds.center(), landed(desk, {36.3, 33.2}),
                                             bounds.height() / 2) <= 1;
                    })));
      desk.click("draw_box");
      desk.drag_in(big, {50.5, 10.5}, {44.5, 3.5});
      QVERIFY(shows(desk, count_and_sum(20, [](QPointF place) {
                      return QRectF(44.5, 3.5, 6, 7).contains(place);
                    })));
      desk.click("draw_polygon");
      QPolygonF corners({{45.2, 30.4}, {60.3, 33.3}, {52.4, 44.2}});
      desk.click_in(big, corners[0]);
      desk.click_in(big, corners[1]);
      desk.double_click(desk.find(big), desk.in_plot(big, 52.4, 44.2));
      desk.drag_in(big, corners[1], {61.3, 20.4});
      corners[1] = {61.3, 20.4};
      for (QPointF& corner : corners) corner = landed(desk, corner);
      QVERIFY(shows(desk, count_and_sum(20, [&](QPointF place) {
                      return corners.containsPoint(place, Qt::OddEvenFill);
                    })));
      QCOMPARE(desk.state().regions.size(), 3U);
    }
  }

  void files_come_in_and_go_out_as_astropy_reads_them() {
    Desk desk;
    desk.write("in.reg",
               "image\r\ncircle(49,37,5) # text={R&D <b>}\r\n-circle(49,37,2)\r\nfk5\r\n"
               "ellipse(11:59:50.1,-29:58:30,40\",22\",30)\r\n"
               "box(179.921,-29.98,50\",20\",70)\r\n");
    desk.show("Regions");
    desk.on_file_dialog("in.reg");
    desk.click("import_regions");
    QVERIFY(shows(desk, count_and_sum(20, [](QPointF place) {
                    const double distance = QLineF(place, {48, 36}).length();
                    return distance <= 5 && distance > 2;
                  })));
    auto& list = desk.find<QListWidget>("region_list");
    QVERIFY(list.item(1)->text().endsWith("R&D <b>") && list.item(2)->text().contains("excluded"));
    desk.click(*list.viewport(), list.visualItemRect(list.item(0)).center());
    QCOMPARE(desk.text("region_count_line"),
             count_label(desk.answer("stats cube.fits --region in.reg")["count"].toInt()));
    desk.press(Qt::Key_Delete);
    QVERIFY(desk.state().regions.empty());

    desk.write("sky.reg",
               "fk5; ellipse(179.96,-29.975,22\",40\",30); box(179.921,-29.98,50\",20\",70)");
    desk.drop("sky.reg");
    desk.type("region_name", "Disc {1}");
    for (const QString name : {"out.reg", "out.crtf"}) {
      desk.on_file_dialog(name);
      desk.click("export_regions");
      QCOMPARE(desk.answer("stats cube.fits --region " + name)["sum"],
               desk.answer("stats cube.fits --region sky.reg")["sum"]);
    }
    QVERIFY(desk.read("out.reg").contains("text=\"Disc {1}\""));
    QCOMPARE(
        desk.python(
            "from regions import Regions\n"
            "sky = WCS('cube.fits').celestial\n"
            "def masks(name):\n"
            "    return [r.to_pixel(sky).to_mask().to_image((48, 64)) for r in "
            "Regions.read(name)]\n"
            "print([np.array_equal(masks(n), masks('sky.reg')) for n in ('out.reg', 'out.crtf')])"),
        "[True, True]");

    desk.write("bad.reg", "image\ncircle(1,2)");
    desk.drop("bad.reg");
    QVERIFY(desk.text("error").contains("bad.reg: line 2") && desk.state().regions.size() == 2);
    desk.write("line.crtf", "circle[[48pix,36pix],3pix] range=[28chan,32chan]");
    desk.drop("line.crtf");
    QCOMPARE(desk.text("region_count_line"), "145");
    desk.on_file_dialog("lossy.reg");
    desk.click("export_regions");
    QVERIFY(desk.text("error").contains("shape 3 (circle) needs the CRTF format") &&
            desk.read("lossy.reg").isEmpty());
  }

  void an_exclusion_keeps_its_place_and_a_held_shape_can_be_deleted() {
    Desk desk;
    show_map(desk);
    desk.click("draw_box");
    desk.press(Qt::Key_Escape);
    QCOMPARE(desk.workspace.tool(), Tool::pointer);
    desk.click("draw_box");
    desk.drag_in(big, {9.5, 9.5}, {19.5, 19.5});
    desk.write("hole.reg", "image; -box(15,15,3,3); line(30,30,50,30)");
    desk.drop("hole.reg");
    desk.show("Analysis");
    desk.click("smooth");
    desk.choose("cubes", "cube.fits");
    desk.click_in(big, {12, 9.5});
    QCOMPARE(desk.text("region_count_channel"), "91");
    desk.drag(desk.find(big), desk.in_plot(big, 12, 9.5), desk.in_plot(big, 14, 5), {}, [&] {
      QTest::keyClick(desk.window->windowHandle(), Qt::Key_Delete);
      desk.hover(desk.find(big), desk.in_plot(big, 20, 5));
    });
    QVERIFY(desk.state().regions.size() == 2 && !desk.state().regions[0]->adds);
    desk.type("aperture_radius", "3");
    desk.click_in(big, {40, 29});
    QVERIFY(desk.text("region_note").contains("no area") &&
            desk.text("region_flux_line").isEmpty());
  }

  void written_shapes_read_as_the_same() {
    std::mt19937_64 random(21);  // NOLINT(cert-msc*): the test must repeat.
    const auto number = [&](double most) {
      return std::uniform_real_distribution(1e-7, most)(random);
    };
    for (int round = 0; round < 300; ++round) {
      const QString frame =
          QStringList{"image", "icrs", "fk5", "fk4", "galactic", "ecliptic"}[round % 6];
      const QString shape =
          QStringList{"circle(%1,%2,%3)", "-ellipse(%1,%2,%3,%4,%5)", "box(%1,%2,%3,%4,%5)",
                      "annulus(%1,%2,%3,9)", "polygon(%1,%2,%3,%4,%5,1)"}[round % 5];
      QString text = frame + ';' + shape;
      for (int part = 1; part <= 5; ++part)
        text.replace(QString("%%1").arg(part),
                     QString::number(number(part == 5 ? 80 : 4), 'f', 12));
      const Region given = parse_region(text.toStdString());
      for (const RegionFormat format : {RegionFormat::ds9, RegionFormat::crtf}) {
        const RegionShape& first = given.shapes[0];
        const RegionShape second = parse_region(region_text(given.shapes, format)).shapes.at(0);
        const bool is_swapped = std::abs(first.outer.along - second.outer.along) > 1e-12;
        const double turn = first.angle_deg - second.angle_deg + (is_swapped ? 90 : 0);
        QVERIFY2(first.kind == second.kind && first.adds == second.adds &&
                     first.frame == second.frame &&
                     std::abs(first.points.back().x.value - second.points.back().x.value) < 1e-12 &&
                     std::abs(first.outer.along -
                              (is_swapped ? second.outer.across : second.outer.along)) < 1e-12 &&
                     std::abs(first.hole.along - second.hole.along) < 1e-12 &&
                     std::abs(std::remainder(turn, 180)) < 1e-10,
                 qPrintable(text));
      }
    }
  }

  void an_image_opens_as_a_map_with_a_grid_a_compass_and_a_ruler() {
    Desk desk;
    desk.shell("teravox slice cube.fits --index 30 -o image.fits");
    desk.drop("image.fits");
    QVERIFY(desk.find(big).isVisible() && !desk.find("volume").isVisible());
    QVERIFY(desk.find("Spectrum dock").isHidden() && desk.find("Slices dock").isHidden());
    const auto layers = [&] { return desk.find<Plot>(big).scene().value().layers; };
    QVERIFY(layers().has_compass && !layers().has_grid && !layers().beam.empty());
    const QImage plain = desk.find(big).grab().toImage();
    desk.pick("overlays", {"Coordinate grid"});
    QVERIFY(layers().has_grid && desk.find(big).grab().toImage() != plain);

    desk.click("draw_ruler");
    desk.drag_in(big, {10, 10}, {20, 10});
    desk.drag_in(big, {20, 10}, {40, 10});
    desk.on_file_dialog("map.svg");
    desk.press(Qt::Key_E, Qt::ControlModifier);
    const double arcmin = QLineF(landed(desk, {10, 10}), landed(desk, {40, 10})).length() / 10;
    QVERIFY(desk.read("map.svg").contains(('>' + QString::number(arcmin, 'g', 3) + "′<").toUtf8()));
    desk.click("draw_circle");
    desk.drag_in(big, {48, 36}, {56, 36});
    // The source is a Gaussian of sigma 2 pixels, and the beam has an FWHM of 3.
    const double flux =
        0.3 * 8 * std::numbers::pi / (9 * std::numbers::pi / (4 * std::numbers::ln2));
    const QStringList words = desk.text("region_flux_channel").split(' ');
    QVERIFY(words.size() == 4 && words[3] == "Jy");
    QVERIFY(std::abs(words[0].toDouble() - flux) < 3 * words[2].toDouble() &&
            words[2].toDouble() < 0.05);

    desk.choose("cubes", "cube.fits");
    QVERIFY(desk.find("volume").isVisible() && desk.find("spectrum").isVisible());
    QVERIFY(desk.title_of("spectrum").contains("In the region"));
  }

  void a_pv_line_is_dragged_by_its_handles() {
    Desk desk;
    desk.drag_in("slice_z", {10, 10}, {30, 10}, Qt::ShiftModifier);
    desk.drag_in("slice_z", {30, 10}, {60, 10});
    desk.drag_in("slice_z", {25, 10}, {25, 36});
    QVERIFY(desk.state().pv_path.value().start == (Point{10, 36, 20}) &&
            desk.state().pv_path.value().end == (Point{60, 36, 20}) && !desk.state().crosshair);
    QVERIFY(desk.colour_at("pv", desk.in_plot("pv", 38, 30)).lightness() > 180);
  }
};

}  // namespace teravox::gui

QTEST_MAIN(teravox::gui::RegionsTest)
#include "regions_test.moc"
