// What the parsers of DS9 and CRTF share: a cursor in the text, its numbers, and the shapes so far.
#pragma once

#include <set>

#include "common/regions/region.hpp"

namespace teravox {

/// A piece of the text, which errors can point at.
struct RegionWord {
  std::string_view text;
  TextPlace place;

  /// Returns an error that quotes the word, and goes on with `rest`.
  [[nodiscard]] Error error(const std::string& rest) const;
  /// Reads a number, a length, or an angle in any notation.
  [[nodiscard]] RegionValue value() const;
  /// Returns an angle by which a shape is turned, in degrees.
  [[nodiscard]] double turn_deg() const;
};

/// A size of a shape, whose unit is no longer bare.
struct RegionSize {
  RegionWord word;
  RegionValue value;
};

void require_few_points(Index count, TextPlace place);

/// Sets the axes of an ellipse or a box, from pairs of sizes that run outward. The first of several
/// pairs is the hole. `half` turns a size into a half axis.
void set_half_axes(RegionShape& shape, const std::vector<RegionSize>& sizes, double half);

class RegionReader {
 public:
  explicit RegionReader(std::string_view text) : rest_(text) {}

  Region region;

  [[nodiscard]] bool has_ended() const { return rest_.empty(); }
  /// These first skip blanks, which never include the end of a line.
  TextPlace place();
  bool is_at(std::string_view mark);
  bool is_at_end_of_line();
  /// A statement ends with its line, or at a semicolon.
  bool is_at_end_of_statement() { return is_at_end_of_line() || is_at(";"); }
  bool take(std::string_view mark);
  /// Takes the mark, or throws. `purpose` completes "expected ')'".
  void expect(std::string_view mark, const char* purpose);
  /// Takes letters and digits, if they start with a letter.
  RegionWord name();
  /// Takes all up to a blank, the end of the line or one of the `stops`.
  RegionWord word(std::string_view stops);
  /// Takes text between quotes or braces if it comes next, and otherwise works like word().
  RegionWord word_or_quotation(std::string_view stops);

  void skip_line();
  /// Moves to the next statement. Throws if anything is left of this one.
  void end_statement();
  /// Returns an error that says what stands at the cursor in place of `wanted`.
  Error unexpected(const std::string& wanted);

  /// Adds a position, whose units are no longer bare, to a shape.
  void add_point(RegionShape& shape, const RegionPoint& point, TextPlace place);
  void add(RegionShape shape);
  /// Only the first warning with each cause is kept.
  void warn(TextPlace place, const std::string& cause);

 private:
  void skip_blanks();
  RegionWord take_bytes(std::size_t count);

  std::string_view rest_;
  TextPlace place_;
  Index points_ = 0;
  std::set<std::string> warned_;
};

void read_ds9(RegionReader& reader);
void read_crtf(RegionReader& reader);

}  // namespace teravox
