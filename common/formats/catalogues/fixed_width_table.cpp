#include "common/formats/catalogues/fixed_width_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"

namespace teravox {
namespace {

class FixedWidthTable final : public TableReader {
 public:
  FixedWidthTable(ByteStream stream, FixedWidthLayout layout)
      : stream_(std::move(stream)),
        layout_(std::move(layout)),
        line_(static_cast<Index>(layout_.header_lines)) {
    fields = layout_.fields;
    format = layout_.format;
    stream_.consume(layout_.header_bytes);
  }

  bool next() override {
    constexpr std::size_t longest_line = 1U << 18U;
    do {
      const std::string_view line = first_line(stream_.peek(longest_line).substr(0, longest_line));
      if (line.empty()) return false;
      ++line_;
      if (line.size() == longest_line) throw problem("the line is too long for a table");
      row_ = as_utf8(line.substr(0, line.find_last_not_of("\r\n") + 1));
      stream_.consume(line.size());
    } while (is_empty_line(row_) || is_rule(row_));
    if (row_.find('\t') != std::string::npos)
      throw problem(
          "it has a tab, so its columns cannot be found by position; use the file as it was "
          "published");
    // Places count letters, and a letter of UTF-8 may take several bytes.
    starts_.clear();
    for (std::size_t at = 0; at < row_.size(); ++at) {
      if ((static_cast<unsigned char>(row_[at]) & 0xc0U) != 0x80U) starts_.push_back(at);
    }
    for (std::size_t column = 0; column < fields.size() && layout_.has_gaps; ++column) {
      const Range place = layout_.places[column].letters;
      if (!letters({place.begin - 1, place.begin}).empty() ||
          !letters({place.end, place.end + 1}).empty())
        throw problem(fmt::format("the value of '{}' does not lie between the bars of the header",
                                  fields[column].name));
    }
    return true;
  }

  [[nodiscard]] TableValue cell(int column) const override {
    const FixedWidthLayout::Place& place = layout_.places[column];
    const std::string_view text = letters(place.letters);
    const bool is_null = !place.null.empty() &&
                         (text == place.null ||
                          (parse_number(text) && parse_number(text) == parse_number(place.null)));
    return text.empty() || is_null ? TableValue() : TableValue(text);
  }

  [[nodiscard]] Index line() const override { return line_; }

 private:
  [[nodiscard]] std::string_view letters(Range place) const {
    const auto byte = [this](Index letter) {
      return letter < std::ssize(starts_) ? starts_[letter] : row_.size();
    };
    return trimmed(
        std::string_view(row_).substr(byte(place.begin), byte(place.end) - byte(place.begin)));
  }

  [[nodiscard]] Error problem(const std::string& cause) const {
    return stream_.error(fmt::format("line {}: {}", line_, cause));
  }

  ByteStream stream_;
  FixedWidthLayout layout_;
  Index line_;
  std::string row_;
  std::vector<std::size_t> starts_;
};

}  // namespace

void FixedWidthLayout::end_header(Lines lines, std::size_t count) {
  header_lines = count;
  for (const std::string_view line : lines.first(count)) header_bytes += line.size();
}

std::unique_ptr<TableReader> open_fixed_width_table(ByteStream stream, FixedWidthLayout layout) {
  return std::make_unique<FixedWidthTable>(std::move(stream), std::move(layout));
}

}  // namespace teravox
