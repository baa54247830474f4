#include "common/formats/tables/table_writer.hpp"

#include <algorithm>

#include "common/astro/sky_frames.hpp"
#include "common/base/error.hpp"
#include "common/formats/fits_layout.hpp"

namespace teravox {

std::string TableWriter::head(const Table& part, Index rows) const {
  if (format_ == TableFormat::csv) return csv_head(part);
  if (format_ == TableFormat::votable) return votable_head(part, name_, origin_);
  HeaderCards primary;
  primary.set_flag("SIMPLE", true);
  primary.set_integer("BITPIX", 8);
  primary.set_integer("NAXIS", 0);
  primary.set_flag("EXTEND", true);
  primary.add_history(origin_);
  HeaderCards cards;
  for (int column = 0; column < std::ssize(part); ++column) {
    const std::optional<SkyFrame> frame = SkyFrame::parse(part[column].frame);
    if (part[column].frame.empty() || !frame || !frame->is_equatorial()) continue;
    cards.set_text(axis_key("RADE", column), frame->system_name());
    if (frame->equinox != 0) cards.set_number(axis_key("EQUI", column), frame->equinox);
  }
  cards.add_history(origin_);
  return primary.bytes() + fits_table_head(part, rows, name_, cards);
}

void TableWriter::write(const Table& part, Index rows) {
  if (unwritten_ < 0) {
    file_->write(head(part, rows));
    unwritten_ = rows;
  }
  if (part.front().size() > unwritten_)
    throw Error("internal error: a table has more rows than it announced");
  unwritten_ -= part.front().size();
  if (format_ == TableFormat::csv) return file_->write(csv_rows(part));
  if (format_ == TableFormat::votable) return file_->write(votable_rows(part));

  for (const Column& column : part) {
    for (const std::string& text : column.texts)
      lost_letters_ = lost_letters_ || std::ranges::any_of(text, [](char letter) {
                        return letter < ' ' || letter > '~';
                      });
  }
  const std::string bytes = fits_table_rows(part);
  data_bytes_ += std::ssize(bytes);
  file_->write(bytes);
}

void TableWriter::commit() {
  if (unwritten_ != 0) throw Error("internal error: a table has fewer rows than it announced");
  if (format_ == TableFormat::votable) file_->write(votable_end);
  file_->write(
      std::string(static_cast<std::size_t>(padded_to_blocks(data_bytes_) - data_bytes_), '\0'));
  file_->commit();
}

}  // namespace teravox
