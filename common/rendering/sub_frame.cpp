#include "common/rendering/sub_frame.hpp"

#include <algorithm>

namespace teravox {

FrameLayout::FrameLayout(RenderMode mode, Index first_row, const std::vector<Range>& columns)
    : mode_(mode), first_row_(first_row) {
  layout_.reserve(columns.size());
  for (const Range range : columns) {
    layout_.push_back({range, value_count_});
    value_count_ += range.size() * channel_count(mode);
  }
}

FrameLayout FrameLayout::covering(RenderMode mode, const Lattice& lattice, const Box& part,
                                  Range rows) {
  rows = overlap(rows, lattice.rows_covered(part));
  std::vector<Range> columns;
  for (Index row = rows.begin; row < rows.end; ++row) {
    columns.push_back(lattice.columns_covered(part, row));
  }
  return {mode, rows.begin, columns};
}

FrameLayout FrameLayout::bundled(ScreenCellSize bundle) const {
  const Range bundle_rows = cells_of(rows(), bundle.rows);
  std::vector<Range> bundle_columns;
  for (Index index = bundle_rows.begin; index < bundle_rows.end; ++index) {
    bundle_columns.push_back(
        cells_of(columns({index * bundle.rows, (index + 1) * bundle.rows}), bundle.columns));
  }
  return {mode_, bundle_rows.begin, bundle_columns};
}

Range FrameLayout::columns(Range rows) const {
  Range all;
  for (Index index = rows.begin; index < rows.end; ++index) all = hull(all, row(index).columns);
  return all;
}

SubFrame::SubFrame(FrameLayout layout, std::shared_ptr<float> values)
    : FrameLayout(std::move(layout)), values_(std::move(values)) {
  if (values_ != nullptr) return;
  const auto own = std::make_shared<RawVector<float>>(static_cast<std::size_t>(value_count()));
  values_ = {own, own->data()};
}

SubFrame SubFrame::covering(const std::vector<SubFrame>& images) {
  Range rows;
  RenderMode mode{};
  for (const SubFrame& image : images) {
    if (image.rows().empty()) continue;
    rows = hull(rows, image.rows());
    mode = image.mode();
  }
  std::vector<Range> columns(static_cast<std::size_t>(rows.size()));
  for (const SubFrame& image : images) {
    for (Index row = image.rows().begin; row < image.rows().end; ++row) {
      columns[row - rows.begin] = hull(columns[row - rows.begin], image.row(row).columns);
    }
  }
  return SubFrame({mode, rows.begin, columns});
}

float SubFrame::at(Index row, Index column, int channel) const {
  const FrameRow place = this->row(row);
  return place.columns.contains(column) ? values()[place.index_of(channel, column)]
                                        : empty_ray(mode(), channel);
}

SubFrame SubFrame::cut(Range rows) const {
  rows = overlap(rows, this->rows());
  std::vector<Range> columns;
  for (Index index = rows.begin; index < rows.end; ++index) columns.push_back(row(index).columns);
  return SubFrame({mode(), rows.begin, columns}, {values_, channel(rows.begin, 0)});
}

}  // namespace teravox
