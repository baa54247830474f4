#include "viewer/cli/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "common/base/text.hpp"

namespace teravox {
namespace {

/// Numbers line up on the right. A last column of words or bars lines up on the left.
std::string aligned(const std::vector<TextRow>& rows, bool to_right) {
  std::vector<std::size_t> widths;
  for (const TextRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const TextRow& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const bool right = to_right && column < rows.front().size();
      const std::string padding(widths[column] - row[column].size(), ' ');
      line += right ? padding + printable(row[column]) : printable(row[column]) + padding;
      line += "  ";
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

}  // namespace

void Report::count(const std::string& key, Index value) {
  set(key, value);
  line(key, count_text(value));
}

void Report::quantity(const std::string& key, double value, const std::string& unit) {
  set(key, value);
  line(key, quantity_text(value, unit));
}

void Report::warn(const std::string& warning) {
  const auto gist = [this](std::string text) {
    if (folds_warnings_) std::erase_if(text, [](char one) { return one >= '0' && one <= '9'; });
    return text;
  };
  if (std::ranges::count(warnings_, gist(warning), gist) > 0) return;
  warnings_.push_back(warning);
  std::cerr << "teravox: warning: " << printable(warning) << '\n';
}

std::string Report::json() {
  set("warnings", Json::list(warnings_));
  return json_.dump() + '\n';
}

std::string Report::text() const {
  std::string text;
  for (const auto& rows : tables_) text += aligned(rows, true) + '\n';
  return text + aligned(lines_, false);
}

std::string number_text(double value) {
  return std::isnan(value) ? "blank" : fmt::format("{:.7g}", value);
}

std::string quantity_text(double value, const std::string& unit) {
  return std::isnan(value) || unit.empty() ? number_text(value) : number_text(value) + ' ' + unit;
}

std::string count_text(Index count) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(digits.begin() + at, ',');
  return digits;
}

}  // namespace teravox
