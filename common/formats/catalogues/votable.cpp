// A VOTable as a stream, on expat. It fetches nothing that the file refers to.
#include <expat.h>
#include <fmt/format.h>
#include <exception>
#include <map>
#include <set>

#include <utility>
#include "common/base/text.hpp"
#include "common/formats/catalogues/votable_rows.hpp"

namespace teravox {
namespace {

using Attributes = std::map<std::string, std::string>;

/// No tag, comment or row of text, and no list of columns, is this long in a real table.
constexpr std::size_t longest_markup = 16U << 20U;

/// Returns the encoding that expat must use, or null if the declaration serves. Expat knows each
/// encoding by one name only, and an editor that saves UTF-16 as UTF-8 leaves the declaration.
const char* encoding_of(ByteStream& stream) {
  const std::string_view start = stream.peek(200).substr(0, 200);
  const std::string declaration = letters_and_digits(start.substr(0, start.find("?>")));
  const auto declares = [&](const char* name) {
    return declaration.find("encoding" + std::string(name)) != std::string::npos;
  };
  if (stream.was_utf16() || declares("utf")) return "UTF-8";
  return declares("latin1") || declares("iso88591") || declares("windows1252") || declares("cp1252")
             ? "ISO-8859-1"
             : nullptr;
}

class VoTable final : public TableReader {
 public:
  VoTable(ByteStream stream, KeyFinder find_keys)
      : stream_(std::move(stream)),
        find_keys_(std::move(find_keys)),
        parser_(XML_ParserCreate(encoding_of(stream_)), XML_ParserFree) {
    if (!parser_) throw std::bad_alloc();
    format = "VOTable";
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), on_start, on_end);
    XML_SetCharacterDataHandler(parser_.get(), on_text);
    XML_SetCommentHandler(parser_.get(), on_comment);
    while (stage_ == Stage::searching && !has_ended_) feed();
    if (fields.empty()) throw stream_.error("this XML file holds no VOTable with columns");
  }

  bool next() override {
    while (rows_.empty() && !has_ended_) feed();
    if (rows_.empty()) return false;
    row_ = std::move(rows_.front());
    rows_.pop_front();
    return true;
  }

  [[nodiscard]] TableValue cell(int column) const override {
    return std::visit([](const auto& value) { return TableValue(value); }, row_[column]);
  }

 private:
  enum class Stage : std::uint8_t { searching, reading, finished };

  /// An exception must not pass through expat, which is C.
  template <class Handle>
  static void guarded(void* self, Handle handle) {
    auto& table = *static_cast<VoTable*>(self);
    table.unreported_bytes_ = 0;
    try {
      if (!table.failure_) handle(table);
    } catch (...) {
      table.failure_ = current_error();
      XML_StopParser(table.parser_.get(), XML_FALSE);
    }
  }

  static std::string_view local_name(std::string_view name) {
    return name.substr(name.find(':') + 1);
  }

  static void on_start(void* self, const char* name, const char** pairs) {
    guarded(self, [=](VoTable& table) {
      if (++table.depth_ > 100) throw Error("the XML is nested too deeply for a VOTable");
      Attributes attributes;
      for (const char** pair = pairs; *pair != nullptr; pair += 2) attributes[pair[0]] = pair[1];
      if (is_among(local_name(name), {"FIELD", "COOSYS", "VALUES"})) {
        for (const auto& [key, value] : attributes) table.described_bytes_ += 64 + value.size();
        if (table.described_bytes_ > longest_markup) throw Error("it describes too many columns");
      }
      table.start(local_name(name), attributes);
    });
  }

  static void on_end(void* self, const char* name) {
    guarded(self, [=](VoTable& table) {
      --table.depth_;
      table.end(local_name(name));
    });
  }

  static void on_comment(void* self, const char* text) {
    guarded(self, [=](VoTable& table) {
      if (std::string_view(text).find("astropy.io.votable") != std::string_view::npos)
        table.is_from_astropy_ = true;
    });
  }

  static void on_text(void* self, const char* letters, int length) {
    guarded(
        self, [text = std::string_view(letters, static_cast<std::size_t>(length))](VoTable& table) {
          if (table.binary_ && table.in_stream_) table.binary_->take(text, table.rows_);
          if (!table.in_value_ || table.storage_[table.cells_.size()].kind == Field::Kind::array)
            return;
          table.text_ += text;
          table.row_bytes_ += text.size();
          if (table.row_bytes_ > longest_markup) throw Error("a row is too long");
        });
  }

  void feed() {
    const std::string_view bytes = stream_.peek(1).substr(0, 1U << 16U);
    has_ended_ = bytes.empty();
    // Expat holds a whole tag or comment in memory, and scans it again after each piece.
    unreported_bytes_ += bytes.size();
    if (unreported_bytes_ > longest_markup / 4)
      throw stream_.error("a tag or a comment is too long for a VOTable");
    const XML_Status status =
        XML_Parse(parser_.get(), bytes.data(), static_cast<int>(bytes.size()), has_ended_ ? 1 : 0);
    stream_.consume(bytes.size());
    if (status == XML_STATUS_OK) return;
    if (XML_GetErrorCode(parser_.get()) == XML_ERROR_INVALID_TOKEN && as_utf8(bytes) != bytes)
      throw stream_.error(fmt::format(
          "line {}: the XML is damaged, or its encoding is not the one that it declares; "
          "save it as UTF-8",
          XML_GetCurrentLineNumber(parser_.get())));
    throw stream_.error(
        fmt::format("line {}: {}", XML_GetCurrentLineNumber(parser_.get()),
                    failure_ ? failure_->what()
                             : fmt::format("the XML is damaged or cut short ({})",
                                           XML_ErrorString(XML_GetErrorCode(parser_.get())))));
  }

