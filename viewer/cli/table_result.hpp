// A result that is a table: as a file, as JSON and as text.
#pragma once

#include <optional>

#include "common/formats/tables/table_writer.hpp"
#include "viewer/cli/command.hpp"
#include "viewer/cli/output_options.hpp"

namespace teravox {

inline const std::vector table_formats{Format::csv, Format::fits, Format::vot};

/// Nothing without -o. `name` is the table's own in the file.
std::optional<TableWriter> open_table_file(const OutputOptions& output, const std::string& name,
                                           const Invocation& invocation);
void commit_table_file(std::optional<TableWriter>& file, const OutputOptions& output,
                       Report& report);

/// An object for each row.
Json rows_as_json(const Table& table);
/// Those of the named columns that the table has.
void print_rows(const Table& table, const std::vector<std::string>& names, Report& report);

}  // namespace teravox
