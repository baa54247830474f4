#include "server/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "common/base/secrets.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

std::unique_ptr<spdlog::logger> logger;

void log(spdlog::level::level_enum level, const std::string& text) {
  if (logger) logger->log(level, spdlog::string_view_t(without_secrets(printable(text))));
}

}  // namespace

void start_logging() {
  logger = std::make_unique<spdlog::logger>("teravox",
                                            std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_pattern("%Y-%m-%d %H:%M:%S.%e %l: %v");
}

void log_info(const std::string& text) { log(spdlog::level::info, text); }
void log_warning(const std::string& text) { log(spdlog::level::warn, text); }

}  // namespace teravox