  void start(std::string_view name, Attributes& attributes) {
    if (stage_ == Stage::reading) return start_in_data(name, attributes);
    if (name == "COOSYS") {
      frames_[attributes["ID"]] =
          std::string(trimmed(attributes["system"] + ' ' + attributes["equinox"]));
      if (attributes["system"] == "eq_FK4" && attributes.contains("epoch"))
        frames_[attributes["ID"]] += " epoch=" + attributes["epoch"];
    } else if (name == "TABLE") {
      table_name_ = attributes["name"];
      candidate_.clear();
      storage_.clear();
      in_value_ = false;
    } else if (name == "FIELD") {
      storage_.emplace_back(attributes["datatype"], attributes["arraysize"]);
      candidate_.push_back({attributes[attributes.contains("name") ? "name" : "ID"],
                            attributes["unit"], attributes["ucd"], storage_.back().kind,
                            attributes["ref"]});
      in_field_ = true;
    } else if (name == "VALUES" && in_field_ && !storage_.empty()) {
      storage_.back().null = attributes["null"];
    } else if (name == "DATA") {
      consider_table(Stage::reading);
    } else if (name == "INFO" && attributes["name"] == "QUERY_STATUS" &&
               attributes["value"] != "OK") {
      warn("the service that made it reported " + attributes["value"] + ", so rows may be missing");
    }
  }

  void warn(const std::string& text) {
    if (warnings.size() < 8) warnings.emplace_back(stream_.error(text).what());
  }

  /// A field that refers to no frame has the file's, if that has just one.
  void resolve_frames() {
    std::set<std::string> distinct;
    for (const auto& entry : frames_) distinct.insert(entry.second);
    for (Field& field : candidate_) {
      const auto frame = frames_.find(field.frame);
      if (frame != frames_.end() && !field.frame.empty()) {
        field.frame = frame->second;
      } else {
        field.frame = distinct.size() == 1 ? *distinct.begin() : "";
      }
    }
  }

  void consider_table(Stage if_wanted) {
    if (candidate_.empty()) return;
    resolve_frames();
    const bool is_wanted = !find_keys_(candidate_).empty();
    if (stage_ == Stage::searching && (is_wanted || fields.empty())) fields = candidate_;
    if (stage_ == Stage::finished && is_wanted)
      warn("only its first table is read, and not '" + table_name_ + "'");
    if (stage_ == Stage::searching && is_wanted) stage_ = if_wanted;
    candidate_.clear();
  }

  void start_in_data(std::string_view name, Attributes& attributes) {
    if (name == "TD") {
      if (cells_.size() == storage_.size())
        throw Error(
            fmt::format("a row has more cells than the table's {} columns", storage_.size()));
      in_value_ = true;
      text_.clear();
    } else if (name == "BINARY" || name == "BINARY2") {
      binary_.emplace(storage_, name == "BINARY2", is_from_astropy_);
    } else if (name == "FITS" || (name == "STREAM" && (attributes.contains("href") ||
                                                       attributes["encoding"] != "base64"))) {
      throw Error(
          "the rows are in another file or encoding; save the table as TABLEDATA, BINARY or "
          "BINARY2");
    } else if (name == "STREAM") {
      in_stream_ = true;
    }
  }

  void end(std::string_view name) {
    if (name == "FIELD") in_field_ = false;
    if (stage_ != Stage::reading) {
      if (name == "TABLE") consider_table(Stage::finished);
    } else if (name == "TD" && std::exchange(in_value_, false)) {
      cells_.push_back(storage_[cells_.size()].from_text(text_));
    } else if (name == "TR") {
      if (cells_.size() != storage_.size())
        throw Error(fmt::format("a row has {} cells, and the table {} columns", cells_.size(),
                                storage_.size()));
      rows_.push_back(std::exchange(cells_, {}));
      row_bytes_ = 0;
      in_value_ = false;
    } else if (name == "STREAM") {
      in_stream_ = false;
      if (binary_ && !binary_->is_between_rows())
        throw Error("the STREAM ends within a row; the file is damaged");
    } else if (name == "DATA") {
      stage_ = Stage::finished;
    }
  }

  ByteStream stream_;
  KeyFinder find_keys_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_;
  std::optional<Error> failure_;
  Stage stage_ = Stage::searching;
  bool has_ended_ = false;
  bool in_field_ = false;
  bool in_value_ = false;
  bool in_stream_ = false;
  bool is_from_astropy_ = false;
  int depth_ = 0;
  std::size_t unreported_bytes_ = 0;
  std::size_t described_bytes_ = 0;
  std::size_t row_bytes_ = 0;
  std::map<std::string, std::string> frames_;
  std::string table_name_;
  std::vector<Field> candidate_;
  std::vector<VoStorage> storage_;
  std::optional<BinaryRows> binary_;
  std::string text_;
  OwnedRow cells_;
  std::deque<OwnedRow> rows_;
  OwnedRow row_;
};

}  // namespace

std::unique_ptr<TableReader> open_votable(ByteStream stream, const KeyFinder& find_keys) {
  return std::make_unique<VoTable>(std::move(stream), find_keys);
}

}  // namespace teravox
