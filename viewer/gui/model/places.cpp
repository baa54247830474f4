#include "viewer/gui/model/places.hpp"

#include <QRegularExpression>
#include <cmath>

#include "common/astro/angles.hpp"
#include "common/astro/spectral.hpp"
#include "common/astro/units.hpp"
#include "common/base/text.hpp"

namespace teravox::gui {
namespace {

constexpr qsizetype longest_place = 300;

QRegularExpression pattern(const QString& text) {
  return QRegularExpression(text, QRegularExpression::CaseInsensitiveOption);
}

class PlaceReader {
 public:
  PlaceReader(const QString& typed, const View& view)
      : typed_(typed), view_(view), facts_(view.facts), place_{to_point(view.crosshair), ""} {}

  TypedPlace read() {
    if (typed_.size() > longest_place) throw unreadable();
    text_ = typed_.simplified()
                .replace(pattern("[−–—]"), "-")
                .replace(pattern("″|”|''"), "\"")
                .replace(pattern("[′’]"), "'")
                .replace("ʰ", "h")
                .replace("ᵐ", "m")
                .replace("ˢ", "s");
    take_spectral_value();
    take_frame();
    if (!take_name()) take_coordinates(words());
    if (readings_.empty()) throw unreadable();
    place_.reading = readings_.join(", and ");
    return place_;
  }

 private:
  [[nodiscard]] Error unreadable() const {
    return Error("Go to cannot read '" + typed_.left(longest_place).toStdString() +
                 "'. Give a position such as 12:30:00 -00:30:00 or 187.5 -0.5, a value such as "
                 "1200 km/s, or both. Names of objects are not looked up.");
  }

  /// Removes the first match from the text, and returns it.
  QRegularExpressionMatch take(const QString& wanted) {
    QRegularExpressionMatch match = pattern(wanted).match(text_);
    if (match.hasMatch()) text_.replace(match.capturedStart(), match.capturedLength(), " ");
    return match;
  }

  void set_channel(double channel) {
    place_.voxel.z = channel;
    readings_ << QString("channel %1").arg(channel);
    has_channel_ = true;
  }

  /// Returns the cube's spectral type in which a value in a unit is meant.
  [[nodiscard]] std::string type_for(const std::string& si_unit) const {
    std::vector<std::string> types = facts_.spectral_types();
    types.insert(types.begin(), view_.spectral_type);
    for (const std::string& type : types) {
      if (const char* unit = spectral_unit(type); unit != nullptr && unit == si_unit) return type;
    }
    throw Error(facts_.header().frame().type().empty()
                    ? "The cube has no spectral axis. Give a channel."
                    : "That value needs a rest frequency. Enter one under Header.");
  }

  void take_spectral_value() {
    if (const auto named = take(R"(\b(?:ch|chan|channel|z(?=\s*=))\s*=?\s*(\d+)(?![.\d]))");
        named.hasMatch())
      return set_channel(named.captured(1).toDouble());
    const auto match = take(
        R"((?:\b(?:v|cz|vel|velocity|freq)\s*=?\s*)?(?<![\d.:])([-+]?\d+\.?\d*(?:e[-+]?\d+)?)\s*)"
        R"((k?m\s*/\s*s|k?m\s*s\^?-1|[kMGT]?Hz|[nuµμmc]m|Å|A|Angstroms?|microns?)(?![\w/]))");
    if (!match.hasMatch()) return;
    const std::string unit = match.captured(2)
                                 .replace(pattern("^(Å|A|Angstroms?)$"), "Angstrom")
                                 .replace(pattern("^([µμ]m|microns?)$"), "um")
                                 .replace(pattern(R"(\s*(/\s*s|s\^?-1)$)"), "/s")
                                 .toStdString();
    for (const char* si_unit : {"m/s", "Hz", "m"}) {
      const std::optional<double> size = unit_size(unit, si_unit);
      if (!size) continue;
      const std::string type = type_for(si_unit);
      const double value = match.captured(1).toDouble() * *size;
      const DisplayUnit shown_in = DisplayUnit::of(type, value);
      const QString reading = CubeFacts::name_of(type).toLower() + ' ' +
                              shown(shown_in.number(value) + ' ' + shown_in.name);
      const std::optional<double> channel = facts_.channel_at(value, type);
      if (!channel) throw Error("The " + reading.toStdString() + " is outside the cube.");
      place_.voxel.z = *channel;
      readings_ << reading;
      has_channel_ = true;
      return;
    }
    throw unreadable();
  }

