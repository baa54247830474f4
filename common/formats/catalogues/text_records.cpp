#include "common/formats/catalogues/text_records.hpp"

#include <algorithm>
#include <array>

namespace teravox {
namespace {

bool is_break(char letter) { return letter == '\n' || letter == '\r'; }

class RecordReader {
 public:
  RecordReader(std::string_view text, char separator, Record& record)
      : text_(text), separator_(separator), record_(record) {}

  void read() {
    std::size_t count = 0;
    while (true) {
      pass_padding();
      if (separator_ == ' ' && at_end()) break;
      if (count == record_.cells.size()) record_.cells.emplace_back();
      std::string& cell = record_.cells[count++];
      if (!at_end() && text_[at_] == '"') {
        read_quoted(cell);
      } else {
        read_plain(cell);
      }
      if (at_end() || record_.state != Record::State::whole) break;
      ++at_;
    }
    record_.cells.resize(count);
    record_.bytes = at_ + first_line(text_.substr(at_)).size();
  }

 private:
  [[nodiscard]] bool at_end() const { return at_ == text_.size() || is_break(text_[at_]); }
  [[nodiscard]] bool is_padding(char letter) const {
    return letter == ' ' || (letter == '\t' && separator_ != '\t');
  }
  [[nodiscard]] bool at_separator() const {
    return text_[at_] == separator_ || (separator_ == ' ' && text_[at_] == '\t');
  }

  void pass_padding() {
    while (at_ < text_.size() && is_padding(text_[at_])) ++at_;
  }

  void read_plain(std::string& cell) {
    const std::size_t start = at_;
    while (!at_end() && !at_separator()) ++at_;
    std::size_t end = at_;
    while (end > start && is_padding(text_[end - 1])) --end;
    cell.assign(text_.substr(start, end - start));
  }

  void read_quoted(std::string& cell) {
    cell.clear();
    while (true) {
      const std::size_t quote = text_.find('"', ++at_);
      if (quote == std::string_view::npos) {
        at_ = text_.size();
        record_.state = Record::State::open_quote;
        return;
      }
      cell += text_.substr(at_, quote - at_);
      at_ = quote + 1;
      if (at_ == text_.size() || text_[at_] != '"') break;
      cell += '"';
    }
    record_.lines += std::ranges::count(cell, '\n');
    if (separator_ != ' ') pass_padding();
    if (!at_end() && !at_separator()) record_.state = Record::State::text_after_quote;
  }

  std::string_view text_;
  char separator_;
  Record& record_;
  std::size_t at_ = 0;
};

}  // namespace

void Record::read(std::string_view text, char separator) {
  state = State::whole;
  lines = 1;
  RecordReader(text, separator, *this).read();
}

std::string_view first_line(std::string_view text) {
  const auto end = static_cast<std::size_t>(std::ranges::find_if(text, is_break) - text.begin());
  return text.substr(0, end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
}

bool is_empty_line(std::string_view line) {
  // The last is how DOS ended a file.
  return line.find_first_not_of(" \t\r\n\x1a") == std::string_view::npos;
}

bool is_comment(std::string_view line) {
  const std::size_t first = line.find_first_not_of(' ');
  if (first == std::string_view::npos || line[first] != '#') return false;
  // A spreadsheet's errors are cells.
  return std::ranges::none_of(
      std::array{"#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!"},
      [&](const char* error) { return line.substr(first).starts_with(error); });
}

bool is_rule(std::string_view line) {
  return line.find_first_not_of("-=+| \t\r\n") == std::string_view::npos &&
         (line.find("----") != std::string_view::npos ||
          line.find("====") != std::string_view::npos);
}

}  // namespace teravox
