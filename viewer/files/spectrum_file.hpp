// Turns a spectrum into a table, and writes it as a CSV or FITS file.
#pragma once

#include "common/formats/tables/table.hpp"
#include "common/host/output_file.hpp"
#include "common/protocol/operations/spectrum.pb.h"

namespace teravox {

/// The spectral column is in SI units, and named after its type.
Table spectrum_table(const wire::SpectrumReply& spectrum);

/// The column names include the units and the rest frame, since CSV has no other place for them.
void write_spectrum_csv(OutputFile& file, const wire::SpectrumReply& spectrum);

/// Writes the values as an image with coordinates, and the whole table as the extension SPECTRUM.
/// Any errors are also an image, named ERROR.
void write_spectrum_fits(OutputFile& file, const wire::SpectrumReply& spectrum,
                         const std::string& command_line);

}  // namespace teravox