  void take_frame() {
    for (const auto& [words, frame] :
         {std::pair(R"(\b(B1950(\.0)?|FK4( 1950)?)\b)", "FK4"),
          std::pair(R"(\b(ep=)?(ICRS|FK5( 2000)?|J2000(\.0)?)\b(?![-+\d]))", "ICRS")}) {
      while (take(words).hasMatch()) frame_ = SkyFrame::parse(frame);
    }
    if (take(R"(\bgal(actic)?\b)").hasMatch() || text_.contains(pattern(R"(\b(l|glon)\s*[=:])")))
      frame_ = SkyFrame::parse("GALACTIC");
    if (text_.contains(pattern(R"(\b(ra|α)\b)")) && !frame_) is_equatorial_ = true;
    is_in_pixels_ =
        take(R"(\b(pix|pixels?|voxels?)\b)").hasMatch() || text_.contains(pattern(R"(\bx\s*=)"));
    const qsizetype first = text_.indexOf(pattern(R"(\b(ra|glon)\b|\b[lx]\s*[=:]|α)"));
    const qsizetype second = text_.indexOf(pattern(R"(\b(dec|glat)\b|\b[by]\s*[=:]|δ)"));
    if ((first < 0) != (second < 0)) throw unreadable();
    if (second < first) text_ = text_.mid(first) + ' ' + text_.left(first);
    text_.remove(pattern(
        R"(\bcoord\w*[.\s()]*:?|\b(ra|dec|glon|glat)\b\s*[=:]?|\b[lbxy]\s*[=:]|[αδ]\s*=?|[()\[\]])"));
  }

  /// Reads a name that holds its position, such as J123000.0-003000 or G10.5-0.2.
  bool take_name() {
    if (const auto name = take(R"((?:^|\s)G(\d{1,3}\.\d+)([-+]\d{1,2}\.\d+)\s*$)");
        name.hasMatch()) {
      set_sky({name.captured(1).toDouble(), name.captured(2).toDouble()},
              SkyFrame::parse("GALACTIC"));
      return true;
    }
    const auto name =
        take(R"(([JB])(\d\d)(\d\d)(\d\d(?:\.\d+)?)?([-+]\d\d)(\d\d)?(\d\d(?:\.\d+)?)?\s*$)");
    if (!name.hasMatch()) return false;
    const auto angle = [&](int first) {
      const auto part = [&](int index) {
        return name.captured(index).isEmpty() ? "0" : name.captured(index);
      };
      return part(first) + ':' + part(first + 1) + ':' + part(first + 2);
    };
    frame_ = SkyFrame::parse(name.captured(1).toUpper() == "B" ? "FK4" : "ICRS");
    take_coordinates({angle(2), angle(5)});
    return true;
  }

