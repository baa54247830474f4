// The parser of DS9's region format, as DS9, CARTA and astropy write it.

#include <fmt/format.h>

#include <utility>

#include "common/base/text.hpp"
#include "common/regions/region_reader.hpp"

namespace teravox {
namespace {

class Ds9Parser {
 public:
  explicit Ds9Parser(RegionReader& reader) : reader_(reader) {}

  void read_statement() {
    if (reader_.is_at_end_of_statement()) return;
    const bool starts_line = std::exchange(line_, reader_.place().line) != reader_.place().line;
    if (reader_.take("#")) {
      // DS9 hides the shapes that other programs do not know in comments.
      if (reader_.is_at("segment(")) return read_shape(reader_.name(), true);
      if (starts_line) return reader_.skip_line();
      read_properties(true);
      return;
    }
    const bool is_excluded = reader_.take("-") || reader_.take("\u2212") || reader_.take("!");
    const bool has_sign = is_excluded || reader_.take("+");
    const RegionWord word = reader_.name();
    if (word.text.empty()) throw reader_.unexpected("a shape or a frame");
    const std::string name = lower_case(word.text);
    if (name == "global" && !has_sign) {
      adds_ = read_properties(adds_);
    } else if (has_sign || !read_frame(word)) {
      read_shape(word, has_sign ? !is_excluded : adds_, is_excluded);
    } else if (reader_.is_at("#")) {
      reader_.skip_line();
    }
  }

 private:
  using Unit = RegionValue::Unit;
  using Kind = RegionShape::Kind;
  using Words = std::vector<RegionWord>;
  enum class System : std::uint8_t { unnamed, image, physical, sky };

  bool read_frame(const RegionWord& word) {
    const std::string name = lower_case(word.text);
    if (is_among(name, {"linear", "amplifier", "detector", "tile"}) ||
        (name.size() == 4 && name.starts_with("wcs")))
      throw word.error("is not supported; save the region in image pixels or in a sky frame");
    if (is_among(name, {"image", "physical", "wcs"})) {
      system_ = name == "image" ? System::image : System::physical;
      if (name == "wcs") system_ = System::sky;
      frame_.reset();
      return true;
    }
    if (!is_among(name, {"icrs", "fk5", "j2000", "fk4", "b1950", "galactic", "ecliptic"}))
      return false;
    system_ = System::sky;
    frame_ = SkyFrame::parse(name);
    return true;
  }

  /// Returns whether the shape adds, which `include` may change.
  bool read_properties(bool adds, std::string* label = nullptr) {
    while (!reader_.is_at_end_of_statement()) {
      const RegionWord word = reader_.word("=;");
      const std::string key = lower_case(word.text);
      const std::string_view given = reader_.take("=") ? reader_.word_or_quotation(";").text : "";
      if (key == "text" && label != nullptr) *label = given;
      const std::string value = lower_case(given);
      const bool is_off = is_among(value, {"0", "false", "no"});
      if (key == "include" && !value.empty()) adds = !is_off;
      if ((key == "background" && value.empty()) || (key == "source" && is_off))
        reader_.warn(word.place, "a shape that is marked as background counts like any other");
    }
    return adds;
  }

  Words read_arguments() {
    Words words;
    const bool has_parentheses = reader_.take("(");
    const auto has_ended = [&] {
      return reader_.is_at_end_of_statement() || reader_.is_at(")") || reader_.is_at("#") ||
             reader_.is_at("|");
    };
    for (bool follows_comma = false; follows_comma || !has_ended();
         follows_comma = reader_.take(",")) {
      const RegionWord word = reader_.word(",()#;|");
      if (word.text.empty()) throw reader_.unexpected("a number");
      require_few_points(std::ssize(words) / 2, word.place);
      // The number of rings does not change what an annulus covers.
      if (!word.text.starts_with("n=")) words.push_back(word);
    }
    if (has_parentheses) reader_.expect(")", "to close the shape");
    return words;
  }

  /// Gives a bare number the unit of the frame.
  RegionValue value_of(const RegionWord& word) {
    RegionValue value = word.value();
    const bool is_physical =
        value.unit == Unit::bare ? system_ == System::physical : word.text.ends_with('p');
    if (is_physical && !reader_.region.physical_pixels) reader_.region.physical_pixels = word.place;
    if (value.unit == Unit::bare) value.unit = system_ == System::sky ? Unit::degree : Unit::pixel;
    return value;
  }

