// The parser of the CASA Region Text Format, as CASA, CARTA and astropy write it.

#include <algorithm>

#include "common/astro/angles.hpp"
#include "common/base/text.hpp"
#include "common/regions/crtf_settings.hpp"

namespace teravox {
namespace {

class CrtfParser {
 public:
  explicit CrtfParser(RegionReader& reader) : reader_(reader) {}

  void read_statement() {
    if (reader_.is_at_end_of_statement()) return;
    if (reader_.is_at("#")) return reader_.skip_line();
    const bool adds = !reader_.take("-") && !reader_.take("\u2212");
    if (adds) reader_.take("+");
    const RegionWord word = reader_.name();
    const std::string name = lower_case(word.text);
    if (name.empty()) throw reader_.unexpected("a shape");
    if (name == "global") {
      global_.read(reader_);
      // A label is for one shape. Copying a long one to every shape would also be costly.
      return global_.label.clear();
    }
    if (is_among(name, {"ann", "symbol", "point", "text", "vector"})) return skip_statement();
    if (!is_among(name, {"circle", "annulus", "ellipse", "box", "centerbox", "rotbox", "poly",
                         "line", "polyline"}))
      throw word.error(
          "is not a shape; the shapes are circle, ellipse, box, centerbox, rotbox, poly, annulus, "
          "line and polyline");
    const std::vector<Part> parts = read_parts();
    own_ = global_;
    own_.read(reader_);
    RegionShape shape;
    shape.place = word.place;
    shape.adds = adds;
    shape.frame = own_.frame;
    shape.planes = own_.planes;
    shape.label = own_.label;
    set_geometry(shape, name, parts);
    reader_.add(std::move(shape));
  }

 private:
  using Unit = RegionValue::Unit;
  using Kind = RegionShape::Kind;

  /// A pair of values in brackets, or one value, which is then both `first` and `second`.
  struct Part {
    RegionWord first;
    RegionWord second;
    bool is_pair = false;
  };

  void skip_statement() {
    while (!reader_.is_at_end_of_statement()) {
      if (!reader_.take("=") && !reader_.take(",")) reader_.word_or_quotation("=,;");
    }
  }

  Part read_part() {
    const bool is_pair = reader_.take("[");
    const RegionWord first = read_crtf_value(reader_);
    if (!is_pair) return {first, first};
    reader_.expect(",", "between two values");
    const RegionWord second = read_crtf_value(reader_);
    reader_.expect("]", "after two values");
    return {first, second, true};
  }

  std::vector<Part> read_parts() {
    reader_.expect("[", "to open the shape");
    std::vector<Part> parts{read_part()};
    while (reader_.take(",")) {
      require_few_points(std::ssize(parts), reader_.place());
      parts.push_back(read_part());
    }
    reader_.expect("]", "to close the shape");
    return parts;
  }

  static RegionValue as_written(const RegionWord& word) {
    std::string text(word.text);
    // CASA parts degrees, minutes and seconds by dots, as in -023.11.05.25.
    const bool is_dotted = std::ranges::count(text, '.') >= 2;
    if (is_dotted) {
      text[text.find('.')] = 'd';
      text[text.find('.')] = 'm';
      if (!parse_angle(text)) throw word.error("is not an angle such as -023.11.05.25");
    }
    if (const std::size_t blank = text.find(' '); blank != std::string::npos)
      text.erase(blank, text.find_first_not_of(' ', blank) - blank);
    return RegionWord{text, word.place}.value();
  }

  /// Reads a coordinate or a size.
  [[nodiscard]] RegionValue value_of(const RegionWord& word) const {
    const RegionValue value = as_written(word);
    if (own_.is_in_pixels && (value.unit == Unit::bare || word.text.ends_with("deg")))
      return {value.value, Unit::pixel};
    if (value.unit == Unit::bare) throw word.error("needs a unit, such as pix, deg or arcsec");
    return value;
  }

  void add_point(RegionShape& shape, const RegionWord& x, const RegionWord& y) {
    const RegionPoint point{value_of(x), value_of(y)};
    if (point.y.unit == Unit::sexagesimal)
      reader_.warn(y.place,
                   "a latitude with colons is taken as degrees, but CASA takes it as hours");
    reader_.add_point(shape, point, x.place);
  }

  void set_vertices(RegionShape& shape, const std::string& name, const std::vector<Part>& parts) {
    shape.kind = name == "poly" || name == "box" ? Kind::polygon : Kind::path;
    if (name != "box") {
      for (const Part& part : parts) add_point(shape, part.first, part.second);
      return;
    }
    for (const auto& [x, y] : {std::pair{0, 0}, {1, 0}, {1, 1}, {0, 1}})
      add_point(shape, parts[x].first, parts[y].second);
  }

  void set_centre_and_sizes(RegionShape& shape, const std::string& name,
                            const std::vector<Part>& parts) {
    shape.kind = name.ends_with("box") ? Kind::box : Kind::ellipse;
    add_point(shape, parts[0].first, parts[0].second);
    const RegionSize first{parts[1].first, value_of(parts[1].first)};
    const RegionSize second{parts[1].second, value_of(parts[1].second)};
    set_half_axes(
        shape,
        name == "annulus" ? std::vector{first, first, second, second} : std::vector{first, second},
        shape.kind == Kind::box ? 0.5 : 1);
    shape.is_turned_on_sky = !shape.is_sized_in_pixels || !shape.points[0].x.is_pixel();
    if (parts.size() < 3) return;
    const RegionValue angle = as_written(parts[2].first);
    if (angle.unit != Unit::degree) throw parts[2].first.error("is not an angle such as 30deg");
    // An ellipse has a position angle, which is 0 where its first axis points north.
    shape.angle_deg = angle.value + (shape.kind == Kind::ellipse ? 90 : 0);
  }

  void set_geometry(RegionShape& shape, const std::string& name, const std::vector<Part>& parts) {
    std::string form;
    for (const Part& part : parts) form += part.is_pair ? 'P' : 'v';
    const auto require = [&](bool holds, const char* wanted) {
      if (!holds) throw shape.place.error(name + " takes " + wanted);
    };
    const bool has_only_pairs = form.find('v') == std::string::npos;
    if (name == "circle") require(form == "Pv", "[[x, y], radius]");
    if (name == "annulus") require(form == "PP", "[[x, y], [inner radius, outer radius]]");
    if (name == "ellipse") require(form == "PPv", "[[x, y], [semi-major, semi-minor], angle]");
    if (name == "centerbox") require(form == "PP", "[[x, y], [width, height]]");
    if (name == "rotbox") require(form == "PPv", "[[x, y], [width, height], angle]");
    if (name == "box" || name == "line") require(form == "PP", "[[x1, y1], [x2, y2]]");
    if (name == "poly") require(has_only_pairs && form.size() >= 3, "three or more [x, y]");
    if (name == "polyline") require(has_only_pairs && form.size() >= 2, "two or more [x, y]");
    is_among(name, {"box", "line", "poly", "polyline"}) ? set_vertices(shape, name, parts)
                                                        : set_centre_and_sizes(shape, name, parts);
  }

  RegionReader& reader_;
  CrtfSettings global_;
  CrtfSettings own_;  ///< These are the settings of the shape that is being read.
};

}  // namespace

void read_crtf(RegionReader& reader) {
  CrtfParser parser(reader);
  while (!reader.has_ended()) {
    parser.read_statement();
    reader.end_statement();
  }
}

}  // namespace teravox
