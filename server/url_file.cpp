#include "server/url_file.hpp"

#include <filesystem>
#include <fstream>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/host/output_file.hpp"

namespace teravox {

UrlFile::UrlFile(std::string path) : path_(std::move(path)) { refuse_other_content(); }

UrlFile::~UrlFile() {
  if (written_.empty()) return;
  std::string held;
  std::ifstream(path_) >> held;
  std::error_code ignored;
  if (held == written_) std::filesystem::remove(path_, ignored);
}

void UrlFile::write(const ServiceUrl& url) {
  refuse_other_content();
  OutputFile file(path_, true, true);
  file.write(url.text() + '\n');
  file.commit();
  written_ = url.text();
}

void UrlFile::refuse_other_content() const {
  std::error_code missing;
  const std::uintmax_t bytes = std::filesystem::file_size(path_, missing);
  if (missing || bytes == 0) return;
  std::string content(lesser<std::size_t>(bytes, 1024), '\0');
  if (std::ifstream(path_).read(content.data(), std::ssize(content)) && content.size() == bytes) {
    const std::string_view line = trimmed(content);
    if (line.empty() ||
        (line.find_first_of(" \n") == std::string_view::npos && ServiceUrl::parse(content)))
      return;
  }
  throw Error(path_ +
              ": this is not a URL file, so it is not replaced; give --url-file, "
              "--guest-url-file or --join-file another name");
}

}  // namespace teravox
