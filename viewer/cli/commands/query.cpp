// teravox query
#include <fmt/format.h>
#include <array>
#include <cmath>

#include "common/formats/catalogues/column_roles.hpp"
#include "common/protocol/operations/query.pb.h"
#include "viewer/cli/request_command.hpp"
#include "viewer/cli/table_result.hpp"

namespace teravox {
namespace {

constexpr std::array half_open_names{"x0", "x1", "y0", "y1", "z0", "z1"};
constexpr std::array inclusive_names{"x_min", "x_max", "y_min", "y_max", "z_min", "z_max"};

std::vector<int> columns_for(const std::vector<Field>& fields,
                             const std::array<const char*, 6>& names) {
  std::vector<int> columns;
  for (const char* name : names) {
    const std::optional<int> column = column_named(fields, name);
    if (!column) return {};
    columns.push_back(*column);
  }
  return columns;
}

std::vector<int> box_columns(const std::vector<Field>& fields) {
  const std::vector<int> columns = columns_for(fields, half_open_names);
  return columns.empty() ? columns_for(fields, inclusive_names) : columns;
}

void read_boxes(const std::string& path, wire::QueryRequest& request, Report& report) {
  const auto table = open_table(path, path, box_columns);
  const std::vector<int> columns = box_columns(table->fields);
  if (columns.empty())
    throw Error(fmt::format(
        "{} needs the columns x0, x1, y0, y1, z0 and z1, or x_min, x_max and so on; it has {}",
        path, table->listed_fields()));
  const bool is_inclusive = columns_for(table->fields, half_open_names).empty();
  for (Index row = 0; table->next(); ++row) {
    for (std::size_t bound = 0; bound < columns.size(); ++bound) {
      const double value = table->number(columns[bound]).value_or(blank);
      const bool is_whole = std::abs(value) < 1e15 && value == std::floor(value);
      if (!is_whole || (bound % 2 == 1 && value < static_cast<double>(*request.boxes().rbegin())))
        throw Error(
            fmt::format("{}: row {}, column '{}': '{}' is {}", path, row,
                        table->fields[columns[bound]].name, table->text(columns[bound]),
                        is_whole ? "below the box's lower bound" : "not a whole number of voxels"));
      request.add_boxes(static_cast<Index>(value) + (is_inclusive && bound % 2 == 1 ? 1 : 0));
    }
  }
  if (request.boxes().empty()) throw Error(path + " has no rows, so there is nothing to ask");
  for (const std::string& warning : table->warnings) report.warn(warning);
}

Table voxel_table(const wire::QueryReply& reply) {
  Table table;
  for (const char* name : {"x", "y", "z"}) table.push_back({name, "", {}, Column::Type::int64});
  for (int index = 0; index < reply.places_size(); ++index)
    table[index % 3].values.push_back(static_cast<double>(reply.places(index)));
  table.push_back({"value",
                   reply.unit(),
                   {reply.values().begin(), reply.values().end()},
                   Column::Type::float32});
  return table;
}

Table box_table(const wire::QueryRequest& request, const wire::QueryReply& reply) {
  Table table;
  for (const char* name : half_open_names) table.push_back({name, "", {}, Column::Type::int64});
  for (int index = 0; index < request.boxes_size(); ++index)
    table[index % 6].values.push_back(static_cast<double>(request.boxes(index)));
  table.push_back(
      {"count", "", {reply.counts().begin(), reply.counts().end()}, Column::Type::int64});
  table.push_back({"sum", reply.unit(), {reply.sums().begin(), reply.sums().end()}});
  table.push_back(
      {"peak", reply.unit(), {reply.peaks().begin(), reply.peaks().end()}, Column::Type::float32});
  return table;
}

void describe_voxels(const wire::QueryReply& reply, Report& report) {
  report.count("count", reply.counts(0));
  report.quantity("sum", reply.sums(0), reply.unit());
  report.quantity("peak", reply.peaks(0), reply.unit());
  Json voxels = Json::list();
  for (int index = 0; index < reply.values_size(); ++index)
    voxels.add(
        Json::list(std::array<Json, 4>{reply.places(3 * index), reply.places(3 * index + 1),
                                       reply.places(3 * index + 2), double{reply.values(index)}}));
  report.set("voxels", std::move(voxels));
  if (reply.values_size() < reply.counts(0))
    report.line("listed", "the first " + count_text(reply.values_size()) + "; --limit gives more");
}

class Query final : public RequestCommand<wire::QueryRequest> {
  void declare_own(Options& options) override {
    options.value("--boxes", "TABLE",
                  "Count, sum and peak in each box of this table on your machine: x0, x1, ... z1, "
                  "or a catalogue from find",
                  store_text(boxes_));
    output_.declare(options, table_formats,
                    "Write the voxels or boxes to this .csv, .fits or .vot file");
  }

  void answer(const Invocation& invocation, Report& report) override {
    std::optional<TableWriter> file = open_table_file(output_, "QUERY", invocation);
    if (!boxes_.empty()) read_boxes(boxes_, request_, report);
    const auto reply = service_.call<wire::QueryReply>(request_, report);
    const Table table = boxes_.empty() ? voxel_table(reply) : box_table(request_, reply);
    report.set("unit", reply.unit());
    if (boxes_.empty()) describe_voxels(reply, report);
    if (!boxes_.empty() && invocation.wants_json) report.set("boxes", rows_as_json(table));
    if (!file && !invocation.wants_json)
      print_rows(
          table,
          {"x", "y", "z", "value", "x0", "x1", "y0", "y1", "z0", "z1", "count", "sum", "peak"},
          report);
    report.set("bricks_read", reply.bricks_read());
    report.set("bricks", reply.bricks());
    report.set("kernel_seconds", reply.kernel_seconds());
    report.line("read", fmt::format("{} of {} bricks", count_text(reply.bricks_read()),
                                    count_text(reply.bricks())));
    if (file) file->write(table, table.front().size());
    commit_table_file(file, output_, report);
    service_.add_timing(report);
  }

  std::string boxes_;
};

const CommandRegistration<Query> query_command({130, "query",
                                                "Voxels within a range of values, through an index",
                                                "teravox query cube.fits --min 0.05 --limit 20"});

}  // namespace
}  // namespace teravox
