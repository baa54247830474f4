// The file in which a service leaves its URL, and so its token, for as long as it runs.
#pragma once

#include <string>

#include "common/protocol/service_url.hpp"

namespace teravox {

class UrlFile {
 public:
  /// Throws unless the file is missing, empty, or the URL file of an earlier service.
  explicit UrlFile(std::string path);
  UrlFile(const UrlFile&) = delete;
  UrlFile& operator=(const UrlFile&) = delete;
  /// Removes the file, unless another service has taken it over.
  ~UrlFile();

  void write(const ServiceUrl& url);

 private:
  void refuse_other_content() const;

  std::string path_;
  std::string written_;
};

}  // namespace teravox
