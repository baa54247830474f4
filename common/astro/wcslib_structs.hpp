// Makes, repairs and writes wcslib's structs, and works around that library's faults.
#pragma once

#include <wcs.h>
#include <wtbarr.h>

#include <functional>
#include <string>
#include <vector>

#include "common/astro/wcs.hpp"

namespace teravox::wcslib {

Wcs::Handle blank_struct();

/// Gives wcslib one of the arrays that it asks for. Returns false if the table does not fit.
bool supply(const wtbarr_s& wanted, const LookupTable& table);

/// The header's primary description, with all its axes. Null if it has none.
Wcs::Handle parse(const HeaderCards& header, const std::function<void(wcsprm&)>& read_tables);

/// Null if these axes are mixed with others by the header's matrix.
Wcs::Handle extract(const wcsprm& all, std::vector<int> axes);

/// Repairs old conventions and readies the struct. Returns what is wrong, if anything is.
std::string make_ready(wcsprm* wcs, const std::vector<int>& lengths);

/// The cards of a struct, with its first axis numbered `first_axis` + 1.
HeaderCards cards_of(wcsprm& wcs, int first_axis);

}  // namespace teravox::wcslib
