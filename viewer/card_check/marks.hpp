// The marks are speed targets. Their unit is the time to read the cube once, so they suit any card.
#pragma once

#include "common/formats/settings/json_file.hpp"

namespace teravox::card_check {

/// Returns an entry for each mark that was timed: its `job`, its `mark`, the `kernel_reads` and
/// `request_reads` of its slowest case, and whether it was `met`. The request's time decides that
/// if there is one, since that is what a user waits for.
JsonTree judge_marks(const JsonTree& parts);

}  // namespace teravox::card_check
