// The members of Catalogue that settle the frame of its positions.

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/formats/catalogues/catalogue.hpp"

namespace teravox {
namespace {

constexpr const char* frame_words = "icrs, fk4 or galactic";

/// Adds a column that holds the same text in every row.
class WithConstant final : public TableReader {
 public:
  WithConstant(std::unique_ptr<TableReader> table, const std::string& name, std::string text)
      : table_(std::move(table)), text_(std::move(text)) {
    fields = table_->fields;
    fields.push_back({name, "", "pos.frame", Field::Kind::text});
    format = table_->format;
    has_decimal_commas = table_->has_decimal_commas;
  }

  bool next() override {
    const bool has_row = table_->next();
    if (!has_row) warnings = table_->warnings;
    return has_row;
  }
  [[nodiscard]] TableValue cell(int column) const override {
    return column < std::ssize(table_->fields) ? table_->cell(column) : TableValue(text_);
  }
  [[nodiscard]] Index line() const override { return table_->line(); }

 private:
  std::unique_ptr<TableReader> table_;
  std::string text_;
};

}  // namespace

void Catalogue::find_frame(const RoleMatch& longitude, const RoleMatch& latitude, Role role) {
  const std::string& name = table_->fields[longitude.column].name;
  std::string text = longitude.frame.empty() ? latitude.frame : longitude.frame;
  if (role == Role::galactic_longitude) text = "GALACTIC";
  if (!choice_.frame.empty()) text = choice_.frame;
  const std::optional<SkyFrame> frame = SkyFrame::parse(text);
  const auto refusal = [&](const std::string& cause) {
    return Error(fmt::format("{}: column '{}' is in the frame {}, {}{}", name_, name, trimmed(text),
                             cause, advice("frame", frame_words)));
  };
  if (!frame) throw refusal("which cannot be converted");
  frame_ = *frame;
  to_icrs_ = FrameChange(frame_, {});
  name_gives_frame_ = longitude.name_gives_frame;
  if (!choice_.frame.empty() || role == Role::galactic_longitude) return;
  if (role == Role::ra && !frame_.is_equatorial()) throw refusal("which has no right ascension");
  const std::optional<SkyFrame> other =
      latitude.frame.empty() ? frame : SkyFrame::parse(latitude.frame);
  if (!other || !FrameChange(frame_, *other).changes_nothing())
    throw refusal(
        fmt::format("and '{}' in {}", table_->fields[latitude.column].name, latitude.frame));
  if (role != Role::ra && frame_.is_equatorial() &&
      lower_case(name).find("lon") != std::string::npos)
    warnings_.push_back(
        fmt::format("{}: '{}' is taken as a right ascension, and not as a Galactic longitude{}",
                    name_, name, advice("frame", frame_words)));
}

void Catalogue::find_frame_columns() {
  const std::vector<Field>& fields = table_->fields;
  const std::string& name = fields[axes_[0].column].name;
  // In the tables of `find`, a frame beside a column lon is that column's.
  const bool has_own_longitude = column_named(fields, "f_sum") && column_named(fields, "lon");
  if (choice_.frame.empty() && frame_.is_equatorial() && !has_own_longitude) {
    for (int column = 0; column < std::ssize(fields); ++column) {
      // A table of pairs has frame_a beside ra_a.
      if (match_role(fields, column, Role::frame).rank > 0 ||
          (fields[column].name.starts_with("frame_") &&
           name.ends_with(fields[column].name.substr(5))))
        frame_columns_.push_back(column);
    }
    if (frame_columns_.empty() && fields[axes_[0].column].frame.empty() &&
        column_named(fields, "f_sum"))
      sofia_names_ = column_named(fields, "name");
  }
  // CSV has no header to state the frame in, and nobody must take B1950 for J2000.
  if (frame_columns_.empty() && !frame_.is_icrs() && frame_.system != SkyFrame::System::galactic &&
      !column_named(fields, "frame"))
    table_ = std::make_unique<WithConstant>(std::move(table_), "frame", frame_.text());
}

std::string Catalogue::frame_of(int column) const {
  const bool is_position = column == axes_[0].column || column == axes_[1].column;
  return is_position && frame_columns_.empty() ? frame_.text() : "";
}

std::optional<int> Catalogue::frame_column() const {
  if (!frame_columns_.empty()) return frame_columns_.back();
  const Field& last = table_->fields.back();
  return last.name == "frame" && last.ucd == "pos.frame" && !frame_.is_icrs()
             ? std::optional(static_cast<int>(table_->fields.size()) - 1)
             : std::nullopt;
}

std::string Catalogue::row_frame_text() const {
  // SoFiA's text catalogues show FK4 only by the B in their names.
  if (sofia_names_) {
    const std::string name = table_->text(*sofia_names_);
    const std::size_t mark = name.rfind(" B");
    const bool is_besselian =
        mark != std::string::npos &&
        name.find_first_not_of("0123456789.+-", mark + 2) == std::string::npos &&
        name.size() > mark + 12;
    return is_besselian ? "B1950" : "";
  }
  std::string words;
  for (const int column : frame_columns_) {
    const std::string text = upper_case(table_->text(column));
    const auto holds = [&](std::string_view word) { return text.find(word) != std::string::npos; };
    // In other tables, a frame is an exposure.
    const bool is_sky_frame =
        !upper_case(table_->fields[column].name).starts_with("FRAME") ||
        std::ranges::any_of(
            std::array{"ICRS", "FK", "B18", "B19", "J19", "J2000", "GAPPT", "GALACTIC", "ECLIPTIC"},
            holds);
    if (is_sky_frame && !means_no_value(text)) words += text + ' ';
  }
  return words;
}

const FrameChange& Catalogue::row_change() const {
  const std::string text = row_frame_text();
  if (text.empty()) return to_icrs_;
  if (text == last_row_frame_) return last_row_change_;
  const std::optional<SkyFrame> frame = SkyFrame::parse(text);
  const int column = sofia_names_ ? *sofia_names_ : frame_columns_.front();
  if (!frame || !frame->is_equatorial())
    throw bad_value(column, "is not a frame of right ascension that can be converted" +
                                advice("frame", frame_words));
  if (name_gives_frame_ && !FrameChange(*frame, frame_).changes_nothing())
    throw bad_value(column, "is not the frame that the position's column is named after" +
                                advice("frame", frame_words));
  if (sofia_names_ && last_row_frame_.empty())
    warnings_.push_back(name_ +
                        ": its names start with B, so its positions are taken as FK4 at B1950" +
                        advice("frame", frame_words));
  last_row_frame_ = text;
  return last_row_change_ = FrameChange(*frame, {});
}

}  // namespace teravox
