// Writes a command's table to a file, to the JSON report or to the text report.
#pragma once

#include <optional>

#include "common/formats/tables/table_writer.hpp"
#include "viewer/cli/command.hpp"
#include "viewer/cli/output_options.hpp"

namespace teravox {

inline const std::vector table_formats{Format::csv, Format::fits, Format::vot};

/// Returns nothing if -o was not given. `name` is the table's name within the file.
std::optional<TableWriter> open_table_file(const OutputOptions& output, const std::string& name,
                                           const Invocation& invocation);
void commit_table_file(std::optional<TableWriter>& file, const OutputOptions& output,
                       Report& report);

/// Returns a list with one object for each row.
Json rows_as_json(const Table& table);
/// Adds the named columns to the text report, and skips any that the table lacks.
void print_rows(const Table& table, const std::vector<std::string>& names, Report& report);

}  // namespace teravox