  void add_points(RegionShape& shape, const Words& words, std::size_t count) {
    for (std::size_t index = 0; index < 2 * count; index += 2) {
      RegionPoint point{value_of(words[index]), value_of(words[index + 1])};
      if (point.x.is_pixel()) --point.x.value;
      if (point.y.is_pixel()) --point.y.value;
      reader_.add_point(shape, point, words[index].place);
    }
  }

  void set_centre_and_sizes(RegionShape& shape, Words words, bool is_round) {
    add_points(shape, words, 1);
    shape.is_turned_on_sky = system_ == System::sky;
    if (!is_round && words.size() % 2 == 1) {
      shape.angle_deg = words.back().turn_deg();
      words.pop_back();
    }
    std::vector<RegionSize> sizes;
    for (std::size_t index = 2; index < words.size(); ++index)
      sizes.insert(sizes.end(), is_round ? 2 : 1, {words[index], value_of(words[index])});
    set_half_axes(shape, sizes, shape.kind == Kind::box ? 0.5 : 1);
    // DS9 would take the position as pixels, but whoever typed this most likely meant degrees.
    if (system_ == System::unnamed && words[0].value().unit == Unit::bare &&
        !shape.is_sized_in_pixels)
      throw shape.place.error(
          "the size is an angle, but no frame is named; start with 'icrs;' or another sky frame, "
          "or with 'image;' for a position in pixels");
  }

  void set_geometry(RegionShape& shape, const std::string& name, const Words& words) {
    const std::size_t count = words.size();
    const auto require = [&](bool holds, const char* arguments) {
      if (!holds)
        throw shape.place.error(
            fmt::format("{} takes {}, but has {} values", name, arguments, count));
    };
    if (name == "circle" || name == "annulus") {
      name == "circle" ? require(count == 3, "x, y and a radius")
                       : require(count >= 4, "x, y and two or more radii");
      set_centre_and_sizes(shape, words, true);
    } else if (name == "ellipse" || name == "box" || name == "rotbox") {
      require(count >= 4, "x, y, two sizes and an angle");
      shape.kind = name == "ellipse" ? Kind::ellipse : Kind::box;
      set_centre_and_sizes(shape, words, false);
    } else {
      shape.kind = name == "polygon" ? Kind::polygon : Kind::path;
      if (name == "line") require(count == 4, "x and y of two ends");
      name == "polygon" ? require(count >= 6 && count % 2 == 0, "x and y of three or more vertices")
                        : require(count >= 4 && count % 2 == 0, "x and y of two or more vertices");
      add_points(shape, words, count / 2);
    }
  }

  void read_shape(const RegionWord& word, bool adds, bool is_excluded = false) {
    const std::string name = lower_case(word.text);
    // The old form of a point starts with its symbol, as in "circle point 10 20".
    if (is_among(name,
                 {"point", "text", "vector", "ruler", "compass", "projection", "composite"}) ||
        reader_.is_at("point")) {
      while (!reader_.is_at_end_of_statement() && !reader_.is_at("#")) {
        if (!reader_.take("=") && !reader_.take(",")) reader_.word_or_quotation("=;,#{");
      }
      read_properties(true);
      return;
    }
    if (is_among(name, {"panda", "epanda", "bpanda", "pie"}))
      throw word.error("is not supported; draw the sector as a polygon, or use an annulus");
    if (!is_among(name, {"circle", "annulus", "ellipse", "box", "rotbox", "polygon", "line",
                         "polyline", "segment"}))
      throw word.error(
          "is not a frame or a shape; the shapes are circle, ellipse, box, polygon, annulus, line "
          "and polyline");
    RegionShape shape;
    shape.place = word.place;
    shape.frame = frame_;
    set_geometry(shape, name, read_arguments());
    reader_.take("||");  // This joins the members of a composite, which keep their own positions.
    const bool has_properties = reader_.take("#") || name == "segment";
    shape.adds = (has_properties ? read_properties(adds, &shape.label) : adds) && !is_excluded;
    reader_.add(std::move(shape));
  }

  RegionReader& reader_;
  System system_ = System::unnamed;
  std::optional<SkyFrame> frame_;
  bool adds_ = true;
  Index line_ = 0;  ///< The last statement was on this line.
};

}  // namespace

void read_ds9(RegionReader& reader) {
  Ds9Parser parser(reader);
  while (!reader.has_ended()) {
    parser.read_statement();
    reader.end_statement();
  }
}

}  // namespace teravox
