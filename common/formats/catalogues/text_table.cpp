// CSV with any usual separator, and tables aligned with spaces, such as SoFiA's.
#include <fmt/format.h>

#include <algorithm>
#include "common/formats/catalogues/fixed_width_table.hpp"
#include "common/formats/catalogues/text_layout.hpp"

namespace teravox {
namespace {

constexpr std::size_t longest_record = 1U << 18U;

std::string separator_name(char separator) {
  if (separator == ' ') return "spaces";
  return separator == '\t' ? "tabs" : fmt::format("'{}'", separator);
}

class TextTable final : public TableReader {
 public:
  TextTable(ByteStream stream, TextLayout layout)
      : stream_(std::move(stream)), layout_(std::move(layout)), next_line_(layout_.data_line) {
    if (layout_.fields.empty())
      throw stream_.error("there is no table in it: it is empty, or all comments");
    if (layout_.rival_line > 0)
      throw stream_.error(fmt::format(
          "line {} and a later comment could each be the header; take the # from the right one",
          layout_.rival_line));
    fields = layout_.fields;
    has_decimal_commas = layout_.has_decimal_commas;
    format = "text separated by " + separator_name(layout_.separator);
    stream_.consume(layout_.data_start);
  }

  bool next() override {
    while (true) {
      line_ = next_line_;
      const std::string_view text = stream_.peek(longest_record).substr(0, longest_record);
      if (text.empty()) return false;
      const std::string_view line = first_line(text);
      if (line.size() == longest_record) throw problem("the line is too long for a table");
      // Between tabs, empty cells are a row like any other.
      const bool is_empty = is_empty_line(line) && (layout_.separator != '\t' ||
                                                    line.find('\t') == std::string_view::npos);
      if (!is_empty && !is_comment(line) && !is_rule(line)) {
        if (read_record(text)) return true;
        continue;
      }
      if (!is_empty) note_comment(line);
      stream_.consume(line.size());
      ++next_line_;
    }
  }

  [[nodiscard]] TableValue cell(int column) const override {
    const std::string_view text = record_.cells[column];
    return text.starts_with('\'') && starts_like_a_formula(text.substr(1)) ? text.substr(1) : text;
  }

  [[nodiscard]] Index line() const override { return line_; }

 private:
  [[nodiscard]] Error problem(const std::string& cause) const {
    return stream_.error(fmt::format("line {}: {}", line_, cause));
  }

  /// False for a stray separator or two, which is an empty line.
  bool read_record(std::string_view text) {
    layout_.read(text, record_);
    if (record_.state == Record::State::open_quote || record_.bytes == longest_record)
      throw problem("a quotation mark is never closed");
    if (record_.state == Record::State::text_after_quote)
      throw problem(
          "text follows a closing quotation mark; one inside a quoted cell must be doubled");
    stream_.consume(record_.bytes);
    next_line_ += record_.lines;
    if (layout_.has_room_for(record_)) return true;
    if (std::ranges::all_of(record_.cells, &std::string::empty)) return false;
    throw problem(fmt::format(
        "it has {} cells separated by {}, and the header has {}{}", record_.cells.size(),
        separator_name(layout_.separator), fields.size(),
        record_.cells.size() > fields.size()
            ? "; quote any cell that holds the separator, as a number with a decimal comma may"
            : ""));
  }

  void note_comment(std::string_view line) {
    layout_.read(line, record_);
    if (warnings.empty() && layout_.is_data(record_))
      warnings.emplace_back(
          problem(
              "this looks like a row, but lines that start with # are comments and are left out")
              .what());
  }

  ByteStream stream_;
  TextLayout layout_;
  Record record_;
  Index line_ = 0;
  Index next_line_;
};

}  // namespace

std::unique_ptr<TableReader> open_text_table(ByteStream stream, const KeyFinder& find_keys) {
  const std::vector<std::string_view> lines = head_of(stream);
  std::optional<FixedWidthLayout> fixed = ipac_layout(lines);
  if (!fixed) fixed = mrt_layout(lines, stream);
  if (fixed) return open_fixed_width_table(std::move(stream), std::move(*fixed));
  TextLayout layout = find_layout(lines, find_keys);
  return std::make_unique<TextTable>(std::move(stream), std::move(layout));
}

}  // namespace teravox