  /// Returns each coordinate as one word, in a form that parse_angle() reads.
  [[nodiscard]] QStringList words() const {
    QString text = text_.toLower();
    text.replace(pattern(R"(\s*(degrees?|deg)\b)"), "d")
        .replace(pattern(R"(([-+])\s+)"), "\\1")
        .replace(pattern(R"((?<=[\ds"°d])([-+]))"), " \\1")
        .replace(pattern(R"((?<![\d.])(\d+)\.(\d\d)\.(\d\d))"), "\\1d\\2m\\3")
        .replace(pattern(R"((\d)([s"])\.(\d+))"), "\\1.\\3\\2")
        .replace(pattern(R"(([hd°])\s+(?=\d+(\.\d+)?\s*[m']))"), "\\1")
        .replace(pattern(R"(([m'])\s+(?=\d+(\.\d+)?\s*[s"]))"), "\\1");
    // With blanks between the coordinates, a comma inside one is a decimal mark.
    if (pattern(R"(^\s*[-+]?[\d:]+,\d+;?\s+[-+]?[\d:]+,\d+\s*$)").match(text).hasMatch())
      text.replace(',', '.');
    QStringList parts = text.split(pattern(R"([\s,;|&]+)"), Qt::SkipEmptyParts);
    if (parts.size() < 4 || parts.size() > 6) return parts;
    // The fields of "12 30 00 -00 30" part at the sign, or else in the middle.
    qsizetype cut = parts.indexOf(pattern("[-+].*"), 1);
    if (cut < 0 && parts.size() % 2 == 0) cut = parts.size() / 2;
    if (cut < 2 || cut > 3 || parts.size() - cut < 2) throw unreadable();
    return {parts.mid(0, cut).join(':'), parts.mid(cut).join(':')};
  }

  void take_coordinates(QStringList words) {
    if (words.size() % 2 == 1 && words.size() <= 3 && !has_channel_) {
      const std::optional<Index> channel = parse_integer(words.takeLast().toStdString());
      if (!channel) throw unreadable();
      set_channel(static_cast<double>(*channel));
    }
    if (words.empty()) return;
    if (words.size() != 2) throw unreadable();
    const auto first = parse_angle(words[0].toStdString());
    const auto second = parse_angle(words[1].toStdString());
    if (!first || !second || second->unit == WrittenAngle::Unit::hours) throw unreadable();
    using Unit = WrittenAngle::Unit;
    const bool is_galactic = frame_ && !frame_->is_equatorial();
    const bool in_hours =
        first->unit == Unit::hours || (first->unit == Unit::sexagesimal && !is_galactic);
    is_equatorial_ = is_equatorial_ || in_hours;
    const SkyPosition position{first->value * (in_hours ? 15 : 1), second->value};
    const bool is_bare = first->unit == Unit::unmarked && second->unit == Unit::unmarked;
    if (is_bare && (is_in_pixels_ || looks_like_pixels(words, position))) {
      place_.voxel = {first->value, second->value, place_.voxel.z};
      readings_.prepend(QString("pixel %1, %2").arg(first->value).arg(second->value));
      return;
    }
    const std::optional<SkyFrame> own = facts_.wcs()->known_frame();
    // Nobody pastes B1950 today without saying so, whatever the cube has.
    set_sky(position, frame_ || !is_equatorial_ || (own && own->is_icrs()) ? frame_ : SkyFrame{});
  }

  /// Two bare numbers are degrees if they can be, unless they are whole or only the pixel is
  /// inside.
  [[nodiscard]] bool looks_like_pixels(const QStringList& words, SkyPosition numbers) const {
    if (frame_ || is_equatorial_) return false;
    if (!facts_.wcs()->has_sky() || !is_position(numbers)) return true;
    const auto pixel = facts_.wcs()->pixel_at(numbers);
    const bool is_whole = !words.join("").contains(pattern("[-+.]"));
    return view_.contains({numbers.longitude_deg, numbers.latitude_deg, 0}, 2) &&
           (is_whole || !pixel || !view_.contains({pixel->x, pixel->y, 0}, 2));
  }

  static bool is_position(SkyPosition position) {
    return std::abs(position.longitude_deg) <= 360 && std::abs(position.latitude_deg) <= 90;
  }

  /// Without a frame, the position is in the cube's own.
  void set_sky(SkyPosition position, const std::optional<SkyFrame>& frame) {
    if (!is_position(position)) throw unreadable();
    const Wcs& wcs = *facts_.wcs();
    if (!wcs.has_sky()) throw Error("The cube has no sky coordinates. Give a pixel.");
    const std::string name = frame ? frame->text() : wcs.frame_text();
    const QString reading = shown(sky_text(position.longitude_deg, position.latitude_deg,
                                           name.substr(0, name.find(' '))))
                                .replace(',', ' ')
                                .replace("deg", "°") +
                            " (" + shown(name) + ')';
    const auto pixel = frame ? pixel_at(facts_, position, *frame) : wcs.pixel_at(position);
    if (!pixel) throw Error(reading.toStdString() + " is far outside the cube.");
    place_.voxel = {pixel->x, pixel->y, place_.voxel.z};
    readings_.prepend(reading);
  }

  const QString& typed_;
  const View& view_;
  const CubeFacts& facts_;
  TypedPlace place_;
  QString text_;  ///< This is what has not been read yet.
  QStringList readings_;
  std::optional<SkyFrame> frame_;
  bool is_equatorial_ = false;
  bool is_in_pixels_ = false;
  bool has_channel_ = false;
};

}  // namespace

std::optional<PixelPosition> pixel_at(const CubeFacts& facts, SkyPosition position,
                                      const SkyFrame& frame) {
  const std::optional<SkyFrame> own = facts.wcs()->known_frame();
  if (!own) throw Error("The cube is in no sky frame that a position can be converted to.");
  return facts.wcs()->pixel_at(FrameChange(frame, *own)(position));
}

TypedPlace read_place(const QString& typed, const View& view) {
  return PlaceReader(typed, view).read();
}

}  // namespace teravox::gui
