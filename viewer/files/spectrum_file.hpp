// A spectrum as a table, and as a CSV or FITS file.
#pragma once

#include "common/formats/tables/table.hpp"
#include "common/host/output_file.hpp"
#include "common/protocol/operations/spectrum.pb.h"

namespace teravox {

/// The spectral column is in SI units, and named after its type.
Table spectrum_table(const wire::SpectrumReply& spectrum);

/// CSV has nowhere else for them, so the names carry the units and the frame.
void write_spectrum_csv(OutputFile& file, const wire::SpectrumReply& spectrum);

/// The values as an image with coordinates, and the whole table as the extension SPECTRUM.
void write_spectrum_fits(OutputFile& file, const wire::SpectrumReply& spectrum,
                         const std::string& command_line);

}  // namespace teravox
