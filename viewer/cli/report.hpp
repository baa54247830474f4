// A command's result, in both its forms: JSON for programs and aligned text for people.
#pragma once

#include <string>
#include <vector>

#include "viewer/cli/json.hpp"

namespace teravox {

using TextRow = std::vector<std::string>;

class Report {
 public:
  /// Adds a value to the JSON only.
  void set(const std::string& key, Json value) { json_.set(key, std::move(value)); }
  /// Adds a line to the text only.
  void line(const std::string& label, const std::string& text) { lines_.push_back({label, text}); }
  /// The first row is the heading. Tables print first, so that the lines do not scroll away.
  void table(std::vector<TextRow> rows) { tables_.push_back(std::move(rows)); }

  // These add a value to both the JSON and the text.
  void count(const std::string& key, Index value);
  void quantity(const std::string& key, double value, const std::string& unit);

  /// Prints a warning to standard error at once, and adds it to the JSON. Repeats are dropped.
  void warn(const std::string& warning);
  /// From now on, a warning is a repeat even if its numbers differ. This suits many like requests.
  void fold_like_warnings() { folds_warnings_ = true; }

  [[nodiscard]] std::string json();
  [[nodiscard]] std::string text() const;

 private:
  Json json_ = Json::object();
  std::vector<TextRow> lines_;
  std::vector<std::vector<TextRow>> tables_;
  std::vector<std::string> warnings_;
  bool folds_warnings_ = false;
};

/// Returns seven significant digits, which is what float32 holds, or "blank" for NaN.
std::string number_text(double value);
std::string quantity_text(double value, const std::string& unit);
/// Groups the digits in threes, as in "1,234,567".
std::string count_text(Index count);

}  // namespace teravox
