// The speeds that a card is held to, in reads of the cube, so that they hold on any card.
#pragma once

#include "viewer/files/json_file.hpp"

namespace teravox::card_check {

/// For each mark that the parts have times for: its `job`, its `mark`, the `kernel_reads` and the
/// `request_reads` of its slowest case, and whether it was `met`. The request decides that if it
/// was timed, since that is what a user waits for.
JsonTree judge_marks(const JsonTree& parts);

}  // namespace teravox::card_check
